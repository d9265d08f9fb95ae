"""Edits to what stands between the examples and the last layer: a transform, and hidden layers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.fast.examples import feature_name
from losslab.core.fast.network import Network, linear
from losslab.core.ml.layers import BatchNorm, Dropout, Layer, Linear, ReLU, he_initialized
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene, View
from losslab.core.scene.transforms import Transform
from losslab.core.scene.tuning import tuned, usual_lambda

MOST_UNITS = 4096  # in one layer
MOST_HIDDEN_LAYERS = 3
QUIET_START = 100  # on pixels the first weights are a tenth as large, or their noise would hide what is learned


Hidden = tuple[Linear, BatchNorm | None]  # what comes before one ReLU


def stacked(hidden: Sequence[Hidden], dropout: float, last: Network) -> Network:
    """Return a network whose every hidden layer is Linear, perhaps BatchNorm, ReLU and perhaps Dropout."""
    check.number("dropout", dropout, least=0, most=0.95)
    body: list[Layer] = []
    for layer, norm in hidden:
        body += filter(None, [layer, norm, ReLU(), Dropout(dropout) if dropout else None])
    return Network.of(*body, Linear(last.W, last.b))  # type: ignore[arg-type]


def unstacked(model: Network) -> list[Hidden]:
    return [
        (layer, following if isinstance(following, BatchNorm) else None)
        for layer, following in pairwise(model.layers)
        if isinstance(layer, Linear)
    ]


def switches_of(model: Network) -> dict[str, Any]:
    dropout = model.find(Dropout)
    return {"dropout": dropout.p if dropout else 0.0, "batch_norm": model.find(BatchNorm) is not None}


def hidden_layers(model: Network) -> list[Linear]:
    """Return each linear layer but the last, with any batch normalization folded into it as it acts at test time."""
    return [_with_norm_folded(layer, norm) if norm else layer for layer, norm in unstacked(model)]


def _with_norm_folded(layer: Linear, norm: BatchNorm) -> Linear:
    scale = norm.gamma / np.sqrt(norm.running_variance + norm.eps)
    return Linear(layer.W * scale[:, None], norm.beta - norm.running_mean * scale)


def folded(model: Network) -> Linear:
    """Return the first hidden layer, as it acts at test time."""
    return hidden_layers(model)[0]


def hidden_name(scene: Scene, array: int, at: Sequence[int]) -> str:
    """Name one number of a parameter beneath the last layer, as an exported file names its array."""
    model = scene.model
    name = [name for layer in model.layers for name in layer.parameter_names][array]
    depth = sum(model.is_weight[: array + 1])
    number = str(depth) * (depth > 1)
    title = f"gain{number}" if name == "gamma" else f"hidden{number}_{'W' if model.is_weight[array] else 'b'}"
    reads_x = depth == 1 and isinstance(model.first, Linear)
    inputs = [scene.network_input.features[column] if reads_x else feature_name(column, "h") for column in at[1:]]
    return f"{title}[{', '.join([feature_name(at[0], 'h'), *inputs])}]"


def started(scene: Scene) -> Scene:
    """Return the scene with fresh seeded weights in every layer, at step 0."""
    return _restarted(scene, scene.model.widths)


def checked_widths(units: Any, key: str = "hidden") -> tuple[int, ...]:
    """Read one layer's units, or a list with each layer's. No hidden layer is 0, or an empty list."""
    listed = list(units) if isinstance(units, list | tuple) or np.ndim(units) else [units]
    if len(listed) > MOST_HIDDEN_LAYERS:
        raise Refusal(
            "A network can have at most {most} hidden layers, not {count}.", most=MOST_HIDDEN_LAYERS, count=len(listed)
        )
    return tuple(filter(None, (check.whole(key, each, int(len(listed) > 1), MOST_UNITS) for each in listed)))


def with_hidden(scene: Scene, units: int | Sequence[int]) -> Scene:
    """Give the model hidden layers of these many units, or with 0 none. Training starts over."""
    if (widths := checked_widths(units)) == scene.model.widths:
        return scene
    fresh = _restarted(scene, widths)
    if scene.data and scene.objective.lambda_ == usual_lambda(scene.data, scene.kind):
        fresh = replace(fresh, objective=replace(fresh.objective, lambda_=usual_lambda(scene.data, fresh.kind)))
    return tuned(fresh)


def with_model_like(scene: Scene, other: Scene) -> Scene:
    """Give the scene the other's layers and switches, with fresh weights."""
    return set_hidden(with_hidden(scene, other.model.widths), **switches_of(other.model))


