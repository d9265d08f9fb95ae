"""A hidden layer, h = dropout(relu(normalize(W x + b))): features that are learned instead of made by hand."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from losslab.core import check
from losslab.core.arrays import Floats
from losslab.core.examples import Examples, feature_name
from losslab.core.model import Batch

MOST_UNITS = 4096
EPSILON = 1e-5  # keeps batch normalization from dividing by zero
FORGETTING = 0.1  # how much of the running mean and variance each batch replaces


@dataclass(frozen=True, eq=False)
class Hidden:
    W: Floats  # (H, D)
    b: Floats  # (H,) added after any normalization
    gain: Floats  # (H,) multiplies the normalized values
    mean: Floats  # (H,) running statistics of W x, which stand in for the batch's at evaluation
    variance: Floats
    dropout: float = 0.0  # the chance that a unit is dropped in a training step
    batch_norm: bool = False

    def __post_init__(self) -> None:
        check.number("dropout", self.dropout, least=0, most=0.95)
        check.flag("batch_norm", self.batch_norm)

    @staticmethod
    def random(units: int, features: int, mean_square: float, rng: np.random.Generator) -> "Hidden":
        """Start so that W x + b has a variance near 2, given the mean of |x|^2 + 1. ReLU then halves it."""
        units = check.whole("hidden", units, 1, MOST_UNITS)
        drawn = np.sqrt(2 / mean_square) * rng.standard_normal((units, features + 1))
        return Hidden(drawn[:, :-1].copy(), drawn[:, -1].copy(), np.ones(units), np.zeros(units), np.ones(units))

    @property
    def learned(self) -> tuple[Floats, ...]:
        return (self.W, self.b, self.gain) if self.batch_norm else (self.W, self.b)

    def with_learned(self, W: Floats, b: Floats, gain: Floats | None = None) -> "Hidden":
        return replace(self, W=W, b=b, gain=self.gain if gain is None else gain)

    def products(self, batch: Batch) -> Floats:
        """Return W x, (N, H)."""
        return batch.scores(self.W, np.zeros_like(self.b))

    def activate(self, products: Floats) -> Floats:
        """Return the units' values at evaluation: nothing is dropped, and no example affects another."""
        if self.batch_norm:
            products = (products - self.mean) * (self.gain / np.sqrt(self.variance + EPSILON))
        return np.asarray(np.maximum(products + self.b, 0))

    def applied_to(self, examples: Examples) -> Examples:
        names = tuple(feature_name(unit, "h") for unit in range(len(self.W)))
        return replace(examples, x=self.activate(self.products(examples)), features=names)

    def train(self, batch: Batch, rng: np.random.Generator | None) -> "Pass":
        """Go forward as a training step does, or with no generator as evaluation does, and return the way back."""
        products, after = self.products(batch), self
        own_statistics = self.batch_norm and rng is not None and len(products) > 1  # one example has no variance
        mean, variance = (products.mean(axis=0), products.var(axis=0)) if own_statistics else (self.mean, self.variance)
        normal, shrink = products, 1 / np.sqrt(variance + EPSILON)
        if self.batch_norm:
            normal = (products - mean) * shrink
            kept = (old + FORGETTING * (new - old) for old, new in ((self.mean, mean), (self.variance, variance)))
            after = replace(self, mean=next(kept), variance=next(kept))
        before_relu = (self.gain * normal if self.batch_norm else normal) + self.b
        gate = (before_relu > 0).astype(products.dtype)
        if self.dropout and rng is not None:  # the survivors are scaled up, so that evaluation needs no change
            gate *= (self.dropout <= rng.random(products.shape[::-1], np.float32).T) / products.dtype.type(
                1 - self.dropout
            )

        def backward(by_value: Floats) -> tuple[Floats, ...]:
            by_sum = by_value * gate
            if not self.batch_norm:
                return batch.through_scores(by_sum)
            by_normal = by_sum * self.gain
            if own_statistics:  # each example also moved the batch's mean and variance
                by_normal = by_normal - by_normal.mean(axis=0) - normal * (by_normal * normal).mean(axis=0)
            return batch.through_scores(by_normal * shrink)[0], by_sum.sum(axis=0), (by_sum * normal).sum(axis=0)

        return Pass(before_relu * gate, backward, after)


@dataclass(frozen=True, eq=False)
class Pass:
    values: Floats  # (N, H)
    backward: Callable[[Floats], tuple[Floats, ...]]  # from derivatives by the values to those by `learned`
    after: Hidden  # with its running statistics brought up to date
