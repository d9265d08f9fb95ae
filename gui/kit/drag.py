"""A drag with the left button, for any widget: it always ends, and says so once."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent


class Drag:
    """A widget passes on its mouse events, and calls `end` when it is hidden."""

    def __init__(self, dragging: Callable[[bool], object]) -> None:
        self._dragging = dragging
        self._offset: QPointF | None = None  # from the mouse to the point being dragged
        self._started = False

    @property
    def active(self) -> bool:
        return self._offset is not None

    def press(self, event: QMouseEvent, anchor: QPointF | None = None, start: bool = True) -> None:
        """Take hold of `anchor`, or else of the point under the mouse. Until `start`, this may be only a click."""
        if event.button() == Qt.MouseButton.LeftButton:
            self._offset = QPointF() if anchor is None else anchor - event.position()
            if start:
                self.start()

    def start(self) -> None:
        if not self._started:
            self._started = True
            self._dragging(True)

    def move(self, event: QMouseEvent) -> QPointF | None:
        """Return where the anchor has been taken, or None if nothing is held."""
        self.release(event)  # the release may have gone elsewhere
        return None if self._offset is None else event.position() + self._offset

    def release(self, event: QMouseEvent) -> None:
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self.end()

    def end(self) -> None:
        started, self._started, self._offset = self._started, False, None
        if started:
            self._dragging(False)
