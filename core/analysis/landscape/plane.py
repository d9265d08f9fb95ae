"""A plane in the space of weights, and the loss over it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.fast.examples import Examples
from losslab.core.fast.grid_sums import Affine, CancelCheck, ramp_sum
from losslab.core.fast.score_plane import ScorePlane
from losslab.core.ml.penalties import L1, L2, ElasticNet
from losslab.core.scene.objective import ObjectiveSettings


@dataclass(frozen=True, eq=False)
class Direction:
    W: Floats  # (C, D)
    b: Floats  # (C,)

    @staticmethod
    def of(numbers: Floats, shape: tuple[int, ...]) -> "Direction":
        """The reverse of `flat`."""
        return Direction(numbers[: -shape[0]].reshape(shape), numbers[-shape[0] :])


def flat(W: Floats, b: Floats) -> Floats:
    """Return all the parameters as one vector."""
    return np.concatenate([W.ravel(), b])


@dataclass(frozen=True, eq=False)
class Plane:
    """The weights W + a W1 + b W2, and likewise the biases."""

    W: Floats
    b: Floats
    first: Direction
    second: Direction

    def at(self, a: float, b: float) -> tuple[Floats, Floats]:
        return self.W + a * self.first.W + b * self.second.W, self.b + a * self.first.b + b * self.second.b

    def place_of(self, W: Floats, b: Floats) -> tuple[float, float]:
        """Return the (a, b) of the nearest point of the plane."""
        across, up = self._projection @ flat(W - self.W, b - self.b)
        return float(across), float(up)

    @cached_property
    def _projection(self) -> Floats:
        axes = np.array([flat(each.W, each.b) for each in (self.first, self.second)])
        lengths = np.linalg.norm(axes, axis=1, keepdims=True)
        lengths[lengths == 0] = 1
        axes = axes / lengths  # or a short direction would pass for rounding beside a long one
        return np.asarray(np.linalg.pinv(axes @ axes.T) @ axes / lengths)

    def scores(self, x: Floats, y: Ints) -> ScorePlane:
        """Return the scores all over the plane, from three matrix products made as one."""
        parts = (self, self.first, self.second)
        products = x @ np.vstack([part.W for part in parts]).T
        scores = np.add(products.T, np.concatenate([part.b for part in parts])[:, None], order="C")  # see `one_hot`
        return ScorePlane(y, *(part.T for part in np.split(scores, 3)))

    def penalty(
        self, objective: ObjectiveSettings, a: Floats, b: Floats, check_cancelled: CancelCheck = lambda: None
    ) -> Floats:
        """Return lambda R(W) over a grid (A, B), whose points are in rising order."""
        total = np.zeros((len(a), len(b)))
        if not objective.penalized:
            return total
        if type(objective.R) not in (L1, L2, ElasticNet):
            for i, j in np.ndindex(total.shape):
                check_cancelled()
                total[i, j] = objective.cost(self.at(float(a[i]), float(b[j]))[0])
            return total
        if objective.square_strength:
            start, first, second = self._triangle.T[:, :, None, None]
            total += objective.square_strength * ((start + first * a[:, None] + second * b) ** 2).sum(axis=0)
        if objective.R.abs_share:  # |w| = max(0, w) + max(0, -w)
            both = Affine(*(np.concatenate([part, -part]) for part in self._weights))
            total += objective.lambda_ * ramp_sum(both, 1, a, b, check_cancelled)
        return total

    @property
    def _weights(self) -> Floats:
        return np.array([part.W.ravel() for part in (self, self.first, self.second)])

    @cached_property
    def _triangle(self) -> Floats:
        """W, W1 and W2 as columns in a basis of their own, where sum(W^2) has only three terms."""
        return np.asarray(np.linalg.qr(self._weights.T, mode="r"))


def perpendicular_pair(wanted: Sequence[Floats], size: int, rng: np.random.Generator) -> list[Floats]:
    """Return two perpendicular unit vectors: along those wanted as far as they go, and then at random."""
    found: list[Floats] = []
    waiting = list(wanted)
    while len(found) < 2:
        vector = waiting.pop(0) if waiting else rng.standard_normal(size)
        if not 0 < (largest := np.abs(vector).max()) < np.inf:
            continue
        vector = vector / largest
        for earlier in found * 2:  # the second pass removes the rounding of the first
            vector = vector - (vector @ earlier) * earlier
        if (length := np.linalg.norm(vector)) > 1e-7:
            found.append(vector / length)
    return found


def plane_through(
    W: Floats, b: Floats, points: Sequence[tuple[Floats, Floats]], rng: np.random.Generator
) -> tuple[Plane, float]:
    """Return the orthonormal plane through (W, b) that best holds the points, and the share of them it holds.

    The share is of their squared distance from (W, b). Directions that the points leave open are random.
    This is principal component analysis (PCA), about (W, b) rather than the points' mean.
    """
    origin = flat(W, b)
    offsets = np.empty((len(points), len(origin)))
    for row, point in zip(offsets, points, strict=True):
        np.subtract(flat(*point), origin, out=row)
    wanted: list[Floats] = []
    share = 1.0
    if 0 < (largest := max(offsets.max(initial=0), -offsets.min(initial=0))) < np.inf:
        offsets /= largest
        wide = len(offsets) < len(origin)  # the smaller of the two Gram matrices will do
        squares, vectors = np.linalg.eigh(offsets @ offsets.T if wide else offsets.T @ offsets)
        best = [vectors[:, -k] for k in (1, 2)[: len(squares)] if squares[-k] > 1e-13 * squares[-1]]
        wanted = [vector @ offsets for vector in best] if wide else best
        wanted = [-vector if vector @ offsets[0] > 0 else vector for vector in wanted]  # start at the lower left
        share = min(1.0, float(squares[-2:].sum() / squares.sum()))
    first, second = (Direction.of(each, W.shape) for each in perpendicular_pair(wanted, len(origin), rng))
    return Plane(W, b, first, second), share


def heights(
    objective: ObjectiveSettings,
    examples: Examples,
    plane: Plane,
    a: Floats,
    b: Floats,
    with_penalty: bool,
    check_cancelled: CancelCheck = lambda: None,
) -> Floats:
    """Return the mean loss (A, B) at each `plane.at(a[i], b[j])`."""
    (a, rows), (b, columns) = (np.unique(np.asarray(points, float), return_inverse=True) for points in (a, b))
    loss = plane.scores(examples.x, examples.y).mean_loss(objective.L, a, b, check_cancelled)
    if with_penalty:
        loss += plane.penalty(objective, a, b, check_cancelled)
    return np.asarray(loss[np.ix_(rows, columns)])
