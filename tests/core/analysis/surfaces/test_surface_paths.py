"""Surfaces, the paths down them, and what is said of those."""

import re

import numpy as np
import oracle
import pytest
from formulas import random_formula
from scipy.optimize import minimize

from losslab.core.analysis.surfaces.headline import headline, outcome
from losslab.core.analysis.surfaces.parts import taken_apart
from losslab.core.analysis.surfaces.paths import BLOCK, function_of, paths_of
from losslab.core.base.numerals import brief
from losslab.core.io import scenefile
from losslab.core.io.scenefile import from_document
from losslab.core.scene import edits, surface_edits
from losslab.core.scene.surface import ERRORS, SURFACES
from losslab.core.scene.surface_edits import built_in, picked_of, set_start, set_step_size, set_surface, switch_method
from losslab.core.scene.views.paths import gradient_methods


def paths(scene):
    return paths_of(scene, function_of(scene))


def said(scene):
    return str(headline(paths(scene), picked_of(scene)))


def typed(formula, start, **optimizer):
    return from_document({"surface": {"formula": formula, "start": start}, "optimizer": optimizer})


def with_all(scene, **view):
    return edits.set_view(scene, "paths", methods=gradient_methods(), **view)


SCENES = {name: built_in(name) for name in SURFACES} | {
    f"{error} {standardize}": set_surface(built_in("line"), error=error, standardize=standardize)
    for error in ERRORS
    for standardize in (False, True)
}


@pytest.mark.parametrize("name", SCENES)
def test_gradients_and_hessians_equal_differences_and_nothing_is_below_the_lowest(name, rng):
    function, h = function_of(SCENES[name]), 1e-6 * np.eye(2)
    for point in rng.uniform(-2, 2, (20, 2)):
        slopes = (function.loss(*(point + h).T) - function.loss(*(point - h).T)) / 2e-6
        assert function.gradient(*point) == pytest.approx(slopes, rel=1e-5, abs=1e-6)
        bends = [np.subtract(function.gradient(*point + each), function.gradient(*point - each)) / 2e-6 for each in h]
        assert np.allclose(function.hessian(*point), bends, rtol=1e-5, atol=1e-5)
        if function.lowest is not None:
            assert function.loss(*point[:, None])[0] >= function.lowest


@pytest.mark.parametrize("error", ERRORS)
def test_the_best_line_is_scipys_on_points_of_any_size(error, rng):
    cost = {"squared": lambda r: r**2 / 2, "absolute": abs, "huber": lambda r: r**2 / 2 if abs(r) < 1 else abs(r) - 0.5}
    for size in (1e-4, 1, 1e4):
        x, y = rng.normal(3, 1, 8), rng.normal(0, 2, 8)
        function = function_of(
            set_surface(built_in("line"), error=error, points=np.column_stack([size * x, y]).tolist())
        )
        best = minimize(
            lambda w, x=x, y=y: np.mean([cost[error](r) for r in w[0] + w[1] * x - y]),
            np.polyfit(x, y, 1)[::-1],
            method="Nelder-Mead",
            options={"xatol": 1e-9, "fatol": 1e-12},
        )
        assert best.fun - 1e-3 <= function.lowest <= best.fun + 1e-9


def test_standardizing_x_rounds_the_ravine_into_a_bowl():
    assert np.linalg.cond(function_of(SCENES["squared False"]).hessian(0, 0)) > 20
    assert np.allclose(function_of(SCENES["squared True"]).hessian(0, 0), np.eye(2))


def test_two_weights_have_the_scenes_own_loss_and_gradient(loss, penalty, rng):
    scene = oracle.random_scene(rng, loss=loss, penalty=penalty)
    for weight in oracle.weights(scene)[-3:]:
        scene, point = edits.select_weight(scene, weight), rng.normal(size=2)
        function, there = function_of(scene), set_start(scene, tuple(point))
        assert function.loss(*point[:, None])[0] == pytest.approx(float(oracle.total(there)))
        wanted = [there.gradient(each) for each in (scene.view.weight, scene.view.second_weight)]
        assert function.gradient(*point) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("scene", "sentence"),
    [
        (
            SCENES["ravine"],
            "Plain descent zigzags, and takes 54 steps to stay under a loss of 0.01. Momentum takes 17.",
        ),
        (SCENES["saddle"], "Plain descent stalls, .* Newton's method ends on a saddle."),
        (set_start(SCENES["saddle"], (1.5, 1)), r".* Newton's method takes \d."),
        (SCENES["plateau"], "Plain descent stalls, .* Adam takes .*"),
        (SCENES["two-minima"], "Plain descent is caught in a higher minimum. Momentum takes .*"),
        (set_step_size(SCENES["ravine"], "plain_step_size", 0.1), "Plain descent blows up, .*"),
        (typed("x^4 + y^2", [3, 1], step_size=1), "Plain descent blows up, and overflows after step 4."),
        (typed("sqrt(x) + y^2", [1, 1], step_size=4), "Plain descent stops at step 0: the next is undefined."),
        (typed("log(x)", [-1, 1]), "The loss is undefined at the start.*"),
        (typed("x + y", [0, 0], iterations=10), "Plain descent is at a loss of −2 at step 10."),
        (typed("-x^2 - y^2", [1, 1], method="newton"), "Newton's method ends on a peak."),
        (typed("x^3 + y^2", [1, 1], method="newton", iterations=20), "Newton's method is at a loss of .*"),
    ],
)
def test_each_surface_makes_its_point(scene, sentence):
    assert re.fullmatch(sentence, said(scene))


