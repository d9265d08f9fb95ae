"""Tells the user when an edit has changed another setting by itself, on whichever page that happens."""

from PySide6.QtCore import QObject

from losslab.core.scene.scene import Scene
from losslab.core.scene.self_changes import self_changes
from losslab.gui.kit.words import worded
from losslab.gui.state.store import Notice, Store


class Announcer(QObject):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store = store
        self._before: Scene | None = store.scene
        store.changed.connect(self._follow)
        store.jumped.connect(self._forget)

    def _forget(self) -> None:
        """Opening and undoing are no edits."""
        self._before = None

    def _follow(self) -> None:
        if self._store.dragging:  # a drag is told as one change, when it ends
            return
        before, self._before = self._before, self._store.scene
        if before and (message := self_changes(before, self._before)):
            self._store.noticed.emit(Notice(worded(message)))
