"""Marking a class: choosing what to mark, waiting for it, and reading the results."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QMenu, QProgressBar, QWidget

from losslab.core.base.messages import Refusal
from losslab.core.io.opening import LESSON_SUFFIX
from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.core.teaching.marking import outputs
from losslab.core.teaching.marking.answers import AnswerKey, mark_answers
from losslab.core.teaching.marking.code import NOT_SANDBOXED, mark_code
from losslab.core.teaching.marking.gradebook import Gradebook
from losslab.core.teaching.marking.submissions import opened_export
from losslab.gui.kit.controls import MenuButton, add_action, button, caption, column, row
from losslab.gui.kit.entry import restyle
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.state import dialogs
from losslab.gui.state.language import spoken_language
from losslab.gui.state.worker import Task, Worker
from losslab.gui.teaching.lessons.sources import read_lesson
from losslab.gui.teaching.marking.results import Results

LANE = "marking"


class MarkingDialog(QDialog):
    def __init__(self, window: QWidget, worker: Worker) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Mark a Class"))
        self._worker = worker
        self._lesson: Lesson | Path | None = None  # None means code
        self._marked: tuple[Gradebook, Path] | None = None  # and where its submissions are
        self.folder = QLineEdit(placeholderText=self.tr("A file, folder or zip for each student"))
        self.folder.setAccessibleName(self.tr("Submissions"))
        self.choose_folder = button(self.tr("Folder…"), self._choose_folder)
        self.choose_zip = button(self.tr("Zip…"), self._choose_zip)
        self.kind = MenuButton("", self._fill_kinds, name=self.tr("What to mark"))
        self.start = button("", self._start, "primary")
        self.warning, self.findings = caption("", "findings"), caption("", "findings")
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.cancel = button(self.tr("Cancel"), self._stop)
        self.results = Results()
        self.save = button(self.tr("Save the gradebook and feedback…"), self._save)
        self.leave = button(self.tr("Close"), self.reject)
        self._arrange()
        room, px = window.screen().availableSize(), theme_of(window).px
        self.resize(min(px(1100), room.width() - 40), min(px(660), room.height() - 60))
        self.finished.connect(self._stop)
        self._choose(None, self.tr("The assignment's code"))
        self._stop()

    def _arrange(self) -> None:
        form = QFormLayout()
        form.setSpacing(8)
        form.addRow(caption(self.folder.accessibleName(), ""), row(self.folder, self.choose_folder, self.choose_zip))
        form.addRow(caption(self.kind.name, ""), row(self.kind, None))
        starting, ending = (
            row(self.warning, self.bar, self.cancel, self.start),
            row(self.findings, self.save, self.leave),
        )
        for line, label in ((starting, self.warning), (ending, self.findings)):
            label.setWordWrap(True)
            line.setStretchFactor(label, 1)
        for each in (self.choose_folder, self.choose_zip, self.kind, self.start, self.cancel, self.save, self.leave):
            each.setAutoDefault(False)  # Enter in the field must not run anyone's code
        layout = column(form, starting, self.results, ending, spacing=10)
        layout.setStretchFactor(self.results, 1)
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)

    def _choose_folder(self) -> None:
        if path := dialogs.ask_for_folder(self, self.tr("Submissions")):
            self.folder.setText(str(path))

    def _choose_zip(self) -> None:
        if path := dialogs.ask_to_open(self, self.tr("Submissions"), "Zip (*.zip)"):
            self.folder.setText(str(path))

    def _fill_kinds(self, menu: QMenu) -> None:
        code = self.tr("The assignment's code")
        add_action(menu, code, partial(self._choose, None, code), self._lesson is None)
        add_action(menu, self.tr("Answers to a lesson file…"), self._choose_lesson, isinstance(self._lesson, Path))
        lessons = menu.addMenu(self.tr("Answers to a lesson of the course"))
        for number, each in enumerate(course(), 1):
            name = self.tr("Lesson {number}: {title}").format(number=number, title=each.title.said(spoken_language()))
            add_action(lessons, name, partial(self._choose, each, name), each is self._lesson)

    def _choose_lesson(self) -> None:
        if path := dialogs.ask_to_open(self, self.tr("Lessons"), f"{self.tr('Lessons')} (*{LESSON_SUFFIX})"):
            self._choose(path, path.name)

    def _choose(self, lesson: Lesson | Path | None, name: str) -> None:
        self._lesson = lesson
        self.kind.show_choice(name)
        harmless = self.tr("No code is run. The marks are worked out again from your copy of the lesson.")
        self.warning.setText(harmless if lesson else worded(NOT_SANDBOXED))
        restyle(self.warning, "alarm", lesson is None)
        self.start.setText(self.tr("Mark the answers") if lesson else self.tr("Run the code and mark it"))

    def _start(self) -> None:
        if not self.folder.text().strip():
            self._report(self.tr("First choose the folder, or the zip, of submissions."), alarm=True)
            return
        folder, lesson, language = Path(self.folder.text().strip()), self._lesson, spoken_language()
        books: list[Gradebook] = []

        def mark(task: Task) -> None:
            own = read_lesson(lesson) if isinstance(lesson, Path) else lesson
            with opened_export(folder, task.publish) as export:
                key = own and AnswerKey(own, language)
                books.append(mark_answers(export, key, task.publish) if key else mark_code(export, task.publish))

        def end(error: Exception | None) -> None:
            if books:
                self._marked = books[0], folder
                self.results.show_book(books[0])
            self._stop()
            if isinstance(error, Refusal):
                self._report(worded(error), alarm=True)
            elif error:
                raise error
            else:
                self._report(" ".join(map(worded, books[0].summary())))

        self._report("")
        self.bar.setValue(0)
        self._show_busy(True)
        self._worker.submit(LANE, mark, lambda share: self.bar.setValue(round(1000 * share)), end)

    def _stop(self) -> None:
        self._worker.cancel(LANE)
        self._show_busy(False)

    def _show_busy(self, busy: bool) -> None:
        self.bar.setVisible(busy)
        self.cancel.setVisible(busy)
        for each in (self.folder, self.choose_folder, self.choose_zip, self.kind, self.start):
            each.setEnabled(not busy)
        self.save.setEnabled(self._marked is not None and not busy)

    def _save(self) -> None:
        assert self._marked
        book, folder = self._marked
        suggestion = folder.absolute().parent / f"{folder.stem}-grades.csv"
        if not (path := dialogs.ask_to_save(self, self.tr("Save the Gradebook"), suggestion, "CSV")):
            return
        try:
            outputs.check_destination(path, folder)
            outputs.write_gradebook(book, path, worded)
        except Refusal as refusal:
            self._report(worded(refusal), alarm=True)
        else:
            saved = self.tr("Saved “{grades}”, and beside it “{mistakes}” and the folder “{feedback}”.")
            mistakes, feedback = outputs.mistakes_path(path), outputs.feedback_folder(path)
            self._report(saved.format(grades=path.name, mistakes=mistakes.name, feedback=feedback.name))

    def _report(self, text: str, alarm: bool = False) -> None:
        restyle(self.findings, "alarm", alarm)
        self.findings.setText(text)
