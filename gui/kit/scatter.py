"""Many labelled points at once: the shape and outline of one class, filled with the colour of another.

If the two differ the point is struck through, so that colour does not stand alone.
"""

import math
from functools import lru_cache

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen, QPixmap

from losslab.core.base.arrays import Flags, Floats, Ints
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.look import Look, blend, faded
from losslab.gui.kit.shapes import shape_of

HALO = 1.9  # times the radius


def radius_for(count: int) -> float:
    return 7.5 if count <= 40 else 5.0 if count <= 400 else 3.5


def stamp(painter: QPainter, look: Look, at: QPointF, label: int, fill: int, ringed: bool, radius: float) -> None:
    colors, size = look.colors, radius * look.scale
    if ringed:
        painter.setPen(QPen(faded(colors.text, 0.75), size / 6))
        painter.setBrush(faded(colors.glow, 0.8))
        painter.drawEllipse(at, HALO * size, HALO * size)
    painter.setPen(QPen(colors.of(label), size / 2.5, j=Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(blend(colors.of(fill), colors.card, 0.62))
    painter.drawPolygon(shape_of(label, size).translated(at))
    if label != fill:
        painter.setPen(QPen(colors.text, size / 4.5, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(at + QPointF(-size, size), at + QPointF(size, -size))


@lru_cache(maxsize=4)
def _sprites(look: Look, classes: int, radius: float, ratio: float) -> QPixmap:
    """Return every kind of point in square cells: a row for each label, and a column for each fill, then ringed."""
    half = math.ceil((HALO + 0.1) * radius * look.scale * ratio)
    pixels = QPixmap(4 * half * classes, 2 * half * classes)
    pixels.fill(Qt.GlobalColor.transparent)
    with QPainter(pixels) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(ratio, ratio)
        for label, column in np.ndindex(classes, 2 * classes):
            at = QPointF(2 * column + 1, 2 * label + 1) * (half / ratio)
            stamp(painter, look, at, label, column % classes, column >= classes, radius)
    return pixels


def scatter(chart: Chart, places: Floats, labels: Ints, fills: Ints, ringed: Flags, classes: int) -> None:
    """Copying small pictures is many times quicker than drawing shapes, but SVG and PDF get the shapes."""
    painter, radius, ratio = chart.painter, radius_for(len(places)), chart.painter.deviceTransform().m11()
    order = np.argsort(~ringed, kind="stable")  # rings first, so that they hide no point
    xs, ys = chart.px(places[order, 0]), chart.py(places[order, 1])
    labels, fills, ringed = labels[order], fills[order], ringed[order]
    if not chart.on_screen:
        for x, y, label, fill, ring in zip(xs, ys, labels.tolist(), fills.tolist(), ringed, strict=True):
            stamp(painter, chart.look, QPointF(x, y), label, fill, ring, radius)
        return
    sprites, copies = _sprites(chart.look, classes, radius, ratio), PrimitiveArray(QPainter.PixmapFragment, 10)
    side = sprites.height() // classes
    copies.resize(len(places))
    table = copies.ndarray()
    table[:, 0], table[:, 1] = np.rint(xs * ratio) / ratio, np.rint(ys * ratio) / ratio
    table[:, 2], table[:, 3] = side * (fills + classes * ringed), side * labels
    table[:, 4:] = side, side, 1 / ratio, 1 / ratio, 0, 1
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.drawPixmapFragments(*copies.drawargs(), sprites)  # type: ignore[call-arg]
