"""Layers for pictures (N, height, width, channels): convolution, max pooling and fractional max pooling."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from losslab.core.base.arrays import Floats, Ints
from losslab.core.ml.layers import Gradients, Layer

Shape = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Reshape(Layer):
    """Fold each example's numbers into a picture, or with the shape (-1,) lay them out in a row again."""

    shape: Shape

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Shape]:
        return x.reshape(len(x), *self.shape), x.shape

    def backward(self, dout: Floats, shape: Shape) -> tuple[Floats, Gradients]:
        return dout.reshape(shape), ()


@dataclass(frozen=True, eq=False)
class Convolution(Layer):
    """The same linear layer on every patch of size × size pixels (LeCun et al., 1989), with stride 1 and no padding."""

    W: Floats  # (filters, size * size * channels): each row is a small picture
    b: Floats  # (filters,)
    size: int

    @property
    def parameter_names(self) -> tuple[str, ...]:
        return "W", "b"

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        windows = np.moveaxis(sliding_window_view(x, (self.size, self.size), axis=(1, 2)), 3, -1)
        patches = windows.reshape(*windows.shape[:3], -1)  # this copy is known as im2col
        return patches @ self.W.T + self.b, patches

    def backward(self, dout: Floats, patches: Floats) -> tuple[Floats, Gradients]:
        count, height, width, _ = dout.shape
        dW, db = np.einsum("nijf,nijk->fk", dout, patches), dout.sum(axis=(0, 1, 2))
        dpatches = (dout @ self.W).reshape(count, height, width, self.size, self.size, -1)
        dx = np.zeros((count, height + self.size - 1, width + self.size - 1, dpatches.shape[-1]), dout.dtype)
        for i, j in np.ndindex(self.size, self.size):  # a pixel lies in many patches, and gets the sum of their shares
            dx[:, i : i + height, j : j + width] += dpatches[:, :, :, i, j]
        return dx, (dW, db)


class Pooled(NamedTuple):
    """A pooling layer's cache."""

    rows: Ints  # the top of each window
    columns: Ints  # and its left side
    winners: Any  # which of each window's four numbers was the largest
    shape: Shape  # of x


@dataclass(frozen=True, eq=False)
class MaxPool(Layer):
    """Keep the largest number in each 2 × 2 window (Riesenhuber and Poggio, 1999). Only that one gets a gradient."""

    def starts(self, length: int, rng: Generator | None) -> Ints:
        """Return where the windows begin, along one side of the picture."""
        return np.arange(0, length - 1, 2)

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Pooled]:
        rows, columns = self.starts(x.shape[1], rng), self.starts(x.shape[2], rng)
        corners = np.array([x[:, rows[:, None] + i, columns + j] for i, j in np.ndindex(2, 2)])
        return corners.max(axis=0), Pooled(rows, columns, corners.argmax(axis=0), x.shape)

    def backward(self, dout: Floats, cache: Pooled) -> tuple[Floats, Gradients]:
        dx = np.zeros(cache.shape, dout.dtype)
        for corner, (i, j) in enumerate(np.ndindex(2, 2)):
            dx[:, cache.rows[:, None] + i, cache.columns + j] += dout * (cache.winners == corner)
        return dx, ()


@dataclass(frozen=True, eq=False)
class FractionalMaxPool(MaxPool):
    """Fractional max pooling (Graham, 2014): the windows are 1 or 2 apart, so a picture shrinks by less than half.

    Each training step shifts the uneven grid by a random u for each side, with PyTorch's formula. Test time uses the
    one grid with u = 1/2, where the paper averages the predictions of several.
    """

    differs_in_training = True

    ratio: float = 1.5  # of a side's length before and after, from 1 to 2

    def starts(self, length: int, rng: Generator | None) -> Ints:
        count, last = int(length / self.ratio), length - 2
        u, stride = 0.5 if rng is None else rng.random(), last / max(1, count - 1)
        return np.append(np.floor((np.arange(count - 1) + u) * stride) - np.floor(u * stride), last).astype(int)
