"""Unsaved work, kept on disk so that it outlives a crash, a kill or a hasty close.

Each unsaved document has a draft. While a window holds it, it is NAME.open beside a lock. One that
was put aside in good order is NAME.kept. So an .open draft whose lock is free marks a crash.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from losslab.core.base import jsonfile
from losslab.core.base.files import write_atomically
from losslab.core.base.inputs import protect, same_file
from losslab.core.base.messages import Refusal, concerning
from losslab.core.io import archivefile, scenefile
from losslab.core.io.reference import Search
from losslab.core.scene.scene import Scene
from losslab.gui.kit.words import worded
from losslab.gui.state.places import data_folder
from losslab.gui.state.store import Document, Moment, Notice, Store
from losslab.gui.state.worker import Worker

LANE = "draft"
DELAY_MS = 400
BUSY_DELAY_MS = 2000  # during a drag or a run
MOST_KEPT = 100
HEAD = ("name", "path", "stamp", "example")  # the keys that a draft has in front of a scene's


def _path_from(value: object) -> Path | None:
    return Path(value) if isinstance(value, str) and value and "\0" not in value else None


def _folder() -> Path:
    return data_folder() / "unsaved"


def _lock_for(key: str) -> QLockFile:
    lock = QLockFile(str(_folder() / f"{key}.lock"))
    lock.setStaleLockTime(0)  # stale only once its process is gone, however long that takes
    return lock


def _is_held(key: str) -> bool:
    """The system refuses to remove a living window's lock. Asking so needs no room on disk, nor a legible lock."""
    lock = _lock_for(key)
    return not lock.removeStaleLockFile() and Path(lock.fileName()).exists()


@dataclass(frozen=True)
class Draft:
    file: Path

    @property
    def crashed(self) -> bool:
        return self.file.suffix == ".open"

    def _head(self) -> jsonfile.Document:
        """Return the first entries, one to a line, without reading the rest."""
        with suppress(OSError, ValueError, RecursionError, Refusal), archivefile.opened(self.file) as (text, _):
            return dict(json.loads(b"".join(islice(text, 1 + len(HEAD))).rstrip(b",\n") + b"}"))
        return {}

    def name(self) -> str:
        """Return the name of its file or scene."""
        return str(self._head().get("name", ""))

    @property
    def is_example(self) -> bool:
        return self._head().get("example") is True

    def supersedes(self, path: Path, stamp: int | None) -> bool:
        """Return whether a crash took this work from that version of that file."""
        head = self._head() if self.crashed else {}
        own = _path_from(head.get("path"))
        return own is not None and same_file(own, path) and head.get("stamp") == stamp

    def read(self, search: Search | None = None) -> tuple[Scene, Document]:
        # It may have been put aside while the user looked for its data.
        file = self.file if self.file.exists() else self.file.with_suffix(".kept")
        with concerning(file):
            content = archivefile.read_document(file)
            if not isinstance(content, dict):
                raise Refusal("This draft is damaged.")
            _, path, stamp, _ = (content.pop(key, None) for key in HEAD)
            document = Document(_path_from(path), stamp=stamp, key=self.file.stem, recovered=self.crashed)
            if document.path:
                protect(document.path, "scene")
            return scenefile.from_document(content, search or Search()), document

    def put_aside(self) -> None:
        with suppress(OSError):
            self.file.replace(self.file.with_suffix(".kept"))


def free_drafts() -> list[Draft]:
    """Return the drafts that no window holds, the newest first."""
    dated = []
    for file in (*_folder().glob("*.open"), *_folder().glob("*.kept")):
        with suppress(OSError):  # another window may have just taken it
            if file.suffix == ".kept" or not _is_held(file.stem):
                dated.append((file.stat().st_mtime_ns, file))
    return [Draft(file) for _, file in sorted(dated, reverse=True)]


def write_draft(scene: Scene, document: Document, suffix: str) -> None:
    path = document.path
    head = {
        "name": path.name if path else scene.title,
        "path": str(path or ""),
        "stamp": document.stamp,
        "example": document.example,
    }
    with concerning(_folder()):
        _folder().mkdir(parents=True, exist_ok=True)
    write_atomically(_folder() / f"{document.key}{suffix}", archivefile.encoded(head | scenefile.with_arrays(scene)))


