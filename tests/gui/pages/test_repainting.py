"""In a drag, what is not painted again must still be right on the screen."""

import numpy as np
import pytest
from driver import settle
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest


def on_screen(window, widget):
    """Return the pixels that were last put there. `grab` would paint them afresh."""
    image = window.screen().grabWindow(window.winId()).toImage()
    image = image.copy(QRect(widget.mapTo(window, QPoint()), widget.size())).convertToFormat(QImage.Format.Format_RGB32)
    return np.array(image.constBits(), dtype=int)


def dragging_a_cell(user, table, row, column):
    """Yield after each move, with the button still down."""
    start = user.at(table.grid, table.grid.frame.box(row, column).center())
    QTest.mousePress(user.handle, Qt.MouseButton.LeftButton, pos=start)
    for across in (12, 40, 150, -60):
        QTest.mouseMove(user.handle, start + QPoint(across, 0))
        settle()
        yield
    QTest.mouseRelease(user.handle, Qt.MouseButton.LeftButton, pos=start)


@pytest.mark.parametrize("table", ["scores", "weights", "examples"])
@pytest.mark.parametrize("topic", ["scores-to-loss", "all-four"])
def test_the_screen_keeps_up_with_a_dragged_cell(open_window, topic, table):
    user = open_window(size=(1920, 1080))
    page, window = user.topic("workbench", topic), user.window
    parts = [page.product.canvas, page.weights.grid, page.jiggle.svm, page.jiggle.softmax]
    parts, seen = [part for part in parts if part.isVisible()], set()
    for _ in dragging_a_cell(user, getattr(page, table), 1, 1):
        shown = [on_screen(window, part) for part in parts]
        seen.add(b"".join(pixels.tobytes() for pixels in shown))
        for part in parts:
            getattr(part, "redraw", part.update)()
        settle()
        for part, pixels in zip(parts, shown, strict=True):
            assert np.abs(on_screen(window, part) - pixels).max() <= 64, (
                part
            )  # the edges of stamped text differ a little
    assert len(seen) == 4


def test_the_slopes_keep_up_with_a_dragged_score(user, store):
    page = user.topic("workbench", "jiggle")
    for _ in dragging_a_cell(user, page.scores, 0, 1):
        _, svm, _ = min(page.slopes.numbers()[1:], key=lambda row: abs(row[0]))
        cat, car, frog = store.scene.result.scores[0]
        assert svm == pytest.approx(max(0, car - cat + 1) + max(0, frog - cat + 1))
