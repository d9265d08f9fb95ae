"""A typed loss along a line of scores, with its kinks, and a form of it that a search cannot overflow."""

from dataclasses import dataclass, replace
from typing import ClassVar, overload

import numpy as np

from losslab.core.base.arrays import Flags, Floats, Ints, zero_if_rounding
from losslab.core.fast.curves import Curves, along, score_rates, switches
from losslab.core.ml.losses import Loss
from losslab.core.ml.margins import MarginLoss, margins

AT_ONCE = 100_000  # margins


@dataclass(frozen=True)
class _Continued(MarginLoss):
    """Goes straight on from where the formula would overflow. That keeps it convex, and its lowest point in place."""

    def f(self, m: Floats) -> Floats:
        near = m.clip(*self.shape.reach)
        return super().f(m) if np.array_equal(m, near) else super().f(near) + self.df(m) * (m - near)

    def df(self, m: Floats) -> Floats:
        return super().df(m.clip(*self.shape.reach))


@overload
def for_searching(loss: MarginLoss) -> MarginLoss: ...
@overload
def for_searching(loss: Loss) -> Loss: ...
def for_searching(loss: Loss) -> Loss:
    """Return the loss for a search that looks very far afield."""
    if isinstance(loss, MarginLoss) and loss.convex:
        return _Continued(loss.formula, class_weights=loss.class_weights)
    return loss


@dataclass(frozen=True, eq=False)
class MarginCurves(Curves):
    """Curve g is level[g] plus the sum of gain * f(m + rate t) over its terms."""

    steep: ClassVar[bool] = True
    loss: MarginLoss
    level: Floats  # (G,)
    owner: Ints  # (K,) the curve that each term belongs to
    m: Floats
    rate: Floats  # never zero
    gain: Floats

    @property
    def smooth(self) -> bool:
        return self.loss.smooth

    def _sums(self, ts: Floats, side: int) -> Floats:
        """Add up the terms' values, or their slopes on one `side`."""
        count, few = len(self.level), max(1, AT_ONCE // max(1, len(self.m)))
        sums, sizes = np.zeros((2, count, len(ts)))
        for start in range(0, len(ts), few):
            moves = self.rate * ts[start : start + few, None]
            terms = self._slopes(moves, side) if side else self._values(moves)
            for column, row in enumerate(self.gain * terms, start):
                sums[:, column], sizes[:, column] = (np.bincount(self.owner, each, count) for each in (row, abs(row)))
        return zero_if_rounding(sums, sizes)

    def _at(self, m: float, moves: Floats) -> Flags:
        return np.asarray(abs(self.m + moves - m) <= 1e-12 * (1 + abs(self.m) + abs(moves)))

    def _values(self, moves: Floats) -> Floats:
        values = self.loss.f(self.m + moves)
        for pole in self.loss.shape.poles:
            values[self._at(pole, moves)] = np.nan
        return values

    def _slopes(self, moves: Floats, side: int) -> Floats:
        loss = for_searching(self.loss)
        slopes = loss.df(self.m + moves)
        for knee in loss.shape.knees:
            slopes = np.where(self._at(knee.m, moves), np.where(side * self.rate > 0, knee.right, knee.left), slopes)
        return slopes * self.rate

    def values(self, ts: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.level[:, None] + self._sums(ts, 0)

    def slopes(self, ts: Floats, side: int) -> Floats:
        with np.errstate(all="ignore"):
            return self._sums(ts, side)

    def averaged(self, weights: Floats | None = None) -> "MarginCurves":
        shares = (np.ones(len(self.level)) if weights is None else weights) / len(self.level)
        return replace(self, level=(shares @ self.level)[None], owner=0 * self.owner, gain=shares[self.owner])

    def _crossings(self, places: list[float], curve: int | None) -> Floats:
        chosen = slice(None) if curve is None else self.owner == curve
        offsets = self.m[chosen] - np.array(places)[:, None]
        return switches(offsets.ravel(), np.tile(self.rate[chosen], len(places)), None)

    def knees(self, curve: int | None = None) -> Floats:
        shape = self.loss.shape
        return self._crossings([*(knee.m for knee in shape.knees), *shape.poles] or [0.0], curve)

    def kinks(self, curve: int | None = None) -> Floats:
        return self._crossings([knee.m for knee in self.loss.shape.knees if abs(knee.left - knee.right) > 0], curve)


def curves_along(loss: Loss, scores: Floats, y: Ints, klass: int, rates: Floats) -> Curves:
    """Return `along` for any loss, a typed one too."""
    if not isinstance(loss, MarginLoss):
        return along(loss, scores, y, klass, rates)
    m, rate = margins(scores, y), margins(score_rates(scores.shape[1], klass, rates), y)
    moving = rate != 0  # s_y - s_y never moves
    level = np.where(moving, 0, loss.terms(scores, y)).sum(axis=1)
    return MarginCurves(loss, level, np.nonzero(moving)[0], m[moving], rate[moving], np.ones(moving.sum()))
