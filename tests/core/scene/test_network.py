import json
from dataclasses import replace
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from losslab.core.analysis.landscape.plane import Direction, Plane
from losslab.core.analysis.landscape.whole import as_pair, from_pair, model_heights
from losslab.core.analysis.optimizers.line_search import line_search
from losslab.core.base.messages import Refusal
from losslab.core.io import presets, scenefile
from losslab.core.io.opening import open_scene
from losslab.core.io.weightfile import save_weights
from losslab.core.ml.layers import BatchNorm, Dropout
from losslab.core.scene import edits, layers, reshape
from losslab.core.scene.objective import LOSSES
from losslab.core.scene.transforms import Transform
from losslab.core.training import fit, metrics
from losslab.core.training.descent import advance, back, descend
from losslab.core.training.sweep import sweep


def network(loss="softmax", **switches):
    scene = layers.with_hidden(edits.set_objective(presets.preset("nine-points"), loss=loss), 6)
    scene = layers.set_hidden(scene, **switches)
    return scene.with_model(scene.model.from_flat(np.random.default_rng(0).normal(size=scene.model.size)))


def trained(scene, steps=30):
    return scene.at(list(islice(descend(scene), steps))[-1], ())


SWITCHES = [{"dropout": dropout, "batch_norm": norm} for dropout in (0, 0.3) for norm in (False, True)]


