"""The lessons that ship with the app."""

from functools import cache

from losslab import resources
from losslab.core.lessons import lessonfile
from losslab.core.lessons.lesson import Lesson
from losslab.core.opening import LESSON_SUFFIX


@cache
def course() -> tuple[Lesson, ...]:
    return tuple(map(lessonfile.load, sorted((resources.FOLDER / "lessons").glob("*" + LESSON_SUFFIX))))
