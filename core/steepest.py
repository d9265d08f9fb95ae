"""The direction of steepest descent, at a kink too.

Where the loss is smooth, that is minus the gradient. At a kink there are many subgradients, and minus one of them may
lead uphill. The steepest descent is minus the shortest of them, and if that is zero, no direction leads down.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from losslab.core.arrays import Flags, Floats, largest, zero_if_rounding
from losslab.core.hidden import EPSILON
from losslab.core.losses import Hinge, one_hot
from losslab.core.network import Weights
from losslab.core.scene import BIAS, Scene, Weight

FEWEST_ROUNDS, MOST_ROUNDS = 3, 60
MOST_NUMBERS = 50_000  # rounds times weights: the search runs while the window waits
_PENALIZED = (0, 2)  # each layer's W, among the weights' arrays


class NoDescent(Enum):
    """Why no direction is given."""

    LEVEL = auto()  # none slopes down
    FAINT = auto()  # softmax has underflowed, so one may, too slightly to compute
    KINK = auto()  # there is no gradient, and the search could not tell


def steepest_descent(
    scene: Scene, with_penalty: bool = True, among: tuple[Weight, ...] | None = None
) -> Floats | NoDescent:
    """Return a unit vector over all the flattened weights, or over those in `among`. A network is at evaluation."""
    slopes = Subgradients(scene, with_penalty and scene.objective.penalized, among)
    if slopes.on_relu_kink:  # not convex, so the shortest subgradient need not lead down
        return NoDescent.KINK
    shortest = _shortest(slopes.first(), slopes.steepest_along) if slopes.on_kink else slopes.first()
    if shortest is None:
        return NoDescent.KINK
    if not shortest.any():
        underflowed = scene.objective.loss == "softmax" and not scene.result.by_score.all()
        return NoDescent.FAINT if underflowed else NoDescent.LEVEL
    shortest = shortest / largest(shortest)
    return np.asarray(-shortest / np.linalg.norm(shortest))


def position_in_flat(scene: Scene, weight: Weight) -> int:
    return int(scene.W.size + weight.row if weight.column == BIAS else weight.row * scene.W.shape[1] + weight.column)


@dataclass(frozen=True, eq=False)
class Subgradients:
    scene: Scene
    penalized: bool
    among: tuple[Weight, ...] | None = None

    @cached_property
    def _ties(self) -> Flags | None:
        """The terms (N, C) that a move may switch on or off, and last a column for the 0 in max(0, ...)."""
        loss, scores, y = self.scene.objective.L, self.scene.result.scores, self.scene.examples.y
        if not isinstance(loss, Hinge) or loss.power == 2:
            return None
        terms = np.pad(np.where(loss.counted(y, scores.shape[1]), loss.terms(scores, y), -np.inf), ((0, 0), (0, 1)))
        if loss.combine == "largest":
            size = np.abs(scores).max(axis=1, keepdims=True) + loss.margin
            terms = zero_if_rounding(terms - terms.max(axis=1, keepdims=True), size)
        moving = loss.gaps(np.broadcast_to(np.arange(1.0, scores.shape[1] + 1), scores.shape), y) != 0
        ties = terms == 0
        ties[:, -1] |= (ties[:, :-1] & ~moving).any(axis=1)  # the term of j = y is as flat as the 0
        ties[:, :-1] &= moving
        return ties if (ties.sum(axis=1) > 1).any() else None

    @cached_property
    def _pulls(self) -> tuple[Floats, Floats]:
        """The penalty's slope just left and just right of each weight."""
        scene, objective = self.scene, self.scene.objective
        if self.among:
            values = np.array([scene.value(each) for each in self.among])
            counted = np.array([each.column != BIAS for each in self.among])
        else:
            values, sizes = scene.weights.flat(), [array.size for array in scene.weights.arrays]
            counted = np.repeat([index in _PENALIZED for index in range(len(sizes))], sizes)
        strength = float(objective.lambda_) * self.penalized * counted
        return strength * objective.R.slope(values, -1), strength * objective.R.slope(values, 1)

    @property
    def on_kink(self) -> bool:
        """Whether a hinge or the penalty is exactly at its kink."""
        return self._ties is not None or not np.array_equal(*self._pulls)

    @property
    def on_relu_kink(self) -> bool:
        hidden = self.scene.hidden
        return bool(hidden and self.among is None and not (self._normal * self._gain + hidden.b).all())

    def first(self) -> Floats:
        """Return the usual subgradient of the data loss, with as much of it cancelled as the penalty allows."""
        data = self._through_model(self.scene.result.by_score)
        return zero_if_rounding(data + np.clip(-data, *self._pulls), np.abs(data))

    def steepest_along(self, direction: Floats) -> Floats:
        """Return the subgradient whose product with `direction` is largest. That product is the slope that way."""
        data = self._through_model(self._by_score_along(direction))
        return zero_if_rounding(data + np.where(direction < 0, *self._pulls), np.abs(data))

    def _by_score_along(self, direction: Floats) -> Floats:
        scene, loss, ties = self.scene, self.scene.objective.L, self._ties
        if ties is None or not isinstance(loss, Hinge):
            return scene.result.by_score
        move, y, classes = np.zeros(scene.weights.size), scene.examples.y, len(scene.classes)
        move[[position_in_flat(scene, each) for each in self.among] if self.among else slice(None)] = direction
        rates = loss.gaps(self._score_rates(scene.weights.from_flat(move)), y)
        if loss.combine == "largest":
            leader = np.where(ties, np.pad(rates, ((0, 0), (0, 1))), -np.inf).argmax(axis=1)
            active = one_hot(leader, classes)
        else:
            active = np.where(ties[:, :-1], rates > 0, loss.hinges(scene.result.scores, y) > 0)
        return loss.share(classes) * loss.through_gaps(active.astype(float), y) / len(y)

    @cached_property
    def _shrink(self) -> Floats | float:
        hidden = self.scene.hidden
        return 1 / np.sqrt(hidden.variance + EPSILON) if hidden and hidden.batch_norm else 1.0

    @property
    def _gain(self) -> Floats | float:
        hidden = self.scene.hidden
        return hidden.gain if hidden and hidden.batch_norm else 1.0

    @cached_property
    def _normal(self) -> Floats:
        """The hidden layer's W x, after any normalization."""
        hidden = self.scene.hidden
        assert hidden
        return np.asarray((hidden.products(self.scene.fed) - hidden.mean * hidden.batch_norm) * self._shrink)

    def _score_rates(self, move: Weights) -> Floats:
        scene = self.scene
        rates = scene.examples.x @ move.W.T + move.b
        if move.hidden and self.among is None:
            inputs = scene.fed.x @ move.hidden.W.T * self._shrink * self._gain + move.hidden.b
            inputs += self._normal * move.hidden.gain * move.hidden.batch_norm
            rates += (inputs * (scene.examples.x > 0)) @ scene.W.T
        return np.asarray(rates)

    @cached_property
    def _backward(self) -> Callable[[Floats], tuple[Floats, ...]] | None:
        hidden = self.scene.hidden
        return hidden.train(self.scene.fed, None).backward if hidden else None

    def _through_model(self, by_score: Floats) -> Floats:
        scene = self.scene
        if self.among:
            products = np.array([by_score[:, each.row] * scene.rates(each) for each in self.among])
            return zero_if_rounding(products.sum(axis=1), np.abs(products).sum(axis=1))
        below = self._backward(by_score @ scene.W) if self._backward else ()
        return np.concatenate([part.ravel() for part in (*scene.examples.through_scores(by_score), *below)])


