"""The bowl from above: the loss over two weights."""

import numpy as np
from PySide6.QtCore import QObject, QPointF

from losslab.core.analysis.steepest import NoDescent, steepest_descent
from losslab.core.analysis.underflow import total_text
from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.analysis.workbench.lossmap import LossMap, loss_map
from losslab.core.analysis.workbench.profile import differ_only_in, other_loss
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.scene.scene import BIAS, Scene, Step, Weight
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import snapped
from losslab.gui.pages.workbench.weight_axis import WeightAxis, WeightRange
from losslab.gui.panels.summaries import relief
from losslab.gui.state.latest import Latest
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker

FINE = 121  # points along each side
FRAME_SCORES = 40_000  # how many scores a map may look at within a frame


class ContourMap(QObject):
    """Draws a coarse map at once, and a fine one from the worker when the scene holds still."""

    def __init__(self, store: Store, axis: WeightAxis, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._axis = store, axis
        self._up = WeightRange()
        self.reliefs: list[Relief] = []  # the chosen loss, then the one laid over it
        self._mapped = store.scene  # stands for every scene that has the same map
        self._maps = Latest[list[LossMap]]("contour", store, worker, self._show)
        self.descent: Floats | NoDescent = NoDescent.LEVEL
        self.plot = Plot(self._draw, self.tr("The average loss over two weights"))
        self.plot.navigation.describe = self._describe
        self.plot.grid = False
        self.plot.allow_zoom(x=True, y=True)
        self.plot.dragged.connect(self._drag)
        self.plot.nudged.connect(self._nudge)
        self.plot.moved.connect(self._pan)
        self.plot.refit.connect(self._refit)

    def refresh(self) -> None:
        store, scene = self._store, self._store.scene
        view = scene.view
        self.descent = steepest_descent(scene, among=(view.weight, view.second_weight))
        spans = (
            self._axis.range.span,
            self._up.follow(store, Bowl(scene, view.second_weight, scene.objective.L)),
        )
        losses = [scene.objective.L] + [other_loss(scene)] * view.overlay
        if not _same_map(self._mapped, scene):
            self._mapped = scene
        points = int(np.clip(FRAME_SCORES / scene.result.scores.size / len(losses), 7, 49))
        if self._maps.follow(
            (self._mapped, spans),
            lambda check_cancelled: [loss_map(scene, loss, spans, FINE, check_cancelled) for loss in losses],
            coarse=lambda: [loss_map(scene, loss, spans, points) for loss in losses],
        ):
            self._show()
        self.plot.x_title, self.plot.y_title = (
            self._axis.title(view.weight),
            self._axis.title(view.second_weight),
        )
        self.plot.redraw(*spans)

    def _show(self) -> None:
        self.reliefs = [Relief(each) for each in self._maps.result or []]
        self.plot.redraw()

    def _drag(self, x: float, y: float) -> None:
        view, (across, up) = self._store.scene.view, self.plot.spans
        self._axis.move({view.weight: snapped(x, across, 300), view.second_weight: snapped(y, up, 300)})

    def _nudge(self, across: int, up: int) -> None:
        view = self._store.scene.view
        self._axis.nudge(view.weight, self._axis.range, across)
        self._axis.nudge(view.second_weight, self._up, up)

    def _pan(self) -> None:
        self._up.choose(self.plot.spans[1])
        self._axis.show(self.plot.spans[0])

    def _refit(self) -> None:
        self._up.forget()
        self._axis.refit()

    def _draw(self, chart: Chart) -> None:
        if not self.reliefs:
            return
        scene, colors = self._store.scene, chart.colors
        pair = (scene.view.weight, scene.view.second_weight)
        x, y = map(scene.value, pair)
        is_softmax = scene.objective.loss == "softmax"
        chart.qt.setClipRect(chart.area)
        self.reliefs[0].shade(chart)
        chart.label(x, y, self.tr("loss {loss}").format(loss=total_text(scene)), colors.accent)
        self.reliefs[0].trace(chart, colors.softmax if is_softmax else colors.text)
        for overlay in self.reliefs[1:]:
            color = colors.text if is_softmax else colors.softmax
            overlay.trace(chart, color, dashed=True)
            text = self.tr("dashed: SVM") if is_softmax else self.tr("dashed: softmax")
            chart.label(chart.x_span[1], chart.y_span[1], text, color)
        if scene.run.trail:
            trail = np.array(
                [[_value(step, weight) for weight in pair] for step in (*scene.run.trail[-200:], scene.step)]
            )
            chart.path(trail[:, 0], trail[:, 1], colors.accent)
        if not isinstance(self.descent, NoDescent):
            self._draw_downhill(chart, x, y, *self.descent.tolist())
        chart.clip(False)
        chart.dot(x, y, 8, colors.accent, colors.card)
        chart.handle(x, y)

    def _draw_downhill(self, chart: Chart, x: float, y: float, right: float, up: float) -> None:
        (x0, x1), (y0, y1) = chart.x_span, chart.y_span
        across, down = right / (x1 - x0) * chart.area.width(), -up / (y1 - y0) * chart.area.height()
        length = float(np.hypot(across, down))
        if 0 < length < np.inf:
            shift = QPointF(across / length, down / length) * chart.theme.px(38)
            chart.arrow(QPointF(chart.px(x), chart.py(y)), shift, chart.colors.accent)

    def _describe(self) -> str:
        return relief(self.reliefs[0].surface) if self.reliefs else ""

    def numbers(self) -> list[Row]:
        scene, surface = self._store.scene, self.reliefs[0].surface
        corner = f"{scene.name(scene.view.second_weight)} \\ {scene.name(scene.view.weight)}"
        return [[corner, *surface.across.tolist()], *np.column_stack([surface.up, surface.loss]).tolist()]


def _value(step: Step, weight: Weight) -> float:
    return float(step.model.b[weight.row] if weight.column == BIAS else step.model.W[weight])


def _same_map(a: Scene, b: Scene) -> bool:
    """Moving the ball moves along the map, and leaves the map itself as it was."""
    settings = [(each.view.weight, each.view.second_weight, each.view.overlay) for each in (a, b)]
    return settings[0] == settings[1] and differ_only_in(settings[0][:2], a, b)
