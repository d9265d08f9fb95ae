"""What the benchmarks share: a real window, timing of drags, and the table of results."""

import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np

os.environ["LOSSLAB_HOME"] = tempfile.mkdtemp(prefix="losslab-benchmark-")

FRAME_MS = 1000 / 60


class Results:
    """Prints each comparison as it is made. The exit status says whether every target was met."""

    def __init__(self) -> None:
        self.missed = 0
        print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
        print(f"{'':<54}{'LossLab':>12}{'baseline':>12}{'ratio':>8}{'target':>8}")

    def faster(self, name: str, ours: float, baseline: float, target: float, unit: str, most: float = np.inf) -> None:
        met = baseline / ours >= target and ours <= most
        self.missed += not met
        figures = f"{ours:>9.3g} {unit:<2}{baseline:>9.4g} {unit:<2}{baseline / ours:>7.2f}x{target:>7.3g}x"
        print(f"{name:<54}{figures}  {'met' if met else 'MISSED'}", flush=True)

    def drags(self, times: dict[str, float]) -> None:
        """Set frame times beside matplotlib's: each must be twice as fast, and fit in a frame."""
        baseline = matplotlib_ms()
        for name, milliseconds in times.items():
            self.faster(name, milliseconds, baseline, 2, "ms", most=FRAME_MS)

    def finish(self) -> None:
        sys.exit(1 if self.missed else 0)


def percentile_ms(frame: Callable[[int], None], frames: int = 300) -> float:
    """Return the 95th percentile of a frame's time, with frames asked for 60 times a second."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    times: list[float] = []
    loop = QEventLoop()

    def tick() -> None:
        start = time.perf_counter()
        frame(len(times))
        times.append(1000 * (time.perf_counter() - start))
        if len(times) == frames + 20:
            loop.quit()
        else:
            timer.start(max(1, int(FRAME_MS - times[-1])))

    timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start(0)
    loop.exec()
    return float(np.percentile(times[20:], 95))


def flush() -> None:
    """Paint what is pending, and wait until the display has it."""
    from PySide6.QtWidgets import QApplication

    QApplication.processEvents()
    QApplication.sync()


def open_window(size: tuple[int, int] = (1920, 1080)):
    from PySide6.QtTest import QTest

    from losslab.gui.app import Housekeeping, application
    from losslab.gui.window import Window

    Housekeeping(application())
    window = Window(size=size)
    window.show()
    QTest.qWaitForWindowExposed(window)
    QTest.qWait(500)
    assert (window.width(), window.height()) == size, "the screen is too small"
    return window


def wait_until_idle(window) -> None:
    from PySide6.QtCore import QEventLoop
    from PySide6.QtWidgets import QApplication

    while window.session.worker.busy():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    flush()


def drag_ms(window, widget, point, reach: int = 60) -> float:
    """Drag to and fro from a point of a widget, and time each move from the event to the painted frame."""
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    handle, start = window.windowHandle(), widget.mapTo(window, point.toPoint())
    left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    changes, last = [], [window.store.scene]

    def frame(count: int) -> None:
        offset = abs((count * 6) % (4 * reach) - 2 * reach) - reach
        QTest.mouseMove(handle, start + QPoint(offset, 0))
        flush()
        changes.append(window.store.scene is not last[0])
        last[0] = window.store.scene

    QTest.mouseMove(handle, start)
    QTest.mousePress(handle, left, plain, start)
    result = percentile_ms(frame)
    QTest.mouseRelease(handle, left, plain, start)
    assert sum(changes) > 60, f"the drag made only {sum(changes)} changes"
    return result


def matplotlib_ms(size: tuple[int, int] = (1920, 1080)) -> float:
    """Time matplotlib redrawing four plots like the Workbench's: artists made once, and only their data set."""
    from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
    from matplotlib.figure import Figure

    canvas = FigureCanvasQTAgg(Figure())
    (pieces, bowl), (bars, jiggle) = canvas.figure.subplots(2, 2)
    w, noise = np.linspace(-3, 7, 81), np.random.default_rng(0).uniform(-1, 1, (2, 1000))
    lines = [pieces.plot(w, 2 * np.abs(w), "-" if i < 3 else "--")[0] for i in range(9)]
    layers = [bowl.fill_between(w, 0, np.abs(w), alpha=0.3) for _ in range(3)]
    lines += [bowl.plot(w, np.abs(w))[0], *(jiggle.plot(w, np.abs(w))[0] for _ in range(2))]
    rectangles = bars.bar(range(9), np.ones(9))
    clouds = [jiggle.plot(*noise, ".", alpha=0.3)[0] for _ in range(2)]
    labels = [pieces.text(1, 3 * i, "") for i in range(3)] + [bowl.text(1, 3 * i, "") for i in range(2)]
    for axes in (pieces, bowl, bars, jiggle):
        axes.set(title="Title", xlabel="weight", autoscale_on=False)
    canvas.resize(*size)
    canvas.show()

    def frame(count: int) -> None:
        shift = np.sin(count / 10)
        for i, line in enumerate(lines):
            line.set_ydata(np.maximum(0, (i % 3 - 1) * w + 3 + shift))
        for i, layer in enumerate(layers):
            layer.set_data(w, i * np.abs(w + shift) / 3, (i + 1) * np.abs(w + shift) / 3)
        for i, rectangle in enumerate(rectangles):
            rectangle.set_height(abs(np.sin(i + shift)))
        for cloud in clouds:
            cloud.set_ydata(noise[1] + 2 + shift)
        for label in labels:
            label.set_text(f"loss {shift:.2f}")
        canvas.draw()
        flush()

    result = percentile_ms(frame, 150)
    canvas.close()
    return result
