"""The total loss over two weights at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from losslab.core.arrays import Floats
from losslab.core.curves import along
from losslab.core.losses import Loss
from losslab.core.profile import Span
from losslab.core.scene import BIAS, Scene, Weight

_CHUNK = 300_000  # numbers worked on at once: small enough to stay in cache, and to cancel between


@dataclass(frozen=True, eq=False)
class LossMap:
    across: Floats  # (A,) values of the first weight
    up: Floats  # (U,) values of the second
    loss: Floats  # (U, A)


def loss_map(
    scene: Scene, loss: Loss, spans: tuple[Span, Span], points: int, pause: Callable[[], None] = lambda: None
) -> LossMap:
    """Map the loss over the view's two weights. Each row of the map is one line along the first."""
    first, second = scene.view.weight, scene.view.second_weight
    across, up = (np.linspace(*span, points) for span in spans)
    scores, y = scene.result.scores, scene.examples.y
    chunks = min(points, 1 + points * len(y) * max(points, len(scene.classes)) // _CHUNK)
    rows = []
    for changes in np.array_split(up - scene.value(second), chunks):
        pause()
        count = len(changes)
        moved = np.tile(scores, (count, 1))
        moved[:, second.row] += np.outer(changes, scene.rates(second)).ravel()
        lines = along(loss, moved, np.tile(y, count), first.row, np.tile(scene.rates(first), count))
        rows.append(lines.averaged(count).values(across - scene.value(first)))
    penalty = _extra_cost(scene, first, across) + _extra_cost(scene, second, up)[:, None]
    return LossMap(across, up, np.vstack(rows) + scene.result.penalty + penalty)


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
