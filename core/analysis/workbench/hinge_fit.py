"""The best line under the plain hinge, by a primal-dual interior-point method. It is solved in every frame of a drag.

The problem is to minimize weights . losses + v . (ridge * v) / 2, where losses >= 0 and losses >= 1 - z v.
"""

from collections.abc import Iterator

import numpy as np

from losslab.core.base.arrays import Floats

MOST_STEPS = 40
TO_BOUNDARY = 0.99  # how much of the way to a zero slack a step may go
NEAR = 1e-5  # what is left to gain, as a share of the first gap


def hinge_iterates(z: Floats, weights: Floats, ridge: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Yield the steps that are near the optimum: v, and each example's push, which is between 0 and its weight."""
    v, penalty = np.zeros(z.shape[1]), np.diag(ridge)
    # Each example has two inequalities. Their slacks are losses - (1 - z v) and losses, and their multipliers add up
    # to its weight. All four stay positive.
    positives = np.array([np.ones(len(z)), np.full(len(z), 2.0), weights / 2, weights / 2])
    slacks, multipliers = positives[:2], positives[2:]
    first = gap = float(np.vdot(slacks, multipliers))
    step = 0.5
    for _ in range(MOST_STEPS):
        # Newton's step aims every slack times its multiplier at one small number, the smaller the better the last went.
        shortfalls = max((1 - step) ** 2, 0.01) * gap / slacks.size / multipliers - slacks
        ratios = slacks / multipliers
        stiffness, wanted = 1 / (ratios[0] + ratios[1]), shortfalls[0] - shortfalls[1]
        stiff = z.T * stiffness
        try:
            dv = np.linalg.solve(stiff.dot(z) + penalty, stiff.dot(wanted) + multipliers[0].dot(z) - ridge * v)
        except np.linalg.LinAlgError:
            return
        dmargins = z.dot(dv)
        dpushes = stiffness * (wanted - dmargins)
        dlosses = shortfalls[1] + ratios[1] * dpushes
        changes = np.array([dlosses + dmargins, dlosses, dpushes, -dpushes])
        step = TO_BOUNDARY / max(TO_BOUNDARY, -float((changes / positives).min()))
        v = v + step * dv
        positives += step * changes
        if not (gap := float(np.vdot(slacks, multipliers))) > NEAR * first:
            yield v, multipliers[0]
