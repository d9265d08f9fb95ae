"""The lessons that ship with the app."""

from functools import cache
from pathlib import Path

from losslab import resources
from losslab.core.io.opening import LESSON_SUFFIX
from losslab.core.teaching.lessons import lessonfile
from losslab.core.teaching.lessons.lesson import Lesson


def _files() -> list[Path]:
    return sorted((resources.FOLDER / "lessons").glob("*" + LESSON_SUFFIX))


@cache
def course() -> tuple[Lesson, ...]:
    return tuple(map(lessonfile.load, _files()))


def course_lesson(name: str) -> Lesson | None:
    """Find a lesson by its number or by its file's name, as in 2, hinge or 02-hinge. A file wins over such a name."""
    if Path(name).exists():
        return None
    for index, file in enumerate(_files()):
        if name.lower() in (str(index + 1), file.stem, *file.stem.split("-", 1)):
            return course()[index]
    return None
