"""Planting a bug and guessing it, from the check's menu or from the list of suspects."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from losslab.core.analysis.gradients.audit import beside_kink
from losslab.core.analysis.gradients.bugs import plant, plant_secret
from losslab.core.scene.scene import Scene
from losslab.core.scene.views.gradients import BUGS
from losslab.gui.kit.controls import add_action
from losslab.gui.kit.words import worded
from losslab.gui.state.store import Store


class Guessing(QObject):
    guessed = Signal()

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store, self._draws = store, 0
        self._guess: tuple[Scene, str] | None = None

    @property
    def last_guess(self) -> str | None:
        """The guess that was made on the scene as it now is."""
        return self._guess[1] if self._guess and self._guess[0] is self._store.scene else None

    def plant(self, bug: str) -> None:
        self._store.attempt(self.tr("the planted bug"), partial(plant, bug=bug))

    def plant_secret(self) -> None:
        self._draws += 1
        rng = np.random.default_rng([self._store.scene.seed, self._draws])
        self._store.attempt(self.tr("the planted bug"), partial(plant_secret, rng=rng))

    def reveal(self) -> None:
        self.plant(self._store.scene.views.gradients.bug)

    def guess(self, bug: str) -> None:
        if bug == self._store.scene.views.gradients.bug:
            self._store.attempt(self.tr("the guess"), partial(plant, bug=bug))
        self._guess = (self._store.scene, bug)
        self.guessed.emit()

    def move_to_kink(self) -> None:
        self._store.attempt(self.tr("the weight"), beside_kink)

    def fill_menu(self, menu: QMenu) -> None:
        view = self._store.scene.views.gradients
        if view.secret:
            for bug in list(BUGS)[1:]:
                add_action(menu, worded(BUGS[bug]), partial(self.guess, bug))
            menu.addSeparator()
            add_action(menu, self.tr("Show the answer"), self.reveal)
            return
        for bug, title in BUGS.items():
            add_action(menu, worded(title), partial(self.plant, bug), bug == view.bug)
        menu.addSeparator()
        add_action(menu, self.tr("A secret one, for me to find"), self.plant_secret)
