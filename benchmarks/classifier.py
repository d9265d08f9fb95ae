"""Drags on the Classifier page with 1,000 points, from the mouse event to the painted frame."""

from itertools import islice

import numpy as np
from common import Results, drag_ms, matplotlib_ms, open_window, wait_until_idle
from PySide6.QtCore import QPointF

from losslab.core import edits, scenefile
from losslab.core.data.dataset import Source
from losslab.core.data.generated import generate
from losslab.core.descent import descend
from losslab.gui.store import Document

# What is dragged, the pattern of points, the scene's settings, and whether to time it during a run too.
CASES = [
    ("a point", "blobs", {}, True),
    ("an arrow", "blobs", {}, True),
    ("a point, probabilities", "blobs", {"classifier": {"probabilities": True}}, True),
    ("a point, SVM beside softmax", "blobs", {"classifier": {"compare": True}}, False),
    ("a point, polar", "rings", {"features": "polar"}, True),
    ("the morph", "rings", {"features": "polar", "classifier": {"morph": 0.5}}, False),
    ("a point, two layers", "spirals", {"hidden": 16, "loss": "softmax"}, True),
]


def scene_of(pattern: str, settings: dict):
    points = generate(Source(name=pattern, count=1000))
    document = {"x": points.x.tolist(), "y": points.y.tolist(), "classes": list(points.classes), "features": "none"}
    training = {"penalty": "l2", "lambda": 0.001, "optimizer": {"method": "adam", "step_size": 0.05}}
    scene = scenefile.from_document(document | training | settings)
    *_, last = islice(descend(scene), 100)
    return edits.select_example(scene.at(last, ()), int(np.argmax(points.x[:, 1])))


def target(page, name: str):
    if name == "the morph":
        slider = page.transformed.morph.slider
        return slider, QPointF(slider.rect().center())
    board = page.svm if page.svm.isVisible() else page.plane
    x, y = board.arrows.shown[0].tip if name == "an arrow" else board.places[board.points.selected]
    return board.plot.viewport(), QPointF(board.plot.chart.px(x), board.plot.chart.py(y))


def main() -> None:
    results, window = Results(), open_window()
    baseline = matplotlib_ms()
    window.show_page("classifier")
    for name, pattern, settings, runs in CASES:
        for running in (False, True)[: 1 + runs]:
            window.store.open(scene_of(pattern, settings), Document())
            for _ in range(2):  # the layout settles, and then what depends on it
                wait_until_idle(window)
            widget, point = target(window.page, name)
            if running:
                window.session.runner.toggle()
            title = f"Classifier: drag {name}{', running' * running}"
            results.faster(title, drag_ms(window, widget, point), baseline, 2, "ms")
    window.session.close()
    results.finish()


if __name__ == "__main__":
    main()
