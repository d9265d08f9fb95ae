"""From what a caller passes (lists, arrays, tensors, DataFrames) to copies that the core can use."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Refusal

MATRICES = ("x", "W", "scores")


@contextmanager
def value_errors() -> Iterator[None]:
    """Raise the core's refusals as ValueError. Overflow is one of them, so NumPy need not warn of it."""
    try:
        with np.errstate(all="ignore"):
            yield
    except Refusal as refusal:
        raise ValueError(str(refusal)) from None


def is_tensor(value: object) -> bool:
    return hasattr(value, "detach")


def plain(value: Any, matrix: bool = False) -> Any:
    """Return the value as a scene file would hold it. A `matrix` stays an array, since it may be large."""
    if isinstance(value, Mapping):
        return {str(key): plain(each, key in MATRICES) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(each) for each in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_tensor(value):
        value = value.detach().cpu()
        value = (value.double() if value.is_floating_point() else value).numpy()
    if not hasattr(value, "__array__"):
        return value
    if np.ma.is_masked(value):
        return value.tolist()  # with None for what is masked, which is then refused
    array = np.asarray(value)
    if matrix and array.ndim == 2 and array.size and array.dtype.kind in "biuf":
        return array.astype(float)
    if array.ndim == 2 and array.dtype == object:  # a DataFrame whose columns differ in type
        return [[int(cell) if isinstance(cell, bool) else cell for cell in row] for row in plain(array.tolist())]
    return (array.astype(int) if array.ndim and array.dtype == bool else array).tolist()


def floats(name: str, value: Any) -> Floats:
    """Return a float64 copy, of any shape."""
    try:
        array = np.asarray(plain(value, matrix=True))
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length.") from None
    if array.dtype.kind not in "biuf" or not array.size:
        raise ValueError(f"{name} must hold numbers and nothing else, but it is {value!r:.60}.")
    if not np.isfinite(array).all():
        at = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        raise ValueError(f"{name}{list(at) or ''} is {array[at]}, but it must be finite.")
    return array.astype(float)


def path_of(value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"Expected the name of a file, not {value!r:.60}.")
    return Path(os.path.expanduser(value))  # noqa: PTH111 (Path.expanduser raises on a name such as ~draft.csv)
