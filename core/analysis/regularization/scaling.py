"""W, 2W and every other multiple. The bias is scaled too, so that every score is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.fast.curves import scaled
from losslab.core.fast.score_plane import ScorePlane
from losslab.core.ml.hinges import Hinge
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import Scene
from losslab.core.scene.views.regularization import MOST_FACTOR

FEW_SCORES, MANY_SCORES = 1_000, 20_000


@dataclass(frozen=True, eq=False)
class Ray:
    """The loss at k W, as a function of the factor k. Nothing kept here depends on the penalty."""

    scene: Scene
    hurried: bool = False  # whether another is due within a frame

    @cached_property
    def factors(self) -> Floats:
        size = self.scene.result.scores.size
        return np.linspace(0, MOST_FACTOR, 301 if size <= FEW_SCORES else 13 if self.is_coarse else 61)

    @property
    def is_coarse(self) -> bool:
        slow = self.scene.result.scores.size > MANY_SCORES and not self.scene.objective.L.has_margin
        return self.hurried and slow

    @cached_property
    def data_losses(self) -> Floats:
        loss, scores, y = self.scene.objective.L, self.scene.result.scores, self.scene.examples.y
        if isinstance(loss, Hinge) and not loss.class_weights:
            return np.asarray(scaled(loss, scores, y).values(self.factors)[0])
        still = np.zeros_like(scores)
        return ScorePlane(y, still, scores, still).mean_loss(loss, self.factors, np.zeros(1))[:, 0]

    def data_loss(self, factor: float) -> float:
        known = self.data_losses[np.abs(self.factors - factor) < 1e-12]
        if self.scene.result.scores.size > FEW_SCORES and known.size and known[0] > 1e-6:  # a zero must be exact
            return float(known[0])
        return self.scene.objective.L.data_loss(factor * self.scene.result.scores, self.scene.examples.y)

    def penalties(self, objective: ObjectiveSettings, factors: Floats) -> Floats:
        """Return lambda R(k W). Each penalty is part linear and part quadratic in k, so two values settle it."""
        half, whole = objective.cost(self.scene.W / 2), objective.cost(self.scene.W)
        if not np.isfinite(4 * whole):
            return np.where(factors > 0, np.inf, 0)
        return (4 * half - whole) * factors + (2 * whole - 4 * half) * factors**2

    def most_factor(self, radius: float) -> float:
        """Return the largest factor that a max-norm limit allows."""
        longest = float(np.hypot.reduce(np.abs(self.scene.W), axis=1).max())
        return radius / longest if longest else np.inf


def leads(scene: Scene, count: int) -> Floats:
    """Return how far the right class's score is ahead of the best wrong one, for the first few examples."""
    scores, y = scene.result.scores[:count], scene.examples.y[:count]
    right = np.arange(scores.shape[1]) == y[:, None]
    return np.asarray(scores[right] - np.where(right, -np.inf, scores).max(axis=1))
