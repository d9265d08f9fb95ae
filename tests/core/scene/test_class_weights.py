"""Class weights: whole ones are as good as copies of the examples, wherever losses are averaged."""

from itertools import islice

import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import precision_recall_fscore_support
from sklearn.utils.class_weight import compute_class_weight

import losslab
from losslab.core.analysis.classifier.rivals import best_ignoring, best_model
from losslab.core.analysis.gradients.audit import audit
from losslab.core.analysis.gradients.buildup import build_up
from losslab.core.analysis.gradients.checker import Grade
from losslab.core.analysis.gradients.differences import secant
from losslab.core.analysis.landscape.plane import Direction, Plane
from losslab.core.analysis.landscape.whole import as_pair, model_heights
from losslab.core.analysis.optimizers.cloud import cloud
from losslab.core.analysis.optimizers.line_search import line_search
from losslab.core.analysis.optimizers.quick import quick_race
from losslab.core.analysis.optimizers.racers import entrant, racers_of
from losslab.core.analysis.regularization import geometry
from losslab.core.analysis.regularization.scaling import Ray
from losslab.core.analysis.report import settings_text
from losslab.core.base.messages import Refusal
from losslab.core.io.scenefile import from_document, to_document
from losslab.core.scene import edits, reshape
from losslab.core.scene.scene import Weight
from losslab.core.training import metrics, recall
from losslab.core.training.descent import descend
from losslab.core.training.fit import fit
from losslab.core.training.sweep import sweep

Y, WEIGHTS = np.array([0, 1, 2, 0, 0, 1]), [1, 3, 2]


def twins(rng, **keys):
    x, rows = rng.normal(size=(6, 2)) * [0.1, 3], np.arange(6).repeat(np.array(WEIGHTS)[Y])
    keys = {"W": rng.normal(size=(3, keys.get("hidden", 2))), "b": rng.normal(size=3), "lambda_": 0.1} | keys
    return oracle.scene_of(x=x, y=Y, class_weights=WEIGHTS, **keys), oracle.scene_of(x=x[rows], y=Y[rows], **keys)


def after_steps(scene, method):
    scene = edits.set_optimizer(scene, method=method, step_size=0.05)
    return [[step.loss, *step.model.flat()] for step in islice(descend(scene), 20)]


NUMBERS = {
    "result": lambda scene: [scene.result.total, *scene.result.dW.ravel(), *scene.result.db],
    "record": lambda scene: metrics.record(scene, scene.step).data_loss,
    "descent": lambda scene: after_steps(scene, "momentum"),
    "random search": lambda scene: after_steps(scene, "random"),
    "local search": lambda scene: after_steps(scene, "local"),
    "secant": lambda scene: secant(scene, Weight(1, 1)).after,
    "build-up": lambda scene: build_up(scene, Weight(1, 1)).data,
    "ray": lambda scene: [*Ray(scene).data_losses, Ray(scene).data_loss(0.123)],
    "plane": lambda scene: np.column_stack(geometry.Plane(scene, scene.objective).data_loss(np.eye(2))),
    "cloud": lambda scene: cloud(scene).true[0],
    "line-search": lambda scene: line_search(scene).after[:20],
}


@pytest.mark.parametrize("name", NUMBERS)
def test_weights_are_as_good_as_copies(name, loss, rng):
    weighted, copied = twins(rng, loss=loss)
    assert_allclose(NUMBERS[name](weighted), NUMBERS[name](copied), rtol=1e-8, atol=1e-12)


def test_a_networks_slice_and_its_gradient_check(loss, rng):
    scene = twins(rng, loss=loss, hidden=4)[0]
    W, b = as_pair(scene.model)
    plane = Plane(W, b, *(Direction(rng.normal(size=W.shape), rng.normal(size=b.shape)) for _ in range(2)))
    height = model_heights(scene.objective, scene.network_input, scene.model, plane, np.zeros(1), np.zeros(1), False)
    assert height[0, 0] == pytest.approx(float(oracle.mean(scene, oracle.losses(scene))))
    assert not audit(scene).data.count(Grade.SUSPECT, Grade.WRONG)


def test_the_quick_race_weighs_each_minibatch_as_descent_does(rng):
    scene = edits.set_optimizer(twins(rng, loss="softmax")[0], batch=2)
    for key, track in quick_race(scene).items():
        *_, last = islice(descend(entrant(scene, racers_of(scene)[key])), int(track.steps[-1]))
        assert_allclose(track.W[-1], last.model.W, rtol=1e-6, err_msg=key)


