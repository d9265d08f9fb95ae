"""The hidden layer's entry in a scene file."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from losslab.core import check
from losslab.core.hidden import MOST_UNITS, Hidden
from losslab.core.layers import set_hidden, with_hidden
from losslab.core.messages import Refusal
from losslab.core.scene import Scene

_SWITCHES = ("dropout", "batch_norm")
_VECTORS = ("b", "gain", "mean", "variance")


def with_layer(scene: Scene, entry: Any) -> Scene:
    """Read a number of units, or an object. Weights that are left out are drawn from the seed."""
    entry = entry if isinstance(entry, dict) else {"units": entry or 0}
    check.keys("hidden", entry, ["units", *(field.name for field in fields(Hidden))])
    units = len(check.items("hidden.W", entry["W"])) if "W" in entry else entry.get("units")
    scene = with_hidden(scene, check.whole("hidden.units", entry.get("units", units), most=MOST_UNITS))
    if scene.hidden is None:
        if idle := [key for key in entry if key != "units"]:
            raise Refusal('"hidden.{key}" does nothing with 0 units.', key=idle[0])
        return scene
    (units, features), switches = scene.hidden.W.shape, {key: entry[key] for key in _SWITCHES if key in entry}
    if entry.keys() & {"gain", "mean", "variance"}:
        switches.setdefault("batch_norm", True)
    arrays: dict[str, Any] = {key: check.vector(f"hidden.{key}", entry[key], units) for key in _VECTORS if key in entry}
    if "W" in entry:
        arrays["W"] = check.matrix("hidden.W", check.items("hidden.W", entry["W"], units), features)
        arrays.setdefault("b", np.zeros(units))
        hidden = replace(scene.hidden, **arrays, **switches)
    else:
        hidden = replace(set_hidden(scene, **switches).hidden or scene.hidden, **arrays)
    if hidden.variance.min() < 0:
        raise Refusal('"hidden.variance" cannot be negative, as {value} is.', value=hidden.variance.min())
    return replace(scene, hidden=hidden).with_examples(scene.own)


def layer_entry(hidden: Hidden) -> dict[str, Any]:
    arrays = {key: getattr(hidden, key) for key in ("W", *_VECTORS)}
    return {"units": len(hidden.W), **{key: getattr(hidden, key) for key in _SWITCHES}, **arrays}
