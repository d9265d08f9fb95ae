"""Signed numbers as a table of bars, with a named row for each feature."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF

from losslab.core.base.numerals import fixed
from losslab.gui.kit.painter import RIGHT, Painter
from losslab.gui.kit.theme import blend

LEAST_ROW, MOST_ROW = 17, 44  # unscaled pixels


def rows_in(box: QRectF, count: int) -> list[QRectF]:
    pitch = box.height() / count
    return [QRectF(box.left(), box.top() + index * pitch, box.width(), pitch) for index in range(count)]


def draw_names(painter: Painter, box: QRectF, names: Sequence[str]) -> None:
    type_, gap = painter.theme.body, painter.theme.px(8)
    for row, name in zip(rows_in(box, len(names)), names, strict=True):
        text = type_.elided(name, row.width() - gap)
        painter.text(row.right() - gap, row.center().y(), text, type_, painter.colors.text, RIGHT)


def draw_signed_bars(painter: Painter, box: QRectF, values: Sequence[float], limit: float) -> None:
    """Draw bars left and right of a middle line. Each number goes on the side that its bar leaves free."""
    colors, type_, middle, gap = painter.colors, painter.theme.small, box.center().x(), painter.theme.px(5)
    painter.box(box, colors.page, radius=4)
    for row, value in zip(rows_in(box, len(values)), values, strict=True):
        length = max(-1.0, min(1.0, value / (limit or 1))) * (box.width() / 2 - 3)
        bar = QRectF(middle, row.top() + 0.18 * row.height(), length, 0.64 * row.height())
        painter.qt.fillRect(bar.normalized(), blend(colors.raises if value > 0 else colors.lowers, colors.card, 0.85))
        if type_.width(text := fixed(value)) <= box.width() / 2 - gap:
            side = (middle - gap, RIGHT) if value > 0 else (middle + gap, 0.0)
            painter.text(side[0], row.center().y(), text, type_, colors.text, side[1])
    painter.line(middle, box.top(), middle, box.bottom(), colors.outline)
