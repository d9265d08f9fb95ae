"""Drags on the Gradients page, on the lecture's scene and on a data set. Give the path of CIFAR-10."""

import math
import sys
from pathlib import Path

from common import Results, drag_ms, open_window, wait_until_idle
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from losslab.core import edits
from losslab.core.gradients.differences import h_of


def drags(window, name: str) -> dict[str, float]:
    window.show_page("gradients")
    page, store = window.page, window.store

    def settled(h: float):
        store.edit("", lambda scene: edits.set_view(edits.choose_penalty(scene, "l2"), "gradients", h=h))
        wait_until_idle(window)
        QTest.qWait(200)

    page.walk.grid.go_to(40, 0)  # further into the walk, every row on show costs an evaluation
    settled(0.5)
    plot = page.secant.plot
    ball = QPointF(plot.chart.px(store.scene.value(store.scene.view.weight)), plot.chart.area.bottom())
    times = {f"Gradients, {name}: the weight": drag_ms(window, plot.viewport(), ball)}
    settled(1e-5)
    plot = page.errors.plot
    line = QPointF(plot.chart.px(math.log10(h_of(store.scene))), plot.chart.area.center().y())
    times[f"Gradients, {name}: h"] = drag_ms(window, plot.viewport(), line)
    return times


def main(path: str) -> None:
    window, results = open_window(), Results()
    times = drags(window, "three examples")
    window.store.mark_saved(Path("benchmark.losslab"))  # or opening and closing would ask about the edits
    window.session.opener.open(Path(path))
    wait_until_idle(window)
    times |= drags(window, "CIFAR-10")
    window.session.close()
    window.hide()

    results.drags(times)
    results.finish()


if __name__ == "__main__":
    main(sys.argv[1])
