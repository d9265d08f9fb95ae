"""Signed numbers as a table of bars, with a named row for each feature."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF

from losslab.core.base.numerals import fixed
from losslab.gui.kit.painter import CENTRE, LEFT, RIGHT, Painter
from losslab.gui.kit.pictures import rows_in
from losslab.gui.kit.theme import blend

LEAST_ROW, MOST_ROW = 17, 44  # unscaled pixels


def draw_names(painter: Painter, box: QRectF, names: Sequence[str]) -> None:
    type_, gap = painter.theme.body, painter.theme.px(8)
    for row, name in zip(rows_in(box, len(names)), names, strict=True):
        text = type_.elided(name, row.width() - gap)
        painter.text(row.right() - gap, row.center().y(), text, type_, painter.colors.text, RIGHT)


def draw_signed_bars(painter: Painter, box: QRectF, values: Sequence[float], limit: float) -> None:
    """Draw bars left and right of a middle line. Numbers go beside them, or with little room on paler bars."""
    colors, type_, middle, gap = painter.colors, painter.theme.small, box.center().x(), painter.theme.px(5)
    texts = list(map(fixed, values))
    roomy = max(map(type_.width, texts)) <= box.width() / 2 - gap
    painter.box(box, colors.page, radius=4)
    if roomy:
        painter.line(middle, box.top(), middle, box.bottom(), colors.outline)
    for row, value, text in zip(rows_in(box, len(values)), values, texts, strict=True):
        length = max(-1.0, min(1.0, value / (limit or 1))) * (box.width() / 2 - 3)
        bar = QRectF(middle, row.top() + 0.14 * row.height(), length, 0.72 * row.height())
        color = colors.raises if value > 0 else colors.lowers
        painter.qt.fillRect(bar.normalized(), blend(color, colors.card, 0.85 if roomy else 0.4))
        x, align = (middle, CENTRE) if not roomy else (middle - gap, RIGHT) if value > 0 else (middle + gap, LEFT)
        painter.text(x, row.center().y(), text, type_, colors.text, align)
