"""How the weights on screen are doing, worked out once for all the panels."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from losslab.core.base.arrays import Floats
from losslab.core.scene.scene import Record, Scene
from losslab.core.training import metrics
from losslab.core.training.metrics import Metrics
from losslab.core.training.search import losses_of_draws
from losslab.gui.panels.panel import Panel
from losslab.gui.state.latest import Latest
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker

MOST_UNASKED = 10_000  # steps in each run of a comparison that starts by itself
MOST_DRAWS = 2_000  # of a random search, for each to have a dot


def starts_unasked(panel: Panel) -> bool:
    """Return whether a panel that compares many runs should begin now. It does so only as its topic's main picture."""
    scene, store = panel.scene, panel.store
    possible = scene.data and len(scene.data.parts.validation) and scene.optimizer.iterations <= MOST_UNASKED
    possible = possible and not scene.kind.slow_scores
    return bool(possible) and panel.leading and not (store.dragging or store.running)


def adopted(trained: Scene, scene: Scene) -> Scene:
    """Take a model with the settings that trained it, and keep the names and views that have been edited since."""
    return replace(trained, classes=scene.classes, title=scene.title, views=replace(scene.views, shared=trained.view))


class MetricsController(QObject):
    tested = Signal()
    marks: Metrics  # on the validation split, or on the training split if there is none
    history: tuple[Record, ...]  # ending with the weights now

    def __init__(self, store: Store, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self._training: Metrics | None = None
        self._test = Latest[Metrics]("test", store, worker, self.tested.emit)
        self._marks = Latest[Metrics]("marks", store, worker, self.tested.emit)
        self.draws = Latest[Floats]("draws", store, worker, self.tested.emit)
        self._marked: object = None  # the data that the marks are of

    @property
    def test(self) -> Metrics | None:
        """Known only while the weights hold still."""
        return self._test.result

    def refresh(self) -> None:
        store, scene = self._store, self._store.scene
        assert scene.data
        self.validating = len(scene.data.parts.validation) > 0
        if self._test.follow((scene.model, scene.data), lambda _: metrics.metrics_of(scene, "test")):
            self._training = None
        self._follow_marks()
        self._follow_draws()
        self.history = scene.run.history
        if not (store.running and scene.run.history):  # the weights or the loss may have been edited since
            self._training = self._training or metrics.metrics_of(scene, "train", watched=True)
            now = metrics.record_of(
                scene.objective, scene.step, self._training, self.marks if self.validating else None
            )
            self.history = (*(each for each in scene.run.history if each.step < now.step), now)

    def _follow_draws(self) -> None:
        scene = self._store.scene
        data, optimizer = scene.data, scene.optimizer
        afresh = not (optimizer.uses_gradient or optimizer.entry.is_local)
        if data and afresh and scene.model.is_linear and optimizer.iterations <= MOST_DRAWS:
            self.draws.follow(
                (data, scene.objective, optimizer, scene.seed),
                lambda check_cancelled: losses_of_draws(scene, data.batch(data.watched.train), check_cancelled),
                wait=self._store.dragging,
            )
        else:
            self.draws.forget()

    def _follow_marks(self) -> None:
        """While a slow model runs, they are found on the worker, for each new point of the learning curves."""
        scene, part = self._store.scene, "validation" if self.validating else "train"
        lag = scene.kind.slow_scores and self._store.running and self._marked is scene.data
        subject = scene.run.history[-1:] if lag else scene.model, scene.data
        job = partial(metrics.metrics_of, scene, part, watched=True)
        self._marks.follow(subject, lambda _: job(), cheap=not lag, wait=False, finish=True)
        self.marks, self._marked = self._marks.result or self.marks, scene.data
