"""Each example's loss as one class's score moves along a line: s_c + rate * t.

A hinge along such a line is a ramp, max(0, offset + rate * t), which switches on or off at one
point. Knowing those points gives the kinks exactly, and sums of many ramps cheaply.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from losslab.core.base.arrays import Floats, Ints, zero_if_rounding
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Logistic, Loss, SmoothedSoftmax, Softmax, log_softmax, one_hot, softplus


class Curves(ABC):
    """G curves of one variable t. The points `ts` are always in rising order."""

    steep: ClassVar[bool] = False  # whether it may grow too fast, or too far, for a plot to hold it all

    @property
    def smooth(self) -> bool:
        """Whether it bends everywhere, with no straight stretch."""
        return True

    @abstractmethod
    def values(self, ts: Floats) -> Floats:
        """Return (G, T)."""

    @abstractmethod
    def slopes(self, ts: Floats, side: int) -> Floats:
        """Return (G, T): the slopes just left (side -1) or just right (+1) of each point."""

    @abstractmethod
    def averaged(self, weights: Floats | None = None) -> "Curves":
        """Return the mean curve. Any weights (G,) must average 1."""

    def knees(self, curve: int | None = None) -> Floats:
        """Return where one curve, or any, changes most, in rising order."""
        return np.empty(0)

    def kinks(self, curve: int | None = None) -> Floats:
        """Return where the slope jumps."""
        return np.empty(0)

    @property
    def straight(self) -> bool:
        """Whether straight lines from knee to knee are the whole curve."""
        return False


def expanded(offset: Floats, rate: Floats, power: int) -> tuple[Floats, ...]:
    """Return (offset + rate t) ** power as the coefficients of 1, t and t^2."""
    return (offset, rate) if power == 1 else (offset * offset, 2 * offset * rate, rate * rate)


def first_bins(owner: Ints, rate: Floats, points: int) -> Ints:
    """Return where each ramp's row of bins begins. A curve has a row for rising ramps, and one for falling."""
    return np.asarray((2 * owner + (rate < 0)) * (points + 1))


def running_sums(totals: Floats, ts: Floats, *extra: Floats) -> Floats:
    """Add up c0 + c1 t + ... over the K binned ramps that are on at each of T points, in time K + T, not K T.

    A running sum from the left gathers the rising ramps, and one from the right the falling ones.
    """
    parts = list(extra)
    for degree, total in enumerate(totals):
        for on in (total[:, 0, :-1].cumsum(axis=1), total[:, 1, :0:-1].cumsum(axis=1)[:, ::-1]):
            parts.append(on * ts**degree if degree else on)
    return zero_if_rounding(np.asarray(sum(parts)), sum(np.abs(part) for part in parts))


