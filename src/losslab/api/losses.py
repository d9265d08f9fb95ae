"""The lecture's two losses, as the mean over examples."""

from typing import Any

import numpy as np

from losslab.api.arguments import floats, plain, value_errors
from losslab.core.base import check
from losslab.core.base.arrays import Floats
from losslab.core.fast.rounding import GuardedHinge
from losslab.core.ml.losses import Loss, Softmax


@value_errors()
def svm_loss(scores: Any, y: Any, margin: float = 1.0) -> tuple[float, Floats]:
    """Return the mean multiclass SVM loss of scores (N, C) with labels y (N,), and its gradient by the scores."""
    return _mean(GuardedHinge(check.number("margin", plain(margin), least=0)), scores, y)


@value_errors()
def softmax_loss(scores: Any, y: Any) -> tuple[float, Floats]:
    """Return the mean softmax loss of scores (N, C) with labels y (N,), and its gradient by the scores."""
    return _mean(Softmax(), scores, y)


def _mean(loss: Loss, scores: Any, y: Any) -> tuple[float, Floats]:
    scores, y = floats("scores", scores), floats("y", y)
    if scores.ndim != 2 or scores.shape[1] < 2:
        raise ValueError(f"scores needs a row for each example and two or more columns, not the shape {scores.shape}.")
    count, classes = scores.shape
    if y.shape != (count,):
        raise ValueError(f"y needs a label for each row of scores, so the shape {(count,)}, not {y.shape}.")
    if (bad := np.flatnonzero(~np.isin(y, range(classes)))).size:
        raise ValueError(f"y[{bad[0]}] is {y[bad[0]]:g}, but a label is a whole number from 0 to {classes - 1}.")
    losses, dscores = loss.with_gradient(scores, y.astype(int))
    if not np.isfinite(mean := float(losses.mean())):
        raise ValueError("These scores are too large: the loss would overflow.")
    return mean, dscores / count
