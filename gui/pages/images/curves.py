"""The learning curves: loss and accuracy against steps."""

import numpy as np
from PySide6.QtGui import QColor

from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import fixed, percent
from losslab.core.scene.scene import Record
from losslab.core.training import metrics
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.images.controller import MetricsController
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.summaries import course
from losslab.gui.state.store import Store


class CurvePanel(Panel):
    def __init__(self, store: Store, controller: MetricsController, description: str) -> None:
        super().__init__(store, "")
        self._controller = controller
        self.plot = Plot(self._draw, description)
        self.plot.x_title = self.tr("step")
        self.plot.navigation.describe = self._describe
        self.body.addWidget(self.plot, 1)

    def _column(self, name: str) -> Floats:
        index = Record._fields.index(name)
        return np.array([each[index] for each in self._controller.history], float)

    def _show_up_to(self, top: float) -> None:
        scene = self.scene
        self.plot.redraw((0, max(scene.optimizer.iterations, scene.run.steps, 1)), (0, top))

    def _trace(self, chart: Chart, values: Floats, color: QColor, text: str) -> None:
        steps, values = self._column("step")[np.isfinite(values)], values[np.isfinite(values)]
        chart.clip(True)
        chart.curve(steps, values, color, 1.8, jagged=True)
        chart.clip(False)
        chart.dot(steps[-1], values[-1], 3.5, color)
        chart.label(steps[-1], values[-1], text, color)

    def _draw(self, chart: Chart) -> None:
        raise NotImplementedError

    def _describe(self) -> str:
        steps = self._column("step")
        return lines(course(name, steps, values) for name, values in self._courses().items())

    def _courses(self) -> dict[str, Floats]:
        """Return the curves whose whole course is worth telling. The labels give the last values."""
        return {}

    def numbers(self) -> list[Row]:
        return [
            Record._fields,
            *(["" if value is None else value for value in each] for each in self._controller.history),
        ]


class LossPanel(CurvePanel):
    key = "loss-curve"

    def __init__(self, store: Store, controller: MetricsController) -> None:
        super().__init__(store, controller, "")
        self.title.setText(self.tr("Training loss"))
        self._height = SteadyRange()
        self.plot.setAccessibleName(self.title.text())

    def refresh(self) -> None:
        scene = self.scene
        self.hint.say(worded(metrics.first_loss_verdict(scene, self._controller.history[0])))
        top = 1.05 * float(np.nanmax(np.append(self._column("data_loss") + self._column("penalty"), 0)))
        self._show_up_to(self._height.fit((0, top), (scene.data, scene.objective.loss), hold=self.store.dragging)[1])

    def _courses(self) -> dict[str, Floats]:
        return {self.tr("total"): self._column("data_loss") + self._column("penalty")}

    def _draw(self, chart: Chart) -> None:
        data_loss, penalty = self._column("data_loss"), self._column("penalty")
        total = data_loss + penalty
        if np.isnan(total[-1]):
            return
        self._trace(chart, total, chart.colors.text, self.tr("total {loss}").format(loss=fixed(total[-1])))
        if penalty.max() > 0.03 * chart.y_span[1]:
            self._trace(chart, data_loss, chart.colors.muted, self.tr("data {loss}").format(loss=fixed(data_loss[-1])))


class AccuracyPanel(CurvePanel):
    key = "accuracy"

    def __init__(self, store: Store, controller: MetricsController) -> None:
        super().__init__(store, controller, "")
        self.title.setText(self.tr("Accuracy, %"))
        self.plot.setAccessibleName(self.title.text())

    def refresh(self) -> None:
        test, data = self._controller.test, self.scene.data
        assert data
        if data.withheld:
            self.hint.say(self.tr("These weights may have seen any example. Start over to test."))
        elif not len(data.parts.test):
            self.hint.say(self.tr("There are no test examples."))
        elif test is None or test.accuracy is None:
            self.hint.say(self.tr("The test split is scored when the weights hold still."))
        else:
            text = self.tr("Test: {accuracy} of {count} examples")
            self.hint.say(
                text.format(accuracy=percent(test.accuracy), count=f"{len(test.y):,}"), theme_of(self).colors.text, True
            )
        shares = [self._column("training_accuracy"), self._column("validation_accuracy")]
        best = max(float(np.nanmax(shares)), self._controller.marks.majority)
        self._show_up_to(
            116 * next(top for top in (0.08, 0.5, 1) if best <= top)
        )  # with room for a label over the curves

    def _draw(self, chart: Chart) -> None:
        colors, majority = chart.colors, self._controller.marks.majority
        chart.curve(np.array(chart.x_span), np.full(2, 100 * majority), colors.muted, 1, dashed=True)
        curves = (
            (self._column("training_accuracy"), colors.muted, self.tr("training {accuracy}")),
            (self._column("validation_accuracy"), colors.accent, self.tr("validation {accuracy}")),
        )
        for shares, color, text in sorted(curves, key=lambda curve: -curve[0][-1]):  # the first label goes above
            if np.isfinite(shares).all():
                self._trace(chart, 100 * shares, color, text.format(accuracy=percent(shares[-1])))
        text = self.tr("majority class {accuracy}").format(accuracy=percent(majority))
        chart.label(chart.x_span[1], 100 * majority, text, colors.muted, optional=True)
