"""Which noise to try, how strongly, and for how long."""

from functools import partial

from losslab.core.analysis.regularization.noise import NOISES, experiment_of
from losslab.core.base.files import Row
from losslab.core.scene import edits
from losslab.core.scene.views.regularization import MOST_CHANCE
from losslab.gui.kit.controls import button, caption, row, switch
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.words import worded
from losslab.gui.pages.regularization.shared import set_page
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store


class NoiseControls(Controls):
    key = "noise"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.setAccessibleName(self.tr("Noise"))
        self.switches = {
            key: switch(worded(each.title), partial(self._choose, key), "") for key, each in NOISES.items()
        }
        self.strengths = {
            name: self.wired(Setting(title, scale, self.setter(self.tr("the noise"), set_page, name)))
            for name, title, scale in (
                ("drop_chance", self.tr("Chance of a drop"), Scale(0, MOST_CHANCE, 0.05)),
                ("norm_batch", self.tr("Batch size"), Scale(2, 100, 1)),
                ("skip_chance", self.tr("Chance of a skip"), Scale(0, MOST_CHANCE, 0.05)),
            )
        }
        self.title.hide()
        self.hint.hide()
        self.body.addLayout(row(*self.switches.values(), None))
        for setting in self.strengths.values():
            self.body.addWidget(setting)

    def _choose(self, key: str, _: bool) -> None:
        self.store.edit(self.tr("the noise"), partial(set_page, noise=key))
        self.refresh()  # a click on the chosen one changes nothing, and must leave it down

    def subject(self) -> object:
        return self.scene.views.regularization

    def refresh(self) -> None:
        view = self.scene.views.regularization
        for key, each in self.switches.items():
            each.setChecked(key == view.noise)
        for name, setting in self.strengths.items():
            setting.show_value(getattr(view, name))
            setting.setVisible(name == NOISES[view.noise].strength)

    def numbers(self) -> list[Row]:
        return [[name, getattr(self.scene.views.regularization, name)] for name in ("noise", *self.strengths)]


class NoiseRunControls(Controls):
    key = "noise-run"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.setAccessibleName(self.tr("Training"))
        change = self.setter(self.tr("the setting"), set_page, "noise_steps")
        self.steps = self.wired(Setting(self.tr("Steps"), Scale(100, 2000, 100), change))
        self.seed = NumberField(self.tr("Seed"), self.setter(self.tr("the seed"), edits.set_seed, "seed"))
        self.another = button(self.tr("Another seed"), self._reseed)
        self.another.setToolTip(self.tr("Train both again, with other first weights, batches and noise"))
        self.title.hide()
        self.hint.hide()
        self.body.addLayout(row(self.another, caption(self.tr("Seed")), self.seed, None))
        self.body.addWidget(self.steps)

    def _reseed(self) -> None:
        self.store.attempt(self.tr("the seed"), lambda scene: edits.set_seed(scene, scene.seed + 1))

    def subject(self) -> object:
        return experiment_of(self.scene)

    def refresh(self) -> None:
        self.steps.show_value(self.scene.views.regularization.noise_steps)
        self.seed.show_number(str(self.scene.seed))

    def numbers(self) -> list[Row]:
        return [["seed", self.scene.seed], ["noise_steps", self.scene.views.regularization.noise_steps]]
