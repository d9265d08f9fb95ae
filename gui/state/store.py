"""The store: the one owner of the scene. Panels send it edits and draw what it holds."""

import os
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from losslab.core.base.mask import NO_MASK, Mask
from losslab.core.base.messages import Message, Refusal
from losslab.core.scene.footprint import bytes_beyond
from losslab.core.scene.scene import Scene
from losslab.gui.kit.words import worded

Change = Callable[[Scene], Scene]

UNDO_STEPS = 500
UNDO_BYTES = 300_000_000  # beyond the scene on show
NUDGE_SECONDS = 1.0  # nudges further apart than this are separate steps to undo


class Link(NamedTuple):
    """What the mouse is over: an example, or its score and term for one class."""

    example: int
    klass: int | None = None


class Notice(NamedTuple):
    """Something to tell the user without interrupting, and what they might do about it."""

    text: str
    actions: tuple[tuple[str, Callable[[], object]], ...] = ()
    alarm: bool = False
    stays: bool = False  # until dismissed, as an alarm does


@dataclass(eq=False)
class Document:
    """Where a scene came from and goes to. Every step of its history shares this."""

    path: Path | None = None
    saved: object = None  # the revision that has nothing to save
    stamp: int | None = None  # when the file was last written, as far as we know
    key: str = field(default_factory=lambda: os.urandom(8).hex())
    scratch: bool = False  # a lesson's scene is there to be played with, and is not kept unless saved
    recovered: bool = False  # whether it came back after a crash, and has not been saved since
    example: bool = False  # whether it is a topic's own example


@dataclass(frozen=True)
class Moment:
    scene: Scene
    document: Document
    revision: object
    label: str = ""  # the edit that led here
    size: int = 0  # once it is past: the bytes that it does not share with the next moment

    @property
    def unsaved(self) -> bool:
        return self.revision is not self.document.saved and not self.document.scratch


class History(NamedTuple):
    past: tuple[Moment, ...]
    now: Moment
    future: tuple[Moment, ...] = ()

    @property
    def is_fresh(self) -> bool:
        return not (self.past or self.future or self.now.unsaved or self.now.document.path)


