"""The analytic gradient of the selected weight, built up example by example."""

import math
from collections.abc import Callable

from PySide6.QtCore import QObject, QRectF

from losslab.core import edits
from losslab.core.files import Row
from losslab.core.gradients.buildup import BuildUp, build_up
from losslab.core.gradients.differences import secant
from losslab.core.losses import Hinge
from losslab.core.numerals import brief, fixed, short
from losslab.core.scene import Scene
from losslab.gui.gradients.shared import written
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.ink import RIGHT, Ink
from losslab.gui.kit.look import Colors, look_of
from losslab.gui.kit.sheet import HEADING, Cell, Heading, Sheet
from losslab.gui.kit.spoken import listed, told
from losslab.gui.latest import same_loss
from losslab.gui.panel import Panel
from losslab.gui.store import Store

TERM, COUNT, BY_SCORE, X, PRODUCT = range(5)


class BuildUpSheet(QObject, Sheet):
    row_heights = (22, 30)
    column_width = 44
    parts: BuildUp

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.store = store
        self.parts = build_up(store.scene, store.scene.view.weight)

    @property
    def hinged(self) -> bool:
        return isinstance(self.store.scene.objective.L, Hinge)

    def shape(self) -> tuple[int, int]:
        return len(self.parts.x), PRODUCT + 1

    def row_heading(self, row: int) -> Heading:
        examples = self.store.scene.examples
        return Heading(examples.names[row], int(examples.y[row]))

    def column_heading(self, column: int) -> Heading:
        reasons = (self.tr("its term"), self.tr("violated")) if self.hinged else ("p", self.tr("one-hot"))
        return Heading((*reasons, "∂Lᵢ/∂s", "× x", self.tr("= product"))[column])

    def value(self, row: int, column: int) -> float | str:
        parts = self.parts
        value = float((*parts.reasons, parts.by_score, parts.x, parts.products)[column][row])
        return self.tr("right") if math.isnan(value) else value  # the right class has no term of its own

    def cell(self, row: int, column: int, colors: Colors) -> Cell:
        value = self.value(row, column)
        if isinstance(value, str):
            return Cell(value, color=colors.muted)
        if column == TERM and self.hinged and value >= 0:
            return Cell(fixed(value) if value else self.tr("kink"), underline=colors.alarm, dashed=not value)
        writers: dict[int, Callable[[float], str]] = {COUNT: brief, X: short}
        return Cell(written(value, writers.get(column, fixed)), bold=column == PRODUCT)

    def footer(self, column: int, colors: Colors) -> Cell | None:
        if column == HEADING:
            return Cell(self.tr("mean"))
        return Cell(written(self.parts.data, fixed), bold=True) if column == PRODUCT else None

    def selected_row(self) -> int:
        return self.store.scene.view.example

    def visit(self, row: int, column: int, with_shift: bool) -> None:
        self.store.select(lambda scene: edits.select_example(scene, row))


class AnalyticPanel(Panel):
    key = "analytic"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Analytic: example by example"))
        self.sheet = BuildUpSheet(store)
        self.grid = self.wired(Grid(self.sheet, self.title.text(), least_rows=2, most_rows=6))
        self.bars = Canvas(self._draw_bars)
        self.bars.guide.describe = lambda: listed(told(name, written(value)) for name, value in self._slopes)
        self.body.addWidget(self.grid, 100)
        self.body.addWidget(self.bars, 1)
        self._shown: Scene | None = None
        self._slopes: list[tuple[str, float]] = []
        self._reach = (0.0, 0.0)

    def _rule(self) -> str:
        loss = self.scene.objective.loss
        rules = {
            "svm": self.tr("s is the “{name}” score: +1 if it violates; if right, −1 per violation."),
            "squared_hinge": self.tr("s is the “{name}” score: 2 × its violation; if right, −2 × all of them."),
            "structured": self.tr("s is the “{name}” score: +1 if it violates most; if right, −1 for any."),
            "one_vs_all": self.tr("s is the “{name}” score: +1 if it violates, or −1 if it does and is right."),
            "softmax": self.tr("s is the “{name}” score, and ∂Lᵢ/∂s is its p minus one-hot."),
        }
        text = rules.get(loss, self.tr("s is the “{name}” score."))
        hinge = self.scene.objective.L
        if isinstance(hinge, Hinge) and (share := hinge.share(len(self.scene.classes))) != 1:
            text += " " + self.tr("The mean divides by {count}.").format(count=round(1 / share))
        return text.format(name=self.scene.classes[self.scene.view.weight.row])

    def refresh(self) -> None:
        scene, shown, weight = self.scene, self._shown, self.scene.view.weight
        if not (shown and same_loss(shown, scene) and shown.view == scene.view):
            self.sheet.parts = build_up(scene, weight)
            self.hint.say(self._rule())
            self.grid.refresh()
        self._shown, parts = scene, self.sheet.parts
        summands = [
            (self.tr("data loss"), parts.data),
            (self.tr("+ penalty"), parts.penalty),
        ] * scene.objective.penalized
        totals = [(self.tr("analytic"), scene.gradient(weight)), (self.tr("numerical"), secant(scene, weight).slope)]
        self._slopes = summands + totals
        if not self.store.dragging:
            sizes = [0.0, *(value for _, value in self._slopes if math.isfinite(value))]
            self._reach = (1.3 * min(sizes), 1.3 * max(sizes))
        self.bars.setMinimumHeight(look_of(self).px(16) * len(self._slopes) + 4)
        self.bars.update()

    def _draw_bars(self, ink: Ink) -> None:
        look, colors, (low, high) = ink.look, ink.colors, self._reach
        pitch = min(ink.bounds.height() / len(self._slopes), look.px(34))
        top = (ink.bounds.height() - pitch * len(self._slopes)) / 2
        left, width = look.px(164), ink.bounds.width() - look.px(172)

        def x_of(value: float) -> float:
            return left + width * ((min(max(value, low), high) - low) / (high - low) if 0 < high - low < 1e308 else 0.5)

        tints = [colors.muted] * (len(self._slopes) - 2) + [colors.text, colors.accent]
        for index, ((name, value), color) in enumerate(zip(self._slopes, tints, strict=True)):
            y, text = top + (index + 0.5) * pitch, written(value)
            ink.text(look.px(4), y, name, look.body, color)
            ink.text(left - look.px(10), y, text, look.bold.fitted(text, look.px(76)), color, RIGHT)
            if math.isfinite(value):
                bar = QRectF(x_of(0), y - 0.27 * pitch, x_of(value) - x_of(0), 0.54 * pitch)
                ink.box(bar.normalized(), color, radius=2)
        ink.line(x_of(0), top, x_of(0), top + pitch * len(self._slopes), colors.muted)

    def numbers(self) -> list[Row]:
        return [*self.sheet.table(), [], *self._slopes]
