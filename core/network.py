"""All that a model learns, with or without a hidden layer, and the gradient of the loss by all of it."""

from dataclasses import dataclass, replace

import numpy as np

from losslab.core.arrays import Floats
from losslab.core.hidden import Hidden
from losslab.core.model import Batch, Evaluation, PlainBatch, evaluate
from losslab.core.objective import Objective


@dataclass(frozen=True, eq=False)
class Weights:
    W: Floats  # the last layer
    b: Floats
    hidden: Hidden | None = None

    @property
    def arrays(self) -> tuple[Floats, ...]:
        return (self.W, self.b, *(self.hidden.learned if self.hidden else ()))

    def with_arrays(self, W: Floats, b: Floats, *hidden: Floats) -> "Weights":
        return Weights(W, b, self.hidden and self.hidden.with_learned(*hidden))

    def astype(self, kind: type) -> "Weights":
        hidden = self.hidden
        if hidden and any(array.dtype != kind for array in (*hidden.learned, hidden.mean)):
            parts: dict[str, Floats] = {
                name: np.asarray(getattr(hidden, name), kind) for name in ("W", "b", "gain", "mean", "variance")
            }
            hidden = Hidden(**parts, dropout=hidden.dropout, batch_norm=hidden.batch_norm)
        return Weights(np.asarray(self.W, kind), np.asarray(self.b, kind), hidden)

    @property
    def size(self) -> int:
        return sum(array.size for array in self.arrays)

    def same_as(self, other: "Weights") -> bool:
        """Return whether these are the very same arrays, which is quicker to tell than whether they are equal."""
        return self.W is other.W and self.b is other.b and self.hidden is other.hidden

    def flat(self) -> Floats:
        return np.concatenate([array.ravel() for array in self.arrays])

    def from_flat(self, numbers: Floats) -> "Weights":
        ends = np.cumsum([array.size for array in self.arrays])
        parts = zip(np.split(numbers, ends[:-1]), self.arrays, strict=True)
        return self.with_arrays(*(part.reshape(array.shape) for part, array in parts))

    def constrained(self, objective: Objective) -> "Weights":
        hidden = self.hidden and replace(self.hidden, W=objective.R.constrain(self.hidden.W))
        return Weights(objective.R.constrain(self.W), self.b, hidden)

    def scores(self, batch: Batch) -> Floats:
        """Return the scores at evaluation."""
        if self.hidden:
            batch = PlainBatch(self.hidden.activate(self.hidden.products(batch)), batch.y)
        return batch.scores(self.W, self.b)

    def cost(self, objective: Objective) -> float:
        """Both layers' weights are penalized; biases and gains are not."""
        return objective.cost(self.W) + (objective.cost(self.hidden.W) if self.hidden else 0.0)

    def total(self, objective: Objective, batch: Batch) -> float:
        """Return the loss at evaluation."""
        return float(objective.L(self.scores(batch), batch.y).mean(dtype=float)) + self.cost(objective)


@dataclass(frozen=True, eq=False)
class Slope:
    """The loss of one training step, and its gradient by each of the weights' `arrays`."""

    total: float
    scores: Floats
    gradients: tuple[Floats, ...]
    weights: Weights  # the same, but with any running statistics brought up to date

    @staticmethod
    def of(linear: Evaluation, weights: Weights) -> "Slope":
        return Slope(linear.total, linear.scores, (linear.dW, linear.db), weights)


def differentiate(objective: Objective, batch: Batch, weights: Weights, seed: tuple[int, ...] | None = (0,)) -> Slope:
    """The last layer is the linear model on the hidden values. The same seed drops the same units.

    With no seed, it is the gradient of the loss at evaluation.
    """
    if weights.hidden is None:
        return Slope.of(evaluate(objective, batch, weights.W, weights.b), weights)
    forward = weights.hidden.train(batch, None if seed is None else np.random.default_rng([*seed, 2]))
    last = evaluate(objective, PlainBatch(forward.values, batch.y), weights.W, weights.b)
    dW, *rest = forward.backward((weights.W.T @ last.by_score.T).T)
    if objective.penalized:
        dW += objective.R.pull(weights.hidden.W, objective.lambda_)
    total = last.total + objective.cost(weights.hidden.W)
    return Slope(total, last.scores, (last.dW, last.db, dW, *rest), replace(weights, hidden=forward.after))
