"""The analytic gradient of the selected weight, built up example by example."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QResizeEvent

from losslab.core.analysis.gradients.buildup import build_up, penalty_slope
from losslab.core.analysis.gradients.differences import secant
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, fixed, short
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.sheet import HEADING, Cell, Heading, Sheet
from losslab.gui.kit.theme import Colors, theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.gradients.bars import Bars, Slope
from losslab.gui.pages.gradients.shared import NEARLY_ZERO, is_negligible, written
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store

TERM, COUNT, X, PRODUCT = 0, 1, 3, 4  # columns
MOST_SHARES = 8  # examples that get a bar each, where there is room
WIDEST_NAME = 110  # unscaled pixels, within a sentence


class BuildUpSheet(QObject, Sheet):
    row_heights = (22, 30)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.store = store
        self.rebuild()

    def rebuild(self) -> None:
        parts = self.parts = build_up(self.store.scene, self.store.scene.view.weight)
        self._columns = (*parts.reasons, parts.dscores, parts.x, parts.products)
        self._largest = [float(np.fmax.reduce(np.abs(each), initial=0)) for each in self._columns]

    @property
    def hinged(self) -> bool:
        return self.store.scene.objective.L.has_margin

    @property
    def smoothed(self) -> bool:
        return bool(self.store.scene.objective.L.target(np.zeros(1, int), 2).all())

    def shape(self) -> tuple[int, int]:
        return len(self.parts.x), PRODUCT + 1

    def row_heading(self, row: int) -> Heading:
        examples = self.store.scene.examples
        return Heading(examples.names[row], int(examples.y[row]))

    def column_heading(self, column: int) -> Heading:
        symbol, target = self.store.scene.objective.entry.reading.symbol, self.tr("one-hot")
        target = self.tr("target") if self.smoothed else target
        reasons = (self.tr("its term"), self.tr("violated")) if self.hinged else (symbol, target)
        return Heading((*reasons, "∂Lᵢ/∂s", "× x", self.tr("= product"))[column])

    def value(self, row: int, column: int) -> float | str:
        value = float(self._columns[column][row])
        return self.tr("right") if math.isnan(value) else value  # the right class has no term of its own

    def cell(self, row: int, column: int, colors: Colors) -> Cell:
        value = self.value(row, column)
        if isinstance(value, str):
            return Cell(value, color=colors.muted)
        if column == TERM and self.hinged and value >= 0:
            return Cell(fixed(value) if value else self.tr("kink"), underline=colors.alarm, dashed=not value)
        if is_negligible(value, self._largest[column]):
            return Cell(NEARLY_ZERO, color=colors.muted)
        writers: dict[int, Callable[[float], str]] = {COUNT: brief, X: short}
        return Cell(written(value, writers.get(column, fixed)), bold=column == PRODUCT)

    def footer(self, column: int, colors: Colors) -> Cell | None:
        if column == HEADING:
            return Cell(self.tr("weighted mean") if self.store.scene.objective.weights else self.tr("mean"))
        return Cell(written(self.parts.data), bold=True) if column == PRODUCT else None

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
        self.grid = self.wired(Grid(self.sheet, self.title.text(), least_rows=2, most_rows=24))
        self.bars = Bars()
        self.body.addWidget(self.grid, 100)
        self.body.addWidget(self.bars, 1)
        self._shown: Scene | None = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A table that fills the screen grows, and must leave the bars their share."""
        tall = self.height() > 0.85 * self.window().height()
        self.grid.setMaximumHeight(int(0.45 * self.height()) if tall else self.height())
        super().resizeEvent(event)

    def _rule(self) -> str:
        objective, theme, name = self.scene.objective, theme_of(self), self.scene.classes[self.scene.view.weight.row]
        text = worded(objective.entry.gradient_rule.given(name=theme.small.elided(name, theme.px(WIDEST_NAME))))
        if self.sheet.smoothed:
            text += " " + self.tr("Smoothing puts the target in one-hot's place.")
        if objective.weights:
            text += " " + self.tr("The class weights multiply the products.")
        if not objective.L.has_margin:
            return text
        hinge = objective.hinge
        if (share := hinge.share(len(self.scene.classes))) != 1:
            text += " " + self.tr("The mean divides by {count}.").format(count=round(1 / share))
        if hinge.include_correct and hinge.combine != "largest":
            text += " " + self.tr("The term of j = y is constant, and is not counted.")
        return text

    def refresh(self) -> None:
        scene, weight = self.scene, self.scene.view.weight
        if not (self._shown and _same_table(self._shown, scene)):
            self.sheet.rebuild()
            self.grid.refresh()
        self._shown, parts, examples = scene, self.sheet.parts, scene.examples
        self.hint.say(self._rule())
        slopes = [
            Slope(self.tr("analytic"), scene.gradient(weight)),
            Slope(self.tr("numerical"), secant(scene, weight).slope),
        ]
        if scene.objective.penalized:
            penalty = Slope(self.tr("+ penalty"), penalty_slope(scene, weight), start=parts.data)
            slopes = [Slope(self.tr("data loss"), parts.data), penalty, *slopes]
        shares: list[Slope] = []
        if len(examples) <= MOST_SHARES:
            products = scene.objective.L.weighted(parts.products, examples.y).tolist()
            for name, klass, product in zip(examples.names, examples.y.tolist(), products, strict=True):
                shares.append(Slope(name, product / len(examples), shares[-1].end if shares else 0.0, klass))
        self.bars.show_slopes(shares, slopes, hold=self.store.dragging)

    def numbers(self) -> list[Row]:
        return [*self.sheet.table(), [], *((each.name, each.value) for each in self.bars.slopes)]


def _same_table(one: Scene, other: Scene) -> bool:
    """The table is of the data loss, so the penalty has no say."""
    settings = [(scene.examples, scene.objective.L, scene.view) for scene in (one, other)]
    return settings[0] == settings[1] and one.model == other.model
