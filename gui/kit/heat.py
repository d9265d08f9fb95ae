"""A table of heights, drawn as bands of colour with contour lines."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from losslab.core.analysis.workbench.lossmap import LossMap, contours
from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import brief
from losslab.gui.kit.bands import paint_bands
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.ranges import sound
from losslab.gui.kit.theme import Colors, Theme, blend, faded

BANDS = 12
FINEST = 900  # pixels across a picture of bands


def _channels(color: QColor) -> Floats:
    return np.array([color.red(), color.green(), color.blue()], float)


def shaded(shares: Floats, low: QColor, high: QColor) -> QImage:
    """Return an image, with the first row at the bottom, that runs from `low` at 0 to `high` at 1."""
    levels = (255 * np.fmin(np.fmax(shares[::-1], 0), 1)).astype(np.uint8)
    height, width = shares.shape
    return QImage(_ramp(low.rgb(), high.rgb()).take(levels).tobytes(), width, height, QImage.Format.Format_RGB32).copy()


def paint_shades(painter: Painter, box: QRectF, shares: Floats, color: QColor, smooth: bool) -> None:
    """Tint a box by a table, with its first row at the bottom: as a smooth field, or else cell by cell."""
    card, (rows, columns) = painter.colors.card, shares.shape
    if painter.on_screen:
        painter.qt.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        painter.qt.drawImage(box, shaded(shares, card, color))
    elif smooth:
        xs, ys = np.linspace(box.left(), box.right(), columns), np.linspace(box.bottom(), box.top(), rows)
        levels = (np.arange(BANDS) + 0.5) / BANDS
        paint_bands(painter, xs, ys, shares, ((level, blend(color, card, level)) for level in levels))
    else:
        width, height = box.width() / columns, box.height() / rows
        for row, column in np.argwhere(shares > 0).tolist():
            cell = QRectF(box.left() + column * width, box.bottom() - (row + 1) * height, width, height)
            painter.qt.fillRect(cell, blend(color, card, min(1, shares[row, column])))


@lru_cache(maxsize=32)
def _ramp(low: int, high: int) -> NDArray[np.uint32]:
    return _packed(np.linspace(_channels(QColor(low)), _channels(QColor(high)), 256).astype(np.uint8))


def _packed(channels: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """Return colours (..., 3) as Qt's opaque pixels."""
    return np.asarray(0xFF000000 + channels @ np.array([1 << 16, 1 << 8, 1], np.int64), np.uint32)


def signed(values: Floats, limit: float, colors: Colors) -> NDArray[np.uint8]:
    """Return colours (..., 3) for signed numbers: the card's at zero, and full strength at plus or minus `limit`."""
    zero, up, down = (_channels(color) for color in (colors.card, colors.raises, colors.lowers))
    shares = np.nan_to_num(values / (limit or 1)).clip(-1, 1)[..., None]
    return np.asarray(zero + np.abs(shares) * (np.where(shares > 0, up, down) - zero), np.uint8)


def height_colors(shares: Floats, colors: Colors) -> NDArray[np.uint8]:
    """Return colours (..., 3) on the scale for maps of the loss, from 0 at the bottom to 1 at the top."""
    stops = np.array([_channels(color) for color in colors.heights])
    places = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(shares, places, channel) for channel in stops.T], axis=-1).astype(np.uint8)


def _palette(colors: Colors) -> NDArray[np.uint8]:
    return height_colors(np.arange(BANDS + 1) / (BANDS - 1), colors)


