"""With two features, each row of W is an arrow. L2 adds their squared lengths, and max norm keeps them in a circle."""

import numpy as np
from PySide6.QtCore import QPointF

from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, fixed
from losslab.core.scene.scene import Scene
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.theme import faded
from losslab.gui.pages.regularization.shared import PenaltyPanel
from losslab.gui.state.store import Store

ANGLES = np.radians(np.linspace(135, 495, 91))
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def has_arrows(scene: Scene) -> bool:
    return bool(scene.W.shape[1] == 2)


class LengthsPanel(PenaltyPanel):
    key = "lengths"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("The rows of W as arrows"))
        self.plot = self.wired(Plot(self._draw, self.title.text()))
        self.plot.x_ticks = self.plot.y_ticks = False
        self.plot.footroom = 20
        self._reach = SteadyRange()
        self.body.addWidget(self.plot, 1)

    def refresh(self) -> None:
        scene, store = self.scene, self.store
        self.ready = has_arrows(scene)
        if not self.ready:
            self.hint.say(self.tr("A row of W can be drawn as an arrow only when it has two weights."))
            self.plot.x_title = self.plot.y_title = ""
            self.plot.redraw()
            return
        self._W, self._lengths = scene.W, np.hypot(scene.W[:, 0], scene.W[:, 1])
        self._start = scene.run.trail[0].model.weights[-1] if scene.run.trail else None
        self._radius = scene.objective.radius if scene.objective.penalty == "max_norm" else None
        needed = 1.2 * max(float(np.abs(scene.W).max()), self._radius or 0) or 1.0
        self._reach.fit((0, needed), store.document, store.dragging, not store.running)
        self.plot.x_title, self.plot.y_title = self.tr("first weight"), self.tr("second weight")
        moved = self.tr("The dashed lines are the rows before the first step.")
        self.hint.say(self.tr("Each arrow is one class's two weights.") if self._start is None else moved)
        self.plot.redraw((-1, 1), (-1, 1))

    def _draw(self, chart: Chart) -> None:
        if not self.ready:
            chart.placeholder("")
            return
        colors, area = chart.colors, chart.area
        sides, origin = np.array([area.width(), area.height()]), area.center()
        scale = sides.min() / sides / self._reach.span[1]  # the same in pixels both ways, so that a circle is round
        chart.upright(0, colors.border, 1)
        chart.line(area.left(), origin.y(), area.right(), origin.y(), colors.border)
        if self._radius is not None:
            xs, ys = (self._radius * scale * CIRCLE).T
            chart.path(xs, ys, colors.accent, 2)
            chart.label(xs[0], ys[0], self.tr("the limit, {radius}").format(radius=brief(self._radius)), colors.accent)
        for klass, (x, y) in enumerate(() if self._start is None else self._start * scale):
            chart.path(np.array([0, x]), np.array([0, y]), faded(colors.of(klass), 0.6), 1.5, dashed=True)
        for klass, (x, y) in enumerate((self._W * scale).tolist()):
            tip, text = QPointF(chart.px(x), chart.py(y)), self.tr("{name}: length {length}")
            chart.arrow(origin, tip - origin, colors.of(klass))
            chart.keep_clear_along(origin, tip)
            text = text.format(name=self.scene.classes[klass], length=fixed(self._lengths[klass]))
            chart.label(x, y, text, colors.of(klass))

    def numbers(self) -> list[Row]:
        rows = zip(self.scene.classes, self._W.tolist(), self._lengths.tolist(), strict=True) if self.ready else ()
        return [["class", "first", "second", "length"], *([name, *row, length] for name, row, length in rows)]