def test_what_is_said_is_true_on_random_surfaces(rng):
    claims = set()
    for trial in range(120):
        scene = typed(random_formula(rng, ("x", "y"), 3), [1, 1], iterations=40)
        scene = scene if trial % 2 else edits.set_optimizer(built_in(rng.choice(list(SURFACES))), iterations=40)
        scene = edits.set_optimizer(set_start(scene, rng.normal(size=2).tolist()), step_size=10 ** rng.uniform(-3, 0.3))
        found = paths(with_all(scene))
        for path in found.by_method.values():
            text, losses = str(outcome(found.function, path)), path.losses
            assert np.isfinite(losses).all()
            assert "NaN" not in text
            if match := re.search(r"takes (\d+) step", text):
                above = (losses - found.function.lowest >= 0.01).tolist()
                assert above[int(match[1]) - 1 :] == [True] + [False] * (41 - int(match[1]))
            if "under a loss of" in text:
                assert text.endswith("under a loss of 0.01.") and losses[-1] < 0.01
            elif "loss of" in text:
                assert f"loss of {brief(losses[-1], 3)}" in text
            if "minimum" in text:
                around = path.points[-1] + 0.01 * np.array([(np.cos(turn), np.sin(turn)) for turn in range(44)])
                assert (found.function.loss(*around.T) > losses[-1]).all()
            assert (len(losses) < 41) == ("undefined" in text or "overflows" in text)
            claims |= set(re.findall("takes|minimum|saddle|undefined|overflows|zigzags|stalls", text))
    assert len(claims) == 7


@pytest.mark.parametrize("method", gradient_methods())
def test_the_numbers_of_a_step_make_that_step(method):
    settings = {"method": method, "step_size": 0.02, "iterations": 120, "schedule": "cosine", "warmup": 3}
    scene = edits.set_view(typed("x^4/4 + x*y + 3*y^2", [2, 1], weight_decay=0.1, **settings), "paths", noise=0.5)
    found = paths(scene)
    path = found.by_method[method]
    for index in (*range(12), BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK):  # the states are found again from checkpoints
        *parts, step = (part.values for part in taken_apart(found.function, path, index).parts)
        size = 0.02 * scene.optimizer.step_share(index)
        made = {
            "sgd": lambda size, g: -size * g,
            "momentum": lambda size, g, carry, push: carry - size * g,
            "nesterov": lambda size, g, v, carry, push: carry + push,
            "adagrad": lambda size, g, root: -size * g / root,
            "rmsprop": lambda size, g, root: -size * g / root,
            "adam": lambda size, g, mean, root: -size * mean / root,
            "adamw": lambda size, g, mean, root, decay: decay - size * mean / root,
            "newton": lambda size, g, *hessian: -size * np.linalg.solve(hessian, g),
        }[method](size, *parts)
        assert step == pytest.approx(made, rel=1e-6)
        assert step == pytest.approx(path.points[index + 1] - path.points[index])


def test_paths_that_are_kept_equal_fresh_ones():
    scene = with_all(built_in("saddle"))
    earlier = paths(scene)
    changes = [{"momentum": 0.3}, {"step_size": 0.05}, {"schedule": "step"}, {"warmup": 5}, {"iterations": 30}]
    scenes = [edits.set_optimizer(scene, **each) for each in changes]
    for changed in (*scenes, set_start(scene, (1, 1)), with_all(scene, noise=1)):
        kept, fresh = paths_of(changed, function_of(changed), earlier), paths(changed)
        assert all(np.array_equal(kept.by_method[key].points, each.points) for key, each in fresh.by_method.items())


def test_switching_a_method_off_moves_no_other_path():
    scene = with_all(built_in("plateau"))
    before = paths(scene).by_method
    for method in reversed(gradient_methods()):
        scene = switch_method(scene, method, False)
        assert all(np.array_equal(each.points, before[key].points) for key, each in paths(scene).by_method.items())
    assert list(paths(scene).by_method) == [scene.optimizer.method] == ["sgd"]


def test_one_step_size_leaves_the_others_alone():
    scene = scenefile.from_document(
        {"surface": {"formula": "x^2 + y^2", "start": [1, 1]}, "optimizer": {"method": "adam", "step_size": 0.5}}
    )
    scene = surface_edits.set_step_size(scene, "adaptive_step_size", 0.05)
    assert [surface_edits.settings_of(scene, each).step_size for each in ("sgd", "adam")] == [0.5, 0.05]
