"""The alternating direction method of multipliers (Boyd et al., 2011), for models with too many weights for Newton.

The scores are split off as a variable of their own. A step then alternates a ridge regression onto those scores, which
one eigendecomposition makes cheap at every strength, with the loss's proximal map. L1 and max norm split W off too.
"""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from losslab.core.analysis.solvers.problem import Iterate, Problem
from losslab.core.analysis.solvers.proximal import proximal_scores
from losslab.core.base.arrays import Floats, root_mean_square
from losslab.core.ml.penalties import L1, MaxNorm

ROUND = 20  # steps between certificates
RELAXATION = 1.8
BALANCE = 3.0  # the dual residual is kept at this multiple of the primal one


class Admm:
    """It keeps its place from one problem to the next, so those of a path start warm. They must share x and y."""

    def __init__(self, problem: Problem) -> None:
        examples, features = problem.x.shape
        sizes = root_mean_square(problem.x, axis=0)
        # L2 and max norm are round, and stay so only if all the features share a scale.
        typical = float(root_mean_square(sizes)) or 1.0
        self._sizes = np.where(sizes > 0, sizes, typical) if problem.l1 else np.full(features, typical)
        self._left, self._singular, self._right = _svd(problem.x / (self._sizes * np.sqrt(examples)))
        self._scores: Floats = np.zeros((problem.classes, examples))
        self._slopes: Floats = np.zeros((problem.classes, examples))
        self._V: Floats = np.zeros((problem.classes, features))
        self._dV: Floats = np.zeros((problem.classes, features))
        self._rho, self._sigma = 0.3, 0.3  # how hard the two copies of the scores, and of W, are held together

    def iterates(self, problem: Problem, check_cancelled: Callable[[], None]) -> Iterator[Iterate]:
        splits = bool(problem.l1) or problem.radius < np.inf
        root = np.sqrt(len(problem.y))
        for rounds in count():
            for _ in range(ROUND):
                check_cancelled()
                rho, sigma, singular = self._rho, self._sigma, self._singular
                wanted = self._scores - self._slopes / rho
                b = wanted.mean(axis=1, keepdims=True)
                along = rho * singular * _product(wanted - b, self._left) / root
                if splits:
                    anchor = self._V - self._dV / sigma
                    anchored = _product(anchor, self._right)
                    along = (along + sigma * anchored) / (rho * singular**2 + sigma)
                    V, old_V = anchor + _product(along - anchored, self._right.T), self._V
                    target = RELAXATION * V + (1 - RELAXATION) * old_V + self._dV / sigma
                    self._V = self._proximal_weights(problem, target)
                    self._dV = sigma * (target - self._V)
                else:
                    along /= rho * singular**2 + 2 * problem.l2 / self._sizes[0] ** 2
                scores, old = _product(along * singular, self._left.T) * root + b, self._scores
                target = RELAXATION * scores + (1 - RELAXATION) * old + self._slopes / rho
                self._scores, tangents = proximal_scores(  # an example that counts for more is held less hard
                    problem.loss, target, problem.y, rho / problem.weights, old, self._slopes / problem.weights
                )
                self._slopes = rho * (target - self._scores)
            fading = 1 / (1 + (rounds / 10) ** 2)  # it only converges once the step parameters settle
            self._rho *= _rebalance(scores, self._scores, old, self._slopes / rho) ** fading
            if splits:
                self._sigma *= _rebalance(V, self._V, old_V, self._dV / sigma) ** fading
            yield Iterate((self._V if splits else _product(along, self._right.T)) / self._sizes, b[:, 0], tangents)

    def _proximal_weights(self, problem: Problem, V: Floats) -> Floats:
        if problem.radius < np.inf:
            return MaxNorm(problem.radius * float(self._sizes[0])).project(V)
        shrunk = L1().prox(V, problem.l1 / self._sizes / self._sigma)
        return np.asarray(shrunk / (1 + 2 * problem.l2 / self._sizes**2 / self._sigma))


def _rebalance(free: Floats, split: Floats, before: Floats, dual: Floats) -> float:
    """Residual balancing: return the factor for a step parameter that evens out the relative residuals."""
    norm = np.linalg.norm
    primal_residual = float(norm(free - split)) * float(norm(dual))
    dual_residual = float(norm(split - before)) * float(max(norm(free), norm(split)))
    return float(np.clip(np.sqrt(BALANCE * primal_residual / dual_residual), 0.5, 2)) if dual_residual else 1.0


def _svd(x: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the thin SVD of x as U, s and V, by way of the smaller Gram matrix, which is several times quicker."""
    if len(x) < x.shape[1]:
        return _svd(x.T)[::-1]
    squares, right = np.linalg.eigh(x.T @ x)
    kept = squares > 1e-13 * squares[-1]
    singular, right = np.sqrt(squares[kept]), right[:, kept]
    return (x @ right / singular).astype(np.float32), singular, right.astype(np.float32)


def _product(a: Floats, b: Floats) -> Floats:
    """Multiply in float32: these take most of the time, and the certificate is worked out in float64 anyway."""
    return np.asarray(a.astype(np.float32) @ b, float)
