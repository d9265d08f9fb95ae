"""What training minimizes: L = mean(L_i) + lambda R(W), the data loss plus the regularization."""

from dataclasses import dataclass, field
from typing import Any

from numpy.random import Generator

from losslab.core.base.arrays import Floats, Ints
from losslab.core.ml.losses import Loss
from losslab.core.ml.model import Model
from losslab.core.ml.penalties import Penalty


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The loss of one model on one batch, with everything met on the way to its gradient."""

    scores: Floats  # (N, C)
    losses: Floats  # (N,)
    data_loss: float
    penalty: float  # lambda R(W)
    dscores: Floats  # (N, C)
    gradients: list[Floats]  # by each of the model's parameters
    caches: list[Any]

    @property
    def total(self) -> float:
        return self.data_loss + self.penalty

    @property
    def dW(self) -> Floats:
        """The gradient by the last layer's weights."""
        return self.gradients[-2]

    @property
    def db(self) -> Floats:
        return self.gradients[-1]


@dataclass(frozen=True)
class Objective:
    L: Loss
    R: Penalty = field(default_factory=Penalty)
    lambda_: float = field(default=0.0, kw_only=True)

    @property
    def penalized(self) -> bool:
        return self.R.has_cost and self.lambda_ > 0

    def cost(self, *weights: Floats) -> float:
        """Return lambda R(W), summed over these weight matrices."""
        return sum(self.lambda_ * self.R.total(W) for W in weights) if self.penalized else 0.0

    def evaluate(self, model: Model, x: Any, y: Ints, rng: Generator | None = None) -> Evaluation:
        """Go forward to the loss, and backward to its gradient. With a generator this is a training step."""
        scores, caches = model.forward(x, rng)
        losses, dscores = self.L.with_gradient(scores, y)
        dscores = self.L.weighted(dscores.T, y).T / len(y)  # the data loss is their mean
        gradients = model.backward(dscores, caches)

        penalty = 0.0
        for W, dW, is_weight in zip(model.parameters, gradients, model.is_weight, strict=True):
            if is_weight and self.penalized:
                penalty += self.cost(W)
                dW += self.R.gradient(W, self.lambda_)
        return Evaluation(scores, losses, float(self.L.mean(losses, y)), penalty, dscores, gradients, caches)
