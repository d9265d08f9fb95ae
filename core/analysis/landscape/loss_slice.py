"""Everything that the Landscape page draws of one plane: maps over it, and curves along a line of it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from losslab.core.analysis.landscape.plane import Plane
from losslab.core.analysis.landscape.whole import Scores
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.analysis.workbench.profile import Span
from losslab.core.base.arrays import Floats
from losslab.core.fast.grid_sums import CancelCheck
from losslab.core.ml.losses import Loss
from losslab.core.scene.objective import ObjectiveSettings

Place = tuple[float, float]

ALONE = 2  # where the selected example's own loss is among a slice's three


@dataclass(frozen=True)
class LossSlice:
    """The loss over a plane: what is to be measured. Equal slices give equal numbers."""

    plane: Plane  # as the penalty sees it
    scores: Scores  # of at least `count` examples, the selected one first
    count: int
    objective: ObjectiveSettings
    with_penalty: bool
    spans: tuple[Span, Span]

    @cached_property
    def losses(self) -> tuple[Loss, Loss]:
        """The pair to compare: the chosen loss and softmax, or if softmax is chosen, the SVM and softmax."""
        return self.objective.svm if self.chosen else self.objective.L, self.objective.softmax

    @property
    def chosen(self) -> int:
        """Which of the pair the scene uses."""
        return int(self.objective.loss == "softmax")

    @property
    def penalty_has_kinks(self) -> bool:
        """Whether the pictures include a penalty with |w| in it."""
        return self.with_penalty and bool(self.objective.R.derivative(np.zeros(1), 1)[0])

    def of_fewer(self, count: int) -> "LossSlice":
        return replace(self, count=min(count, self.count))

    def _penalty(self, a: Floats, b: Floats, check_cancelled: CancelCheck) -> Floats | float:
        return self.plane.penalty(self.objective, a, b, check_cancelled) if self.with_penalty else 0.0

    def grids(self, a: Floats, b: Floats, check_cancelled: CancelCheck = lambda: None) -> list[Floats]:
        """Return three tables (A, B): the pair's means, and the chosen loss of the selected example alone."""
        penalty = self._penalty(a, b, check_cancelled)
        tables = self.scores.head(self.count).mean_losses(self.losses, a, b, check_cancelled)
        tables.append(self.scores.head(1).mean_loss(self.objective.L, a, b, check_cancelled))
        return [table + penalty for table in tables]

    def at(self, place: Place) -> list[float]:
        """Return the same three at one point."""
        a, b = np.array(place)[:, None]
        penalty = self.objective.cost(self.plane.at(*place)[0]) if self.with_penalty else 0.0
        wanted = [*((self.count, loss) for loss in self.losses), (1, self.objective.L)]
        return [float(self.scores.head(count).at_points(loss, a, b)[0]) + penalty for count, loss in wanted]

    def maps(self, points: int, check_cancelled: CancelCheck = lambda: None) -> list[LossMap]:
        a, b = (np.linspace(*span, points) for span in self.spans)
        return [LossMap(a, b, table.T) for table in self.grids(a, b, check_cancelled)]

    def chosen_map(self, points: int, check_cancelled: CancelCheck = lambda: None) -> LossMap:
        """Return only the mean of the chosen loss."""
        a, b = (np.linspace(*span, points) for span in self.spans)
        loss = self.scores.head(self.count).mean_loss(self.objective.L, a, b, check_cancelled)
        return LossMap(a, b, (loss + self._penalty(a, b, check_cancelled)).T)

    def curves(self, b: float, points: int, check_cancelled: CancelCheck = lambda: None) -> tuple[Floats, list[Floats]]:
        """Return points along a, and the three losses at them."""
        a = np.linspace(*self.spans[0], points)
        return a, [table[:, 0] for table in self.grids(a, np.array([b]), check_cancelled)]


def read_across(surface: LossMap, b: float) -> Floats:
    """Return a quick estimate of the curve at height b, from the rows of a map on either side of it."""
    rows = np.arange(len(surface.up))
    place = np.interp(b, surface.up, rows)
    below = min(int(place), len(rows) - 2)
    share = place - below
    return np.asarray((1 - share) * surface.loss[below] + share * surface.loss[below + 1])


def draped(path: Floats, surface: LossMap) -> tuple[Floats, Floats, Floats]:
    """Return a, b and the loss along the part of a path (T, 2) that is on a map, closely enough to hug it."""
    along = np.linspace(0, len(path) - 1, (len(path) - 1) * max(1, 100 // len(path)) + 1)
    a, b = (np.interp(along, np.arange(len(path)), axis) for axis in path.T)
    on_map = (surface.across[0] <= a) & (a <= surface.across[-1]) & (surface.up[0] <= b) & (b <= surface.up[-1])
    a, b = a[on_map], b[on_map]
    return a, b, np.array([np.interp(x, surface.across, read_across(surface, y)) for x, y in zip(a, b, strict=True)])
