"""Slices through all of a network's weights, against a forward pass written out here."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from losslab.cli import main
from losslab.core.analysis.landscape.directions import cut_through, fitting_spans, place_on
from losslab.core.analysis.landscape.loss_slice import LossSlice
from losslab.core.analysis.landscape.plane import flat
from losslab.core.analysis.landscape.sample import sample, scores_in_hand, scores_of
from losslab.core.fast.grid_sums import Affine, ramp_sum
from losslab.core.io import scenefile
from losslab.core.io.layerfile import layer_entries
from losslab.core.io.opening import open_scene
from losslab.core.io.presets import preset
from losslab.core.scene import edits, layers
from losslab.core.scene.views.landscape import DIRECTIONS
from losslab.core.training import descent


def network(steps=0, seed=0, **switches):
    scene = edits.set_seed(edits.set_objective(preset("nine-points"), loss="softmax"), seed)
    scene = layers.set_hidden(layers.with_hidden(scene, 16), **switches)
    for _ in range(steps):
        scene = descent.advance(scene, next(descent.descend(scene)))
    return scene


def softmax_loss(scores, y):
    return np.mean([np.logaddexp.reduce(row) - row[label] for row, label in zip(scores, y, strict=True)])


def total(scene, weights):
    hidden = SimpleNamespace(**layer_entries(weights)["hidden"])
    inputs = scene.raw_examples.x @ hidden.W.T
    if hidden.batch_norm:
        inputs = hidden.gain * (inputs - hidden.mean) / np.sqrt(hidden.variance + 1e-5)
    scores = np.maximum(inputs + hidden.b, 0) @ weights.W.T + weights.b
    return softmax_loss(scores, scene.raw_examples.y) + scene.objective.lambda_ * (
        (weights.W**2).sum() + (hidden.W**2).sum()
    )


def sliced(scene, points, with_penalty=True):
    cut = cut_through(scene)
    scores = scores_in_hand(scene, cut.plane)
    loss_slice = LossSlice(cut.penalized, scores, 9, scene.objective, with_penalty, fitting_spans(cut, scores, 1))
    return cut, loss_slice.maps(points)[1]


@pytest.mark.parametrize("batch_norm", [False, True])
@pytest.mark.parametrize("directions", DIRECTIONS)
def test_every_kind_of_slice_equals_the_forward_pass(directions, batch_norm):
    scene = edits.set_view(network(5, dropout=0.25, batch_norm=batch_norm), "landscape", directions=directions)
    cut, surface = sliced(scene, 5)
    expected = [[total(scene, cut.weights_at(a, b)) for a in surface.across] for b in surface.up]
    assert cut.kind == directions
    np.testing.assert_allclose(surface.loss, expected, rtol=1e-9)
    assert place_on(cut.plane, edits.set_model(scene, cut.weights_at(1, 2))) == pytest.approx((1, 2))


@pytest.mark.parametrize("batch_norm", [False, True])
def test_the_gradient_direction_is_the_steepest_on_the_surface_shown(batch_norm):
    scene = edits.set_view(
        network(5, dropout=0.25, batch_norm=batch_norm), "landscape", directions="gradient", with_penalty=True
    )
    first, here = cut_through(scene).plane.first, scene.model.flat()
    sides = [
        [total(scene, scene.model.from_flat(here + h)) for h in (step, -step)] for step in 1e-6 * np.eye(len(here))
    ]
    downhill = np.diff(sides).ravel()
    np.testing.assert_allclose(flat(first.W, first.b), downhill / np.linalg.norm(downhill), atol=1e-6)


@pytest.mark.parametrize("steps", [0, 200])
@pytest.mark.parametrize("seed", range(5))
def test_the_default_slice_rises_well_above_a_chord(seed, steps):
    loss = sliced(network(steps, seed), 21, with_penalty=False)[1].loss
    edges = (loss[0], loss[-1], loss[:, 0], loss[:, -1])
    above = max((edge[k:-k] - (edge[: -2 * k] + edge[2 * k :]) / 2).max() for edge in edges for k in range(1, 11))
    assert above > 0.05 * np.ptp(loss)


def test_a_large_sample_goes_through_the_hidden_layer():
    scene = layers.with_hidden(open_scene("fashion-mnist"), 20)
    scene = scene.with_head(np.random.default_rng(0).standard_normal(scene.W.shape), scene.b)
    (x, y), scores = sample(scene, 900), scores_of(scene, cut_through(scene).plane, 900)
    found = scores.at_points(scene.objective.L, np.zeros(1), np.zeros(1))
    assert found == pytest.approx(softmax_loss(x @ scene.W.T + scene.b, y))


def test_the_verb_slices_the_last_layer_and_says_so(tmp_path, capsys):
    scene = network(5, batch_norm=True)
    scenefile.save(scene, tmp_path / "net.losslab")
    main(["slice", str(tmp_path / "net.losslab"), "--out", str(tmp_path / "s.npz"), "--grid", "3", "--json"])
    assert json.loads(capsys.readouterr().out)["last_layer_only"]
    with np.load(tmp_path / "s.npz") as saved:
        scores = saved["x"] @ (saved["W"] + saved["a"][0] * saved["W1"] + saved["b"][2] * saved["W2"]).T + saved["bias"]
        assert saved["loss"][0, 2] == pytest.approx(softmax_loss(scores, saved["y"]), rel=1e-9)
        assert saved["loss"][1, 1] == pytest.approx(scene.result.data_loss)


@pytest.mark.parametrize("moving", [0.8, 1])
@pytest.mark.parametrize("spans", [(-3, 3, -3, 3), (1, 2, -9, -4), (-1e100, 1e100, -1e-3, 5), (-0.1, 0.1, -0.1, 0.1)])
def test_thousands_of_ramps_add_up_as_they_do_one_by_one(spans, moving):
    rng = np.random.default_rng(0)
    start, first, second = rng.standard_normal((3, 12_000)) * (rng.random((3, 12_000)) < moving)
    a, b = np.linspace(*spans[:2], 31), np.linspace(*spans[2:], 40)
    expected = [[np.maximum(0, start + across * first + up * second).sum() for up in b] for across in a]
    np.testing.assert_allclose(ramp_sum(Affine(start, first, second), 1, a, b, lambda: None), expected, rtol=1e-11)
