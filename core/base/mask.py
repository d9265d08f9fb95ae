"""Writing "?" for a number that a student is still to work out, in whatever text it stands."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from losslab.core.base.files import Row
from losslab.core.base.numerals import MINUS, brief, short

HIDDEN = "?"
_NUMERAL = re.compile(
    r"(?<![A-Za-z0-9_.])(?P<sign>[−-]?)(?P<digits>[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.(?P<decimals>[0-9]+))?"
    r"(?:e(?P<power>[−-]?[0-9]{1,3}))?(?![A-Za-z0-9]|\.[0-9])(?P<percent>%?)"
)
_RESULT_NEXT = re.compile(r"[0-9)]\s*[=≈]\s*$")
_OPERAND_NEXT, _OPERAND_BEFORE = re.compile(r"(?:[+−×·/(\[]|[0-9],)\s*$"), re.compile(r"\s*(?:[+−×·/]|,\s*[−0-9])")


class Unmasked(str):
    """Text that is never an answer, such as a tick: a "?" between 2 and 4 would only point it out."""


@dataclass(frozen=True)
class Mask:
    numbers: tuple[float, ...] = ()  # sorted
    counts: frozenset[int] = frozenset()
    givens: frozenset[str] = frozenset()  # the spellings of inputs that happen to look like a secret
    labels: tuple[str, ...] = ()  # what an input is written after, such as the name of a class
    names: frozenset[str] = frozenset()  # whole texts that only look like numbers
    inputs: tuple[float, ...] = ()  # those of the numbers that are themselves inputs, such as a score

    def __bool__(self) -> bool:
        return bool(self.numbers or self.counts)

    def __call__(self, text: str) -> str:
        if not self or isinstance(text, Unmasked) or text in self.names:
            return text
        return _NUMERAL.sub(self._written, text)

    def given(self, text: str) -> str:
        """Return text that is known to hold only inputs, so that no result is mistaken for one."""
        return Unmasked(Mask(self.inputs)(text)) if self else text

    def rows(self, rows: Iterable[Row]) -> list[Row]:
        """Mask a table of plain numbers. Nothing there tells an input from a result, so the secret wins."""

        def cell(value: Any) -> Any:
            if isinstance(value, int | float):
                return HIDDEN if value in self.counts or self._near(value, 0) else value
            return self(value) if isinstance(value, str) else value

        return [list(map(cell, row)) for row in rows]

    def clashing(self, inputs: Iterable[float]) -> frozenset[str]:
        """Return the spellings of those inputs that would be taken for a secret."""
        spellings = {write(size) for each in set(inputs) for size in (each, abs(each)) for write in (short, brief)}
        return frozenset(text for text in spellings if (found := _NUMERAL.fullmatch(text)) and self._matches(found))

    def _written(self, numeral: re.Match[str]) -> str:
        return HIDDEN if self._matches(numeral) and not self._is_given(numeral) else numeral[0]

    def _matches(self, numeral: re.Match[str]) -> bool:
        """A numeral matches a secret that it is a rounding of, unless it is so rough that it tells nothing."""
        digits, decimals = numeral["digits"].replace(",", ""), numeral["decimals"] or ""
        power = int((numeral["power"] or "0").replace(MINUS, "-")) - 2 * bool(numeral["percent"])
        size, unit = float(f"{digits}.{decimals}e{power}"), float(f"1e{power - len(decimals)}")
        if numeral[0].replace(",", "") == digits and size in self.counts:
            return True
        figures = len((digits + decimals).lstrip("0"))
        tolerance = unit / 2 if figures >= 2 or (figures and unit <= 0.01) else 0
        return self._near(-size, tolerance) or (not numeral["sign"] and self._near(size, tolerance))

    def _near(self, value: float, tolerance: float) -> bool:
        tolerance += 1e-9 * abs(value)
        at = bisect_left(self.numbers, value - tolerance)
        return math.isfinite(value) and at < len(self.numbers) and self.numbers[at] <= value + tolerance

    def _is_given(self, numeral: re.Match[str]) -> bool:
        """Where an input equals a secret, its place tells them apart: alone in a cell, named, or inside a sum."""
        before, after = numeral.string[: numeral.start()], numeral.string[numeral.end() :]
        if numeral[0] == "0" and before.endswith("max("):
            return True
        if numeral[0] not in self.givens or _RESULT_NEXT.search(before):
            return False
        in_cell = not (before or after) and "." in numeral[0]
        in_sum = _OPERAND_NEXT.search(before) or _OPERAND_BEFORE.match(after)
        return bool(in_cell or in_sum or before.rstrip().endswith(self.labels))


NO_MASK = Mask()
