"""Laying out and painting a sheet. Only the cells in view cost anything, so any size is quick."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QAccessible, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QScrollBar, QSizePolicy

from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.damage import Damage, Part
from losslab.gui.kit.exceptions import reported
from losslab.gui.kit.navigation import and_more, draw_ring
from losslab.gui.kit.painter import RIGHT, Painter
from losslab.gui.kit.sheet import HEADING, Cell, Heading, Sheet
from losslab.gui.kit.spoken import lines, listed, told
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import Theme, enlarged, theme_of

Place = tuple[int, int]
Track = dict[int, tuple[float, float]]  # for each row or column in view: where it starts, and its size

_UNIT = re.compile(r"(?<=\w) \([^\d()]{1,6}\)$")  # as in "length (cm)": the first thing to go
WIDEST_COLUMN, TALLEST_ROW = 160, 64
LEAST_HEIGHT = 200  # unscaled pixels: a table grows no larger than it would be in a window of this height
MOST_TOLD = 12  # rows, and columns, in a summary; the keys reach the rest


@dataclass(frozen=True)
class Frame:
    rows: Track
    columns: Track

    def box(self, row: int, column: int) -> QRectF:
        (top, height), (left, width) = self.rows[row], self.columns[column]
        return QRectF(left, top, width, height)

    @cached_property
    def cells(self) -> dict[Place, QRectF]:
        rows, columns = (list(track)[1:] for track in (self.rows, self.columns))
        return {(row, column): self.box(row, column) for row in rows for column in columns}

    def place_at(self, point: QPointF) -> Place | None:
        row, column = _index_at(self.rows, point.y()), _index_at(self.columns, point.x())
        return None if row is None or column is None else (row, column)


class Content(NamedTuple):
    """What a table has in view."""

    frame: Frame
    theme: Theme
    cells: dict[Place, Cell]
    headings: dict[Place, Heading]
    footer: list[Cell | None]
    selected: int | None
    roomy: bool  # whether the large type fits


def _index_at(track: Track, position: float) -> int | None:
    return next((index for index, (start, size) in track.items() if start <= position < start + size), None)


class GridView(Canvas):
    spoken_role = QAccessible.Role.Graphic  # a reader would look in a Table for cells of its own, and find none

    def __init__(self, sheet: Sheet, name: str, least_rows: int = 3, most_rows: int = 10) -> None:
        super().__init__(self._paint)
        self.sheet = sheet
        self._current: Place = (0, 0)
        self.frame = Frame({}, {})
        self.least_rows, self._most_rows = least_rows, most_rows
        self._laid_out_for: object = None
        self._outline: object = None
        self._size = QSize()
        self._fills = False
        self.content: Content | None = None
        self._damage, self._damaged = Damage(), QRegion()  # and what is waiting to be painted
        self._only_damage = False  # whether that is all that is being painted
        self._texts: dict[Place, list[str]] = {}  # what each cell came to
        self.down = QScrollBar(Qt.Orientation.Vertical, self)
        self.across = QScrollBar(Qt.Orientation.Horizontal, self)
        for bar in (self.down, self.across):
            bar.valueChanged.connect(self.refresh)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)

    @property
    def current(self) -> Place:
        """The cell that the keys are on."""
        return self._current

    @current.setter
    def current(self, place: Place) -> None:
        if place != self._current:
            self._current = place
            self.update()  # its ring moves

    def refresh(self) -> None:
        """Show the sheet as it is now. Most edits change only a few cells, and the others stay on the screen."""
        frame = self.frame
        self._fit()
        in_place = self.frame is frame and self.isVisible() and frame.cells
        self._damaged += self._read(self.drawing_theme()) if in_place else QRegion(self.rect())
        self.update(self._damaged)

    def _read(self, theme: Theme) -> QRegion:
        """Take the content from the sheet, and return where it has changed."""
        sheet, frame, colors = self.sheet, self.frame, theme.colors
        cells = {place: sheet.cell(*place, colors) for place in frame.cells}
        for cell in cells.values() if theme.figure else ():
            if cell.outline == colors.accent:  # it is selected
                cell.outline = cell.fill = None
        headings = {(row, HEADING): sheet.row_heading(row) for row in frame.rows if row != HEADING}
        headings |= {(HEADING, column): sheet.column_heading(column) for column in frame.columns if column != HEADING}
        footer = [sheet.footer(column, colors) for column in frame.columns]
        selected = None if theme.figure else sheet.selected_row()
        roomy = self._fits_large_type(theme, cells.values(), next(iter(frame.cells.values())))
        self.content = Content(frame, theme, cells, headings, footer, selected, roomy)
        parts = list[Part](zip(cells.values(), frame.cells.values(), strict=True))
        parts.append((footer, QRectF(0, self._footer_top(theme), self.width(), theme.px(24))))
        return self._damage.region(self.rect(), (frame, theme, headings, selected, roomy), parts)

    def fill(self, fills: bool) -> None:
        """Let the type and the cells grow with the room, or stop."""
        if fills != self._fills:
            self._fills = fills
            self.updateGeometry()

    def drawing_theme(self) -> Theme:
        return self._grown(self.height()) if self._fills else theme_of(self)

    def _grown(self, height: int) -> Theme:
        """Return the largest theme in which the whole table fits its width and this height."""
        theme, (rows, columns) = theme_of(self), self.sheet.shape()
        wide = self._heading_width(theme) + columns * theme.px(self.sheet.column_width + 4)
        tall = sum(self._margins(theme)) + rows * theme.px(self.sheet.row_heights[0] + 1)
        scale = theme.scale * min(self.width() / wide, height / tall)
        return enlarged(theme, int(min(scale, self.window().height() / LEAST_HEIGHT) * 8) / 8)

    def _fit(self) -> None:
        sheet = self.sheet
        rows, columns = sheet.shape()
        self.current = (min(self.current[0], rows - 1), min(self.current[1], columns - 1))
        theme, width = self.drawing_theme(), self._fills and self.width()
        outline = (rows, columns, self.least_rows, sheet.pinned(), self._heading_width(theme), theme, width)
        if outline != self._outline:
            self._outline = outline
            self.updateGeometry()
        state = (outline, self.size(), self.down.value(), self.across.value())
        if state != self._laid_out_for:
            resized, before = self._size != self.size(), self.frame
            self._laid_out_for, self._size = state, self.size()
            self._lay_out()
            if resized:  # the current cell stays in view
                row, column = self.current
                self.reveal(row if row in before.rows else None, column if column in before.columns else None)

    def reveal(self, row: int | None, column: int | None = None) -> None:
        """Scroll just enough to bring a row or a column into view."""
        for index, track, bar in (
            (row, self.frame.rows, self.down),
            (column, self.frame.columns, self.across),
        ):
            if index is not None and index not in track:
                bar.setValue(index if index < bar.value() else index - bar.pageStep() + 1)

    @property
    def scrolls(self) -> bool:
        return bool(self.down.maximum() or self.across.maximum())

    def _heading_width(self, theme: Theme) -> int:
        rows = self.sheet.shape()[0]
        headings = map(self.sheet.row_heading, {*range(min(rows, 12)), rows - 1})
        widest = max(theme.bold.width(text) + theme.px(14) * (klass is not None) for text, klass in headings)
        return int(min(max(widest + theme.px(10), theme.px(56)), theme.px(112)))

    def _margins(self, theme: Theme) -> tuple[int, int]:
        """Return the heights of the column headings and of the footer."""
        has_footer = self.sheet.footer(HEADING, theme.colors) is not None
        return theme.px(20), theme.px(22) * has_footer

    def full_width(self) -> int:
        """Return the width at which no column has to scroll."""
        theme = theme_of(self)
        return self._heading_width(theme) + self.sheet.shape()[1] * theme.px(self.sheet.column_width) + theme.px(10)

    def _height_of(self, rows: int, row_height: int, theme: Theme) -> QSize:
        px = theme.px
        bar = px(8) * bool(self.across.maximum())
        return QSize(0, sum(self._margins(theme)) + min(rows, self.sheet.shape()[0]) * px(row_height) + bar)

    def sizeHint(self) -> QSize:
        if self._fills:
            return self._height_of(self.sheet.shape()[0], TALLEST_ROW, self._grown(self.window().height()))
        crowded = self.sheet.shape()[0] > 4
        return self._height_of(self._most_rows, self.sheet.row_heights[0 if crowded else 1], theme_of(self))

    def minimumSizeHint(self) -> QSize:
        return self._height_of(self.least_rows, self.sheet.row_heights[0], theme_of(self))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.isVisible():  # while it is only about to be shown, its sheet may be behind the scene
            with reported():
                self.refresh()

    def _lay_out(self) -> None:
        theme, sheet = self.drawing_theme(), self.sheet
        px = theme.px
        (rows, columns), pinned = sheet.shape(), sheet.pinned()
        (top, foot), left, bar = self._margins(theme), self._heading_width(theme), px(8)
        least_height, scrolled_across = px(sheet.row_heights[0]), bool(self.across.maximum())

        def fitting_columns(room: int) -> int:
            return min(columns, max(pinned + 1, room // px(sheet.column_width)))

        width = self.width() - left - (bar + 2 if rows * least_height > self.height() - top - foot else 0)
        shown_columns = fitting_columns(width)
        height = self.height() - top - foot - bar * (shown_columns < columns)
        shown_rows = min(rows, max(1, height // least_height))
        for scroll, page, hidden in (
            (self.down, shown_rows, rows - shown_rows),
            (self.across, shown_columns - pinned, columns - shown_columns),
        ):
            scroll.blockSignals(True)
            scroll.setRange(0, hidden)
            scroll.setPageStep(page)
            scroll.blockSignals(False)
            scroll.setVisible(hidden > 0)

        row_height = min(height // shown_rows, px(TALLEST_ROW if self._fills else sheet.row_heights[1]))
        column_width = min(width // shown_columns, px(WIDEST_COLUMN))
        first_row, first_column = self.down.value(), self.across.value()
        in_view = [
            *range(first_column, first_column + shown_columns - pinned),
            *range(columns - pinned, columns),
        ]
        self.frame = Frame(
            {HEADING: (0, top)} | {first_row + i: (top + i * row_height, row_height) for i in range(shown_rows)},
            {HEADING: (0, left)} | {index: (left + i * column_width, column_width) for i, index in enumerate(in_view)},
        )
        self.down.setGeometry(self.width() - bar, top, bar, shown_rows * row_height)
        self.across.setGeometry(left, top + shown_rows * row_height, (shown_columns - pinned) * column_width, bar)
        if scrolled_across != bool(self.across.maximum()):
            self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        headings_stay = not self._damaged.contains(self.rect().topLeft())  # that corner is damaged only with the whole
        self._only_damage = headings_stay and (event.region() - self._damaged).isEmpty()
        super().paintEvent(event)
        self._damaged = QRegion()

    def _paint(self, painter: Painter) -> None:
        if self._size != self.size():
            self._fit()
        if not self.frame.cells:
            return
        content = self.content
        whole = not (self._only_damage and content and content.frame is self.frame and content.theme is painter.theme)
        if whole:
            self._read(painter.theme)
        assert self.content
        if whole:
            self._texts.clear()
            self._paint_headings(painter, self.content.headings, self.content.selected)
        for place, box in self.frame.cells.items():
            if whole or self._damaged.intersects(box.toRect()):
                painter.written = self._texts[place] = []
                painter.qt.fillRect(
                    box, painter.colors.wash if place[0] == self.content.selected else painter.colors.card
                )
                self._paint_cell(painter, box, self.content.cells[place])
        painter.written = [text for texts in self._texts.values() for text in texts]
        self._paint_footer(painter, self.content.footer)

    def _paint_headings(self, painter: Painter, headings: dict[Place, Heading], selected: int | None) -> None:
        for (row, column), heading in headings.items():
            box = self.frame.box(row, column)
            if row == selected:
                painter.box(box.adjusted(0, 0, painter.theme.px(10), 0), painter.colors.wash)
            (self._paint_column_heading if row == HEADING else self._paint_row_heading)(painter, box, heading)
        self._texts[HEADING, HEADING] = painter.written

    def _paint_focus(self, painter: Sketch) -> None:
        row, column = self.current
        if self.hasFocus():
            in_view = row in self.frame.rows and column in self.frame.columns
            draw_ring(painter, self.frame.box(row, column) if in_view else painter.bounds)

    def _cell_words(self, column: int, cell: Cell) -> str:
        return told(self.sheet.column_heading(column).text, f"{cell.text} ({cell.under})" if cell.under else cell.text)

    def spoken_value(self) -> str:
        if not self.isVisible():  # its sheet may be behind the scene
            return ""
        sheet, (row, column) = self.sheet, self.current
        cell = self._cell_words(column, sheet.cell(row, column, theme_of(self).colors))
        return listed([sheet.row_heading(row).text, cell, sheet.tip(row, column)])

    def spoken_summary(self) -> str:
        if not self.isVisible():
            return ""
        sheet, colors, (rows, columns) = self.sheet, theme_of(self).colors, self.sheet.shape()
        first = max(0, min(self.down.value(), rows - MOST_TOLD))
        some = range(min(columns - sheet.pinned(), MOST_TOLD))
        chosen = [*some, *range(columns - sheet.pinned(), columns)]

        def line(heading: str, cells: list[Cell | None]) -> str:
            words = (self._cell_words(column, cell) for column, cell in zip(chosen, cells, strict=True) if cell)
            return f"{heading} — {listed(words)}"

        said = [self.tr("Rows: {rows}. Columns: {columns}.").format(rows=f"{rows:,}", columns=f"{columns:,}")]
        for row in range(first, min(rows, first + MOST_TOLD)):
            said.append(line(sheet.row_heading(row).text, [sheet.cell(row, column, colors) for column in chosen]))
        said.append(and_more(rows - MOST_TOLD))
        if foot := sheet.footer(HEADING, colors):
            said.append(line(foot.text, [sheet.footer(column, colors) for column in chosen]))
        return lines(said)

    @staticmethod
    def _fits_large_type(theme: Theme, cells: Iterable[Cell], box: QRectF) -> bool:
        """One size for the whole table looks calmer than a size for each cell."""
        widest = max((theme.large_bold.width(cell.text) for cell in cells if cell.klass is None), default=0)
        return box.height() >= theme.px(24) and widest <= box.width() - theme.px(10)

    def _paint_column_heading(self, painter: Painter, box: QRectF, heading: Heading) -> None:
        type_, x, y = painter.theme.small, box.right() - painter.theme.px(6), box.center().y()
        room = box.width() - painter.theme.px(6)
        if heading.klass is not None and type_.width(heading.text) + painter.theme.px(14) <= room:
            painter.name(x, y, heading.text, type_, heading.klass, room, RIGHT)
            return
        text = heading.text if type_.width(heading.text) <= room else _UNIT.sub("", heading.text)
        type_ = type_.fitted(text, max(room, 0.8 * type_.width(text)))
        color = painter.colors.muted if heading.klass is None else painter.colors.of(heading.klass)
        painter.text(x, y, type_.elided(text, room), type_, color, RIGHT)

    def _paint_row_heading(self, painter: Painter, box: QRectF, heading: Heading) -> None:
        theme, y = painter.theme, box.center().y()
        room = box.width() - theme.px(6)
        if heading.klass is None:
            painter.text(theme.px(4), y, theme.body.elided(heading.text, room), theme.body, painter.colors.muted)
        else:
            painter.name(theme.px(4), y, heading.text, theme.bold, heading.klass, room)

    def _paint_cell(self, painter: Painter, box: QRectF, cell: Cell) -> None:
        theme, colors = painter.theme, painter.colors
        left, top, width, height = box.left(), box.top(), box.width(), box.height()
        if cell.boxed or cell.fill is not None:
            outline = cell.outline or (colors.outline if cell.boxed else None)
            painter.cell_box(
                int(left), int(top), int(width), int(height), cell.fill or colors.card, outline, bool(cell.outline)
            )
        x, y, room = left + width - theme.px(6), top + height / 2, width - theme.px(10)
        if cell.klass is not None:
            painter.name(x, y, cell.text, theme.small_bold, cell.klass, room, RIGHT)
            return
        if cell.under:
            painter.text(x, y + theme.px(8), cell.under, theme.small.fitted(cell.under, room), colors.muted, RIGHT)
            y -= theme.px(6)
        roomy = self.content and self.content.roomy
        type_ = (theme.large_bold if roomy else theme.bold) if cell.bold else (theme.large if roomy else theme.body)
        text = theme.mask.given(cell.text) if cell.boxed else cell.text
        type_ = type_.fitted(text, room)
        text = type_.elided(text, width - theme.px(6))  # as exp(−3.8e300) is too long even for the smallest type
        length = painter.text(x, y, text, type_, cell.color or colors.text, RIGHT)
        if cell.underline is not None:
            painter.pen(cell.underline, 1, cell.dashed)
            below = round(y + theme.px(8)) + 0.5
            painter.qt.drawLine(QPointF(x - length, below), QPointF(x, below))

    def _footer_top(self, theme: Theme) -> float:
        return sum(next(reversed(self.frame.rows.values()))) + theme.px(8) * bool(self.across.maximum())

    def _paint_footer(self, painter: Painter, footer: list[Cell | None]) -> None:
        top = self._footer_top(painter.theme)
        for cell, (column, (left, width)) in zip(footer, self.frame.columns.items(), strict=True):
            if cell and column == HEADING:
                self._paint_row_heading(painter, QRectF(0, top, 2 * width, painter.theme.px(22)), Heading(cell.text))
            elif cell:
                self._paint_cell(painter, QRectF(left, top - 1, width, painter.theme.px(24)), cell)
