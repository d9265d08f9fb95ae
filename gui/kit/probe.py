"""A plot that says where the mouse is on it. Alt and the arrow keys stand in for the mouse."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent

from losslab.gui.kit.navigation import ARROWS
from losslab.gui.kit.plot import Plot

STEPS = 40  # key presses from one side to the other


class ProbedPlot(Plot):
    probed = Signal(object)  # the data coordinates under the mouse, or None
    _probe: tuple[float, float] | None = None  # where the keys have taken it

    def _take_key(self, event: QKeyEvent) -> bool:
        arrow = ARROWS.get(Qt.Key(event.key()))
        if not (arrow and self.chart and event.modifiers() & Qt.KeyboardModifier.AltModifier):
            if arrow:
                self._drop_probe()
            return super()._take_key(event)
        x, y = (
            min(max(at + way * (high - low) / STEPS, low), high)
            for at, way, (low, high) in zip(self._probe or self._focal_point(), arrow, self.spans, strict=True)
        )
        self._probe = x, y
        self.probed.emit(self._probe)
        return True

    def _drop_probe(self) -> None:
        if self._probe:
            self._probe = None
            self.probed.emit(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._drop_probe()
        super().focusOutEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        chart, point = self.chart, event.position()
        free = chart and chart.area.contains(point) and not event.buttons() and self._handle_at(point) is None
        self.probed.emit(chart.data_at(point) if chart and free else None)
        super().mouseMoveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.probed.emit(None)
        super().leaveEvent(event)
