"""Edits to what stands between the examples and the last layer: a transform, and hidden layers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from losslab.core.base import check
from losslab.core.base.arrays import Ints
from losslab.core.base.messages import Refusal
from losslab.core.data.pipeline import Prepared
from losslab.core.data.splits import stratified_sample
from losslab.core.fast.examples import feature_name
from losslab.core.fast.network import Network, linear
from losslab.core.ml.convolution import FractionalMaxPool
from losslab.core.ml.layers import BatchNorm, Dropout, Layer, Linear, ReLU, he_initialized
from losslab.core.ml.model import Model
from losslab.core.ml.residual import Residual
from losslab.core.scene import edits
from losslab.core.scene.kinds import CONV, NETWORK, READY, RESIDUAL, ModelKind, kind_of
from losslab.core.scene.ready import conv_body, residual_body
from losslab.core.scene.scene import Scene, View
from losslab.core.scene.transforms import Transform
from losslab.core.scene.tuning import tuned, usual_lambda

MOST_UNITS = 4096  # in one layer
MOST_HIDDEN_LAYERS = 3
QUIET_START = 100  # on pixels the first weights are a tenth as large, or their noise would hide what is learned


Design = str | tuple[int, ...]  # a ready model's name, or the units in each hidden layer
Hidden = tuple[Linear, BatchNorm | None]  # what comes before one ReLU


def stacked(hidden: Sequence[Hidden], dropout: float, last: Network) -> Network:
    """Return a network whose every hidden layer is Linear, perhaps BatchNorm, ReLU and perhaps Dropout."""
    check.number("dropout", dropout, least=0, most=0.95)
    body: list[Layer] = []
    for layer, norm in hidden:
        body += filter(None, [layer, norm, ReLU(), Dropout(dropout) if dropout else None])
    return Network.of(*body, Linear(last.W, last.b))


def unstacked(model: Network) -> list[Hidden]:
    return [
        (layer, following if isinstance(following, BatchNorm) else None)
        for layer, following in pairwise(model.layers)
        if isinstance(layer, Linear)
    ]


def design_of(model: Network) -> Design:
    return kind_of(model).name or model.widths


def switches_of(model: Network) -> dict[str, Any]:
    """Return the switches that the model has. A linear one counts as a network with both of them off."""
    dropout, block = model.find(Dropout), model.find(Residual)
    values = {
        "dropout": dropout.p if dropout else 0.0,
        "batch_norm": model.find(BatchNorm) is not None,
        "stochastic_depth": block.p if block else 0.0,
        "fractional_pooling": model.find(FractionalMaxPool) is not None,
    }
    return {name: values[name] for name in kind_of(model).switches or NETWORK.switches}


def hidden_layers(model: Network) -> list[Linear]:
    """Return each linear layer but the last, with any batch normalization folded into it as it acts at test time."""
    return [_with_norm_folded(layer, norm) if norm else layer for layer, norm in unstacked(model)]


def _with_norm_folded(layer: Linear, norm: BatchNorm) -> Linear:
    scale = norm.gamma / np.sqrt(norm.running_variance + norm.eps)
    return Linear(layer.W * scale[:, None], norm.beta - norm.running_mean * scale)


def pairs_beneath(model: Network) -> list[Linear]:
    """Return each W of a ready model with its b, but for the last layer's."""
    arrays = model.body.parameters
    return list(map(Linear, arrays[::2], arrays[1::2]))


def hidden_name(scene: Scene, array: int, at: Sequence[int]) -> str:
    """Name one number of a parameter beneath the last layer, as an exported file names its array."""
    model = scene.model
    name = [name for layer in model.layers for name in layer.parameter_names][array]
    depth = sum(model.is_weight[: array + 1])
    number = str(depth) * (depth > 1)
    layer = f"layer{depth}" if scene.kind.name else f"hidden{number}"
    title = f"gain{number}" if name == "gamma" else f"{layer}_{'W' if model.is_weight[array] else 'b'}"
    if scene.kind.name:
        return f"{title}{list(at)}"
    inputs = [scene.network_input.features[column] if depth == 1 else feature_name(column, "h") for column in at[1:]]
    return f"{title}[{', '.join([feature_name(at[0], 'h'), *inputs])}]"


def described(model: Network) -> str:
    """Say what a network is, for the command line."""
    kind = kind_of(model)
    if not kind.name:
        count = "Hidden layers" if model.widths[1:] else "A hidden layer"
        return f"{count} of {', '.join(map(str, model.widths))} ReLU units"
    on = [
        f", {name.replace('_', ' ')} {'on' if value is True else value}"
        for name, value in switches_of(model).items()
        if value
    ]
    return f"{kind.title} network of {model.size:,} parameters{''.join(on)}"


def started(scene: Scene) -> Scene:
    """Return the scene with fresh seeded weights in every layer, at step 0."""
    return _restarted(scene, design_of(scene.model), switches_of(scene.model))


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
    return _with_design(scene, checked_widths(units))


def with_ready(scene: Scene, name: str) -> Scene:
    """Choose the ready model "residual" or "conv". Training starts over."""
    return _with_design(scene, check.choice("model", name, READY))


def _with_design(scene: Scene, design: Design) -> Scene:
    if design == design_of(scene.model):
        return scene
    fresh = _restarted(scene, design, switches_of(scene.model))
    if scene.data and scene.optimizer.automatic and scene.optimizer.batch == scene.kind.usual_batch:
        fresh = replace(fresh, optimizer=replace(fresh.optimizer, batch=fresh.kind.usual_batch))
    if scene.data and scene.objective.lambda_ == usual_lambda(scene.data, scene.kind):
        fresh = replace(fresh, objective=replace(fresh.objective, lambda_=usual_lambda(scene.data, fresh.kind)))
    return tuned(fresh)


