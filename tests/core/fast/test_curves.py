from itertools import combinations

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from losslab.core.fast.curves import Evaluated, along, scaled
from losslab.core.fast.margin_curves import curves_along
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Loss
from losslab.core.scene.objective import ObjectiveSettings

TS = np.arange(-12, 13) / 2  # lands on the kinks of whole-numbered scenes


class Disguised(Loss):
    """A loss that `along` has no short cut for."""

    def __init__(self, loss):
        self.loss = loss

    def with_gradient(self, scores, y):
        return self.loss.with_gradient(scores, y)


def plain(objective, scores, label, klass, change):
    moved = [oracle.exact(score) for score in scores]
    moved[klass] += change
    return oracle.example_loss(objective, moved, label)


def curves_of(scene, weight, loss):
    return curves_along(loss, scene.result.scores, scene.examples.y, weight.row, scene.rates(weight))


@pytest.mark.parametrize("disguised", [False, True])
def test_values_and_their_means_equal_the_plain_definition(loss, disguised, rng):
    for scene, weight in oracle.random_cases(rng, 9, shape=(4, 3, 2), loss=loss):
        curves = curves_of(scene, weight, Disguised(scene.objective.L) if disguised else scene.objective.L)
        now = scene.value(weight)
        expected = oracle.floats([oracle.losses(scene, {weight: now + t}) for t in TS]).T
        assert isinstance(curves, Evaluated) or not disguised
        assert_allclose(curves.values(TS), expected, atol=1e-12)
        assert_allclose(curves.averaged().values(TS), expected.mean(axis=0, keepdims=True), atol=1e-12)
        weights = np.array([0.1, 0.9, 1, 2])
        assert_allclose(curves.averaged(weights).values(TS)[0], weights @ expected / 4, atol=1e-12)


@pytest.mark.parametrize("side", [-1, 1])
def test_slopes_are_one_sided_at_kinks(loss, side, rng):
    for _ in range(6):
        scene = oracle.random_scene(rng, "whole", varied=True, loss=loss)
        weight, L = oracle.weights(scene)[0], scene.objective.L
        expected = [oracle.slope(scene, weight, scene.value(weight) + t, side) for t in TS]
        slopes = curves_of(scene, weight, L).averaged(L.weights(scene.examples.y)).slopes(TS, side)[0]
        assert_allclose(slopes, expected, atol=1e-12)


def test_the_fallback_has_the_slopes_of_a_smooth_loss(rng):
    for scene, weight in oracle.random_cases(rng, 3, loss="softmax"):
        expected = [oracle.slope(scene, weight, scene.value(weight) + t, 1) for t in TS]
        slopes = curves_of(scene, weight, Disguised(scene.objective.L)).slopes(TS, 1)
        assert_allclose(scene.objective.L.mean(slopes.T, scene.examples.y), expected, atol=1e-12)


@pytest.mark.parametrize("name", ["svm", "one_vs_all", "structured"])
def test_the_kinks_are_exactly_where_the_slope_jumps(name, rng):
    h = oracle.exact(1e-6)
    for _ in range(150):
        margin, label, klass = rng.integers(3).item(), rng.integers(4), rng.integers(4)
        objective = ObjectiveSettings(name, margin, include_correct=bool(rng.integers(2)))
        scores, rate = rng.integers(-2, 3, 4).astype(float), rng.choice([-2.0, 0.0, 0.5, 1.0])
        jumps = []
        for t in np.arange(-28, 29) / 2:  # every kink is a whole number over the rate
            change = oracle.exact(rate * t)
            steps = (-h, 0, h) if rate else (0, 0, 0)
            before, at, after = (plain(objective, scores, label, klass, change + step) for step in steps)
            jumps += [t] * (before + after != 2 * at)
        curves = along(objective.L, scores[None], np.array([label]), klass, np.array([rate]))
        assert curves.kinks(0).tolist() == jumps


@pytest.mark.parametrize("name", ["softmax", "squared_hinge"])
def test_smooth_losses_have_no_kinks(name, lecture):
    assert len(curves_of(lecture, lecture.view.weight, ObjectiveSettings(name).L).kinks()) == 0


def test_softmax_curves_keep_relative_precision():
    scores, y, ts = np.array([[10.0, -100, -100]]), np.array([0]), np.array([-1000.0, 0, 100])
    for klass in range(3):
        expected = [plain(ObjectiveSettings("softmax"), scores[0], 0, klass, oracle.exact(t)) for t in ts]
        values = along(ObjectiveSettings("softmax").L, scores, y, klass, np.ones(1)).values(ts)[0]
        assert_allclose(values, oracle.floats(expected), rtol=1e-12)


@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_curves_do_not_depend_on_the_unit_of_the_feature(loss, size, rng):
    for scene, weight in oracle.random_cases(rng, 9, loss=loss):
        given = scene.objective.L, scene.result.scores, scene.examples.y, weight.row
        usual, scaled = along(*given, scene.rates(weight)), along(*given, scene.rates(weight) * size)
        ts = TS + 0.123
        assert_allclose(scaled.values(ts / size), usual.values(ts), atol=1e-12)
        assert_allclose(scaled.slopes(ts / size, 1) / size, usual.slopes(ts, 1), atol=1e-6)


def test_the_largest_term_is_found_when_it_took_the_lead_beyond_any_float():
    for label, klass in combinations(range(3), 2):
        scores, y = np.array([[0, 1e10, 2e10]]), np.array([label])
        with np.errstate(over="ignore"):
            values = along(Hinge(1, "largest"), scores, y, klass, np.array([1e-300])).values(np.zeros(1))
        assert_allclose(values, [[2e10 - scores[0, label] + 1]])


@pytest.mark.parametrize("name", ["svm", "squared_hinge", "one_vs_all", "structured"])
def test_a_scaled_hinge_loss_is_the_loss_of_the_scaled_scores(name, rng):
    factors = np.linspace(0, 3, 13)
    for scene, _ in oracle.random_cases(rng, 20, loss=name):
        loss, scores, y = scene.objective.L, scene.result.scores, scene.examples.y
        expected = [loss(k * scores, y).mean() for k in factors]
        assert_allclose(scaled(loss, scores, y).values(factors)[0], expected, atol=1e-10)
