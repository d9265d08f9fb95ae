"""A number with a slider to drag and a field to type in. The field may go beyond the slider's ends."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAccessible, QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QWidget

from losslab.core.base import numerals
from losslab.core.base.messages import Refusal
from losslab.gui.kit.controls import caption
from losslab.gui.kit.drag import Drag
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.spoken import Spoken, announce, lines
from losslab.gui.kit.theme import theme_of


@dataclass(frozen=True)
class Scale:
    """The stops of a slider: evenly spaced, or with no `step` evenly spaced in the logarithm."""

    low: float
    high: float
    step: float | None = None

    @property
    def stops(self) -> int:
        return round(self.position(self.high))

    def position(self, value: float) -> float:
        return self._unbounded(min(max(value, self.low), self.high))

    def _unbounded(self, value: float) -> float:
        return (value - self.low) / self.step if self.step else 10 * (math.log10(value) - math.log10(self.low))

    def value(self, stop: int) -> float:
        if self.step:
            return round(self.low + stop * self.step, 10)
        return numerals.rounded(self.low * 10 ** min(stop / 10, 300), 2)

    def sweep(self, count: int, ends: tuple[float, float] | None = None) -> list[float]:
        """Return values that go evenly from one end to the other, as the handle would."""
        start, end = ends or (self.low, self.high)
        if self.step:
            values = np.linspace(start, end, count).tolist()
            return [round(value) if self.step >= 1 else numerals.rounded(value, 3) for value in values]
        if min(start, end) <= 0:
            raise Refusal("This slider is logarithmic, so both ends of its sweep must be above 0.")
        return [numerals.rounded(value, 3) for value in np.geomspace(start, end, count).tolist()]

    def nudged(self, value: float, stops: int) -> float:
        """Return the value some stops on, even beyond the ends."""
        if self.step:
            return numerals.stepped(value, self.step, stops)
        return self.value(round(self._unbounded(value or self.low)) + stops)


class FineScale(Scale):
    """Forty stops to a power of ten, since a few per cent of a step size can part a zigzag from a blow-up."""

    def _unbounded(self, value: float) -> float:
        return 4 * super()._unbounded(value)

    def value(self, stop: int) -> float:
        return numerals.rounded(self.low * 10 ** min(stop / 40, 200), 3)


class Slider(QSlider, Spoken):
    spoken_role = QAccessible.Role.Slider

    def __init__(self, name: str, stops: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.mark: float | None = None  # the track is dark up to here
        self.reading = ""  # the number that it stands for: its own value only counts stops
        self._drag = Drag(self.setSliderDown)
        self.setAccessibleName(name)
        self.setRange(0, stops)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def sizeHint(self) -> QSize:
        return QSize(theme_of(self).px(50), theme_of(self).px(24))

    def spoken_value(self) -> str:
        return self.reading

    def spoken_summary(self) -> str:
        return lines([self.reading, self.toolTip()])  # on Linux, a reader is given no value

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.setSingleStep(10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        super().keyPressEvent(event)
        self.setSingleStep(1)
        if event.isAccepted():
            announce(self)

    def x_of(self, stop: float) -> float:
        inset = theme_of(self).px(10)
        return inset + (self.width() - 2 * inset) * stop / max(1, self.maximum())

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = theme_of(self)
        colors, middle, half = theme.colors, self.height() / 2, theme.px(2)
        with QPainter(self) as qt:
            qt.fillRect(self.rect(), colors.card)
            painter = Painter(qt, theme, QRectF(self.rect()))
            track = QRectF(self.x_of(0), middle - half, self.x_of(self.maximum()) - self.x_of(0), 2 * half)
            painter.box(track.adjusted(0, half / 2, 0, -half / 2), colors.outline, radius=1)
            if self.mark is not None:
                track.setRight(self.x_of(self.mark))
                painter.box(track, colors.text, radius=2)
                painter.line(track.right(), middle - 3 * half, track.right(), middle + 3 * half, colors.text, 2)
            x = self.x_of(self.value())
            if self.hasFocus():
                painter.disc(x, middle, 10, colors.accent)
                painter.disc(x, middle, 8, colors.card)
            painter.disc(x, middle, 6.5, colors.accent if self.isEnabled() else colors.muted)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag.press(event)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (point := self._drag.move(event)) is not None:
            share = (point.x() - self.x_of(0)) / max(1.0, self.x_of(self.maximum()) - self.x_of(0))
            self.setValue(round(share * self.maximum()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag.release(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._drag.end()  # what it was setting may be gone

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()  # the user is scrolling past


class Setting(QWidget):
    dragging = Signal(bool)

    def __init__(
        self,
        name: str,
        scale: Scale,
        change: Callable[[float], None],
        label: str | None = None,
        prefix: str = "",
    ) -> None:
        super().__init__()
        self._scale, self._change, self._prefix = scale, change, prefix
        self.caption = caption(name if label is None else label)
        self.slider = Slider(name, scale.stops)
        self.field = NumberField(name, change)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        row.addWidget(self.caption)
        row.addWidget(self.slider, 1)
        row.addWidget(self.field)
        self.slider.valueChanged.connect(lambda stop: self._slide(self._scale.value(stop)))
        self.slider.sliderPressed.connect(lambda: self.dragging.emit(True))
        self.slider.sliderReleased.connect(lambda: self.dragging.emit(False))
        self.field.nudged.connect(lambda stops: self._slide(self._scale.nudged(self._value or 0.0, stops)))
        self._value: float | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # or each new number repaints all that lies behind it

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qt:
            qt.fillRect(event.rect(), theme_of(self).colors.card)

    def _slide(self, value: float) -> None:
        with suppress(Refusal):  # the slider just stays where it was
            self._change(value)
        self._place_slider()

    @property
    def name(self) -> str:
        return self.slider.accessibleName()

    @property
    def scale(self) -> Scale:
        return self._scale

    def sweep_to(self, value: float) -> None:
        """Set the number as typing it would, or the nearest whole number if it takes no other."""
        try:
            self._change(value)
        except Refusal:
            if self._scale.low < 1 or value == round(value):
                raise
            self._change(value := round(value))
        if not self.isVisible():  # its panel is not following the scene
            self.show_value(value)

    def rescale(self, scale: Scale) -> None:
        if scale != self._scale:
            self._scale = scale
            self._place_slider()

    def show_value(self, value: float) -> None:
        if value != self._value:
            self._value = value
            self.slider.reading = self._prefix + numerals.brief(value)
            self.field.show_number(self.slider.reading)
            self._place_slider()

    def _place_slider(self) -> None:
        self.slider.blockSignals(True)
        self.slider.setMaximum(self._scale.stops)
        self.slider.setValue(round(self._scale.position(self._value or 0.0)))
        self.slider.blockSignals(False)

    def show_mark(self, value: float | None) -> None:
        mark = None if value is None else self._scale.position(value)
        if mark != self.slider.mark:
            self.slider.mark = mark
            self.slider.update()
