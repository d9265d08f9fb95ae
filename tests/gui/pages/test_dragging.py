"""Drags, and what all four panels then show. The expected numbers are worked by hand."""

import pytest
from driver import RIGHT, SHIFT, open_menu
from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtTest import QTest

from losslab.core.io import presets
from losslab.core.scene import edits

FROG = 2


@pytest.fixture
def user(preset_user):
    return preset_user


def test_the_first_frame_is_the_lecture(page):
    assert {"cat 2.90", "car 0.00", "frog 12.90"} <= set(page.pieces.plot.written)
    assert page.bowl.plot.written == ["5.27, slope −0.33", "lowest 4.78 at 2.45"]
    assert {"4.90", "134.29", "0.025", "0.924", "0.051"} <= set(page.probabilities.plot.written)
    assert "−ln 0.924 = 0.079" in page.probabilities.plot.written
    assert "SVM: never moves" in page.jiggle.svm.written
    assert "".join(page.formula.canvas.written) == (
        "Lcar = max(0, 1.3 − 4.9 + 1) + max(0, 2.0 − 4.9 + 1) = 0.00L = (2.90 + 0.00 + 12.90) / 3 = 5.27"
    )


def test_dragging_a_score_moves_all_four_panels(user, page, store):
    start = user.cell(page.scores.grid, 1, 1)
    user.drag(start, start - QPoint(96, 0))  # 24 steps of 0.1: the car's own score goes from 4.9 to 2.5

    assert store.scene.result.scores.round(12).tolist() == [[3.2, 5.1, -1.7], [1.3, 2.5, 2.0], [2.2, 2.5, -3.1]]
    assert {"cat 2.90", "car 0.50", "frog 12.90"} <= set(page.pieces.plot.written)
    assert "5.43, slope −0.33" in page.bowl.plot.written
    assert {"0.158", "0.524", "0.318"} <= set(page.probabilities.plot.written)  # 3.67, 12.18 and 7.39 over 23.24
    assert "−ln 0.524 = 0.646" in page.probabilities.plot.written
    assert page.jiggle.verdict.text.startswith("The margin is violated by 0.5.")


def test_dragging_a_weight_moves_all_four_panels(user, page):
    start = user.cell(page.weights.grid, 1, 0)
    user.drag(start, start - QPoint(40, 0))  # W[car, x0] from 2.6 to 1.6: the car scores are 3.1, 3.9 and 1.5

    assert {"cat 0.90", "car 0.00", "frog 11.90"} <= set(page.pieces.plot.written)
    assert page.pieces.plot.x_title == "weight W[car, x₀]"
    assert "4.27, slope 1.00" in page.bowl.plot.written
    assert "−ln 0.817 = 0.202" in page.probabilities.plot.written
    assert page.jiggle.verdict.text.endswith("±0.45, so ±0.5 can cross the margin.")  # half of 3.9 − 2.0 − 1


def test_dragging_the_ball_catches_on_the_kink_at_the_bottom(user, page, store):
    plot = page.bowl.plot
    user.drag(user.point(plot, 1, 5.27), user.point(plot, 2.46, 5))

    assert store.scene.W[0, 0] == 2.45
    assert "4.78, kink: slopes −0.33 to 0.33" in plot.written
    assert {"cat 0.00", "car 0.00", "frog 14.35"} <= set(page.pieces.plot.written)
    assert "−ln 0.854 = 0.158" in page.probabilities.plot.written  # the car's scores are 2.75, 4.9 and 2.0
    assert page.jiggle.verdict.text.endswith("up to ±0.575.")


def test_dragging_the_line_edits_the_weight_and_the_axes_hold_still(user, page, store):
    plot = page.pieces.plot
    plots = (plot, page.bowl.plot, page.jiggle.plot, page.probabilities.plot)
    spans = [each.spans for each in plots]
    user.press(user.point(plot, 1, 10))
    for x in (2, 4, 5):
        user.move(user.point(plot, x, 10))
        assert store.scene.W[0, 0] == pytest.approx(x, abs=0.03)
        assert [each.spans for each in plots] == spans
    user.release(user.point(plot, 5, 10))