class Store(QObject):
    changed = Signal()
    jumped = Signal()  # the scene is about to be swapped for another: by opening, undo or redo
    hovered = Signal()
    noticed = Signal(object)
    exported = Signal(object)  # a function that writes a file, for the worker to call
    film_wanted = Signal(str)  # a panel, by its key, asks to be filmed
    foreseen = Signal(object)  # scenes that are about to be shown in turn, for the axes to make room for
    pretends = False  # whether the scene is only being foreseen
    spotlit = Signal(str)  # a panel, by its key, asks to fill the screen

    def __init__(self, scene: Scene, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.now = _opened(scene, Document(), "")
        self.link: Link | None = None
        self.dragging = False
        self.held: Change | None = None  # the latest edit of the drag, which a run must not undo
        self.running = False
        self.proposing = False  # whether the change being announced is a step of a run
        self.withholding = False  # whether the tables keep their results back, until a question is answered
        self.masking: Callable[[Scene], Mask] = lambda scene: NO_MASK  # what a lesson keeps back of a scene
        self._past: deque[Moment] = deque(maxlen=UNDO_STEPS)
        self._future: list[Moment] = []
        self._merging: Hashable = None
        self._merge_until = 0.0

    @property
    def scene(self) -> Scene:
        return self.now.scene

    @property
    def mask(self) -> Mask:
        return self.masking(self.scene)

    @contextmanager
    def pretending(self, scene: Scene) -> Iterator[None]:
        """Hold another scene for a moment, and tell nobody."""
        now, self.now = self.now, replace(self.now, scene=scene)
        self.pretends = True
        try:
            yield
        finally:
            self.now, self.pretends = now, False

    @property
    def document(self) -> Document:
        return self.now.document

    @property
    def unsaved(self) -> bool:
        return self.now.unsaved

    def edit(self, label: str, change: Change, merge: Hashable = None, patient: bool = False) -> None:
        """Make a change that can be undone, or raise a Refusal and change nothing.

        Edits with the same `merge` are one step if they come in quick succession or are `patient`.
        So is everything that happens during a drag.
        """
        scene = change(self.scene).checked().trainable()
        if scene is self.scene:
            return
        if self.dragging and not self.proposing:
            self.held = change
        merge = "drag" if self.dragging else merge
        in_time = self.dragging or patient or time.monotonic() < self._merge_until
        if merge is not None and merge == self._merging and in_time:
            label = self.now.label
        else:
            self._remember(scene)
            self._forget_oldest()
        self._future.clear()
        self._merging, self._merge_until = merge, time.monotonic() + NUDGE_SECONDS
        self._show(Moment(scene, self.document, object(), label))

    def attempt(self, label: str, change: Change) -> None:
        """Edit, for a button or a menu: a refusal becomes a notice."""
        try:
            self.edit(label, change)
        except Refusal as refusal:
            self.warn(refusal)

    def slide(self, label: str, change: Change, merge: Hashable) -> None:
        """Edit, for a drag or a nudge: what would be refused just stops short."""
        with suppress(Refusal):
            self.edit(label, change, merge)

    def select(self, change: Change) -> None:
        """Change what is selected. That is neither a step to undo nor work to save."""
        scene = change(self.scene)
        if scene.views != self.scene.views or scene.examples is not self.scene.examples:
            self._show(replace(self.now, scene=scene))

    def open(self, scene: Scene, document: Document, unsaved: bool = False, forget: bool = False) -> None:
        """Show another scene. Unless told to forget it, Undo brings the old one back."""
        self._jump()
        if not forget:
            self._remember(scene)
            self._forget_oldest()
        self._future.clear()
        moment = _opened(scene, document, self.tr("opening a scene"))
        self._show(replace(moment, revision=object()) if unsaved else moment)

    @property
    def is_fresh(self) -> bool:
        """Whether the scene is the one that the window began with, and belongs to no file."""
        return self.history.is_fresh

    @property
    def history(self) -> History:
        return History(tuple(self._past), self.now, tuple(self._future))

    def resume(self, history: History) -> None:
        """Go on from another history, with its own steps to undo and redo."""
        self._jump()
        self._past, self._future = deque(history.past, UNDO_STEPS), list(history.future)
        self._show(history.now)

    def mark_saved(self, path: Path) -> None:
        self.document.path, self.document.saved, self.document.scratch = path, self.now.revision, False
        self.document.recovered, self._merging = False, None
        self.changed.emit()

    @property
    def undo_label(self) -> str | None:
        return self.now.label if self._past else None

    @property
    def redo_label(self) -> str | None:
        return self._future[-1].label if self._future else None

    def undo(self) -> None:
        if self._past and not self.dragging:
            self._jump()
            self._future.append(self.now)
            self._show(self._past.pop())

    def redo(self) -> None:
        if self._future and not self.dragging:
            self._jump()
            self._remember(self._future[-1].scene)
            self._show(self._future.pop())

    def set_dragging(self, dragging: bool) -> None:
        self.dragging, self.held = dragging, None
        if dragging or self._merging == "drag":
            self._merging = None
        if not dragging:
            self.changed.emit()  # axes that held still may now catch up

    def set_running(self, running: bool) -> None:
        if running != self.running:
            self.running = running
            self.changed.emit()

    def hover(self, link: Link | None) -> None:
        if link != self.link:
            self.link = link
            self.hovered.emit()

    def lights(self, example: int, klass: int | None = None) -> bool:
        """Return whether the mouse is on this example, or on this one class of it."""
        link = self.link
        return link is not None and link.example == example and klass in (None, link.klass)

    def warn(self, message: Message) -> None:
        self.noticed.emit(Notice(worded(message), alarm=True))

    def _remember(self, following: Scene) -> None:
        if self._past:  # a drag or a run has gone on since this one was measured
            self._past[-1] = replace(self._past[-1], size=bytes_beyond(self._past[-1].scene, self.scene))
        self._past.append(replace(self.now, size=bytes_beyond(self.scene, following)))

    def _forget_oldest(self) -> None:
        """The last edit can always be undone. Steps to redo were all once steps to undo, so this bounds them too."""
        size = sum(moment.size for moment in self._past)
        while size > UNDO_BYTES and len(self._past) > 1:
            size -= self._past.popleft().size

    def _jump(self) -> None:
        self._merging = self.held = None
        self.hover(None)
        self.jumped.emit()

    def _show(self, moment: Moment) -> None:
        self.now = moment
        self.changed.emit()


def _opened(scene: Scene, document: Document, label: str) -> Moment:
    document.saved = object()
    return Moment(scene, document, document.saved, label)


def begun(scene: Scene, document: Document) -> History:
    return History((), _opened(scene, document, ""))


def copied(history: History) -> History:
    """Return the same history on documents of its own, so that the two never write the same file or draft."""
    moments = (*history.past, history.now, *history.future)
    documents = {moment.document for moment in moments}
    twins = {each: replace(each, path=None, stamp=None, key=Document().key) for each in documents}
    moments, now = tuple(replace(moment, document=twins[moment.document]) for moment in moments), len(history.past)
    return History(moments[:now], moments[now], moments[now + 1 :])


def joined(earlier: History, later: History, label: str) -> History:
    """Return the later history, from whose beginning Undo leads on into the earlier."""
    first, *rest = [*later.past, later.now]
    last = replace(earlier.now, size=bytes_beyond(earlier.now.scene, first.scene))
    moments = (*earlier.past, last, replace(first, label=label), *rest)
    return History(moments[:-1], moments[-1], later.future)


def borrowed(scene: Scene) -> History:
    """Return the history of a lesson's scene: nothing to undo, and nothing to save."""
    return begun(scene, Document(scratch=True))
