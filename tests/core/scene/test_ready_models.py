"""The residual and convolutional models: trained, saved, exported and refused."""

import tracemalloc
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.signal import correlate

import losslab
from losslab.core.analysis.gradients.audit import audit, beside_kink, name_of
from losslab.core.analysis.gradients.checker import Grade
from losslab.core.analysis.images.templates import first_filters
from losslab.core.analysis.landscape.plane import Direction, Plane
from losslab.core.analysis.landscape.whole import as_pair, from_pair, model_heights
from losslab.core.base.messages import Refusal
from losslab.core.data.splits import Split
from losslab.core.io import scenefile
from losslab.core.io.script import script
from losslab.core.io.weightfile import save_weights
from losslab.core.io.weightimport import import_weights
from losslab.core.ml.convolution import FractionalMaxPool
from losslab.core.scene import edits, layers, ready, recipes
from losslab.core.training import fit, metrics

MODELS = {
    "residual": {"model": "residual"},
    "skipping": {"model": "residual", "stochastic_depth": 0.2},
    "conv": {"model": "conv"},
    "fractional": {"model": "conv", "fractional_pooling": True},
}
EACH = pytest.mark.parametrize("name", MODELS)
fashion = cache(lambda: losslab.load("fashion-mnist"))


@cache
def trained(name):
    return losslab.train(fashion(), iterations=100, **MODELS[name])


def few(scene):
    return scene.with_examples(scene.data.examples(scene.examples.rows[:4]))


@EACH
def test_a_short_run_learns(name):
    scene = trained(name)
    assert {"model": scene.kind.name, **layers.switches_of(scene.model)}.items() >= MODELS[name].items()
    assert metrics.metrics_of(scene, "validation").accuracy > 0.6


@EACH
def test_a_saved_model_opens_with_the_same_numbers(name, tmp_path):
    scene = trained(name)
    scenefile.save(scene, tmp_path / "ready.losslab")
    opened = scenefile.load(tmp_path / "ready.losslab")
    assert (opened.model_kind, opened.optimizer) == (scene.model_kind, scene.optimizer)
    assert layers.switches_of(opened.model) == layers.switches_of(scene.model)
    assert np.array_equal(opened.model.flat(), scene.model.flat())
    assert opened.result.scores == pytest.approx(scene.result.scores, abs=1e-12)


def by_the_manual(saved, raw):
    """Score one example from an exported file, as docs/network.md describes."""
    x = (raw.ravel() - saved["mean"]) / saved["spread"]

    def dense(number, x):
        return saved[f"layer{number}_W"] @ x + saved[f"layer{number}_b"]

    if saved["model"] == "residual":
        x = np.maximum(0, dense(1, x))
        for number in (2, 4, 6, 8):
            x = x + (1 - saved["stochastic_depth"]) * dense(number + 1, np.maximum(0, dense(number, x)))
        return saved["W"] @ x + saved["b"]
    x = x.reshape(raw.shape)
    for number in (1, 2):
        maps = [correlate(x, W.reshape(3, 3, -1), "valid") for W in saved[f"layer{number}_W"]]
        x = np.concatenate(maps, axis=2) + saved[f"layer{number}_b"]
        starts = FractionalMaxPool().starts(len(x), None) if saved["fractional_pooling"] else range(0, len(x) - 1, 2)
        x = np.maximum(0, [[x[i : i + 2, j : j + 2].max(axis=(0, 1)) for j in starts] for i in starts])
    return saved["W"] @ np.maximum(0, dense(3, x.ravel())) + saved["b"]


@EACH
def test_exported_weights_give_the_scores_and_come_back(name, tmp_path):
    scene, marks = trained(name), metrics.metrics_of(trained(name), "validation")
    save_weights(scene, tmp_path / "w.npz")
    with np.load(tmp_path / "w.npz") as saved:
        for place in (0, 500, -1):
            raw = scene.data.dataset.x[marks.rows[place]]
            assert by_the_manual(saved, raw) == pytest.approx(marks.scores[place], abs=1e-3)
    imported, _ = import_weights(fashion(), tmp_path / "w.npz")
    assert metrics.metrics_of(imported, "validation").scores == pytest.approx(marks.scores, abs=1e-4)


def test_filters_are_not_imported_under_another_mean(tmp_path):
    save_weights(trained("conv"), tmp_path / "w.npz")
    other = recipes.with_pipeline(fashion(), replace(fashion().data.pipeline, split=Split(seed=5)))
    with pytest.raises(Refusal, match="another mean or spread"):
        import_weights(other, tmp_path / "w.npz")


