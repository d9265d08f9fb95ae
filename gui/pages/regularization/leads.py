"""Why scaling can leave the data loss alone: each example's lead only moves further past the margin."""

import numpy as np
from PySide6.QtCore import QPointF

from losslab.core.analysis.regularization.scaling import leads
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.scene.scene import FEW
from losslab.core.scene.views.regularization import MOST_FACTOR
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.plot import Plot
from losslab.gui.pages.regularization.shared import PenaltyPanel
from losslab.gui.state.store import Store


class LeadsPanel(PenaltyPanel):
    key = "leads"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "", framed=False)
        self.title.setText(self.tr("Scaling W scales every lead"))
        self.plot = self.wired(Plot(self._draw, self.title.text()))
        self.plot.y_ticks = self.plot.grid = False
        self.plot.x_title = self.tr("right score − best wrong score")
        self.body.addWidget(self.plot, 1)

    def subject(self) -> object:
        scene = self.scene
        return scene.examples, id(scene.W), id(scene.b), scene.objective.L, scene.views.regularization.factor

    def refresh(self) -> None:
        self.ready = True
        scene, objective = self.scene, self.scene.objective
        self._leads, self._factor = leads(scene, FEW), scene.views.regularization.factor
        self._rows = list(zip(scene.examples.names[:FEW], scene.examples.y[:FEW].tolist(), strict=True))
        self._margin = objective.margin if objective.L.has_margin and objective.L.shift_invariant else None
        ends = np.append(MOST_FACTOR * self._leads, [0, self._margin or 0])
        slack = 0.08 * float(np.ptp(ends)) or 1.0
        self.hint.say("" if self._margin is None else self.tr("Once a lead is past the margin, more gains nothing."))
        self.plot.redraw((float(ends.min()) - slack, float(ends.max()) + slack), (0, len(self._rows) + 0.25))

    def _draw(self, chart: Chart) -> None:
        if not self.ready:
            return
        colors, px, type_ = chart.colors, chart.theme.px, chart.theme.small_bold
        if self._margin is not None:
            chart.band(chart.x_span[0], self._margin, colors.alarm_wash)
            chart.upright(self._margin, colors.alarm)
            chart.label(self._margin, chart.y_span[1], self.tr("margin"), colors.alarm)
        else:
            chart.upright(0, colors.border)
        for index, (lead, (name, klass)) in enumerate(zip(self._leads.tolist(), self._rows, strict=True)):
            y, color = chart.py(len(self._rows) - index - 0.55), colors.of(klass)
            start, end = chart.px(lead), chart.px(self._factor * lead)
            chart.line(chart.area.left(), y, chart.area.right(), y, colors.grid)
            chart.name(chart.area.right(), y - px(22), name, type_, klass, chart.area.width() / 2, RIGHT)
            if abs(end - start) > px(22):
                chart.arrow(QPointF(start, y), QPointF(end - start - np.sign(end - start) * px(7), 0), color)
                chart.text(start, y + px(16), "W", type_, colors.muted, CENTRE)
            chart.disc(start, y, 5, colors.card, color)
            chart.disc(end, y, 6, color)
            chart.text(end, y + px(16), brief(self._factor) + "W", type_, color, CENTRE)

    def numbers(self) -> list[Row]:
        pairs = zip(self._rows, self._leads.tolist(), strict=True)
        return [["example", "lead", "scaled_lead"], *([name, lead, self._factor * lead] for (name, _), lead in pairs)]
