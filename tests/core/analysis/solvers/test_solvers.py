"""The best linear model, against SciPy and scikit-learn."""

from dataclasses import dataclass, replace

import numpy as np
import outside
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from losslab.core.analysis.regularization.strength import with_strength
from losslab.core.analysis.solvers import interior_point, optimum
from losslab.core.analysis.solvers.admm import Admm
from losslab.core.analysis.solvers.optimum import Solver
from losslab.core.analysis.solvers.problem import Problem, Tangents
from losslab.core.ml.losses import Loss, Softmax, one_hot
from losslab.core.scene.objective import LOSSES, ObjectiveSettings
from losslab.core.scene.transforms import Transform

KINDS = ["svm", "softmax", "squared_hinge", "one_vs_all", "structured"]
PENALTIES = ["l2", "l1", "elastic", "max_norm"]
Y = np.arange(45) % 3
X = 3 * (np.random.default_rng(0).normal(size=(45, 4)) + np.eye(3, 4)[Y]) + 1  # neither centred nor of size 1


def total(objective, W, b, x=X, y=Y):
    return objective.L.data_loss(x @ W.T + b, y) + objective.cost(W)


@pytest.mark.parametrize("loss", KINDS)
@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("seed", range(4))
def test_the_optimum_is_slsqps_on_features_of_very_different_sizes(loss, penalty, seed):
    x, y, classes = outside.uneven_examples(seed)
    strength = 10.0 ** [-6, -2, 1, 3][seed]
    objective = with_strength(ObjectiveSettings(loss, penalty=penalty), strength)
    ours = Solver(x, y, classes).solve(objective)
    theirs = outside.best(loss, penalty, strength, x, y, classes)
    assert ours.gap < 1e-6
    assert total(objective, ours.W, ours.b, x, y) == pytest.approx(total(objective, *theirs, x, y), rel=1e-5)
    assert np.allclose(objective.R.project(ours.W), ours.W, rtol=1e-9, atol=0)


@pytest.mark.parametrize(("penalty", "l1", "l2"), [("l2", 0, 1), ("l1", 1, 0), ("elastic", 1, 0.5)])
@pytest.mark.parametrize("strength", [0.03, 0.2])
def test_softmax_has_scikit_learns_weights_and_zeros(penalty, l1, l2, strength):
    found = Solver(X, Y, 3).solve(ObjectiveSettings("softmax", penalty=penalty, lambda_=strength, beta=0.5))
    # It minimizes C sum(L_i) + ratio |W| + (1 - ratio) W^2 / 2.
    C, ratio = 1 / (len(Y) * strength * (l1 + 2 * l2)), l1 / (l1 + 2 * l2)
    theirs = LogisticRegression(C=C, l1_ratio=ratio, solver="saga", tol=1e-10, max_iter=50_000, random_state=0)
    theirs.fit(X, Y)
    assert theirs.coef_ == pytest.approx(found.W, abs=1e-5)
    assert found.b - found.b.mean() == pytest.approx(theirs.intercept_ - theirs.intercept_.mean(), abs=1e-4)
    assert np.array_equal(found.W == 0, theirs.coef_ == 0)
    assert (found.W == 0).any() == bool(l1)


@pytest.mark.parametrize("loss", KINDS)
@pytest.mark.parametrize("penalty", PENALTIES)
def test_admm_comes_as_near_as_its_gap_says(loss, penalty, monkeypatch):
    objective = with_strength(ObjectiveSettings(loss, margin=2, penalty=penalty), 0.1)
    exact = Solver(X, Y, 3).solve(objective)
    monkeypatch.setattr(optimum, "QUICK_STEP", 0)
    monkeypatch.setattr(optimum, "SLOWEST_STEP", 0)
    monkeypatch.setattr(optimum, "MOST_ROUNDS", 600)  # with L1 and a hinge it is slow
    rough = Solver(X, Y, 3).solve(objective)
    assert rough.converged
    assert 1 - rough.gap - 1e-9 <= total(objective, exact.W, exact.b) / total(objective, rough.W, rough.b) <= 1 + 1e-9


