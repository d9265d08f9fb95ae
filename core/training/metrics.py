"""Metrics of weights on a split of the data: accuracy, confusion, and the points of the learning curves."""

import math
from dataclasses import dataclass, replace

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.messages import Message
from losslab.core.base.numerals import fixed
from losslab.core.ml.losses import Loss
from losslab.core.scene.heldout import WITHHELD
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import Record, Scene, Step
from losslab.core.training.recall import class_table, confusion, is_unbalanced

CLOSE = 0.02  # a first loss within this share of the value at zero scores agrees with it


@dataclass(frozen=True, eq=False)
class Metrics:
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

    @property
    def majority(self) -> float:
        """The accuracy of always guessing the commonest class, which is the best that ignoring x can do."""
        return float(np.bincount(self.y).max() / len(self.y))

    def losses(self, loss: Loss) -> Floats:
        return loss(self.scores.astype(float), self.y)

    def confusion(self) -> Ints:
        """Return how many examples of each class (rows) were taken for each class (columns)."""
        return confusion(self.y, self.guesses, self.scores.shape[1])

    def hardest_first(self, losses: Floats) -> Ints:
        """Order by loss. Where a hinge loss ties at zero, the longer lead is the easier."""
        right = np.arange(len(self.y)), self.y
        rivals = self.scores.copy()
        rivals[right] = -np.inf
        return np.lexsort((self.scores[right] - rivals.max(axis=1), -losses))


def metrics_of(scene: Scene, part: str, watched: bool = False, step: Step | None = None) -> Metrics:
    """Score one split: "train", "validation" or "test". A scene with no data set has only its own examples."""
    step = step or scene.step
    if scene.data is None:
        examples = scene.network_input.take(np.arange(len(scene.examples) if part == "train" else 0))
        return Metrics(np.arange(len(examples)), examples.y, step.model.scores(examples))
    rows = getattr(scene.data.watched if watched else scene.data.parts, part)
    batch = scene.data.batch(rows)
    return Metrics(rows, batch.y, step.model.scores(batch))


def class_lines(scene: Scene) -> list[str]:
    """Return a table of each class's precision and recall to print, if the classes are unbalanced or weighted."""
    sizes = zip(("training", "validation", "test"), map(len, scene.data.parts), strict=True) if scene.data else ()
    part = ["training", *(name for name, size in sizes if size)][-1]
    found = metrics_of(scene, "train" if part == "training" else part)
    if not (scene.objective.weights or is_unbalanced(found.y)):
        return []
    return [f"Each class, on the {part} examples:", *class_table(scene.classes, found.confusion())]


def record(scene: Scene, step: Step, watched: bool = True) -> Record:
    return record_of(
        scene.objective, step, *(metrics_of(scene, part, watched, step) for part in ("train", "validation"))
    )


def record_of(objective: ObjectiveSettings, step: Step, train: Metrics, validation: Metrics | None = None) -> Record:
    with np.errstate(all="ignore"):
        loss = objective.L.data_loss(train.scores.astype(float), train.y)
    data_loss, accuracy = loss if math.isfinite(loss) else None, validation.accuracy if validation else None
    return Record(step.count, data_loss, objective.cost(*step.model.weights), train.accuracy or 0.0, accuracy)


def with_end_records(start: Scene, trained: Scene) -> Scene:
    """Give a scene that was trained unwatched the first and last points of its learning curves."""
    return trained.with_run(
        history=(*(start.run.history or [record(start, start.step)]), record(trained, trained.step))
    )


def loss_at_zero(scene: Scene) -> float:
    """Return the data loss when every score is zero: C - 1 for the SVM, ln C for softmax."""
    return _loss_at_zero(scene.objective, len(scene.classes))


def _loss_at_zero(objective: ObjectiveSettings, classes: int) -> float:
    return float(objective.L(np.zeros((1, classes)), np.zeros(1, int))[0])


def first_loss_verdict(scene: Scene, first: Record) -> Message:
    """Set the first data loss beside its value at zero scores."""
    objective, classes, at_zero = scene.objective, len(scene.classes), loss_at_zero(scene)
    if not math.isfinite(at_zero):
        return Message("At zero scores this loss is undefined.")
    if first.step or first.data_loss is None:
        return Message("At zero scores this loss is {expected}.", expected=fixed(at_zero))
    formula = objective.entry.at_zero or "C\u00a0−\u00a01" * (objective.L.has_margin and at_zero == classes - 1)
    formula = formula and f" ({formula.replace('C', str(classes))})"
    values = {"first": fixed(first.data_loss), "expected": fixed(at_zero), "formula": formula}
    # A small margin shrinks the loss at zero, but not what tiny scores add to it.
    scale = _loss_at_zero(replace(objective, margin=max(objective.margin, 1.0)), classes)
    if abs(first.data_loss - at_zero) <= CLOSE * max(abs(at_zero), (scale or 1) / 2):
        return Message("The data loss began at {first}. Scores of zero give {expected}{formula}.", **values)
    return Message("First data loss {first}, not {expected}{formula}: the first scores were not near zero.", **values)


def caveats(scene: Scene) -> list[Message]:
    """Return what must be known before reading this scene's accuracies."""
    assert scene.data
    hopeless = Message("The training examples are all alike in float32, so there is nothing to learn.")
    return [WITHHELD] * bool(scene.data.withheld) + [hopeless] * _all_alike(scene)


def _all_alike(scene: Scene) -> bool:
    """A data set is trained on in float32. Mostly the examples in hand differ, which spares reading them all."""
    assert scene.data
    if np.ptp(scene.raw_examples.x[scene.in_training], axis=0).astype(np.float32).any():
        return False
    return not np.ptp(scene.data.raw[scene.data.parts.train], axis=0).astype(np.float32).any()
