"""Starting the application, and looking after the process while it runs."""

import ctypes
import gc
import logging
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread
from types import TracebackType

import numpy as np
from PySide6.QtCore import QAbstractEventDispatcher, QCoreApplication, QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from losslab import resources
from losslab.core.io import presets
from losslab.core.io.opening import is_scene_file
from losslab.core.scene.scene import Scene
from losslab.gui.kit.fonts import load_fonts
from losslab.gui.kit.theme import type_of
from losslab.gui.kit.words import worded
from losslab.gui.shell.prefetch import Prefetcher
from losslab.gui.shell.window import Window
from losslab.gui.state.drafts import free_drafts
from losslab.gui.state.filing import newer_draft
from losslab.gui.state.language import chosen_language, use_language
from losslab.gui.state.opener import is_users_table
from losslab.gui.state.places import data_folder, settings
from losslab.gui.state.store import Notice

M_ARENA_MAX = -8  # the C library's setting for how many heaps there may be
log = logging.getLogger("losslab")


class Application(QApplication):
    def event(self, event: QEvent) -> bool:
        """macOS hands over a double-clicked file in an event, not as an argument."""
        if not isinstance(event, QFileOpenEvent):
            return super().event(event)
        if Window.opened:
            Window.opened[-1].session.opener.open(Path(event.file()))
        return True


def _qt_arguments() -> list[str]:
    """macOS sends each launch argument back as a file to open, even Python's script, unless Qt was given it too."""
    given = sys.orig_argv[1:] if sys.platform == "darwin" else []
    return ["losslab", *(each for each in given if not each.startswith("-"))]  # our options are not Qt's


def application() -> QApplication:
    """Return the application, set up for drawing."""
    app = QApplication.instance() or Application(_qt_arguments())
    assert isinstance(app, QApplication)
    np.seterr(all="ignore")  # a curve that leaves the range of floats is just off the plot
    if app.applicationName() != "LossLab":
        app.setApplicationName("LossLab")
        app.setDesktopFileName("losslab")
        app.setStyle("Fusion")
        if sys.platform == "linux":  # or each of the worker's threads keeps a heap of its own, as large as it ever was
            ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
        load_fonts()
        app.setFont(type_of(13, False).prose_font)
        app.setWindowIcon(QIcon(str(resources.FOLDER / "icons" / "losslab.png")))
    return app


def start(scene: Scene | None, path: Path | None) -> QApplication:
    _start_log()
    sys.excepthook = report_exception
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, and the draft brings the work back
    app = application()
    use_language(chosen_language())
    Housekeeping(app)
    open_windows(scene, path)
    return app


def open_windows(scene: Scene | None, path: Path | None) -> None:
    """Open the scene that was asked for, and a window for each one that a crash took."""
    drafts = free_drafts()
    crashed = [draft for draft in drafts if draft.crashed]
    if path and (newer := newer_draft(path)):  # its window stands for the file
        crashed, scene, path = list(dict.fromkeys([newer, *crashed])), None, None
    for draft in reversed(crashed):
        window = Window()
        window.show()
        window.filing.restore(draft, first=True)
    if scene or path or not crashed:
        window = _window_on(scene, path)
    if drafts and not crashed and settings().value("offered") != drafts[0].file.stem:
        settings().setValue("offered", drafts[0].file.stem)
        text = QCoreApplication.translate("App", "Unsaved work from last time is kept under File > Unsaved Work.")
        offer = QCoreApplication.translate("App", "Open it")
        window.store.noticed.emit(Notice(text, ((offer, partial(window.filing.restore, drafts[0])),)))


def _window_on(scene: Scene | None, path: Path | None) -> Window:
    """With a path and no scene, the window reads the file. A bare table is previewed before it is opened."""
    is_saved = bool(path and is_scene_file(path))
    if scene and scene.data and is_users_table(table := scene.data.dataset) and not is_saved:
        window = Window()
        window.show()
        window.session.opener.preview(table.source, table)
        return window
    window = Window(presets.translated(scene, worded) if scene and not path else scene)
    if scene and path:
        window.filing.show(scene, path, first=True)
    elif path:
        window.session.opener.open_named(str(path))
    window.show()
    return window


def _log_file() -> Path:
    return data_folder() / "losslab.log"


def _start_log() -> None:
    with suppress(OSError):  # with nowhere to write, errors still go to the terminal
        data_folder().mkdir(parents=True, exist_ok=True)
        too_long = _log_file().exists() and _log_file().stat().st_size > 1_000_000
        handler = logging.FileHandler(_log_file(), "w" if too_long else "a", encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        log.addHandler(handler)


def report_exception(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Log what went wrong and say so. Scenes are frozen, so a failed edit has not harmed the open one."""
    log.error("Unexpected exception", exc_info=(kind, error, trace))
    if log.handlers and not Window.opened:  # there is no window to say it in, and the log has taken it off the terminal
        sys.__excepthook__(kind, error, trace)
    text = QCoreApplication.translate("App", "Something went wrong ({error}). Your scene is safe. Details: {log}")
    notice = Notice(text.format(error=f"{kind.__name__}: {error}"[:200], log=_log_file()), alarm=True)
    active = QApplication.activeWindow()
    for window in [active] if isinstance(active, Window) else Window.opened[-1:]:
        QTimer.singleShot(0, window, partial(window.notices.tell, notice))  # it may have come from painting


def tidy_memory() -> None:
    """Collect garbage, and hand the holes that large arrays left in the heap back to the system."""
    gc.collect()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)


class Housekeeping(QObject):
    """Collects garbage on this thread only: on a worker it would destroy Qt objects there."""

    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        gc.disable()
        self._timer = QTimer(self, singleShot=True, interval=2000)
        self._timer.timeout.connect(self._tidy)
        QAbstractEventDispatcher.instance().aboutToBlock.connect(self._plan)  # so an idle window is never woken
        QTimer.singleShot(300, self, self._settle)

    def _settle(self) -> None:
        """Do what can wait until the first frame is up."""
        from threadpoolctl import threadpool_limits

        # Leave the window a core. While the thread that set this limit lives, no other can change it, as sweeps must.
        limiting = Thread(target=threadpool_limits, args=[max(1, (os.cpu_count() or 2) - 1)])
        limiting.start()
        limiting.join()
        sys.setswitchinterval(0.001)
        gc.freeze()  # so that later collections need not walk through the libraries
        QAbstractEventDispatcher.instance().aboutToBlock.connect(self._prefetch)

    def _prefetch(self) -> None:
        for window in Window.opened:
            if "prefetcher" not in vars(window):
                prefetcher = window.prefetcher = Prefetcher(window)  # type: ignore[attr-defined]
                prefetcher.finished.connect(self._freeze)
                window.destroyed.connect(lambda: gc.unfreeze())  # or its scene would never be collected

    @staticmethod
    def _freeze() -> None:
        """Spare later collections a walk through the pages. A data set is too large to risk keeping for good."""
        if not any(each.store.scene.data for each in Window.opened):
            gc.collect()
            gc.freeze()

    @staticmethod
    def _tidy() -> None:
        # It takes several frames, which a drag would feel, and far longer among the rows of a file that is being read.
        if not (QApplication.mouseButtons() or any(each.session.opener.reading.busy for each in Window.opened)):
            tidy_memory()

    def _plan(self) -> None:
        if gc.get_count()[0] > 2000 and not self._timer.isActive():
            self._timer.start()
