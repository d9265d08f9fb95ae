"""A loss's proximal map: for each example, the scores s that make L(s) + rho |s - target|^2 / 2 least.

Scores here are (C, N), and rho is (N,). A few Newton steps from the last answer will do: the target moves little.
"""

import numpy as np

from losslab.core.analysis.solvers.problem import Tangents
from losslab.core.base.arrays import Floats, Ints
from losslab.core.ml.hinges import Hinge, OneVsAll
from losslab.core.ml.losses import Loss, Softmax, softmax

NEWTON_STEPS = 2


def proximal_scores(
    loss: Loss, target: Floats, y: Ints, rho: Floats, scores: Floats, slopes: Floats
) -> tuple[Floats, Tangents]:
    """Return the new scores, and the loss's tangents there. `scores` and `slopes` are the last answer."""
    if isinstance(loss, Hinge):
        tangents = _hinge(loss, target, y, rho, -slopes[y, np.arange(len(y))])
        return target - tangents.slopes.T / rho, tangents
    for _ in range(NEWTON_STEPS):
        move: Floats
        gradient = loss.with_gradient(scores.T, y)[1].T + rho * (scores - target)
        if isinstance(loss, Softmax):  # its Hessian is diagonal but for one outer product: Sherman-Morrison
            p = softmax(scores.T).T
            move, shares = gradient / (p + rho), p / (p + rho)
            move += shares * (p * move).sum(axis=0) / (rho * shares.sum(axis=0))
        else:
            hessian = loss.hessian(scores.T, y) + rho[:, None, None] * np.eye(len(scores))
            move = np.linalg.solve(hessian, gradient.T[..., None])[..., 0].T
        scores = scores - move / np.maximum(1, np.ptp(move, axis=0) / 2)  # damped: the Hessian holds only nearby
    return scores, Tangents.at(loss, scores.T, y)


def _hinge(hinge: Hinge, target: Floats, y: Ints, rho: Floats, level: Floats) -> Tangents:
    """Each term has a multiplier clip(rho term - level), where the level is their sum, as s_y is in every term."""
    terms = np.where(hinge.counted(y, len(target)), rho[:, None] * (hinge.gaps(target.T, y) + hinge.margin), 0).T
    rate, most = (2 / (2 + rho) if hinge.power == 2 else 1.0), (1.0 if hinge.combine == "sum" else np.inf)
    if isinstance(hinge, OneVsAll):
        level = np.zeros(1)
    elif hinge.combine == "sum":
        level = _fixed_point(terms, np.maximum(level, 0))
    else:  # as in a projection onto the simplex, try the largest term alone, then the largest two, and so on
        sums, counts = np.cumsum(-np.sort(-terms, axis=0), axis=0), np.arange(1, len(terms) + 1)[:, None]
        level = np.maximum(0, (rate * sums / (1 + rate * counts)).max(axis=0))
        if hinge.combine == "largest":  # here the multipliers add up to 1 at most
            level = np.maximum(level, ((sums - 1) / counts).max(axis=0))
    multipliers = np.clip(rate * (terms - level), 0, most)
    heights = hinge.margin * multipliers.sum(axis=0) - (hinge.power == 2) * (multipliers**2).sum(axis=0) / 4
    return Tangents(heights, hinge.gaps_backward(multipliers.T, y))


def _fixed_point(terms: Floats, level: Floats) -> Floats:
    """Solve level = sum(clip(terms - level, 0, 1)) by Newton's method, with steps too short to skip a term."""
    for _ in range(3 + len(terms)):
        excess = terms - level
        clipped = excess.clip(0, 1)
        miss = clipped.sum(axis=0) - level
        if np.abs(miss).max() <= 1e-9 * level.max():
            break
        level = np.maximum(0, level + (miss / (1 + (clipped == excess).sum(axis=0))).clip(-0.7, 0.6))
    return level
