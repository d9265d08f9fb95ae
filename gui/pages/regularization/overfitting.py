"""A polynomial through noisy points that can be dragged."""

from contextlib import suppress
from functools import partial

import numpy as np

from losslab.core.analysis.regularization import headlines
from losslab.core.analysis.regularization.polynomial import ACROSS, NEW_X, NEW_Y, study_of, truth
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import brief, fixed, stepped
from losslab.core.scene.views.regularization import HIGHEST_POINT, MOST_DEGREE, POINTS, with_entry
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import button, caption, row
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import faded
from losslab.gui.kit.words import worded
from losslab.gui.pages.regularization.shared import PenaltyPanel, set_page
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.summaries import course
from losslab.gui.state.store import Store

AT = 118  # where along the curve it is named


class OverfittingPanel(PenaltyPanel):
    key = "overfitting"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Overfitting"))
        self.hint.say(self.tr("λ is a penalty on large coefficients. Raise it to calm the curve, or drag a point."))
        self._chosen = 0
        self._before: Floats = np.zeros(len(ACROSS))  # the curve as it was when a drag began
        self.fields = [NumberField(name, partial(self._set_coordinate, axis), 52) for axis, name in enumerate("xy")]
        restore = partial(store.attempt, self.tr("the point"), partial(set_page, points=POINTS))
        self.reset = button(self.tr("Reset"), restore, "small")
        for axis, field in enumerate(self.fields):
            field.nudged.connect(partial(self._shift, axis))
        self.plot = self.wired(Plot(self._draw, self.title.text()))
        self.plot.redraw((-1.0, 1.0), (-HIGHEST_POINT, HIGHEST_POINT))
        self.plot.x_title, self.plot.y_title = "x", "y"
        self.plot.grid = False
        self.plot.took.connect(self._choose)
        self.plot.dragged.connect(self._drag)
        self.plot.nudged.connect(self._nudge)
        self.degree = self._setting("degree", self.tr("Degree"), Scale(0, MOST_DEGREE, 1))
        self.strength = self._setting("fit_lambda", "λ", Scale(1e-9, 10))
        self.errors = Note()
        self.plot.navigation.describe = lambda: course(self.tr("the fitted curve"), ACROSS, self.fit(ACROSS))
        self.plot.navigation.place = self._place
        self.body.addWidget(self.plot, 1)
        tools = (
            caption(self.tr("Ringed point:")),
            caption("x"),
            self.fields[0],
            caption("y"),
            self.fields[1],
            self.reset,
        )
        for tool in tools:
            tool.setProperty(SCREEN_ONLY, True)
        readings = row(None, *tools, spacing=4)
        readings.insertWidget(0, self.errors, 1000)
        self.body.addLayout(readings)
        self.body.addLayout(row(self.strength, self.degree, spacing=12))

    def _setting(self, name: str, title: str, scale: Scale) -> Setting:
        return self.wired(Setting(title, scale, self.setter(self.tr("the setting"), set_page, name)))

    def _choose(self, point: int) -> None:
        self._chosen = self.plot.held = point % len(self.scene.views.regularization.points)
        self.refresh()

    def _move(self, x: float, y: float) -> None:
        points = with_entry(with_entry(self.scene.views.regularization.points, self._chosen, 0, x), self._chosen, 1, y)
        self.store.edit(self.tr("the point"), partial(set_page, points=points), ("point", self._chosen))

    def _drag(self, x: float, y: float) -> None:
        self._move(round(x, 2), round(y, 2))

    def _set_coordinate(self, axis: int, value: float) -> None:
        x, y = self.scene.views.regularization.points[self._chosen]
        self._move(*((x, value) if axis else (value, y)))

    def _shift(self, axis: int, steps: int) -> None:
        with suppress(Refusal):  # it stops at the edge
            self._set_coordinate(axis, stepped(self.scene.views.regularization.points[self._chosen][axis], 0.05, steps))

    def _nudge(self, across: int, up: int) -> None:
        """Left and right choose a point; up and down move it."""
        if up:
            self._shift(1, up)
        else:
            self._choose(self._chosen + int(np.sign(across)))

    def subject(self) -> object:
        view = self.scene.views.regularization
        return view.points, view.degree, view.fit_lambda, self.store.dragging

    def refresh(self) -> None:
        self.ready = True
        view = self.scene.views.regularization
        self._chosen = min(self._chosen, len(view.points) - 1)
        study = study_of(view)
        self._x, self._y, self.fit = study.x, study.y, study.fit
        self._curve = np.clip(self.fit(ACROSS), -2 * HIGHEST_POINT, 2 * HIGHEST_POINT)
        if not self.store.dragging:
            self._before = self._curve
        self.plot.still = Kept(self._before.tobytes(), self._draw_still)
        self.headline.say(worded(headlines.overfitting(study)))
        self.errors.setHidden(self.leading)
        self.degree.show_value(view.degree)
        self.strength.show_value(view.fit_lambda)
        for field, value in zip(self.fields, view.points[self._chosen], strict=True):
            field.show_number(brief(value))
        text = self.tr("Squared error: {points} on the points, {truth} on the dashed truth.")
        on_points, on_truth = self.fit.error(self._x, self._y), self.fit.error(ACROSS, truth(ACROSS))
        self.errors.say(text.format(points=fixed(on_points), truth=fixed(on_truth)))
        self.plot.redraw()

    def _draw(self, chart: Chart) -> None:
        if not self.ready:
            return
        colors = chart.colors
        chart.curve(ACROSS, self._curve, colors.accent, jagged=True)
        new, first = int(NEW_Y.argmin()), len(self._y) // 3
        chart.label(self._x[first], self._y[first], self.tr("its own points"), colors.text)
        chart.label(NEW_X[new], NEW_Y[new], self.tr("new points"), colors.good)
        chart.label(ACROSS[AT], self._curve[AT], self.tr("the fitted curve"), colors.accent)
        chart.label(0.03, -0.3, self.tr("dashed: the true curve"), colors.muted)
        chart.clip(False)
        for index, (x, y) in enumerate(zip(self._x.tolist(), self._y.tolist(), strict=True)):
            if index == self._chosen and not chart.theme.figure:
                chart.dot(x, y, 9, colors.card, colors.accent)
            chart.dot(x, y, 5, colors.text, colors.card)
            chart.handle(x, y)

    def _draw_still(self, chart: Chart) -> None:
        chart.path(ACROSS, self._before, faded(chart.colors.accent, 0.4), 1.2, jagged=True)
        chart.line(chart.area.left(), chart.py(0), chart.area.right(), chart.py(0), chart.colors.border)
        chart.path(ACROSS, truth(ACROSS), chart.colors.muted, dashed=True)
        for x, y in zip(NEW_X.tolist(), NEW_Y.tolist(), strict=True):
            chart.dot(x, y, 2.6, faded(chart.colors.good, 0.6))

    def _place(self) -> str:
        points = self.scene.views.regularization.points
        x, y = map(brief, points[self._chosen])
        text = self.tr("Point {number} of {count}, at ({x}, {y})")
        return text.format(number=self._chosen + 1, count=len(points), x=x, y=y)

    def numbers(self) -> list[Row]:
        return [["x", "y", "fit"], *np.column_stack([self._x, self._y, self.fit(self._x)]).tolist()]
