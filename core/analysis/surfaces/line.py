"""Fitting a line to points. The two parameters are its intercept and its slope, and the loss is the mean error."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from losslab.core.analysis.surfaces.functions import Function, Hessian
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.scene.surface import Point, Surface


class Error(NamedTuple):
    """A residual r costs r^2 / 2 as far as `edge`, and beyond that its cost rises in a straight line."""

    edge: float
    slope: float  # of that line

    def cost(self, r: Floats) -> Floats:
        within = np.minimum(np.abs(r), self.edge)
        return np.asarray(within**2 / 2 + self.slope * (np.abs(r) - within))


_ERRORS = {"squared": Error(np.inf, 0.0), "absolute": Error(0.0, 1.0), "huber": Error(1.0, 1.0)}
MOST_REWEIGHTINGS = 60


class LineFit(Function):
    same_units = True

    def __init__(self, surface: Surface) -> None:
        x, self._y = np.array(surface.points).T
        spread = float(x.std()) if np.ptp(x) else 1.0
        self.mean, self.spread = (float(x.mean()), spread) if surface.standardize else (0.0, 1.0)
        self._x, self._error = (x - self.mean) / self.spread, _ERRORS[surface.error]
        self._design = np.column_stack([np.ones_like(x), self._x])
        self._pairs = list(zip(self._x.tolist(), self._y.tolist(), strict=True))
        self.names = (
            Message("intercept"),
            Message("slope on standardized x") if surface.standardize else Message("slope"),
        )
        self.work = len(x) / 10
        self.lowest_at = self._reweighted() if self._error.edge else self._best_through_two()

    def heights(self, parameters: Floats, x: Floats) -> Floats:
        """Return the line's height over each x, as the points give it."""
        return np.asarray(parameters[0] + parameters[1] * (x - self.mean) / self.spread)

    def loss(self, x: Floats, y: Floats) -> Floats:
        residuals = x[..., None] + y[..., None] * self._x - self._y
        return np.asarray(self._error.cost(residuals).mean(axis=-1))

    def gradient(self, x: float, y: float) -> Point:
        by_intercept, by_slope, (edge, slope) = 0.0, 0.0, self._error
        for across, height in self._pairs:
            r = x + y * across - height
            push = slope if r > edge else -slope if r < -edge else r
            by_intercept += push
            by_slope += push * across
        return by_intercept / len(self._pairs), by_slope / len(self._pairs)

    def hessian(self, x: float, y: float) -> Hessian:
        curvatures = (np.abs(x + y * self._x - self._y) < self._error.edge) / len(self._x)
        (xx, xy), (_, yy) = (self._design.T * curvatures @ self._design).tolist()
        return (xx, xy), (xy, yy)

    def _best_through_two(self) -> tuple[Point, ...]:
        """With least absolute deviations, some best line goes through two of the points."""
        first, second = np.nonzero(self._x[:, None] < self._x)
        if not len(first):
            return ()
        slopes = (self._y[second] - self._y[first]) / (self._x[second] - self._x[first])
        intercepts = self._y[first] - slopes * self._x[first]
        best = np.nanargmin(self.loss(intercepts, slopes))
        return ((float(intercepts[best]), float(slopes[best])),)

    def _reweighted(self) -> tuple[Point, ...]:
        """Iteratively reweighted least squares. Nothing is called lowest unless the gradient there is zero."""
        weights, sizes = np.ones_like(self._x), np.abs(self._design).max(axis=0)
        for _ in range(MOST_REWEIGHTINGS):
            weighted = self._design.T * weights
            best = np.linalg.lstsq(weighted @ self._design, weighted @ self._y)[0]
            if (np.abs(self.gradient(*best.tolist())) <= 1e-7 * sizes).all():
                return ((float(best[0]), float(best[1])),)
            weights = 1 / np.maximum(np.abs(self._design @ best - self._y) / self._error.edge, 1)
        return ()
