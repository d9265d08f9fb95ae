"""Finite differences along one weight, and how their error depends on h."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from losslab.core.analysis.gradients.checker import ROUNDING
from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import rounded
from losslab.core.fast.examples import Examples
from losslab.core.scene.scene import BIAS, Scene, Weight
from losslab.core.scene.views.gradients import LEAST_H

# Round numbers, so that typing one gives the very error that was plotted for it.
HS = np.array([*(float(f"{digit}e{power}") for power in range(-14, 1) for digit in (1, 2, 5)), 10.0])
SCORES_AT_ONCE = 50_000
QUICK_SCORES = 300  # up to this many scores, a curve of differences fits in a frame


def usual_h(scene: Scene) -> float:
    """Return a step whose secant can be seen on a small scene. A data set's slopes are slight, and need a finer one."""
    most_moved = 0.05 if scene.data else 5  # by any score
    return max(LEAST_H, rounded(most_moved / max(_largest(scene.examples), 2 * most_moved, 1), 1))


@lru_cache(maxsize=1)
def _largest(examples: Examples) -> float:
    return float(np.abs(examples.x).max())


def h_of(scene: Scene) -> float:
    return scene.views.gradients.h or usual_h(scene)


def reach_of(scene: Scene) -> float:
    """Return how far to each side of the selected weight a picture of its secant should go."""
    weight = scene.view.weight
    usual = 30 * usual_h(scene) if scene.data else 4 * Bowl(scene, weight, scene.objective.L).unit
    return max(usual, 1.1 * h_of(scene), 1e-3 * abs(scene.value(weight)))


def weight_count(scene: Scene) -> int:
    """Count the last layer's weights and biases, which the walk goes through."""
    return scene.W.size + scene.b.size


def weight_at(scene: Scene, position: int) -> Weight:
    """The walk goes through each class's weights, and then its bias."""
    features = scene.W.shape[1]
    row, column = divmod(position % weight_count(scene), features + 1)
    return Weight(row, BIAS if column == features else column)


def position_of(scene: Scene, weight: Weight) -> int:
    width = int(scene.W.shape[1]) + 1
    return weight.row * width + weight.column % width


