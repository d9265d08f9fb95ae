"""Work that does not fit in a frame, done off the window's thread.

A job works on a frozen snapshot, so nothing needs a lock. Jobs run in named lanes. A newer job in a
lane cancels the older one, whose results are then never delivered.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, QTimer, Signal


class Cancelled(Exception):
    """Unwinds a job that nobody is waiting for any more."""


class Task:
    """A job's line to the window."""

    def __init__(self, lane: str, generation: int, notify: Callable[["Task"], None]) -> None:
        self.lane, self.generation = lane, generation
        self.cancelled = threading.Event()
        self.mailbox: deque[Any] = deque(maxlen=1)
        self._notify = notify

    def check_cancelled(self) -> None:
        """A cancelled job ends here."""
        if self.cancelled.is_set():
            raise Cancelled

    def wait_until(self, until: float) -> None:
        """Wait until a moment on the monotonic clock, unless the job is cancelled."""
        if self.cancelled.wait(max(0.0, until - time.monotonic())):
            raise Cancelled

    def publish(self, result: Any) -> None:
        """Hand over a result. If the window has not taken the last one yet, this replaces it."""
        self.check_cancelled()
        self.mailbox.append(result)
        self._notify(self)


class Worker(QObject):
    _published = Signal(object)
    _ended = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._generation = 0
        self._closed = False
        self._threads: dict[str, ThreadPoolExecutor] = {}
        self._writer = ThreadPoolExecutor(1, "losslab-writer")
        self._jobs: dict[str, tuple[Task, Callable[[Any], None], Callable[[Exception | None], None]]] = {}
        self._waiting: dict[str, Callable[[Task], object]] = {}
        self._starter = QTimer(self, singleShot=True)
        self._starter.timeout.connect(self._start_waiting)
        # Bound methods, not lambdas: those would run on the thread that emits.
        self._published.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        lane: str,
        job: Callable[[Task], object],
        on_result: Callable[[Any], None] = lambda result: None,
        on_end: Callable[[Exception | None], None] | None = None,
    ) -> None:
        """Run `job`. What it publishes goes to `on_result`, and its error or None to `on_end`."""
        if self._closed:
            return
        self.cancel(lane)
        self._generation += 1
        task = Task(lane, self._generation, self._published.emit)
        self._jobs[lane] = (task, on_result, on_end or _raise)
        self._waiting[lane] = job
        self._starter.start()

    def _start_waiting(self) -> None:
        """The frame that asked has been painted by now. Sharing the interpreter with a job would have slowed it."""
        while self._waiting:
            lane, job = self._waiting.popitem()
            if lane not in self._threads:
                self._threads[lane] = ThreadPoolExecutor(1, f"losslab-{lane}")
            self._threads[lane].submit(self._run, job, self._jobs[lane][0])

    def submit_uncancellable(self, job: Callable[[], object], on_end: Callable[[Exception | None], None]) -> None:
        """Run a job that nothing may cancel, such as writing a file. These go in turn, and closing waits for them."""
        self._generation += 1
        task = Task(f"uncancellable-{self._generation}", self._generation, self._published.emit)
        self._jobs[task.lane] = (task, lambda result: None, on_end)
        self._writer.submit(self._run, lambda _: job(), task)

    def busy(self, lane: str | None = None) -> bool:
        return bool(self._jobs) if lane is None else lane in self._jobs

    def wait(self, meanwhile: Callable[[], None] | None = None) -> None:
        """Deliver results until no job is left. The user is heard only if `meanwhile` is there to give up."""
        flags = QEventLoop.ProcessEventsFlag
        deaf = flags.AllEvents if meanwhile else flags.ExcludeUserInputEvents
        tick = QTimer(interval=10)  # on Windows, the loop would sleep on after the last job's report
        tick.start()
        while self.busy():
            QCoreApplication.processEvents(flags.WaitForMoreEvents | deaf)
            if meanwhile:
                meanwhile()

    def cancel(self, lane: str, wait: bool = False) -> None:
        self._waiting.pop(lane, None)
        if lane in self._jobs:
            self._jobs.pop(lane)[0].cancelled.set()
        if wait and lane in self._threads:
            self._threads.pop(lane).shutdown()

    def close(self) -> None:
        """Cancel everything, and join the threads."""
        self._closed = True
        self._waiting.clear()
        self._writer.shutdown()
        for lane in list(self._threads):
            self.cancel(lane, wait=True)

    def _run(self, job: Callable[[Task], object], task: Task) -> None:
        try:
            task.check_cancelled()
            with np.errstate(all="ignore"):
                job(task)
        except Cancelled:
            return
        except Exception as error:
            self._ended.emit(task, error)
        else:
            self._ended.emit(task, None)

    def _is_latest(self, task: Task) -> bool:
        return task.lane in self._jobs and self._jobs[task.lane][0].generation == task.generation

    def _deliver(self, task: Task) -> None:
        if self._is_latest(task) and task.mailbox:
            self._jobs[task.lane][1](task.mailbox.pop())

    def _finish(self, task: Task, error: Exception | None) -> None:
        if self._is_latest(task):
            self._jobs.pop(task.lane)[2](error)


def _raise(error: Exception | None) -> None:
    if error:
        raise error