@pytest.mark.parametrize("switches", SWITCHES)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("count", [1, 9])
def test_the_gradient_equals_finite_differences(loss, switches, count):
    scene = network(loss, **switches)
    batch, weights = scene.network_input.take(np.arange(count)), scene.model

    def step(model):
        return scene.objective.evaluate(model, batch, batch.y, np.random.default_rng(0))

    def total(numbers):
        return step(weights.from_flat(numbers)).total

    numerical = [(total(weights.flat() + h) - total(weights.flat() - h)) / 2e-6 for h in 1e-6 * np.eye(weights.size)]
    analytic = weights.flat(step(weights).gradients)
    assert analytic == pytest.approx(numerical, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("switches", SWITCHES)
def test_evaluation_drops_nothing_and_treats_each_example_alone(switches):
    scene = trained(network(**switches))
    hidden, expected = SimpleNamespace(**scenefile.with_arrays(scene)["hidden"]), []
    for x in scene.raw_examples.x:
        z = hidden.W @ x
        z = hidden.gain * (z - hidden.mean) / np.sqrt(hidden.variance + 1e-5) if hidden.batch_norm else z
        expected.append(scene.W @ np.maximum(z + hidden.b, 0) + scene.b)
    for scores in (
        scene.result.scores,
        scene.scores_at(scene.raw_examples.x),
        metrics.metrics_of(scene, "train").scores,
    ):
        assert np.allclose(scores, expected)
    assert scene.result.penalty == pytest.approx(0.1 * ((scene.W**2).sum() + (hidden.W**2).sum()))


def test_dropout_leaves_the_mean_value_as_it_is_at_evaluation():
    scene, rng = network(dropout=0.5), np.random.default_rng(0)
    values = np.array([scene.model.body.forward(scene.network_input, rng)[0] for _ in range(4000)])
    assert (values == 0)[:, scene.examples.x > 0].mean() == pytest.approx(0.5, abs=0.01)
    assert values.mean(axis=0) == pytest.approx(scene.examples.x, rel=0.07)


def test_the_running_statistics_settle_on_the_data_s():
    scene = trained(edits.set_optimizer(network(batch_norm=True), step_size=1e-9), 200)
    products, norm = scene.raw_examples.x @ scene.model.first.W.T, scene.model.find(BatchNorm)
    assert np.allclose([norm.running_mean, norm.running_variance], [products.mean(axis=0), products.var(axis=0)])


@pytest.mark.parametrize("norm", [False, True])
def test_switching_batch_normalization_leaves_the_scores_alone(norm):
    scene = trained(network(batch_norm=norm))
    assert np.allclose(layers.set_hidden(scene, batch_norm=not norm).result.scores, scene.result.scores)


@pytest.mark.parametrize("method", ["adam", "local"])
def test_a_resumed_run_equals_an_unbroken_one(method):
    scene = edits.set_optimizer(network(dropout=0.3, batch_norm=True), method=method, batch=4)
    assert np.array_equal(trained(trained(scene, 7), 8).result.scores, trained(scene, 15).result.scores)


def test_the_workbench_edits_the_last_layer():
    scene = edits.set_score(network(), 0, 1, 5.0)
    assert scene.scores_at(scene.raw_examples.x)[0, 1] == pytest.approx(5)
    assert scene.examples.features[:2] == ("h₀", "h₁")
    moved = reshape.add_point(edits.set_feature(scene, 0, 0, 3.0), np.array([1.0, 2.0]), 2)
    assert np.allclose(moved.result.scores, moved.scores_at(moved.raw_examples.x)) and moved.raw_examples.x.shape == (
        10,
        2,
    )
    with pytest.raises(Refusal, match="hidden layer"):
        reshape.add_feature(scene)


def test_transforms_and_networks_solve_what_a_line_cannot():
    rings = open_scene("rings")
    assert metrics.metrics_of(fit.fit(rings).scene, "test").accuracy < 0.7
    assert metrics.metrics_of(fit.fit(layers.with_hidden(rings, 16)).scene, "test").accuracy > 0.9
    own = edits.set_optimizer(reshape.detached(rings), iterations=300, step_size=0.3)
    for transform in (Transform("polar"), Transform("polynomial", 2)):
        assert metrics.metrics_of(fit.fit(layers.with_transform(own, transform)).scene, "train").accuracy > 0.9


def test_polynomial_terms():
    scene = layers.with_transform(
        scenefile.from_document({"x": [[2, 3]], "y": [0], "W": [[0, 0]] * 2}), Transform("polynomial")
    )
    assert dict(zip(scene.examples.features, scene.examples.x[0], strict=True)) == {
        "x₀": 2,
        "x₁": 3,
        "x₀²": 4,
        "x₀·x₁": 6,
        "x₁²": 9,
    }


@pytest.mark.parametrize("source", ["nine-points", "wine"])
def test_a_network_reopens_and_exports_with_the_same_scores(source, tmp_path):
    scene = open_scene(source)
    scene = scene if scene.data else layers.with_transform(scene, Transform("polynomial", 3))
    scene = trained(layers.set_hidden(layers.with_hidden(scene, 5), dropout=0.2, batch_norm=True))
    scenefile.save(scene, tmp_path / "s.losslab")
    again = scenefile.load(tmp_path / "s.losslab")
    assert np.array_equal(again.result.scores, scene.result.scores)
    assert (again.model_kind, again.objective, again.optimizer) == (scene.model_kind, scene.objective, scene.optimizer)
    save_weights(scene, tmp_path / "w.npz")
    with np.load(tmp_path / "w.npz") as saved:
        values = np.maximum(scene.network_input.x @ saved["hidden_W"].T + saved["hidden_b"], 0)
        assert np.allclose(values @ saved["W"].T + saved["b"], scene.result.scores)


def test_a_hand_written_network_needs_only_its_size():
    text = '{"classes": ["a", "b"], "x": [[0, 1], [1, 0]], "y": [0, 1], "hidden": 4}'
    assert scenefile.from_document(json.loads(text)).W.shape == (2, 4)


def test_a_network_is_swept_one_cell_at_a_time():
    scene = layers.with_hidden(open_scene("iris"), 8)
    results = list(sweep(replace(scene, optimizer=replace(scene.optimizer, iterations=50)), (0.01, 0.1), (0.001,)))
    assert [len(result.ends) for result in results] == [1, 2]
    assert results[-1].accuracy[0, 1] == metrics.metrics_of(results[-1].scene(0, 1), "validation").accuracy


@pytest.mark.parametrize("switches", SWITCHES[:2])
def test_a_network_s_slice_equals_the_plain_definition_and_is_not_convex(switches):
    scene, rng = network("svm", **switches), np.random.default_rng(1)
    W, b = as_pair(scene.model)
    plane = Plane(W, b, *(Direction.of(rng.normal(size=scene.model.size), W.shape) for _ in range(2)))
    steps = np.linspace(-2, 2, 9)
    loss = model_heights(scene.objective, scene.network_input, scene.model, plane, steps, steps, True)
    plain = [[scene.with_model(from_pair(scene.model, *plane.at(a, c))).result.total for c in steps] for a in steps]
    assert loss == pytest.approx(np.array(plain), rel=1e-9)
    assert np.diff(loss, 2).min() < -0.01


def test_switching_dropout_keeps_the_run_and_back_keeps_the_switch():
    scene = network()
    scene = layers.set_hidden(advance(scene, next(descend(scene))), dropout=0.5)
    assert (back(scene).run.steps, back(scene).model.find(Dropout).p) == (0, 0.5)


def test_a_small_step_in_the_table_lowers_the_loss_whatever_the_switches():
    scene = trained(network(dropout=0.5, batch_norm=True))
    result = line_search(scene)
    assert dict(result.table)[-4] < result.before == pytest.approx(scene.result.total)
