"""How the weights on screen are doing, worked out once for all the panels."""

from PySide6.QtCore import QObject, Signal

from losslab.core.scene.scene import Record, Scene
from losslab.core.training import metrics
from losslab.core.training.metrics import Metrics
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Task, Worker

LANE = "test"


class MetricsController(QObject):
    tested = Signal()
    marks: Metrics  # on the validation split, or on the training split if there is none
    history: tuple[Record, ...]  # ending with the weights now

    def __init__(self, store: Store, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self._store, self._worker = store, worker
        self._marked: Scene | None = None
        self._training: Metrics | None = None
        self._test_asked = False
        self.test: Metrics | None = None  # only while the weights hold still

    def refresh(self) -> None:
        store, scene, old = self._store, self._store.scene, self._marked
        assert scene.data
        self.validating = len(scene.data.parts.validation) > 0
        if not (old and old.model == scene.model and old.data is scene.data):
            self._worker.cancel(LANE)
            self._marked, self._training, self.test, self._test_asked = scene, None, None, False
            self.marks = metrics.metrics_of(scene, "validation" if self.validating else "train", watched=True)
        self.history = scene.run.history
        if not (store.running and scene.run.history):  # the weights or the loss may have been edited since
            self._training = self._training or metrics.metrics_of(scene, "train", watched=True)
            now = metrics.record_of(
                scene.objective, scene.step, self._training, self.marks if self.validating else None
            )
            self.history = (*(each for each in scene.run.history if each.step < now.step), now)
        if not (self._test_asked or store.running or store.dragging):
            self._test_asked = True

            def score(task: Task) -> None:
                task.publish(metrics.metrics_of(scene, "test"))

            self._worker.submit(LANE, score, self._take_test)

    def _take_test(self, marks: Metrics) -> None:
        self.test = marks
        self.tested.emit()
