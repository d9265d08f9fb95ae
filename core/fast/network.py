"""A model as the app holds it: its first layer reads a `Batch`, and its last is linear and gives the class scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self, TypeVar

import numpy as np
from numpy.random import Generator

from losslab.core.base.arrays import Floats, Ints
from losslab.core.fast.pictures import NO_GRADIENT, InputPictures
from losslab.core.ml.layers import Gradients, Layer, Linear
from losslab.core.ml.model import Model
from losslab.core.ml.objective import Objective

Kind = TypeVar("Kind", bound=Layer)
PIXELS_AT_ONCE = 50_000


class Batch(Protocol):
    """Some examples, which a linear layer sees only through the two products that it needs."""

    @property
    def y(self) -> Ints: ...

    def inputs(self, part: slice) -> Floats:
        """Return x itself, for a first layer that is not linear."""

    def scores(self, W: Floats, b: Floats) -> Floats:
        """Return x W^T + b, (N, C)."""

    def backward(self, dscores: Floats) -> tuple[Floats, Floats]:
        """Turn dscores (N, C) into dW and db: dscores^T x, and its column sums."""


@dataclass(frozen=True, eq=False)
class InputLinear(Linear):
    """A first layer. It leaves its products to a batch that has its own, and nothing needs its dx."""

    def forward(self, x: Any, rng: Generator | None) -> tuple[Floats, Any]:
        if isinstance(x, np.ndarray):
            return super().forward(x, rng)
        return x.scores(self.W, np.zeros(len(self.W), self.W.dtype) if self.b is None else self.b), x

    def backward(self, dout: Floats, x: Any) -> tuple[Floats, Gradients]:
        dW, db = (dout.T @ x, dout.sum(axis=0)) if isinstance(x, np.ndarray) else x.backward(dout)
        return NO_GRADIENT, (dW,) if self.b is None else (dW, db)


def linear(W: Floats, b: Floats | None = None) -> "Network":
    """Return the linear classifier s = W x + b."""
    return Network([InputLinear(W, np.zeros(len(W)) if b is None else b)])


@dataclass(frozen=True)
class Stack(Model):
    """Layers that score pictures a few at a time, since each makes many times its own size in feature maps."""

    def scores(self, x: Any) -> Floats:
        if not isinstance(first := next(iter(self.layers), None), InputPictures):
            return super().scores(x)
        inputs, count = (x.__getitem__, len(x)) if isinstance(x, np.ndarray) else (x.inputs, len(x.y))
        size = max(1, PIXELS_AT_ONCE // math.prod(first.shape))
        parts = [self.forward(inputs(slice(start, start + size)))[0] for start in range(0, count or 1, size)]
        return np.concatenate(parts)


@dataclass(frozen=True)
class Network(Stack):
    """Two are equal if they have the very same layers, which is quicker to tell than whether their numbers agree."""

    @staticmethod
    def of(first: Layer, *rest: Layer) -> "Network":
        return Network([InputLinear(first.W, first.b) if type(first) is Linear else first, *rest])

    @property
    def is_linear(self) -> bool:
        """Ask this only to choose a fast path. What else differs between models is in the table of their kinds."""
        return len(self.layers) == 1

    @property
    def differs_in_training(self) -> bool:
        return any(layer.differs_in_training for layer in self.layers)

    @property
    def first(self) -> Linear:
        """The first layer that has weights. In a convolution, a row of W is a filter."""
        return next(layer for layer in self.layers if layer.parameter_names)  # type: ignore[return-value]

    @property
    def W(self) -> Floats:
        """The last layer's weights, (C, D)."""
        return self.layers[-1].W  # type: ignore[attr-defined, no-any-return]

    @property
    def b(self) -> Floats:
        return self.layers[-1].b  # type: ignore[attr-defined, no-any-return]

    @cached_property
    def body(self) -> Model:
        """All but the last layer: what makes that layer's features. A linear model has none of it."""
        return Stack(self.layers[:-1])

    @cached_property
    def head(self) -> "Network":
        """The last layer, as a linear classifier."""
        return linear(self.W, self.b)

    @property
    def widths(self) -> tuple[int, ...]:
        """How many units, or filters, each layer beneath the last has."""
        return tuple(len(W) for W in self.weights[:-1])

    @property
    def units(self) -> int:
        """How many hidden units there are in all."""
        return sum(self.widths)

    def with_head(self, W: Floats, b: Floats) -> "Network":
        return Network([*self.layers[:-1], type(self.layers[-1])(W, b)])  # type: ignore[call-arg]

    def find(self, kind: type[Kind], start: int = 0) -> Kind | None:
        return next((layer for layer in self.layers[start:] if isinstance(layer, kind)), None)

    @property
    def weights(self) -> list[Floats]:
        return [array for array, is_weight in zip(self.parameters, self.is_weight, strict=True) if is_weight]

    def projected(self, objective: Objective) -> Self:
        pairs = zip(self.parameters, self.is_weight, strict=True)
        return self.with_parameters(objective.R.project(array) if is_weight else array for array, is_weight in pairs)

    def total(self, objective: Objective, batch: Batch) -> float:
        """Return the loss at test time."""
        return objective.L.data_loss(self.scores(batch), batch.y) + objective.cost(*self.weights)

    def astype(self, kind: type) -> "Network":
        def converted(layer: Layer) -> Layer:
            arrays = {name: value for name, value in vars(layer).items() if isinstance(value, np.ndarray)}
            changes: dict[str, Any] = {
                name: array.astype(kind) for name, array in arrays.items() if array.dtype != kind
            }
            return replace(layer, **changes) if changes else layer

        return Network([converted(layer) for layer in self.layers])

    # All the parameters as one vector

    @cached_property
    def size(self) -> int:
        return sum(array.size for array in self.parameters)

    @cached_property
    def _flat_order(self) -> list[int]:
        """The last layer comes first, so that its weights have the same places whatever lies beneath it."""
        return np.argsort(-np.cumsum(self.is_weight), kind="stable").tolist()  # type: ignore[no-any-return]

    def flat(self, arrays: Sequence[Any] | None = None) -> Floats:
        """Return the parameters, or other arrays of their shapes such as the gradients, as one vector."""
        arrays = self.parameters if arrays is None else arrays
        return np.concatenate([arrays[index].ravel() for index in self._flat_order])

    def from_flat(self, numbers: Floats) -> Self:
        """The new parameters are views of the numbers."""
        parameters, start = self.parameters, 0
        for index in self._flat_order:
            parameters[index] = numbers[start : (start := start + parameters[index].size)].reshape(
                parameters[index].shape
            )
        return self.with_parameters(parameters)