@pytest.mark.parametrize("loss", ["svm", "softmax"])
@pytest.mark.parametrize("degree", [4, 5, 6])
def test_separable_points_are_all_right_at_high_degrees(loss, degree):
    rng, y = np.random.default_rng(degree), np.arange(12) % 3
    for _ in range(5):
        x = Transform("polynomial", degree)(np.array([[0, 5], [6, -4], [-5, -2]])[y] + rng.normal(size=(12, 2)))
        found = Solver(x, y, 3).solve(ObjectiveSettings(loss, penalty="l2", lambda_=0.01))
        assert found.gap < 1e-6
        assert np.array_equal((x @ found.W.T + found.b).argmax(axis=1), y)


@pytest.mark.parametrize("unit", [1e-6, 1e9])
@pytest.mark.parametrize("loss", KINDS)
def test_a_change_of_units_changes_nothing(loss, unit):
    plain = Solver(X, Y, 3).solve(ObjectiveSettings(loss, penalty="l2", lambda_=0.1))
    scaled = Solver(X * unit, Y, 3).solve(ObjectiveSettings(loss, penalty="l2", lambda_=0.1 * unit**2))
    assert pytest.approx(plain.W, abs=1e-6) == scaled.W * unit


@pytest.mark.parametrize("loss", KINDS)
@pytest.mark.parametrize("classes", [3, 5])
@pytest.mark.parametrize("what_if", [{}, {"include_correct": True}, {"mean_over_classes": True}, {"margin": 0}])
def test_nothing_nearby_is_better_under_the_what_ifs_or_with_empty_classes(loss, classes, what_if):
    objective, rng = ObjectiveSettings(loss, penalty="l2", lambda_=0.1, **what_if), np.random.default_rng(0)
    found = Solver(X, Y, classes).solve(objective)
    nudges = [size * rng.normal(size=(classes, 5)) for size in (1e-2, 1e-4) for _ in range(40)]
    nearby = min(total(objective, found.W + each[:, :4], found.b + each[:, 4]) for each in nudges)
    assert found.converged
    assert total(objective, found.W, found.b) <= nearby + 1e-12


@pytest.mark.parametrize("loss", KINDS)
def test_a_single_class_needs_no_weights(loss):
    objective = ObjectiveSettings(loss, penalty="l2", lambda_=0.1)
    found = Solver(X, 0 * Y + 1, 3).solve(objective)
    assert total(objective, found.W, found.b, X, 0 * Y + 1) < 1e-20


@pytest.mark.parametrize("penalty", [{"l2": 0.1}, {"l1": 0.1}, {"l1": 0.1, "l2": 0.1}, {"radius": 0.1}])
def test_no_tangents_give_a_bound_above_the_optimum(penalty):
    problem, rng = Problem(Softmax(), X - X.mean(axis=0), Y, 3, **penalty), np.random.default_rng(0)
    *_, (W, b, tangents) = interior_point.iterates(problem, lambda: None)
    shaken = [problem.x @ W.T + b + size * rng.normal(size=(45, 3)) for size in np.geomspace(1e-4, 10, 40)]
    bounds = [problem.lower_bound(Tangents.at(Softmax(), scores, Y)) for scores in shaken]
    assert 0.99 * problem.total(W, b) < max(bounds) <= problem.total(W, b)
    assert problem.lower_bound(tangents) == pytest.approx(problem.total(W, b), rel=1e-8)


def test_a_solver_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(interior_point, "MOST_STEPS", 3)
    assert not Solver(X, Y, 3).solve(ObjectiveSettings(penalty="l2", lambda_=0.1)).converged


def test_any_smooth_loss_is_solved():
    @dataclass(frozen=True)
    class Squares(Loss):
        def with_gradient(self, scores, y):
            misses = scores - one_hot(y, scores.shape[1])
            return (misses**2).sum(axis=1), 2 * misses

    x = X - X.mean(axis=0)
    problem = Problem(Squares(), x, Y, 3, l2=0.1)
    ridge = np.linalg.solve(x.T @ x / 45 + 0.1 * np.eye(4), x.T @ np.eye(3)[Y] / 45).T
    *_, exact = interior_point.iterates(problem, lambda: None)
    rounds = Admm(problem).iterates(problem, lambda: None)
    assert pytest.approx(ridge, abs=1e-8) == exact.W
    assert pytest.approx(ridge, abs=1e-5) == [next(rounds) for _ in range(4)][-1].W


