"""The one number that sets how hard a penalty bites: lambda, or for max norm the radius."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from losslab.core import edits
from losslab.core.arrays import Floats
from losslab.core.numerals import rounded
from losslab.core.objective import Objective
from losslab.core.scene import Scene


def studied(objective: Objective) -> Objective:
    """Return the objective that the page draws. With no penalty chosen, it is a preview of L2."""
    if objective.penalty != "none":
        return objective
    return replace(objective, penalty="l2", lambda_=objective.lambda_ or edits.FIRST_LAMBDA)


def strength_of(objective: Objective) -> float:
    return objective.lambda_ if objective.uses_lambda else objective.radius


def set_strength(scene: Scene, value: float) -> Scene:
    """Set lambda or the radius. A penalty that was only a preview is thereby chosen."""
    objective = studied(scene.objective)
    name = "lambda_" if objective.uses_lambda else "radius"
    return edits.set_objective(scene, penalty=objective.penalty, **{name: value})


def family(objective: Objective) -> Objective:
    """Return what stays the same as the strength moves."""
    return replace(objective, lambda_=1.0, radius=1.0)


def stop_near(power: float) -> float:
    """Return the slider's stop nearest to 10^power. There are ten to a decade."""
    return rounded(10 ** (round(10 * power) / 10), 2)


def stops(objective: Objective, size: float, per_decade: int) -> Floats:
    """Return strengths from next to no effect to overwhelming, for features of about this size."""
    power = math.log10(min(max(size, 1e-100), 1e100))
    if not objective.uses_lambda:
        low, decades = round(-power) - 2, 4
    elif objective.penalty == "l2":
        low, decades = round(2 * power) - 4, 6
    else:
        low, decades = round(power) - 4, 5
    return np.array(_stops_from(low, decades, per_decade))


@cache
def _stops_from(low: int, decades: int, per_decade: int) -> list[float]:
    return [stop_near(low + count / per_decade) for count in range(decades * per_decade + 1)]
