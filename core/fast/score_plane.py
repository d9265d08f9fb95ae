"""The scores over a plane of weights, and their mean loss.

Scores are linear in the weights, so three tables of scores describe the whole plane, whatever the grid.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.fast.grid_sums import Affine, CancelCheck, chunks, largest_sum, log_sum_exp_sum, ramp_sum
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Logistic, Loss, SmoothedSoftmax, Softmax, SquaredError, one_hot, right_scores

_DOUBTFUL = 1e-5  # a sum this much smaller than its parts has lost too many digits


@dataclass(frozen=True, eq=False)
class ScorePlane:
    """At the point (a, b), the scores are `start + a * first + b * second`."""

    y: Ints  # (N,)
    start: Floats  # each (N, C)
    first: Floats
    second: Floats

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints | slice) -> "ScorePlane":
        return ScorePlane(self.y[rows], self.start[rows], self.first[rows], self.second[rows])

    def head(self, count: int) -> "ScorePlane":
        """Return the first examples."""
        return self.take(slice(count))

    def followed_by(self, others: Sequence["ScorePlane"]) -> "ScorePlane":
        parts = [(part.y, part.start, part.first, part.second) for part in (self, *others)]
        return ScorePlane(*map(np.concatenate, zip(*parts, strict=True)))

    def mean_losses(
        self, losses: Sequence[Loss], a: Floats, b: Floats, check_cancelled: CancelCheck = lambda: None
    ) -> list[Floats]:
        return [self.mean_loss(loss, a, b, check_cancelled) for loss in losses]

    def at_points(self, loss: Loss, a: Floats, b: Floats, check_cancelled: CancelCheck = lambda: None) -> Floats:
        """Return the mean loss at each point (a[k], b[k]), by the plain definition."""
        means = np.empty(len(a))
        for part in chunks(len(a), self.start.size, check_cancelled):
            scores = self.start + a[part, None, None] * self.first + b[part, None, None] * self.second
            losses = loss(scores.reshape(-1, scores.shape[2]), np.tile(self.y, len(scores)))
            means[part] = loss.mean(losses.reshape(len(scores), -1), self.y)
        return means

    def mean_loss(self, loss: Loss, a: Floats, b: Floats, check_cancelled: CancelCheck = lambda: None) -> Floats:
        """Return the mean loss (A, B) over a grid, whose points are in rising order."""
        if loss.class_weights:  # a weighted mean of each class's plain mean
            plain, shares = replace(loss, class_weights=()), np.bincount(self.y, loss.weights(self.y)) / len(self)
            parts = ((shares[klass], self.take(np.flatnonzero(self.y == klass))) for klass in np.unique(self.y))
            return np.asarray(sum(share * part.mean_loss(plain, a, b, check_cancelled) for share, part in parts))
        if isinstance(loss, Hinge):
            means = self._hinges(loss, a, b, check_cancelled)
            if loss.combine == "sum":  # no more is cancelled there than in the definition
                return means
            doubtful = (means != 0) & (means < _DOUBTFUL * self._sizes(a, b) ** loss.power)
        elif isinstance(loss, Softmax | SmoothedSoftmax | Logistic):
            means = log_sum_exp_sum(self._exponents(loss), a, b, check_cancelled) / len(self)
            doubtful = means < _DOUBTFUL * (1 + np.minimum(self._sizes(a, b), 300))
        elif isinstance(loss, SquaredError):
            means = self._squares(a, b)
            doubtful = ~(means > _DOUBTFUL * (1 + self._sizes(a, b)) ** 2)
        else:
            means = np.empty((len(a), len(b)))
            doubtful = np.ones(means.shape, bool)
        i, j = np.nonzero(doubtful)
        means[i, j] = self.at_points(loss, a[i], b[j], check_cancelled)
        return means

    def _exponents(self, loss: Loss) -> Affine:
        """Write the loss as a sum over rows of ln(sum(exp(term)))."""
        parts, classes = (self.start, self.first, self.second), self.start.shape[1]
        if isinstance(loss, Logistic):  # a row for each score, whose terms are 0 and -t s
            signs = np.where(one_hot(self.y, classes), -1.0, 1.0)
            return Affine(*(np.stack([np.zeros(part.size), (signs * part).ravel()]).T for part in parts))
        if isinstance(loss, SmoothedSoftmax):
            target = loss.target(self.y, classes)
            return Affine(*(part - (target * part).sum(axis=1, keepdims=True) for part in parts))
        return Affine(*(part - right_scores(part, self.y) for part in parts))

    def _squares(self, a: Floats, b: Floats) -> Floats:
        """The squared error is a quadratic form in (1, a, b)."""
        misses = self.start - one_hot(self.y, self.start.shape[1])
        parts = np.array([part.ravel() for part in (misses, self.first, self.second)])
        points = np.stack(np.broadcast_arrays(1.0, a[:, None], b), axis=-1)
        return np.asarray((points @ (parts @ parts.T) * points).sum(axis=-1) / len(self))

    def _hinges(self, loss: Hinge, a: Floats, b: Floats, check_cancelled: CancelCheck) -> Floats:
        classes = self.start.shape[1]
        counted = loss.counted(self.y, classes)
        terms = (loss.terms(self.start, self.y), loss.gaps(self.first, self.y), loss.gaps(self.second, self.y))
        if loss.combine == "largest":
            total = largest_sum(Affine(*(part * counted for part in terms)), a, b, check_cancelled)
        else:
            total = ramp_sum(Affine(*(part.T[counted.T] for part in terms)), loss.power, a, b, check_cancelled)
        return total * (loss.share(classes) / len(self))

    def _sizes(self, a: Floats, b: Floats) -> Floats:
        """Return about how large the numbers are that go into each point of the grid."""
        start, first, second = (np.abs(part).mean() for part in (self.start, self.first, self.second))
        return np.asarray(start + first * np.abs(a)[:, None] + second * np.abs(b))
