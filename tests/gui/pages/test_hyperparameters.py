"""Choosing an optimizer and its hyperparameters, and being told when a setting changes by itself."""

import numpy as np
import pytest
from driver import wait_for
from PySide6.QtCore import QPoint

from losslab.core.base.numerals import brief
from losslab.core.io.opening import open_scene
from losslab.core.io.presets import preset
from losslab.core.scene import edits, layers, recipes
from losslab.core.scene.self_changes import self_changes
from losslab.gui.kit.entry import Complaint


def on_show(controls):
    return {name: each.field.text() for name, each in controls.sliders.items() if each.isVisible()}


@pytest.fixture
def tuning(open_window):
    user = open_window(preset("nine-points"), page="workbench")
    descent = user.window.page.descent
    user.choose(descent.method, "Hyperparameters")
    return user, descent, descent.hyperparameters, user.window.store


def test_each_method_shows_its_own_hyperparameters(tuning):
    user, descent, controls, _ = tuning
    for title, shown in {
        "Nesterov": {"momentum": "0.9", "weight_decay": "0"},
        "AdaGrad": {"eps": "1e−10", "weight_decay": "0"},
        "AdamW": {"beta1": "0.9", "beta2": "0.999", "eps": "1e−8", "weight_decay": "0.01"},
        "Random search": {},
    }.items():
        user.choose(descent.method, title)
        assert on_show(controls) == shown and controls.schedule.isVisible() == bool(shown)
    user.choose(descent.method, "AdamW")
    user.choose(descent.method, "Hyperparameters")
    assert not controls.isVisible() and "weight decay 0.01" in descent.hint.text
    assert not any("Newton" in action.text() for action in descent.method.menu().actions())


def test_a_hyperparameter_is_typed_dragged_nudged_refused_and_undone(tuning):
    user, descent, controls, store = tuning
    user.choose(descent.method, "Adam")
    beta2, decay = controls.sliders["beta2"], controls.sliders["weight_decay"]
    user.enter(beta2.field, "0.99999")
    user.enter(beta2.field, "1")
    assert "below 1" in user.window.findChild(Complaint).text() and store.scene.optimizer.beta2 == 0.99999
    user.keys("Escape", "Down")
    assert on_show(controls)["beta2"] == "0.999987"
    user.drag(user.at(decay.slider), user.at(decay.slider) + QPoint(300, 0))
    assert store.scene.optimizer.weight_decay == 10
    user.drag(user.at(decay.slider), user.at(decay.slider) - QPoint(150, 0))
    assert on_show(controls)["weight_decay"] == "0"
    user.keys("Ctrl+Z")
    assert on_show(controls)["weight_decay"] == "10"
    user.click(controls.defaults)
    assert on_show(controls)["beta2"] == "0.999" and not store.scene.optimizer.given_hyperparameters


def test_a_decay_gives_an_endless_run_an_end_and_says_so(tuning):
    user, descent, controls, store = tuning
    user.choose(controls.schedule, "Cosine")
    assert user.notice == "To suit the new schedule, the number of steps changed from 0 to 200."
    user.enter(controls.warmup, "4")
    before = store.scene
    assert f"warmed up to {brief(before.optimizer.step_size / 4, 2)}" in descent.hint.text
    user.click(descent.step)
    user.idle()
    assert pytest.approx(before.W - before.optimizer.step_size / 4 * before.result.dW) == store.scene.W


def test_the_method_changes_during_a_run_and_after_going_back(tuning):
    user, descent, _, store = tuning
    user.choose(descent.method, "Adam")
    user.click(descent.run)
    wait_for(lambda: store.scene.run.steps >= 2)
    user.choose(descent.method, "RMSProp")
    switched = store.scene.run.steps
    wait_for(lambda: store.scene.run.steps > switched)
    user.click(descent.run)
    user.choose(descent.method, "Momentum")
    user.click(descent.back)
    before = store.scene
    user.click(descent.step)
    user.idle()
    assert pytest.approx(before.W - before.optimizer.step_size * before.result.dW) == store.scene.W


def test_the_race_follows_its_hyperparameters_and_schedule(user):
    page = user.topic("optimizers", "race")
    controls, controller = page.controls.hyperparameters, page.controller
    user.click(page.controls.unfolder)
    user.click(page.racers.switches["adamw"])
    assert on_show(controls)["weight_decay"] == "varies" and "alpha" not in on_show(controls)
    before = controller.race
    user.enter(controls.sliders["momentum"].field, "0.5")
    assert {key for key in before if not np.allclose(before[key].W, controller.race[key].W)} == {"momentum"}
    user.enter(controls.sliders["weight_decay"].field, "0.01")
    assert on_show(controls)["weight_decay"] == "0.01"
    before = controller.race
    user.choose(controls.schedule, "Step")
    assert not any(np.allclose(before[key].W, controller.race[key].W) for key in before)


def test_changes_to_the_automatic_step_size_are_told_but_not_their_undoing(open_window):
    user = open_window(open_scene("wine"), page="images")
    page, store = user.topic("images", "training"), user.window.store
    user.click(page.more.switch)

    def told(cause, act):
        old = store.scene.optimizer.step_size
        act()
        user.idle()
        new = store.scene.optimizer.step_size
        return user.notice == f"To suit {cause}, the step size changed from {brief(old)} to {brief(new)}."

    user.click(page.training.unfolder)
    slider = page.training.hyperparameters.sliders["momentum"].slider
    assert told("the new hyperparameters", lambda: user.drag(user.at(slider), user.at(slider) - QPoint(30, 0)))
    assert told("the new loss", lambda: user.click(page.objective.losses["svm"]))
    assert told("the new optimizer", lambda: user.choose(page.training.method, "AdaGrad"))
    assert told("the data as it is now prepared", lambda: user.choose(page.data.preprocessing, "No"))
    user.window.notices.hide()
    user.keys("Ctrl+Z")
    user.enter(page.training.step_size.field, "0.5")
    assert user.notice == ""
    assert told("this data", lambda: user.click(page.training.automatic))


def test_every_setting_that_follows_is_named_and_a_recipe_is_not_explained():
    scene, plain = open_scene("digits"), edits.set_objective(preset("nine-points"), penalty="none", lambda_=0)
    words = str(self_changes(scene, layers.with_hidden(scene, 8)))
    assert "new model" in words and "steps changed from 1500 to 4500, and λ changed from 0.01 to 0.001" in words
    assert "λ changed from 0 to 0.1" in str(self_changes(plain, edits.choose_penalty(plain, "l1")))
    assert self_changes(scene, recipes.assignment(scene.data.dataset)) is None
    assert self_changes(plain, edits.set_objective(plain, lambda_=0.1)) is None
