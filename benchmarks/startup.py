"""From launch to the first painted frame, beside a bare pyqtgraph window with four plots. Needs a display."""

import os
import statistics
import subprocess
import sys
import time

from results import Results

# Both programs end as soon as their fourth plot has been painted. This imports nothing for them: it waits until they
# import pyqtgraph themselves.
STOP_AT_FIRST_FRAME = """
import os, sys
class Watcher:
    def find_spec(self, *_):
        if view_class := getattr(sys.modules.get("pyqtgraph"), "GraphicsView", None):
            sys.meta_path.remove(self)
            count_paints(view_class)
def count_paints(view_class):
    from PySide6.QtCore import QEvent, QTimer
    painted, handle = set(), view_class.viewportEvent
    def counted(view, event):
        if event.type() == QEvent.Type.Paint:
            painted.add(id(view))
            if len(painted) == 4:
                QTimer.singleShot(0, lambda: os._exit(0))
        return handle(view, event)
    view_class.viewportEvent = counted
sys.meta_path.insert(0, Watcher())
"""
BARE = """
import pyqtgraph as pg
from PySide6.QtWidgets import QGridLayout, QWidget
app, window = pg.mkQApp(), QWidget()
grid = QGridLayout(window)
for index in range(4):
    plot = pg.PlotWidget()
    plot.plot([0, 1, 2], [2, 0, 1])
    grid.addWidget(plot, index // 2, index % 2)
window.resize(1440, 900)
window.show()
app.exec()
"""
OURS = "from losslab.cli import main; main([])"


def seconds(program: str) -> float:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", STOP_AT_FIRST_FRAME + program], env=environment, check=True)
    return time.perf_counter() - start


def measure(results: Results, cifar: str) -> None:
    pairs = [(seconds(OURS), seconds(BARE)) for _ in range(22)][1:]  # the first fills the caches
    ours, bare = (statistics.median(times) for times in zip(*pairs, strict=True))
    results.faster("Launch to first frame (at most 1.3 times as long)", ours, bare, 1 / 1.3, "s")
