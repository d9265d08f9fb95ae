"""The terms of the objective as an interior-point method sees them: each kink or limit behind a log barrier.

A term is a sum over the rows of its input, which is the scores (N, C), or the weights. With barrier parameter mu,
every inequality has a slack and a multiplier, both positive, whose product is led towards mu.
"""

from abc import ABC, abstractmethod

import numpy as np

from losslab.core.analysis.solvers.problem import Tangents
from losslab.core.base.arrays import Floats, Ints, laplacian
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Loss
from losslab.core.ml.margins import MarginLoss


class Term(ABC):
    slacks: Floats = np.zeros(0)
    multipliers: Floats = np.zeros(0)

    @abstractmethod
    def newton(self, mu: float) -> tuple[Floats, Floats]:
        """Return the gradient (rows, K) and the Hessian (rows, K, K) by the input."""

    @abstractmethod
    def aim(self, move: Floats, mu: float) -> tuple[float, float]:
        """Take a direction for the input. Return the steps along it at which a slack, and a multiplier, reach zero."""

    @abstractmethod
    def value(self, step: float, mu: float) -> float:
        """Return the term with its barrier, a step along that direction."""

    @abstractmethod
    def advance(self, step: float, dual_step: float) -> None: ...


class Smooth(Term):
    """A loss with no kinks needs no barrier."""

    def __init__(self, loss: Loss, y: Ints, classes: int) -> None:
        self._loss, self._y, self._shares = loss, y, loss.weights(y)[:, None] / len(y)
        self._scores: Floats = np.zeros((classes, len(y))).T

    def newton(self, mu: float) -> tuple[Floats, Floats]:
        hessian = self._loss.hessian(self._scores, self._y)
        return self._shares * self.tangents().slopes, self._shares[:, None] * hessian

    def aim(self, move: Floats, mu: float) -> tuple[float, float]:
        self._move = move
        return np.inf, np.inf

    def value(self, step: float, mu: float) -> float:
        return self._loss.data_loss(self._scores + step * self._move, self._y)

    def advance(self, step: float, dual_step: float) -> None:
        self._scores = self._scores + step * self._move

    def tangents(self) -> Tangents:
        return Tangents.at(self._loss, self._scores, self._y)


