"""W and 2W: the data loss cannot tell them apart, but a penalty can."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.regularization import headlines
from losslab.core.analysis.regularization.scaling import Ray
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import brief, fixed, stepped
from losslab.core.scene.views.regularization import MOST_FACTOR
from losslab.core.training.descent import training_size
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange, from_zero
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.theme import faded
from losslab.gui.kit.words import worded
from losslab.gui.pages.regularization.shared import PenaltyPanel, sentences, set_page
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.summaries import course
from losslab.gui.state.store import Store

BAR_WIDTH = 12  # unscaled pixels: a label beside the dot clears a bar this narrow
ROOM = 13  # round a dot, which lifts its label off the curve


class DoublingPanel(PenaltyPanel):
    key = "doubling"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("W and 2W"))
        self._ray, self._height = Ray(self.scene), SteadyRange()
        self._before: tuple[Floats, Floats] = np.zeros(0), np.zeros(0)  # the total when a drag began
        self._set_factor = self.setter(self.tr("the view"), set_page, "factor")
        self.factor = self.wired(Setting(self.tr("factor k"), Scale(0, MOST_FACTOR, 0.05), self._set_factor))
        self.factor.setProperty(SCREEN_ONLY, True)
        self.plot = self.wired(Plot(self._draw, self.tr("W and 2W")))
        self.plot.x_title = self.tr("factor k, which multiplies every weight and bias")
        self.plot.y_title = self.tr("data loss + penalty")
        self.plot.dragged.connect(lambda x, _: self._set_factor(round(x * 20) / 20))
        self.plot.nudged.connect(lambda across, up: self._nudge(across + up))
        self.plot.navigation.describe = self._describe
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.factor)

    def _nudge(self, steps: int) -> None:
        with suppress(Refusal):
            self._set_factor(stepped(self.scene.views.regularization.factor, 0.05, steps))

    def subject(self) -> object:
        return super().subject(), self.scene.views.regularization.factor, self.store.running

    def refresh(self) -> None:
        self.ready = True
        scene, old, objective = self.scene, self._ray.scene, self.objective
        same_scores = old.W is scene.W and old.b is scene.b and old.examples is scene.examples
        hurried = self.store.dragging or self.store.running
        if not same_scores or old.objective.L != objective.L or (self._ray.is_coarse and not hurried):
            self._ray = Ray(scene, hurried)
        ray = self._ray
        self._factors = np.array([1, scene.views.regularization.factor])
        self._losses = [scene.result.data_loss, ray.data_loss(scene.views.regularization.factor)]
        self._costs = ray.penalties(objective, self._factors)
        self._totals = ray.data_losses + ray.penalties(objective, ray.factors)
        top = 1.15 * from_zero(self._totals[ray.factors <= max(2, *self._factors)])[1]
        subject = (self.store.document, objective.loss, objective.penalty)
        self.plot.redraw((0, MOST_FACTOR), self._height.fit((0, top), subject, self.store.dragging))
        self.factor.show_value(scene.views.regularization.factor)
        if not self.store.dragging:
            self._before = ray.factors, self._totals
        verdict = worded(headlines.doubling(scene, self._losses, self._costs.tolist()))
        self.headline.say(verdict)
        advice = self.tr("Drag the large dot to scale every weight.") if self.leading else verdict
        self.hint.say(sentences(advice, self.basis_note(len(scene.examples), training_size(scene))))

    def _name(self, factor: float) -> str:
        return brief(factor) + "W"

    def _draw(self, chart: Chart) -> None:
        if not self.ready:
            return
        ray, colors, objective = self._ray, chart.colors, self.objective
        if self._before[1] is not self._totals:
            chart.path(*self._before, faded(colors.accent, 0.45))
        for factor, loss, cost in zip(self._factors, self._losses, self._costs, strict=True):
            left, width = chart.px(factor) - chart.theme.px(BAR_WIDTH) / 2, chart.theme.px(BAR_WIDTH)
            for low, high, color in ((0, loss, colors.muted), (loss, loss + cost, colors.accent)):
                chart.qt.fillRect(
                    QRectF(left, chart.py(high), width, chart.py(low) - chart.py(high)), faded(color, 0.35)
                )
        chart.curve(ray.factors, ray.data_losses, colors.text, 2.6)
        if objective.penalized:
            chart.curve(ray.factors, self._totals, colors.accent)
        elif not objective.uses_lambda and (most := ray.most_factor(objective.radius)) < MOST_FACTOR:
            chart.band(most, MOST_FACTOR, faded(colors.alarm, 0.1))
            chart.label(MOST_FACTOR, chart.y_span[1], self.tr("beyond the limit"), colors.alarm)
        chart.clip(False)
        marks = zip(
            self._factors, self._losses, self._costs, ("W", self._name(self._factors[1])), (4.5, 8), strict=True
        )
        for factor, loss, cost, name, radius in marks:
            height = min(loss + cost, chart.y_span[1])
            chart.dot(factor, height, radius, colors.accent, colors.card)
            chart.keep_clear(factor, height, ROOM)
            text = self.tr("{name}: data loss {loss} + penalty {penalty}")
            chart.label(factor, height, text.format(name=name, loss=fixed(loss), penalty=fixed(cost)), colors.accent)
        chart.handle(factor, height)
        at = len(ray.factors) * 9 // 10
        chart.label(ray.factors[at], ray.data_losses[at], self.tr("data loss"), colors.text)
        if objective.penalized:
            at = int(np.flatnonzero(self._totals <= 0.92 * chart.y_span[1]).max(initial=0))
            beside = ray.factors[at] + 0.04  # the curve is steep here
            chart.label(beside, self._totals[at], self.tr("with the penalty"), colors.accent, optional=True)
            if (at := int(self._totals.argmin())) < len(ray.factors) - 1 and self._dips(at):
                chart.dot(ray.factors[at], self._totals[at], 4, colors.card, colors.text)
                chart.keep_clear(ray.factors[at], self._totals[at], ROOM)
                chart.label(ray.factors[at], self._totals[at], self.tr("lowest"), colors.text)

    def _dips(self, at: int) -> bool:
        """Return whether the total has a lowest point that the grid is fine enough to place."""
        return not self._ray.is_coarse and bool(self._totals[at] < self._totals.max())

    def _describe(self) -> str:
        if not self.ready:
            return ""
        curves = ((self.tr("data loss"), self._ray.data_losses), (self.tr("with the penalty"), self._totals))
        return lines(course(name, self._ray.factors, values) for name, values in curves)

    def numbers(self) -> list[Row]:
        rows = np.column_stack([self._ray.factors, self._ray.data_losses, self._totals])
        return [["factor", "data_loss", "total"], *rows.tolist()]
