"""Where a lesson being written is kept: in the app's own folder all the time, and in a file for students when asked."""

import os
import re
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from losslab.core.base.messages import Refusal, concerning
from losslab.core.io.opening import LESSON_SUFFIX
from losslab.core.teaching.lessons import authoring, packing
from losslab.core.teaching.lessons.draft import Draft, words_in
from losslab.gui.kit.words import worded
from losslab.gui.state import dialogs
from losslab.gui.state.filing import stamp_of
from losslab.gui.state.language import spoken_language
from losslab.gui.state.places import data_folder
from losslab.gui.state.session import Session
from losslab.gui.state.store import Notice
from losslab.gui.teaching.lessons.handout import HandoutDialog

WRITE_MS = 400  # how long after a change the lesson is written


def lessons_folder() -> Path:
    return data_folder() / "lessons"


def own_lessons() -> list[Path]:
    return sorted(lessons_folder().glob("*" + LESSON_SUFFIX), key=lambda path: stamp_of(path) or 0)


def _new_file() -> Path:
    return lessons_folder() / (os.urandom(6).hex() + LESSON_SUFFIX)


class Keeper(QObject):
    def __init__(self, editor: QWidget, session: Session) -> None:
        super().__init__(editor)
        self._editor, self._store, self._reading = editor, session.store, session.opener.reading
        self._soon = QTimer(self, singleShot=True, interval=WRITE_MS)
        self._soon.timeout.connect(self.keep)
        self.begin(Draft(), None)

    def begin(self, draft: Draft, file: Path | None) -> None:
        """With no `file`, the first change makes one, so the lesson that the draft came from is left alone."""
        self._draft = self._written = draft
        self._exported: Draft | None = None
        self.file, self._stamp = file or _new_file(), stamp_of(file) if file else None

    def take_over(self, other: "Keeper") -> None:
        other._write()
        self.begin(other._written, other.file)
        self.follow(other._draft)
        other.begin(Draft(), None)

    def follow(self, draft: Draft) -> None:
        self._draft = draft
        if not self._soon.isActive():
            self._soon.start()
        self._editor.window().installEventFilter(self)

    def keep(self) -> None:
        if danger := self._write():
            self._store.noticed.emit(Notice(danger, alarm=True))

    def may_let_go(self) -> bool:
        """Write any changes. If they are then neither here nor in a file for students, ask before they are lost."""
        danger = self._write()
        return not danger or self._draft is self._exported or dialogs.ask_to_discard(self._editor, danger)

    def _write(self) -> str:
        """Return a warning if the changes cannot be written."""
        self._soon.stop()
        if self._draft is self._written:
            return ""
        if stamp_of(self.file) != self._stamp:  # another window has changed it, and both versions must live
            self.file = _new_file()
        try:
            with concerning(lessons_folder()):
                lessons_folder().mkdir(parents=True, exist_ok=True)
                if not self._draft.steps:
                    self.file.unlink(missing_ok=True)
            if self._draft.steps:
                authoring.save(self._draft.document, self.file)
        except Refusal as refusal:
            text = self.tr("Your lesson cannot be kept safe. Use “Save for students” to save it elsewhere. {cause}")
            return text.format(cause=worded(refusal))
        self._written, self._stamp = self._draft, stamp_of(self.file)
        return ""

    def export(self) -> None:
        draft = self._draft
        name = re.sub(r"\W+", "-", words_in(draft.title, spoken_language())).strip("-").lower()[:60] or "lesson"
        path = dialogs.ask_to_save(self._editor, self.tr("Save for Students"), name + LESSON_SUFFIX, self.tr("Lessons"))
        if not path:
            return

        def show_first(handout: packing.Handout) -> None:
            save = partial(self._hand_out, draft, handout, path)
            if not handout.data:
                save()
                return
            dialog = HandoutDialog(self._editor.window(), handout)
            dialog.accepted.connect(save)
            dialog.open()

        pack = partial(packing.pack, draft.lesson(lessons_folder()))
        self._reading.run(self.tr("Packing the lesson"), pack, show_first)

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
        """Keep the window open while the lesson would be lost with it."""
        if event.type() == QEvent.Type.Close and not self.may_let_go():
            event.ignore()
            return True
        return False
