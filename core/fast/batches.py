"""Rows of a large table as a batch for the model, in float32 and without ever copying the whole table."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.arrays import Floats, Ints

CHUNK_NUMBERS = 800_000  # converted at a time
LINE = 16  # float32 numbers in a cache line
FEW_CLASSES = 20
SMALL_PRODUCT = 1_000_000  # OpenBLAS multiplies up to this size without first repacking, which is twice as quick


@dataclass(frozen=True, eq=False)
class Table:
    """Inputs x = (raw * stretch - mean) * scale. Pixels stay bytes."""

    raw: NDArray[Any]  # (N, D)
    y: Ints
    mean: Floats  # (D,)
    scale: float = 1.0
    stretch: Floats | None = None  # (D,), if each feature has a scale of its own

    @property
    def chunk(self) -> int:
        return max(1, CHUNK_NUMBERS // int(self.raw.shape[1]))


class Rows:
    """Some rows of a table. `load` swaps in others and reuses the memory, so one belongs to one thread.

    The mean is never subtracted from the pixels. It rides along as one more row, the first, because
    W (raw - mean) = W raw - W mean.
    """

    def __init__(self, table: Table, rows: Ints) -> None:
        self._table = table
        count, features = max(1, min(len(rows), table.chunk)), table.raw.shape[1]
        self._gathered = np.empty((count, features), table.raw.dtype)
        self._converted = _workspace(1 + count, features)
        self._converted[0] = table.mean
        self.load(rows)

    def load(self, rows: Ints) -> "Rows":
        self._rows, self.y = rows, self._table.y[rows]
        self._held: slice | None = None
        return self

    def _chunks(self) -> Iterator[tuple[slice, Floats]]:
        """Yield a stretch of the rows, and the mean followed by those rows."""
        for start in range(0, len(self._rows), len(self._gathered)):
            part = slice(start, start + len(self._gathered))
            rows = self._rows[part]
            raw = self._converted[: 1 + len(rows)]
            if part != self._held:
                raw[1:] = self._table.raw.take(rows, axis=0, out=self._gathered[: len(rows)], mode="clip")
                if self._table.stretch is not None:
                    raw[1:] *= self._table.stretch
                self._held = part
            yield part, raw

    def inputs(self, part: slice) -> Floats:
        table = self._table
        raw = table.raw[self._rows[part]].astype(np.float32)
        return np.asarray(((raw if table.stretch is None else raw * table.stretch) - table.mean) * table.scale)

    def scores(self, W: Floats, b: Floats) -> Floats:
        if len(W) <= FEW_CLASSES or W.dtype != np.float32:
            given, W = W, _workspace(*W.shape)
            W[:] = given
        scores = np.empty((len(self.y), len(W)), np.float32, order="F")  # see `one_hot`
        for part, raw in self._chunks():
            products = np.empty((len(raw), len(W)), np.float32, order="C" if len(W) <= FEW_CLASSES else "F")
            for block in _blocks(len(raw), raw.shape[1], len(W)):
                np.matmul(raw[block], W.T, out=products[block])
            scores[part] = (products[1:] - products[0]) * self._table.scale + b
        return scores

    def backward(self, dscores: Floats) -> tuple[Floats, Floats]:
        by_raw = np.multiply(dscores.T, self._table.scale, dtype=np.float32)
        by_raw *= np.abs(by_raw) > 1e-25  # smaller numbers only slow the processor
        shares = (_product(by_raw[:, part], raw) for part, raw in self._chunks())
        return reduce(operator.iadd, shares), dscores.sum(axis=0)


def _product(by_raw: Floats, raw: Floats) -> Floats:
    by_row = np.concatenate([-by_raw.sum(axis=1, keepdims=True), by_raw], axis=1)
    product = _workspace(len(by_row), raw.shape[1])
    for block in _blocks(raw.shape[1], len(raw), len(by_row)):
        np.matmul(by_row, raw[:, block], out=product[:, block])
    return product


def _workspace(rows: int, columns: int) -> Floats:
    """Return a float32 array whose rows each start a cache line, an odd number of lines apart.

    Rows 3,072 numbers apart would all compete for the same few places in the cache, which costs a fifth of the speed.
    """
    width = (-(-columns // LINE) | 1) * LINE
    memory = np.empty(rows * width + LINE, np.float32)
    start = -memory.ctypes.data // memory.itemsize % LINE
    return memory[start : start + rows * width].reshape(rows, width)[:, :columns]


def _blocks(length: int, other_side: int, classes: int) -> list[slice]:
    """Cut one side of a product so that each piece is small. With many classes, repacking pays for itself."""
    size = SMALL_PRODUCT // (other_side * classes)
    size -= size % (64 if size > 64 else 16)
    size = size if size and classes <= FEW_CLASSES and _small_is_quicker() else length
    return [slice(start, start + size) for start in range(0, length, size)]


@cache
def _small_is_quicker() -> bool:
    """Only OpenBLAS's AVX-512 kernels skip the repacking. Elsewhere, cutting a product up slows it."""
    from threadpoolctl import threadpool_info

    return any(each.get("architecture") in ("SkylakeX", "Cooperlake", "SapphireRapids") for each in threadpool_info())
