"""The path and the optimum of a pair of weights, against scikit-learn and SciPy."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import outside
import pytest
from sklearn.linear_model import LogisticRegression

from losslab.core.analysis.regularization import path
from losslab.core.analysis.regularization.geometry import Plane, level_set, pair_of
from losslab.core.analysis.regularization.strength import with_strength
from losslab.core.analysis.solvers import interior_point
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits, layers
from losslab.core.scene.objective import LOSSES, ObjectiveSettings

SCENES = Path(__file__).parents[3] / "scenes"


def traced(scene, known=None):
    return list(path.trace(scene, scene.objective, known))[-1]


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
        rivals = objective.R.project(rivals)
    else:
        assert objective.R.cost(level_set(objective.R, best)).sum(axis=1) == pytest.approx(objective.R.cost(best).sum())
    assert total_at(best) <= min(map(total_at, rivals)) + 1e-7


def test_the_diamond_is_touched_exactly_at_a_corner_and_a_broken_limit_has_no_optimum():
    scene = presets.preset("nine-points")
    assert Plane(scene, ObjectiveSettings(penalty="l1")).optima(np.array([0.1, 10])).tolist() == [
        [pytest.approx(3.25), 0],
        [0, 0],
    ]
    held = Plane(presets.preset("cat-car-frog"), ObjectiveSettings(penalty="max_norm"))  # its third weight is 0.9
    assert np.isnan(held.optima(np.array([0.8, 1.0]))[:, 0]).tolist() == [True, False]


def test_the_pair_skips_a_feature_that_is_always_zero():
    scene = presets.preset("cat-car-frog")
    scene = scene.with_examples(replace(scene.examples, x=scene.examples.x * [0, 1, 1]))
    assert pair_of(scene) == ((0, 1), (0, 2))


def test_the_path_scores_a_data_set_as_scikit_learn_does():
    scene = open_scene("iris")
    found = traced(scene)
    train, validation = (scene.data.examples(rows) for rows in scene.data.parts[:2])
    theirs = LogisticRegression(C=1 / (2 * len(train)), tol=1e-8).fit(train.x, train.y)
    at = found.nearest(1)
    assert found.converged.all()
    assert found.values[at] == pytest.approx(theirs.coef_.ravel(), abs=1e-3)
    assert found.training[at] == theirs.score(train.x, train.y)
    assert found.validation[at] == theirs.score(validation.x, validation.y)


def test_what_has_not_converged_is_no_result(monkeypatch):
    monkeypatch.setattr(interior_point, "MOST_STEPS", 1)
    found = traced(layers.with_hidden(open_scene("iris"), 20))
    assert found.finished
    assert not found.converged[0]
    assert np.isnan([*found.values[0], found.zeros[0], found.training[0], found.validation[0]]).all()
    assert len(found.drawn) == path.MOST_DRAWN


def uneven_scene(seed, **keys):
    x, y, classes = outside.uneven_examples(seed)
    return scenefile.from_document({"x": x.tolist(), "y": y.tolist(), "W": [[0] * x.shape[1]] * classes, **keys})


@pytest.mark.parametrize(
    ("seed", "loss", "penalty"), [(0, "svm", "l2"), (1, "svm", "l1"), (2, "softmax", "l2"), (3, "softmax", "elastic")]
)
def test_the_path_spans_uneven_features_and_is_slsqps(seed, loss, penalty):
    scene = uneven_scene(seed, loss=loss, penalty=penalty, **{"lambda": 0.123})
    found, x, y = traced(scene), scene.examples.x, scene.examples.y

    def total(strength, W, b):
        return scene.objective.L(x @ W.T + b, y).mean() + with_strength(scene.objective, strength).cost(W)

    assert found.converged.all()
    assert 0.123 in found.strengths
    for strength in found.strengths[::5]:
        ours, theirs = found.fits[strength].optimum, outside.best(loss, penalty, strength, x, y, len(scene.classes))
        assert total(strength, ours.W, ours.b) == pytest.approx(total(strength, *theirs), rel=1e-5)
    weakest, strongest = (found.fits[each].optimum for each in found.strengths[[0, -1]])
    unpenalized = outside.best(loss, "l2", 1e-16, x, y, len(scene.classes))
    assert total(0, weakest.W, weakest.b) == pytest.approx(total(0, *unpenalized), rel=0.1)
    assert np.abs(strongest.W * x.std(axis=0)).max() < 0.01


@pytest.mark.parametrize("loss", ["svm", "softmax"])
@pytest.mark.parametrize("penalty", ["l2", "l1", "max_norm"])
@pytest.mark.parametrize("seed", range(3))
def test_a_pair_of_uneven_features_has_its_optimum_at_every_strength(loss, penalty, seed):
    scene, rng = uneven_scene(seed, loss=loss, penalty=penalty, **{"lambda": 1}), np.random.default_rng(0)
    plane = Plane(scene, scene.objective)
    strengths = plane.strengths[::30]
    for strength, best in zip(strengths, plane.optima(strengths), strict=True):
        objective = with_strength(scene.objective, strength)
        nudges = rng.normal(size=(90, 2)) * np.repeat([1, 0.03, 0.001], 30)[:, None] / plane.sizes
        points = objective.R.project(best + np.vstack([[0, 0], nudges, nudges * (0, 1), nudges * (1, 0)]))
        totals = plane.data_loss(points)[0] + [objective.cost(point) for point in points]
        assert totals[0] <= totals.min() + 1e-6


def test_age_counts_beside_income():
    scene = open_scene(str(SCENES / "income-age.losslab"))
    found = traced(scene)
    assert found.training[found.nearest(0.01)] == 22 / 24
    assert found.fits[0.01].optimum.W[1, 1] == pytest.approx(0.21623, abs=1e-5)
    assert Plane(scene, scene.objective).optima(np.array([0.01]))[0] == pytest.approx([7.605917e-5, -0.1072617], 1e-5)


def test_a_small_feature_is_not_lost_beside_a_large_one():
    fit = traced(open_scene(str(SCENES / "path-all-zero.losslab"))).fits[0.01]
    assert fit.optimum.W[1, 1] - fit.optimum.W[0, 1] == pytest.approx(21.97, abs=0.005)
    assert fit.training == 1


def test_a_strength_beyond_the_features_is_reached_without_solving_the_rest_again():
    scene = presets.preset("nine-points")
    usual = traced(scene)
    far = traced(edits.set_objective(scene, lambda_=3e-12), usual)
    assert far.strengths[0] == 3e-12
    assert far.converged.all()
    assert far.fits[0.1] is usual.fits[0.1]


def test_samples_hold_every_class_of_alternating_rows():
    y = np.arange(12_000) % 3
    scene = scenefile.from_document({"x": np.column_stack([y, -y]).tolist(), "y": y.tolist(), "W": [[0, 0]] * 3})
    for labels in (path.samples(scene)[0].y, Plane(scene, scene.objective).scores.y):
        assert np.ptp(np.bincount(labels, minlength=3)) <= 1 < len(labels) < 12_000


def test_the_svms_path_on_fashion_converges_everywhere():
    found = traced(edits.set_objective(open_scene("fashion-mnist"), loss="svm", penalty="l2", lambda_=0.01))
    assert found.converged.all()
    best = found.fits[1e-4].optimum
    train = path.samples(open_scene("fashion-mnist"))[0]
    total = ObjectiveSettings().L(train.scores(best.W, best.b), train.y).mean() + 1e-4 * (best.W**2).sum()
    assert 0.00051959 <= total <= 0.00052023 * 1.002  # bounds from another solver


def test_the_optimum_of_a_pair_is_found_beside_huge_scores():
    """Class 1 is far ahead on the first example whatever the pair is, so the loss is -(w0 + 2 w1) plus a constant."""
    scene = scenefile.from_document({"x": [[1, 2]], "y": [0], "W": [[0, 0], [1e8, 0]], "lambda": 1})
    assert Plane(scene, scene.objective).optima(np.array([0.5]))[0] == pytest.approx([1, 2], abs=1e-3)
