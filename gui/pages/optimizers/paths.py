"""The racers' paths over a contour map."""

import math
from functools import partial

from losslab.core.analysis.landscape.whole import as_pair, from_pair
from losslab.core.analysis.optimizers.course import map_of
from losslab.core.analysis.optimizers.racers import RACERS
from losslab.core.base.files import Row
from losslab.core.scene import edits
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.spots import spot_at
from losslab.gui.kit.words import worded
from losslab.gui.pages.optimizers.controller import RaceController
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store

LABEL_ROOM = 30  # in a tighter crowd the names would hide the paths, so only the hovered one is named


class PathsPanel(Panel):
    key = "paths"

    def __init__(self, store: Store, controller: RaceController) -> None:
        super().__init__(store, "")
        self._controller = controller
        self.title.setText(self.tr("Paths"))
        self._ranges = (SteadyRange(), SteadyRange())
        self._relief: Relief | None = None
        self._mapped: object = None
        self.plot = Plot(self._draw, self.tr("The paths of the optimizers"))
        self.plot.grid = False
        self.plot.x_title = self.tr("distance along the main direction of travel")
        self.plot.dragging.connect(store.set_dragging)
        self.plot.dragged.connect(self._move_start)
        self.plot.nudged.connect(self._nudge)
        self.plot.refit.connect(controller.refit)
        self.plot.pointed.connect(controller.point)
        controller.pointed.connect(self.plot.redraw)
        self.plot.navigation.walk(controller.controller)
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
        controller, plane, shadow = self._controller, self._controller.plane, self._controller.shadow
        if plane and shadow:
            needed = shadow.spans(controller.race)
            hold = self.store.dragging and self._mapped is not None
            across, up = (each.fit(span, plane, hold) for each, span in zip(self._ranges, needed, strict=True))
            if (mapped := (plane, across, up)) != self._mapped:
                self._mapped, self._relief = mapped, Relief(map_of(self.scene, plane, (across, up)))
            self.plot.redraw(across, up)
            self.hint.say(self._share_in_words(shadow.held))
        elif not plane:
            self._mapped = self._relief = None
            if self.store.running:
                self.hint.say(self.tr("The weights are being trained. Pause (Ctrl+R) to race from them."))
            else:
                waiting = controller.needs_asking and not controller.busy
                self.hint.say(self.tr("Press Race: this one takes a few seconds.") if waiting else self.tr("Racing…"))
        self.plot.x_ticks = self.plot.y_ticks = plane is not None
        self.plot.redraw()

    def _share_in_words(self, held: float | None) -> str:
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
        if not (self._relief and controller.plane):
            chart.placeholder(self.tr("Each racer's path will be drawn here"))
            return
        chart.qt.setClipRect(chart.area)
        self._relief.shade(chart)
        self._relief.trace(chart, colors.muted)
        start = self._start()
        chart.label(*start, self.tr("start"), colors.text)
        whole = controller.shadow.paths if controller.shadow else {}
        paths = {key: path[: controller.race[key].index_at(controller.step) + 1] for key, path in whole.items()}
        ends = [(chart.px(path[-1, 0]), chart.py(path[-1, 1])) for path in paths.values()]
        chart.more_spots = lambda: (
            spot_at(*end, chart.theme.px(10), key) for key, end in zip(paths, ends, strict=True)
        )
        for (key, path), end in zip(paths.items(), ends, strict=True):
            color = controller.tint(key, colors)
            descends = RACERS[key].uses_gradient
            chart.path(path[:, 0], path[:, 1], color, 2 if descends else 1, not descends, jagged=True)
            x, y = path[-1].tolist()
            chart.dot(x, y, 4, color, colors.card)
            alone = sum(math.dist(end, other) < chart.theme.px(LABEL_ROOM) for other in ends) == 1
            lit = key == controller.lit
            if chart.shows(x, y) and (alone or lit):
                chart.label(x, y, worded(RACERS[key].title), color, link=key, lit=lit, optional=not lit)
        chart.clip(False)
        chart.dot(*start, 7, colors.text, colors.card)
        chart.handle(*start)

    def numbers(self) -> list[Row]:
        controller = self._controller
        rows: list[Row] = [["", self.tr("step"), "a", "b"]]
        for key, path in controller.shadow.paths.items() if controller.shadow else ():
            points = zip(controller.race[key].steps.tolist(), path.tolist(), strict=True)
            rows += [[worded(RACERS[key].title), step, *point] for step, point in points]
        return rows
