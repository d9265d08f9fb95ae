import json
import shutil
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.base import jsonfile
from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Dataset, Source
from losslab.core.data.pipeline import PREPROCESSING, Pipeline, prepare
from losslab.core.data.splits import Split, divide
from losslab.core.fast.network import linear
from losslab.core.io import scenefile
from losslab.core.io.opening import open_scene
from losslab.core.io.reference import DataLost, Search
from losslab.core.io.weightfile import save_weights
from losslab.core.scene import edits, layers, recipes, reshape
from losslab.core.scene.objective import LOSSES, PENALTIES, ObjectiveSettings
from losslab.core.scene.optimizer_settings import classifier_methods
from losslab.core.scene.scene import Weight
from losslab.core.training import fit, metrics
from losslab.core.training.descent import descend
from losslab.core.training.sweep import sweep


def dataset_of(x, y):
    names = tuple(f"f{i}" for i in range(x.shape[1])) if x.ndim == 2 else ()
    return Dataset("test", Source(), "", x, y, tuple(map(str, range(y.max() + 1))), names)


@pytest.fixture(scope="module")
def pictures():
    rng = np.random.default_rng(0)
    return dataset_of(rng.integers(0, 256, (700, 32, 32, 3), dtype=np.uint8), rng.integers(10, size=700))


def accuracy(scene):
    return metrics.metrics_of(fit.fit(scene).scene, "test").accuracy


def test_splits_are_disjoint_stratified_and_seeded():
    y = np.repeat([0, 1, 2, 3], [500, 300, 199, 1])
    dataset = dataset_of(np.zeros((1000, 1)), y)
    parts = divide(dataset, Split())
    assert sorted(np.concatenate(parts)) == list(range(1000))
    assert np.bincount(y[parts.test], minlength=4).tolist() == [100, 60, 40, 0]
    assert np.bincount(y[parts.validation]).tolist() == [60, 36, 24]
    assert np.array_equal(divide(dataset, Split()).test, parts.test)
    assert not np.array_equal(divide(dataset, Split(seed=1)).test, parts.test)


def test_the_split_of_a_saved_scene_never_changes():
    assert divide(dataset_of(np.zeros((20, 1)), np.arange(20) % 2), Split()).test.tolist() == [1, 8, 18, 19]


@pytest.mark.parametrize("preprocessing", PREPROCESSING)
def test_preprocessing_is_fitted_on_the_training_split_alone(pictures, preprocessing):
    data = prepare(pictures, Pipeline(preprocessing=preprocessing))
    train = pictures.x[data.parts.train].reshape(-1, 3072).astype(float)
    mean = 0 if preprocessing == "none" else train.mean(axis=0)
    spread = {"standardize": train.std(axis=0), "rescale": np.sqrt(train.var(axis=0).mean())}.get(preprocessing, 1)
    assert np.allclose(data.x(data.parts.test), (pictures.x[data.parts.test].reshape(-1, 3072) - mean) / spread)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("count", [1, 200, 600])
def test_quick_batches_equal_the_exact_examples(pictures, loss, count):
    data, rng = prepare(pictures, Pipeline()), np.random.default_rng(1)
    W, b, rows = 0.01 * rng.normal(size=(10, 3072)), rng.normal(size=10), rng.permutation(700)[:count]
    objective = ObjectiveSettings(loss, penalty="l2", lambda_=0.1)
    quick, exact = (
        objective.evaluate(linear(W, b), batch, batch.y) for batch in (data.batch(rows), data.examples(rows))
    )
    for name in ("scores", "dW", "db"):
        assert np.allclose(getattr(quick, name), getattr(exact, name), atol=2e-4)


@pytest.mark.parametrize(("name", "least"), [("fashion-mnist", 0.83), ("iris", 0.9), ("wine", 0.9), ("digits", 0.9)])
def test_the_defaults_learn_the_bundled_data(name, least):
    assert accuracy(open_scene(name)) >= least


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("method", ["sgd", "momentum", "adam"])
def test_the_defaults_follow_the_loss_and_the_method(loss, method):
    scene = edits.set_optimizer(edits.set_objective(open_scene("wine"), loss=loss), method=method)
    assert accuracy(scene) >= 0.9


