"""A problem's blocks on screen."""

import math
from collections.abc import Sequence

from PySide6.QtGui import QPainter, QPaintEvent

from losslab.core.base.markup import runs
from losslab.core.base.messages import Message
from losslab.core.teaching.worksheet.problem import Block
from losslab.gui.kit.prose import Flowing
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.teaching.worksheet.layout import Piece, Setter

WIDTHS_KEPT = 4  # a scroll area tries widths with and without its bar


class Passage(Flowing):
    """Sentences, lines of working and tables. It is hidden while it is empty."""

    def __init__(self, pixels: float = 14) -> None:
        super().__init__()
        self._pixels = pixels
        self._blocks: Sequence[Block] = ()
        self._set: dict[object, Piece] = {}

    @property
    def written(self) -> list[str]:
        """The text of each sentence, line and row of a table."""
        lines = []
        for block in self._blocks:
            if isinstance(block, tuple):
                lines += [", ".join(row) for table in block for row in (table.headings, *table.rows)]
            else:
                lines.append(worded(block) if isinstance(block, Message) else block)
        return ["".join(run.text for run in runs(line)) for line in lines]

    def say(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks
        self._set.clear()
        self.setAccessibleName("\n".join(self.written))
        self.setVisible(bool(blocks))
        self.updateGeometry()
        self.update()

    def _piece(self, width: int) -> Piece:
        theme = theme_of(self)
        if (theme, width) not in self._set:
            if len(self._set) >= WIDTHS_KEPT:
                self._set.clear()
            setter = Setter(worded, theme.px(self._pixels), theme.colors.text, theme.colors.muted)
            self._set[theme, width] = setter.blocks(self._blocks, width)
        return self._set[theme, width]

    def heightForWidth(self, width: int) -> int:
        return math.ceil(self._piece(width).height) + 2

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qt:
            self._piece(self.width()).paint(qt)
