"""Optimizers: from a parameter, its gradient, and a state kept from earlier steps, to the next value."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from losslab.core.base.arrays import Floats

State = tuple[Floats, ...]  # empty before the first step


class Optimizer(ABC):
    scale_invariant: ClassVar[bool] = False  # whether a step is about as long as the step size, whatever the gradient

    @abstractmethod
    def direction(self, dw: Floats, state: State) -> tuple[Floats, State]:
        """Return what the step size multiplies, and the new state."""

    def step(self, w: Floats, dw: Floats, state: State, step_size: Floats | float) -> tuple[Floats, State]:
        direction, state = self.direction(dw, state)
        return w - step_size * direction, state

    @property
    def l2_limit(self) -> float:
        """The step size times lambda above which an L2 penalty alone makes the weights grow."""
        return np.inf


@dataclass(frozen=True)
class SGD(Optimizer):
    """Plain gradient descent: step straight down the gradient."""

    def direction(self, dw: Floats, state: State) -> tuple[Floats, State]:
        return dw, ()

    @property
    def l2_limit(self) -> float:
        return 1.0


@dataclass(frozen=True)
class Momentum(Optimizer):
    """The heavy ball (Polyak, 1964): keep most of the velocity, and add the gradient."""

    momentum: float = 0.9

    def direction(self, dw: Floats, state: State) -> tuple[Floats, State]:
        velocity = self.momentum * state[0] + dw if state else dw
        return velocity, (velocity,)

    @property
    def l2_limit(self) -> float:
        return 1 + self.momentum


@dataclass(frozen=True)
class Adam(Optimizer):
    """Adam (Kingma and Ba, 2015): a running mean of the gradient, over the root of a running mean of its square."""

    scale_invariant = True

    beta1: float = 0.9
    beta2: float = 0.999
    eps: float = 1e-8

    def direction(self, dw: Floats, state: State) -> tuple[Floats, State]:
        m, v, steps = state or (np.zeros_like(dw), np.zeros_like(dw), np.zeros(()))
        t = float(steps) + 1
        m = self.beta1 * m + (1 - self.beta1) * dw
        v = self.beta2 * v + (1 - self.beta2) * dw**2
        m_hat, v_hat = m / (1 - self.beta1**t), v / (1 - self.beta2**t)  # bias correction: both began at zero
        return m_hat / (np.sqrt(v_hat) + self.eps), (m, v, np.array(t))
