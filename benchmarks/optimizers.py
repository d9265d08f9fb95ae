"""The searches on CIFAR-10, and drags on the Optimizers page. Give the path of the data set."""

import sys

import numpy as np
from baselines import seconds, with_bias
from common import Results, drag_ms, matplotlib_ms, open_window, wait_until_idle
from PySide6.QtCore import QPointF

from losslab.core import presets, training
from losslab.core.opening import open_scene
from losslab.core.race.protocols import protocol

TIMED_TRIES = 100  # of the plain loop, whose tries all cost the same


def plain_search(x: np.ndarray, y: np.ndarray) -> None:
    rng, rows, least = np.random.default_rng(0), np.arange(len(y)), np.inf
    for _ in range(TIMED_TRIES):
        scores = 1e-4 * rng.standard_normal((10, x.shape[1])) @ x.T
        least = min(least, np.maximum(0, scores - scores[y, rows] + 1).sum() / len(y) - 1)


def searches(results: Results, scene) -> None:
    start = protocol(scene.data.dataset, "random")
    x, y = with_bias(start.data.x(start.data.parts.train)), start.data.dataset.y[start.data.parts.train]
    baseline = seconds(lambda: plain_search(x, y), 1) * 1000 / TIMED_TRIES
    results.faster(
        "Random search, 1,000 tries (baseline from 100)", seconds(lambda: training.fit(start)), baseline, 6, "s"
    )


def drags(results: Results, cifar) -> None:
    window = open_window()
    baseline = matplotlib_ms()
    window.show_page("optimizers")
    page = window.page

    def knob(setting):
        return setting.slider, QPointF(setting.slider.x_of(setting.slider.value()), 10), 30

    def start():
        return page.paths.plot.viewport(), page.paths.plot.chart.handles[0][0].center(), 20

    for name, scene in (("Nine points", presets.preset("nine-points")), ("CIFAR-10", cifar)):
        for what, grip in (
            ("going back in time", lambda: (page.scrubber.moment.slider, QPointF(150, 10), 60)),
            ("the minibatch", lambda: (page.cloud.batch.slider, QPointF(100, 10), 60)),
            ("the start", start),
            ("the step size", lambda: knob(page.controls.step_size)),
        ):
            window.filing.show(scene)
            page.marshal.start()
            wait_until_idle(window)
            results.faster(f"Optimizers, {name}: {what}", drag_ms(window, *grip()), baseline, 2, "ms")
    window.close()


if __name__ == "__main__":
    table, data = Results(), open_scene(sys.argv[1])
    searches(table, data)
    drags(table, data)
    table.finish()
