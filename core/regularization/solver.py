"""The best W and b for many strengths at once, by accelerated proximal gradient descent (FISTA).

Each step goes down the data loss, and then lets the penalty shrink the weights. The M models are stacked,
with the bias as a last column: (M, C, D + 1).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from losslab.core.arrays import Flags, Floats, Ints
from losslab.core.objective import Objective
from losslab.core.regularization.rounding import rounded_loss
from losslab.core.regularization.strength import family

ROUND = 10  # steps between looks at whether a model has arrived
MANY = 100_000  # numbers in x, beyond which its products take most of the time, and are made in float32


@dataclass(frozen=True, eq=False)
class Optima:
    strengths: Floats  # (M,)
    W: Floats  # (M, C, D)
    b: Floats  # (M, C)
    converged: Flags  # (M,)


def size_of(x: Floats) -> float:
    """Return how far a typical feature strays from its mean."""
    return root_mean_square(x - x.mean(axis=0)) or 1.0


def root_mean_square(values: Floats) -> float:
    largest = float(np.abs(values).max())  # dividing by it keeps the squares in range
    return largest and largest * float(np.sqrt(np.mean((values / largest) ** 2)))


def solve(
    objective: Objective,
    x: Floats,
    y: Ints,
    classes: int,
    strengths: Floats,
    tolerance: float = 1e-3,
    pause: Callable[[], None] = lambda: None,
) -> Iterator[Optima]:
    """Yield ever better optima, until what is left of each gradient is this share of the data's pull."""
    # The bias is free, so centring x changes no W. It only makes the valley rounder.
    mean, size = x.mean(axis=0), size_of(x)
    centred = (x - mean) / size
    axes, spreads = _principal_axes(centred) if objective.penalty == "l2" else (None, np.ones(x.shape[1]))
    inputs = np.column_stack([(centred if axes is None else centred @ axes) / spreads, np.ones(len(x))])
    stack = _Stack(family(objective), inputs, y, classes, strengths, size * spreads)
    found, converged = stack.now.copy(), np.zeros(len(strengths), bool)
    while not converged.all():
        for _ in range(ROUND):
            pause()
            stack.step()
        arrived = stack.look(tolerance)
        found[~converged] = stack.now
        converged[~converged] = arrived
        stack.keep(~arrived)
        W = found[..., :-1] / (size * spreads)
        W = W if axes is None else np.tensordot(W, axes, (2, 1))
        yield Optima(strengths, W, found[..., -1] - W @ mean, converged.copy())


def _principal_axes(x: Floats) -> tuple[Floats, Floats]:
    """Return the directions (D, K) in which the examples spread, and what to divide x by along each.

    Pixels rise and fall together, which makes a narrow valley. L2 alone is the same in any rotation, so it can be
    solved along these axes, with the long ones shrunk to the size of a typical feature.
    """
    wide = len(x) < x.shape[1]  # the smaller of the two Gram matrices will do
    squares, vectors = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    kept = squares > 1e-14 * squares[-1]  # along the rest no score moves, so the best weight is zero
    squares, vectors = squares[kept], vectors[:, kept]
    return x.T @ vectors / np.sqrt(squares) if wide else vectors, np.sqrt(1 + squares / len(x))


