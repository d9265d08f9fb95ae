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


def folded(model: Network) -> Linear:
    """Return the first layer with any batch normalization folded into it, as it acts at test time."""
    if (norm := model.find(BatchNorm)) is None:
        return model.first
    scale = norm.gamma / np.sqrt(norm.running_variance + norm.eps)
    return Linear(model.first.W * scale[:, None], norm.beta - norm.running_mean * scale)


def started(scene: Scene) -> Scene:
    """Return the scene with fresh seeded weights in every layer, at step 0."""
    return _afresh(scene, scene.model.units)


def with_hidden(scene: Scene, units: int) -> Scene:
    """Give the model a hidden layer of this many units, or with 0 none. Training starts over."""
    if units == scene.model.units:
        return scene
    if scene.data and scene.objective.lambda_ == usual_lambda(scene.data, scene.model.units):
        scene = replace(scene, objective=replace(scene.objective, lambda_=usual_lambda(scene.data, units)))
    return tuned(_afresh(scene, units))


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
    if model.is_linear:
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


def _afresh(scene: Scene, units: int) -> Scene:
    scene = replace(scene, data=scene.data and scene.data.released())
    rng, switches, x = (
        np.random.default_rng(scene.seed),
        switches_of(scene.model) if units else {},
        scene.network_input.x,
    )
    shape = (len(scene.classes), check.whole("hidden", units, most=MOST_UNITS) or x.shape[1])
    check.room_for(len(x), units)
    check.room_for(units, x.shape[1] + len(scene.classes))
    model = linear(np.zeros(shape))
    if units:
        mean_square = scene.data.curvature[1] if scene.data else 1 + float((x**2).sum(axis=1).mean())
        if scene.data and scene.data.dataset.has_pictures and scene.data.pipeline.features == "pixels":
            mean_square *= QUIET_START
        model = two_layer(he_initialized(shape[1], x.shape[1], mean_square, rng), None, 0, model)
    if shape != scene.W.shape:
        scene = edits.set_view(scene, weight=View().weight, second_weight=View().second_weight)
    scene = edits.tiny_weights(replace(scene, model=model).with_examples(scene.raw_examples), rng)
    if scene.optimizer.spread:
        scene = scene.with_head(scene.optimizer.spread * rng.standard_normal(shape), scene.b)
    return set_hidden(scene, **switches)
