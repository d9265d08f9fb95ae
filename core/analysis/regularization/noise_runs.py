"""Training with a noise and without it, side by side, and what the result allows us to say."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from losslab.core.analysis.regularization.noise import Experiment, starts
from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.messages import Message
from losslab.core.base.numerals import percent
from losslab.core.training.fit import planned
from losslab.core.training.metrics import metrics_of

POINTS = 24  # on a curve, closest together where it is steepest
SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class Comparison:
    """Accuracies as at test time, with the noise switched off. Column 0 was trained without it, and column 1 with."""

    experiment: Experiment
    steps: Ints
    training: Floats  # (points, 2)
    validation: Floats
    trained_on: int
    validated_on: int
    gained: int  # validation examples that only the run with the noise now gets right
    lost: int  # and only the run without

    @property
    def finished(self) -> bool:
        return bool(self.steps[-1] == self.experiment.steps)

    @property
    def significant(self) -> bool:
        return mcnemar(self.gained, self.lost) < SIGNIFICANCE


def mcnemar(gained: int, lost: int) -> float:
    """McNemar's exact test: the chance of a split at least this uneven, if each disagreement were a coin toss."""
    tosses = gained + lost
    return min(1.0, 2 * sum(math.comb(tosses, heads) for heads in range(min(gained, lost) + 1)) / (1 << tosses))


def compare(experiment: Experiment, check_cancelled: Callable[[], None] = lambda: None) -> Iterator[Comparison]:
    """Take each step in both runs, and yield the curves whenever they gain a point."""
    scenes = starts(experiment)
    due = set(np.rint(experiment.steps * np.linspace(0, 1, POINTS + 1) ** 1.5).tolist())
    counts, accuracies = [], []
    for steps in zip(*(chain([scene.step], planned(scene)) for scene in scenes), strict=True):
        check_cancelled()
        if steps[0].count not in due:
            continue
        train, held = ([metrics_of(scenes[0], part, step=step) for step in steps] for part in ("train", "validation"))
        counts.append(steps[0].count)
        accuracies.append([[each.accuracy for each in part] for part in (train, held)])
        plain, noisy = (each.guesses == each.y for each in held)
        training, validation = np.array(accuracies).swapaxes(0, 1)
        gained, lost = int((noisy & ~plain).sum()), int((plain & ~noisy).sum())
        yield Comparison(experiment, np.array(counts), training, validation, len(train[0].y), len(plain), gained, lost)


def verdict(comparison: Comparison) -> Message:
    plain, noisy = map(percent, comparison.validation[-1].tolist())
    values = {"noise": comparison.experiment.noise.name, "plain": plain, "noisy": noisy}
    if not comparison.finished:
        return Message(
            "Training with {noise} and without: validation accuracy is {noisy} and {plain} so far.", **values
        )
    if not comparison.significant:
        return Message(
            "Validation accuracy is {noisy} with {noise} and {plain} without. The difference is within sampling error.",
            **values,
        )
    if comparison.gained > comparison.lost:
        return Message("In this run, {noise} raised validation accuracy from {plain} to {noisy}.", **values)
    return Message("In this run, {noise} lowered validation accuracy from {plain} to {noisy}.", **values)


def basis(comparison: Comparison) -> Message:
    return Message(
        "Both train on the same {train:,} of the data set's examples. "
        "Of {held:,} others, {noise} corrected {gained:,} and spoiled {lost:,}.",
        noise=comparison.experiment.noise.name,
        train=comparison.trained_on,
        held=comparison.validated_on,
        gained=comparison.gained,
        lost=comparison.lost,
    )
