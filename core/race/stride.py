"""The step-size table: the loss after one step of each size down the gradient."""

from collections.abc import Iterator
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
NUMBERS_AT_ONCE = 50_000
POWERS = np.arange(LEAST_POWER * POINTS_A_DECADE, GREATEST_POWER * POINTS_A_DECADE + 1) / POINTS_A_DECADE


@dataclass(frozen=True, eq=False)
class Strides:
    before: float  # after a step of size zero, which still applies any max-norm limit
    powers: Floats  # of ten; the whole numbers among them make the table
    after: Floats

    @property
    def table(self) -> list[tuple[int, float]]:
        rows = zip(self.powers[::POINTS_A_DECADE].tolist(), self.after[::POINTS_A_DECADE].tolist(), strict=True)
        return [(round(power), loss) for power, loss in rows]

    @property
    def best(self) -> tuple[int, float] | None:
        """The first row of the table with the least loss, unless none gains anything."""
        power, loss = min(self.table, key=lambda row: row[1])
        return (power, loss) if loss < self.before else None


def strides(scene: Scene) -> Strides:
    """Try sizes from 1e-10 to 1e-1, and on up until one overshoots."""
    batch, _ = judges(scene)
    losses = (_network_losses if scene.hidden else _linear_losses)(scene, batch, np.append(0, 10**POWERS))
    before, after = next(losses), []
    for power, loss in zip(POWERS.tolist(), losses, strict=True):
        after.append(loss)
        if power >= USUAL_POWER and power.is_integer() and not loss <= before:
            break
    return Strides(before, POWERS[: len(after)], np.nan_to_num(after, nan=np.inf, posinf=np.inf))


def _stepped(start: Floats, size: Floats, slope: Floats) -> Floats:
    return start - size * np.where(size > 0, slope, 0)  # the slope may overflow, and 0 * inf is no number


def _linear_losses(scene: Scene, batch: Batch, sizes: Floats) -> Iterator[float]:
    """Scores move in a straight line, so two products serve for every size."""
    objective = scene.objective
    here = evaluate(objective, batch, scene.W, scene.b)
    scores, slope = here.scores.T.astype(float), batch.scores(here.dW, here.db).T.astype(float)
    at_once = max(1, NUMBERS_AT_ONCE // max(scores.size, scene.W.size))
    for start in range(0, len(sizes), at_once):
        some = sizes[start : start + at_once, None, None]
        W = _stepped(scene.W, some, here.dW)
        if (allowed := objective.R.constrain(W)) is W:
            moved = _stepped(scores, some, slope)
        else:
            moved = stacks.scores_of(batch, allowed, scene.b - some[:, 0] * here.db)
        yield from stacks.totals_of(objective, moved, batch.y, allowed).tolist()


def _network_losses(scene: Scene, batch: Batch, sizes: Floats) -> Iterator[float]:
    """The gradient is of the loss that is shown: the one at evaluation."""
    objective, weights = scene.objective, scene.weights
    gradient = weights.with_arrays(*differentiate(objective, batch, weights, seed=None).gradients).flat()
    for size in sizes:
        yield weights.from_flat(_stepped(weights.flat(), size, gradient)).constrained(objective).total(objective, batch)
