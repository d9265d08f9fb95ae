"""The panel beside the pages: the list of lessons, a step, the editor, or practice problems."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QStackedLayout, QWidget

from losslab.core.base.jsonfile import Document
from losslab.core.base.messages import Refusal, concerning
from losslab.core.data.dataset import Progress
from losslab.core.teaching.lessons import lessonfile, packing
from losslab.core.teaching.lessons.draft import Draft, view_entries
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.core.teaching.lessons.rehearsal import rehearse
from losslab.gui.kit.controls import button, column, row
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Panel
from losslab.gui.state.filing import remember_file
from losslab.gui.state.places import data_folder
from losslab.gui.state.session import Session
from losslab.gui.teaching.lessons.contents import Contents
from losslab.gui.teaching.lessons.editor import Editor
from losslab.gui.teaching.lessons.exhibit import Exhibit
from losslab.gui.teaching.lessons.step import StepView
from losslab.gui.teaching.lessons.tutor import Tutor

if TYPE_CHECKING:
    from losslab.gui.teaching.worksheet.practice import PracticePanel


class Dock(QFrame):
    wanted = Signal(bool)  # to be shown, or put away

    def __init__(self, session: Session, page_for: Callable[[str], Page], page_key: Callable[[], str]) -> None:
        """`page_key` names the page on show."""
        super().__init__()
        self._session, self._store, self._page_for, self._page_key = session, session.store, page_for, page_key
        self.setObjectName("card")
        self.tutor = Tutor(session)
        close = partial(self.wanted.emit, False)
        self.contents = Contents(self.tutor, session.opener, self.edit_file, self.practise, close)
        self.step = StepView(self.tutor, session.store, self._edit_lesson)
        self.exhibit = Exhibit(self.tutor, session.store)  # the window places it
        self.editor = Editor(
            self.tutor, session.store, session.opener.reading, self._view_now, self._panels_on, self.show_contents
        )
        self._views = QStackedLayout()
        layout = column(self._views)
        layout.setContentsMargins(14, 9, 14, 12)
        self.setLayout(layout)
        for view in (self.contents, self.step, self.editor):
            self._views.addWidget(view)
        self._trying = False
        self.tutor.moved.connect(self._follow_tutor)

    @property
    def view(self) -> QWidget | None:
        return self._views.currentWidget()

    def _show(self, view: QWidget) -> None:
        self._views.setCurrentWidget(view)
        self.wanted.emit(True)

    def _follow_tutor(self) -> None:
        if visit := self.tutor.visit:
            self._trying = visit.lesson is self.editor.tried
            self._show(self.step)
        elif self.view is self.step:
            self._views.setCurrentWidget(self.editor if self._trying else self.contents)

    def show_contents(self) -> None:
        self.tutor.leave()
        self._show(self.contents)

    def open_file(self, path: Path) -> None:
        def read(progress: Progress) -> Lesson:
            lesson = lessonfile.load(path)
            with concerning(path):
                lesson = packing.unpacked(lesson, data_folder() / "data")
                rehearse(lesson, progress)
            return lesson

        def start(lesson: Lesson) -> None:
            remember_file(path.absolute())
            self.tutor.start(lesson)

        self._session.opener.reading.run(self.tr("Reading {name}").format(name=path.name), read, start)

    def edit_file(self, path: Path | None) -> None:
        try:
            self.editor.open(Draft.of(lessonfile.load(path)) if path else Draft(), path)
        except Refusal as refusal:
            self._store.warn(refusal)
        else:
            self._show(self.editor)

    def _edit_lesson(self, lesson: Lesson, index: int) -> None:
        if lesson is not self.editor.tried:
            self.editor.open(Draft.of(lesson), None, index)
        self.tutor.leave()
        self._show(self.editor)

    def add_view(self) -> None:
        """Add what is on show to the lesson that is being written, or to a new one."""
        view = self._view_now()
        self.tutor.leave()
        self.editor.add_view(view)
        self._show(self.editor)
        self.editor.form.title.setFocus()

    def _view_now(self) -> Document:
        page = self._page_for(self._page_key())
        is_whole = page.topic is page.first_topic_for(self._store.scene) and not page.scope.alone
        shown = page.scope.only if is_whole else tuple(each.key for each in page.shown)
        return view_entries(self._store.scene, self._page_key(), shown)

    def _panels_on(self, page: str) -> list[Panel]:
        return self._page_for(page).panels

    @cached_property
    def practice(self) -> "PracticePanel":
        from losslab.gui.teaching.worksheet.practice import PracticePanel

        panel, holder = PracticePanel(self._session), QWidget()
        holder.setLayout(column(row(button("‹ " + self.tr("All lessons"), self.show_contents, "quiet"), None), panel))
        self._views.addWidget(holder)
        return panel

    def practise(self) -> None:
        self.tutor.leave()
        self._show(self.practice.parentWidget() or self.contents)
        self.practice.setFocus()
