"""Scenes on a data set: how they start out, and what becomes of them when the data is prepared another way."""

from dataclasses import replace

import numpy as np

from losslab.core.data.dataset import Dataset, Progress, Source, unwatched
from losslab.core.data.pipeline import Pipeline, Prepared, prepare, usual_preprocessing
from losslab.core.data.reading import read
from losslab.core.data.splits import Split
from losslab.core.fast.network import linear
from losslab.core.scene import edits
from losslab.core.scene.kinds import LINEAR, READY
from losslab.core.scene.layers import rows_in_hand, started, with_model_like, with_ready
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.optimizer_settings import OptimizerSettings
from losslab.core.scene.scene import Scene, View, Views, Weight
from losslab.core.scene.tuning import tuned, usual_lambda

USUAL_OPTIMIZER = OptimizerSettings("momentum", batch=LINEAR.usual_batch, decay=True, automatic=True)

# The SVM run of the course's first assignment.
ASSIGNMENT_PIPELINE = Pipeline(Split(in_order=True), "pixels", "centre")
ASSIGNMENT_OBJECTIVE = ObjectiveSettings("svm", penalty="l2", lambda_=2.5e4)
ASSIGNMENT_OPTIMIZER = OptimizerSettings("sgd", 1e-7, batch=200, iterations=1500, replacement=True, spread=1e-3)


def scene_on(data: Prepared, objective: ObjectiveSettings, optimizer: OptimizerSettings, seed: int = 0) -> Scene:
    """Return an untrained scene on this data."""
    classes, features = data.dataset.classes, data.raw.shape[1]
    examples = data.examples(rows_in_hand(data, LINEAR))
    column = int(examples.x.var(axis=0).argmax()) if data.pipeline.preprocessing == "rescale" else 0
    view = View(weight=Weight(0, column), second_weight=Weight(1, column))  # a corner pixel may never change
    model = linear(np.zeros((len(classes), features)))
    scene = Scene(
        classes, examples, model, objective, optimizer, seed, data.dataset.title, views=Views(view), data=data
    )
    return started(tuned(scene))


def first_scene(dataset: Dataset, progress: Progress = unwatched) -> Scene:
    """Return the scene that a bare data set opens as."""
    pipeline = Pipeline(preprocessing=usual_preprocessing(dataset, "pixels"))
    data = prepare(dataset, pipeline, progress)
    return scene_on(data, ObjectiveSettings("softmax", penalty="l2", lambda_=usual_lambda(data)), USUAL_OPTIMIZER)


def with_pipeline(scene: Scene, pipeline: Pipeline, progress: Progress = unwatched) -> Scene:
    """Prepare the scene's data another way. The old weights mean nothing there, so training starts over."""
    assert scene.data
    if pipeline == scene.data.pipeline:
        return scene
    data, objective = prepare(scene.data.dataset, pipeline, progress), scene.objective
    # A lambda or a first W chosen for raw pixels would be thousands of times off for scaled features.
    unscaled = scene.data.pipeline.preprocessing in ("centre", "none")
    if unscaled or objective.lambda_ == usual_lambda(scene.data, scene.kind):
        objective = replace(objective, lambda_=usual_lambda(data))
    fresh = scene_on(data, objective, replace(scene.optimizer, automatic=True, spread=0), scene.seed)
    fresh = replace(fresh, classes=scene.classes, title=scene.title, views=replace(scene.views, shared=fresh.view))
    fresh = with_model_like(fresh, scene)
    assert scene.examples.rows is not None
    return with_example(fresh, int(scene.examples.rows[scene.view.example]))


def with_source(scene: Scene, source: Source) -> Scene:
    """Generate the scene's data again, with other noise or another seed. The weights stay."""
    assert scene.data
    if source == scene.data.dataset.source:  # a run makes a dragged edit again at every step
        return scene
    data = prepare(read(source), scene.data.pipeline)
    examples = data.examples(rows_in_hand(data, scene.kind))
    data = data.withholding() if scene.data.withheld else data
    return tuned(replace(scene, data=data).with_examples(examples))


def with_features(scene: Scene, features: str, progress: Progress = unwatched) -> Scene:
    assert scene.data
    features = Pipeline(features=features).features  # in its usual spelling
    if features == scene.data.pipeline.features:
        return scene
    pipeline = Pipeline(scene.data.pipeline.split, features, usual_preprocessing(scene.data.dataset, features))
    return with_pipeline(scene, pipeline, progress)


def assignment(dataset: Dataset, seed: int = 0, progress: Progress = unwatched) -> Scene:
    return scene_on(prepare(dataset, ASSIGNMENT_PIPELINE, progress), ASSIGNMENT_OBJECTIVE, ASSIGNMENT_OPTIMIZER, seed)


def with_ready_recipe(scene: Scene, name: str) -> Scene:
    """Choose a ready model with the λ and the steps that suit it, since another model's may teach it nothing."""
    if not scene.data or name == scene.kind.name:
        return with_ready(scene, name)
    objective = replace(scene.objective, lambda_=usual_lambda(scene.data, READY[name]))
    optimizer = replace(scene.optimizer, automatic=True, spread=0)
    return with_ready(replace(scene, objective=objective, optimizer=optimizer), name)


def with_example(scene: Scene, row: int) -> Scene:
    """Select any row of the data set. If it is not among the scene's examples, it takes the place of one."""
    assert scene.data and scene.examples.rows is not None
    rows = scene.examples.rows
    if row not in rows:
        rows = rows.copy()
        rows[max(set(range(len(rows))) - set(scene.view.examples), default=0)] = row
        scene = scene.with_examples(scene.data.examples(rows))
    return edits.select_example(scene, int(np.argmax(rows == row)))
