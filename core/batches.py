"""Rows of a large table as a batch for the model, in float32 and without ever copying the whole table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.arrays import Floats, Ints

CHUNK_NUMBERS = 800_000  # converted at a time
SMALL_PRODUCT = 1_000_000  # OpenBLAS multiplies up to this size without first repacking, which is twice as quick


@dataclass(frozen=True, eq=False)
class Table:
    """Inputs x = (raw - mean) * scale. Pixels stay bytes, and the mean and scale are folded into the weights."""

    raw: NDArray[Any]  # (N, D)
    y: Ints
    mean: Floats  # (D,)
    scale: Floats  # (D,)

    @property
    def chunk(self) -> int:
        return max(1, CHUNK_NUMBERS // int(self.raw.shape[1]))


class Rows:
    """Some rows of a table. `load` swaps in others and reuses the memory, so one belongs to one thread."""

    def __init__(self, table: Table, rows: Ints) -> None:
        self._table = table
        size = (min(len(rows), table.chunk), table.raw.shape[1])
        self._gathered = np.empty(size, table.raw.dtype)
        self._converted = np.empty(size, np.float32)
        self.load(rows)

    def load(self, rows: Ints) -> "Rows":
        self._rows, self.y = rows, self._table.y[rows]
        self._held: slice | None = None
        return self

    def _chunks(self) -> Iterator[tuple[slice, Floats]]:
        size = max(1, len(self._converted))
        for start in range(0, len(self._rows), size):
            part = slice(start, start + size)
            rows = self._rows[part]
            if part != self._held:
                self._table.raw.take(rows, axis=0, out=self._gathered[: len(rows)], mode="clip")
                self._converted[: len(rows)] = self._gathered[: len(rows)]
                self._held = part
            yield part, self._converted[: len(rows)]

    def scores(self, W: Floats, b: Floats) -> Floats:
        folded = np.multiply(W, self._table.scale, dtype=np.float32)
        scores = np.empty((len(self.y), len(W)), np.float32)
        for part, raw in self._chunks():
            for block in _blocks(len(raw), raw.shape[1], len(W)):
                np.matmul(raw[block], folded.T, out=scores[part][block])
        scores += b - folded @ self._table.mean
        return scores

    def through_scores(self, by_score: Floats) -> tuple[Floats, Floats]:
        by_score = np.where(np.abs(by_score.T) > 1e-20, by_score.T, 0)  # smaller numbers only slow the processor
        db = by_score.sum(axis=1)
        dW = -db[:, None] * self._table.mean
        product = np.empty_like(dW)
        for part, raw in self._chunks():
            weights = np.ascontiguousarray(by_score[:, part])
            for block in _blocks(raw.shape[1], len(raw), len(db)):
                np.matmul(weights, raw[:, block], out=product[:, block])
            dW += product
        dW *= self._table.scale
        return dW, db


def _blocks(length: int, other_side: int, classes: int) -> list[slice]:
    """Cut one side of a product so that each piece is small. With many classes, repacking pays for itself."""
    size = SMALL_PRODUCT // (other_side * classes) // 16 * 16
    size = size if size and classes <= 20 else length
    return [slice(start, start + size) for start in range(0, length, size)]
