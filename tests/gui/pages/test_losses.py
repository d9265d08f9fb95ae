"""Typing a formula, smoothing and weighting the classes, and what every topic then shows."""

import re

import numpy as np
import onscreen
import oracle
import pytest

from losslab.core.base.numerals import fixed
from losslab.core.io import presets
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, reshape
from losslab.gui.pages.catalogue import PAGES

CLAIMS = re.compile(
    r"convex bowl|to a bowl|is a bowl|lowest \d|its lowest|[tT]he best (weights|is)|the bottom\.|is convex:"
)


def retype(user, field, text):
    user.click(field.line)
    field.line.selectAll()
    user.type(text)


def test_a_formula_applies_as_it_is_typed_and_a_refusal_loses_nothing(preset_user):
    user, page, store = preset_user, preset_user.window.page, preset_user.window.store
    field = page.objective.formula
    assert not field.isVisible()
    user.choose(page.objective.variants, "Custom")
    retype(user, field, "max(0, 1 - m)")
    assert page.formula.canvas.written[-1] == "5.27" and not field.reason.isVisible()

    user.type(" + x")
    assert "position 17" in field.reason.text and field.reason.isVisible()
    user.keys("Return", "Tab")
    assert field.line.text() == "max(0, 1 - m) + x" and store.scene.result.total == pytest.approx(15.8 / 3)
    retype(user, field, "log(m)")
    assert "no finite value at m = −1.9" in field.reason.text
    user.keys("Esc")
    assert field.line.text() == store.scene.objective.formula == "max(0, 1 - m) " and not field.reason.isVisible()
    user.keys("Ctrl+Z")
    assert field.line.text() == store.scene.objective.formula == "log(1 + exp(-m))"


def test_smoothing_and_class_weights_are_chosen_from_the_menu_and_typed(preset_user):
    user, page, store = preset_user, preset_user.window.page, preset_user.window.store
    controls = page.objective
    user.choose(controls.variants, "Label smoothing")
    user.enter(controls.smoothing.field, "0.3")
    user.choose(controls.variants, "A weight for each class")
    user.enter(user.cell(controls.weights, 0, 1), "9")
    objective = store.scene.objective
    assert (objective.loss, objective.smoothing, objective.weights) == ("softmax", 0.3, (1, 9, 1))
    assert page.formula.canvas.written[-1] == fixed(float(oracle.total(store.scene)))
    assert "/ 11" in "".join(page.formula.canvas.written)
    store.edit("", reshape.add_class)
    assert controls.weights.sheet.table()[1][1:] == [1, 9, 1, 1]
    user.choose(controls.variants, "Balanced")
    user.choose(controls.variants, "Balanced")
    assert not (store.scene.objective.weights or controls.weights.isVisible())


def test_unbalanced_classes_get_their_precision_and_recall(open_window):
    x, y = [[-2, 0], [-1, 1], [-1, -1], [1, 0], [2, 1], [-3, 1]], [0, 0, 0, 0, 1, 1]
    user = open_window(oracle.scene_of(x=x, y=y, W=[[-1, 0], [1, 0]], classes=["a", "b"]), page="classifier")
    note = user.window.page.plane.recall
    assert note.isVisible() and note.text == "a: precision 75.0%, recall 75.0% · b: precision 50.0%, recall 50.0%"
    user.window.store.edit("", lambda scene: edits.set_label(scene, 3, 1))
    assert not note.isVisible()

    user.window.filing.show(edits.set_objective(open_scene("wine"), class_weights="balanced"))
    confusion = user.topic("images", "training").confusion
    heading, *rows = confusion.numbers()
    counts = np.array([row[1:4] for row in rows])
    assert heading[-2:] == ["precision", "recall"] and {"precision", "recall"} <= set(confusion.canvas.written)
    assert [row[-1] for row in rows] == pytest.approx(counts.diagonal() / counts.sum(axis=1))


def test_the_formula_keeps_its_place_while_the_penaltys_plots_are_ruled_out(open_window):
    user = open_window()
    page = user.topic("regularization", "w-and-2w")
    user.window.store.edit("", lambda scene: edits.choose_loss(scene, "custom"))
    field = page.objective.formula
    left = user.at(field.line).x()
    retype(user, field, "-m")
    assert page.doubling not in page.shown and "below zero" in page.objective.hint.text
    assert user.at(field.line).x() == left and field.line.hasFocus()
    retype(user, field, "(1 - m)^2")
    assert page.doubling in page.shown and page.objective.formula.line.text() == "(1 - m)^2"
    user.topic("regularization", "spread-or-sparse")
    user.window.store.edit("", lambda scene: edits.set_objective(scene, loss="custom", formula="sin(m)"))
    page.grab()
    assert page.more.switch.isVisible() and any("convex" in text for text in onscreen.texts(page))


@pytest.mark.parametrize("formula", ["sin(m)", "log(m + 7)", "-m", "1/m"])
def test_no_topic_claims_a_bowl_or_writes_nonsense(open_window, formula):
    scene = edits.set_objective(presets.preset("nine-points"), loss="custom", formula=formula, class_weights=[1, 5, 2])
    user = open_window(scene.checked())
    for page in (each for each in PAGES if each != "images"):
        for key, topic in user.window.page_for(page).topics.items():
            if not topic.objection(scene) and key != "svm-beside-softmax":
                texts = onscreen.texts(user.topic(page, key))
                assert not onscreen.nonsense(texts) and not list(filter(CLAIMS.search, texts)), (page, key)
