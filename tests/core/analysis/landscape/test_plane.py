from dataclasses import dataclass

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose

from losslab.core.analysis.landscape.plane import Direction, Plane, flat, heights, plane_through
from losslab.core.ml.penalties import Penalty
from losslab.core.scene.objective import PENALTIES, Choice, ObjectiveSettings


def plain(objective, examples, plane, a, b):
    def total(W, bias):
        weights = np.array(objective.weights)[examples.y] if objective.weights else None
        return np.average(objective.L(examples.x @ W.T + bias, examples.y), weights=weights) + objective.cost(W)

    return np.array([[total(*plane.at(across, up)) for up in b] for across in a])


def random_plane(scene, rng, sparse=False):
    def draw(shape):
        return rng.integers(-1, 2, shape).astype(float) if sparse else rng.normal(size=shape)

    return Plane(scene.W, scene.b, *(Direction(draw(scene.W.shape), draw(scene.b.shape)) for _ in range(2)))


@pytest.mark.parametrize("reach", [1e-6, 3, 400, 1e7, 1e100])
def test_heights_equal_the_plain_definition(loss, penalty, reach, rng):
    what_if = {"include_correct": False} if reach > 1e12 else {}  # there the plain loss takes a margin for rounding
    for case, (scene, _) in enumerate(oracle.random_cases(rng, 6, loss=loss, penalty=penalty, **what_if)):
        plane = random_plane(scene, rng, sparse=case % 2 and reach < 1e3)  # whole numbers give ties and level terms
        a = np.linspace(-reach, reach, 7) if case < 4 else rng.uniform(-reach, reach, 4)
        b = np.linspace(-reach / 2, reach, 4)
        with np.errstate(over="ignore"):  # as exp(-m) does
            found = heights(scene.objective, scene.examples, plane, a, b, True)
            assert_allclose(found, plain(scene.objective, scene.examples, plane, a, b), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("reach", [0.1, 30, 300])
def test_many_examples_are_summed_in_parts_with_pauses(loss, reach, rng):
    scene, pauses = oracle.random_scene(rng, shape=(700, 10, 3), loss=loss), []
    plane, a = random_plane(scene, rng), np.linspace(-reach, reach, 41)
    found = heights(scene.objective, scene.examples, plane, a, a, True, lambda: pauses.append(True))
    assert len(pauses) > 2 or loss == "squared_error"  # that is one small product
    assert_allclose(found[::8, ::5], plain(scene.objective, scene.examples, plane, a[::8], a[::5]), rtol=1e-9)


def test_a_tiny_softmax_loss_keeps_its_digits():
    scene = oracle.scene_of(scores=[[10, -100, -100]], y=[0], loss="softmax")
    plane, a = random_plane(scene, np.random.default_rng(0)), np.linspace(-1, 1, 3)
    assert_allclose(heights(scene.objective, scene.examples, plane, a, a, False)[1, 1], 2 * np.exp(-110), rtol=1e-12)


def test_the_penalty_is_left_out_on_request_and_a_new_one_is_evaluated(lecture, rng, monkeypatch):
    @dataclass(frozen=True)
    class Quartic(Penalty):
        def cost(self, w):
            return w**4

    monkeypatch.setitem(PENALTIES, "quartic", Choice(PENALTIES["l2"].title, Quartic))
    objective, plane, a = ObjectiveSettings(penalty="quartic", lambda_=0.1), random_plane(lecture, rng), np.arange(3.0)
    for with_penalty, meant in ((True, objective), (False, ObjectiveSettings())):
        found = heights(objective, lecture.examples, plane, a, a[:1], with_penalty)
        assert_allclose(found, plain(meant, lecture.examples, plane, a, a[:1]), rtol=1e-12)


def test_a_place_is_found_again_on_a_slanted_plane(lecture, rng):
    plane = random_plane(lecture, rng)
    assert plane.place_of(*plane.at(2, -3)) == pytest.approx((2, -3))


@pytest.mark.parametrize("count", [0, 1, 5, 40])
@pytest.mark.parametrize("rank", [0, 1, 2, 6])
def test_the_plane_through_points_holds_as_much_as_any_can(lecture, count, rank, rng):
    offsets = rng.normal(size=(count, rank)) @ rng.normal(size=(rank, 12))
    points = [(lecture.W + row[:9].reshape(3, 3), lecture.b + row[9:]) for row in offsets]
    plane, share = plane_through(lecture.W, lecture.b, points, rng)
    axes = np.array([flat(each.W, each.b) for each in (plane.first, plane.second)])
    assert_allclose(axes @ axes.T, np.eye(2), atol=1e-12)
    best = (np.linalg.svd(offsets, compute_uv=False)[:2] ** 2).sum() if count else 0
    assert sum(np.hypot(*plane.place_of(*point)) ** 2 for point in points) == pytest.approx(best)
    assert share == pytest.approx(best / (offsets**2).sum() if best else 1)
