"""Copied code is run, and compared with the scene."""

import itertools

import numpy as np
import pytest
from formulas import random_formula

import losslab
from losslab.core.io.script import needs_file, save_arrays, script
from losslab.core.scene.objective import LOSSES, PENALTIES

RNG = np.random.default_rng(0)
NORMALIZED = {
    "units": 4,
    "dropout": 0.5,
    "gain": RNG.normal(size=4),
    "mean": RNG.normal(size=4),
    "variance": [1, 2, 3, 4],
}
MODELS = [({}, 2), ({"features": "polar"}, 2), ({"degree": 3}, 9), ({"hidden": 4}, 4), ({"hidden": NORMALIZED}, 4)]


@pytest.fixture(params=[False, True], ids=["numpy", "torch"])
def torch(request):
    return request.param and bool(pytest.importorskip("torch"))


def assert_reproduced(scene, torch, file=None):
    code, names = script(scene, torch, file), {"print": lambda *_, **__: None}
    exec(code, names)
    assert names["loss"].item() == pytest.approx(scene.result.total, rel=1e-10, abs=1e-12), code
    expected = scene.objective.evaluate(scene.model, scene.network_input, scene.examples.y).gradients
    order = [name for name in ("dW1", "db1", "dbeta1", "dgamma1", "dW", "db") if name in names]
    for name, gradient in zip(order, expected, strict=True):
        np.testing.assert_allclose(names[name].tolist(), gradient, rtol=1e-9, atol=1e-9, err_msg=code)


@pytest.mark.parametrize("loss", LOSSES)
def test_every_penalty_what_if_and_model(loss, torch):
    rng = np.random.default_rng(1)
    for penalty, correct, mean, (model, width) in itertools.product(PENALTIES, (False, True), (False, True), MODELS):
        numbers = {"x": rng.normal(size=(5, 2)) * [0.01, 5], "W": rng.normal(size=(3, width)), "b": rng.normal(size=3)}
        settings = {
            "penalty": penalty,
            "lambda": 0.3,
            "beta": 0.4,
            "include_correct": correct,
            "mean_over_classes": mean,
            "formula": "max(0, 1 - m)^2 + log(1 + exp(-m))",
            "smoothing": 0.2 * mean,
            "class_weights": [1, 9, 0.5] if correct else None,
        }
        assert_reproduced(
            losslab.scene(**numbers, **settings, **model, y=[0, 1, 2, 1, 0], loss=loss, margin=1.5), torch
        )


@pytest.mark.parametrize("loss", LOSSES)
def test_kinks_and_ties(loss, torch):
    scores = [[0.3, 0.1, -0.2], [0, 0, 0]]
    settings = {"margin": 0.2, "formula": "max(0, -m)", "penalty": "l1", "lambda_": 1}
    assert_reproduced(losslab.scene(scores=scores, y=[0, 1], loss=loss, **settings), torch)


def test_random_formulas(torch, rng):
    for text in ["3", "m", *(random_formula(rng, depth=3) for _ in range(60))]:
        try:
            scene = losslab.scene(scores=rng.normal(size=(2, 3)), y=[0, 2], formula=text, class_weights="balanced")
        except ValueError:
            continue
        with np.errstate(all="ignore"):
            assert_reproduced(scene, torch)


def test_many_numbers_come_from_a_file(torch, tmp_path):
    scene, file = losslab.train(losslab.load("digits"), iterations=3, hidden=5), tmp_path / "it's.npz"
    assert needs_file(scene)
    save_arrays(scene, file)
    assert_reproduced(scene, torch, file)
    assert len(script(scene, torch, file)) < 2000
