"""Drawing each hinge as a tether from a point to its margin."""

import math

from PySide6.QtCore import QPointF

from losslab.core.analysis.classifier.tethers import Tethers
from losslab.core.base.arrays import Floats, Ints
from losslab.gui.kit.chart import Chart

STUB = 26  # unscaled pixels of the margin, on each side of a tether's end


def paint_tethers(chart: Chart, tethers: Tethers, places: Floats, labels: Ints) -> None:
    """Each ends on a short piece of the margin, in the colour of the point's class."""
    for example, (x, y) in zip(tethers.examples.tolist(), tethers.ends.tolist(), strict=True):
        x0, y0 = places[example].tolist()
        start, end = QPointF(chart.px(x0), chart.py(y0)), QPointF(chart.px(x), chart.py(y))
        along = QPointF(chart.px(x - (y - y0)), chart.py(y + (x - x0))) - end  # square to it in the data's units
        along *= chart.theme.px(STUB) / (math.hypot(along.x(), along.y()) or 1)
        chart.pen(chart.colors.of(int(labels[example])), 1.6, dashed=True)
        chart.qt.drawLine(end - along, end + along)
        chart.line(start.x(), start.y(), end.x(), end.y(), chart.colors.alarm, 2.6)
        chart.disc(end.x(), end.y(), 3, chart.colors.alarm)
        chart.keep_clear_along(end, start)
