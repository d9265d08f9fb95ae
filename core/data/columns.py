"""One column of a table, with each cell settled as a number, a word or missing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.arrays import Flags, Ints
from losslab.core.data import cells
from losslab.core.data.dataset import Progress
from losslab.core.data.grid import Grid, Piece
from losslab.core.data.watching import stage
from losslab.core.numerals import exact

NO_WORD = -1
STRAY_WORDS = 2  # so many may be slips, however short the column


@dataclass(eq=False)
class Column:
    heading: str  # different from every other column's
    title: str  # as the file has it, which may be ""
    numbers: NDArray[Any]  # NaN where a cell is not a number
    words: Sequence[str] = ()  # the different texts that are not plain numbers
    word_at: Ints | None = None  # each cell's place in `words`, or NO_WORD
    doubt: tuple[int, str] | None = None  # the row and text of a number that can be read in two ways
    has_thousands: bool = False  # a lone comma or point was taken to separate thousands
    signs: set[str] = field(default_factory=set)  # of currency or per cent, which were dropped

    @cached_property
    def is_number(self) -> Flags:
        return np.asarray(np.isfinite(self.numbers))

    @cached_property
    def is_present(self) -> Flags:
        return self.is_number if self.word_at is None else self.is_number | (self.word_at != NO_WORD)

    @cached_property
    def is_numeric(self) -> bool:
        return bool(2 * self.is_number.sum() > self.is_present.sum())

    @cached_property
    def is_text(self) -> bool:
        """Whether it has too many words for them to be slips in a column of numbers."""
        words = (self.is_present & ~self.is_number).sum()
        return not self.is_numeric or bool(words > max(STRAY_WORDS, self.is_present.sum() / 10))

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and (self.numbers.dtype == np.uint8 or not (self.numbers[self.is_number] % 1).any())

    @cached_property
    def distinct(self) -> int:
        """How many different numbers a column of numbers has, or how many different values any other."""
        numbers = len(np.unique(self.numbers[self.is_number]))
        return numbers if self.is_numeric else len(self.categories()[1])

    def categories(self) -> tuple[Ints, list[str]]:
        """Return each cell's place among the column's different values (-1 if missing), and those values."""
        places = np.full(len(self.numbers), -1)
        # Among words, a number such as 007 is a name too, and keeps its spelling.
        is_word = (
            self.is_present & ~self.is_number if self.is_numeric or self.word_at is None else self.word_at != NO_WORD
        )
        is_number = self.is_number & ~is_word
        values, places[is_number] = np.unique(self.numbers[is_number], return_inverse=True)
        names = {exact(value): place for place, value in enumerate(values.tolist())}
        if len(names) < len(values):  # they differ only in their last digits
            names = {repr(value): place for place, value in enumerate(values.tolist())}
        if self.word_at is not None:
            used, inverse = np.unique(self.word_at[is_word], return_inverse=True)
            places[is_word] = np.array([names.setdefault(self.words[each], len(names)) for each in used], int)[inverse]
        return places, list(names)

    def text(self, row: int) -> str:
        return "" if self.word_at is None or self.word_at[row] == NO_WORD else self.words[self.word_at[row]]


def columns_of(grid: Grid, progress: Progress) -> list[Column]:
    columns: dict[str, Column] = {}
    for place, title in enumerate(grid.layout.titles):
        progress(place / grid.layout.width)
        heading = title or f"column {place + 1}"
        while heading in columns:
            heading += f" ({place + 1})"
        pieces = [block[place] for block in grid.blocks]
        if all(isinstance(piece, np.ndarray) for piece in pieces):
            columns[heading] = Column(heading, title, np.concatenate(pieces))
        else:
            columns[heading] = _with_words(heading, title, pieces, grid, stage(progress, 0, 0))
    return list(columns.values())


def _with_words(heading: str, title: str, pieces: list[Piece], grid: Grid, progress: Progress) -> Column:
    """Each different text is looked at once, however many cells hold it."""
    seen: dict[str, int] = {}
    numbers, codes = [], []
    for piece in pieces:
        progress(0)
        if isinstance(piece, np.ndarray):
            numbers.append(piece)
            codes.append(np.full(len(piece), NO_WORD))
        else:
            numbers.append(np.full(len(piece), np.nan))
            codes.append(np.array([seen.setdefault(cell, len(seen)) for cell in piece]))
    words, readings = [], []
    for text in seen:
        progress(0)
        words.append(cells.tidied(text))
        readings.append(cells.readings(words[-1]))
    word_at = np.concatenate(codes)
    # The extra entry at the end is what NO_WORD picks.
    word_at[np.array([*map(cells.is_missing, words), True])[word_at]] = NO_WORD
    column = Column(heading, title, np.concatenate(numbers).astype(np.float64), words, word_at)
    values = _settled(column, readings, grid)
    column.numbers = np.where(word_at == NO_WORD, column.numbers, np.array([*values, np.nan])[word_at])
    if doubtful := [place for place, each in enumerate(readings) if each.is_ambiguous and np.isnan(values[place])]:
        column.doubt = int(np.argmax(word_at == doubtful[0])), words[doubtful[0]]
        column.numbers[np.isin(word_at, doubtful)] = 0  # still a number, though nobody may use it
    column.signs = set("".join(word for word, each in zip(words, readings, strict=True) if each.is_number)) & set(
        cells.SIGNS
    )
    return column


def _settled(column: Column, readings: list[cells.Readings], grid: Grid) -> list[float]:
    """Return each word's value. One such as 1,234 is read as its column or else its file shows, or is left as NaN."""
    values = [each.comma if each.mark == "," else each.point for each in readings]
    if not any(each.is_ambiguous for each in readings):
        return values
    proofs = [(word, each.mark) for word, each in zip(column.words, readings, strict=True) if each.mark]
    marks = {mark for _, mark in proofs} or {grid.layout.mark} - {""}
    is_grouped = any(("," if mark == "." else ".") in word for word, mark in proofs)
    has_fractions = bool(proofs) or bool((column.numbers[np.isfinite(column.numbers)] % 1).any())
    for place, each in enumerate(readings):
        if not each.is_ambiguous:
            continue
        written = "," if each.comma**2 < each.point**2 else "."
        small, large = sorted(each, key=abs)
        if marks == {written} or (written == "." and (grid.typed or marks != {","})):
            values[place] = small
        elif len(marks) == 1 and (is_grouped or not has_fractions):
            values[place], column.has_thousands = large, True
        else:  # among 5.1 and 4.9, a lone 5,125 is as likely a slip of the finger
            values[place] = np.nan
    return values
