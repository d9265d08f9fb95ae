"""A part of a drawing that is slow to paint and seldom changes."""

from collections.abc import Callable

from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from losslab.gui.kit.painter import ANTIALIASING, Painter


class Layer:
    """Keeps the pixels of a background for as long as its subject, size and look stay the same."""

    def __init__(self) -> None:
        self._key: object = None
        self._pixels = QPixmap()

    def paint(self, painter: Painter, widget: QWidget, subject: object, draw: Callable[[], object]) -> None:
        """Cover everything with what `draw` paints with this painter."""
        if exporting(painter, widget):
            draw()
            return
        screen, ratio = painter.qt, widget.devicePixelRatioF()
        if (key := (subject, painter.theme, painter.bounds, ratio)) != self._key:
            self._key = None  # should the drawing fail
            if self._pixels.size() != (size := painter.bounds.size().toSize() * ratio):
                self._pixels = QPixmap(size)
            self._pixels.setDevicePixelRatio(ratio)
            self._pixels.fill(painter.colors.card)
            try:
                with QPainter(self._pixels) as painter.qt:
                    painter.qt.setRenderHint(ANTIALIASING)
                    draw()
            finally:
                painter.qt = screen
            self._key = key
        for box in painter.damaged:  # Qt's quick copy needs a clip of one rectangle
            screen.setClipRect(box)
            screen.drawPixmap(0, 0, self._pixels)
            screen.setClipping(False)
        if not painter.damaged:
            screen.drawPixmap(0, 0, self._pixels)


def exporting(painter: Painter, widget: QWidget) -> bool:
    """A saved picture gets the shapes themselves, as sharp as it can show them."""
    return painter.theme.figure or not painter.on_screen or painter.zoom != widget.devicePixelRatioF()
