"""Which scene is in the store: a topic's own example, or the one that all topics share.

Each keeps its own edits and undo. The one that leaves the store is kept under Unsaved Work, like any other.
"""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from losslab.core.base.messages import Message
from losslab.core.io import presets
from losslab.core.scene.scene import Scene
from losslab.gui.kit.words import worded
from losslab.gui.state.store import Document, History, Moment, Notice, Store, begun, borrowed, copied, joined
from losslab.gui.state.worker import Worker

LANE = "example"
SHARED = ""
FIRST_TOPIC = "workbench/all-four"


class Request(NamedTuple):
    """What a topic needs in order to have a scene."""

    key: str
    example: Callable[[], Scene]
    objection: Callable[[Scene], Message | None]
    slow: bool
    begin: Callable[[], None]


class TopicScenes(QObject):
    changed = Signal()

    def __init__(self, store: Store, worker: Worker, showing: str = SHARED) -> None:
        """`showing` is the topic whose example the store begins with, if it is one."""
        super().__init__(store)
        self._store, self._worker, self._showing = store, worker, showing
        self._waiting: dict[str, History] = {}
        self._request: Request | None = None
        self.sharing = showing == SHARED
        self.objection: Message | None = None  # why the topic on show has its own example, though a scene is shared
        self.loading = False

    @property
    def shared(self) -> Scene | None:
        """The scene that is shared, or was last."""
        history = self._store.history if self._showing == SHARED else self._waiting.get(SHARED)
        return history.now.scene if history else None

    @property
    def changed_files(self) -> list[Moment]:
        """The scenes that are not on show, belong to a file, and have changes to save."""
        return [each.now for each in self._waiting.values() if each.now.unsaved and each.now.document.path]

    def show(self, request: Request) -> None:
        self.stop_loading()
        self._request, shared = request, self.shared if self.sharing else None
        self.objection = request.objection(shared) if shared else None
        key = SHARED if shared and not self.objection else request.key
        if key in self._waiting:
            self._swap(key, self._waiting.pop(key))
        elif key != self._showing and request.slow:
            self.loading = True
            self._worker.submit(LANE, lambda task: task.publish(request.example()), self._arrive)
        elif key != self._showing:
            self._arrive(request.example())
        self.changed.emit()

    def stop_loading(self) -> None:
        self._worker.cancel(LANE)
        self.loading = False

    def _arrive(self, scene: Scene) -> None:
        assert self._request
        self._swap(self._request.key, begun(presets.translated(scene, worded), Document(example=True)))
        self.loading = False
        self.changed.emit()
        self._request.begin()

    def _swap(self, key: str, history: History) -> None:
        self._waiting[self._showing], self._showing = self._store.history, key
        self._store.resume(history)

    def share(self) -> None:
        """Make the scene on show the one that all topics share. The topic keeps a copy of it, as it is now."""
        self.stop_loading()
        if self._showing != SHARED:
            self._waiting[self._showing], self._showing = copied(self._store.history), SHARED
            self._store.document.example = False
            if earlier := self._waiting.pop(SHARED, None):
                self._store.resume(joined(earlier, self._store.history, self.tr("sharing a scene")))
                if not earlier.is_fresh:
                    self._store.noticed.emit(Notice(self.tr("Undo leads back to the scene that was shared before.")))
        self.sharing, self.objection = True, None
        self.changed.emit()

    def make_way(self) -> None:
        """A scene is about to be opened. It will be shared, and Undo will lead back to the one shared before."""
        if SHARED in self._waiting:
            self._swap(SHARED, self._waiting.pop(SHARED))
        self.share()

    def set_sharing(self, sharing: bool) -> None:
        """Go back to the topics' own examples, or to the scene that was shared last."""
        self.sharing = sharing
        if self._request:
            self.show(self._request)

    def hand_over(self, other: "TopicScenes") -> None:
        """Give all the work to another window. An example that is untouched is left for it to make afresh."""
        histories = self._waiting | {self._showing: self._store.history}
        kept = {key: each for key, each in histories.items() if key == SHARED or not each.is_fresh}
        self._store.resume(borrowed(self._store.scene))  # leaves this window nothing to ask about
        if other._showing in kept:
            other._store.resume(kept.pop(other._showing))
        self._waiting, other._waiting, other.sharing = {}, kept, self.sharing
