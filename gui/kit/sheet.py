"""What a grid shows and what its cells do. A panel subclasses `Sheet`; the grid asks only about cells in view."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QMenu

from losslab.core.base.files import Row
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import parse
from losslab.core.scene.paste import read_block
from losslab.core.scene.printed import is_printed
from losslab.gui.kit.theme import Colors

HEADING = -1  # the row of column headings, or the column of row headings


class Heading(NamedTuple):
    text: str
    klass: int | None = None  # whose shape and colour it wears


@dataclass(slots=True)
class Cell:
    text: str
    under: str = ""  # a second, smaller line
    color: QColor | None = None
    bold: bool = False
    boxed: bool = False
    fill: QColor | None = None
    outline: QColor | None = None
    underline: QColor | None = None
    dashed: bool = False
    klass: int | None = None  # shows the text as this class's name


class Sheet:
    row_heights = (28, 34)  # unscaled pixels: when crowded, and at ease
    column_width = 52

    def shape(self) -> tuple[int, int]:
        raise NotImplementedError

    def pinned(self) -> int:
        """Return how many of the last columns stay in view while the others scroll."""
        return 0

    def row_heading(self, row: int) -> Heading:
        raise NotImplementedError

    def column_heading(self, column: int) -> Heading:
        raise NotImplementedError

    def cell(self, row: int, column: int, colors: Colors) -> Cell:
        raise NotImplementedError

    def value(self, row: int, column: int) -> float | str:
        raise NotImplementedError

    def footer(self, column: int, colors: Colors) -> Cell | None:
        """Return a cell of the line that stays under the rows. With no heading there is no such line."""
        return None

    def selected_row(self) -> int | None:
        return None

    def link(self, row: int, column: int) -> Hashable:
        return None

    def tip(self, row: int, column: int) -> str:
        return ""

    def editable(self, row: int, column: int) -> bool:
        return False

    def set_value(self, row: int, column: int, value: float, nudge: bool = False) -> None:
        """Change a number, or raise a Refusal. Nudges in a row are one step to undo."""
        raise NotImplementedError

    def step(self, row: int, column: int) -> float:
        """Return what one arrow key or notch adds."""
        return 0.1

    def visit(self, row: int, column: int, with_shift: bool) -> None:
        """The user went to this cell or heading."""

    def choices(self, row: int, column: int) -> Callable[[QMenu], None] | None:
        """Return what fills the menu of a cell that is chosen from a list."""
        return None

    def renamer(self, row: int, column: int) -> Callable[[str], None] | None:
        """Return what renames this heading, if anything does."""
        return None

    def paste(self, text: str, row: int, column: int) -> None:
        """Take what was copied, with its corner here. Unless a sheet knows better, that must be one number."""
        if not self.editable(row, column):
            raise Refusal("This number is worked out, so it cannot be changed.")
        values = read_block(text).values if is_printed(text) else None
        if {"\t", "\n"} & set(text.strip()) if values is None else values.size > 1:
            raise Refusal("This table takes one number at a time.")
        self.set_value(row, column, parse(text) if values is None else values.item())

    def fill_menu(self, menu: QMenu, row: int, column: int, rename: Callable[[int, int], None]) -> None:
        """Add what can be done at this cell. `rename` starts the renaming of a heading."""

    def block(self) -> list[Row]:
        """Return the part of the table that can be pasted back."""
        return self._rows_of(self.shape()[1])

    def table(self) -> list[Row]:
        return self._rows_of(self.shape()[1])

    def _rows_of(self, columns: int) -> list[Row]:
        rows = self.shape()[0]
        top: Row = ["", *(self.column_heading(column).text for column in range(columns))]
        body = ([self.row_heading(r).text, *(self.value(r, c) for c in range(columns))] for r in range(rows))
        return [top, *body]


def step_for(largest: float) -> float:
    """Return a nudge that suits numbers of this size: 0.1 for those of the lecture."""
    if largest >= 50:
        return 10.0 ** math.floor(math.log10(largest / 50))
    if 1e-290 < largest < 0.5:
        return 10.0 ** math.floor(math.log10(largest / 5))
    return 0.1
