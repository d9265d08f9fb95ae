"""A plot of a plane, in which any number of things can be taken hold of, and lines that wander over it."""

from collections.abc import Callable, Hashable
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPen, QResizeEvent

from losslab.core.base.arrays import Floats
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.polygons import polygon_of
from losslab.gui.kit.ranges import Span
from losslab.gui.kit.theme import grown_theme

Grip = tuple[Hashable, QPointF]  # a thing, and the point of it that a drag moves
MOST_TURNS = 6


def paint_lines(chart: Chart, lines: list[Floats], color: QColor, width: float = 1, dashed: bool = False) -> None:
    """Draw lines (points, 2). Labels keep off curves, so a thick line is cut into curves where it turns back."""
    for line in lines:
        turns = np.flatnonzero(np.diff(np.diff(line[:, 0]) > 0)) + 1 if width > 1 and len(line) > 2 else ()
        if width == 1 or len(line) < 2 or len(turns) > MOST_TURNS:
            chart.path(line[:, 0], line[:, 1], color, width, dashed)
            continue
        for start, end in pairwise([0, *turns, len(line) - 1]):
            piece = line[start : end + 1][:: 1 if line[start, 0] <= line[end, 0] else -1]
            chart.curve(piece[:, 0], piece[:, 1], color, width, dashed)


def hairline_pen(painter: Painter, color: QColor) -> None:
    """Draw one pixel of the screen wide, which on a dense screen is many times quicker than any other width."""
    painter.qt.setPen(QPen(color, 0 if painter.on_screen else 1))


def paint_hairlines(chart: Chart, lines: list[Floats], color: QColor) -> None:
    if chart.theme.projected:  # a projector would lose them
        paint_lines(chart, lines, color)
        return
    hairline_pen(chart, color)
    for line in lines:
        chart.qt.drawPolyline(polygon_of(chart.px(line[:, 0]), chart.py(line[:, 1])))


class PlanePlot(Plot):
    grabbed = Signal(object)  # the thing that is about to be dragged
    doubled = Signal(float, float)  # a double click on nothing
    resized = Signal()

    def __init__(self, draw: Callable[[Chart], None], name: str) -> None:
        super().__init__(draw, name)
        self.grid = False
        self.grip_at: Callable[[Chart, QPointF], Grip | None] = lambda chart, point: None
        self.take_key: Callable[[Qt.Key], bool] = lambda key: False

    @property
    def panning(self) -> bool:
        return self._panning

    def squared(self, across: Span, up: Span) -> tuple[Span, Span]:
        """Widen one span so that a unit is as long across as up, and right angles look right."""
        px = grown_theme(self).px
        width = max(10, self.width() - px(34 + self.sideroom))
        height = max(10, self.height() - px(self.headroom + self.footroom + 51))
        unit = max((across[1] - across[0]) / width, (up[1] - up[0]) / height) / 2
        x, y = sum(across) / 2, sum(up) / 2
        return (x - unit * width, x + unit * width), (y - unit * height, y + unit * height)

    def _grip_at(self, point: QPointF) -> Grip | None:
        return self.grip_at(self.chart, point) if self.chart and self.chart.area.contains(point) else None

    def _handle_at(self, point: QPointF) -> QPointF | None:
        return grip[1] if (grip := self._grip_at(point)) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        grip = self._grip_at(event.position())
        super().mousePressEvent(event)
        if grip and event.button() == Qt.MouseButton.LeftButton:
            self.grabbed.emit(grip[0])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._grip_at(point):
            self.mousePressEvent(event)
        elif self.chart and self.chart.area.contains(point) and event.button() == Qt.MouseButton.LeftButton:
            self.doubled.emit(*self.chart.data_at(point))

    def _take_key(self, event: QKeyEvent) -> bool:
        return self.take_key(Qt.Key(event.key())) or super()._take_key(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self.resized.emit()
