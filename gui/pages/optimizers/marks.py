"""What the page's pictures have in common: a map of the loss, dots and bold arrows."""

import math

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QWidget

from losslab.core.base.arrays import Floats
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.layer import Layer
from losslab.gui.kit.polygons import polygon_of

Point = tuple[float, float]


class MapLayer:
    """A map is slow to paint and stays put while things move over it."""

    def __init__(self, plot: QWidget) -> None:
        self._plot, self._layer = plot, Layer()

    def paint(self, chart: Chart, relief: Relief) -> None:
        def draw() -> None:
            relief.shade(chart)
            relief.trace(chart, chart.colors.card, labelled=False)

        chart.qt.setClipRect(chart.area.toAlignedRect())
        self._layer.paint(chart, self._plot, (relief, chart.area, chart.x_span, chart.y_span), draw)


def paint_dots(chart: Chart, points: Floats, radius: float, color: QColor) -> None:
    chart.qt.setPen(QPen(color, 2 * radius * chart.theme.scale, c=Qt.PenCapStyle.RoundCap))
    if len(points):
        chart.qt.drawPoints(polygon_of(chart.px(points[:, 0]), chart.py(points[:, 1])))


def paint_arrow(chart: Chart, start: Point, end: Point, color: QColor, width: float, short_by: float = 0) -> None:
    """Draw an arrow that stops some unscaled pixels before its end. If too little is left, it has no head."""
    tail, tip = (QPointF(chart.px(x), chart.py(y)) for x, y in (start, end))
    length, head = math.hypot((tip - tail).x(), (tip - tail).y()), 6 + 2.5 * width
    if length > chart.theme.px(head + short_by):
        tip = chart.arrowhead(tip - (tip - tail) * (chart.theme.px(short_by) / length), tail, color, head)
    chart.line(tail.x(), tail.y(), tip.x(), tip.y(), color, width)
