"""Which screen the room sees while presenting, and which the speaker."""

import time
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

from losslab.gui.shell.host import Host
from losslab.gui.state.places import settings

if TYPE_CHECKING:
    from losslab.gui.shell.speaker import SpeakerView


class Screens(QObject):
    def __init__(self, window: Host) -> None:
        super().__init__(window)
        self._window = window
        self.speaker: SpeakerView | None = None
        self._began: float | None = None
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        for signal in (app.screenAdded, app.screenRemoved):
            signal.connect(self._arrange, Qt.ConnectionType.QueuedConnection)  # once Qt has moved the windows itself
        window.stage.changed.connect(self._follow)

    def _follow(self) -> None:
        if self._window.stage.presenting != (self._began is not None):
            self._began = time.monotonic() if self._window.stage.presenting else None
            self._arrange()

    def swap(self) -> None:
        if self._began is not None and len(QGuiApplication.screens()) > 1:
            settings().setValue("swapped", int(not _swapped()))
            self._arrange()

    def _arrange(self) -> None:
        """The notes go on the primary screen, a laptop's own, so that the room is not shown the answers."""
        window, primary = self._window, QGuiApplication.primaryScreen()
        others = [each for each in QGuiApplication.screens() if each is not primary]
        if self._began is None or not others:
            if self.speaker and self._began is not None:
                _fill(primary, window)
            self.close()
            return
        from losslab.gui.shell.speaker import SpeakerView

        other = window.screen() if window.screen() in others else others[0]
        room, desk = (primary, other) if _swapped() else (other, primary)
        if not self.speaker:
            self.speaker = SpeakerView(window, self._began, self.swap)
            self.speaker.closed.connect(self._forget_speaker)
        _fill(room, window)
        _fill(desk, self.speaker)
        window.activateWindow()

    def _forget_speaker(self) -> None:
        self.speaker = None

    def close(self) -> None:
        if self.speaker:
            self.speaker.close()


def _swapped() -> bool:
    return str(settings().value("swapped")) == "1"


def _fill(screen: QScreen, window: QWidget) -> None:
    if window.screen() is not screen or not window.isVisible():
        window.setWindowState(Qt.WindowState.WindowNoState)  # a window that fills a screen cannot be moved
        window.setScreen(screen)
        window.setGeometry(screen.geometry())
    window.showFullScreen()
