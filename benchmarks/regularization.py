"""Drags on the Regularization page, with 1,000 points. Give the path of CIFAR-10 to time that too."""

import math
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import Results, drag_ms, open_window, wait_until_idle
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from losslab.core import edits, presets
from losslab.core.examples import Examples


def thousand_points(_):
    scene, y = presets.preset("nine-points"), np.arange(1000) % 3
    x = np.random.default_rng(0).normal([[0.5, 0.5], [-0.5, 0.4], [0.3, -0.5]] * 334, 0.3)[:1000]
    return replace(scene, examples=Examples(x, y, tuple(map(str, range(1000))), scene.examples.features))


def drags(window, name: str) -> dict[str, float]:
    page, store, times = window.page, window.store, {}

    def time(what: str, plot, place) -> None:
        store.edit("", lambda scene: edits.set_objective(scene, penalty="l2", lambda_=0.1))
        wait_until_idle(window)
        QTest.qWait(200)
        x, y = place()
        start = QPointF(plot.chart.px(x), plot.chart.py(y))
        times[f"Regularization, {name}: {what}"] = drag_ms(window, plot.viewport(), start)

    time("lambda", page.path.plot, lambda: (math.log10(0.1), 0))
    time("the optimum", page.geometry_panel.plot, lambda: page.geometry_panel.optimum)
    doubled = page.doubling.plot
    time("2W", doubled, lambda: doubled.chart.data_at(doubled.chart.handles[0][1]))
    time("a noisy point", page.overfitting.plot, lambda: store.scene.regularization.points[5])
    return times


def main(cifar: str | None = None) -> None:
    window, results = open_window(), Results()
    window.store.edit("", thousand_points)
    window.show_page("regularization")
    times = drags(window, "1,000 points")
    if cifar:
        window.store.mark_saved(Path("benchmark.losslab"))  # or opening would ask about the edits
        window.session.opener.open(Path(cifar))
        wait_until_idle(window)
        window.show_page("regularization")
        times |= drags(window, "CIFAR-10")
    window.session.close()
    window.hide()

    results.drags(times)
    results.finish()


if __name__ == "__main__":
    main(*sys.argv[1:2])
