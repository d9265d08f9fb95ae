"""The tiny example on which a student's function differs from ours: its inputs, both results, and our working."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from losslab.core.base.messages import Message
from losslab.core.teaching.checking.marks import Example, written
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import RIGHT
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import Theme, blend
from losslab.gui.kit.words import worded
from losslab.gui.pages.gradients.verdicts import LINE, PAD, themes_for


class Table(NamedTuple):
    title: str
    cells: list[list[str]]
    color: QColor
    left: float
    top: float
    pitch: float  # of its columns


class TinyExample(Canvas):
    """Like the verdicts, it takes the largest type that fits, and belongs in a scroller."""

    def __init__(self) -> None:
        super().__init__(self._draw_all)
        self.setAccessibleName(self.tr("A tiny example"))
        self._example: Example | None = None

    def show_example(self, example: Example | None) -> None:
        self._example = example
        self._fit()
        self.update()

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def _fit(self) -> None:
        self.setMinimumHeight(self._needed(self._example, themes_for(self)[-1]) if self._example else 0)

    def _tables(self, example: Example, theme: Theme) -> tuple[list[Table], float]:
        """Set the tables side by side, like words in lines, and return them with the height that they take."""
        colors, px = theme.colors, theme.px
        inputs = [(name, values, colors.text) for name, values in example.inputs.items()]
        results = [
            (self.tr("Your {quantity}").format(quantity=example.quantity), example.theirs, colors.alarm),
            (self.tr("Our {quantity}").format(quantity=example.quantity), example.ours, colors.good),
        ]
        tables, left, top, bottom = [], 1.0, 0.0, 0.0
        for together in (*([each] for each in inputs), results):  # the results stay side by side if they can
            sized = [(title, *_cells(values, title, theme), color) for title, values, color in together]
            ahead = sum(pitch * len(cells[0]) + px(PAD) for _, cells, pitch, _ in sized)
            for title, cells, pitch, color in sized:
                if left > 1 and left + ahead - px(PAD) > self.width():
                    left, top = 1.0, bottom
                tables.append(Table(title, cells, color, left, top, pitch))
                width = pitch * len(cells[0]) + px(PAD)
                left, ahead = left + width, ahead - width
                bottom = max(bottom, top + px(LINE) * (len(cells) + 1) + px(PAD / 2))
        return tables, bottom

    def _working(self, example: Example, theme: Theme) -> Iterator[str]:
        for step in example.working:
            text = worded(step) if isinstance(step, Message) else step
            yield from theme.large.wrapped(text, max(self.width(), theme.px(100)))

    def _needed(self, example: Example, theme: Theme) -> int:
        return int(self._tables(example, theme)[1]) + theme.px(LINE) * (1 + len(list(self._working(example, theme))))

    def _draw_all(self, painter: Sketch) -> None:
        if not (example := self._example):
            return
        themes = themes_for(self)
        theme = painter.theme = next((t for t in themes if self._needed(example, t) <= self.height()), themes[-1])
        colors, line = painter.colors, theme.px(LINE)
        tables, top = self._tables(example, theme)
        for title, cells, color, left, above, pitch in tables:
            painter.text(left + 2, above + line / 2, title, theme.large_bold, color)
            box = QRectF(left, above + line, pitch * len(cells[0]), line * len(cells))
            painter.box(box, blend(color, colors.card, 0.07), None)
            for i, j in np.ndindex(len(cells), len(cells[0])):
                x, y = left + pitch * (j + 1) - theme.px(PAD / 2), box.top() + line * (i + 0.5)
                painter.text(x, y, cells[i][j], theme.large, color, RIGHT)
        painter.text(0, top + line / 2, self.tr("Our working"), theme.large_bold, colors.text)
        for index, text in enumerate(self._working(example, theme), 1):
            painter.text(0, top + line * (index + 0.5), text, theme.large, colors.text)


def _cells(values: Any, title: str, theme: Theme) -> tuple[list[list[str]], float]:
    """Return the numbers as text, and the width of a column."""
    cells = [[written(value) for value in row] for row in np.atleast_2d(values)]
    widest = max(theme.large.width(cell) for row in cells for cell in row)
    return cells, max(widest, theme.large_bold.width(title) / len(cells[0])) + theme.px(PAD)
