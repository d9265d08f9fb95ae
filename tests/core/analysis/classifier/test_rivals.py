from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from losslab.core.analysis.classifier.rivals import best_model, rival_objective
from losslab.core.fast.examples import Examples
from losslab.core.fast.network import linear
from losslab.core.io.opening import open_scene
from losslab.core.io.presets import preset
from losslab.core.scene.objective import ObjectiveSettings


def clouds(classes, count=90):
    rng, y = np.random.default_rng(0), np.arange(count) % classes
    return Examples(rng.normal(size=(classes, 2))[y] + rng.normal(size=(count, 2)) + 5, y, ("",) * count, ("u", "v"))


def test_softmax_agrees_with_scikit_learn():
    points = clouds(3)
    best = best_model(ObjectiveSettings("softmax", penalty="l2", lambda_=0.01), points, 3)
    theirs = LogisticRegression(C=1 / (2 * 0.01 * 90), tol=1e-12, max_iter=9999).fit(points.x, points.y)
    assert np.allclose(best.W, theirs.coef_, atol=1e-4)


def test_the_svm_agrees_with_libsvm():
    """With two classes the rows are -w/2 and w/2, so the penalty is lambda |w|^2 / 2."""
    points = clouds(2)
    best = best_model(ObjectiveSettings("svm", penalty="l2", lambda_=0.01), points, 2)
    theirs = SVC(kernel="linear", C=1 / (0.01 * 90), tol=1e-9).fit(points.x, points.y)
    assert best.converged
    assert np.allclose(best.W[1] - best.W[0], theirs.coef_[0], atol=1e-3)


@pytest.mark.parametrize(("loss", "total", "within"), [("svm", 0.661, 0.004), ("softmax", 0.876, 0.0005)])
def test_the_demo_ends_where_descent_does(loss, total, within):
    scene = preset("nine-points")
    objective = replace(scene.objective, loss=loss)
    best = best_model(objective, scene.raw_examples, 3)
    assert linear(best.W, best.b).total(objective, scene.raw_examples) == pytest.approx(total, abs=within)


def test_a_safe_point_moves_only_softmax():
    scene = preset("far-point")
    moved = replace(scene.raw_examples, x=np.vstack([[1.3, -2], scene.raw_examples.x[1:]]))
    shifts = []
    for loss in ("svm", "softmax"):
        objective = replace(scene.objective, loss=loss)
        before = best_model(objective, scene.raw_examples, 2)
        shifts.append(np.abs(best_model(objective, moved, 2).W - before.W).max())
    assert shifts[0] < 1e-6 < 0.05 < shifts[1]


@pytest.mark.parametrize("loss", ["svm", "softmax"])
@pytest.mark.parametrize("classes", [2, 3, 4])
def test_the_answer_does_not_depend_on_the_order_of_the_points(loss, classes):
    points, rng = clouds(classes, 12), np.random.default_rng(classes)
    for strength in [0.01, 1e9, *10 ** rng.uniform(-4, 9, 12)]:
        points = replace(points, x=points.x + 0.1 * rng.normal(size=points.x.shape))
        objective = ObjectiveSettings(loss, penalty="l2", lambda_=strength)
        one, other = (best_model(objective, each, classes) for each in (points, points.take(rng.permutation(12))))
        scores, others = (points.scores(each.W, each.b) for each in (one, other))
        assert one.converged
        assert np.abs(scores - others).max() < 1e-4 * np.abs(scores).max()


@pytest.mark.parametrize(("name", "norm"), [("svm-best-houses", 2.48920953e-5), ("svm-best-degree4", 3.19207709e-3)])
def test_large_features_get_the_hard_margin_svm(name, norm):
    """The norms are cvxpy's."""
    scene = open_scene(str(Path(__file__).parents[3] / "scenes" / f"{name}.losslab"))
    best = best_model(rival_objective(scene.objective, "svm"), scene.network_input, 3)
    assert np.linalg.norm(best.W) == pytest.approx(norm, rel=1e-6)
    assert np.array_equal(scene.network_input.scores(best.W, best.b).argmax(axis=1), scene.network_input.y)


@pytest.mark.parametrize("strength", [0.01, 0.3, 3, 100])
def test_of_equally_good_biases_it_takes_the_same_as_libsvm(strength):
    points = clouds(2, 12)
    best = best_model(ObjectiveSettings("svm", penalty="l2", lambda_=strength), points, 2)
    theirs = SVC(kernel="linear", C=1 / (strength * 12), tol=1e-9).fit(points.x, points.y)
    assert best.b[1] - best.b[0] == pytest.approx(theirs.intercept_[0], rel=2e-3)
