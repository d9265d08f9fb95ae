"""A real window, and the timing of its frames and stalls."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from results import FRAME_MS

from losslab.gui.shell.app import Housekeeping, application
from losslab.gui.shell.prefetch import Prefetcher
from losslab.gui.shell.window import Window

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
WARM_UP = 5  # frames


def wait(milliseconds: float) -> None:
    """Unlike QTest.qWait, this lets the worker have the interpreter."""
    loop = QEventLoop()
    timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    timer.start(int(milliseconds))
    loop.exec()


def open_window(scene=None, size: tuple[int, int] = (1920, 1080)) -> Window:
    if not application().findChild(Housekeeping):
        Housekeeping(application())
    window = Window(scene, size)
    window.show()
    QTest.qWaitForWindowExposed(window)
    wait(400)
    while any(each.timer.isActive() for each in window.findChildren(Prefetcher)):
        wait(50)
    assert (window.width(), window.height()) == size, "the screen is too small"
    return window


def discard(window: Window) -> None:
    window.store.document.scratch = True  # or closing would ask about the edits
    window.close()
    wait(20)


def flush() -> None:
    """Paint what is pending, and wait until the display has it."""
    QApplication.processEvents()
    QApplication.sync()


def settle(window: Window, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    wait(30)
    while window.session.worker.busy() and time.monotonic() < deadline:
        wait(10)


def frame_times(frame: Callable[[int], None], frames: int) -> list[float]:
    """Ask for frames 60 times a second, and return the milliseconds of each."""
    times: list[float] = []
    for count in range(WARM_UP + frames):
        start = time.perf_counter()
        frame(count)
        times.append(1000 * (time.perf_counter() - start))
        wait(max(1, FRAME_MS - times[-1]))
    return times[WARM_UP:]


def percentile(times: list[float]) -> float:
    return float(np.percentile(times, 95))


def longest_stall(work: Callable[[], object]) -> float:
    """Return the most milliseconds for which the window could not answer, while `work` runs and waits."""
    beats = [time.perf_counter()]
    heart = QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    work()
    wait(10)
    heart.stop()
    return 1000 * float(np.diff(beats).max())


class Drag(NamedTuple):
    frame_ms: float  # the 95th percentile, from the mouse event to the painted frame
    stall_ms: float  # the longest, pressing and letting go included
    moved: bool


def drag(window: Window, widget, point: QPointF, reach: int = 60, frames: int = 60) -> Drag:
    handle, start = window.windowHandle(), widget.mapTo(window, point.toPoint())
    times: list[float] = []
    states = set()

    def frame(count: int) -> None:
        QTest.mouseMove(handle, start + QPoint(abs((count * reach // 10 + reach) % (4 * reach) - 2 * reach) - reach, 0))
        flush()
        states.add((window.store.now.revision, getattr(widget.parent(), "spans", None)))

    def whole() -> None:
        QTest.mouseMove(handle, start)
        QTest.mousePress(handle, LEFT, PLAIN, start)
        times.extend(frame_times(frame, frames))
        QTest.mouseRelease(handle, LEFT, PLAIN, start)
        wait(60)

    stall = longest_stall(whole)
    return Drag(percentile(times), stall, len(states) > 1)
