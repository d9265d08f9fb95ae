"""The lessons that ship with the app."""

from functools import cache

from losslab import resources
from losslab.core.io.opening import LESSON_SUFFIX
from losslab.core.teaching.lessons import lessonfile
from losslab.core.teaching.lessons.lesson import Lesson


@cache
def course() -> tuple[Lesson, ...]:
    return tuple(map(lessonfile.load, sorted((resources.FOLDER / "lessons").glob("*" + LESSON_SUFFIX))))
