"""Networks of two and three hidden layers."""

import numpy as np
import pytest

from losslab.core.analysis.gradients.audit import audit, beside_kink, name_of
from losslab.core.analysis.gradients.checker import Grade, Place
from losslab.core.analysis.landscape.plane import Direction, Plane
from losslab.core.analysis.landscape.whole import as_pair, from_pair, model_heights
from losslab.core.base.messages import Refusal
from losslab.core.io import presets, scenefile
from losslab.core.io.script import script
from losslab.core.io.weightfile import save_weights
from losslab.core.io.weightimport import import_weights
from losslab.core.scene import edits, layers

DEEP = pytest.mark.parametrize("widths", [(5, 3), (3, 6, 4)])
NORM = pytest.mark.parametrize("batch_norm", [False, True])


def network(widths, **switches):
    scene = edits.set_objective(presets.preset("nine-points"), loss="softmax", penalty="l2", lambda_=0.1)
    scene = layers.set_hidden(layers.with_hidden(scene, widths), **switches)
    return scene.with_model(scene.model.from_flat(np.random.default_rng(1).normal(size=scene.model.size)))


@DEEP
def test_the_layers_have_the_units_asked_for(widths):
    scene = network(widths, dropout=0.5, batch_norm=True)
    assert [W.shape for W in scene.model.weights] == list(zip((*widths, 3), (2, *widths), strict=True))
    assert str(scene.kind.title) == {2: "Three layers", 3: "Four layers"}[len(widths)]
    assert layers.switches_of(layers.with_hidden(scene, [4, 4]).model) == {"dropout": 0.5, "batch_norm": True}
    assert scene.model_kind != network(widths[::-1], dropout=0.5, batch_norm=True).model_kind


@DEEP
@NORM
def test_switching_batch_norm_keeps_the_scores(widths, batch_norm):
    scene = network(widths, batch_norm=batch_norm)
    assert layers.set_hidden(scene, batch_norm=not batch_norm).result.scores == pytest.approx(scene.result.scores)


@DEEP
@NORM
def test_the_gradient_check_passes_and_names_every_layer(widths, batch_norm):
    scene = network(widths, dropout=0.2, batch_norm=batch_norm)
    entries = audit(scene).data.entries
    assert all(abs(each.claimed - each.numerical) < 1e-5 for each in entries if each.grade != Grade.KINK)
    assert len({name_of(scene, each.place) for each in entries}) == len(entries)
    assert name_of(scene, Place(2 + batch_norm, (1, 2))) == "hidden2_W[h₁, h₂]"
    assert beside_kink(scene).model != scene.model


@pytest.mark.parametrize("widths", [(5, 3), (500, 500, 4)])  # the larger is saved as an archive
@NORM
def test_a_saved_scene_opens_with_the_same_numbers(widths, batch_norm, tmp_path):
    scene = network(widths, dropout=0.2, batch_norm=batch_norm)
    scenefile.save(scene, tmp_path / "deep.losslab")
    opened = scenefile.load(tmp_path / "deep.losslab")
    assert (tmp_path / "deep.losslab").read_bytes().startswith(b"PK") == (widths[0] > 100)
    assert opened.model_kind == scene.model_kind and np.array_equal(opened.model.flat(), scene.model.flat())
    assert np.array_equal(opened.result.scores, scene.result.scores)


@DEEP
def test_exported_weights_give_the_scores_and_come_back(widths, tmp_path):
    scene = network(widths, batch_norm=True)
    save_weights(scene, tmp_path / "w.npz")
    with np.load(tmp_path / "w.npz") as saved:
        x = scene.raw_examples.x
        for name in ("hidden", "hidden2", "hidden3")[: len(widths)]:
            x = np.maximum(0, x @ saved[f"{name}_W"].T + saved[f"{name}_b"])
        assert x @ saved["W"].T + saved["b"] == pytest.approx(scene.result.scores)
    imported, _ = import_weights(presets.preset("nine-points"), tmp_path / "w.npz")
    assert imported.model.widths == widths and imported.result.scores == pytest.approx(scene.result.scores)


@DEEP
@NORM
def test_copied_code_finds_the_same_loss_and_gradient(widths, batch_norm):
    scene, found = network(widths, batch_norm=batch_norm), {}
    exec(script(scene), found)
    expected = scene.objective.evaluate(scene.model, scene.network_input, scene.examples.y)
    assert found["loss"] == pytest.approx(expected.total) and found["dW1"] == pytest.approx(expected.gradients[0])


@DEEP
@NORM
def test_a_slice_equals_the_forward_pass(widths, batch_norm):
    scene, rng = network(widths, dropout=0.2, batch_norm=batch_norm), np.random.default_rng(0)
    W, b = as_pair(scene.model)
    plane = Plane(W, b, *(Direction(rng.normal(size=W.shape), rng.normal(size=1)) for _ in "ab"))
    across, up, batch = np.linspace(-1, 1, 3), np.linspace(0, 1, 4), scene.network_input
    expected = [[from_pair(scene.model, *plane.at(a, b)).total(scene.objective, batch) for b in up] for a in across]
    assert model_heights(scene.objective, batch, scene.model, plane, across, up, True) == pytest.approx(
        np.array(expected)
    )


@pytest.mark.parametrize(
    ("hidden", "cause"),
    [
        ([4, 4, 4, 4], "at most 3 hidden layers"),
        ([4, 0], "hidden.units"),
        ([4, [4]], "hidden.units"),
        ({"units": [4, 4], "b": [0, 0, 0, 0]}, "each of the 2 layers"),
        ({"units": [4, 4], "layers": [{}]}, "each of the 2 layers"),
        ({"layers": [{"W": [[1, 2]]}, {"W": [[1, 2]]}]}, r"hidden.layers\[1\].W"),
    ],
)
def test_a_wrong_entry_is_refused_with_its_cause(hidden, cause):
    with pytest.raises(Refusal, match=cause):
        scenefile.from_document({"x": [[1, 2]], "y": [0], "classes": ["a", "b"], "hidden": hidden})
