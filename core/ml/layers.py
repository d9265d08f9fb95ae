"""Layers. Each goes `forward` from its input x (N, D), and `backward` from the derivative of the loss by its output.

`forward` also returns a cache of what `backward` will need. `backward` returns dx, and the derivative by each
parameter. A layer is given a random generator in a training step, and None at test time. It is never changed in
place: training makes new layers.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.random import Generator

from losslab.core.base.arrays import Floats

Gradients = tuple[Floats, ...]


@dataclass(frozen=True, eq=False)
class Layer(ABC):
    differs_in_training: ClassVar[bool] = False  # whether `forward` looks at the generator

    @property
    def parameter_names(self) -> tuple[str, ...]:
        """The fields that are learned, in the order of their gradients."""
        return ()

    @abstractmethod
    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Any]: ...

    @abstractmethod
    def backward(self, dout: Floats, cache: Any) -> tuple[Floats, Gradients]: ...

    def after(self, cache: Any) -> Self:
        """Return the layer as a training step's forward pass leaves it."""
        return self


@dataclass(frozen=True, eq=False)
class Linear(Layer):
    """out = W x + b, also called affine or fully connected. Before batch normalization it needs no bias."""

    W: Floats  # (outputs, inputs)
    b: Floats | None = None  # (outputs,)

    @property
    def parameter_names(self) -> tuple[str, ...]:
        return ("W",) if self.b is None else ("W", "b")

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        out = (self.W @ x.T).T
        return out if self.b is None else out + self.b, x

    def backward(self, dout: Floats, x: Floats) -> tuple[Floats, Gradients]:
        dx, dW, db = (self.W.T @ dout.T).T, dout.T @ x, dout.sum(axis=0)
        return dx, (dW,) if self.b is None else (dW, db)


def he_initialized(outputs: int, inputs: int, mean_square: float, rng: Generator) -> Linear:
    """He initialization: given the mean of |x|^2 + 1, the output has a variance near 2, which a ReLU then halves."""
    drawn = np.sqrt(2 / mean_square) * rng.standard_normal((outputs, inputs + 1))
    return Linear(drawn[:, :-1].copy(), drawn[:, -1].copy())


@dataclass(frozen=True, eq=False)
class ReLU(Layer):
    """out = max(0, x)."""

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Floats]:
        return np.maximum(x, 0), x

    def backward(self, dout: Floats, x: Floats) -> tuple[Floats, Gradients]:
        return dout * (x > 0), ()


@dataclass(frozen=True, eq=False)
class Dropout(Layer):
    """Inverted dropout (Srivastava et al., 2014): survivors are scaled up in training, so test time needs no change."""

    differs_in_training = True

    p: float  # the chance that a unit is dropped

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Floats | float]:
        if rng is None:
            return x, 1.0
        draws = rng.random(x.shape[::-1], np.float32).T
        mask = (draws >= self.p) / x.dtype.type(1 - self.p)
        return x * mask, mask

    def backward(self, dout: Floats, mask: Floats | float) -> tuple[Floats, Gradients]:
        return dout * mask, ()


class Normalized(NamedTuple):
    """Batch normalization's cache."""

    x_hat: Floats
    mean: Floats
    variance: Floats
    from_batch: bool


@dataclass(frozen=True, eq=False)
class BatchNorm(Layer):
    """Batch normalization (Ioffe and Szegedy, 2015): out = gamma (x - mean) / sqrt(variance + eps) + beta.

    Training uses the batch's own mean and variance, and test time their running averages. As in the course, the
    running variance averages the variance that was used, which divides by N. PyTorch's divides by N - 1.
    """

    differs_in_training = True

    gamma: Floats
    beta: Floats
    running_mean: Floats
    running_variance: Floats
    momentum: float = 0.1  # how much of the running averages each batch replaces
    eps: float = 1e-5

    @property
    def parameter_names(self) -> tuple[str, ...]:
        return "beta", "gamma"

    def forward(self, x: Floats, rng: Generator | None) -> tuple[Floats, Normalized]:
        from_batch = rng is not None and len(x) > 1  # one example has no variance
        mean, variance = (x.mean(axis=0), x.var(axis=0)) if from_batch else (self.running_mean, self.running_variance)
        x_hat = (x - mean) * (1 / np.sqrt(variance + self.eps))
        return self.gamma * x_hat + self.beta, Normalized(x_hat, mean, variance, from_batch)

    def backward(self, dout: Floats, cache: Normalized) -> tuple[Floats, Gradients]:
        x_hat, dx_hat = cache.x_hat, dout * self.gamma
        if cache.from_batch:  # each example also moved the batch's mean and variance
            dx_hat = dx_hat - dx_hat.mean(axis=0) - x_hat * (dx_hat * x_hat).mean(axis=0)
        dx = dx_hat * (1 / np.sqrt(cache.variance + self.eps))
        return dx, (dout.sum(axis=0), (dout * x_hat).sum(axis=0))

    def after(self, cache: Normalized) -> Self:
        mean = self.running_mean + self.momentum * (cache.mean - self.running_mean)
        variance = self.running_variance + self.momentum * (cache.variance - self.running_variance)
        return replace(self, running_mean=mean, running_variance=variance)
