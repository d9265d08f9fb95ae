"""Finding each label a place near its point, clear of the other labels and, if it can, of the curves."""

import time
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.base.arrays import Floats

_AROUND = np.array([(1, -1), (1, 1), (-1, -1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0)], float)
_SIDES = np.tile(_AROUND, (7, 1))  # where a label may go, best first: ever further from its point
_RINGS = np.repeat(np.arange(7.0), len(_AROUND))
_PREFERENCE = 0.02 * np.arange(len(_SIDES)) + 1.5 * _RINGS
_ALONG = np.linspace(0, 1, 60)

MOVING_SECONDS = 0.05  # frames closer together than this are one movement
RETHINK_EVERY = 60  # frames of a movement, for each label


class Place(NamedTuple):
    box: QRectF
    ring: int  # how many labels' heights away from its point


class LabelCache:
    """Where a plot's labels were last. In a movement they stay there while they can, which is calmer and quicker."""

    def __init__(self) -> None:
        self.choices: dict[int, int] = {}
        self.frame = 0
        self._painted = 0.0

    def next_frame(self) -> None:
        now = time.monotonic()
        if now - self._painted > MOVING_SECONDS:
            self.choices.clear()
        self._painted, self.frame = now, self.frame + 1


class Placer:
    """One frame's obstacles, in pixels."""

    def __init__(self, area: QRectF, gap: float, label_cache: LabelCache) -> None:
        self._area, self._gap, self._label_cache = area, gap, label_cache
        self.taken: list[tuple[float, float, float, float]] = []  # left, top, right, bottom
        self._curves: list[tuple[Floats, Floats]] = []
        self._points: Floats | None = None

    def avoid_curve(self, xs: Floats, ys: Floats) -> None:
        self._curves.append((xs, ys))

    def take_over(self, other: "Placer") -> None:
        self.taken += other.taken
        self._curves += other._curves

    def place(self, index: int, x: float, y: float, width: float, height: float, only_near: bool) -> Place | None:
        label_cache = self._label_cache
        choice = label_cache.choices.get(index) if (label_cache.frame + index) % RETHINK_EVERY else None
        if choice is None or not self._is_free(*self._corner(choice, x, y, width, height), width, height):
            choice = label_cache.choices[index] = self._best(x, y, width, height)
        left, top = self._corner(choice, x, y, width, height)
        ring = choice // len(_AROUND)
        if only_near and (ring or not self._is_free(left, top, width, height)):
            return None
        self.taken.append((left, top, left + width, top + height))
        return Place(QRectF(left, top, width, height), ring)

    def _corner(self, choice: int, x: float, y: float, width: float, height: float) -> tuple[float, float]:
        side, level = _SIDES[choice].tolist()
        area, (across, down) = self._area, self._shift(side, level, choice // len(_AROUND), width, height)
        return min(max(x + across, area.left()), area.right() - width), min(
            max(y + down, area.top()), area.bottom() - height - 2
        )

    def _shift(self, side: Any, level: Any, ring: Any, width: float, height: float) -> tuple[Any, Any]:
        """Return the way from a point to its label's corner, for one place or for arrays of them."""
        reach = height / 2 + self._gap * 0.8 + ring * (height + 1)
        return side * (width / 2 + self._gap) - width / 2, level * reach - height / 2

    def _is_free(self, left: float, top: float, width: float, height: float) -> bool:
        right, bottom = left + width, top + height
        return not any(left < x1 and x0 < right and top < y1 and y0 < bottom for x0, y0, x1, y1 in self.taken)

    def _best(self, x: float, y: float, width: float, height: float) -> int:
        """Score each place round the point: covering a label or dot is worst, then covering a curve."""
        area, (across, down) = self._area, self._shift(_SIDES[:, :1], _SIDES[:, 1:], _RINGS[:, None], width, height)
        left, top = (
            (x + across).clip(area.left(), area.right() - width),
            (y + down).clip(area.top(), area.bottom() - height - 2),
        )
        right, bottom = left + width, top + height
        x0, y0, x1, y1 = np.reshape(self.taken, (-1, 4)).T
        covered = ((left < x1) & (x0 < right) & (top < y1) & (y0 < bottom)).sum(axis=1)
        if self._points is None:
            self._points = np.hstack([np.empty((2, 0)), *(_evenly(xs, ys) for xs, ys in self._curves)])
        xs, ys = self._points[:, np.abs(self._points[0] - x) < width + self._gap]
        crossings = ((left < xs) & (xs < right) & (top < ys) & (ys < bottom)).sum(axis=1, dtype=np.uint16)
        return int((100 * covered + np.minimum(crossings, 4) + _PREFERENCE).argmin())


def _evenly(xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
    across = xs[0] + (xs[-1] - xs[0]) * _ALONG
    return across, ys[0] + (ys[-1] - ys[0]) * _ALONG if xs[0] == xs[-1] else np.interp(across, xs, ys)
