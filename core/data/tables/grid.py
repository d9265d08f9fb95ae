"""A table's cells, gathered a block of rows at a time and kept by column."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.arrays import Ints
from losslab.core.data import limits
from losslab.core.data.dataset import Progress
from losslab.core.data.tables.layout import Layout, Row, filled, fitted, is_comment

# One column of one block: numbers if every cell is a plain number or empty (NaN), and otherwise the text.
Piece = NDArray[Any] | Sequence[str]

BLANKS = dict.fromkeys(["", "?"], "nan")
NUMERIC_BLANKS = BLANKS | {"NA": "nan"}


@dataclass
class Grid:
    layout: Layout
    typed: bool = False  # a spreadsheet's numbers were never text, so a point in one is a decimal point
    spelt: Collection[int] = ()  # columns kept as text, because the spelling of their numbers matters
    blocks: list[Sequence[Piece]] = field(default_factory=list)
    lines: list[Ints] = field(default_factory=list)  # where each block's rows are in the file
    overlong: list[int] = field(default_factory=list)  # lines with more cells than the table has columns
    comments: list[int] = field(default_factory=list)
    blank_count: int = 0
    count: int = 0

    def add_columns(self, pieces: Sequence[Piece], lines: Ints) -> None:
        self.count += len(lines)
        limits.check_shape((self.count, self.layout.width), 2)
        self.blocks.append(pieces)
        self.lines.append(lines)

    def add_rows(self, rows: Iterable[tuple[int, Row]]) -> None:
        """Each row comes after the number of its line."""
        width, kept = self.layout.width, {}
        for line, row in rows:
            if not (row and row[0].strip()) and not filled(row):
                self.blank_count += 1
            elif row[0][:1] == "#" and is_comment(row):
                self.comments.append(line)
            elif len(row) > width and filled(row[width:]):
                self.overlong.append(line)
            else:
                kept[line] = row if len(row) == width else fitted(row, width)
        if kept:
            self.add_columns(list(map(self._piece, range(width), zip(*kept.values(), strict=True))), np.array([*kept]))

    def _piece(self, place: int, column: Sequence[str]) -> Piece:
        joined, written = "\0".join(column), column
        if place in self.spelt or "_" in joined:  # Python would read 1_2 as 12
            return column
        blanks = NUMERIC_BLANKS if self.layout.numeric[place] else BLANKS
        if self.layout.mark == ",":
            if "." in joined and not self.typed:  # it may be 1.234 for 1234
                return column
            written = joined.replace(",", ".").split("\0")
        try:
            return compact(np.fromiter(map(float, map(blanks.get, written, written)), float, len(column)))
        except ValueError:
            return column


# Reads all the rows, given the columns to keep as text. Few tables need it twice.
Gather = Callable[[Collection[int], Progress], Grid]


def compact(numbers: NDArray[Any]) -> NDArray[Any]:
    """Return a copy, in bytes if they hold the numbers exactly: pixels then take an eighth of the room."""
    if numbers.min() >= 0 and numbers.max() <= 255 and ((as_bytes := numbers.astype(np.uint8)) == numbers).all():
        return as_bytes
    return numbers.astype(np.float64)
