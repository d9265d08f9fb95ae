"""A canvas that is turned and tilted by dragging it, or with the arrow keys."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.theme import theme_of

DEGREES_PER_PIXEL = 0.5
_ARROWS = {Qt.Key.Key_Left: (5, 0), Qt.Key.Key_Right: (-5, 0), Qt.Key.Key_Up: (0, -5), Qt.Key.Key_Down: (0, 5)}


class OrbitView(Canvas):
    turned = Signal(float, float)  # degrees further round, and further above
    refit = Signal()

    def __init__(self, draw: Callable[[Painter], None], name: str) -> None:
        super().__init__(draw)
        self._last = QPointF()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = event.position()
        self._drag.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (point := self._drag.move(event)) is not None:
            shift = (point - self._last) * (DEGREES_PER_PIXEL / theme_of(self).scale)
            self._last = point
            self.turned.emit(-shift.x(), shift.y())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.refit.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if arrow := _ARROWS.get(Qt.Key(event.key())):
            self.turned.emit(*arrow)
        elif event.key() == Qt.Key.Key_Home:
            self.refit.emit()
        else:
            return
        event.accept()
