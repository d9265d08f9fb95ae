"""In a drag, what is not painted again must still be right on the screen."""

import onscreen
import pytest
from driver import settle
from PySide6.QtCore import QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from losslab.core.scene import edits, reshape
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.slider import Slider


def dragging_a_cell(user, table, row, column):
    """Yield after each move, with the button still down."""
    start = user.at(table.grid, table.grid.frame.box(row, column).center())
    QTest.mousePress(user.handle, Qt.MouseButton.LeftButton, pos=start)
    for across in (12, 40, 150, -60):
        QTest.mouseMove(user.handle, start + QPoint(across, 0))
        settle()
        yield
    QTest.mouseRelease(user.handle, Qt.MouseButton.LeftButton, pos=start)


def grips_of(part):
    if isinstance(part, Grid):
        return [box.center() for (_, column), box in part.frame.cells.items() if column == 1][:2]
    if isinstance(part, Slider):
        return [QPointF(part.x_of(part.value()), part.height() / 2)]
    drawing = part.chart if isinstance(part, Plot) else part.painter if isinstance(part, Canvas) else None
    return [box.center() for box, _ in drawing.handles[:2]] if drawing else []


def four_classes(scene):
    return edits.set_score(reshape.add_class(scene), 0, 3, 4.0)


def crowded(scene):
    for _ in range(4):
        scene = reshape.add_example(reshape.add_class(scene))
    return edits.set_objective(scene, loss="softmax", penalty="l2", lambda_=0.1)


@pytest.mark.parametrize(
    ("size", "change"), [((1920, 1080), lambda scene: scene), ((1366, 768), crowded), ((1280, 720), four_classes)]
)
@pytest.mark.parametrize("topic", ["all-four", "scores-to-loss", "pieces-and-bowl", "softmax", "jiggle"])
def test_the_screen_keeps_up_with_every_drag(open_window, monkeypatch, topic, size, change):
    onscreen.paint_repeatably(monkeypatch)
    user = open_window(size=size)
    page, window = user.topic("workbench", topic), user.window
    window.store.edit("", change)
    settle()
    parts, seen = [part for part in page.findChildren(QWidget) if part.isVisible()], set()
    for part, index in [(each, index) for each in parts for index in range(len(grips_of(each)))]:
        start = user.at(part, grips_of(part)[index % len(grips_of(part))])
        QTest.mousePress(user.handle, Qt.MouseButton.LeftButton, pos=start)
        for moves in ((8, 14, 20, 26), (90, -70)):
            for across in moves:
                QTest.mouseMove(user.handle, start + QPoint(across, 0))
                settle()
            assert not onscreen.is_stale(page), (part, index, moves)
            seen.add(hash(onscreen.pixels(page).tobytes()))
        QTest.mouseMove(user.handle, start)
        QTest.mouseRelease(user.handle, Qt.MouseButton.LeftButton, pos=start)
        settle()
    assert len(seen) >= 8


def test_a_table_that_is_partly_scrolled_away_keeps_its_headings(open_window, monkeypatch):
    onscreen.paint_repeatably(monkeypatch)
    user = open_window(size=(1280, 560))
    page = user.topic("workbench", "all-four")
    user.click(page.more.switch)
    grid, bar = page.scores.grid, page.side.scroller.verticalScrollBar()
    bar.setValue(grid.mapTo(page.side.scroller.widget(), QPoint()).y() + 5)
    settle()
    assert 0 < grid.visibleRegion().boundingRect().height() < grid.height()
    user.window.store.edit("", lambda scene: reshape.rename_class(scene, 0, "cow"))
    settle()
    assert not onscreen.is_stale(grid)


@pytest.mark.parametrize("topic", ["scores-to-loss", "jiggle"])
def test_a_drag_can_begin_before_a_smaller_scene_is_painted(user, store, topic):
    page, three = user.topic("workbench", topic), store.scene
    store.edit("", four_classes)
    settle()
    store.edit("", lambda _: three)
    store.set_dragging(True)  # as a lesson does when it plays
    store.edit("", lambda scene: edits.set_score(scene, scene.view.example, 0, 3.5))
    settle()
    assert not any("class 3" in text for text in onscreen.texts(page))
    store.set_dragging(False)


class PaintedShares(QObject):
    def __init__(self, widgets):
        super().__init__()
        self.latest = dict.fromkeys(widgets, 1)
        for widget in widgets:
            widget.installEventFilter(self)

    def eventFilter(self, widget, event):
        if isinstance(event, QPaintEvent):
            area = sum(box.width() * box.height() for box in event.region())
            self.latest[widget] = area / widget.width() / widget.height()
        return False


def test_a_drag_paints_only_what_it_changes(user):
    page = user.topic("workbench", "all-four")
    shares = PaintedShares(
        [page.scores.grid, page.weights.grid, page.pieces.plot.viewport(), page.jiggle.plot.viewport()]
    )
    start = user.at(page.scores.grid, page.scores.grid.frame.box(1, 0).center())
    QTest.mousePress(user.handle, Qt.MouseButton.LeftButton, pos=start)
    for across in (8, 12, 16, 20):
        QTest.mouseMove(user.handle, start + QPoint(across, 0))
        settle()
    assert max(shares.latest.values()) < 0.7, shares.latest


def test_the_slopes_keep_up_with_a_dragged_score(user, store):
    page = user.topic("workbench", "jiggle")
    for _ in dragging_a_cell(user, page.scores, 0, 1):
        _, svm, _ = min(page.slopes.numbers()[1:], key=lambda row: abs(row[0]))
        cat, car, frog = store.scene.result.scores[0]
        assert svm == pytest.approx(max(0, car - cat + 1) + max(0, frog - cat + 1))


def test_the_focus_ring_moves_to_the_handle_that_the_mouse_takes(user, monkeypatch):
    onscreen.paint_repeatably(monkeypatch)
    plot = user.topic("workbench", "scores-to-loss").hinge.plot
    plot.setFocus(Qt.FocusReason.TabFocusReason)
    user.keys("Up")
    other = user.at(plot, plot.chart.handles[(plot.held + 1) % 3][0].center())
    user.move(other)
    user.press(other)
    assert plot.navigation.shows_focus(plot.chart) and not onscreen.is_stale(plot)
    user.release(other)


def test_softmax_keeps_its_rows_and_drops_its_curve_where_both_cannot_fit(user):
    plot = user.topic("workbench", "softmax").probabilities.plot
    for height, has_curve in ((130, False), (300, True)):
        plot.setFixedHeight(height)
        settle()
        assert any("−ln" in text for text in plot.written) == has_curve
        assert {"cat", "car", "frog"} <= set(plot.written)
        assert all(box.top() >= 0 and box.bottom() <= plot.chart.area.top() for box, _ in plot.chart.handles)
