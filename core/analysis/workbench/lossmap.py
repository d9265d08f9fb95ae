"""The total loss over two weights at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from losslab.core.analysis.workbench.profile import Span
from losslab.core.base.arrays import Floats
from losslab.core.fast.curves import score_rates
from losslab.core.fast.score_plane import ScorePlane
from losslab.core.ml.losses import Loss
from losslab.core.scene.scene import BIAS, Scene, Weight


@dataclass(frozen=True, eq=False)
class LossMap:
    across: Floats  # (A,) values of the first weight
    up: Floats  # (U,) values of the second
    loss: Floats  # (U, A)


def loss_map(
    scene: Scene, loss: Loss, spans: tuple[Span, Span], points: int, check_cancelled: Callable[[], None] = lambda: None
) -> LossMap:
    """Map the loss over the view's two weights."""
    first, second = scene.view.weight, scene.view.second_weight
    across, up = (np.linspace(*span, points) for span in spans)
    rates = (score_rates(len(scene.classes), weight.row, scene.rates(weight)) for weight in (first, second))
    scores = ScorePlane(scene.examples.y, scene.result.scores, *rates)
    data_loss = scores.mean_loss(loss, across - scene.value(first), up - scene.value(second), check_cancelled).T
    penalty = _extra_cost(scene, first, across) + _extra_cost(scene, second, up)[:, None]
    return LossMap(across, up, data_loss + scene.result.penalty + penalty)


def _extra_cost(scene: Scene, weight: Weight, values: Floats) -> Floats:
    objective = scene.objective
    if weight.column == BIAS or not objective.penalized:
        return np.zeros_like(values)
    return objective.lambda_ * (objective.R.cost(values) - objective.R.cost(np.array(scene.value(weight))))


def contours(surface: LossMap, levels: Floats) -> dict[float, list[Floats]]:
    """Return, for each level, the lines (points, 2) along which the loss has that value."""
    from contourpy import contour_generator

    tracer = contour_generator(surface.across, surface.up, np.ma.masked_invalid(surface.loss))
    return {float(level): [np.asarray(line) for line in tracer.lines(level)] for level in levels}
