"""Building the pages, and making their slow examples, ahead of time, so that the first click on each is quick."""

from collections.abc import Iterator
from importlib import import_module

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from losslab.gui.pages.catalogue import PAGES
from losslab.gui.shell.window import Window

PAUSE_MS = 30  # between pieces of work, for the window to answer in
TEACHING = ("losslab.core.teaching.lessons.course", "losslab.gui.teaching.lessons.dock")


class Prefetcher(QObject):
    """Works a piece at a time, and only while nothing else is going on."""

    finished = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._pieces = window, self._work()
        self.timer = QTimer(self, interval=PAUSE_MS)
        self.timer.timeout.connect(self._go_on)
        self.timer.start()

    def _go_on(self) -> None:
        session = self._window.session
        if not (QApplication.mouseButtons() or session.worker.busy()) and next(self._pieces, "done"):
            self.timer.stop()
            self.finished.emit()

    def _work(self) -> Iterator[None]:
        window = self._window
        for key, kind in PAGES.items():
            import_module(kind.module)
            yield
            page = window.page_for(key)
            yield
            page.ensurePolished()
            yield
        for module in TEACHING:
            import_module(module)
            yield
        examples = [topic.example for page in window.pages.values() for topic in page.topics.values() if topic.slow]
        for make in (*examples, _read_the_course):
            window.session.worker.submit("prefetch", lambda _, make=make: make())  # type: ignore[misc]
            yield


def _read_the_course() -> None:
    from losslab.core.teaching.lessons.course import course
    from losslab.gui.kit.prose import formula

    course()
    formula("x")  # loads the typesetter and its font
