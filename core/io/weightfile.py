"""Weights as a NumPy archive, with all that is needed to use them elsewhere."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.files import write_atomically
from losslab.core.io.archivefile import MOST_MATRICES
from losslab.core.scene.layers import hidden_layers, pairs_beneath, switches_of
from losslab.core.scene.scene import Scene

HIDDEN_NAMES = ("hidden", "hidden2", "hidden3")
READY_NAMES = tuple(f"layer{depth + 1}" for depth in range(MOST_MATRICES))


def preprocessing_of(scene: Scene) -> tuple[Floats, Floats]:
    """Return what is subtracted from each feature, and what it is then divided by."""
    features = scene.network_input.x.shape[1]
    return (scene.data.mean, scene.data.spread) if scene.data else (np.zeros(features), np.ones(features))


def _beneath(scene: Scene) -> dict[str, Any]:
    model, ready = scene.model, scene.kind.name
    extras = {"model": ready, **switches_of(model)} if ready else {}
    names, layers = (READY_NAMES, pairs_beneath(model)) if ready else (HIDDEN_NAMES, hidden_layers(model))
    for name, layer in zip(names, layers, strict=False):
        extras |= {f"{name}_W": layer.W, f"{name}_b": layer.b}
    return extras


def save_weights(scene: Scene, path: Path) -> None:
    """Write arrays such that scores = ((raw - mean) / spread) @ W.T + b.

    For a table, `fill` takes the place of a gap in raw, and a feature such as "sex = female" is 1 or 0.
    With a hidden layer, max(0, x @ hidden_W.T + hidden_b) comes between, and then the same with hidden2 and
    hidden3 if there are more. Batch normalization is folded into them. A ready model has its name, its switch, and
    layer1_W, layer1_b and so on, which docs/network.md explains.
    """
    mean, spread = preprocessing_of(scene)
    extras = _beneath(scene)
    if scene.data and not scene.data.dataset.has_pictures:
        extras["fill"] = scene.data.fill
    if scene.data:
        extras["trained_on"] = scene.data.split_checksum
    archive = io.BytesIO()
    names = np.array(scene.classes), np.array(scene.network_input.features)
    np.savez(archive, W=scene.W, b=scene.b, mean=mean, spread=spread, classes=names[0], features=names[1], **extras)
    write_atomically(path, archive.getvalue())
