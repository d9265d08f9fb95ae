"""The data loss on the training points and on the validation points, through a run."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtGui import QColor

from losslab.core.analysis.classifier.history import LossHistory
from losslab.core.analysis.classifier.patterns import data_losses
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import fixed
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.pages.classifier.curve import span_of_steps
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store

MOST_DRAWN = 100  # points of a curve, which is small


class LearningPanel(Panel):
    key = "learning-curves"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Data loss at each step"))
        self.hint.hide()
        self._history, self._heights = LossHistory(data_losses), SteadyRange()
        self._rows: Floats = np.zeros((0, 2))  # the step, the training loss, and any validation loss
        self.plot = Plot(self._draw, self.title.text())
        self.plot.x_title, self.plot.sideroom = self.tr("step"), 124
        self.plot.figure_titles = "", self.tr("data loss")
        self.body.addWidget(self.plot, 1)

    def subject(self) -> object:
        scene = self.scene
        return scene.result, scene.run, scene.views.classifier, scene.data, self.store.document, self.store.dragging

    def refresh(self) -> None:
        self._rows = self._history.follow(self.scene)
        losses = self._rows[:, 1:]
        top = 1.05 * float(losses.max(where=np.isfinite(losses), initial=0)) or 1
        self.plot.redraw(
            span_of_steps(self._rows), self._heights.fit((0, top), self.store.document, self.store.dragging)
        )

    def _draw(self, chart: Chart) -> None:
        if not len(rows := self._rows):
            return
        steps, *curves = rows[:: -1 - len(rows) // MOST_DRAWN][::-1].T
        texts = self.tr("training {loss}"), self.tr("validation {loss}")
        colors = chart.colors.accent, chart.colors.text
        ends: list[tuple[float, float, str, QColor, Hashable]] = []
        for losses, text, color in zip(curves, texts, colors, strict=False):
            if np.isfinite(losses[-1]):
                chart.curve(steps, losses, color, 2, jagged=True)
                chart.dot(steps[-1], losses[-1], 3.5, color)
                ends.append((steps[-1], losses[-1], text.format(loss=fixed(losses[-1])), color, None))
        chart.clip(False)
        if ends:
            chart.side_labels(ends)

    def numbers(self) -> list[Row]:
        return [["step", "training", "validation"][: self._rows.shape[1]], *self._rows.tolist()]
