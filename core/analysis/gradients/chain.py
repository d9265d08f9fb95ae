"""Backpropagation for the selected example, with every value and gradient on the way kept for showing.

L is that one example's loss at test time. The chain covers the last layer, and the one before if only a ReLU lies
between them. The output of any earlier layers is its input x.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from losslab.core.analysis.gradients.stages import Ending, Operation, Scored, Stage, ending_of
from losslab.core.base.arrays import Floats, zero_if_rounding
from losslab.core.base.messages import Message
from losslab.core.fast.examples import Examples, feature_name
from losslab.core.ml.layers import Dropout, Layer, Linear, ReLU
from losslab.core.ml.model import Model
from losslab.core.scene.scene import BIAS, Scene

INPUT = "x"


class Node(NamedTuple):
    """One number in the chain. Only weights and inputs have a column."""

    key: str
    row: int = 0
    column: int = 0


@dataclass(frozen=True, eq=False)
class Weights:
    """A linear layer, out = W x + b. The bias is one more column, whose input is always 1."""

    key: str
    index: int  # among the model's layers
    subscript: str
    W: Floats
    b: Floats
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    all_inputs: Floats  # (N, D), of every example
    x: Floats
    out: Stage

    def input(self, column: int) -> float:
        return 1.0 if column == BIAS else float(self.x[column])


@dataclass(frozen=True, eq=False)
class Chain:
    layers: dict[str, Weights]  # by key, from first to last
    stages: dict[str, Stage]  # likewise: z and h if there are two layers, then s, the middle stage and L
    ending: Ending
    y: int

    @property
    def first(self) -> Weights:
        return next(iter(self.layers.values()))

    @property
    def keys(self) -> list[str]:
        """The stages in order, each after the weights that make it."""
        makers = {layer.out.key: [layer.key] for layer in self.layers.values()}
        return [each for key in self.stages for each in (*makers.get(key, ()), key)]

    @property
    def last_stage(self) -> int:
        """Each stage is reached once on the way forward, and left once on the way back."""
        return 2 * len(self.stages)

    def is_matrix(self, key: str) -> bool:
        """Return whether a key names a layer's weights, and not a stage."""
        return key in self.layers

    def after(self, key: str) -> list[Stage]:
        """Return the stages that a layer's weights or a stage lead on to."""
        keys = list(self.stages)
        start = keys.index(self.layers[key].out.key) if self.is_matrix(key) else keys.index(key) + 1
        return [self.stages[each] for each in keys[start:]]

    def has(self, node: Node) -> bool:
        if layer := self.layers.get(node.key):
            return node.row < len(layer.rows) and node.column < len(layer.columns)
        stage = self.stages.get(node.key)
        return stage is not None and node.row < len(stage.values) and node.row != stage.absent and not node.column

    def is_dead(self, unit: int) -> bool:
        return "h" in self.stages and not self.stages["h"].values[unit]

    def name(self, node: Node) -> str:
        if node.key == INPUT:
            return self.first.columns[node.column]
        if not (layer := self.layers.get(node.key)):
            return self.stages[node.key].names[node.row]
        if node.column == BIAS:
            return f"b{layer.subscript}[{layer.rows[node.row]}]"
        return f"W{layer.subscript}[{layer.rows[node.row]}, {layer.columns[node.column]}]"

    def value(self, node: Node) -> float:
        if node.key == INPUT:
            return self.first.input(node.column)
        if layer := self.layers.get(node.key):
            return float(layer.b[node.row] if node.column == BIAS else layer.W[node.row, node.column])
        return float(self.stages[node.key].values[node.row])

    def gradient(self, node: Node) -> float:
        if layer := self.layers.get(node.key):
            return float(layer.out.gradients[node.row]) * layer.input(node.column) + 0.0
        return float(self.stages[node.key].gradients[node.row])

    def loss_after(self, node: Node, nudge: float) -> float:
        """Add a little to one number, and go forward from there to the loss."""
        layer = self.layers.get(node.key)
        stage = layer.out if layer else self.stages[node.key]
        values = stage.values.copy()
        values[node.row] += nudge * (layer.input(node.column) if layer else 1)
        for each in (stage, *self.after(stage.key)):
            values = each.onward.forward(values) if each.onward else values
        return float(values[0])


