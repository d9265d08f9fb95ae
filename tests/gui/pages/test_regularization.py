"""The Regularization page, worked with the mouse and the keyboard."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from odd import ODD

from losslab.core.analysis.regularization import examples
from losslab.core.analysis.regularization.geometry import hinge_contour
from losslab.core.analysis.solvers import interior_point
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.io import presets
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers
from losslab.core.scene.scene import Weight
from losslab.gui.kit.plot import Plot


@pytest.fixture
def visit(open_window):
    def visited(topic, scene=None):
        user = open_window(scene, (1280, 720), "regularization")
        if scene is None:
            user.window.session.scenes.set_sharing(False)
        user.topic("regularization", topic)
        user.idle()
        return user, user.window.page

    return visited


def spotlight(user, panel):
    user.window.store.spotlit.emit(panel.key)
    user.idle()


def test_only_the_penalty_tells_w_from_2w(visit):
    user, page = visit("w-and-2w")
    plot = page.doubling.plot
    assert page.doubling.headline.text.endswith("Only the penalty tells them apart: 0.78 against 3.11.")
    assert {"W: data loss 0.00 + penalty 0.78", "2W: data loss 0.00 + penalty 3.11", "lowest"} <= set(plot.written)
    assert page.leads.numbers()[1] == ["cat", pytest.approx(2.5), pytest.approx(5)]
    assert not page.preview.isVisible()
    user.drag(user.point(plot, 2, 3.11), user.point(plot, 0, 3.11))
    assert "0W: data loss 2.00 + penalty 0.00" in plot.written


def test_doubling_tells_the_truth_about_a_w_with_some_loss(visit):
    _, page = visit("w-and-2w", presets.preset("cat-car-frog"))
    assert "preview L2" in page.preview.text
    assert page.doubling.headline.text == "The data loss is 5.27 at W and 9.53 at 2W."


def test_l2_prefers_spreading_and_l1_ties_until_a_weight_is_edited(visit):
    user, page = visit("spread-or-sparse")
    user.click(page.more.switch)
    assert page.spread.hint.text == "The scores are equal. L1 ties. L2 prefers w₂."
    user.enter(user.cell(page.spread.grid, 1, 0), "-2")
    assert page.spread.hint.text == "The scores differ. L1 prefers w₁. L2 prefers w₁."
    assert {"−1.25", "2.75", "4.188"} <= set(page.spread.grid.written)


def bars_of(penalty_map):
    written = penalty_map.plot.written
    return tuple(written[written.index(name) + 1] for name in ("w₁", "w₂"))


@pytest.mark.parametrize(
    ("penalty", "side", "formula", "cost"),
    [
        ("l2", 0, "w₁² + w₂²", np.square),
        ("l2", 1, "|w₁| + |w₂|", np.abs),
        ("elastic", 1, "0.5 (w₁² + w₂²) + |w₁| + |w₂|", lambda w: 0.5 * w**2 + np.abs(w)),
    ],
)
def test_a_shapes_equation_holds_all_round_it(visit, penalty, side, formula, cost):
    _, page = visit("spread-or-sparse", edits.set_objective(examples.similar_features(), penalty=penalty, beta=0.5))
    shape = page.geometry_panel.maps[side]
    value = cost(shape.optimum).sum()
    assert f"on this outline, {formula} = {value:.2f}" in shape.plot.written
    assert cost(shape._outline).sum(axis=1) == pytest.approx(value)


def test_one_lambda_moves_the_circle_and_the_diamond_while_the_axes_hold_still(visit):
    user, page = visit("spread-or-sparse")
    panel = page.geometry_panel
    circle, diamond = panel.maps
    assert panel.headline.text == (
        "At λ = 0.16, L2 shares the weight between both features. L1 sets one weight to exactly 0."
    )
    assert bars_of(circle) == ("0.61", "0.44") and "no penalty" in circle.plot.written
    before, end = [each.plot.spans for each in panel.maps], user.point(diamond.plot, 0, 0)
    user.press(user.point(diamond.plot, *diamond.optimum))
    user.move(end)
    assert bars_of(diamond) == ("0", "0") and 0 < circle.optimum[0] < 0.5
    assert panel.headline.text.endswith("L1 sets both weights to exactly 0.")
    assert [each.plot.spans for each in panel.maps] == before
    user.release(end)
    user.keys("Ctrl+Z")
    user.idle()
    assert bars_of(diamond) == ("1.11", "0")


def test_elastic_net_and_max_norm_take_the_places_of_the_diamond_and_the_circle(visit):
    user, page = visit("spread-or-sparse")
    circle, diamond = page.geometry_panel.maps
    user.click(page.shapes.switches["elastic"])
    user.idle()
    assert "Elastic net: w₁² + w₂² + |w₁| + |w₂|" in diamond.plot.written and diamond.optimum.all()
    user.click(page.shapes.switches["max_norm"])
    user.enter(page.shapes.settings["radius"].field, "1.5")
    user.enter(page.strength.strength.field, "0.123")
    user.idle()
    assert np.hypot(*circle.optimum) == pytest.approx(1.5, rel=1e-4)
    assert page.geometry_panel.headline.text.startswith("With a radius of 1.5, Max norm") and diamond.optimum[1] == 0


def test_the_path_is_dragged_to_where_every_weight_is_zero(visit):
    user, page = visit("spread-or-sparse", edits.choose_penalty(presets.preset("nine-points"), "l1"))
    assert bars_of(page.geometry_panel.maps[1]) == ("3.25", "0")
    spotlight(user, page.path)
    user.drag(user.point(page.path.plot, -1, 0), user.point(page.path.plot, 0, 0))
    assert "6 of 6 are exactly 0" in page.path.hint.text


def test_choosing_lambda_goes_from_overfitting_over_the_peak_to_underfitting(visit):
    user, page = visit("choosing-lambda")
    panel, wiggly = page.accuracy, page.regions.numbers()
    assert "the model overfits" in panel.headline.text and {"← overfits", "underfits →"} <= set(panel.plot.written)
    peak = np.log10(panel.path.strengths[panel.path.peak(panel.objective)])
    user.drag(user.point(panel.plot, np.log10(0.00025), 90), user.point(panel.plot, peak, 90))
    assert panel.headline.text.startswith("Validation accuracy is at its best")
    assert len(page.regions.numbers()) < len(wiggly)
    user.enter(page.objective.strength.field, "10")
    assert "the model underfits" in panel.headline.text


def test_a_large_data_set_says_what_was_left_out(visit):
    user, page = visit("choosing-lambda", open_scene("digits"))
    assert any(text.startswith("validation") for text in page.accuracy.plot.written)
    assert page.regions not in page.shown
    spotlight(user, page.path)
    assert "The 30 largest are drawn. Uses 1,000 of 1,222 examples." in page.path.hint.text
    assert "grey: not converged" not in page.path.plot.written


def test_what_has_not_converged_is_neither_drawn_nor_exported(visit, monkeypatch):
    monkeypatch.setattr(interior_point, "MOST_STEPS", 1)
    user, page = visit("choosing-lambda", edits.set_objective(open_scene("iris"), penalty="l1", lambda_=0.01))
    assert page.accuracy.headline.text == "No strength converged."
    assert not any(text.startswith(("training", "validation", "best")) for text in page.accuracy.plot.written)
    spotlight(user, page.path)
    assert page.path.hint.text == "At λ = 0.01 the solver did not converge."
    assert "grey: not converged" in page.path.plot.written
    assert {cell for row in page.path.numbers()[1:] for cell in row[2:]} == {""}


def test_uneven_features_are_read_at_the_scenes_own_lambda(visit):
    user, page = visit("spread-or-sparse", open_scene(str(Path(__file__).parents[2] / "scenes" / "income-age.losslab")))
    assert bars_of(page.geometry_panel.maps[0]) == ("7.6e−5", "−0.11")
    assert "The axes have different scales." in page.geometry_panel.hint.text
    spotlight(user, page.accuracy)
    assert "training 91.7%" in page.accuracy.plot.written and "no validation split" in page.accuracy.hint.text
    spotlight(user, page.accuracy)
    user.click(page.more.switch)
    user.choose(page.objective.penalty, "L1")
    user.enter(page.strength.strength.field, "3.3e9")
    spotlight(user, page.path)
    assert page.path.hint.text == "Retrained at λ = 3.3e9, 4 of 4 are exactly 0."


def test_the_best_weight_is_dragged_between_the_prior_and_the_likelihood(visit):
    user, page = visit("as-a-prior")
    panel = page.posterior
    assert {"best weight: 1.12", "data alone: 2.63"} <= set(panel.plot.written)
    user.drag(user.point(panel.plot, panel.best, 1), user.point(panel.plot, 2, 1))
    assert panel.best == pytest.approx(2, abs=0.1) and user.window.store.scene.objective.lambda_ < 0.04
    user.enter(page.objective.strength.field, "0.123")
    spotlight(user, page.prior)
    assert "σ = 0.451" in page.prior.plot.written  # 1 / sqrt(2 * 20 * 0.123)


def test_undoing_back_to_a_typed_strength_shows_its_best_weight(visit):
    user, page = visit("as-a-prior")
    store, panel = user.window.store, page.posterior
    typed = 1.01 * store.scene.objective.lambda_
    user.drag(user.point(panel.plot, panel.best, 1), user.point(panel.plot, 2, 1))
    dragged_to = store.scene.objective.lambda_
    store.set_running(True)  # nothing is solved meanwhile
    for strength in (typed, dragged_to):
        store.edit("", partial(edits.set_objective, lambda_=strength))
    store.set_running(False)
    user.idle()
    store.undo()
    user.idle()
    assert "best weight: 1.12" in panel.plot.written


def test_the_polynomial_follows_its_points_and_calms_down(visit):
    user, page = visit("overfitting", presets.preset("cat-car-frog"))
    panel = page.overfitting
    assert panel.headline.text.startswith("The curve overfits") and "−699" in page.coefficients.plot.written

    def errors():
        return [float(text.replace("−", "-")) for text in re.findall(r"\d[\d.e−]*", panel.errors.text)]

    assert errors()[0] < 0.001 < 1 < errors()[1]
    user.enter(panel.degree.field, "3")
    assert errors()[1] < 0.05
    user.enter(panel.degree.field, "9")
    user.enter(panel.strength.field, "0.001")
    calm = errors()
    assert calm[1] < 0.05
    start = user.point(panel.plot, 0.11, 0.62)
    user.drag(start, user.point(panel.plot, 0.11, -1.5))
    assert errors()[0] > 2 * calm[0]
    dropped = user.window.store.scene.views.regularization.points[5][1]
    user.keys("Up")
    assert float(panel.fields[1].text().replace("−", "-")) == pytest.approx(dropped + 0.05)
    user.click(panel.reset)
    assert errors() == calm
    user.drag(user.point(page.errors.plot, -3, 0.5), user.point(page.errors.plot, 0, 0.5))
    assert panel.strength.field.text() == "1" and panel.headline.text.startswith("The curve underfits")


@pytest.mark.parametrize(
    ("name", "loss", "penalty"),
    [
        ("three-1d", "structured", "max_norm"),
        ("overflow", "softmax", "elastic"),
        ("cat-car-frog", "one_vs_all", "l2"),  # with lambda 0
        ("iris", "squared_hinge", "l1"),
    ],
)
def test_every_panel_draws_and_exports_real_numbers(visit, tmp_path, name, loss, penalty):
    scene = edits.set_objective(open_scene(name), loss=loss, penalty=penalty)
    user, page = visit("w-and-2w", layers.with_hidden(scene, 5) if scene.data else scene)
    for panel in (each for each in page.panels if each.is_plot or each is page.spread):
        if not page.suits(panel):
            continue
        spotlight(user, panel)
        panel.captured(tmp_path / "a.svg")()
        panel.captured(tmp_path / "a.csv")()
        table = (tmp_path / "a.csv").read_text(encoding="utf-8")
        shown = [text for plot in panel.findChildren(Plot) for text in plot.written] + page.spread.grid.written
        assert len(table.splitlines()) > (1 if panel is page.leads else 2)
        assert not re.search(r"\b(nan|inf)\b|∞", " ".join([table, panel.hint.text, *shown]), re.IGNORECASE)
        spotlight(user, panel)
    assert ("Last layer only." in page.path.hint.text) == (name == "iris")


def test_a_flat_valley_has_a_straight_rim_and_far_weights_are_pointed_to(visit):
    across = up = np.linspace(-2, 2, 41)
    (rim,) = hinge_contour(LossMap(across, up, np.maximum(0, 0.33 - across - 0.37 * up[:, None])), 0)
    assert rim @ [1, 0.37] == pytest.approx(0.33, abs=1e-4)
    _, page = visit("spread-or-sparse", edits.set_weight(presets.preset("zero-loss"), Weight(0, 1), 50))
    assert "W now" in page.geometry_panel.maps[0].plot.written


def test_blank_and_missing_plots_give_their_reason(visit):
    user, page = visit("spread-or-sparse", ODD["all zeros"]())
    assert "flat here" in page.geometry_panel.hint.text
    spotlight(user, page.path)
    assert "Every weight is 0" in page.path.hint.text
    huge = ODD["huge weights"]()
    assert [key for key, topic in page.topics.items() if not topic.objection(huge)] == ["overfitting"]
    assert "too large" in str(page.topics["w-and-2w"].objection(huge))
