"""A loss made from any formula of the margin m = s_y - s_j, by which the right class leads a wrong one."""

from dataclasses import dataclass

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.formula import Formula
from losslab.core.ml.losses import Loss, one_hot, right_scores
from losslab.core.ml.shapes import Shape, shape_of


def margins(scores: Floats, y: Ints) -> Floats:
    return right_scores(scores, y) - scores


@dataclass(frozen=True)
class MarginLoss(Loss):
    """L = sum over j != y of f(s_y - s_j). It is NaN or infinite wherever the formula f is undefined."""

    shift_invariant = True

    formula: Formula

    def f(self, m: Floats) -> Floats:
        values = self.formula(m)
        return np.where(values == -np.inf, np.nan, values)  # or else it would pass for the best of all losses

    def df(self, m: Floats) -> Floats:
        return self.formula.derivative("m")(m)

    def terms(self, scores: Floats, y: Ints) -> Floats:
        """Return f(m) for each wrong class, and 0 for the right one."""
        return np.where(one_hot(y, scores.shape[1]), 0, self.f(margins(scores, y)))

    def __call__(self, scores: Floats, y: Ints) -> Floats:
        return np.asarray(self.terms(scores, y).sum(axis=1))

    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        right = np.arange(len(y)), y
        dscores = 0.0 - self.df(margins(scores, y))  # raising s_j lowers its own margin
        dscores[right] = 0
        dscores[right] = 0.0 - dscores.sum(axis=1)  # and raising s_y raises them all
        return self(scores, y), dscores

    def curvature(self, classes: int) -> float:
        second = self.formula.derivative("m").derivative("m")(np.linspace(-1, 1, 9))
        return classes * float(np.abs(second[np.isfinite(second)]).max(initial=0))

    def on_kink(self, scores: Floats, y: Ints) -> bool:
        m = margins(scores, y)[~one_hot(y, scores.shape[1])]
        return any(np.isclose(m, knee.m, 1e-12, 1e-12).any() for knee in self.shape.knees if knee.left != knee.right)

    @property
    def shape(self) -> Shape:
        return shape_of(self.formula)

    @property
    def smooth(self) -> bool:
        return self.formula.smooth and self.defined

    @property
    def defined(self) -> bool:
        return self.shape.defined

    @property
    def convex(self) -> bool:
        return self.shape.convex

    @property
    def never_negative(self) -> bool:
        return self.shape.never_negative

    @property
    def piecewise_linear(self) -> bool:
        return self.shape.piecewise_linear
