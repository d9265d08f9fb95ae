"""From labels as they are stored to class numbers 0, 1, 2, ... and class names."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.arrays import Ints
from losslab.core.data import limits
from losslab.core.messages import Refusal
from losslab.core.numerals import exact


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


def as_text(name: object) -> str:
    return name.decode(errors="replace") if isinstance(name, bytes) else str(name)


def natural_order(name: str) -> tuple[list[str | int], str]:
    """A sorting key that puts "class 2" before "class 10"."""
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name
