"""The panels of the Landscape together, as a lesson may combine them."""

from functools import partial

import numpy as np
import onscreen
import oracle
import pytest
from driver import settle, wait_for
from odd import ODD
from PySide6.QtCore import QPoint

from losslab.core.base.numerals import fixed
from losslab.core.io.opening import open_scene
from losslab.core.io.presets import preset
from losslab.core.scene import edits, layers
from losslab.core.scene.scene import Weight
from losslab.core.scene.transforms import TRANSFORMS, Transform
from losslab.gui.panels.page import Scope

PICTURES = ("example_line", "example_map", "mean_map", "mean_line", "hinge_bowl", "softmax_bowl")


def together(user):
    keys = ["directions", "examples", "model", "descent", *(name.replace("_", "-") for name in PICTURES)]
    user.window.page.narrow(Scope(only=tuple(keys)))
    user.idle()
    settle()


@pytest.fixture
def open_page(open_window):
    def opened(scene=None):
        user = open_window(scene or preset("cat-car-frog"), (1920, 1080), "landscape")
        together(user)
        return user, user.window.page, user.window.store

    return opened


def written(panel):
    return " | ".join((panel.canvas if hasattr(panel, "canvas") else panel.plot).written)


def test_it_opens_on_the_lectures_losses(open_page):
    _, page, _ = open_page()
    assert page.mean_map.title.text() == "Mean of 3, over a plane"
    assert "SVM 5.27" in written(page.mean_map) and "SVM 0.00" in written(page.example_map)
    assert written(page.mean_line) == "SVM 5.27 | Softmax 2.76"
    assert "loss 5.27" in written(page.hinge_bowl) and "loss 2.76" in written(page.softmax_bowl)


def test_dragging_the_ball_moves_the_weights_over_a_map_that_holds_still(open_page):
    user, page, store = open_page()
    plot, before, table = page.mean_map.plot, store.scene, page.mean_map.numbers()
    user.drag(user.point(plot, 0, 0), user.point(plot, 4, -3))
    user.idle()
    assert np.linalg.norm(store.scene.W - before.W) == pytest.approx(5, abs=0.2)
    assert f"SVM {fixed(store.scene.result.total)}" in written(page.mean_map)
    assert page.mean_map.numbers() == table
    a, svm, softmax = page.mean_line.numbers()[1]
    there = edits.with_weights(before, *page.plane_view.cut.plane.at(a, page.plane_view.place[1]))
    assert (svm, softmax) == pytest.approx((there.svm_losses.mean(), there.softmax_losses.mean()))
    user.keys("Ctrl+Z")
    assert store.scene.W is before.W and "SVM 5.27" in written(page.mean_map)


def test_two_weights_move_by_keys_typing_and_the_line(open_page):
    user, page, store = open_page()
    user.click(page.directions.kinds["weights"])
    user.choose(page.directions.weights[1], "frog", "b[frog]")
    user.enter(page.directions.fields[1], "500")
    assert store.scene.b.tolist() == [0, 0, 500] and page.mean_map.plot.chart.shows(0, 500)
    line = page.example_line.plot
    user.drag(user.point(line, 0, 1), user.point(line, 2, 1))
    dragged = store.scene.value(Weight(0, 0))
    assert dragged == pytest.approx(3, abs=0.2)
    user.keys("Left")
    assert store.scene.value(Weight(0, 0)) < dragged and store.scene.b[2] == 500


def test_hovering_reads_the_loss_on_both_maps(open_page):
    user, page, store = open_page()
    user.move(user.point(page.example_map.plot, 5, 5))
    assert page.plane_view.probe == pytest.approx((5, 5), abs=0.2)
    there = edits.with_weights(store.scene, *page.plane_view.cut.plane.at(*page.plane_view.probe)).result
    assert f"{fixed(there.total)} at (" in written(page.mean_map)
    assert f"{fixed(there.losses[store.scene.view.example])} at (" in written(page.example_map)
    user.move(page.descent.run)
    assert " at (" not in written(page.mean_map)


def test_zooming_and_panning_recompute_and_a_double_click_fits(open_page):
    user, page, _ = open_page()
    plot, first = page.mean_map.plot, page.hinge_bowl.numbers()
    spot = user.point(plot, -5, 5)
    user.scroll(spot, -3)
    user.drag(spot, spot + QPoint(40, 0))
    user.idle()
    across = page.hinge_bowl.numbers()[0][1:]
    assert (across[0], across[-1]) == plot.chart.x_span == page.mean_line.plot.chart.x_span
    assert across[-1] - across[0] > first[0][-1] - first[0][1]
    user.double_click(spot)
    user.idle()
    assert page.hinge_bowl.numbers() == first


def test_the_penalty_is_added_on_request(open_page):
    user, page, _ = open_page(preset("nine-points"))
    assert "SVM 2.77" in written(page.mean_map) and "left out" in page.examples.hint.text
    user.click(page.examples.penalty)
    assert "SVM + penalty 6.27" in written(page.mean_map) and "loss + penalty 5.34" in written(page.softmax_bowl)


