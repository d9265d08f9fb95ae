"""Pictures of a vector of features or of weights, as RGB bytes (height, width, 3)."""

import colorsys
from functools import cache

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.arrays import Floats, Ints
from losslab.core.data.features import FEATURES, HOG
from losslab.core.ml.features import DIRECTIONS, HUES, cells_along

FeatureImage = NDArray[np.uint8]

GLYPH = 15  # pixels along the side of one HOG cell's star
_WHEEL = np.array([colorsys.hsv_to_rgb((index + 0.5) / HUES, 0.8, 1) for index in range(HUES)])


def feature_image(values: Floats, features: str, shape: tuple[int, ...]) -> FeatureImage:
    """Draw a vector laid out like these features of a picture of this shape. Edges and hues show only above zero."""
    parts = FEATURES[features].parts
    if not parts:
        shades = (values - values.min()) / (float(np.ptp(values)) or 1)
        return _bytes(np.broadcast_to(shades.reshape(shape), (*shape[:2], 3)))
    down, across = cells_along(shape[0]), cells_along(shape[1])
    layers = []
    if HOG in parts:
        layers.append(_stars(_shares(values[: down * across * DIRECTIONS]).reshape(down, across, DIRECTIONS)))
    if parts != (HOG,):
        layers.append(_bars(_shares(values[-HUES:]), GLYPH * (1 if layers else down), GLYPH * across))
    return _bytes(np.vstack(layers))


def signed_map(values: Floats, features: str, shape: tuple[int, ...]) -> Floats:
    """Lay out signed numbers (height, width) in the same way. A pixel's channels are added up."""
    parts = FEATURES[features].parts
    if not parts:
        return np.asarray(values.reshape(shape).sum(axis=2))
    down, across = cells_along(shape[0]), cells_along(shape[1])
    layers = []
    if HOG in parts:
        strokes = values[: down * across * DIRECTIONS].reshape(down, across, DIRECTIONS, 1, 1) * _strokes()
        above, below = strokes.max(axis=2), strokes.min(axis=2)
        layers.append(_tiled(np.where(above > -below, above, below)))  # where strokes cross, the strongest shows
    if parts != (HOG,):
        layers.append(np.tile(values[-HUES:][_hue_columns(GLYPH * across)], (GLYPH * (1 if layers else down), 1)))
    return np.vstack(layers)


def hue_key(width: int) -> FeatureImage:
    """Return a thin strip that shows which hue each part of a signed map's bottom edge stands for."""
    return _bytes(np.tile(_WHEEL[_hue_columns(width)], (GLYPH // 3, 1, 1)))


def _hue_columns(width: int) -> Ints:
    return np.arange(width) * HUES // width


def _tiled(glyphs: Floats) -> Floats:
    return glyphs.transpose(0, 2, 1, 3).reshape(len(glyphs) * GLYPH, -1)


def _shares(values: Floats) -> Floats:
    return np.asarray(np.maximum(values, 0) / (max(float(values.max()), 0) or 1))


def _bytes(shades: Floats) -> FeatureImage:
    return np.asarray(np.rint(255 * shades), np.uint8)


@cache
def _strokes() -> Floats:
    """Return a short line for each direction bin. An edge runs across its gradient."""
    y, x = np.mgrid[:GLYPH, :GLYPH] - GLYPH // 2
    angles = ((np.arange(DIRECTIONS) + 0.5) * np.pi / DIRECTIONS)[:, None, None]
    off_line = np.abs(x * np.cos(angles) + y * np.sin(angles))
    return np.asarray(np.clip(1.1 - off_line, 0, 1) * (np.hypot(x, y) <= GLYPH / 2 - 0.5))


def _stars(cells: Floats) -> Floats:
    stars = (cells[..., None, None] ** 2 * _strokes()).max(axis=2)  # squared, so that the strong edges stand out
    return np.repeat(_tiled(stars)[..., None], 3, axis=2)


def _bars(shares: Floats, height: int, width: int) -> Floats:
    bar = _hue_columns(width)
    filled = np.linspace(1, 0, height, endpoint=False)[:, None] <= np.maximum(0.95 * shares[bar], 1.01 / height)
    return np.asarray(filled[..., None] * _WHEEL[bar])
