"""Widgets that are painted afresh from the latest result, with no items to keep in step."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QColor,
    QFocusEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from losslab.gui.kit.drag import Drag
from losslab.gui.kit.exceptions import reported
from losslab.gui.kit.instructions import facts_of
from losslab.gui.kit.navigation import KeyboardNavigation
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.spoken import Spoken, announce, listed
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import Theme, Type, grown_theme, theme_of, type_of

PLAIN_WIDTH, FIGURE_WIDTH = 440, 700  # pixels: in a wider canvas the type may grow


class Canvas(QWidget, Spoken):
    """To make a mark draggable, call `sketch.handle(x, y)` while drawing it, and connect `dragged`."""

    dragging = Signal(bool)
    dragged = Signal(int, float, float)  # a handle, counted in the order of drawing, and where it was taken, in pixels
    pointed = Signal(object)  # the link under the mouse or the keys, or None
    picked = Signal(object)  # the link that was clicked or entered

    def __init__(self, draw: Callable[[Sketch], None], height: float = 0, least: float = 0) -> None:
        """`height`, in unscaled pixels, fixes the height, unless it may shrink to `least`."""
        super().__init__()
        self._draw, self._height, self._least = draw, height, least
        self.grows = False  # whether its type and marks grow with it, as a plot's do
        self.painter: Sketch | None = None  # what was painted last
        self.navigation = KeyboardNavigation(self, self.pointed, self.picked)
        self._drag, self._held_handle = Drag(self.dragging.emit), 0
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Expanding, policy.Maximum if least else policy.Fixed if height else policy.Expanding)

    @property
    def written(self) -> list[str]:
        """The text on show."""
        return self.painter.written if self.painter else []

    def sizeHint(self) -> QSize:
        return QSize(0, theme_of(self).px(self._height))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, theme_of(self).px(self._least))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.FontChange):
            self.updateGeometry()
        super().changeEvent(event)

    def drawing_theme(self) -> Theme:
        theme = theme_of(self)
        return grown_theme(self, FIGURE_WIDTH if theme.figure else PLAIN_WIDTH) if self.grows else theme

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self.drawing_theme()
        with QPainter(self) as qt, reported():
            qt.fillRect(self.rect(), theme.colors.card)
            self.painter = Sketch(qt, theme, QRectF(self.rect()))
            self._draw(self.painter)
            self._paint_focus(self.painter)

    def _paint_focus(self, painter: Sketch) -> None:
        self.navigation.paint_focus(painter)

    def _fresh_painter(self) -> Sketch | None:
        """The scene may have changed since the last frame."""
        if self.isVisible() and not self.paintingActive():
            self.grab()
        return self.painter

    def spoken_value(self) -> str:
        return "" if self.navigation.link is None else self.navigation.spot_name(self._fresh_painter())

    def spoken_summary(self) -> str:
        return (self.navigation.summary(self._fresh_painter()) or listed(self.written)) if self.isVisible() else ""

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.navigation.follow_focus(event)
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.navigation.follow_focus(event)
        super().focusOutEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.navigation.take_key(event, self.painter))
        self.update()  # any key shows the focus
        if event.isAccepted():
            announce(self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.painter and (handle := self.painter.handle_at(event.position())) is not None:
            self._held_handle = handle
            self._drag.press(event, self.painter.handles[handle][1])
        elif self.painter and (link := self.painter.link_at(event.position())) is not None:
            self.picked.emit(link)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (point := self._drag.move(event)) is not None:
            self.dragged.emit(self._held_handle, point.x(), point.y())
            return
        if self.painter and self.painter.handles:
            on_handle = self.painter.handle_at(event.position()) is not None
            self.setCursor(Qt.CursorShape.OpenHandCursor if on_handle else Qt.CursorShape.ArrowCursor)
        self.pointed.emit(self.painter.link_at(event.position()) if self.painter else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag.release(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._drag.end()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)


class Note(Canvas):
    """A sentence that may change every frame. It gains lines when it must, but never jumps back."""

    spoken_role = QAccessible.Role.StaticText

    def __init__(self, text: str = "", lines: int = 1) -> None:
        super().__init__(self._write, height=1)
        self.text = ""
        self._strong = self._large = self._put_away = False
        self._color: QColor | None = None
        self._lines = self._least_lines = lines
        self.say(text)

    def say(self, text: str, color: QColor | None = None, strong: bool = False) -> None:
        if (text, color, strong) != (self.text, self._color, self._strong):
            self.text, self._color, self._strong = text, color, strong
            if not self._put_away:  # most headlines are, and breaking lines is slow
                self._make_room(self._lines)
                self.update()

    def setVisible(self, visible: bool) -> None:
        if visible and self._put_away:
            self._make_room(self._lines)
        self._put_away = not visible
        super().setVisible(visible)

    def spoken_name(self) -> str:
        return self.text

    def spoken_summary(self) -> str:
        return ""

    def shrink(self) -> None:
        self._make_room(self._least_lines)

    def sizeHint(self) -> QSize:
        return QSize(0, self._lines * self._pitch(theme_of(self)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._make_room(self._least_lines)

    def _make_room(self, at_least: int) -> None:
        lines = max(at_least, min(4, len(self._wrapped())))
        if lines != self._lines:
            self._lines = lines
            self.updateGeometry()

    def _wrapped(self) -> list[str]:
        theme = theme_of(self)
        return self._type(theme).wrapped(facts_of(self.text) if theme.figure else self.text, self.width())

    def _type(self, theme: Theme) -> Type:
        bold, plain = (theme.large_bold, theme.large) if self._large else (theme.small_bold, theme.small)
        return bold if self._strong else plain

    def _pitch(self, theme: Theme) -> int:
        return theme.px(22 if self._large else 16)

    def enlarge(self, large: bool) -> None:
        if large != self._large:
            self._large = large
            self.shrink()
            self.updateGeometry()

    def _write(self, painter: Painter) -> None:
        type_ = self._type(painter.theme)
        lines = self._wrapped()
        if len(lines) > self._lines:
            lines[self._lines - 1] = lines[self._lines - 1][:-4] + " …"
        for row, line in enumerate(lines[: self._lines]):
            painter.text(
                0, (row + 0.5) * self._pitch(painter.theme), line, type_, self._color or self._usual_color(painter)
            )

    def _usual_color(self, painter: Painter) -> QColor:
        return painter.colors.muted


class Headline(Note):
    """The sentence that says what has happened. It is set a little smaller before it takes a second line."""

    def _type(self, theme: Theme) -> Type:
        full = type_of(theme.px(21), True)
        fitting = int(full.pixels * self.width() / max(1.0, full.width(self.text)))
        return type_of(min(full.pixels, max(theme.px(17), fitting)), True)

    def _pitch(self, theme: Theme) -> int:
        return theme.px(27)

    def _usual_color(self, painter: Painter) -> QColor:
        return painter.colors.text
