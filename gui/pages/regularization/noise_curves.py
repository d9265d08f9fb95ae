"""Training and validation accuracy over the steps, with the noise and without it."""

import math
from functools import partial

import numpy as np

from losslab.core.analysis.regularization.noise import experiment_of
from losslab.core.analysis.regularization.noise_runs import Comparison, basis, compare, verdict
from losslab.core.base.files import Row
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import percent
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.words import worded
from losslab.gui.pages.regularization.shared import sentences
from losslab.gui.panels.panel import Panel
from losslab.gui.state.latest import Latest
from losslab.gui.state.session import Session

USUAL_FLOOR = 60  # per cent: the axis goes lower only for a run that stays low
PATIENCE = 0.15  # seconds for which a slider must hold still before training starts again
CEILING = 104  # leaves room for a label above 100%


def _floor(comparison: Comparison) -> int:
    late = comparison.validation[comparison.steps >= comparison.experiment.steps / 4]
    return min(USUAL_FLOOR, max(0, 10 * math.floor(10 * late.min(initial=1) - 0.3)))


class NoiseCurvesPanel(Panel):
    key = "noise-curves"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store, "")
        self.title.setText(self.tr("With the noise and without"))
        self.plot = self.wired(Plot(self._draw, self.title.text()))
        self.plot.x_title, self.plot.y_title = self.tr("step"), self.tr("accuracy, %")
        self.body.addWidget(self.plot, 1)
        self.runs = Latest[Comparison](
            "noise", session.store, session.worker, self._show, on_end=self._end, delay=PATIENCE
        )
        self._failure = ""
        self._ghost: Comparison | None = None  # the last finished one, shown until the next has finished

    def subject(self) -> object:
        return experiment_of(self.scene)

    def refresh(self) -> None:
        experiment = experiment_of(self.scene)
        if self.runs.follow(experiment, partial(compare, experiment), wait=False):
            self._failure = ""
        self._show()

    def _end(self, error: Exception | None) -> None:
        if isinstance(error, Refusal):
            self._failure = worded(error)
            self._show()
        elif error:
            raise error

    def _show(self) -> None:
        comparison = self.runs.result
        if self._failure or (comparison and comparison.finished):
            self._ghost = comparison
        said = self._failure or (worded(verdict(comparison)) if comparison else self.tr("Training…"))
        self.headline.say(said)
        self.hint.say(sentences("" if self.leading else said, worded(basis(comparison)) if comparison else ""))
        steps = self.scene.views.regularization.noise_steps
        self.plot.redraw((0, steps), (_floor(comparison) if comparison else USUAL_FLOOR, CEILING))

    def _draw(self, chart: Chart) -> None:
        comparison, ghost = self.runs.result, self._ghost
        if ghost and ghost is not comparison:
            for shares in (*ghost.training.T, *ghost.validation.T):
                chart.path(ghost.steps.astype(float), 100 * shares, chart.colors.border, 2)
        if not comparison:
            return
        plain, noisy, steps = chart.colors.muted, chart.colors.accent, comparison.steps.astype(float)
        curves = (
            (comparison.validation[:, 0], self.tr("validation, without: {share}"), plain, False),
            (comparison.validation[:, 1], self.tr("validation, with: {share}"), noisy, False),
            (comparison.training[:, 0], self.tr("training, without: {share}"), plain, True),
            (comparison.training[:, 1], self.tr("training, with: {share}"), noisy, True),
        )
        for shares, text, color, dashed in sorted(curves, key=lambda curve: -curve[0][-1]):  # labels in their order
            chart.curve(steps, 100 * shares, color, 2 if dashed else 3, dashed, jagged=not dashed)
            chart.label(steps[-1], 100 * shares[-1], text.format(share=percent(shares[-1])), color)

    def numbers(self) -> list[Row]:
        top: Row = ["step", "training_without", "training_with", "validation_without", "validation_with"]
        if not (comparison := self.runs.result):
            return [top]
        return [top, *np.column_stack([comparison.steps, comparison.training, comparison.validation]).tolist()]
