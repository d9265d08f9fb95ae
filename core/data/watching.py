"""Reporting progress, and letting whoever watches it cancel."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from losslab.core.data.dataset import Progress

Result = TypeVar("Result")

SMALLEST_STEP = 0.005
LONGEST_SILENCE = 0.03  # seconds


class _Cancelled(BaseException):
    """Carries the watcher's exception past the handlers that turn a bad file into a refusal."""


@contextmanager
def watched_by(progress: Progress) -> Iterator[Progress]:
    """Give a progress that is cheap to call often and never goes back. What `progress` raises comes out as it is."""
    told, told_at = -1.0, 0.0

    def tell(share: float) -> None:
        nonlocal told, told_at
        if share < min(told + SMALLEST_STEP, 1) and time.monotonic() < told_at + LONGEST_SILENCE:
            return
        told, told_at = min(max(told, share), 1.0), time.monotonic()
        try:
            progress(told)
        except Exception as reason:
            raise _Cancelled(reason) from None

    try:
        yield tell
    except _Cancelled as cancelled:
        raise cancelled.args[0] from None


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Return the progress of one stage, which takes the whole from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))


def patiently(work: Callable[[], Result], progress: Progress) -> Result:
    """Make one long library call on a thread of its own, so that the wait can still be cancelled."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        progress(0)
        thread.join(LONGEST_SILENCE)
    return outcome.result()
