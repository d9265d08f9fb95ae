"""Losses: from scores and labels to one number for each example.

Throughout, `scores` is (N, C), a row of C class scores for each of N examples, and `y` is (N,),
the index of each example's right class. A loss knows nothing of weights.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from losslab.core.arrays import Flags, Floats, Ints, could_be_rounding, largest, zero_if_rounding


class Loss(ABC):
    """A convex function of each example's scores, which is never negative."""

    shift_invariant: ClassVar[bool] = False  # whether adding one number to all the scores changes nothing

    @abstractmethod
    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        """Return each example's loss (N,), and its derivative by each score (N, C)."""

    def __call__(self, scores: Floats, y: Ints) -> Floats:
        return self.with_gradient(scores, y)[0]

    def hessian(self, scores: Floats, y: Ints) -> Floats:
        """Return each example's second derivatives (N, C, C), here by centred differences of the gradient."""
        h = 1e-5
        nudges = h * np.eye(scores.shape[1])
        rises = [self.with_gradient(scores + each, y)[1] - self.with_gradient(scores - each, y)[1] for each in nudges]
        return np.stack(rises, axis=1) / (2 * h)


def laplacian(links: Floats, extra: Floats | float = 0.0) -> Floats:
    """Return -links (..., K, K), with a diagonal that makes each row add up to `extra`, free of cancellation."""
    diagonal = np.eye(links.shape[-1])
    links = links * (1 - diagonal)
    return np.asarray((np.einsum("...jk->...j", links) + extra)[..., None] * diagonal - links)


def one_hot(y: Ints, classes: int) -> Flags:
    """Return (N, C) flags that are true at each example's right class.

    Like the scores, it is stored class by class: NumPy is far quicker along the long side.
    """
    return np.asarray(np.arange(classes)[:, None] == y).T


def right_scores(scores: Floats, y: Ints) -> Floats:
    """Return s_y as a column (N, 1)."""
    return scores[np.arange(len(y)), y][:, None]


def log_softmax(scores: Floats) -> Floats:
    """Return ln p, where p_j = exp(s_j) / sum_k exp(s_k), to full precision at both ends."""
    shifted = scores - scores.max(axis=1, keepdims=True)  # the same p, and now exp cannot overflow
    rest, top = np.exp(shifted), shifted == 0
    rest -= top  # the top entry is exactly 1, and adding 1e-48 to 1 would lose it: log1p does not
    ties = top.sum(axis=1, dtype=np.int16) - 1
    return np.asarray(shifted - np.log1p(rest.sum(axis=1) + ties)[:, None])


def softmax(scores: Floats) -> Floats:
    return np.exp(log_softmax(scores))


@dataclass(frozen=True)
class Softmax(Loss):
    """L = -ln p_y, with gradient p - one_hot(y)."""

    shift_invariant = True

    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        right = np.arange(len(y)), y
        log_p = log_softmax(scores)
        gradient = np.exp(log_p)
        gradient[right] = np.expm1(log_p[right])  # p_y - 1, right even when p_y is nearly 1
        return 0.0 - log_p[right], gradient

    def __call__(self, scores: Floats, y: Ints) -> Floats:
        return 0.0 - right_scores(log_softmax(scores), y)[:, 0]

    def hessian(self, scores: Floats, y: Ints) -> Floats:
        """diag(p) - p p^T."""
        p = softmax(scores)
        return laplacian(p[:, :, None] * p[:, None, :])


@dataclass(frozen=True)
class Hinge(Loss):
    """The multiclass SVM and its kin: a hinge max(0, s_j - s_y + margin) for each wrong class j.

    The hinges are added up, squared and added up, or only the largest is kept.
    """

    shift_invariant = True

    margin: float = 1.0
    combine: Literal["sum", "squares", "largest"] = "sum"
    include_correct: bool = False  # what if j = y had a term too?
    mean_over_classes: bool = False  # what if the terms were averaged, not summed?

    @property
    def power(self) -> int:
        return 2 if self.combine == "squares" else 1

    def gaps(self, scores: Floats, y: Ints) -> Floats:
        """Return the part of each term that is linear in the scores: s_j - s_y."""
        return scores - right_scores(scores, y)

    def through_gaps(self, by_gap: Floats, y: Ints) -> Floats:
        """Turn derivatives by gap into derivatives by score: s_y is in every gap, with a minus."""
        right = np.arange(len(y)), y
        by_gap[right] = 0
        by_gap[right] = 0.0 - by_gap.sum(axis=1)
        return by_gap

    def counted(self, y: Ints, classes: int) -> Flags:
        """Return which classes have a term."""
        return ~one_hot(y, classes) | self.include_correct

    def share(self, classes: int) -> float:
        """Return the factor in front of the combined hinges."""
        if not self.mean_over_classes or self.combine == "largest":
            return 1.0
        return 1 / int(self.counted(np.zeros(1, int), classes).sum())

    def terms(self, scores: Floats, y: Ints) -> Floats:
        """Return what stands inside each max(0, ...). An exact zero is on the kink."""
        gaps = self.gaps(scores, y)
        terms = gaps + self.margin
        if not could_be_rounding(terms, largest(scores) + self.margin):
            return terms
        return zero_if_rounding(terms, np.abs(scores) * (gaps != 0) + self.margin)

    def hinges(self, scores: Floats, y: Ints) -> Floats:
        """Return max(0, term) for the terms that count, and 0 for the others."""
        hinges = np.maximum(self.terms(scores, y), 0)
        hinges *= self.counted(y, scores.shape[1])
        if self.combine == "largest":
            hinges *= one_hot(hinges.argmax(axis=1), scores.shape[1])
        return hinges

    def _combined(self, hinges: Floats) -> Floats:
        return np.asarray(self.share(hinges.shape[1]) * (hinges**2 if self.power == 2 else hinges).sum(axis=1))

    def __call__(self, scores: Floats, y: Ints) -> Floats:
        return self._combined(self.hinges(scores, y))

    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        hinges = self.hinges(scores, y)
        by_gap = 2 * hinges if self.power == 2 else np.sign(hinges)  # a hinge has a slope only when above zero
        return self._combined(hinges), self.share(scores.shape[1]) * self.through_gaps(by_gap, y)


@dataclass(frozen=True)
class OneVsAll(Hinge):
    """A hinge max(0, margin - t_j s_j) for every class, with t = +1 for the right one and -1 otherwise."""

    shift_invariant = False

    def gaps(self, scores: Floats, y: Ints) -> Floats:
        return np.where(one_hot(y, scores.shape[1]), -scores, scores)

    def through_gaps(self, by_gap: Floats, y: Ints) -> Floats:
        return self.gaps(by_gap, y)  # a change of sign is its own transpose

    def counted(self, y: Ints, classes: int) -> Flags:
        return np.ones((classes, len(y)), bool).T