def with_model_like(scene: Scene, other: Scene) -> Scene:
    """Give the scene the other's layers and switches, with fresh weights."""
    return set_hidden(_with_design(scene, design_of(other.model)), **switches_of(other.model))


def with_transform(scene: Scene, transform: Transform) -> Scene:
    scene.require_own_examples()
    if transform == scene.transform:
        return scene
    return started(replace(scene, inputs=scene.raw_examples, transform=transform))


def set_hidden(scene: Scene, **switches: Any) -> Scene:
    """Set `dropout`, `batch_norm`, `stochastic_depth` or `fractional_pooling`, if the model has that switch.

    Normalization starts out changing nothing, so the scores stay as they are. Another kind of pooling gives the last
    layer another number of inputs, so training starts over.
    """
    model, old = scene.model, switches_of(scene.model)
    if not (changed := {name: value for name, value in switches.items() if value != old.get(name, 0)}):
        return scene
    if lacking := [name for name in changed if name not in scene.kind.switches]:
        raise _without_switch(lacking[0], scene.kind)
    if "fractional_pooling" in changed:
        check.flag("fractional_pooling", changed["fractional_pooling"])
        return tuned(_restarted(scene, design_of(model), changed))
    if "stochastic_depth" in changed:
        p = check.number("stochastic_depth", changed["stochastic_depth"], least=0, most=0.95)
        return _throughout(scene, lambda model: _with_skipping(model, p))
    new = old | changed
    if check.flag("batch_norm", new["batch_norm"]) == old["batch_norm"]:
        return _throughout(scene, lambda model: stacked(unstacked(model), new["dropout"], model))
    hidden = _normalized(scene) if new["batch_norm"] else [(layer, None) for layer in hidden_layers(model)]
    # Earlier steps and momentum are of another set of parameters.
    return tuned(scene.with_run(states=(), trail=()).with_model(stacked(hidden, new["dropout"], model)))


def _without_switch(name: str, kind: ModelKind) -> Refusal:
    if name in RESIDUAL.switches:
        return Refusal("Stochastic depth skips residual blocks, which only the residual model has.")
    if name in CONV.switches:
        return Refusal("Fractional pooling needs the convolutional model.")
    if kind.name:
        return Refusal("The residual and convolutional models have no dropout or batch normalization.")
    return Refusal("Dropout and batch normalization need a hidden layer.")


def _throughout(scene: Scene, change: Callable[[Network], Network]) -> Scene:
    """Change the model, and also those of the steps that Back leads to."""
    trail = tuple(replace(step, model=change(step.model)) for step in scene.run.trail)
    return scene.with_run(trail=trail).with_model(change(scene.model))


def _with_skipping(model: Network, p: float) -> Network:
    return Network([replace(layer, p=p) if isinstance(layer, Residual) else layer for layer in model.layers])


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


def rows_in_hand(data: Prepared, kind: ModelKind) -> Ints:
    """Return the sample of the training split that a scene holds as its examples."""
    train, count = data.parts.train, min(max(kind.hand_numbers // data.raw.shape[1], 10), 1000)
    return train[stratified_sample(data.dataset.y[train], count, data.pipeline.split.seed)]


def _drawn(scene: Scene, design: Design, switches: dict[str, Any], rng: np.random.Generator) -> Network:
    """Return a model whose hidden layers are seeded, and whose last layer is zero."""
    x, data, classes = scene.network_input.x, scene.data, len(scene.classes)
    if not design:
        return linear(np.zeros((classes, x.shape[1])))
    mean_square = data.curvature[1] if data else 1 + float((x**2).sum(axis=1).mean())
    if data and data.dataset.has_pictures and data.pipeline.features == "pixels":
        mean_square *= QUIET_START
    if design == CONV.name:
        body = conv_body(data, switches.get("fractional_pooling", False), rng)
    elif isinstance(design, str):
        body = residual_body(x.shape[1], mean_square, rng)
    else:
        body = []
        for depth, (inputs, units) in enumerate(pairwise((x.shape[1], *design))):
            check.room_for(len(x), units)
            check.room_for(units, inputs + classes)
            body += [he_initialized(units, inputs, inputs + 1 if depth else mean_square, rng), ReLU()]
    features = len(Model(body).parameters[-1])
    return Network.of(*body, Linear(np.zeros((classes, features)), np.zeros(classes)))


def _restarted(scene: Scene, design: Design, switches: dict[str, Any]) -> Scene:
    """Those of the switches that the new model has are kept."""
    scene = replace(scene, data=scene.data and scene.data.released())
    rng = np.random.default_rng(scene.seed)
    model = _drawn(scene, design, switches, rng)
    shape = model.W.shape
    if shape != scene.W.shape:
        scene = edits.set_view(scene, weight=View().weight, second_weight=View().second_weight)
    examples = scene.raw_examples
    if scene.data and examples.rows is not None and kind_of(model).hand_numbers != scene.kind.hand_numbers:
        rows, selected = rows_in_hand(scene.data, kind_of(model)), examples.rows[scene.view.example]
        examples = scene.data.examples(np.append(selected, rows[rows != selected])[: len(rows)])
        scene = scene.with_views(shared=replace(scene.view, examples=(0,)))
    scene = edits.tiny_weights(replace(scene, model=model).with_examples(examples), rng)
    if scene.optimizer.spread:
        scene = scene.with_head(scene.optimizer.spread * rng.standard_normal(shape), scene.b)
    return set_hidden(scene, **{name: switches[name] for name in scene.kind.switches if name in switches})
