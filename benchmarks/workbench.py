"""From a mouse move to the painted Workbench at 1920x1080, beside matplotlib. Needs a display that large."""

import numpy as np
from common import FRAME_MS, Results, drag_ms, matplotlib_ms, open_window
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from losslab.core import edits, presets, scenefile


def crowd(**settings: object):
    """Return a scene of 1,000 examples in 10 classes, different on every run."""
    rng = np.random.default_rng()
    y = rng.integers(10, size=1000)
    x = rng.normal(size=(10, 8))[y] + rng.normal(size=(1000, 8))
    return scenefile.from_document(
        {"x": x.tolist(), "y": y.tolist(), "W": rng.normal(size=(10, 8)).tolist(), **settings}
    )


def main() -> None:
    window = open_window()
    page, results = window.page, Results()
    baseline = matplotlib_ms()

    def score():
        return page.scores.grid, page.scores.grid.frame.box(*page.scores.grid.current).center()

    def weight():
        return page.weights.grid, page.weights.grid.frame.box(1, 1).center()

    def ball():
        plot = page.bowl.map.plot if window.store.scene.view.contour else page.bowl.plot
        return plot.viewport(), QPointF(plot.chart.handles[0][0].center())

    default, nine = presets.preset("cat-car-frog"), presets.preset("nine-points")
    for name, scene, grip, running in (
        ("Cat, car, frog: a score", default, score, False),
        ("Cat, car, frog: a weight", default, weight, False),
        ("Cat, car, frog: the ball", default, ball, False),
        ("Cat, car, frog: a score, during a run", edits.set_objective(default, loss="softmax"), score, True),
        ("Nine points, softmax laid over: a weight", edits.set_view(nine, overlay=True), weight, False),
        ("Nine points: a weight, during a run", nine, weight, True),
        ("Nine points, contour map: a weight", edits.set_view(nine, contour=True), weight, False),
        ("1,000 examples, SVM: a score", crowd(), score, False),
        ("1,000 examples, softmax: the ball", crowd(loss="softmax"), ball, False),
        ("1,000 examples, SVM: a weight, during a run", crowd(), weight, True),
        ("1,000 examples, contour map: a weight", crowd(view={"contour": True}), weight, False),
    ):
        window.filing.show(scene)
        QTest.qWait(300)
        if running:
            window.session.runner.toggle()
            QTest.qWait(100)
        results.faster(name, drag_ms(window, *grip()), baseline, 4, "ms", most=FRAME_MS)
    window.close()
    results.finish()


if __name__ == "__main__":
    main()
