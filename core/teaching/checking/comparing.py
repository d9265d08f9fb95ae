"""Comparing what a student's function returns with what it should."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.teaching.checking.marks import Example, Finding, Verdict, unfinished, wrong

TOLERANCE = 1e-5  # leaves room for float32
Slips = Iterable[tuple[Any, Finding]]  # what each common mistake would give


def close(theirs: Floats | float, ours: Floats | float, tolerance: float = TOLERANCE) -> bool:
    return bool(np.abs(theirs - ours).max() <= tolerance * np.abs(ours).max())


def factor_between(theirs: Floats | float, ours: Floats | float) -> float | None:
    """Return k if theirs is k times ours."""
    factor = float(np.vdot(theirs, ours) / np.vdot(ours, ours))
    return factor if close(theirs, factor * ours, 10 * TOLERANCE) else None


def matching(theirs: Floats | float, slips: Slips) -> Finding | None:
    return next((finding for value, finding in slips if close(theirs, value)), None)


def difference(name: str, theirs: Floats, ours: Floats) -> Message:
    """Say where two arrays differ most, or by what factor."""
    if ours.size > 1 and (factor := factor_between(theirs, ours)):
        return Message("Your {name} is {factor} times ours.", name=name, factor=brief(factor))
    index = np.unravel_index(np.abs(theirs - ours).argmax(), ours.shape)
    entry = f"{name}[{', '.join(map(str, index))}]"
    text = Message("Your {name} is {theirs} where ours is {ours}.", name=entry)
    return text.given(theirs=brief(theirs[index], 7), ours=brief(ours[index], 7))


def parts(returned: Any, names: Sequence[str]) -> Sequence[Any]:
    if not isinstance(returned, tuple | list) or len(returned) != len(names):
        raise wrong("returns", Message("It must return {names}.", names=", ".join(names)))
    return returned


def as_array(name: str, value: Any, shape: tuple[int, ...]) -> Floats:
    if value is None:
        raise unfinished(Message("Not implemented yet: {name} is still None.", name=name))
    try:
        array = np.array(value, float)
    except (TypeError, ValueError):
        raise wrong("returns", Message("Your {name} is not an array of numbers.", name=name)) from None
    if array.shape != shape:
        text = Message("Your {name} has shape {theirs}, but it must have {ours}.", name=name)
        raise wrong("shape", text.given(theirs=array.shape, ours=shape))
    return array


def expect(name: str, value: Any, ours: Floats, inputs: dict[str, Any], working: str, slips: Slips = ()) -> None:
    """Raise a verdict unless the value is ours. Inputs that are small enough to read come with it."""
    theirs = as_array(name, value, ours.shape)
    if not close(theirs, ours):
        finding = matching(theirs, slips) or Finding("differs", difference(name, theirs, ours))
        tiny = all(np.size(each) <= 12 for each in inputs.values())
        example = Example(inputs, name, theirs, ours, tuple(working.split("; ")))
        raise Verdict("wrong", finding, example=example if tiny else None)


def round_numbers(rng: np.random.Generator, *shape: int) -> Floats:
    """Return small whole numbers of both signs, none of them 0, and none repeated while there are others."""
    count = int(np.prod(shape))
    return np.resize(rng.permutation([-3.0, -2, -1, 1, 2, 3, 4]), count).reshape(shape)
