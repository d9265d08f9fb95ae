"""The points that a line is fitted to, and the line that each method has reached."""

from functools import partial

import numpy as np

from losslab.core.analysis.surfaces.line import LineFit
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.scene.scene import Scene
from losslab.core.scene.surface import Point
from losslab.core.scene.surface_edits import set_surface, start_of
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import caption, row
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange, snapped
from losslab.gui.kit.spoken import listed
from losslab.gui.pages.optimizers.marks import color_of
from losslab.gui.pages.optimizers.surfaces.controller import PathsController, PathsPanel, name_of
from losslab.gui.state.session import Session


class FitPanel(PathsPanel):
    key = "surface-points"

    def __init__(self, session: Session, controller: PathsController) -> None:
        super().__init__(session, controller, "")
        self.title.setText(self.tr("The points and the line"))
        self.hint.say(self.tr("Drag a point, and the surface changes."))
        self._ranges = SteadyRange(), SteadyRange()
        self.plot = Plot(self._draw, self.tr("The points and the line"))
        self.plot.x_title, self.plot.y_title = "x", "y"
        self.plot.dragging.connect(self.store.set_dragging)
        self.plot.dragged.connect(self._drag)
        self.plot.nudged.connect(self._nudge)
        self.plot.took.connect(lambda _: self.refresh())
        self.plot.navigation.describe = lambda: listed(f"({brief(x)}, {brief(y)})" for x, y in self.points)
        self.fields = [NumberField(name, partial(self._type, axis)) for axis, name in enumerate("xy")]
        self._held = caption("")
        self.body.addWidget(self.plot, 1)
        self.body.addLayout(row(self._held, None, caption("x"), self.fields[0], caption("y"), self.fields[1]))

    @property
    def points(self) -> tuple[Point, ...]:
        surface = self.scene.surface
        return surface.points if surface and "points" in surface.kind.settings else ()

    @property
    def held(self) -> int:
        return self.plot.held % len(self.points)

    def _moved(self, to: Point, scene: Scene) -> Scene:
        return set_surface(scene, points=[to if index == self.held else each for index, each in enumerate(self.points)])

    def _drag(self, x: float, y: float) -> None:
        to = snapped(x, self.plot.spans[0], 100), snapped(y, self.plot.spans[1], 100)
        self.store.slide(self.tr("the point"), partial(self._moved, to), "point")

    def _nudge(self, across: int, up: int) -> None:
        if self.points:
            (x, y), ((x0, x1), (y0, y1)) = self.points[self.held], self.plot.spans
            self._drag(x + across * (x1 - x0) / 50, y + up * (y1 - y0) / 50)

    def _type(self, axis: int, value: float) -> None:
        x, y = self.points[self.held]
        self.store.edit(self.tr("the point"), partial(self._moved, (x, value) if axis else (value, y)))

    def subject(self) -> object:
        return super().subject(), self.scene.surface

    def refresh(self) -> None:
        for field in self.fields:
            field.setEnabled(bool(self.points))
        if self.points:
            spans = []
            for steady, values, room in zip(self._ranges, np.array(self.points).T, (0.1, 0.7), strict=True):
                pad = room * (np.ptp(values) or 1)
                spans.append(
                    steady.span if self.store.dragging else steady.fit((values.min() - pad, values.max() + pad), 0)
                )
            self._held.setText(self.tr("Point {count}").format(count=self.held + 1))
            for field, value in zip(self.fields, self.points[self.held], strict=True):
                field.show_number(brief(value))
            self.plot.redraw(*spans)
        self.plot.redraw()

    def _draw(self, chart: Chart) -> None:
        colors, fit, ends = chart.colors, self._controller.function, np.array(chart.x_span)
        if not isinstance(fit, LineFit):
            chart.placeholder(self.tr("Choose Fitting a line"))
            return
        lines = [(self.tr("start"), np.array(start_of(self.scene)), colors.muted, 1.2)]
        lines += [
            (name_of(key), each.points[self.played(each)], color_of(key, colors), 2.2)
            for key, each in self.paths.items()
        ]
        for index, (name, parameters, color, width) in enumerate(lines):
            with np.errstate(all="ignore"):
                heights = fit.heights(parameters, ends)
            if np.isfinite(heights).all():
                chart.curve(ends, heights, color, width, dashed=not index)
                x = float(ends[0] + np.ptp(ends) * (0.85 - 0.7 * index / len(lines)))
                if chart.shows(x, y := float(np.interp(x, ends, heights))):
                    chart.label(x, y, name, color)
        chart.clip(False)
        for index, (x, y) in enumerate(self.points):
            chart.dot(x, y, 6, colors.accent if index == self.held else colors.text, colors.card)
            chart.handle(x, y)

    def numbers(self) -> list[Row]:
        return [["x", "y"], *([x, y] for x, y in self.points)]
