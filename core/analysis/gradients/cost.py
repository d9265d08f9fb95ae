"""What a whole gradient costs, by forward differences and by calculus, timed on this computer."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from losslab.core.analysis.gradients.checker import H
from losslab.core.scene.scene import Scene

BUDGET = 0.15  # seconds of differencing, after which the rest is extrapolated
REPEATS = 7


@dataclass(frozen=True)
class Cost:
    evaluations: int  # of the loss: one for each weight, and one where it stands
    timed: int  # how many of them were really made
    numerical: float  # seconds
    analytic: float

    @property
    def extrapolated(self) -> bool:
        return self.timed < self.evaluations


def measure(scene: Scene, check_cancelled: Callable[[], None] = lambda: None, budget: float = BUDGET) -> Cost:
    """Medians are used, so that a moment in which the computer was busy elsewhere does not count."""
    objective, examples, numbers = scene.objective, scene.network_input, scene.model.flat()
    weights = scene.model.from_flat(numbers)  # its arrays are views of the numbers

    def seconds(work: Callable[[], object]) -> float:
        check_cancelled()
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def loss() -> float:
        return weights.total(objective, examples)

    analytic = [seconds(lambda: objective.evaluate(weights, examples, examples.y)) for _ in range(REPEATS)]
    deadline, times = time.perf_counter() + budget, [seconds(loss)]
    for position, value in enumerate(numbers):
        if time.perf_counter() > deadline:
            break
        numbers[position] += H
        times.append(seconds(loss))
        numbers[position] = value
    evaluations = len(numbers) + 1
    return Cost(evaluations, len(times), evaluations * float(np.median(times)), float(np.median(analytic)))