def test_the_slider_runs_from_one_example_to_beyond_those_in_hand(open_page):
    user, page, store = open_page(open_scene("fashion-mnist"))
    slider = page.examples.count.slider
    user.click(user.at(slider, QPoint(1, 10)))
    user.idle()
    assert page.mean_map.numbers() == page.example_map.numbers()
    user.keys("Right")
    assert page.hinge_bowl.title.text() == "SVM, mean of 2 examples"
    user.enter(page.examples.count.field, "1000")
    user.idle()
    assert len(store.scene.examples) < 1000 and page.mean_map.title.text() == "Mean of 1,000, over a plane"


def test_the_plane_follows_a_run(open_page):
    user, page, store = open_page(preset("nine-points"))
    user.click(page.directions.kinds["run"])
    assert "no run yet" in page.directions.hint.text
    user.click(page.descent.run)
    wait_for(lambda: store.scene.run.steps >= 4)
    user.click(page.descent.run)
    user.idle()
    assert "start" in written(page.mean_map) and "best holds the run" in page.directions.hint.text
    assert f"SVM {fixed(store.scene.result.data_loss)}" in written(page.mean_map)


def test_dragging_one_bowl_turns_both(open_page, monkeypatch):
    onscreen.paint_repeatably(monkeypatch)
    user, page, store = open_page()
    before, middle = page.softmax_bowl.canvas.grab().toImage(), user.at(page.hinge_bowl.canvas, QPoint(90, 20))
    user.drag(middle, middle + QPoint(-60, 20) * user.window.theme.scale)
    assert (store.scene.views.landscape.turn, store.scene.views.landscape.tilt) == pytest.approx((60, 50))
    assert page.softmax_bowl.canvas.grab().toImage() != before
    user.keys("Home")
    assert page.softmax_bowl.canvas.grab().toImage() == before


@pytest.mark.parametrize("x, W", [(0, 1), (1e150, 1), (1e-200, 1e200), (1, 1e150)])
def test_odd_scenes_show_no_nan(open_page, x, W):
    scene = oracle.scene_of(x=[[x]], y=[0], W=[[W], [2 * W]], loss="squared_hinge")
    user, page, _ = open_page(scene)
    for kind in page.directions.kinds.values():
        user.click(kind)
        user.scroll(page.mean_map.plot, -40)
        shown = " ".join(written(getattr(page, name)) for name in PICTURES).lower()
        assert "squared hinge" in shown and "nan" not in shown and "inf" not in shown


def test_a_bowl_is_saved_as_shapes_and_as_numbers(open_page, tmp_path):
    _, page, _ = open_page()
    page.hinge_bowl.captured(tmp_path / "bowl.svg")()
    picture = (tmp_path / "bowl.svg").read_text("utf-8")
    assert "<image" not in picture and picture.count("<path") + picture.count("<poly") > 900
    table = page.hinge_bowl.numbers()
    assert table[61][0] == table[0][61] == 0 and table[61][61] == pytest.approx(15.8 / 3)


def test_the_ball_moves_both_layers_of_a_network(open_page):
    user, page, store = open_page(preset("nine-points"))
    user.click(page.model.kinds["network"])
    user.click(page.model.batch_norm)
    user.idle()
    assert "need not be convex" in page.mean_line.hint.text
    plot, before, table = page.mean_map.plot, store.scene, page.mean_map.numbers()
    user.drag(user.point(plot, 0, 0), user.point(plot, 8, -3))
    user.idle()
    assert not np.allclose(store.scene.W, before.W) and not np.allclose(store.scene.model.first.W, before.model.first.W)
    assert page.mean_map.numbers() == table
    user.keys("Ctrl+Z")
    assert page.plane_view.place == pytest.approx((0, 0))
    user.click(page.descent.run)
    wait_for(lambda: store.scene.run.steps >= 3)
    user.click(page.descent.run)
    for kind, switch in page.directions.kinds.items():
        user.click(switch)
        user.click(user.point(plot, 0, 0))
        user.keys("Right")
        user.idle()
        assert page.plane_view.cut.kind == kind and page.plane_view.place[0] > 0
        assert f"SVM {fixed(store.scene.result.data_loss)}" in written(page.mean_map)


@pytest.mark.parametrize("units", [0, 4])
def test_a_transform_cuts_a_new_plane(open_page, units):
    user, page, store = open_page(layers.with_hidden(preset("nine-points"), units))
    for kind in TRANSFORMS:
        store.edit("", partial(layers.with_transform, transform=Transform(kind)))
        user.enter(page.directions.fields[0], "2")
        user.idle()
        assert f"SVM {fixed(store.scene.result.data_loss)}" in written(page.mean_map)


def test_a_flat_map_says_so_and_the_slider_ends_at_the_last_example(open_window):
    user = open_window(ODD["all zeros"]())
    user.window.show_page("landscape")
    together(user)
    page = user.window.page
    slider = page.examples.count.slider
    assert slider.value() == slider.maximum()
    assert "the same all over" in page.mean_map.hint.text
