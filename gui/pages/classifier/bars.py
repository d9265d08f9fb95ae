"""A bar for each point's loss, and their mean."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from losslab.core.analysis.underflow import loss_text
from losslab.core.base.files import Row
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange, from_zero
from losslab.gui.kit.theme import faded
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.side import GROWS
from losslab.gui.state.store import Link, Store

MOST_BARS = 30
LEAST_HEIGHT = 100


class BarsPanel(Panel):
    key = "point-losses"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "", framed=False)
        self.title.setText(self.tr("Each point's loss"))
        self.hint.say(self.tr("The first {most} points, and the mean of all.").format(most=MOST_BARS))
        self.setProperty(GROWS, True)
        self._heights = SteadyRange()
        self._bars: list[tuple[int, float]] = []  # a label and a loss
        self._mean, self._label = 0.0, ""
        self.plot = self.wired(Plot(self._draw, self.title.text()))
        self.plot.x_ticks, self.plot.footroom, self.plot.y_title = False, 18, self.tr("loss")
        self.plot.figure_titles = self.tr("each point, marked with its class"), ""
        self.plot.setMinimumHeight(LEAST_HEIGHT)
        self.body.addWidget(self.plot, 1)

    def subject(self) -> object:
        return self.numbers_and_names()

    def refresh(self) -> None:
        scene, losses = self.scene, self.scene.result.losses[:MOST_BARS]
        self._bars = list(zip(scene.examples.y.tolist(), losses.tolist(), strict=False))
        label = self.tr("weighted mean {loss}") if scene.objective.weights else self.tr("mean {loss}")
        self._mean, self._label = scene.result.data_loss, label.format(loss=loss_text(scene))
        self.hint.setVisible(len(scene.examples) > MOST_BARS)
        needed, moving = from_zero(np.append(losses, [1.0, self._mean])), self.store.dragging or self.store.running
        self.plot.redraw((-0.5, len(losses) - 0.5), self._heights.fit(needed, self.store.document, moving))

    def _draw(self, chart: Chart) -> None:
        colors, area = chart.colors, chart.area
        chart.clip(False)
        for klass in sorted({label for label, _ in self._bars}) if chart.theme.figure else ():
            chart.key(self.scene.classes[klass], colors.of(klass), klass)
        for example, (label, loss) in enumerate(self._bars):
            top = min(max(area.top(), chart.py(loss)), area.bottom())
            bar = QRectF(
                QPointF(chart.px(example - 0.3), top), QPointF(chart.px(example + 0.3), chart.py(0))
            ).normalized()
            lit = (example == self.scene.view.example and not chart.theme.figure) or self.store.lights(example)
            chart.qt.fillRect(bar, colors.accent if lit else faded(colors.alarm, 0.75))
            chart.marker(bar.center().x(), area.bottom() + chart.theme.px(10), label)
            chart.link(QRectF(bar.left(), 0, bar.width(), chart.bounds.height()).contains, Link(example))
        chart.clip(True)
        chart.curve(np.array(chart.x_span), np.full(2, self._mean), colors.text, 1.2)
        chart.label(chart.x_span[1], self._mean, self._label, colors.text)

    def numbers(self) -> list[Row]:
        rows = zip(self.scene.examples.names, self.scene.result.losses.tolist(), strict=True)
        return [["example", "loss"], *map(list, rows)]
