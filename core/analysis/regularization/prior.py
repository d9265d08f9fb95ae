"""A penalty as a belief about each weight, held before seeing any data.

N times the total loss is sum(L_i) + N lambda R(W). If L_i is -ln of a likelihood, as it is for softmax,
that is -ln of a posterior whose prior is proportional to exp(-N lambda R(W)).
"""

import math

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.scene.objective import ObjectiveSettings


def prior(objective: ObjectiveSettings, count: int, w: Floats) -> Floats:
    """Return the prior at each weight, as a share of its peak. For max norm, the class's other weights are zero."""
    if not objective.uses_lambda:
        return np.asarray(np.abs(w) <= objective.radius, float)
    return np.exp(-count * (objective.lambda_ * objective.R.cost(w)))


def reach(objective: ObjectiveSettings, count: int) -> float:
    """Return a weight beyond which next to nothing is left of the prior, or 0 if it is flat for ever."""
    if not objective.uses_lambda:
        return 1.3 * objective.radius
    w = np.geomspace(1e-12, 1e12, 481)
    return float(w[(prior(objective, count, w) < 0.012).argmax()]) if objective.penalized else 0.0


def sigma(strength: float, count: int) -> float:
    """Return the standard deviation of L2's Gaussian, from N lambda w^2 = w^2 / (2 sigma^2)."""
    return 1 / math.sqrt(2 * count * strength) if strength else math.inf
