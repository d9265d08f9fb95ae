"""A table of heights, drawn as shades with contour lines."""

from functools import cached_property

import numpy as np
from PySide6.QtGui import QColor, QImage

from losslab.core.analysis.workbench.lossmap import LossMap, contours
from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import brief
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.ranges import sound, ticks
from losslab.gui.kit.theme import blend, faded

LEVELS = 12
DEEPEST = 0.3  # the share of accent in the highest ground: any more, and lines on it fall below 3:1


def shaded(shares: Floats, low: QColor, high: QColor) -> QImage:
    """Return an image, with the first row at the bottom, that runs from `low` at 0 to `high` at 1."""
    ends = np.array([[color.red(), color.green(), color.blue()] for color in (low, high)], float)
    pixels = (ends[0] + np.nan_to_num(shares[::-1, :, None]).clip(0, 1) * (ends[1] - ends[0])).astype(np.uint8)
    height, width = shares.shape
    return QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()


class Relief:
    """A loss map made ready to draw."""

    def __init__(self, surface: LossMap) -> None:
        self.surface = surface
        finite = surface.loss[np.isfinite(surface.loss)]
        self.span = sound((float(finite.min(initial=np.inf)), float(finite.max(initial=0))))
        self.is_flat = bool(finite.size and np.ptp(finite) <= 1e-9 * abs(finite[0]))
        self._images: dict[str, QImage] = {}

    @cached_property
    def lines(self) -> dict[float, list[Floats]]:
        return contours(
            self.surface, np.array([level for level, _ in ticks(self.span, LEVELS) if level > self.span[0]])
        )

    def shade(self, chart: Chart) -> None:
        surface, colors, (low, high) = self.surface, chart.colors, self.span
        if chart.theme.name not in self._images:
            shares = np.sqrt((surface.loss - low) / (high - low))  # the root spends more shades near the bottom
            top = blend(colors.accent, colors.card, DEEPEST)
            self._images[chart.theme.name] = shaded(shares, colors.card, top).convertedTo(QImage.Format.Format_RGB32)
        chart.picture(self._images[chart.theme.name], _cells(surface.across), _cells(surface.up))

    def trace(self, chart: Chart, color: QColor, dashed: bool = False, labelled: bool = True) -> None:
        for index, (level, lines) in enumerate(self.lines.items()):
            for line in lines:
                chart.path(line[:, 0], line[:, 1], faded(color, 0.6), dashed=dashed)
            if labelled and lines and (len(self.lines) <= 6 or index % 2 == 0):
                longest = max(lines, key=len)
                x, y = longest[len(longest) * 2 // 5]
                chart.tag(x, y, brief(level, 6), color)


def _cells(points: Floats) -> tuple[float, float]:
    """Return the extent of an image whose pixels are centred on these points."""
    half = (points[1] - points[0]) / 2
    return float(points[0] - half), float(points[-1] + half)
