"""The small curve of the loss that follows a run."""

import numpy as np

from losslab.core.analysis.classifier.history import LossHistory
from losslab.core.analysis.underflow import total_text
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import Span, SteadyRange, from_zero
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.side import GROWS
from losslab.gui.state.store import Store

LEAST_STEPS = 20
LEAST_HEIGHT = 130
MOST_DRAWN = 300


def span_of_steps(rows: Floats) -> Span:
    """Return the axis for rows that begin with a step. It grows by doubling, so it is mostly still."""
    first, last = rows[[0, -1], 0].tolist()
    return first, first + LEAST_STEPS * 2 ** np.ceil(np.log2(max(1, (last - first) / LEAST_STEPS)))


class CurvePanel(Panel):
    key = "run-loss"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "", framed=False)
        self.title.setText(self.tr("Loss at each step"))
        self.hint.hide()
        self.setProperty(GROWS, True)
        self._history, self._heights = LossHistory(), SteadyRange()
        self._rows: Floats = np.zeros((0, 2))
        self._label = ""
        self.plot = Plot(self._draw, self.title.text())
        self.plot.x_title, self.plot.y_title = self.tr("step"), self.tr("total loss")
        self.plot.setMinimumHeight(LEAST_HEIGHT)
        self.body.addWidget(self.plot, 1)

    def subject(self) -> object:
        return self.scene.result, self.scene.run, self.store.document, self.store.dragging

    def refresh(self) -> None:
        self._rows, self._label = self._history.follow(self.scene), total_text(self.scene)
        heights = self._heights.fit(from_zero(1.15 * self._rows[:, 1]), self.store.document, self.store.dragging)
        self.plot.redraw(span_of_steps(self._rows), heights)

    def _draw(self, chart: Chart) -> None:
        if not len(rows := self._rows):
            return
        steps, losses = rows[:: -1 - len(rows) // MOST_DRAWN][::-1].T
        color, middle = chart.colors.accent, chart.area.center()
        chart.curve(steps, losses, color, 2, jagged=True)
        if len(rows) == 1:
            text = "" if chart.theme.figure else self.tr("Press Run to draw the curve.")
            chart.text(middle.x(), middle.y(), text, chart.theme.small, chart.colors.muted, CENTRE)
        chart.clip(False)
        chart.dot(steps[-1], losses[-1], 5, color, chart.colors.card)
        chart.label(steps[-1], losses[-1], self._label, color)

    def numbers(self) -> list[Row]:
        return [["step", "total"], *self._rows.tolist()]
