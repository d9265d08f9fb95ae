"""A model is a list of layers. Backpropagation is the chain rule, applied to one layer after another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from numpy.random import Generator

from losslab.core.base.arrays import Floats
from losslab.core.ml.layers import Layer


@dataclass(frozen=True)
class Model:
    """The linear classifier is Model([Linear(W, b)]), and a two-layer network Model([Linear, ReLU, Linear])."""

    layers: Sequence[Layer]

    def forward(self, x: Any, rng: Generator | None = None) -> tuple[Floats, list[Any]]:
        """Return the scores, and each layer's cache. With a generator this is a training step."""
        caches = []
        for layer in self.layers:
            x, cache = layer.forward(x, rng)
            caches.append(cache)
        return x, caches

    def backward(self, dout: Floats, caches: list[Any]) -> list[Floats]:
        """Turn dscores into the derivative by each of the `parameters`."""
        gradients: list[Floats] = []
        for layer, cache in zip(reversed(self.layers), reversed(caches), strict=True):
            dout, own = layer.backward(dout, cache)
            gradients[:0] = own
        return gradients

    def scores(self, x: Any) -> Floats:
        return self.forward(x)[0]

    @property
    def parameters(self) -> list[Floats]:
        return [getattr(layer, name) for layer in self.layers for name in layer.parameter_names]

    @property
    def is_weight(self) -> list[bool]:
        """Which of the parameters are weight matrices. Only those are regularized."""
        return [name.startswith("W") for layer in self.layers for name in layer.parameter_names]

    def with_parameters(self, parameters: Iterable[Floats]) -> Self:
        values = iter(parameters)
        changes = [{name: next(values) for name in layer.parameter_names} for layer in self.layers]
        return type(self)(
            [replace(layer, **new) if new else layer for layer, new in zip(self.layers, changes, strict=True)]
        )

    def after(self, caches: list[Any]) -> Self:
        """Return the model with any running statistics brought up to date."""
        return type(self)([layer.after(cache) for layer, cache in zip(self.layers, caches, strict=True)])
