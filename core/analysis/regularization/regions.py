"""Where each model on the regularization path draws its boundaries, for a data set with two features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from losslab.core.analysis.regularization.path import training_rows
from losslab.core.analysis.solvers.optimum import Optimum
from losslab.core.analysis.workbench.lossmap import LossMap, contours
from losslab.core.base.arrays import Floats, Ints
from losslab.core.fast.examples import Examples
from losslab.core.scene.scene import Scene

SIDE = 64  # points along each side of the grid
MOST_CLASSES, MOST_UNITS, MOST_POINTS = 10, 200, 200


def has_regions(scene: Scene) -> bool:
    small = len(scene.classes) <= MOST_CLASSES and scene.W.shape[1] <= MOST_UNITS
    return scene.data is not None and scene.raw_examples.x.shape[1] == 2 and small


@dataclass(frozen=True, eq=False)
class RegionGrid:
    scene: Scene

    @cached_property
    def points(self) -> Examples:
        """Some of the examples that the path trains on, before any hidden layer."""
        assert self.scene.data
        rows = training_rows(self.scene)
        return self.scene.data.examples(rows[:: -(-len(rows) // MOST_POINTS)])

    @cached_property
    def axes(self) -> list[Floats]:
        low, high = self.points.x.min(axis=0), self.points.x.max(axis=0)
        slack = 0.1 * np.where(high > low, high - low, 1)
        return list(np.linspace(low - slack, high + slack, SIDE).T)

    @cached_property
    def _features(self) -> Floats:
        x = np.column_stack([each.ravel() for each in np.meshgrid(*self.axes)])
        grid = Examples(x, np.zeros(len(x), int), ("",) * len(x), self.points.features)
        return self.scene.with_examples(grid).examples.x

    def regions(self, model: Optimum) -> tuple[Ints, list[Floats]]:
        """Return the class that wins at each point of the grid, bottom row first, and the lines between classes."""
        scores = (model.W @ self._features.T + model.b[:, None]).reshape(-1, SIDE, SIDE)
        lines: list[Floats] = []
        for klass in range(len(scores) - 1):  # the last class's edges are all another's too
            lead = scores[klass] - np.delete(scores, klass, axis=0).max(axis=0)
            lines += contours(LossMap(self.axes[0], self.axes[1], lead), np.zeros(1))[0.0]
        return scores.argmax(axis=0), lines
