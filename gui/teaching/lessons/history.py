"""Undo and redo in the lesson editor, taking turns with the scene's in the order in which things were done."""

import time
from collections import deque
from collections.abc import Hashable
from typing import NamedTuple

from losslab.core.teaching.lessons.draft import Draft
from losslab.gui.state.store import Store

MOST_CHANGES = 500
TYPING_SECONDS = 2.0  # after a longer pause, typing is a new change


class Place(NamedTuple):
    draft: Draft
    step: int


class Change(NamedTuple):
    label: str
    before: Place
    after: Place
    revisions: frozenset[object]  # of the scene, from before this change


class DraftHistory:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._past: deque[Change] = deque(maxlen=MOST_CHANGES)
        self._future: list[tuple[Change, object]] = []  # each with the scene's revision when it was undone
        self._typing: Hashable = None
        self._typing_until = 0.0

    def record(self, label: str, before: Place, after: Place, typing: Hashable = None) -> None:
        """Changes with the same `typing`, in quick succession, are one."""
        now, history = time.monotonic(), self._store.history
        if typing is not None and typing == self._typing and now < self._typing_until and self.undo_label:
            before = self._past.pop().before
        revisions = frozenset(moment.revision for moment in (*history.past, history.now))
        self._past.append(Change(label, before, after, revisions))
        self._future.clear()
        self._typing, self._typing_until = typing, now + TYPING_SECONDS

    @property
    def undo_label(self) -> str | None:
        """None if there is nothing to undo, or if the scene has been changed since."""
        if self._past and (self._store.undo_label is None or self._store.now.revision in self._past[-1].revisions):
            return self._past[-1].label
        return None

    @property
    def redo_label(self) -> str | None:
        if self._future and (self._store.redo_label is None or self._store.now.revision is self._future[-1][1]):
            return self._future[-1][0].label
        return None

    def undo(self) -> Place:
        change, self._typing = self._past.pop(), None
        self._future.append((change, self._store.now.revision))
        return change.before

    def redo(self) -> Place:
        change, _ = self._future.pop()
        self._past.append(change)
        return change.after
