"""Minibatch gradients as a cloud of arrows round the true one."""

import numpy as np
from PySide6.QtCore import QPointF

from losslab.core.analysis.optimizers.cloud import Cloud, cloud
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.scene import edits
from losslab.core.training.descent import training_size
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import faded
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Panel
from losslab.gui.state.latest import Latest
from losslab.gui.state.session import Session

FRAME_WORK = 200_000


class Doublings(Scale):
    def _unbounded(self, value: float) -> float:
        return float(np.log2(value))

    def value(self, stop: int) -> float:
        return float(2 ** max(stop, 0))


class CloudPanel(Panel):
    key = "cloud"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store, "")
        self.title.setText(self.tr("Minibatch gradients"))
        self.latest = Latest[Cloud]("cloud", self.store, session.worker, self._show)
        self._ranges = (SteadyRange(), SteadyRange())
        self.arrows: Floats = np.empty((0, 2))
        self.plot = Plot(self._draw, self.tr("Minibatch gradients round the true gradient"))
        self.plot.x_title = self.tr("along the true gradient")
        self.batch = self.wired(Setting(self.tr("Batch"), Doublings(1, 1024), self._set_batch))
        self.plot.navigation.describe = self._describe
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.batch)
        self._shown: tuple[Cloud | None, int, bool] = (None, 0, False)

    def _set_batch(self, size: float) -> None:
        self.store.edit(self.tr("the batch"), lambda scene: edits.set_view(scene, "race", cloud_batch=size), "cloud")

    def refresh(self) -> None:
        scene = self.scene
        subject = scene.model, scene.examples, scene.objective.L, scene.seed  # the penalty has no say in the data loss
        cheap = training_size(scene) * scene.W.size <= FRAME_WORK
        self.latest.follow(subject, lambda _: cloud(scene), cheap=cheap, wait=False)
        self.batch.show_value(scene.views.race.cloud_batch)
        self._show()

    def _show(self) -> None:
        result, size, before = self.latest.result, self.scene.views.race.cloud_batch, self._shown
        self._shown = result, size, self.store.dragging
        if result:
            self.hint.say(worded(result.verdict(self.scene)))
        if self._shown == before:
            return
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
        chart.path(spokes[:, 0], spokes[:, 1], faded(colors.accent, 0.2))
        for x, y in self.arrows.tolist():
            chart.arrowhead(QPointF(chart.px(x), chart.py(y)), origin, faded(colors.accent, 0.6), 6)
        x, y = result.true.tolist()
        chart.arrow(origin, QPointF(chart.px(x), chart.py(y)) - origin, colors.text)
        chart.label(x, y, self.tr("true"), colors.text)

    def _describe(self) -> str:
        text = self.tr("{count} minibatch gradients round the true one")
        return text.format(count=len(self.arrows)) if self.latest.result else ""

    def numbers(self) -> list[Row]:
        return [[self.tr("along the true gradient"), self.tr("across it")], *self.arrows.tolist()]
