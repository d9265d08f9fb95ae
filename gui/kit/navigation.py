"""A drawing without the mouse or without sight: its focus ring, the keys through its links, and its words."""

from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtCore import QCoreApplication, QPoint, QRectF, Qt, SignalInstance
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QWidget

from losslab.gui.kit.layer import exporting
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.spots import Sketch, Spot, neighbour

Key, _Reason = Qt.Key, Qt.FocusReason
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, 1), Key.Key_Down: (0, -1)}
STRIDES = {Key.Key_N: 1, Key.Key_P: -1}  # next and previous
PICKS = (Key.Key_Return, Key.Key_Enter, Key.Key_Space)
MOST_TOLD = 40  # spots in a summary; the keys reach the rest


class KeyboardNavigation:
    def __init__(self, widget: QWidget, pointed: SignalInstance, picked: SignalInstance) -> None:
        self._widget, self._pointed, self._picked = widget, pointed, picked
        self.describe: Callable[[], str] | None = None  # for a drawing whose own text says too little
        self.place: Callable[[], str] = str  # where the handle is, if no label says so
        self._name_of: Callable[[Any], str] | None = None
        self.link: Hashable = None  # what the keys are on
        self._by_keys = False

    def walk(self, name_of: Callable[[Any], str]) -> None:
        """Let the keys step through the drawing's spots. `name_of` puts a spot's link into words."""
        self._name_of = name_of
        if self._widget.focusPolicy() == Qt.FocusPolicy.NoFocus:
            self._widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def _spots(self, sketch: Sketch | None) -> list[Spot]:
        return sketch.spots() if sketch and self._name_of else []

    def _spot(self, sketch: Sketch | None) -> Spot | None:
        if self.link is None:
            return None
        return next((spot for spot in self._spots(sketch) if spot.link == self.link), None)

    def follow_focus(self, event: QFocusEvent) -> None:
        if event.reason() in (_Reason.PopupFocusReason, _Reason.ActiveWindowFocusReason):
            return  # it will be back
        self._by_keys = event.gotFocus() and event.reason() != _Reason.MouseFocusReason
        if self.link is not None:
            self.link = None
            self._pointed.emit(None)

    def take_key(self, event: QKeyEvent, sketch: Sketch | None, arrows: bool = True) -> bool:
        """Return whether the key was one for the spots. With no `arrows`, those are left to move a handle."""
        key, spots, spot = Key(event.key()), self._spots(sketch), self._spot(sketch)
        self._by_keys = True
        if asks_for_menu(event):
            open_menu(self._widget, spot.box.center().toPoint() if spot else self._widget.rect().center())
        elif spot and key in PICKS:
            self._picked.emit(spot.link)
        elif spots and (key in STRIDES or (arrows and key in ARROWS)):
            if spot is None:
                spot = spots[-1 if key == Key.Key_P else 0]
            elif key in STRIDES:
                spot = spots[(spots.index(spot) + STRIDES[key]) % len(spots)]
            else:
                spot = neighbour(spots, spot, *ARROWS[key])
            self.link = spot.link
            self._pointed.emit(spot.link)
        else:
            return False
        return True

    def shows_focus(self, painter: Painter) -> bool:
        return self._by_keys and self._widget.hasFocus() and not exporting(painter, self._widget)

    def paint_focus(self, sketch: Sketch) -> None:
        """Ring the spot that the keys are on, or else the whole drawing."""
        if self.shows_focus(sketch):
            spot = self._spot(sketch)
            draw_ring(sketch, spot.box & sketch.bounds if spot else sketch.bounds)

    def spot_name(self, sketch: Sketch | None) -> str:
        spot = self._spot(sketch)
        return self._name_of(spot.link) if spot and self._name_of else ""

    def summary(self, sketch: Sketch | None) -> str:
        """Return the drawing's own description, or else the names of its spots."""
        if self.describe:
            return self.describe()
        spots = self._spots(sketch)
        names = [self._name_of(spot.link) for spot in spots[:MOST_TOLD] if self._name_of]
        return lines([*names, and_more(len(spots) - MOST_TOLD)])


def and_more(count: int) -> str:
    return QCoreApplication.translate("KeyboardNavigation", "and {count} more").format(count=f"{count:,}") * (count > 0)


def draw_ring(painter: Painter, box: QRectF) -> None:
    """The pale line inside keeps the ring plain on any picture."""
    unit = painter.theme.scale
    painter.box(
        box.adjusted(2.5 * unit, 2.5 * unit, -2.5 * unit, -2.5 * unit), None, painter.colors.card, 1.01, radius=4
    )
    painter.box(box.adjusted(unit, unit, -unit, -unit), None, painter.colors.accent, 2, radius=5)


def asks_for_menu(event: QKeyEvent) -> bool:
    """Qt itself answers the Menu key, which many keyboards lack."""
    return event.key() == Key.Key_F10 and bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)


def open_menu(widget: QWidget, at: QPoint) -> None:
    QCoreApplication.sendEvent(widget, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, at, widget.mapToGlobal(at)))
