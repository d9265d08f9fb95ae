"""A drawing whose spots are numbers, some of which can be dragged, typed and nudged like a table's."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from losslab.core.base import numerals
from losslab.core.base.messages import Refusal
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.entry import Entry
from losslab.gui.kit.grid import PIXELS_PER_STEP
from losslab.gui.kit.spoken import announce
from losslab.gui.kit.spots import Sketch

Key = Qt.Key


class Editable(NamedTuple):
    name: str
    value: float
    step: float
    set: Callable[[float, bool], None]  # is told whether it is a nudge, and may raise a Refusal


class NumberCanvas(Canvas):
    def __init__(self, draw: Callable[[Sketch], None], editable: Callable[[Any], Editable | None]) -> None:
        """`editable` returns the number that a spot's link stands for, if it can be changed."""
        super().__init__(draw)
        self._editable = editable
        self._held: Editable | None = None
        self._steps = 0
        self.editor = Entry(lambda text: None, self)
        self.editor.setObjectName("cell")
        self.editor.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.editor.closes = True
        self.editor.hide()
        self.editor.finished.connect(self._close_editor)
        self._edited: object = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def number(self, link: object) -> Editable | None:
        return None if link is None else self._editable(link)

    def _link_at(self, event: QMouseEvent) -> Any:
        return self.painter.link_at(event.position()) if self.painter else None

    def _slide(self, number: Editable, steps: int) -> None:
        with suppress(Refusal):  # the number just stops at its limit
            number.set(numerals.stepped(number.value, number.step, steps), True)

    def _open_editor(self, link: object, typed: str = "") -> None:
        box = next((spot.box for spot in self.painter.spots() if spot.link == link), None) if self.painter else None
        if box and (number := self.number(link)):
            self._edited, self.editor.take = link, lambda text: number.set(numerals.parse(text), False)
            self.editor.setAccessibleName(number.name)
            self.editor.setText(numerals.exact(numerals.rounded(number.value, 12)))
            self.editor.selectAll()
            self.editor.setGeometry(box.toRect())
            self.editor.show()
            self.editor.setFocus()
            if typed:
                self.editor.insert(typed)

    def drop_typing(self) -> None:
        if self.editor.isVisible():
            self.editor.discard()

    def _close_editor(self) -> None:
        if self.editor.hasFocus():
            self.setFocus(Qt.FocusReason.TabFocusReason)
            self.navigation.link = self._edited
        self.editor.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        link, key, modifiers = self.navigation.link, event.key(), event.modifiers()
        number, up = self.number(link), (key == Key.Key_Up) - (key == Key.Key_Down)
        typed = event.text() if event.text() and event.text() in "0123456789.,+-−" else ""
        if self.editor.hasFocus():
            event.ignore()
        elif number and up and modifiers & Qt.KeyboardModifier.ShiftModifier:
            self.picked.emit(link)
            self._slide(number, up)
            announce(self)
        elif number and (typed or key in (Key.Key_Return, Key.Key_Enter, Key.Key_F2)):
            self._open_editor(link, typed)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (link := self._link_at(event)) is None or self._drag.active:
            return
        self.navigation.link = link
        self.picked.emit(link)
        self._held, self._steps = self.number(link), 0
        if self._held:
            self._drag.press(event, QPointF(0, 0), start=False)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (moved := self._drag.move(event)) is None:
            link, shapes = self._link_at(event), Qt.CursorShape
            clickable = shapes.ArrowCursor if link is None else shapes.PointingHandCursor
            self.setCursor(shapes.SizeHorCursor if self.number(link) else clickable)
        elif self._held and (steps := int((moved.x() - moved.y()) / PIXELS_PER_STEP)) != self._steps:
            self._steps = steps
            self._drag.start()
            self._slide(self._held, steps)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._open_editor(self._link_at(event))
