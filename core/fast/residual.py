"""The quick form of a residual block: the same products, with everything else done in place."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from losslab.core.base.arrays import Floats
from losslab.core.ml.layers import Gradients
from losslab.core.ml.residual import Branch, Residual


@dataclass(frozen=True, eq=False)
class QuickResidual(Residual):
    """It works on the transposes, since a batch lies in memory unit by unit."""

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Branch]:
        if not (share := self.share(rng)):
            return x, Branch(share, x, None)
        h = self.W1 @ x.T
        h += self.b1[:, None]
        out = self.W2 @ np.maximum(h, 0, out=h)
        out += self.b2[:, None]
        if share != 1:
            out *= share
        out += x.T
        return out.T, Branch(share, x, h.T)

    def backward(self, dout: Floats, cache: Branch) -> tuple[Floats, Gradients]:
        share, x, h = cache
        if h is None or share != 1:
            return super().backward(dout, cache)
        dz, ones = self.W2.T @ dout.T, np.ones(len(x), dout.dtype)  # a product adds up rows faster than `sum`
        dz *= h.T > 0
        dx = self.W1.T @ dz
        dx += dout.T
        return dx.T, (dz @ x, dz @ ones, dout.T @ h, dout.T @ ones)
