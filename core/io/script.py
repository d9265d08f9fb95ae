"""A scene as a short NumPy or PyTorch script, which works out its loss and gradient without LossLab."""

import io
import textwrap
from pathlib import Path
from typing import Any

import numpy as np

from losslab.core.base.files import write_atomically
from losslab.core.base.messages import Refusal
from losslab.core.io.script_losses import WRITERS, data_loss_lines, relu
from losslab.core.ml.layers import BatchNorm, Dropout, Linear, ReLU
from losslab.core.ml.transforms import monomials
from losslab.core.scene.objective import LOSSES, PENALTIES
from losslab.core.scene.scene import Scene

MOST_WRITTEN = 700  # numbers in the script itself
MOST_ROWS = 12  # that each get a line
# R(W), and its derivative. Both libraries understand R as it is written here.
COSTS = {
    "l2": ("({W}**2).sum()", "2 * {W}"),
    "l1": ("abs({W}).sum()", "np.sign({W})"),
    "elastic": ("({beta} * {W}**2 + abs({W})).sum()", "(2 * {beta} * {W} + np.sign({W}))"),
}


def arrays_of(scene: Scene) -> dict[str, Any]:
    """Return the script's numbers, under the names that it uses."""
    examples = scene.raw_examples
    return {"X": examples.x, "y": examples.y.astype(np.int64), **_model(scene, torch=False)[0]}


def needs_file(scene: Scene) -> bool:
    return sum(array.size for array in arrays_of(scene).values()) > MOST_WRITTEN


def save_arrays(scene: Scene, path: Path) -> None:
    archive = io.BytesIO()
    np.savez(archive, **arrays_of(scene))
    write_atomically(path, archive.getvalue())


def script(scene: Scene, torch: bool = False, file: Path | None = None) -> str:
    """With a `file`, the script loads its numbers from there, where `save_arrays` must put them."""
    objective, arrays = scene.objective, arrays_of(scene)
    known_loss = objective.loss in WRITERS
    if not known_loss or (objective.penalized and objective.penalty not in COSTS):
        title = PENALTIES[objective.penalty].title if known_loss else LOSSES[objective.loss].title
        raise Refusal("There is no code to copy for {name}.", name=title)
    learned = [name for name in arrays if not name.startswith(("X", "y", "mean", "var"))]
    _, layers, layers_backward = _model(scene, torch)
    forward, backward = data_loss_lines(scene, torch)
    penalty, penalty_backward = _penalty(scene, [name for name in learned if name.startswith("W")])
    if torch:
        gradients = ", ".join(f"d{name}" for name in learned)
        backward = [f"{gradients} = torch.autograd.grad(loss, [{', '.join(learned)}])"]
    else:
        backward += [*layers_backward, *penalty_backward]
    paragraphs = [
        ["import numpy as np"] * (not torch or file is not None) + ["import torch"] * torch,
        [*_about(scene), *_numbers(arrays, learned, torch, file), "N, C = len(y), len(W)"],
        [
            "# Forward: from the examples to the loss",
            *_transform(scene, torch),
            *layers,
            *forward,
            *penalty,
        ],
        ["# Backward: from the loss to its gradient", *backward],
        [
            f'print("loss", loss{".item()" * torch})  # {scene.result.total:.6g}',
            *(f'print("d{name}", d{name}, sep="\\n")' for name in learned),
        ],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs) + "\n"


def _about(scene: Scene) -> list[str]:
    classes = textwrap.shorten(", ".join(map(repr, scene.classes)), 60, placeholder=" ...")
    sample = ["# X is the Workbench's sample of the data set, after preprocessing."] * (scene.data is not None)
    return [f"# X has a row for each example, and W a row for each class: {classes}", *sample]


def _numbers(arrays: dict[str, Any], learned: list[str], torch: bool, file: Path | None) -> list[str]:
    lines = [f"saved = np.load({str(file.absolute())!r})"] if file else []
    for name, array in arrays.items():
        start = f"{name} = torch.tensor(" if torch else f"{name} = " if file else f"{name} = np.array("
        options = (", dtype=torch.float64" * (name != "y") + ", requires_grad=True" * (name in learned)) * torch
        value = f'saved["{name}"]' if file else _literal(array, len(start) + 1)
        lines.append(start + value + options + ")" * start.endswith("("))
    return lines


