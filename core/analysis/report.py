"""A scene's worked calculation, for reading or for scripts."""

from collections.abc import Iterable, Sequence
from typing import Any

from losslab.core.analysis.steepest import Subgradients
from losslab.core.analysis.workbench.formula import Part, example_formula, total_formula
from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import aligned, brief, fixed, short
from losslab.core.ml.losses import softmax
from losslab.core.scene.objective import LOSSES, PENALTIES
from losslab.core.scene.scene import Scene

MOST_ROWS = 30
MOST_COLUMNS = 12


def report_numbers(scene: Scene) -> dict[str, Any]:
    result = scene.result
    return {
        "scores": result.scores.tolist(),
        "probabilities": softmax(result.scores).tolist(),
        "losses": result.losses.tolist(),
        "data_loss": result.data_loss,
        "penalty": result.penalty,
        "total": result.total,
        "dW": (result.dW + 0.0).tolist(),
        "db": (result.db + 0.0).tolist(),
        **({} if scene.examples.rows is None else {"rows": scene.examples.rows.tolist()}),
    }


def report_text(scene: Scene) -> str:
    result, examples, classes = scene.result, scene.examples, scene.classes
    names = examples.names
    labelled = [f"{name} [{classes[label]}]" for name, label in zip(names, examples.y, strict=True)]
    shown = range(min(len(names), MOST_ROWS))
    sections = [
        [scene.title] * bool(scene.title) + [settings_text(scene), *_sample_note(scene), *_model_note(scene)],
        [
            "Scores s = W x + b, with each example's label in brackets",
            *_table(labelled, classes, result.scores),
        ],
        ["Softmax probabilities", *_table(names, classes, softmax(result.scores))],
        ["Loss of each example"]
        + [f"  L[{names[i]}] = {_text(example_formula(scene, i, MOST_COLUMNS))}" for i in shown]
        + _left_out(len(names) - len(shown), "examples"),
        [
            f"Total L = {_text(total_formula(scene, MOST_COLUMNS))}",
            f"  data loss {brief(result.data_loss, 7)}, penalty {brief(result.penalty, 7)}",
        ],
        ["Gradient dW", *_table(classes, examples.features, result.dW)],
        ["Gradient db", *_table([""], classes, result.db[None]), *_kink_note(scene)],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections)


def _sample_note(scene: Scene) -> list[str]:
    if scene.data is None:
        return []
    return [
        f"{len(scene.examples):,} of the {len(scene.data.parts.train):,} training examples; {scene.data.described()}"
    ]


def _model_note(scene: Scene) -> list[str]:
    note = scene.kind.says.in_report or "x is the transformed features."
    return [note] * (scene.inputs is not None)


def _kink_note(scene: Scene) -> list[str]:
    slopes = Subgradients(scene, scene.objective.penalized)
    if slopes.on_formula_kink:
        return ["", "A margin is exactly at a kink of the formula, which has no one slope there."]
    return [
        "",
        "A hinge or a penalized weight is exactly at its kink, so the gradient is one of the subgradients.",
    ] * slopes.on_kink


def settings_text(scene: Scene) -> str:
    objective = scene.objective
    loss, penalty = LOSSES[objective.loss], PENALTIES[objective.penalty]

    def described(names: Iterable[str]) -> str:
        return "".join(_setting_text(name.rstrip("_"), getattr(objective, name)) for name in names)

    strength = ("lambda_",) * objective.uses_lambda + penalty.settings
    weights = ", ".join(map(brief, objective.weights[:MOST_COLUMNS])) + ", ..." * (
        len(objective.weights) > MOST_COLUMNS
    )
    sentences = [
        f"Loss: {loss.title}{described(loss.settings)}.",
        str(objective.flaw or ""),
        f"Class weights: {weights}." * bool(weights),
        f"Penalty: {penalty.title}{described(strength)}.",
    ]
    return " ".join(filter(None, sentences))


def _setting_text(name: str, value: str | float) -> str:
    if isinstance(value, str):
        return f", f(m) = {' '.join(value.split())}"
    if value is False or (name == "smoothing" and not value):
        return ""
    return f", {name}" if value is True else f", {name} {brief(value)}"


def _text(parts: list[Part]) -> str:
    return "".join(part.text for part in parts)


def _left_out(count: int, things: str) -> list[str]:
    return [f"  ... and {count:,} more {things}; --json has them all"] if count > 0 else []


def _table(rows: Sequence[str], columns: Sequence[str], values: Floats) -> list[str]:
    cells = [["", *columns[:MOST_COLUMNS]]]
    for name, row in zip(rows[:MOST_ROWS], values, strict=False):
        cells.append([name, *(fixed(value, 4) if abs(value) < 1000 else short(value) for value in row[:MOST_COLUMNS])])
    left_out = _left_out(len(rows) - MOST_ROWS, "rows") + _left_out(len(columns) - MOST_COLUMNS, "columns")
    return aligned(cells) + left_out
