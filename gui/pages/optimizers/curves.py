"""The racers' losses against steps, examples seen or seconds."""

from collections.abc import Hashable
from functools import partial

import numpy as np
from PySide6.QtGui import QColor

from losslab.core.analysis.optimizers.racers import RACERS
from losslab.core.analysis.optimizers.tracks import Track
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.scene import edits
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import switch
from losslab.gui.kit.plane_plot import paint_hairlines
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.theme import faded
from losslab.gui.kit.words import worded
from losslab.gui.pages.optimizers.controller import RaceController
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.side import GROWS
from losslab.gui.state.store import Store

LEAST_HEIGHT = 130


class CurvesPanel(Panel):
    key = "race-loss"

    def __init__(self, store: Store, controller: RaceController) -> None:
        super().__init__(store, "", framed=False)
        self._controller, self._height = controller, SteadyRange()
        self.title.setText(self.tr("Loss against"))
        titles = {"steps": self.tr("Steps"), "examples": self.tr("Examples"), "seconds": self.tr("Seconds")}
        self.axes = {axis: switch(title, partial(self._choose, axis)) for axis, title in titles.items()}
        for index, each in enumerate(self.axes.values(), 1):
            self.heading.insertWidget(index, each)
        self.plot = Plot(self._draw, self.tr("The loss of each optimizer"))
        self.plot.sideroom, self.plot.y_title = 108, self.tr("loss")
        self.setProperty(GROWS, True)
        self.plot.pointed.connect(controller.point)
        controller.pointed.connect(self.plot.redraw)
        self.plot.navigation.walk(controller.describe)
        self.plot.setMinimumHeight(LEAST_HEIGHT)
        self.body.addWidget(self.plot, 1)
        self._pace: dict[str, float] = {}  # the seconds a step that each racer last took
        self._across: dict[str, Floats] = {}

    def _choose(self, axis: str, _: bool) -> None:
        self.store.edit(self.tr("the view"), partial(edits.set_view, section="race", axis=axis))

    def _position(self, key: str, track: Track) -> Floats:
        """Return where a track's points go across. Examples and seconds span decades, so these are logarithms."""
        axis = self.scene.views.race.axis
        if axis == "steps":
            return track.steps.astype(float)
        if axis == "examples":
            return np.log10(np.maximum(track.steps * track.batch, 1))
        seconds = track.steps * self._pace.get(key, 0.0) if track.seconds is None else track.seconds
        return np.asarray(np.log10(np.maximum(seconds, 1e-5)))

    def figure_title(self) -> str:
        return self.tr("Each racer's loss")

    def refresh(self) -> None:
        scene, race, axis = self.scene, self._controller.race, self.scene.views.race.axis
        for key, each in self.axes.items():
            each.setChecked(key == axis)
        for key, track in race.items():
            if track.seconds is not None:
                self._pace[key] = float(track.seconds[-1]) / max(1, int(track.steps[-1]))
        title, hint = {
            "steps": (self.tr("step"), self.tr("The total loss after each step.")),
            "examples": (self.tr("examples seen"), self.tr("A step of a search or a full batch counts them all.")),
            "seconds": (self.tr("seconds"), self.tr("As timed on this computer, one racer at a time.")),
        }[axis]
        if axis == "seconds" and any(track.seconds is None for track in race.values()):
            hint = self.tr("Not timed yet: scaled from the last timing, if there was one.")
        self.hint.say(hint)
        self.plot.x_title, self.plot.x_powers = title, axis != "steps"
        self.plot.x_ticks = self.plot.y_ticks = bool(race)
        self._across = {key: self._position(key, track) for key, track in race.items()}
        if not race:
            self.plot.redraw()
            return
        first = float(next(iter(race.values())).loss[0])
        top = min(max(float(track.loss.max()) for track in race.values()), first + abs(first) / 2)
        least = min(float(track.loss.min()) for track in race.values())
        floor = max(0.0, least - 0.15 * (top - least)) if least > max(0, top / 2) else min(0.0, least)
        height = self._height.fit(
            (floor, top + 0.05 * (top - floor)), (self.store.document, scene.objective.loss), self.store.dragging
        )
        ends = np.concatenate(list(self._across.values()))
        across = (0, scene.views.race.steps) if axis == "steps" else (np.floor(ends.min()), np.ceil(ends.max()))
        self.plot.redraw(across, height)

    def _draw(self, chart: Chart) -> None:
        controller, colors = self._controller, chart.colors
        if not controller.race:
            chart.placeholder(self.tr("Each racer's loss will be drawn here"))
        ends: list[tuple[float, float, str, QColor, Hashable]] = []
        for key, across in self._across.items():
            track = controller.race[key]
            end = track.index_at(controller.step) + 1
            color = controller.tint(key, colors)
            skipped = int(self.plot.x_powers)  # step 0 has no logarithm
            first, ahead = min(skipped, end - 1), max(skipped, end - 1)
            paint_hairlines(chart, [np.column_stack([across, track.loss])[ahead:]], faded(color, 0.4))
            chart.curve(across[first:end], track.loss[first:end], color, 1.8, link=key, jagged=True)
            ends.append((float(across[end - 1]), float(track.loss[end - 1]), worded(RACERS[key].title), color, key))
        chart.clip(False)
        for x, loss, _, color, _ in ends:
            chart.dot(x, loss, 3.5, color)
        if ends:
            chart.side_labels(ends)

    def numbers(self) -> list[Row]:
        rows: list[Row] = [
            ["", self.tr("step"), self.tr("examples seen"), self.tr("seconds"), self.tr("loss"), self.tr("accuracy")]
        ]
        for key, track in self._controller.race.items():
            seconds = [""] * len(track.steps) if track.seconds is None else track.seconds.tolist()
            counts = track.steps.tolist(), (track.steps * track.batch).tolist()
            name = worded(RACERS[key].title)
            rows += [
                [name, *each]
                for each in zip(*counts, seconds, track.loss.tolist(), track.accuracy.tolist(), strict=True)
            ]
        return rows