SMOOTH = [
    {"loss": "logistic"},
    {"loss": "squared_error"},
    {"loss": "softmax", "smoothing": 0.1},
    {"loss": "custom", "formula": "exp(-m)"},
    {"loss": "custom", "formula": "max(0, 1 - m)^2"},
]


@pytest.mark.parametrize("settings", SMOOTH, ids=str)
@pytest.mark.parametrize("weights", [None, (1, 9, 0.2, 3)])
@pytest.mark.parametrize("present", [1, 3, 4])
def test_smooth_losses_have_the_optimum_that_bfgs_finds(settings, weights, present):
    objective, y = (
        ObjectiveSettings(**settings, class_weights=weights, penalty="l2", lambda_=0.1),
        np.arange(45) % present,
    )
    found = Solver(X, y, 4).solve(objective)
    theirs = minimize(lambda v: total(objective, v[4:].reshape(4, 4), v[:4], X, y), np.zeros(20)).fun
    assert found.converged or present < (4 if settings["loss"] == "custom" else 2)
    assert not found.converged or total(objective, found.W, found.b, X, y) <= theirs * (1 + found.gap) + 1e-9


@pytest.mark.parametrize("settings", [*({"loss": loss} for loss in KINDS), *SMOOTH[:3]], ids=str)
@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("by_admm", [False, True])
def test_a_class_weight_is_as_good_as_copies_of_its_examples(settings, penalty, by_admm, monkeypatch):
    plain, rows = with_strength(ObjectiveSettings(**settings, penalty=penalty), 0.1), np.arange(45).repeat(1 + 2 * Y)
    copied = Solver(X[rows], Y[rows], 3).solve(plain)
    for name, value in (("QUICK_STEP", 0), ("SLOWEST_STEP", 0), ("MOST_ROUNDS", 600)) if by_admm else ():
        monkeypatch.setattr(optimum, name, value)
    found = Solver(X, Y, 3).solve(replace(plain, class_weights=(1, 3, 5)))
    ours, least = (total(plain, each.W, each.b, X[rows], Y[rows]) for each in (found, copied))
    assert found.converged and 1 - found.gap - 1e-7 <= least / ours <= 1 + 1e-7


@pytest.mark.parametrize("formula", ["sin(m)", "sigmoid(-m)", "-m", "1/m", "log(m)", "m^2 - 1"])
def test_a_formula_that_makes_no_bowl_has_no_best(formula):
    assert not Solver(X, Y, 3).solve(ObjectiveSettings("custom", formula=formula, penalty="l2", lambda_=1)).converged


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("formula", ["max(0, 1 - m)", "(abs(1 - m) + 1 - m) / 2"])
def test_a_typed_hinge_has_the_svms_optimum(penalty, formula):
    svm = with_strength(ObjectiveSettings(penalty=penalty, class_weights=(1, 2, 5)), 0.1)
    typed, best = (Solver(X, Y, 3).solve(each) for each in (replace(svm, loss="custom", formula=formula), svm))
    assert typed.gap < 1e-6 and total(svm, typed.W, typed.b) == pytest.approx(total(svm, best.W, best.b))


@pytest.mark.parametrize("formula", ["abs(m - 2) + max(0, -3*m)", "abs(m) + (m - 1)^2", "3", "max(1, 2 - m)"])
def test_other_kinked_formulas_are_certified_only_if_nothing_nearby_is_better(formula, rng):
    objective = ObjectiveSettings("custom", formula=formula, penalty="l2", lambda_=0.1)
    found, nudges = Solver(X, Y, 3).solve(objective), 1e-3 * rng.normal(size=(80, 3, 5))
    nearby = min(total(objective, found.W + each[:, :4], found.b + each[:, 4]) for each in nudges)
    assert found.converged or not objective.L.piecewise_linear
    assert total(objective, found.W, found.b) * (1 - found.gap) <= nearby + 1e-12


def test_every_loss_is_covered():
    assert {*KINDS, *(each["loss"] for each in SMOOTH)} == set(LOSSES)
