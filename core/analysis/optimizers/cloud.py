"""Minibatch gradients as estimates of the true one, seen along it and across it."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.scene.scene import Scene
from losslab.core.training.descent import whole_batch

ARROWS = 40
DRAWS = 20_000  # examples


@dataclass(frozen=True, eq=False)
class Cloud:
    each: Floats  # (N, 2): every example's gradient of the data loss
    weights: Floats | None = None  # (N,), if the classes have any
    _drawn_spreads: dict[int, float] = field(default_factory=dict, init=False)

    @property
    def true(self) -> Floats:
        return np.asarray(np.average(self.each, 0, self.weights))

    def arrows(self, size: int, seed: int, count: int = ARROWS) -> Floats:
        """Return the gradients of batches drawn with replacement. A larger batch begins with the smaller one."""
        rows = np.random.default_rng(seed).integers(len(self.each), size=(size, count))
        if self.weights is None:
            return np.asarray(self.each[rows].mean(axis=0))
        weights = self.weights[rows, None]
        return np.asarray((weights / weights.sum(axis=0) * self.each[rows]).sum(axis=0))

    def verdict(self, scene: Scene) -> Message:
        """Say how far off the scene's minibatch gradients are, and what they are gradients of."""
        if not self.each.any():
            return qualified(self.headline(scene), scene)
        text = Message("In this plane, typically {spread} off a gradient of {length}.", **self._sizes(scene))
        return qualified(text, scene)

    def headline(self, scene: Scene) -> Message:
        if self.each.any():
            blanks = {"size": scene.views.race.cloud_batch, **self._sizes(scene)}
            return Message(
                "A batch of {size} is only an estimate: typically {spread} off a true gradient of {length}.", **blanks
            )
        if scene.objective.L.never_zero:
            return Message("Every example's gradient is too small to draw here.")
        return Message("Every example's gradient is zero here.")

    def _sizes(self, scene: Scene) -> dict[str, str]:
        spread, length = self.spread(scene.views.race.cloud_batch), abs(float(self.true[0]))
        return {"spread": brief(spread, 2), "length": brief(length, 2)}

    def spread(self, size: int) -> float:
        """Return how far, in this plane, a batch's gradient typically is from the true one."""
        if self.weights is None:
            return self._single_spread / math.sqrt(size)
        if size not in self._drawn_spreads:  # a ratio of two random sums has no simple formula, so draw many batches
            count = max(10 * ARROWS, DRAWS // size)
            self._drawn_spreads[size] = _length(self.arrows(size, 0, count) - self.true) / math.sqrt(count)
        return self._drawn_spreads[size]

    @cached_property
    def _single_spread(self) -> float:
        return _length(self.each - self.true) / math.sqrt(len(self.each))


def qualified(text: Message, scene: Scene) -> Message:
    """Add what the cloud leaves out of the scene's whole gradient."""
    if scene.objective.penalized:
        text = Message("Data loss only. {text}", text=text)
    note = scene.kind.says.last_layer_only
    return Message("{note} {text}", note=note, text=text) if note else text


def cloud(scene: Scene) -> Cloud:
    """Of a network, this is the last layer's part of the gradient, on the examples in hand."""
    batch = whole_batch(scene) if scene.kind.has_templates else scene.examples
    _, dscores = scene.objective.L.with_gradient(batch.scores(scene.W, scene.b), batch.y)

    def mixed(shares: Floats) -> Floats:
        return np.column_stack(batch.backward(dscores * shares[:, None].astype(dscores.dtype))).astype(float)

    # A random mix of the examples' gradients leans towards where they disagree most.
    count, rng = len(batch.y), np.random.default_rng(scene.seed)
    weights = scene.objective.L.weights(batch.y)
    along, across = _unit(mixed(weights / count)), _unit(mixed(rng.standard_normal(count) / count))
    across = across - along * (across * along).sum()
    across = _unit(across) if np.abs(across).max() > 1e-6 else np.zeros_like(across)
    parts = [(dscores * batch.scores(axis[:, :-1], axis[:, -1])).sum(axis=1) for axis in (along, across)]
    return Cloud(np.column_stack(parts).astype(float), weights if scene.objective.weights else None)


def _length(vector: Floats) -> float:
    """Return the root of the sum of squares, without the squares, which could overflow."""
    largest = float(np.abs(vector).max())
    return largest * float(np.linalg.norm(vector / largest)) if largest else 0.0


def _unit(direction: Floats) -> Floats:
    return direction / (_length(direction) or 1)