class _Stack:
    """The models that are still on their way. Each has its own step size and momentum."""

    def __init__(
        self, objective: Objective, x: Floats, y: Ints, classes: int, strengths: Floats, sizes: Floats
    ) -> None:
        """The columns of x have been divided by `sizes`, so these weights are as many times the true ones."""
        models, (count, features) = len(strengths), x.shape
        self._objective, self._y, self._sizes = objective, y, sizes
        self._x = x.astype(np.float32) if x.size > MANY else x
        self._strengths = strengths[:, None, None]
        self.now: Floats = np.zeros((models, classes, features))
        self._before: Floats = self.now.copy()
        self._anchors: Floats = np.zeros((models, classes, count))
        self._steps: Floats = np.full((models, 1, 1), 1 / features)
        self._streak: Floats = np.zeros((models, 1, 1))  # steps since the momentum was last dropped
        self._left: Floats = np.full(models, np.inf)  # the length of the gradient, the penalty's part included

    def keep(self, models: Flags) -> None:
        if not models.all():
            self.now, self._before, self._anchors = self.now[models], self._before[models], self._anchors[models]
            self._strengths, self._steps = self._strengths[models], self._steps[models]
            self._streak, self._left = self._streak[models], self._left[models]

    def step(self) -> None:
        ahead = self.now + self._streak / (self._streak + 3) * (self.now - self._before)
        scores = self._scores(ahead)
        loss, by_score, _ = self._data_loss(scores)
        gradient = self._through_scores(by_score)
        tried = self._shrunk(ahead - self._steps * gradient)
        move = tried - ahead
        # A step is short enough if the loss stays under the parabola that the step size assumes.
        promised = loss + _dot(gradient, move) + _dot(move, move) / (2 * self._steps)
        # Adding the move's own scores keeps rounding from drowning so small a difference.
        good = self._data_loss(scores + self._scores(move))[0] <= promised + 1e-14 * np.abs(loss)
        overshot = _dot(move, tried - self.now) < 0
        self._left = np.where(good, np.sqrt(_dot(move, move)) / self._steps, self._left[:, None, None]).ravel()
        self._streak = np.where(good & overshot, 0, self._streak + good)
        self._steps = np.minimum(self._steps * np.where(good, 1.1, 0.5), 1e6)
        failed = ~good.ravel()  # these stay as they were, and try a shorter step
        tried[failed], self.now[failed] = self.now[failed], self._before[failed]
        self.now, self._before = tried, self.now

    def look(self, tolerance: float) -> Flags:
        """Return which models have arrived. Those near their rounded optimum move their anchors."""
        _, by_score, pulls = self._data_loss(self._scores(self.now))
        gradient = self._through_scores(by_score)
        drift = np.sqrt(_dot(pulls - self._anchors, pulls - self._anchors).ravel() / len(self._y))
        level = self._left <= tolerance * (np.sqrt(_dot(gradient, gradient)).ravel() + 1e-4)
        near = level | (self._left <= 0.1 * drift)
        self._anchors[near] = pulls[near]
        return np.asarray(level & (drift <= tolerance))

    def _scores(self, weights: Floats) -> Floats:
        return self._product(weights, self._x.T)

    def _through_scores(self, by_score: Floats) -> Floats:
        return self._product(by_score, self._x) / len(self._y)

    @staticmethod
    def _product(stacked: Floats, x: Floats) -> Floats:
        rows = stacked.astype(x.dtype, order="C").reshape(-1, len(x))
        return np.asarray(rows @ x, float).reshape(*stacked.shape[:2], -1)

    def _data_loss(self, stacked: Floats) -> tuple[Floats, Floats, Floats]:
        """From scores (M, C, N), return the mean losses (M, 1, 1), the derivatives by score, and the pulls."""
        models, classes, _ = stacked.shape
        # To the loss, the other models are just more examples.
        scores, anchors = (each.swapaxes(0, 1).reshape(classes, -1).T for each in (stacked, self._anchors))
        losses, *rest = rounded_loss(self._objective.L, scores, np.tile(self._y, models), anchors)
        by_score, pulls = (each.T.reshape(classes, models, -1).swapaxes(0, 1) for each in rest)
        return losses.reshape(models, 1, -1).mean(axis=2, keepdims=True), by_score, pulls

    def _shrunk(self, weights: Floats) -> Floats:
        """Apply the penalty to W, in place."""
        R, size, W = self._objective.R, self._sizes, weights[..., :-1]
        if self._objective.uses_lambda:
            W[:] = size * R.shrink(W / size, self._steps * self._strengths / size**2)
        else:
            W[:] = size * self._strengths * R.constrain(W / (size * self._strengths))
        return weights


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("mij,mij->m", a, b))[:, None, None]
