"""The solvers, against scikit-learn and SciPy."""

from collections import deque
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from sklearn.linear_model import LogisticRegression

from losslab.core import edits, layers, presets, scenefile
from losslab.core.objective import LOSSES, Objective
from losslab.core.opening import open_scene
from losslab.core.regularization import path
from losslab.core.regularization.geometry import Plane, level_set, pair_of
from losslab.core.regularization.solver import solve

rng = np.random.default_rng(0)
Y = np.arange(45) % 3
X = 3 * (rng.normal(size=(45, 4)) + np.eye(3, 4)[Y]) + 1  # neither centred nor of size 1


def optima(objective, strengths, tolerance=1e-6):
    return deque(solve(objective, X, Y, 3, np.array(strengths), tolerance), maxlen=1)[0]


def total(objective, W, b):
    return objective.L(X @ W.T + b, Y).mean() + objective.cost(W)


@pytest.mark.parametrize(("penalty", "l1", "l2"), [("l2", 0, 1), ("l1", 1, 0), ("elastic", 1, 0.5)])
def test_softmax_optima_agree_with_scikit_learn(penalty, l1, l2):
    found = optima(Objective("softmax", penalty=penalty, beta=0.5), [0.03, 0.2])
    for strength, W, b in zip(found.strengths, found.W, found.b, strict=True):
        # It minimizes C sum(L_i) + ratio |W| + (1 - ratio) W^2 / 2.
        C, ratio = 1 / (len(Y) * strength * (l1 + 2 * l2)), l1 / (l1 + 2 * l2)
        theirs = LogisticRegression(C=C, l1_ratio=ratio, solver="saga", tol=1e-10, max_iter=50_000, random_state=0)
        theirs.fit(X, Y)
        assert theirs.coef_ == pytest.approx(W, abs=1e-5)
        assert b - b.mean() == pytest.approx(theirs.intercept_ - theirs.intercept_.mean(), abs=1e-4)
        assert np.array_equal(W == 0, theirs.coef_ == 0)
    assert (found.W == 0).any() == bool(l1)


@pytest.mark.parametrize("loss", ["svm", "one_vs_all", "structured"])
def test_hinge_optima_with_l1_agree_with_a_linear_program(loss):
    objective = Objective(loss, margin=2, penalty="l1", lambda_=0.1)
    terms = []  # each is (its slack, its rate by W and b)
    for i, (x, y) in enumerate(zip(np.column_stack([X, np.ones(45)]), Y, strict=True)):
        for j, unit in enumerate(np.eye(3)):
            if loss == "one_vs_all":
                terms.append((3 * i + j, np.outer(-unit if j == y else unit, x).ravel()))
            elif j != y:
                terms.append((3 * i + j * (loss == "svm"), np.outer(unit - np.eye(3)[y], x).ravel()))
    slacks, rates = map(np.array, zip(*terms, strict=True))
    prices = np.tile([0.1] * 4 + [0], 3)
    program = linprog(
        np.concatenate([prices, prices, np.full(135, 1 / 45)]),
        np.hstack([rates, -rates, -np.eye(135)[slacks]]),
        np.full(len(rates), -2),
    )
    found = optima(objective, [0.1], 1e-3)  # as on the page
    assert total(objective, found.W[0], found.b[0]) == pytest.approx(program.fun, rel=1e-3)
    assert (found.W == 0).any()


@pytest.mark.parametrize("loss", ["softmax", "squared_hinge"])
def test_max_norm_optima_agree_with_slsqp(loss):
    objective = Objective(loss, penalty="max_norm")
    limit = {"type": "ineq", "fun": lambda v: 0.1**2 - (v[:12].reshape(3, 4) ** 2).sum(axis=1)}
    theirs = minimize(
        lambda v: total(objective, v[:12].reshape(3, 4), v[12:]), np.zeros(15), constraints=limit, tol=1e-12
    )
    assert optima(objective, [0.1]).W.ravel() == pytest.approx(theirs.x[:12], abs=1e-4)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("penalty", ["l2", "l1", "elastic", "max_norm"])
