"""How softmax shares out the probability of a few examples, a bar for each."""

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.workbench.probabilities import softmax_steps
from losslab.core.base.files import Row
from losslab.core.base.numerals import fixed
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.pictures import rows_in
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import blend
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.side import GROWS
from losslab.gui.state.store import Link, Store


class SharesPanel(Panel):
    key = "shares"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "", framed=False)
        self.setProperty(GROWS, True)
        self.title.setText(self.tr("Shares add up to 1"))
        self.hint.say(self.tr("The solid part is the right class. Click an example."))
        self.canvas = self.wired(Canvas(self._draw))
        self.canvas.setMinimumHeight(110)
        self.canvas.grows = True
        self.canvas.navigation.walk(self._name_of)
        self.body.addWidget(self.canvas, 1)

    def subject(self) -> object:
        return self.numbers_and_names(), self.scene.view.temperature

    def _shares_of(self, example: int) -> list[float]:
        return list(softmax_steps(self.scene.result.scores[example], self.scene.view.temperature).p)

    def refresh(self) -> None:
        self._shares = {example: self._shares_of(example) for example in self.scene.few}
        self.canvas.update()

    def _name_of(self, link: Link) -> str:
        scene, klass = self.scene, link.klass or 0
        text = self.tr("{example} as {name}: {share}")
        if klass == scene.examples.y[link.example]:
            text = self.tr("{example} as {name}, the right class: {share}")
        share = fixed(self._shares_of(link.example)[klass], 3)
        return text.format(example=scene.examples.names[link.example], name=scene.classes[klass], share=share)

    def _draw(self, painter: Sketch) -> None:
        scene, theme, colors, px = self.scene, painter.theme, painter.colors, painter.theme.px
        area = QRectF(0, 0, painter.bounds.width(), min(painter.bounds.height(), px(170) * len(self._shares)))
        for example, row in zip(self._shares, rows_in(area, len(self._shares)), strict=True):
            right, selected = int(scene.examples.y[example]), example == scene.view.example and not theme.figure
            if selected:
                painter.box(row.adjusted(0, 1, 0, -1), colors.wash)
            painter.link(row.contains, Link(example))
            type_, y, height = theme.bold if selected else theme.body, row.center().y(), min(0.7 * row.height(), px(72))
            painter.text(px(6), y, type_.elided(scene.examples.names[example], px(66)), type_, colors.text)
            share = fixed(self._shares[example][right])
            painter.text(row.right() - px(4), y, share, theme.bold, colors.of(right), RIGHT)
            edges = px(76) + (row.width() - px(146)) * np.cumsum([0, *self._shares[example]])
            for klass, width in enumerate(np.diff(edges).tolist()):
                part = QRectF(edges[klass], y - height / 2, max(1.0, width - 1), height)
                self._draw_part(painter, part, Link(example, klass), klass, klass == right)

    def _draw_part(self, painter: Sketch, part: QRectF, link: Link, klass: int, solid: bool) -> None:
        colors, type_, name = painter.colors, painter.theme.small_bold, self.scene.classes[klass]
        strength = 1 if solid else 0.45 if self.store.link == link else 0.22
        painter.qt.fillRect(part, blend(colors.of(klass), colors.card, strength))
        painter.spot(part, link)
        if type_.width(name) + 4 < part.width():
            painter.text(
                part.center().x(), part.center().y(), name, type_, colors.card if solid else colors.text, CENTRE
            )

    def numbers(self) -> list[Row]:
        rows: list[Row] = [[name, *self._shares_of(index)] for index, name in enumerate(self.scene.examples.names)]
        return [["", *self.scene.classes], *rows]