def losses_after(scene: Scene, weight: Weight, steps: Floats) -> Floats:
    """Return the total loss after each step of one weight, calculated in the precision of `steps`.

    Only one class's scores move, so the other weights' products are not repeated.
    """
    objective, result, now, precision = scene.objective, scene.result, scene.value(weight), steps.dtype
    x, moved = scene.rates(weight), precision.type(now) + steps
    others = (result.scores[:, weight.row] - now * x).astype(precision)
    means = []
    at_once = max(1, SCORES_AT_ONCE // result.scores.size)
    for start in range(0, len(moved), at_once):
        some = moved[start : start + at_once]
        scores = np.tile(result.scores.T.astype(precision), len(some))
        scores[weight.row] = (others + some[:, None] * x.astype(precision)).ravel()
        losses = objective.L(scores.T, np.tile(scene.examples.y, len(some)))
        means.append(objective.L.weighted(losses.reshape(len(some), -1), scene.examples.y).mean(axis=1))
    data_loss: Floats = np.concatenate(means)
    if weight.column == BIAS or not objective.penalized:
        return data_loss + result.penalty
    rest = result.penalty - objective.cost(np.array(now))
    return data_loss + (rest + objective.lambda_ * objective.R.cost(moved))


def secant_slopes(scene: Scene, hs: Floats) -> Floats:
    """Return the scene's kind of difference along the selected weight, for each step."""
    backs = -hs * scene.views.gradients.centred
    with np.errstate(all="ignore"):
        after, before = np.split(losses_after(scene, scene.view.weight, np.concatenate([hs, backs])), 2)
        slopes: Floats = (after - before) / (hs - backs)
    return slopes


def rounding_bound(scene: Scene, weight: Weight) -> float:
    """Return the most that float64's rounding moves the loss near a weight. Over h, it bounds a difference's."""
    scores = float(np.abs(scene.result.scores).max() + np.abs(scene.value(weight) * scene.rates(weight)).max())
    steepest = float(np.abs(scene.objective.L.with_gradient(scene.result.scores, scene.examples.y)[1]).max())
    return ROUNDING * (abs(scene.result.total) + scores * max(1.0, steepest))


def bends(scene: Scene, weight: Weight) -> bool:
    """Return whether the total loss along a weight is anything but straight pieces."""
    curved = not scene.objective.L.piecewise_linear and bool(scene.rates(weight).any())
    return curved or (weight.column != BIAS and scene.objective.square_strength > 0)


@dataclass(frozen=True)
class Secant:
    """The line through the loss at w + `back` and at w + h."""

    back: float  # 0 for a forward difference, -h for a centred one
    h: float
    before: float
    after: float

    @property
    def slope(self) -> float:
        return (self.after - self.before) / (self.h - self.back)

    def drowns(self, bowl: Bowl) -> bool:
        """Return whether the loss moves over this step, but by less than its rounding.

        If it is convex, it is steepest at one of the ends.
        """
        least = ROUNDING * abs(self.before) / (self.h - self.back)
        if not (bowl.loss.convex and 0 < abs(bowl.scene.gradient(bowl.weight)) <= least):
            return False
        ends = bowl.slopes(np.array([self.back], float), 1), bowl.slopes(np.array([self.h], float), -1)
        return bool(np.abs(ends).max() <= least)


_secants: WeakKeyDictionary[Scene, dict[Weight, Secant]] = WeakKeyDictionary()


def secant(scene: Scene, weight: Weight) -> Secant:
    """Each costs two evaluations of the loss and several panels show it, so it is kept as long as the scene is."""
    known = _secants.setdefault(scene, {})
    if weight not in known:
        h = h_of(scene)
        back = -h if scene.views.gradients.centred else 0.0
        known[weight] = Secant(back, h, *losses_after(scene, weight, np.array([back, h], float)).tolist())
    return known[weight]


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    centred: bool
    bits: int
    errors: Floats  # |numerical - analytic| at each of HS; not finite where the precision overflows
    noise: float  # the most that rounding moves the loss

    @cached_property
    def envelope(self) -> Floats:
        """The largest of each error and its two neighbours, since rounding now and then gets a slope right by luck."""
        padded = np.pad(np.nan_to_num(self.errors, nan=np.inf, posinf=np.inf), 1, "edge")
        largest: Floats = np.max([padded[:-2], padded[1:-1], padded[2:]], axis=0)
        return largest

    @cached_property
    def turn(self) -> int | None:
        """The index of the h where rounding gives way to bending or a kink, if rounding cannot explain every error."""
        beyond = np.flatnonzero(np.isfinite(self.errors) & (self.errors * HS > self.noise))
        if not len(beyond):
            return None
        return int(beyond[0] - self.envelope[beyond[0] :: -1].argmin())


def error_curves(scene: Scene, weight: Weight) -> list[ErrorCurve]:
    curves, bound = [], rounding_bound(scene, weight)
    for bits, precision in ((64, np.float64), (32, np.float32)):
        noise = bound * float(np.finfo(precision).eps) / float(np.finfo(float).eps)
        hs: Floats = np.array(HS, precision)
        with np.errstate(all="ignore"):
            losses = losses_after(scene, weight, np.concatenate([hs, -hs, np.zeros(1, precision)]))
            (ahead, behind), here = np.split(losses[:-1], 2), losses[-1]
            for centred, slopes in ((False, (ahead - here) / hs), (True, (ahead - behind) / (2 * hs))):
                curves.append(ErrorCurve(centred, bits, np.abs(slopes.astype(float) - scene.gradient(weight)), noise))
    return curves
