"""The code that a lesson can show. It is run as it stands, so the values beside its lines are its own."""

import ast
from contextlib import suppress
from functools import cache
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.numerals import brief
from losslab.core.scene.scene import Scene
from losslab.core.training import descent

LISTINGS = {
    "hinge-loss": """\
scores = W @ x + b
gaps = scores - scores[y] + delta
hinges = np.maximum(0, gaps)
hinges[y] = 0
loss = hinges.sum()""",
    "descent": """\
while True:
    loss, gradient = evaluate(w, examples)
    step = -step_size * gradient
    w = w + step""",
    "minibatch-descent": """\
while True:
    batch = sample(examples, batch_size)
    loss, gradient = evaluate(w, batch)
    step = -step_size * gradient
    w = w + step""",
}
_SHOWN_INPUTS = ("x", "y", "delta", "w", "step_size", "batch_size")

Values = dict[str, Any]


class Line(NamedTuple):
    code: str
    values: Values  # of the names that it has just set


class Trace(NamedTuple):
    inputs: Values
    lines: list[Line]


class _OnePass(Exception):
    """The last line has run, and a loop would go round again."""


def trace(name: str, scene: Scene) -> Trace:
    """Run a listing on the scene: for the selected example, or for the step that comes next."""
    lines = [Line(code, {}) for code in LISTINGS[name].splitlines()]
    names = _hinge_names(scene) if name == "hinge-loss" else _descent_names(scene)
    code = _compiled(name)
    inputs = {each: names[each] for each in _SHOWN_INPUTS if each in code.co_names}

    def note(number: int, *assigned: str) -> None:
        lines[number - 1].values.update({each: np.copy(names[each]) for each in assigned})
        if number == len(lines):
            raise _OnePass

    names |= {"np": np, "_note": note}
    with suppress(_OnePass), np.errstate(all="ignore"):
        exec(code, names)  # always one of LISTINGS: a lesson gives only its name
    return Trace(inputs, lines)


@cache
def _compiled(name: str) -> CodeType:
    class Noting(ast.NodeTransformer):
        def visit_Assign(self, line: ast.Assign) -> list[ast.stmt]:
            target = line.targets[0]
            assigned = target.elts if isinstance(target, ast.Tuple) else [getattr(target, "value", target)]
            return [line, *ast.parse(f"_note({line.lineno}, *{[ast.unparse(each) for each in assigned]})").body]

    return compile(Noting().visit(ast.parse(LISTINGS[name])), name, "exec")


def _hinge_names(scene: Scene) -> Values:
    x, y = scene.examples.x[scene.view.example], int(scene.examples.y[scene.view.example])
    return {"W": scene.W, "b": scene.b, "x": x, "y": y, "delta": scene.objective.margin}


def _descent_names(scene: Scene) -> Values:
    """An example is its number in the training set, and `w` is every parameter in one row."""
    count, data = descent.training_size(scene), scene.data

    def evaluate(w: Floats, rows: Ints) -> tuple[float, Floats]:
        batch = data.batch(data.parts.train[rows]) if data else scene.network_input.take(rows)
        model = scene.model.from_flat(w).astype(np.float32 if data else float)
        result = scene.objective.evaluate(model, batch, batch.y)
        return result.total, model.flat(result.gradients)

    def sample(examples: Ints, size: int) -> Ints:
        return examples[next(descent.draws(scene))] if size < count else examples

    return {
        "w": scene.model.flat(),
        "examples": np.arange(count),
        "step_size": scene.optimizer.step_size,
        "batch_size": min(scene.optimizer.batch or count, count),
        "evaluate": evaluate,
        "sample": sample,
    }


def written(values: Values, most: int) -> str:
    """Write names and their values, with at most so many entries of a vector."""

    def text(value: Any) -> str:
        entries = [brief(each, 3) for each in np.ravel(value)[:most].tolist()]
        return f"[{', '.join(entries + ['…'] * (np.size(value) > most))}]" if np.ndim(value) else entries[0]

    return ",  ".join(f"{name} = {text(value)}" for name, value in values.items())
