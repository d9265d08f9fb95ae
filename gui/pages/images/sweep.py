"""The sweep: validation accuracy over a grid of step sizes and lambdas."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, percent
from losslab.core.ml.penalties import L2
from losslab.core.training.sweep import Sweep, grid_around, sweep
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.controls import button
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import blend
from losslab.gui.panels.panel import Panel
from losslab.gui.state.session import Session
from losslab.gui.state.worker import Task

LANE = "sweep"


class SweepPanel(Panel):
    key = "sweep"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store, "")
        self._session = session
        self.title.setText(self.tr("Step size and λ"))
        self.start = button("", self._toggle, "small")
        self.tools.addWidget(self.start)
        self.canvas = Canvas(self._draw)
        self.canvas.picked.connect(self._adopt)
        self.canvas.navigation.walk(self._name_of)
        self.body.addWidget(self.canvas, 1)
        self.result: Sweep | None = None
        self.cells: dict[tuple[int, int], QRectF] = {}
        self._ran_on: object = None
        self._grid: tuple[tuple[float, ...], tuple[float, ...]] = ((), ())

    @property
    def _busy(self) -> bool:
        return self._session.worker.busy(LANE)

    def _toggle(self) -> None:
        scene, worker = self.scene, self._session.worker

        def job(task: Task) -> None:
            for result in sweep(scene, *grid_around(scene), task.check_cancelled):
                task.publish(result)

        if self._busy:
            worker.cancel(LANE)
        else:
            self._session.runner.stop()
            self.result = None
            worker.submit(LANE, job, self._take, self._session.reporting(self._show))
        self._show()

    def _take(self, result: Sweep) -> None:
        self.result = result
        self._show()

    def _adopt(self, cell: tuple[int, int]) -> None:
        if (result := self.result) and cell in result.ends and not np.isnan(result.accuracy[cell]):
            self._session.runner.stop()
            self.store.attempt(self.tr("the adoption"), lambda _: result.scene(*cell))

    def subject(self) -> object:
        scene = self.scene
        return scene.data, scene.model_kind, scene.optimizer, scene.objective, scene.run.steps > 0

    def refresh(self) -> None:
        scene = self.scene
        penalty = scene.objective.R if scene.objective.uses_lambda else L2()
        method = replace(scene.optimizer, step_size=1, automatic=False)
        if (basis := (scene.data, scene.model_kind, scene.objective.L, penalty, method)) != self._ran_on:
            self._session.worker.cancel(LANE)
            self._ran_on, self.result = basis, None
        self._show()

    def _show(self) -> None:
        result, data = self.result, self.scene.data
        validating = bool(data and len(data.parts.validation))
        self._grid = (result.step_sizes, result.lambdas) if result else grid_around(self.scene)
        self.start.setText(self.tr("Stop") if self._busy else self.tr("Sweep"))
        self.start.setEnabled(validating)
        if not validating:
            self.hint.say(self.tr("There are no validation examples to choose by."))
        elif not self.scene.optimizer.uses_gradient:
            self.hint.say(self.tr("A sweep is for the methods that follow the gradient."))
        elif result is None and not self.scene.objective.uses_lambda:
            self.hint.say(self.tr("Sweep trains all 16 pairs, with L2."))
        elif result is None:
            self.hint.say(self.tr("Sweep trains all 16 pairs."))
        elif self._busy or result.count < result.start.optimizer.iterations:
            self.hint.say(self.tr("Validation accuracy after {count} steps.").format(count=f"{result.count:,}"))
        else:
            self.hint.say(self.tr("Validation accuracy. Click a model to adopt it."))
        self.canvas.update()

    def _draw(self, painter: Sketch) -> None:
        (step_sizes, lambdas), theme, colors = self._grid, painter.theme, painter.colors
        left = max(theme.small.width(f"λ {brief(each)}") for each in lambdas) + theme.px(6)
        width = (painter.bounds.width() - left) / len(step_sizes)
        height = (painter.bounds.height() - theme.px(32)) / len(lambdas)
        floor = len(lambdas) * height + theme.px(2)
        for column, size in enumerate(map(brief, step_sizes)):
            x = left + (column + 0.5) * width
            painter.text(x, floor + theme.px(8), size, theme.small.fitted(size, width - 2), colors.muted, CENTRE)
        middle = (left + painter.bounds.width()) / 2
        painter.text(middle, floor + theme.px(22), self.tr("step size"), theme.small, colors.muted, CENTRE)
        for row, lambda_ in reversed(list(enumerate(lambdas))):  # from the top, as it is read
            top = floor - (row + 1) * height
            painter.text(left - theme.px(5), top + height / 2, f"λ {brief(lambda_)}", theme.small, colors.muted, RIGHT)
            for column in range(len(step_sizes)):
                self.cells[row, column] = QRectF(left + column * width + 1.5, top + 1.5, width - 3, height - 3)
                self._draw_cell(painter, row, column)

    def _draw_cell(self, painter: Sketch, row: int, column: int) -> None:
        result, box, theme, colors = self.result, self.cells[row, column], painter.theme, painter.colors
        painter.spot(box.adjusted(-2, -2, 2, 2), (row, column))
        if result is None or (row, column) not in result.ends:
            painter.box(box, colors.page, radius=4)
            return
        accuracy, middle = float(result.accuracy[row, column]), box.center()
        if np.isnan(accuracy):
            text = self.tr("diverged")
            painter.box(box, colors.alarm_wash, radius=4)
            painter.text(middle.x(), middle.y(), text, theme.tiny.fitted(text, box.width() - 2), colors.alarm, CENTRE)
            return
        best = float(np.nanmax(result.accuracy))
        shade = blend(colors.accent, colors.card, 0.05 + 0.5 * (accuracy / (best or 1)) ** 6)
        in_use = self.scene.optimizer.step_size, self.scene.objective.lambda_
        adopted = self.scene.objective.uses_lambda and in_use == (result.step_sizes[column], result.lambdas[row])
        painter.box(box, shade, colors.text if adopted and self.scene.run.steps else None, 1.5, radius=4)
        type_ = theme.small_bold if accuracy == best else theme.small
        painter.text(middle.x(), middle.y(), percent(accuracy), type_, colors.text, CENTRE)

    def _name_of(self, cell: tuple[int, int]) -> str:
        (step_sizes, lambdas), result = self._grid, self.result
        if result is None or cell not in result.ends:
            outcome = self.tr("not run here yet")
        else:
            outcome = self.tr("diverged") if np.isnan(result.accuracy[cell]) else percent(result.accuracy[cell])
        text = self.tr("λ {strength}, step size {size}: {outcome}")
        return text.format(strength=brief(lambdas[cell[0]]), size=brief(step_sizes[cell[1]]), outcome=outcome)

    def numbers(self) -> list[Row]:
        (step_sizes, lambdas), result = self._grid, self.result
        cells: list[list[str | float]] = [[""] * len(step_sizes) for _ in lambdas]
        if result:
            for row, column in result.ends:
                accuracy = float(result.accuracy[row, column])
                cells[row][column] = self.tr("diverged") if np.isnan(accuracy) else accuracy
        return [
            [self.tr("λ \\ step size"), *step_sizes],
            *([each, *line] for each, line in zip(lambdas, cells, strict=True)),
        ]