def test_a_sweep_trains_as_one_run_does():
    scene = edits.set_optimizer(edits.set_objective(losslab.load("iris"), class_weights=[1, 9, 2]), iterations=30)
    *_, grid = sweep(scene, (0.01,), (0.1,))
    assert_allclose(grid.ends[0, 0].model.W, fit(grid.settings(0, 0)).scene.W, atol=1e-5)


def test_ignoring_an_example_leaves_the_others_their_shares(rng):
    scene = twins(rng, loss="softmax")[0]
    best = best_ignoring(1, scene.objective, scene.examples, 3)
    moved = scene.with_head(best.W, best.b).result
    dscores = moved.dscores * (np.arange(6) != 1)[:, None]
    assert_allclose(dscores.T @ scene.examples.x + 0.2 * best.W, 0, atol=1e-6)
    assert not np.allclose(best.W, best_model(scene.objective, scene.examples, 3).W)


def test_balanced_weights_are_scikit_learns_and_follow_the_labels():
    scene = oracle.scene_of(x=np.eye(6), y=Y, W=np.ones((3, 6)), class_weights="balanced")
    for each in (scene, edits.set_label(scene, 0, 2), reshape.remove_class(scene, 1), reshape.add_example(scene)):
        y = each.examples.y
        assert_allclose(each.objective.weights, compute_class_weight("balanced", classes=np.unique(y), y=y))
        assert to_document(each)["class_weights"] == "balanced"
    assert edits.set_class_weight(scene, 0, 5).objective.class_weights == (5, 1, 2)


def test_on_a_data_set_they_come_from_the_training_split():
    scene = edits.set_objective(losslab.load("wine"), class_weights="balanced")
    y = scene.data.dataset.y[scene.data.parts.train]
    assert_allclose(scene.objective.L.class_weights, compute_class_weight("balanced", classes=np.arange(3), y=y))


def test_each_class_keeps_its_weight_through_edits_and_saving(rng):
    scene = reshape.remove_class(reshape.add_class(twins(rng)[0]), 1).checked()
    assert from_document(to_document(scene)).objective.weights == (1, 2, 1)
    assert "Class weights: 1, 2, 1." in settings_text(scene)


@pytest.mark.parametrize("weights", [[1, 2], [1, 2, 3, 4], [1, 0, 1], [1, -1, 1], [1, "2", 1], [], "even", 3, True])
def test_bad_weights_are_refused_by_name(weights):
    with pytest.raises(Refusal, match="class_weights"):
        oracle.scene_of(scores=[[1, 2, 3]], y=[2], class_weights=weights)


def test_the_table_to_print_is_of_the_test_split_and_only_when_it_is_needed(rng):
    iris = losslab.load("iris")
    title, _, *rows = metrics.class_lines(edits.set_objective(iris, class_weights="balanced"))
    assert "test" in title and sum(int(row.split()[1]) for row in rows) == len(iris.data.parts.test)
    assert metrics.class_lines(iris) == [] and "training" in metrics.class_lines(twins(rng)[1])[0]


def test_precision_and_recall_are_scikit_learns(rng):
    y, guesses = rng.choice([0, 0, 0, 1, 3], 50), rng.choice([0, 0, 1, 2], 50)
    precision, found, _, examples = precision_recall_fscore_support(y, guesses, zero_division=np.nan)
    counts = recall.confusion(y, guesses, 4)
    assert_allclose(np.array(recall.by_class(counts), float).T, [examples, precision, found])
    assert recall.class_table("abcd", counts)[4].split() == ["d", str(examples[3]), "–", "0.0%"]
    assert recall.is_unbalanced(y) and not recall.is_unbalanced(np.array([0, 0, 0, 2, 2]))


@pytest.mark.parametrize(
    ("keys", "recorded"),
    [
        ({"loss": "logistic"}, 5.672403360058316),
        ({"loss": "squared_error"}, 27.513333333333335),
        ({"smoothing": 0.1}, 2.7430991553630215),
        ({"loss": "softmax", "class_weights": [1, 9, 2]}, 1.2554579633958947),
    ],
)
def test_numbers_recorded_from_pytorch(keys, recorded):
    scene = oracle.scene_of(scores=[[3.2, 5.1, -1.7], [1.3, 4.9, 2.0], [2.2, 2.5, -3.1]], y=[0, 1, 2], **keys)
    assert scene.result.total == pytest.approx(recorded, rel=1e-12)
