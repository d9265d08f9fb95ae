"""Training on a data set: starting out, watching the progress, and judging the result."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from losslab.core import edits
from losslab.core.arrays import Floats, Ints
from losslab.core.data.dataset import Dataset, Progress, Source, unwatched
from losslab.core.data.reading import read
from losslab.core.descent import Diverged, descend
from losslab.core.layers import set_hidden, started, with_hidden
from losslab.core.losses import Loss
from losslab.core.objective import Objective
from losslab.core.optimizers import Optimizer
from losslab.core.pipeline import Pipeline, Prepared, prepare, usual_preprocessing
from losslab.core.scene import PAGE_VIEWS, Record, Scene, Step, View, Weight
from losslab.core.splits import Split
from losslab.core.tuning import tuned, usual_lambda

USUAL_OPTIMIZER = Optimizer("momentum", batch=200, decay=True, automatic=True)

# The SVM run of the course's first assignment.
ASSIGNMENT_PIPELINE = Pipeline(Split(in_order=True), "pixels", "centre")
ASSIGNMENT_OBJECTIVE = Objective("svm", penalty="l2", lambda_=2.5e4)
ASSIGNMENT_OPTIMIZER = Optimizer("sgd", 1e-7, batch=200, iterations=1500, replacement=True, spread=1e-3)

HAND_NUMBERS = 310_000  # in the examples that the Workbench gets: 100 of CIFAR-10's
MOST_RECORDS = 400


def scene_on(data: Prepared, objective: Objective, optimizer: Optimizer, seed: int = 0) -> Scene:
    """Return an untrained scene on this data."""
    classes, features = data.dataset.classes, data.raw.shape[1]
    rows = data.sample(data.parts.train, min(max(HAND_NUMBERS // features, 10), 1000))
    W, b = np.zeros((len(classes), features)), np.zeros(len(classes))
    examples = data.examples(rows)
    column = int(examples.x.var(axis=0).argmax()) if data.pipeline.preprocessing == "rescale" else 0
    view = View(weight=Weight(0, column), second_weight=Weight(1, column))  # a corner pixel may never change
    scene = Scene(classes, examples, W, b, objective, optimizer, seed, view, data.dataset.title, data=data)
    return started(tuned(scene))


def first_scene(dataset: Dataset, progress: Progress = unwatched) -> Scene:
    """Return the scene that a bare data set opens as."""
    pipeline = Pipeline(preprocessing=usual_preprocessing(dataset, "pixels"))
    data = prepare(dataset, pipeline, progress)
    return scene_on(data, Objective("softmax", penalty="l2", lambda_=usual_lambda(data)), USUAL_OPTIMIZER)


def with_pipeline(scene: Scene, pipeline: Pipeline, progress: Progress = unwatched) -> Scene:
    """Prepare the scene's data another way. The old weights mean nothing there, so training starts over."""
    assert scene.data
    if pipeline == scene.data.pipeline:
        return scene
    data, objective = prepare(scene.data.dataset, pipeline, progress), scene.objective
    # A lambda or a first W chosen for raw pixels would be thousands of times off for scaled features.
    if objective.lambda_ == usual_lambda(scene.data, bool(scene.hidden)) or scene.data.pipeline.preprocessing in (
        "centre",
        "none",
    ):
        objective = replace(objective, lambda_=usual_lambda(data))
    fresh = scene_on(data, objective, replace(scene.optimizer, automatic=True, spread=0), scene.seed)
    fresh = replace(fresh, **{name: getattr(scene, name) for name in ("classes", "title", *PAGE_VIEWS)})
    if hidden := scene.hidden:
        fresh = set_hidden(with_hidden(fresh, len(hidden.W)), dropout=hidden.dropout, batch_norm=hidden.batch_norm)
    assert scene.examples.rows is not None
    return with_example(fresh, int(scene.examples.rows[scene.view.example]))


def with_source(scene: Scene, source: Source) -> Scene:
    """Generate the scene's data again, with other noise or another seed. The weights stay."""
    assert scene.data
    data = prepare(read(source), scene.data.pipeline)
    fresh = scene_on(data, scene.objective, scene.optimizer, scene.seed)
    return tuned(replace(scene, data=data).with_examples(fresh.examples))


def with_features(scene: Scene, features: str, progress: Progress = unwatched) -> Scene:
    assert scene.data
    if features == scene.data.pipeline.features:
        return scene
    pipeline = Pipeline(scene.data.pipeline.split, features, usual_preprocessing(scene.data.dataset, features))
    return with_pipeline(scene, pipeline, progress)


def assignment(dataset: Dataset, seed: int = 0, progress: Progress = unwatched) -> Scene:
    return scene_on(prepare(dataset, ASSIGNMENT_PIPELINE, progress), ASSIGNMENT_OBJECTIVE, ASSIGNMENT_OPTIMIZER, seed)


