"""A primal-dual interior-point method: exact, and blind to the features' units, but cubic in the number of weights.

Each step is Newton's, on the objective with its log barriers, and is shortened by Armijo's line search. For a smooth
loss with L2 there is no barrier, and this is plain Newton's method.
"""

from collections.abc import Callable, Iterator

import numpy as np

from losslab.core.analysis.solvers.barriers import Balls, Maxima, Smooth, Term
from losslab.core.analysis.solvers.problem import Iterate, Problem
from losslab.core.base.arrays import Floats, root_mean_square
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.margins import MarginLoss

MOST_STEPS = 300
MOST_IDLE = 15  # steps near the optimum that get no nearer
NEAR, EXACT = 1e-5, 1e-12  # what is left to gain, as a share of the total
TO_BOUNDARY = 0.995  # how much of the way to a zero slack a step may go
DAMPING = 1e-14  # a shift of all the biases has no curvature


def iterates(problem: Problem, check_cancelled: Callable[[], None]) -> Iterator[Iterate]:
    """Yield the steps that are near the optimum, until rounding leaves nothing to gain."""
    classes, (count, features) = problem.classes, problem.x.shape
    sizes = root_mean_square(problem.x, axis=0)
    sizes[sizes == 0] = 1
    # The unknowns are V = [W sizes, b], and the scores are z V^T.
    z = np.column_stack([problem.x / sizes, np.ones(count)])
    ridge = np.append(problem.l2 / sizes / sizes, 0)
    V: Floats = np.zeros((classes, features + 1))
    first = problem.total(V[:, :-1], V[:, -1])
    loss, penalty = _loss_term(problem), _penalty_term(problem, sizes, first)
    terms: list[Term] = [loss, penalty] if penalty else [loss]
    inequalities = max(1, sum(term.slacks.size for term in terms))
    places = np.arange(V.size).reshape(V.shape)[:, :-1].reshape(-1, features if isinstance(penalty, Balls) else 1)
    centring, decrement, least_left, idle = 0.3, 0.0, np.inf, 0

    for _ in range(MOST_STEPS):
        check_cancelled()
        complementarity = sum(float(np.vdot(term.slacks, term.multipliers)) for term in terms)
        mu = max(centring * complementarity, min(complementarity, 0.1 * decrement)) / inequalities

        dscores, curvatures = loss.newton(mu)
        gradient, hessian = (dscores.T @ z + 2 * ridge * V).ravel(), _hessian(z, curvatures)
        hessian.flat[:: V.size + 1] += np.tile(2 * ridge, classes)
        if penalty:
            dW, curvatures = penalty.newton(mu)
            gradient[places] += dW
            hessian[places[:, :, None], places[:, None, :]] += curvatures
        move = _newton_step(hessian, gradient)
        decrement, dV = -float(gradient @ move), move.reshape(V.shape)
        if not np.isfinite(decrement):
            return

        limits = [term.aim(each, mu) for term, each in zip(terms, ((dV @ z.T).T, move[places]), strict=False)]
        step, dual_step = (min(1.0, TO_BOUNDARY * min(each)) for each in zip(*limits, strict=True))
        total = _merit(terms, ridge, V, dV, 0, mu)
        while not _merit(terms, ridge, V, dV, step, mu) <= total - 1e-4 * step * decrement + 1e-14 * total:
            if (step := step / 2) < 1e-12:
                return
        V = V + step * dV
        for term in terms:
            term.advance(step, dual_step)
        centring = min(0.9, max(0.01, (1 - min(step, dual_step)) ** 2))

        left = complementarity + decrement
        if left <= NEAR * total or total <= EXACT * first:
            W = V[:, :-1] / sizes
            yield Iterate(W, V[:, -1], loss.tangents())
            least_left, idle = (left, 0) if left < 0.9 * least_left else (least_left, idle + 1)
            # Under a strong penalty W changes the total very little, so it is only exact when its own part is.
            if left <= EXACT * min(total, (problem.penalty(W) or total) + 1e-4 * total) or idle > MOST_IDLE:
                return


def _loss_term(problem: Problem) -> Maxima | Smooth:
    if isinstance(problem.loss, Hinge):
        return Maxima.of_hinge(problem.loss, problem.y, problem.classes)
    if isinstance(problem.loss, MarginLoss) and problem.loss.piecewise_linear:
        return Maxima.of_lines(problem.loss, problem.y, problem.classes)
    return Smooth(problem.loss, problem.y, problem.classes)


def _penalty_term(problem: Problem, sizes: Floats, first: float) -> Term | None:
    if problem.radius < np.inf:
        return Balls(1 / (problem.radius * sizes), problem.classes, first / problem.classes)
    if not problem.l1:
        return None
    prices = np.tile(problem.l1 / sizes, problem.classes)
    return Maxima.of_absolute_values(prices, first / len(problem.y) / prices)


def _merit(terms: list[Term], ridge: Floats, V: Floats, dV: Floats, step: float, mu: float) -> float:
    return sum(term.value(step, mu) for term in terms) + float((ridge * (V + step * dV) ** 2).sum())


def _hessian(z: Floats, curvatures: Floats) -> Floats:
    """Turn each example's Hessian by its scores (N, C, C) into the Hessian by V."""
    classes, width = curvatures.shape[1], z.shape[1]
    hessian = np.empty((classes, width, classes, width))
    for row in range(classes):
        blocks = (z.T @ (curvatures[:, row, row:, None] * z[:, None]).reshape(len(z), -1)).reshape(width, -1, width)
        hessian[row, :, row:], hessian[row:, :, row] = blocks, blocks.swapaxes(0, 1)
    return hessian.reshape(classes * width, -1)


def _newton_step(hessian: Floats, gradient: Floats) -> Floats:
    """Scaling to a unit diagonal keeps the solve accurate when the curvatures differ by many powers of ten."""
    scales = 1 / np.sqrt(np.maximum(hessian.diagonal(), 1e-290))
    hessian *= scales
    hessian *= scales[:, None]
    hessian.flat[:: len(scales) + 1] = 1 + DAMPING
    try:
        return np.asarray(-scales * np.linalg.solve(hessian, scales * gradient))
    except np.linalg.LinAlgError:
        return gradient * np.nan
