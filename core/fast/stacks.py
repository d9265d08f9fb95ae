"""Many models at once. Their weights are stacked, (M, C, D), so that one wide product serves them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.fast.network import Batch
from losslab.core.ml.losses import Loss
from losslab.core.ml.objective import Objective
from losslab.core.ml.optimizers import Optimizer, State


def scores_of(batch: Batch, W: Floats, b: Floats) -> Floats:
    """Return each model's scores, (M, C, N)."""
    return batch.scores(W.reshape(-1, W.shape[2]), b.ravel()).T.reshape(*W.shape[:2], -1)


def losses_of(loss: Loss, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
    """Return the losses (M, N) and their gradients (M, C, N). To the loss, it is all just more examples."""
    models, classes, _ = scores.shape
    losses, dscores = loss.with_gradient(scores.swapaxes(0, 1).reshape(classes, -1).T, np.concatenate([y] * models))
    return losses.reshape(models, -1), dscores.T.reshape(classes, models, -1).swapaxes(0, 1)


def gradients_of(batch: Batch, dscores: Floats) -> tuple[Floats, Floats]:
    """Turn derivatives by score (M, C, N) into derivatives by W (M, C, D) and b (M, C)."""
    models, classes, count = dscores.shape
    dW, db = batch.backward(dscores.reshape(-1, count).T)
    return dW.reshape(models, classes, -1), db.reshape(models, classes)


def costs_of(objective: Objective, W: Floats) -> Floats:
    """Return each model's lambda R(W)."""
    if not objective.penalized:
        return np.zeros(len(W))
    return np.asarray(objective.lambda_ * objective.R.cost(W).sum(axis=(1, 2), dtype=float))


def totals_of(objective: Objective, scores: Floats, y: Ints, W: Floats) -> Floats:
    return objective.L.mean(losses_of(objective.L, scores, y)[0], y) + costs_of(objective, W)


def accuracies_of(scores: Floats, y: Ints) -> Floats:
    return np.asarray((scores.argmax(axis=1) == y).mean(axis=1))


@dataclass(frozen=True)
class InPlace(Optimizer):
    """Steps a large stack without allocating another. The gradient may be overwritten too."""

    inner: Optimizer

    def direction(self, dw: Floats, state: State) -> tuple[Floats, State]:
        return self.inner.direction(dw, state)

    def step(self, w: Floats, dw: Floats, state: State, step_size: Floats | float) -> tuple[Floats, State]:
        if self.inner.weight_decay:  # each rule has its own way with it
            w[...], state = self.inner.step(w, dw, state, step_size)
            return w, state
        direction, state = self.direction(dw, state)
        w -= np.multiply(direction, step_size, out=None if any(dw is each for each in state) else dw)
        return w, state


@dataclass(frozen=True)
class OneEach(Optimizer):
    """Gives each model of a stack an optimizer of its own."""

    optimizers: Sequence[Optimizer]

    def direction(self, dw: Floats, state: Any) -> tuple[Floats, Any]:
        each = zip(self.optimizers, dw, state or [()] * len(dw), strict=True)
        directions, states = zip(*(optimizer.direction(*rest) for optimizer, *rest in each), strict=True)
        return np.array(directions), states

    def step(self, w: Floats, dw: Floats, state: Any, step_size: Floats | float) -> tuple[Floats, Any]:
        if not any(optimizer.weight_decay for optimizer in self.optimizers):
            return super().step(w, dw, state, step_size)
        each = zip(self.optimizers, w, dw, state or [()] * len(dw), np.broadcast_to(step_size, w.shape), strict=True)
        moved, states = zip(*(optimizer.step(*rest) for optimizer, *rest in each), strict=True)
        return np.array(moved), states
