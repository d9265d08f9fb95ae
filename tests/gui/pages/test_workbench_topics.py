"""Scores to loss, Softmax and Jiggle, and the Workbench on pictures. The expected numbers are worked by hand."""

import numpy as np
import onscreen
import pytest
from driver import wait_for
from oracle import scene_of
from PySide6.QtCore import QPoint, QPointF

from losslab.core.io.opening import open_scene
from losslab.core.scene.scene import Weight


def handle(user, plot, index):
    return user.at(plot.viewport(), plot.chart.handles[index][1])


def drag_score(user, plot, klass, score):
    start = handle(user, plot, klass)
    user.drag(start, start + QPoint(round(plot.pixel(score) - plot.pixel(plot.scores[klass])), 0))


def test_every_topic_fits_a_small_laptop(open_window):
    user = open_window(size=(1366, 768))
    assert list(user.window.page.topics) == [
        "all-four",
        "scores-to-loss",
        "pieces-and-bowl",
        "softmax",
        "jiggle",
        "compare-losses",
    ]
    for key in user.window.page.topics:
        user.topic("workbench", key)
        assert onscreen.clipped(user.window) == [], key


def test_a_score_is_dragged_back_behind_the_line(user, store):
    hinge = user.topic("workbench", "scores-to-loss").hinge
    assert hinge.headline.text == "The car score is 2.9 past the line, so the SVM loss is 2.9."
    assert {"2.9 past the line", "frog −1.7: safe, costs 0", "margin 1"} <= set(hinge.plot.written)
    drag_score(user, hinge.plot, 1, 2.2)
    assert store.scene.result.scores[0] == pytest.approx([3.2, 2.2, -1.7])
    assert "car 2.2: on the line, costs 0" in hinge.plot.written and hinge.headline.text.startswith("No wrong score")
    user.keys("Ctrl+Z")
    assert store.scene.result.scores[0, 1] == pytest.approx(5.1)


def test_the_keys_choose_a_score_and_move_it(user, store):
    plot = user.topic("workbench", "scores-to-loss").hinge.plot
    plot.setFocus()
    user.keys("Down", "Down", "Shift+Right", "Left")
    assert store.scene.result.scores[0] == pytest.approx([3.2, 5.1, -0.8])
    assert plot.spoken_value() == "frog: −0.8"


def test_the_product_works_out_the_row_pointed_at_and_its_numbers_drag(user, store):
    canvas = user.topic("workbench", "scores-to-loss").product.canvas
    assert canvas.written[-1] == "2.6 × 2 + 2.3 × 1 + (−2.4) × 1 + 0 = 5.1"
    first = user.at(canvas, canvas.painter.handles[0][1])
    user.drag(first, first + QPoint(42, 0))
    assert store.scene.W[0, 0] == 2
    assert canvas.written[-1] == "2 × 2 + 0.3 × 1 + 0.9 × 1 + 0 = 5.2"


def test_softmax_goes_from_score_to_exp_to_share(user):
    panel = user.topic("workbench", "softmax").probabilities
    assert {"3.20", "24.53", "0.130", "sum 188.74", "−ln 0.13 = 2.040"} <= set(panel.plot.written)
    drag_score(user, panel.plot, 0, 5.1)
    assert panel.headline.text == "The right class, cat, gets a share of 0.5, so the softmax loss is 0.694."


def test_temperature_changes_the_view_but_not_the_loss(user, page):
    user.click(page.more.switch)
    user.enter(page.probabilities.temperature.field, "2")
    assert {"0.65", "2.45", "0.714"} <= set(page.probabilities.plot.written)  # 11.59 / (1.92 + 11.59 + 2.72)
    assert page.scores.grid.written[-1] == "2.76"


