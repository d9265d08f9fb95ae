"""The confusion matrix: which classes are taken for which."""

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.base.arrays import Ints
from losslab.core.base.files import Row
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.heat import shaded
from losslab.gui.kit.ink import CENTRE, RIGHT
from losslab.gui.kit.look import blend, faded, look_of
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.spots import Sketch, Spot
from losslab.gui.pages.images.standing import Standing
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store

MOST_TOLD = 8  # mistakes in a summary
FULLEST = 0.55  # the share of accent in a full cell: any more, and its count falls below 4.5:1


class ConfusionPanel(Panel):
    key = "confusion"
    _counts: Ints

    def __init__(self, store: Store, standing: Standing) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Confusion"))
        self._standing = standing
        self._hovered: tuple[int, int] | None = None
        self.canvas = Canvas(self._draw)
        self.canvas.pointed.connect(self._hover)
        self.canvas.guide.walk(self._name_of)
        self.canvas.guide.describe = self._describe
        self.body.addWidget(self.canvas, 1)

    def _hover(self, cell: tuple[int, int] | None) -> None:
        if cell != self._hovered:
            self._hovered = cell
            self.refresh()

    def _name_of(self, cell: tuple[int, int]) -> str:
        look = look_of(self)
        truth, guess = (look.small.elided(self.scene.classes[klass], look.px(90)) for klass in cell)
        text = self.tr("{truth} taken for {guess}: {count} of {total}")
        return text.format(truth=truth, guess=guess, count=self._counts[cell], total=self._counts[cell[0]].sum())

    def _describe(self) -> str:
        """Give the tally, and then the commonest mistakes."""
        counts = self._counts
        mistakes = counts - np.diag(counts.diagonal())
        worst = [divmod(int(at), len(counts)) for at in np.argsort(-mistakes, axis=None, kind="stable")[:MOST_TOLD]]
        tally = self.tr("{right} of {count} right").format(right=counts.trace(), count=counts.sum())
        return lines([tally, *(self._name_of(cell) for cell in worst if mistakes[cell])])

    def subject(self) -> object:
        return self._standing.marks, self.scene.classes

    def refresh(self) -> None:
        self._counts, classes = self._standing.marks.confusion(), self.scene.classes
        if self._hovered and max(self._hovered) < len(classes):
            self.hint.say(self._name_of(self._hovered))
        elif self._standing.validating:
            self.hint.say(self.tr("Validation: rows are truth, columns guesses."))
        else:
            self.hint.say(self.tr("Training: rows are truth, columns guesses."))
        self.canvas.update()

    def _draw(self, ink: Sketch) -> None:
        counts, look, colors, classes = self._counts, ink.look, ink.colors, self.scene.classes
        count = len(counts)
        named = (ink.bounds.height() - look.px(14)) / count >= look.px(10)
        label = look.body if (ink.bounds.height() - look.px(14)) / count >= look.px(24) else look.tiny
        widest = max(look.px(76), ink.bounds.width() / 4)
        left = min(widest, max(map(label.width, classes)) + look.px(20)) if named else 0
        top = look.px(14) if named else 0
        area = QRectF(left, top, ink.bounds.width() - left, ink.bounds.height() - top)
        width, height = area.width() / count, area.height() / count
        shares = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        ink.painter.drawImage(area, shaded(shares[::-1], colors.card, blend(colors.accent, colors.card, FULLEST)))
        ink.locate(
            lambda at: (int((at.y() - top) / height), int((at.x() - left) / width)) if area.contains(at) else None
        )
        ink.more_spots = lambda: (
            Spot(
                QRectF(left + guess * width, top + truth * height, width, height).adjusted(-2, -2, 2, 2), (truth, guess)
            )
            for truth, guess in np.ndindex(count, count)
        )
        if not named:  # with no names to go by, show where the right guesses lie
            ink.box(area.adjusted(0.5, 0.5, -0.5, -0.5), None, colors.border, radius=0)
            ink.line(area.left(), area.top(), area.right(), area.bottom(), faded(colors.muted, 0.3))
            return
        for klass, name in enumerate(classes):
            ink.name(left - look.px(4), top + (klass + 0.5) * height, name, label, klass, left - look.px(4), RIGHT)
            ink.marker(left + (klass + 0.5) * width, look.px(7), klass, 4)
        type_ = (look.small if label is look.tiny and height >= look.px(20) else label).fitted(
            str(counts.max()), width - 2
        )
        for truth, guess in np.argwhere(counts).tolist():
            x, y = left + (guess + 0.5) * width, top + (truth + 0.5) * height
            ink.text(x, y, str(counts[truth, guess]), type_, colors.text, CENTRE)

    def numbers(self) -> list[Row]:
        classes = self.scene.classes
        return [["", *classes], *([name, *counts] for name, counts in zip(classes, self._counts.tolist(), strict=True))]
