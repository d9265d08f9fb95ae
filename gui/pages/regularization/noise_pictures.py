"""A picture for each kind of noise. The same function draws a training step and test time."""

from collections.abc import Callable
from itertools import pairwise, product
from typing import Any

import numpy as np
from PySide6.QtCore import QCoreApplication, QLineF, QPointF, QRectF

from losslab.core.analysis.regularization.noise_draws import (
    SHOWN_SPREADS,
    SHOWN_UNITS,
    Blocks,
    Draw,
    Grid,
    Statistics,
    Units,
)
from losslab.core.base.numerals import brief, fixed
from losslab.gui.kit.painter import CENTRE, RIGHT, Painter
from losslab.gui.kit.pictures import draw_bars, draw_picture, rows_in
from losslab.gui.kit.theme import blend

REACH = 3.5  # running spreads, on either side of the running mean


def _square(x: float, y: float, side: float) -> QRectF:
    return QRectF(x - side / 2, y - side / 2, side, side)


def _ends(painter: Painter, box: QRectF, draw: Draw) -> tuple[QPointF, QPointF]:
    """Draw the example at the top and the scores at the bottom, and return where a network joins them."""
    colors, type_, middle = painter.colors, painter.theme.bold, box.center().x()
    side = min(box.height() / 5, box.width() / 2)
    place = _square(middle, box.top() + side / 2, side)
    if draw.example.ndim == 1:
        draw_bars(painter, place, np.asarray(draw.example, float), 3, colors.muted)
    else:
        place = draw_picture(painter, place, np.asarray(draw.example, np.uint8))
    text, height = QCoreApplication.translate("NoisePictures", "scores"), 1.4 * type_.height
    width = type_.width(text) + 2 * height
    painter.box(QRectF(middle - width / 2, box.bottom() - height, width, height), colors.page, colors.outline)
    painter.text(middle, box.bottom() - height / 2, text, type_, colors.text, CENTRE)
    return QPointF(middle, place.bottom()), QPointF(middle, box.bottom() - height)


def _cross(painter: Painter, box: QRectF) -> None:
    painter.line(box.left(), box.top(), box.right(), box.bottom(), painter.colors.alarm, 2.5)
    painter.line(box.left(), box.bottom(), box.right(), box.top(), painter.colors.alarm, 2.5)


def draw_units(painter: Painter, box: QRectF, units: Units, draw: Draw) -> None:
    colors, factors = painter.colors, units.factors[:, :SHOWN_UNITS]
    start, end = _ends(painter, box, draw)
    across, down = box.width() / SHOWN_UNITS, (end.y() - start.y()) / (len(factors) + 0.6)
    radius = 0.42 * min(across, down)
    places = {
        (layer, unit): QPointF(box.left() + (unit + 0.5) * across, start.y() + (layer + 0.8) * down)
        for layer, unit in np.ndindex(factors.shape)
    }
    kept = [[places[layer, unit] for unit in np.flatnonzero(each).tolist()] for layer, each in enumerate(factors)]
    painter.pen(blend(colors.accent, colors.card, 0.6), 1.2)
    painter.qt.drawLines([QLineF(*ends) for pair in pairwise([[start], *kept, [end]]) for ends in product(*pair)])
    for at, place in places.items():
        x, y = place.x(), place.y()
        if factors[at]:
            text = "×" + brief(float(factors[at]), 2)
            painter.disc(x, y, radius / painter.theme.scale, colors.accent)
            if painter.theme.bold.width(text) < 2 * radius:
                painter.text(x, y, text, painter.theme.bold, colors.on_accent, CENTRE)
        else:
            painter.disc(x, y, radius / painter.theme.scale, colors.page, colors.border)
            _cross(painter, _square(x, y, 0.9 * radius))


def draw_blocks(painter: Painter, box: QRectF, blocks: Blocks, draw: Draw) -> None:
    colors, type_, inset = painter.colors, painter.theme.bold, painter.theme.px(8)
    start, end = _ends(painter, box.translated(-box.width() / 4, 0), draw)
    trunk, middle, width = start.x(), box.left() + 0.7 * box.width(), 0.56 * box.width()
    painter.line(trunk, start.y(), trunk, end.y(), colors.accent, 3)
    rows = rows_in(QRectF(box.left(), start.y(), box.width(), end.y() - start.y()), len(blocks.shares))
    for number, (row, share) in enumerate(zip(rows, blocks.shares.tolist(), strict=True), 1):
        y, pitch = row.center().y(), row.height()
        block = QRectF(middle - width / 2, y - 0.23 * pitch, width, 0.46 * pitch)
        if share:
            fork, join = y - 0.36 * pitch, y + 0.36 * pitch
            for (x0, y0), (x1, y1) in pairwise([(trunk, fork), (middle, fork), (middle, join), (trunk, join)]):
                painter.line(x0, y0, x1, y1, colors.accent, 2)
            painter.disc(trunk, join, 7, colors.card, colors.accent)
            painter.text(trunk, join, "+", type_, colors.accent, CENTRE)
            painter.box(block, colors.accent)
            name = QCoreApplication.translate("NoisePictures", "block {number}").format(number=number)
            painter.text(block.left() + inset, y, name, type_, colors.on_accent)
            painter.text(block.right() - inset, y, "×" + brief(share, 2), type_, colors.on_accent, RIGHT)
        else:
            painter.box(block, colors.page, colors.border)
            _cross(painter, _square(middle, y, 0.26 * pitch))


