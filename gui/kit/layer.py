"""A part of a drawing that is slow to paint and seldom changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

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
        if self._key_for(ink, widget, subject) == self._key:
            ink.painter.drawPixmap(0, 0, self._pixels)
        else:
            with self.touched_up(ink, widget, subject):
                draw()

    def _key_for(self, ink: Ink, widget: QWidget, subject: object) -> object:
        if exporting(ink.painter, widget):
            return object()
        return subject, ink.look, ink.bounds, widget.devicePixelRatioF()

    @contextmanager
    def touched_up(self, ink: Ink, widget: QWidget, subject: object) -> Iterator[bool]:
        """Let the ink paint on the kept pixels, and then show them. Yield whether they are blank."""
        screen, key, ratio = ink.painter, self._key_for(ink, widget, subject), widget.devicePixelRatioF()
        blank, self._key = key != self._key, None
        if exporting(screen, widget):
            yield True
            return
        if self._pixels.size() != (size := ink.bounds.size().toSize() * ratio):
            self._pixels = QPixmap(size)
        if blank:
            self._pixels.setDevicePixelRatio(ratio)
            self._pixels.fill(ink.colors.card)
        try:
            with QPainter(self._pixels) as ink.painter:
                ink.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                yield blank
        finally:
            ink.painter = screen
        self._key = key
        screen.drawPixmap(0, 0, self._pixels)


def exporting(painter: QPainter, widget: QWidget) -> bool:
    """A saved picture gets the shapes themselves, as sharp as it can show them."""
    engine = painter.paintEngine()
    return engine.type() != engine.Type.Raster or painter.deviceTransform().m11() != widget.devicePixelRatioF()
