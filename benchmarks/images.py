"""The window on CIFAR-10: frame times while training, and peak memory. Give the path of the data set."""

import resource
import sys
from pathlib import Path

from common import Results, drag_ms, flush, open_window, percentile_ms, wait_until_idle
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from losslab.core import edits


def main(path: str) -> None:
    window, results = open_window(), Results()
    store, runner = window.store, window.session.runner
    window.session.opener.open(Path(path))
    wait_until_idle(window)
    page = window.page
    page.training.train.click()
    wait_until_idle(window)

    def keep_training() -> None:
        store.edit("", lambda scene: edits.set_optimizer(scene, iterations=scene.steps + 100_000, decay=False))
        runner.toggle()
        QTest.qWait(200)

    def whole_page(_: int) -> None:
        page.refresh()
        flush()

    keep_training()
    steps = store.scene.steps
    times = {"Images: the whole page, while training": percentile_ms(whole_page)}
    assert store.scene.steps > steps + 1000, "training has stalled"
    slider = page.objective.strength.slider
    times["Images: dragging lambda, while training"] = drag_ms(window, slider, QPointF(slider.width() / 2, 10), 30)
    runner.stop()
    window.show_page("workbench")
    QTest.qWait(200)
    grid = window.page.scores.grid
    times["Workbench, 30,730 weights: a score"] = drag_ms(window, grid, grid.frame.box(*grid.current).center())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    window.close()

    results.drags(times)
    results.faster("Peak memory, beside the float64 array alone", peak, 50_000 * 3072 * 8 / 1e6, 2, "MB", most=600)
    results.finish()


if __name__ == "__main__":
    main(sys.argv[1])
