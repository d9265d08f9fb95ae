"""The settings of the race, and who runs in it."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from losslab.core.analysis.optimizers.racers import MINIBATCH, RACERS, minibatch_size, race_settings, racers_of
from losslab.core.base.files import Row
from losslab.core.scene import edits, layers
from losslab.gui.kit.controls import button, caption, column, row, switch
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.optimizers.controller import RaceController
from losslab.gui.pages.optimizers.marks import color_of
from losslab.gui.panels.hyperparameters import HyperparameterControls
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store


class RaceControls(Controls):
    """A topic can fold away its "setup": the number of steps, the seed and starting over."""

    key = "race"

    def __init__(self, store: Store, controller: RaceController) -> None:
        super().__init__(store)
        self._controller = controller
        self.title.setText(self.tr("Race"))
        tip = self.tr("Go back to tiny random weights")
        self.restart = button(self.tr("Start over"), self._start_over, "small", tip)
        self.tools.addWidget(self.restart)
        change = self.setter(self.tr("the step size"), edits.set_optimizer, "step_size")
        self.step_size = self.wired(Setting(self.tr("Step size"), Scale(1e-7, 100), change))
        self.steps = NumberField(self.tr("Steps"), self._set_steps, width=50)
        self.seed = NumberField(self.tr("Seed"), self._set_seed, width=44)
        self.start = button("", controller.toggle, "primary")
        self.body.setSpacing(4)
        self.body.addWidget(self.step_size)
        self.hyperparameters = HyperparameterControls(store, partial(edits.set_view, section="race"))
        self.unfolder = self.hyperparameters.unfolder(self.refresh, "small")
        self.tools.insertWidget(0, self.unfolder)
        self._setup = QWidget()
        self._setup.setLayout(row(caption(self.tr("Steps")), self.steps, caption(self.tr("Seed")), self.seed))
        self.body.addLayout(row(self._setup, None, self.start))
        self.body.addWidget(self.hyperparameters)

    def _start_over(self) -> None:
        self.store.attempt(self.tr("starting over"), layers.started)

    def _set_steps(self, steps: float) -> None:
        self.store.edit(self.tr("the setting"), lambda scene: edits.set_view(scene, "race", steps=steps))

    def _set_seed(self, seed: float) -> None:
        self.store.edit(self.tr("the seed"), lambda scene: edits.set_seed(scene, seed))

    def subject(self) -> object:
        scene, controller = self.scene, self._controller
        return (
            scene.optimizer,
            race_settings(scene),
            scene.views.race.racers,
            scene.seed,
            scene.data,
            scene.raw_examples,
            controller.needs_asking,
            controller.busy,
        )

    def refresh(self) -> None:
        scene = self.scene
        for part in (self._setup, self.restart):
            part.setHidden("setup" in self.folded)
        self.hyperparameters.setVisible(self.unfolder.isChecked())
        if self.unfolder.isChecked():
            methods = [racer.method for racer in racers_of(scene).values()]
            self.hyperparameters.show_settings(race_settings(scene), methods)
        self.step_size.show_value(scene.optimizer.step_size)
        self.steps.show_number(str(scene.views.race.steps))
        self.seed.show_number(str(scene.seed))
        self.start.setVisible(self._controller.needs_asking)
        self.start.setText(self.tr("Stop") if self._controller.busy else self.tr("▶ Race"))
        self.hint.say(" ".join(self._conditions()))

    def _conditions(self) -> Iterator[str]:
        yield self.tr("All start from the weights now.")
        sampling = [racer for racer in racers_of(self.scene).values() if racer.batch == MINIBATCH]
        if sampling:
            names = self.tr(", ").join(worded(racer.title) for racer in sampling)
            yield self.tr("Batches of {size}: {names}.").format(size=minibatch_size(self.scene), names=names)
        if self.scene.data:
            yield self.tr("Each step size is scaled to suit its method.")

    def numbers(self) -> list[Row]:
        return [["steps", self.scene.views.race.steps], ["step_size", self.scene.optimizer.step_size]]


class RacerChoice(Controls):
    key = "racers"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.title.setText(self.tr("Who races"))
        self.hint.hide()
        self.switches = {key: switch(worded(racer.title), partial(self._flip, key)) for key, racer in RACERS.items()}
        each = list(self.switches.values())
        rows = each[:3], each[3:6], each[6:]  # the last have short names
        self.body.addLayout(column(*(row(*some, spacing=4) for some in rows)))

    def _flip(self, key: str, on: bool) -> None:
        racing = racers_of(self.scene)
        if chosen := [each for each in RACERS if (on if each == key else each in racing)]:
            self.store.attempt(self.tr("the racers"), partial(edits.set_view, section="race", racers=chosen))
        else:
            self.switches[key].setChecked(True)  # the last racer stays

    def subject(self) -> object:
        return self.scene.views.race.racers

    def refresh(self) -> None:
        colors, racing = theme_of(self).colors, racers_of(self.scene)
        for key, each in self.switches.items():
            each.setChecked(key in racing)
            color = color_of(key, colors).name()
            each.setStyleSheet(f"QPushButton:checked {{ background: {color}; border-color: {color}; }}")

    def numbers(self) -> list[Row]:
        return [[key] for key in racers_of(self.scene)]