def draw_statistics(painter: Painter, box: QRectF, statistics: Statistics, draw: Draw) -> None:
    """Each unit has a number line, which is the same on both sides so that the two bands can be compared."""
    colors, theme, running = painter.colors, painter.theme, draw.test.choices
    assert isinstance(running, Statistics)
    for unit, row in enumerate(rows_in(box, SHOWN_SPREADS)):
        mean, spread = float(statistics.mean[unit]), float(statistics.spread[unit])
        centre, reach = running.mean[unit], running.spread[unit]
        values = np.array([mean - spread, mean, mean + spread, *statistics.values[:, unit]])
        shares = np.clip((values - centre) / (2 * REACH * reach or 1), -0.49, 0.49)
        low, middle, high, *dots = (row.center().x() + row.width() * shares).tolist()
        words = row.top() + 0.7 * theme.small.height
        name = QCoreApplication.translate("NoisePictures", "unit {number}").format(number=unit + 1)
        painter.text(row.left(), words, name, theme.small, colors.muted)
        reading = " ± ".join(fixed(round(each, 3), 3) for each in (mean, spread))
        painter.text(row.right(), words, reading, theme.bold, colors.accent, RIGHT)
        lane = row.adjusted(0, 1.4 * theme.small.height, 0, -theme.px(8))
        painter.box(lane, colors.page, radius=3)
        painter.box(
            QRectF(low, lane.top(), high - low, lane.height()), blend(colors.accent, colors.card, 0.3), radius=0
        )
        painter.pen(colors.text, 1.2, dashed=True)
        painter.qt.drawLine(QLineF(row.center().x(), lane.top(), row.center().x(), lane.bottom()))
        painter.line(middle, lane.top(), middle, lane.bottom(), colors.accent, 3)
        for index, x in enumerate(dots):  # at several heights, so that they hide each other less
            painter.disc(x, lane.top() + lane.height() * (0.2 + 0.15 * ((index + 2) % 5)), 2.8, colors.text)


def draw_grid(painter: Painter, box: QRectF, grid: Grid, draw: Draw) -> None:
    colors, gap, steady = painter.colors, painter.theme.px(8), draw.test.choices
    assert isinstance(steady, Grid)
    height, width, _ = draw.example.shape
    upper = QRectF(box.left(), box.top(), box.width(), 0.7 * box.height())
    place = draw_picture(painter, upper, np.asarray(draw.example, np.uint8))
    ys = (place.top() + place.height() * np.append(grid.rows, grid.rows[-1] + 2) / height).tolist()
    xs = (place.left() + place.width() * np.append(grid.columns, grid.columns[-1] + 2) / width).tolist()
    across, down = [QLineF(xs[0], y, xs[-1], y) for y in ys], [QLineF(x, ys[0], x, ys[-1]) for x in xs]
    painter.pen(colors.lowers, 1.2)
    painter.qt.drawLines(across + down)
    painter.pen(colors.accent, 3)
    for lines, starts, usual in ((across, grid.rows, steady.rows), (down, grid.columns, steady.columns)):
        painter.qt.drawLines([lines[index] for index in np.flatnonzero(starts != usual)])
    side = min(box.bottom() - upper.bottom() - gap, place.width() / 2)
    small = draw_picture(painter, QRectF(place.right() - side, upper.bottom() + gap, side, side), grid.pooled)
    text = QCoreApplication.translate("NoisePictures", "pooled to {width} × {height}")
    text = text.format(width=len(grid.columns), height=len(grid.rows))
    painter.text(small.left() - gap, small.center().y(), text, painter.theme.small, colors.muted, RIGHT)


PICTURES: dict[type, Callable[[Painter, QRectF, Any, Draw], None]] = {
    Units: draw_units,
    Statistics: draw_statistics,
    Blocks: draw_blocks,
    Grid: draw_grid,
}
