"""Writing a lesson in the window. Every change is kept at once, in the app's own folder."""

import os
import re
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QListWidget, QSizePolicy, QWidget

from losslab.core.base.jsonfile import Document
from losslab.core.base.messages import Refusal, concerning
from losslab.core.io.opening import LESSON_SUFFIX
from losslab.core.teaching.lessons import authoring, lessonfile, packing
from losslab.core.teaching.lessons.draft import Draft, reworded, words_in
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.gui.kit.controls import button, column, row
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Panel
from losslab.gui.state import dialogs
from losslab.gui.state.filing import stamp_of
from losslab.gui.state.language import spoken_language
from losslab.gui.state.places import data_folder
from losslab.gui.state.progress_tasks import ProgressTask
from losslab.gui.state.store import Notice, Store
from losslab.gui.teaching.lessons.form import StepForm, line_field
from losslab.gui.teaching.lessons.handout import HandoutDialog
from losslab.gui.teaching.lessons.history import DraftHistory, Place
from losslab.gui.teaching.lessons.tutor import Tutor

TYPING_MS = 400  # a pause in typing, after which the lesson is written


def _folder() -> Path:
    return data_folder() / "lessons"


def own_lessons() -> list[Path]:
    return sorted(_folder().glob("*" + LESSON_SUFFIX), key=lambda path: stamp_of(path) or 0)


def _new_file() -> Path:
    return _folder() / (os.urandom(6).hex() + LESSON_SUFFIX)


