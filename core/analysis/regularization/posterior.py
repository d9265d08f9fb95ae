"""Bayes' rule for one weight, with the others held: prior times likelihood peaks at the best weight."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from losslab.core.analysis.regularization.geometry import Plane
from losslab.core.base.arrays import Floats
from losslab.core.fast.grid_sums import CancelCheck
from losslab.core.training.descent import training_size

FARTHEST = 25.0  # a weight is sinh(t) over its feature's size, and t goes this far: to scores of 4e10
HALVINGS = 60
FAINT = 0.02  # of its peak, where the likelihood is taken to have ended
POINTS = 161


class Curves(NamedTuple):
    """Each is a share of its own peak."""

    w: Floats
    prior: Floats
    likelihood: Floats
    posterior: Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the examples say of the plane's first weight. Nothing kept here depends on the strength on show."""

    plane: Plane
    w: Floats
    losses: Floats  # the data loss at each w
    alone: float | None  # the weight with the least data loss, if there is just one
    span: tuple[float, float]  # holds zero, and the likelihood's peak or edge
    strengths: Floats
    optima: Floats  # the best weight at each strength, or NaN if there is none

    def best(self, strength: float) -> float | None:
        found = self.optima[self.strengths == strength]
        return float(found[0]) if len(found) and np.isfinite(found[0]) else None

    def curves(self, strength: float, span: tuple[float, float]) -> Curves:
        objective, count, best = self.plane.objective, training_size(self.plane.scene), self.best(strength) or 0.0
        near = (span[1] - span[0]) * np.append(0, np.geomspace(1e-4, 0.02, 8))  # a narrow peak must not be missed
        peaks = np.array([0, best, self.alone or 0])[:, None] + np.concatenate([near, -near])
        w = np.union1d(np.linspace(*span, POINTS), peaks.clip(*span))
        if objective.uses_lambda:
            costs = strength * objective.R.cost(w)
        else:
            costs = np.where(np.abs(w) <= self.plane.rooms(np.array(strength), moving=1), 0, np.inf)
        losses = np.interp(w, self.w, self.losses) - self.losses.min()
        totals = losses + costs
        lowest = totals.min() if np.isfinite(totals.min()) else 0
        return Curves(w, np.exp(-count * costs), np.exp(-count * losses), np.exp(-count * (totals - lowest)))


def evidence_for(plane: Plane, strength: float, check_cancelled: CancelCheck = lambda: None) -> Iterator[Evidence]:
    """Solve at this strength first, and then at every stop of the slider, so that a drag only looks up."""
    size, count = float(plane.sizes[0]), training_size(plane.scene)
    least = float(_bisect(plane, np.zeros(1), check_cancelled)[0])
    step = 1e-6 * (abs(least) + 1 / size)
    slopes = _loss(plane, least + np.array([-1e6 / size, -step, step, 1e6 / size]))[1]
    alone = least if (slopes * (-1, -1, 1, 1) > 1e-14 * size).all() else None

    offsets = np.geomspace(1e-4, 1e6, 101) / size
    probes = np.unique([*(least + offsets), *(least - offsets), *offsets, *-offsets, least, 0])
    losses = _loss(plane, probes)[0]
    likely = probes[count * (losses - losses.min()) < -np.log(FAINT)]
    if alone is None:  # the likelihood has a flat top, so show where that begins
        top = probes[count * (losses - losses.min()) < 0.1]
        edge = float(top[np.abs(top).argmin()])
        likely = np.array([2 * edge]) if edge else np.array([-3, 3]) / size
    low, high = min(0.0, float(likely.min())), max(0.0, float(likely.max()))
    width = high - low or 1 / size
    span = min(low - 0.05 * width, -0.5 * width), max(high + 0.05 * width, 0.5 * width)

    w = np.unique([*probes, *np.linspace(*span, 3 * POINTS)])
    losses = _loss(plane, w)[0]
    for strengths in (np.array([strength]), np.union1d(plane.strengths, [strength])):
        if plane.objective.uses_lambda:
            optima = np.where(
                strengths > 0, _bisect(plane, strengths, check_cancelled), np.nan if alone is None else least
            )
        else:
            rooms = plane.rooms(strengths, moving=1)
            optima = np.where(rooms >= 0, np.clip(least, -rooms, rooms), np.nan)
            if alone is None:  # a limit that does not bind leaves many weights tied
                optima[rooms >= abs(least)] = np.nan
        yield Evidence(plane, w, losses, alone, span, strengths, optima)


def _loss(plane: Plane, w: Floats) -> tuple[Floats, Floats]:
    """Return the data loss at each value of the first weight, and its slope."""
    losses, gradients = plane.data_loss(np.column_stack([w, np.full(len(w), plane.now[1])]))
    return losses, gradients[:, 0]


def _bisect(plane: Plane, strengths: Floats, check_cancelled: CancelCheck) -> Floats:
    """Find where the total's slope changes sign, by bisection. Of a flat stretch, take the end nearest to zero."""
    size = plane.sizes[0]
    low, high = np.full(len(strengths), -FARTHEST), np.full(len(strengths), FARTHEST)
    for _ in range(HALVINGS):
        check_cancelled()
        middle = (low + high) / 2
        w = np.sinh(middle) / size
        slopes = _loss(plane, w)[1] + strengths * plane.objective.R.derivative(w)
        past = np.where(slopes == 0, middle > 0, slopes > 0)
        low, high = np.where(past, low, middle), np.where(past, middle, high)
    at_zero = (low <= 0) & (high >= 0)
    return np.where(at_zero, 0, np.sinh(low) / size)
