"""What the page's pictures have in common: each method's colour, a map of the loss, and bold arrows."""

import math

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from losslab.gui.kit.chart import Chart
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.theme import Colors

Point = tuple[float, float]

# Places among the class colours. Newton's method never races, so a racer can have its colour.
_COLORS = {"sgd": 1, "momentum": 3, "nesterov": 4, "adagrad": 5, "rmsprop": 0, "adam": 2, "adamw": 6, "newton": 7}
_COLORS |= {"full": _COLORS["sgd"], "minibatch": _COLORS["newton"], "local": 8, "random": 9}


def color_of(key: str, colors: Colors) -> QColor:
    """A method has one colour in the race and on a surface. One that the palette has no room for gets that of text."""
    return colors.of(_COLORS[key]) if key in _COLORS else colors.text


def still_map(relief: Relief) -> Kept:
    def draw(chart: Chart) -> None:
        chart.qt.setClipRect(chart.area)
        relief.shade(chart)
        relief.trace(chart, chart.colors.card, labelled=False)

    return Kept(relief, draw)


def paint_arrow(chart: Chart, start: Point, end: Point, color: QColor, width: float, short_by: float = 0) -> None:
    """Draw an arrow that stops some unscaled pixels before its end. If too little is left, it has no head."""
    tail, tip = (QPointF(chart.px(x), chart.py(y)) for x, y in (start, end))
    length, head = math.hypot((tip - tail).x(), (tip - tail).y()), 6 + 2.5 * width
    if length > chart.theme.px(head + short_by):
        tip = chart.arrowhead(tip - (tip - tail) * (chart.theme.px(short_by) / length), tail, color, head)
    chart.keep_clear_along(tail, tip)
    chart.keep_clear_along(tip, tail)
    chart.line(tail.x(), tail.y(), tip.x(), tip.y(), color, width)
