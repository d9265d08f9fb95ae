import numpy as np
import onscreen
import pytest
from driver import open_menu, settle, wait_for
from odd import ODD
from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from losslab.core.io import scenefile
from losslab.core.io.opening import open_scene
from losslab.core.io.presets import PRESETS, preset
from losslab.core.scene import edits
from losslab.gui.panels.page import Scope
from losslab.gui.state.store import Document, borrowed


@pytest.fixture
def show(open_window):
    def shown(scene, size=(1280, 720), more=False):
        user = open_window(open_scene(scene) if isinstance(scene, str) else scene, size, "classifier")
        if more:
            user.click(user.window.page.more.switch)
        return user, user.window.page, user.window.store

    return shown


def class_at(plot, x, y):
    """Read the class of a region from its pixels: orange, blue or green."""
    color = plot.viewport().grab().toImage().pixelColor(round(plot.chart.px(x)), round(plot.chart.py(y)))
    return [0, 2, 1][int(np.argmax(color.getRgb()[:3]))]


def test_the_demo_shows_its_loss_its_weights_and_its_regions(show):
    user, page, _ = show("nine-points")
    assert page.plane.summary.text == "2 of 9 right · data loss 2.77 + penalty 3.50 = 6.27"
    assert "B: w = (2.00, −4.00)" in page.plane.plot.written
    for _ in ("regions", "probabilities"):
        assert [class_at(page.plane.plot, *at) for at in ((-0.9, 0.7), (0, -0.65), (1.15, 0.05))] == [0, 1, 2]
        user.click(page.plane.switches["probabilities"])


def test_a_point_is_dragged_under_still_axes_and_undone_in_one_step(show):
    user, page, store = show("nine-points")
    plot = page.plane.plot
    spans = plot.spans
    user.drag(user.point(plot, -0.7, 0.2), user.point(plot, -1.1, -0.6))
    assert store.scene.raw_examples.x[5] == pytest.approx([-1.1, -0.6], abs=0.01)
    assert plot.spans == spans
    assert page.plane.summary.text.startswith("3 of 9")
    user.keys("Ctrl+Z")
    assert page.plane.summary.text.startswith("2 of 9")


def test_the_tip_turns_an_arrow_and_the_line_changes_only_the_bias(show):
    user, page, store = show("nine-points")
    plot, arrow = page.plane.plot, page.plane.arrows.shown[1]
    user.drag(user.point(plot, *arrow.tip), user.point(plot, *(arrow.foot - (arrow.tip - arrow.foot) / 2)))
    assert store.scene.W[1] == pytest.approx([-1, 2], abs=0.1)
    assert store.scene.scores_at(arrow.foot[None])[0, 1] == pytest.approx(0, abs=1e-9)
    user.drag(user.point(plot, 1, -0.5), user.point(plot, 1, -0.2))
    assert store.scene.W[0].tolist() == [1, 2]
    assert store.scene.b[0] == pytest.approx(-0.6, abs=0.02)


def test_points_and_arrows_by_keyboard(show):
    user, page, store = show("nine-points", more=True)
    user.double_click(user.point(page.plane.plot, -1, 0.8))
    assert "of 10 right" in page.plane.summary.text
    x = store.scene.raw_examples.x[9]
    user.keys("3", "Right")
    assert page.point.label.text().startswith("C")
    assert store.scene.raw_examples.x[9] - x == pytest.approx([0.02, 0])
    user.keys("Del", "A", "A", "PgDown")
    assert (len(store.scene.raw_examples), page.point.fields[0].text()) == (11, "0.5")
    user.keys("W", "Shift+Up")
    assert page.weights.grid.sheet.value(0, 1) > 2.5
    user.enter(user.cell(page.weights.grid, 0, 0), "-3")
    assert any(text.startswith("A: w = (−3.00") for text in page.plane.plot.written)


def test_one_feature_gives_bands_and_arrows_that_stay_in_view(show):
    user, page, store = show("three-1d")
    plot = page.plane.plot
    assert [class_at(plot, x, -0.5) for x in (-0.1, 1.5)] == [0, 1]
    assert all(plot.chart.shows(*arrow.tip) for arrow in page.plane.arrows.shown)
    user.drag(user.point(plot, 2, 0), user.point(plot, 1.5, 0.5))
    assert store.scene.raw_examples.x[1] == pytest.approx([1.5], abs=0.01)


