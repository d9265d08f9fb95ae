"""Many labelled points at once: the shape and outline of one class, filled with the colour of another.

If the two differ the point is struck through, so that colour does not stand alone.
"""

import math
from functools import lru_cache

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from losslab.core.base.arrays import Flags, Floats, Ints
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.shapes import shape_of
from losslab.gui.kit.stamps import stamp_of
from losslab.gui.kit.theme import Theme, blend, faded

HALO = 1.9  # times the radius


def radius_for(count: int) -> float:
    return 7.5 if count <= 40 else 5.0 if count <= 400 else 3.5


def stamp(qt: QPainter, theme: Theme, at: QPointF, label: int, fill: int, ringed: bool, radius: float) -> None:
    colors, size = theme.colors, radius * theme.scale
    if ringed:
        qt.setPen(QPen(faded(colors.text, 0.75), size / 6))
        qt.setBrush(faded(colors.glow, 0.8))
        qt.drawEllipse(at, HALO * size, HALO * size)
    qt.setPen(QPen(colors.of(label), size / 2.5, j=Qt.PenJoinStyle.RoundJoin))
    qt.setBrush(blend(colors.of(fill), colors.card, 0.62))
    qt.drawPolygon(shape_of(label, size).translated(at))
    if label != fill:
        qt.setPen(QPen(colors.text, size / 4.5, c=Qt.PenCapStyle.RoundCap))
        qt.drawLine(at + QPointF(-size, size), at + QPointF(size, -size))


@lru_cache(maxsize=4)
def _sprites(theme: Theme, classes: int, radius: float, ratio: float) -> QPixmap:
    """Return every kind of point in square cells: a row for each label, and a column for each fill, then ringed."""
    half = math.ceil((HALO + 0.1) * radius * theme.scale * ratio)
    pixels = QPixmap(4 * half * classes, 2 * half * classes)
    pixels.fill(Qt.GlobalColor.transparent)
    with QPainter(pixels) as qt:
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        qt.scale(ratio, ratio)
        for label, column in np.ndindex(classes, 2 * classes):
            at = QPointF(2 * column + 1, 2 * label + 1) * (half / ratio)
            stamp(qt, theme, at, label, column % classes, column >= classes, radius)
    return pixels


def scatter(chart: Chart, places: Floats, labels: Ints, fills: Ints, ringed: Flags, classes: int) -> None:
    """Copying small pictures is many times quicker than drawing shapes, but SVG and PDF get the shapes."""
    qt, radius, ratio = chart.qt, radius_for(len(places)), chart.qt.deviceTransform().m11()
    order = np.argsort(~ringed, kind="stable")  # rings first, so that they hide no point
    xs, ys = chart.px(places[order, 0]), chart.py(places[order, 1])
    labels, fills, ringed = labels[order], fills[order], ringed[order]
    if not chart.on_screen:
        for x, y, label, fill, ring in zip(xs, ys, labels.tolist(), fills.tolist(), ringed, strict=True):
            stamp(qt, chart.theme, QPointF(x, y), label, fill, ring, radius)
        return
    sprites = _sprites(chart.theme, classes, radius, ratio)
    _copy_cells(qt, sprites, sprites.height() // classes, xs, ys, labels, fills + classes * ringed)


def paint_dots(chart: Chart, places: Floats, radius: float, color: QColor) -> None:
    """Draw many plain dots alike."""
    xs, ys = chart.px(places[:, 0]), chart.py(places[:, 1])
    if not chart.on_screen:
        for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
            chart.disc(x, y, radius, color)
    elif len(places):
        sprite = _dot(chart.theme, radius, color.rgba(), chart.qt.deviceTransform().m11())
        _copy_cells(chart.qt, sprite, sprite.height(), xs, ys)


@lru_cache(maxsize=64)
def _dot(theme: Theme, radius: float, rgba: int, ratio: float) -> QPixmap:
    half = math.ceil(radius * theme.scale * ratio) + 1

    def draw(qt: QPainter) -> None:
        Painter(qt, theme, QRectF()).disc(half, half, radius * ratio, QColor.fromRgba(rgba))

    return QPixmap.fromImage(stamp_of(2 * half, 2 * half, 1, draw))


def _copy_cells(
    qt: QPainter, sprites: QPixmap, side: int, xs: Floats, ys: Floats, rows: Ints | int = 0, columns: Ints | int = 0
) -> None:
    """Centre a square cell of the sprites on each point, pixel for pixel."""
    copies, ratio = PrimitiveArray(QPainter.PixmapFragment, 10), qt.deviceTransform().m11()
    copies.resize(len(xs))
    table = copies.ndarray()
    table[:, 0], table[:, 1] = np.rint(xs * ratio) / ratio, np.rint(ys * ratio) / ratio
    table[:, 2], table[:, 3] = side * columns, side * rows
    table[:, 4:] = side, side, 1 / ratio, 1 / ratio, 0, 1
    qt.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    qt.drawPixmapFragments(*copies.drawargs(), sprites)  # type: ignore[call-arg]
