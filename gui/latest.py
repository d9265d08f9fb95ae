"""A result that follows the scene: at once if that is quick, and otherwise from the worker."""

from collections.abc import Callable
from typing import Generic, TypeVar

from losslab.core.scene import Scene
from losslab.gui.store import Store
from losslab.gui.worker import Worker

Result = TypeVar("Result")


def same_loss(one: Scene, other: Scene) -> bool:
    """Return whether two scenes differ in nothing that the loss depends on."""
    return one.weights.same_as(other.weights) and one.examples is other.examples and one.objective == other.objective


class Latest(Generic[Result]):
    def __init__(
        self,
        lane: str,
        store: Store,
        worker: Worker,
        compute: Callable[[Scene, Callable[[], None]], Result],
        alike: Callable[[Scene, Scene], bool],
        show: Callable[[], None],
    ) -> None:
        """`alike` says whether two scenes have the same result, and `show` is called when that changes."""
        self._lane, self._store, self._worker = lane, store, worker
        self._compute, self._alike, self._show = compute, alike, show
        self._asked: Scene | None = None
        self.result: Result | None = None  # None while it is awaited: a stale one is never kept

    def follow(self, quick: bool = False, patient: bool = True) -> None:
        """A `patient` job waits until the weights come to rest, so that it takes no time from their frames."""
        scene = self._store.scene
        if self._asked is not None and self._alike(self._asked, scene):
            return
        self._worker.cancel(self._lane)
        self._asked, self.result = scene, None
        if quick:
            self.result = self._compute(scene, lambda: None)
        elif patient and (self._store.dragging or self._store.running):
            self._asked = None
        else:
            self._worker.submit(self._lane, lambda task: task.publish(self._compute(scene, task.pause)), self._take)
        self._show()

    def _take(self, result: Result) -> None:
        self.result = result
        self._show()
