"""Small marks that recur from frame to frame. Copying their pixels is several times as quick as drawing them."""

from collections.abc import Callable, Hashable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage, QPainter

MOST_STAMPS = 1000
PATIENCE = 2  # how often a mark is drawn before it is worth keeping
TEXT_PATIENCE = 20  # a stamp of text costs as much as writing it many times, and most numbers soon change
_DIGITS = frozenset("0123456789")


def patience_for(text: str) -> int:
    return PATIENCE if _DIGITS.isdisjoint(text) else TEXT_PATIENCE


def stamp_of(width: int, height: int, zoom: float, draw: Callable[[QPainter], None]) -> QImage:
    image = QImage(round(width * zoom), round(height * zoom), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(zoom)
    image.fill(0)
    with QPainter(image) as qt:
        draw(qt)
    return image


def text_stamp(
    width: int, height: int, zoom: float, color: QColor, ground: QColor, write: Callable[[QPainter], None]
) -> QImage:
    """Qt corrects the gamma of text only on an opaque ground, so it is written on one and then lifted off."""

    def draw(qt: QPainter) -> None:
        qt.fillRect(0, 0, width, height, ground)
        write(qt)

    image = stamp_of(width, height, zoom, draw)
    pixels = np.frombuffer(image.bits(), np.uint32)
    _lifted(color.rgb(), ground.green()).take(pixels >> 8 & 255, out=pixels)
    return image


@lru_cache(maxsize=64)
def _lifted(rgb: int, ground: int) -> NDArray[np.uint32]:
    """Return the premultiplied pixel for each level of green that text of a colour leaves on a ground."""
    channels = np.array([255, rgb >> 16 & 255, rgb >> 8 & 255, rgb & 255])
    cover = np.clip((np.arange(256) - ground) / (channels[2] - ground), 0, 1)
    return np.asarray(np.rint(np.outer(cover, channels)) @ 256 ** np.arange(3, -1, -1), np.uint32)


class Stamps:
    """The marks that were used most recently: the image of each, or how often it has been drawn without one."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, QImage | int] = {}

    def find(self, key: Hashable, patience: int = PATIENCE) -> QImage | bool:
        """Return a mark's image, or else whether it is time to `keep` one."""
        found = self._kept[key] = self._kept.pop(key, 0)  # it is now the last to be forgotten
        if type(found) is not int:
            return found  # type: ignore[return-value]
        self._kept[key] = found + 1
        if len(self._kept) > MOST_STAMPS:
            del self._kept[next(iter(self._kept))]
        return found >= patience

    def keep(self, key: Hashable, image: QImage) -> QImage:
        self._kept[key] = image
        return image
