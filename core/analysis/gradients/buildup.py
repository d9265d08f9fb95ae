"""One entry of the analytic gradient, example by example: dL/dW[j, d] = mean(dL_i/ds_j * x_id) + lambda R'."""

from dataclasses import dataclass

import numpy as np

from losslab.core.base.arrays import Floats, zero_if_rounding
from losslab.core.ml.losses import one_hot
from losslab.core.scene.scene import BIAS, Scene, Weight


@dataclass(frozen=True, eq=False)
class BuildUp:
    """Each array has an entry for each example."""

    reasons: tuple[Floats, Floats]  # class j's term and the count of violated margins, or its reading and target
    dscores: Floats  # dL_i/ds_j
    x: Floats
    products: Floats
    data: float  # their mean, weighted like the loss's


def build_up(scene: Scene, weight: Weight) -> BuildUp:
    objective, scores, y = scene.objective, scene.result.scores, scene.examples.y
    loss, j, classes = objective.L, weight.row, len(scene.classes)
    if loss.has_margin:
        terms, counted = objective.hinge.terms(scores, y), objective.hinge.counted(y, classes)
        violated = counted & (terms > 0) & ~(one_hot(y, classes) & loss.shift_invariant)  # s_y - s_y has no slope
        reasons = np.where(counted[:, j], terms[:, j], np.nan), violated.sum(axis=1).astype(float)
    else:
        reasons = objective.entry.reading.of(scores, y)[:, j], loss.target(y, classes)[:, j]
    dscores, x = loss.with_gradient(scores, y)[1][:, j], scene.rates(weight)
    products = dscores * x
    data = zero_if_rounding(loss.mean(products, y), float(loss.mean(np.abs(products), y)))
    return BuildUp(reasons, dscores, x, products, float(data))


def penalty_slope(scene: Scene, weight: Weight) -> float:
    objective = scene.objective
    if weight.column == BIAS or not objective.penalized:
        return 0.0
    return float(objective.R.gradient(np.array(scene.value(weight)), objective.lambda_))
