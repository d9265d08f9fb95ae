"""A network's scores over a plane of weights, at evaluation.

They are not linear in the weights, so every point of a grid costs a pass through the later layers. But what goes
into each of the first ReLUs is a polynomial in a and b, so the product with x is made only three times.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.fast.grid_sums import CancelCheck, chunks
from losslab.core.fast.network import Network
from losslab.core.ml.layers import BatchNorm, Layer, Linear, ReLU
from losslab.core.ml.losses import Loss
from losslab.core.ml.model import Model
from losslab.core.ml.residual import Residual

_BLOCK = 8_000  # hidden values of one point that are worked on at once


@dataclass(frozen=True, eq=False)
class UnitPlane:
    """The counterpart of a `ScorePlane` for a network."""

    y: Ints  # (N,)
    inputs: Floats  # (3 or 6, N, H): each ReLU's input, as the coefficients of 1, a, b, and then a^2, ab, b^2
    W: Floats  # (3, C, H): the last layer, as the coefficients of 1, a and b
    b: Floats  # (3, C)
    between: Sequence[Sequence[Layer]] = ()  # each layer after the first ReLU and before the last, likewise in three

    @staticmethod
    def of(parts: Sequence[Network], x: Floats, y: Ints) -> "UnitPlane":
        """`parts` are the weights at (0, 0) and the two directions."""
        inputs = np.array([x @ part.first.W.T for part in parts])
        if norms := [norm for part in parts if (norm := part.find(BatchNorm))]:  # gamma moves too, and multiplies W x
            inputs[0] -= norms[0].running_mean
            p, q, r = inputs / np.sqrt(norms[0].running_variance + norms[0].eps)
            g, h, k = (norm.gamma for norm in norms)
            inputs = np.array([g * p, g * q + h * p, g * r + k * p, h * q, h * r + k * q, k * r])
        inputs[:3] += np.array([part.parameters[1] for part in parts])[:, None]  # b, or beta
        after = 1 + [type(layer) for layer in parts[0].layers].index(ReLU)
        between = list(zip(*(part.layers[after:-1] for part in parts), strict=True))
        W, b = np.array([part.W for part in parts]), np.array([part.b for part in parts])
        return UnitPlane(y, inputs, W, b, between)

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints | slice) -> "UnitPlane":
        return replace(self, y=self.y[rows], inputs=self.inputs[:, rows])

    def head(self, count: int) -> "UnitPlane":
        return self.take(slice(count))

    def followed_by(self, others: Sequence["UnitPlane"]) -> "UnitPlane":
        y = np.concatenate([part.y for part in (self, *others)])
        return replace(self, y=y, inputs=np.concatenate([part.inputs for part in (self, *others)], axis=1))

    def last_layer(self) -> Floats:
        """Return the scores at (0, 0), and their rates along a and b if the hidden layers held still: (3, N, C)."""
        values = Model([layers[0] for layers in self.between]).scores(np.maximum(self.inputs[0], 0))
        return np.asarray(values @ self.W.swapaxes(1, 2) + self.b[:, None])

    def at_points(self, loss: Loss, a: Floats, b: Floats, check_cancelled: CancelCheck = lambda: None) -> Floats:
        """Return the mean loss at each point (a[k], b[k])."""
        return np.asarray(self._means([loss], a, b, check_cancelled)[0])

    def mean_loss(self, loss: Loss, a: Floats, b: Floats, check_cancelled: CancelCheck = lambda: None) -> Floats:
        return self.mean_losses([loss], a, b, check_cancelled)[0]

    def mean_losses(
        self, losses: Sequence[Loss], a: Floats, b: Floats, check_cancelled: CancelCheck = lambda: None
    ) -> list[Floats]:
        """Return each loss's mean (A, B) over a grid. They share the scores."""
        means = self._means(losses, np.repeat(a, len(b)), np.tile(b, len(a)), check_cancelled)
        return list(means.reshape(-1, len(a), len(b)))

    def _means(self, losses: Sequence[Loss], a: Floats, b: Floats, check_cancelled: CancelCheck) -> Floats:
        classes, units = self.W.shape[1], self.inputs.shape[2]
        matrices = [getattr(first, name) for first, *_ in self.between for name in first.parameter_names]
        rows, numbers = sum(map(len, matrices)), sum(matrix.size for matrix in matrices)
        terms = np.column_stack([np.ones(len(a)), a, b, a * a, a * b, b * b][: len(self.inputs)])
        sums, size = np.zeros((len(losses), len(a))), max(1, _BLOCK // units)
        weights = np.array([loss.weights(self.y) for loss in losses])
        for start in range(0, len(self), size):
            some = self.take(slice(start, start + size))
            inputs = some.inputs.swapaxes(1, 2).reshape(len(some.inputs), -1)
            work = (len(some) + classes) * (units + classes + rows) + numbers
            for part in chunks(len(a), work // 4, check_cancelled):
                values, linear = terms[part] @ inputs, terms[part, :3]
                values = np.maximum(values, 0, out=values).reshape(len(values), units, -1)
                for layers in self.between:
                    values = _through(layers, linear, values)
                W = (linear @ self.W.reshape(3, -1)).reshape(len(linear), classes, -1)
                scores = (W @ values + (linear @ self.b)[:, :, None]).swapaxes(0, 1).reshape(classes, -1).T
                for total, loss, counts in zip(sums, losses, weights[:, start : start + size], strict=True):
                    total[part] += loss(scores, np.tile(some.y, len(values))).reshape(len(values), -1) @ counts
        return sums / len(self)


def _through(layers: Sequence[Layer], linear: Floats, values: Floats) -> Floats:
    """Take values (P, H, N) through a layer whose parameters differ at P points. `linear` is their 1, a and b."""

    def moved(name: str) -> Floats:
        parts = np.array([getattr(each, name) for each in layers])
        return np.reshape(linear @ parts.reshape(3, -1), (len(linear), parts.shape[1], -1))

    match layers[0]:
        case Linear(b=bias):
            return np.asarray(moved("W") @ values + (0 if bias is None else moved("b")))
        case BatchNorm(running_mean=mean, running_variance=variance, eps=eps):
            x_hat = (values - mean[:, None]) / np.sqrt(variance + eps)[:, None]
            return np.asarray(moved("gamma") * x_hat + moved("beta"))
        case Residual(p=p):
            hidden = np.maximum(moved("W1") @ values + moved("b1"), 0)
            return np.asarray(values + (1 - p) * (moved("W2") @ hidden + moved("b2")))
        case other:
            return other.forward(values, None)[0]
