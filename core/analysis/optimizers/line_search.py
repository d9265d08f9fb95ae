"""The step-size table: the loss after one step of each size down the gradient, as in a line search."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from losslab.core.analysis.optimizers.tracks import evaluation_batches
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import fixed
from losslab.core.fast import stacks
from losslab.core.fast.network import Batch
from losslab.core.scene.scene import Scene
from losslab.core.training.descent import training_size

LEAST_POWER, USUAL_POWER, GREATEST_POWER = -10, -1, 3
POINTS_A_DECADE = 3
NUMBERS_AT_ONCE = 50_000
POWERS = np.arange(LEAST_POWER * POINTS_A_DECADE, GREATEST_POWER * POINTS_A_DECADE + 1) / POINTS_A_DECADE


@dataclass(frozen=True, eq=False)
class LineSearch:
    before: float
    powers: Floats  # of ten; the whole numbers among them make the table
    after: Floats
    rounding: float  # the share of the loss that a difference must exceed to be real
    shortened: bool  # whether W is beyond a max-norm limit, so that even the least step changes it
    sampled: int  # how many examples the loss is of, if that is not all the training examples

    @property
    def table(self) -> list[tuple[int, float]]:
        rows = zip(self.powers[::POINTS_A_DECADE].tolist(), self.after[::POINTS_A_DECADE].tolist(), strict=True)
        return [(round(power), loss) for power, loss in rows]

    @property
    def best(self) -> tuple[float, float] | None:
        """The lowest point of the curve, as a power and a loss, unless no size gains anything."""
        index = int(self.after.argmin())
        return (float(self.powers[index]), float(self.after[index])) if self.helps(self.after[index]) else None

    @property
    def best_row(self) -> tuple[int, float] | None:
        power, loss = min(self.table, key=lambda row: row[1])
        return (power, loss) if self.helps(loss) else None

    def helps(self, loss: float) -> bool:
        return loss < self.before - self.rounding * abs(self.before)

    def harms(self, loss: float) -> bool:
        return loss > self.before + self.rounding * abs(self.before)

    @property
    def decimals(self) -> int:
        """Enough to show what the best row gains."""
        return int(np.clip(2 - np.log10(self.before - row[1]), 4, 7)) if (row := self.best_row) else 4

    def verdict(self) -> Message:
        loss = fixed(self.before, self.decimals)
        text = Message("With no step the loss is {loss}. ↑ is worse.", loss=loss)
        if self.sampled:
            count = f"{self.sampled:,}"
            text = Message("With no step the loss on {count} examples is {loss}. ↑ is worse.", count=count, loss=loss)
        return Message("{text} Max norm shortens W after any step.", text=text) if self.shortened else text


def line_search(scene: Scene) -> LineSearch:
    """Try sizes from 1e-10 to 1e-1, and on up until one overshoots."""
    batch, _ = evaluation_batches(scene)
    losses = (_network_losses if not scene.model.is_linear else _linear_losses)(scene, batch, np.append(0, 10**POWERS))
    before, after = next(losses), []
    rounding = 1e-6 if scene.data else 1e-12  # a data set is scored in float32
    shortened = not np.allclose(scene.model.projected(scene.objective).flat(), scene.model.flat(), rounding, 0)
    if shortened:  # even by a step of size zero
        before = scene.model.total(scene.objective, batch)
    for power, loss in zip(POWERS.tolist(), losses, strict=True):
        after.append(loss)
        if power >= USUAL_POWER and power.is_integer() and not loss <= before:
            break
    heights = np.nan_to_num(after, nan=np.inf, posinf=np.inf)
    sampled = len(batch.y) * (len(batch.y) < training_size(scene))
    return LineSearch(before, POWERS[: len(after)], heights, rounding, shortened, sampled)


def _stepped(start: Floats, size: Floats, slope: Floats) -> Floats:
    return start - size * np.where(size > 0, slope, 0)  # the slope may overflow, and 0 * inf is no number


def _linear_losses(scene: Scene, batch: Batch, sizes: Floats) -> Iterator[float]:
    """Scores move in a straight line, so two products serve for every size."""
    objective = scene.objective
    here = objective.evaluate(scene.model, batch, batch.y)
    scores, slope = here.scores.T.astype(float), batch.scores(here.dW, here.db).T.astype(float)
    at_once = max(1, NUMBERS_AT_ONCE // max(scores.size, scene.W.size))
    for start in range(0, len(sizes), at_once):
        some = sizes[start : start + at_once, None, None]
        W = _stepped(scene.W, some, here.dW)
        if (allowed := objective.R.project(W)) is W:
            moved = _stepped(scores, some, slope)
        else:
            moved = stacks.scores_of(batch, allowed, scene.b - some[:, 0] * here.db)
        yield from stacks.totals_of(objective, moved, batch.y, allowed).tolist()


def _network_losses(scene: Scene, batch: Batch, sizes: Floats) -> Iterator[float]:
    """The gradient is of the loss that is shown: the one at evaluation."""
    objective, weights = scene.objective, scene.model
    gradient = weights.flat(objective.evaluate(weights, batch, batch.y).gradients)
    for size in sizes:
        yield weights.from_flat(_stepped(weights.flat(), size, gradient)).projected(objective).total(objective, batch)
