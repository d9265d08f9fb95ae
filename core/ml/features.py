"""Hand-made features of pictures: which way the edges run, and which colours there are."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.arrays import Floats, Ints

Pictures = NDArray[np.uint8]  # (N, height, width, channels)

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
