"""The paths over the surface, as a map of contours or in three dimensions."""

from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QCoreApplication, QPointF

from losslab.core.analysis.surfaces.headline import headline, outcome
from losslab.core.analysis.surfaces.view import inside, name_places, spans_of, without_poles
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene
from losslab.core.scene.surface import Point, Spans
from losslab.core.scene.surface_edits import picked_of, set_start, start_of
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.plane_plot import Grip, PlanePlot
from losslab.gui.kit.ranges import snapped, sound
from losslab.gui.kit.scatter import paint_dots
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.words import worded
from losslab.gui.pages.optimizers.marks import color_of
from losslab.gui.pages.optimizers.surfaces.controller import (
    PathsController,
    PathsPanel,
    function_inputs,
    name_of,
)
from losslab.gui.pages.optimizers.surfaces.solid import Backdrop, SolidView
from losslab.gui.pages.optimizers.surfaces.trails import link_steps, paint_path, spaced
from losslab.gui.state.latest import CancelCheck, Latest
from losslab.gui.state.session import Session

COARSE, FINE = 33, 150  # points along each side of the map
MAP_SCORES = 4_000_000
CLEAR_STEPS = 60  # of all the paths, that the names keep off


class MapPanel(PathsPanel):
    key = "surface-map"

    def __init__(self, session: Session, controller: PathsController) -> None:
        super().__init__(session, controller, "")
        self.title.setText(self.tr("Paths down a surface"))
        self.map = Latest[Relief]("surface-map", self.store, session.worker, self.refresh, delay=0.06)
        self.spans: Spans = ((-1.0, 1.0), (-1.0, 1.0))
        self.names = "", ""  # of the axes
        self.places: dict[str, Floats] = {}  # for the paths' names
        self.plot = PlanePlot(self._draw, self.tr("The paths over a map of the loss"))
        self.plot.grip_at, self.plot.plain_width = _grip_at, 780
        self.plot.allow_zoom(True, True)
        self.plot.dragged.connect(lambda x, y: self.move_start((x, y)))
        self.plot.moved.connect(lambda: self._set_range(self.plot.spans))
        self.plot.refit.connect(partial(self._set_range, None))
        self.plot.doubled.connect(lambda *_: self._set_range(None))
        self.plot.resized.connect(self._refit_to_size)
        self.solid = SolidView(self, self.move_start)
        for picture in (self.plot, self.solid):
            picture.dragging.connect(self.store.set_dragging)
            picture.nudged.connect(self._nudge)
            picture.picked.connect(self.pick)
            picture.navigation.walk(self.describe_point)
            picture.navigation.describe = self._describe
            self.body.addWidget(picture, 1)
        self.plot.navigation.place = lambda: "({}, {})".format(*map(brief, start_of(self.scene)))

    def move_start(self, to: Point) -> None:
        start, spans = (snapped(to[0], self.spans[0], 300), snapped(to[1], self.spans[1], 300)), self.spans

        def change(scene: Scene) -> Scene:
            moved = set_start(scene, start)
            would_move = scene.surface and spans_of(moved) != spans_of(scene)
            return edits.set_view(moved, "paths", range=spans) if would_move else moved

        self.store.slide(self.tr("the start"), change, "start")

    def _nudge(self, across: int, up: int) -> None:
        (x, y), ((x0, x1), (y0, y1)) = start_of(self.scene), self.spans
        self.move_start((x + across * (x1 - x0) / 50, y + up * (y1 - y0) / 50))

    def _set_range(self, spans: Spans | None) -> None:
        self.store.slide(self.tr("the view"), partial(edits.set_view, section="paths", range=spans), "range")

    def _refit_to_size(self) -> None:
        if self.isVisible() and self.map.result:
            self.refresh()

    def subject(self) -> object:
        return super().subject(), self._controller.function, start_of(self.scene), self.scene.classes

    def refresh(self) -> None:
        scene, found, in_3d = self.scene, self.found, self.scene.views.paths.in_3d
        if not (self.store.dragging and self.map.result):
            across, up = spans_of(scene, found)
            self.spans = sound(across), sound(up)
            if self._controller.function.same_units and not in_3d:
                across, up = self.plot.squared(*self.spans)
                self.spans = sound(across), sound(up)
        self._follow_map()
        self.headline.say(worded(headline(found, picked_of(scene))) if found else self.tr("Working out the paths…"))
        if not self.store.dragging:
            self.headline.shrink()
        if in_3d:
            self.hint.say(
                self.tr("Drag the start, or drag the surface to turn it. Click any dot to take that step apart.")
            )
        else:
            self.hint.say(self.tr("Drag the start. Click any dot to take that step apart."))
        with np.errstate(all="ignore"):
            self.places = name_places(self.paths, self.spans)
        across_name, up_name = (
            each if isinstance(each, str) else worded(each) for each in self._controller.function.names
        )
        self.names = across_name, up_name
        self.plot.x_title, self.plot.y_title = self.names
        relief = self.map.result
        self.plot.still = Kept(relief, partial(_draw_map, relief)) if relief else None
        self.plot.setHidden(in_3d)
        self.solid.setVisible(in_3d)
        self.plot.redraw(*self.spans)
        self.solid.show_surface(Backdrop(relief, _is_fine(relief), self.names) if relief else None, self.places)

    def _follow_map(self) -> None:
        scene, function, spans = self.scene, self._controller.function, self.spans

        @np.errstate(all="ignore")
        def relief(points: int, check_cancelled: CancelCheck = lambda: None) -> Relief:
            return Relief(without_poles(function.map(spans, points, check_cancelled)))

        moving = self.store.dragging or self.plot.panning
        if scene.surface:
            fine, coarse = partial(relief, FINE), partial(relief, COARSE)
            self.map.follow((function_inputs(scene), spans), fine, coarse=coarse, cheap=not moving)
            return
        others = set_start(scene, (0, 0))
        weights = scene.view.weight, scene.view.second_weight, others.W.tobytes(), others.b.tobytes()
        points = int(np.clip((MAP_SCORES / scene.result.scores.size) ** 0.5, COARSE + 1, FINE))
        subject = weights, scene.examples, scene.objective, spans
        self.map.follow(subject, partial(relief, points), wait=False, finish=moving or self.store.running)

    def _draw(self, chart: Chart) -> None:
        colors, paths, coarse, start = chart.colors, self.paths, self.coarse, start_of(self.scene)
        chart.keep_clear(*start, 10)
        with np.errstate(all="ignore"):
            pixels = {
                key: np.column_stack([chart.px(each.points[:, 0]), chart.py(each.points[:, 1])])
                for key, each in paths.items()
            }
        link_steps(chart, pixels)
        for key, path in paths.items():
            color, played = color_of(key, colors), self.played(path)
            paint_path(chart, pixels[key][played:], color, 1, coarse)
            paint_path(chart, pixels[key][: played + 1], color, 2, coarse)
            chart.label(self.places[key][0], self.places[key][1], name_of(key), color)
            if not coarse:
                dotted = spaced(pixels[key], chart.theme.px(7)) & inside(path.points, self.spans)
                paint_dots(chart, path.points[: played + 1][dotted[: played + 1]], 3.6, colors.card)
                paint_dots(chart, path.points[: played + 1][dotted[: played + 1]], 2.7, color)
                for tail, tip in pairwise(pixels[key][dotted][: CLEAR_STEPS // len(paths)].tolist()):
                    chart.keep_clear_along(QPointF(*tail), QPointF(*tip))
        chart.label(*start, self.tr("start"), colors.text)
        for x, y in self._controller.function.lowest_at:
            self._draw_lowest(chart, x, y)
        for key, path in paths.items():
            x, y = path.points[self.played(path)].tolist()
            chart.dot(x, y, 5, color_of(key, colors), colors.card)
        chart.clip(False)
        chart.dot(*start, 8, colors.text, colors.card)
        picked = None if chart.theme.figure else paths.get(picked_of(self.scene))
        if picked and chart.shows(*(at := picked.points[self.cursor_on(picked)].tolist())):
            chart.disc(chart.px(at[0]), chart.py(at[1]), 9.5, None, colors.text)
        chart.handle(*start)

    def _draw_lowest(self, chart: Chart, x: float, y: float) -> None:
        if chart.shows(x, y):
            across, down, arm = chart.px(x), chart.py(y), chart.theme.px(9)
            chart.line(across - arm, down, across + arm, down, chart.colors.text, 1.6)
            chart.line(across, down - arm, across, down + arm, chart.colors.text, 1.6)
            chart.keep_clear(x, y, 9)
            chart.label(x, y, self.tr("lowest"), chart.colors.text)

    def _describe(self) -> str:
        found = self.found
        return lines(worded(outcome(found.function, each)) for each in found.by_method.values()) if found else ""

    def numbers(self) -> list[Row]:
        rows: list[Row] = [["", self.tr("step"), *self.names, self.tr("loss")]]
        for key, path in self.paths.items():
            table = np.column_stack([path.points, path.losses]).tolist()
            rows += [[name_of(key), step, *each] for step, each in enumerate(table)]
        return rows


def _grip_at(chart: Chart, point: QPointF) -> Grip | None:
    return None if chart.handle_at(point) is None else ("start", chart.handles[0][1])


def _is_fine(relief: Relief) -> bool:
    return len(relief.surface.loss) > COARSE


def _draw_map(relief: Relief, chart: Chart) -> None:
    surface, fine = relief.surface, _is_fine(relief)
    chart.qt.setClipRect(chart.area)
    relief.shade(chart, smooth=fine)
    if (undefined := np.isnan(surface.loss)).any():
        rows, columns = np.nonzero(undefined)
        middle = np.hypot(rows - rows.mean(), columns - columns.mean()).argmin()
        place = float(surface.across[columns[middle]]), float(surface.up[rows[middle]])
        chart.label(*place, QCoreApplication.translate("MapPanel", "undefined"), chart.colors.muted)
    if fine:
        relief.trace(chart, chart.colors.card, labelled=False)
