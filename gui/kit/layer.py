"""A part of a drawing that is slow to paint and seldom changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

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
        if self._key_for(painter, widget, subject) == self._key:
            painter.qt.drawPixmap(0, 0, self._pixels)
        else:
            with self.touched_up(painter, widget, subject):
                draw()

    def _key_for(self, painter: Painter, widget: QWidget, subject: object) -> object:
        if exporting(painter, widget):
            return object()
        return subject, painter.theme, painter.bounds, widget.devicePixelRatioF()

    @contextmanager
    def touched_up(self, painter: Painter, widget: QWidget, subject: object) -> Iterator[bool]:
        """Let the painter paint on the kept pixels, and then show them. Yield whether they are blank."""
        screen, key, ratio = painter.qt, self._key_for(painter, widget, subject), widget.devicePixelRatioF()
        blank, self._key = key != self._key, None
        if exporting(painter, widget):
            yield True
            return
        if self._pixels.size() != (size := painter.bounds.size().toSize() * ratio):
            self._pixels = QPixmap(size)
        if blank:
            self._pixels.setDevicePixelRatio(ratio)
            self._pixels.fill(painter.colors.card)
        try:
            with QPainter(self._pixels) as painter.qt:
                painter.qt.setRenderHint(ANTIALIASING)
                yield blank
        finally:
            painter.qt = screen
        self._key = key
        screen.drawPixmap(0, 0, self._pixels)


def exporting(painter: Painter, widget: QWidget) -> bool:
    """A saved picture gets the shapes themselves, as sharp as it can show them."""
    return painter.theme.figure or not painter.on_screen or painter.zoom != widget.devicePixelRatioF()
