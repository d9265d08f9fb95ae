"""Array types, and what counts as "zero up to rounding"."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

ROUNDING_STEPS = 64  # how many last-place errors a chain of sums may gather


def zero_if_rounding(values: Floats, size: Floats | float) -> Floats:
    """Return `values` with exact zeros where they are only the rounding left by numbers of `size`.

    0.1 + 0.2 - 0.3 comes out as 5.6e-17, which beside 0.3 is rounding. A lone 1e-48 is not.
    """
    return np.where(np.abs(values) < _noise(values.dtype) * size, 0.0, values)


@cache
def _noise(dtype: np.dtype[Any]) -> np.floating[Any]:
    return ROUNDING_STEPS * np.finfo(dtype).eps  # type: ignore[no-any-return]


def largest(values: Floats) -> float:
    return float(max(values.max(initial=0), -values.min(initial=0)))


def could_be_rounding(values: Floats, size: float) -> bool:
    """Return whether any value is small enough for `zero_if_rounding` to matter. Mostly none is."""
    return not np.abs(values).min(initial=np.inf) >= _noise(values.dtype) * size


def root_mean_square(values: Floats, axis: int | None = None) -> Floats:
    scale = np.maximum(np.abs(values).max(axis=axis), 1e-300)  # dividing by it keeps the squares in range
    return np.asarray(scale * np.sqrt(np.mean((values / scale) ** 2, axis=axis)))


def laplacian(links: Floats, extra: Floats | float = 0.0) -> Floats:
    """Return -links (..., K, K), with a diagonal that makes each row add up to `extra`, free of cancellation."""
    diagonal = np.eye(links.shape[-1])
    links = links * (1 - diagonal)
    return np.asarray((np.einsum("...jk->...j", links) + extra)[..., None] * diagonal - links)
