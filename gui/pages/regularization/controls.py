"""The strip under the circle and the diamond."""

from functools import partial

from losslab.core.analysis.regularization.rivals import rivals_of
from losslab.core.analysis.regularization.strength import set_strength
from losslab.core.base.files import Row
from losslab.core.scene import edits
from losslab.core.scene.objective import PENALTIES
from losslab.gui.kit.controls import row, switch
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store

STAND_INS = {"elastic": "l1", "max_norm": "l2"}  # each takes the place of a plainer penalty


class StrengthControls(Controls):
    key = "strength"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.setAccessibleName(self.tr("Strength λ"))
        self.strength = self.wired(Setting(self.tr("Strength λ"), Scale(1e-3, 10), self._set_lambda))
        self.title.hide()
        self.hint.hide()
        self.body.addWidget(self.strength)

    def _set_lambda(self, value: float) -> None:
        self.store.edit(self.tr("the penalty"), partial(set_strength, value=value, name="lambda_"), "strength")

    def refresh(self) -> None:
        self.strength.show_value(rivals_of(self.scene.objective)[1].lambda_)

    def numbers(self) -> list[Row]:
        return [["lambda", rivals_of(self.scene.objective)[1].lambda_]]


class ShapeControls(Controls):
    key = "shapes"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.setAccessibleName(self.tr("Penalty"))
        self.switches = {key: switch(worded(PENALTIES[key].title), partial(self._flip, key), "") for key in STAND_INS}
        self.settings = {
            name: self.wired(
                Setting(title, scale, self.setter(self.tr("the setting"), edits.set_objective, name), label)
            )
            for name, title, scale, label in (
                ("beta", self.tr("L2 share β"), Scale(0, 5, 0.1), "β"),
                ("radius", self.tr("Radius"), Scale(0.01, 100), None),
            )
        }
        line = row(*self.switches.values())
        for setting in self.settings.values():
            line.addWidget(setting, 100)
        line.addStretch(1)
        self.title.hide()
        self.hint.hide()
        self.body.addLayout(line)

    def _flip(self, key: str, on: bool) -> None:
        self.store.attempt(self.tr("the penalty"), partial(edits.choose_penalty, penalty=key if on else STAND_INS[key]))

    def subject(self) -> object:
        objective = self.scene.objective
        return objective.penalty, objective.beta, objective.radius

    def refresh(self) -> None:
        objective = self.scene.objective
        for key, each in self.switches.items():
            each.setChecked(key == objective.penalty)
        for name, setting in self.settings.items():
            setting.show_value(getattr(objective, name))
            setting.setVisible(name in PENALTIES[objective.penalty].settings)

    def numbers(self) -> list[Row]:
        return [[name, getattr(self.scene.objective, name)] for name in ("penalty", *self.settings)]
