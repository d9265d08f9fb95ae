"""A problem for one of the assignment's loss functions.

Here W is always (D, C), X is (N, D), and the scores are X W. The layout says how the student's function takes them.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Loss

# An example to a row; to a column, as in 2015; or the scores alone, which stand in W while X is the identity.
Layout = Literal["rows", "columns", "scores"]


class Answer(NamedTuple):
    loss: float
    dW: Floats


@dataclass(frozen=True, eq=False)
class Problem:
    loss: Loss
    layout: Layout
    W: Floats
    X: Floats
    y: Ints

    @property
    def scores(self) -> Floats:
        return self.X @ self.W

    @property
    def gradient_name(self) -> str:
        return "dx" if self.layout == "scores" else "dW"

    @property
    def on_kink(self) -> bool:
        """Whether two gradients would both be right."""
        return not self.loss.smooth and bool(np.abs(Hinge().terms(self.scores, self.y)).min() < 1e-4)

    def turned(self, table: Floats) -> Floats:
        """Go from our layout to the student's, or back."""
        return table.T.copy() if self.layout == "columns" else table

    def arguments(self, reg: float) -> dict[str, Any]:
        if self.layout == "scores":
            return {"x": self.W, "y": self.y}
        return {"W": self.turned(self.W), "X": self.turned(self.X), "y": self.y, "reg": reg}

    def answer(self, loss: Loss | None = None) -> Answer:
        """Return the data loss and its gradient."""
        losses, dscores = (loss or self.loss).with_gradient(self.scores, self.y)
        return Answer(float(losses.mean()), self.backward(dscores))

    def backward(self, dscores: Floats) -> Floats:
        return self.X.T @ dscores / len(self.y)

    def lifted(self, heights: Floats) -> Self:
        """Add a height to all of each example's scores, which changes no probability."""
        if self.layout == "scores":
            return replace(self, W=self.W + heights[:, None])
        W, X, highest = self.W.copy(), self.X.copy(), np.abs(heights).max()
        W[0], X[:, 0] = highest, heights / highest
        return replace(self, W=W, X=X)


def drawn(loss: Loss, layout: Layout, sizes: tuple[int, int, int], spread: float, rng: np.random.Generator) -> Problem:
    """`sizes` are N, D and C, and `spread` is that of the scores."""
    count, features, classes = sizes
    while True:
        W = spread / np.sqrt(features) * rng.standard_normal((features, classes))
        X = rng.standard_normal((count, features))
        X[:, -1] = 1  # the assignment's bias trick
        problem = posed(loss, layout, W, X, rng.permutation(count) % classes)
        if not problem.on_kink:
            return problem


def posed(loss: Loss, layout: Layout, W: Floats, X: Floats, y: Ints) -> Problem:
    return Problem(loss, layout, X @ W, np.eye(len(y)), y) if layout == "scores" else Problem(loss, layout, W, X, y)
