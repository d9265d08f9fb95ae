"""Quick forms of the layers for pictures.

They take and give arrays of the same shapes as the textbook's, but in memory the examples come last. Every operation
then runs along long rows of numbers, however few the channels are.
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


def _by_columns(x: Floats) -> Floats:
    """View pictures as (width, channels, height, N). One column of all of them is then a matrix, a row a channel."""
    return x.transpose(2, 3, 1, 0)


def _as_pictures(x: Floats) -> Floats:
    return x.transpose(3, 2, 0, 1)


def _windows(columns: Floats, size: int) -> Floats:
    """Stack each `size` neighbouring matrices of (width, channels, length), without copying them."""
    width, channels, length = columns.shape
    return as_strided(columns, (width - size + 1, size * channels, length), columns.strides, writeable=False)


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
        x, size = _by_columns(x), self.size
        width, channels, height, count = x.shape
        strips = np.empty((width, size, channels, height := height - size + 1, count), x.dtype)
        for i in range(size):
            strips[:, i] = x[:, :, i : i + height]
        patches = _windows(strips.reshape(width, size * channels, -1), size)
        out = self._transposed(self.W).astype(x.dtype) @ patches  # a data set stays in float32
        out += self.b.astype(x.dtype)[:, None]
        return _as_pictures(out.reshape(*out.shape[:2], height, count)), patches

    def backward(self, dout: Floats, patches: Floats) -> tuple[Floats, Gradients]:
        (count, height, width, filters), size = dout.shape, self.size
        dout = _by_columns(dout).reshape(width, filters, -1)
        dW = self._transposed((patches @ dout.swapaxes(1, 2)).sum(axis=0).T)
        db = (dout @ np.ones(height * count, dout.dtype)).sum(axis=0)
        if not self.needs_dx:
            return NO_GRADIENT, (dW, db)
        # A column of x lies under `size` columns of out, so its gradient is their product with the mirrored filters.
        padded = np.zeros((width + 2 * (size - 1), filters, height * count), dout.dtype)
        padded[size - 1 : size - 1 + width] = dout
        mirrored = self._transposed(self.W).reshape(filters, size, -1)[:, ::-1].T.reshape(-1, size * filters)
        dstrips = (mirrored @ _windows(padded, size)).reshape(width + size - 1, size, -1, height, count)
        dx = np.zeros((width + size - 1, dstrips.shape[2], height + size - 1, count), dout.dtype)
        for i in range(size):
            dx[:, :, i : i + height] += dstrips[:, i]
        return _as_pictures(dx), (dW, db)

    def _transposed(self, W: Floats) -> Floats:
        """Swap each filter's rows and columns, since a patch lies in memory column by column."""
        return W.reshape(len(W), self.size, self.size, -1).swapaxes(1, 2).reshape(W.shape)


@dataclass(frozen=True, eq=False)
class QuickMaxPool(MaxPool):
    """The largest of four is the larger of each row's larger."""

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Pooled]:
        rows, columns = self.starts(x.shape[1], rng), self.starts(x.shape[2], rng)
        narrow, right = _larger(_by_columns(x), columns)
        out, lower = _larger(np.ascontiguousarray(narrow.transpose(2, 0, 1, 3)), rows)  # (height, width, channels, N)
        return out.transpose(3, 0, 1, 2), Pooled(rows, columns, (right, lower), x.shape)

    def backward(self, dout: Floats, cache: Pooled) -> tuple[Floats, Gradients]:
        right, lower = cache.winners
        dnarrow = _to_larger(np.ascontiguousarray(dout.transpose(1, 2, 3, 0)), cache.rows, lower, cache.shape[1])
        dx = _to_larger(np.ascontiguousarray(dnarrow.transpose(1, 2, 0, 3)), cache.columns, right, cache.shape[2])
        return _as_pictures(dx), ()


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