@pytest.mark.parametrize("batch", [0, 1, 32])
def test_the_defaults_cope_with_wild_units(batch):
    rng = np.random.default_rng(2)
    y = rng.integers(2, size=200)
    x = np.column_stack([1e9 + 1e-3 * (6 * y + rng.normal(size=200)), 1e12 * rng.normal(size=200), np.full(200, 7.0)])
    scene = edits.set_optimizer(recipes.first_scene(dataset_of(x, y)), batch=batch)
    assert accuracy(edits.set_optimizer(scene, iterations=1000)) >= 0.95


def test_the_defaults_cope_with_a_hundred_classes():
    rng, y = np.random.default_rng(3), np.arange(3000) % 100
    assert (
        accuracy(recipes.first_scene(dataset_of(3 * rng.normal(size=(100, 8))[y] + rng.normal(size=(3000, 8)), y)))
        > 0.95
    )


def test_a_recipe_s_lambda_does_not_outlive_its_preprocessing():
    scene = recipes.assignment(open_scene("iris").data.dataset)
    assert len(set(scene.data.dataset.y[scene.data.parts.validation])) == 3
    assert recipes.with_pipeline(scene, Pipeline()).objective.lambda_ == 0.001


def test_a_step_size_set_by_hand_is_left_alone():
    scene = edits.set_optimizer(open_scene("iris"), step_size=0.123)
    assert edits.set_objective(scene, loss="svm").optimizer.step_size == 0.123


@pytest.mark.parametrize("method", classifier_methods())
def test_a_resumed_run_equals_an_unbroken_one(method):
    scene = edits.set_optimizer(open_scene("digits"), method=method)
    steps = list(islice(descend(scene), 15))
    resumed = list(islice(descend(scene.at(steps[7], ())), 7))
    assert np.array_equal(resumed[-1].model.W, steps[-1].model.W)


def test_the_assignment_starts_as_the_course_s_does(pictures):
    scene = recipes.assignment(pictures)
    assert scene.objective.cost(scene.W) == pytest.approx(2.5e4 * 30720 * 1e-6, rel=0.03)
    assert scene.data.parts.validation.min() > scene.data.parts.train.max()


def test_watching_records_the_same_run():
    scene = edits.set_optimizer(open_scene("digits"), iterations=300)
    *_, last = fit.watch(scene)
    assert np.array_equal(last.model.W, fit.fit(scene).scene.W)
    assert (last.history[0].step, last.history[-1].step) == (0, 300)
    assert last.history[0].data_loss == pytest.approx(np.log(10), abs=1e-3)


@pytest.mark.parametrize("penalty", [key for key in PENALTIES if key != "none"])
def test_each_cell_of_a_sweep_equals_a_run_of_its_own(penalty):
    scene = edits.set_optimizer(edits.choose_penalty(open_scene("digits"), penalty), iterations=40)
    *_, result = sweep(scene, (0.01, 0.1), (0.001, 0.01))
    for cell in np.ndindex(2, 2):
        adopted = result.scene(*cell)
        alone = fit.fit(layers.started(adopted)).scene
        assert np.allclose(adopted.W, alone.W, atol=1e-3)
        assert result.accuracy[cell] == metrics.metrics_of(adopted, "validation").accuracy


def test_a_sweep_marks_what_diverges_and_never_looks_at_the_test_split():
    scene = edits.set_optimizer(open_scene("iris"), method="sgd", decay=False, iterations=200)
    scene.data.table.raw[scene.data.parts.test] = np.nan
    *_, result = sweep(scene, (0.1, 30), (0.001, 0.1))
    assert np.isnan(result.accuracy).tolist() == [[False, False], [False, True]]


def test_hue_on_grey_pictures_is_refused():
    with pytest.raises(Refusal, match="grey"):
        recipes.with_features(open_scene("digits"), "hog+hue")


