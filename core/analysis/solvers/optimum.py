"""The best W and b for an objective. Nothing is called converged without a small relative duality gap."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from losslab.core.analysis.solvers import interior_point
from losslab.core.analysis.solvers.admm import Admm
from losslab.core.analysis.solvers.problem import Iterate, Problem
from losslab.core.base.arrays import Floats, Ints, root_mean_square
from losslab.core.fast.margin_curves import for_searching
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Loss
from losslab.core.scene.objective import ObjectiveSettings

TOLERANCE = 2e-3  # of the relative duality gap
QUICK_STEP, SLOWEST_STEP = 1e8, 1e10  # multiplications in a Newton step: beyond one ADMM goes first, then alone
MOST_ROUNDS = 60  # of ADMM
NO_LOSS = 1e-12  # under max norm, this share of the loss at W = 0 is as good as none
FAR_BEHIND = 50.0  # the lead over a class that has no examples


@dataclass(frozen=True, eq=False)
class Optimum:
    W: Floats
    b: Floats
    gap: float  # no model's total is lower by more than this share

    @property
    def converged(self) -> bool:
        return self.gap <= TOLERANCE


def newton_cost(x: Floats, classes: int) -> float:
    """Return about how many multiplications a Newton step takes: making the Hessian, and solving with it."""
    weights = classes * (x.shape[1] + 1.0)
    return float(len(x) * (weights**2 / 2 + 10 * classes**3) + weights**3 / 3)


class Solver:
    """Solves on the same examples, for one objective or for several that differ only in strength."""

    def __init__(self, x: Floats, y: Ints, classes: int, check_cancelled: Callable[[], None] = lambda: None) -> None:
        self._mean, self._classes, self._check_cancelled = x.mean(axis=0), classes, check_cancelled
        self._x = np.where(np.ptp(x, axis=0) > 0, x - self._mean, 0)  # the bias is free, so centring changes no W
        self._y = y
        self._admm: Admm | None = None

    def solve(self, objective: ObjectiveSettings) -> Optimum:
        """The objective must have a penalty with some strength, or separable examples would have no optimum."""
        problem = self._problem(objective)
        lead = float(objective.margin) if objective.L.has_margin else FAR_BEHIND
        b = np.full(problem.classes, lead * (problem.classes == 1))
        best = Optimum(np.zeros((problem.classes, problem.x.shape[1])), b, 0.0)
        if not objective.L.is_bowl:  # the certificate holds only for a convex loss that is never negative
            best = replace(best, gap=1.0)
        elif problem.classes > 1 and problem.total(best.W, best.b) > 0:
            best = replace(best, gap=1.0)
            cost = newton_cost(problem.x, problem.classes)
            with np.errstate(all="ignore"):
                if cost > QUICK_STEP:
                    self._admm = self._admm or Admm(problem)
                    rounds = islice(self._admm.iterates(problem, self._check_cancelled), MOST_ROUNDS)
                    best = _certified(problem, rounds, best, TOLERANCE)
                if not best.converged and cost <= SLOWEST_STEP:
                    best = _certified(problem, interior_point.iterates(problem, self._check_cancelled), best, 0.0)
                    best = _with_exact_zeros(problem, best) if problem.l1 else best
        return self._for_all_classes(objective, best)

    def _solved_for(self, loss: Loss) -> Ints:
        """A class with no examples is left out, if the loss only wants its score far behind."""
        return np.unique(self._y) if loss.has_margin or loss.never_zero else np.arange(self._classes)

    def _problem(self, objective: ObjectiveSettings) -> Problem:
        """Leave out the what-ifs, which only scale or shift the loss."""
        loss, classes, share = for_searching(objective.L), self._solved_for(objective.L), 1.0
        if loss.class_weights:
            loss = replace(loss, class_weights=tuple(loss.class_weights[klass] for klass in classes))
        if isinstance(loss, Hinge):
            share, margin = loss.share(self._classes), loss.margin
            margin *= not (loss.include_correct and loss.combine == "largest")  # max(m, gap + m) = m + max(0, gap)
            loss = replace(loss, margin=margin, include_correct=False, mean_over_classes=False)
        l1 = objective.lambda_ * objective.R.abs_share
        radius = objective.radius if objective.R.is_constraint else np.inf
        y = np.searchsorted(classes, self._y)
        return Problem(loss, self._x, y, len(classes), l1 / share, objective.square_strength / share, radius)

    def _for_all_classes(self, objective: ObjectiveSettings, best: Optimum) -> Optimum:
        W, b, classes = best.W, best.b, self._solved_for(objective.L)
        if objective.L.shift_invariant:  # rounding lets the solvers drift where the loss is flat
            W, b = W - W.mean(axis=0) * objective.R.quadratic, b - b.mean()
        lowest = min(0.0, float((self._x @ W.T + b).min())) if len(W) < self._classes else 0.0
        all_W = np.zeros((self._classes, W.shape[1]))
        all_b = np.full(self._classes, 2 * lowest - objective.margin - FAR_BEHIND)
        all_W[classes], all_b[classes] = W, b - W @ self._mean
        return Optimum(all_W, all_b, best.gap)


def _certified(problem: Problem, iterates: Iterable[Iterate], best: Optimum, enough: float) -> Optimum:
    """Return the best iterate, with its relative duality gap. Stop early if that is small `enough`."""
    bound, lowest = 0.0, np.inf
    floor = NO_LOSS * problem.total(0 * best.W, 0 * best.b) * (problem.radius < np.inf)
    for W, b, tangents in iterates:
        if not np.isfinite(tangents.slopes).all():
            break
        bound = max(bound, problem.lower_bound(tangents))
        total, W, b = _stretched(problem, W, b)
        if total <= lowest * (1 + 1e-14):
            lowest, best = total, Optimum(W, b, 1.0)
        best = replace(best, gap=0.0 if lowest <= floor else max(0.0, 1 - bound / lowest))
        # Under a strong L2 penalty W changes the total very little, so it needs a smaller gap to be near its best.
        share = 1.0 if problem.l1 or not problem.l2 else min(1.0, 0.01 + 10 * problem.penalty(best.W) / lowest)
        if lowest <= floor or best.gap < enough * share:
            break
    return best


def _stretched(problem: Problem, W: Floats, b: Floats) -> tuple[float, Floats, Floats]:
    """Where the total is nearly all penalty, a term left just past its kink is costly, and longer weights mend it."""
    best = problem.total(W, b), W, b
    for stretch in (1 + 1e-9, 1 + 1e-6, 1 + 1e-3) if problem.radius == np.inf else ():
        if (total := problem.total(stretch * W, stretch * b)) >= best[0]:
            break
        best = total, stretch * W, stretch * b
    return best


def _with_exact_zeros(problem: Problem, best: Optimum) -> Optimum:
    """A barrier keeps L1's zeros a hair away from zero. Put them on it, if the certificate still holds."""
    effects = np.abs(best.W) * root_mean_square(problem.x, axis=0)
    bound = problem.total(best.W, best.b) * (1 - best.gap)
    for hair in (1e-6, 1e-8, 1e-10):  # in scores
        total, W, b = _stretched(problem, np.where(effects > hair, best.W, 0.0), best.b)
        if (gap := max(0.0, 1 - bound / total)) <= best.gap + 1e-5:
            return Optimum(W, b, gap)
    return best
