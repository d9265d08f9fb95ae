import math

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from losslab.core.base.messages import Refusal
from losslab.core.io.scenefile import to_document
from losslab.core.scene import edits
from losslab.core.scene.scene import BIAS, Weight
from losslab.core.training.descent import advance, descend


@pytest.mark.parametrize("shape", [(1, 2, 1), (3, 3, 3), (3, 4, 7)])
def test_a_score_of_independent_examples_moves_alone(shape, rng):
    for _ in range(10):
        scene, example = oracle.random_scene(rng, shape=shape), rng.integers(shape[0])
        edited = edits.set_score(scene, example, 1, 7.5)
        scores, W = scene.result.scores.copy(), scene.W.copy()
        W[1] += (7.5 - scores[example, 1]) * np.linalg.pinv(scene.examples.x)[:, example]
        scores[example, 1] = 7.5
        assert_allclose(edited.result.scores, scores, atol=1e-9)
        assert_allclose(edited.W, W, atol=1e-9)
        assert np.array_equal(edited.b, scene.b)


@pytest.mark.parametrize("others", [[[6, 8]], [[0, 0]], [[1, 0], [0, 1]]])
def test_a_score_of_dependent_examples_moves_the_weights_along_that_example(others):
    scene = oracle.scene_of(x=[[3, 4], *others], y=[0] * (1 + len(others)), W=[[1, 1], [2, 2]], b=[1, 0])
    edited = edits.set_score(scene, 0, 0, 8 + 25)
    assert (edited.W.tolist(), edited.b.tolist()) == ([[4, 5], [2, 2]], [1, 0])


def test_a_score_of_an_all_zero_example_moves_the_bias():
    edited = edits.set_score(oracle.scene_of(x=[[0], [1]], y=[0, 1], W=[[1], [2]], b=[3, 4]), 0, 1, -2)
    assert (edited.W.tolist(), edited.b.tolist()) == ([[1], [2]], [3, -2])


@pytest.mark.parametrize("size", [1e-300, 1e300])
@pytest.mark.parametrize("x", [[[1, 2], [3, 1]], [[1, 2], [2, 4]]])
def test_a_score_can_be_set_whatever_the_size_of_the_features(x, size):
    scene = oracle.scene_of(x=size * np.array(x), y=[0, 1], W=np.zeros((2, 2)))
    assert edits.set_score(scene, 0, 1, 3).result.scores[0, 1] == pytest.approx(3)


def test_a_long_drag_leaves_no_rounding_behind(lecture, rng):
    scene = lecture
    for value in [*(rng.integers(-100, 100, 300) / 10), 3.2]:
        scene = edits.set_score(scene, 0, 0, value)
    assert scene.W.tolist() == lecture.W.tolist()


def test_edits_change_one_thing_and_leave_the_old_scene_alone(lecture):
    before = to_document(lecture)
    for edited, key, expected in [
        (edits.set_weight(lecture, Weight(1, BIAS), 2), "b", [0, 2, 0]),
        (edits.set_weight(lecture, Weight(0, 2), 2), "W", [[1, 0.3, 2], *before["W"][1:]]),
        (edits.set_feature(lecture, 0, 1, 0.5), "x", [[2, 0.5, 1], *before["x"][1:]]),
        (edits.set_label(lecture, 2, 0), "y", [0, 1, 0]),
        (edits.set_objective(lecture, margin=2), "margin", 2),
    ]:
        assert to_document(edited) == before | {key: expected}
    assert to_document(lecture) == before


def test_scaling_scales_every_score(rng):
    scene = oracle.random_scene(rng)
    assert_allclose(edits.scale_weights(scene, -3).result.scores, -3 * scene.result.scores)
    assert not np.signbit(edits.scale_weights(scene, 0).W).any()


@pytest.mark.parametrize("size", [0, 1, 255, 1e200])
def test_tiny_weights_give_the_sanity_values(size, rng):
    keys = {"x": size * rng.normal(size=(20, 30)), "y": [0] * 20, "W": np.zeros((10, 30)), "b": np.arange(10)}
    scene = edits.tiny_weights(oracle.scene_of(**keys), rng)
    assert scene.W.all()
    assert scene.svm_losses.mean() == pytest.approx(9, abs=0.005)
    assert scene.softmax_losses.mean() == pytest.approx(math.log(10), abs=0.005)


def test_momentum_is_kept_unless_the_weights_or_the_method_change(lecture):
    scene = edits.set_optimizer(lecture, method="momentum")
    scene = advance(scene, next(descend(scene)))
    for kept in (edits.set_optimizer(scene, step_size=1), edits.set_label(scene, 0, 1)):
        assert len(kept.run.states[0]) == 1
    for dropped in (edits.set_score(scene, 0, 0, 1), edits.set_optimizer(scene, method="adam")):
        assert (dropped.run.states, dropped.run.steps) == ((), 1)


def test_a_chosen_penalty_is_given_strength_only_if_it_has_none(lecture):
    assert edits.choose_penalty(lecture, "l1").result.penalty > 0
    assert edits.choose_penalty(lecture, "max_norm").objective.lambda_ == 0
    assert edits.choose_penalty(edits.set_objective(lecture, lambda_=7), "l2").objective.lambda_ == 7


def test_the_last_selected_examples_are_the_ones_drawn(rng):
    scene = oracle.random_scene(rng, shape=(20, 2, 1))
    for example in (9, 8, 7, 6, 15, 9, 19):
        scene = edits.select_example(scene, example)
    assert (scene.view.example, scene.few) == (19, [6, 7, 9, 15, 19])


def test_choosing_the_other_weight_swaps_the_two(lecture):
    first, second = lecture.view.weight, lecture.view.second_weight
    for scene in (edits.select_weight(lecture, second), edits.select_weight(lecture, first, second=True)):
        assert (scene.view.weight, scene.view.second_weight) == (second, first)


def test_the_target_stays_a_distribution(lecture):
    assert edits.target_of(lecture).tolist() == [0, 1, 0]
    scene = edits.set_target(lecture, 1, 0.6)
    assert_allclose(edits.target_of(scene), [0.2, 0.6, 0.2])
    assert_allclose(edits.target_of(edits.set_target(scene, 0, 0.6)), [0.6, 0.3, 0.1])
    with pytest.raises(Refusal, match="at most 1"):
        edits.set_target(scene, 0, 1.5)
