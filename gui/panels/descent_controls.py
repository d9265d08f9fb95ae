"""Run, Step, Back and Reset."""

from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.scene import edits
from losslab.core.scene.optimizer_settings import METHODS
from losslab.core.training.descent import takes_minibatches
from losslab.gui.kit.controls import button, row
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Controls
from losslab.gui.state.runner import Runner
from losslab.gui.state.store import Store


class DescentControls(Controls):
    """A topic can fold away its "step-size"."""

    key = "descent"

    def __init__(self, store: Store, runner: Runner) -> None:
        super().__init__(store)
        self._runner = runner
        self.title.setText(self.tr("Descend"))
        self.body.removeWidget(self.hint)
        self.heading.insertWidget(1, self.hint, 100)
        self.heading.setSpacing(10)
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
        self.body.addWidget(self.step_size)
        self.body.addLayout(buttons)

    def refresh(self) -> None:
        scene = self.scene
        self.step_size.show_value(scene.optimizer.step_size)
        self.step_size.setHidden("step-size" in self.folded)
        self.run.setText(self.tr("Pause") if self.store.running else self.tr("▶ Run"))
        self.back.setEnabled(bool(scene.run.trail))
        self.reset.setEnabled(bool(scene.run.trail))
        notes = [self.tr("step {count}").format(count=f"{scene.run.steps:,}")]
        if (slowing := scene.optimizer.step_share(scene.run.steps)) < 1:
            notes.append(self.tr("size decayed to {size}").format(size=brief(scene.optimizer.step_size * slowing, 2)))
        if self._runner.resting:
            notes.append(self.tr("at rest until you edit"))
        else:
            notes += [worded(METHODS[scene.optimizer.method].title)] * (scene.optimizer.method != "sgd")
            notes += [self.tr("batches of {size}").format(size=scene.optimizer.batch)] * (
                takes_minibatches(scene) and slowing == 1
            )
        self.hint.say(" · ".join(notes))

    def numbers(self) -> list[Row]:
        return [["steps", self.scene.run.steps], ["step_size", self.scene.optimizer.step_size]]
