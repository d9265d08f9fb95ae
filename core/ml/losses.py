"""Losses: from class scores and labels to a number that says how bad the scores are.

Throughout, `scores` is (N, C), a row of C class scores for each of N examples, and `y` is (N,), the index of each
example's right class. `dscores` is the derivative of the loss by each score. A loss knows nothing of weights.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from losslab.core.base.arrays import Flags, Floats, Ints, laplacian


def svm_loss(scores: Floats, y: Ints, margin: float = 1.0) -> tuple[Floats, Floats]:
    """The multiclass SVM loss of each example, L = sum over j != y of max(0, s_j - s_y + margin), and dscores."""
    right = np.arange(len(y)), y
    hinges = np.maximum(scores - scores[right][:, None] + margin, 0.0)
    hinges[right] = 0  # the right class does not compete with itself

    dscores = np.sign(hinges)  # +1 for each wrong class that violates the margin
    dscores[right] = 0.0 - dscores.sum(axis=1)  # and -1 on the right class for each of those
    return hinges.sum(axis=1), dscores


def softmax_loss(scores: Floats, y: Ints) -> tuple[Floats, Floats]:
    """The softmax (cross-entropy) loss of each example, L = -ln p_y, and dscores = p - one_hot(y)."""
    right = np.arange(len(y)), y
    log_p = log_softmax(scores)

    dscores = np.exp(log_p)
    dscores[right] = np.expm1(log_p[right])  # p_y - 1, right even when p_y is nearly 1
    return 0.0 - log_p[right], dscores


def log_softmax(scores: Floats) -> Floats:
    """Return ln p, where p_j = exp(s_j) / sum_k exp(s_k), by the log-sum-exp trick."""
    shifted = scores - scores.max(axis=1, keepdims=True)  # the same p, and now exp cannot overflow
    rest, top = np.exp(shifted), shifted == 0
    rest -= top  # the top entry is exactly 1, and adding 1e-48 to 1 would lose it: log1p does not
    ties = top.sum(axis=1, dtype=np.int16) - 1
    return np.asarray(shifted - np.log1p(rest.sum(axis=1) + ties)[:, None])


def softmax(scores: Floats) -> Floats:
    return np.exp(log_softmax(scores))


def one_hot(y: Ints, classes: int) -> Flags:
    """Return (N, C) flags that are true at each example's right class.

    Like the scores, it is stored class by class: NumPy is far quicker along the long side.
    """
    return np.asarray(np.arange(classes)[:, None] == y).T


def right_scores(scores: Floats, y: Ints) -> Floats:
    """Return s_y as a column (N, 1)."""
    return scores[np.arange(len(y)), y][:, None]


class Loss(ABC):
    """A convex function of each example's scores, which is never negative."""

    shift_invariant: ClassVar[bool] = False  # whether adding one number to all the scores changes nothing
    smooth: ClassVar[bool] = True  # whether it has derivatives of every order, everywhere
    never_zero: ClassVar[bool] = False  # whether every example always has some loss, and some gradient
    has_margin: ClassVar[bool] = False  # whether it is made of hinges, which are zero once past the `margin`
    margin: float = 0.0

    @property
    def piecewise_linear(self) -> bool:
        return False

    @abstractmethod
    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        """Return each example's loss (N,), and dscores (N, C)."""

    def __call__(self, scores: Floats, y: Ints) -> Floats:
        return self.with_gradient(scores, y)[0]

    def hessian(self, scores: Floats, y: Ints) -> Floats:
        """Return each example's second derivatives (N, C, C), here by centred differences of the gradient."""
        h = 1e-5
        nudges = h * np.eye(scores.shape[1])
        rises = [self.with_gradient(scores + each, y)[1] - self.with_gradient(scores - each, y)[1] for each in nudges]
        return np.stack(rises, axis=1) / (2 * h)

    def curvature(self, classes: int) -> float:
        """Return how fast the gradient grows with large scores. Here it is the Hessian's top eigenvalue at zero."""
        return float(np.linalg.eigvalsh(self.hessian(np.zeros((1, classes)), np.zeros(1, int))[0])[-1])


@dataclass(frozen=True)
class Softmax(Loss):
    """Multinomial logistic regression's loss."""

    shift_invariant = True
    never_zero = True

    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        return softmax_loss(scores, y)

    def __call__(self, scores: Floats, y: Ints) -> Floats:
        return 0.0 - right_scores(log_softmax(scores), y)[:, 0]

    def hessian(self, scores: Floats, y: Ints) -> Floats:
        """diag(p) - p p^T."""
        p = softmax(scores)
        return laplacian(p[:, :, None] * p[:, None, :])

    def curvature(self, classes: int) -> float:
        return 0.0  # however large the scores, the gradient stays between -1 and 1
