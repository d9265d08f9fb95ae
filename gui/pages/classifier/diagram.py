"""Painting a network: a tile for each unit's feature, a line for each weight, and buttons for more and fewer."""

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QCoreApplication, QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from losslab.core.analysis.classifier.units import Column, Unit
from losslab.core.base.arrays import Floats, largest
from losslab.core.base.numerals import brief
from losslab.core.scene.network_edits import Parameter
from losslab.gui.kit.heat import paint_shades, shaded
from losslab.gui.kit.painter import CENTRE, RIGHT, Painter
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import Colors, Theme, blend, faded, type_of
from losslab.gui.pages.classifier.diagram_layout import NOTE, DiagramLayout

TINT = 0.75  # of the full colour, where a feature is largest
FOLD = 0.6  # a power below 1 shows where a ReLU starts to rise
LEVELS = 24  # of a link's width and colour
# Unscaled pixels
WIDEST, BAR, BUTTON, LONGEST_NAME = 5, 23, 18, 120


class Resize(NamedTuple):
    """A button: one unit more or fewer in a column, or with no column one layer."""

    column: int | None
    more: bool
    kind: str = "resize"  # so that it equals no unit


class Picture(NamedTuple):
    """All that a diagram shows."""

    columns: list[Column]
    weights: list[Floats]  # between the first few units of each column and the next
    limit: float  # the size of weight that gets the widest line
    buttons: frozenset[Resize]  # those that can be pressed


def _shading(values: Floats, klass: int | None, colors: Colors, tint: float) -> tuple[Floats, QColor]:
    """A class's probability has its colour. Any other feature is grey, on its own scale, so as not to look like one."""
    if klass is not None:
        return values, blend(colors.of(klass), colors.card, tint)
    shares = values / (largest(values) or 1)
    return shares**FOLD if values.min() >= 0 else (1 + shares) / 2, blend(colors.muted, colors.card, tint)


def feature_image(values: Floats, klass: int | None, colors: Colors, tint: float = TINT) -> QImage:
    shares, color = _shading(values, klass, colors, tint)
    return shaded(shares, colors.card, color)


def paint_feature(painter: Painter, box: QRectF, values: Floats, klass: int | None, tint: float = TINT) -> None:
    """Draw what `feature_image` would, as filled contours."""
    paint_shades(painter, box, *_shading(values, klass, painter.colors, tint), smooth=True)


def paint_diagram(sketch: Sketch, picture: Picture, lit: Hashable, with_buttons: bool) -> DiagramLayout:
    """`lit` is the unit, the link or the button that is pointed at."""
    theme, columns = sketch.theme, picture.columns
    left, right = (
        min(theme.px(LONGEST_NAME), sketch.bounds.width() / 6, max(map(theme.bold.width, column.names))) + theme.px(gap)
        for column, gap in ((columns[0], 8), (columns[-1], 23))
    )
    area = sketch.bounds.adjusted(left, theme.px(BAR), -right, -theme.px(BAR))
    layout = _laid_out(tuple(map(len, columns)), area.getRect(), theme)
    _paint_links(sketch, layout, picture, lit)
    sketch.locate(layout.link_at)
    sketch.more_spots = layout.link_spots
    sketch.qt.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    for unit, tile in layout.units():
        _paint_unit(sketch, columns, unit, tile, unit == lit)
    _paint_bars(sketch, layout, picture, lit, with_buttons and not theme.figure)
    return layout


@lru_cache(maxsize=4)
def _laid_out(counts: tuple[int, ...], area: tuple[float, float, float, float], theme: Theme) -> DiagramLayout:
    return DiagramLayout(counts, QRectF(*area), theme)


def _pen_for(sketch: Sketch, level: int, faint: bool = False) -> None:
    """Width and colour both grow with a weight's size."""
    sketch.pen(_link_color(sketch.theme, level, faint), 1 + (WIDEST - 1) * abs(level) / LEVELS)


@lru_cache(maxsize=512)
def _link_color(theme: Theme, level: int, faint: bool) -> QColor:
    colors = theme.colors
    color = colors.raises if level > 0 else colors.lowers if level < 0 else colors.outline
    return blend(color, colors.card, 0.1 if faint else 0.25 + 0.75 * abs(level) / LEVELS)


