"""The calculation written out with its numbers, in parts that know what they stand for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from losslab.core.analysis.underflow import loss_text, sum_text, total_text, weights_of
from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import brief, fixed, from_logarithm, within
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Logistic, SmoothedSoftmax, Softmax, SquaredError, log_softmax, one_hot, softplus
from losslab.core.ml.margins import MarginLoss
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
    elif summands := _summands(scene, example):
        parts = [*_sum_parts(*summands, example, most_terms), Part(" = ")]
    return [*parts, Part(loss_text(scene, example), example, result=True)]


def total_formula(scene: Scene, most_terms: int | None = None) -> list[Part]:
    """Return the right-hand side of L = ..."""
    result, objective = scene.result, scene.objective
    count = brief(weights_of(scene).sum()) if objective.weights else len(result.losses)
    if most_terms is None or len(result.losses) <= most_terms:
        losses = [_weighted_loss(scene, example) for example in range(len(result.losses))]
        parts = [Part("("), *_joined(losses, " + "), Part(f") / {count}")]
    else:
        parts = [Part(f"{sum_text(scene)} / {count}")]
    if objective.penalized:
        parts.append(Part(f" + {brief(objective.lambda_)} × {fixed(result.penalty / objective.lambda_)}"))
    return [*parts, Part(" = "), Part(total_text(scene), result=True)]


def _weighted_loss(scene: Scene, example: int) -> Part:
    value, weights = float(scene.result.losses[example]), scene.objective.weights
    text = f"({fixed(value)})" if value < 0 else loss_text(scene, example, value=value)
    return Part(f"{brief(weights[scene.examples.y[example]])} × {text}" if weights else text, example)


def _summands(scene: Scene, example: int) -> tuple[dict[int, float], Callable[[int], str]] | None:
    """For a loss that is a plain sum over classes, return each class's term, and a way to write it."""
    loss, scores, y = scene.objective.L, scene.result.scores[[example]], scene.examples.y[[example]]
    s, label, right = scores[0], int(y[0]), one_hot(y, scores.shape[1])[0]

    def by_class(terms: Floats) -> dict[int, float]:
        return dict(enumerate(terms.tolist()))

    if isinstance(loss, Logistic):
        z = np.where(right, -s, s)
        return by_class(softplus(z)), lambda j: f"ln(1 + exp({within(z[j], DIGIT)}))"
    if isinstance(loss, SquaredError):
        return by_class((s - right) ** 2), lambda j: f"({within(s[j], DIGIT / 10)} − {right[j]:d})²"
    if isinstance(loss, SmoothedSoftmax):
        target, log_p = loss.target(y, len(s))[0], log_softmax(scores)[0]
        return by_class(-target * log_p), lambda j: f"{brief(target[j])} × ln(1 / {_probability(log_p[j])})"
    if isinstance(loss, MarginLoss):
        terms = {j: term for j, term in by_class(loss.terms(scores, y)[0]).items() if j != label}
        return terms, lambda j: f"f({within(s[label], DIGIT / 10)} − {_operand(s[j], DIGIT / 10)})"
    return None


def _probability(log_p: float) -> str:
    return brief(float(np.exp(log_p)), 3) if log_p > -700 else from_logarithm(log_p)


def _sum_parts(terms: dict[int, float], write: Callable[[int], str], example: int, most: int | None) -> list[Part]:
    written = sorted(sorted(terms, key=lambda j: -abs(terms[j]))[:most])
    rest = [term for j, term in terms.items() if j not in written]
    gathered = [Part(f"[… {fixed(sum(rest))}]")] * bool(rest)
    return _joined([Part(write(j), example, j) for j in written] + gathered, " + ")


def _hinge_parts(scene: Scene, loss: Hinge, example: int, most_terms: int | None) -> list[Part]:
    row, y = scene.result.scores[example : example + 1], scene.examples.y[example : example + 1]
    scores, label, terms = row[0].tolist(), int(y[0]), loss.terms(row, y)[0].tolist()
    counted = [j for j, counts in enumerate(loss.counted(y, len(scores))[0].tolist()) if counts]
    top = max(0.0, *(terms[j] for j in counted))
    tolerance = top / 20 if 0 < top < 0.1 else DIGIT * max(1, top)
    margin, hinges = within(loss.margin, tolerance, brief), [max(term, 0.0) for term in terms]
    written = _largest(counted, hinges, most_terms)
    rest = np.array([hinges[j] for j in counted if j not in written]) ** loss.power

    def inside(j: int) -> str:
        if not loss.shift_invariant:
            return f"{margin} {'−' if j == label else '+'} {_operand(scores[j], tolerance)}"
        return f"{within(scores[j], tolerance)} − {_operand(scores[label], tolerance)} + {margin}"

    if loss.combine == "largest":
        parts = [Part(inside(j), example, j) for j in written] + [Part("…")] * bool(len(rest))
        return [Part("max(0, "), *_joined(parts, ", "), Part(")")]
    parts = [Part(f"max(0, {inside(j)})" + "²" * (loss.power == 2), example, j) for j in written]
    parts = _joined([*parts, Part(f"[… {fixed(rest.sum())}]")] if len(rest) else parts, " + ")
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