def with_transform(scene: Scene, transform: Transform) -> Scene:
    scene.require_own_examples()
    if transform == scene.transform:
        return scene
    return started(replace(scene, inputs=scene.raw_examples, transform=transform))


def set_hidden(scene: Scene, **switches: Any) -> Scene:
    """Set `dropout` or `batch_norm`. Normalization starts out changing nothing, so the scores stay as they are."""
    model, old = scene.model, switches_of(scene.model)
    if (new := old | switches) == old:
        return scene
    if not switches.keys() <= set(scene.kind.switches):
        raise Refusal("Dropout and batch normalization need a hidden layer.")

    def with_dropout(model: Network) -> Network:
        return stacked(unstacked(model), new["dropout"], model)

    if check.flag("batch_norm", new["batch_norm"]) == old["batch_norm"]:
        trail = tuple(replace(step, model=with_dropout(step.model)) for step in scene.run.trail)
        return scene.with_run(trail=trail).with_model(with_dropout(model))
    hidden = _normalized(scene) if new["batch_norm"] else [(layer, None) for layer in hidden_layers(model)]
    # Earlier steps and momentum are of another set of parameters.
    return scene.with_run(states=(), trail=()).with_model(stacked(hidden, new["dropout"], model))


def _normalized(scene: Scene) -> list[Hidden]:
    hidden: list[Hidden] = []
    x = scene.network_input.x[scene.in_training]
    for layer in hidden_layers(scene.model):
        assert layer.b is not None
        products = x @ layer.W.T
        mean, variance = products.mean(axis=0), products.var(axis=0)
        hidden.append((Linear(layer.W), BatchNorm(np.sqrt(variance + BatchNorm.eps), layer.b + mean, mean, variance)))
        x = np.maximum(products + layer.b, 0)
    return hidden


def _restarted(scene: Scene, widths: tuple[int, ...]) -> Scene:
    scene = replace(scene, data=scene.data and scene.data.released())
    rng, x = np.random.default_rng(scene.seed), scene.network_input.x
    for inputs, units in pairwise((x.shape[1], *widths)):
        check.room_for(len(x), units)
        check.room_for(units, inputs + len(scene.classes))
    model, switches = linear(np.zeros((len(scene.classes), (x.shape[1], *widths)[-1]))), {}
    if widths:
        mean_square = scene.data.curvature[1] if scene.data else 1 + float((x**2).sum(axis=1).mean())
        if scene.data and scene.data.dataset.has_pictures and scene.data.pipeline.features == "pixels":
            mean_square *= QUIET_START
        hidden = [he_initialized(widths[0], x.shape[1], mean_square, rng)]
        hidden += [he_initialized(units, inputs, inputs + 1, rng) for inputs, units in pairwise(widths)]
        model, switches = stacked([(layer, None) for layer in hidden], 0, model), switches_of(scene.model)
    shape = model.W.shape
    if shape != scene.W.shape:
        scene = edits.set_view(scene, weight=View().weight, second_weight=View().second_weight)
    scene = edits.tiny_weights(replace(scene, model=model).with_examples(scene.raw_examples), rng)
    if scene.optimizer.spread:
        scene = scene.with_head(scene.optimizer.spread * rng.standard_normal(shape), scene.b)
    return set_hidden(scene, **switches)
