"""Each update rule and schedule, against PyTorch's numbers and plain loops, in every form that it is run in."""

import math
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from losslab.core.analysis.optimizers.quick import quick_race
from losslab.core.analysis.optimizers.racers import RACERS, USUAL, racers_of
from losslab.core.analysis.optimizers.tracks import run_race
from losslab.core.base.messages import Refusal
from losslab.core.io import scenefile
from losslab.core.io.opening import open_scene
from losslab.core.io.presets import preset
from losslab.core.ml.optimizers import Newton, newton_direction
from losslab.core.scene.edits import set_objective, set_optimizer, set_view
from losslab.core.scene.optimizer_settings import HYPERPARAMETERS, SCHEDULES, OptimizerSettings
from losslab.core.training.descent import Diverged, advance, back, descend
from losslab.core.training.fit import fit
from losslab.core.training.sweep import sweep

RULES = ("sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "adamw")
GIVEN = {"momentum": 0.7, "alpha": 0.9, "beta1": 0.6, "beta2": 0.95, "eps": 1e-3, "weight_decay": 0.05}

# From torch.optim 2.13 and its schedulers: nine steps of 0.05 from (1, -2), where the gradient is (3 x, 1e-9 y).
RECORDED = [
    ("sgd", {"weight_decay": 0.1}, "linear", 0, [0.43995055815, -1.95053380783]),
    ("momentum", {}, "constant", 0, [-0.548387674561, -1.99999999651]),
    ("momentum", {"momentum": 0.5, "weight_decay": 0.1}, "step", 0, [0.384444854077, -1.95144131902]),
    ("nesterov", {}, "constant", 0, [-0.242281947092, -1.99999999596]),
    ("nesterov", {"momentum": 0.5, "weight_decay": 0.1}, "cosine", 3, [0.108902367387, -1.89723057466]),
    ("adagrad", {}, "constant", 0, [0.776115412031, -1.77692254993]),
    ("adagrad", {"eps": 0.1, "weight_decay": 0.1}, "constant", 3, [0.821364352943, -1.85173169887]),
    ("rmsprop", {}, "constant", 0, [0.0047642503855, -1.91524886373]),
    ("rmsprop", {"alpha": 0.8, "eps": 0.1, "weight_decay": 0.1}, "cosine", 0, [0.654797661782, -1.78965185464]),
    ("adam", {}, "constant", 0, [0.558866454879, -1.92560347133]),
    (
        "adam",
        {"beta1": 0.5, "beta2": 0.8, "eps": 0.1, "weight_decay": 0.1},
        "step",
        3,
        [0.799349778184, -1.86080400821],
    ),
    ("adamw", {}, "constant", 0, [0.555376785459, -1.9168425461]),
    (
        "adamw",
        {"beta1": 0.5, "beta2": 0.8, "eps": 0.1, "weight_decay": 0.1},
        "cosine",
        3,
        [0.717025234894, -1.94540078143],
    ),
]


def run(scene, steps):
    for step in islice(descend(scene), steps):
        scene = advance(scene, step)
    return scene


@pytest.mark.parametrize(("method", "given", "schedule", "warmup", "expected"), RECORDED)
def test_steps_equal_pytorch_s(method, given, schedule, warmup, expected):
    settings = OptimizerSettings(method, iterations=9, schedule=schedule, warmup=warmup, **given)
    w, state = np.array([1.0, -2.0]), ()
    for count in range(9):
        w, state = settings.rule.step(w, w * [3, 1e-9], state, 0.05 * settings.step_share(count))
    assert w == pytest.approx(expected, rel=1e-11)


def plain_loop(method, w, gradients, lr, momentum, alpha, beta1, beta2, eps, weight_decay):
    velocity = m = v = 0
    for t, g in enumerate(gradients, 1):
        if method == "adamw":
            w *= 1 - lr * weight_decay
        else:
            g += weight_decay * w
        velocity, m = momentum * velocity - lr * g, m + (1 - beta1) * (g - m)
        v += {"adagrad": g**2, "rmsprop": (1 - alpha) * (g**2 - v)}.get(method, (1 - beta2) * (g**2 - v))
        if method in ("adam", "adamw"):
            w -= lr * m / (1 - beta1**t) / (math.sqrt(v / (1 - beta2**t)) + eps)
        elif method in ("adagrad", "rmsprop"):
            w -= lr * g / (math.sqrt(v) + eps)
        else:
            w += {"sgd": -lr * g, "momentum": velocity, "nesterov": momentum * velocity - lr * g}[method]
    return w


@pytest.mark.parametrize("method", RULES)
@pytest.mark.parametrize("size", [1e-6, 1, 1e6])
def test_arrays_and_floats_follow_a_plain_loop(method, size, rng):
    given = {name: float(rng.uniform(0.01, 0.99)) for name in HYPERPARAMETERS}
    rule, gradients = OptimizerSettings(method, **given).rule, (size * rng.normal(size=30)).tolist()
    for kind in (float, np.atleast_1d):
        w, state = kind(0.5), ()
        for g in gradients:
            w, state = rule.step(w, kind(g), state, 0.1)
        assert type(w) is type(kind(0.5))
        assert w == pytest.approx(plain_loop(method, 0.5, gradients, 0.1, **given))


def test_newton_s_step_solves_the_hessian_even_if_it_is_singular(rng):
    square, line, g = rng.normal(size=(2, 2)), rng.normal(size=2), rng.normal(size=2)
    for H in (square + square.T, np.outer(line, line), np.diag([0, 3.0]), np.diag([1e-9, -1e3]), np.zeros((2, 2))):
        for size in (1, 1e200):
            direction = np.array(newton_direction((size * g).tolist(), (size * H).tolist()))
            assert Newton().step(0.0, direction, (), 1.0)[0] == pytest.approx(-np.linalg.pinv(H, 1e-14) @ g)


def test_newton_s_method_is_refused_on_a_classifier():
    with pytest.raises(Refusal, match="needs the Hessian"):
        descend(set_optimizer(preset("nine-points"), method="newton"))
    assert "newton" not in RACERS


def test_decay_is_the_linear_schedule_unless_another_is_named():
    old = OptimizerSettings(iterations=200, decay=True)
    assert [old.step_share(count) for count in range(300)] == [max(1 - count / 200, 0.01) for count in range(300)]
    assert replace(old, schedule="constant").step_share(150) == 1


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_a_schedule_rises_then_never_rises_again_and_never_stops_the_run(schedule):
    settings = OptimizerSettings(iterations=34, warmup=4, schedule=schedule)
    shares = [settings.step_share(count) for count in range(99)]
    assert shares[:5] == [0.25, 0.5, 0.75, 1, 1] and shares[4:] == sorted(shares[4:], reverse=True)
    assert shares[-1] == pytest.approx(1 if schedule == "constant" else 0.01)
    assert replace(settings, iterations=0).step_share(50) == 1


@pytest.mark.parametrize(
    "bad",
    [{"momentum": 1}, {"beta2": -0.1}, {"eps": 0}, {"weight_decay": "a"}, {"schedule": "exp"}, {"warmup": 1.5}],
)
def test_a_bad_setting_is_refused_by_name(bad):
    with pytest.raises(Refusal, match=next(iter(bad))):
        OptimizerSettings(**bad)


@pytest.mark.parametrize("first", RULES)
def test_after_going_back_no_method_gets_another_s_state(first):
    scene = run(set_optimizer(preset("nine-points"), method=first), 4)
    for second in set(RULES) - {first}:
        returned = back(set_optimizer(scene, method=second))
        assert np.array_equal(run(returned, 2).W, run(returned.with_run(states=()), 2).W)


def test_a_new_hyperparameter_keeps_the_velocity():
    scene = set_optimizer(run(set_optimizer(preset("nine-points"), method="momentum"), 3), momentum=0.5)
    (velocity,) = scene.run.states[0]
    assert pytest.approx(scene.W - scene.optimizer.step_size * (0.5 * velocity + scene.result.dW)) == run(scene, 1).W


def test_settings_are_saved_and_unset_ones_stay_unset(tmp_path):
    scene = set_optimizer(open_scene("iris"), method="adamw", beta1=0.5, schedule="cosine", warmup=7)
    scenefile.save(set_view(scene, "race", schedule="step", warmup=2), tmp_path / "a.losslab")
    again = scenefile.load(tmp_path / "a.losslab")
    assert again.optimizer == scene.optimizer and (again.views.race.schedule, again.views.race.warmup) == ("step", 2)
    assert again.optimizer.hyperparameters == {"beta1": 0.5, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0.01}
    assert set_optimizer(again, method="adagrad").optimizer.hyperparameters == {"eps": 1e-10, "weight_decay": 0}


@pytest.mark.parametrize("method", RULES)
@pytest.mark.parametrize("term", ["l2", "weight_decay"])
def test_each_stated_limit_is_where_the_weights_begin_to_grow(method, term):
    rule = OptimizerSettings(method, momentum=0.6, weight_decay=float(term != "l2")).rule
    limit = rule.l2_limit if term == "l2" else rule.weight_decay_limit
    for step_size in (0.98 * limit, 1.02 * limit) if limit < math.inf else (100.0,):
        w, state = 1.0, ()
        for _ in range(1000):
            w, state = rule.step(w, 2 * w * (term == "l2"), state, step_size)
        assert (abs(w) > 1e6) == (step_size > limit)


@pytest.mark.parametrize(
    ("objective", "optimizer", "words"),
    [
        ({"penalty": "l2", "lambda_": 1}, {"method": "nesterov", "momentum": 0.5}, "L2 term is 1. Above 0.75"),
        ({}, {"method": "adamw", "weight_decay": 3}, "weight decay is 3. Above 2"),
        ({}, {"method": "momentum", "weight_decay": 5}, "weight decay is 5. Above 3.8"),
        ({"loss": "squared_hinge"}, {"step_size": 1e9, "warmup": 10}, "Steps of 1e8 are"),
        ({"loss": "custom", "formula": "sqrt(100 - m)"}, {"step_size": 1e3}, "the formula is undefined"),
        ({"loss": "custom", "formula": "-exp(m)"}, {}, "too large to calculate"),
    ],
)
def test_a_divergence_is_put_down_to_its_cause(objective, optimizer, words):
    scene = set_objective(preset("nine-points"), **{"penalty": "none"} | objective)
    with pytest.raises(Diverged, match=words):
        run(set_optimizer(scene, **{"step_size": 1} | optimizer), 1000)


def test_a_scene_that_chooses_no_racers_gets_the_usual_seven():
    assert list(racers_of(preset("nine-points"))) == list(USUAL) == list(RACERS)[:7]


@pytest.mark.parametrize("given", [{}, GIVEN])
@pytest.mark.parametrize("class_weights", [None, [1, 9, 2]])
def test_the_quick_race_equals_each_racer_alone(given, class_weights):
    scene = set_objective(preset("nine-points"), class_weights=class_weights)
    scene = set_view(set_optimizer(scene, **given), "race", racers=list(RACERS), steps=20)
    steady = quick_race(scene)
    scene = set_view(scene, "race", schedule="cosine", warmup=3)
    quick, (*_, alone) = quick_race(scene), run_race(scene)
    for key in list(RACERS)[2:]:
        assert pytest.approx(alone[key].W, abs=1e-6) == quick[key].W and not np.allclose(quick[key].W, steady[key].W)


@pytest.mark.parametrize("method", RULES)
@pytest.mark.parametrize("given", [{}, GIVEN])
def test_a_sweep_equals_a_single_run_even_beside_one_that_diverges(method, given):
    scene = set_optimizer(open_scene("iris"), method=method, iterations=24, schedule="step", warmup=3, **given)
    *_, grid = sweep(scene, (0.03, 1e12), (0.01,))
    alone = fit(grid.settings(0, 0)).scene
    assert pytest.approx(alone.model.flat(), abs=1e-4) == grid.scene(0, 0).model.flat()
