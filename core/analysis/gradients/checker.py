"""The gradient check. It sees a loss only as a black box, so it suits any model.

The claimed slope a is compared with the centred difference n = (L(w + h) - L(w - h)) / 2h,
by the relative error |a - n| / max(|a|, |n|).
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats

H = 1e-5
GOOD, ACCEPTABLE, SUSPECT = 1e-7, 1e-4, 1e-2  # the largest relative error of each grade
ROUNDING = 10 * float(np.finfo(float).eps)

BlackBox = Callable[[Sequence[Floats]], float]


class Place(NamedTuple):
    """One number among the parameters: which array, and where in it."""

    array: int
    at: tuple[int, ...]


class Grade(IntEnum):
    """From best to worst."""

    GOOD = 0
    ACCEPTABLE = 1
    CURVED = 2  # the difference is at fault: the loss bends too much within h
    KINK = 3  # the difference is at fault: it reaches across a kink
    SUSPECT = 4
    WRONG = 5


@dataclass(frozen=True)
class Entry:
    place: Place
    claimed: float
    numerical: float
    error: float  # relative; 0 if rounding explains it
    grade: Grade


@dataclass(frozen=True)
class Check:
    entries: tuple[Entry, ...]
    allowance: float  # a difference this small may be rounding alone

    @property
    def worst(self) -> Entry:
        return max(self.entries, key=lambda entry: (entry.grade, entry.error))

    @property
    def blind(self) -> bool:
        """Whether rounding is so large beside the slopes that a wrong gradient would pass too."""
        if not np.isfinite([self.allowance, *(entry.numerical for entry in self.entries)]).all():
            return True
        largest = max(abs(entry.claimed) for entry in self.entries)
        return self.allowance > max(SUSPECT * largest, GOOD) and self.worst.grade < Grade.SUSPECT

    def count(self, *grades: Grade) -> int:
        return sum(entry.grade in grades for entry in self.entries)


def some_places(parameters: Sequence[Floats], most: int, rng: np.random.Generator) -> list[Place]:
    """Return every place, or a draw of `most` from each array that is larger, so that no small array is missed."""
    places = []
    for array, values in enumerate(parameters):
        chosen = np.sort(rng.choice(values.size, min(most, values.size), replace=False))
        places += [Place(array, tuple(at)) for at in np.transpose(np.unravel_index(chosen, values.shape)).tolist()]
    return places


def check_gradient(
    loss: BlackBox,
    parameters: Sequence[Floats],
    claimed: Sequence[Floats],
    places: Iterable[Place],
    cancelling: float = 0.0,
    h: float = H,
    convex: bool = True,
) -> Check:
    """Check `claimed`, which is shaped like `parameters`, at these places.

    A loss that is a small difference of large numbers carries their rounding: `cancelling` is their size.
    Exactly on several kinks of a loss that is not `convex`, a right slope can be anything, so none is blamed.
    """
    copies = [np.array(values, float) for values in parameters]
    here = loss(copies)
    noise = ROUNDING * (abs(here) + cancelling)

    def entry(place: Place) -> Entry:
        values = copies[place.array]
        w, slope = values[place.at], float(claimed[place.array][place.at])

        def rise(step: float) -> float:
            values[place.at] = w + step
            moved = loss(copies)
            values[place.at] = w
            return moved - here

        numerical = (rise(h) - rise(-h)) / (2 * h)
        gap = abs(slope - numerical)
        error = 0.0 if gap <= noise / h else gap / (max(abs(slope), abs(numerical)) or 1.0)
        grade = _grade(error)
        if grade != Grade.GOOD:
            excuse = Grade.KINK if not convex and _on_kink(rise, h, noise) else _excuse(rise, slope, h, noise)
            grade = excuse if excuse == Grade.KINK else min(grade, excuse)
        return Entry(place, slope, numerical, error, grade)

    return Check(tuple(map(entry, places)), noise / h)


def _grade(error: float) -> Grade:
    limits = ((GOOD, Grade.GOOD), (ACCEPTABLE, Grade.ACCEPTABLE), (SUSPECT, Grade.SUSPECT))
    return next((grade for limit, grade in limits if error <= limit), Grade.WRONG)


def _on_kink(rise: Callable[[float], float], h: float, noise: float) -> bool:
    """Return whether the slopes to the left and right differ as much from very near as from h away."""
    far, near = (abs(rise(step) + rise(-step)) for step in (h, h / 100))
    return near > noise + far / 200


def _excuse(rise: Callable[[float], float], slope: float, h: float, noise: float) -> Grade:
    """Say whether the difference is to blame for a disagreement, or return WRONG if it is not.

    A right slope lies between those of the secants to either side, however short they are. A bug does not.
    """
    rises = np.array([rise(step * h) for step in (-1, -0.5, 0, 0.5, 1)])
    bend, *beyond = (float(np.abs(np.diff(rises, order)).max()) for order in (2, 3, 4))
    for step, slack in ((h, noise + 4 * max(beyond)), (h / 100, noise)):
        low, high = sorted([-rise(-step), rise(step)])
        if not low - slack <= slope * step <= high + slack:
            return Grade.WRONG
    # From this close a smooth loss is a parabola, whose third and fourth differences vanish.
    return Grade.KINK if max(beyond) > 0.25 * bend + noise else Grade.CURVED
