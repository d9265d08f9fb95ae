from itertools import product

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from losslab.core.base.messages import Refusal
from losslab.core.scene.edits import set_feature, set_objective, with_weights

WHAT_IFS = [{"include_correct": a, "mean_over_classes": b} for a, b in product([False, True], repeat=2)]


def test_the_total_equals_the_plain_loops(loss, penalty, rng):
    for what_if, size in product(WHAT_IFS, [1, 1e8]):
        scene = oracle.random_scene(rng, loss=loss, penalty=penalty, **what_if)
        scene = with_weights(scene, scene.W * size, scene.b * size)
        assert_allclose(scene.result.scores, oracle.floats(oracle.scores(scene)), rtol=1e-10)
        assert_allclose(scene.result.penalty, float(oracle.penalty(scene)), rtol=1e-12)
        assert_allclose(scene.result.total, float(oracle.total(scene)), rtol=1e-10, atol=1e-300)


def test_the_gradient_equals_finite_differences(loss, penalty, rng):
    for what_if in WHAT_IFS:
        scene = oracle.random_scene(rng, shape=(4, 3, 2), loss=loss, penalty=penalty, **what_if)
        for weight in oracle.weights(scene):
            expected = oracle.slope(scene, weight, scene.value(weight), 1)
            assert scene.gradient(weight) == pytest.approx(expected, rel=1e-10, abs=1e-13)


def test_the_total_lies_above_its_tangent_planes(loss, penalty, rng):
    for scene, _ in oracle.random_cases(rng, 24, loss=loss, penalty=penalty):
        dW, db = 0.1 * rng.normal(size=scene.W.shape), 0.1 * rng.normal(size=scene.b.shape)
        tangent = scene.result.total + (scene.result.dW * dW).sum() + scene.result.db @ db
        assert with_weights(scene, scene.W + dW, scene.b + db).result.total >= tangent - 1e-12


def test_a_score_that_is_only_rounding_is_zero_but_a_tiny_one_is_not():
    scene = oracle.scene_of(x=[[1, 1, 1]], y=[0], W=[[0.1, 0.2, -0.3], [1e-48, 0, 0]])
    assert scene.result.scores.tolist() == [[0, 1e-48]]


def test_both_losses_are_at_hand_whichever_is_chosen(lecture, loss):
    scene = set_objective(lecture, loss=loss)
    assert_allclose(scene.svm_losses, [2.9, 0, 12.9])
    assert_allclose(scene.softmax_losses, [2.040355, 0.079132, 6.156477], atol=1e-6)


def test_numbers_that_overflow_are_refused(lecture):
    assert np.isfinite(set_feature(lecture, 0, 0, 1e300).checked().result.total)
    with pytest.raises(Refusal, match="too large"):
        set_feature(lecture, 0, 0, 1e308).checked()
