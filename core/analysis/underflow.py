"""A softmax or logistic loss is never zero, but a float can underflow. Such a loss is written from its logarithm."""

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.numerals import fixed, from_logarithm
from losslab.core.ml.losses import Loss, one_hot, right_scores
from losslab.core.scene.scene import Scene

FAINT = 1e-300


def faint_text(loss: Loss, value: float, scores: Floats, y: Ints, weights: Floats) -> str:
    """Write `value`, a weighted sum of losses. When tiny, each is a sum of exp(s_j - s_y), or of exp(-t_j s_j)."""
    if value >= FAINT or not loss.never_zero:
        return fixed(value)
    right = one_hot(y, scores.shape[1])
    if loss.shift_invariant:
        exponents = np.where(right, -np.inf, scores - right_scores(scores, y))
    else:
        exponents = np.where(right, -scores, scores)
    return from_logarithm(float(np.logaddexp.reduce(exponents + np.log(weights)[:, None], axis=None)))


def loss_text(scene: Scene, example: int | None = None, loss: str | None = None, value: float | None = None) -> str:
    """Write one example's loss, or the mean of all. For a `loss` other than the scene's, give its `value`."""
    if value is None:
        value = scene.result.data_loss if example is None else float(scene.result.losses[example])
    if value >= FAINT or not (L := getattr(scene.objective, loss if loss in ("svm", "softmax") else "L")).never_zero:
        return fixed(value)
    rows = slice(None) if example is None else [example]
    y = scene.examples.y[rows]
    return faint_text(L, value, scene.result.scores[rows], y, L.weights(y) / len(y))


def weights_of(scene: Scene) -> Floats:
    """Return each example's class weight, as it was given."""
    return np.array(scene.objective.weights or [1.0] * len(scene.classes))[scene.examples.y]


def sum_text(scene: Scene) -> str:
    result, weights = scene.result, weights_of(scene)
    return faint_text(scene.objective.L, float(weights @ result.losses), result.scores, scene.examples.y, weights)


def total_text(scene: Scene) -> str:
    return fixed(scene.result.total) if scene.result.penalty else loss_text(scene)
