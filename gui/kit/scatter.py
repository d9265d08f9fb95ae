"""Many labelled points at once: the shape and outline of one class, filled with the colour of another."""

import math
from functools import lru_cache

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPen, QPixmap

from losslab.core.arrays import Flags, Floats, Ints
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


@lru_cache(maxsize=512)
def _sprite(look: Look, label: int, fill: int, ringed: bool, radius: float, ratio: float) -> QPixmap:
    half = math.ceil((HALO + 0.1 if ringed else 1.55) * radius * look.scale * ratio)
    pixels = QPixmap(2 * half, 2 * half)
    pixels.fill(Qt.GlobalColor.transparent)
    with QPainter(pixels) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(half, half)
        painter.scale(ratio, ratio)
        stamp(painter, look, QPointF(), label, fill, ringed, radius)
    return pixels


def scatter(chart: Chart, places: Floats, labels: Ints, fills: Ints, ringed: Flags) -> None:
    """Copying small pictures is many times quicker than drawing shapes, but SVG and PDF get the shapes."""
    painter, radius, classes = chart.painter, radius_for(len(places)), int(max(labels.max(), fills.max())) + 1
    engine, ratio = painter.paintEngine(), painter.deviceTransform().m11()
    pixels = np.column_stack([chart.px(places[:, 0]), chart.py(places[:, 1])])
    kinds = ((~ringed) * classes + labels) * classes + fills  # rings first, so that they hide no point
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    for kind in np.unique(kinds).tolist():
        chosen = pixels[kinds == kind]
        style = (kind // classes % classes, kind % classes, kind < classes**2, radius)
        if engine.type() != engine.Type.Raster:
            for x, y in chosen.tolist():
                stamp(painter, chart.look, QPointF(x, y), *style)
            continue
        sprite, copies = _sprite(chart.look, *style, ratio), PrimitiveArray(QPainter.PixmapFragment, 10)
        copies.resize(len(chosen))
        copies.ndarray()[:, :2] = np.rint(chosen * ratio) / ratio
        copies.ndarray()[:, 2:] = 0, 0, sprite.width(), sprite.height(), 1 / ratio, 1 / ratio, 0, 1
        painter.drawPixmapFragments(*copies.drawargs(), sprite)  # type: ignore[call-arg]
