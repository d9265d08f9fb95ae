"""Two weights, with the others held: where the data loss's contours touch the penalty's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from losslab.core.analysis.regularization.strength import stops
from losslab.core.analysis.workbench.lossmap import LossMap, contours
from losslab.core.analysis.workbench.profile import Span
from losslab.core.base.arrays import Floats, root_mean_square
from losslab.core.data.splits import stratified_sample
from losslab.core.fast.curves import score_rates
from losslab.core.fast.grid_sums import CancelCheck
from losslab.core.fast.margin_curves import for_searching
from losslab.core.fast.score_plane import ScorePlane
from losslab.core.fast.stacks import losses_of
from losslab.core.ml.penalties import Penalty
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import BIAS, Scene, Weight

MOST_SCORES = 10_000
CUTS = 110  # each leaves 77% of the area, so these leave 6e-7 of the width
MOST_STOPS = 300
SIMILAR = 10  # features within this factor of each other are drawn to one scale
CUTS_A_DECADE = 18  # more, for each tenfold of width beyond a score of 1
LARGEST_SCORE = 1e9  # beside a larger one, a penalty is lost in rounding
LARGEST_NUMBER = 1e100  # weights and features get squared
ROUNDING = 1e-14  # of a total
_TURN = np.linspace(0, 2 * np.pi, 97)  # meets the axes exactly, where the diamond has its corners
_AROUND = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def is_solvable(scene: Scene) -> bool:
    """Return whether the loss is a bowl, and the numbers are of a size for a penalty to be weighed against it."""
    if not scene.objective.L.is_bowl:
        return False
    scores, W, x = (max(each.max(), -each.min()) for each in (scene.result.scores, scene.W, scene.examples.x))
    return bool(scores <= LARGEST_SCORE and max(W, x) <= LARGEST_NUMBER and not 0 < x < 1 / LARGEST_NUMBER)


def live_columns(scene: Scene, start: int = 0) -> Iterator[int]:
    """Yield each column from `start` round again, but those whose feature is always zero last: they move no score."""
    x = scene.examples.x
    for wanted in (True, False):
        yield from (column for column in chain(range(start, x.shape[1]), range(start)) if x[:, column].any() == wanted)


def pair_of(scene: Scene) -> tuple[Weight, Weight]:
    """Return the selected weight and another of its class, since max norm limits each class. Never a bias."""
    (row, column), other = scene.view.weight, scene.view.second_weight
    columns = live_columns(scene, 0 if column == BIAS else column)
    first = Weight(row, next(columns))
    if scene.W.shape[1] == 1:
        return first, Weight((row + 1) % len(scene.classes), 0)
    suits = other.row == row and other.column not in (BIAS, first.column)
    return first, other if suits else Weight(row, next(columns))


@dataclass(frozen=True, eq=False)
class Plane:
    """The loss over the pair. Points are rows (M, 2), one for each of M strengths."""

    scene: Scene
    objective: ObjectiveSettings  # its own strength is not used

    @cached_property
    def pair(self) -> tuple[Weight, Weight]:
        return pair_of(self.scene)

    @cached_property
    def now(self) -> Floats:
        return np.array([self.scene.value(weight) for weight in self.pair])

    @cached_property
    def scores(self) -> ScorePlane:
        """The scores, starting from where both weights are zero."""
        scene = self.scene
        rows = stratified_sample(scene.examples.y, max(1, MOST_SCORES // len(scene.classes)), scene.seed)
        first, second = (score_rates(len(scene.classes), each.row, scene.rates(each)[rows]) for each in self.pair)
        start = scene.result.scores[rows] - self.now[0] * first - self.now[1] * second
        return ScorePlane(scene.examples.y[rows], start, first, second)

    @cached_property
    def sizes(self) -> Floats:
        """About how fast the scores move with each of the two weights."""
        sizes = root_mean_square(np.column_stack([self.scene.rates(weight) for weight in self.pair]), axis=0)
        return np.where(sizes > 0, np.maximum(sizes, 1 / LARGEST_NUMBER), sizes.max() or 1.0)

    @property
    def size(self) -> float:
        return float(self.sizes[1] if self.stretch != 1 else root_mean_square(self.sizes))

    @property
    def stretch(self) -> float:
        """How many units across take the room of one unit up. On one scale, unlike features would be a sliver."""
        ratio = float(self.sizes[1] / self.sizes[0])
        return 1.0 if 1 / SIMILAR <= ratio <= SIMILAR else ratio

    def horizons(self, strengths: Floats) -> Floats:
        """Return how far from zero each weight of an optimum can be, (M, 2). With lambda = 0 this is only a guess."""
        guess = 30 * (1 + self.objective.margin + float(np.abs(self.scores.start).max())) / self.sizes
        if not self.objective.uses_lambda:
            bound = strengths
        else:  # the penalty cannot cost more than the loss does at zero
            cost = self.data_loss(np.zeros((1, 2)))[0][0] / np.maximum(strengths, 1e-200)
            bound = np.sqrt(cost) if self.objective.R.quadratic else cost
        return np.where(strengths[:, None] > 0, np.minimum(2 * bound[:, None] + 1e-9 * guess, 1e6 * guess), guess)

    @property
    def strengths(self) -> Floats:
        """Every stop of the slider, and any more that features of these sizes call for."""
        return np.union1d(*(stops(self.objective, sizes, MOST_STOPS) for sizes in (self.sizes, np.array([0.1, 10]))))

    def map(
        self, spans: tuple[Span, Span], points: tuple[int, int], check_cancelled: CancelCheck = lambda: None
    ) -> LossMap:
        across, up = (np.linspace(*span, count) for span, count in zip(spans, points, strict=True))
        return LossMap(
            across, up, self.scores.mean_loss(for_searching(self.objective.L), across, up, check_cancelled).T
        )

    def data_loss(self, points: Floats) -> tuple[Floats, Floats]:
        """Return the mean loss at each point (M,), and its gradient (M, 2)."""
        plane, loss = self.scores, for_searching(self.objective.L)
        rates = np.stack([plane.first.T, plane.second.T])
        losses, dscores = losses_of(loss, plane.start.T + np.tensordot(points, rates, 1), plane.y)
        gradients = np.tensordot(loss.weighted(dscores, plane.y), rates, ((1, 2), (1, 2))) / len(plane)
        return loss.mean(losses, plane.y), gradients

    def rooms(self, radii: Floats, moving: int = 2) -> Floats:
        """Return how long max norm lets the first `moving` weights be, or -1 where the held ones already break it."""
        row, columns = self.pair[0].row, [weight.column for weight in self.pair[:moving]]
        spare = radii**2 - (np.delete(self.scene.W[row], columns) ** 2).sum()
        return np.where(spare >= 0, np.sqrt(np.abs(spare)), -1)

    def _limited(self, points: Floats) -> Floats:
        """Return the part of each point that max norm measures: all of it, or in two classes the larger weight."""
        if self.pair[0].row == self.pair[1].row:
            return points
        return np.asarray(points * (np.arange(2) == np.abs(points).argmax(axis=1)[:, None]))

    def _total(self, points: Floats, strengths: Floats) -> tuple[Floats, Floats]:
        """Return the total, which is infinite beyond a limit, and a direction in which it only gets worse."""
        loss, uphill = self.data_loss(points)
        if self.objective.uses_lambda:
            R = self.objective.R
            return loss + strengths * R.cost(points).sum(axis=1), uphill + strengths[:, None] * R.derivative(points)
        # Where the loss is flat, a tiny L2 term picks the point nearest to zero.
        trace, limited = 1e-10 * self.sizes**2, self._limited(points)
        loss, uphill = loss + (trace * points**2).sum(axis=1), uphill + 2 * trace * points
        beyond = np.hypot(*limited.T) > self.rooms(strengths)
        return np.where(beyond, np.inf, loss), np.where(beyond[:, None], limited, uphill)

    def optima(self, strengths: Floats, check_cancelled: CancelCheck = lambda: None) -> Floats:
        """Return the lowest point for each strength, or NaN where there is none within the horizon.

        This is the ellipsoid method, which kinks cannot stall. A convex loss is no lower anywhere on the uphill
        side of a point, so cut an ellipse in half there and draw the smallest ellipse round the other half.
        """
        count, horizons = len(strengths), self.horizons(strengths)
        centres, axes = np.zeros((count, 2)), horizons[:, :, None] * np.eye(2)
        best, lowest = centres.copy(), np.full(count, np.inf)
        decades = np.log10(np.maximum(horizons * self.sizes, 1)).mean(axis=1).max()
        for _ in range(CUTS + int(CUTS_A_DECADE * decades)):
            check_cancelled()
            totals, uphill = self._total(centres, strengths)
            better = totals < lowest
            best[better], lowest[better] = centres[better], totals[better]
            normal = np.einsum("mij,mi->mj", axes, uphill)
            normal /= np.maximum(np.hypot(*normal.T), 1e-300)[:, None]
            reach = np.einsum("mij,mj->mi", axes, normal)
            centres = centres - reach / 3
            axes = np.sqrt(4 / 3) * axes + (2 / 3 - np.sqrt(4 / 3)) * reach[:, :, None] * normal[:, None, :]
        slack = ROUNDING * self.objective.R.abs_share
        for kept in ((0, 1), (1, 0)):  # the cuts only come near a corner: step onto it if it is as low
            totals = self._total(best * kept, strengths)[0]
            better = totals <= lowest * (1 + slack)
            best[better], lowest[better] = best[better] * kept, totals[better]
        found = np.isfinite(lowest) & (np.hypot(*(best / horizons).T) < 0.9)
        return np.where(found[:, None], best + 0.0, np.nan)

    def outline(self, optimum: Floats, strength: float) -> Floats:
        """Return points round the limit, or round all that the penalty charges as much for as the optimum."""
        if self.objective.uses_lambda:
            return level_set(self.objective.R, optimum, self.stretch)
        room = max(0.0, float(self.rooms(np.array(strength))))
        around = _directions(self.stretch)
        return np.asarray(room * around / np.hypot(*self._limited(around).T)[:, None])


def hinge_contour(surface: LossMap, level: float) -> list[Floats]:
    """Return one contour of a hinge loss, even if it is the rim of a flat valley.

    Interpolation would put that rim on the grid's own points, in a staircase. So continue the slopes one cell
    below the floor, and the rim falls where they cross it.
    """
    loss = surface.loss
    floor = float(loss.min() + 1e-6 * np.ptp(loss))
    flat = loss <= floor
    if flat.sum() > 2:
        below = np.full(loss.shape, -np.inf)
        for turns in range(4):
            heights, low, out = (np.rot90(each, turns) for each in (loss, flat, below))
            continued = np.where(low[:-2] & ~low[1:-1], 2 * heights[1:-1] - heights[2:], -np.inf)
            np.maximum(out[:-2], continued, out=out[:-2])
        surface = replace(surface, loss=np.where(np.isfinite(below), np.minimum(below, loss), loss))
        level = max(level, floor)
    return contours(surface, np.array([level]))[level]


def _directions(stretch: float) -> Floats:
    """Return unit vectors all round, evenly spaced on a map with this stretch."""
    around = np.where(np.abs(_AROUND) < 1e-9, 0, _AROUND) * (stretch, 1)
    return np.asarray(around / np.hypot(*around.T)[:, None])


def level_set(penalty: Penalty, point: Floats, stretch: float = 1.0) -> Floats:
    """Along each direction the cost is a t^2 + b t. Solve for the t at which it equals the point's."""
    level, around = float(penalty.cost(point).sum()), _directions(stretch)
    if not level:
        return np.zeros(around.shape)
    once, twice = (penalty.cost(t * around).sum(axis=1) for t in (1, 2))
    a, b = twice / 2 - once, 2 * once - twice / 2
    return np.asarray(around * (2 * level / (b + np.sqrt(b * b + 4 * a * level)))[:, None])
