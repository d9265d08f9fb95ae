"""A canvas that is turned and tilted by dragging it, or with the arrow keys.

A handle on it is dragged as on any canvas, or moved with Shift and the arrow keys.
"""

from collections.abc import Callable

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.navigation import ARROWS
from losslab.gui.kit.spoken import announce
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import theme_of

DEGREES_PER_PIXEL = 0.5
DEGREES_PER_KEY = 5


class OrbitView(Canvas):
    turned = Signal(float, float)  # degrees further round, and further above
    nudged = Signal(int, int)  # steps across and up, for the handle
    refit = Signal()

    def __init__(self, draw: Callable[[Sketch], None], name: str) -> None:
        super().__init__(draw)
        self._last = QPointF()
        self.holds_handle = False  # whether the last press was on one
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def _on_handle(self, event: QMouseEvent) -> bool:
        return self.painter is not None and self.painter.handle_at(event.position()) is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._drag.active:
            return
        self._last, self.holds_handle = event.position(), self._on_handle(event)
        if self.holds_handle:
            super().mousePressEvent(event)
        else:
            self._drag.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (point := self._drag.move(event)) is None:
            self.setCursor(Qt.CursorShape.SizeAllCursor if self._on_handle(event) else Qt.CursorShape.OpenHandCursor)
        elif self.holds_handle:
            self.dragged.emit(self._held_handle, point.x(), point.y())
        else:
            shift = (point - self._last) * (DEGREES_PER_PIXEL / theme_of(self).scale)
            self._last = point
            self.turned.emit(-shift.x(), shift.y())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._on_handle(event):
            self.mousePressEvent(event)
        else:
            self.refit.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        arrow = ARROWS.get(Qt.Key(event.key()))
        if arrow and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.nudged.emit(*arrow)
            announce(self)
        elif arrow:
            self.turned.emit(-DEGREES_PER_KEY * arrow[0], -DEGREES_PER_KEY * arrow[1])
        elif event.key() == Qt.Key.Key_Home:
            self.refit.emit()
        else:
            return
        event.accept()
