"""A part of a drawing that is slow to paint and seldom changes."""

from collections.abc import Callable

from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from losslab.gui.kit.ink import Ink


class Layer:
    """Keeps the pixels of a background for as long as its subject, size and look stay the same."""

    def __init__(self) -> None:
        self._key: object = None
        self._pixels = QPixmap()

    def paint(self, ink: Ink, widget: QWidget, subject: object, draw: Callable[[], None]) -> None:
        """Cover everything with what `draw` paints with this ink."""
        screen = ink.painter
        if exporting(screen, widget):
            draw()
            return
        ratio = widget.devicePixelRatioF()
        if (key := (subject, ink.look, ink.bounds, ratio)) != self._key:
            self._key, self._pixels = key, QPixmap(ink.bounds.size().toSize() * ratio)
            self._pixels.setDevicePixelRatio(ratio)
            self._pixels.fill(ink.colors.card)
            with QPainter(self._pixels) as ink.painter:
                ink.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                draw()
            ink.painter = screen
        screen.drawPixmap(0, 0, self._pixels)


def exporting(painter: QPainter, widget: QWidget) -> bool:
    """A saved picture gets the shapes themselves, as sharp as it can show them."""
    engine = painter.paintEngine()
    return engine.type() != engine.Type.Raster or painter.deviceTransform().m11() != widget.devicePixelRatioF()
