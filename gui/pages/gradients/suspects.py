"""The bugs to choose among, each with what it does to a gradient."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.gradients.bugs import EFFECTS
from losslab.core.analysis.gradients.examples import pattern_of
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.scene.views.gradients import BUGS
from losslab.gui.kit.canvas import Canvas, Note
from losslab.gui.kit.controls import button, column, row, switch
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.gradients.guessing import Guessing
from losslab.gui.panels.panel import Controls
from losslab.gui.panels.side import GROWS
from losslab.gui.state.store import Store

SKETCH = 104  # unscaled pixels


def _draw_pattern(right: Floats, wrong: Floats, painter: Painter) -> None:
    colors, middle = painter.colors, painter.bounds.center()
    half = min(painter.bounds.width(), painter.bounds.height()) / 2 - 1
    x, y, scale = middle.x(), middle.y(), 0.85 * half / float(np.abs([right, wrong]).max())
    painter.box(QRectF(x - half, y - half, 2 * half, 2 * half), None, colors.border)
    painter.line(x - half + 3, y + half - 3, x + half - 3, y - half + 3, colors.good)
    for across, up in zip(right.tolist(), wrong.tolist(), strict=True):
        painter.disc(x + scale * across, y - scale * up, 2.2, colors.alarm)


class SuspectsPanel(Controls):
    key = "suspects"

    def __init__(self, store: Store, guessing: Guessing) -> None:
        super().__init__(store)
        self._guessing = guessing
        self.setAccessibleName(self.tr("Which bug?"))
        self.hint.say(self.tr("Each sketch shows how that bug moves the dots."))
        self.bugs = {bug: switch(worded(BUGS[bug]), partial(self._choose, bug), "") for bug in EFFECTS}
        self._effects = {bug: Note(worded(effect), lines=2) for bug, effect in EFFECTS.items()}
        self._sketches: list[Canvas] = []
        self.answer = button(self.tr("Show the answer"), guessing.reveal)
        self.mend = button(self.tr("Mend it"), partial(guessing.plant, "none"))
        self.another = button(self.tr("Plant a secret bug"), guessing.plant_secret)
        for bug, choice in self.bugs.items():
            sketch = Canvas(partial(_draw_pattern, *pattern_of(bug)), height=SKETCH, least=SKETCH / 2)
            self._sketches.append(sketch)
            sketch.navigation.describe = partial(worded, EFFECTS[bug])
            self.body.addLayout(row(sketch, column(None, choice, self._effects[bug], None), spacing=10), 1)
        self.body.addLayout(row(self.answer, self.mend, self.another))
        self.body.setSpacing(6)
        self.setProperty(GROWS, True)
        guessing.guessed.connect(self.refresh)

    def _choose(self, bug: str, _: bool) -> None:
        (self._guessing.guess if self.scene.views.gradients.secret else self._guessing.plant)(bug)
        self.refresh()

    def refresh(self) -> None:
        view, guess = self.scene.views.gradients, self._guessing.last_guess
        self.title.setText(self.tr("Which bug?") if view.secret else self.tr("Plant a bug"))
        for sketch in self._sketches:
            sketch.setFixedWidth(theme_of(self).px(SKETCH))
        self.answer.setVisible(view.secret)
        self.mend.setVisible(not view.secret and view.bug != "none")
        for bug, choice in self.bugs.items():
            choice.setChecked(bug == view.bug and not view.secret)
            wrong = view.secret and bug == guess
            self._effects[bug].say(worded(EFFECTS[bug]), theme_of(self).colors.alarm if wrong else None)

    def numbers(self) -> list[Row]:
        return [[worded(BUGS[bug]), worded(effect)] for bug, effect in EFFECTS.items()]
