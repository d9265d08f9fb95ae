"""The direction of steepest descent, at a kink too.

Where the loss is smooth, that is minus the gradient. At a kink there are many subgradients, and minus one of them may
lead uphill. The steepest descent is minus the shortest of them, and if that is zero, no direction leads down.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from losslab.core.base.arrays import Flags, Floats, largest, zero_if_rounding
from losslab.core.ml.layers import ReLU
from losslab.core.ml.losses import one_hot
from losslab.core.ml.margins import MarginLoss
from losslab.core.scene.scene import BIAS, Scene, Weight

FEWEST_ROUNDS, MOST_ROUNDS = 3, 60
MOST_NUMBERS = 50_000  # rounds times weights: the search runs while the window waits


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
    if slopes.on_relu_kink or slopes.on_formula_kink:
        return NoDescent.KINK  # the loss may not be convex, so the shortest subgradient need not lead down
    shortest = _shortest(slopes.first(), slopes.steepest_along) if slopes.on_kink else slopes.first()
    if shortest is None:
        return NoDescent.KINK
    if not shortest.any():
        underflowed = scene.objective.L.never_zero and not scene.result.dscores.all()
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
        loss, scores, y = self.scene.objective.hinge, self.scene.result.scores, self.scene.examples.y
        if not (self.scene.objective.L.has_margin and loss.piecewise_linear):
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
    def _penalty_slopes(self) -> tuple[Floats, Floats]:
        """The penalty's slope just left and just right of each weight."""
        scene, objective = self.scene, self.scene.objective
        if self.among:
            values = np.array([scene.value(each) for each in self.among])
            counted = np.array([each.column != BIAS for each in self.among])
        else:
            model = scene.model
            flags = [np.full(array.size, flag) for array, flag in zip(model.parameters, model.is_weight, strict=True)]
            values, counted = model.flat(), model.flat(flags)
        strength = float(objective.lambda_) * self.penalized * counted
        return strength * objective.R.derivative(values, -1), strength * objective.R.derivative(values, 1)

    @property
    def on_kink(self) -> bool:
        """Whether a hinge or the penalty is exactly at its kink."""
        return self._ties is not None or not np.array_equal(*self._penalty_slopes)

    @property
    def on_formula_kink(self) -> bool:
        loss = self.scene.objective.L
        return isinstance(loss, MarginLoss) and loss.on_kink(self.scene.result.scores, self.scene.examples.y)

    @property
    def on_relu_kink(self) -> bool:
        layers = zip(self.scene.model.layers, self._caches, strict=True) if self.among is None else ()
        return any(isinstance(layer, ReLU) and not x.all() for layer, x in layers)

    def first(self) -> Floats:
        """Return the usual subgradient of the data loss, with as much of it cancelled as the penalty allows."""
        data = self._through_model(self.scene.result.dscores)
        return zero_if_rounding(data + np.clip(-data, *self._penalty_slopes), np.abs(data))

    def steepest_along(self, direction: Floats) -> Floats:
        """Return the subgradient whose product with `direction` is largest. That product is the slope that way."""
        data = self._through_model(self._dscores_along(direction))
        return zero_if_rounding(data + np.where(direction < 0, *self._penalty_slopes), np.abs(data))

    def _dscores_along(self, direction: Floats) -> Floats:
        scene, loss, ties = self.scene, self.scene.objective.hinge, self._ties
        if ties is None:
            return scene.result.dscores
        move, y, classes = np.zeros(scene.model.size), scene.examples.y, len(scene.classes)
        move[[position_in_flat(scene, each) for each in self.among] if self.among else slice(None)] = direction
        rates = loss.gaps(self._score_rates(move), y)
        if loss.combine == "largest":
            leader = np.where(ties, np.pad(rates, ((0, 0), (0, 1))), -np.inf).argmax(axis=1)
            active = one_hot(leader, classes)
        else:
            active = np.where(ties[:, :-1], rates > 0, loss.hinges(scene.result.scores, y) > 0)
        return loss.share(classes) * loss.weighted(loss.gaps_backward(active.astype(float), y).T, y).T / len(y)

    @cached_property
    def _caches(self) -> list[Any]:
        return self.scene.model.forward(self.scene.network_input)[1]

    def _score_rates(self, move: Floats) -> Floats:
        """Beneath the last layer, this is a centred difference."""
        scene, model = self.scene, self.scene.model
        head = model.from_flat(move).head
        rates = head.scores(scene.examples.x)
        if move[head.size :].any():
            h = 1e-7 * (largest(model.flat()) or 1) / largest(move)
            ahead, behind = (
                model.from_flat(model.flat() + t * move).body.scores(scene.network_input.x) for t in (h, -h)
            )
            rates = rates + (ahead - behind) @ scene.W.T / (2 * h)
        return rates

    def _through_model(self, dscores: Floats) -> Floats:
        scene = self.scene
        if self.among:
            products = np.array([dscores[:, each.row] * scene.rates(each) for each in self.among])
            return zero_if_rounding(products.sum(axis=1), np.abs(products).sum(axis=1))
        return scene.model.flat(scene.model.backward(dscores, self._caches))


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
