"""Gradient descent along one fixed line through the weights, where each step can be seen as a hop."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from losslab.core.analysis.landscape.plane import perpendicular_pair
from losslab.core.analysis.optimizers.tracks import evaluation_batches
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief, brief_pair
from losslab.core.fast.network import Batch, Network
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import Scene

POINTS = 141
MARGIN = 0.15  # of the bowl's width, on each side
BLOWN_UP = 2  # times the first loss, after rising at every hop
CREEPING, SETTLED = 0.25, 0.02  # the share of the way down that is still to go


@dataclass(frozen=True, eq=False)
class Line:
    """The weights `origin` + t * `direction`, where the direction is a unit vector."""

    origin: Network
    direction: Floats
    objective: ObjectiveSettings
    batch: Batch

    def at(self, t: float) -> Network:
        return self.origin.from_flat(self.origin.flat() + t * self.direction)

    def loss(self, t: float) -> float:
        return self.at(t).total(self.objective, self.batch)

    def loss_and_slope(self, t: float) -> tuple[float, float]:
        here = self.objective.evaluate(self.at(t), self.batch, self.batch.y)
        return float(here.total), float(self.origin.flat(here.gradients) @ self.direction)


@dataclass(frozen=True, eq=False)
class Slice:
    line: Line
    t: Floats
    loss: Floats
    usual_step: float  # the step size whose first hop goes about half way across the bowl

    @property
    def heights(self) -> tuple[float, float]:
        """From the lowest point to the higher end, or to the highest point if the loss makes no bowl."""
        tops = self.loss if self.line.objective.flaw else self.loss[[0, -1]]
        return float(np.fmin.reduce(self.loss)), float(np.fmax.reduce(tops))

    def place_of(self, model: Network) -> float | None:
        """Return where a model is on the slice, if it is on it."""
        if model.size != self.line.origin.size:
            return None
        offset = model.flat() - self.line.origin.flat()
        t = float(offset @ self.line.direction)
        slack = 1e-9 * (self.t[-1] - self.t[0])
        on_line = np.abs(offset - t * self.line.direction).max() <= slack
        return t if on_line and self.t[0] - slack <= t <= self.t[-1] + slack else None


@dataclass(frozen=True, eq=False)
class Hops:
    """The start and each landing. It ends early if the next would overflow."""

    t: Floats
    loss: Floats
    slope: Floats
    step_size: float
    overflowed: bool

    @property
    def overshoots(self) -> int:
        """How many hops land where the slope has the other sign, and so have passed over a bottom."""
        signs = np.sign(self.slope) * (np.abs(self.slope) > 1e-6 * abs(self.slope[0]))
        return int((signs[1:] * signs[:-1] < 0).sum())


def downhill_line(scene: Scene) -> Line:
    batch, model = evaluation_batches(scene)[0], scene.model
    gradient = model.flat(scene.objective.evaluate(model, batch, batch.y).gradients).astype(float)
    downhill = perpendicular_pair([-gradient], model.size, np.random.default_rng(scene.seed))[0]
    return Line(model, downhill, scene.objective, batch)


def slice_of(scene: Scene, check_cancelled: Callable[[], None] = lambda: None) -> Slice:
    """Cut the loss straight downhill from the scene's weights, far enough to show the opposite wall."""
    line = downhill_line(scene)
    loss, slope = line.loss_and_slope(0)
    guess = float(np.clip(np.nan_to_num((abs(loss) or 1) / -slope), 1e-100, 1e100)) if slope < 0 else 1.0
    width = _bowl_width(line, loss, guess)
    t, losses = np.linspace(-MARGIN, 1 + MARGIN, POINTS) * width, []
    for each in t.tolist():
        check_cancelled()
        losses.append(line.loss(each))
    usual = float(np.clip(width / 2 / -slope, 1e-100, 1e100)) if slope < 0 else scene.optimizer.step_size
    no_number = np.inf if scene.objective.L.defined else np.nan  # an overflow, or else a gap
    return Slice(line, t, np.nan_to_num(losses, nan=no_number, posinf=np.inf), usual)


def _bowl_width(line: Line, loss: float, guess: float) -> float:
    """Return where the loss is as high again as at the start, by bisection. The tangent reaches zero at `guess`."""
    low, high = 0.0, 32 * guess
    if line.loss(high) <= loss:  # there is no opposite wall
        return 4 * guess
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if line.loss(middle) < loss else (low, middle)
        if high - low < 0.01 * high:
            return high
    return guess  # a kink: the loss rises at once


def hops_along(line: Line, start: float, step_size: float, count: int) -> Hops:
    rows = [(start, *line.loss_and_slope(start))]
    with np.errstate(all="ignore"):
        for _ in range(count):
            t = rows[-1][0] - step_size * rows[-1][2]
            landing = (t, *line.loss_and_slope(t))
            if not np.isfinite(landing).all():
                break
            rows.append(landing)
    places, losses, slopes = np.array(rows).T
    return Hops(places, losses, slopes, step_size, overflowed=len(rows) <= count)


def hops_headline(hops: Hops, cut: Slice) -> Message:
    first, last, size = float(hops.loss[0]), float(hops.loss[-1]), brief(hops.step_size)
    if hops.slope[0] == 0:
        return Message("The slope here is zero, so no step size moves the ball.")
    if hops.overflowed and not cut.line.objective.L.defined:
        return Message("A step size of {size} lands where the formula is undefined.", size=size)
    if hops.overflowed:
        return Message("A step size of {size} blows up: the numbers overflow.", size=size)
    before, after = brief_pair(first, last) if abs(first - last) > 1e-9 * abs(first) else (brief(first, 3),) * 2
    blanks = {"size": size, "first": before, "last": after}
    plain = Message("A step size of {size} takes the loss from {first} to {last}.", **blanks)
    if flaw := cut.line.objective.flaw:
        return Message("{text} {flaw}", text=plain, flaw=flaw)
    lowest = min(float(cut.loss.min()), float(hops.loss.min()))
    drop = first - lowest if first - lowest > 1e-6 * first else np.nan
    if last > BLOWN_UP * first and (np.diff(hops.loss) > 0).all():
        return Message("A step size of {size} blows up: every hop lands higher, from {first} to {last}.", **blanks)
    if hops.overshoots:
        return Message("A step size of {size} overshoots the bottom. The loss goes from {first} to {last}.", **blanks)
    if last < first and last - lowest > CREEPING * drop:
        return Message("A step size of {size} creeps: the loss only falls from {first} to {last}.", **blanks)
    if last - lowest <= SETTLED * drop:
        return Message("A step size of {size} settles near the bottom: from {first} to {last}.", **blanks)
    return plain