def forget_kept(document: Document) -> None:
    with suppress(OSError):
        (_folder() / f"{document.key}.kept").unlink()


def _forget_oldest(examples: bool) -> None:
    """Topics' examples are counted apart, so that playing with them never pushes the user's own work out."""
    kept = [draft for draft in free_drafts() if not draft.crashed]
    for old in [draft for draft in kept if len(kept) > MOST_KEPT and draft.is_example == examples][MOST_KEPT:]:
        with suppress(OSError):
            old.file.unlink()


class Autosave(QObject):
    """Keeps the draft of one window's document up to date."""

    def __init__(self, store: Store, worker: Worker) -> None:
        super().__init__(store)
        self._store, self._worker = store, worker
        self._last: Moment = store.now
        self._written: object = None
        self._lock: QLockFile | None = None
        self._warned = False
        self._stranded: dict[str, Moment] = {}  # work that has left the window, and could not be written
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._write)
        store.changed.connect(self._follow)

    def _follow(self) -> None:
        store = self._store
        if store.document is not self._last.document:
            if self.put_aside():
                self._stranded[self._last.document.key] = self._last
            self._stranded.pop(store.document.key, None)
            if store.unsaved:
                self._hold(store.document)
        self._last = store.now
        if not store.unsaved:
            self.discard()
        elif store.now.revision is not self._written and not self._due_soon():
            self._timer.start(self._delay())

    def _due_soon(self) -> bool:
        return self._timer.isActive() and self._timer.remainingTime() <= 1.1 * self._delay()  # timers are coarse

    def _delay(self) -> int:
        """Writing a large model's numbers would make a drag or a run stutter, so then it is done seldom."""
        store = self._store
        if not (store.dragging or store.running):
            return DELAY_MS
        return BUSY_DELAY_MS * (15 if store.scene.model.size > 50_000 else 1)

    def _hold(self, document: Document) -> None:
        if self._lock is None:
            with suppress(OSError):  # writing the draft will report it
                _folder().mkdir(parents=True, exist_ok=True)
            if _is_held(document.key):  # another window has restored it meanwhile
                document.key = Document().key
            self._lock = _lock_for(document.key)
            self._lock.tryLock(0)
            with suppress(OSError):
                (_folder() / f"{document.key}.kept").replace(_folder() / f"{document.key}.open")

    def _write(self) -> None:
        moment = self._last
        self._hold(moment.document)
        if self._lock and not self._lock.isLocked():  # the disk may have been full until now
            self._lock.tryLock(0)
        self._written = moment.revision
        self._worker.submit(LANE, lambda _: write_draft(moment.scene, moment.document, ".open"), on_end=self._report)

    def _report(self, error: Exception | None) -> None:
        if isinstance(error, Refusal) and not self._warned:
            text = self.tr("Unsaved work cannot be kept safe, so save it yourself. {cause}")
            self._store.noticed.emit(Notice(text.format(cause=worded(error)), alarm=True))
        elif error and not isinstance(error, Refusal):
            raise error
        self._warned = error is not None

    def put_aside(self) -> Refusal | None:
        """Keep any unsaved work under File > Unsaved Work. If it cannot be kept, return why."""
        moment = self._last
        self._worker.cancel(LANE, wait=True)
        if moment.unsaved:
            try:
                write_draft(moment.scene, moment.document, ".kept")
            except Refusal as refusal:
                self._timer.stop()
                self._report(refusal)
                self._release()
                return refusal
            _forget_oldest(moment.document.example)
        self.discard()
        return None

    def rescue(self) -> Refusal | None:
        """Try again to keep the work that could not be put aside. If it still cannot be, return why."""
        for key, moment in list(self._stranded.items()):
            try:
                write_draft(moment.scene, moment.document, ".kept")
            except Refusal as refusal:
                return refusal
            del self._stranded[key]
            if not _is_held(key):
                with suppress(OSError):  # or this older draft would come back as a crash's, and replace the newer
                    (_folder() / f"{key}.open").unlink()
        return None

    def discard(self) -> None:
        self._timer.stop()
        if self._lock:
            self._worker.cancel(LANE, wait=True)
            with suppress(OSError):
                (_folder() / f"{self._last.document.key}.open").unlink()
        self._release()

    def _release(self) -> None:
        if self._lock:
            self._lock.unlock()
        self._lock = self._written = None
