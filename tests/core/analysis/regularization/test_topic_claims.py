"""The topics' examples show what they are meant to, and their headlines are true."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from sklearn.linear_model import LogisticRegression, Ridge

from losslab.core.analysis.regularization import examples, headlines
from losslab.core.analysis.regularization.geometry import Plane
from losslab.core.analysis.regularization.path import samples, trace
from losslab.core.analysis.regularization.polynomial import NEW_X, NEW_Y, STRENGTHS, Study
from losslab.core.analysis.regularization.posterior import evidence_for
from losslab.core.analysis.regularization.regions import RegionGrid
from losslab.core.analysis.regularization.rivals import rivals_of, unpenalized
from losslab.core.analysis.regularization.scaling import Ray
from losslab.core.analysis.regularization.strength import family, strength_of
from losslab.core.io import presets, scenefile
from losslab.core.scene import edits
from losslab.core.scene.objective import LOSSES


def random_scene(seed, loss, penalty):
    rng = np.random.default_rng(seed)
    sizes, y = 10.0 ** rng.integers(-3, 5, 2), np.arange(24) % 3
    x = (rng.normal(size=(24, 2)) + (y == 0)[:, None]) * sizes
    W = 0.3 * rng.normal(size=(3, 2)) / sizes
    scene = scenefile.from_document({"x": x.tolist(), "y": y.tolist(), "W": W.tolist()})
    strength = 0.1 * sizes[0] ** (1 + (penalty == "l2"))
    return edits.set_objective(scene, loss=loss, penalty=penalty, lambda_=strength, radius=np.hypot(*W[0]) * 1.5)


def test_validation_accuracy_falls_clearly_on_both_sides_of_the_peak():
    scene = examples.noisy_rings()
    *_, path = trace(scene, scene.objective)
    peak, (train, held) = path.peak(scene.objective), samples(scene)
    assert path.converged.all()
    for at, fault in ((0, "overfits"), (peak, "at its best"), (len(path.strengths) - 1, "underfits")):
        # With two classes, each row is half of the one weight vector.
        theirs = LogisticRegression(C=1 / (len(train) * path.strengths[at]), tol=1e-9, max_iter=10_000)
        assert path.validation[at] == pytest.approx(theirs.fit(train.x, train.y).score(held.x, held.y), abs=0.01)
        assert fault in str(headlines.choosing(path, scene.objective, at))
    assert path.validation[peak] - max(path.validation[0], path.validation[-1]) > 0.09

    grid, best = RegionGrid(scene), path.fits[path.strengths[peak]].optimum
    columns, rows = (
        np.abs(axis - x[:, None]).argmin(axis=1) for axis, x in zip(grid.axes, grid.points.x.T, strict=True)
    )
    assert (grid.regions(best)[0][rows, columns] == train.y).mean() == pytest.approx(path.training[peak], abs=0.05)


def test_l1_makes_an_exact_zero_wherever_the_slope_is_below_lambda():
    scene, strengths = examples.similar_features(), np.geomspace(0.01, 1, 41)
    plane, (x, y) = Plane(scene, family(rivals_of(scene.objective)[1])), (scene.examples.x, scene.examples.y)
    for strength, optimum in zip(strengths, plane.optima(strengths), strict=True):
        slope = np.abs(((1 / (1 + np.exp(-x @ optimum)) - y) @ x) / len(y))
        assert ((optimum == 0) == (slope < strength * (1 - 1e-4))).all()
    free = LogisticRegression(C=1e12, fit_intercept=False, tol=1e-10).fit(x, y).coef_[0]
    assert unpenalized(plane) == pytest.approx(free, abs=1e-3)


@pytest.mark.parametrize("loss", ["svm", "softmax"])
def test_separable_examples_have_no_one_best_pair(loss):
    scene = scenefile.from_document({"x": [[1, 2], [-1, -1]], "y": [0, 1], "W": [[0, 0], [0, 0]], "loss": loss})
    plane = Plane(scene, family(rivals_of(scene.objective)[0]))
    assert unpenalized(plane) is None and next(evidence_for(plane, 0.1)).alone is None


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("seed", "penalty"), list(enumerate(["l2", "l1", "elastic", "max_norm"])))
def test_the_posterior_peaks_at_the_least_total_loss(seed, loss, penalty):
    scene = random_scene(seed, loss, penalty)
    plane, strength = Plane(scene, family(scene.objective)), strength_of(scene.objective)
    found, size = next(evidence_for(plane, strength)), plane.sizes[0]
    best, room = found.best(strength), min(30 / size, scene.objective.R.room(scene.W[0, 1:]))

    def total(score):
        return edits.set_weight(scene, plane.pair[0], score / size).result.total

    theirs = minimize_scalar(total, bounds=(-room * size, room * size), options={"xatol": 1e-9})
    assert total(best * size) <= theirs.fun + 1e-9 and abs(best) <= room * (1 + 1e-12)
    curves = found.curves(strength, found.span)
    assert curves.posterior[curves.w == best] == pytest.approx(1, abs=0.01)
    exact = np.exp(-24 * (np.array([total(w * size) for w in curves.w[::9]]) - total(best * size)))
    assert curves.posterior[::9] == pytest.approx(exact * (np.abs(curves.w[::9]) <= room), abs=0.02)
    if "towards zero" in str(headlines.belief(found.alone, best)):
        assert 0 <= best / found.alone < 1


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(3))
def test_the_sparsity_headline_counts_the_zeros(seed, loss):
    scene = random_scene(seed, loss, "l1")
    rivals = rivals_of(scene.objective)
    planes = [Plane(scene, family(each)) for each in rivals]
    optima = [plane.optima(np.array([scene.objective.lambda_]))[0] for plane in planes]
    for sentence, optimum in zip(
        str(headlines.sparsity(rivals, optima, planes[0].sizes)).split(". "), optima, strict=True
    ):
        assert np.count_nonzero(optimum == 0) == ("one weight to" in sentence) + 2 * ("both weights to" in sentence)


def test_max_norm_is_told_by_its_radius():
    rivals = rivals_of(edits.set_objective(examples.similar_features(), penalty="max_norm", radius=2).objective)
    assert str(headlines.sparsity(rivals, np.ones((2, 2)), None)).startswith("With a radius of 2, Max norm keeps")


def test_a_penalty_of_no_strength_gets_no_credit_for_zeros():
    rivals = rivals_of(edits.set_objective(examples.similar_features(), lambda_=0).objective)
    assert str(headlines.sparsity(rivals, np.zeros((2, 2)), None)) == "At λ = 0, L2 has no effect. L1 has no effect."


@pytest.mark.parametrize("seed", range(12))
def test_a_curve_is_said_to_overfit_only_if_more_penalty_would_help(seed):
    rng = np.random.default_rng(seed)
    x, degree, strength = rng.uniform(-1, 1, 12), int(rng.integers(1, 13)), float(rng.choice(STRENGTHS))
    study = Study(x, np.sin(np.pi * x) + rng.normal(0, 0.3, 12), degree, strength)
    powers = np.arange(1, degree + 1)
    models = (Ridge(12 * each, solver="svd").fit(x[:, None] ** powers, study.y) for each in STRENGTHS[::5])
    theirs = [np.mean((model.predict(NEW_X[:, None] ** powers) - NEW_Y) ** 2) for model in models]
    curve, said = study.error_curves[1], str(headlines.overfitting(study))
    assert curve[::5] == pytest.approx(theirs, rel=1e-5)
    helps = {"overfits": strength < STRENGTHS, "underfits": strength > STRENGTHS}
    fault = next((each for each in helps if each in said), None)
    assert curve[helps[fault]].min() < 0.8 * study.errors[1] if fault else curve.min() >= 0.8 * study.errors[1]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("penalty", ["l2", "max_norm"])
@pytest.mark.parametrize("factor", [0.1, 1, 2])
def test_doubling_claims_zero_loss_only_where_there_is_none(loss, penalty, factor):
    scene = edits.set_objective(presets.preset("zero-loss"), loss=loss, penalty=penalty, lambda_=0.01)
    scene = edits.set_view(scene, "regularization", factor=factor)
    ray, scaled = Ray(scene), edits.scale_weights(scene, factor).result
    costs = ray.penalties(scene.objective, np.array([1, factor]))
    said = str(headlines.doubling(scene, [scene.result.data_loss, ray.data_loss(factor)], costs))
    assert ("zero data loss" in said) == (scene.result.data_loss == scaled.data_loss == 0)
    assert ("tells them apart" in said) == ("zero data loss" in said and scaled.penalty != scene.result.penalty)
