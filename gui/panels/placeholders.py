"""What stands on a page for panels that are not on show."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.controls import button, caption, column, row
from losslab.gui.kit.painter import CENTRE, Painter
from losslab.gui.kit.theme import theme_of, type_of
from losslab.gui.panels.panel import Panel


class Cover(QFrame):
    """Takes the place of a panel that would give the answer to a question away."""

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self.title = caption("", "title")
        self.face = Canvas(self._draw)
        self._body = column(self.title, self.face)
        self.setLayout(self._body)

    def standing_for(self, panel: Panel, framed: bool, low: bool) -> "Cover":
        self.title.setText(panel.called)
        self.setAccessibleName(self.title.text())
        self.setAccessibleDescription(self._words())
        self._body.setDirection(
            self._body.Direction.LeftToRight if low and framed else self._body.Direction.TopToBottom
        )
        self._body.setContentsMargins(*(13, 4 if low else 11, 11, 4 if low else 11) if framed else (0, 0, 0, 0))
        self.face.setMinimumHeight(theme_of(self).px(28 if framed else 60))
        if framed != (self.objectName() == "card"):
            self.setObjectName("card" * framed)
            self.style().polish(self)
        return self

    def _words(self) -> str:
        return self.tr("Hidden until you have made your prediction")

    def _draw(self, painter: Painter) -> None:
        theme, middle = painter.theme, painter.bounds.center()
        painter.box(painter.bounds, painter.colors.page, radius=8)
        tall = painter.bounds.height() > theme.px(110)
        if tall:
            painter.text(
                middle.x(), middle.y() - theme.px(14), "?", type_of(theme.px(44), True), painter.colors.accent, CENTRE
            )
        type_ = theme.body.fitted(self._words(), painter.bounds.width() - 8)
        painter.text(middle.x(), middle.y() + theme.px(28) * tall, self._words(), type_, painter.colors.muted, CENTRE)


class Pager(QWidget):
    """Turns through a page's plots when they do not all fit."""

    def __init__(self, page: QWidget, turned: Callable[[], None]) -> None:
        super().__init__(page)
        self.turn, self.turns, self._turned = 0, 1, turned
        self.label = caption("")
        self.label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.earlier = button("‹ " + self.tr("Earlier plots"), lambda: self.go(-1), "small")
        self.later = button(self.tr("More plots") + " ›", lambda: self.go(1), "small")
        self.setLayout(row(self.earlier, None, self.label, None, self.later))
        self.hide()

    def go(self, steps: int) -> None:
        self.turn = (self.turn + steps) % self.turns
        self._turned()

    def take_turn(self, cards: list[Panel], most: int) -> list[Panel]:
        self.turns = math.ceil(len(cards) / most) if cards else 1
        at_once = math.ceil(len(cards) / self.turns)  # so that the turns come out even
        self.turn = min(self.turn, self.turns - 1)
        self.label.setText(f"{self.turn + 1} / {self.turns}")
        return cards[self.turn * at_once :][:at_once]


class Waiting(QFrame):
    """Stands for a topic while its example is being made."""

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self.setObjectName("card")
        self.setLayout(column(None, row(None, caption(self.tr("Preparing the example…")), None), None))
        self.hide()