def _paint_links(sketch: Sketch, layout: DiagramLayout, picture: Picture, lit: Hashable) -> None:
    """Links of a dead unit are faint, and so are those that have nothing to do with what is pointed at."""
    levels = [np.rint(LEVELS * (W / picture.limit).clip(-1, 1)).astype(int).tolist() for W in picture.weights]
    dead = [column.dead[: len(column.names)].tolist() for column in picture.columns]
    alike: dict[tuple[bool, int, int], list[QLineF]] = {}
    for link, line in layout.links.items():
        layer, row, column = link
        if isinstance(lit, Unit):
            plain = lit in ((layer, column), (layer + 1, row))
        else:
            plain = not (dead[layer][column] or dead[layer + 1][row])
        level = levels[layer][row][column]
        alike.setdefault((plain, abs(level), level), []).append(line)
    for (plain, _, level), lines in sorted(alike.items()):  # the strongest on top
        _pen_for(sketch, level, faint=not plain)
        sketch.qt.drawLines(lines)
    if isinstance(lit, Parameter) and lit in layout.links:
        for color, width in ((sketch.colors.text, WIDEST + 5), (sketch.colors.card, WIDEST + 2.5)):
            sketch.pen(color, width)
            sketch.qt.drawLine(layout.links[lit])
        _pen_for(sketch, levels[lit.layer][lit.row][lit.column])
        sketch.qt.drawLine(layout.links[lit])


def _paint_unit(sketch: Sketch, columns: list[Column], unit: Unit, tile: QRectF, lit: bool) -> None:
    theme, colors, px, column = sketch.theme, sketch.colors, sketch.theme.px, columns[unit.column]
    name, middle, is_class = column.names[unit.row], tile.center(), unit.column == len(columns) - 1
    if column.dead[unit.row]:
        sketch.qt.fillRect(tile, colors.alarm_wash)
        _cross_out(sketch, tile)
    elif sketch.on_screen:
        sketch.qt.drawImage(tile, feature_image(column.maps[unit.row], unit.row if is_class else None, colors))
    else:
        paint_feature(sketch, tile, column.maps[unit.row], unit.row if is_class else None)
    sketch.box(tile.adjusted(0.5, 0.5, -0.5, -0.5), None, colors.accent if lit else colors.outline, 3 if lit else 1, 0)
    sketch.spot(tile, unit)
    if is_class:
        left = tile.right() + px(6)
        sketch.name(left, middle.y(), name, theme.bold, unit.row, sketch.bounds.right() - left)
    elif unit.column == 0:
        name = theme.bold.elided(name, tile.left() - px(6))
        sketch.text(tile.left() - px(6), middle.y(), name, theme.bold, colors.text, RIGHT)
    elif tile.width() >= px(34) and len(columns) == 3:  # further hidden layers would repeat the names
        type_ = type_of(max(12, int(tile.width() / 5)), False)
        label = QRectF(tile.left() + 2, tile.top() + 2, type_.width(name) + px(3), type_.height)
        sketch.qt.fillRect(label, faded(colors.card, 0.75))
        sketch.text(label.center().x(), label.center().y() - px(1), name, type_, colors.text, CENTRE)


def _cross_out(sketch: Sketch, tile: QRectF) -> None:
    word, type_ = QCoreApplication.translate("Diagram", "dead"), sketch.theme.small_bold
    if type_.width(word) + 4 <= tile.width():
        sketch.text(tile.center().x(), tile.top() + 0.62 * tile.height(), word, type_, sketch.colors.alarm, CENTRE)
    else:
        sketch.pen(sketch.colors.alarm, 1.5)
        sketch.qt.drawLines([QLineF(tile.topLeft(), tile.bottomRight()), QLineF(tile.bottomLeft(), tile.topRight())])


