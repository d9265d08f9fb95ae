"""From labels as they are stored to class numbers 0, 1, 2, ... and class names."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.arrays import Ints
from losslab.core.base.messages import Message, Refusal
from losslab.core.base.numerals import exact
from losslab.core.data import limits
from losslab.core.data.contents import listed


def numbered(labels: NDArray[Any], names: Sequence[str] = ()) -> tuple[Ints, list[str]]:
    """Return each example's class number, and the classes. Labels that are numbers pick from `names`, if given."""
    values, y = np.unique(labels, return_inverse=True)
    limits.check_classes(len(values))
    if values.dtype.kind in "US":
        return y, [as_text(value) for value in values.tolist()]
    for value in values.tolist():
        if not float(value).is_integer():
            raise Refusal("The label {value} is not a whole number, so it cannot name a class.", value=value)
        if names and not 0 <= value < len(names):
            raise Refusal("The label {value} is out of range for {count} classes.", value=value, count=len(names))
    return y, [names[int(value)] if names else exact(value) for value in values.tolist()]


def caseless(name: str) -> str:
    """Make "Setosa" and "setosa" the same, but keep the letters "A" and "a" apart."""
    return name if len(name) == 1 else unicodedata.normalize("NFKC", name).casefold()


def caseless_word(name: str) -> str:
    """Ignore case only in ordinary words: it tells symbols such as Co and CO apart, and genotypes such as AaBb."""
    is_symbol = re.fullmatch(r"(?!no|ok)[a-z]{2}|(([a-z])\2)+", name, re.IGNORECASE)
    return name if is_symbol else caseless(name)


def one_spelling(names: Iterable[str], plain: Callable[[str], str] = caseless) -> tuple[dict[str, str], list[Message]]:
    """Map each name to the first that differs from it only in case or width, and note those that change."""
    firsts: dict[str, str] = {}
    merged = {name: firsts.setdefault(plain(name), name) for name in dict.fromkeys(names)}
    respelt = [f"{name} → {first}" for name, first in merged.items() if name != first]
    note = Message("Labels that differ only in case or width are one class: {names}.", names=listed(respelt))
    return merged, [note] if respelt else []


def as_text(name: object) -> str:
    return name.decode(errors="replace") if isinstance(name, bytes) else str(name)


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sorting key that puts "class 2" before "class 10"."""
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name
