"""Overfitting in one picture: ridge regression of a polynomial through noisy points."""

from dataclasses import dataclass

import numpy as np

from losslab.core.base.arrays import Floats

ACROSS = np.linspace(-1, 1, 201)


def truth(x: Floats) -> Floats:
    """The curve that the points were drawn from, before the noise."""
    return np.asarray(np.sin(np.pi * x))


@dataclass(frozen=True, eq=False)
class Fit:
    coefficients: Floats  # of 1, x, x^2, ...

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(np.polyval(self.coefficients[::-1], x))

    def error(self, x: Floats, y: Floats) -> float:
        return float(np.mean((self(x) - y) ** 2))


def fit(x: Floats, y: Floats, degree: int, strength: float) -> Fit:
    """Make mean((p(x) - y)^2) + lambda sum(w^2) least. The constant term is the bias, and goes free."""
    powers = x[:, None] ** np.arange(1, degree + 1)
    mean = powers.mean(axis=0)
    # The penalty is just more rows to fit, each asking one weight to be zero.
    rows = np.vstack([powers - mean, np.sqrt(len(x) * strength) * np.eye(degree)])
    w = np.linalg.lstsq(rows, np.append(y - y.mean(), np.zeros(degree)))[0]
    return Fit(np.append(y.mean() - mean @ w, w))
