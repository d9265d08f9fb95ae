"""A residual block (He et al., 2016), which stochastic depth (Huang et al., 2016) skips at random in training."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from losslab.core.base.arrays import Floats
from losslab.core.ml.layers import Gradients, Layer


class Branch(NamedTuple):
    """A residual block's cache."""

    share: float  # of the branch that was added: 1 or 0 in a training step, and 1 - p at test time
    x: Floats
    h: Floats | None  # a skipped branch is not even calculated


@dataclass(frozen=True, eq=False)
class Residual(Layer):
    """out = x + share (W2 max(0, W1 x + b1) + b2). The gradient reaches x directly, as well as through the branch.

    A training step skips the branch for the whole batch with chance p. Test time adds its expected value instead.
    """

    W1: Floats  # (hidden, D)
    b1: Floats
    W2: Floats  # (D, hidden)
    b2: Floats
    p: float = 0.0

    @property
    def differs_in_training(self) -> bool:  # type: ignore[override]
        return self.p > 0

    @property
    def parameter_names(self) -> tuple[str, ...]:
        return "W1", "b1", "W2", "b2"

    def share(self, rng: Generator | None) -> float:
        return 1 - self.p if rng is None else float(rng.random() >= self.p)

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Branch]:
        if not (share := self.share(rng)):
            return x, Branch(share, x, None)
        h = np.maximum(x @ self.W1.T + self.b1, 0)
        return x + share * (h @ self.W2.T + self.b2), Branch(share, x, h)

    def backward(self, dout: Floats, cache: Branch) -> tuple[Floats, Gradients]:
        share, x, h = cache
        if h is None:
            return dout, tuple(np.zeros_like(each) for each in (self.W1, self.b1, self.W2, self.b2))
        dbranch = share * dout
        dz = (dbranch @ self.W2) * (h > 0)
        return dout + dz @ self.W1, (dz.T @ x, dz.sum(axis=0), dbranch.T @ h, dbranch.sum(axis=0))
