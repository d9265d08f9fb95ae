import math
from itertools import product

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from losslab.core.fast.rounding import GuardedHinge
from losslab.core.ml.hinges import Hinge, OneVsAll
from losslab.core.ml.losses import Softmax
from losslab.core.scene.objective import LOSSES, ObjectiveSettings


def test_the_oracle_knows_every_loss():
    assert set(oracle.LOSS_NAMES) == set(LOSSES)


@pytest.mark.parametrize("size", [1e-8, 1, 100, 1e8])
def test_losses_equal_the_plain_loops(loss, size, rng):
    for include, mean, margin, classes in product([False, True], [False, True], [0, 2.5], [2, 5]):
        objective = ObjectiveSettings(loss, margin, include, mean)
        scores, y = size * rng.normal(size=(6, classes)), rng.integers(classes, size=6)
        before = scores.copy()
        losses, gradient = objective.L.with_gradient(scores, y)
        expected = [oracle.example_loss(objective, *pair) for pair in zip(scores, y, strict=True)]
        assert_allclose(losses, oracle.floats(expected), rtol=1e-11, atol=1e-300)
        assert not np.signbit(losses).any()
        assert np.isfinite(gradient).all()
        assert np.array_equal(scores, before)


def test_losses_are_convex_and_lie_above_their_tangents_even_at_kinks(loss, rng):
    for include, mean in product([False, True], repeat=2):
        L, y = ObjectiveSettings(loss, 1, include, mean).L, rng.integers(4, size=500)
        here, there = rng.integers(-2, 3, (2, 500, 4)).astype(float)
        value, gradient = L.with_gradient(here, y)
        assert (L((here + there) / 2, y) <= (value + L(there, y)) / 2 + 1e-12).all()
        assert (L(there, y) >= value + (gradient * (there - here)).sum(axis=1) - 1e-12).all()


@pytest.mark.parametrize("name", ["svm", "softmax", "squared_hinge", "structured"])
def test_only_differences_of_scores_matter(name, rng):
    L, scores, y = ObjectiveSettings(name).L, rng.integers(-9, 9, (50, 4)) / 4, rng.integers(4, size=50)
    assert_allclose(L(scores + 1e8, y), L(scores, y), rtol=1e-12)


@pytest.mark.parametrize("combine", ["sum", "squares", "largest"])
@pytest.mark.parametrize(
    ("scores", "margin"), [([10, 9, 9], 1), ([0.3, 0.1, 0.1], 0.2), ([4.1, 3.1, 0], 1), ([1, 1e-17, -1], 1)]
)
def test_a_hinge_on_its_kink_has_no_loss_and_no_gradient(combine, scores, margin):
    hinge, scores, y = GuardedHinge(margin, combine), np.array([scores], float), np.array([0])
    losses, gradient = hinge.with_gradient(scores, y)
    assert hinge.terms(scores, y)[0, 1] == 0
    assert losses.tolist() == [0]
    assert gradient.tolist() == [[0, 0, 0]]


def test_one_vs_all_on_its_kinks_has_no_gradient():
    losses, gradient = OneVsAll(0.3).with_gradient(np.array([[0.3, -0.1 - 0.2, 0.7 - 1]]), np.array([0]))
    assert losses.tolist() == [0]
    assert gradient.tolist() == [[0, 0, 0]]


def test_a_hinge_just_past_its_kink_has_its_whole_gradient():
    assert Hinge().with_gradient(np.array([[10, 9 + 1e-11, 9]]), np.array([0]))[1].tolist() == [[-1, 1, 0]]


@pytest.mark.parametrize("lead", [20, 40, 110, 700])
def test_softmax_keeps_relative_precision_at_both_ends(lead):
    losses, gradient = Softmax().with_gradient(np.array([[lead, 0.0]] * 2), np.array([0, 1]))
    odds = math.exp(-lead)
    assert_allclose(losses, [math.log1p(odds), lead + math.log1p(odds)], rtol=1e-14)
    assert_allclose(gradient, np.array([[-odds, odds], [1, -1]]) / (1 + odds), rtol=1e-13)
