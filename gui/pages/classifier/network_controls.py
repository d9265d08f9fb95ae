"""The sections that choose a network's points, and how it is trained."""

from functools import partial

from PySide6.QtWidgets import QMenu

from losslab.core.analysis.classifier import patterns
from losslab.core.base.files import Row
from losslab.core.data.generated import IN_A_PLANE, PATTERNS
from losslab.core.io import presets
from losslab.core.scene import edits, layers
from losslab.core.scene.scene import Scene
from losslab.core.training.descent import takes_minibatches
from losslab.gui.kit.controls import MenuButton, add_action, button, caption, row
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.words import worded
from losslab.gui.panels.hyperparameters import batch_title
from losslab.gui.panels.panel import Controls
from losslab.gui.state.store import Store

BATCHES = (0, 64, 32, 10, 1)


class PatternControls(Controls):
    """A topic can fold away the "draw", and the switch for the validation points with it."""

    key = "pattern"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.title.setText(self.tr("Data"))
        self.hint.hide()
        self.pattern = MenuButton("", self._fill_patterns, name=self.tr("Data"))
        change = self.setter(self.tr("the data"), patterns.redrawn, "noise")
        self.noise = self.wired(Setting(self.tr("Noise"), Scale(0, 0.5, 0.01), change))
        self.heading.insertWidget(1, self.pattern)
        self.heading.insertWidget(2, self.noise, 100)
        self.heading.setSpacing(8)
        self.again = button(self.tr("Draw new points"), self._draw_again, "small")
        tip = self.tr("Show the points that training never sees, as small marks")
        self.validation = self.view_switch("validation", self.tr("Validation points"), tip, "classifier")
        self.tools.removeWidget(self.validation)
        self.body.addLayout(row(None, self.again, self.validation, spacing=4))

    def _fill_patterns(self, menu: QMenu) -> None:
        for key in IN_A_PLANE:
            chosen = patterns.has_pattern(self.scene) and key == self.scene.views.classifier.pattern
            add_action(menu, worded(PATTERNS[key].title), partial(self._choose, key), chosen)

    def _choose(self, key: str) -> None:
        def change(scene: Scene) -> Scene:
            return presets.translated(patterns.with_pattern(scene, key), worded)

        self.store.attempt(self.tr("the data"), change)

    def _draw_again(self) -> None:
        self.store.attempt(self.tr("the data"), partial(patterns.redrawn, draw=self.scene.views.classifier.draw + 1))

    def refresh(self) -> None:
        scene, view = self.scene, self.scene.views.classifier
        generated, unfolded = patterns.has_pattern(scene), "draw" not in self.folded
        self.pattern.show_choice(worded(PATTERNS[view.pattern].title) if generated else self.tr("This scene's points"))
        self.noise.setVisible(generated)
        self.noise.show_value(view.noise)
        self.again.setVisible(generated and unfolded)
        self.validation.setVisible((generated or scene.data is not None) and unfolded)

    def numbers(self) -> list[Row]:
        view = self.scene.views.classifier
        return [["pattern", view.pattern], ["noise", view.noise], ["draw", view.draw]]


class TrainingControls(Controls):
    key = "training"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.title.setText(self.tr("Training"))
        self.hint.hide()
        self.batch = MenuButton("", self._fill_batches, name=self.tr("Batch"))
        self.seed = NumberField(self.tr("Seed"), self._set_seed, width=44)
        self.seed.setToolTip(self.tr("Start over from other random weights"))
        self.tools.addLayout(row(self.batch, caption(self.tr("Seed")), self.seed))

    def _set_batch(self, size: int) -> None:
        self.store.attempt(self.tr("the setting"), lambda scene: edits.set_optimizer(scene, batch=size))

    def _set_seed(self, seed: float) -> None:
        self.store.edit(self.tr("starting over"), lambda scene: layers.started(edits.set_seed(scene, seed)))

    def _fill_batches(self, menu: QMenu) -> None:
        for size in BATCHES:
            chosen = size == self.scene.optimizer.batch
            add_action(menu, batch_title(size), partial(self._set_batch, size), chosen)

    def refresh(self) -> None:
        optimizer = self.scene.optimizer
        in_batches = takes_minibatches(self.scene) and optimizer.uses_gradient
        self.batch.show_choice(batch_title(optimizer.batch if in_batches else 0))
        self.seed.show_number(str(self.scene.seed))

    def numbers(self) -> list[Row]:
        return [["batch", self.scene.optimizer.batch], ["seed", self.scene.seed]]
