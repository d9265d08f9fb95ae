"""Losses: from class scores and labels to a number that says how bad the scores are.

Throughout, `scores` is (N, C), a row of C class scores for each of N examples, and `y` is (N,), the index of each
example's right class. `dscores` is the derivative of the loss by each score. A loss knows nothing of weights.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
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


def logistic_loss(scores: Floats, y: Ints) -> tuple[Floats, Floats]:
    """Binary cross-entropy for each class, L = sum over j of ln(1 + exp(-t_j s_j)), and dscores.

    t is +1 for the right class and -1 for the others, so dscores = sigmoid(s) - one_hot(y).
    """
    t = np.where(one_hot(y, scores.shape[1]), 1, -1).astype(scores.dtype)
    return softplus(-t * scores).sum(axis=1), -t * sigmoid(-t * scores)


def squared_error_loss(scores: Floats, y: Ints) -> tuple[Floats, Floats]:
    """The squared error of each example, L = sum over j of (s_j - one_hot_j)^2, and dscores."""
    misses = scores - one_hot(y, scores.shape[1])
    return (misses**2).sum(axis=1), 2 * misses


def softplus(z: Floats) -> Floats:
    """Return ln(1 + exp(z)), in a form that cannot overflow."""
    return np.asarray(np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))))


def sigmoid(z: Floats) -> Floats:
    """Return 1 / (1 + exp(-z)), in a form that cannot overflow."""
    return np.asarray(np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z))))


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


@dataclass(frozen=True)
class Loss(ABC):
    """A function L_i of each example's scores. The data loss is their mean, weighted by class if there are weights."""

    class_weights: tuple[float, ...] = field(default=(), kw_only=True)  # one for each class, or none

    shift_invariant: ClassVar[bool] = False  # whether adding one number to all the scores changes nothing
    never_zero: ClassVar[bool] = False  # whether every example always has some loss, and some gradient
    has_margin: ClassVar[bool] = False  # whether it is made of hinges, which are zero once past the `margin`
    margin = 0.0

    @property
    def smooth(self) -> bool:
        """Whether it has derivatives of every order, everywhere."""
        return True

    @property
    def defined(self) -> bool:
        """Whether it has a finite value for all scores."""
        return True

    @property
    def convex(self) -> bool:
        return True

    @property
    def never_negative(self) -> bool:
        return True

    @property
    def is_bowl(self) -> bool:
        """Whether it is convex and has a floor. Only then does going downhill lead to the best weights."""
        return self.convex and self.never_negative

    @property
    def piecewise_linear(self) -> bool:
        return False

    @abstractmethod
    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        """Return each example's loss (N,), and dscores (N, C)."""

    def __call__(self, scores: Floats, y: Ints) -> Floats:
        return self.with_gradient(scores, y)[0]

    def target(self, y: Ints, classes: int) -> Floats:
        """Return (N, C): how much of each example is taken to belong to each class."""
        return one_hot(y, classes).astype(float)

    def weights(self, y: Ints) -> Floats:
        """Return how many times each example counts in the mean: w[y_i], scaled to average 1."""
        if not self.class_weights:
            return np.ones(len(y))
        w = np.array(self.class_weights)[y]
        return np.asarray(w / w.mean())

    def weighted(self, values: Floats, y: Ints) -> Floats:
        """Multiply each example's values (..., N) by its weight."""
        return values * self.weights(y).astype(values.dtype) if self.class_weights else values

    def mean(self, values: Floats, y: Ints) -> Floats:
        """Average over the examples (..., N): sum(w[y_i] L_i) / sum(w[y_i])."""
        return np.asarray(self.weighted(values, y).mean(axis=-1, dtype=float))

    def data_loss(self, scores: Floats, y: Ints) -> float:
        return float(self.mean(self(scores, y), y))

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


@dataclass(frozen=True)
class SmoothedSoftmax(Loss):
    """Cross-entropy with label smoothing: the target is (1 - smoothing) one_hot + smoothing / C."""

    shift_invariant = True

    smoothing: float = 0.1

    def target(self, y: Ints, classes: int) -> Floats:
        return np.where(one_hot(y, classes), 1 - self.smoothing, 0) + self.smoothing / classes

    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        log_p, target = log_softmax(scores), self.target(y, scores.shape[1]).astype(scores.dtype)
        return -(target * log_p).sum(axis=1), np.exp(log_p) - target

    def hessian(self, scores: Floats, y: Ints) -> Floats:
        return Softmax().hessian(scores, y)  # the target only tilts the loss

    def curvature(self, classes: int) -> float:
        return 0.0


@dataclass(frozen=True)
class Logistic(Loss):
    """One-vs-all logistic regression: a sigmoid for each class."""

    never_zero = True

    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        return logistic_loss(scores, y)

    def hessian(self, scores: Floats, y: Ints) -> Floats:
        return (sigmoid(scores) * sigmoid(-scores))[:, :, None] * np.eye(scores.shape[1])

    def curvature(self, classes: int) -> float:
        return 0.0


@dataclass(frozen=True)
class SquaredError(Loss):
    """Least squares on one-hot targets. It charges even for a right score that is too high."""

    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        return squared_error_loss(scores, y)

    def hessian(self, scores: Floats, y: Ints) -> Floats:
        return np.tile(2 * np.eye(scores.shape[1]), (len(y), 1, 1))
