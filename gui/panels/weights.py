"""The table of weights and biases, each over its gradient."""

from functools import partial

import numpy as np

from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, exact, fixed, rounded, short
from losslab.core.scene import edits, paste
from losslab.core.scene.scene import BIAS, Weight
from losslab.gui.kit.controls import button
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.sheet import Cell, Sheet, step_for
from losslab.gui.kit.theme import Colors
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.tables import ClassThings, FeatureThings, PicturedTablePanel, SceneSheet
from losslab.gui.panels.weight_templates import WeightTemplates
from losslab.gui.state.store import Store


class WeightsSheet(SceneSheet):
    column_width = 56
    paste_block = staticmethod(paste.paste_weights)

    def __init__(self, store: Store) -> None:
        super().__init__(store, ClassThings(store), FeatureThings(store))
        self._extra = [self.tr("bias")]
        self.show_gradients(True)

    def show_gradients(self, shown: bool) -> None:
        self._with_gradients, self.row_heights = shown, (38, 46) if shown else Sheet.row_heights

    def extra_columns(self) -> list[str]:
        return self._extra

    def weight(self, row: int, column: int) -> Weight:
        return Weight(row, column if column < self.store.scene.W.shape[1] else BIAS)

    def value(self, row: int, column: int) -> float:
        return self.store.scene.value(self.weight(row, column))

    def cell(self, row: int, column: int, colors: Colors) -> Cell:
        scene, weight = self.store.scene, self.weight(row, column)
        cell = Cell(short(scene.value(weight)), boxed=True)
        if self._with_gradients:
            cell.under = "?" if self.store.withholding else fixed(scene.gradient(weight))
        if weight == scene.view.weight:
            cell.outline, cell.fill = colors.accent, colors.wash
        elif scene.view.contour and weight == scene.view.second_weight:
            cell.outline = colors.accent
        return cell

    def cell_tip(self, row: int, column: int) -> str:
        scene, weight = self.store.scene, self.weight(row, column)
        value, gradient = (exact(rounded(each, 10)) for each in (scene.value(weight), scene.gradient(weight)))
        text = self.tr("{name} = {value}, with gradient {gradient}")
        return text.format(name=scene.name(weight), value=value, gradient="?" if self.store.withholding else gradient)

    def editable(self, row: int, column: int) -> bool:
        return True

    def step(self, row: int, column: int) -> float:
        scene = self.store.scene
        if self.weight(row, column).column == BIAS:
            return max(0.1, step_for(float(np.abs(scene.b).max())))
        unit = 1 / max(float(np.abs(scene.examples.x[:, column]).max()), 1e-3)  # moves a score by 1
        return step_for(max(float(np.abs(scene.W[row]).max()), min(unit, 1.0)))

    def set_value(self, row: int, column: int, value: float, nudge: bool = False) -> None:
        weight = self.weight(row, column)
        change = partial(edits.set_weight, weight=weight, value=value)
        self.store.edit(self.tr("the weight"), change, weight if nudge else None)

    def visit(self, row: int, column: int, with_shift: bool) -> None:
        second = with_shift and self.store.scene.view.contour
        self.store.select(partial(edits.select_weight, weight=self.weight(row, column), second=second))

    def table(self) -> list[Row]:
        result, rows = self.store.scene.result, super().table()
        slopes = np.column_stack([result.dW, result.db]).tolist()
        heading: Row = [self.tr("gradient"), *rows[0][1:]]
        return [*rows, [], heading, *([row[0], *slope] for row, slope in zip(rows[1:], slopes, strict=True))]


class WeightsPanel(PicturedTablePanel):
    """A topic can fold away its "scaling" and its "gradients"."""

    key = "weights"

    def __init__(self, store: Store) -> None:
        sheet = self.sheet = WeightsSheet(store)
        self.plotted = True  # whether anything on show is plotted along the selected weight
        self.templates = WeightTemplates(store)
        super().__init__(store, sheet.tr("Weights"), sheet, self.templates)
        self._factor = 2.0
        self._draws = 0
        self.factor = NumberField(self.tr("Factor"), self._set_factor, width=46)
        self.factor.setObjectName("small")
        self.factor.finished.connect(lambda by_enter: self._scale() if by_enter else None)
        self._set_factor(self._factor)
        self.scale = button(self.tr("Scale by"), self._scale, "small", self.tr("Multiply W and b by this factor"))
        self.tiny = button(self.tr("Tiny random"), self._shrink, "small")
        for tool in (self.scale, self.factor, self.tiny):
            tool.setProperty(SCREEN_ONLY, True)
            self.tools.addWidget(tool)

    def _set_factor(self, factor: float) -> None:
        self._factor = factor
        self.factor.show_number(brief(factor))

    def _scale(self) -> None:
        if self.factor.commit():
            self.store.attempt(self.tr("the scaling"), partial(edits.scale_weights, factor=self._factor))

    def _shrink(self) -> None:
        self._draws += 1
        rng = np.random.default_rng([self.scene.seed, self._draws])
        self.store.attempt(self.tr("the tiny weights"), partial(edits.tiny_weights, rng=rng))

    def selection(self) -> tuple[int, int | None]:
        row, column = self.scene.view.weight
        return row, self.scene.W.shape[1] if column == BIAS else column

    def subject(self) -> object:
        scene, view = self.scene, self.scene.view
        if "gradients" in self.folded and not self.pictured:  # the table then owes nothing to the examples' numbers
            shown: object = id(scene.W), id(scene.b), scene.classes, scene.examples.features, scene.objective.svm
        else:
            shown = self.numbers_and_names()
        return shown, view.weight, view.contour, view.second_weight, self.plotted

    def _sanity_values(self) -> str:
        svm = self.scene.objective.svm
        if svm.is_plain_svm and svm.margin == 1:
            return self.tr("With every score near zero, the SVM loss is C − 1 and the softmax loss ln C")
        at_zero = float(svm(np.zeros((1, len(self.scene.classes))), np.zeros(1, int))[0])
        text = self.tr("With every score near zero, the SVM loss is near {svm} and the softmax loss near ln C")
        return text.format(svm=brief(at_zero))

    def refresh(self) -> None:
        heights = self.sheet.row_heights
        self.sheet.show_gradients("gradients" not in self.folded)
        if heights != self.sheet.row_heights:
            self.grid.updateGeometry()
        super().refresh()
        self.tiny.setToolTip(self._sanity_values())
        for tool in (self.scale, self.factor, self.tiny):
            tool.setHidden("scaling" in self.folded)
        if self.pictured:
            self.templates.update()
            self.hint.say(self.tr("A template for each class. Click one to pick a weight."))
        elif not self.plotted:
            self.hint.say(self.tr("A row for each class. Type or drag a weight."))
        elif self.scene.view.contour:
            self.hint.say(self.tr("Click one to map it across, Shift+click one to map it up."))
        elif "gradients" in self.folded:
            self.hint.say(self.tr("A row for each class. Pick a weight to plot along it."))
        else:
            self.hint.say(self.tr("Under each weight is its gradient. Pick one to plot along it."))
