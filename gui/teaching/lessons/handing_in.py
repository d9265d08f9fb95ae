"""A student's result in a lesson, and handing it in. It is marked just as the instructor's copy will mark it."""

import re
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from losslab.core.base.messages import Refusal
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.core.teaching.marking import handin
from losslab.core.teaching.marking.answers import AnswerKey, task_name
from losslab.core.teaching.marking.gradebook import Result
from losslab.core.teaching.marking.outputs import indented
from losslab.gui.kit.controls import button, caption, column, row
from losslab.gui.kit.entry import restyle
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.state import dialogs
from losslab.gui.state.language import spoken_language
from losslab.gui.state.worker import Task, Worker
from losslab.gui.teaching.lessons.progress import work_in


class Tally(QWidget):
    """How many first answers were right, and how many challenges were solved."""

    def __init__(self, worker: Worker, lane: str, on_result: Callable[[Result], None] = lambda _: None) -> None:
        super().__init__()
        self._worker, self._lane, self._on_result = worker, lane, on_result
        self.label = caption("", "title")
        self.label.setWordWrap(True)
        self.setLayout(column(self.label))
        self._key: AnswerKey | None = None
        self._handed: handin.HandIn | None = None

    def show_for(self, lesson: Lesson) -> None:
        handed = handin.hand_in(lesson, work_in(lesson))
        if self._key is None or self._key.lesson is not lesson:
            self._key = AnswerKey(lesson, spoken_language())
        elif handed == self._handed:
            return
        self._handed, key = handed, self._key

        def mark(task: Task) -> None:
            task.publish(key.mark(handed, lambda _: task.check_cancelled()))

        self.label.setText(self.tr("Working out your result…"))
        self._worker.submit(self._lane, mark, self._show, self._end)

    def stop(self) -> None:
        self._worker.cancel(self._lane)
        self._key = None

    def _show(self, result: Result) -> None:
        assert self._key
        lines = []
        for text, questions in (
            (self.tr("First answers right: {count} of {total}"), True),
            (self.tr("Challenges solved: {count} of {total}"), False),
        ):
            steps = [index for index, step in self._key.tasks.items() if bool(step.question) == questions]
            right = sum(result.statuses[task_name(index)] == "right" for index in steps)
            lines += [text.format(count=right, total=len(steps))] * bool(steps)
        self.label.setText("\n".join(lines))
        self._on_result(result)

    def _end(self, error: Exception | None) -> None:
        if isinstance(error, Refusal):
            self.label.setText(self.tr("Your result cannot be worked out here. {cause}").format(cause=worded(error)))
        elif error:
            raise error


class HandInDialog(QDialog):
    def __init__(self, window: QWidget, worker: Worker, lesson: Lesson) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self.tr("Hand In"))
        self._lesson = lesson
        self.steps = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.steps.setAccessibleName(self.tr("Your result"))
        self.tally = Tally(worker, "hand-in", lambda result: self.steps.setPlainText(indented(result.feedback, worded)))
        self.name = QLineEdit(maxLength=handin.LONGEST_NAME)
        self.name.setAccessibleName(self.tr("Your name"))
        self.findings = caption(
            self.tr("The file holds your name, your first answers and your solutions. LossLab sends it nowhere."),
            "findings",
        )
        self.save, self.leave = button(self.tr("Save…"), self._save, "primary"), button(self.tr("Close"), self.reject)
        self.save.setDefault(True)
        title = caption(lesson.title.said(spoken_language()), "brand")
        for label in (title, self.findings):
            label.setWordWrap(True)
        naming, buttons = row(caption(self.name.accessibleName(), ""), self.name), row(None, self.leave, self.save)
        layout = column(title, self.tally, self.steps, naming, self.findings, buttons, spacing=10)
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)
        self.resize(theme_of(window).px(600), theme_of(window).px(460))
        self.finished.connect(self.tally.stop)
        self.tally.show_for(lesson)
        self.name.setFocus()

    def _save(self) -> None:
        try:
            name = handin.checked_name(self.name.text())
            stem = re.sub(r"\W+", "-", f"{name[:30]} {self._lesson.title.said('en')[:30]}").strip("-").lower()
            if path := dialogs.ask_to_save(self, self.tr("Hand In"), stem + handin.SUFFIX, self.tr("Hand-ins")):
                handin.save(handin.hand_in(self._lesson, work_in(self._lesson), name), path)
                self._report(self.tr("Saved “{name}”. Give this file to your instructor.").format(name=path.name))
        except Refusal as refusal:
            self._report(worded(refusal), alarm=True)
            self.name.setFocus()

    def _report(self, text: str, alarm: bool = False) -> None:
        restyle(self.findings, "alarm", alarm)
        self.findings.setText(text)
