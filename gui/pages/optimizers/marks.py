"""What the page's pictures have in common: a map of the loss, dots and bold arrows."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Generic, TypeVar

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from losslab.core.base.arrays import Floats
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.layer import Layer
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.polygons import polygon_of

Point = tuple[float, float]
Backdrop = TypeVar("Backdrop")


class BackdropPlot(Plot, Generic[Backdrop]):
    """A plot whose marks move over something that stays put, and so is kept in the same pixels as the axes."""

    def __init__(self, draw: Callable[[Chart], None], name: str, paint: Callable[[Chart, Backdrop], None]) -> None:
        super().__init__(draw, name)
        self.grid = False
        self._paint_backdrop = paint
        self.backdrop: Backdrop | None = None

    def set_backdrop(self, backdrop: Backdrop | None) -> None:
        if backdrop is not self.backdrop:
            self.backdrop, self._axes = backdrop, Layer()

    def _draw_axes(self, chart: Chart, up: list[tuple[float, str]]) -> None:
        super()._draw_axes(chart, up)
        if self.backdrop is not None:
            chart.qt.setClipRect(chart.area)
            self._paint_backdrop(chart, self.backdrop)


def paint_map(chart: Chart, relief: Relief) -> None:
    relief.shade(chart)
    relief.trace(chart, chart.colors.card, labelled=False)


def paint_dots(chart: Chart, points: Floats, radius: float, color: QColor) -> None:
    """Draw many dots alike. In pixels, one is drawn and stamped, which is several times quicker."""
    xs, ys = chart.px(points[:, 0]), chart.py(points[:, 1])
    if not chart.on_screen:
        for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
            chart.disc(x, y, radius, color)
        return
    stamp = _disc(radius * chart.theme.scale, color.rgba(), chart.qt.deviceTransform().m11())
    half = stamp.deviceIndependentSize().width() / 2
    for corner in polygon_of(xs - half, ys - half).toList():
        chart.qt.drawImage(corner, stamp)


@lru_cache(maxsize=64)
def _disc(radius: float, rgba: int, zoom: float) -> QImage:
    side = math.ceil(2 * radius * zoom) + 2
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as qt:
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        qt.setPen(Qt.PenStyle.NoPen)
        qt.setBrush(QColor.fromRgba(rgba))
        qt.drawEllipse(QPointF(side / 2, side / 2), radius * zoom, radius * zoom)
    image.setDevicePixelRatio(zoom)
    return image


def paint_hairline(chart: Chart, points: Floats, color: QColor) -> None:
    """Draw a line one pixel of the screen wide. On a dense screen anything wider is many times slower."""
    if chart.theme.projected or not chart.on_screen:
        chart.path(points[:, 0], points[:, 1], color)
    else:
        chart.qt.setPen(QPen(color, 0))
        chart.qt.drawPolyline(polygon_of(chart.px(points[:, 0]), chart.py(points[:, 1])))


def paint_arrow(chart: Chart, start: Point, end: Point, color: QColor, width: float, short_by: float = 0) -> None:
    """Draw an arrow that stops some unscaled pixels before its end. If too little is left, it has no head."""
    tail, tip = (QPointF(chart.px(x), chart.py(y)) for x, y in (start, end))
    length, head = math.hypot((tip - tail).x(), (tip - tail).y()), 6 + 2.5 * width
    if length > chart.theme.px(head + short_by):
        tip = chart.arrowhead(tip - (tip - tail) * (chart.theme.px(short_by) / length), tail, color, head)
    chart.keep_clear_along(tail, tip)
    chart.keep_clear_along(tip, tail)
    chart.line(tail.x(), tail.y(), tip.x(), tip.y(), color, width)
