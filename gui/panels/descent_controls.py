"""Run, Step, Back and Reset, and the choice of optimizer."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene
from losslab.core.training.descent import takes_minibatches
from losslab.gui.kit.controls import MenuButton, add_action, button, caption, column, row
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.words import worded
from losslab.gui.panels.hyperparameters import HyperparameterControls, add_methods
from losslab.gui.panels.panel import Controls, Playable
from losslab.gui.state.runner import Runner
from losslab.gui.state.store import Store

STEPS_TO_DECAY_OVER = 200


def _set_schedule(scene: Scene, **settings: object) -> Scene:
    """A decay needs a run with an end, so an endless run gets one."""
    scene = edits.set_optimizer(scene, **settings)
    if "schedule" in settings and scene.optimizer.decays and not scene.optimizer.iterations:
        return edits.set_optimizer(scene, iterations=scene.run.steps + STEPS_TO_DECAY_OVER)
    return scene


class DescentControls(Controls):
    """A topic can fold away its "step-size", and with it the choice of optimizer."""

    key = "descent"

    def __init__(self, store: Store, runner: Runner) -> None:
        super().__init__(store)
        self._runner = runner
        self.title.setText(self.tr("Descend"))
        self.body.removeWidget(self.hint)
        self.heading.insertWidget(1, self.hint, 100)
        self.heading.setSpacing(10)
        self.method = MenuButton("", self._fill_methods, "small", self.tr("Optimizer"))
        self.tools.addWidget(self.method)
        self.hyperparameters = HyperparameterControls(store, _set_schedule)
        change = self.setter(self.tr("the setting"), edits.set_optimizer, "iterations")
        self.iterations = NumberField(self.tr("Steps"), change)
        length = row(caption(self.tr("Steps in a run (0 for no end)")), None, self.iterations)
        self._details, self._unfolded = QWidget(), False
        self._details.setLayout(column(self.hyperparameters, length, spacing=3))
        change = self.setter(self.tr("the step size"), edits.set_optimizer, "step_size")
        self.step_size = self.wired(Setting(self.tr("Step size"), Scale(1e-7, 100), change))
        self.run = button("", runner.toggle, "primary", self.tr("Follow the gradient downhill (Ctrl+R)"))
        self.step = button(self.tr("Step"), runner.step, tip=self.tr("Take one step (Ctrl+.)"))
        self.back = button(self.tr("Back"), runner.back, tip=self.tr("Go back one step (Ctrl+,)"))
        self.reset = button(self.tr("Reset"), runner.reset, tip=self.tr("Go back to where the descent began"))
        buttons = row(self.run, self.step, self.back, self.reset)
        for index in range(buttons.count()):
            buttons.setStretch(index, 1)
        self.body.setSpacing(4)
        self.body.addWidget(self._details)
        self.body.addWidget(self.step_size)
        self.body.addLayout(buttons)

    def _fill_methods(self, menu: QMenu) -> None:
        add_methods(menu, self.scene.optimizer, self._choose)
        menu.addSeparator()
        text = self.tr("Hyperparameters and schedule")
        add_action(menu, text, partial(self._unfold, not self._unfolded), self._unfolded)

    def _choose(self, method: str) -> None:
        self.store.attempt(self.tr("the setting"), partial(edits.set_optimizer, method=method))

    def _unfold(self, unfolded: bool) -> None:
        self._unfolded = unfolded
        self.refresh()

    def playable(self) -> Playable:
        return Playable(self.run.click, self._runner.stop, self.store.running and not self._runner.resting)

    def subject(self) -> object:
        scene, running = self.scene, (self.store.running, self._runner.resting)
        return scene.optimizer, scene.run.steps, bool(scene.run.trail), takes_minibatches(scene), running

    def refresh(self) -> None:
        scene, optimizer, folded = self.scene, self.scene.optimizer, "step-size" in self.folded
        self.method.show_choice(worded(optimizer.entry.title))
        self.step_size.show_value(optimizer.step_size)
        for part in (self.method, self.step_size):
            part.setHidden(folded)
        self._details.setHidden(folded or not self._unfolded)
        if self._unfolded:
            self.hyperparameters.show_settings(optimizer)
            self.iterations.show_number(str(optimizer.iterations))
        self.run.setText(self.tr("Pause") if self.store.running else self.tr("▶ Run"))
        self.back.setEnabled(bool(scene.run.trail))
        self.reset.setEnabled(bool(scene.run.trail))
        notes = [self.tr("step {count}").format(count=f"{scene.run.steps:,}")]
        share = optimizer.step_share(scene.run.steps) if optimizer.uses_gradient else 1
        if share < 1:
            warming = scene.run.steps < optimizer.warmup
            text = self.tr("size warmed up to {size}") if warming else self.tr("size decayed to {size}")
            notes.append(text.format(size=brief(optimizer.step_size * share, 2)))
        if self._runner.resting:
            notes.append(self.tr("at rest until you edit"))
        else:
            notes += [worded(optimizer.entry.title)] * (folded and optimizer.method != "sgd")
            notes += [self.tr("batches of {size}").format(size=optimizer.batch)] * (
                takes_minibatches(scene) and optimizer.uses_gradient and share == 1
            )
            if self._details.isHidden() and (decay := optimizer.hyperparameters.get("weight_decay")):
                notes.append(self.tr("weight decay {value}").format(value=brief(decay)))  # the loss does not show it
        self.hint.say(" · ".join(notes))

    def numbers(self) -> list[Row]:
        return [["steps", self.scene.run.steps], ["step_size", self.scene.optimizer.step_size]]
