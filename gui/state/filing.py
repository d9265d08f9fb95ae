"""Which file a window's scene belongs to: showing, saving and restoring."""

import re
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QMessageBox, QWidget

from losslab.core.base.inputs import same_file
from losslab.core.base.messages import Message, Refusal
from losslab.core.io import scenefile
from losslab.core.io.opening import is_scene_file
from losslab.core.scene.scene import Scene
from losslab.gui.kit.controls import add_action
from losslab.gui.kit.entry import commit_typing
from losslab.gui.kit.words import worded
from losslab.gui.state import dialogs
from losslab.gui.state.drafts import Autosave, Draft, forget_kept, free_drafts, write_draft
from losslab.gui.state.places import settings
from losslab.gui.state.session import Session
from losslab.gui.state.store import Document, Moment, Notice

MOST_RECENT = 10
Button = QMessageBox.StandardButton


def stamp_of(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return None


def newer_draft(path: Path) -> Draft | None:
    """Return any work on this file that a crash took, if the file has not been written since."""
    return next((draft for draft in free_drafts() if draft.supersedes(path, stamp_of(path))), None)


def recent_files() -> list[Path]:
    lines = str(settings().value("recent", "")).splitlines()
    return [Path(unquote(line, errors="surrogateescape")) for line in lines]


def remember_file(path: Path) -> None:
    paths = list(dict.fromkeys([path, *recent_files()]))[:MOST_RECENT]
    lines = (quote(str(each), errors="surrogateescape") for each in paths)  # Qt drops bytes that are not UTF-8
    settings().setValue("recent", "\n".join(lines))


class Filing(QObject):
    opening = Signal()
    shown = Signal()  # another scene has been opened

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session, self._store, self._opener = window, session, session.store, session.opener
        self._scenes, self._autosave = session.scenes, Autosave(session.store, session.worker)
        self._opener.opened.connect(self.show)

    @property
    def name(self) -> str:
        """What to call the open scene."""
        path, title = self._store.document.path, self._store.scene.title
        return (
            path.name if path else worded(Message(title.replace("{", "{{").replace("}", "}}"))) or self.tr("Untitled")
        )

    def show(self, scene: Scene, path: Path | None = None, first: bool = False) -> None:
        """Show a scene that has been opened, unless work that a crash took from the same file is newer."""
        if self._session.take_opened(scene):
            return
        if path and self._holds_recovered(path):
            text = self.tr("This is your unsaved work on that file, recovered after a crash.")
            saved = (self.tr("Open the saved version"), partial(self._show, scene, path))
            self._store.noticed.emit(Notice(text, (saved,)))
            return
        self._show(scene, path, first)
        if path and (draft := newer_draft(path)):
            self.restore(draft)

    def _holds_recovered(self, path: Path) -> bool:
        document = self._store.document
        same = document.path and same_file(document.path, path) and document.stamp == stamp_of(path)
        return bool(same and document.recovered and self._store.unsaved)

    def _show(self, scene: Scene, path: Path | None, first: bool = False) -> None:
        path = path and path.absolute()
        own_file = path and is_scene_file(path)  # Save must never write over the data set that a scene began as
        self._replace(scene, Document(path, stamp=stamp_of(path)) if path and own_file else Document(), first=first)
        if path:
            remember_file(path)

    def _replace(self, scene: Scene, document: Document, unsaved: bool = False, first: bool = False) -> None:
        self._opener.reading.cancel()
        commit_typing(self._window)
        self.opening.emit()
        leaving_work = self._store.unsaved and self._store.document.path
        self._store.open(scene, document, unsaved, forget=first)
        self.shown.emit()
        if danger := self._danger():
            self._store.noticed.emit(Notice(danger, alarm=True))
        elif leaving_work:
            text = self.tr("Your unsaved changes are kept under File > Unsaved Work.")
            self._store.noticed.emit(Notice(text))

    def _danger(self) -> str:
        """Return a warning if work that has left the window is still not on disk."""
        text = self.tr("Earlier unsaved work cannot be kept safe. Undo brings it back, to save elsewhere. {cause}")
        return text.format(cause=worded(refusal)) if (refusal := self._autosave.rescue()) else ""

    def restore(self, draft: Draft, first: bool = False) -> None:
        def done(result: tuple[Scene, Document]) -> None:
            self._replace(*result, unsaved=True, first=first and self._store.undo_label is None)
            if not self._danger():  # that warning must stay on show
                self._store.noticed.emit(Notice(self.tr("Your unsaved work is back.")))

        self._opener.find_data(self.tr("your unsaved work"), draft.read, done, on_failure=draft.put_aside)

    def save(self) -> bool:
        path = self._store.document.path
        return self.save_to(path) if path else self.save_as()

    def save_as(self) -> bool:
        stem = re.sub(r"\W+", "-", self.name).strip("-").lower() or "scene"
        suggestion = self._store.document.path or f"{stem}.losslab"
        path = dialogs.ask_to_save(self._window, self.tr("Save As"), suggestion, self.tr("Scenes"))
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        commit_typing(self._window)
        if saved := self._write(self._store.now, path):
            self._store.mark_saved(path)
        return saved

    def _write(self, moment: Moment, path: Path) -> bool:
        document = moment.document
        try:
            if path == document.path and stamp_of(path) not in (None, document.stamp):
                self._keep_other_version(path)
            scenefile.save(moment.scene, path)
        except Refusal as refusal:
            text = self.tr("Not saved. {cause}").format(cause=worded(refusal))
            on_show = document is self._store.document
            self._store.noticed.emit(Notice(text, ((self.tr("Save As…"), self.save_as),) * on_show, alarm=True))
            return False
        document.stamp, document.saved = stamp_of(path), moment.revision
        remember_file(path)
        return True

    def _keep_other_version(self, path: Path) -> None:
        """Someone else has written the file since it was opened. Their work must not be lost."""
        try:
            write_draft(scenefile.load(path), Document(path), ".kept")
        except Refusal as cause:
            raise Refusal("The file has changed since it was opened. {cause}", cause=cause) from cause
        text = self.tr("The file had changed since you opened it. That version is under File > Unsaved Work.")
        self._store.noticed.emit(Notice(text))

    def may_close(self) -> bool:
        """Ask about unsaved changes to a file. Other unsaved work is quietly kept."""
        commit_typing(self._window)
        if (danger := self._danger()) and not dialogs.ask_to_discard(self._window, danger):
            return False
        waiting = self._scenes.changed_files
        if not (all(map(self._may_leave, waiting)) and self._may_leave_scene_on_show()):
            return False
        for moment in waiting:
            forget_kept(moment.document)
        return True

    def _may_leave(self, moment: Moment) -> bool:
        path = moment.document.path
        assert path
        answer = self._ask_to_save(path.name)
        return answer == Button.Discard or (answer == Button.Save and self._write(moment, path))

    def _may_leave_scene_on_show(self) -> bool:
        if not (self._store.unsaved and self._store.document.path) and self._autosave.put_aside() is None:
            return True
        if (answer := self._ask_to_save(self.name)) == Button.Discard:
            self._autosave.discard()
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def _ask_to_save(self, name: str) -> Button:
        question = self.tr("Save your changes to “{name}” before closing?").format(name=name.replace("<", "‹"))
        return QMessageBox.question(self._window, "LossLab", question, Button.Save | Button.Discard | Button.Cancel)

    def fill_recent(self, menu: QMenu) -> None:
        for path in recent_files():
            add_action(menu, f"{path.name}   ({path.parent})", partial(self._opener.open, path))
        if menu.isEmpty():
            add_action(menu, self.tr("Nothing yet"), lambda: None, enabled=False)

    def fill_drafts(self, menu: QMenu) -> None:
        for draft in free_drafts():
            when = datetime.fromtimestamp((stamp_of(draft.file) or 0) / 1e9)
            name = draft.name() or self.tr("Untitled")
            add_action(menu, f"{name}   ({when:%Y-%m-%d %H:%M})", partial(self.restore, draft))
        if menu.isEmpty():
            add_action(menu, self.tr("Nothing yet"), lambda: None, enabled=False)
