"""Penalties R(W): a cost for each weight, added up. The bias is never penalized."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from losslab.core.base.arrays import Floats


@dataclass(frozen=True)
class Penalty:
    """No penalty at all, and the pattern for the others."""

    has_cost: ClassVar[bool] = False  # whether it adds to the loss, and so has a strength lambda
    is_constraint: ClassVar[bool] = False  # whether it limits the weights instead
    abs_share: ClassVar[float] = 0.0  # the factor of |w| in the cost, which is what makes exact zeros

    @property
    def square_share(self) -> float:
        """The factor of w^2 in the cost."""
        return 0.0

    @property
    def quadratic(self) -> bool:
        return self.square_share > 0 and not self.abs_share

    def cost(self, w: Floats) -> Floats:
        """Return each weight's part of R."""
        return np.zeros_like(w)

    def total(self, W: Floats) -> float:
        return float(self.cost(W).sum())

    def derivative(self, w: Floats, side: int = 0) -> Floats:
        """Return the derivative of each cost. At a kink, `side` picks left (-1), middle or right (+1)."""
        return np.zeros_like(w)

    def gradient(self, w: Floats, strength: Floats | float) -> Floats:
        """Return lambda times the derivative: the penalty's part of the gradient."""
        return strength * self.derivative(w)

    def project(self, W: Floats) -> Floats:
        """Project W onto the allowed set. This is applied after each step."""
        return W

    def room(self, others: Floats) -> float | None:
        """Return how large one weight may be beside the others of its class, or None if they are too long."""
        return np.inf

    def prox(self, w: Floats, amount: Floats | float) -> Floats:
        """The proximal operator: return the v that makes amount * R(v) + |v - w|^2 / 2 least."""
        return self.project(w)


@dataclass(frozen=True)
class L2(Penalty):
    """R = sum(W^2), with no factor of one half. Also called ridge, or weight decay."""

    has_cost = True
    square_share = 1.0

    def cost(self, w: Floats) -> Floats:
        return w * w

    def total(self, W: Floats) -> float:
        return float(np.vdot(W, W))

    def derivative(self, w: Floats, side: int = 0) -> Floats:
        return 2 * w

    def gradient(self, w: Floats, strength: Floats | float) -> Floats:
        return np.asarray(2 * strength, w.dtype) * w

    def prox(self, w: Floats, amount: Floats | float) -> Floats:
        return w / (1 + 2 * amount)


@dataclass(frozen=True)
class L1(Penalty):
    """R = sum(|W|). Also called the lasso."""

    has_cost = True
    abs_share = 1.0

    def cost(self, w: Floats) -> Floats:
        return np.abs(w)

    def derivative(self, w: Floats, side: int = 0) -> Floats:
        return np.where(w == 0, side, np.sign(w))

    def prox(self, w: Floats, amount: Floats | float) -> Floats:
        """Soft-thresholding: a weight within `amount` of zero lands exactly on it, which a gradient step never does."""
        return w - np.clip(w, -amount, amount)


@dataclass(frozen=True)
class ElasticNet(Penalty):
    """R = sum(beta W^2 + |W|)."""

    has_cost = True
    abs_share = 1.0

    beta: float

    @property
    def square_share(self) -> float:
        return self.beta

    def cost(self, w: Floats) -> Floats:
        return self.beta * w * w + np.abs(w)

    def derivative(self, w: Floats, side: int = 0) -> Floats:
        return self.beta * L2().derivative(w) + L1().derivative(w, side)

    def prox(self, w: Floats, amount: Floats | float) -> Floats:
        return L2().prox(L1().prox(w, amount), self.beta * amount)


@dataclass(frozen=True)
class MaxNorm(Penalty):
    """A constraint, not a cost: no class's weight vector may be longer than `radius`."""

    is_constraint = True

    radius: float

    def project(self, W: Floats) -> Floats:
        lengths = np.hypot.reduce(np.abs(W), axis=-1, keepdims=True).astype(float)  # float32 may not hold the radius
        return np.asarray(W * (self.radius / np.maximum(lengths, self.radius)).astype(W.dtype))

    def room(self, others: Floats) -> float | None:
        used = float(np.hypot.reduce(np.abs(others), initial=0.0)) / self.radius
        return self.radius * float(np.sqrt(max(0.0, 1 - used**2))) if used <= 1 + 1e-12 else None
