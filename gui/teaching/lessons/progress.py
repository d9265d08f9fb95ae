"""How far the user has got in each lesson, and what they answered. It is kept by the ids of lessons and steps."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from losslab.core.base.jsonfile import Document
from losslab.core.teaching.lessons.former import carried_over, former_key
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.core.teaching.marking.handin import version_of
from losslab.gui.state.places import settings


class Progress(NamedTuple):
    at: int = 0
    done: frozenset[int] = frozenset()  # steps read, questions answered and challenges met
    finished: bool = False  # which it stays, even if the lesson gains steps


def _read(name: str) -> Document:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(str(settings().value(f"progress/{name}", ""))), dict):
            return record
    return {}


def _record(lesson: Lesson) -> Document:
    record = _read(f"steps/{lesson.key}")
    if isinstance(record.get("done"), list):
        return record
    return carried_over(lesson, str(settings().value(f"progress/{former_key(lesson)}", "")))


def progress_in(lesson: Lesson) -> Progress:
    record, keys = _record(lesson), lesson.step_keys
    done = frozenset(index for index, key in enumerate(keys) if key in record["done"])
    at = keys.index(record["at"]) if record.get("at") in keys else 0
    return Progress(at, done, bool(record.get("finished")) or len(done) == len(keys))


def remember(lesson: Lesson, at: int, done: bool) -> None:
    record, keys = _record(lesson), lesson.step_keys
    steps = record["done"] + [keys[at]] * (done and keys[at] not in record["done"])
    finished = bool(record.get("finished")) or all(key in steps for key in keys)
    settings().setValue(
        f"progress/steps/{lesson.key}", json.dumps({"at": keys[at], "done": steps, "finished": finished})
    )
    settings().setValue("progress/latest", lesson.key)


def work_in(lesson: Lesson) -> Document:
    """Return, by the key of each step, its first "guess" and "verdict", or the "changes" that solved it.

    Work on a step that has since been changed is left out, so that the step can be answered afresh.
    """
    kept = _read(f"work/{lesson.key}")
    return {
        key: work
        for key, step in zip(lesson.step_keys, lesson.steps, strict=True)
        if isinstance(work := kept.get(key), dict) and work.pop("version", None) == version_of(step)
    }


def keep_work(lesson: Lesson, at: int, **work: Any) -> None:
    """Only the first counts: a second answer is given by someone who has seen the right one."""
    if (key := lesson.step_keys[at]) not in work_in(lesson):
        kept, work = _read(f"work/{lesson.key}"), work | {"version": version_of(lesson.steps[at])}
        settings().setValue(f"progress/work/{lesson.key}", json.dumps(kept | {key: work}))


def is_finished(lesson: Lesson) -> bool:
    return progress_in(lesson).finished


def next_to_take(lessons: tuple[Lesson, ...]) -> Lesson | None:
    """Return the first unfinished lesson, counting on from the one that was open last."""
    latest = settings().value("progress/latest")
    start = next((index for index, each in enumerate(lessons) if latest in (each.key, former_key(each))), 0)
    return next((lesson for lesson in (*lessons[start:], *lessons[:start]) if not is_finished(lesson)), None)


def forget_progress() -> None:
    settings().remove("progress")
