"""The confusion matrix: which classes are taken for which."""

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.base.arrays import Ints
from losslab.core.base.files import Row
from losslab.core.training.recall import ClassResult, by_class, class_sentence, is_unbalanced, share_text
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.heat import paint_shades
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.spots import Sketch, Spot
from losslab.gui.kit.theme import blend, faded, theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.images.controller import MetricsController
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store

MOST_TOLD = 8  # mistakes in a summary
FULLEST = 0.55  # the share of accent in a full cell: any more, and its count falls below 4.5:1


class ConfusionPanel(Panel):
    key = "confusion"
    _counts: Ints
    _results: list[ClassResult]  # none while accuracy tells the whole story

    def __init__(self, store: Store, controller: MetricsController) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Confusion"))
        self._controller = controller
        self._hovered: tuple[int, int] | None = None
        self.canvas = Canvas(self._draw)
        self.canvas.pointed.connect(self._hover)
        self.canvas.navigation.walk(self._name_of)
        self.canvas.navigation.describe = self._describe
        self.body.addWidget(self.canvas, 1)

    def _hover(self, cell: tuple[int, int] | None) -> None:
        if cell != self._hovered:
            self._hovered = cell
            self.refresh()

    def _name_of(self, cell: tuple[int, int]) -> str:
        theme = theme_of(self)
        truth, guess = (theme.small.elided(self.scene.classes[klass], theme.px(90)) for klass in cell)
        text = self.tr("{truth} taken for {guess}: {count} of {total}")
        return text.format(truth=truth, guess=guess, count=self._counts[cell], total=self._counts[cell[0]].sum())

    def _describe(self) -> str:
        """Give the tally, and then the commonest mistakes."""
        counts = self._counts
        mistakes = counts - np.diag(counts.diagonal())
        worst = [divmod(int(at), len(counts)) for at in np.argsort(-mistakes, axis=None, kind="stable")[:MOST_TOLD]]
        tally = self.tr("{right} of {count} right").format(right=counts.trace(), count=counts.sum())
        classes = (worded(class_sentence(*each)) for each in zip(self.scene.classes, self._results, strict=False))
        return lines([tally, *classes, *(self._name_of(cell) for cell in worst if mistakes[cell])])

    def subject(self) -> object:
        return self._controller.marks, self.scene.classes, bool(self.scene.objective.weights)

    def refresh(self) -> None:
        self._counts, classes = self._controller.marks.confusion(), self.scene.classes
        wanted = self.scene.objective.weights or is_unbalanced(self._controller.marks.y)
        self._results = by_class(self._counts) if wanted else []
        if self._hovered and max(self._hovered) < len(classes):
            self.hint.say(self._name_of(self._hovered))
        elif self._controller.validating:
            self.hint.say(self.tr("Validation: rows are truth, columns guesses."))
        else:
            self.hint.say(self.tr("Training: rows are truth, columns guesses."))
        self.canvas.update()

    def _draw(self, painter: Sketch) -> None:
        counts, theme, colors, classes = self._counts, painter.theme, painter.colors, self.scene.classes
        count = len(counts)
        named = (painter.bounds.height() - theme.px(14)) / count >= theme.px(12)
        label = theme.body if (painter.bounds.height() - theme.px(14)) / count >= theme.px(24) else theme.small
        widest = max(theme.px(76), painter.bounds.width() / 4)
        left = min(widest, max(map(label.width, classes)) + theme.px(20)) if named else 0
        top = theme.px(14) if named else 0
        titles = (self.tr("precision"), self.tr("recall")) if named and self._results else ()
        pitches = [max(theme.small.width(title), label.width("100.0%")) + theme.px(8) for title in titles]
        area = QRectF(left, top, painter.bounds.width() - left - sum(pitches), painter.bounds.height() - top)
        width, height = area.width() / count, area.height() / count
        shares = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        paint_shades(painter, area, shares[::-1], blend(colors.accent, colors.card, FULLEST), smooth=False)
        painter.locate(
            lambda at: (int((at.y() - top) / height), int((at.x() - left) / width)) if area.contains(at) else None
        )
        painter.more_spots = lambda: (
            Spot(
                QRectF(left + guess * width, top + truth * height, width, height).adjusted(-2, -2, 2, 2), (truth, guess)
            )
            for truth, guess in np.ndindex(count, count)
        )
        if not named:  # with no names to go by, show where the right guesses lie
            painter.box(area.adjusted(0.5, 0.5, -0.5, -0.5), None, colors.border, radius=0)
            painter.line(area.left(), area.top(), area.right(), area.bottom(), faded(colors.muted, 0.3))
            return
        for klass, name in enumerate(classes):
            painter.name(
                left - theme.px(4), top + (klass + 0.5) * height, name, label, klass, left - theme.px(4), RIGHT
            )
            if max(map(theme.small.width, classes)) + theme.px(20) <= width:
                painter.name(left + (klass + 0.5) * width, theme.px(7), name, theme.small, klass, width, CENTRE)
            else:
                painter.marker(left + (klass + 0.5) * width, theme.px(7), klass, 4)
        for index, title in enumerate(titles):
            x = area.right() + sum(pitches[: index + 1])
            painter.text(x, theme.px(7), title, theme.small, colors.muted, RIGHT)
            for klass, result in enumerate(self._results):
                text = share_text((result.precision, result.recall)[index])
                painter.text(x, top + (klass + 0.5) * height, text, label, colors.text, RIGHT)
        type_ = label if label.width(str(counts.max())) <= width - 2 else theme.small
        if type_.width(str(counts.max())) > width:  # the shades must do, with the counts on hover
            return
        for truth, guess in np.argwhere(counts).tolist():
            x, y = left + (guess + 0.5) * width, top + (truth + 0.5) * height
            painter.text(x, y, str(counts[truth, guess]), type_, colors.text, CENTRE)

    def numbers(self) -> list[Row]:
        classes = self.scene.classes
        rows = [[name, *counts] for name, counts in zip(classes, self._counts.tolist(), strict=True)]
        for row, result in zip(rows, self._results, strict=False):
            row += ["" if share is None else share for share in (result.precision, result.recall)]
        return [["", *classes, *["precision", "recall"] * bool(self._results)], *rows]
