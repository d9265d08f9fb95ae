"""Minibatch gradients as a cloud of arrows round the true one."""

import numpy as np
from PySide6.QtCore import QPointF, Signal

from losslab.core.analysis.optimizers.cloud import Cloud, cloud, qualified
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene
from losslab.core.training.descent import training_size
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plane_plot import paint_hairlines
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import faded
from losslab.gui.kit.words import worded
from losslab.gui.pages.optimizers.marks import paint_arrow
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.side import GROWS
from losslab.gui.state.latest import Latest
from losslab.gui.state.session import Session

FRAME_WORK = 200_000
LARGEST_BATCH = 1024
_TURN = np.linspace(0, 2 * np.pi, 73)


class Doublings(Scale):
    def _unbounded(self, value: float) -> float:
        return float(np.log2(value))

    def value(self, stop: int) -> float:
        return float(2 ** max(stop, 0))


def follow_cloud(latest: Latest[Cloud], scene: Scene) -> None:
    subject = scene.model, scene.examples, scene.objective.L, scene.seed  # the penalty has no say in the data loss
    cheap = training_size(scene) * scene.W.size <= FRAME_WORK
    latest.follow(subject, lambda _: cloud(scene), cheap=cheap, wait=False)


class CloudPanel(Panel):
    key = "cloud"
    found = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session.store, "")
        self.title.setText(self.tr("Minibatch gradients"))
        self.latest = Latest[Cloud]("cloud", self.store, session.worker, self._show)
        self._ranges = (SteadyRange(), SteadyRange())
        self.arrows: Floats = np.empty((0, 2))
        self.plot = Plot(self._draw, self.tr("Minibatch gradients round the true gradient"))
        self.plot.x_title, self.plot.y_title = self.tr("along the true gradient"), self.tr("across the true gradient")
        self.plot.grid = False
        self._moved_in_drag = False
        self._was = 0  # the batch before this one, whose ring stays as a ghost
        self.batch = self.wired(Setting(self.tr("Batch"), Doublings(1, LARGEST_BATCH), self._set_batch))
        self.plot.navigation.describe = self._describe
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.batch)
        self._shown: tuple[Cloud | None, int, bool] = (None, 0, False)

    def _set_batch(self, size: float) -> None:
        self.store.edit(self.tr("the batch"), lambda scene: edits.set_view(scene, "race", cloud_batch=size), "cloud")

    def refresh(self) -> None:
        follow_cloud(self.latest, self.scene)
        self.batch.show_value(self.scene.views.race.cloud_batch)
        self._show()

    def _show(self) -> None:
        result, size, before = self.latest.result, self.scene.views.race.cloud_batch, self._shown
        self._shown = result, size, self.store.dragging
        if result:
            guide = Message(
                "Each thin arrow is the gradient of a few examples drawn at random, seen in this plane. Drag Batch."
            )
            self.hint.say(worded(qualified(guide, self.scene) if self.leading else result.verdict(self.scene)))
        self.headline.say(worded(result.headline(self.scene)) if result else self.title.text())
        if self._shown == before:
            return
        if result is not before[0]:
            self._was = 0
        elif size != before[1] and not (self._was and self._moved_in_drag):
            self._was = before[1]
        self._moved_in_drag = self.store.dragging and (self._moved_in_drag or size != before[1])
        self.found.emit()
        self.arrows = result.arrows(size, self.scene.seed) if result else np.empty((0, 2))
        if result:
            self._fit(result, shrink=result is not before[0])  # not for a larger batch, so that it is seen to tighten
        self.plot.redraw()

    def _fit(self, result: Cloud, shrink: bool) -> None:
        along, across = np.vstack([self.arrows, result.true, (0, 0)]).T
        length = float(np.ptp(along)) or 1.0
        reach = max(1.2 * float(np.abs(across).max()), length / 4)
        needed = ((float(along.min()), float(along.max()) + length / 10), (-reach, reach))
        store, ranges = self.store, zip(self._ranges, needed, strict=True)
        self.plot.redraw(*(each.fit(span, store.document, store.dragging, shrink) for each, span in ranges))

    def _draw(self, chart: Chart) -> None:
        if not (result := self.latest.result):
            return
        colors, origin = chart.colors, QPointF(chart.px(0), chart.py(0))
        spokes = np.zeros((2 * len(self.arrows), 2))
        spokes[1::2] = self.arrows
        paint_hairlines(chart, [spokes], faded(colors.accent, 0.35))
        for x, y in self.arrows.tolist():
            chart.arrowhead(QPointF(chart.px(x), chart.py(y)), origin, faded(colors.accent, 0.75), 7)
        x, y = result.true.tolist()
        paint_arrow(chart, (0, 0), (x, y), colors.text, 3.5)
        chart.clip(False)
        chart.dot(0, 0, 5, colors.text)
        chart.label(x, y, self.tr("true gradient"), colors.text)
        chart.clip(True)
        rings = {self._was: colors.muted, self._shown[1]: colors.accent} if result.each.any() else {}
        for size, color in reversed(rings.items()):
            if size and not self.store.withholding:
                radius = result.spread(size)
                chart.path(x + radius * np.cos(_TURN), y + radius * np.sin(_TURN), color, 1.5, jagged=True)
                text = self.tr("typical error, batches of {size}").format(size=size)
                up = 0.6 if size == self._shown[1] else -0.6  # on the far side, where the arrows have thinned out
                chart.label(x + 0.8 * radius, y + up * radius, text, color)

    def _describe(self) -> str:
        text = self.tr("{count} minibatch gradients round the true one")
        return text.format(count=len(self.arrows)) if self.latest.result else ""

    def numbers(self) -> list[Row]:
        return [[self.tr("along the true gradient"), self.tr("across the true gradient")], *self.arrows.tolist()]


