"""The steps of other lessons, offered for copying."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from losslab.core.base.messages import Message, Refusal, concerning
from losslab.core.data.dataset import Progress
from losslab.core.io.opening import LESSON_SUFFIX
from losslab.core.teaching.lessons import lessonfile, packing
from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.lessons.draft import Draft, words_in
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.gui.kit.controls import add_action
from losslab.gui.kit.words import worded
from losslab.gui.state import dialogs
from losslab.gui.state.language import spoken_language
from losslab.gui.state.places import data_folder
from losslab.gui.state.progress_tasks import ProgressTask
from losslab.gui.teaching.lessons.keeping import own_lessons
from losslab.gui.teaching.lessons.measure_menu import add_submenu


def read_lesson(path: Path) -> Lesson:
    lesson = lessonfile.load(path)
    with concerning(path):
        return packing.unpacked(lesson, data_folder() / "data")


def numbered(titles: list[object], language: str) -> list[str]:
    untitled = worded(Message("Untitled"))
    return [f"{number}. {words_in(title, language) or untitled}" for number, title in enumerate(titles, 1)]


class Sources(QMenu):
    """As a menu of its own, it lists the steps of a file that has just been read."""

    def __init__(self, button: QWidget, reading: ProgressTask, copy: Callable[[Draft], None]) -> None:
        super().__init__(button)
        self._button, self._reading, self._copy = button, reading, copy

    def offer(self, menu: QMenu) -> None:
        add_submenu(menu, self.tr("Copy from the course"), partial(self._fill_lessons, list(course())))
        if own_lessons():
            add_submenu(menu, self.tr("Copy from a lesson of yours"), self._fill_own)
        add_action(menu, self.tr("Copy from a file…"), self._choose_file)

    def _fill_own(self, menu: QMenu) -> None:
        lessons = []
        for path in own_lessons():
            with suppress(Refusal):  # choosing it among the lessons says what is wrong
                lessons.append(lessonfile.load(path))
        self._fill_lessons(lessons, menu)

    def _fill_lessons(self, lessons: list[Lesson], menu: QMenu) -> None:
        titles = numbered([lesson.document.get("title") for lesson in lessons], spoken_language())
        for title, lesson in zip(titles, lessons, strict=True):
            add_submenu(menu, title, partial(self._fill_steps, lesson))

    def _fill_steps(self, lesson: Lesson, menu: QMenu) -> None:
        draft = Draft.of(lesson)
        add_action(menu, self.tr("All its steps"), partial(self._copy, draft))
        menu.addSeparator()
        for index, title in enumerate(numbered([step.get("title") for step in draft.steps], spoken_language())):
            add_action(menu, title, partial(self._copy, draft.only(index)))

    def _choose_file(self) -> None:
        def read(path: Path, _: Progress) -> Lesson:
            return read_lesson(path)

        def offer_steps(lesson: Lesson) -> None:
            self.clear()
            self._fill_steps(lesson, self)
            self.popup(self._button.mapToGlobal(self._button.rect().bottomLeft()))

        if path := dialogs.ask_to_open(self._button, self.tr("Open"), f"{self.tr('Lessons')} (*{LESSON_SUFFIX})"):
            self._reading.run(self.tr("Reading {name}").format(name=path.name), partial(read, path), offer_steps)
