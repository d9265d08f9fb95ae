"""The hidden layers' entry in a scene file."""

from typing import Any

import numpy as np

from losslab.core.base import check
from losslab.core.base.arrays import Floats
from losslab.core.base.jsonfile import Document
from losslab.core.base.messages import Refusal
from losslab.core.fast.network import Network
from losslab.core.ml.layers import BatchNorm, Linear
from losslab.core.scene.kinds import kind_of
from losslab.core.scene.layers import (
    Hidden,
    checked_widths,
    pairs_beneath,
    set_hidden,
    stacked,
    switches_of,
    unstacked,
    with_hidden,
    with_ready,
)
from losslab.core.scene.scene import Scene

_SWITCHES = ("dropout", "batch_norm")
_VECTORS = ("b", "gain", "mean", "variance")  # with batch normalization: beta, gamma and the running statistics
_ARRAYS = ("W", *_VECTORS)


def with_layer(scene: Scene, entry: Any) -> Scene:
    """Read a number of units, a list of them, a ready model's name, or an object. Missing weights are seeded."""
    if not isinstance(entry, dict):
        entry = {"model": entry} if isinstance(entry, str) and entry[:1].isalpha() else {"units": entry or 0}
    if "model" in entry:
        return _with_ready(scene, entry)
    check.keys("hidden", entry, ["units", *(["layers"] if "layers" in entry else _ARRAYS), *_SWITCHES])
    given = _layers_in(entry, _ARRAYS) if "layers" in entry else {"hidden": entry}
    rows = [len(check.items(f"{name}.W", each["W"])) if "W" in each else None for name, each in given.items()]
    widths = checked_widths(entry.get("units", rows), "hidden.units")
    scene = with_hidden(scene, widths)
    if not widths:
        if idle := [key for key in entry if key != "units"]:
            raise Refusal('"hidden.{key}" does nothing with 0 units.', key=idle[0])
        return scene
    if len(given) != len(widths):
        if entry.keys() & {"layers", *_ARRAYS}:
            raise _wrong_count(len(widths))
        given = {str(depth): {} for depth in range(len(widths))}

    normalized = any(each.keys() & _VECTORS[1:] for each in given.values())
    switches = {"dropout": 0.0, "batch_norm": normalized} | {key: entry[key] for key in _SWITCHES if key in entry}
    drawn = unstacked(set_hidden(scene, **switches).model)
    hidden = [_read(name, each, layer) for (name, each), layer in zip(given.items(), drawn, strict=True)]
    return scene.with_model(stacked(hidden, switches["dropout"], scene.model))


def _with_ready(scene: Scene, entry: Document) -> Scene:
    scene = with_ready(scene, entry["model"])
    check.keys("hidden", entry, ["model", *scene.kind.switches, "layers"])
    scene = set_hidden(scene, **{key: entry[key] for key in scene.kind.switches if key in entry})
    if "layers" not in entry:
        return scene
    drawn, arrays = pairs_beneath(scene.model), list[Floats]()
    if len(given := _layers_in(entry, ("W", "b"))) != len(drawn):
        raise _wrong_count(len(drawn))
    for (name, each), layer in zip(given.items(), drawn, strict=True):
        arrays += _arrays_of(_read(name, each, (layer, None))).values()
    return scene.with_model(scene.model.with_parameters([*arrays, scene.W, scene.b]))


def _wrong_count(count: int) -> Refusal:
    return Refusal('"hidden.layers" must hold the weights of each of the {count} layers.', count=count)


def _layers_in(entry: Document, keys: tuple[str, ...]) -> dict[str, Document]:
    """Return each layer's object, under the name by which a message calls it."""
    layers = enumerate(check.items("hidden.layers", entry["layers"]))
    return {(name := f"hidden.layers[{depth}]"): check.keys(name, each, keys) for depth, each in layers}


def _read(name: str, entry: Document, drawn: Hidden) -> Hidden:
    arrays = _arrays_of(drawn)
    units, inputs = arrays["W"].shape
    if "W" in entry:
        arrays = {"b": np.zeros(units), "gain": np.ones(units), "mean": np.zeros(units), "variance": np.ones(units)}
        arrays["W"] = check.matrix(f"{name}.W", check.items(f"{name}.W", entry["W"], units), inputs)
    arrays |= {key: check.vector(f"{name}.{key}", entry[key], units) for key in _VECTORS if key in entry}
    if np.min(arrays.get("variance", 0)) < 0:
        raise Refusal('"hidden.variance" cannot be negative, as {value} is.', value=arrays["variance"].min())
    if drawn[1] is None:
        return Linear(arrays["W"], arrays["b"]), None
    return Linear(arrays["W"]), BatchNorm(arrays["gain"], arrays["b"], arrays["mean"], arrays["variance"])


def _arrays_of(hidden: Hidden) -> Document:
    layer, norm = hidden
    vectors = (norm.beta, norm.gamma, norm.running_mean, norm.running_variance) if norm else (layer.b,)
    return dict(zip(_ARRAYS, (layer.W, *vectors), strict=False))


def layer_entries(model: Network) -> Document:
    if name := kind_of(model).name:
        layers = [_arrays_of((layer, None)) for layer in pairs_beneath(model)]
        return {"hidden": {"model": name, **switches_of(model), "layers": layers}}
    match [_arrays_of(each) for each in unstacked(model)]:
        case []:
            return {}
        case [only]:
            return {"hidden": {"units": model.units, **switches_of(model), **only}}
        case layers:
            return {"hidden": {"units": list(model.widths), **switches_of(model), "layers": layers}}
