"""The penalty drawn as a prior on each weight."""

import numpy as np

from losslab.core.analysis.regularization.prior import prior, reach, sigma
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.training.descent import training_size
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.theme import faded
from losslab.gui.pages.regularization.shared import PenaltyPanel, sentences
from losslab.gui.state.store import Store

MOST_MARKS = 60


class PriorPanel(PenaltyPanel):
    key = "prior"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("The penalty as a prior"))
        self._width = SteadyRange()
        self.plot = self.wired(Plot(self._draw, self.title.text()))
        self.plot.y_ticks = False
        self.plot.figure_titles = "", self.tr("density")
        self.plot.headroom = 4
        self.body.addWidget(self.plot, 1)

    def subject(self) -> object:
        scene, objective = self.scene, self.objective
        penalty = objective.R, objective.lambda_
        return id(scene.W), training_size(scene), penalty, self.store.document, self.store.dragging

    def refresh(self) -> None:
        self.ready = True
        scene, objective = self.scene, self.objective
        self._count, weights = training_size(scene), scene.W.ravel()
        self._marks = weights[:: -(-len(weights) // MOST_MARKS)]
        self._sigma = sigma(objective.lambda_, self._count) if objective.R.quadratic else np.inf
        half = max(float(np.abs(self._marks).max()), reach(objective, self._count)) or 1.0
        low, high = self._width.fit((-half, half), self.store.document, self.store.dragging)
        span = (1.2 * low, 1.2 * high)  # with no axis on the left, a tick at the very end would be cut
        self._w = np.linspace(*span, 161)
        self._heights = prior(objective, self._count, self._w)
        self.hint.say(self._description())
        self.plot.x_title = self.tr("w (ticks: {shown:,} of {all:,} weights now)").format(
            shown=len(self._marks), all=len(weights)
        )
        self.plot.redraw(span, (0, 1.15))

    def _description(self) -> str:
        objective = self.objective
        if not objective.penalized:
            return self.tr("Flat: no allowed weight is likelier than another.")
        shapes = {  # by whether the cost has w^2 in it, and |w|
            (True, False): self.tr("A Gaussian, with σ² = 1 / (2Nλ)."),
            (True, True): self.tr("Between a Gaussian and a Laplace distribution."),
            (False, True): self.tr("A Laplace distribution, sharp at zero."),
        }
        shape = shapes.get((objective.R.square_share > 0, objective.R.abs_share > 0), "")
        formula = self.tr("p(w) ∝ exp(−Nλ R(w)), N = {count:,}.").format(count=self._count)
        return sentences(formula, shape)

    def _draw(self, chart: Chart) -> None:
        if not self.ready:
            return
        colors, floor = chart.colors, chart.area.bottom()
        chart.fill(self._w, 0 * self._w, self._heights, faded(colors.accent, 0.12))
        chart.curve(self._w, self._heights, colors.accent)
        chart.line(chart.area.left(), floor, chart.area.right(), floor, colors.border)
        for x in chart.px(self._marks).tolist():
            chart.line(x, floor, x, floor - chart.theme.px(9), colors.text)
        if self._sigma < np.inf:
            height = float(np.exp(-0.5))
            chart.path(np.array([0, self._sigma]), np.full(2, height), colors.text, 1.6)
            chart.label(self._sigma, height, self.tr("σ = {value}").format(value=brief(self._sigma, 3)), colors.text)

    def numbers(self) -> list[Row]:
        return [["w", "share_of_peak"], *np.column_stack([self._w, self._heights]).tolist()]
