"""Edits to a fully connected network: one weight in any layer, or a unit or a layer more or less.

Growing it leaves every score as it was (Net2Net: Chen, Goodfellow and Shlens, 2016), so training can go on.
"""

from typing import NamedTuple

import numpy as np

from losslab.core.base import check
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Refusal
from losslab.core.fast.network import Network, linear
from losslab.core.ml.layers import Linear, he_initialized
from losslab.core.scene import edits
from losslab.core.scene.layers import (
    MOST_HIDDEN_LAYERS,
    MOST_UNITS,
    hidden_layers,
    set_hidden,
    stacked,
    switches_of,
    with_hidden,
)
from losslab.core.scene.scene import BIAS, Scene, View

FIRST_UNITS = 6  # in the hidden layer that a linear model gets
WEAKEST = 1e-2  # a direction that the units vary in less than this, beside the strongest, would get huge weights


class Parameter(NamedTuple):
    """W[row, column] of a layer, counted from 0, or its b[row] if the column is BIAS."""

    layer: int
    row: int
    column: int


def _places(model: Network) -> list[int]:
    """Return where each W is among the parameters. Its bias follows it, or under batch normalization its beta."""
    return [index for index, is_weight in enumerate(model.is_weight) if is_weight]


def biases_of(model: Network) -> list[Floats]:
    parameters = model.parameters
    return [parameters[place + 1] for place in _places(model)]


def value_of(model: Network, parameter: Parameter) -> float:
    layer, row, column = parameter
    return float(biases_of(model)[layer][row] if column == BIAS else model.weights[layer][row, column])


def set_parameter(scene: Scene, parameter: Parameter, value: float) -> Scene:
    layer, row, column = parameter
    parameters, place = scene.model.parameters, _places(scene.model)[layer] + (column == BIAS)
    parameters[place] = parameters[place].copy()
    parameters[place][row if column == BIAS else (row, column)] = value
    return edits.set_model(scene, scene.model.with_parameters(parameters))


def add_unit(scene: Scene, layer: int) -> Scene:
    """The new unit's bias makes it active on some examples, so it is not dead. Its outgoing weights are zero."""
    linears = _linears(scene.model)
    own, following, x = linears[layer], linears[layer + 1], _input_of(scene, linears, layer)
    if len(own.W) >= MOST_UNITS:
        raise Refusal("A layer can have at most {most} units.", most=MOST_UNITS)
    check.room_for(len(own.W) + 1, max(len(x), x.shape[1] + len(following.W)))
    rng = np.random.default_rng([scene.seed, layer, len(own.W)])
    w = he_initialized(1, x.shape[1], 1 + float((x**2).sum(axis=1).mean()), rng).W
    products = x @ w[0]
    bias = -np.median(products) if products.max() > np.median(products) else 1 - products.max()
    linears[layer] = Linear(np.vstack([own.W, w]), np.append(_bias(own), bias))
    linears[layer + 1] = Linear(np.pad(following.W, ((0, 0), (0, 1))), following.b)
    return _rebuilt(scene, linears)


def remove_unit(scene: Scene, layer: int, unit: int) -> Scene:
    linears = _linears(scene.model)
    own, following = linears[layer], linears[layer + 1]
    if len(own.W) == 1:
        raise Refusal("A layer needs at least one unit.")
    linears[layer] = Linear(np.delete(own.W, unit, axis=0), np.delete(_bias(own), unit))
    linears[layer + 1] = Linear(np.delete(following.W, unit, axis=1), following.b)
    return _rebuilt(scene, linears)


def add_layer(scene: Scene) -> Scene:
    """The new last hidden layer is the identity: its inputs come from a ReLU, so its own ReLU changes nothing."""
    *hidden, last = _linears(scene.model)
    if not hidden:
        return with_hidden(scene, FIRST_UNITS)
    if len(hidden) >= MOST_HIDDEN_LAYERS:
        raise Refusal("A network can have at most {most} hidden layers.", most=MOST_HIDDEN_LAYERS)
    width = last.W.shape[1]
    return _rebuilt(scene, [*hidden, Linear(np.eye(width), np.zeros(width)), last])


def remove_layer(scene: Scene) -> Scene:
    """The last hidden layer goes, and the classes get the weights that come nearest to the old scores."""
    linears = _linears(scene.model)
    if len(linears) <= 2:
        return with_hidden(scene, 0)
    x, scores = _input_of(scene, linears, len(linears) - 2), scene.result.scores[scene.in_training]
    W = np.linalg.lstsq(x - x.mean(axis=0), scores, rcond=WEAKEST)[0].T
    return _rebuilt(scene, [*linears[:-2], Linear(W, scores.mean(axis=0) - W @ x.mean(axis=0))])


def _linears(model: Network) -> list[Linear]:
    return [*hidden_layers(model), Linear(model.W, model.b)]


def _bias(layer: Linear) -> Floats:
    assert layer.b is not None
    return layer.b


def _input_of(scene: Scene, linears: list[Linear], layer: int) -> Floats:
    x = scene.network_input.x[scene.in_training]
    for each in linears[:layer]:
        x = np.maximum(x @ each.W.T + _bias(each), 0)
    return x


def _rebuilt(scene: Scene, linears: list[Linear]) -> Scene:
    """Earlier steps and the optimizer's state belong to the old shapes, so they go."""
    *hidden, last = linears
    model, switches = stacked([(each, None) for each in hidden], 0, linear(last.W, last.b)), switches_of(scene.model)
    scene = edits.set_view(scene, weight=View().weight, second_weight=View().second_weight)
    return set_hidden(scene.with_run(states=(), trail=()).with_model(model), **switches)
