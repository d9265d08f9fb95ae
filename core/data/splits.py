"""Dividing a data set into examples to train on, to choose settings with, and to test on."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from losslab.core.base import check
from losslab.core.base.arrays import Ints
from losslab.core.data.dataset import Dataset

MOST_VALIDATION = 1_000


@dataclass(frozen=True)
class Split:
    """The shares to set aside, where the file has not done so itself."""

    test: float = 0.2
    validation: float = 0.15
    seed: int = 0
    in_order: bool = False  # as the course does it: validate on the last training examples

    def __post_init__(self) -> None:
        check.number("test", self.test, least=0, most=0.9)
        check.number("validation", self.validation, least=0, most=0.9)
        object.__setattr__(self, "seed", check.whole("seed", self.seed, most=2**32 - 1))
        check.flag("in_order", self.in_order)


class Parts(NamedTuple):
    """Rows of the data set."""

    train: Ints
    validation: Ints
    test: Ints


def divide(dataset: Dataset, split: Split) -> Parts:
    rng = np.random.RandomState(split.seed)  # its stream is frozen, so a saved scene always splits alike
    rows: Ints = np.arange(len(dataset.y))
    own = [np.flatnonzero(flags) for flags in (dataset.test, dataset.validation) if flags is not None]
    rows = np.setdiff1d(rows, np.concatenate([rows[:0], *own]))

    if dataset.test is not None:
        test: Ints = np.flatnonzero(dataset.test)
    else:
        test = stratified(rows, dataset.y, round(split.test * len(rows)), rng)
    rows = np.setdiff1d(rows, test)

    count = min(round(split.validation * len(rows)), MOST_VALIDATION, len(rows) - 1)
    if dataset.validation is not None:
        validation: Ints = np.flatnonzero(dataset.validation)
    else:
        validation = rows[len(rows) - count :]
        sorted_by_class = len(set(dataset.y[validation].tolist())) < min(count, len(set(dataset.y[rows].tolist())))
        if sorted_by_class or not split.in_order:
            validation = stratified(rows, dataset.y, count, rng)
    return Parts(np.setdiff1d(rows, validation), validation, test)


def stratified(rows: Ints, y: Ints, count: int, rng: np.random.RandomState) -> Ints:
    """Draw rows so that each class gives the same share of its own, but never its last one."""
    by_class, rank, size = _by_class(rng.permutation(rows), y)
    spare = rank < size - 1
    return np.sort(by_class[spare][np.argsort(((rank + 0.5) / size)[spare], kind="stable")[:count]])


def stratified_sample(y: Ints, size: int, seed: int) -> Ints:
    """A seeded random sample of rows, in order, with the classes in proportion and none left out if there is room."""
    if size >= len(y):
        return np.arange(len(y))
    by_class, rank, members = _by_class(np.random.RandomState(seed).permutation(len(y)), y)
    turn = np.where(rank == 0, -members, (rank + 0.5) / members)  # first one of each class, the largest class first
    return np.sort(by_class[np.argsort(turn, kind="stable")[:size]])


def _by_class(rows: Ints, y: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the rows sorted by class, each one's rank within its class, and the size of that class."""
    rows = rows[np.argsort(y[rows], kind="stable")]
    labels = y[rows]
    return rows, np.arange(len(rows)) - np.searchsorted(labels, labels), np.bincount(labels)[labels]
