"""Each weight of the two vectors as a square: L1 adds up their sides, and L2 their areas."""

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.regularization.spread import tally
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.pictures import rows_in
from losslab.gui.kit.theme import blend
from losslab.gui.pages.regularization.shared import PenaltyPanel
from losslab.gui.pages.regularization.spread import NAMES
from losslab.gui.state.store import Store


class SquaresPanel(PenaltyPanel):
    key = "squares"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Each weight as the side of a square"))
        self.canvas = Canvas(self._draw)
        self.canvas.setAccessibleName(self.title.text())
        self.body.addWidget(self.canvas, 1)

    def subject(self) -> object:
        return self.scene.views.regularization.rivals, self.folded

    def refresh(self) -> None:
        self.canvas.update()

    def _draw(self, painter: Painter) -> None:
        rivals, colors, px = self.scene.views.regularization.rivals, painter.colors, painter.theme.px
        sides, type_ = np.abs(rivals), painter.theme.large_bold
        middle = painter.bounds.left() + 0.45 * painter.bounds.width()
        for name, weights, own, room in zip(NAMES, rivals, sides, rows_in(painter.bounds, len(rivals)), strict=True):
            unit = min(middle - px(24), room.height() - px(24)) / (sides.sum(axis=1).max() or 1)
            left, floor = room.left() + px(8), room.bottom() - px(12)
            for side in (unit * own).tolist():
                square = QRectF(left, floor - side, side, side)
                painter.qt.fillRect(square, colors.accent)
                painter.qt.fillRect(square.adjusted(1, 1, -1, -1), blend(colors.accent, colors.card, 0.25))
                left += side
            if "widths" not in self.folded:
                painter.line(room.left() + px(8), floor, left, floor, colors.softmax, 4)
            _, l1, l2 = map(brief, tally(weights))
            lines = (
                ("", f"{name} = [{', '.join(map(brief, weights))}]", colors.text),
                ("areas", self.tr("L2, the total area: {value}").format(value=l2), colors.accent),
                ("widths", self.tr("L1, the total width: {value}").format(value=l1), colors.softmax),
            )
            for index, (part, text, color) in enumerate(lines):
                if part not in self.folded:
                    painter.text(middle, floor - (2.5 - index) * 1.4 * type_.height, text, type_, color)

    def numbers(self) -> list[Row]:
        rivals = zip(NAMES, self.scene.views.regularization.rivals, strict=True)
        rows: list[Row] = [[name, *map(float, tally(weights)[1:])] for name, weights in rivals]
        return [["", "L1", "L2"], *rows]
