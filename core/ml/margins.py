"""A loss made from any formula of the margin m = s_y - s_j, by which the right class leads a wrong one."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.formula import Formula
from losslab.core.ml.losses import Loss, one_hot, right_scores

NEAR = 32  # beyond this margin, an infinity is taken for the overflow of a finite number


@dataclass(frozen=True)
class MarginLoss(Loss):
    """L = sum over j != y of formula(s_y - s_j). It is NaN wherever the formula is undefined."""

    shift_invariant = True

    formula: Formula

    def __call__(self, scores: Floats, y: Ints) -> Floats:
        return np.asarray(self.terms(scores, y).sum(axis=1))

    def terms(self, scores: Floats, y: Ints) -> Floats:
        """Return formula(m) for each wrong class, and 0 for the right one."""
        return _at_margins(self.formula, scores, y)

    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        dscores = 0.0 - _at_margins(self.formula.derivative("m"), scores, y)  # raising s_j lowers its margin
        dscores[np.arange(len(y)), y] = 0.0 - dscores.sum(axis=1)  # and raising s_y raises them all
        return self(scores, y), dscores

    @property
    def smooth(self) -> bool:
        return self.formula.smooth and self.defined

    @property
    def defined(self) -> bool:
        return shape_of(self.formula).defined

    @property
    def convex(self) -> bool:
        return shape_of(self.formula).convex

    @property
    def never_negative(self) -> bool:
        return shape_of(self.formula).never_negative

    def curvature(self, classes: int) -> float:
        second = self.formula.derivative("m").derivative("m")(np.linspace(-1, 1, 9))
        return classes * float(np.abs(second[np.isfinite(second)]).max(initial=0))


def _at_margins(formula: Formula, scores: Floats, y: Ints) -> Floats:
    values = formula(right_scores(scores, y) - scores)
    return np.where(one_hot(y, scores.shape[1]), 0, values)


class Shape(NamedTuple):
    defined: bool
    convex: bool
    never_negative: bool


@lru_cache(maxsize=64)
def shape_of(formula: Formula) -> Shape:
    """Try the formula on some thousands of margins, out to a million. That is strong evidence, though not a proof."""
    far = np.geomspace(NEAR, 1e6, 400)[1:]
    m = np.concatenate([-far[::-1], np.linspace(-NEAR, NEAR, 6401).round(2), far])
    values, slopes = formula(m), formula.derivative("m")(m)
    defined = bool(np.isfinite(values[abs(m) <= NEAR]).all() and not np.isnan(values[abs(m) <= 4 * NEAR]).any())
    kept = (abs(values) < 1e150) & (abs(slopes) < 1e150)
    m, values, slopes = m[kept], values[kept], slopes[kept]

    # A convex curve lies above its tangents, so each rise is between what the slopes at its two ends predict.
    rises, runs, sizes = np.diff(values), np.diff(m), 1 + abs(values) + abs(m * slopes)
    noise = 1e-12 * (sizes[:-1] + sizes[1:])
    convex = (slopes[:-1] * runs <= rises + noise).all() and (rises <= slopes[1:] * runs + noise).all()
    return Shape(defined, defined and bool(convex), bool((values >= -1e-12).all()))
