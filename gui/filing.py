"""Opening and saving scenes, for one window."""

import re
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QMessageBox, QWidget

from losslab.core import presets, scenefile
from losslab.core.messages import Message, Refusal
from losslab.core.scene import Scene
from losslab.gui import dialogs
from losslab.gui.drafts import Autosave, Draft, free_drafts, write_draft
from losslab.gui.kit.controls import add_action
from losslab.gui.kit.entry import commit_typing
from losslab.gui.kit.words import worded
from losslab.gui.places import settings
from losslab.gui.store import Document, Notice, Store
from losslab.gui.worker import Task, Worker

LANE = "open"
MOST_RECENT = 10


def _stamp(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return None


def recent_files() -> list[Path]:
    return [Path(line) for line in str(settings().value("recent", "")).splitlines()]


def _remember(path: Path) -> None:
    paths = list(dict.fromkeys([path, *recent_files()]))[:MOST_RECENT]
    settings().setValue("recent", "\n".join(map(str, paths)))


class Filing(QObject):
    def __init__(self, window: QWidget, store: Store, worker: Worker) -> None:
        super().__init__(window)
        self._window, self._store, self._worker = window, store, worker
        self._autosave = Autosave(store, worker)

    @property
    def name(self) -> str:
        """What to call the open scene."""
        path, title = self._store.document.path, self._store.scene.title
        return (
            path.name if path else worded(Message(title.replace("{", "{{").replace("}", "}}"))) or self.tr("Untitled")
        )

    def show(self, scene: Scene, path: Path | None = None, first: bool = False) -> None:
        path = path and path.absolute()
        self._replace(scene, Document(path, stamp=_stamp(path) if path else None), first=first)
        if path:
            _remember(path)

    def _replace(self, scene: Scene, document: Document, unsaved: bool = False, first: bool = False) -> None:
        self._worker.cancel(LANE)
        commit_typing(self._window)
        leaving_work = self._store.unsaved and self._store.document.path
        self._store.open(scene, document, unsaved, forget=first)
        if leaving_work:
            text = self.tr("Your unsaved changes are kept under File > Unsaved Work.")
            self._store.noticed.emit(Notice(text))

    def open_preset(self, name: str) -> None:
        self.show(presets.preset(name))

    def choose_and_open(self) -> None:
        filters = self.tr("Scenes (*.losslab *.json);;All files (*)")
        if path := dialogs.ask_to_open(self._window, self.tr("Open"), filters):
            self.open(path)

    def open(self, path: Path) -> None:
        def read(task: Task) -> None:
            task.publish(scenefile.load(path))

        self._worker.submit(LANE, read, lambda scene: self.show(scene, path), self._opened)

    def _opened(self, error: Exception | None) -> None:
        if isinstance(error, Refusal):
            self._store.warn(error)
        elif error:
            raise error

    def restore(self, draft: Draft, first: bool = False) -> None:
        try:
            scene, document = draft.read()
        except Refusal as refusal:
            draft.put_aside()
            self._store.warn(refusal)
            return
        self._replace(scene, document, unsaved=True, first=first)
        self._store.noticed.emit(Notice(self.tr("Your unsaved work is back.")))

    def save(self) -> bool:
        path = self._store.document.path
        return self.save_to(path) if path else self.save_as()

    def save_as(self) -> bool:
        suggestion = self._store.document.path or re.sub(r"\W+", "-", self.name).strip("-").lower() + ".losslab"
        path = dialogs.ask_to_save(self._window, self.tr("Save As"), suggestion, self.tr("Scenes"))
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        commit_typing(self._window)
        document = self._store.document
        try:
            if path == document.path and _stamp(path) not in (None, document.stamp):
                self._keep_other_version(path)
            scenefile.save(self._store.scene, path)
        except Refusal as refusal:
            text = self.tr("Not saved. {cause}").format(cause=worded(refusal))
            self._store.noticed.emit(Notice(text, ((self.tr("Save As…"), self.save_as),), alarm=True))
            return False
        document.stamp = _stamp(path)
        self._store.mark_saved(path)
        _remember(path)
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
        if not (self._store.unsaved and self._store.document.path) and self._autosave.put_aside():
            return True
        Button = QMessageBox.StandardButton
        question = self.tr("Save your changes to “{name}” before closing?").format(name=self.name.replace("<", "‹"))
        answer = QMessageBox.question(self._window, "LossLab", question, Button.Save | Button.Discard | Button.Cancel)
        if answer == Button.Discard:
            self._autosave.discard()
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def fill_recent(self, menu: QMenu) -> None:
        for path in recent_files():
            add_action(menu, f"{path.name}   ({path.parent})", partial(self.open, path))
        if menu.isEmpty():
            add_action(menu, self.tr("Nothing yet"), lambda: None, enabled=False)

    def fill_drafts(self, menu: QMenu) -> None:
        for draft in free_drafts():
            when = datetime.fromtimestamp((_stamp(draft.file) or 0) / 1e9)
            name = draft.name() or self.tr("Untitled")
            add_action(menu, f"{name}   ({when:%Y-%m-%d %H:%M})", partial(self.restore, draft))
        if menu.isEmpty():
            add_action(menu, self.tr("Nothing yet"), lambda: None, enabled=False)
