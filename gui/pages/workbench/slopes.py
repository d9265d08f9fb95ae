"""Why the jiggle test comes out as it does: the SVM loss has a flat stretch, and the softmax loss has none."""

import numpy as np

from losslab.core.analysis.workbench.jiggle import along_right_score, slack_of
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.side import GROWS
from losslab.gui.state.store import Store


class SlopesPanel(Panel):
    key = "slopes"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "", framed=False)
        self.setProperty(GROWS, True)
        self.title.setText(self.tr("Flat or sloping"))
        self.hint.say(self.tr("Its rival shakes too, so the band is twice the shake."))
        self.plot = self.wired(Plot(self._draw, self.tr("Both losses, as the right class's score changes")))
        self.plot.x_title, self.plot.y_title = self.tr("change in the right class's score"), self.tr("loss")
        self.plot.setMinimumHeight(170)
        self.body.addWidget(self.plot, 1)
        self._width, self._height = SteadyRange(), SteadyRange()

    def subject(self) -> object:
        scene, store, example = self.scene, self.store, self.scene.view.example
        shaken = example, scene.result.scores[example].tolist(), int(scene.examples.y[example]), scene.view.jiggle
        return shaken, scene.objective.svm, scene.objective.softmax, store.document, store.dragging, store.running

    def refresh(self) -> None:
        scene, store, size = self.scene, self.store, self.scene.view.jiggle
        steady = (store.document, scene.view.example), store.dragging, not store.running
        self._slack = slack_of(scene)
        to_kink = 1.3 * abs(self._slack)
        reach = max(1.5, 2.4 * size, to_kink if to_kink <= max(4.0, 8 * size) else 0)
        across = self._width.fit((-reach, reach), *steady)
        losses = scene.objective.svm, scene.objective.softmax
        self._lines = [along_right_score(scene, loss, across[1]) for loss in losses]
        heights = np.concatenate([line.loss for line in self._lines])
        low, high = float(heights.min()), max(float(heights.max()), 1.0)
        self.plot.redraw(across, self._height.fit((low if low > high / 2 else 0, high), *steady))

    def _draw(self, chart: Chart) -> None:
        colors, size = chart.colors, self.scene.view.jiggle
        chart.band(-2 * size, 2 * size, colors.wash)
        names = (self.tr("SVM"), colors.text), (self.tr("Softmax"), colors.softmax)
        for line, (name, color), along in zip(self._lines, names, (0.9, 0.45), strict=True):
            chart.curve(line.w, line.loss, color)
            left = along * chart.x_span[0]
            chart.label(left, float(np.interp(left, line.w, line.loss)), name, color)
        chart.clip(False)
        for line, (_, color) in zip(self._lines, names, strict=True):
            chart.dot(0, float(np.interp(0, line.w, line.loss)), 4.5, color, colors.card)
        if self._slack >= 0:
            height = float(self._lines[0].loss.min())
            chart.dot(-self._slack, height, 3.6, colors.card, colors.text)
            text = self.tr("slack {slack}").format(slack=brief(self._slack, 3))
            chart.label(-self._slack, height, "← " * (-self._slack < chart.x_span[0]) + text, colors.muted)

    def numbers(self) -> list[Row]:
        svm, softmax = self._lines
        columns = [softmax.w, np.interp(softmax.w, svm.w, svm.loss), softmax.loss]
        return [[self.plot.x_title, self.tr("SVM"), self.tr("Softmax")], *np.column_stack(columns).tolist()]
