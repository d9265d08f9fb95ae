"""The list of lessons: the course, the user's own, and those that were opened from files."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem, QWidget

from losslab.core.base.messages import Refusal
from losslab.core.io.opening import is_lesson_file
from losslab.core.teaching.lessons import lessonfile
from losslab.core.teaching.lessons.course import course
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.controls import add_action, button, caption, column, more_button, row
from losslab.gui.kit.theme import theme_of
from losslab.gui.state.filing import recent_files
from losslab.gui.state.language import spoken_language
from losslab.gui.state.opener import Opener
from losslab.gui.teaching.lessons.keeping import own_lessons
from losslab.gui.teaching.lessons.progress import forget_progress, is_finished, next_to_take, progress_in
from losslab.gui.teaching.lessons.tutor import Tutor


class Contents(QWidget):
    def __init__(
        self,
        tutor: Tutor,
        opener: Opener,
        edit: Callable[[Path | None], None],
        practise: Callable[[], None],
        close: Callable[[], None],
    ) -> None:
        super().__init__()
        self._tutor, self._opener, self._edit = tutor, opener, edit
        self.resume = button("", self._resume, "primary")
        self.list = QTreeWidget(columnCount=3)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setAllColumnsShowFocus(True)
        self.list.setObjectName("contents")
        self.list.setAccessibleName(self.tr("Lessons"))
        self.list.header().setStretchLastSection(False)
        self.list.header().setMinimumSectionSize(1)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.list.itemClicked.connect(self._take)
        self.list.itemActivated.connect(self._take)
        self._acts: list[Callable[[], None]] = []
        self.more = more_button(self._fill_menu)
        self.dismiss = button("×", close, "quiet")
        self.dismiss.setAccessibleName(self.tr("Close the lessons"))
        self.practise = button(self.tr("Practise problems"), practise)
        self.write = button(self.tr("Write a lesson"), partial(edit, None))
        heading = row(caption(self.tr("Lessons"), "brand"), None, self.more, self.dismiss)
        hint = Note(self.tr("Your own scene is kept, and comes back when you leave a lesson."))
        self.setLayout(column(heading, hint, self.resume, self.list, row(self.practise, self.write), spacing=7))

    def _fill_menu(self, menu: QMenu) -> None:
        add_action(menu, self.tr("Open a lesson file…"), self._opener.choose_file)
        add_action(menu, self.tr("Clear my progress"), self._forget)

    def _forget(self) -> None:
        forget_progress()
        self.refresh()

    def _resume(self) -> None:
        self._tutor.start(next_to_take(course()) or course()[0])

    def _take(self, item: QTreeWidgetItem) -> None:
        self._acts[self.list.indexOfTopLevelItem(item)]()

    def refresh(self) -> None:
        self.list.clear()
        self._acts.clear()
        for number, lesson in enumerate(course(), 1):
            done = len(progress_in(lesson).done)
            mark = "✓" if is_finished(lesson) else f"{done}/{len(lesson.steps)}" if done else ""
            self._add(str(number), lesson.title.said(spoken_language()), mark, partial(self._tutor.start, lesson))
        for path in own_lessons():
            title = path.name
            with suppress(Refusal):  # choosing it will say what is wrong
                title = lessonfile.load(path).title.said(spoken_language()) or self.tr("Untitled")
            self._add("", title, self.tr("yours"), partial(self._edit, path))
        for path in filter(is_lesson_file, recent_files()):
            self._add("", path.stem, self.tr("file"), partial(self._opener.open, path))
        upcoming = next_to_take(course()) or course()[0]
        begun = progress_in(upcoming).done and not is_finished(upcoming)
        text = self.tr("Go on with lesson {number}") if begun else self.tr("Start lesson {number}")
        self.resume.setText(text.format(number=course().index(upcoming) + 1))
        self.list.setCurrentItem(self.list.topLevelItem(course().index(upcoming)))  # type: ignore[arg-type]

    def _add(self, number: str, title: str, mark: str, act: Callable[[], None]) -> None:
        item = QTreeWidgetItem(self.list, [number, title, mark])
        item.setSizeHint(1, QSize(0, theme_of(self).px(28)))
        for edge in (0, 2):
            item.setTextAlignment(edge, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._acts.append(act)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
