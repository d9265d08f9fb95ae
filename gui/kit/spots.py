"""The parts of a drawing that can be pointed at, and the way from one to the next by keyboard."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from losslab.gui.kit.painter import Painter
from losslab.gui.kit.theme import Theme

OFF_COURSE = 3  # how much more a pixel to the side counts than one straight ahead


class Spot(NamedTuple):
    box: QRectF
    link: Hashable


def spot_at(x: float, y: float, reach: float, link: Hashable) -> Spot:
    return Spot(QRectF(x - reach, y - reach, 2 * reach, 2 * reach), link)


class Sketch(Painter):
    """A painter that can also list its links and its handles."""

    def __init__(self, qt: QPainter, theme: Theme, bounds: QRectF) -> None:
        super().__init__(qt, theme, bounds)
        self._top = bounds.top()
        self._spots: list[Spot] = []
        self.more_spots: Callable[[], Iterable[Spot]] = tuple  # for too many to list in every frame
        self.handles: list[tuple[QRectF, QPointF]] = []  # where a drag may start, and the point it moves

    def handle(self, x: float, y: float | None = None) -> None:
        """Let the user drag a point, or with no y an upright line."""
        reach = self.theme.px(12)
        top, height = (0.0, self.bounds.height()) if y is None else (y - reach, 2 * reach)
        self.handles.append((QRectF(x - reach, top, 2 * reach, height), QPointF(x, self._top if y is None else y)))

    def handle_at(self, point: QPointF) -> int | None:
        """Return the index of the topmost handle at a point."""
        return max((index for index, (box, _) in enumerate(self.handles) if box.contains(point)), default=None)

    def spot(self, box: QRectF, link: Hashable) -> None:
        """Link a box, for the mouse and the keys alike."""
        self.link(box.contains, link)
        self._spots.append(Spot(box, link))

    def spots(self) -> list[Spot]:
        return list({spot.link: spot for spot in (*self._spots, *self.more_spots())}.values())


def neighbour(spots: Sequence[Spot], start: Spot, across: int, up: int) -> Spot:
    """Return the nearest spot in a direction, or at the edge the same one."""
    ahead, aside = QPointF(across, -up), QPointF(up, across)

    def part(spot: Spot, direction: QPointF) -> float:
        return QPointF.dotProduct(spot.box.center() - start.box.center(), direction)

    beyond = (spot for spot in spots if part(spot, ahead) > 0.5)
    return min(beyond, key=lambda spot: part(spot, ahead) + OFF_COURSE * abs(part(spot, aside)), default=start)