@pytest.mark.parametrize("name", ["skipping", "fractional"])
def test_the_whole_gradient_passes_the_check(name):
    scene = few(trained(name))
    entries = audit(scene).data.entries
    assert all(each.grade <= Grade.KINK for each in entries)
    assert sum(each.grade <= Grade.ACCEPTABLE for each in entries) > 0.9 * len(entries)
    assert name_of(scene, entries[0].place).startswith("layer1_W[")
    assert audit(beside_kink(scene)).data.count(Grade.KINK)


@pytest.mark.parametrize("name", ["skipping", "conv"])
def test_a_slice_equals_the_forward_pass(name):
    scene, rng = few(trained(name)), np.random.default_rng(0)
    W, b = as_pair(scene.model)
    plane = Plane(W, b, *(Direction(rng.normal(size=W.shape), rng.normal(size=1)) for _ in "ab"))
    across, up, batch = np.array([-0.02, 0.03]), np.array([0, 0.01, 0.02]), scene.network_input
    expected = [[from_pair(scene.model, *plane.at(a, b)).total(scene.objective, batch) for b in up] for a in across]
    found = model_heights(scene.objective, batch, scene.model, plane, across, up, True)
    assert found == pytest.approx(np.array(expected))


def test_a_run_with_random_grids_resumes_where_it_stopped():
    start = layers.set_hidden(layers.with_ready(fashion(), "conv"), fractional_pooling=True)
    steps = [step for step, _ in zip(fit.planned(start), range(4), strict=False)]
    assert np.array_equal(next(fit.planned(start.at(steps[2], ()))).model.flat(), steps[3].model.flat())


def test_the_filters_outputs_are_of_the_selected_picture():
    scene = edits.select_example(trained("conv"), 3)
    filters = first_filters(scene)
    assert np.array_equal(filters.picture, scene.data.dataset.x[scene.examples.rows[3]])
    expected = correlate(filters.x, filters.weights[5], "valid")[..., 0] + scene.model.first.b[5]
    assert filters.outputs[5] == pytest.approx(expected)


def test_another_model_keeps_the_selected_example_and_gets_back_its_usual_settings():
    scene = edits.select_example(fashion(), 200)
    conv = layers.with_ready(scene, "conv")
    back = layers.with_hidden(conv, 0)
    assert len({each.examples.rows[each.view.example] for each in (scene, conv, back)}) == 1
    assert len(conv.examples) < len(back.examples) == len(scene.examples)
    assert (back.optimizer, back.objective) == (scene.optimizer, scene.objective)


@pytest.mark.parametrize(
    ("file", "options", "cause"),
    [
        ("iris", {"model": "conv"}, "not pictures"),
        ("nine-points", {"model": "conv"}, "not pictures"),
        ("digits", {"model": "conv"}, "8 × 8 pixels"),
        ("stripes", {"model": "conv", "features": "hog"}, "HOG or hue"),
        ("iris", {"model": "residual", "hidden": 4}, "not both"),
        ("iris", {"model": "residual", "dropout": 0.2}, "no dropout"),
        ("iris", {"model": "residual", "stochastic_depth": 1}, "stochastic_depth"),
        ("iris", {"model": "residual", "fractional_pooling": True}, "convolutional model"),
        ("iris", {"stochastic_depth": 0.2}, "only the residual model"),
        ("iris", {"hidden": "4,x"}, "hidden"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(file, options, cause):
    with pytest.raises(ValueError, match=cause):
        losslab.train(losslab.load(file), **options)


@pytest.mark.parametrize("hidden", ["6,5", [6, 5], (6, 5)])
def test_python_takes_the_hidden_layers_as_text_or_a_list(hidden):
    assert losslab.train(losslab.load("iris"), hidden=hidden, iterations=1).model.widths == (6, 5)


@EACH
def test_the_estimate_of_a_steps_memory_is_near_the_truth(name):
    scene = trained(name)
    model, batch = scene.model.astype(np.float32), scene.data.batch(scene.data.parts.train[:300])
    tracemalloc.start()
    scene.objective.evaluate(model, batch, batch.y, np.random.default_rng(0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0.6 < ready.step_bytes(model, 300) / peak < 2


def test_a_batch_too_large_for_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr(ready, "MOST_STEP_BYTES", 100_000_000)
    with pytest.raises(ValueError, match=r"A step on 9,000 examples needs about [\d,]+ MB .* limit is 100 MB"):
        losslab.train(fashion(), model="conv", batch=0)


def test_copy_as_code_names_the_model_that_it_cannot_write():
    with pytest.raises(Refusal, match="no code to copy for Residual"):
        script(trained("residual"))
