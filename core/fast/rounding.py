"""Guards against rounding: 0.1 + 0.2 - 0.3 is on a hinge's kink, and a weight that returns to zero reads 0."""

from dataclasses import dataclass

import numpy as np

from losslab.core.base.arrays import Floats, Ints, could_be_rounding, largest, zero_if_rounding
from losslab.core.ml.hinges import Hinge, OneVsAll
from losslab.core.ml.optimizers import Optimizer, State


@dataclass(frozen=True)
class GuardedHinge(Hinge):
    """A term that is zero up to rounding is exactly zero, and so has no gradient."""

    def terms(self, scores: Floats, y: Ints) -> Floats:
        terms = super().terms(scores, y)
        if not self._near_a_kink(terms, scores):
            return terms
        return zero_if_rounding(terms, np.abs(scores) * (self.gaps(scores, y) != 0) + self.margin)

    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        if self.is_plain_svm and not self._near_a_kink(super().terms(scores, y), scores):
            return super().with_gradient(scores, y)
        return self._term_by_term(scores, y)

    def _near_a_kink(self, terms: Floats, scores: Floats) -> bool:
        return could_be_rounding(terms, largest(scores) + self.margin)


@dataclass(frozen=True)
class GuardedOneVsAll(GuardedHinge, OneVsAll):
    pass


@dataclass(frozen=True)
class GuardedOptimizer(Optimizer):
    inner: Optimizer

    def direction(self, dw: Floats, state: State) -> tuple[Floats, State]:
        return self.inner.direction(dw, state)

    def step(self, w: Floats, dw: Floats, state: State, step_size: Floats | float) -> tuple[Floats, State]:
        moved, state = self.inner.step(w, dw, state, step_size)
        return zero_if_rounding(moved, np.abs(w)), state
