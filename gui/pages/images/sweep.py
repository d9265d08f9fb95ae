"""The sweep: validation accuracy over a grid of step sizes and lambdas."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.images.examples import without_sweep
from losslab.core.analysis.images.headlines import finished_cells, sweep_headline
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, percent
from losslab.core.data.feature_images import FeatureImage
from losslab.core.ml.penalties import L2
from losslab.core.scene.layers import switches_of
from losslab.core.scene.scene import Scene
from losslab.core.training.sweep import Sweep, grid_around, sweep
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.controls import button
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import blend, theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.images.controller import adopted, starts_unasked
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.signed_pictures import draw_framed, limit_of, weights_picture
from losslab.gui.state.latest import CancelCheck, Latest
from losslab.gui.state.session import Session


def _sweep_around(scene: Scene, check_cancelled: CancelCheck) -> Iterator[Sweep]:
    return sweep(scene, *grid_around(scene), check_cancelled)


class SweepPanel(Panel):
    key = "sweep"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store, "")
        self._session = session
        self.title.setText(self.tr("Step size and λ"))
        self.start = button("", self._toggle, "small")
        self.tools.addWidget(self.start)
        self.canvas = Canvas(self._draw)
        self.canvas.grows = True
        self.canvas.picked.connect(self._adopt)
        self.canvas.navigation.walk(self._name_of)
        self.body.addWidget(self.canvas, 1)
        self._sweep = Latest[Sweep](
            "sweep", self.store, session.worker, self._show, on_end=session.reporting(self._show)
        )
        self.cells: dict[tuple[int, int], QRectF] = {}
        self._accuracies: dict[tuple[int, ...], float] = {}
        self._templates: dict[tuple[int, ...], FeatureImage] = {}
        self._grid: tuple[tuple[float, ...], tuple[float, ...]] = ((), ())

    @property
    def result(self) -> Sweep | None:
        return self._sweep.result

    def _toggle(self) -> None:
        if self._sweep.busy:
            self._sweep.stop()
        else:
            self._session.runner.stop()
            self._sweep.result = None
            self._sweep.start(partial(_sweep_around, self.scene))
        self._show()

    def _adopt(self, cell: tuple[int, int]) -> None:
        if (result := self.result) and cell in self._accuracies:
            self._session.runner.stop()
            self.store.attempt(self.tr("the adoption"), lambda scene: adopted(result.scene(*cell), scene))

    def subject(self) -> object:
        scene = self.scene
        if self.result:  # its grid stays, so only the ring round the cell in use can change
            return self._basis(), self.result, self._cell_in_use()
        return self._basis(), scene.optimizer, scene.objective, starts_unasked(self)

    def _basis(self) -> object:
        """Return all that a sweep depends on, but for the two settings that it varies."""
        scene = self.scene
        penalty = scene.objective.R if scene.objective.uses_lambda else L2()
        method = replace(scene.optimizer, step_size=1, automatic=False)
        return scene.data, scene.model_kind, switches_of(scene.model), scene.objective.L, penalty, method, scene.seed

    def _cell_in_use(self) -> tuple[int, int] | None:
        scene, (step_sizes, lambdas) = self.scene, self._grid
        size, lambda_ = scene.optimizer.step_size, scene.objective.lambda_
        if scene.objective.uses_lambda and size in step_sizes and lambda_ in lambdas:
            return lambdas.index(lambda_), step_sizes.index(size)
        return None

    def refresh(self) -> None:
        unasked = starts_unasked(self) and self.scene.optimizer.uses_gradient
        self._sweep.follow(self._basis(), partial(_sweep_around, self.scene), wait=not unasked)
        self._show()

    def _show(self) -> None:
        result, data = self.result, self.scene.data
        validating = bool(data and len(data.parts.validation))
        self._grid = (result.step_sizes, result.lambdas) if result else grid_around(self.scene)
        self._accuracies, self._templates = finished_cells(result), {}
        if result and data and data.dataset.has_pictures and self.leading and self.scene.kind.has_templates:
            for cell in self._accuracies:
                weights = result.ends[cell].model.W[-1]
                self._templates[cell] = weights_picture(weights, data, limit_of(weights), theme_of(self).colors)
        self.headline.say(worded(sweep_headline(result)))
        self.start.setText(self.tr("Stop") if self._sweep.busy else self.tr("Sweep"))
        self.start.setEnabled(validating)
        if objection := without_sweep(self.scene):
            self.hint.say(worded(objection))
        elif result is None and not self.scene.objective.uses_lambda:
            self.hint.say(self.tr("Sweep trains all 16 pairs, with L2."))
        elif result is None:
            self.hint.say(self.tr("Sweep trains all 16 pairs."))
        elif self._sweep.busy or result.count < result.start.optimizer.iterations:
            self.hint.say(self.tr("Validation accuracy after {count} steps.").format(count=f"{result.count:,}"))
        elif self._templates:
            text = self.tr("Each cell is a trained model, with its template for {name}. Click one to adopt it.")
            self.hint.say(text.format(name=self.scene.classes[-1]))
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
            painter.text(x, floor + theme.px(8), size, theme.small, colors.muted, CENTRE)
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
        middle, cell = box.center(), (row, column)
        if result is None or cell not in result.ends:
            painter.box(box, colors.page, radius=4)
            painter.text(middle.x(), middle.y(), "…" if self._sweep.busy else "?", theme.body, colors.muted, CENTRE)
            return
        if cell not in self._accuracies:
            painter.box(box, colors.alarm_wash, radius=4)
            text = theme.body.elided(self.tr("diverged"), box.width())
            painter.text(middle.x(), middle.y(), text, theme.body, colors.alarm, CENTRE)
            return
        accuracy, best = self._accuracies[cell], max(self._accuracies.values())
        shade = blend(colors.accent, colors.card, 0.04 + 0.46 * (accuracy / (best or 1)) ** 12)
        current = cell == self._cell_in_use()
        painter.box(box, shade, colors.text if current else None, 2, radius=4)
        if cell in self._templates and box.width() > box.height() + theme.px(70):
            side = box.height() - theme.px(8)
            frame = QRectF(box.left() + theme.px(4), box.top() + theme.px(4), side, side)
            draw_framed(painter, frame, self._templates[cell])
            middle.setX((frame.right() + box.right()) / 2)
        roomy = box.height() > theme.px(44) and box.width() > theme.px(70)
        plain, bold = (theme.large, theme.large_bold) if roomy else (theme.small, theme.small_bold)
        wins = accuracy == best and list(self._accuracies.values()).count(best) == 1
        note = " · ".join([self.tr("best")] * wins + [self.tr("current")] * current)
        lift = theme.px(8) * bool(roomy and note)
        type_ = bold if accuracy == best else plain
        painter.text(middle.x(), middle.y() - lift, percent(accuracy), type_, colors.text, CENTRE)
        if lift:
            painter.text(middle.x(), middle.y() + lift, note, theme.small_bold, colors.text, CENTRE)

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