def with_example(scene: Scene, row: int) -> Scene:
    """Select any row of the data set. If it is not among the scene's examples, it takes the place of one."""
    assert scene.data and scene.examples.rows is not None
    rows = scene.examples.rows
    if row not in rows:
        rows = rows.copy()
        rows[max(set(range(len(rows))) - set(scene.view.examples), default=0)] = row
        scene = scene.with_examples(scene.data.examples(rows))
    return edits.select_example(scene, int(np.argmax(rows == row)))


@dataclass(frozen=True, eq=False)
class Marks:
    """How some weights do on some examples."""

    rows: Ints
    y: Ints
    scores: Floats

    @property
    def guesses(self) -> Ints:
        return np.asarray(self.scores.argmax(axis=1))

    @property
    def accuracy(self) -> float | None:
        return float(np.mean(self.guesses == self.y)) if len(self.y) else None

    def losses(self, loss: Loss) -> Floats:
        return loss(self.scores.astype(float), self.y)

    def confusion(self) -> Ints:
        """Return how many examples of each class (rows) were taken for each class (columns)."""
        classes = self.scores.shape[1]
        return np.bincount(self.y * classes + self.guesses, minlength=classes**2).reshape(classes, classes)

    def hardest_first(self, losses: Floats) -> Ints:
        """Order by loss. Where a hinge loss ties at zero, the longer lead is the easier."""
        right = np.arange(len(self.y)), self.y
        rivals = self.scores.copy()
        rivals[right] = -np.inf
        return np.lexsort((self.scores[right] - rivals.max(axis=1), -losses))


def mark(scene: Scene, part: str, watched: bool = False, step: Step | None = None) -> Marks:
    """Score one split: "train", "validation" or "test". A scene with no data set has only its own examples."""
    step = step or scene.step
    if scene.data is None:
        examples = scene.fed.take(np.arange(len(scene.examples) if part == "train" else 0))
        return Marks(np.arange(len(examples)), examples.y, step.weights.scores(examples))
    rows = getattr(scene.data.watched if watched else scene.data.parts, part)
    batch = scene.data.batch(rows)
    return Marks(rows, batch.y, step.weights.scores(batch))


def record(scene: Scene, step: Step, watched: bool = True) -> Record:
    return record_of(scene.objective, step, *(mark(scene, part, watched, step) for part in ("train", "validation")))


def record_of(objective: Objective, step: Step, train: Marks, validation: Marks | None = None) -> Record:
    data_loss, accuracy = float(train.losses(objective.L).mean()), validation.accuracy if validation else None
    return Record(step.count, data_loss, step.weights.cost(objective), train.accuracy or 0.0, accuracy)


def with_end_records(start: Scene, trained: Scene) -> Scene:
    """Give a scene that was trained unwatched the first and last points of its learning curves."""
    return replace(trained, history=(*(start.history or [record(start, start.step)]), record(trained, trained.step)))


def loss_at_zero(scene: Scene) -> float:
    """Return the data loss when every score is zero: C - 1 for the SVM, ln C for softmax."""
    return float(scene.objective.L(np.zeros((1, len(scene.classes))), np.zeros(1, int))[0])


def steps_left(scene: Scene) -> int | None:
    """Return how many steps remain of the planned run, or None if it has no end or is already past it."""
    left = scene.optimizer.iterations - scene.steps
    return left if left > 0 else None


def watch(scene: Scene, patience: float = 0.1) -> Iterator[Step]:
    """Yield the steps worth showing, with the history so far: each one at first, then about a hundred in all.

    Where steps are slow, one is also yielded whenever `patience` seconds have passed.
    """
    history = scene.history or (record(scene, scene.step),)
    stride, shown = max(1, scene.optimizer.iterations // 100), time.monotonic()
    for step in islice(descend(scene), steps_left(scene)):
        due = step.count - history[-1].step >= min(stride, max(1, step.count // 8))
        if due or step.count == scene.optimizer.iterations:
            history = (*(history if len(history) < MOST_RECORDS else history[::2]), record(scene, step))
        elif time.monotonic() - shown < patience:
            continue
        yield replace(step, history=history)
        shown = time.monotonic()


@dataclass(frozen=True, eq=False)
class Outcome:
    scene: Scene  # at its last finite step
    losses: list[float]  # of each step's batch
    diverged: Diverged | None


def fit(scene: Scene, progress: Progress = unwatched) -> Outcome:
    """Train to the end of the planned run, as fast as possible."""
    step, losses, diverged = scene.step, [], None
    planned = steps_left(scene) or 0
    try:
        for step in islice(descend(scene), planned):
            losses.append(step.loss)
            progress(len(losses) / planned)
    except Diverged as error:
        diverged = error
    return Outcome(scene.at(step, ()), losses, diverged)
