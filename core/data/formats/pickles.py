"""Reading a pickle without running it.

A pickle names functions for Python to call, so loading one can do anything. Here only the few names that a
NumPy array needs are allowed, and even those lead to stand-ins that merely keep their arguments.
"""

import pickle
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.messages import Refusal
from losslab.core.data.labels import as_text
from losslab.core.data.streams import refusing_damage


class _Dtype:
    def __init__(self, code: object, *flags: object) -> None:
        self.code, self.byte_order = as_text(code), "|"

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.byte_order = as_text(state[1])


class _Array:
    def __init__(self, *parts: Any) -> None:
        self.parts = parts  # content, dtype, shape and order, from protocol 5 on

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, dtype, by_columns, content = state[-4:]
        self.parts = content, dtype, shape, "F" if by_columns else "C"

    def built(self) -> NDArray[Any]:
        content, dtype, shape, order = self.parts[:4]
        if dtype.code not in ("u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8"):
            raise Refusal("It holds an array of type {code}, where whole numbers belong.", code=dtype.code[:20])
        return np.frombuffer(content, dtype.byte_order + dtype.code).reshape(shape, order=order)


class _Latin1Bytes(bytes):
    """Python 3 writes bytes into an old-style pickle as text to be encoded."""

    def __new__(cls, text: str, encoding: object) -> "_Latin1Bytes":
        return super().__new__(cls, text.encode("latin-1"))


ALLOWED: dict[str, type] = {
    "numpy.ndarray": _Array,
    "numpy.dtype": _Dtype,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy._core.multiarray._reconstruct": _Array,
    "numpy.core.numeric._frombuffer": _Array,
    "numpy._core.numeric._frombuffer": _Array,
    "_codecs.encode": _Latin1Bytes,
}


# The unpickler written in C sizes a table by a number in the file, so one bad byte can cost gigabytes.
class _Unpickler(pickle._Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if stand_in := ALLOWED.get(f"{module}.{name}"):
            return type(name, (stand_in,), {})  # a fresh subclass, because a pickle can alter what it is handed
        raise Refusal("It asks to run {name}, which no data file needs. Nothing was run.", name=f"{module}.{name}"[:80])


def load_dictionary(file: IO[bytes]) -> dict[str, Any]:
    """Return a pickled dictionary of lists, text and arrays of whole numbers."""
    with refusing_damage(Exception):  # a damaged pickle can fail in any way at all
        loaded = _Unpickler(file, encoding="bytes").load()
        if not isinstance(loaded, dict):
            raise Refusal("It is a pickle, but not a CIFAR batch.")
        return {as_text(key): value.built() if isinstance(value, _Array) else value for key, value in loaded.items()}
