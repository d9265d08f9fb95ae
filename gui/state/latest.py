"""Results that follow the scene from the worker. A stale one is never kept."""

import time
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from losslab.core.scene.scene import Scene
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Task, Worker

Result = TypeVar("Result")
CancelCheck = Callable[[], None]
Job = Callable[[CancelCheck], Iterable[Result]]


def same_loss(one: Scene, other: Scene) -> bool:
    """Return whether two scenes differ in nothing that the loss depends on."""
    return one.model == other.model and one.examples is other.examples and one.objective == other.objective


class Refined(Generic[Result]):
    """Ever better results of a job. They are dropped as soon as their subject changes."""

    def __init__(
        self, lane: str, store: Store, worker: Worker, show: Callable[[], None], gives_way: bool = False
    ) -> None:
        """`show` is called as each arrives. A job that `gives_way` stands still during a drag, once it has one."""
        self._lane, self._store, self._worker, self._show, self._gives_way = lane, store, worker, show, gives_way
        self._subject: object = None
        self._asked = False
        self.result: Result | None = None  # None while the first is awaited

    def pursue(self, subject: object, job: Job[Result], patient: bool) -> None:
        """A `patient` job waits for a drag or a run to end, so that it takes no time from their frames."""
        if subject is not self._subject and subject != self._subject:
            self._forget(subject)
        if not (self._asked or (patient and (self._store.dragging or self._store.running))):
            self._start(job)

    def rest(self) -> None:
        """Stop any work that is under way. It starts again when it is next pursued."""
        if self._worker.busy(self._lane):
            self._worker.cancel(self._lane)
            self._asked = False

    def _forget(self, subject: object) -> None:
        self._worker.cancel(self._lane)
        self._subject, self._asked, self.result = subject, False, None

    def _start(self, job: Job[Result]) -> None:
        def work(task: Task) -> None:
            def check_cancelled() -> None:
                task.check_cancelled()
                while self._gives_way and self._store.dragging and self.result is not None:
                    task.wait_until(time.monotonic() + 0.05)

            for result in job(check_cancelled):
                task.publish(result)

        self._asked = True
        self._worker.submit(self._lane, work, self._take)

    def _take(self, result: Result) -> None:
        self.result = result
        self._show()


class Latest(Refined[Result]):
    """One result for each scene: at once if that is quick, and otherwise from the worker."""

    def __init__(
        self,
        lane: str,
        store: Store,
        worker: Worker,
        compute: Callable[[Scene, CancelCheck], Result],
        alike: Callable[[Scene, Scene], bool],
        show: Callable[[], None],
    ) -> None:
        """`alike` says whether two scenes have the same result, and `show` is called when that changes."""
        super().__init__(lane, store, worker, show)
        self._compute, self._alike = compute, alike

    def follow(self, quick: bool = False, patient: bool = True) -> None:
        scene = self._store.scene
        if self._asked and isinstance(self._subject, Scene) and self._alike(self._subject, scene):
            return
        self._forget(scene)
        if quick:
            self._asked, self.result = True, self._compute(scene, lambda: None)
        else:
            self.pursue(scene, lambda check_cancelled: [self._compute(scene, check_cancelled)], patient)
        self._show()
