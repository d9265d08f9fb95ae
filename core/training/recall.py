"""Each class's precision and recall. With unbalanced classes, accuracy can hide that a rare one is never found."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from losslab.core.base.arrays import Ints
from losslab.core.base.messages import Message
from losslab.core.base.numerals import aligned, percent

UNBALANCED = 2  # the largest class has at least this many times the examples of the smallest


class ClassResult(NamedTuple):
    examples: int
    precision: float | None  # the share right of the guesses of this class; None if it is never guessed
    recall: float | None  # the share found of its examples; None if it has none


def confusion(y: Ints, guesses: Ints, classes: int) -> Ints:
    """Return how many examples of each class (rows) were taken for each class (columns)."""
    return np.bincount(y * classes + guesses, minlength=classes**2).reshape(classes, classes)


def by_class(counts: Ints) -> list[ClassResult]:
    """Read a confusion matrix."""
    tallies = zip(*(each.tolist() for each in (counts.diagonal(), counts.sum(axis=0), counts.sum(axis=1))), strict=True)
    return [
        ClassResult(examples, right / guessed if guessed else None, right / examples if examples else None)
        for right, guessed, examples in tallies
    ]


def is_unbalanced(y: Ints) -> bool:
    sizes = np.bincount(y)
    return bool(len(y) and sizes.max() >= UNBALANCED * sizes[sizes > 0].min())


def share_text(share: float | None) -> str:
    return "–" if share is None else percent(share)


def class_sentence(name: str, result: ClassResult) -> Message:
    precision, recall = share_text(result.precision), share_text(result.recall)
    return Message("{name}: precision {precision}, recall {recall}", name=name, precision=precision, recall=recall)


def class_table(classes: Sequence[str], counts: Ints) -> list[str]:
    """Return the lines of a table to print."""
    rows = (
        [name, f"{result.examples:,}", share_text(result.precision), share_text(result.recall)]
        for name, result in zip(classes, by_class(counts), strict=True)
    )
    return aligned([["", "examples", "precision", "recall"], *rows])
