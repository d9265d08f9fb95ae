"""The loss along the line through the marker, as a curve."""

import numpy as np

from losslab.core.analysis.landscape.loss_slice import ALONE
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.probe import ProbedPlot
from losslab.gui.kit.ranges import SteadyRange, from_zero
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.words import worded
from losslab.gui.pages.landscape.controller import SliceController
from losslab.gui.pages.landscape.picture import Picture, loss_color
from losslab.gui.pages.landscape.plane_view import PlaneView
from losslab.gui.panels.summaries import course
from losslab.gui.state.store import Store


class LinePanel(Picture):
    def __init__(self, store: Store, plane_view: PlaneView, controller: SliceController) -> None:
        super().__init__(store, plane_view, controller)
        self._heights = SteadyRange()
        self.plot = plot = ProbedPlot(self._draw, self.tr("The loss along a line"))
        plot.allow_zoom(x=True)
        plot.dragged.connect(lambda a, _: plane_view.slide((plane_view.snapped((a, 0))[0], plane_view.place[1])))
        plot.moved.connect(lambda: plane_view.show(plot.spans[0], plane_view.spans[1]))
        plot.probed.connect(lambda at: plane_view.point_at(at and (plane_view.snapped(at)[0], plane_view.place[1])))
        plot.navigation.describe = self._describe
        self.drive(plot)

    def shown(self) -> dict[int, int]:
        """Return which of the slice's curves to draw, and which of the pair of losses each is."""
        raise NotImplementedError

    def formula(self) -> str:
        b = self.plane_view.place[1]
        return self.tr("L(W + a W₁ + b W₂) at b = {b}.").format(b=brief(b)) if b else self.tr("L(W + a W₁).")

    def _probe(self) -> float | None:
        probe = self.plane_view.probe
        return probe[0] if probe and probe[1] == self.plane_view.place[1] else None

    def subject(self) -> object:
        controller, plane_view = self.controller, self.plane_view
        curves = [(controller.curves[1][index].tobytes(), controller.here[index]) for index in self.shown()]
        view = plane_view.spans[0], plane_view.place, self._probe(), self.store.dragging
        return super().subject(), curves, view, controller.loss_slice.count

    def _all_losses(self) -> Floats:
        return np.concatenate([self.controller.curves[1][index] for index in self.shown()])

    def _draw_curves(self, chart: Chart) -> None:
        a, curves = self.controller.curves
        for index, which in self.shown().items():
            chart.curve(a, np.where(np.isfinite(curves[index]), curves[index], np.nan), loss_color(chart.colors, which))

    def refresh(self) -> None:
        plane_view, loss_slice = self.plane_view, self.controller.loss_slice
        subject = self.store.document, loss_slice.objective.loss, loss_slice.with_penalty
        heights = self._heights.fit(from_zero(self._all_losses()), subject, hold=self.store.dragging)
        self.plot.x_title, self.plot.y_title = self.axis_title(0), self.with_penalty(self.tr("loss"))
        self.plot.redraw(plane_view.spans[0], heights)

    def _draw(self, chart: Chart) -> None:
        if not self.ready:
            return
        controller, colors, now, probe = self.controller, chart.colors, self.plane_view.place[0], self._probe()
        if in_sight := chart.x_span[0] <= now <= chart.x_span[1]:
            chart.upright(now, colors.accent)
            chart.handle(now)
        self._draw_curves(chart)
        chart.clip(False)
        for index, which in self.shown().items():
            color, at = loss_color(colors, which), now if probe is None else probe
            loss = (controller.here if probe is None else controller.at_probe())[index]
            text = self.tr("{loss} {value}").format(
                loss=self.with_penalty(self.loss_name(which)), value=self.figure(loss)
            )
            if in_sight:
                chart.dot(now, controller.here[index], 8, colors.accent, colors.card)
            if probe is not None:
                chart.dot(probe, loss, 4, colors.card, color)
                text = self.tr("{reading} at a = {a}").format(reading=text, a=brief(probe, 6))
            if in_sight or probe is not None:
                chart.label(at, float(np.nan_to_num(loss)), text, color, lit=probe is not None)

    def _describe(self) -> str:
        if not self.ready:
            return ""
        a, curves = self.controller.curves
        return lines(course(self.loss_name(which), a, curves[index]) for index, which in self.shown().items())

    def numbers(self) -> list[Row]:
        a, curves = self.controller.curves
        table = np.column_stack([a, *(curves[index] for index in self.shown())])
        return [["a", *map(self.loss_name, self.shown().values())], *table.tolist()]


class ExampleLine(LinePanel):
    key = "example-line"

    def plain_title(self) -> str:
        return self.tr("One example, along a line")

    def shown(self) -> dict[int, int]:
        return {ALONE: self.controller.loss_slice.chosen}

    def refresh(self) -> None:
        super().refresh()
        hint = self.tr("{formula} Drag the line.").format(formula=self.formula())
        self.entitle(self.plain_title(), hint)


class MeanLine(LinePanel):
    key = "mean-line"

    def plain_title(self) -> str:
        return self.tr("The mean, along a line")

    def shown(self) -> dict[int, int]:
        return {0: 0, 1: 1}

    def refresh(self) -> None:
        super().refresh()
        title = self.tr("Mean of {count}, along a line").format(count=f"{self.controller.loss_slice.count:,}")
        self.entitle(title, worded(self.scene.objective.flaw or self.scene.kind.says.convexity))
