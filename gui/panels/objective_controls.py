"""The controls for the loss and the penalty."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from losslab.core.analysis.classifier.rivals import rival_objective
from losslab.core.base.files import Row
from losslab.core.scene import edits
from losslab.core.scene.objective import BALANCED, LOSSES, PENALTIES
from losslab.core.scene.scene import Scene
from losslab.gui.kit.controls import MenuButton, add_action, caption, column, row, switch
from losslab.gui.kit.formula_field import FormulaField
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.words import worded
from losslab.gui.panels.class_weights import ClassWeightsSheet
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store

MAIN_LOSSES = ("svm", "softmax")
FIRST_SMOOTHING = 0.1


class ObjectiveControls(Controls):
    """A topic can fold away its "loss", "margin" or "penalty". A formula, smoothing and weights show when used."""

    key = "loss"

    def __init__(self, store: Store, beside_svm: bool = False) -> None:
        """`beside_svm` is for a page that also shows the SVM, and so needs its margin under any loss."""
        super().__init__(store)
        self.beside_svm = beside_svm
        self.for_rivals = False  # whether the page shows the best SVM and softmax, which both take an L2 penalty
        self.title.setText(self.tr("Loss"))
        self.losses = {key: switch(worded(LOSSES[key].title), partial(self._choose, key), "") for key in MAIN_LOSSES}
        self.variants = MenuButton("", self._fill_variants, name=self.tr("Loss"))
        self.variants.setCheckable(True)
        self.variants.menu().aboutToHide.connect(self._show_loss)
        for each in (*self.losses.values(), self.variants):
            self.tools.addWidget(each)
        self.penalty = MenuButton("", self._fill_penalties, name=self.tr("Penalty"))
        self.margin = self._setting("margin", self.tr("Margin Δ"), Scale(0, 5, 0.1))
        self.strength = self._setting("lambda_", self.tr("Strength λ"), Scale(1e-5, 100), "λ")
        self.beta = self._setting("beta", self.tr("L2 share β"), Scale(0, 5, 0.1))
        self.radius = self._setting("radius", self.tr("Radius"), Scale(0.01, 100))
        self.smoothing = self._setting("smoothing", self.tr("Smoothing"), Scale(0.01, 0.5, 0.01))
        self.formula = FormulaField(self.tr("The loss's formula in the margin m"), self._type_formula, "f(m) =")
        self.formula.line.setToolTip(self.tr("m is the right score minus a wrong one. Each wrong class adds f(m)."))
        store.jumped.connect(self.formula.line.discard)  # refused text was meant for the scene that is going
        self.weights = self.wired(Grid(ClassWeightsSheet(store), self.tr("Class weights"), least_rows=1))
        self.body.setSpacing(4)
        self.body.insertWidget(1, self.formula)
        for part in (self.margin, self.smoothing, self.weights):
            self.body.addWidget(part)
        penalty_row = row(caption(self.tr("Penalty")), self.penalty, self.strength, self.radius, spacing=8)
        penalty_row.addStretch()
        for stretched in (self.strength, self.radius):
            penalty_row.setStretchFactor(stretched, 1)
        self._penalty_part = QWidget()
        self._penalty_part.setLayout(column(penalty_row, self.beta))
        self.body.addWidget(self._penalty_part)
        self._shown: object = None

    def _setting(self, name: str, title: str, scale: Scale, label: str | None = None) -> Setting:
        change = self.setter(self.tr("the setting"), self._with, name)
        return self.wired(Setting(title, scale, change, label))

    def _with(self, scene: Scene, **settings: float) -> Scene:
        penalty = "l2" if self.for_rivals and "lambda_" in settings else scene.objective.penalty
        return edits.set_objective(scene, penalty=penalty, **settings)

    def _choose(self, loss: str, _: bool = True) -> None:
        if loss != self.scene.objective.loss:
            self.store.attempt(self.tr("the choice of loss"), partial(edits.choose_loss, loss=loss))
        self._show_loss()

    def _type_formula(self, text: str) -> None:
        if text != self.scene.objective.formula:
            self.store.edit(self.tr("the formula"), partial(edits.set_objective, formula=text), "formula", patient=True)

    def _set(self, **settings: object) -> None:
        self.store.attempt(self.tr("the choice of loss"), lambda scene: edits.set_objective(scene, **settings))

    def _what_ifs(self) -> dict[str, str]:
        return {
            "include_correct": self.tr("What if j = y is included?"),
            "mean_over_classes": self.tr("What if the sum is a mean?"),
        }

    def _fill_variants(self, menu: QMenu) -> None:
        objective = self.scene.objective
        for key, choice in LOSSES.items():
            if key not in MAIN_LOSSES:
                add_action(menu, worded(choice.title), partial(self._choose, key), key == objective.loss)
        menu.addSeparator()
        for name, text in self._what_ifs().items():
            add_action(
                menu,
                text,
                partial(self._set, **{name: not getattr(objective, name)}),
                getattr(objective, name),
            )
        menu.addSeparator()
        smoothed, balanced = self._smoothed(), objective.class_weights == BALANCED
        listed, each = bool(objective.weights) and not balanced, objective.weights or [1.0] * len(self.scene.classes)
        for text, on, settings in (
            (
                self.tr("Label smoothing"),
                smoothed,
                {"loss": "softmax", "smoothing": 0.0 if smoothed else FIRST_SMOOTHING},
            ),
            (self.tr("Balanced class weights"), balanced, {"class_weights": None if balanced else BALANCED}),
            (self.tr("A weight for each class"), listed, {"class_weights": None if listed else each}),
        ):
            add_action(menu, text, partial(self._set, **settings), on)

    def _smoothed(self) -> bool:
        objective = self.scene.objective
        return "smoothing" in objective.entry.settings and objective.smoothing > 0

    def _fill_penalties(self, menu: QMenu) -> None:
        for key, choice in PENALTIES.items():
            choose = partial(self.store.attempt, self.tr("the penalty"), partial(edits.choose_penalty, penalty=key))
            add_action(menu, worded(choice.title), choose, key == self.scene.objective.penalty)

    def _show_loss(self) -> None:
        loss = self.scene.objective.loss
        for key, each in self.losses.items():
            each.setChecked(key == loss)
        self.variants.setChecked(loss not in MAIN_LOSSES)
        self.variants.show_choice(self.tr("Variants") if loss in MAIN_LOSSES else worded(LOSSES[loss].title))

    def refresh(self) -> None:
        objective = rival_objective(self.scene.objective, "svm") if self.for_rivals else self.scene.objective
        if (
            shown := (
                objective,
                self.scene.objective,
                self.scene.classes,
                self.beside_svm,
                self.for_rivals,
                self.folded,
            )
        ) == self._shown:
            return
        self._shown = shown
        for choice in (self.title, *self.losses.values(), self.variants):
            choice.setHidden(self.for_rivals or bool({"loss", "loss-choice"} & set(self.folded)))
        self._penalty_part.setHidden("penalty" in self.folded)
        self.penalty.setDisabled(self.for_rivals)
        self._show_loss()
        self.penalty.show_choice(worded(PENALTIES[objective.penalty].title))
        used = PENALTIES[objective.penalty].settings
        for setting, value, wanted in (
            (self.margin, objective.margin, self.beside_svm or "margin" in LOSSES[objective.loss].settings),
            (self.smoothing, objective.smoothing, self._smoothed()),
            (self.strength, objective.lambda_, objective.uses_lambda),
            (self.beta, objective.beta, "beta" in used),
            (self.radius, objective.radius, "radius" in used),
        ):
            setting.show_value(value)
            setting.setVisible(wanted and not (setting is self.margin and "margin" in self.folded))
        self.formula.setVisible("formula" in objective.entry.settings)
        self.formula.show_formula(objective.formula)
        self.weights.setVisible(bool(objective.weights))
        if objective.weights:
            self.weights.refresh()
        notes = [
            self.tr("j = y is included.") * objective.include_correct,
            self.tr("Hinges are averaged, not summed.") * objective.mean_over_classes,
        ]
        what_if = self.tr("What if: {notes}").format(notes=" ".join(notes).strip()) * any(notes)
        self.hint.setVisible(bool(what_if or objective.flaw))
        flaw = objective.flaw  # the field above may show other text, which was refused
        self.hint.say(f"f(m) = {objective.formula}: {worded(flaw)}" if flaw else what_if, strong=True)

    def numbers(self) -> list[Row]:
        result = self.scene.result
        return [["data_loss", result.data_loss], ["penalty", result.penalty], ["total", result.total]]
