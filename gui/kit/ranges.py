"""Axis ranges and ticks: round numbers that change as seldom as they can."""

import math
from functools import lru_cache

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.mask import Unmasked
from losslab.core.base.numerals import brief

Span = tuple[float, float]

_LARGEST = 1e306  # the width of a span must be finite too


def round_step(rough: float) -> float:
    """Return the least 1, 2 or 5 times a power of ten that is at least `rough`."""
    power = 10.0 ** math.floor(math.log10(min(max(rough, 1e-300), _LARGEST)))
    return next((factor * power for factor in (1, 2, 5) if factor * power >= rough * 0.999), 10 * power)


@lru_cache(maxsize=256)
def ticks(span: Span, most: float) -> list[tuple[float, str]]:
    """Return at most about `most` round values in the span, with their labels."""
    low, high = span
    step = round_step((high - low) / max(most, 2))
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    digits = len(str(max(abs(first), abs(last)))) + 1
    return [(count * step, Unmasked(brief(count * step, digits))) for count in range(first, min(last, first + 50) + 1)]


@lru_cache(maxsize=64)
def power_ticks(span: Span, most: float) -> list[tuple[float, str]]:
    """Return ticks for an axis that holds logarithms: whole powers of ten, labelled with their values."""
    stride = max(1, math.ceil((span[1] - span[0]) / max(most, 1)))
    powers = range(math.ceil(max(span[0], -300) / stride) * stride, math.floor(min(span[1], 300)) + 1, stride)
    return [(power, Unmasked(brief(10.0**power))) for power in powers]


def sound(span: Span) -> Span:
    """Return the span made finite, and wide enough to be told from a point."""
    low, high = float(span[0]), float(span[1])
    if not -_LARGEST <= low <= high <= _LARGEST:
        low, high = (0.0 if math.isnan(end) else min(max(end, -_LARGEST), _LARGEST) for end in (low, high))
    if high - low > max(1e-9 * max(abs(low), abs(high)), 1e-290):
        return low, high
    return low, low + max(1.0, abs(low) * 1e-3)


def from_zero(values: Floats) -> Span:
    """Return the least span that holds zero and all the finite values."""
    values = values[np.isfinite(values)]
    return float(values.min(initial=0)), float(values.max(initial=0))


def snapped(value: float, span: Span, parts: int) -> float:
    """Round a dragged value to a decimal that still divides the span into at least `parts`."""
    return round(value, -math.floor(math.log10((span[1] - span[0]) / parts))) + 0.0


def spanning(one: Span, other: Span) -> Span:
    return min(one[0], other[0]), max(one[1], other[1])


class Axis:
    """A range that can be made to hold several scenes, so that the change from one to the next is seen."""

    widening = False  # while it is shown those scenes, it only grows
    kept = False  # and then it does not shrink, until its subject changes


class SteadyRange(Axis):
    """A range that follows its content only when it must."""

    def __init__(self) -> None:
        self.span: Span = (0.0, 1.0)
        self._subject: object = None

    def fit(self, needed: Span, subject: object, hold: bool = False, shrink: bool = True) -> Span:
        """Keep the range while it suits the content, or under `hold` while any shows. A new subject starts afresh."""
        low, high = sound(needed)
        start, end = self.span
        suits = start <= low and high <= end and (not shrink or self.kept or high - low >= 0.45 * (end - start))
        in_sight = low < end and start < high
        if self.widening and self._subject is not None:
            if not (start <= low and high <= end):
                self.span = spanning(self.span, _rounded_out(low, high))
            self._subject = subject
        elif subject != self._subject or not ((hold and in_sight) or suits):
            self.span, self._subject, self.kept = _rounded_out(low, high), subject, False
        return self.span


def _rounded_out(low: float, high: float) -> Span:
    step = round_step((high - low) / 8)
    return math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
