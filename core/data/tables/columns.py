"""One column of a table, with each cell settled as a number, a word or missing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.arrays import Flags, Ints
from losslab.core.base.numerals import exact
from losslab.core.data.dataset import Progress, TableSettings
from losslab.core.data.labels import caseless_word
from losslab.core.data.tables import cells
from losslab.core.data.tables.grid import Grid
from losslab.core.data.watching import stage

NO_WORD = -1
STRAY_WORDS = 2  # so many may be slips, however short the column
TINY_TABLE = 12  # rows; so few that a value need not repeat
FEW_CODES = 10


@dataclass(eq=False)
class Column:
    heading: str  # different from every other column's
    title: str  # as the file has it, which may be ""
    place: int
    numbers: NDArray[Any]  # NaN where a cell is not a number
    words: Sequence[str] = ()  # the different texts that are not plain numbers
    word_at: Ints | None = None  # each cell's place in `words`, or NO_WORD
    doubt: tuple[int, str] | None = None  # the row and text of a number that can be read in two ways
    has_thousands: bool = False  # a lone comma or point was taken to separate thousands
    has_signs: bool = False  # of currency or per cent, which were dropped
    is_encoded: bool = False  # as one-hot features

    @cached_property
    def is_number(self) -> Flags:
        return np.asarray(np.isfinite(self.numbers))

    @cached_property
    def is_present(self) -> Flags:
        return self.is_number if self.word_at is None else self.is_number | (self.word_at != NO_WORD)

    @cached_property
    def is_numeric(self) -> bool:
        return bool(2 * np.count_nonzero(self.is_number) > np.count_nonzero(self.is_present))

    @cached_property
    def is_words(self) -> bool:
        """Whether it has too many words for them to be slips in a column of numbers."""
        words, count = np.count_nonzero(self.is_present & ~self.is_number), np.count_nonzero(self.is_present)
        return not self.is_numeric or bool(words > STRAY_WORDS and (words > count / 10 or self.has_at_most(FEW_CODES)))

    @property
    def is_mostly_empty(self) -> bool:
        return 2 * int(np.count_nonzero(self.is_present)) < len(self.numbers)

    @cached_property
    def gaps(self) -> Flags:
        """The cells with no value as a feature. R's NA is one, though it may name a class."""
        if not self.is_encoded:
            return ~self.is_number
        return np.array([*(name == "NA" for name in self.categories[1]), True])[self.categories[0]]

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and (self.numbers.dtype == np.uint8 or not (self.numbers[self.is_number] % 1).any())

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.numbers[self.is_number])) if self.word_at is None else int(self.groups.max()) + 1

    def has_at_most(self, most: int) -> bool:
        """Return whether it has so few different values, and they repeat."""
        if len(np.unique(self.numbers[:: 1 + len(self.numbers) // 200])) > most + 1:  # spares a look at them all
            return False
        count = int(np.count_nonzero(self.is_present))
        return self.distinct <= min(most, count // 2 if count > TINY_TABLE else count - self.is_numeric)

    @cached_property
    def groups(self) -> Ints:
        """A number for each cell, the same for Yes as for yes, or -1 if it is missing."""
        places, names = self.categories
        seen: dict[str, int] = {}
        return np.array([*(seen.setdefault(caseless_word(name), len(seen)) for name in names), -1])[places]

    @cached_property
    def categories(self) -> tuple[Ints, list[str]]:
        """Each cell's place among the column's different values (-1 if missing), and those values."""
        places = np.full(len(self.numbers), -1)
        is_word = self.is_present & ~self.is_number
        if not self.is_numeric and self.word_at is not None:  # among words, 007 is a name, and keeps its spelling
            is_word = self.word_at != NO_WORD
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


def columns_of(grid: Grid, settings: TableSettings, progress: Progress) -> list[Column]:
    columns: dict[str, Column] = {}
    for place, title in enumerate(grid.layout.titles):
        progress(place / grid.layout.width)
        heading = title or f"column {place + 1}"
        while heading in columns:
            heading += f" ({place + 1})"
        pieces = [block[place] for block in grid.blocks]
        if all(isinstance(piece, np.ndarray) for piece in pieces):
            columns[heading] = Column(heading, title, place, np.concatenate(pieces))
        else:
            columns[heading] = column = _with_words(heading, place, grid, settings, stage(progress, 0, 0))
            column.is_encoded = settings.words == "encoded" and column.is_words
    return [column for column in columns.values() if column.title or column.is_present.any()]


def has_points_for_thousands(numbers: NDArray[Any]) -> bool:
    """Return whether values such as 1.457 stand among whole numbers in the hundreds."""
    if numbers.dtype == np.uint8 or not 100 <= np.fmax.reduce(numbers) < 1000:
        return False
    is_whole, is_large = numbers == np.floor(numbers), numbers >= 100
    if not is_whole[is_large].all() or is_large[is_whole].mean() < 0.5:
        return False
    return bool(1 <= np.fmin.reduce(numbers[~is_whole], initial=np.inf) < 100)


def _with_words(heading: str, place: int, grid: Grid, settings: TableSettings, progress: Progress) -> Column:
    """Each different text is looked at once, however many cells hold it."""
    seen: dict[str, int] = {}
    numbers, word_at, start = np.full(grid.count, np.nan), np.full(grid.count, NO_WORD), 0
    for piece in (block[place] for block in grid.blocks):
        progress(0)
        rows = slice(start, start := start + len(piece))
        if isinstance(piece, np.ndarray):
            numbers[rows] = piece
        else:
            word_at[rows] = [seen.setdefault(cell, len(seen)) for cell in piece]
    words, readings = [], []
    for text in seen:
        progress(0)
        words.append(cells.tidied(text))
        readings.append(cells.readings(words[-1]))
    missing = [cells.is_missing(word) for word in words]
    has_numbers = np.isfinite(readings).any() or np.isfinite(numbers).any()
    if settings.labels == "typed" and not all(missing) and not has_numbers:
        missing = [gap and word.casefold() not in cells.PLACEHOLDERS for word, gap in zip(words, missing, strict=True)]
    word_at[np.array([*missing, True])[word_at]] = NO_WORD  # the extra entry is what NO_WORD picks
    column = Column(heading, grid.layout.titles[place], place, numbers, words, word_at)
    values = _settled(column, readings, grid)
    column.numbers = np.where(word_at == NO_WORD, column.numbers, np.array([*values, np.nan])[word_at])
    if doubtful := [place for place, each in enumerate(readings) if each.is_ambiguous and np.isnan(values[place])]:
        column.doubt = int(np.argmax(word_at == doubtful[0])), words[doubtful[0]]
        column.numbers[np.isin(word_at, doubtful)] = 0  # still a number, though nobody may use it
    column.has_signs = not set(cells.SIGNS).isdisjoint("".join(words))
    return column


def _settled(column: Column, readings: list[cells.Readings], grid: Grid) -> list[float]:
    """Return each word's value. One such as 1,234 is read as its column or else its file shows, or is left as NaN."""
    values = [each.comma if each.mark == "," else each.point for each in readings]
    if not (ambiguous := {place: each for place, each in enumerate(readings) if each.is_ambiguous}):
        return values
    proofs = [(word, each.mark) for word, each in zip(column.words, readings, strict=True) if each.mark]
    marks = {mark for _, mark in proofs} or {grid.layout.mark} - {""}
    if column.place in grid.spelt and not proofs and not grid.typed:
        marks = {","} if has_points_for_thousands(np.array([*values, np.nan])[column.word_at]) else marks
    is_grouped = any(("," if mark == "." else ".") in word for word, mark in proofs)
    has_fractions = bool(proofs) or bool((column.numbers[np.isfinite(column.numbers)] % 1).any())
    for place, each in ambiguous.items():
        written = "," if each.comma**2 < each.point**2 else "."
        small, large = sorted(each, key=abs)
        if marks == {written} or (written == "." and (grid.typed or marks != {","})):
            values[place] = small
        elif len(marks) == 1 and (is_grouped or not has_fractions):
            values[place], column.has_thousands = large, True
        else:  # among 5.1 and 4.9, a lone 5,125 is as likely a slip of the finger
            values[place] = np.nan
    return values