@np.errstate(all="ignore")
def chain_of(scene: Scene) -> Chain:
    example, classes, W, b = scene.view.example, scene.classes, scene.W, scene.b
    scores, y, h = scene.result.scores[example], int(scene.examples.y[example]), scene.examples.x[example]
    loss, dscores = scene.objective.L.with_gradient(scores[None], np.array([y]))
    ending = ending_of(Scored(scene.objective, classes, scores, y, dscores[0]))
    names = tuple(f"s[{name}]" for name in classes)
    s = Stage("s", "s", Message("scores s"), names, scores, dscores[0], ending.from_scores)
    stages = [s, ending.middle, Stage("L", "L", Message("loss L"), ("L",), loss, np.ones(1))]

    index, units = _hidden_index(scene), scene.examples.features
    last, depth = len(scene.model.layers) - 1, feature_name(len(scene.model.weights), "")
    layers = [Weights("W", last, "" if index is None else depth, W, b, classes, units, scene.examples.x, h, s)]
    if index is not None:
        dh = zero_if_rounding(s.gradients @ W, np.abs(s.gradients) @ np.abs(W))
        onward = Operation(f"W{depth} h + b{depth}", lambda h: W @ h + b, lambda k: W[:, k])
        hidden = Stage("h", "h", Message("hidden h"), units, h, dh, onward)
        layers.insert(0, _hidden_layer(scene, index, hidden))
        stages[:0] = layers[0].out, hidden
    return Chain({each.key: each for each in layers}, {each.key: each for each in stages}, ending, y)


def _hidden_index(scene: Scene) -> int | None:
    """Find the linear layer whose ReLUs the last layer reads. At test time, dropout does nothing."""
    acting = [(index, layer) for index, layer in enumerate(scene.model.layers) if not isinstance(layer, Dropout)]
    if len(acting) >= 3 and isinstance(acting[-3][1], Linear) and isinstance(acting[-2][1], ReLU):
        return acting[-3][0]
    return None


def _hidden_layer(scene: Scene, index: int, hidden: Stage) -> Weights:
    layer, inputs = scene.model.layers[index], scene.network_input
    assert isinstance(layer, Linear)
    assert layer.b is not None
    all_inputs = _output(tuple(scene.model.layers[:index]), inputs) if index else inputs.x
    columns = tuple(map(feature_name, range(all_inputs.shape[1]))) if index else inputs.features
    x, on = all_inputs[scene.view.example], hidden.values > 0
    z = np.where(on, hidden.values, np.minimum(layer.W @ x + layer.b, 0))
    relu = Operation("ReLU", lambda z: np.maximum(z, 0), lambda k: np.eye(1, len(on), k)[0] * on)
    names = tuple(feature_name(unit, "z") for unit in range(len(on)))
    out = Stage("z", "z", Message("sums z"), names, z, np.where(on, hidden.gradients, 0), relu)
    depth = feature_name(len(scene.model.weights) - 1, "")
    return Weights("hidden_W", index, depth, layer.W, layer.b, hidden.names, columns, all_inputs, x, out)


@lru_cache(maxsize=1)
def _output(layers: tuple[Layer, ...], inputs: Examples) -> Floats:
    """No edit on the chain changes the layers before it."""
    return Model(layers).scores(inputs)


@np.errstate(all="ignore")
def in_training(scene: Scene, chain: Chain, node: Node) -> tuple[float, float]:
    """Return one weight's gradient of the mean loss over all the examples, and of the penalty."""
    layer, dscores, objective = chain.layers[node.key], scene.result.dscores, scene.objective
    if layer.out.key == "s":
        dout = dscores[:, node.row]
    else:
        dout = dscores @ scene.W[:, node.row] * (scene.examples.x[:, node.row] > 0)
    shares = dout if node.column == BIAS else dout * layer.all_inputs[:, node.column]
    mean = float(zero_if_rounding(np.asarray(shares.sum()), float(np.abs(shares).sum())))
    if node.column == BIAS or not objective.penalized:
        return mean, 0.0
    return mean, float(objective.R.gradient(np.array(chain.value(node)), objective.lambda_))
