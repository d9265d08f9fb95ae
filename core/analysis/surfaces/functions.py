"""A loss of two parameters, with its gradient and its Hessian: what a descent and a map need of any surface."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from losslab.core.analysis.workbench.lossmap import LossMap, loss_map
from losslab.core.base.arrays import Floats
from losslab.core.base.formula import Formula, on_floats
from losslab.core.base.messages import Message
from losslab.core.fast.examples import Examples
from losslab.core.fast.network import linear
from losslab.core.scene.scene import BIAS, Scene
from losslab.core.scene.surface import Point, Spans, Surface

Hessian = tuple[Point, Point]


class Function(ABC):
    names: tuple[Message | str, Message | str] = ("x", "y")
    lowest_at: tuple[Point, ...] = ()  # where the loss is known to be at its lowest
    smooth = False  # whether its Hessian can be trusted to tell a minimum from a saddle
    same_units = False  # whether its map must have one scale across and up, for its shape to be judged
    work = 1.0  # of one gradient, in about a microsecond

    @abstractmethod
    def loss(self, x: Floats, y: Floats) -> Floats:
        """Return the loss at each point. It is not finite where it is undefined."""

    @abstractmethod
    def gradient(self, x: float, y: float) -> Point: ...

    @abstractmethod
    def hessian(self, x: float, y: float) -> Hessian: ...

    @cached_property
    def lowest(self) -> float | None:
        return float(self.loss(*np.array(self.lowest_at[:1], float).T)[0]) if self.lowest_at else None

    def map(self, spans: Spans, points: int, check_cancelled: Callable[[], None] = lambda: None) -> LossMap:
        across, up = (np.linspace(*span, points) for span in spans)
        return LossMap(across, up, self.loss(*np.meshgrid(across, up)))


class FormulaFunction(Function):
    def __init__(self, surface: Surface, formula: Formula) -> None:
        self.formula, self.lowest_at, self.smooth = formula, surface.kind.lowest_at, formula.smooth
        self._quick, self._narrowness = surface.kind.gradient, surface.narrowness
        self.work = 1 if self._quick else 1 + len(formula.text) / 8

    @cached_property
    def _first(self) -> Callable[..., tuple[float, ...]]:
        return on_floats(*map(self.formula.derivative, "xy"))

    @cached_property
    def _second(self) -> Callable[..., tuple[float, ...]]:
        return on_floats(*(self.formula.derivative(first).derivative(second) for first, second in ("xx", "xy", "yy")))

    def loss(self, x: Floats, y: Floats) -> Floats:
        return self.formula(x, y)

    def gradient(self, x: float, y: float) -> Point:
        gx, gy = self._quick(x, y, self._narrowness) if self._quick else self._first(x, y)
        return gx, gy

    def hessian(self, x: float, y: float) -> Hessian:
        xx, xy, yy = self._second(x, y)
        return (xx, xy), (xy, yy)


class TwoWeights(Function):
    """A scene's total loss over the view's two weights, with all the others as they are. Max norm is left out."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._weights = scene, (scene.view.weight, scene.view.second_weight)
        self.names = scene.described(self._weights[0]), scene.described(self._weights[1])
        self.work = 120 + scene.result.scores.size / 20
        # However many features there are, the scores are those of a small model: on today's scores, and two features.
        x = np.column_stack([scene.result.scores, *map(scene.rates, self._weights)])
        self._examples = Examples(x, scene.examples.y, scene.examples.names, ())
        self._data_loss = replace(scene.objective, penalty="none", lambda_=0.0)
        self._now = np.array([scene.value(weight) for weight in self._weights])
        self._penalized = np.array([weight.column != BIAS for weight in self._weights]) & scene.objective.penalized
        self._at = lru_cache(maxsize=8192)(self._loss_and_gradient)

    def _loss_and_gradient(self, x: float, y: float) -> tuple[float, float, float]:
        objective, classes, w = self._scene.objective, len(self._scene.classes), np.array([x, y])
        places = [weight.row for weight in self._weights], [classes, classes + 1]
        W = np.eye(classes, classes + 2)
        W[places] = w - self._now
        result = self._data_loss.evaluate(linear(W), self._examples, self._examples.y)
        loss, gradient = result.data_loss + self._scene.result.penalty, result.dW[places]
        if (penalized := self._penalized).any():
            loss += objective.cost(w[penalized]) - objective.cost(self._now[penalized])
            gradient[penalized] += objective.R.gradient(w[penalized], objective.lambda_)
        return loss, float(gradient[0]), float(gradient[1])

    def loss(self, x: Floats, y: Floats) -> Floats:
        return np.array([self._at(*point)[0] for point in zip(x.tolist(), y.tolist(), strict=True)])

    def gradient(self, x: float, y: float) -> Point:
        return self._at(x, y)[1:]

    def hessian(self, x: float, y: float) -> Hessian:
        """By central differences of the gradient, over a change that moves no score by more than a millionth."""
        point, rows = np.array([x, y]), []
        for h in np.diag(1e-6 / np.abs(self._examples.x[:, -2:]).max(axis=0).clip(1e-6)):
            rows.append(np.subtract(self.gradient(*point + h), self.gradient(*point - h)) / (2 * h.sum()))
        (xx, xy), (_, yy) = np.array(rows).tolist()
        return (xx, xy), (xy, yy)

    def map(self, spans: Spans, points: int, check_cancelled: Callable[[], None] = lambda: None) -> LossMap:
        return loss_map(self._scene, self._scene.objective.L, spans, points, check_cancelled)
