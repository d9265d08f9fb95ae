"""Undo and redo in the lesson editor. A step's scene is part of the draft, so one history holds everything."""

import time
from collections import deque
from collections.abc import Hashable
from typing import NamedTuple

from losslab.core.teaching.lessons.draft import Draft
from losslab.core.teaching.lessons.outcome import Phase

MOST_CHANGES = 500
TYPING_SECONDS = 2.0  # after a longer pause, typing is a new change


class Place(NamedTuple):
    draft: Draft
    step: int
    phase: Phase = Phase.START


class Change(NamedTuple):
    label: str
    before: Place
    after: Place


class DraftHistory:
    def __init__(self) -> None:
        self._past: deque[Change] = deque(maxlen=MOST_CHANGES)
        self._future: list[Change] = []
        self._typing: Hashable = None
        self._typing_until = 0.0

    def record(self, label: str, before: Place, after: Place, typing: Hashable = None) -> None:
        """Changes with the same `typing`, in quick succession, are one."""
        now = time.monotonic()
        if typing is not None and typing == self._typing and now < self._typing_until:
            before = self._past.pop().before
        self._past.append(Change(label, before, after))
        self._future.clear()
        self._typing, self._typing_until = typing, now + TYPING_SECONDS

    @property
    def undo_label(self) -> str | None:
        return self._past[-1].label if self._past else None

    @property
    def redo_label(self) -> str | None:
        return self._future[-1].label if self._future else None

    def undo(self) -> Place:
        self._typing = None
        self._future.append(self._past.pop())
        return self._future[-1].before

    def redo(self) -> Place:
        self._past.append(self._future.pop())
        return self._past[-1].after
