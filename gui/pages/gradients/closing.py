"""The secant's slope against h: it runs into the tangent's at h = 0."""

import math

import numpy as np

from losslab.core.analysis.gradients.differences import QUICK_SCORES, reach_of, secant, secant_slopes
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.pages.gradients.shared import nudge_h, slide_h
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.side import GROWS
from losslab.gui.state.latest import Latest, loss_inputs
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker

SHARES = np.linspace(0.002, 1, 40)  # of the axis, at which the slope is measured


class ClosingPanel(Panel):
    key = "closing"

    def __init__(self, store: Store, worker: Worker) -> None:
        super().__init__(store, "", framed=False)
        self.title.setText(self.tr("The secant's slope at each h"))
        self.hint.hide()
        self.setProperty(GROWS, True)
        self._hs: Floats = SHARES
        self.plot = self.wired(Plot(self._draw, self.title.text()))
        self.plot.x_title, self.plot.y_title = self.tr("Step h"), self.tr("slope")
        self.plot.setMinimumHeight(150)
        self.plot.dragged.connect(lambda h, _: slide_h(store, max(h, self._hs[-1] / 1000)))
        self.plot.nudged.connect(lambda across, up: nudge_h(store, across + up))
        self.body.addWidget(self.plot, 1)
        self._across, self._height = SteadyRange(), SteadyRange()
        self.slopes = Latest[Floats]("gradient-closing", store, worker, self._show)

    def refresh(self) -> None:
        scene, weight = self.scene, self.scene.view.weight
        if not self.store.dragging:
            self._hs = SHARES * self._across.fit((0, reach_of(scene)), (self.store.document, weight))[1]
        hs = self._hs
        subject = loss_inputs(scene), weight, scene.views.gradients.centred, hs[-1]
        cheap = scene.result.scores.size <= QUICK_SCORES
        self.slopes.follow(subject, lambda _: secant_slopes(scene, hs), cheap=cheap)
        self._show()

    def _show(self) -> None:
        scene, slopes, height = self.scene, self.slopes.result, None
        if slopes is not None and not self.store.dragging:
            shown = np.append(slopes[np.isfinite(slopes)], scene.gradient(scene.view.weight))
            low, high = float(shown.min()), float(shown.max())
            pad = max(0.15 * (high - low), 0.01 * abs(high)) or 1.0
            height = self._height.fit((low - pad, high + pad), (self.store.document, scene.view.weight))
        self.plot.redraw((0, float(self._hs[-1])), height)

    def _draw(self, chart: Chart) -> None:
        scene, colors, slopes, ends = self.scene, chart.colors, self.slopes.result, np.array(chart.x_span)
        if slopes is None:
            chart.placeholder(self.tr("Measured when the weights come to rest…"))
            return
        tangent, line = scene.gradient(scene.view.weight), secant(scene, scene.view.weight)
        finite = np.isfinite(slopes)
        chart.curve(ends, np.full(2, tangent), colors.good, 2, dashed=True)
        chart.curve(self._hs[finite], slopes[finite], colors.accent, jagged=True)
        chart.clip(False)
        if math.isfinite(line.slope):
            chart.path(np.full(2, line.h), np.clip([tangent, line.slope], *chart.y_span), colors.muted)
            chart.dot(line.h, line.slope, 6, colors.card, colors.accent)
            chart.handle(line.h, line.slope)
            chart.label(line.h, line.slope, self.tr("secant"), colors.accent)
        chart.label(0.5 * ends[1], tangent, self.tr("tangent"), colors.good)

    def numbers(self) -> list[Row]:
        hs = SHARES * reach_of(self.scene)
        table = np.column_stack([hs, secant_slopes(self.scene, hs)])
        return [["h", self.tr("secant")], *table[np.isfinite(table[:, 1])].tolist()]
