"""The one number that sets how strong a penalty is: lambda, or for max norm the radius."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import rounded
from losslab.core.scene import edits
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import Scene


def studied(objective: ObjectiveSettings) -> ObjectiveSettings:
    """Return the objective that the page draws. With no penalty chosen, it is a preview of L2."""
    if objective.R.has_cost or objective.R.is_constraint:
        return objective
    return replace(objective, penalty="l2", lambda_=objective.lambda_ or edits.FIRST_LAMBDA)


def strength_of(objective: ObjectiveSettings) -> float:
    return objective.lambda_ if objective.uses_lambda else objective.radius


def with_strength(objective: ObjectiveSettings, value: float) -> ObjectiveSettings:
    return replace(objective, lambda_=value) if objective.uses_lambda else replace(objective, radius=value)


def set_strength(scene: Scene, value: float, name: str) -> Scene:
    """Set "lambda_" or "radius". A penalty that was only a preview becomes the scene's own."""
    return edits.set_objective(scene, penalty=studied(scene.objective).penalty, **{name: value})


def family(objective: ObjectiveSettings) -> ObjectiveSettings:
    """Return what stays the same as the strength moves."""
    return replace(objective, lambda_=1.0, radius=1.0)


def stop_near(power: float) -> float:
    """Return the slider's stop nearest to 10^power. There are ten to a decade."""
    return rounded(10 ** (round(10 * power) / 10), 2)


def stop_after(strength: float, steps: int) -> float:
    return stop_near(math.log10(strength or 1e-5) + steps / 10)


def stops(objective: ObjectiveSettings, sizes: Floats, most: int) -> Floats:
    """Return up to about `most` strengths, from no effect on the smallest feature to overwhelming the largest."""
    powers = np.log10(np.clip(sizes[sizes > 0] if sizes.any() else np.ones(1), 1e-100, 1e100))
    smallest, largest = float(powers.min()), float(powers.max())
    if not objective.uses_lambda:
        low, high = round(-largest) - 2, round(-smallest) + 2
    elif objective.R.quadratic:
        low, high = round(2 * smallest) - 4, round(2 * largest) + 2
    else:  # the elastic net's L2 part is the stronger on the large weights that small features need
        low, high = round(min(smallest, (1 + (objective.square_strength > 0)) * smallest)) - 4, round(largest) + 1
    tenths = 10 * (high - low)
    stride = next((each for each in (1, 2, 5) if tenths <= each * most), 10 * math.ceil(tenths / 10 / most))
    return np.array(_stops_from(10 * low, 10 * high + stride, stride))


@cache
def _stops_from(start: int, end: int, stride: int) -> list[float]:
    return [stop_near(tenths / 10) for tenths in range(start, end, stride)]