def test_a_data_set_s_examples_are_edited_only_as_a_copy():
    scene = open_scene("iris")
    for change in (reshape.add_example, reshape.add_class, lambda each: edits.set_label(each, 0, 1)):
        with pytest.raises(Refusal, match="data set"):
            change(scene)
        assert change(reshape.detached(scene)).data is None


@pytest.fixture
def saved(tmp_path, pictures):
    """A trained scene, in a folder beside its data."""
    (tmp_path / "course").mkdir()
    np.savez(tmp_path / "course" / "data.npz", x=pictures.x[:100], y=pictures.y[:100])
    scene = recipes.with_features(open_scene(str(tmp_path / "course" / "data.npz")), "hog+hue")
    scene = edits.set_optimizer(scene, iterations=20)
    scene = metrics.with_end_records(scene, fit.fit(scene).scene)
    scene = recipes.with_example(scene, int(scene.data.parts.validation[0]))
    scenefile.save(scene, tmp_path / "course" / "mine.losslab")
    return scene, tmp_path / "course" / "mine.losslab"


def test_a_trained_scene_reopens_with_identical_numbers_wherever_its_folder_goes(saved, tmp_path):
    scene, path = saved
    assert json.loads(path.read_text())["data"]["path"] == "data.npz"
    again = scenefile.load(shutil.move(path.parent, tmp_path / "elsewhere") / path.name)
    assert np.array_equal(again.W, scene.W) and np.array_equal(again.result.scores, scene.result.scores)
    assert (again.run.history, again.optimizer, again.view, again.run.steps) == (
        scene.run.history,
        scene.optimizer,
        scene.view,
        20,
    )


def test_moved_or_changed_data_is_named_and_the_scene_kept(saved, tmp_path, pictures):
    scene, path = saved
    moved = (path.parent / "data.npz").rename(tmp_path / "moved.npz")
    with pytest.raises(DataLost, match=r"mine\.losslab.*no longer at.*data\.npz"):
        scenefile.load(path)
    assert np.array_equal(scenefile.load(path, Search(moved_to=moved)).W, scene.W)

    np.savez(tmp_path / "other.npz", x=pictures.x[100:200], y=pictures.y[:100])
    search = Search(moved_to=tmp_path / "other.npz")
    with pytest.raises(DataLost, match="not the data"):
        scenefile.load(path, search)
    assert np.array_equal(scenefile.load(path, replace(search, accept_changes=True)).W, scene.W)


def test_weights_are_never_given_to_other_classes_or_written_over_the_data(saved, pictures):
    scene, path = saved
    with pytest.raises(Refusal, match="data set itself"):
        save_weights(scene, path.parent / "data.npz")
    np.savez(path.parent / "data.npz", x=pictures.x[100:200], y=pictures.y[:100], classes=list("abcdefghij"))
    with pytest.raises(Refusal, match="classes or features have changed"):
        scenefile.load(path, Search(accept_changes=True))


def test_a_hand_written_scene_can_name_its_data():
    scene = scenefile.from_document({"data": {"name": "rings", "noise": 0.05}, "optimizer": {"step_size": 0.5}})
    assert (scene.optimizer.step_size, scene.optimizer.automatic, scene.objective.loss) == (0.5, False, "svm")
    assert np.array_equal(
        scenefile.from_document(json.loads(jsonfile.layout(scenefile.to_document(scene)))).examples.x, scene.examples.x
    )


def test_exported_weights_reproduce_the_scores(tmp_path):
    scene = fit.fit(open_scene("wine")).scene
    save_weights(scene, tmp_path / "w.npz")
    with np.load(tmp_path / "w.npz") as saved:
        raw = scene.data.dataset.x[scene.examples.rows]
        assert np.allclose((raw - saved["mean"]) / saved["spread"] @ saved["W"].T + saved["b"], scene.result.scores)


def test_pictures_open_on_a_pixel_that_varies_and_a_constant_one_is_best_at_exactly_zero():
    scene = open_scene("digits")
    assert scene.rates(scene.view.weight).std() > 1
    assert Bowl(scene, Weight(0, 0), scene.objective.L).lowest.start == 0
