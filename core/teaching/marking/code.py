"""Marking a class's code, with the checker of one submission."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from losslab.core.base.messages import Message, Refusal
from losslab.core.data.dataset import Progress, unwatched
from losslab.core.teaching.checking import feedback
from losslab.core.teaching.checking.marking import FUNCTIONS
from losslab.core.teaching.checking.marks import STATUSES, Report
from losslab.core.teaching.checking.submission import SECONDS, Checker
from losslab.core.teaching.marking.gradebook import Gradebook, MarkOne, Mistake, Result, mark_all, not_checked_note
from losslab.core.teaching.marking.handin import SUFFIX
from losslab.core.teaching.marking.submissions import MARKABLE, Export

NOT_SANDBOXED = Message(
    "Students' code is not sandboxed. It runs as you, and can read, change or send anything that you can."
)
# If several files define a function, the first of these counts: a starter file that was left as it came does no harm.
_PRECEDENCE = ("wrong", "unstable", "right", "not checked", "stub")
LEAST_CLASS = 5  # submissions, before a function that nobody began is left out of the score
_UNNAMED = ("differs", "error", "shape", "returns")  # in two functions, these need not be the same mistake


def mark_code(export: Export, progress: Progress = unwatched, seconds: float = SECONDS, seed: int = 0) -> Gradebook:
    @contextmanager
    def marker(check_cancelled: Callable[[], None]) -> Iterator[MarkOne]:
        with Checker(seconds, seed, check_cancelled) as checker:
            yield lambda path: _result(checker.check(_as_code(path)))

    results = mark_all(export, marker, progress)
    defined = tuple(name for name in FUNCTIONS if any(name in result.statuses for result in results))
    unset = _begun_by_nobody(defined, results)
    return Gradebook(tuple(name for name in defined if name not in unset), results, tuple(export.ignored), unset)


def _begun_by_nobody(functions: tuple[str, ...], results: tuple[Result, ...]) -> tuple[str, ...]:
    """A handout may hold stubs for the next assignment. In a very small class they could be this one's."""
    marked = [result.statuses for result in results if result.statuses]
    stubs = (name for name in functions if all(each.get(name, "unfinished") == "unfinished" for each in marked))
    return tuple(stubs) if len(marked) >= LEAST_CLASS else ()


def _as_code(path: Path) -> Path:
    if not path.is_dir():
        if path.suffix.lower() == SUFFIX:
            raise Refusal("this holds a lesson's answers. Name the lesson, to mark it.")
        if path.suffix.lower() not in MARKABLE:
            raise Refusal("this is not a Python file, a notebook, a folder or a zip.")
        if not path.stat().st_size:
            raise Refusal("The file is empty.")
    return path


def _result(report: Report) -> Result:
    if not report.marks:
        raise Refusal("{cause}", cause=feedback.why_nothing(report))
    ranked = sorted(report.marks, key=lambda mark: _PRECEDENCE.index(mark.status), reverse=True)
    counted = {mark.function: mark for mark in ranked}
    marks = [counted[name] for name in FUNCTIONS if name in counted]
    notes = []
    if unchecked := [mark for mark in marks if mark.status == "not checked"]:
        notes += [not_checked_note(", ".join(mark.function for mark in unchecked)), *unchecked[0].remarks[:1]]
    if stopped := [mark for mark in marks if {"endless", "crash", "out-of-memory"} & set(mark.mistakes)]:
        names = ", ".join(mark.function for mark in stopped)
        notes.append(Message("{place}: {cause}", place=names, cause=stopped[0].remarks[0]))
    passed = {mark.function for mark in report.marks if mark.status == "right"}
    if mixed := [mark.function for mark in marks if mark.status != "right" and mark.function in passed]:
        notes.append(Message("Right in one file, but counted as wrong for another: {tasks}.", tasks=", ".join(mixed)))
    mistakes = (
        Mistake(
            (finding.key, mark.function) if finding.key.endswith(_UNNAMED) else finding.key,
            mark.function,
            finding.message,
        )
        for mark in marks
        for finding in mark.findings
        if finding.key and mark.status in ("wrong", "unstable")
    )
    statuses = {mark.function: "unfinished" if mark.status == "stub" else mark.status for mark in marks}
    right = [name for name, status in statuses.items() if status == "right"]
    lines = [(0, Message("{place}: {cause}", place=", ".join(right), cause=STATUSES["right"]))] if right else []
    lines += feedback.lines(replace(report, marks=tuple(mark for mark in report.marks if mark.function not in right)))
    return Result(dict(statuses), tuple(notes), tuple(mistakes), tuple(lines))
