"""No held-out example may shape the model, and no example that shaped it may be counted as held out."""

import json

import numpy as np
import pytest

from losslab.core.data.dataset import Dataset, Source
from losslab.core.data.features import FEATURES
from losslab.core.data.pipeline import PREPROCESSING, Pipeline, prepare
from losslab.core.data.splits import Split, divide
from losslab.core.io import scenefile
from losslab.core.io.opening import open_scene
from losslab.core.io.reference import Search
from losslab.core.ml.features import hog
from losslab.core.scene import edits, layers, recipes
from losslab.core.training import fit, metrics


def trained(scene, steps=100):
    return metrics.with_end_records(scene, fit.fit(edits.set_optimizer(scene, iterations=steps)).scene)


def held_out(scene):
    return {*metrics.metrics_of(scene, "validation").rows.tolist(), *metrics.metrics_of(scene, "test").rows.tolist()}


def write_noise(path, count):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(101, 150)), rng.integers(2, size=101)
    np.savez(path, x=x[:count], y=y[:count])


@pytest.fixture
def saved(tmp_path):
    """Weights that have learned random labels by heart, and their file."""
    write_noise(tmp_path / "noise.npz", 100)
    scene = trained(open_scene(str(tmp_path / "noise.npz")))
    scenefile.save(scene, tmp_path / "noise.losslab")
    return scene, tmp_path / "noise.losslab"


def rewrite(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


@pytest.mark.parametrize("kind", [np.uint8, np.float32])
@pytest.mark.parametrize("features", FEATURES)
@pytest.mark.parametrize("preprocessing", PREPROCESSING)
def test_held_out_pictures_have_no_say_in_the_weights(rng, kind, features, preprocessing):
    x, y = rng.integers(0, 60, (40, 8, 8, 3)).astype(kind), np.arange(40) % 2

    def weights(x):
        data = prepare(Dataset("", Source(), "", x, y, ("a", "b")), Pipeline(Split(), features, preprocessing))
        scene = recipes.scene_on(data, recipes.ASSIGNMENT_OBJECTIVE, recipes.USUAL_OPTIMIZER)
        scene = layers.with_hidden(recipes.with_example(scene, int(data.parts.validation[0])), 4)
        return trained(layers.set_hidden(scene, batch_norm=True), 3).model.flat()

    others = np.concatenate(divide(Dataset("", Source(), "", x, y, ("a", "b")), Split())[1:])
    changed = x.copy()
    changed[others] = rng.integers(0, 256, changed[others].shape)
    assert np.array_equal(weights(changed), weights(x))


def test_a_file_with_one_more_row_keeps_the_weights_but_tests_nothing_until_they_start_over(saved):
    before, path = saved
    write_noise(path.with_suffix(".npz"), 101)
    scene = scenefile.load(path, Search(accept_changes=True))
    assert np.array_equal(scene.W, before.W)
    scenefile.save(trained(scene, 110), path)
    for each in (scene, scenefile.load(path)):
        assert not held_out(each) and "Start over" in str(metrics.caveats(each)[0])
        assert {record.validation_accuracy for record in each.run.history} == {None}
    fresh = layers.started(scenefile.load(path))
    assert len(held_out(fresh)) == 101 - len(fresh.data.parts.train) > 0 and not metrics.caveats(fresh)


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize("split", [{"seed": 1}, {"test": 0.5}, {"validation": 0.4}, {"in_order": True}])
def test_editing_the_split_never_tests_on_training_rows(saved, split, recorded):
    before, path = saved
    rewrite(path, lambda document: document["split"].update(split))
    if not recorded:
        rewrite(path, lambda document: document["data"].pop("trained_on"))
    assert not held_out(scenefile.load(path)) & set(before.data.parts.train.tolist())


@pytest.mark.parametrize("recorded", [True, False])
def test_the_same_data_elsewhere_keeps_its_split_whatever_was_looked_at(saved, tmp_path, recorded):
    scene, path = saved
    for row in scene.data.parts.validation:
        scene = recipes.with_example(scene, int(row))
    scenefile.save(scene, path)
    if not recorded:
        rewrite(path, lambda document: document["data"].pop("trained_on"))
    moved = path.with_suffix(".npz").rename(tmp_path / "moved.npz")
    assert held_out(scenefile.load(path, Search(moved_to=moved))) == held_out(scene) != set()


def test_untrained_weights_can_be_tested_on_changed_data(saved):
    scene, path = saved
    scenefile.save(layers.started(scene), path)
    write_noise(path.with_suffix(".npz"), 101)
    assert held_out(scenefile.load(path, Search(accept_changes=True)))


def test_more_generated_examples_are_another_split_and_noise_does_not_bring_it_back():
    document = json.loads(json.dumps(scenefile.to_document(trained(open_scene("blobs"), 5))))
    document["data"]["count"] = 330
    scene = scenefile.from_document(document)
    assert not held_out(scene) and not held_out(recipes.with_source(scene, Source(name="blobs", count=330, noise=0.2)))


def test_an_older_scene_keeps_the_brightness_that_its_weights_were_trained_with(rng, tmp_path):
    x, y, path = rng.integers(0, 100, (60, 8, 8, 1)).astype(np.uint8), np.arange(60) % 2, tmp_path / "old.losslab"
    x[50:, 0, 0] = 250
    np.savez(tmp_path / "dim.npz", x_train=x[:50], y_train=y[:50], x_test=x[50:], y_test=y[50:])
    path.write_text(json.dumps({"data": "dim.npz", "features": "hog", "rows": [0, 1]}))
    for _ in range(2):
        scene = scenefile.load(path)
        assert np.allclose(scene.data.raw, hog(x))
        scenefile.save(scene, path)
    assert recipes.with_features(open_scene(str(tmp_path / "dim.npz")), "hog").data.brightness == (0, 99)


def test_the_examples_in_hand_include_a_rare_class():
    y = np.append(np.arange(6000) % 2, 2)
    scene = recipes.first_scene(Dataset("", Source(), "", y[:, None] * 1.0, y, ("a", "b", "c"), ("x",)))
    assert sorted(np.bincount(scene.examples.y)) == [1, 499, 500]