class Editor(QWidget):
    history_changed = Signal()
    jumped = Signal()  # by undo or redo

    def __init__(
        self,
        tutor: Tutor,
        store: Store,
        progress_task: ProgressTask,
        view_now: Callable[[], Document],
        panels_on: Callable[[str], list[Panel]],
        leave: Callable[[], None],
    ) -> None:
        super().__init__()
        self._tutor, self._store, self._view_now = tutor, store, view_now
        self.draft = self._written = self._exported = Draft()
        self._progress_task, self.history = progress_task, DraftHistory(store)
        self.tried: Lesson | None = None
        self._file = _new_file()
        self._stamp: int | None = None
        self.title = line_field(self.tr("The lesson's title"))
        self.title.textEdited.connect(self._retitle)
        self.add = button(self.tr("Add this view as a step"), lambda: self.add_view(view_now()), "primary")
        self.list = QListWidget()
        self.list.setAccessibleName(self.tr("The lesson's steps"))
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.list.currentRowChanged.connect(self._show_step)
        self.up, self.down = (button(arrow, partial(self._move, by), "small") for arrow, by in (("↑", -1), ("↓", 1)))
        self.up.setAccessibleName(self.tr("Move the step up"))
        self.down.setAccessibleName(self.tr("Move the step down"))
        tip = self.tr("Give this step the scene and page that are on show")
        self.retake = button(self.tr("Use this view"), self._retake, "small", tip)
        self.delete = button(self.tr("Delete"), self._delete, "small")
        self.form = StepForm(panels_on)
        self.form.amended.connect(self._amend)
        self.form.typed.connect(self._amend)
        self.play = button(self.tr("Try it"), self._try)
        self.export = button(self.tr("Save for students…"), self._export)
        self.contents = button("‹ " + self.tr("All lessons"), leave, "quiet")
        tools = row(self.up, self.down, None, self.retake, self.delete, spacing=4)
        parts = (
            row(self.contents, None),
            self.title,
            self.add,
            self.list,
            tools,
            self.form,
            row(self.play, self.export),
        )
        layout = column(*parts, spacing=6)
        layout.setStretchFactor(self.list, 1)
        layout.setStretchFactor(self.form, 3)
        self.setLayout(layout)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_MS)
        self._pause.timeout.connect(self.keep)
        for field in (self.title, self.form.title, self.form.text, self.form.ask, self.form.because):
            field.installEventFilter(self)
        self._show(0)

    def open(self, draft: Draft, file: Path | None, index: int = 0) -> bool:
        """With no `file`, the first change makes one, so the lesson that the draft came from is left alone."""
        if not self._may_let_go():
            return False
        self.draft = self._written = draft
        self.history = DraftHistory(self._store)
        self._file, self._stamp = file or _new_file(), stamp_of(file) if file else None
        self._show(index)
        return True

    def keep(self) -> None:
        if danger := self._write():
            self._store.noticed.emit(Notice(danger, alarm=True))

    def _may_let_go(self) -> bool:
        """Write any changes. If they are then neither here nor in a file for students, ask before they are lost."""
        danger = self._write()
        return not danger or self.draft is self._exported or dialogs.ask_to_discard(self, danger)

    def _write(self) -> str:
        """Return a warning if the changes cannot be written."""
        self._pause.stop()
        if self.draft is self._written:
            return ""
        if stamp_of(self._file) != self._stamp:  # another window has changed it, and both versions must live
            self._file = _new_file()
        try:
            with concerning(_folder()):
                _folder().mkdir(parents=True, exist_ok=True)
                if not self.draft.steps:
                    self._file.unlink(missing_ok=True)
            if self.draft.steps:
                authoring.save(self.draft.document, self._file)
        except Refusal as refusal:
            text = self.tr("Your lesson cannot be kept safe. Use “Save for students” to save it elsewhere. {cause}")
            return text.format(cause=worded(refusal))
        self._written, self._stamp = self.draft, stamp_of(self._file)
        return ""

    def _change(self, label: str, draft: Draft, index: int, typing: Hashable = None) -> None:
        try:
            if draft.steps:
                lessonfile.from_document(draft.document, _folder())
        except Refusal as refusal:
            self._store.warn(refusal)
            return
        if draft != self.draft:
            self.history.record(label, Place(self.draft, self.list.currentRow()), Place(draft, index), typing)
            self._go(Place(draft, index))

    def undo(self) -> None:
        self.jumped.emit()
        self._go(self.history.undo())

    def redo(self) -> None:
        self.jumped.emit()
        self._go(self.history.redo())

    def _go(self, place: Place) -> None:
        self.draft = place.draft
        self._show(place.step)
        self._pause.start()
        self.window().installEventFilter(self)

    def _show(self, index: int) -> None:
        language, steps = spoken_language(), self.draft.steps
        if self.title.text() != (title := words_in(self.draft.title, language)):
            self.title.setText(title)
        self.list.blockSignals(True)
        self.list.clear()
        names = (words_in(step.get("title"), language) or self.tr("Untitled") for step in steps)
        self.list.addItems([f"{number}. {name}" for number, name in enumerate(names, 1)])
        self.list.setCurrentRow(min(index, len(steps) - 1))
        self.list.blockSignals(False)
        self._show_step(self.list.currentRow())
        self.history_changed.emit()

    def _show_step(self, index: int) -> None:
        for control in (self.retake, self.delete, self.form, self.play, self.export):
            control.setEnabled(index >= 0)
        self.up.setEnabled(index > 0)
        self.down.setEnabled(0 <= index < len(self.draft.steps) - 1)
        self.form.show_step(self.draft.steps[index] if index >= 0 else {})

    def add_view(self, view: Document) -> None:
        index = self.list.currentRow() + 1
        self._change(self.tr("adding a step"), self.draft.inserted(index, {"title": "", "text": "", **view}), index)
        self.form.title.setFocus()

    def _retitle(self, words: str) -> None:
        title = reworded(self.draft.title, spoken_language(), words)
        self._change(
            self.tr("the lesson's title"), replace(self.draft, title=title), self.list.currentRow(), self.title
        )

    def _amend(self, entries: Document, field: str = "") -> None:
        index = self.list.currentRow()
        typing = (index, field) if field else None
        self._change(self.tr("the change to the step"), self.draft.amended(index, **entries), index, typing)

    def _retake(self) -> None:
        view, step = self._view_now() | {"set": None}, self.draft.steps[self.list.currentRow()]
        if view["page"] == step["page"] and not view["show"]:
            del view["show"]
        self._offer_undo(self.tr("The step now has this view."))
        self._amend(view)

    def _move(self, by: int) -> None:
        index = self.list.currentRow()
        self._change(self.tr("moving a step"), self.draft.moved(index, index + by), index + by)

    def _delete(self) -> None:
        self._offer_undo(self.tr("The step was deleted."))
        index = self.list.currentRow()
        self._change(self.tr("deleting a step"), self.draft.without(index), index)

    def _offer_undo(self, text: str) -> None:
        draft, index, file = self.draft, self.list.currentRow(), self._file

        def undo() -> None:
            if file == self._file or self.open(Draft(), file):
                self._change(self.tr("bringing a step back"), draft, index)

        self._store.noticed.emit(Notice(text, ((self.tr("Undo"), undo),)))

    def _try(self) -> None:
        self.tried = lessonfile.from_document(self.draft.document, _folder())
        self._tutor.go(self.tried, self.list.currentRow())

    def _export(self) -> None:
        name = re.sub(r"\W+", "-", self.title.text()).strip("-").lower()[:60] or "lesson"
        if not (
            path := dialogs.ask_to_save(self, self.tr("Save for Students"), name + LESSON_SUFFIX, self.tr("Lessons"))
        ):
            return
        draft = self.draft

        def show_first(handout: packing.Handout) -> None:
            save = partial(self._hand_out, draft, handout, path)
            if not handout.data:
                save()
                return
            dialog = HandoutDialog(self.window(), handout)
            dialog.accepted.connect(save)
            dialog.open()

        lesson = lessonfile.from_document(draft.document, _folder())
        self._progress_task.run(self.tr("Packing the lesson"), partial(packing.pack, lesson), show_first)

    def _hand_out(self, draft: Draft, handout: packing.Handout, path: Path) -> None:
        try:
            handout.write(path)
        except Refusal as refusal:
            self._store.warn(refusal)
            return
        self._exported = draft
        text = self.tr("Saved. Students open {name} as they would a scene.").format(name=path.name)
        if handout.apart:
            extra = self.tr("They also need {names}, which cannot go inside it.")
            text += " " + extra.format(names=", ".join(each.name for each in handout.apart))
        self._store.noticed.emit(Notice(text, stays=bool(handout.apart)))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Leave a field's Undo and Redo to the menu. Keep the window open while the lesson would be lost with it."""
        if isinstance(event, QKeyEvent):
            return event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo)
        if event.type() == QEvent.Type.Close and not self._may_let_go():
            event.ignore()
            return True
        return False

    def hideEvent(self, event: QHideEvent) -> None:
        self.keep()
        self.history_changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self.history_changed.emit()
