"""The hops of gradient descent along a fixed slice of the loss, under one slider for the step size."""

from functools import partial
from itertools import pairwise

import numpy as np

from losslab.core.analysis.optimizers.hops import Hops, Slice, hops_along, hops_headline, slice_of
from losslab.core.analysis.optimizers.tracks import caveats
from losslab.core.base.files import Row
from losslab.core.base.messages import Message
from losslab.core.base.numerals import rounded
from losslab.core.scene import edits
from losslab.core.scene.views.race import MOST_HOPS
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.plane_plot import paint_hairlines
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.slider import FineScale, Scale, Setting
from losslab.gui.kit.theme import blend, faded
from losslab.gui.kit.words import worded
from losslab.gui.pages.optimizers.controller import landscape_inputs
from losslab.gui.pages.optimizers.marks import paint_arrow
from losslab.gui.panels.panel import Controls, Panel
from losslab.gui.state.latest import Latest
from losslab.gui.state.session import Session
from losslab.gui.state.store import Store

FRAME_NUMBERS = 400  # scores, or weights, that can be sliced within a frame
BALL = 8  # unscaled pixels


def _paint_slice(cut: Slice, chart: Chart) -> None:
    chart.fill(cut.t, np.full_like(cut.t, chart.y_span[0]), cut.loss, chart.colors.wash)
    chart.curve(cut.t, cut.loss, chart.colors.text, 2.4)


class HopsPanel(Panel):
    key = "hops"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store, "")
        self.title.setText(self.tr("Hops along a slice"))
        self.slice = Latest[Slice]("slice", self.store, session.worker, self.refresh)
        self.hops = Latest[tuple[Slice, Hops]]("hops", self.store, session.worker, self._show)
        self._cut_at: tuple[object, object] = (None, None)  # the landscape and the model that the slice is through
        self._ghost: tuple[Slice, Hops] | None = None  # as it was when the drag began
        self._let_go = True
        self.plot = Plot(self._draw, self.title.text())
        self.plot.grid = False
        self.plot.x_title, self.plot.y_title = self.tr("distance along the slice"), self.tr("loss")
        self.plot.dragging.connect(self.store.set_dragging)
        self.plot.dragged.connect(self._move_start)
        self.plot.nudged.connect(self._nudge)
        change = self.setter(self.tr("the step size"), edits.set_optimizer, "step_size")
        self.step_size = self.wired(Setting(self.tr("Step size"), FineScale(0.01, 1), change))
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.step_size)

    def _move_start(self, t: float, _: float = 0) -> None:
        if (cut := self.slice.result) and cut.line.origin.size == self.scene.model.size:
            model = cut.line.at(min(max(t, cut.t[0]), cut.t[-1]))
            self.store.slide(self.tr("the start"), partial(edits.set_model, model=model), "start")

    def _nudge(self, across: int, _: int) -> None:
        if (cut := self.slice.result) and (t := cut.place_of(self.scene.model)) is not None:
            self._move_start(t + across * (cut.t[-1] - cut.t[0]) / 50)

    def refresh(self) -> None:
        scene, store, cut = self.scene, self.store, self.slice.result
        if self._cut_at[0] != landscape_inputs(scene) or not cut or cut.place_of(scene.model) is None:
            self._cut_at = landscape_inputs(scene), scene.model
        small = not scene.data and max(scene.model.size, scene.result.scores.size) <= FRAME_NUMBERS
        moving = store.dragging or store.running  # a slice takes several frames
        self.slice.follow(self._cut_at, partial(slice_of, scene), cheap=small and not moving, wait=False, finish=moving)
        size, count = scene.optimizer.step_size, scene.views.race.hops
        if cut := self.slice.result:
            start = cut.place_of(scene.model) or 0.0
            if not store.dragging:
                self.step_size.rescale(FineScale(rounded(cut.usual_step / 20, 1), rounded(3.5 * cut.usual_step, 2)))
            elif self._let_go:
                self._ghost = self.hops.result
            self.hops.follow(
                (cut, start, size, count),
                lambda _: (cut, hops_along(cut.line, start, size, count)),
                cheap=small,
                wait=False,
                finish=True,
            )
        else:
            self.hops.forget()
        self._let_go = not store.dragging
        self.step_size.show_value(size)
        self._show()

    def _show(self) -> None:
        hint = Message("Each hop is the step size times the slope, along this one slice. Drag Step size, or the start.")
        count = len(self.hops.result[0].line.batch.y) if self.hops.result else 0
        self.hint.say(" ".join(map(worded, [hint, *caveats(self.scene, count)])))
        if self.hops.result:
            cut, hops = self.hops.result
            self.headline.say(worded(hops_headline(hops, cut)))
            low, high = cut.heights
            self.plot.redraw((cut.t[0], cut.t[-1]), (low - 0.1 * (high - low), high))
            self.plot.still = Kept(cut, partial(_paint_slice, cut))
        else:
            self.headline.say(self.title.text())
            self.plot.still = None
        self.plot.x_ticks = self.plot.y_ticks = bool(self.hops.result)
        self.plot.redraw()

    def _draw(self, chart: Chart) -> None:
        if not self.hops.result:
            chart.placeholder(self.tr("Slicing…"))
            return
        (cut, hops), colors = self.hops.result, chart.colors
        if self._ghost and self._ghost[0] is cut:
            before = self._ghost[1]
            paint_hairlines(chart, [np.column_stack([before.t, before.loss])], faded(colors.muted, 0.7))
        balls = list(zip(hops.t.tolist(), hops.loss.tolist(), strict=True))
        tints = [colors.alarm if after > before else colors.accent for before, after in pairwise(hops.loss.tolist())]
        for (old, new), color in zip(pairwise(balls), tints, strict=True):
            paint_arrow(chart, old, new, color, 2, short_by=BALL)
        chart.clip(False)
        chart.label(*balls[0], self.tr("start"), colors.text)
        for number, (ball, color) in enumerate(zip(balls[1:], tints, strict=True), 1):
            last = number == len(tints)
            chart.dot(*ball, BALL - (not last), color if last else blend(color, colors.card, 0.55), colors.card)
            if chart.shows(*ball):
                chart.label(*ball, self.tr("hop {number}").format(number=number), color, optional=not last)
        chart.dot(*balls[0], BALL + 1, colors.text, colors.card)
        chart.handle(*balls[0])

    def numbers(self) -> list[Row]:
        heading = [self.tr("step"), self.tr("distance along the slice"), self.tr("loss"), self.tr("slope")]
        if not self.hops.result:
            return [heading]
        hops = self.hops.result[1]
        rows = zip(hops.t.tolist(), hops.loss.tolist(), hops.slope.tolist(), strict=True)
        return [heading, *([index, *each] for index, each in enumerate(rows))]


class HopCount(Controls):
    key = "hop-count"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.title.setText(self.tr("Hops"))
        self.title.hide()
        self.hint.hide()
        change = self.setter(self.tr("the setting"), partial(edits.set_view, section="race"), "hops")
        self.count = self.wired(Setting(self.tr("Hops"), Scale(1, MOST_HOPS, 1), change))
        self.body.addWidget(self.count)

    def subject(self) -> object:
        return self.scene.views.race.hops

    def refresh(self) -> None:
        self.count.show_value(self.scene.views.race.hops)

    def numbers(self) -> list[Row]:
        return [["hops", self.scene.views.race.hops]]
