"""The Workbench's Compare losses, worked with the mouse and the keys."""

from itertools import cycle

import numpy as np
import onscreen
import pytest
from odd import ODD

import losslab
from losslab import cli
from losslab.core.analysis.workbench.curves import type_formula as with_formula
from losslab.core.io import presets
from losslab.core.scene import edits
from losslab.core.scene.views.compare import CURVES
from losslab.gui.panels.summaries import summary
from losslab.gui.state.store import borrowed


@pytest.fixture
def topic(user):
    return user.topic("workbench", "compare-losses")


def turns(topic):
    return {row[0]: round(row[4]) for row in topic.boundaries.numbers()[1:]}


def type_formula(user, topic, text):
    user.click(topic.curves.field.line)
    user.keys("Ctrl+A")
    user.type(text)
    user.idle()


def test_the_example_shows_its_point_untouched(topic):
    hinge, logistic, exponential = turns(topic).values()
    assert hinge + 15 < logistic < exponential - 15
    assert f"by {exponential}° under Exponential, and by {hinge}° under Hinge" in topic.banner.headline.text
    assert f"Logistic {logistic}°" in topic.boundaries.plot.written
    assert {"0-1", "Hinge", "Logistic", "Exponential", f"{np.exp(2):.2f}"} <= set(topic.margins.plot.written)
    assert "Exponential: loss 7.39, push 7.39" in summary(topic.margins)
    assert "Exponential: 2 wrong" in summary(topic.boundaries)


def test_dragging_the_outlier_home_lets_the_boundaries_go_back(user, store, topic):
    plot, before = topic.boundaries.plot, topic.banner.headline.text
    spans = plot.spans, topic.margins.plot.spans
    user.press(user.point(plot, -2.5, 1))
    user.move(user.point(plot, 1.4, 0))
    assert topic.banner.headline.text == "The ringed point turns each boundary by 0°."
    assert (plot.spans, topic.margins.plot.spans) == spans
    user.release(user.point(plot, 1.4, 0))
    assert store.scene.examples.x[0] == pytest.approx([1.4, 0], abs=0.03)
    user.keys("Ctrl+Z")
    assert topic.banner.headline.text == before


def test_points_are_typed_nudged_and_chosen(user, store, topic):
    user.enter(topic.outlier.fields[1], "9")
    assert topic.boundaries.plot.chart.shows(-2.5, 9)
    topic.boundaries.plot.setFocus()
    user.keys("N", "Right")
    assert store.scene.view.example == 1
    assert store.scene.examples.x[1, 0] > 1
    user.click(
        topic.margins.plot.viewport().mapTo(user.window, topic.margins.plot.chart.spots()[0].box.center().toPoint())
    )
    assert store.scene.view.example == 0


def test_a_formula_is_drawn_as_it_is_typed_and_a_bad_one_loses_nothing(user, topic):
    type_formula(user, topic, "exp(-m)")
    assert turns(topic)["typed"] == turns(topic)["exponential"]
    user.type("+")
    assert "position" in topic.curves.field.reason.text
    assert "Your formula: exp(-m)" in topic.margins.plot.written
    type_formula(user, topic, "sigmoid(-m)")
    assert "not convex" in topic.curves.hint.text
    assert "Your formula: 1 wrong, and may not be the best" in topic.boundaries.tally.text
    type_formula(user, topic, "-log(m)")
    assert "undefined" in topic.curves.hint.text
    assert "typed" not in turns(topic)


def test_any_curve_with_a_slope_becomes_the_scenes_loss(user, store, topic):
    user.click(topic.curves.switches["hinge"])
    user.choose(topic.outlier.loss, "Least squares")
    assert list(turns(topic)) == ["logistic", "exponential", "squared"]
    margins = np.array([row[1] for row in topic.margins.numbers()[1:]])
    assert store.scene.result.losses == pytest.approx((1 - margins) ** 2)
    assert [each.text() for each in topic.outlier.loss.menu().actions() if not each.isEnabled()] == [
        "0-1 has no slope to train with"
    ]


def test_a_shared_scene_shows_what_it_can(user, store, topic):
    def show(scene):
        store.resume(borrowed(scene))
        user.idle()

    show(presets.preset("cat-car-frog"))
    assert "this scene has 3" in topic.banner.hint.text
    assert (topic.margins.isVisible(), topic.boundaries.isVisible()) == (True, False)
    show(presets.preset("polar-rings"))
    assert "only these points and features" in topic.boundaries.hint.text
    show(losslab.scene(x=[[1, 1e4], [2, 3e4], [3, 2e4]], y=[0, 1, 1], W=[[0, 0], [0, 0]]))
    assert topic.banner.headline.text == "Each boundary gets 0 of 3 points wrong."


def test_it_is_rendered(tmp_path):
    assert cli.main(["render", "--topic", "compare-losses", "--out", str(tmp_path / "a.svg")]) == 0
    assert "Logistic 25°" in (tmp_path / "a.svg").read_text("utf-8")


def test_odd_scenes_and_formulas_make_no_nonsense(user, store, topic):
    planes = [[[1, 1], [1, 1], [1, 1]], [[1e90, 1], [-1e90, 2], [0, 3]], [[1e-200, 0], [0, 1e-200], [0, 0]]]
    scenes = [losslab.scene(x=x, y=[0, 1, 1], W=[[1, 0], [0, 1]]) for x in planes] + [make() for make in ODD.values()]
    for scene, text in zip(scenes, cycle(["1", "sqrt(abs(m))", "1/m", "exp(m^2)", "-log(m)", "m", "sin(m)^2"])):
        store.resume(borrowed(edits.set_view(with_formula(scene, text), "compare", curves=CURVES)))
        user.idle()
        assert topic.margins.plot.written
        assert onscreen.nonsense([*onscreen.texts(topic), *map(summary, topic.shown)]) == [], text
