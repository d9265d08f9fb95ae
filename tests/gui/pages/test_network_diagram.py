"""The Classifier's topic A network."""

import csv

import numpy as np
import onscreen
import pytest
from driver import open_menu, settle, wait_for
from PySide6.QtCore import QPoint, Qt

from losslab import cli
from losslab.core.analysis.classifier.units import Unit
from losslab.core.base.numerals import fixed
from losslab.core.scene import layers
from losslab.core.scene.network_edits import Parameter
from losslab.gui.pages.classifier.diagram import Resize

LINK = Parameter(1, 2, 0)


@pytest.fixture
def page(user):
    page = user.topic("classifier", "a-network")
    settle()
    return page


def place(user, page, part):
    settle()
    canvas = page.units.canvas
    return user.at(canvas, next(spot.box.center() for spot in canvas.painter.spots() if spot.link == part))


def test_run_finishes_what_the_example_began(user, page, store):
    before = page.plane.verdicts.right
    assert 120 < before < 165 and f"get {before} of 180 points right" in page.units.headline.text
    user.click(page.descent.run)
    wait_for(lambda: page.plane.verdicts.right >= 170)
    user.click(page.descent.run)
    settle()
    assert f"training {fixed(store.scene.result.data_loss)}" in page.learning.plot.written
    assert any(text.startswith("validation 0.") for text in page.learning.plot.written)
    user.click(page.units.start_over)
    assert store.scene.run.steps == 0 and page.plane.verdicts.right < 100


def test_a_link_is_read_dragged_and_typed(user, page, store):
    def weight():
        return store.scene.model.weights[1][2, 0]

    at, first, canvas = place(user, page, LINK), weight(), page.units.canvas
    user.move(at)
    settle()
    assert f"h₀ → h₂: {fixed(first)}" in canvas.written
    user.drag(at, at + QPoint(0, -60))
    assert weight() > first + 1 and not canvas.field.isVisible()
    user.keys("Ctrl+Z")
    assert weight() == first
    user.click(at)
    user.type("one")
    user.keys("Return")
    assert weight() == first and canvas.field.property("refused")
    user.type("-2.5")
    user.keys("Return")
    assert weight() == -2.5 and canvas.hasFocus() and not canvas.field.isVisible()


def test_a_run_goes_on_from_a_hidden_weight_that_was_held(user, page, store):
    at = place(user, page, LINK)
    user.click(page.descent.run)
    user.press(at)
    user.move(at + QPoint(0, -100))
    held, steps = store.scene.model.weights[1][2, 0], store.scene.run.steps
    wait_for(lambda: store.scene.run.steps > steps + 12)
    assert store.scene.model.weights[1][2, 0] == held
    user.release(at + QPoint(0, -100))
    steps = store.scene.run.steps
    wait_for(lambda: store.scene.run.steps > steps)
    assert abs(store.scene.model.weights[1][2, 0] - held) < 0.035 * (store.scene.run.steps - steps + 1)


def test_a_unit_is_shown_large_and_dies_when_its_bias_falls(user, page, store):
    dead = page.units.canvas.written.count("dead")
    user.move(at := place(user, page, Unit(2, 1)))
    assert page.plane.title.text().startswith("h₁ of layer 2: from ") and page.plane.feature is not None
    user.click(at)
    user.type("-99")
    user.keys("Return")
    settle()
    assert page.units.canvas.written.count("dead") == dead + 1 and f"({dead + 1} dead)" in page.units.headline.text
    assert page.plane.title.text() == "h₁ of layer 2: from 0.00 to 0.00"
    user.move(user.at(page.learning))
    assert page.plane.title.text() == "Decision regions" and page.plane.feature is None


def test_units_and_layers_come_and_go_on_the_diagram(user, page, store):
    scores = store.scene.result.scores
    for button in (Resize(1, True), Resize(None, True), Resize(3, True)):
        user.click(place(user, page, button))
    assert store.scene.model.widths == (7, 6, 7) and store.scene.result.scores == pytest.approx(scores)
    user.click(place(user, page, Resize(2, False)))
    W = store.scene.model.first.W
    user.click(place(user, page, Unit(1, 0)))
    user.keys("Esc", "Shift+F10")
    user.pick(*open_menu(), "Remove h₀ of layer 1")
    assert store.scene.model.widths == (6, 5, 7) and np.array_equal(store.scene.model.first.W, W[1:])
    for _ in range(3):
        user.click(place(user, page, Resize(None, False)))
    assert page.units.headline.text.startswith("With no hidden units")


def test_the_keys_reach_and_tell_everything(user, page, store):
    canvas = page.units.canvas
    canvas.setFocus(Qt.FocusReason.TabFocusReason)
    user.keys("N", "N", "N")
    assert canvas.spoken_value() == f"h₀ of layer 1: bias {fixed(store.scene.model.first.b[0])}"
    assert page.plane.title.text().startswith("h₀ of layer 1")
    W = store.scene.model.first.W
    user.keys("Delete")
    assert np.array_equal(store.scene.model.first.W, W[1:])
    user.keys("Left", "+")
    layer, row, column = canvas.navigation.link
    weight = store.scene.model.first.W[row, column]
    assert layer == 0 and weight - W[row + 1, column] == pytest.approx(0.1)
    assert canvas.spoken_value().startswith("Weight from x") and canvas.spoken_value().endswith(fixed(weight))
    assert "Hidden layer 1: 5 units, 0 dead" in canvas.spoken_summary()
    assert len({canvas.navigation._name_of(spot.link) for spot in canvas.painter.spots()}) == 16 + 58 + 6


def test_the_data_its_noise_and_the_inputs_are_chosen(user, page, store):
    user.choose(page.pattern.pattern, "XOR")
    user.click(page.features.kinds["polynomial"])
    settle()
    assert {"x₀·x₁", "same", "different"} <= set(page.units.canvas.written)
    x, model = store.scene.raw_examples.x, store.scene.model
    user.enter(page.pattern.noise.field, "0.3")
    assert store.scene.model == model and np.std(store.scene.raw_examples.x - x) == pytest.approx(0.25, rel=0.1)
    user.click(page.more.switch)
    user.choose(page.training.batch, "Batches of 10")
    assert "batches of 10" in page.descent.hint.text


def test_a_wide_layer_says_how_many_are_left_out(user, page, store):
    store.edit("", lambda scene: layers.with_hidden(scene, (300, 4)))
    settle()
    tiles = page.units.canvas.places.tiles[1]
    assert f"and {300 - len(tiles)} more" in page.units.canvas.written and tiles[0].width() >= 22
    assert onscreen.clipped(user.window) == []


def test_a_residual_network_trains_without_a_diagram(user, page, store):
    store.edit("", lambda scene: layers.with_ready(scene, "residual"))
    user.click(page.descent.step)
    user.idle()
    assert "only fully connected layers" in page.units.hint.text and page.units.canvas.written == []
    assert f"training {fixed(store.scene.result.data_loss)}" in page.learning.plot.written


def test_the_diagram_is_exported(tmp_path):
    for name in ("units.csv", "units.svg"):
        arguments = ["--page", "classifier", "--topic", "a-network", "--panel", "units", "--out", str(tmp_path / name)]
        assert cli.main(["render", *arguments]) == 0
    rows = list(csv.reader((tmp_path / "units.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["layer", "unit", "dead", "bias", "x₀", "x₁"] and len(rows) == 3 + 6 + 6 + 3
    assert rows[-1][:2] == ["3", "C"] and len(rows[-1]) == 4 + 6
    assert "2 hidden layers" in (tmp_path / "units.svg").read_text("utf-8")
