"""Arrays of pixels as Qt's polygons."""

from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtGui import QPolygonF

from losslab.core.base.arrays import Floats


def polygon_of(xs: Floats, ys: Floats) -> QPolygonF:
    return arrayToQPolygonF(xs, ys) if len(xs) else QPolygonF()  # pyqtgraph raises when nothing is in sight
