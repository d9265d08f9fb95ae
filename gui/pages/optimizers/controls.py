"""The settings of the race, and the slider that goes back through it."""

from losslab.core.analysis.optimizers.racers import minibatch_size
from losslab.core.base import check
from losslab.core.base.files import Row
from losslab.core.scene import edits, layers
from losslab.gui.kit.controls import button, caption, row
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.pages.optimizers.controller import RaceController
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store


class RaceControls(Controls):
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
        self.body.addLayout(
            row(caption(self.tr("Steps")), self.steps, caption(self.tr("Seed")), self.seed, None, self.start)
        )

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
            scene.views.race.steps,
            scene.seed,
            scene.data,
            scene.raw_examples,
            controller.needs_asking,
            controller.busy,
        )

    def refresh(self) -> None:
        scene = self.scene
        self.step_size.show_value(scene.optimizer.step_size)
        self.steps.show_number(str(scene.views.race.steps))
        self.seed.show_number(str(scene.seed))
        self.start.setVisible(self._controller.needs_asking)
        self.start.setText(self.tr("Stop") if self._controller.busy else self.tr("▶ Race"))
        text = self.tr("All start from the weights now, and minibatches hold {size}.").format(
            size=minibatch_size(scene)
        )
        self.hint.say(text + " " + self.tr("Each step size is scaled to suit its method.") if scene.data else text)

    def numbers(self) -> list[Row]:
        return [["steps", self.scene.views.race.steps], ["step_size", self.scene.optimizer.step_size]]


class Scrubber(Controls):
    key = "moment"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.title.setText(self.tr("Go back in time"))
        self.hint.hide()
        self.moment = self.wired(Setting(self.tr("At step"), Scale(0, 50, 1), self._go_to))
        self.body.addWidget(self.moment)

    def _go_to(self, step: float) -> None:
        moment = check.number("step", step, 0, self.scene.views.race.steps) / self.scene.views.race.steps
        self.store.select(lambda scene: edits.set_view(scene, "race", moment=moment))

    def subject(self) -> object:
        return self.scene.views.race

    def refresh(self) -> None:
        view = self.scene.views.race
        self.moment.rescale(Scale(0, view.steps, 1))
        self.moment.show_value(round(view.moment * view.steps))

    def numbers(self) -> list[Row]:
        return [["moment", self.scene.views.race.moment]]
