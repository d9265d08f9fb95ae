"""Small marks that recur from frame to frame. Copying their pixels is several times as quick as drawing them."""

from collections import OrderedDict
from collections.abc import Callable, Hashable

from PySide6.QtGui import QImage, QPainter

MOST_STAMPS = 1500
MOST_PIXELS = 40_000  # of one stamp, on the screen
PATIENCE = 2  # how often a mark is drawn before it is worth keeping


def stamp_of(width: int, height: int, zoom: float, draw: Callable[[QPainter], None]) -> QImage:
    image = QImage(round(width * zoom), round(height * zoom), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(zoom)
    image.fill(0)
    with QPainter(image) as qt:
        draw(qt)
    return image


class Stamps:
    """The marks that were used most recently: the image of each, or how often it has been drawn without one."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, QImage | int] = OrderedDict()

    def find(self, key: Hashable) -> QImage | bool:
        """Return a mark's image, or else whether it is time to `keep` one."""
        found = self._kept.get(key, 0)
        if found:
            self._kept.move_to_end(key)
        elif len(self._kept) >= MOST_STAMPS:
            self._kept.popitem(last=False)
        if isinstance(found, int):
            self._kept[key] = found + 1
            return found >= PATIENCE
        return found

    def keep(
        self, key: Hashable, width: int, height: int, zoom: float, draw: Callable[[QPainter], None]
    ) -> QImage | bool:
        """Make a mark's image, unless it is too large to keep."""
        if width * height * zoom**2 > MOST_PIXELS:
            return False
        image = self._kept[key] = stamp_of(width, height, zoom, draw)
        return image
