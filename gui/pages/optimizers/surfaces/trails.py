"""Drawing paths of thousands of steps within a frame, and finding the step under the mouse. All is in pixels."""

from collections.abc import Hashable, Iterator

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QColor

from losslab.core.base.arrays import Flags, Floats
from losslab.gui.kit.painter import ANTIALIASING, Painter
from losslab.gui.kit.plane_plot import hairline_pen
from losslab.gui.kit.spots import Sketch, Spot, spot_at

FAR_OFF = 4_000  # pixels: a segment with both ends further off is left out
LONGEST_WIDE = 60_000  # pixels of line, beyond which a wide pen takes too long


def spaced(pixels: Floats, gap: float) -> Flags:
    """Thin out points (N, 2) to about one for each `gap` of the way. The ends are kept."""
    across, down = np.abs(pixels[1:] - pixels[:-1]).T
    lengths = np.fmin(across + down, 2 * gap)  # a break counts as a long step
    marks = np.floor(lengths.cumsum() / gap)
    kept = np.ones(len(pixels), bool)
    kept[2:-1] = (marks[1:-1] != marks[:-2]) | (lengths[2:] > gap)
    return kept


def paint_path(painter: Painter, pixels: Floats, color: QColor, width: float, coarse: bool) -> None:
    """Join up points (N, 2). A point that is NaN breaks the line."""
    if len(pixels) < 2:
        return
    pixels = pixels.compress(spaced(pixels, 6 if coarse else 2), axis=0) if painter.on_screen else pixels
    ends, reach = np.concatenate([pixels[:-1], pixels[1:]], axis=1), np.maximum(*np.abs(pixels).T)
    ends = ends.compress(np.minimum(reach[:-1], reach[1:]) < FAR_OFF, axis=0)
    if not len(ends):
        return
    lines, qt = PrimitiveArray(QLineF, 4), painter.qt
    lines.resize(len(ends))
    lines.ndarray()[:] = ends
    segments = lines.drawargs()
    if not painter.on_screen or not (coarse or np.abs(ends[:, :2] - ends[:, 2:]).clip(0, 999).sum() > LONGEST_WIDE):
        painter.pen(color, width, capped=True)
        qt.drawLines(*segments)
        return
    # Hairlines side by side are many times quicker than one wide line.
    hairline_pen(painter, color)
    qt.setRenderHint(ANTIALIASING, False)
    qt.drawLines(*segments)
    for shift in ((1, 0), (0, 1)) if width > 1 else ():
        np.add(ends, shift * 2, out=lines.ndarray())
        qt.drawLines(*segments)
    qt.setRenderHint(ANTIALIASING)


def link_steps(sketch: Sketch, pixels: dict[str, Floats]) -> None:
    """Let each point be picked, as (method, index). Of paths that share a point, the last one has it."""
    reach = sketch.theme.px(10)

    def nearest(point: QPointF) -> Hashable:
        best: tuple[float, Hashable] = (reach, None)
        for key, each in pixels.items():
            distances = np.fmin(np.hypot(*(each - (point.x(), point.y())).T), np.inf)
            if distances.min() <= best[0]:
                best = float(distances.min()), (key, int(distances.argmin()))
        return best[1]

    def spots() -> Iterator[Spot]:
        for key, each in reversed(pixels.items()):
            for index in np.flatnonzero(spaced(each, reach)).tolist():
                if sketch.bounds.contains(x := float(each[index, 0]), y := float(each[index, 1])):
                    yield spot_at(x, y, reach, (key, index))

    sketch.locate(nearest)
    sketch.more_spots = spots