@dataclass(frozen=True, eq=False)
class Ramps(Curves):
    """Curve g is share * (level[g] + tilt[g] t + the sum of its ramps, each raised to `power`)."""

    smooth = False
    level: Floats  # (G,)
    tilt: Floats  # (G,)
    owner: Ints  # (K,) the curve that each ramp belongs to
    offset: Floats  # (K,)
    rate: Floats  # (K,) never zero
    power: int = 1
    share: float = 1.0
    gain: Floats | None = None  # (K,) a factor for each ramp

    @staticmethod
    def summed(offsets: Floats, rates: Floats, power: int = 1, share: float = 1.0) -> "Ramps":
        """Return a curve for each row of terms. Terms that stay put go into its level."""
        moving = rates != 0
        places = np.flatnonzero(moving.T)  # class by class, as they are stored
        offset, rate = (part.T.ravel()[places] for part in (offsets, rates))
        still = np.maximum(offsets.T, 0, order="C")
        still.ravel()[places] = 0
        level = (still**2 if power == 2 else still).sum(axis=0)
        return Ramps(level, np.zeros_like(level), places % len(level), offset, rate, power, share)

    @staticmethod
    def largest(offsets: Floats, rates: Floats) -> "Ramps":
        """Return, for each row of terms, the largest of them and zero.

        Far to the left the term with the lowest rate leads. Each time a steeper one overtakes the
        leader, their difference is a new ramp.
        """
        offsets, rates = (np.column_stack([part, np.zeros(len(part))]) for part in (offsets, rates))
        rows = np.arange(len(offsets))
        leader = np.where(rates == rates.min(axis=1, keepdims=True), offsets, -np.inf).argmax(axis=1)
        level, tilt = offsets[rows, leader], rates[rows, leader]
        found = []
        while len(rows):
            leading = offsets[rows, leader][:, None]
            behind = zero_if_rounding(offsets[rows] - leading, np.abs(leading) + 1)
            gain = rates[rows] - rates[rows, leader][:, None]
            crossing = np.divide(-behind, gain, out=np.full_like(gain, np.inf), where=gain > 0)
            overtaken = np.flatnonzero(crossing.min(axis=1) < np.inf)
            rows, leader = rows[overtaken], crossing.argmin(axis=1)[overtaken]
            found.append((rows, behind[overtaken, leader], gain[overtaken, leader]))
        owner, offset, rate = (np.concatenate(part) for part in zip(*found, strict=True))
        return Ramps(level, tilt, owner, offset, rate)

    @staticmethod
    def fanned(offset: float, rates: Floats, power: int, share: float) -> "Ramps":
        """Return one curve, of terms that all start from the same offset, which is not negative."""
        rates = np.sort(rates)  # and so are their switch points, on either side of zero
        moving = np.concatenate([rates[np.searchsorted(rates, 0, "right") :], rates[: np.searchsorted(rates, 0)]])
        level = np.full(1, offset) ** power * (len(rates) - len(moving))
        return _InOrder(
            level, np.zeros(1), np.zeros(len(moving), int), np.full(len(moving), offset), moving, power, share
        )

    @cached_property
    def _switch_points(self) -> Floats:
        return -self.offset / self.rate

    @cached_property
    def _speed(self) -> float:
        """Squares are expanded in speed * t, which is the size of a score however large the rates are."""
        return float(np.abs(self.rate).max(initial=0)) if self.power == 2 else 1.0

    def values(self, ts: Floats) -> Floats:
        coefficients = expanded(self.offset, self.rate / self._speed, self.power)
        return self._polynomial(ts, 1, coefficients, self.level[:, None], self.tilt[:, None] * ts)

    def slopes(self, ts: Floats, side: int) -> Floats:
        a, b = self.offset, self.rate
        coefficients = (b,) if self.power == 1 else (2 * a * b, 2 * b * (b / self._speed))
        return self._polynomial(ts, side, coefficients, self.tilt[:, None])

    def _polynomial(self, ts: Floats, side: int, coefficients: tuple[Floats, ...], *extra: Floats) -> Floats:
        if self.gain is not None:
            coefficients = tuple(self.gain * each for each in coefficients)
        return self.share * running_sums(self._binned(ts, side, coefficients), self._speed * ts, *extra)

    def _binned(self, ts: Floats, side: int, coefficients: tuple[Floats, ...]) -> Floats:
        """Put each ramp's coefficients in the bin where it switches: its first, plus the number of points before."""
        switch = ts.searchsorted(self._switch_points, "left" if side > 0 else "right")
        bins = first_bins(self.owner, self.rate, len(ts)) + switch
        totals = np.zeros((len(coefficients), len(self.level), 2, len(ts) + 1))
        for total, coefficient in zip(totals, coefficients, strict=True):
            np.add.at(total.ravel(), bins, coefficient)
        return totals

    def grouped(self, groups: int) -> "Ramps":
        """Cut the curves into equal runs, and return the mean of each run."""
        size = len(self.level) // groups
        level, tilt = (part.reshape(groups, size).sum(axis=1) for part in (self.level, self.tilt))
        return Ramps(level, tilt, self.owner // size, self.offset, self.rate, self.power, self.share / size)

    def averaged(self, weights: Floats | None = None) -> "Ramps":
        level, tilt = ((part if weights is None else weights * part).sum()[None] for part in (self.level, self.tilt))
        points, ways = self._switch_points, (np.flatnonzero(self.rate > 0), np.flatnonzero(self.rate < 0))
        order = np.concatenate([way[np.argsort(points[way])] for way in ways])
        owner, share = np.zeros(len(order), int), self.share / len(self.level)
        gain = None if weights is None else weights[self.owner[order]]
        return _InOrder(level, tilt, owner, self.offset[order], self.rate[order], self.power, share, gain)

    def knees(self, curve: int | None = None) -> Floats:
        return switches(self.offset, self.rate, None if curve is None else self.owner == curve)

    def kinks(self, curve: int | None = None) -> Floats:
        return self.knees(curve) if self.straight else np.empty(0)

    @property
    def straight(self) -> bool:
        return self.power == 1


class _InOrder(Ramps):
    """One curve of many ramps: the rising ones and then the falling ones, each in order. A bin is then a slice."""

    def _binned(self, ts: Floats, side: int, coefficients: tuple[Floats, ...]) -> Floats:
        rising = int(np.count_nonzero(self.rate > 0))
        ways = self._switch_points[:rising], self._switch_points[rising:]
        up, down = (points.searchsorted(ts, "right" if side > 0 else "left") for points in ways)
        edges = np.concatenate([[0], up, [rising], rising + down, [len(self.rate)]])
        starts, filled = edges[:-1], edges[1:] > edges[:-1]
        totals = np.zeros((len(coefficients), len(starts)))
        for total, coefficient in zip(totals, coefficients, strict=True):
            total[filled] = np.add.reduceat(coefficient, starts[filled])
        return totals.reshape(len(coefficients), 1, 2, -1)


@dataclass(frozen=True, eq=False)
class SoftRamps(Curves):
    """Curve g is tilt[g] t plus the mean over k of level + gain ln(1 + exp(offset + rate t)): a rounded ramp."""

    level: Floats  # each (G, K)
    offset: Floats
    rate: Floats
    gain: Floats  # (K,)
    tilt: Floats | None = None  # (G, 1)

    def _inside(self, ts: Floats) -> Iterator[Floats]:
        """Yield offset + rate t (G, T, K) for a few points at a time. Worked on in place, they stay in the cache."""
        few = max(1, _CACHED // self.rate.size)
        for start in range(0, max(1, len(ts)), few):
            z = self.rate[:, None, :] * ts[start : start + few, None]
            z += self.offset[:, None, :]
            yield z

    def values(self, ts: Floats) -> Floats:
        sums = []
        for z in self._inside(ts):  # ln(1 + exp(z)) = max(0, z) + ln(1 + exp(-|z|))
            corner = np.copysign(z, -1)
            np.log1p(_exp_in_place(corner), out=corner)
            corner += np.maximum(z, 0, out=z)
            sums.append(corner @ self.gain)
        values = np.asarray(np.hstack(sums) / self.rate.shape[1] + self.level.mean(axis=1, keepdims=True))
        return values if self.tilt is None else values + self.tilt * ts

    def slopes(self, ts: Floats, side: int) -> Floats:
        sums = []
        for z in self._inside(ts):  # the slope of each is exp(z) / (1 + exp(z))
            _exp_in_place(np.minimum(z, _UNDERFLOW, out=z))
            z /= 1 + z
            sums.append((z @ (self.gain * self.rate)[:, :, None])[:, :, 0])
        slopes = np.asarray(np.hstack(sums) / self.rate.shape[1])
        return slopes if self.tilt is None else slopes + self.tilt

    def saturated(self, t: float) -> bool:
        """Return whether every corner is so far from t that rounding hides how the slope changes there."""
        return self.tilt is None and bool((np.abs(self.offset + self.rate * t)[self.rate != 0] > 20).all())

    def balance(self, low: float, high: float) -> float:
        """Find where one curve's slope is zero, keeping the straight parts apart from the corners' tiny tails."""
        offset, rate, slope = (part[self.rate != 0] for part in (self.offset, self.rate, self.gain * self.rate))
        for _ in range(80):
            middle = low / 2 + high / 2
            z = offset + rate * middle
            straight = float(zero_if_rounding(np.asarray(slope[z > 0].sum()), np.abs(slope[z > 0]).sum()))
            log_tails = -np.logaddexp(0, np.abs(z))
            tails = np.exp(log_tails if straight else log_tails - log_tails.max()) @ np.where(z > 0, -slope, slope)
            low, high = (low, middle) if straight + tails > 0 else (middle, high)
        return float(zero_if_rounding(np.asarray(low), float(np.abs(offset / rate).min())))

    def averaged(self, weights: Floats | None = None) -> "SoftRamps":
        gain = np.ones(len(self.level)) if weights is None else weights
        tilt = None if self.tilt is None else (gain @ self.tilt)[None] / len(gain)
        return SoftRamps(gain * self.level.T, self.offset.T, self.rate.T, gain, tilt)

    def knees(self, curve: int | None = None) -> Floats:
        rows = slice(None) if curve is None else curve
        return switches(self.offset[rows], self.rate[rows], self.rate[rows] != 0)


_UNDERFLOW = 700.0  # beyond this exp(-z) is as good as zero, and very slow to compute
_CACHED = 30_000  # numbers
_SHORT = 64  # so few numbers are sorted sooner as a list than as an array


def _exp_in_place(z: Floats) -> Floats:
    if z.min(initial=0) > -_UNDERFLOW:
        return np.exp(z, out=z)
    kept = z > -_UNDERFLOW
    return np.multiply(np.exp(np.maximum(z, -_UNDERFLOW, out=z), out=z), kept, out=z)


@dataclass(frozen=True, eq=False)
class Evaluated(Curves):
    """Any loss at all, by evaluating it at every point."""

    loss: Loss
    scores: Floats
    direction: Floats
    y: Ints
    shares: Floats | None = None  # (N,) of each example, if the one curve is their mean

    def _at(self, ts: Floats) -> Iterator[tuple[Floats, Ints]]:
        """To the loss, the examples at a few points are just more examples."""
        few = max(1, _CACHED // self.scores.size)
        for start in range(0, len(ts), few):
            some = ts[start : start + few]
            scores = self.scores.T[:, None] + some[:, None] * self.direction.T[:, None]
            yield scores.reshape(len(scores), -1).T, np.tile(self.y, len(some))

    def _curves(self, parts: list[Floats]) -> Floats:
        each = np.concatenate(parts).reshape(-1, len(self.y)).T
        return each if self.shares is None else (self.shares @ each)[None]

    def values(self, ts: Floats) -> Floats:
        return self._curves([self.loss(*part) for part in self._at(ts)])

    def slopes(self, ts: Floats, side: int) -> Floats:
        dscores = (self.loss.with_gradient(*part)[1].reshape(-1, *self.scores.shape) for part in self._at(ts))
        return self._curves([(each * self.direction).sum(axis=2).ravel() for each in dscores])

    def averaged(self, weights: Floats | None = None) -> "Evaluated":
        return replace(self, shares=(np.ones(len(self.y)) if weights is None else weights) / len(self.y))


def switches(offset: Floats, rate: Floats, chosen: np.ndarray | None) -> Floats:
    return in_order(-offset / rate if chosen is None else -offset[chosen] / rate[chosen])


def in_order(points: Floats) -> Floats:
    """Return the finite points in rising order, each once."""
    if len(points) <= _SHORT:
        return np.array(sorted({point + 0.0 for point in points.tolist() if math.isfinite(point)}), points.dtype)
    return np.unique(points[np.isfinite(points)]) + 0.0


def hinge_terms(loss: Hinge, scores: Floats, y: Ints, klass: int, rates: Floats) -> tuple[Floats, Floats]:
    """Return the offset and rate (N, C) of every term. Those that do not count are flat at zero."""
    offsets = loss.terms(scores, y)
    offsets *= loss.counted(y, scores.shape[1])
    return offsets, loss.gaps(score_rates(scores.shape[1], klass, rates), y)  # s_y - s_y never moves anyway


def along(loss: Loss, scores: Floats, y: Ints, klass: int, rates: Floats) -> Curves:
    """Return each example's loss as its score for `klass` moves by `rates[i] * t`."""
    if isinstance(loss, Hinge):
        terms = hinge_terms(loss, scores, y, klass, rates)
        if loss.combine == "largest":
            return Ramps.largest(*terms)
        return Ramps.summed(*terms, loss.power, loss.share(scores.shape[1]))
    if isinstance(loss, Softmax):
        return _soft_ramps(scores, y, klass, rates)
    if isinstance(loss, SmoothedSoftmax):  # it is softmax plus a part that is linear in the scores
        ramps, extra = (
            _soft_ramps(scores, y, klass, rates),
            one_hot(y, scores.shape[1]) - loss.target(y, scores.shape[1]),
        )
        level = ramps.level + (extra * scores).sum(axis=1, keepdims=True)
        return replace(ramps, level=level, tilt=extra[:, [klass]] * rates[:, None])
    if isinstance(loss, Logistic):
        return _sigmoid_ramps(scores, y, klass, rates)
    return Evaluated(loss, scores, score_rates(scores.shape[1], klass, rates), y)


def scaled(loss: Hinge, scores: Floats, y: Ints) -> Curves:
    """Return the plain mean loss as every score is multiplied by t, for t >= 0. Each term is then margin + gap * t."""
    gaps, counted = loss.gaps(scores, y), loss.counted(y, scores.shape[1])
    rates = gaps.max(axis=1, where=counted, initial=-np.inf) if loss.combine == "largest" else gaps.T[counted.T]
    return Ramps.fanned(float(loss.margin), rates, loss.power, loss.share(scores.shape[1]) / len(y))


def score_rates(classes: int, klass: int, rates: Floats) -> Floats:
    """Return how fast every score (N, C) moves, when only one class's do."""
    all_rates = np.zeros((classes, len(rates))).T  # stored class by class, like scores
    all_rates[:, klass] = rates
    return all_rates


def _soft_ramps(scores: Floats, y: Ints, klass: int, rates: Floats) -> SoftRamps:
    """With the other classes lumped into one, softmax is a contest between two."""
    others = np.delete(scores, klass, axis=1)
    among_others = log_softmax(others)
    lead = scores[:, klass] - (others.max(axis=1) - among_others.max(axis=1))
    right = y == klass
    level = np.where(right, 0.0, -among_others[np.arange(len(y)), np.maximum(0, y - (y >= klass))])
    sign = np.where(right, -1.0, 1.0)
    return SoftRamps(level[:, None], (sign * lead)[:, None], (sign * rates)[:, None], np.ones(1))


def _sigmoid_ramps(scores: Floats, y: Ints, klass: int, rates: Floats) -> SoftRamps:
    """Each class has a term of its own, and only one of them moves."""
    signs = np.where(one_hot(y, scores.shape[1]), -1.0, 1.0)
    level = np.delete(softplus(signs * scores), klass, axis=1).sum(axis=1, keepdims=True)
    return SoftRamps(level, (signs * scores)[:, [klass]], signs[:, [klass]] * rates[:, None], np.ones(1))
