"""The total loss along one weight: its values, its slopes, and exactly where it is lowest."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from losslab.core.base.arrays import Floats, zero_if_rounding
from losslab.core.fast.curves import Curves, SoftRamps, in_order
from losslab.core.fast.margin_curves import curves_along
from losslab.core.ml.losses import Loss
from losslab.core.scene.scene import BIAS, Scene, Weight

MANY_KNEES = 400
_FAR = 16.0 ** np.arange(10)  # multiples of the outermost knee at which to look for a rise
_NEAR = np.array([-32.0, -4, 4, 32])  # and multiples of the unit


@dataclass(frozen=True)
class Lowest:
    """The weights from `start` to `end` all give the least loss. Either end may be infinite."""

    start: float
    end: float
    loss: float


@dataclass(frozen=True, eq=False)
class Bowl:
    """The loss as a function of t, the change in one weight from its value now."""

    scene: Scene
    weight: Weight
    loss: Loss

    @cached_property
    def now(self) -> float:
        return self.scene.value(self.weight)

    @cached_property
    def each(self) -> Curves:
        """A curve for every example."""
        scores, y = self.scene.result.scores, self.scene.examples.y
        return curves_along(self.loss, scores, y, self.weight.row, self.scene.rates(self.weight))

    @cached_property
    def data(self) -> Curves:
        """The mean over every example."""
        return self.each.averaged(self.loss.weights(self.scene.examples.y) if self.loss.class_weights else None)

    @cached_property
    def unit(self) -> float:
        """The change in the weight that moves the fastest score by 1."""
        fastest = float(np.abs(self.scene.rates(self.weight)).max())
        return min(1 / fastest, 1e300) if fastest else 1.0

    @property
    def penalized(self) -> bool:
        """Whether the penalty changes with this weight."""
        return self.scene.objective.penalized and self.weight.column != BIAS

    def penalty(self, ts: Floats) -> Floats:
        objective, whole = self.scene.objective, self.scene.result.penalty
        if not self.penalized:
            return np.full(len(ts), whole)
        rest = max(0.0, whole - objective.lambda_ * float(objective.R.cost(np.array(self.now))))
        return rest + objective.lambda_ * objective.R.cost(self.now + ts)

    def values(self, ts: Floats) -> Floats:
        return np.asarray(self.data.values(ts)[0] + self.penalty(ts))

    def slopes(self, ts: Floats, side: int) -> Floats:
        return self._with_penalty(self.data.slopes(ts, side)[0], ts, side)

    def _either_side(self, ts: Floats) -> tuple[Floats, Floats]:
        left = self.data.slopes(ts, -1)[0]
        right = left if self.data.smooth else self.data.slopes(ts, 1)[0]
        return self._with_penalty(left, ts, -1), self._with_penalty(right, ts, 1)

    def _with_penalty(self, slopes: Floats, ts: Floats, side: int) -> Floats:
        if not self.penalized:
            return slopes
        objective = self.scene.objective
        return zero_if_rounding(slopes + objective.lambda_ * objective.R.derivative(self.now + ts, side), abs(slopes))

    @cached_property
    def subgradients(self) -> tuple[float, float]:
        """The slopes just left and just right of the weight now. They differ only at a kink."""
        left, right = self._either_side(np.zeros(1))
        return float(left[0]), float(right[0])

    @cached_property
    def knees(self) -> Floats:
        return self.data.knees()

    @cached_property
    def kinks(self) -> Floats:
        zero, R, kinks = np.zeros(1), self.scene.objective.R, self.knees if self.data.straight else self.data.kinks()
        if self.penalized and R.derivative(zero, -1)[0] != R.derivative(zero, 1)[0]:
            return np.union1d(kinks, [-self.now])
        return kinks

    @cached_property
    def allowed(self) -> tuple[float, float] | None:
        """The weights that a max-norm limit allows, or None if the rest of the row already breaks it."""
        R = self.scene.objective.R
        if not R.is_constraint or self.weight.column == BIAS:
            return -np.inf, np.inf
        room = R.room(np.delete(self.scene.W[self.weight.row], self.weight.column))
        return None if room is None else (-room, room)

    @cached_property
    def lowest(self) -> Lowest | None:
        """Where the loss is least among the allowed weights, or None if there is no such place or no bowl."""
        if self.allowed is None or not self.loss.is_bowl:
            return None
        least, most = (limit - self.now for limit in self.allowed)
        start, end = (min(max(t, least), most) for t in self._level_stretch())
        if start == end and math.isinf(start):
            return None
        if end - start <= 1e-12 * (abs(start) + abs(self.now)) < np.inf:
            end = start
        inside = np.array([min(max(0.0, start), end)])
        start, end = zero_if_rounding(self.now + np.array([start, end]), abs(self.now))
        return Lowest(float(start), float(end), float(self.values(inside)[0]))

    @property
    def limited(self) -> bool:
        """Whether the lowest allowed stretch ends on a max-norm limit, beyond which the loss may be as low or lower."""
        if not (self.lowest and self.allowed and math.isfinite(room := self.allowed[1])):
            return False
        return max(abs(self.lowest.start), abs(self.lowest.end)) >= room - 1e-12 * (room + abs(self.now))

    def _level_stretch(self) -> tuple[float, float]:
        """Return where the slope stops being negative and where it starts being positive."""
        far = np.minimum(np.abs(self.knees).max(initial=abs(self.now)) + self.unit, 1e307 / (2 * _FAR)) * 2 * _FAR
        inner = self._near_the_bottom(self.kinks if self.data.smooth else self.knees)
        if self.data.smooth:  # the outermost knee may be very far out, and closing in from there is slow
            inner = np.append(inner, np.clip(self.unit * _NEAR, -far[0], far[0]))
        ts = in_order(np.concatenate([-far, inner, [0.0, -self.now], far]))
        if self.data.straight and not self.penalized and len(self.knees) < MANY_KNEES:
            right = self.slopes(ts, 1)  # every knee is among the points, so each slope holds until the next
            left = np.concatenate([right[:1], right[:-1]])
        else:
            left, right = self._either_side(ts)
        (falling,), (rising,) = (right < 0).nonzero(), (left > 0).nonzero()
        # A level stretch begins at a knee. If the slope gives out only beyond them all, it has merely underflowed.
        endless = self.data.steep and ((falling >= len(ts) - len(far) - 1).any() or (rising <= len(far)).any())
        if (self.data.smooth or endless) and bool(len(falling)) != bool(len(rising)):
            return (np.inf, np.inf) if len(falling) else (-np.inf, -np.inf)
        first = falling[-1] + 1 if len(falling) else None
        last = rising[0] - 1 if len(rising) else None
        if first is not None and last is not None and (first > last or (self.data.smooth and first < last)):
            root = self._root(ts[first - 1], ts[last + 1])
            if isinstance(self.data, SoftRamps) and not self.penalized and self.data.saturated(root):
                root = self.data.balance(-far[0], far[0])
            return root, root
        ends = [*ts.tolist(), np.inf, -np.inf]  # one past the last, and one before the first
        return -np.inf if first is None else ends[first], np.inf if last is None else ends[last]

    def _near_the_bottom(self, knees: Floats) -> Floats:
        """Thin many knees out. The slope only ever rises, so those far from where it changes sign cannot matter."""
        if len(knees) < MANY_KNEES:
            return knees
        stride = math.isqrt(len(knees))
        slopes = self.slopes(knees[::stride], 1)
        falling, level = int((slopes < 0).sum()), int((slopes <= 0).sum())
        return np.concatenate([knees[max(0, at - 1) * stride : (at + 1) * stride] for at in (falling, level)])

    def _root(self, low: float, high: float) -> float:
        """Close in on where the slope crosses zero, until it is straight enough to solve for."""
        for _ in range(140):
            ts = np.linspace(low, high, 9)
            slopes = np.append(self.slopes(ts[:-1], 1), self.slopes(ts[-1:], -1))
            after = int(np.clip(np.argmax(slopes >= 0), 1, 8))
            low, high = ts[after - 1], ts[after]
            rises = np.diff(slopes)
            # From far away a steep penalty hides the bend of a smooth loss, so look at that closely.
            near = not self.data.smooth or high - low <= 1e-3 * self.unit
            if (near and np.ptp(rises) <= 1e-4 * rises.max()) or not low < (low + high) / 2 < high:
                break
        rise = rises[after - 1]
        return float(low - slopes[after - 1] / rise * (high - low)) if rise > 0 else float(low)
