"""A table of values as filled contours: the shapes that SVG and PDF get where the screen gets pixels."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtGui import QColor, QPainterPath

from losslab.core.base.arrays import Floats
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.polygons import polygon_of


def paint_bands(
    painter: Painter, xs: Floats, ys: Floats, values: Floats, bands: Iterable[tuple[float, QColor]]
) -> None:
    """Colour all that is above each level, over a grid of pixels. Laid one on another, the bands have no seams."""
    from contourpy import FillType, contour_generator

    tracer = contour_generator(xs, ys, np.asarray(values, float), fill_type=FillType.OuterOffset)
    for level, color in bands:
        path = QPainterPath()
        for points, starts in zip(*tracer.filled(level, np.inf), strict=True):
            for outline in np.split(np.asarray(points), np.asarray(starts)[1:-1]):
                path.addPolygon(polygon_of(*outline.T))
        painter.qt.fillPath(path, color)
