"""Where a network's diagram has its tiles and its links, in pixels."""

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from losslab.core.analysis.classifier.units import MOST_SHOWN, Unit
from losslab.core.scene.network_edits import Parameter
from losslab.gui.kit.spots import Spot, spot_at
from losslab.gui.kit.theme import Theme

# Unscaled pixels
LEAST_PITCH, LARGEST_TILE = 27, 96
NOTE = 16  # under a column, for the number of units left out
REACH = 5  # from a link, for the mouse


class DiagramLayout:
    def __init__(self, counts: Sequence[int], area: QRectF, theme: Theme) -> None:
        """`counts` are the units in each column. A column has as many tiles as can be read."""
        self._theme = theme
        self.gap = area.width() / len(counts)
        rows = [self._rows(count, area) for count in counts]
        left, right = area.left() + rows[0][1] / 2, area.right() - rows[-1][1] / 2
        self.middles: list[float] = np.linspace(left, right, len(counts)).tolist()
        self.tiles = [
            [QRectF(round(x - side / 2), round(y - side / 2), side, side) for y in heights]
            for x, (heights, side) in zip(self.middles, rows, strict=True)
        ]
        self.links = {
            Parameter(layer, row, column): QLineF(start.right(), start.center().y(), end.left(), end.center().y())
            for layer in range(len(counts) - 1)
            for row, end in enumerate(self.tiles[layer + 1])
            for column, start in enumerate(self.tiles[layer])
        }
        self._ends = np.array([line.toTuple() for line in self.links.values()]).T

    def _rows(self, count: int, area: QRectF) -> tuple[list[float], int]:
        """Return the heights of a column's tiles, and their side."""
        px, height = self._theme.px, area.height()
        if count > min(MOST_SHOWN, height // px(LEAST_PITCH)):
            height -= px(NOTE)
            count = int(np.clip(height // px(LEAST_PITCH), 1, min(count, MOST_SHOWN)))
        side = max(4, int(min(0.87 * height / count, 0.5 * self.gap, px(LARGEST_TILE))))
        pitch = min(height / count, 1.6 * side)
        return (area.top() + height / 2 + pitch * (np.arange(count) - (count - 1) / 2)).tolist(), side

    def units(self) -> Iterator[tuple[Unit, QRectF]]:
        return ((Unit(column, row), tile) for column, tiles in enumerate(self.tiles) for row, tile in enumerate(tiles))

    def link_at(self, point: QPointF) -> Parameter | None:
        x0, y0, x1, y1 = self._ends
        x, y = point.x(), point.y()
        distances = np.abs((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)) / np.maximum(np.hypot(x1 - x0, y1 - y0), 1)
        distances[(x < x0) | (x > x1)] = np.inf
        nearest = int(distances.argmin())
        return list(self.links)[nearest] if distances[nearest] <= self._theme.px(REACH) else None

    def _anchor(self, link: Parameter) -> QPointF:
        """Return a point so near the link's end that the links into one unit stand in order, clear of all others."""
        return self.links[link].pointAt(1 - 0.9 / max(4, len(self.tiles[link.layer])))

    def link_spots(self) -> list[Spot]:
        places = ((self._anchor(link), link) for link in self.links)
        return [spot_at(at.x(), at.y(), self._theme.px(8), link) for at, link in places]