class Maxima(Term):
    """A sum of maxima of linear pieces, in epigraph form: each is a variable `top` that is at least every piece.

    For a row v of the input, the pieces are rates @ v + offsets, (maxima, pieces). Each top costs `price` times
    itself, or times its square.
    """

    def __init__(self, rates: Floats, offsets: Floats, price: Floats, room: Floats | float, squared: bool):
        """The input starts at zero, and each top starts `room` above its pieces."""
        self._rates, self._offsets = rates, offsets
        self._flat_rates = rates.reshape(len(rates), -1, rates.shape[-1])
        self._price, self._linear, self._curvature = price[:, 0], price * (not squared), 2 * price * squared
        self._tops = np.zeros((*rates.shape[:2], 1)) + offsets.max() + room
        self.slacks = self._tops - offsets
        self.multipliers = (self._linear + self._curvature * self._tops) / len(offsets) * np.ones_like(self.slacks)

    @staticmethod
    def of_hinge(hinge: Hinge, y: Ints, classes: int) -> "Maxima":
        labels = np.arange(classes)
        by_label = hinge.gaps(np.tile(np.eye(classes), (classes, 1)), labels.repeat(classes))
        gaps = by_label.reshape(classes, classes, classes).swapaxes(1, 2)[hinge.counted(labels, classes)]
        rates = gaps.reshape((classes, 1, -1, classes) if hinge.combine == "largest" else (classes, -1, 1, classes))
        offsets = np.full(rates.shape[2], hinge.margin, float)
        if hinge.power == 1:  # the 0 in max(0, ...); a square is least at 0 by itself
            rates, offsets = np.concatenate([rates, 0 * rates[:, :, :1]], axis=2), np.append(offsets, 0)
        return Maxima(rates[y], offsets, hinge.weights(y)[:, None, None] / len(y), hinge.margin, hinge.power == 2)

    @staticmethod
    def of_lines(loss: MarginLoss, y: Ints, classes: int) -> "Maxima":
        """A convex formula of straight pieces is the largest of them."""
        (slopes, heights), eye = loss.shape.lines, np.eye(classes)
        margins = (eye[:, None] - eye)[eye == 0].reshape(classes, -1, 1, classes)
        prices = loss.weights(y)[:, None, None] / len(y)
        return Maxima((margins * slopes[:, None])[y], heights, prices, float(heights.max()), False)

    @staticmethod
    def of_absolute_values(prices: Floats, room: Floats) -> "Maxima":
        """|w| = max(w, -w). Each weight is a row of its own."""
        rates = np.tile([[[[1.0], [-1.0]]]], (len(prices), 1, 1, 1))
        return Maxima(rates, np.zeros(2), prices[:, None, None], room[:, None, None], False)

    def newton(self, mu: float) -> tuple[Floats, Floats]:
        """The tops are eliminated, which leaves a system in the input alone."""
        self._ratios, self._targets = self.multipliers / self.slacks, mu / self.slacks
        self._stiffness = _sums(self._ratios) + self._curvature
        self._drift = (_sums(self._targets) - self._linear - self._curvature * self._tops) / self._stiffness
        shares = self._ratios / self._stiffness
        by_piece = laplacian(self._ratios[..., None] * shares[..., None, :], shares * self._curvature)
        hessian = self._flat_rates.mT @ (by_piece @ self._rates).reshape(self._flat_rates.shape)
        return self._by_input(self._targets - self._ratios * self._drift), hessian

    def aim(self, move: Floats, mu: float) -> tuple[float, float]:
        pieces = np.einsum("npk,nk->np", self._flat_rates, move).reshape(self.slacks.shape)
        self._dtops = self._drift + _sums(self._ratios * pieces) / self._stiffness
        self._dslacks = self._dtops - pieces
        self._dmultipliers = self._targets - self._ratios * self._dslacks - self.multipliers
        return _step_to_zero(self.slacks, self._dslacks), _step_to_zero(self.multipliers, self._dmultipliers)

    def value(self, step: float, mu: float) -> float:
        tops = self._tops + step * self._dtops
        cost = ((self._linear + self._curvature / 2 * tops) * tops).sum()
        return float(cost - mu * np.log1p(step * self._dslacks / self.slacks).sum())

    def advance(self, step: float, dual_step: float) -> None:
        self._tops, self.slacks = self._tops + step * self._dtops, self.slacks + step * self._dslacks
        self.multipliers = self.multipliers + dual_step * self._dmultipliers

    def tangents(self) -> Tangents:
        conjugate: Floats
        total = _sums(self.multipliers)
        if np.any(self._curvature):
            multipliers, conjugate = self.multipliers, total**2 / (2 * self._curvature)
        else:
            multipliers, conjugate = self.multipliers / np.maximum(1, total / self._linear), 0 * total
        heights = (_sums(multipliers * self._offsets) - conjugate).sum(axis=(1, 2))
        return Tangents(heights / self._price[:, 0], self._by_input(multipliers) / self._price)

    def _by_input(self, by_piece: Floats) -> Floats:
        return np.asarray(np.einsum("npk,np->nk", self._flat_rates, by_piece.reshape(len(by_piece), -1)))


class Balls(Term):
    """Max norm: for each row v of the input, sum((scales v)^2) is at most 1."""

    def __init__(self, scales: Floats, rows: int, mu: float) -> None:
        self._scales = scales
        self._points: Floats = np.zeros((rows, len(scales)))
        self.slacks, self.multipliers = np.ones((rows, 1)), np.full((rows, 1), mu)

    def newton(self, mu: float) -> tuple[Floats, Floats]:
        normals, ratios = 2 * self._points * self._scales, self.multipliers / self.slacks
        across = (ratios * normals)[:, :, None] * normals[:, None, :]
        return mu / self.slacks * normals, across + 2 * self.multipliers[..., None] * np.diag(self._scales**2)

    def aim(self, move: Floats, mu: float) -> tuple[float, float]:
        self._move = move * self._scales
        self._outward, self._length = 2 * _sums(self._points * self._move), _sums(self._move**2)
        self._dmultipliers = (mu + self.multipliers * self._outward) / self.slacks - self.multipliers
        nearness = (self._outward + np.sqrt(self._outward**2 + 4 * self._length * self.slacks)) / (2 * self.slacks)
        return 1 / max(float(nearness.max()), 1e-300), _step_to_zero(self.multipliers, self._dmultipliers)

    def _slacks_at(self, step: float) -> Floats:
        return self.slacks - step * (self._outward + step * self._length)

    def value(self, step: float, mu: float) -> float:
        return -mu * float(np.log(self._slacks_at(step) / self.slacks).sum())

    def advance(self, step: float, dual_step: float) -> None:
        self._points, self.slacks = self._points + step * self._move, self._slacks_at(step)
        self.multipliers = self.multipliers + dual_step * self._dmultipliers


def _sums(values: Floats) -> Floats:
    """Sum along the last axis. For a short one, a product is far quicker than `sum`."""
    return np.asarray(values.reshape(-1, values.shape[-1]) @ np.ones(values.shape[-1])).reshape(*values.shape[:-1], 1)


def _step_to_zero(values: Floats, changes: Floats) -> float:
    return 1 / max(-float((changes / values).min()), 1e-300)
