"""How far the user has got in each lesson."""

from typing import NamedTuple

from losslab.core.teaching.lessons.lesson import Lesson
from losslab.gui.state.places import settings


class Progress(NamedTuple):
    at: int = 0
    done: frozenset[int] = frozenset()  # steps read, questions answered and challenges met


def progress_in(lesson: Lesson) -> Progress:
    words = str(settings().value(f"progress/{lesson.key}", "")).split()
    numbers = [int(word) for word in words if word.isdecimal() and len(word) < 9]
    steps = range(len(lesson.steps))
    return Progress(numbers[0] if numbers and numbers[0] in steps else 0, frozenset(numbers[1:]) & set(steps))


def remember(lesson: Lesson, at: int, done: bool) -> None:
    steps = sorted(progress_in(lesson).done | ({at} if done else set()))
    settings().setValue(f"progress/{lesson.key}", " ".join(map(str, [at, *steps])))
    settings().setValue("progress/latest", lesson.key)


def is_finished(lesson: Lesson) -> bool:
    return len(progress_in(lesson).done) == len(lesson.steps)


def next_to_take(lessons: tuple[Lesson, ...]) -> Lesson | None:
    """Return the first unfinished lesson, counting on from the one that was open last."""
    keys = [lesson.key for lesson in lessons]
    latest = settings().value("progress/latest")
    start = keys.index(str(latest)) if latest in keys else 0
    return next((lesson for lesson in (*lessons[start:], *lessons[:start]) if not is_finished(lesson)), None)


def forget_progress() -> None:
    settings().remove("progress")
