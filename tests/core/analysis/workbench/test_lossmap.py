import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from losslab.core.analysis.workbench.lossmap import LossMap, contours, loss_map
from losslab.core.ml.losses import Loss
from losslab.core.scene.edits import select_weight, set_weight

SPANS = ((-2, 2), (-3, 1))


class SumOfSquares(Loss):
    def with_gradient(self, scores, y):
        return (scores**2).sum(axis=1), 2 * scores


def test_the_map_equals_the_plain_definition(loss, penalty, rng):
    for scene, first in oracle.random_cases(rng, 6, loss=loss, penalty=penalty):
        others = [weight for weight in oracle.weights(scene) if weight != first]
        second = others[rng.integers(len(others))]
        scene = select_weight(select_weight(scene, first), second, second=True)
        surface = loss_map(scene, scene.objective.L, SPANS, 3)
        expected = [[oracle.total(scene, {first: a, second: u}) for a in (-2, 0, 2)] for u in (-3, -1, 1)]
        assert (surface.across.tolist(), surface.up.tolist()) == ([-2, 0, 2], [-3, -1, 1])
        assert_allclose(surface.loss, oracle.floats(expected), atol=1e-11)


def test_a_new_loss_is_mapped_by_evaluation(lecture):
    surface = loss_map(lecture, SumOfSquares(), SPANS, 5)
    scores = oracle.floats(oracle.scores(lecture, {(0, 0): 1, (1, 0): -2}))
    assert surface.loss[1, 3] == pytest.approx((scores**2).sum() / 3)


def test_a_large_map_pauses_between_its_parts_and_joins_them_in_order(rng):
    scene, pauses = oracle.random_scene(rng, shape=(1000, 10, 2)), []
    surface = loss_map(scene, scene.objective.L, SPANS, 30, lambda: pauses.append(True))
    assert len(pauses) > 1
    for row, up in enumerate(surface.up):
        moved = set_weight(set_weight(scene, scene.view.weight, 2), scene.view.second_weight, up)
        assert surface.loss[row, -1] == pytest.approx(moved.result.total)


def test_the_contours_of_a_round_bowl_are_circles():
    across, up = np.linspace(-2, 2, 81), np.linspace(-1, 3, 61)
    found = contours(LossMap(across, up, across**2 + (up[:, None] - 1) ** 2), np.array([1.0, 99.0]))
    (circle,) = found[1]
    assert_allclose(np.hypot(circle[:, 0], circle[:, 1] - 1), 1, atol=1e-3)
    assert found[99] == []
