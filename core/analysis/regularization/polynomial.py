"""Overfitting in one picture: ridge regression of a polynomial through noisy points."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from losslab.core.analysis.regularization.strength import stop_near
from losslab.core.base.arrays import Floats
from losslab.core.scene.views.regularization import RegularizationView

ACROSS = np.linspace(-1, 1, 201)
NOISE = 0.25  # the standard deviation of a point about the truth
STRENGTHS = np.array([stop_near(tenths / 10) for tenths in range(-90, 11)])


def truth(x: Floats) -> Floats:
    """The curve that the points were drawn from, before the noise."""
    return np.asarray(np.sin(np.pi * x))


NEW_X = np.linspace(-0.95, 0.95, 60)
NEW_Y = truth(NEW_X) + np.random.RandomState(1).normal(0, NOISE, len(NEW_X))


@dataclass(frozen=True, eq=False)
class Fit:
    coefficients: Floats  # of 1, x, x^2, ...

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(np.polyval(self.coefficients[::-1], x))

    def error(self, x: Floats, y: Floats) -> float:
        return float(np.mean((self(x) - y) ** 2))


def ridge(x: Floats, y: Floats, degree: int, strengths: Floats) -> Floats:
    """For each lambda, make mean((p(x) - y)^2) + lambda sum(w^2) least. The constant term is the bias, and goes free.

    One singular value decomposition serves every lambda. Returns (strengths, degree + 1).
    """
    powers = x[:, None] ** np.arange(1, degree + 1)
    mean = powers.mean(axis=0)
    U, s, Vt = np.linalg.svd(powers - mean, full_matrices=False)
    kept = s > 1e-14 * max(1.0, s.max(initial=0))  # the rest are rounding
    U, s, Vt = U[:, kept], s[kept], Vt[kept]
    w = (s / (s**2 + len(x) * strengths[:, None]) * (U.T @ (y - y.mean()))) @ Vt
    return np.column_stack([y.mean() - w @ mean, w])


def fit(x: Floats, y: Floats, degree: int, strength: float) -> Fit:
    return Fit(ridge(x, y, degree, np.array([strength]))[0])


@dataclass(frozen=True, eq=False)
class Study:
    """The fit at one lambda, and the errors at all of them. Each is a pair: on its own points, and on new ones."""

    x: Floats
    y: Floats
    degree: int
    strength: float

    @cached_property
    def fit(self) -> Fit:
        return fit(self.x, self.y, self.degree, self.strength)

    @cached_property
    def errors(self) -> tuple[float, float]:
        return self.fit.error(self.x, self.y), self.fit.error(NEW_X, NEW_Y)

    @cached_property
    def error_curves(self) -> tuple[Floats, Floats]:
        """The errors at each of STRENGTHS."""
        coefficients = ridge(self.x, self.y, self.degree, STRENGTHS)
        own, new = (
            ((coefficients @ np.vander(x, self.degree + 1, increasing=True).T - y) ** 2).mean(axis=1)
            for x, y in ((self.x, self.y), (NEW_X, NEW_Y))
        )
        return own, new


@lru_cache(maxsize=2)
def study_of(view: RegularizationView) -> Study:
    x, y = np.array(view.points).T
    return Study(x, y, view.degree, view.fit_lambda)