class Relief:
    """A loss map made ready to draw."""

    def __init__(self, surface: LossMap) -> None:
        self.surface = surface
        finite = surface.loss[np.isfinite(surface.loss)]
        self.span = sound((float(finite.min(initial=np.inf)), float(finite.max(initial=-np.inf))))
        self.is_flat = bool(finite.size and np.ptp(finite) <= 1e-9 * abs(finite[0]))
        self._images: dict[str, QImage] = {}

    @cached_property
    def levels(self) -> Floats:
        """Round heights between the bands. They are closer near the bottom, where a bowl is flat."""
        low, high = self.span
        wanted = low + (high - low) * np.linspace(0, 1, BANDS + 1) ** 1.8
        units = 10 ** np.floor(np.log10(np.maximum(np.diff(wanted)[:-1] / 2, 1e-300)))
        return np.zeros(0) if self.is_flat else np.unique(np.round(wanted[1:-1] / units) * units)

    @cached_property
    def lines(self) -> dict[float, list[Floats]]:
        return contours(self.surface, self.levels)

    def image(self, colors: Colors) -> QImage:
        """The heights are stretched smoothly first and coloured afterwards, so the bands have sharp edges."""
        edges = np.array([self.span[0], *self.levels, self.span[1]])
        heights = np.nan_to_num(self.surface.loss[::-1], nan=self.span[1])
        bands = np.interp(heights, edges, np.arange(len(edges))).astype(np.float32)
        factor = max(1, min(12, FINEST // max(bands.shape)))
        pixels = (_stretcher(len(bands), factor) @ bands @ _stretcher(bands.shape[1], factor).T).astype(np.uint8)
        if (undefined := np.isnan(self.surface.loss[::-1])).any():
            pixels[undefined.repeat(factor, axis=0).repeat(factor, axis=1)] = BANDS + 1
        rows, columns = pixels.shape
        large = QImage(pixels.data, columns, rows, columns, QImage.Format.Format_Indexed8)
        large.setColorTable([*_packed(_palette(colors)).tolist(), colors.page.rgb()])
        return large.convertedTo(QImage.Format.Format_RGB32)

    def image_for(self, theme: Theme) -> QImage:
        if theme.name not in self._images:
            self._images[theme.name] = self.image(theme.colors)
        return self._images[theme.name]

    def shade(self, chart: Chart, smooth: bool = True) -> None:
        if chart.on_screen:
            chart.picture(self.image_for(chart.theme), _cells(self.surface.across), _cells(self.surface.up), smooth)
            return
        low, high = self.span
        heights = np.nan_to_num(self.surface.loss, nan=high).clip(low, high)
        tints = (QColor(*channels) for channels in _palette(chart.colors).tolist())
        self._paint_bands(chart, heights, zip([low - (high - low), *self.levels], tints, strict=False))
        self._paint_bands(chart, np.isnan(self.surface.loss).astype(float), [(0.5, chart.colors.page)])

    def _paint_bands(self, chart: Chart, values: Floats, bands: Iterable[tuple[float, QColor]]) -> None:
        paint_bands(chart, chart.px(self.surface.across), chart.py(self.surface.up), values, bands)

    def trace(self, chart: Chart, color: QColor, dashed: bool = False, labelled: bool = True) -> None:
        for lines in self.lines.values():
            for line in lines:
                chart.path(line[:, 0], line[:, 1], faded(color, 0.6), dashed=dashed)
        if labelled or chart.theme.figure:  # a figure has no hint that says what its colours mean
            self.label(chart, color if labelled else chart.colors.muted)

    def label(self, chart: Chart, color: QColor) -> None:
        """Write the contours' heights on them."""
        for index, (level, lines) in enumerate(self.lines.items()):
            if lines and (len(self.lines) <= 6 or index % 2 == 0):
                longest = max(lines, key=len)
                x, y = longest[len(longest) * 2 // 5]
                chart.tag(x, y, brief(level, 6), color)


@lru_cache(maxsize=16)
def _stretcher(count: int, factor: int) -> NDArray[np.float32]:
    """Return the matrix that turns so many values into `factor` times as many, by linear interpolation."""
    places = ((np.arange(count * factor) + 0.5) / factor - 0.5).clip(0, count - 1)
    return np.asarray(np.maximum(0, 1 - np.abs(places[:, None] - np.arange(count))), np.float32)


def _cells(points: Floats) -> tuple[float, float]:
    """Return the extent of an image whose pixels are centred on these points."""
    half = (points[1] - points[0]) / 2
    return float(points[0] - half), float(points[-1] + half)
