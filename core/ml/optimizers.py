"""Optimizers: from a parameter, its gradient, and a state kept from earlier steps, to the next value.

Each equals its namesake in `torch.optim`. They use plain operators only, so a parameter can be an array or a float.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

Value = Any  # an array or a float
State = tuple[Any, ...]  # empty before the first step
Pair = tuple[float, float]


@dataclass(frozen=True)
class Optimizer(ABC):
    scale_invariant: ClassVar[bool] = False  # whether a step is about as long as the step size, whatever the gradient
    uses_hessian: ClassVar[bool] = False  # whether it must be handed `newton_direction` in place of the gradient

    weight_decay: float = field(default=0.0, kw_only=True)

    @abstractmethod
    def direction(self, dw: Value, state: State) -> tuple[Value, State]:
        """Return what the step size multiplies, and the new state."""

    def step(self, w: Value, dw: Value, state: State, step_size: Value) -> tuple[Value, State]:
        direction, state = self.direction(dw + self.weight_decay * w if self.weight_decay else dw, state)
        return w - step_size * direction, state

    @property
    def gain(self) -> float:
        """How many times as far as without momentum it steps, after a long time on a steady slope."""
        return 1.0

    @property
    def l2_limit(self) -> float:
        """The step size times lambda above which an L2 penalty alone makes the weights grow."""
        return math.inf

    @property
    def weight_decay_limit(self) -> float:
        """The same for the step size times the weight decay, which acts as an L2 penalty of half its strength."""
        return 2 * self.l2_limit


@dataclass(frozen=True)
class SGD(Optimizer):
    """Plain gradient descent: step straight down the gradient."""

    def direction(self, dw: Value, state: State) -> tuple[Value, State]:
        return dw, ()

    @property
    def l2_limit(self) -> float:
        return 1.0


@dataclass(frozen=True)
class Momentum(Optimizer):
    """The heavy ball (Polyak, 1964): keep most of the velocity, and add the gradient."""

    momentum: float = 0.9

    def direction(self, dw: Value, state: State) -> tuple[Value, State]:
        (velocity,) = state or (0.0,)
        velocity = self.momentum * velocity + dw
        return velocity, (velocity,)

    @property
    def gain(self) -> float:
        return 1 / (1 - self.momentum)

    @property
    def l2_limit(self) -> float:
        return 1 + self.momentum


@dataclass(frozen=True)
class Nesterov(Momentum):
    """Nesterov momentum (Nesterov, 1983; Sutskever et al., 2013): step by the velocity as it will be a step ahead."""

    def direction(self, dw: Value, state: State) -> tuple[Value, State]:
        (velocity,) = state or (0.0,)
        velocity = self.momentum * velocity + dw
        return self.momentum * velocity + dw, (velocity,)

    @property
    def l2_limit(self) -> float:
        return (1 + self.momentum) / (1 + 2 * self.momentum)


@dataclass(frozen=True)
class AdaGrad(Optimizer):
    """AdaGrad (Duchi, Hazan and Singer, 2011): the gradient, over the root of the sum of all its squares so far."""

    scale_invariant = True

    eps: float = 1e-10

    def direction(self, dw: Value, state: State) -> tuple[Value, State]:
        (squares,) = state or (0.0,)
        squares = squares + dw * dw
        return dw / (squares**0.5 + self.eps), (squares,)


@dataclass(frozen=True)
class RMSProp(Optimizer):
    """RMSProp (Tieleman and Hinton, 2012): AdaGrad with a running mean for the sum, so that steps do not die away."""

    scale_invariant = True

    alpha: float = 0.99
    eps: float = 1e-8

    def direction(self, dw: Value, state: State) -> tuple[Value, State]:
        (v,) = state or (0.0,)
        v = self.alpha * v + (1 - self.alpha) * (dw * dw)
        return dw / (v**0.5 + self.eps), (v,)


@dataclass(frozen=True)
class Adam(Optimizer):
    """Adam (Kingma and Ba, 2015): a running mean of the gradient, over the root of a running mean of its square."""

    scale_invariant = True

    beta1: float = 0.9
    beta2: float = 0.999
    eps: float = 1e-8

    def direction(self, dw: Value, state: State) -> tuple[Value, State]:
        m, v, t = state or (0.0, 0.0, 0)
        m, v, t = self.beta1 * m + (1 - self.beta1) * dw, self.beta2 * v + (1 - self.beta2) * (dw * dw), t + 1
        m_hat, v_hat = m / (1 - self.beta1**t), v / (1 - self.beta2**t)  # bias correction: both began at zero
        return m_hat / (v_hat**0.5 + self.eps), (m, v, t)


@dataclass(frozen=True)
class AdamW(Adam):
    """AdamW (Loshchilov and Hutter, 2019): Adam, but weight decay shrinks w itself and never enters the two means."""

    weight_decay: float = field(default=0.01, kw_only=True)

    def step(self, w: Value, dw: Value, state: State, step_size: Value) -> tuple[Value, State]:
        direction, state = self.direction(dw, state)
        return w - step_size * (direction + self.weight_decay * w), state

    @property
    def weight_decay_limit(self) -> float:
        return 2.0


@dataclass(frozen=True)
class Newton(Optimizer):
    """Newton's method: a step of size 1 lands where the quadratic that fits here is level, even if that is a saddle."""

    uses_hessian = True

    def direction(self, dw: Value, state: State) -> tuple[Value, State]:
        return dw, ()


def newton_direction(gradient: Pair, hessian: tuple[Pair, Pair]) -> Pair:
    """Return H^-1 g for two parameters. Where H is singular, its pseudo-inverse is used."""
    (gx, gy), ((a, b), (_, d)) = gradient, hessian
    if not (size := max(abs(a), abs(b), abs(d))):
        return 0.0, 0.0
    gx, gy, a, b, d = gx / size, gy / size, a / size, b / size, d / size  # so that no product overflows
    determinant = a * d - b * b
    if abs(determinant) <= 1e-14 * b * b:  # zero but for rounding
        return (a * gx + b * gy) / (a + d) ** 2, (b * gx + d * gy) / (a + d) ** 2
    return (d * gx - b * gy) / determinant, (a * gy - b * gx) / determinant