def test_cross_entropy_against_an_edited_target(user, page):
    panel = page.probabilities
    user.click(panel.target)
    assert "cross-entropy 0.079 = entropy 0.000 + KL 0.079" in panel.plot.written
    user.enter(user.cell(panel.grid, 0, 0), "0.5")
    assert panel.plot.written[-3:] == ["cross-entropy 1.879 = entropy 0.693 + KL 1.186", "entropy", "KL"]
    user.click(panel.one_hot)
    assert panel.result.endswith("entropy 0.000 + KL 0.079")


@pytest.mark.parametrize(
    ("scores", "verdict", "svm"),
    [
        ([10, -2, 3], "Enough slack. The line trembles too", "SVM: never moves"),
        ([10, -100, -100], "Enough slack.", "SVM: never moves"),
        ([900, 0, 0], "Enough slack.", "SVM: never moves"),
        ([10, 8.1, 0], "Too little slack. The SVM is sure to ignore only up to ±0.45,", "SVM: moved in"),
        ([10, 9, 9], "On a kink.", "SVM: moved in"),
        ([3.2, 5.1, -1.7], "The margin is violated by 2.9.", "SVM: always moves"),
    ],
)
def test_the_traces_show_all_the_movement_there_is(open_window, scores, verdict, svm):
    jiggle = open_window(scene_of(scores=[scores], y=[0])).topic("workbench", "jiggle").jiggle
    assert " ".join(jiggle.verdict.written).startswith(verdict)
    assert jiggle.svm.written[-1].startswith(svm)
    heights = [np.ptp(trace.chart.py(trace.in_view)) for trace in (jiggle.svm, jiggle.softmax)]
    assert (heights[0] > 0) == ("never" not in svm) and heights[1] > 50


def test_shake_animates_without_editing_and_stops_out_of_sight(user, page, store):
    jiggle, scene = page.jiggle, store.scene
    still = jiggle.softmax.in_view
    assert not jiggle.timer.isActive()
    user.click(jiggle.shake)
    wait_for(lambda: jiggle.softmax.in_view[0] != still[0])
    assert store.scene is scene and not jiggle.svm.in_view.any()
    user.topic("workbench", "softmax")
    assert not (jiggle.timer.isActive() or jiggle.shake.isChecked())


def test_dragging_the_size_past_half_the_slack(user, page):
    slider = page.jiggle.size_setting.slider
    user.drag(user.at(slider, QPoint(round(slider.x_of(10)), 10)), user.at(slider, QPoint(round(slider.x_of(40)), 10)))
    assert page.jiggle.hint.text.startswith("A wrong score can cross the line")
    user.keys("Ctrl+Z")
    assert page.jiggle.size_setting.field.text() == "±0.5"


def test_on_pictures_weights_are_templates_and_scores_are_bars(open_window):
    user = open_window(open_scene("digits"), page="workbench")
    page, store = user.window.page, user.window.store
    assert not (page.weights.grid.isVisible() or page.scores.grid.isVisible())
    assert not [text for text in onscreen.texts(page.side) if "e−" in text]
    box = page.weights.templates.boxes[7]
    user.click(user.at(page.weights.templates, box.topLeft() + QPointF(5.5, 2.5) * box.width() / 8))
    assert store.scene.view.weight == Weight(7, 2 * 8 + 5)

    bars = page.scores.bars
    user.click(user.at(bars, bars.painter.spots()[2].box.center()))
    end = user.at(bars, bars.painter.handles[4][1])
    user.drag(end, end + QPoint(50, 0))
    assert store.scene.view.example == 2 and store.scene.result.scores[2, 4] > 0.3
    assert f"{store.scene.result.scores[2, 4]:.2f}" in bars.written
    user.choose(page.weights.more, "Show the numbers")
    assert page.weights.grid.isVisible()


def test_a_drag_too_short_to_change_a_score_is_no_edit(user, store):
    plot, before = user.topic("workbench", "scores-to-loss").hinge.plot, store.scene
    start = handle(user, plot, 1)
    user.drag(start, start + QPoint(0, 8))
    assert store.scene.model == before.model and not store.unsaved