def test_no_point_of_the_plane_beats_its_optimum(loss, penalty):
    scene = edits.set_objective(presets.preset("nine-points"), loss=loss, penalty=penalty, lambda_=0.05, radius=1.5)
    objective, plane = scene.objective, Plane(scene, scene.objective)
    best = plane.optima(np.array([1.5 if penalty == "max_norm" else 0.05]))[0]

    def total_at(point):
        return edits.set_weights(scene, dict(zip(plane.pair, point, strict=True))).result.total

    rivals = best + np.random.default_rng(1).normal(size=(60, 2)) * np.repeat([1, 0.03, 0.001], 20)[:, None]
    if penalty == "max_norm":
        assert np.hypot(*best) <= 1.5
        rivals = objective.R.constrain(rivals)
    else:
        assert objective.R.cost(level_set(objective.R, best)).sum(axis=1) == pytest.approx(objective.R.cost(best).sum())
    assert total_at(best) <= min(map(total_at, rivals)) + 1e-7


def test_the_diamond_is_touched_exactly_at_a_corner_and_a_broken_limit_has_no_optimum():
    scene = presets.preset("nine-points")
    assert Plane(scene, Objective(penalty="l1")).optima(np.array([0.1, 10])).tolist() == [
        [pytest.approx(3.25), 0],
        [0, 0],
    ]
    held = Plane(presets.preset("cat-car-frog"), Objective(penalty="max_norm"))  # its third weight is 0.9
    assert np.isnan(held.optima(np.array([0.8, 1.0]))[:, 0]).tolist() == [True, False]


def test_the_pair_skips_a_feature_that_is_always_zero():
    scene = presets.preset("cat-car-frog")
    scene = scene.with_examples(replace(scene.examples, x=scene.examples.x * [0, 1, 1]))
    assert pair_of(scene) == ((0, 1), (0, 2))


def test_the_path_scores_a_data_set_as_scikit_learn_does():
    scene = open_scene("iris")
    found = list(path.trace(scene, scene.objective))[-1]
    train, validation = (scene.data.examples(rows) for rows in scene.data.parts[:2])
    theirs = LogisticRegression(C=1 / (2 * len(train)), tol=1e-8).fit(train.x, train.y)
    at = found.nearest(1)
    assert found.converged.all()
    assert found.values[at] == pytest.approx(theirs.coef_.ravel(), abs=1e-3)
    assert found.training[at] == theirs.score(train.x, train.y)
    assert found.validation[at] == theirs.score(validation.x, validation.y)


def test_a_path_that_runs_out_of_patience_says_so(monkeypatch):
    monkeypatch.setattr(path, "PATIENCE", 1)
    scene = layers.with_hidden(open_scene("iris"), 20)
    found = list(path.trace(scene, scene.objective))[-1]
    assert found.finished
    assert not found.converged[0]
    assert len(found.drawn) == path.MOST_DRAWN


@pytest.mark.parametrize("shape", [(200, 600), (600, 200)])
def test_many_features_that_move_together_are_solved_in_few_rounds(shape):
    rng = np.random.default_rng(0)
    y = np.arange(shape[0]) % 3
    x = rng.normal(size=shape) + 10 * rng.normal(size=(shape[0], 1)) + rng.normal(size=(3, shape[1]))[y] / 5
    rounds = list(solve(Objective(loss="softmax", penalty="l2"), x, y, 3, np.array([0.01])))
    theirs = LogisticRegression(C=1 / (2 * len(x) * 0.01), solver="newton-cg", tol=1e-9).fit(x, y)
    assert rounds[-1].W[0] == pytest.approx(theirs.coef_, abs=2e-3)
    assert len(rounds) < 20


def test_the_optimum_of_a_pair_is_found_beside_huge_scores():
    """Class 1 is far ahead on the first example whatever the pair is, so the loss is -(w0 + 2 w1) plus a constant."""
    scene = scenefile.from_document({"x": [[1, 2]], "y": [0], "W": [[0, 0], [1e8, 0]], "penalty": "l2"})
    assert Plane(scene, scene.objective).optima(np.array([0.5]))[0] == pytest.approx([1, 2], abs=1e-3)
