"""Random search and local search over the view's two weights, keeping every guess so that it can be drawn."""

from dataclasses import dataclass

import numpy as np

from losslab.core.analysis.workbench.profile import Span
from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief, brief_pair, rounded
from losslab.core.fast import stacks
from losslab.core.scene.scene import BIAS, Scene, Weight
from losslab.core.scene.views.race import MOST_GUESSES

SCORE_CHANGE = 5  # how far a typical score moves between the middle of the map and its edge
NUMBERS_AT_ONCE = 50_000
CLOSE = 0.03  # of the fall from the start: a smaller lead barely shows on the curves
LOOKAHEAD = 16  # local guesses scored together; those after one that is kept are made again


@dataclass(frozen=True, eq=False)
class Guesses:
    """One search. Row 0 is the start, and row k is the k-th guess."""

    points: Floats  # (1 + K, 2)
    losses: Floats

    @property
    def best_so_far(self) -> Floats:
        return np.fmin.accumulate(self.losses)

    def kept(self, count: int) -> Ints:
        """Return the start, and those of the first guesses that beat all before them."""
        return np.flatnonzero(np.append(True, self.losses[1 : count + 1] < self.best_so_far[:count]))


Searches = dict[str, Guesses]


def guessed_weights(scene: Scene) -> tuple[Weight, Weight]:
    return scene.view.weight, scene.view.second_weight


def map_spans(scene: Scene) -> tuple[Span, Span]:
    """Return ranges about zero that hold the start, and over which each weight makes a difference."""

    def span(weight: Weight) -> Span:
        typical = float(np.hypot.reduce(np.abs(scene.rates(weight)))) / len(scene.examples) ** 0.5
        half, value = rounded(SCORE_CHANGE / max(typical or 1, 1e-100), 1), abs(scene.value(weight))
        half = half if value <= half else rounded(min(2 * value, 1e300), 1)
        return -half, half

    first, second = map(span, guessed_weights(scene))
    return first, second


def _losses(scene: Scene, points: Floats) -> Floats:
    at_once = max(1, NUMBERS_AT_ONCE // max(scene.W.size, scene.result.scores.size))
    if len(points) > at_once:
        return np.concatenate([_losses(scene, points[at : at + at_once]) for at in range(0, len(points), at_once)])
    stack = np.tile(np.column_stack([scene.W, scene.b]), (len(points), 1, 1))
    for weight, values in zip(guessed_weights(scene), points.T, strict=True):
        stack[:, weight.row, weight.column] = values
    W, b = stack[..., :BIAS], stack[..., BIAS]
    totals = stacks.totals_of(scene.objective, stacks.scores_of(scene.examples, W, b), scene.examples.y, W)
    return totals + scene.objective.cost(*scene.model.weights[:-1])


def searches(scene: Scene, spans: tuple[Span, Span]) -> Searches:
    """Random search draws evenly over the map. Local search adds a normal change to its best so far."""
    rng, halves = np.random.default_rng(scene.seed), np.array([high for _, high in spans])
    start = np.array([scene.value(weight) for weight in guessed_weights(scene)])
    drawn = np.vstack([start, halves * rng.uniform(-1, 1, (MOST_GUESSES, 2))])
    random = Guesses(drawn, _losses(scene, drawn))
    changes = scene.views.race.reach * halves * rng.standard_normal(drawn.shape)
    points, losses, best, made = drawn.copy(), random.losses.copy(), 0, 1
    while made < len(points):
        block = slice(made, made + LOOKAHEAD)
        points[block] = points[best] + changes[block]
        losses[block] = _losses(scene, points[block])
        better = np.flatnonzero(losses[block] < losses[best])
        best, made = (made + int(better[0]), made + int(better[0]) + 1) if len(better) else (best, block.stop)
    return {"random": random, "local": Guesses(points, losses)}


def guessing_headline(found: Searches, count: int) -> Message:
    random, local = (float(found[key].best_so_far[count]) for key in ("random", "local"))
    if count == 0:
        return Message("No guesses yet: both searches start at a loss of {loss}.", loss=brief(random, 3))
    if abs(random - local) <= 1e-9 * abs(random):
        return Message("By guess {count}, both searches have a best loss of {loss}.", count=count, loss=brief(local, 3))
    low, high = brief_pair(min(random, local), max(random, local))
    blanks = {"count": count, "low": low, "high": high}
    if abs(random - local) < CLOSE * (found["local"].losses[0] - min(random, local)):
        blanks = {"count": count, "local": low if local < random else high, "random": high if local < random else low}
        return Message(
            "By guess {count}, it is close: local search has a loss of {local}, and random {random}.", **blanks
        )
    if local < random:
        return Message("By guess {count}, local search is down to a loss of {low}. Random search has {high}.", **blanks)
    return Message("By guess {count}, random search is down to a loss of {low}. Local search has {high}.", **blanks)
