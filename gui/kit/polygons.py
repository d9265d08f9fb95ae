"""Arrays of pixels as Qt's polygons and lines."""

from pyqtgraph.functions import arrayToQPolygonF
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPolygonF

from losslab.core.base.arrays import Floats


def polygon_of(xs: Floats, ys: Floats) -> QPolygonF:
    return arrayToQPolygonF(xs, ys) if len(xs) else QPolygonF()  # pyqtgraph raises when nothing is in sight


def segments_of(xs: Floats, ys: Floats) -> PrimitiveArray:
    """Return the lines from each point to the next. `drawLines` takes their `drawargs`."""
    lines = PrimitiveArray(QLineF, 4)
    lines.resize(len(xs) - 1)
    lines.ndarray().T[:] = xs[:-1], ys[:-1], xs[1:], ys[1:]
    return lines
