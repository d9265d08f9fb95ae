"""The linear model: s = W x + b, the mean over examples, the penalty, and the chain rule back."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from losslab.core.arrays import Floats, Ints
from losslab.core.objective import Objective


class Batch(Protocol):
    """Some examples, seen only through the two products that the model needs."""

    @property
    def y(self) -> Ints: ...

    def scores(self, W: Floats, b: Floats) -> Floats:
        """Return x W^T + b, (N, C)."""

    def through_scores(self, by_score: Floats) -> tuple[Floats, Floats]:
        """Turn derivatives by score (N, C) into derivatives by W and b: by_score^T x, and its column sums."""


@dataclass(frozen=True, eq=False)
class PlainBatch:
    """A batch with nothing but the two products. `Examples` also tidies their rounding, for display."""

    x: Floats
    y: Ints

    def scores(self, W: Floats, b: Floats) -> Floats:
        return np.asarray((W @ self.x.T).T + b)

    def through_scores(self, by_score: Floats) -> tuple[Floats, Floats]:
        return by_score.T @ self.x, by_score.sum(axis=0)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The loss at one W and b, and its gradient."""

    scores: Floats  # (N, C)
    losses: Floats  # (N,)
    data_loss: float
    penalty: float  # lambda R(W)
    dW: Floats  # (C, D)
    db: Floats  # (C,)
    by_score: Floats  # (N, C): the derivative by each score, for a layer underneath

    @property
    def total(self) -> float:
        return self.data_loss + self.penalty


def evaluate(objective: Objective, batch: Batch, W: Floats, b: Floats) -> Evaluation:
    """Return L = mean(L_i) + lambda R(W), with everything met on the way."""
    scores = batch.scores(W, b)
    losses, by_score = objective.L.with_gradient(scores, batch.y)
    by_score = by_score / len(losses)
    dW, db = batch.through_scores(by_score)
    if objective.penalized:
        dW += objective.R.pull(W, objective.lambda_)
    return Evaluation(scores, losses, float(losses.sum()) / len(losses), objective.cost(W), dW, db, by_score)
