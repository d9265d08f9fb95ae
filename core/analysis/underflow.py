"""A softmax loss is never zero, but a float can underflow. Such a loss is written from its logarithm."""

import math

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.numerals import fixed, from_logarithm
from losslab.core.ml.losses import one_hot, right_scores
from losslab.core.scene.scene import Scene

FAINT = 1e-300


def softmax_text(value: float, scores: Floats, y: Ints, summed: bool = False) -> str:
    """Write `value`, the mean or sum of softmax losses. When tiny, each is the sum of exp(s_j - s_y), j != y."""
    if value >= FAINT:
        return fixed(value)
    gaps = (scores - right_scores(scores, y))[~one_hot(y, scores.shape[1])]
    return from_logarithm(float(np.logaddexp.reduce(gaps)) - (0 if summed else math.log(len(y))))


def loss_text(scene: Scene, example: int | None = None, loss: str | None = None, value: float | None = None) -> str:
    """Write one example's loss, or the mean of all. For a `loss` other than the scene's, give its `value`."""
    result, rows = scene.result, slice(None) if example is None else slice(example, example + 1)
    value = float(result.losses[rows].mean()) if value is None else value
    if (loss or scene.objective.loss) != "softmax":
        return fixed(value)
    return softmax_text(value, result.scores[rows], scene.examples.y[rows])


def sum_text(scene: Scene) -> str:
    value, is_softmax = float(scene.result.losses.sum()), scene.objective.loss == "softmax"
    return softmax_text(value, scene.result.scores, scene.examples.y, summed=True) if is_softmax else fixed(value)


def total_text(scene: Scene) -> str:
    return fixed(scene.result.total) if scene.result.penalty else loss_text(scene)
