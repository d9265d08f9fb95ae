"""The panel beside the pages: the list of lessons, a step, the editor, or practice problems."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QStackedLayout, QWidget

from losslab.core.base.messages import Refusal, concerning
from losslab.core.data.dataset import Progress
from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.lessons.draft import Draft
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.core.teaching.lessons.rehearsal import rehearse
from losslab.gui.kit.controls import button, column, row
from losslab.gui.panels.page import Page
from losslab.gui.state.filing import remember_file
from losslab.gui.state.session import Session
from losslab.gui.teaching.lessons.contents import Contents
from losslab.gui.teaching.lessons.editor import Editor
from losslab.gui.teaching.lessons.exhibit import Exhibit
from losslab.gui.teaching.lessons.proof import EditorVisit
from losslab.gui.teaching.lessons.sources import read_lesson
from losslab.gui.teaching.lessons.step import StepView
from losslab.gui.teaching.lessons.tutor import Tutor

if TYPE_CHECKING:
    from losslab.gui.teaching.worksheet.practice import PracticePanel


class Dock(QFrame):
    wanted = Signal(bool)  # to be shown, or put away

    def __init__(self, session: Session, page_for: Callable[[str], Page], page_key: Callable[[], str]) -> None:
        """`page_key` names the page on show."""
        super().__init__()
        self._session, self._store = session, session.store
        self.setObjectName("card")
        self.tutor = Tutor(session)
        close = partial(self.wanted.emit, False)
        self.contents = Contents(self.tutor, session.opener, self.edit_file, self.practise, close)
        self.step = StepView(self.tutor, session.store, session.worker, self._edit_lesson)
        self.exhibit = Exhibit(self.tutor, session.store)  # the window places it
        self.editor = Editor(self.tutor, session, page_for, page_key, self.show_contents)
        self.exhibit.body.addWidget(self.editor.proof)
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
        visit = self.tutor.visit
        proofing = isinstance(visit, EditorVisit) and visit.shows_proof
        self.editor.proof.setVisible(proofing)
        self.exhibit.canvas.setHidden(proofing)
        if visit and not isinstance(visit, EditorVisit):
            self._trying = visit.lesson is self.editor.tried
            self._show(self.step)
        elif not visit and self.view is self.step:
            self._views.setCurrentWidget(self.editor if self._trying else self.contents)
        elif not visit:  # the window may have been about to close, or to recover a scene
            QTimer.singleShot(0, self, self.editor.show_step)

    def show_contents(self) -> None:
        self.tutor.leave()
        self._show(self.contents)

    def open_file(self, path: Path) -> None:
        def read(progress: Progress) -> Lesson:
            lesson = read_lesson(path)
            with concerning(path):
                rehearse(lesson, progress)
            return lesson

        def start(lesson: Lesson) -> None:
            remember_file(path.absolute())
            self.tutor.start(lesson)

        self._session.opener.reading.run(self.tr("Reading {name}").format(name=path.name), read, start)

    def edit_file(self, path: Path | None) -> None:
        try:
            self.editor.open(Draft.of(read_lesson(path)) if path else Draft(), path)
        except Refusal as refusal:
            self._store.warn(refusal)
        else:
            self._show(self.editor)

    def _edit_lesson(self, lesson: Lesson, index: int) -> None:
        if lesson is self.editor.tried:
            self.editor.select(index)
        else:  # a copy of the course's lesson must not share its progress
            draft = Draft.of(lesson)
            self.editor.open(replace(draft, id="") if lesson in course() else draft, None, index)
        self.tutor.leave()
        self._show(self.editor)

    def add_view(self) -> None:
        """Add what is on show to the lesson that is being written, or to a new one."""
        self.editor.add_view()
        self._show(self.editor)
        self.editor.show_step()
        self.editor.form.title.setFocus()

    def take_over(self, other: "Dock") -> None:
        """Go on writing the lesson of a window that is closing."""
        self.editor.take_over(other.editor)
        if other.view is other.editor:
            self._views.setCurrentWidget(self.editor)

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