def test_a_right_click_relabels(show):
    user, page, store = show("nine-points")
    viewport = page.plane.plot.viewport()
    at = viewport.mapFrom(user.window, user.point(page.plane.plot, -0.7, 0.2))
    QApplication.sendEvent(
        page.plane, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, viewport.mapTo(page.plane, at), at)
    )
    user.pick(open_menu()[0], "A")
    assert store.scene.raw_examples.y[5] == 0


def test_a_run_goes_on_through_a_drag(show):
    user, page, store = show("nine-points")
    user.click(page.descent.run)
    user.drag(user.point(page.plane.plot, 0.3, 0.8), user.point(page.plane.plot, 1.0, 0.7))
    steps = store.scene.run.steps
    wait_for(lambda: store.scene.run.steps > steps + 1)
    assert store.scene.raw_examples.x[2] == pytest.approx([1, 0.7], abs=0.01)


@pytest.mark.parametrize("copies", [1, 30], ids=["in the frame", "on the worker"])
def test_a_far_safe_point_moves_only_the_softmax_boundary(show, copies):
    scene = preset("far-point")
    user, page, _ = show(
        scene.with_examples(scene.raw_examples.take(np.array([0, *[*range(1, 7)] * copies]))), (1280, 1100)
    )
    before = page.svm.region_map.data.regions.borders[0]
    user.drag(user.point(page.svm.plot, 3.2, 2.2), user.point(page.svm.plot, 1.3, -2))
    user.idle()
    assert page.svm.summary.text.endswith("have not moved")
    assert "moved by" in page.softmax.summary.text
    assert np.array_equal(page.svm.region_map.data.regions.borders[0], before)
    if copies == 1:
        assert [class_at(each.plot, -0.2, -2.7) for each in (page.svm, page.softmax)] == [1, 0]


def test_generated_rings_are_copied_transformed_and_morphed(show):
    user, page, store = show("rings")
    user.topic("classifier", "new-features")
    user.click(page.features.kinds["polar"])
    assert (page.transformed.plot.x_title, store.scene.data) == ("r", None)
    slider = page.transformed.morph.slider
    user.click(user.at(slider, QPoint(1, 10)))
    assert np.array_equal(page.transformed.places, page.plane.places)
    page.transformed.film.setDuration(50)
    user.click(page.transformed.play)
    wait_for(lambda: page.transformed.plot.x_title == "r")
    user.keys("Ctrl+Z")
    assert store.scene.data and not page.transformed.isVisible()


def test_real_data_says_how_it_is_sliced_and_is_copied_only_when_asked(show):
    user, page, store = show("iris", (1280, 1100), more=True)
    user.choose(page.features.axes.buttons[0], "petal length")
    assert page.plane.plot.x_title.startswith("preprocessed petal length")
    assert "preprocessed sepal length (cm) = 0.0" in page.features.origin.text
    assert "petal length (cm)" in page.features.axes.buttons[0].text()
    user.click(page.point.fields[0])
    user.type("1")
    user.keys("Return")
    assert "data set" in user.notice
    user.click(page.point.copy)
    assert store.scene.data is None


def test_the_network_shows_its_units(show):
    user, page, _ = show("nine-points")
    user.topic("classifier", "a-network")
    user.click(page.more.switch)
    user.click(page.model.kinds["network"])
    user.enter(page.model.widths[0], "3")
    assert [text for text in page.units.canvas.written if text.startswith("h")] == ["h₀", "h₁", "h₂"]


def test_a_scene_that_is_too_wide_gives_way_to_the_topics_example(show):
    user, page, _ = show(scenefile.from_document({"x": [[1] * 200], "y": [0], "W": [[0] * 200] * 2}))
    assert any("200 features" in text for text in onscreen.texts(user.window))
    assert page.plane.isVisible() and page.plane.headline.text.startswith("7 of 9")


def test_a_lessons_scene_that_is_too_wide_offers_a_preset(show):
    user, page, store = show("nine-points")
    store.resume(borrowed(scenefile.from_document({"x": [[1] * 200], "y": [0], "W": [[0] * 200] * 2})))
    settle()
    assert "200 features" in page.reason.text()
    user.click(page.offer)
    assert page.plane.isVisible() and "2.77" in page.plane.summary.text