def _shortest(start: Floats, furthest_along: Callable[[Floats], Floats]) -> Floats | None:
    """Return the point of a polytope that is nearest to 0, in any units, or None if it is not found (Wolfe's method).

    The point is a mix of a few corners. Each round adds the corner furthest in the opposite direction, and mixes anew.
    """
    unit = largest(start)
    if not unit:
        return start
    corners: Floats = start[None] / unit
    shares: Floats = np.ones(1)
    for _ in range(min(max(MOST_NUMBERS // len(start), FEWEST_ROUNDS), MOST_ROUNDS)):
        point = zero_if_rounding(shares @ corners, 100 * np.abs(corners).max(axis=0))
        if not point.any():
            return point
        corner = furthest_along(-point) / unit
        if not largest(corner) < 1e150:
            return None
        if corner @ point >= (1 - 1e-6) * (point @ point) > 0:
            return point
        corners, shares = _remixed(np.vstack([corners, corner]), np.append(shares, 0))
    return None


def _remixed(corners: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Move to the nearest point of the corners' affine hull, dropping each corner whose share runs out on the way."""
    while True:
        rest = np.linalg.lstsq((corners[1:] - corners[0]).T, -corners[0])[0]
        wanted = np.append(1 - rest.sum(), rest)
        if (wanted >= 0).all():
            return corners[wanted > 0], wanted[wanted > 0]
        reaches = np.divide(shares, shares - wanted, out=np.full(len(shares), np.inf), where=wanted < 0)
        shares = shares + reaches.min() * (wanted - shares)
        corners, shares = np.delete(corners, reaches.argmin(), axis=0), np.delete(shares, reaches.argmin()).clip(0)
