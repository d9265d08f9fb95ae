"""A result that follows its subject: the one way in which a panel gets slow work done."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Generic, TypeVar

from losslab.core.scene.scene import Scene
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Task, Worker

Result = TypeVar("Result")
CancelCheck = Callable[[], None]
Job = Callable[[CancelCheck], Result | Iterator[Result]]
_NOTHING = object()


def loss_inputs(scene: Scene) -> object:
    """Return all that the loss depends on, as a subject."""
    return scene.model, scene.examples, scene.objective


class Latest(Generic[Result]):
    """The result for the newest subject. Make one with the panel, and call `follow` in every refresh:

        self.map = Latest[LossMap]("map", store, worker, self._show)

        def refresh(self):
            scene = self.scene
            self.map.follow(loss_inputs(scene), partial(fine_map, scene), coarse=partial(coarse_map, scene))
            self._show()  # draws self.map.result, or "Solving…" if that is None

    The subject is all that the result depends on, usually a tuple. It is compared with `==`, so give an array's
    owner and not the array. While it stays equal, nothing is computed again. When it changes, the old job is
    cancelled and its result is dropped.

    The job is called as `job(check_cancelled)` on another thread, so it may use only frozen values. It returns
    a result, or yields ever better ones. Call `rest` when the panel is hidden.
    """

    def __init__(
        self,
        lane: str,
        store: Store,
        worker: Worker,
        show: Callable[[], object],
        *,
        on_end: Callable[[Exception | None], None] | None = None,
        delay: float = 0.0,
        pause_in_drags: bool = False,
    ) -> None:
        """`lane` is a name that nothing else uses. `show` is called for each result from the worker, never by `follow`.

        on_end: is told a job's error or None, as by `Session.reporting`. Without it, an error is raised.
        delay: the seconds for which a subject must hold still before its job begins.
        pause_in_drags: a job that has given one result stands still during a drag.
        """
        self._lane, self._store, self._worker, self._show = lane, store, worker, show
        self._on_end, self._delay, self._pause_in_drags = on_end, delay, pause_in_drags
        self._subject = _NOTHING
        self._due = False  # whether the subject's job has yet to be started
        self._next: Job[Result] | None = None  # waits for the job that was left to finish
        self.result: Result | None = None  # None while the first is awaited
        self.stale = False  # whether the result is of an earlier subject, which only `finish` allows

    @property
    def busy(self) -> bool:
        return self._worker.busy(self._lane)

    def follow(
        self,
        subject: object,
        job: Job[Result],
        *,
        cheap: bool = False,
        coarse: Callable[[], Result] | None = None,
        wait: bool | None = None,
        finish: bool = False,
    ) -> bool:
        """Bring the result up to date, and return whether the subject has changed.

        cheap: the job fits in a frame, so it is done here and now.
        coarse: gives a result here and now, which stands until the job's arrives. It is not used with `finish`.
        wait: the job is left for a later call. By default it waits while there is a drag or a run.
        finish: a job under way is left to finish, and the last result stays, marked `stale`. With `wait=False`,
            this suits a job of a few frames, which a drag would otherwise cancel every time.
        """
        if changed := subject != self._subject:
            if cheap or not finish:
                self.forget()
                self.result = coarse() if coarse and not cheap else None
            self._subject, self._due, self.stale = subject, True, finish and self.result is not None
        waiting = self._store.dragging or self._store.running if wait is None else wait
        self._next = None
        if self._due and cheap:
            self.stop()
            self.result, self.stale = deque(_results(job, lambda: None), maxlen=1).pop(), False
        elif self._due and not waiting:
            if self.busy:
                self._next = job
            else:
                self.start(job)
        return changed

    def start(self, job: Job[Result]) -> None:
        """Run the subject's job now, as a button would."""

        def work(task: Task) -> None:
            def check_cancelled() -> None:
                task.check_cancelled()
                while self._pause_in_drags and self._store.dragging and self.result is not None:
                    task.wait_until(time.monotonic() + 0.05)

            task.wait_until(time.monotonic() + self._delay)
            for result in _results(job, check_cancelled):
                task.publish(result)

        self._due, self._next = False, None
        self._worker.submit(self._lane, work, partial(self._take, self._subject), self._end)

    def stop(self) -> None:
        """Cancel the job and keep what it has given. It does not start again until the subject changes."""
        self._worker.cancel(self._lane)
        self._due, self._next = False, None

    def rest(self) -> None:
        """Cancel a job that is under way. The next `follow` starts it again."""
        if self.busy:
            self.stop()
            self._due = True

    def forget(self) -> None:
        """Cancel the job, and drop the subject and its result."""
        self.stop()
        self._subject, self.result, self.stale = _NOTHING, None, False

    def _take(self, subject: object, result: Result) -> None:
        self.result, self.stale = result, subject != self._subject
        self._show()

    def _end(self, error: Exception | None) -> None:
        if self._next:
            self.start(self._next)
        if self._on_end:
            self._on_end(error)
        elif error:
            raise error


def _results(job: Job[Result], check_cancelled: CancelCheck) -> Iterator[Result]:
    made = job(check_cancelled)
    return made if isinstance(made, Iterator) else iter([made])
