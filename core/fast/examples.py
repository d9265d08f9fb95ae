"""The examples of a scene, in float64, so that each number can be redone by hand."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from losslab.core.base.arrays import Floats, Ints, could_be_rounding, largest, zero_if_rounding

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, eq=False)
class Examples:
    x: Floats  # (N, D)
    y: Ints  # (N,)
    names: tuple[str, ...]
    features: tuple[str, ...]
    rows: Ints | None = None  # where they are in the data set, if they come from one

    def __len__(self) -> int:
        return len(self.y)

    def inputs(self, part: slice) -> Floats:
        return self.x[part]

    def scores(self, W: Floats, b: Floats) -> Floats:
        scores = np.asarray((W @ self.x.T).T + b)
        if not could_be_rounding(scores, largest(W) * self._largest_sum + largest(b)):
            return scores
        return zero_if_rounding(scores, (np.abs(W) @ self._sizes.T).T + np.abs(b))

    def backward(self, dscores: Floats) -> tuple[Floats, Floats]:
        dW: Floats = dscores.T @ self.x
        sizes = np.abs(dscores)
        totals = sizes.sum(axis=0)
        if could_be_rounding(dW, largest(totals) * self._largest_sum):
            dW = zero_if_rounding(dW, sizes.T @ self._sizes)
        return dW, zero_if_rounding(dscores.sum(axis=0), totals)

    def take(self, rows: Ints) -> "Examples":
        return Examples(self.x[rows], self.y[rows], tuple(self.names[row] for row in rows), self.features)

    @cached_property
    def _sizes(self) -> Floats:
        return np.abs(self.x)

    @cached_property
    def _largest_sum(self) -> float:
        return largest(self._sizes.sum(axis=1))

    @cached_property
    def pseudo_inverse(self) -> Floats | None:
        """Return pinv(x), whose column i moves example i's score alone, or None if no such columns exist."""
        count, features = self.x.shape
        if count > features:
            return None
        # Through x^T = Q R, which is several times quicker than a full SVD of a wide x.
        q, r = np.linalg.qr(self.x.T)
        if not np.isfinite(r).all() or np.linalg.matrix_rank(r, rtol=1e-10) < count:
            return None
        inverse = np.linalg.solve(r, q.T).T
        return zero_if_rounding(inverse, np.abs(inverse).max(axis=0))


def feature_name(index: int, letter: str = "x") -> str:
    return letter + str(index).translate(_SUBSCRIPTS)


def names_by_class(y: Ints, classes: Sequence[str]) -> tuple[str, ...]:
    """Name examples after their classes: "cat" if it is the only one, otherwise "cat #1", "cat #2"."""
    totals, seen = Counter(y.tolist()), Counter[int]()
    names = []
    for label in y.tolist():
        seen[label] += 1
        names.append(classes[label] if totals[label] == 1 else f"{classes[label]} #{seen[label]}")
    return tuple(names)
