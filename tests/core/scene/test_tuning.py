"""The automatic step sizes must not overshoot, whichever method is picked."""

from dataclasses import replace

import numpy as np
import pytest

from losslab.core.analysis.optimizers.tracks import run_race
from losslab.core.io import scenefile
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers, recipes
from losslab.core.scene.self_changes import self_changes
from losslab.core.training import fit, metrics


@pytest.mark.parametrize("loss", ["softmax", "svm"])
def test_in_a_default_race_plain_descent_ends_below_its_start(loss):
    *_, race = run_race(edits.set_objective(open_scene("spirals"), loss=loss))
    for key in ("full", "minibatch", "momentum", "adam"):
        assert race[key].loss[-1] < 0.6 * race[key].loss[0], key


def test_a_small_network_learns_by_plain_descent():
    outcome = fit.fit(edits.set_optimizer(layers.with_hidden(open_scene("wine"), 4), method="sgd"))
    assert not outcome.diverged
    assert metrics.metrics_of(outcome.scene, "test").accuracy > 0.9


@pytest.mark.parametrize("units", [0, 16])
@pytest.mark.parametrize("method", ["nesterov", "adagrad", "rmsprop", "adamw"])
def test_each_method_learns_at_the_first_try(method, units):
    scene = edits.set_optimizer(layers.with_hidden(open_scene("wine"), units), method=method)
    assert metrics.metrics_of(fit.fit(edits.set_optimizer(scene, iterations=150)).scene, "test").accuracy > 0.9


@pytest.mark.parametrize(
    "objective",
    [
        *({"loss": loss} for loss in ("squared_hinge", "logistic", "squared_error")),
        *({"loss": "custom", "formula": each} for each in ("exp(-m)", "(1 - m)^2", "1000 * max(0, 1 - m)")),
        {"smoothing": 0.1},
        {"loss": "squared_error", "class_weights": [1] * 9 + [30]},
    ],
    ids=str,
)
@pytest.mark.parametrize("optimizer", [{"method": "sgd"}, {}, {"momentum": 0.98}], ids=str)
def test_each_loss_learns_at_the_first_try(objective, optimizer):
    scene = edits.set_optimizer(edits.set_objective(open_scene("digits"), **objective), **optimizer)
    outcome = fit.fit(edits.set_optimizer(scene, iterations=300))
    assert not outcome.diverged and metrics.metrics_of(outcome.scene, "test").accuracy > 0.7


@pytest.mark.parametrize("name", ["iris", "digits"])
def test_the_squared_hinge_s_step_is_not_far_short_of_blowing_up(name):
    scene = edits.set_objective(open_scene(name), loss="squared_hinge")
    assert not fit.fit(scene).diverged
    assert fit.fit(edits.set_optimizer(scene, step_size=20 * scene.optimizer.step_size)).diverged


def test_on_the_squared_hinge_descent_keeps_up_with_adam():
    *_, race = run_race(edits.set_objective(open_scene("digits"), loss="squared_hinge"))
    assert max(race[key].loss[-1] for key in ("full", "minibatch", "momentum")) < 1.6 * race["adam"].loss[-1]


@pytest.mark.parametrize("method", ["sgd", "momentum", "nesterov"])
@pytest.mark.parametrize("preprocessing", ["none", "centre"])
def test_the_squared_hinge_learns_on_unscaled_features(preprocessing, method):
    scene = edits.set_optimizer(edits.set_objective(open_scene("wine"), loss="squared_hinge"), method=method)
    outcome = fit.fit(recipes.with_pipeline(scene, replace(scene.data.pipeline, preprocessing=preprocessing)))
    assert not outcome.diverged and outcome.losses[-1] < 0.7 * outcome.losses[0]


@pytest.mark.parametrize("batch_norm", [False, True])
@pytest.mark.parametrize("preprocessing", ["centre", "none"])
def test_a_network_learns_on_unscaled_pixels(preprocessing, batch_norm):
    scene = scenefile.from_document(
        {"data": "fashion-mnist", "preprocessing": preprocessing, "loss": "softmax", "hidden": 32}
    )
    before, scene = scene, layers.set_hidden(scene, batch_norm=batch_norm)
    assert ("the step size changed" in str(self_changes(before, scene))) == batch_norm
    outcome = fit.fit(replace(scene, optimizer=replace(scene.optimizer, automatic=False, iterations=300)))
    assert not outcome.diverged and np.mean(outcome.losses[-20:]) < 1  # guessing gives ln 10 = 2.3


def test_setting_the_noise_that_data_already_has_makes_nothing_again():
    scene = open_scene("spirals")
    noisier = replace(scene.data.dataset.source, noise=0.3)
    scene = recipes.with_source(scene, noisier)
    assert scene.data.dataset.source.noise == 0.3 and recipes.with_source(scene, noisier) is scene
