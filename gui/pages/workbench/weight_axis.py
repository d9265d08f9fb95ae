"""The axis that the two upper plots share: which stretch of the chosen weight they show, and moving along it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.analysis.workbench.profile import MOST_KINKS, Profile, Span, differ_only_in, fitting_span, other_loss
from losslab.core.base import numerals
from losslab.core.scene import edits
from losslab.core.scene.scene import Weight
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import Axis, round_step, snapped, sound, spanning
from losslab.gui.kit.words import worded
from losslab.gui.state.store import Store

SNAP_PIXELS = 4


class WeightRange(Axis):
    """The stretch of one weight that is on show. It holds still for as long as it will do."""

    def __init__(self) -> None:
        self.span: Span = (0.0, 1.0)
        self._subject: object = None
        self._now = 0.0
        self._chosen = False  # by the user, who panned or zoomed

    def choose(self, span: Span) -> None:
        self.span, self._chosen = span, True

    def forget(self) -> None:
        self._subject = None

    def follow(self, store: Store, bowl: Bowl) -> Span:
        subject, (low, high) = (store.document, bowl.weight), self.span
        if subject == self._subject and store.dragging:
            return self.span
        if subject == self._subject and self.widening:
            if not low <= bowl.now <= high:
                self.span = spanning(self.span, sound(fitting_span(bowl)))
        elif subject == self._subject and (self._chosen or self.kept or store.running):
            if not low <= bowl.now <= high and (store.running or bowl.now != self._now):
                self.span = sound(fitting_span(bowl))
        else:
            start, end = sound(fitting_span(bowl))
            slack = 0.2 * (end - start)
            suits = low <= min(start + slack, bowl.now) and max(end - slack, bowl.now) <= high
            if subject != self._subject or not suits or high - low > 3 * (end - start):
                self.span = (start, end)
            self._subject, self._chosen, self.kept = subject, False, False
        self._now = bowl.now
        return self.span


class WeightAxis(QObject):
    moved = Signal()
    bowl: Bowl  # about the weight now
    profile: Profile  # while the ball is dragged, this stays as it was when the drag began
    overlay: Profile | None

    def __init__(self, store: Store, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self.range = WeightRange()
        self.ghost: Profile | None = None  # the curve before the latest edit, drag or run
        self._followed: tuple[object, ...] = (None,)
        self._in_one_movement = False
        self.refresh()

    def refresh(self) -> None:
        store, scene = self._store, self._store.scene
        view, before = scene.view, self._followed
        self._followed = (scene.result, store.document, view.weight, view.examples, view.overlay)
        if self._followed != before:
            self.bowl = Bowl(scene, view.weight, scene.objective.L)
        span = self.range.follow(store, self.bowl)
        same_axis = self._followed[1:3] == before[1:3]
        same_curve = same_axis and differ_only_in([view.weight], self.profile.bowl.scene, scene)
        if not same_axis or self.range.widening:
            self.ghost = None
        elif not (same_curve or self._in_one_movement):
            self.ghost = self.profile
        self._in_one_movement = (store.dragging or store.running) and (self._in_one_movement or not same_curve)
        if same_curve and self._followed[1:] == before[1:] and span == self.profile.span:
            old = self.profile.bowl
            if old is self.bowl or (store.dragging and span[0] <= old.now <= span[1]):
                return
        self.profile = Profile(self.bowl, span)
        self.overlay = Profile(Bowl(scene, view.weight, other_loss(scene)), span) if view.overlay else None

    @property
    def subject(self) -> object:
        """What the heights of the plots are fitted to. When it changes, they are fitted afresh."""
        scene = self._store.scene
        return self._store.document, scene.view.weight, scene.objective.loss, self.range.span

    def title(self, weight: Weight) -> str:
        return worded(self._store.scene.described(weight))

    def drive(self, plot: Plot) -> None:
        """Let a plot move the weight, and pan and zoom along it."""
        plot.allow_zoom(x=True)
        plot.plain_width = 350  # side by side they are tall and narrow
        plot.dragged.connect(lambda x, _: self._drag(plot, x))
        plot.nudged.connect(lambda across, up: self.nudge(self._store.scene.view.weight, self.range, across + up))
        plot.moved.connect(lambda: self.show(plot.spans[0]))
        plot.refit.connect(self.refit)

    def show(self, span: Span) -> None:
        self.range.choose(span)
        self.moved.emit()

    def refit(self) -> None:
        self.range.forget()
        self.moved.emit()

    def _drag(self, plot: Plot, value: float) -> None:
        """Follow the mouse, but catch on a kink or the lowest point, which it could never hit exactly."""
        bowl, span = self.profile.bowl, self.range.span
        kinks = self.profile.stack.kinks.w
        lowest = [bowl.lowest.start, bowl.lowest.end] if bowl.lowest else []
        catches = np.array([*(kinks if len(kinks) <= MOST_KINKS else ()), *lowest, np.inf])
        nearest = float(catches[np.abs(catches - value).argmin()])
        if abs(nearest - value) <= SNAP_PIXELS * (span[1] - span[0]) / plot.width():
            tidy = numerals.rounded(nearest, 9)
            value = tidy if abs(tidy - nearest) <= 1e-14 * max(abs(nearest), abs(bowl.now)) else nearest
        else:
            value = snapped(value, span, 300)
        self.move({bowl.weight: value})

    def nudge(self, weight: Weight, along: WeightRange, steps: int) -> None:
        if steps:
            step = round_step((along.span[1] - along.span[0]) / 120)
            self.move({weight: numerals.stepped(self._store.scene.value(weight), step, steps)})

    def move(self, values: dict[Weight, float]) -> None:
        if any(self._store.scene.value(weight) != value for weight, value in values.items()):
            self._store.slide(self.tr("the weight"), partial(edits.set_weights, values=values), tuple(values))

    def offer_handle(self, chart: Chart) -> bool:
        """Let the weight be dragged from anywhere above or below its value now. Return whether that is in view."""
        in_view = chart.x_span[0] <= self.bowl.now <= chart.x_span[1]
        if in_view:
            chart.handle(self.bowl.now)
        return in_view