def test_a_drag_is_one_step_to_undo(user, page, store):
    before = store.scene.W
    for _ in range(2):
        start = user.cell(page.weights.grid, 0, 0)
        user.drag(start, start + QPoint(20, 0))
    assert store.scene.W[0, 0] == 2
    user.keys("Ctrl+Z")
    assert store.scene.W[0, 0] == 1.5
    user.keys("Ctrl+Z")
    assert store.scene.W is before
    assert not store.unsaved
    user.keys("Ctrl+Y")
    assert "1.5" in page.weights.grid.written


def test_five_hundred_frames(user, page):
    """Some releases of PySide6 abort after about a hundred."""
    start, charts = user.cell(page.scores.grid, 1, 0), []
    user.press(start)
    for frame in range(500):
        user.move(start + QPoint(4 * (1 + frame % 30), 0))
        charts.append(page.bowl.plot.chart)
    user.release(start)
    assert len(set(map(id, charts))) == 500


def test_the_contour_map_moves_two_weights_and_is_refined(user, page, store):
    user.click(page.bowl.contour)
    user.click(user.cell(page.weights.grid, FROG, 1), SHIFT)
    plot = page.bowl.map.plot
    assert (plot.x_title, plot.y_title) == ("weight W[cat, x₀]", "weight W[frog, x₁]")
    user.idle()
    relief = page.bowl.map.reliefs[0]
    assert relief.surface.loss.shape == (121, 121)

    user.press(user.point(plot, 1, 0.6))
    user.move(user.point(plot, 2, 1.6))
    assert page.bowl.map.reliefs[0] is relief
    user.release(user.point(plot, 2, 1.6))
    assert [store.scene.W[0, 0], store.scene.W[FROG, 1]] == pytest.approx([2, 1.6], abs=0.06)
    assert f"loss {store.scene.result.total:.2f}" in plot.written


def test_the_wheel_zooms_both_plots_and_a_double_click_refits(user, page):
    plot = page.pieces.plot
    low, high = plot.spans[0]
    user.scroll(user.point(plot, 4, 15), -2)
    assert plot.spans[0][0] < low and plot.spans[0][1] > high
    assert page.bowl.plot.spans[0] == plot.spans[0]
    user.double_click(user.at(plot.viewport(), QPoint(plot.width() - 30, 20)))
    assert plot.spans[0] == (low, high)


def test_dragging_the_background_pans(user, page):
    plot = page.bowl.plot
    low, high = plot.spans[0]
    start = user.at(plot.viewport(), QPoint(plot.width() - 60, 34))
    user.drag(start, start - QPoint(100, 0), moves=20)
    assert plot.spans[0][0] > low
    assert plot.spans[0][1] - plot.spans[0][0] == pytest.approx(high - low)


def test_arrow_keys_move_the_ball(user, page, store):
    page.bowl.plot.setFocus()
    user.keys("Right", "Right", "Left")
    assert store.scene.W[0, 0] == 1.1


def test_a_score_of_dependent_examples_shows_what_else_moved(open_window):
    user = open_window(edits.set_view(presets.preset("three-1d")))
    scores = user.window.page.scores
    user.enter(user.cell(scores.grid, 0, 0), "3")
    assert {"3.0", "6.0", "1.5"} <= set(scores.grid.written)
    assert "moved too" in scores.hint.text
    colors = user.window.theme.colors
    assert [scores.sheet.cell(row, 0, colors).color == colors.accent for row in range(3)] == [False, True, True]


def test_a_right_click_during_a_drag_does_not_leave_it_stuck(user, page, store):
    start = user.point(page.bowl.plot, 1, 5.27)
    user.press(start)
    user.move(start + QPoint(30, 0))
    QTest.mouseClick(user.handle, RIGHT, pos=start + QPoint(30, 0))
    user.release(start + QPoint(30, 0))
    for menu in open_menu():
        menu.close()
    assert not store.dragging


def test_dragging_a_score_lays_nothing_out_again(user):
    class Counter(QObject):
        requests = 0

        def eventFilter(self, watched, event):
            self.requests += event.type() == QEvent.Type.LayoutRequest
            return False

    page, counter = user.window.page, Counter()
    start = user.cell(page.scores.grid, 1, 0)
    user.press(start)
    user.move(start + QPoint(8, 0))  # the first edit names the scene as unsaved
    before = user.window.store.scene
    page.installEventFilter(counter)
    user.move(start + QPoint(12, 0))
    page.removeEventFilter(counter)
    assert user.window.store.scene is not before and not counter.requests
    user.release(start + QPoint(12, 0))
