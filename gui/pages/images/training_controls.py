"""How to train, and the Train button."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from losslab.core.base import check
from losslab.core.base.files import Row
from losslab.core.data.dataset import Progress
from losslab.core.scene import edits, layers, recipes
from losslab.core.scene.scene import Scene
from losslab.core.training import fit
from losslab.core.training.descent import takes_minibatches
from losslab.gui.kit.controls import Button, MenuButton, add_action, button, caption, row, switch
from losslab.gui.kit.entry import NumberField, commit_typing
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.words import worded
from losslab.gui.panels.hyperparameters import HyperparameterControls, add_methods, batch_title
from losslab.gui.panels.panel import Controls
from losslab.gui.state.session import Session

BATCHES = (0, 256, 200, 128, 64, 32, 1)


class TrainButton(Button):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setObjectName("primary")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(self._train)

    def _train(self) -> None:
        commit_typing()
        if not self._session.store.running and fit.steps_left(self._session.store.scene) is None:
            self.start_over()
        self._session.runner.toggle()

    def start_over(self) -> None:
        self._session.runner.stop()
        self._session.store.attempt(self.tr("starting over"), layers.started)

    def refresh(self) -> None:
        store = self._session.store
        if store.running:
            self.setText(self.tr("Pause"))
        elif not store.scene.run.steps:
            self.setText(self.tr("▶ Train"))
        else:
            self.setText(self.tr("▶ Continue") if fit.steps_left(store.scene) else self.tr("▶ Train again"))


class TrainingControls(Controls):
    """A topic can fold away its "method", which leaves the step size, and the buttons that "train"."""

    key = "training"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store)
        self._session = session
        self.title.setText(self.tr("Training"))
        self.body.removeWidget(self.hint)
        self.heading.insertWidget(1, self.hint, 1000)
        self.heading.insertSpacing(1, 6)
        self.recipes = MenuButton(self.tr("Recipe"), self._fill_recipes, "small")
        self.tools.addWidget(self.recipes)
        self.method = MenuButton("", self._fill_methods, name=self.tr("Optimizer"))
        self.batch = MenuButton("", self._fill_batches, name=self.tr("Batch"))
        change = self.setter(self.tr("the step size"), edits.set_optimizer, "step_size")
        self.step_size = self.wired(Setting(self.tr("Step size"), Scale(1e-9, 100), change))
        self.iterations = NumberField(self.tr("Steps"), self._set_iterations, width=70)
        self.hyperparameters = HyperparameterControls(self.store)
        self.unfolder = self.hyperparameters.unfolder(self.refresh)
        tip = self.tr("Fit the step size and the number of steps to the data, the loss and the method")
        self.automatic = switch(self.tr("Automatic"), lambda on: self._set(automatic=on), "", tip)
        self.train = TrainButton(session)
        self.restart = button(
            self.tr("Start over"), self.train.start_over, tip=self.tr("Go back to tiny random weights")
        )
        buttons = row(self.train, self.restart)
        buttons.setStretch(0, 1)
        self.body.setSpacing(5)
        self._method, self._length, self._buttons = QWidget(), QWidget(), QWidget()
        self._method.setLayout(row(self.method, self.batch, None))
        self._length.setLayout(row(caption(self.tr("Steps")), self.iterations, None, self.unfolder, self.automatic))
        self._buttons.setLayout(buttons)
        for part in (self._method, self.step_size, self._length, self.hyperparameters, self._buttons):
            self.body.addWidget(part)

    def _set(self, **settings: object) -> None:
        self.store.attempt(self.tr("the setting"), lambda scene: edits.set_optimizer(scene, **settings))

    def _set_iterations(self, count: float) -> None:
        self._set(iterations=check.whole("steps", count, least=1))

    def _fill_methods(self, menu: QMenu) -> None:
        add_methods(menu, self.scene.optimizer, lambda method: self._set(method=method))

    def _fill_batches(self, menu: QMenu) -> None:
        for size in BATCHES:
            add_action(menu, batch_title(size), partial(self._set, batch=size), size == self.scene.optimizer.batch)

    def _fill_recipes(self, menu: QMenu) -> None:
        def usual(scene: Scene, progress: Progress) -> Scene:
            return recipes.first_scene(scene.as_dataset(), progress)

        def assignment(scene: Scene, progress: Progress) -> Scene:
            return recipes.assignment(scene.as_dataset(), scene.seed, progress)

        add_action(menu, self.tr("Default settings"), partial(self._session.prepare, usual))
        add_action(menu, self.tr("The assignment's SVM, for CIFAR-10"), partial(self._session.prepare, assignment))

    def refresh(self) -> None:
        scene, optimizer = self.scene, self.scene.optimizer
        self.method.show_choice(worded(optimizer.entry.title))
        in_batches = takes_minibatches(scene) and optimizer.uses_gradient
        self.batch.show_choice(batch_title(optimizer.batch if in_batches else 0))
        self.step_size.show_value(optimizer.step_size)
        self.iterations.show_number(str(optimizer.iterations))
        self.automatic.setChecked(optimizer.automatic)
        self.train.refresh()
        for part in (self.recipes, self._method, self._length):
            part.setHidden("method" in self.folded)
        self.hyperparameters.setVisible(self.unfolder.isChecked() and "method" not in self.folded)
        if self.unfolder.isChecked():
            self.hyperparameters.show_settings(optimizer)
        for part in (self._buttons, self.hint):
            part.setHidden("train" in self.folded)
        within_plan = optimizer.iterations >= max(scene.run.steps, 1)
        text = self.tr("Step {count} of {planned}") if within_plan else self.tr("Step {count}")
        self.hint.say(text.format(count=f"{scene.run.steps:,}", planned=f"{optimizer.iterations:,}"))

    def numbers(self) -> list[Row]:
        return [["steps", self.scene.run.steps], ["step_size", self.scene.optimizer.step_size]]
