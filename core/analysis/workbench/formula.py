"""The calculation written out with its numbers, in parts that know what they stand for."""

from typing import NamedTuple

import numpy as np

from losslab.core.analysis.underflow import loss_text, sum_text, total_text
from losslab.core.base.numerals import brief, fixed, within
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Softmax
from losslab.core.scene.scene import Scene

DIGIT = 0.0051  # how far a written score may be off. Large scores that nearly cancel then get more digits


class Part(NamedTuple):
    """A stretch of a formula, and the example and class that it is about, if any."""

    text: str
    example: int | None = None
    klass: int | None = None
    result: bool = False


def example_formula(scene: Scene, example: int, most_terms: int | None = None) -> list[Part]:
    """Return the right-hand side of L_i = ..., with the smaller terms gathered up if there are too many."""
    loss = scene.objective.L
    parts: list[Part] = []
    if isinstance(loss, Hinge):
        parts = [*_hinge_parts(scene, loss, example, most_terms), Part(" = ")]
    elif isinstance(loss, Softmax):
        parts = [*_softmax_parts(scene, example, most_terms), Part(" = ")]
    return [*parts, Part(loss_text(scene, example), example, result=True)]


def total_formula(scene: Scene, most_terms: int | None = None) -> list[Part]:
    """Return the right-hand side of L = ..."""
    result, objective = scene.result, scene.objective
    count = len(result.losses)
    if most_terms is None or count <= most_terms:
        losses = [
            Part(loss_text(scene, example, value=value), example)
            for example, value in enumerate(result.losses.tolist())
        ]
        parts = [Part("("), *_joined(losses, " + "), Part(f") / {count}")]
    else:
        parts = [Part(f"{sum_text(scene)} / {count}")]
    if objective.penalized:
        parts.append(Part(f" + {brief(objective.lambda_)} × {fixed(result.penalty / objective.lambda_)}"))
    return [*parts, Part(" = "), Part(total_text(scene), result=True)]


def _hinge_parts(scene: Scene, loss: Hinge, example: int, most_terms: int | None) -> list[Part]:
    scores, y = scene.result.scores[[example]], scene.examples.y[[example]]
    label, hinges = int(y[0]), np.maximum(loss.terms(scores, y)[0], 0)
    counted = np.flatnonzero(loss.counted(y, len(hinges))).tolist()
    top = float(hinges[counted].max())
    tolerance = top / 20 if 0 < top < 0.1 else DIGIT * max(1, top)
    margin, hinges = within(loss.margin, tolerance, brief), hinges**loss.power
    written = _largest(counted, hinges.tolist(), most_terms)
    rest = hinges[sorted(set(counted) - set(written))]

    def inside(j: int) -> str:
        if not loss.shift_invariant:
            return f"{margin} {'−' if j == label else '+'} {_operand(scores[0, j], tolerance)}"
        return f"{within(scores[0, j], tolerance)} − {_operand(scores[0, label], tolerance)} + {margin}"

    if loss.combine == "largest":
        terms = [Part(inside(j), example, j) for j in written] + [Part("…")] * bool(len(rest))
        return [Part("max(0, "), *_joined(terms, ", "), Part(")")]
    terms = [Part(f"max(0, {inside(j)})" + "²" * (loss.power == 2), example, j) for j in written]
    parts = _joined(terms + [Part(f"[… {fixed(rest.sum())}]")] * bool(len(rest)), " + ")
    return [Part("("), *parts, Part(f") / {len(counted)}")] if loss.mean_over_classes else parts


def _softmax_parts(scene: Scene, example: int, most_terms: int | None) -> list[Part]:
    scores, label = scene.result.scores[example].tolist(), int(scene.examples.y[example])
    written = _largest(list(range(len(scores))), scores, most_terms)
    tolerance = DIGIT * max(1, abs(scores[label] - max(scores[:label] + scores[label + 1 :])) / 10)

    def exp(j: int) -> Part:
        return Part(f"exp({within(scores[j], tolerance)})", example, j)

    terms = [exp(j) for j in written] + [Part("…")] * (len(written) < len(scores))
    return [Part("−ln("), exp(label), Part(" / ("), *_joined(terms, " + "), Part("))")]


def _largest(classes: list[int], sizes: list[float], most: int | None) -> list[int]:
    return sorted(sorted(classes, key=lambda j: -sizes[j])[:most])


def _operand(value: float, tolerance: float) -> str:
    return f"({within(value, tolerance)})" if value < 0 else within(value, tolerance)


def _joined(parts: list[Part], separator: str) -> list[Part]:
    return [each for part in parts for each in (Part(separator), part)][1:]
