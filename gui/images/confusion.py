"""The confusion matrix: which classes are taken for which."""

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.arrays import Ints
from losslab.core.files import Row
from losslab.gui.images.standing import Standing
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.heat import shaded
from losslab.gui.kit.ink import CENTRE, RIGHT, Ink
from losslab.gui.kit.look import blend
from losslab.gui.panel import Panel
from losslab.gui.store import Store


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
        self.body.addWidget(self.canvas, 1)

    def _hover(self, cell: tuple[int, int] | None) -> None:
        if cell != self._hovered:
            self._hovered = cell
            self.refresh()

    def refresh(self) -> None:
        self._counts, classes = self._standing.marks.confusion(), self.scene.classes
        if self._hovered and max(self._hovered) < len(classes):
            truth, guess = self._hovered
            text = self.tr("{truth} taken for {guess}: {count} of {total}")
            counts = self._counts[truth]
            self.hint.say(
                text.format(
                    truth=classes[truth][:14], guess=classes[guess][:14], count=counts[guess], total=counts.sum()
                )
            )
        elif self._standing.validating:
            self.hint.say(self.tr("Validation: rows are truth, columns guesses."))
        else:
            self.hint.say(self.tr("Training: rows are truth, columns guesses."))
        self.canvas.update()

    def _draw(self, ink: Ink) -> None:
        counts, look, colors, classes = self._counts, ink.look, ink.colors, self.scene.classes
        count = len(counts)
        named = (ink.bounds.height() - look.px(14)) / count >= look.px(10)
        left = min(look.px(76), max(map(look.tiny.width, classes)) + look.px(20)) if named else 0
        top = look.px(14) if named else 0
        area = QRectF(left, top, ink.bounds.width() - left, ink.bounds.height() - top)
        width, height = area.width() / count, area.height() / count
        shares = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        ink.painter.drawImage(area, shaded(shares[::-1], colors.card, blend(colors.accent, colors.card, 0.6)))
        ink.locate(
            lambda at: (int((at.y() - top) / height), int((at.x() - left) / width)) if area.contains(at) else None
        )
        if not named:
            return
        for klass, name in enumerate(classes):
            ink.name(left - look.px(4), top + (klass + 0.5) * height, name, look.tiny, klass, left - look.px(4), RIGHT)
            ink.marker(left + (klass + 0.5) * width, look.px(7), klass, 4)
        type_ = (look.small if height >= look.px(20) else look.tiny).fitted(str(counts.max()), width - 2)
        for truth, guess in np.argwhere(counts).tolist():
            x, y = left + (guess + 0.5) * width, top + (truth + 0.5) * height
            ink.text(x, y, str(counts[truth, guess]), type_, colors.text, CENTRE)

    def numbers(self) -> list[Row]:
        classes = self.scene.classes
        return [["", *classes], *([name, *counts] for name, counts in zip(classes, self._counts.tolist(), strict=True))]
