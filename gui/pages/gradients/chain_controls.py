"""The controls under the chain rule: one layer or two, the stages and the step, and which example."""

from functools import partial

from PySide6.QtWidgets import QWidget

from losslab.core.analysis.gradients import chain_edits
from losslab.core.base import check
from losslab.core.base.files import Row
from losslab.core.scene import edits
from losslab.core.scene.kinds import LINEAR, NETWORK, ModelKind
from losslab.gui.kit.controls import button, caption, row, switch
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store


class LayerControls(Controls):
    """A topic can fold away its "example"."""

    key = "chain-layers"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.title.setText(self.tr("Model"))
        self.hint.hide()
        self.kinds = {kind: switch(worded(kind.title), partial(self._choose, kind), "") for kind in (LINEAR, NETWORK)}
        self.heading.insertLayout(1, row(*self.kinds.values(), spacing=4))
        self.heading.setSpacing(10)
        self.example, self._count = NumberField(self.tr("Example"), self._select), caption("")
        self.example.nudged.connect(self._select_next)
        self._example_part = QWidget()
        self._example_part.setLayout(row(caption(self.tr("Example")), self.example, self._count, None))
        self.body.setSpacing(4)
        self.body.addWidget(self._example_part)

    def _choose(self, kind: ModelKind, _: bool) -> None:
        if kind is not self.scene.kind:
            self.store.attempt(self.tr("the model"), partial(chain_edits.with_depth, two_layers=kind is NETWORK))
        self.refresh()

    def _select(self, position: float) -> None:
        example = check.whole("example", position, 1, len(self.scene.examples)) - 1
        self.store.select(partial(edits.select_example, example=example))

    def _select_next(self, by: int) -> None:
        self._select((self.scene.view.example + by) % len(self.scene.examples) + 1)

    def refresh(self) -> None:
        for kind, each in self.kinds.items():
            each.setChecked(kind is self.scene.kind)
        self._example_part.setHidden("example" in self.folded)
        self.example.show_number(str(self.scene.view.example + 1))
        self._count.setText(self.tr("of {count:,}").format(count=len(self.scene.examples)))

    def numbers(self) -> list[Row]:
        return [["hidden", self.scene.model.units], ["example", self.scene.view.example + 1]]


class StageControls(Controls):
    """A topic can fold away its "step-size"."""

    key = "chain-stages"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.setAccessibleName(self.tr("Stages"))
        self.title.hide()
        self.hint.hide()
        self.back = button(self.tr("‹ Stage"), partial(self._move, -1), tip=self.tr("Hide the latest stage"))
        tip = self.tr("Show the next stage. After the last, start again")
        self.on = button(self.tr("Stage ›"), partial(self._move, 1), tip=tip)
        tip = self.tr("Subtract the step size times these gradients: a step of descent on this example alone")
        self.step = button(self.tr("Take the step"), self._take_step, "primary", tip)
        for each in (self.back, self.on, self.step):
            self.tools.addWidget(each)
        change = self.setter(self.tr("the step size"), edits.set_optimizer, "step_size")
        self.step_size = self.wired(Setting(self.tr("Step size"), Scale(1e-7, 100), change))
        self.body.setSpacing(4)
        self.body.addWidget(self.step_size)

    def _move(self, by: int) -> None:
        self.store.select(partial(chain_edits.move_stage, by=by))

    def _take_step(self) -> None:
        self.store.attempt(self.tr("the step"), chain_edits.take_step)

    def refresh(self) -> None:
        self.back.setEnabled(self.scene.views.gradients.stage != 0)
        self.step_size.show_value(self.scene.optimizer.step_size)
        self.step_size.setHidden("step-size" in self.folded)

    def numbers(self) -> list[Row]:
        return [["steps", self.scene.run.steps], ["step_size", self.scene.optimizer.step_size]]
