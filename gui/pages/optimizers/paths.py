"""The racers' paths over a contour map."""

from functools import partial

from losslab.core.analysis.landscape.whole import as_pair, from_pair
from losslab.core.analysis.optimizers.race_map import has_weight_axes, map_of
from losslab.core.analysis.optimizers.racers import RACERS
from losslab.core.analysis.optimizers.tracks import race_headline
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.scene import edits
from losslab.core.scene.scene import BIAS, Weight
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.plane_plot import paint_hairlines
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.scatter import paint_dots
from losslab.gui.kit.spots import spot_at
from losslab.gui.kit.words import natively, worded
from losslab.gui.pages.optimizers.controller import RaceController
from losslab.gui.pages.optimizers.marks import still_map
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store

MOST_DOTS = 210  # more steps than this would hide the paths
MOST_SCORED = 4  # racers that get their final losses at their ends: more labels would pile up there
CLEAR_POINTS = 60  # of each path, that the names keep off


class PathsPanel(Panel):
    key = "paths"

    def __init__(self, store: Store, controller: RaceController) -> None:
        super().__init__(store, "")
        self._controller = controller
        self.title.setText(self.tr("Paths"))
        self._ranges = (SteadyRange(), SteadyRange())
        self._mapped: object = None
        self.plot = Plot(self._draw, self.tr("The paths of the optimizers"))
        self.plot.grid = False
        self._places: dict[str, Floats] = {}
        self.plot.dragging.connect(store.set_dragging)
        self.plot.dragged.connect(self._move_start)
        self.plot.nudged.connect(self._nudge)
        self.plot.refit.connect(controller.refit)
        self.plot.pointed.connect(controller.point)
        controller.pointed.connect(self.plot.redraw)
        self.plot.navigation.walk(controller.describe)
        self.body.addWidget(self.plot, 1)

    def _move_start(self, a: float, b: float) -> None:
        if plane := self._controller.plane:
            weights = from_pair(self.scene.model, *plane.at(a, b))
            self.store.slide(self.tr("the start"), partial(edits.set_model, model=weights), "start")

    def _start(self) -> tuple[float, float]:
        assert self._controller.plane
        return self._controller.plane.place_of(*as_pair(self.scene.model))

    def _nudge(self, across: int, up: int) -> None:
        if self._controller.plane:
            (a, b), ((x0, x1), (y0, y1)) = self._start(), self.plot.spans
            self.store.set_dragging(True)  # so that the plane stays
            self._move_start(a + across * (x1 - x0) / 50, b + up * (y1 - y0) / 50)
            self.store.set_dragging(False)

    def refresh(self) -> None:
        controller, plane, projection = self._controller, self._controller.plane, self._controller.projection
        self._name_axes()
        self.headline.say(worded(race_headline(controller.race, controller.step)) if projection else self.tr("Race"))
        if plane and projection:
            needed = projection.spans(controller.race)
            hold = self.store.dragging and self._mapped is not None
            across, up = (each.fit(span, plane, hold) for each, span in zip(self._ranges, needed, strict=True))
            if (mapped := (plane, across, up)) != self._mapped:
                self._mapped = mapped
                self.plot.still = still_map(Relief(map_of(self.scene, plane, (across, up))))
            self._places = projection.label_places((across, up))
            self.plot.redraw(across, up)
            self.hint.say(self._share_in_words(projection.held))
        elif not plane:
            self._mapped = None
            self.plot.still = None
            if self.store.running:
                self.hint.say(natively(self.tr("The weights are being trained. Pause (Ctrl+R) to race from them.")))
            else:
                waiting = controller.needs_asking and not controller.busy
                self.hint.say(self.tr("Press Race: this one takes a few seconds.") if waiting else self.tr("Racing…"))
        self.plot.x_ticks = self.plot.y_ticks = plane is not None
        self.plot.redraw()

    def _name_axes(self) -> None:
        scene = self.scene
        titles = [self.tr("distance along the main direction of travel"), self.tr("distance across it")]
        if has_weight_axes(scene):
            pairs = ((Weight(1, column), Weight(0, column)) for column in (0, BIAS))
            titles = [f"{worded(scene.described(second))} − {scene.name(first)}" for second, first in pairs]
        self.plot.x_title, self.plot.y_title = titles if self._controller.plane else ("", "")

    def _share_in_words(self, held: float | None) -> str:
        if not any(RACERS[key].uses_gradient for key in self._controller.race):
            return self.tr("Each path is a projection on this plane. Drag the start.")
        if held is not None and held > 1 - 1e-9 and has_weight_axes(self.scene):
            return self.tr("Each optimizer takes its own way down. Drag the start, or the step size.")
        if held is None and any(track.diverged for track in self._controller.race.values()):
            return self.tr("The descents diverge at once. Try a smaller step size.")
        if held is None:
            return self.tr("No descent leaves the start. Drag it elsewhere.")
        text = self.tr("This plane holds {share}% of the movement. Drag the start.")
        if self.scene.data:
            text = self.tr("{share}% of the movement, over a map of {count} examples. Drag the start.")
        return text.format(share=round(100 * held), count=f"{len(self.scene.examples):,}")

    def _draw(self, chart: Chart) -> None:
        controller, colors = self._controller, chart.colors
        if not (self.plot.still and controller.plane):
            chart.placeholder(self.tr("Each racer's path will be drawn here"))
            return
        start = self._start()
        chart.keep_clear(*start, 9)
        chart.label(*start, self.tr("start"), colors.text)
        whole = controller.projection.paths if controller.projection else {}
        paths = {key: path[: controller.race[key].index_at(controller.step) + 1] for key, path in whole.items()}
        ends = [(chart.px(path[-1, 0]), chart.py(path[-1, 1])) for path in paths.values()]
        chart.more_spots = lambda: (
            spot_at(*end, chart.theme.px(10), key) for key, end in zip(paths, ends, strict=True)
        )
        dotted = sum(map(len, whole.values())) <= MOST_DOTS
        scored = len(paths) <= MOST_SCORED and all(len(paths[key]) == len(controller.race[key].loss) for key in paths)
        for key, path in reversed(paths.items()):  # plain descent goes on top, as momentum sets out along its path
            color, ahead = controller.tint(key, colors), whole[key][len(path) - 1 :]
            descends = RACERS[key].uses_gradient
            paint_hairlines(chart, [ahead], color)
            chart.path(path[:, 0], path[:, 1], color, 2 if descends else 1, not descends, jagged=True)
            if dotted:
                paint_dots(chart, path, 2.6, color)
            (x, y), name, track = self._places[key].tolist(), worded(RACERS[key].title), controller.race[key]
            if scored and not track.diverged and chart.shows(*path[-1]):
                x, y = path[-1].tolist()
                name = self.tr("{name}: loss {loss}").format(name=name, loss=brief(track.loss[-1], 3))
            chart.label(x, y, name, color, link=key, lit=key == controller.lit)
            for x, y in whole[key][:: 1 + len(whole[key]) // CLEAR_POINTS].tolist():
                chart.keep_clear(x, y, 2)
        for key, path in paths.items():
            chart.dot(path[-1, 0], path[-1, 1], 6, controller.tint(key, colors), colors.card)
        chart.clip(False)
        chart.dot(*start, 8, colors.text, colors.card)
        chart.handle(*start)

    def numbers(self) -> list[Row]:
        controller = self._controller
        rows: list[Row] = [["", self.tr("step"), "a", "b"]]
        for key, path in controller.projection.paths.items() if controller.projection else ():
            points = zip(controller.race[key].steps.tolist(), path.tolist(), strict=True)
            rows += [[worded(RACERS[key].title), step, *point] for step, point in points]
        return rows
