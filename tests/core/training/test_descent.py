from dataclasses import replace
from itertools import islice

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from losslab.core.io.presets import preset
from losslab.core.scene.edits import set_objective, set_optimizer
from losslab.core.scene.optimizer_settings import classifier_methods
from losslab.core.training import descent
from losslab.core.training.descent import Diverged, advance, back, descend, reset


def run(scene, steps):
    for step in islice(descend(scene), steps):
        scene = advance(scene, step)
    return scene


def table(scene):
    return np.column_stack([scene.W, scene.b])


@pytest.mark.parametrize("method", ["sgd", "momentum", "adam"])
def test_steps_follow_the_textbook_rules(method, rng):
    start = oracle.random_scene(rng, loss="softmax", penalty="l2", optimizer={"method": method})
    scene, velocity, mean, square = start, 0, 0, 0
    for t in range(1, 5):
        slopes = [oracle.slope(scene, weight, scene.value(weight), 1) for weight in oracle.weights(scene)]
        g = np.reshape(slopes, table(scene).shape)
        velocity, mean, square = (
            0.9 * velocity - 0.1 * g,
            0.9 * mean + 0.1 * g,
            0.999 * square + 0.001 * g * g,
        )
        adam = -0.1 * mean / (1 - 0.9**t) / (np.sqrt(square / (1 - 0.999**t)) + 1e-8)
        expected = table(scene) + {"sgd": -0.1 * g, "momentum": velocity, "adam": adam}[method]
        scene = run(start, t)
        assert_allclose(table(scene), expected, atol=1e-9)


@pytest.mark.parametrize("method", classifier_methods())
@pytest.mark.parametrize("batch", [0, 1, 4])
def test_a_resumed_run_equals_an_uninterrupted_one(method, batch):
    scene = set_optimizer(preset("nine-points"), method=method, batch=batch)
    whole = run(scene, 20)
    for pieced in (run(run(run(scene, 7), 1), 12), run(back(run(scene, 8)), 13)):
        assert pieced.run.steps == 20
        assert np.array_equal(table(pieced), table(whole))


def test_minibatches_follow_the_seed_and_change_with_each_step():
    scene = oracle.scene_of(scores=np.zeros((12, 2)), y=[0] * 12, optimizer={"batch": 3})
    assert np.count_nonzero(run(scene, 1).W[0]) == 3
    assert np.count_nonzero(run(scene, 5).W[0]) > 3
    assert not np.array_equal(run(scene, 5).W, run(replace(scene, seed=1), 5).W)


def test_max_norm_holds_after_every_step(lecture, loss):
    scene = set_objective(lecture, loss=loss, penalty="max_norm", radius=0.5)
    longest = [np.linalg.norm(step.model.W, axis=1).max() for step in islice(descend(scene), 30)]
    assert max(longest) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("settings", "step_size", "words"),
    [
        ({"penalty": "l2", "lambda_": 1}, 1.5, "L2 term is 1.5"),
        ({"penalty": "elastic", "lambda_": 1, "beta": 4, "loss": "softmax"}, 0.5, "L2 term is 2"),
        ({"penalty": "l2", "lambda_": 1e200}, 1e200, "L2 term"),
        ({"loss": "squared_hinge"}, 50, "Steps of 50 are too long"),
        ({}, 1e305, "too long"),
    ],
)
def test_a_diverging_run_stops_while_finite_and_offers_a_step_that_works(settings, step_size, words):
    start = set_objective(preset("nine-points"), **({"penalty": "none"} | settings))
    scene = start = set_optimizer(start, step_size=step_size)
    with pytest.raises(Diverged, match=words) as stop:
        for step in islice(descend(start), 1000):
            scene = advance(scene, step).checked()
    assert f"before step {scene.run.steps + 1}:" in str(stop.value)
    assert stop.value.safer_step_size <= step_size / 10
    assert run(set_optimizer(start, step_size=stop.value.safer_step_size), 200).result.total < start.result.total


def test_l2_just_short_of_the_limit_does_not_diverge(lecture):
    scene = set_optimizer(set_objective(lecture, penalty="l2", lambda_=1), step_size=0.9)
    assert np.abs(run(scene, 300).W).max() < 100


def test_back_and_reset(lecture):
    scene = run(lecture, 5)
    assert (back(scene).run.steps, table(back(scene)).tolist()) == (4, table(run(lecture, 4)).tolist())
    assert (reset(scene).run.steps, table(reset(scene)).tolist()) == (0, table(lecture).tolist())
    assert reset(scene).run.trail == ()
    assert back(lecture) is reset(lecture) is lecture


def test_a_long_trail_keeps_its_beginning_and_its_latest_steps(lecture, monkeypatch):
    monkeypatch.setattr(descent, "TRAIL_STEPS", 16)
    counts = [step.count for step in run(lecture, 200).run.trail]
    assert (counts[0], counts[-3:]) == (0, [197, 198, 199])
    assert len(counts) <= 16 and np.diff(counts).max() < 70
