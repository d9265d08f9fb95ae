"""Schedules: the share of the step size to use, as a run's progress goes from 0 to 1.

Short late steps average out the noise of minibatches.
"""

import math
from collections.abc import Callable

Schedule = Callable[[float], float]

LEAST = 0.01  # where each decay ends, so that a run can still go on past its planned end


def constant(progress: float) -> float:
    return 1.0


def linear(progress: float) -> float:
    return max(1 - progress, LEAST)


def step(progress: float) -> float:
    """Divide by ten after a third of the run, and again after two thirds."""
    return 1.0 if progress < 1 / 3 else 0.1 if progress < 2 / 3 else LEAST


def cosine(progress: float) -> float:
    """Cosine annealing (Loshchilov and Hutter, 2017): half a wave, from the crest to the trough."""
    return LEAST + (1 - LEAST) * (1 + math.cos(math.pi * progress)) / 2


def share(schedule: Schedule, count: int, iterations: int, warmup: int = 0) -> float:
    """Return the share after `count` steps: a linear warm-up (Goyal et al., 2017), then the schedule over the rest.

    A run with no end, whose `iterations` is 0, never makes progress.
    """
    if count < warmup:
        return (count + 1) / warmup
    return schedule(min((count - warmup) / max(iterations - warmup, 1), 1.0) if iterations else 0.0)