def test_every_preset_is_drawn_and_saved(show, tmp_path):
    user, page, store = show("nine-points")
    for name in PRESETS:
        for compare in (False, True):
            store.open(edits.set_view(preset(name), "classifier", compare=compare), Document())
            settle()
            user.idle()
            board = page.softmax if compare else page.plane
            assert any(text.startswith("loss ") and ">" not in text for text in board.plot.written), name
            assert "nan" not in str([board.plot.written, board.summary.text]).lower()
    store.open(preset("nine-points"), Document())
    page.plane.captured(tmp_path / "plane.csv")()
    page.plane.captured(tmp_path / "plane.svg")()
    assert "A #1,0.5,0.4,A,A,0.3" in (tmp_path / "plane.csv").read_text("utf-8-sig")
    assert "<image" not in (tmp_path / "plane.svg").read_text("utf-8")


def test_regions_are_named_and_a_tall_window_adds_the_scores(show):
    user, page, store = show("nine-points", more=True)
    assert {"A wins", "B wins", "C wins"} <= set(page.plane.plot.written)
    assert page.point.scores.isVisible() and not page.scores.isVisible()
    user.window.resize(1280, 1200)
    wait_for(page.scores.isVisible)
    user.click(user.cell(page.scores.grid, 1, 0))
    assert store.scene.view.example == 1 and not page.point.scores.isVisible()


def test_a_new_lambda_changes_the_sum_without_painting_the_plot(show):
    user, page, store = show("nine-points")
    store.edit("", lambda scene: edits.set_objective(scene, lambda_=0.3))  # the first edit meets the plot's final size
    user.idle()
    painted = page.plane.plot.chart
    store.edit("", lambda scene: edits.set_objective(scene, lambda_=0.2))
    user.idle()
    assert page.plane.summary.text.endswith("7.00 = 9.77") and page.plane.plot.chart is painted


def test_ties_and_hidden_points_are_explained(show):
    _, page, _ = show(ODD["all zeros"]())
    assert "a tie goes to the first class" in page.plane.hint.text
    assert "loss 2.00 (1 of 4 points here)" in page.plane.plot.written


def test_the_rivals_say_how_far_the_whole_of_the_last_edit_moved_them(show):
    user, page, _ = show("far-point")
    assert page.svm.summary.text == "7 of 7 right"

    def says_the_truth_about(act):
        before = page.svm.best, page.softmax.best
        act()
        user.idle()
        for panel, old in zip((page.svm, page.softmax), before, strict=True):
            moved = np.sqrt(((panel.best.W - old.W) ** 2).sum() + ((panel.best.b - old.b) ** 2).sum())
            assert float(panel.summary.text.split()[-1]) == pytest.approx(moved, rel=0.05)

    start = user.point(page.svm.plot, -1, -0.6)
    says_the_truth_about(lambda: user.drag(start, start + QPoint(70, 20)))
    says_the_truth_about(lambda: user.double_click(user.point(page.svm.plot, -0.3, 1.5)))
    says_the_truth_about(lambda: user.keys("Ctrl+Z"))
    says_the_truth_about(lambda: user.enter(page.objective.strength.field, "5"))


def test_beside_softmax_only_the_controls_that_matter_are_offered(show):
    user, page, store = show(edits.set_objective(preset("far-point"), penalty="l1", lambda_=1))
    controls = page.objective
    assert not controls.losses["softmax"].isVisible()
    assert (controls.penalty.text()[:2], controls.strength.field.text()) == ("L2", "0.01")
    user.enter(controls.strength.field, "2")
    user.enter(controls.strength.field, "0.5")
    assert "λ = 0.5." in page.svm.hint.text and store.scene.objective.penalty == "l2"


def test_in_a_lesson_the_scene_says_whether_the_rivals_are_shown(show):
    user, page, _ = show("nine-points")
    page.narrow(Scope(only=("compare", "plane", "svm", "softmax")))
    settle()
    for shown in (["svm", "softmax"], ["plane"]):
        user.click(page.compare.switch)
        user.idle()
        assert [panel.key for panel in page.shown] == ["compare", *shown]


def test_a_large_model_is_solved_at_rest(show):
    rng, y = np.random.default_rng(0), np.arange(40) % 5
    points = {"x": (rng.normal(size=(40, 3)) * 4).tolist(), "y": y.tolist(), "classifier": {"compare": True}}
    _, page, _ = show(
        scenefile.from_document(points | {"features": "polynomial", "degree": 6, "classes": list("abcde")})
    )  # 420 weights
    assert page.svm.summary.text == page.softmax.summary.text == "40 of 40 right"
