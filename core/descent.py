"""Gradient descent, as a generator of steps: pausing, cancelling and replaying all come from that."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from losslab.core import numerals
from losslab.core.arrays import Floats, Ints, zero_if_rounding
from losslab.core.messages import Message
from losslab.core.model import Batch
from losslab.core.network import Slope, differentiate
from losslab.core.optimizers import METHODS
from losslab.core.scene import Scene, Step
from losslab.core.search import SEARCHES, search_network

BLOWN_UP = 1e9  # a loss this many times its first value is not coming back
LARGEST = 1e305  # of a loss or a score, so that sums of them can still be drawn
TRAIL_NUMBERS = 1_000_000  # how many weights Back may remember, over all its steps
TRAIL_STEPS = 2_000
TRAIL_BYTES = 200_000_000


class Diverged(Message, Exception):
    """The next step would have sent the loss towards infinity."""

    count: int  # of the step that was not taken
    safer_step_size: float


def descend(scene: Scene) -> Iterator[Step]:
    """Yield step after step from where the scene stands. Every step yielded has a finite loss."""
    search = SEARCHES.get(scene.optimizer.method)
    if search is None:
        return _follow_gradient(scene)
    return (search_network if scene.hidden else search)(scene, whole_batch(scene))


def _follow_gradient(scene: Scene) -> Iterator[Step]:
    objective, optimizer = scene.objective, scene.optimizer
    rule, supply = METHODS[optimizer.method].rule, batches(scene)
    minus = np.subtract if scene.data else _minus_tidily
    here = _first_slope(scene, next(supply))
    memories = (*scene.memory, (), (), ())[: len(here.gradients)]
    ceiling = BLOWN_UP * max(1.0, here.total, scene.result.total)  # the first batch may be an easy one
    for count in itertools.count(scene.steps + 1):
        step_size = optimizer.step_size * optimizer.slowing(count - 1)
        with np.errstate(all="ignore"):
            directions, memories = zip(*map(rule, here.gradients, memories), strict=True)
            moved = (
                minus(array, step_size * toward) for array, toward in zip(here.weights.arrays, directions, strict=True)
            )
            weights = here.weights.with_arrays(*moved).constrained(objective)
            here = differentiate(objective, next(supply), weights, (scene.seed, count))
        if not (here.total <= min(ceiling, LARGEST) and float(np.abs(here.scores).max()) < LARGEST):
            raise _diagnosis(scene, count, blown_up=not here.total <= ceiling)
        yield Step(count, weights.W, weights.b, memories, scene.history, here.total, weights.hidden)


def _first_slope(scene: Scene, batch: Batch) -> Slope:
    """A run starts afresh with every edit, and mostly the scene has just worked out this very gradient."""
    if batch is scene.examples:
        return Slope.of(scene.result, scene.weights)
    weights = scene.weights.astype(np.float32 if scene.data else float)
    return differentiate(scene.objective, batch, weights, (scene.seed, scene.steps))


def _minus_tidily(weights: Floats, change: Floats) -> Floats:
    """Subtract so that a weight which returns to zero reads 0, not 4e-17."""
    return zero_if_rounding(weights - change, np.abs(change))


def batches(scene: Scene) -> Iterator[Batch]:
    """Yield the examples for each step from here on. One is good only until the next is taken."""
    if not takes_minibatches(scene):
        return itertools.repeat(whole_batch(scene))
    if scene.data is None:
        return map(scene.fed.take, draws(scene))
    train = scene.data.parts.train
    reused = scene.data.batch(train[: scene.optimizer.batch])
    return (reused.load(train[rows]) for rows in draws(scene))


def whole_batch(scene: Scene) -> Batch:
    return scene.data.batch(scene.data.parts.train) if scene.data else scene.fed


def training_size(scene: Scene) -> int:
    return len(scene.data.parts.train) if scene.data else len(scene.examples)


def takes_minibatches(scene: Scene) -> bool:
    return 0 < scene.optimizer.batch < training_size(scene)


def draws(scene: Scene) -> Iterator[Ints]:
    """Yield each step's rows. They depend on the seed and the step count alone, so a run can resume."""
    size, examples = scene.optimizer.batch, training_size(scene)
    first_epoch, skipped = divmod(scene.steps, examples // size)
    for epoch in itertools.count(first_epoch):
        rng = np.random.default_rng([scene.seed, epoch])
        order = rng.integers(examples, size=examples) if scene.optimizer.replacement else rng.permutation(examples)
        yield from order[: examples // size * size].reshape(-1, size)[skipped:]
        skipped = 0


def _diagnosis(scene: Scene, count: int, blown_up: bool) -> Diverged:
    optimizer = scene.optimizer
    step_size, limit = optimizer.step_size, METHODS[optimizer.method].l2_limit
    product = step_size * scene.objective.square_strength
    if not blown_up:
        error = Diverged("Stopped before step {count}: the scores would be too large to calculate with.", count=count)
    elif product * optimizer.slowing(count - 1) > limit:
        error = Diverged(
            "Stopped before step {count}: the loss was blowing up. The step size times the strength of the "
            "L2 term is {product}. Above {limit}, that term alone throws the weights past zero and further out.",
            count=count,
            product=numerals.brief(min(product, 1e308)),
            limit=numerals.brief(limit),
        )
    else:
        error = Diverged(
            "Stopped before step {count}: the loss was blowing up. Steps of {step_size} are too long: "
            "they jump over the bottom and land higher on the far side.",
            count=count,
            step_size=numerals.brief(step_size),
        )
    error.count, error.safer_step_size = count, _safer_step_size(scene)
    return error


def _safer_step_size(scene: Scene) -> float:
    """Return a power of ten, at most a tenth of the present step, that the bowl's curvature allows."""
    objective = scene.objective
    with np.errstate(all="ignore"):
        curvature = 2 * objective.square_strength
        if objective.loss == "squared_hinge":
            curvature += 2 * len(scene.classes) * (1 + float((scene.examples.x**2).sum(axis=1).mean()))
    safe = min(scene.optimizer.step_size / 10, 1 / curvature if curvature else 1.0)
    return float(f"1e{math.floor(math.log10(max(safe, 1e-300)) + 1e-9)}")


def at_rest(scene: Scene, before: Step, after: Step) -> bool:
    """Return whether a step changed nothing, so that no later one will."""
    by_chance = scene.optimizer.method in SEARCHES or takes_minibatches(scene) or scene.hidden
    return not by_chance and np.array_equal(before.W, after.W) and np.array_equal(before.b, after.b)


def advance(scene: Scene, step: Step) -> Scene:
    """Move the scene on to a later step, remembering where it was. A long trail is thinned, except at its end."""
    room = max(8, min(TRAIL_STEPS, TRAIL_NUMBERS // scene.weights.size))
    size = sum(array.nbytes for arrays in (scene.weights.arrays, *step.memory) for array in arrays)
    room = min(room, max(3, TRAIL_BYTES // size))
    trail = (*scene.trail, scene.step)
    if len(trail) > room:
        counts = np.array([each.count for each in trail[: -room // 4]])
        crowded = 1 + int((counts[2:] - counts[:-2]).argmin())  # the step that leaves the smallest gap
        trail = trail[:crowded] + trail[crowded + 1 :]
    return scene.at(step, trail)


def back(scene: Scene) -> Scene:
    """Return to the step shown before this one."""
    return scene.at(scene.trail[-1], scene.trail[:-1]) if scene.trail else scene


def reset(scene: Scene) -> Scene:
    """Return to where the descent began."""
    return scene.at(scene.trail[0], ()) if scene.trail else scene
