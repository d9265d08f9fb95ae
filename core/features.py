"""Hand-made features of pictures: which way the edges run, and which colours there are."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.arrays import Floats, Ints
from losslab.core.data.dataset import Dataset
from losslab.core.messages import Message

Pictures = NDArray[np.uint8]  # (N, height, width, channels)
Brightness = tuple[float, float]  # the values that stand for black and for white

DIRECTIONS = 9
HUES = 10
CELL_PIXELS = 8
FEWEST_CELLS = 4  # along a side, so that small pictures get smaller cells
LUMA = np.array([0.299, 0.587, 0.114], np.float32)

# Both features depend on a pair of differences between bytes. There are only 511 x 511 such pairs,
# so the angles are worked out once, and then looked up.
_FIRST, _SECOND = np.arange(-255, 256)[:, None], np.arange(-255, 256)


def _pair_index(first: NDArray[np.int16], second: NDArray[np.int16]) -> Ints:
    index = first.astype(np.intp)
    index *= 511
    index += second
    index += 255 * 511 + 255
    return index


@cache
def _edge_table() -> tuple[Floats, NDArray[np.uint8]]:
    """Return the strength and the direction bin of each gradient (gx, gy). Opposite gradients share a bin."""
    degrees = np.degrees(np.arctan2(_SECOND, _FIRST)) % 180
    return np.hypot(_FIRST, _SECOND).ravel(), (degrees // (180 / DIRECTIONS)).astype(np.uint8).ravel()


@cache
def _hue_table() -> NDArray[np.uint8]:
    """Return the hue bin of each (red - green, blue - green). Greys have no hue, and get an extra bin."""
    red, green, blue = np.broadcast_arrays(_FIRST, 0, _SECOND)
    top = np.maximum(np.maximum(red, green), blue)
    chroma = top - np.minimum(np.minimum(red, green), blue)
    sixths = np.select([top == red, top == green], [green - blue, blue - red + 2 * chroma], red - green + 4 * chroma)
    turn = 6 * np.maximum(chroma, 1)
    return np.asarray(np.where(chroma > 0, sixths % turn * HUES // turn, HUES), np.uint8).ravel()


def cells_along(pixels: int) -> int:
    return min(pixels, max(FEWEST_CELLS, pixels // CELL_PIXELS))


def hog(pictures: Pictures) -> Floats:
    """Return the histogram of oriented gradients: how strong the edges of each direction are in each cell.

    It is the square root of their mean strength, so that a few harsh edges do not drown the rest.
    """
    count, height, width, channels = pictures.shape
    grey = (pictures[..., 0] if channels == 1 else _grey(pictures)).astype(np.int16)
    gx, gy = np.zeros_like(grey), np.zeros_like(grey)
    np.subtract(grey[:, :, 2:], grey[:, :, :-2], out=gx[:, :, 1:-1])
    np.subtract(grey[:, 2:], grey[:, :-2], out=gy[:, 1:-1])
    pair, (strength, direction) = _pair_index(gx, gy), _edge_table()

    down, across = cells_along(height), cells_along(width)
    cell = (np.arange(height) * down // height)[:, None] * across + np.arange(width) * across // width
    size = down * across * DIRECTIONS
    bins = np.arange(count)[:, None, None] * size + cell * DIRECTIONS
    bins += direction.take(pair)
    sums = np.bincount(bins.ravel(), strength.take(pair).ravel(), count * size).reshape(count, size)
    return np.asarray(np.sqrt(sums / np.bincount(cell.ravel()).repeat(DIRECTIONS)))


def _grey(pictures: Pictures) -> Floats:
    return np.asarray(np.rint(pictures.reshape(-1, 3).astype(np.float32) @ LUMA).reshape(pictures.shape[:3]))


def hue_histogram(pictures: Pictures) -> Floats:
    """Return the share of each picture's pixels in each tenth of the colour wheel."""
    count = len(pictures)
    red, green, blue = (pictures[..., channel].reshape(count, -1).astype(np.int16) for channel in range(3))
    bins = _hue_table().take(_pair_index(red - green, blue - green)) + np.arange(count)[:, None] * (HUES + 1)
    return np.bincount(bins.ravel(), minlength=count * (HUES + 1)).reshape(count, -1)[:, :HUES] / int(red.shape[1])


def _hog_names(shape: tuple[int, ...]) -> list[str]:
    cells = np.ndindex(cells_along(shape[0]), cells_along(shape[1]), DIRECTIONS)
    return [f"{row},{column} {(2 * direction + 1) * 90 // DIRECTIONS}°" for row, column, direction in cells]


def _hue_names(shape: tuple[int, ...]) -> list[str]:
    return [f"hue {(2 * index + 1) * 180 // HUES}°" for index in range(HUES)]


@dataclass(frozen=True)
class Extractor:
    extract: Callable[[Pictures], Floats]
    names: Callable[[tuple[int, ...]], list[str]]  # from the shape of one picture
    needs_colour: bool = False


@dataclass(frozen=True)
class Features:
    title: Message
    parts: tuple[Extractor, ...] = ()  # none means the numbers as they are

    def objection(self, dataset: Dataset) -> Message | None:
        """Return why these features cannot be taken from this data, if they cannot."""
        if self.parts and not dataset.has_pictures:
            return Message("{features} needs pictures, and this is a table.", features=self.title)
        if any(part.needs_colour for part in self.parts) and dataset.x.shape[3] == 1:
            return Message("{features} needs colour, and these pictures are grey.", features=self.title)
        return None

    def names(self, dataset: Dataset) -> tuple[str, ...]:
        shape = dataset.x.shape[1:]
        if self.parts:
            return tuple(name for part in self.parts for name in part.names(shape))
        if not dataset.has_pictures:
            return dataset.features
        channels = [""] if shape[2] == 1 else [" R", " G", " B"]
        return tuple(f"{row},{column}{channels[channel]}" for row, column, channel in np.ndindex(shape))


HOG, HUE = Extractor(hog, _hog_names), Extractor(hue_histogram, _hue_names, needs_colour=True)

FEATURES = {
    "pixels": Features(Message("Pixels")),
    "hue": Features(Message("Hue"), (HUE,)),
    "hog": Features(Message("HOG"), (HOG,)),
    "hog+hue": Features(Message("HOG + hue"), (HOG, HUE)),
}


def brightness_of(batches: Iterable[NDArray[Any]]) -> Brightness:
    """Return the range of some pictures' values. Bytes that reach their upper half are taken to run to 255."""
    darkest, brightest = 0.0, -np.inf
    for pictures in batches:
        darkest, brightest = min(darkest, float(pictures.min())), max(brightest, float(pictures.max()))
        if pictures.dtype == np.uint8 and brightest > 127:
            return 0, 255
    return darkest, brightest


def as_bytes(pictures: NDArray[Any], darkest: float, brightest: float) -> Pictures:
    """Return pictures with this range of values stretched over 0 to 255."""
    if pictures.dtype == np.uint8 and (darkest, brightest) == (0, 255):
        return pictures
    stretched = (pictures.astype(np.float32) - darkest) * (255 / ((brightest - darkest) or 1))
    return np.asarray(np.rint(stretched.clip(0, 255)), np.uint8)
