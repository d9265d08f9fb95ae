"""What is said when a descent is stopped must be true of that descent."""

from itertools import islice

import numpy as np
import oracle
import pytest

from losslab.core.training.descent import Diverged, descend


def stop_of(scene, steps=300):
    try:
        for _ in islice(descend(scene), steps):
            pass
    except Diverged as stop:
        return str(stop)
    return ""


def l2_alone_grows(method, product):
    """From the eigenvalues of one step on (w, velocity). Adam's steps are bounded."""
    keep = {"sgd": 0, "momentum": 0.9}.get(method)
    step = [[1 - 2 * product, -(keep or 0)], [2 * product, keep or 0]]
    return keep is not None and np.abs(np.linalg.eigvals(step)).max() > 1


def test_momentum_does_not_blame_an_l2_term_that_it_can_bear():
    keys = {"x": [[1, 0], [0, 1], [1, 1]], "y": [0, 1, 0], "W": [[1, 0], [0, 1]], "penalty": "l2", "lambda_": 1}
    keys["optimizer"] = {"method": "momentum", "step_size": 1.2}
    assert "Steps of 1.2 are too long" in stop_of(oracle.scene_of(loss="squared_hinge", **keys))
    assert not stop_of(oracle.scene_of(loss="softmax", **keys))


@pytest.mark.parametrize("method", ["sgd", "momentum", "adam"])
def test_l2_is_blamed_just_when_it_would_blow_up_alone(rng, method):
    stops = 0
    for _ in range(40):
        size = 10 ** rng.uniform(-0.5, 0.6) * (1e6 if method == "adam" else 1)
        optimizer = {"method": method, "step_size": size}
        scene = oracle.random_scene(rng, loss="squared_hinge", penalty="l2", optimizer=optimizer)
        if words := stop_of(scene):
            stops += 1
            assert ("L2 term" in words) == l2_alone_grows(method, size * scene.objective.lambda_)
            assert ("Above 1.9," in words) == ("L2 term" in words and method == "momentum")
    assert stops > 10


@pytest.mark.parametrize("seed", range(4))
def test_a_hard_batch_after_an_easy_one_is_no_blow_up(seed):
    keys = {"x": [[1e5], [1e5]], "y": [0, 1], "W": [[1], [0]], "loss": "squared_hinge", "seed": seed}
    assert not stop_of(oracle.scene_of(optimizer={"step_size": 1e-13, "batch": 1}, **keys), 20)


def test_huge_scores_with_no_loss_are_no_blow_up():
    words = stop_of(oracle.scene_of(scores=[[1e306, 0]], y=[0]))
    assert "too large to calculate" in words and "blowing up" not in words
