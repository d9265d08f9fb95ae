"""The verdict on each function of a solution, above the list of what is checked."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF

from losslab.core.teaching.checking.marking import FUNCTIONS, STATUSES, Mark
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import RIGHT, Painter
from losslab.gui.kit.theme import Theme, blend, theme_for, theme_of
from losslab.gui.kit.words import worded

PAD, LINE, HEAD = 12, 21, 30  # unscaled pixels
SIZES = (1.2, 1.1, 1.0, 0.9, 0.8)  # of the type, beside the window's


class Verdicts(Canvas):
    """Its type is the largest that fits. The verdicts always get their height, so it belongs in a scroller."""

    def __init__(self) -> None:
        super().__init__(self._draw_all)
        self.marks: Sequence[Mark] = ()
        self._checks = (
            self.tr("Any of {names}, each (W, X, y, reg) → loss, dW.").format(names=", ".join(FUNCTIONS)),
            self.tr("The loss and dW are compared with ours on two random problems, with and without the penalty."),
            self.tr("A wrong answer is matched against common slips, to name the cause."),
            self.tr("Softmax is tried on scores of 1,000, where a plain exp overflows."),
        )

    def show_marks(self, marks: Sequence[Mark]) -> None:
        self.marks = marks
        self._fit()
        self.update()

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def _wrapped(self, theme: Theme, text: str) -> list[str]:
        return theme.large.wrapped(text, max(self.width() - 2 * theme.px(PAD), theme.px(100)))

    def _remarks(self, theme: Theme, mark: Mark) -> list[str]:
        return [line for remark in mark.remarks for line in self._wrapped(theme, worded(remark))]

    def _themes(self) -> list[Theme]:
        theme = theme_of(self)
        return [theme_for(theme.name, theme.scale * size, theme.projected) for size in SIZES]

    def _needed(self, theme: Theme, with_checks: bool) -> int:
        cards = sum(HEAD + LINE * len(self._remarks(theme, mark)) + 2 * PAD for mark in self.marks)
        checks = HEAD + sum(LINE * len(self._wrapped(theme, text)) + PAD / 2 for text in self._checks)
        return theme.px(cards + checks * with_checks)

    def _fit(self) -> None:
        self.setMinimumHeight(self._needed(self._themes()[-1], with_checks=False))

    def _draw_all(self, painter: Painter) -> None:
        themes = self._themes()
        roomy = next((each for each in themes if self._needed(each, with_checks=True) <= self.height()), None)
        painter.theme = roomy or themes[-1]
        theme, colors, px, top = painter.theme, painter.colors, painter.theme.px, 1.0
        for mark in self.marks:
            top += self._draw_mark(painter, mark, top) + px(PAD)
        if roomy is None:
            return
        painter.text(0, top + px(HEAD) / 2, self.tr("What is checked"), theme.large_bold, colors.text)
        top += px(HEAD)
        for text in self._checks:
            painter.disc(px(4), top + px(LINE) / 2, 2.5, colors.muted)
            for line in self._wrapped(theme, text):
                painter.text(px(PAD + 4), top + px(LINE) / 2, line, theme.large, colors.muted)
                top += px(LINE)
            top += px(PAD / 2)

    def _draw_mark(self, painter: Painter, mark: Mark, top: float) -> float:
        """Return the height of its box."""
        theme, colors, px, lines = painter.theme, painter.colors, painter.theme.px, self._remarks(painter.theme, mark)
        color = {"right": colors.good, "stub": colors.muted}.get(mark.status, colors.alarm)
        box = QRectF(1, top, painter.bounds.width() - 2, px(HEAD + LINE * len(lines) + PAD))
        painter.box(box, blend(color, colors.card, 0.08), color)
        y = top + px(HEAD / 2 + 4)
        taken = painter.text(box.right() - px(PAD), y, worded(STATUSES[mark.status]), theme.large_bold, color, RIGHT)
        name = theme.large_bold.elided(mark.function, box.width() - taken - 2.5 * px(PAD))
        painter.text(px(PAD), y, name, theme.large_bold, colors.text)
        for index, line in enumerate(lines):
            painter.text(px(PAD), top + px(HEAD + 3 + LINE * (index + 0.5)), line, theme.large, colors.text)
        return box.height()
