"""The verdict on each function of a solution, above the list of what is checked."""

from PySide6.QtCore import QRectF

from losslab.core.teaching.checking.feedback import not_checked
from losslab.core.teaching.checking.marks import STATUSES, Mark, Report
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import RIGHT
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import Theme, blend, theme_for, theme_of
from losslab.gui.kit.words import worded

PAD, LINE, HEAD = 12, 21, 30  # unscaled pixels
SIZES = (1.2, 1.1, 1.0, 0.9)  # of the type, beside the window's
FEW = 4  # with more functions than this, only the chosen one and the faulty ones show their remarks
URGENCY = ("wrong", "unstable", "not checked", "stub", "right")


def themes_for(canvas: Canvas) -> list[Theme]:
    """Return the window's theme at several sizes, the largest first."""
    theme = theme_of(canvas)
    return [theme_for(theme.name, theme.scale * size, theme.projected) for size in SIZES]


def by_urgency(report: Report) -> dict[str, Mark]:
    return dict(sorted(report.labelled().items(), key=lambda item: URGENCY.index(item[1].status)))


class Verdicts(Canvas):
    """Its type is the largest that fits. The verdicts always get their height, so it belongs in a scroller.

    Picking a verdict sends its label.
    """

    def __init__(self) -> None:
        super().__init__(self._draw_all)
        self.setAccessibleName(self.tr("The verdict on each function"))
        self._marks: dict[str, Mark] = {}
        self._chosen = self._others = ""
        self.navigation.walk(self._spoken)
        self._checks = (
            self.tr("The SVM and softmax losses, naive and vectorized, with and without the penalty."),
            self.tr("In layers.py: both losses, and affine, ReLU, batch norm and dropout, forward and backward."),
            self.tr("In optim.py: sgd, sgd_momentum, rmsprop and adam."),
            self.tr("kNN, convolution, whole networks and PyTorch code are not checked."),
        )

    def show_report(self, report: Report, chosen: str) -> None:
        self._marks, self._chosen = by_urgency(report), chosen
        self._others = worded(not_checked(report)) if report.others else ""
        self._fit()
        self.update()

    def _spoken(self, label: str) -> str:
        mark = self._marks.get(label)
        return f"{label}: " + " ".join(map(worded, (STATUSES[mark.status], *mark.remarks))) if mark else ""

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def _wrapped(self, theme: Theme, text: str) -> list[str]:
        return theme.large.wrapped(text, max(self.width() - 2 * theme.px(PAD), theme.px(100))) if text else []

    def _remarks(self, theme: Theme, label: str) -> list[str]:
        mark = self._marks[label]
        if len(self._marks) > FEW and label != self._chosen and mark.status in ("right", "stub"):
            return []
        return [line for remark in mark.remarks for line in self._wrapped(theme, worded(remark))]

    def _height_of(self, theme: Theme, label: str) -> int:
        lines = len(self._remarks(theme, label))
        return theme.px(HEAD + LINE * lines + PAD / 2 * bool(lines))

    def _needed(self, theme: Theme, with_checks: bool) -> int:
        cards = sum(self._height_of(theme, label) + theme.px(PAD / 2) for label in self._marks)
        checks = HEAD + PAD + sum(LINE * len(self._wrapped(theme, text)) + PAD / 2 for text in self._checks)
        return cards + theme.px(2 + LINE * len(self._wrapped(theme, self._others)) + checks * with_checks)

    def _fit(self) -> None:
        self.setMinimumHeight(self._needed(themes_for(self)[-1], with_checks=False))

    def _draw_all(self, painter: Sketch) -> None:
        themes = themes_for(self)
        fitting = ((each, checks) for checks in (True, False) for each in themes)
        painter.theme, with_checks = next(
            (f for f in fitting if self._needed(*f) <= self.height()), (themes[-1], False)
        )
        theme, colors, px, top = painter.theme, painter.colors, painter.theme.px, 2.0
        for label in self._marks:
            top += self._draw_mark(painter, label, top) + px(PAD / 2)
        for line in self._wrapped(theme, self._others):
            painter.text(px(PAD), top + px(LINE) / 2, line, theme.large, colors.muted)
            top += px(LINE)
        if not with_checks:
            return
        painter.text(0, top + px(PAD + HEAD / 2), self.tr("What is checked"), theme.large_bold, colors.text)
        top += px(PAD + HEAD)
        for text in self._checks:
            painter.disc(px(4), top + px(LINE) / 2, 2.5, colors.muted)
            for line in self._wrapped(theme, text):
                painter.text(px(PAD + 4), top + px(LINE) / 2, line, theme.large, colors.muted)
                top += px(LINE)
            top += px(PAD / 2)

    def _draw_mark(self, painter: Sketch, label: str, top: float) -> float:
        """Return the height of its box."""
        theme, colors, px, status = painter.theme, painter.colors, painter.theme.px, self._marks[label].status
        color = {"right": colors.good, "wrong": colors.alarm, "unstable": colors.alarm}.get(status, colors.muted)
        box = QRectF(2, top, painter.bounds.width() - 4, self._height_of(theme, label))
        chosen = label == self._chosen
        painter.box(box, blend(color, colors.card, 0.08), color, width=2.5 if chosen else 1)
        painter.spot(box, label)
        y = top + px(HEAD / 2)
        taken = painter.text(box.right() - px(PAD), y, worded(STATUSES[status]), theme.large_bold, color, RIGHT)
        name = theme.large_bold.elided(label, box.width() - taken - 2.5 * px(PAD))
        painter.text(px(PAD), y, name, theme.large_bold, colors.text)
        for index, line in enumerate(self._remarks(theme, label)):
            painter.text(px(PAD), top + px(HEAD - 2 + LINE * (index + 0.5)), line, theme.large, colors.text)
        return box.height()
