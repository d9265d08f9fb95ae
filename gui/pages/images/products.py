"""The drawings of one prediction: picture times template, the same as a table of bars, and the scores."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from losslab.core.analysis.images.explanation import Explanation
from losslab.core.base.messages import Message
from losslab.core.base.numerals import percent
from losslab.core.data.feature_images import FeatureImage
from losslab.core.scene.scene import Scene
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.pictures import rows_in
from losslab.gui.kit.spots import Sketch, Spot
from losslab.gui.kit.theme import Colors, blend
from losslab.gui.kit.words import worded
from losslab.gui.pages.images.named_bars import LEAST_ROW, MOST_ROW, draw_names, draw_signed_bars
from losslab.gui.panels.signed_pictures import draw_framed


class Pixel(NamedTuple):
    line: int  # 0 for the guess, 1 for the other class of the pair
    row: int
    column: int


def verdict_color(explanation: Explanation, klass: int, colors: Colors) -> QColor:
    return colors.good if klass == explanation.truth else colors.alarm if klass == explanation.guess else colors.muted


def draw_products(
    painter: Sketch, box: QRectF, scene: Scene, explanation: Explanation, pictures: list[list[FeatureImage]]
) -> None:
    """Draw "× template = products" for each of the two classes."""
    theme, colors = painter.theme, painter.colors
    pixels = bool(scene.data and scene.data.pipeline.features == "pixels")
    for line, (band, klass) in enumerate(zip(rows_in(box, 2), explanation.pair, strict=True)):
        half, above = band.width() / 2, theme.px(19)
        side = max(8.0, min(band.height() - above - theme.px(5), half - theme.px(26)))
        color, top = verdict_color(explanation, klass, colors), band.center().y() - (side - above) / 2
        total, bias, score = explanation.written_sum(klass)
        name = theme.small.elided(scene.classes[klass], half / 2)
        sums = worded(Message("products {total} + bias {bias} = {score}", total=total, bias=bias, score=score))
        if theme.small_bold.width(sums) > side + theme.px(56):
            sums = f"{total} + {bias} = {score}"
        titles = (
            (worded(Message("the {name} row of W", name=name)), theme.small, colors.muted),
            (sums, theme.small_bold, color),
        )
        touching = sum(type_.width(title) for title, type_, _ in titles) > 2 * (half - theme.px(6))
        if crowded := touching or theme.small_bold.width(sums) > side + theme.px(56):
            painter.text(band.center().x(), top - above / 2, f"{name}: {sums}", theme.small_bold, color, CENTRE)
        for place, (sign, picture, (title, type_, ink)) in enumerate(zip("×=", pictures[line], titles, strict=True)):
            frame = QRectF(band.left() + (place + 1) * half - side - theme.px(4), top, side, side)
            sign_x = frame.left() - (half - side) / 2
            painter.text(sign_x, frame.center().y(), sign, theme.large_bold, colors.muted, CENTRE)
            if not crowded:
                painter.text(frame.center().x(), top - above / 2, title, type_, ink, CENTRE)
            target = draw_framed(painter, frame, picture, smooth=not pixels)
            if pixels:
                link_pixels(painter, target, line, picture.shape)


def link_pixels(painter: Sketch, box: QRectF, line: int, shape: tuple[int, ...]) -> None:
    height, width = box.height() / shape[0], box.width() / shape[1]

    def pixel_at(point: QPointF) -> Pixel | None:
        row, column = (point.y() - box.top()) // height, (point.x() - box.left()) // width
        return Pixel(line, int(row), int(column)) if 0 <= row < shape[0] and 0 <= column < shape[1] else None

    painter.locate(pixel_at)
    if line == 0:  # the keys walk over the guess's products
        painter.more_spots = lambda: (
            Spot(
                QRectF(box.left() + column * width - 3, box.top() + row * height - 3, width + 6, height + 6),
                Pixel(0, row, column),
            )
            for row, column in np.ndindex(shape[:2])
        )


def draw_product_table(painter: Sketch, box: QRectF, scene: Scene, explanation: Explanation) -> None:
    """Draw a row for each feature. Those for which there is no room are added up in one more."""
    theme, colors, count = painter.theme, painter.colors, len(explanation.x)
    head, foot = theme.px(40), theme.px(58)
    room = max(2, int((box.height() - head - foot) // theme.px(LEAST_ROW)))
    shown = explanation.strongest(count if count <= room else room - 1)
    names = [scene.examples.features[feature] for feature in shown]
    products = explanation.products[:, shown]
    if len(shown) < count:
        names.append(worded(Message("the other {count}", count=count - len(shown))))
        products = np.column_stack([products, explanation.products.sum(axis=1) - products.sum(axis=1)])
    pitch = min(theme.px(MOST_ROW), (box.height() - head - foot) / len(names))
    top = box.top() + head + (box.height() - head - foot - pitch * len(names)) / 2
    named = min(box.width() / 4, max(theme.px(50), *map(theme.body.width, names)) + theme.px(10))
    width = (box.width() - named) / 5
    draw_names(painter, QRectF(box.left(), top, named, pitch * len(names)), names)
    x, weights = explanation.x[shown], explanation.W[explanation.pair][:, shown]
    columns = [("x", x, x)]
    for line in range(2):
        columns.append((worded(Message("weight")), weights[line], weights))
        columns.append((worded(Message("x × weight")), products[line], products))
    for place, (title, values, kin) in enumerate(columns):
        frame = QRectF(box.left() + named + place * width + 3, top, width - 6, pitch * len(values))
        painter.text(frame.center().x(), top - theme.px(10), title, theme.small, colors.muted, CENTRE)
        draw_signed_bars(painter, frame, values.tolist(), float(np.abs(kin).max()))
    for line, klass in enumerate(explanation.pair):
        middle, color = box.left() + named + (2 + 2 * line) * width, verdict_color(explanation, klass, colors)
        painter.name(middle, top - theme.px(29), scene.classes[klass], theme.bold, klass, 2 * width, CENTRE)
        labels = Message("sum"), Message("+ bias"), Message("= score")
        for index, (label, number) in enumerate(zip(labels, explanation.written_sum(klass), strict=True)):
            y = top + pitch * len(names) + theme.px(12 + 18 * index)
            type_, ink = (theme.bold, color) if index == 2 else (theme.body, colors.text)
            painter.text(middle - theme.px(4), y, worded(label), type_, ink, RIGHT)
            painter.text(middle + 0.75 * width, y, number, type_, ink, RIGHT)


def draw_scores(painter: Sketch, box: QRectF, scene: Scene, explanation: Explanation) -> None:
    """Draw the highest scores as bars, and the true class's in any case."""
    theme, colors, scores, head = painter.theme, painter.colors, explanation.scores, painter.theme.px(20)
    order = np.argsort(-scores, kind="stable").tolist()[: max(2, int((box.height() - head) // theme.px(LEAST_ROW)))]
    if explanation.truth not in order:
        order[-1] = explanation.truth
    height = min(box.height() - head, theme.px(MOST_ROW) * len(order))
    top = box.top() + head + (box.height() - head - height) / 2
    reading = scene.objective.entry.reading
    shares = reading.of(scores[None], np.array([explanation.truth]))[0] if reading.probability else None
    names, numbers = [scene.classes[klass] for klass in order], [explanation.written(scores[klass]) for klass in order]
    left = box.left() + min(box.width() / 3, max(map(theme.bold.width, names)) + theme.px(8))
    end = box.right() - theme.px(68) * (shares is not None)
    right = end - max(map(theme.bold.width, numbers)) - theme.px(8)
    low, high = min(0.0, float(scores[order].min())), max(0.0, float(scores[order].max()))
    unit = max(1.0, right - left) / (high - low or 1)
    zero = left - low * unit
    painter.text(end, top - head / 2, worded(Message("score")), theme.small, colors.muted, RIGHT)
    if reading.probability:
        painter.text(box.right(), top - head / 2, worded(reading.probability), theme.small, colors.muted, RIGHT)
    rows = rows_in(QRectF(box.left(), top, box.width(), height), len(order))
    for row, klass, name, number in zip(rows, order, names, numbers, strict=True):
        marked, y = klass in (explanation.truth, explanation.guess), row.center().y()
        color, type_ = verdict_color(explanation, klass, colors), theme.bold if marked else theme.body
        bar = QRectF(zero, y - 0.33 * row.height(), scores[klass] * unit, 0.66 * row.height())
        painter.qt.fillRect(bar.normalized(), color if marked else blend(color, colors.card, 0.4))
        painter.text(left - theme.px(6), y, type_.elided(name, left - box.left() - theme.px(6)), type_, color, RIGHT)
        painter.text(end, y, number, type_, color, RIGHT)
        if shares is not None:
            painter.text(box.right(), y, percent(shares[klass]), type_, color, RIGHT)
    painter.line(zero, top, zero, top + height, colors.outline)
