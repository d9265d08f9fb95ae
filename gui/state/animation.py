"""Showing scenes one after another, as a single edit. To the panels it is a drag, so they hold as still as they can."""

import time
from collections.abc import Callable, Sequence

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QTimer

from losslab.core.scene.scene import Scene
from losslab.gui.state.store import Store

FRAME_MS = 25
PAUSE = 0.25  # seconds for which the first scene is seen on the axes that will hold the last
FORESEEN = 6  # how many of the scenes the axes are fitted to
_INTERRUPTIONS = (QEvent.Type.MouseButtonPress, QEvent.Type.KeyPress, QEvent.Type.Wheel)


class Animation(QObject):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store = store
        self._scenes: Sequence[Scene] = ()
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._advance)
        store.jumped.connect(self.stop)

    @property
    def playing(self) -> bool:
        return bool(self._scenes)

    def play(self, label: str, scenes: Sequence[Scene], seconds: float, then: Callable[[], None]) -> None:
        """Hold the first scene for a moment, go through the rest, and call `then` on the last."""
        self.finish()
        self._store.foreseen.emit([scenes[-1], *scenes[:: max(1, len(scenes) // FORESEEN)][::-1]])
        self._label, self._scenes, self._then = label, scenes, then
        self._began, self._seconds = time.monotonic() + PAUSE, seconds
        self._store.set_dragging(True)
        self._timer.start()
        self._watch_input(True)
        self._show(scenes[0])

    def finish(self) -> None:
        """Go straight to the end."""
        if self.playing:
            self._show(self._scenes[-1])
            self.stop()
            self._then()

    def stop(self) -> None:
        if self.playing:
            self._scenes = ()
            self._timer.stop()
            self._watch_input(False)
            self._store.set_dragging(False)

    def _advance(self) -> None:
        """Frames go by the clock, so a slow machine skips some and takes no longer."""
        share = (time.monotonic() - self._began) / self._seconds
        index = 1 + int(share * (len(self._scenes) - 2)) if share > 0 else 0
        self.finish() if index >= len(self._scenes) - 1 else self._show(self._scenes[index])

    def _show(self, scene: Scene) -> None:
        self._store.slide(self._label, lambda _: scene, None)

    def _watch_input(self, watching: bool) -> None:
        if application := QCoreApplication.instance():
            application.installEventFilter(self) if watching else application.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click or a key ends the animation, and does nothing else: what it was aimed at may have moved."""
        if event.type() not in _INTERRUPTIONS:
            return False
        self.finish()
        return True
