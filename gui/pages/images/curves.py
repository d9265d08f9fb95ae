"""The learning curves: loss and accuracy against steps."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtGui import QColor

from losslab.core.analysis.images.headlines import training_headline
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import fixed, percent
from losslab.core.scene.scene import Record
from losslab.core.training import metrics
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange, from_zero
from losslab.gui.kit.scatter import paint_dots
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.theme import faded, theme_of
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

    def _show_up_to(self, top: float, low: float = 0) -> None:
        scene = self.scene
        self.plot.redraw((0, max(scene.optimizer.iterations, scene.run.steps, 1)), (low, top))

    def _trace(self, chart: Chart, curves: list[tuple[Floats, QColor, str]]) -> None:
        """Draw curves, and name them beside the axes in the order of their heights."""
        labels: list[tuple[float, float, str, QColor, Hashable]] = []
        for values, color, text in curves:
            steps, values = self._column("step")[np.isfinite(values)], values[np.isfinite(values)]
            chart.clip(True)
            chart.curve(steps, values, color, 1.8, jagged=True)
            chart.clip(False)
            chart.dot(steps[-1], values[-1], 3.5, color)
            labels.append((steps[-1], min(values[-1], chart.y_span[1]), text, color, None))
        chart.side_labels(labels)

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
        self.plot.y_title, self.plot.sideroom = self.tr("loss"), 94
        self._run: tuple[object, Floats] = None, np.zeros((2, 1))  # its data and loss, and its steps and totals
        self._ghost: Floats | None = None  # the run before
        self.plot.setAccessibleName(self.title.text())

    def refresh(self) -> None:
        scene = self.scene
        history, total = self._controller.history, self._column("data_loss") + self._column("penalty")
        verdict = worded(metrics.first_loss_verdict(scene, history[0]))
        self.hint.say(self.tr("Drag the step size and train again.") + " " + verdict if self.leading else verdict)
        self.headline.say(worded(training_headline(history)))
        subject, (old_subject, old) = (scene.data, scene.objective.L, self.store.document), self._run
        if subject != old_subject or self._height.widening:
            self._ghost = None
        elif history[-1].step == 0 < old[0, -1]:
            self._ghost = old[:, np.isfinite(old[1])]
        if not self.store.pretends:
            self._run = subject, np.array([self._column("step"), total])
        low, top = from_zero(1.05 * np.concatenate([total, self._column("data_loss"), self._draws]))
        self._show_up_to(*self._height.fit((low, top), subject, hold=self.store.dragging)[::-1])

    @property
    def _draws(self) -> Floats:
        """The loss of each draw, if the run is a random search."""
        return np.zeros(0) if self._controller.draws.result is None else self._controller.draws.result

    def _courses(self) -> dict[str, Floats]:
        return {self.tr("total"): self._column("data_loss") + self._column("penalty")}

    def _draw(self, chart: Chart) -> None:
        data_loss, penalty = self._column("data_loss"), self._column("penalty")
        total = data_loss + penalty
        if np.isnan(total[-1]):
            return
        if self._ghost is not None and self._ghost.size:
            steps, totals = self._ghost
            chart.curve(steps, totals, chart.colors.outline, 1, dashed=True)
            middle = len(steps) // 2
            chart.label(steps[middle], totals[middle], self.tr("the run before"), chart.colors.muted, optional=True)
        if len(draws := self._draws[: self.scene.run.steps]):
            paint_dots(chart, np.column_stack([1 + np.arange(len(draws)), draws]), 2.5, faded(chart.colors.muted, 0.5))
            chart.label(1 + int(draws.argmax()), draws.max(), self.tr("each dot is one draw"), chart.colors.muted)
        curves: list[tuple[Floats, QColor, str]] = [
            (total, chart.colors.accent, self.tr("total {loss}").format(loss=fixed(total[-1])))
        ]
        if penalty.max() > 0.03 * chart.y_span[1]:
            curves.append((data_loss, chart.colors.muted, self.tr("data {loss}").format(loss=fixed(data_loss[-1]))))
        self._trace(chart, curves)


class AccuracyPanel(CurvePanel):
    key = "accuracy"

    def __init__(self, store: Store, controller: MetricsController) -> None:
        super().__init__(store, controller, "")
        self.title.setText(self.tr("Accuracy, %"))
        self.plot.sideroom = 126
        self.plot.figure_titles = "", self.tr("accuracy, %")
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
        self._show_up_to(102 * next(top for top in (0.08, 0.5, 1) if best <= top))

    def _draw(self, chart: Chart) -> None:
        colors, majority = chart.colors, self._controller.marks.majority
        chart.curve(np.array(chart.x_span), np.full(2, 100 * majority), colors.muted, 1, dashed=True)
        curves = (
            (self._column("training_accuracy"), colors.muted, self.tr("training {accuracy}")),
            (self._column("validation_accuracy"), colors.accent, self.tr("validation {accuracy}")),
        )
        known = [curve for curve in curves if np.isfinite(curve[0]).all()]
        self._trace(
            chart, [(100 * each, color, text.format(accuracy=percent(each[-1]))) for each, color, text in known]
        )
        text = self.tr("majority class {accuracy}").format(accuracy=percent(majority))
        chart.label(chart.x_span[1], 100 * majority, text, colors.muted, optional=True)
