"""Descent on a scene: its batches, its trail of steps, and what to say when it blows up."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from losslab.core.base import numerals
from losslab.core.base.arrays import Ints
from losslab.core.base.messages import Message
from losslab.core.fast.network import Batch, Network
from losslab.core.fast.rounding import GuardedOptimizer
from losslab.core.ml.descent import Parameters, gradient_descent
from losslab.core.ml.optimizers import State
from losslab.core.scene.scene import Scene, Step
from losslab.core.training.search import search

BLOWN_UP = 1e9  # a loss this many times its first value is not coming back
LARGEST = 1e305  # of a loss or a score, so that sums of them can still be drawn
TRAIL_NUMBERS = 1_000_000  # how many weights Back may remember, over all its steps
TRAIL_STEPS = 2_000
TRAIL_BYTES = 200_000_000
SPARE_BYTES = 16_000_000


class Diverged(Message, Exception):
    """The next step would have sent the loss towards infinity."""

    count: int  # of the step that was not taken
    safer_step_size: float


class MethodStates(list[State]):
    """Optimizer states that know whose they are: Back can return to a step that another method took."""

    def __init__(self, states: Sequence[State], method: str) -> None:
        super().__init__(states)
        self.method = method


def _own_states(scene: Scene) -> Sequence[State]:
    states = scene.run.states
    return states if isinstance(states, MethodStates) and states.method == scene.optimizer.method else ()


def descend(scene: Scene) -> Iterator[Step]:
    """Yield step after step from where the scene stands. Every step yielded has a finite loss."""
    scene.optimizer.require_classifier_method()
    return _follow_gradient(scene) if scene.optimizer.uses_gradient else search(scene, whole_batch(scene))


def _follow_gradient(scene: Scene) -> Iterator[Step]:
    objective, settings, supply = scene.objective, scene.optimizer, batches(scene)
    model = upcoming = scene.model.astype(np.float32 if scene.data else float)
    count, here, ceiling = scene.run.steps - 1, scene.result, 0.0

    def loss_and_gradients(parameters: Parameters) -> tuple[float, Parameters]:
        nonlocal model, upcoming, count, here, ceiling
        model, batch, count = upcoming.with_parameters(parameters), next(supply), count + 1
        if ceiling or batch is not scene.examples:  # a run starts afresh with every edit, whose gradient is known
            here = objective.evaluate(model, batch, batch.y, noise_of(model, scene.seed, count))
            upcoming = model.after(here.caches)
        ceiling = ceiling or BLOWN_UP * max(1.0, here.total, scene.result.total)  # the first batch may be an easy one
        return here.total, here.gradients

    if scene.data:  # having freed a large block, glibc keeps that much at hand, and no step waits for fresh pages
        np.empty(SPARE_BYTES, np.uint8)
    is_weight = model.is_weight
    iterates = gradient_descent(
        loss_and_gradients,
        model.parameters,
        settings.rule if scene.data else GuardedOptimizer(settings.rule),
        (settings.step_size * settings.step_share(taken) for taken in itertools.count(scene.run.steps)),
        _own_states(scene),
        lambda moved: [
            objective.R.project(each) if weight else each for each, weight in zip(moved, is_weight, strict=True)
        ],
    )
    while True:
        with np.errstate(all="ignore"):
            _, states, loss = next(iterates)
        if not (loss <= ceiling and abs(loss) <= LARGEST and float(np.abs(here.scores).max()) < LARGEST):
            raise _diagnosis(scene, count, loss, ceiling)
        yield Step(count, model, MethodStates(states, settings.method), scene.run.history, loss)


def noise_of(model: Network, *seed: int) -> np.random.Generator | None:
    """Return the generator for a training step, so that the same seed drops the same units. Most models need none."""
    return np.random.default_rng([*seed, 2]) if model.differs_in_training else None


def batches(scene: Scene) -> Iterator[Batch]:
    """Yield the examples for each step from here on. One is good only until the next is taken."""
    if not takes_minibatches(scene):
        return itertools.repeat(whole_batch(scene))
    if scene.data is None:
        return map(scene.network_input.take, draws(scene))
    train = scene.data.parts.train
    reused = scene.data.batch(train[: scene.optimizer.batch])
    return (reused.load(train[rows]) for rows in draws(scene))


def whole_batch(scene: Scene) -> Batch:
    return scene.data.batch(scene.data.parts.train) if scene.data else scene.network_input


def training_size(scene: Scene) -> int:
    return len(scene.data.parts.train) if scene.data else len(scene.examples)


def takes_minibatches(scene: Scene) -> bool:
    return 0 < scene.optimizer.batch < training_size(scene)


def draws(scene: Scene) -> Iterator[Ints]:
    """Yield each step's rows. They depend on the seed and the step count alone, so a run can resume."""
    size, examples = scene.optimizer.batch, training_size(scene)
    first_epoch, skipped = divmod(scene.run.steps, examples // size)
    for epoch in itertools.count(first_epoch):
        rng = np.random.default_rng([scene.seed, epoch])
        order = rng.integers(examples, size=examples) if scene.optimizer.replacement else rng.permutation(examples)
        yield from order[: examples // size * size].reshape(-1, size)[skipped:]
        skipped = 0


def _diagnosis(scene: Scene, count: int, loss: float, ceiling: float) -> Diverged:
    optimizer = scene.optimizer
    rule, step_size = optimizer.rule, optimizer.step_size * optimizer.step_share(count - 1)
    product, decay_product = step_size * scene.objective.square_strength, step_size * rule.weight_decay
    if not (math.isfinite(loss) or scene.objective.L.defined):
        error = Diverged(
            "Stopped before step {count}: it would reach a margin where the formula is undefined.", count=count
        )
    elif loss <= ceiling or (math.isnan(loss) and not scene.objective.L.never_negative):  # it may be falling
        error = Diverged("Stopped before step {count}: the scores would be too large to calculate with.", count=count)
    elif product > rule.l2_limit:
        error = Diverged(
            "Stopped before step {count}: the loss was blowing up. The step size times the strength of the "
            "L2 term is {product}. Above {limit}, that term alone throws the weights past zero and further out.",
            count=count,
            product=numerals.brief(min(product, 1e308)),
            limit=numerals.brief(rule.l2_limit),
        )
    elif decay_product > rule.weight_decay_limit:
        error = Diverged(
            "Stopped before step {count}: the loss was blowing up. The step size times the weight decay "
            "is {product}. Above {limit}, the decay alone throws the weights past zero and further out.",
            count=count,
            product=numerals.brief(min(decay_product, 1e308)),
            limit=numerals.brief(rule.weight_decay_limit),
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
        curvature = 2 * objective.square_strength + scene.optimizer.rule.weight_decay
        if by_scores := objective.L.curvature(len(scene.classes)):
            curvature += by_scores * (1 + float((scene.examples.x**2).sum(axis=1).mean()))
    safe = min(scene.optimizer.step_size / 10, 1 / curvature if curvature else 1.0)
    return float(f"1e{math.floor(math.log10(max(safe, 1e-300)) + 1e-9)}")


def at_rest(scene: Scene, before: Step, after: Step) -> bool:
    """Return whether a step changed nothing, so that no later one will."""
    by_chance = not scene.optimizer.uses_gradient or takes_minibatches(scene) or scene.model.differs_in_training
    warming_up = before.count < scene.optimizer.warmup
    return not (by_chance or warming_up) and all(map(np.array_equal, before.model.parameters, after.model.parameters))


def advance(scene: Scene, step: Step) -> Scene:
    """Move the scene on to a later step, remembering where it was. A long trail is thinned, except at its end."""
    room = max(8, min(TRAIL_STEPS, TRAIL_NUMBERS // scene.model.size))
    size = sum(np.asarray(array).nbytes for arrays in (scene.model.parameters, *step.states) for array in arrays)
    room = min(room, max(3, TRAIL_BYTES // size))
    trail = (*scene.run.trail, scene.step)
    if len(trail) > room:
        counts = np.array([each.count for each in trail[: -room // 4]])
        crowded = 1 + int((counts[2:] - counts[:-2]).argmin())  # the step that leaves the smallest gap
        trail = trail[:crowded] + trail[crowded + 1 :]
    return scene.at(step, trail)


def back(scene: Scene) -> Scene:
    """Return to the step shown before this one."""
    return scene.at(scene.run.trail[-1], scene.run.trail[:-1]) if scene.run.trail else scene


def reset(scene: Scene) -> Scene:
    """Return to where the descent began."""
    return scene.at(scene.run.trail[0], ()) if scene.run.trail else scene
