"""Gradient descent, as a generator of steps: pausing, cancelling and replaying all come from that."""

import math
from collections.abc import Iterator

import numpy as np

from losslab.core import numerals
from losslab.core.messages import Message
from losslab.core.model import Batch, evaluate
from losslab.core.optimizers import METHODS
from losslab.core.scene import Scene, Step

BLOWN_UP = 1e9  # a loss this many times its first value is not coming back
TRAIL_NUMBERS = 500_000  # how many weights Back may remember, over all its steps
TRAIL_STEPS = 2_000


class Diverged(Message, Exception):
    """The next step would have sent the loss towards infinity."""

    safer_step_size: float


def descend(scene: Scene) -> Iterator[Step]:
    """Yield step after step from where the scene stands. Every step yielded has a finite loss."""
    objective, optimizer = scene.objective, scene.optimizer
    rule, step = METHODS[optimizer.method].rule, scene.step
    first = _batch(scene, step.count)
    here = scene.result if first is scene.examples else evaluate(objective, first, step.W, step.b)
    ceiling = min(BLOWN_UP * max(1.0, here.total), 1e300)
    while True:
        with np.errstate(all="ignore"):
            toward_W, memory_W = rule(here.dW, step.memory[0])
            toward_b, memory_b = rule(here.db, step.memory[1])
            W = objective.R.constrain(step.W - optimizer.step_size * toward_W)
            b = step.b - optimizer.step_size * toward_b
            step = Step(step.count + 1, W, b, (memory_W, memory_b))
            here = evaluate(objective, _batch(scene, step.count), W, b)
        if not (here.total <= ceiling and np.abs(here.scores).max() < 1e300):
            raise _diagnosis(scene, step.count)
        yield step


def _batch(scene: Scene, count: int) -> Batch:
    """Return the examples for one step. They depend on the seed and the count alone, so a run can resume."""
    examples, size = scene.examples, scene.optimizer.batch
    if not 0 < size < len(examples):
        return examples
    return examples.take(np.random.default_rng([scene.seed, count]).choice(len(examples), size, replace=False))


def _diagnosis(scene: Scene, count: int) -> Diverged:
    objective, step_size = scene.objective, scene.optimizer.step_size
    squares = {"l2": 1.0, "elastic": objective.beta}.get(objective.penalty, 0.0) * objective.lambda_
    if step_size * squares > 1:
        error = Diverged(
            "Stopped before step {count}: the loss was blowing up. The step size times the strength of the "
            "L2 term is {product}. Above 1, each step throws the weights past zero and further out.",
            count=count,
            product=numerals.brief(min(step_size * squares, 1e308)),
        )
    else:
        error = Diverged(
            "Stopped before step {count}: the loss was blowing up. Steps of {step_size} are too long: "
            "each jumps over the bottom and lands higher on the far side.",
            count=count,
            step_size=numerals.brief(step_size),
        )
    error.safer_step_size = _safer_step_size(scene)
    return error


def _safer_step_size(scene: Scene) -> float:
    """Return a power of ten, at most a tenth of the present step, that the bowl's curvature allows."""
    objective = scene.objective
    with np.errstate(all="ignore"):
        curvature = 2 * objective.lambda_ * max(1.0, objective.beta) * objective.penalized
        if objective.loss == "squared_hinge":
            curvature += 2 * len(scene.classes) * (1 + float((scene.examples.x**2).sum(axis=1).mean()))
    safe = min(scene.optimizer.step_size / 10, 1 / curvature if curvature else 1.0)
    return float(f"1e{math.floor(math.log10(max(safe, 1e-300)) + 1e-9)}")


def at_rest(scene: Scene, before: Step, after: Step) -> bool:
    """Return whether a step changed nothing, so that no later one will."""
    whole_batch = not 0 < scene.optimizer.batch < len(scene.examples)
    return whole_batch and np.array_equal(before.W, after.W) and np.array_equal(before.b, after.b)


def advance(scene: Scene, step: Step) -> Scene:
    """Move the scene on to a later step, remembering where it was."""
    room = max(2, min(TRAIL_STEPS, TRAIL_NUMBERS // scene.W.size))
    trail = (*scene.trail, scene.step)
    return scene.at(step, trail if len(trail) <= room else trail[:1] + trail[1 - room :])


def back(scene: Scene) -> Scene:
    """Return to the step shown before this one."""
    return scene.at(scene.trail[-1], scene.trail[:-1]) if scene.trail else scene


def reset(scene: Scene) -> Scene:
    """Return to where the descent began."""
    return scene.at(scene.trail[0], ()) if scene.trail else scene
