from math import inf, log

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose
from oracle import exact, scene_of

from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.ml.losses import Loss, one_hot
from losslab.core.scene.scene import BIAS, Weight

FIRST = Weight(0, 0)


class SquaredError(Loss):
    def with_gradient(self, scores, y):
        error = scores - one_hot(y, scores.shape[1])
        return (error**2).sum(axis=1), 2 * error


def bowl_of(scene, weight=FIRST):
    return Bowl(scene, weight, scene.objective.L)


def allowed(scene, weight):
    """Return the largest size that the weight may have, or None if the rest of its row is already too long."""
    if scene.objective.penalty != "max_norm" or weight.column == BIAS:
        return inf
    others = [exact(w) for column, w in enumerate(scene.W[weight.row]) if column != weight.column]
    left = exact(scene.objective.radius) ** 2 - sum(w * w for w in others)
    return float(left.sqrt()) if left >= 0 else None


def test_values_and_subgradients_equal_the_plain_definition(loss, penalty, rng):
    ts = np.array([-7, -1, 0, 0.3, 2])
    for scene, weight in oracle.random_cases(rng, 24, loss=loss, penalty=penalty):
        bowl = bowl_of(scene, weight)
        expected = [oracle.total(scene, {weight: bowl.now + t}) for t in ts]
        assert_allclose(bowl.values(ts), oracle.floats(expected), atol=1e-12)
        left, right = bowl.subgradients
        assert_allclose([left, right], [oracle.slope(scene, weight, bowl.now, s) for s in (-1, 1)], atol=1e-12)
        assert left - 1e-12 <= scene.gradient(weight) <= right + 1e-12
        assert (left != right) == (0 in bowl.kinks)


def test_lowest_is_all_of_the_minimum_and_no_more(loss, penalty, rng):
    """The loss is convex, so it is enough to look just outside each end."""
    for scene, weight in oracle.random_cases(rng, 60, loss=loss, penalty=penalty):
        lowest, room = bowl_of(scene, weight).lowest, allowed(scene, weight)

        def total(w, scene=scene, weight=weight):
            return oracle.total(scene, {weight: w})

        if room is None:
            assert lowest is None
            continue
        if lowest is None:
            pulls = np.where(scene.examples.y == weight.row, 1, -1) * scene.rates(weight)
            assert loss in ("softmax", "logistic", "custom") and room == inf
            assert loss != "custom" or "exp" in scene.objective.formula
            assert weight.column == BIAS or penalty in ("none", "max_norm")
            assert (pulls > 0).any() != (pulls < 0).any()
            continue
        assert -room - 1e-9 <= lowest.start <= lowest.end <= room + 1e-9
        for end, outward in ((lowest.start, -1), (lowest.end, 1)):
            assert float(total(np.clip(end, -1e6, 1e6))) == pytest.approx(lowest.loss, abs=1e-10)
            if outward * end < room - 1e-9:
                assert total(exact(end) + outward * exact(1e-6 * max(1, abs(end)))) > total(end)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"y": [0, 1], "margin": 0}, (0, 0, 0)),
        ({"y": [0, 1]}, (-1, 1, 1)),
        ({"y": [0, 0]}, (1, inf, 0)),
        ({"y": [1, 1]}, (-inf, -1, 0)),
        ({"y": [0, 0], "x": [[0], [0]]}, (-inf, inf, 1)),
        ({"y": [0, 0], "x": [[0], [0]], "loss": "softmax"}, (-inf, inf, log(2))),
        ({"y": [0, 0], "penalty": "l1", "lambda_": 1}, (0, 1, 1)),
        ({"y": [0, 0], "penalty": "l2", "lambda_": 1}, (0.5, 0.5, 0.75)),
        ({"y": [0, 0], "penalty": "max_norm", "radius": 2}, (1, 2, 0)),
        ({"y": [0, 0], "penalty": "max_norm", "radius": 0.25}, (0.25, 0.25, 0.75)),
        (
            {"y": [0, 0], "penalty": "max_norm", "radius": log(3), "loss": "softmax"},
            (log(3), log(3), log(4 / 3)),
        ),
        ({"y": [0, 1], "loss": "softmax"}, (0, 0, log(2))),
        ({"y": [0, 1], "loss": "squared_hinge"}, (0, 0, 1)),
    ],
)
def test_each_shape_of_minimum(keys, expected):
    lowest = bowl_of(scene_of(**({"x": [[1], [1]], "W": [[5], [0]]} | keys))).lowest
    assert (lowest.start, lowest.end, lowest.loss) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("scores", [[1, 2, 3], [123, 456, 789], [1e8, 0, 0], [-1e8, 0, 0]])
@pytest.mark.parametrize("label", [0, 1])
def test_softmax_on_one_example_falls_for_ever(scores, label):
    assert bowl_of(scene_of(scores=[scores], y=[label], loss="softmax")).lowest is None


@pytest.mark.parametrize("size", [1e-300, 1e-20, 1, 1e20, 1e300])
@pytest.mark.parametrize(("name", "best"), [("softmax", log(2)), ("squared_hinge", 1 / 3), ("svm", 1)])
def test_lowest_does_not_depend_on_the_unit_of_the_feature(name, best, size):
    scene = scene_of(x=[[size]] * 3, y=[0, 0, 1], W=[[0], [0]], loss=name)
    with np.errstate(all="ignore"):
        lowest = bowl_of(scene).lowest
    assert [lowest.start * size, lowest.end * size] == pytest.approx([best, best])
    assert lowest.loss == pytest.approx(float(oracle.total(scene, {FIRST: best / size})))


def test_a_new_loss_finds_its_least_squares_solution(rng):
    scene = oracle.random_scene(rng, shape=(6, 3, 1), b=[0, 0, 0], penalty="l2", lambda_=0.5)
    x, target = scene.examples.x[:, 0], scene.examples.y == 0
    lowest = Bowl(scene, FIRST, SquaredError()).lowest
    assert lowest.start == lowest.end == pytest.approx(x @ target / (x @ x + 6 * 0.5))


def test_max_norm_limits_weights_but_not_biases():
    scene = scene_of(x=[[1, 1]], y=[0], W=[[9, 3], [0, 0]], penalty="max_norm", radius=5)
    assert bowl_of(scene, Weight(0, 0)).allowed == pytest.approx((-4, 4))
    assert bowl_of(scene, Weight(0, 1)).allowed is None
    assert bowl_of(scene, Weight(0, BIAS)).allowed == (-inf, inf)


@pytest.mark.parametrize("strength", [1, 100, 1e4])
@pytest.mark.parametrize("now", [-1000, 30, 1e5])
def test_a_steep_penalty_does_not_hide_the_bend_of_softmax(strength, now):
    scene = scene_of(x=[[1]], y=[0], W=[[now], [0]], loss="softmax", penalty="l2", lambda_=strength)
    best = 0
    for _ in range(50):  # at the bottom, 2 lambda w = 1 - p
        best = 1 / (1 + np.exp(best)) / (2 * strength)
    assert bowl_of(scene).lowest.start == pytest.approx(best, abs=1e-8)
