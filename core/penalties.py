"""Penalties R(W): a cost for each weight, added up. The bias is never penalized."""

from dataclasses import dataclass

import numpy as np

from losslab.core.arrays import Floats


@dataclass(frozen=True)
class Penalty:
    """No penalty at all, and the pattern for the others."""

    def cost(self, w: Floats) -> Floats:
        """Return each weight's part of R."""
        return np.zeros_like(w)

    def slope(self, w: Floats, side: int = 0) -> Floats:
        """Return the derivative of each cost. At a kink, `side` picks left (-1), middle or right (+1)."""
        return np.zeros_like(w)

    def pull(self, w: Floats, strength: Floats | float) -> Floats:
        """Return lambda times the slope: the penalty's part of the gradient."""
        return strength * self.slope(w)

    def constrain(self, W: Floats) -> Floats:
        """Return the allowed W nearest to this one. It is applied after each step."""
        return W

    def shrink(self, w: Floats, amount: Floats | float) -> Floats:
        """Take a proximal step: return the v that makes amount * R(v) + |v - w|^2 / 2 least."""
        return self.constrain(w)


@dataclass(frozen=True)
class L2(Penalty):
    """R = sum(W^2), with no factor of one half."""

    def cost(self, w: Floats) -> Floats:
        return w * w

    def slope(self, w: Floats, side: int = 0) -> Floats:
        return 2 * w

    def pull(self, w: Floats, strength: Floats | float) -> Floats:
        return self.slope(np.asarray(strength, w.dtype)) * w  # the same, with one pass over W fewer

    def shrink(self, w: Floats, amount: Floats | float) -> Floats:
        return w / (1 + 2 * amount)


@dataclass(frozen=True)
class L1(Penalty):
    """R = sum(|W|)."""

    def cost(self, w: Floats) -> Floats:
        return np.abs(w)

    def slope(self, w: Floats, side: int = 0) -> Floats:
        return np.where(w == 0, side, np.sign(w))

    def shrink(self, w: Floats, amount: Floats | float) -> Floats:
        """Soft-thresholding: a weight within `amount` of zero lands exactly on it, which a slope never does."""
        return w - np.clip(w, -amount, amount)


@dataclass(frozen=True)
class ElasticNet(Penalty):
    """R = sum(beta W^2 + |W|)."""

    beta: float

    def cost(self, w: Floats) -> Floats:
        return self.beta * w * w + np.abs(w)

    def slope(self, w: Floats, side: int = 0) -> Floats:
        return self.beta * L2().slope(w) + L1().slope(w, side)

    def shrink(self, w: Floats, amount: Floats | float) -> Floats:
        return L2().shrink(L1().shrink(w, amount), self.beta * amount)


@dataclass(frozen=True)
class MaxNorm(Penalty):
    """A constraint, not a cost: no class's weight vector may be longer than `radius`."""

    radius: float

    def constrain(self, W: Floats) -> Floats:
        lengths = np.hypot.reduce(np.abs(W), axis=-1, keepdims=True).astype(float)  # float32 may not hold the radius
        return np.asarray(W * (self.radius / np.maximum(lengths, self.radius)).astype(W.dtype))

    def room(self, others: Floats) -> float | None:
        """Return how large one weight may be beside the others of its class, or None if they are too long."""
        used = float(np.hypot.reduce(np.abs(others), initial=0.0)) / self.radius
        return self.radius * float(np.sqrt(max(0.0, 1 - used**2))) if used <= 1 + 1e-12 else None