def _paint_bars(sketch: Sketch, layout: DiagramLayout, picture: Picture, lit: Hashable, with_buttons: bool) -> None:
    """Write the columns' headings above them, and the key and the number of layers below."""
    theme, colors, px, bounds = sketch.theme, sketch.colors, sketch.theme.px, sketch.bounds
    top, bottom, last = px(BAR) / 2 - 1, bounds.bottom() - px(BAR) / 2 + 1, len(picture.columns) - 1

    def counter(x: float, y: float, text: str, column: int | None) -> None:
        reach = sketch.text(x, y, text, theme.bold, colors.text, CENTRE) / 2 + px(BUTTON / 2 + 5)
        for more in (False, True) if with_buttons else ():
            button = Resize(column, more)
            _paint_button(sketch, QPointF(x + (reach if more else -reach), y), button, button in picture.buttons, lit)

    for index, (x, column, tiles) in enumerate(zip(layout.middles, picture.columns, layout.tiles, strict=True)):
        if index == 0:
            sketch.text(x, top, QCoreApplication.translate("Diagram", "inputs"), theme.body, colors.muted, CENTRE)
        elif index == last:
            sketch.text(x, top, QCoreApplication.translate("Diagram", "classes"), theme.body, colors.muted, CENTRE)
        else:
            text = QCoreApplication.translate("Diagram", "{count} units").format(count=f"{len(column):,}")
            text = QCoreApplication.translate("Diagram", "1 unit") if len(column) == 1 else text
            fits = theme.bold.width(text) + px(2 * BUTTON + 20) < layout.gap
            counter(x, top, text if fits else f"{len(column):,}", index)
        if left_out := len(column) - len(tiles):
            text = QCoreApplication.translate("Diagram", "and {count} more").format(count=f"{left_out:,}")
            x = min(max(x, theme.small.width(text) / 2), bounds.right() - theme.small.width(text) / 2)
            sketch.text(x, tiles[-1].bottom() + px(NOTE) * 0.7, text, theme.small, colors.muted, CENTRE)
    text = QCoreApplication.translate("Diagram", "{count} hidden layers").format(count=last - 1)
    text = QCoreApplication.translate("Diagram", "1 hidden layer") if last == 2 else text
    half = theme.bold.width(text) / 2 + px(BUTTON + 6)
    beside_key = _paint_key(sketch, bottom, picture.limit) + half
    counter(max(bounds.center().x(), min(beside_key, bounds.right() - half)), bottom, text, None)


def _paint_button(sketch: Sketch, at: QPointF, button: Resize, enabled: bool, lit: Hashable) -> None:
    colors, half = sketch.colors, sketch.theme.px(BUTTON) / 2
    box = QRectF(round(at.x() - half) + 0.5, round(at.y() - half) + 0.5, 2 * half, 2 * half)
    sketch.box(box, colors.wash if button == lit else None, colors.outline if enabled else colors.grid, radius=5)
    sketch.pen(colors.accent if enabled else colors.border, 2)
    for arm in (QPointF(0.45 * half, 0), QPointF(0, 0.45 * half))[: 1 + button.more]:
        sketch.qt.drawLine(box.center() - arm, box.center() + arm)
    if enabled:
        sketch.spot(box, button)


def _paint_key(sketch: Sketch, y: float, limit: float) -> float:
    """Show the widest links with their weights, and return where that ends."""
    px, type_, x = sketch.theme.px, sketch.theme.small, 0.0
    if sketch.bounds.width() > px(440):
        x = sketch.text(x, y, QCoreApplication.translate("Diagram", "weight"), type_, sketch.colors.muted) + px(8)
    for sign in (1, -1):
        _pen_for(sketch, sign * LEVELS)
        sketch.qt.drawLine(QLineF(x, y, x + px(16), y))
        x += px(28) + sketch.text(x + px(20), y, "+" * (sign > 0) + brief(sign * limit), type_, sketch.colors.muted)
    return x


def paint_reading(sketch: Sketch, above: QPointF, text: str) -> None:
    px, type_, bounds = sketch.theme.px, sketch.theme.large_bold, sketch.bounds
    text = type_.elided(text, bounds.width() - px(20))
    box = QRectF(0, max(1, above.y() - px(34)), type_.width(text) + px(16), px(26))
    box.moveLeft(min(max(1, above.x() - box.width() / 2), bounds.right() - box.width() - 1))
    sketch.box(box, sketch.colors.card, sketch.colors.text)
    sketch.text(box.center().x(), box.center().y(), text, type_, sketch.colors.text, CENTRE)
