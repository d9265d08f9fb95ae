"""What a whole gradient costs, by forward differences and by calculus, timed on this computer."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from losslab.core.gradients.checker import H
from losslab.core.gradients.differences import weight_at, weight_count
from losslab.core.model import evaluate
from losslab.core.scene import BIAS, Scene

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


def measure(scene: Scene, pause: Callable[[], None] = lambda: None, budget: float = BUDGET) -> Cost:
    """Medians are used, so that a moment in which the computer was busy elsewhere does not count."""
    objective, examples, W, b = scene.objective, scene.examples, scene.W.copy(), scene.b.copy()

    def seconds(work: Callable[[], object]) -> float:
        pause()
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def loss() -> float:
        return float(objective.L(examples.scores(W, b), examples.y).sum()) / len(examples) + objective.cost(W)

    analytic = [seconds(lambda: evaluate(objective, examples, W, b)) for _ in range(REPEATS)]
    deadline, times = time.perf_counter() + budget, [seconds(loss)]
    for position in range(weight_count(scene)):
        if time.perf_counter() > deadline:
            break
        weight = weight_at(scene, position)
        values = b[weight.row :] if weight.column == BIAS else W[weight.row, weight.column :]
        values[0] += H
        times.append(seconds(loss))
        values[0] = scene.value(weight)
    evaluations = weight_count(scene) + 1
    return Cost(evaluations, len(times), evaluations * float(np.median(times)), float(np.median(analytic)))
