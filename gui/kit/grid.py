"""A table of numbers that can be typed, dragged, scrolled, arrow-keyed and pasted."""

import html
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu, QScrollArea, QToolTip, QWidget

from losslab.core.base import numerals
from losslab.core.base.files import table_text
from losslab.core.base.messages import Refusal
from losslab.core.scene.printed import is_printed
from losslab.gui.kit.controls import add_action
from losslab.gui.kit.entry import Entry, Notches, complain
from losslab.gui.kit.grid_view import GridView, Place
from losslab.gui.kit.navigation import asks_for_menu, open_menu
from losslab.gui.kit.sheet import HEADING, Sheet
from losslab.gui.kit.spoken import announce, listed
from losslab.gui.kit.theme import mask_of, theme_of

PIXELS_PER_STEP = 4
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


class Grid(GridView):
    def __init__(self, sheet: Sheet, name: str, least_rows: int = 3, most_rows: int = 10) -> None:
        super().__init__(sheet, name, least_rows, most_rows)
        self._drag_from, self._drag_step, self._drag_steps = 0.0, 0.0, 0
        self._notches = Notches()
        self._edited: Place = (0, 0)
        self.editor = Entry(lambda text: None, self)
        self.editor.setObjectName("cell")
        self.editor.closes = True
        self.editor.hide()
        self.editor.textEdited.connect(self._divert_block)
        self.editor.finished.connect(self._close_editor)
        self.down.valueChanged.connect(self.editor.clearFocus)
        self.across.valueChanged.connect(self.editor.clearFocus)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def go_to(self, row: int, column: int, with_shift: bool = False) -> None:
        rows, columns = self.sheet.shape()
        self.current = (min(max(row, 0), rows - 1), min(max(column, 0), columns - 1))
        self.reveal(*self.current)
        self.sheet.visit(*self.current, with_shift)
        self.update()

    def _nudge(self, steps: int) -> None:
        if self.sheet.editable(*self.current):
            value = float(self.sheet.value(*self.current))
            self._slide_to(numerals.stepped(value, self.sheet.step(*self.current), steps))

    def _slide_to(self, value: float) -> None:
        with suppress(Refusal):  # the number just stops at its limit
            self.sheet.set_value(*self.current, value, nudge=True)

    # Typing

    def activate(self, row: int, column: int, typed: str = "") -> None:
        """Open whatever edits this cell or heading."""
        self.reveal(row, column)
        if rename := self.sheet.renamer(row, column):
            heading = self.sheet.column_heading(column) if row == HEADING else self.sheet.row_heading(row)
            self._open_editor((row, column), rename, heading.text)
        elif HEADING in (row, column):
            return
        elif fill := self.sheet.choices(row, column):
            self._pop_up(fill, self.mapToGlobal(self.frame.box(row, column).bottomLeft().toPoint()))
        elif self.sheet.editable(row, column):
            old = mask_of(self)(numerals.exact(numerals.rounded(float(self.sheet.value(row, column)), 12)))
            self._open_editor((row, column), lambda text: self.sheet.set_value(row, column, numerals.parse(text)), old)
            if typed:
                self.editor.insert(typed)

    def _open_editor(self, place: Place, take: Callable[[str], None], text: str) -> None:
        self._edited, self.editor.take = place, take
        box = self.frame.box(*place).toRect()
        if HEADING in place:
            box.setWidth(max(box.width(), self.width() // 3))
            box.moveRight(min(box.right(), self.width() - 1))
        self.editor.setAlignment(Qt.AlignmentFlag.AlignLeft if HEADING in place else Qt.AlignmentFlag.AlignRight)
        row, column = place
        down = "" if row == HEADING else self.sheet.row_heading(row).text
        self.editor.setAccessibleName(
            listed([down, "" if column == HEADING else self.sheet.column_heading(column).text])
        )
        theme = self.drawing_theme()
        self.editor.setStyleSheet(f"font-size: {theme.large.pixels}px" if theme is not theme_of(self) else "")
        self.editor.setText(text)
        self.editor.selectAll()
        self.editor.show()
        self.editor.setGeometry(box)
        self.editor.setFocus()

    def _divert_block(self, text: str) -> None:
        """A block pasted into one cell is meant for the table."""
        is_array = is_printed(text) and text.strip() == QGuiApplication.clipboard().text().strip()
        if HEADING not in self._edited and (is_array or {"\t", "\n"} & set(text.strip())):
            self.close_editor()
            self.paste()

    def close_editor(self) -> None:
        """Drop what is being typed, because the table under it has become another."""
        if self.editor.isVisible():
            self.editor.setModified(False)
            self._close_editor(False)

    def _close_editor(self, by_enter: bool) -> None:
        if self.editor.hasFocus():
            self.setFocus()
        self.editor.hide()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """While typing, Tab goes to the next cell, as in a spreadsheet."""
        if not self.editor.hasFocus():
            return super().focusNextPrevChild(forward)
        if self.editor.commit():
            self._close_editor(False)
            self._walk(1 if forward else -1, only_editable=True)
        return True

    def _walk(self, stride: int, only_editable: bool = False, with_shift: bool = False) -> None:
        """Move along the row, and on to the next one at its end."""
        rows, columns = self.sheet.shape()
        index = self.current[0] * columns + self.current[1] + stride
        while only_editable and 0 <= index < rows * columns and not self.sheet.editable(*divmod(index, columns)):
            index += stride
        if 0 <= index < rows * columns:
            self.go_to(*divmod(index, columns), with_shift)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, (row, column), Key = event.key(), self.current, Qt.Key
        shift = bool(event.modifiers() & _SHIFT)
        up = (key == Key.Key_Up) - (key == Key.Key_Down)
        if self.editor.hasFocus():
            if up and HEADING not in self._edited and self.editor.commit():
                self._close_editor(False)
                self.go_to(row - up, column)
            event.setAccepted(bool(up))
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText(
                table_text(mask_of(self).rows([[self.sheet.value(row, column)]])).strip()
            )
        elif asks_for_menu(event):
            open_menu(self, self.rect().center())
        elif up and event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self.go_to(row - up * self.down.pageStep(), column)
        elif key in (Key.Key_Home, Key.Key_End):
            self.go_to(0 if key == Key.Key_Home else self.sheet.shape()[0], column)
        elif up and (event.modifiers() & _CONTROL or not self.sheet.editable(row, column)):
            self.go_to(row - up, column)
        elif up:
            self._nudge(up * (10 if shift else 1))
        elif key in (Key.Key_Left, Key.Key_Right):
            self._walk(1 if key == Key.Key_Right else -1, with_shift=shift)
        elif key in (Key.Key_PageUp, Key.Key_PageDown):
            self.go_to(row + self.down.pageStep() * (1 if key == Key.Key_PageDown else -1), column)
        elif key in (Key.Key_Return, Key.Key_Enter, Key.Key_F2):
            self.activate(row, column)
        elif event.text().strip() and event.text().isprintable() and not event.modifiers() & _CONTROL:
            self.activate(row, column, event.text())
        else:
            event.ignore()
        if event.isAccepted() and self.hasFocus():
            announce(self)

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self.frame.place_at(event.position())
        if place is None or self._drag.active:
            return
        row, column = (now if index == HEADING else index for index, now in zip(place, self.current, strict=True))
        self.go_to(row, column, bool(event.modifiers() & _SHIFT))
        if event.button() != Qt.MouseButton.LeftButton or HEADING in place:
            return
        if self.sheet.choices(*place):
            self.activate(*place)
        elif self.sheet.editable(*place):
            self.current = place  # in a window that is not yet active, selecting the row may have moved it
            self._drag_from, self._drag_step = float(self.sheet.value(*place)), self.sheet.step(*place)
            self._drag_steps = 0
            self._drag.press(event, QPointF(0, 0), start=False)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (moved := self._drag.move(event)) is not None:
            steps = int((moved.x() - moved.y()) / PIXELS_PER_STEP)  # right or up makes it larger
            if steps != self._drag_steps:
                self._drag_steps = steps
                self._drag.start()
                self._slide_to(numerals.stepped(self._drag_from, self._drag_step, steps))
            return
        place = self.frame.place_at(event.position())
        draggable = place and HEADING not in place and self.sheet.editable(*place)
        self.setCursor(Qt.CursorShape.SizeHorCursor if draggable else Qt.CursorShape.ArrowCursor)
        self.pointed.emit(self.sheet.link(*place) if place and place[0] != HEADING else None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if place := self.frame.place_at(event.position()):
            self.activate(*place)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Change the number under the mouse, unless the user may well be scrolling past it."""
        place = self.frame.place_at(event.position())
        sideways = abs(event.angleDelta().x()) > abs(event.angleDelta().y())
        meant = (self.hasFocus() and place == self.current) or not (self.scrolls or _scrolls_around(self))
        if place and HEADING not in place and meant and not sideways and self.sheet.editable(*place):
            if notches := self._notches.of(event):
                self.current = place
                self._nudge(notches)
        elif self.down.maximum() and not sideways:
            self.down.setValue(self.down.value() - self._notches.of(event))
        elif self.across.maximum() and (sideways or not _scrolls_around(self)):
            self.across.event(event)
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            place = self.frame.place_at(QPointF(event.pos()))
            tip = mask_of(self)(self.sheet.tip(*place)) if place else ""
            QToolTip.showText(event.globalPos(), f"<qt>{html.escape(tip)}</qt>" if tip else "", self)
            return True
        return super().event(event)

    # The clipboard and the menu

    def paste(self) -> None:
        try:
            self.sheet.paste(QGuiApplication.clipboard().text(), *self.current)
        except Refusal as refusal:
            complain(self, refusal)

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(table_text(mask_of(self).rows(self.sheet.block()), "\t"))

    def fill_menu(self, menu: QMenu) -> None:
        self.sheet.fill_menu(menu, *self.current, self.activate)
        menu.addSeparator()
        add_action(menu, self.tr("Copy the table"), self.copy)
        if self.sheet.editable(*self.current):
            add_action(menu, self.tr("Paste here"), self.paste)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            self.reveal(*self.current)
            self._pop_up(self.fill_menu, self.mapToGlobal(self.frame.box(*self.current).bottomLeft().toPoint()))
        elif not self._drag.active:
            self._pop_up(self.fill_menu, event.globalPos())

    def _pop_up(self, fill: Callable[[QMenu], None], where: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        fill(menu)
        menu.popup(where)


def _scrolls_around(widget: QWidget | None) -> bool:
    while widget is not None and not isinstance(widget, QScrollArea):
        widget = widget.parentWidget()
    return widget is not None and widget.verticalScrollBar().maximum() > 0
