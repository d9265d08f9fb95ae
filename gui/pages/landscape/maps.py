"""The loss over the plane, from above: shades, contours, the last run and the marker."""

from functools import partial

import numpy as np

from losslab.core.analysis.landscape.loss_slice import ALONE
from losslab.core.analysis.landscape.shape import Chord
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.probe import ProbedPlot
from losslab.gui.kit.theme import faded
from losslab.gui.pages.landscape.controller import SliceController
from losslab.gui.pages.landscape.picture import Picture, loss_color, map_rows
from losslab.gui.pages.landscape.plane_view import PlaneView
from losslab.gui.panels import summaries
from losslab.gui.state.store import Store


def _draw_map(relief: Relief, fine: bool, which: int, chart: Chart) -> None:
    chart.qt.setClipRect(chart.area)
    relief.shade(chart)
    if fine:
        relief.trace(chart, loss_color(chart.colors, which), labelled=False)


class MapPanel(Picture):
    chord: Chord | None = None

    def __init__(self, store: Store, plane_view: PlaneView, controller: SliceController) -> None:
        super().__init__(store, plane_view, controller)
        self.plot = plot = ProbedPlot(self._draw, self.tr("The loss over a plane"))
        plot.grid = False
        plot.allow_zoom(x=True, y=True)
        plot.dragged.connect(lambda a, b: plane_view.slide(plane_view.snapped((a, b))))
        plot.moved.connect(lambda: plane_view.show(*plot.spans))
        plot.probed.connect(lambda at: plane_view.point_at(at and plane_view.snapped(at)))
        plot.navigation.describe = lambda: (
            summaries.relief(controller.reliefs[self.index].surface) if self.ready else ""
        )
        self.drive(plot)

    @property
    def index(self) -> int:
        """Which of the slice's maps this is."""
        raise NotImplementedError

    def subject(self) -> object:
        return super().subject(), self.controller.reliefs[self.index], self.plane_view.place, self.plane_view.probe

    def refresh(self) -> None:
        self.plot.x_title, self.plot.y_title = self.axis_title(0), self.axis_title(1)
        controller = self.controller
        subject = controller.reliefs[self.index], controller.fine, controller.loss_slice.chosen
        self.plot.still = Kept(subject, partial(_draw_map, *subject))
        self.plot.redraw(*self.plane_view.spans)

    def entitle(self, title: str, hint: str) -> None:
        flat = self.controller.reliefs[self.index].is_flat
        super().entitle(title, self.tr("As far as can be drawn, the loss is the same all over.") if flat else hint)

    def _draw(self, chart: Chart) -> None:
        if not self.ready:
            return
        controller, plane_view, colors = self.controller, self.plane_view, chart.colors
        relief, (a, b), chosen = controller.reliefs[self.index], plane_view.place, controller.loss_slice.chosen
        chart.qt.setClipRect(chart.area)
        if controller.fine:
            relief.label(chart, loss_color(colors, chosen))
        chart.path(np.array(chart.x_span), np.array([b, b]), faded(colors.accent, 0.8), dashed=True)
        if len(path := plane_view.cut.path):
            chart.path(np.append(path[:, 0], 0), np.append(path[:, 1], 0), colors.accent, 2)
            for step in path[:: 1 + len(path) // 24]:
                chart.keep_clear(step[0], step[1], 3)
            chart.dot(path[0, 0], path[0, 1], 4, colors.card, colors.accent)
        chart.clip(False)
        if self.chord:
            across, up = np.array(self.chord.places).T
            chart.path(across[::2], up[::2], colors.alarm, 2.4)
            for place in self.chord.places:
                chart.dot(*place, 4.5, colors.alarm, colors.card)
        if probe := plane_view.probe:
            loss = self.figure(controller.at_probe()[self.index])
            text = self.tr("{loss} at ({a}, {b})").format(loss=loss, a=brief(probe[0], 6), b=brief(probe[1], 6))
            chart.dot(*probe, 4, colors.card, colors.text)
            chart.label(*probe, text, colors.text, lit=True)
        if chart.shows(a, b):
            name, loss = self.with_penalty(self.loss_name(chosen)), self.figure(controller.here[self.index])
            chart.label(a, b, self.tr("{loss} {value}").format(loss=name, value=loss), colors.accent)
            chart.dot(a, b, 8, colors.accent, colors.card)
            chart.handle(a, b)
        if len(path) and chart.shows(*path[0]):
            chart.label(path[0, 0], path[0, 1], self.tr("start"), colors.accent, optional=True)

    def numbers(self) -> list[Row]:
        return map_rows(self.controller.reliefs[self.index].surface)


class ExampleMap(MapPanel):
    key = "example-map"

    @property
    def index(self) -> int:
        return ALONE

    def plain_title(self) -> str:
        return self.tr("One example, over a plane")

    def refresh(self) -> None:
        super().refresh()
        self.entitle(self.plain_title(), self.tr("L(W + a W₁ + b W₂). Drag the ball to move W."))


class MeanMap(MapPanel):
    key = "mean-map"
    shows_chord = False  # as it does beside the surface that has one

    @property
    def index(self) -> int:
        return self.controller.loss_slice.chosen

    def plain_title(self) -> str:
        return self.tr("The mean, over a plane")

    def subject(self) -> object:
        return super().subject(), self.controller.loss_slice.count, self.controller.wanted, self.shows_chord

    def refresh(self) -> None:
        self.chord = self.controller.chord() if self.shows_chord else None
        super().refresh()
        count, wanted = self.controller.loss_slice.count, self.controller.wanted
        hint = self.tr("Drag to pan, and scroll to zoom.")
        if count < wanted:
            hint = self.tr("A sketch. All {count} follow when you pause.").format(count=f"{wanted:,}")
        self.entitle(self.tr("Mean of {count}, over a plane").format(count=f"{count:,}"), hint)
