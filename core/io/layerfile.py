"""The hidden layer's entry in a scene file."""

from typing import Any

import numpy as np

from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.fast.network import Network
from losslab.core.ml.layers import BatchNorm, Linear
from losslab.core.scene.layers import MOST_UNITS, set_hidden, switches_of, two_layer, with_hidden
from losslab.core.scene.scene import Scene

_SWITCHES = ("dropout", "batch_norm")
_VECTORS = ("b", "gain", "mean", "variance")  # with batch normalization: beta, gamma and the running statistics


def with_layer(scene: Scene, entry: Any) -> Scene:
    """Read a number of units, or an object. Weights that are left out are drawn from the seed."""
    entry = entry if isinstance(entry, dict) else {"units": entry or 0}
    check.keys("hidden", entry, ["units", "W", *_VECTORS, *_SWITCHES])
    units = len(check.items("hidden.W", entry["W"])) if "W" in entry else entry.get("units")
    units = check.whole("hidden.units", entry.get("units", units), most=MOST_UNITS)
    scene = with_hidden(scene, units)
    if not units:
        if idle := [key for key in entry if key != "units"]:
            raise Refusal('"hidden.{key}" does nothing with 0 units.', key=idle[0])
        return scene
    given: dict[str, Any] = {"dropout": 0.0, "batch_norm": bool(entry.keys() & {"gain", "mean", "variance"})}
    given |= {key: entry[key] for key in _SWITCHES if key in entry}
    if "W" in entry:
        W = check.matrix("hidden.W", check.items("hidden.W", entry["W"], units), scene.network_input.x.shape[1])
        layer = {
            "W": W,
            "b": np.zeros(units),
            "gain": np.ones(units),
            "mean": np.zeros(units),
            "variance": np.ones(units),
        }
    else:
        layer = layer_entries(set_hidden(scene, **given).model)["hidden"]
    layer |= {key: check.vector(f"hidden.{key}", entry[key], units) for key in _VECTORS if key in entry}
    if np.min(layer.get("variance", 0)) < 0:
        raise Refusal('"hidden.variance" cannot be negative, as {value} is.', value=layer["variance"].min())
    if not check.flag("batch_norm", given["batch_norm"]):
        return scene.with_model(two_layer(Linear(layer["W"], layer["b"]), None, given["dropout"], scene.model))
    norm = BatchNorm(layer["gain"], layer["b"], layer["mean"], layer["variance"])
    return scene.with_model(two_layer(Linear(layer["W"]), norm, given["dropout"], scene.model))


def layer_entries(model: Network) -> dict[str, Any]:
    if model.is_linear:
        return {}
    norm = model.find(BatchNorm)
    vectors = (norm.beta, norm.gamma, norm.running_mean, norm.running_variance) if norm else (model.first.b,)
    entry = {"units": model.units, **switches_of(model), "W": model.first.W}
    return {"hidden": entry | dict(zip(_VECTORS, vectors, strict=False))}
