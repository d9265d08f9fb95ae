"""The problem that the solvers share, and the duality gap that says how near to its optimum they are."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.ml.losses import Loss

ROUNDING = 1e-10  # a sum this small beside its own terms counts as zero: it is, for features changed by that share


class Tangents(NamedTuple):
    """A dual point: for each example, a plane heights + slopes . s that lies nowhere above its loss."""

    heights: Floats  # (N,)
    slopes: Floats  # (N, C)

    @staticmethod
    def at(loss: Loss, scores: Floats, y: Ints) -> "Tangents":
        losses, slopes = loss.with_gradient(scores, y)
        return Tangents(losses - (slopes * scores).sum(axis=1), slopes)


class Iterate(NamedTuple):
    W: Floats
    b: Floats
    tangents: Tangents


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimize mean(L_i) + l1 sum(|W|) + l2 sum(W^2), with no row of W longer than `radius`."""

    loss: Loss
    x: Floats  # (N, D), centred
    y: Ints
    classes: int
    l1: float = 0.0
    l2: float = 0.0
    radius: float = np.inf

    def penalty(self, W: Floats) -> float:
        return float(self.l1 * np.abs(W).sum() + (self.l2 * W * W).sum())

    def total(self, W: Floats, b: Floats) -> float:
        return self.loss.data_loss((W @ self.x.T).T + b, self.y) + self.penalty(W)

    @cached_property
    def weights(self) -> Floats:
        """How many times each example counts in the mean."""
        return self.loss.weights(self.y)

    @cached_property
    def _sizes(self) -> Floats:
        return np.abs(self.x)

    def lower_bound(self, tangents: Tangents) -> float:
        """Return a total that no W and b can get under: the least, were each loss replaced by its tangent.

        This is weak duality. No loss is negative, so a tangent scaled by a factor from 0 to 1 is still under it.
        """
        heights, slopes = _balanced(Tangents(self.weights * tangents.heights, self.weights[:, None] * tangents.slopes))
        height = float(heights.mean())
        gradient = np.abs(slopes.T @ self.x) - ROUNDING * (np.abs(slopes).T @ self._sizes)
        gradient = np.maximum(gradient, 0) / len(slopes)
        if self.radius < np.inf:
            return max(0.0, height - self.radius * float(np.linalg.norm(gradient, axis=1).sum()))
        steepest = float(gradient.max())
        scaled = height if steepest <= self.l1 else height * self.l1 / steepest
        if not self.l2:
            return max(0.0, scaled)
        return max(0.0, scaled, height - float((np.maximum(gradient - self.l1, 0) ** 2).sum()) / (4 * self.l2))


def _balanced(tangents: Tangents) -> Tangents:
    """Scale the tangents so that their slopes add up to zero. Otherwise a bias could lower their mean for ever."""

    def is_balanced(slopes: Floats) -> bool:
        return bool((np.abs(slopes.sum(axis=0)) <= ROUNDING * np.abs(slopes).sum()).all())

    heights, slopes = tangents
    if is_balanced(slopes):
        return tangents
    factors = np.maximum(1 - slopes @ np.linalg.lstsq(slopes, np.ones(len(slopes)), rcond=1e-12)[0], 0)
    factors /= max(1, factors.max())
    factors *= is_balanced(factors[:, None] * slopes)
    return Tangents(factors * heights, factors[:, None] * slopes)
