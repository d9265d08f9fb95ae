"""The lecture's example: two weight vectors that give x = [1, 1, 1, 1] the same score."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from losslab.core.ml.penalties import L1, L2

X = (1.0, 1.0, 1.0, 1.0)


class Tally(NamedTuple):
    score: float
    l1: float
    l2: float


def tally(weights: Sequence[float]) -> Tally:
    w = np.array(weights)
    score = round(float(w @ X), 12)  # so that 0.1 + 0.2 - 0.3 is 0
    return Tally(score, float(L1().cost(w).sum()), float(L2().cost(w).sum()))


def smaller(first: float, second: float) -> int | None:
    """Return which of the two is smaller, or None for a tie."""
    return None if math.isclose(first, second, rel_tol=1e-12) else int(second < first)
