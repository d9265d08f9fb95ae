"""What one cell of a table can mean: nothing, a number in somebody's spelling, or a word."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

PLACEHOLDERS = frozenset(["-", "--", "—", "–", ".", "na"])  # gaps among numbers, but names among words
MISSING = PLACEHOLDERS | {"", "?", "n/a", "nan", "null", "<na>", "#n/a", "\\n"}
SIGNS = "$€£¥%"
_DASHES = str.maketrans("−–’", "--'")
_DIGIT = re.compile(r"\d")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")  # as accountants write them
_SIGNED = re.compile(rf"^([+-]?)[{SIGNS}] ?| ?[{SIGNS}]$")
_SPELLINGS = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{other} ']\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?", re.ASCII
    )
    for mark, other in (".,", ",.")
}


class Readings(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. Either is NaN where it makes no sense."""

    point: float
    comma: float

    @property
    def is_ambiguous(self) -> bool:
        """1,234 is, but 1,23 and 1234 are not."""
        return self.point < self.comma or self.point > self.comma

    @property
    def mark(self) -> str:
        """The decimal mark that this cell proves, if any."""
        return "" if math.isnan(self.point) == math.isnan(self.comma) else "," if math.isnan(self.point) else "."


def readings(cell: str) -> Readings:
    if not _DIGIT.search(cell) or any(raised in cell for raised in "⁰¹²³⁴⁵⁶⁷⁸⁹"):  # NFKC would turn 10² into 102
        return Readings(math.nan, math.nan)
    text = unicodedata.normalize("NFKC", cell).translate(_DASHES).strip().strip("'")
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    text = _SIGNED.sub(r"\1", text)
    return Readings(_value(text, "."), _value(text, ","))


def _value(text: str, mark: str) -> float:
    if not _SPELLINGS[mark].fullmatch(text):
        return math.nan
    value = float(text.replace("," if mark == "." else ".", "").replace(" ", "").replace("'", "").replace(",", "."))
    return value if math.isfinite(value) else math.nan


def is_number(cell: str) -> bool:
    return (cell.isascii() and cell.isdigit()) or any(map(math.isfinite, readings(cell)))


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING


def decimal_marks(cells: Iterable[str]) -> set[str]:
    return {readings(cell).mark for cell in set(cells)} - {""}


def tidied(cell: str) -> str:
    """Return text without the spaces and invisible marks that make equal words differ."""
    return " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").replace("\u200b", "").split())
