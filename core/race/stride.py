"""The step-size table: the loss after one step of each size down the gradient."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from losslab.core import stacks
from losslab.core.arrays import Floats
from losslab.core.model import Batch, evaluate
from losslab.core.network import differentiate
from losslab.core.race.tracks import judges
from losslab.core.scene import Scene

LEAST_POWER, USUAL_POWER, GREATEST_POWER = -10, -1, 3
POINTS_A_DECADE = 3


@dataclass(frozen=True, eq=False)
class Strides:
    before: float  # after a step of size zero, which still applies any max-norm limit
    powers: Floats  # of ten; the whole numbers among them make the table
    after: Floats
    examples: int

    @property
    def table(self) -> list[tuple[int, float]]:
        rows = zip(self.powers[::POINTS_A_DECADE].tolist(), self.after[::POINTS_A_DECADE].tolist(), strict=True)
        return [(round(power), loss) for power, loss in rows]


def strides(scene: Scene) -> Strides:
    """Try sizes from 1e-10 to 1e-1, and on up until one overshoots."""
    batch, _ = judges(scene)
    after = (_network_stepper if scene.hidden else _linear_stepper)(scene, batch)
    before = after(0.0)
    powers, losses = [], []
    for index in range(LEAST_POWER * POINTS_A_DECADE, GREATEST_POWER * POINTS_A_DECADE + 1):
        powers.append(index / POINTS_A_DECADE)
        losses.append(after(10.0 ** powers[-1]))
        if powers[-1] >= USUAL_POWER and index % POINTS_A_DECADE == 0 and not losses[-1] <= before:
            break
    return Strides(before, np.array(powers), np.nan_to_num(losses, nan=np.inf, posinf=np.inf), len(batch.y))


def _linear_stepper(scene: Scene, batch: Batch) -> Callable[[float], float]:
    """Scores move in a straight line, so two products serve for every size."""
    objective = scene.objective
    here = evaluate(objective, batch, scene.W, scene.b)
    scores, slope = here.scores.T.astype(float), batch.scores(here.dW, here.db).T.astype(float)

    def after(size: float) -> float:
        W = scene.W - size * here.dW
        moved, allowed = scores - size * slope, objective.R.constrain(W)
        if allowed is not W:
            moved = batch.scores(allowed, scene.b - size * here.db).T
        return float(stacks.totals_of(objective, moved[None], batch.y, allowed[None])[0])

    return after


def _network_stepper(scene: Scene, batch: Batch) -> Callable[[float], float]:
    """The gradient is of the loss that is shown: the one at evaluation."""
    objective, weights = scene.objective, scene.weights
    gradient = weights.with_arrays(*differentiate(objective, batch, weights, seed=None).gradients).flat()

    def after(size: float) -> float:
        moved = weights.from_flat(weights.flat() - size * gradient)
        return moved.constrained(objective).total(objective, batch)

    return after
