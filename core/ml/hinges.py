"""The SVM loss's family: squared hinge, structured (Crammer and Singer) and one-vs-all, and two what-ifs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from losslab.core.base.arrays import Flags, Floats, Ints
from losslab.core.ml.losses import Loss, one_hot, right_scores, svm_loss


@dataclass(frozen=True)
class Hinge(Loss):
    """A hinge max(0, s_j - s_y + margin) for each wrong class j.

    The hinges are added up, as in `svm_loss`, or squared and added up, or only the largest is kept.
    """

    shift_invariant = True
    smooth = False
    has_margin = True

    margin: float = 1.0
    combine: Literal["sum", "squares", "largest"] = "sum"
    include_correct: bool = False  # what if j = y had a term too?
    mean_over_classes: bool = False  # what if the terms were averaged, not summed?

    @property
    def is_plain_svm(self) -> bool:
        return self.combine == "sum" and not (self.include_correct or self.mean_over_classes)

    @property
    def power(self) -> int:
        return 2 if self.combine == "squares" else 1

    @property
    def piecewise_linear(self) -> bool:
        return self.power == 1

    def curvature(self, classes: int) -> float:
        return 0.0 if self.piecewise_linear else 2.0 * classes

    def gaps(self, scores: Floats, y: Ints) -> Floats:
        """Return the part of each term that is linear in the scores: s_j - s_y."""
        return scores - right_scores(scores, y)

    def gaps_backward(self, dgaps: Floats, y: Ints) -> Floats:
        """Turn dgaps into dscores, in place: s_y is in every gap, with a minus."""
        right = np.arange(len(y)), y
        dgaps[right] = 0
        dgaps[right] = 0.0 - dgaps.sum(axis=1)
        return dgaps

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
        return self.gaps(scores, y) + float(self.margin)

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
        return svm_loss(scores, y, self.margin) if self.is_plain_svm else self._term_by_term(scores, y)

    def _term_by_term(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        hinges = self.hinges(scores, y)
        dgaps = 2 * hinges if self.power == 2 else np.sign(hinges)  # a hinge has a slope only when above zero
        return self._combined(hinges), self.share(scores.shape[1]) * self.gaps_backward(dgaps, y)


@dataclass(frozen=True)
class OneVsAll(Hinge):
    """A hinge max(0, margin - t_j s_j) for every class, with t = +1 for the right one and -1 otherwise."""

    shift_invariant = False

    @property
    def is_plain_svm(self) -> bool:
        return False

    def gaps(self, scores: Floats, y: Ints) -> Floats:
        return np.where(one_hot(y, scores.shape[1]), -scores, scores)

    def gaps_backward(self, dgaps: Floats, y: Ints) -> Floats:
        return self.gaps(dgaps, y)  # a change of sign is its own transpose

    def counted(self, y: Ints, classes: int) -> Flags:
        return np.ones((classes, len(y)), bool).T
