"""The steepest descent, against slopes measured on the plain definition of the loss."""

import numpy as np
import oracle
import pytest
from directional import measured_slope
from odd import ODD
from oracle import exact, scene_of

from losslab.core.analysis.steepest import NoDescent, position_in_flat, steepest_descent
from losslab.core.scene.edits import set_objective
from losslab.core.scene.scene import Weight


def assert_steepest(descent, slope_along, size, rng):
    """No direction is steeper, whether it is drawn at random, along an axis, or close to the one found."""
    rivals = [*np.eye(size), *-np.eye(size), *rng.normal(size=(8, size))]
    if descent is NoDescent.LEVEL:
        best = 0
    else:
        best = slope_along(descent)
        assert best < 0 and np.linalg.norm(descent) == pytest.approx(1)
        rivals += [*(descent + 0.03 * rng.normal(size=(8, size)))]
    for rival in rivals:
        assert slope_along(rival / np.linalg.norm(rival)) >= best - 1e-4 * abs(best) - 1e-7


def test_it_is_the_steepest_way_down_in_all_weights_and_in_two(loss, penalty, rng):
    for index, (scene, _) in enumerate(oracle.random_cases(rng, 6, loss=loss, penalty=penalty)):
        weights = sorted(oracle.weights(scene), key=lambda each: position_in_flat(scene, each))
        pair = tuple(weights[each] for each in rng.choice(len(weights), 2, replace=False))
        among = pair if index > 2 else None
        slope_along = measured_slope(scene, among or weights)
        descent = steepest_descent(scene, among=among)
        if loss == "custom" and descent is NoDescent.KINK:
            assert "max" in scene.objective.formula and index % 3 < 2  # only round numbers land on a kink
        else:
            assert_steepest(descent, slope_along, len(among or weights), rng)


@pytest.mark.parametrize("loss", ["svm", "structured", "one_vs_all"])
def test_features_of_very_different_sizes_on_kinks(loss, rng):
    for _ in range(12):
        sizes = 10.0 ** rng.integers(-3, 6, 3)
        x, W = rng.integers(-2, 3, (4, 3)) * sizes, rng.integers(-1, 2, (3, 3)) / sizes
        scene = scene_of(x=x.round(3), W=W.round(5), y=rng.integers(3, size=4), loss=loss, penalty="l1", lambda_=0.1)
        weights = sorted(oracle.weights(scene), key=lambda each: position_in_flat(scene, each))
        assert measured_slope(scene, weights)(steepest_descent(scene)) < 0


@pytest.mark.parametrize("name", ODD)
def test_an_odd_scene_gets_a_unit_vector_or_a_reason(name):
    for loss in ("svm", "structured", "softmax"):
        scene = set_objective(ODD[name](), loss=loss, penalty="l1", lambda_=0.1)
        for among in (None, (Weight(0, 0), Weight(1, 0))):
            descent = steepest_descent(scene, among=among)
            assert isinstance(descent, NoDescent) or np.linalg.norm(descent) == pytest.approx(1)


@pytest.mark.parametrize("batch_norm", [False, True])
def test_a_network_on_the_kink_of_a_hinge(batch_norm, rng):
    for _ in range(5):
        hidden = {"units": 3, "batch_norm": batch_norm}
        keys = {"x": rng.normal(size=(4, 2)), "y": [0, 1, 2, 0], "W": rng.normal(size=(3, 3)), "hidden": hidden}
        scores = scene_of(**keys).result.scores[0]
        scene = scene_of(**keys, b=[1, 0, 0] - scores, penalty="l2", lambda_=0.1)

        def slope_along(direction, scene=scene):
            moved = scene.model.from_flat(scene.model.flat() + 1e-8 * direction)
            return (moved.total(scene.objective, scene.network_input) - scene.result.total) / 1e-8

        assert_steepest(steepest_descent(scene), slope_along, scene.model.size, rng)


def test_a_minimum_on_a_kink_has_no_way_down():
    scene = scene_of(x=np.eye(2), y=[0, 1], W=[[0.5, -0.5], [-0.5, 0.5]], penalty="l2", lambda_=0.1)
    assert scene.result.dW.any() and oracle.total(scene) == exact(0.1)
    assert steepest_descent(scene) is steepest_descent(scene, among=(Weight(0, 0), Weight(1, 0))) is NoDescent.LEVEL


def test_underflow_and_the_kink_of_a_relu_are_not_called_level():
    assert steepest_descent(scene_of(scores=[[800, 0]], y=[0], loss="softmax")) is NoDescent.FAINT
    assert steepest_descent(scene_of(x=[[1]], y=[0], W=[[1], [0]], hidden={"W": [[0]]})) is NoDescent.KINK
