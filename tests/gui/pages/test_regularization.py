"""The Regularization page, worked with the mouse and the keyboard."""

import re
from pathlib import Path

import numpy as np
import pytest
from odd import ODD

from losslab.core.analysis.regularization.geometry import hinge_contour
from losslab.core.analysis.solvers import interior_point
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.io import presets
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers
from losslab.core.scene.scene import Weight
from losslab.gui.pages.regularization.geometry import GeometryPanel


@pytest.fixture
def visit(open_window):
    def visited(scene=None):
        user = open_window(scene, (1280, 720), "regularization")
        return user, user.window.page

    return visited


def test_doubling_tells_the_truth_and_offers_a_zero_loss_w(visit):
    user, page = visit()
    assert "preview L2" in page.preview.text
    assert "5.27 at W, 9.53 at 2W" in page.doubling.hint.text
    user.click(page.doubling.preset)
    user.idle()
    assert "both have zero data loss" in page.doubling.hint.text
    assert {"W: 0.00 + 0.78", "2W: 0.00 + 3.11", "lowest"} <= set(page.doubling.plot.written)
    assert not page.preview.isVisible()
    plot = page.doubling.plot
    user.drag(user.point(plot, 2, 3.11), user.point(plot, 0, 3.11))
    assert "0W: 2.00 + 0.00" in plot.written


def test_l2_prefers_spreading_and_l1_ties_until_a_weight_is_edited(visit):
    user, page = visit()
    assert page.spread.hint.text == "The scores are equal. L1 ties. L2 prefers w₂."
    user.enter(user.cell(page.spread.grid, 1, 0), "-2")
    assert page.spread.hint.text == "The scores differ. L1 prefers w₁. L2 prefers w₁."
    assert {"−1.25", "2.75", "4.188"} <= set(page.spread.grid.written)


def test_dragging_lambda_slides_the_optimum_to_zero_while_the_axes_hold_still(visit):
    user, page = visit(edits.choose_penalty(presets.preset("nine-points"), "l1"))
    plots = [each.plot for each in (page.geometry_panel, page.path, page.doubling, page.prior)]
    assert "λ = 0.1: (3.25, 0)" in plots[0].written
    before, end = [plot.spans for plot in plots], user.point(plots[1], 0, 0)
    user.press(user.point(plots[1], -1, 0))
    user.move(end)
    assert "λ = 1: (0, 0)" in plots[0].written
    assert "6 of 6 are exactly 0" in page.path.hint.text
    assert [plot.spans for plot in plots] == before
    user.release(end)
    user.keys("Ctrl+Z")
    user.idle()
    assert "λ = 0.1: (3.25, 0)" in plots[0].written


def test_the_optimum_can_be_dragged_and_a_typed_lambda_is_solved_too(visit):
    user, page = visit(edits.set_objective(presets.preset("nine-points"), loss="softmax"))
    panel = page.geometry_panel
    start = panel.optimum
    user.drag(user.point(panel.plot, *start), user.point(panel.plot, *start / 2))
    assert panel.optimum == pytest.approx(start / 2, abs=0.1)
    user.enter(page.objective.strength.field, "0.123")
    user.idle()
    assert any(text.startswith("λ = 0.123: (") for text in panel.plot.written)
    assert "σ = 0.672" in page.prior.plot.written  # 1 / sqrt(2 * 9 * 0.123)


def test_a_data_set_is_offered_for_validation(visit):
    user, page = visit()
    assert "no validation split" in page.accuracy.hint.text
    user.click(page.accuracy.offer)
    user.idle()
    assert any(text.startswith("validation") for text in page.accuracy.plot.written)
    assert "The 30 largest are drawn. Uses 1,000 of 1,222 examples." in page.path.hint.text
    assert "grey: not converged" not in page.path.plot.written


def test_what_has_not_converged_is_neither_drawn_nor_exported(visit, monkeypatch):
    monkeypatch.setattr(interior_point, "MOST_STEPS", 1)
    _, page = visit(edits.set_objective(open_scene("iris"), penalty="l1", lambda_=0.01))
    assert page.path.hint.text == "At λ = 0.01 the solver did not converge."
    assert page.accuracy.hint.text == "No strength converged."
    assert "grey: not converged" in page.path.plot.written
    assert not any(text.startswith(("training", "validation")) for text in page.accuracy.plot.written)
    assert {cell for row in page.path.numbers()[1:] for cell in row[2:]} == {""}


def test_uneven_features_are_read_at_the_scenes_own_lambda(visit):
    user, page = visit(open_scene(str(Path(__file__).parents[2] / "scenes" / "income-age.losslab")))
    assert "training 91.7%" in page.accuracy.plot.written
    assert "λ = 0.01: (7.6e−5, −0.11)" in page.geometry_panel.plot.written
    assert "The axes have different scales." in page.geometry_panel.hint.text
    user.choose(page.objective.penalty, "L1")
    user.enter(page.objective.strength.field, "3.3e9")
    user.idle()
    assert page.path.hint.text == "Retrained at λ = 3.3e9, 4 of 4 are exactly 0."


def test_the_polynomial_follows_its_points_and_calms_down(visit):
    user, page = visit()
    panel = page.overfitting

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
    _, page = visit(layers.with_hidden(scene, 5) if scene.data else scene)
    assert ("Last layer only." in page.path.hint.text) == (name == "iris")
    for panel in page.panels[1:]:
        panel.captured(tmp_path / "a.svg")()
        panel.captured(tmp_path / "a.csv")()
        table = (tmp_path / "a.csv").read_text(encoding="utf-8")
        shown = panel.grid.written if panel is page.spread else panel.plot.written
        assert len(table.splitlines()) > 2
        assert not re.search(r"\b(nan|inf)\b|∞", " ".join([table, panel.hint.text, *shown]), re.IGNORECASE)


def test_a_flat_valley_has_a_straight_rim_and_far_weights_are_pointed_to(visit):
    across = up = np.linspace(-2, 2, 41)
    (rim,) = hinge_contour(LossMap(across, up, np.maximum(0, 0.33 - across - 0.37 * up[:, None])), 0)
    assert rim @ [1, 0.37] == pytest.approx(0.33, abs=1e-4)
    _, page = visit(edits.set_weight(presets.preset("zero-loss"), Weight(0, 1), 50))
    assert "W now" in page.findChild(GeometryPanel).plot.written


def test_blank_and_missing_plots_give_their_reason(visit):
    user, page = visit(ODD["all zeros"]())
    assert "flat here" in page.geometry_panel.hint.text and "Every weight is 0" in page.path.hint.text
    user.window.filing.show(ODD["huge weights"]())
    assert "too large" in page.preview.text and page.shown == [page.objective, page.spread, page.overfitting]
