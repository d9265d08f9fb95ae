"""Slices of CIFAR-10 beside a loop over the grid, and the Landscape page's drags beside matplotlib.

Usage: python benchmarks/landscape.py CIFAR-10 [slices | drags]. The drags need a display of 1920x1080.
"""

import sys
import time

import numpy as np
from common import FRAME_MS, Results, drag_ms, flush, matplotlib_ms, open_window, percentile_ms, wait_until_idle

from losslab.core import edits, presets
from losslab.core.landscape.directions import cut_through, fitting_spans
from losslab.core.landscape.sample import sample, scores_in_hand
from losslab.core.objective import Objective
from losslab.core.opening import open_scene


def svm(scores, rows, y):
    margins = np.maximum(0, scores - scores[rows, y][:, None] + 1)
    return margins.sum() / len(y) - 1


def softmax(scores, rows, y):
    shifted = scores - scores.max(axis=1, keepdims=True)
    return (np.log(np.exp(shifted).sum(axis=1)) - shifted[rows, y]).mean()


def looped(loss, plane, x, y, a, b):
    """The baseline: the three tables of scores are cached, and each point of the grid is one vectorized loss."""
    start, first, second, rows = x @ plane.W.T + plane.b, x @ plane.first.W.T, x @ plane.second.W.T, np.arange(len(y))
    return np.array([[loss(line + up * second, rows, y) for up in b] for line in (start + t * first for t in a)])


def best_ms(repeats, work, *arguments):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work(*arguments)
        times.append(1000 * (time.perf_counter() - began))
    return min(times), result


def slices(results, scene) -> None:
    cut, (x, y) = cut_through(scene), sample(scene, 1000)
    a, b = (np.linspace(*span, 101) for span in fitting_spans(cut, scores_in_hand(scene, cut.plane), 1))
    for plain in (svm, softmax):
        loss = Objective(plain.__name__).L
        ours, found = best_ms(30, lambda loss: cut.plane.scores(x, y).mean_loss(loss, a, b), loss)
        baseline, expected = best_ms(5, looped, plain, cut.plane, x, y, a, b)
        np.testing.assert_allclose(found, expected, rtol=1e-9)
        results.faster(f"101x101 slice, 1,000 images, {plain.__name__}", ours, baseline, 50, "ms")


def swept_ms(window, widget, point, reach: int) -> float:
    """Time a drag that need not edit the scene on every move."""
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    handle, start, shown = window.windowHandle(), widget.mapTo(window, point.toPoint()), set()
    left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier

    def frame(count: int) -> None:
        QTest.mouseMove(handle, start + QPoint(abs((count * 10) % (4 * reach) - 2 * reach) - reach, 0))
        flush()
        shown.add(window.page.surveyor.survey)

    QTest.mousePress(handle, left, plain, start)
    result = percentile_ms(frame, 150)
    QTest.mouseRelease(handle, left, plain, start)
    assert len(shown) > 2, "the drag changed nothing"
    return result


def drags(results, cifar) -> None:
    from PySide6.QtCore import QRectF

    window, baseline = open_window(), matplotlib_ms()
    many = edits.set_view(cifar, "landscape", examples=5000, with_penalty=True)
    nine = edits.set_view(presets.preset("nine-points"), "landscape", with_penalty=True)
    for name, scene in (("Nine points", nine), ("CIFAR-10, 100", cifar), ("CIFAR-10, 5,000 + L2", many)):
        window.filing.show(scene)
        window.show_page("landscape")
        page = window.page
        plot, bowl, slider = page.mean_map.plot, page.hinge_bowl.canvas, page.examples.count.slider
        for what in ("the ball", "turning", "panning", "examples"):
            wait_until_idle(window)
            if what == "the ball":
                ours = drag_ms(window, plot.viewport(), plot.chart.handles[0][0].center())
            elif what == "turning":
                ours = drag_ms(window, bowl, QRectF(bowl.rect()).center())
            elif what == "panning":
                ours = swept_ms(window, plot.viewport(), (plot.chart.area.center() + plot.chart.area.topLeft()) / 2, 60)
            else:
                ours = swept_ms(window, slider, QRectF(slider.rect()).center(), slider.width() // 2)
            results.faster(f"{name}: {what}" + " (over a frame)" * (ours > FRAME_MS), ours, baseline, 2, "ms")
    window.close()


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    scene, results = open_scene(sys.argv[1]), Results()
    for part in (slices, drags):
        if sys.argv[2:] in ([], [part.__name__]):
            part(results, scene)
    results.finish()


if __name__ == "__main__":
    main()