def _literal(array: Any, indent: int) -> str:
    """Write every number exactly."""
    gap = "\n" + " " * indent
    if array.ndim == 2 and len(array) <= MOST_ROWS:
        return "[" + f",{gap}".join(_literal(row, indent + 1) for row in array) + "]"
    return gap.join(textwrap.wrap(str(array.tolist()), 100 - indent, break_on_hyphens=False))


def _transform(scene: Scene, torch: bool) -> list[str]:
    library = "torch" if torch else "np"
    if scene.transform.kind == "polar":
        radius, angle = f"{library}.hypot(X[:, 0], X[:, 1])", f"{library}.arctan2(X[:, 1], X[:, 0])"
        return [f"X = {library}.column_stack([{radius}, {angle}])  # polar coordinates"]
    if scene.transform.kind == "polynomial":
        terms = [list(term) for term in monomials(scene.raw_examples.x.shape[1], scene.transform.degree)]
        return [
            textwrap.fill(f"monomials = {terms}", 100, subsequent_indent=" " * 13),
            f"X = {library}.column_stack([X[:, factors].prod(axis=1) for factors in monomials])",
        ]
    return []


def _model(scene: Scene, torch: bool) -> tuple[dict[str, Any], list[str], list[str]]:
    """Return the layers' arrays, the lines that go forward through them, and those that go backward."""
    arrays: dict[str, Any] = {}
    forward: list[str] = []
    backward: list[str] = []
    x, numbers, n = "X", iter([*range(1, len(scene.model.weights)), ""]), ""
    for layer in scene.model.layers:
        if isinstance(layer, Linear):
            n = str(next(numbers))
            out, biased = f"z{n}" if n else "scores", layer.b is not None
            arrays |= {name + n: getattr(layer, name) for name in layer.parameter_names}
            forward += [f"{out} = {x} @ W{n}.T" + f" + b{n}" * biased]
            back = [f"dW{n} = d{out}.T @ {x}", *[f"db{n} = d{out}.sum(axis=0)"] * biased]
            back += [f"d{x} = d{out} @ W{n}"] * (x != "X")
        elif isinstance(layer, BatchNorm):
            out, spread = f"a{n}", f"(var{n} + {layer.eps}) ** 0.5"
            arrays |= {f"gamma{n}": layer.gamma, f"beta{n}": layer.beta}
            arrays |= {f"mean{n}": layer.running_mean, f"var{n}": layer.running_variance}
            forward += [f"{x}_hat = ({x} - mean{n}) / {spread}  # batch normalization, as at test time"]
            forward += [f"{out} = gamma{n} * {x}_hat + beta{n}"]
            back = [f"dgamma{n} = (d{out} * {x}_hat).sum(axis=0)", f"dbeta{n} = d{out}.sum(axis=0)"]
            back += [f"d{x} = d{out} * gamma{n} / {spread}"]
        elif isinstance(layer, ReLU):
            out = f"h{n}"
            forward += [f"{out} = {relu(x, torch)}"]
            back = [f"d{x} = d{out} * ({x} > 0)"]
        elif isinstance(layer, Dropout):
            out, back = x, []
            forward[-1] += "  # dropout does nothing at test time"
        else:
            raise Refusal("There is no code to copy for {name}.", name=scene.kind.title)
        x, backward = out, back + backward
    return arrays, forward, backward


def _penalty(scene: Scene, weights: list[str]) -> tuple[list[str], list[str]]:
    objective = scene.objective
    if objective.penalty == "max_norm":
        return [f"# Max norm adds no loss: after each step, rows of W are cut back to length {objective.radius}."], []
    if not objective.penalized:
        return [], []
    cost, slope = COSTS[objective.penalty]
    forward = [f"loss = loss + reg * {cost.format(W=name, beta=objective.beta)}" for name in weights]
    backward = [f"d{name} += reg * {slope.format(W=name, beta=objective.beta)}" for name in weights]
    return [f"reg = {objective.lambda_}  # lambda", *forward], backward
