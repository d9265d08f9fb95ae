"""Slopes as bars. Those that add up stand end to end."""

import math
from typing import NamedTuple

from PySide6.QtCore import QRectF

from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import RIGHT, Painter
from losslab.gui.kit.ranges import Span
from losslab.gui.kit.spoken import listed, told
from losslab.gui.kit.theme import theme_of
from losslab.gui.pages.gradients.shared import NEARLY_ZERO, is_negligible, written

CROWDED, EASY, WIDEST = 16, 28, 96  # a line's height, in unscaled pixels


class Slope(NamedTuple):
    name: str
    value: float
    start: float = 0.0
    klass: int | None = None  # of the example whose share it is

    @property
    def end(self) -> float:
        return self.start + self.value


def _reach(slopes: list[Slope]) -> Span:
    ends = [0.0, *(each.end for each in slopes if math.isfinite(each.end))]
    return 1.2 * min(ends), 1.2 * max(ends)


class Bars(Canvas):
    def __init__(self) -> None:
        super().__init__(self._draw_bars)
        self.slopes: list[Slope] = []
        self._shares: list[Slope] = []
        self._reaches: tuple[Span, Span] = ((0.0, 0.0), (0.0, 0.0))  # without the shares, and with them
        self.navigation.describe = lambda: listed(told(each.name, written(each.value)) for each in self.slopes)

    def show_slopes(self, shares: list[Slope], slopes: list[Slope], hold: bool) -> None:
        """The last two `slopes` are the ones to compare. The examples' `shares` come first, if there is room."""
        self._shares, self.slopes = shares, slopes
        if not hold:
            self._reaches = _reach(slopes), _reach(shares + slopes)
        self.setMinimumHeight(theme_of(self).px(CROWDED) * len(slopes) + 4)
        self.update()

    def _draw_bars(self, painter: Painter) -> None:
        theme, colors, height = painter.theme, painter.colors, painter.bounds.height()
        roomy = height >= theme.px(EASY) * (len(self._shares) + len(self.slopes))
        bars, (low, high) = self._shares * roomy + self.slopes, self._reaches[roomy]
        pitch = min(height / len(bars), theme.px(WIDEST))
        top, left = (height - pitch * len(bars)) / 2, theme.px(220 if roomy and self._shares else 164)
        width, names = painter.bounds.width() - left - theme.px(8), left - theme.px(90)

        def x_of(value: float) -> float:
            return left + width * ((min(max(value, low), high) - low) / (high - low) if 0 < high - low < 1e308 else 0.5)

        tints = [colors.muted] * (len(bars) - 2) + [colors.text, colors.accent]
        for index, (bar, color) in enumerate(zip(bars, tints, strict=True)):
            y = top + (index + 0.5) * pitch
            negligible = index < len(bars) - 2 and is_negligible(bar.value, (high - low) / 100)
            text = NEARLY_ZERO if negligible else written(bar.value)
            if bar.klass is None:
                painter.text(theme.px(4), y, bar.name, theme.body, color)
            else:
                color, count = colors.of(bar.klass), f" ÷ {len(self._shares)}"
                name = theme.body.elided(bar.name, names - theme.px(44)) + count
                painter.name(theme.px(4), y, name, theme.body, bar.klass, names)
            painter.text(left - theme.px(10), y, text, theme.bold.fitted(text, theme.px(76)), color, RIGHT)
            if math.isfinite(bar.end):
                box = QRectF(x_of(bar.start), y - 0.27 * pitch, x_of(bar.end) - x_of(bar.start), 0.54 * pitch)
                painter.box(box.normalized(), color, radius=2)
        painter.line(x_of(0), top, x_of(0), top + pitch * len(bars), colors.muted)
