"""The marks of a class, whatever it was marked on."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from losslab.core.base.check import legible
from losslab.core.base.messages import Message, Refusal
from losslab.core.data.dataset import Progress
from losslab.core.teaching.marking.submissions import Export, Submission

Line = tuple[int, Message]  # after its depth of indentation
MarkOne = Callable[[Path], "Result"]
# Is given a function that raises once marking is cancelled. Each thread opens its own.
Marker = Callable[[Callable[[], None]], AbstractContextManager[MarkOne]]


class Mistake(NamedTuple):
    key: Hashable  # equal for the same mistake, whatever its numbers
    task: str
    message: Message


@dataclass(frozen=True)
class Result:
    statuses: dict[str, str] = field(default_factory=dict)  # by task: a function's name, or a step's number
    notes: tuple[Message, ...] = ()  # what the instructor should look at
    mistakes: tuple[Mistake, ...] = ()
    feedback: tuple[Line, ...] = ()
    student: str = ""
    submission: str = ""

    def count(self, status: str) -> int:
        return list(self.statuses.values()).count(status)


class CommonMistake(NamedTuple):
    students: int
    tasks: list[str]
    example: Message  # what one of them was told


@dataclass(frozen=True)
class Gradebook:
    tasks: tuple[str, ...]
    results: tuple[Result, ...]
    ignored: tuple[str, ...]
    not_begun: tuple[str, ...] = ()  # by anyone, and so not among the tasks

    def score(self, result: Result) -> float:
        return result.count("right") / len(self.tasks) if self.tasks else 0.0

    def status(self, result: Result, task: str) -> str:
        return result.statuses.get(task, "missing" if result.statuses else "not checked")

    def having(self, result: Result, status: str) -> list[str]:
        return [task for task in self.tasks if self.status(result, task) == status]

    def commonest_mistakes(self) -> list[CommonMistake]:
        """A student who makes one mistake in several functions counts once."""
        counts = Counter(key for result in self.results for key in dict.fromkeys(m.key for m in result.mistakes))
        alike: dict[Hashable, list[Mistake]] = {}
        for mistake in (each for result in self.results for each in result.mistakes):
            alike.setdefault(mistake.key, []).append(mistake)
        return [
            CommonMistake(count, list(dict.fromkeys(each.task for each in alike[key])), alike[key][0].message)
            for key, count in counts.most_common()
        ]

    def summary(self) -> Iterator[Message]:
        marked = [result for result in self.results if result.statuses]
        yield Message("Marked: {count} of {total}.", count=len(marked), total=len(self.results))
        if marked:
            yield Message("Their mean score is {mean:.2f}.", mean=sum(map(self.score, marked)) / len(marked))
        if noted := sum(bool(result.notes) for result in self.results):
            yield Message("Rows with a note to read: {count}.", count=noted)
        if self.not_begun:
            yield Message("Not counted, since nobody began them: {names}.", names=", ".join(self.not_begun))
        if self.ignored:
            yield Message("Ignored, as no student's work: {names}.", names=", ".join(self.ignored))


def mark_all(export: Export, marker: Marker, progress: Progress) -> tuple[Result, ...]:
    """Mark on every core. Whatever goes wrong with one submission goes into its result."""
    waiting, results = list(reversed(export.submissions)), dict[Submission, Result]()
    cancelled = threading.Event()

    def check_cancelled() -> None:
        if cancelled.is_set():
            raise CancelledError

    def work() -> None:
        with marker(check_cancelled) as mark:
            for submission in iter(take, None):
                result = _result_of(submission, mark)
                results[submission] = replace(
                    result, submission=submission.name, student=result.student or submission.student
                )

    def take() -> Submission | None:
        check_cancelled()
        try:
            return waiting.pop()
        except IndexError:
            return None

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with ThreadPoolExecutor(cores, "losslab-marking") as pool:
        try:
            threads = [pool.submit(work) for _ in range(cores)]
            while wait(threads, timeout=0.05).not_done:
                progress(len(results) / len(export.submissions))
        finally:
            cancelled.set()
    for thread in threads:
        thread.result()
    return tuple(results[submission] for submission in export.submissions)


def _result_of(submission: Submission, mark: MarkOne) -> Result:
    try:
        with submission.opened() as path:
            return mark(path)
    except CancelledError:
        raise
    except Refusal as refusal:
        is_placed = isinstance(refusal.values.get("place"), Path)  # the row names it, without the instructor's folders
        cause = refusal.values["cause"] if is_placed else Message(refusal.template, **refusal.values)
    except OSError as error:
        cause = legible(error.strerror or str(error))
    except Exception as error:
        cause = Message("LossLab failed on it ({kind}).", kind=type(error).__name__)
    return Result(notes=(Message("Not marked, so 0: {cause}", cause=cause),))


def not_checked_note(tasks: str) -> Message:
    return Message("Could not be checked, and so earned nothing: {tasks}.", tasks=tasks)
