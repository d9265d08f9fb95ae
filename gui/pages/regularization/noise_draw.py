"""One training step's random choices, beside what replaces them at test time."""

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.regularization.noise import draw_of, experiment_of
from losslab.core.analysis.regularization.noise_draws import Draw, Side
from losslab.core.base.files import Row
from losslab.core.base.messages import Refusal
from losslab.core.scene.scene import Scene
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.controls import button
from losslab.gui.kit.painter import CENTRE, Painter
from losslab.gui.kit.spoken import lines, told
from losslab.gui.kit.words import worded
from losslab.gui.pages.regularization.noise_pictures import PICTURES
from losslab.gui.pages.regularization.shared import set_page
from losslab.gui.panels import export
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store


def _next_draw(scene: Scene) -> Scene:
    view = scene.views.regularization
    return set_page(scene, noise_draw=(view.noise_draw + 1) % view.noise_steps)


class NoiseDrawPanel(Panel):
    key = "noise-draw"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.setAccessibleName(self.tr("What is random"))
        self.title.setText(self.accessibleName())
        self.draw: Draw | None = None
        self.next = button(self.tr("Next draw"), lambda: store.edit(self.tr("the draw"), _next_draw), "primary")
        self.next.setProperty(export.SCREEN_ONLY, True)
        self.tools.addWidget(self.next)
        self.canvas = Canvas(self._paint)
        self.canvas.grows = True
        self.canvas.navigation.describe = lambda: lines(told(name, worded(side.says)) for name, side in self._sides())
        self.body.addWidget(self.canvas, 1)

    def subject(self) -> object:
        return experiment_of(self.scene), self.scene.views.regularization.noise_draw

    def refresh(self) -> None:
        self.title.setText(worded(experiment_of(self.scene).noise.title))
        try:
            self.draw = draw_of(self.scene)
            self.hint.say(worded(self.draw.note))
        except Refusal as refusal:
            self.draw = None
            self.hint.say(worded(refusal))
        self.next.setEnabled(self.draw is not None)
        self.canvas.update()

    def _sides(self) -> list[tuple[str, Side]]:
        if not (draw := self.draw):
            return []
        step = self.tr("Training step {step:,}").format(step=draw.step + 1)
        return [(step, draw.training), (self.tr("At test time"), draw.test)]

    def _paint(self, painter: Painter) -> None:
        if not self.draw:
            return
        theme, bounds, gap = painter.theme, painter.bounds, painter.theme.px(10)
        width, type_, sides = bounds.width() / 2 - gap, theme.small, self._sides()
        captions = [type_.wrapped(worded(side.says), width) for _, side in sides]
        top, foot = theme.px(34), bounds.bottom() - max(map(len, captions)) * type_.height
        painter.line(bounds.center().x(), gap, bounds.center().x(), bounds.bottom(), painter.colors.border)
        for left, (name, side), caption in zip((0, width + 2 * gap), sides, captions, strict=True):
            painter.text(left + width / 2, top / 2, name, theme.large_bold, painter.colors.text, CENTRE)
            if (box := QRectF(left, top, width, foot - top - gap)).height() > 0:
                PICTURES[type(side.choices)](painter, box, side.choices, self.draw)
            for index, line in enumerate(caption):
                painter.text(
                    left + width / 2, foot + (index + 0.5) * type_.height, line, type_, painter.colors.text, CENTRE
                )

    def numbers(self) -> list[Row]:
        sides = {"training": self.draw.training, "test": self.draw.test} if self.draw else {}
        rows: list[Row] = [["when", "what", "values"]]
        for when, side in sides.items():
            for what, array in side.choices._asdict().items():
                rows += [[when, what, *np.ravel(line).tolist()] for line in np.atleast_2d(array)]
        return rows
