"""Quick forms of the layers for pictures.

They take and give arrays of the same shapes as the textbook's, but in memory the examples come last, as (height,
width, channels, N). Every operation then runs along long rows of numbers, however few the channels are.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.random import Generator

from losslab.core.base.arrays import Flags, Floats, Ints
from losslab.core.ml.convolution import Convolution, FractionalMaxPool, MaxPool, Pooled, Reshape, Shape
from losslab.core.ml.layers import Gradients

NO_GRADIENT = np.zeros(0)


def _examples_last(x: Floats) -> Floats:
    return np.ascontiguousarray(x.transpose(1, 2, 3, 0))


def _examples_first(x: Floats) -> Floats:
    return x.transpose(3, 0, 1, 2)


@dataclass(frozen=True, eq=False)
class InputPictures(Reshape):
    """A first layer, which reads a batch as pictures."""

    def forward(self, x: Any, rng: Generator | None) -> tuple[Floats, Shape]:
        return super().forward(x if isinstance(x, np.ndarray) else x.inputs(slice(None)), rng)

    def backward(self, dout: Floats, shape: Shape) -> tuple[Floats, Gradients]:
        return NO_GRADIENT, ()


@dataclass(frozen=True, eq=False)
class QuickConvolution(Convolution):
    """im2col copies each pixel size² times. Here it is copied size times, and the patches overlap in memory."""

    needs_dx: bool = True  # the first layer's is never used

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        x, size = _examples_last(x), self.size
        height, width, channels, count = x.shape
        strips = np.stack([x[i : i + height - size + 1] for i in range(size)], axis=2)
        shape = (height - size + 1, width - size + 1, size * size * channels, count)
        patches = as_strided(strips, shape, (*strips.strides[:2], count * x.itemsize, x.itemsize), writeable=False)
        out = self._transposed(self.W).astype(x.dtype) @ patches  # a data set stays in float32
        out += np.repeat(self.b.astype(x.dtype), count).reshape(-1, count)
        return _examples_first(out), patches

    def backward(self, dout: Floats, patches: Floats) -> tuple[Floats, Gradients]:
        dout, size = _examples_last(dout), self.size
        height, width, filters, count = dout.shape
        dW = self._transposed((dout @ patches.swapaxes(2, 3)).sum(axis=(0, 1)))
        db = (dout.reshape(-1, count) @ np.ones(count, dout.dtype)).reshape(-1, filters).sum(axis=0)
        if not self.needs_dx:
            return NO_GRADIENT, (dW, db)
        dx = np.zeros((height + size - 1, width + size - 1, self.W.shape[1] // size**2, count), dout.dtype)
        for i in range(height):  # a row at a time stays in the processor's cache
            dpatches = (self.W.T @ dout[i]).reshape(width, size, size, -1, count)
            for j in range(size):
                dx[i : i + size, j : j + width] += dpatches[:, :, j].swapaxes(0, 1)
        return _examples_first(dx), (dW, db)

    def _transposed(self, W: Floats) -> Floats:
        """Swap each filter's rows and columns, since a patch lies in memory column by column."""
        return W.reshape(len(W), self.size, self.size, -1).swapaxes(1, 2).reshape(W.shape)


@dataclass(frozen=True, eq=False)
class QuickMaxPool(MaxPool):
    """The largest of four is the larger of each row's larger."""

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Pooled]:
        rows, columns = self.starts(x.shape[1], rng), self.starts(x.shape[2], rng)
        narrow, right = _larger(_examples_last(x).swapaxes(0, 1), columns)
        out, lower = _larger(narrow.swapaxes(0, 1), rows)
        return _examples_first(out), Pooled(rows, columns, (right, lower), x.shape)

    def backward(self, dout: Floats, cache: Pooled) -> tuple[Floats, Gradients]:
        right, lower = cache.winners
        dnarrow = _to_larger(_examples_last(dout), cache.rows, lower, cache.shape[1])
        dx = _to_larger(dnarrow.swapaxes(0, 1), cache.columns, right, cache.shape[2])
        return _examples_first(dx.swapaxes(0, 1)), ()


@dataclass(frozen=True, eq=False)
class QuickFractionalMaxPool(QuickMaxPool, FractionalMaxPool):
    pass


def _larger(x: Floats, starts: Ints) -> tuple[Floats, Flags]:
    """Return the larger of x[start] and x[start + 1] for each start, and whether it is the second."""
    out = np.empty_like(x, shape=(len(starts), *x.shape[1:]))
    second = np.empty_like(out, bool)
    for place, start in enumerate(starts.tolist()):
        np.maximum(x[start], x[start + 1], out=out[place])
        np.greater(x[start + 1], x[start], out=second[place])
    return out, second


def _to_larger(dout: Floats, starts: Ints, second: Flags, length: int) -> Floats:
    dx = np.zeros_like(dout, shape=(length, *dout.shape[1:]))
    for place, start in enumerate(starts.tolist()):
        np.multiply(dout[place], second[place], out=dx[start + 1])  # no earlier window reaches this far
        dx[start] += dout[place] - dx[start + 1]
    return dx
