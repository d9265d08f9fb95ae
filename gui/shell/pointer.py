"""What a presenter lays over the window: a large pointer with its rings, and a blank screen."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from losslab.gui.kit.theme import faded, theme_of

SPOT, RING, STROKE = 20, 36, 5  # unscaled pixels: the radius of the pointer and of a click's ring, and their line
CLICK = 8  # a drag that stays within this is a click


class Pointer(QWidget):
    """While it is on it takes the mouse, so nothing beneath is edited. Off and with no rings, it is hidden."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.on = False
        self.rings: list[QPainterPath] = []
        self._drawing = False
        self._at: QPointF | None = None
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.hide()

    def switch(self, on: bool) -> None:
        self.on, self._drawing = on, False
        self._at = QPointF(self.mapFromGlobal(self.cursor().pos())) if on else None
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not on)
        self._show()

    def clear(self) -> None:
        if self.rings:
            self.rings, self._drawing = [], False
            self._show()

    def step_back(self) -> bool:
        """What Escape does. Return whether there was anything to put away."""
        anything = self.isVisible()
        self.clear()
        self.switch(False)
        return anything

    def _show(self) -> None:
        self.setVisible(self.on or bool(self.rings))
        self.raise_()
        self.update()

    def _move_to(self, point: QPointF | None) -> None:
        """Repaint only round the two places, since the plots beneath are painted again too."""
        places = [QRectF(each.x(), each.y(), 1, 1) for each in (self._at, point) if each is not None]
        self._at, reach = point, theme_of(self).px(SPOT + 2 * STROKE)
        if places:
            self.update(places[0].united(places[-1]).adjusted(-reach, -reach, reach, reach).toAlignedRect())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drawing = True
            self.rings.append(QPainterPath(event.position()))
            self._move_to(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drawing:
            self.rings[-1].lineTo(event.position())
        self._move_to(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drawing and event.button() == Qt.MouseButton.LeftButton:
            px, extent, self._drawing = theme_of(self).px, self.rings[-1].boundingRect(), False
            if max(extent.width(), extent.height()) < px(CLICK):
                self.rings[-1] = QPainterPath()
                self.rings[-1].addEllipse(event.position(), px(RING), px(RING))
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._move_to(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = theme_of(self)
        px, colors = theme.px, theme.colors
        with QPainter(self) as qt:
            qt.setRenderHint(QPainter.RenderHint.Antialiasing)
            for color, width in ((colors.card, STROKE + 3), (colors.alarm, STROKE)):  # the rim shows on any colour
                qt.setPen(QPen(color, px(width), c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
                for ring in self.rings:
                    qt.drawPath(ring)
            if self._at is not None:
                qt.setBrush(faded(colors.alarm, 0.25))
                qt.drawEllipse(self._at, px(SPOT), px(SPOT))
                qt.drawPoint(self._at)


class Blank(QWidget):
    """A black screen, which turns the room's eyes to the speaker."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.hide()

    def switch(self) -> None:
        self.setVisible(self.isHidden())
        self.raise_()

    def step_back(self) -> bool:
        """Bring the picture back, and return whether it was away."""
        was_blank = self.isVisible()
        self.hide()
        return was_blank

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qt:
            qt.fillRect(self.rect(), QColor("black"))
