"""Update rules: from a gradient, and a memory of earlier ones, to the direction of the next step."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from losslab.core import check
from losslab.core.arrays import Floats
from losslab.core.messages import Message

Memory = tuple[Floats, ...]  # empty before the first step
Rule = Callable[[Floats, Memory], tuple[Floats, Memory]]

MOMENTUM = 0.9


def plain(gradient: Floats, memory: Memory) -> tuple[Floats, Memory]:
    """Step straight down the gradient."""
    return gradient, ()


def momentum(gradient: Floats, memory: Memory) -> tuple[Floats, Memory]:
    """Keep nine tenths of the velocity, and add the gradient."""
    velocity = MOMENTUM * memory[0] + gradient if memory else gradient
    return velocity, (velocity,)


def adam(gradient: Floats, memory: Memory) -> tuple[Floats, Memory]:
    """Divide a running mean of the gradient by the root of a running mean of its square."""
    mean, square, count = memory or (np.zeros_like(gradient), np.zeros_like(gradient), np.zeros(()))
    mean = 0.9 * mean + 0.1 * gradient
    square = 0.999 * square + 0.001 * gradient**2
    steps = float(count) + 1
    # Both means began at zero, so early on they are scaled back up.
    direction = mean / (1 - 0.9**steps) / (np.sqrt(square / (1 - 0.999**steps)) + 1e-8)
    return direction, (mean, square, np.array(steps))


@dataclass(frozen=True)
class Method:
    title: Message
    rule: Rule = plain  # the searches use no gradient, and so no rule
    l2_limit: float = math.inf  # of step size times strength, above which an L2 term alone makes the weights grow


METHODS = {
    "sgd": Method(Message("Plain descent"), plain, 1),
    "momentum": Method(Message("Momentum"), momentum, 1 + MOMENTUM),
    "adam": Method(Message("Adam"), adam),
    "random": Method(Message("Random search")),
    "local": Method(Message("Random local search")),
}


@dataclass(frozen=True)
class Optimizer:
    """How to descend."""

    method: str = "sgd"
    step_size: float = 0.1
    batch: int = 0  # examples in a step; 0 means all
    iterations: int = 0  # steps in a run; 0 means no end
    decay: bool = False  # whether the step shrinks towards the end of the run
    replacement: bool = False  # draw each batch afresh, rather than dealing from a shuffled pack
    spread: float = 0.0  # of the first weights; 0 means too tiny to matter
    automatic: bool = False  # whether the step size and the iterations follow the data

    def __post_init__(self) -> None:
        check.choose(self, "method", METHODS)
        check.positive("step_size", self.step_size)
        check.number("spread", self.spread, least=0, most=1_000_000)
        for name in ("batch", "iterations"):
            object.__setattr__(self, name, check.whole(name, getattr(self, name)))
        for name in ("decay", "replacement", "automatic"):
            check.flag(name, getattr(self, name))

    def slowing(self, count: int) -> float:
        """Return the share of the step size to use after `count` steps. Short late steps average out the noise."""
        return max(1 - count / self.iterations, 0.01) if self.decay and self.iterations else 1.0
