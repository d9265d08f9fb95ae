"""A result that follows from the scene: computed in the frame when that is cheap, and otherwise on the worker."""

from collections.abc import Callable
from typing import Generic, TypeVar

from losslab.core.scene import Scene
from losslab.gui.worker import Task, Worker

Result = TypeVar("Result")


class Derived(Generic[Result]):
    """Depends on the weights, the examples, the objective and the seed. While the worker is at it, `value` is None."""

    def __init__(
        self, worker: Worker, lane: str, compute: Callable[[Scene], Result], ready: Callable[[], None]
    ) -> None:
        self._worker, self._lane, self._compute, self._ready = worker, lane, compute, ready
        self._basis: Scene | None = None
        self.value: Result | None = None

    def follow(self, scene: Scene, cheap: bool) -> None:
        old = self._basis
        same_numbers = old and old.W is scene.W and old.b is scene.b and old.examples is scene.examples
        if old and same_numbers and (old.objective, old.seed) == (scene.objective, scene.seed):
            return

        def job(task: Task) -> None:
            task.publish(self._compute(scene))

        self._basis = scene
        self._worker.cancel(self._lane)
        self._take(self._compute(scene) if cheap else None)
        if not cheap:
            self._worker.submit(self._lane, job, self._take)

    def _take(self, value: Result | None) -> None:
        self.value = value
        self._ready()
