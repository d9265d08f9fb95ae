"""Edits to what stands between the examples and the last layer: a transform, and a hidden layer."""

from dataclasses import replace
from typing import Any

import numpy as np

from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.fast.network import Network, linear
from losslab.core.ml.layers import BatchNorm, Dropout, Linear, ReLU, he_initialized
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene, View
from losslab.core.scene.transforms import Transform
from losslab.core.scene.tuning import tuned, usual_lambda

MOST_UNITS = 4096
QUIET_START = 100  # on pixels the first weights are a tenth as large, or their noise would hide what is learned


def two_layer(first: Linear, norm: BatchNorm | None, dropout: float, last: Network) -> Network:
    """Return the network that a scene can have: Linear, perhaps BatchNorm, ReLU, perhaps Dropout, and Linear."""
    check.number("dropout", dropout, least=0, most=0.95)
    middle = [norm, ReLU(), Dropout(dropout) if dropout else None]
    return Network.of(first, *filter(None, middle), Linear(last.W, last.b))


def switches_of(model: Network) -> dict[str, Any]:
    dropout = model.find(Dropout)
    return {"dropout": dropout.p if dropout else 0.0, "batch_norm": model.find(BatchNorm) is not None}


def hidden_layers(model: Network) -> list[Linear]:
    """Return each linear layer but the last, with any batch normalization folded into it as it acts at test time."""
    found: list[Linear] = []
    for layer in model.body.layers:
        if isinstance(layer, Linear):
            found.append(layer)
        elif isinstance(layer, BatchNorm):
            scale = layer.gamma / np.sqrt(layer.running_variance + layer.eps)
            found[-1] = Linear(found[-1].W * scale[:, None], layer.beta - layer.running_mean * scale)
    return found


def folded(model: Network) -> Linear:
    """Return the first hidden layer, as it acts at test time."""
    return hidden_layers(model)[0]


def started(scene: Scene) -> Scene:
    """Return the scene with fresh seeded weights in every layer, at step 0."""
    return _restarted(scene, scene.model.units)


def with_hidden(scene: Scene, units: int) -> Scene:
    """Give the model a hidden layer of this many units, or with 0 none. Training starts over."""
    if units == scene.model.units:
        return scene
    fresh = _restarted(scene, units)
    if scene.data and scene.objective.lambda_ == usual_lambda(scene.data, scene.kind):
        fresh = replace(fresh, objective=replace(fresh.objective, lambda_=usual_lambda(scene.data, fresh.kind)))
    return tuned(fresh)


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
        return two_layer(model.first, model.find(BatchNorm), new["dropout"], model)

    if check.flag("batch_norm", new["batch_norm"]) == old["batch_norm"]:
        trail = tuple(replace(step, model=with_dropout(step.model)) for step in scene.run.trail)
        return scene.with_run(trail=trail).with_model(with_dropout(model))
    first, norm = _normalized(scene) if new["batch_norm"] else (folded(model), None)
    # Earlier steps and momentum are of another set of parameters.
    return scene.with_run(states=(), trail=()).with_model(two_layer(first, norm, new["dropout"], model))


def _normalized(scene: Scene) -> tuple[Linear, BatchNorm]:
    first = scene.model.first
    products = scene.network_input.scores(first.W, np.zeros(len(first.W)))[scene.in_training]
    mean, variance = products.mean(axis=0), products.var(axis=0)
    return Linear(first.W), BatchNorm(np.sqrt(variance + BatchNorm.eps), first.b + mean, mean, variance)


def _restarted(scene: Scene, units: int) -> Scene:
    scene = replace(scene, data=scene.data and scene.data.released())
    rng, x = np.random.default_rng(scene.seed), scene.network_input.x
    units = check.whole("hidden", units, most=MOST_UNITS)
    check.room_for(len(x), units)
    check.room_for(units, x.shape[1] + len(scene.classes))
    if units:
        mean_square = scene.data.curvature[1] if scene.data else 1 + float((x**2).sum(axis=1).mean())
        if scene.data and scene.data.dataset.has_pictures and scene.data.pipeline.features == "pixels":
            mean_square *= QUIET_START
        last = linear(np.zeros((len(scene.classes), units)))
        model, switches = (
            two_layer(he_initialized(units, x.shape[1], mean_square, rng), None, 0, last),
            switches_of(scene.model),
        )
    else:
        model, switches = linear(np.zeros((len(scene.classes), x.shape[1]))), {}
    shape = model.W.shape
    if shape != scene.W.shape:
        scene = edits.set_view(scene, weight=View().weight, second_weight=View().second_weight)
    scene = edits.tiny_weights(replace(scene, model=model).with_examples(scene.raw_examples), rng)
    if scene.optimizer.spread:
        scene = scene.with_head(scene.optimizer.spread * rng.standard_normal(shape), scene.b)
    return set_hidden(scene, **switches)
