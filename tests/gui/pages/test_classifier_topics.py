from dataclasses import replace

import numpy as np
import onscreen
import pytest
from driver import settle, wait_for
from PySide6.QtCore import QPoint

from losslab.core.io.presets import preset
from losslab.core.teaching.lessons.course import course
from losslab.gui.kit.slider import Slider


def test_boundaries_opens_plain_and_shows_a_classs_details_under_the_mouse(user):
    plane = user.topic("classifier", "boundaries").plane
    assert plane.headline.text == "7 of 9 right. All the data loss comes from 5 points short of their margin."
    assert {"loss 2.35", "loss 0.45", "loss 0.40", "loss 1.10", "loss 0.35"} <= set(plane.plot.written)
    assert not plane.margins and not any("w = " in text for text in plane.plot.written)
    user.move(user.point(plane.plot, -0.3, 0.7))
    settle()
    assert [text for text in plane.plot.written if "w = " in text] == ["B: w = (−1.00, 3.00)"]
    assert list(plane.margins) == [1]


def test_a_point_dragged_past_its_tethers_end_has_no_loss(user):
    page = user.topic("classifier", "boundaries")
    plane, start = page.plane, np.array([0.3, 0.8])
    (end,) = plane.tethers.ends[plane.tethers.examples == 2]
    user.drag(user.point(plane.plot, *start), user.point(plane.plot, *(start + 1.05 * (end - start))))
    assert plane.headline.text.startswith("8 of 9") and "4 points" in plane.headline.text
    assert "mean 0.26" in page.bars.plot.written


def test_the_curve_follows_a_descent_and_its_reset(user, store):
    page, totals = user.topic("classifier", "boundaries"), []
    for _ in range(3):
        totals.append(store.scene.result.total)
        user.click(page.descent.step)
        user.idle()
    assert page.curve.numbers()[1:] == [[step, total] for step, total in enumerate([*totals, store.scene.result.total])]
    user.click(page.descent.reset)
    assert page.curve.numbers()[1:] == [[0, totals[0]]] and "Press Run to draw the curve." in page.curve.plot.written


def test_the_headline_over_the_rivals_tells_a_safe_drag_from_one_into_the_margin(user):
    page = user.topic("classifier", "svm-beside-softmax")
    plot, headline = page.svm.plot, page.over_rivals.headline
    assert headline.text.startswith("The SVM ignores the selected point")
    assert "without the selected point" in page.softmax.plot.written
    assert "without the selected point: the same boundary" in plot.written
    assert np.allclose(page.svm._ghost, page.svm.regions().borders, atol=1e-4)
    assert not any(text.startswith("loss >") for text in plot.written)
    user.drag(user.point(plot, 1.4, 3), user.point(plot, 2, -0.8))
    user.idle()
    assert headline.text.startswith("The SVM did not move at all. Softmax's weights moved by")
    assert "before: the same boundary" in plot.written and "before" in page.softmax.plot.written
    user.press(user.point(plot, 2, -0.8))
    user.move(inside := user.point(plot, -0.2, 2))
    assert "did not move" not in headline.text  # not even while the solver trails
    wait_for(lambda: headline.text.startswith("The SVM's weights moved by"))
    user.release(inside)
    user.idle()
    assert "before" in plot.written


def test_the_svms_picture_follows_its_strength_before_the_slider_is_let_go(user):
    page = user.topic("classifier", "svm-beside-softmax")
    slider = next(each for each in page.findChildren(Slider) if each.isVisible() and "λ" in each.accessibleName())
    before = page.svm.regions().borders
    user.press(user.at(slider, QPoint(round(slider.x_of(slider.value())), 10)))
    for stop in (slider.maximum() - 8, slider.maximum() - 6):
        user.move(end := user.at(slider, QPoint(round(slider.x_of(stop)), 10)))
    user.idle()
    held = page.svm.regions().borders
    user.release(end)
    user.idle()
    assert not np.array_equal(held, before) and np.array_equal(held, page.svm.regions().borders)


def test_the_rings_are_parted_only_by_their_new_features(user):
    page = user.topic("classifier", "new-features")
    assert page.over_features.headline.text.endswith("a straight boundary gets 120 of 120 points right.")
    assert {page.plane, page.transformed} <= set(page.shown)
    user.click(page.features.kinds["none"])
    assert page.over_features.headline.text.startswith("With no new features") and page.transformed not in page.shown


@pytest.mark.parametrize("visited", [False, True])
def test_a_scene_opened_on_another_page_finds_its_topic(user, visited):
    if visited:
        user.topic("classifier", "boundaries")
    for name, topic in (
        ("far-point", "svm-beside-softmax"),
        ("polynomial-xor", "new-features"),
        ("network-spirals", "a-network"),
        ("nine-points", "boundaries"),
    ):
        user.window.show_page("workbench")
        user.window.filing.show(preset(name))
        user.click(user.window.tabs["classifier"])
        assert user.window.page.topic.key == topic


def test_a_lessons_step_that_names_no_panels_still_shows_the_rivals(user):
    lesson = next(each for each in course() if each.key == "jiggle")
    steps = tuple(replace(step, show=(), topic="") for step in lesson.steps)
    user.window.dock.tutor.go(replace(lesson, steps=steps), lesson.step_keys.index("who-listens-to"))
    user.idle()
    assert {"svm", "softmax"} <= {panel.key for panel in user.window.page.shown}


def test_every_topic_fits_a_laptop(open_window):
    user = open_window(size=(1366, 768))
    for key in user.window.page_for("classifier").topics:
        user.topic("classifier", key)
        settle()
        assert onscreen.clipped(user.window) == [], key