class NoisePanel(Panel):
    """How the error falls as the batch grows."""

    key = "batch-noise"

    def __init__(self, session: Session, latest: Latest[Cloud]) -> None:
        super().__init__(session.store, "", framed=False)
        self.title.setText(self.tr("Error against batch size"))
        self.hint.say(self.tr("Four times the examples only halves it."))
        self.setProperty(GROWS, True)
        self._latest, self._height = latest, SteadyRange()
        self._sizes = 2 ** np.arange(LARGEST_BATCH.bit_length())
        self._errors: Floats = np.empty(0)
        self._error = 0.0  # of the chosen batch
        self.plot = Plot(self._draw, self.title.text())
        self.plot.x_title, self.plot.y_title, self.plot.x_powers = self.tr("Batch"), self.tr("typical error"), True
        self.body.addWidget(self.plot, 1)

    def refresh(self) -> None:
        follow_cloud(self._latest, self.scene)
        self.show_result()

    def show_result(self) -> None:
        if result := self._latest.result:
            self._errors = np.array([result.spread(size) for size in self._sizes.tolist()])
            self._error = result.spread(self.scene.views.race.cloud_batch)
            height = self._height.fit((0, 1.05 * self._errors.max()), self.store.document, self.store.dragging)
            self.plot.redraw((0, float(np.log10(LARGEST_BATCH))), height)
        self.plot.redraw()

    def _draw(self, chart: Chart) -> None:
        if self._latest.result and len(self._errors):
            size, colors = self.scene.views.race.cloud_batch, chart.colors
            point = float(np.log10(size)), self._error
            chart.curve(np.log10(self._sizes), self._errors, colors.text)
            chart.clip(False)
            chart.dot(*point, 6, colors.accent, colors.card)
            chart.label(*point, brief(point[1], 2), colors.accent)

    def numbers(self) -> list[Row]:
        rows = zip(self._sizes.tolist(), self._errors.tolist(), strict=False)
        return [[self.tr("Batch"), self.tr("typical error")], *rows]
