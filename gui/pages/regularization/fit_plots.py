"""Beside the polynomial: its coefficients, and its errors at every lambda."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.regularization.polynomial import STRENGTHS, study_of
from losslab.core.analysis.regularization.strength import stop_after, stop_near
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, fixed
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.pages.regularization.shared import PenaltyPanel, set_page
from losslab.gui.panels.summaries import course
from losslab.gui.state.store import Store

POWERS = np.log10(STRENGTHS)
NAMED_AT = len(POWERS) * 3 // 4, len(POWERS) * 9 // 10  # where along each curve there is room for its name
HIGHEST_ERROR = 1.0  # twice that of a flat line


class FitPlot(PenaltyPanel):
    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.hint.hide()
        self.plot = self.wired(Plot(self._draw, ""))
        self.body.addWidget(self.plot, 1)

    def subject(self) -> object:
        return self.scene.views.regularization, self.store.dragging

    def refresh(self) -> None:
        self.ready, self.study = True, study_of(self.scene.views.regularization)
        self.plot.setAccessibleName(self.title.text())

    def _draw(self, chart: Chart) -> None:
        raise NotImplementedError


class CoefficientsPanel(FitPlot):
    key = "coefficients"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.title.setText(self.tr("Its coefficients, on a log scale"))
        self.plot.x_title = self.tr("power of x")
        self.plot.figure_titles = "", self.tr("coefficient")
        self.plot.y_ticks = self.plot.x_ticks = False
        self.plot.footroom = 20
        self._height = SteadyRange()
        self._before: Floats = np.zeros(0)

    def refresh(self) -> None:
        super().refresh()
        self._weights = self.study.fit.coefficients[1:]
        self._heights = np.sign(self._weights) * np.log10(1 + np.abs(self._weights))
        if not self.store.dragging:
            self._before = self._heights
        reach = 1.2 * max(1.0, float(np.abs(self._heights).max(initial=0)))
        heights = self._height.fit((-reach, reach), self.store.document, self.store.dragging, shrink=False)
        self.plot.redraw((0.5, max(1, len(self._weights)) + 0.5), heights)

    def _draw(self, chart: Chart) -> None:
        if not self.ready:
            return
        colors, type_, zero = chart.colors, chart.theme.small, chart.py(0)
        pitch = chart.px(1) - chart.px(0)

        def bar(power: int, height: float) -> QRectF:
            return QRectF(chart.px(power) - 0.35 * pitch, zero, 0.7 * pitch, chart.py(height) - zero).normalized()

        for power, height in enumerate(self._before[: len(self._heights)].tolist(), 1):
            chart.qt.fillRect(bar(power, height), colors.grid)
        for power, height in enumerate(self._heights.tolist(), 1):
            chart.qt.fillRect(bar(power, height), colors.raises if height > 0 else colors.lowers)
        chart.line(chart.area.left(), zero, chart.area.right(), zero, colors.outline)
        chart.clip(False)
        for power, (weight, height) in enumerate(zip(self._weights.tolist(), self._heights.tolist(), strict=True), 1):
            x, y = chart.px(power), chart.py(min(max(height, chart.y_span[0]), chart.y_span[1]))
            text = brief(round(weight, 0 if abs(weight) >= 10 else 1) + 0.0, 6) if abs(weight) >= 0.05 else "≈0"
            if type_.width(text) < 1.2 * pitch:
                chart.text(x, y - math.copysign(chart.theme.px(9), height), text, type_, colors.text, CENTRE)
            chart.text(x, chart.area.bottom() + chart.theme.px(12), str(power), type_, colors.muted, CENTRE)

    def numbers(self) -> list[Row]:
        return [["power", "coefficient"], *map(list, enumerate(self.study.fit.coefficients.tolist()))]


class ErrorsPanel(FitPlot):
    key = "fit-errors"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.title.setText(self.tr("Mean squared error at each λ"))
        self.plot.x_title, self.plot.x_powers = "λ", True
        self.plot.figure_titles = "", self.tr("mean squared error")
        self.plot.dragged.connect(lambda power, _: self._move(stop_near(power)))
        self.plot.nudged.connect(lambda across, up: self._move(stop_after(self.study.strength, across + up)))
        self.plot.navigation.describe = lambda: course(self.tr("new points"), STRENGTHS, self.study.error_curves[1])
        self._height = SteadyRange()

    def _move(self, strength: float) -> None:
        self.store.slide(self.tr("the setting"), partial(set_page, fit_lambda=strength), "fit_lambda")

    def refresh(self) -> None:
        super().refresh()
        self._curves, self._errors = self.study.error_curves, self.study.errors
        top = max(HIGHEST_ERROR, 2 * float(self._curves[1].min()))
        self.plot.redraw((POWERS[0], POWERS[-1]), self._height.fit((0, top), None, self.store.dragging))

    def _draw(self, chart: Chart) -> None:
        if not self.ready:
            return
        colors, top = chart.colors, chart.y_span[1]
        power = float(np.clip(math.log10(self.study.strength or STRENGTHS[0]), *chart.x_span))
        for curve, color in zip(self._curves, (colors.text, colors.good), strict=True):
            chart.curve(POWERS, np.minimum(curve, 2 * top), color, 2, jagged=True)
        for place in np.flatnonzero(self._curves[1] < 2 * self._curves[1].min())[::3].tolist():
            chart.keep_clear(POWERS[place], self._curves[1][place], 3)  # the bottom of the U is the point
        chart.clip(False)
        chart.upright(power, colors.accent)
        chart.handle(power)
        names, hues = (self.tr("its own points"), self.tr("new points")), (colors.text, colors.good)
        for error, curve, at, name, color in zip(self._errors, self._curves, NAMED_AT, names, hues, strict=True):
            chart.label(POWERS[at], curve[at], name, color)
            if error <= top:
                chart.dot(power, error, 4.5, color, colors.card)
            chart.label(power, error, fixed(error), color)

    def numbers(self) -> list[Row]:
        return [["lambda", "own_points", "new_points"], *np.column_stack([STRENGTHS, *self._curves]).tolist()]
