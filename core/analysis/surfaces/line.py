"""Fitting a line to points. The two parameters are its intercept and its slope, and the loss is the mean error."""

from functools import cached_property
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
        self.mean, self.spread = _mean_and_spread(x) if surface.standardize else (0.0, 1.0)
        self._x, self._error = (x - self.mean) / self.spread, _ERRORS[surface.error]
        self._design = np.column_stack([np.ones_like(x), self._x])
        self._pairs = list(zip(self._x.tolist(), self._y.tolist(), strict=True))
        self.names = (
            Message("intercept"),
            Message("slope on standardized x") if surface.standardize else Message("slope"),
        )
        self.work = len(x) / 10
        self.lowest_at = self._best()

    @cached_property
    def _moments(self) -> tuple[float, float, float, float]:
        (variance, covariance), _ = np.cov(self._x, self._y, bias=True).tolist()
        return float(self._x.mean()), float(self._y.mean()), variance, covariance

    def heights(self, parameters: Floats, x: Floats) -> Floats:
        """Return the line's height over each x, as the points give it."""
        return np.asarray(parameters[0] + parameters[1] * (x - self.mean) / self.spread)

    def loss(self, x: Floats, y: Floats) -> Floats:
        residuals = x[..., None] + y[..., None] * self._x - self._y
        return np.asarray(self._error.cost(residuals).mean(axis=-1))

    def gradient(self, x: float, y: float) -> Point:
        by_intercept, by_slope, (edge, slope) = 0.0, 0.0, self._error
        if edge == np.inf:  # least squares needs only the points' moments
            mean_x, mean_y, variance, covariance = self._moments
            by_intercept = x + y * mean_x - mean_y
            return by_intercept, by_intercept * mean_x + (y * variance - covariance)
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

    def _best(self) -> tuple[Point, ...]:
        """It is found on standardized x, where no scale of the points can spoil the arithmetic."""
        mean, spread = _mean_and_spread(self._x)
        z = (self._x - mean) / spread
        found = (_reweighted if self._error.edge else _through_two)(z, self._y, self._error)
        return () if found is None else ((float(found[0] - found[1] * mean / spread), float(found[1] / spread)),)


def _mean_and_spread(x: Floats) -> tuple[float, float]:
    return float(x.mean()), float(x.std() if np.ptp(x) > 1e-100 else 1)


def _through_two(x: Floats, y: Floats, error: Error) -> Floats | None:
    """With least absolute deviations, some best line goes through two of the points."""
    first, second = np.nonzero(x[:, None] + 1e-100 < x)
    slopes = (y[second] - y[first]) / (x[second] - x[first])
    lines = np.column_stack([y[first] - slopes * x[first], slopes])
    return lines[error.cost(lines[:, :1] + lines[:, 1:] * x - y).sum(axis=1).argmin()] if len(lines) else None


def _reweighted(x: Floats, y: Floats, error: Error) -> Floats | None:
    """Iteratively reweighted least squares. No line is called best unless the gradient there is zero."""
    design, weights = np.column_stack([np.ones_like(x), x]), np.ones_like(x)
    for _ in range(MOST_REWEIGHTINGS):
        weighted = design.T * weights
        line = np.linalg.lstsq(weighted @ design, weighted @ y)[0]
        residuals = design @ line - y
        weights = 1 / np.maximum(np.abs(residuals) / error.edge, 1)
        if np.abs(design.T @ (weights * residuals)).max() <= 1e-6:
            return np.asarray(line)
    return None
