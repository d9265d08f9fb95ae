"""A plot that says where the mouse is on it."""

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QMouseEvent

from losslab.gui.kit.plot import Plot


class ProbedPlot(Plot):
    probed = Signal(object)  # the data coordinates under the mouse, or None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        chart, point = self.chart, event.position()
        free = chart and chart.area.contains(point) and not event.buttons() and self._handle_at(point) is None
        self.probed.emit(chart.data_at(point) if chart and free else None)
        super().mouseMoveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.probed.emit(None)
        super().leaveEvent(event)
