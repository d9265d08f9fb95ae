"""Weights as a NumPy archive, with all that is needed to use them elsewhere."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.files import write_atomically
from losslab.core.scene.layers import hidden_layers
from losslab.core.scene.scene import Scene

HIDDEN_NAMES = ("hidden", "hidden2", "hidden3")


def preprocessing_of(scene: Scene) -> tuple[Floats, Floats]:
    """Return what is subtracted from each feature, and what it is then divided by."""
    features = scene.network_input.x.shape[1]
    return (scene.data.mean, scene.data.spread) if scene.data else (np.zeros(features), np.ones(features))


def save_weights(scene: Scene, path: Path) -> None:
    """Write arrays such that scores = ((raw - mean) / spread) @ W.T + b.

    For a table, `fill` takes the place of a gap in raw, and a feature such as "sex = female" is 1 or 0.
    With a hidden layer, max(0, x @ hidden_W.T + hidden_b) comes between, and then the same with hidden2 and
    hidden3 if there are more. Batch normalization is folded into them.
    """
    mean, spread = preprocessing_of(scene)
    extras: dict[str, Any] = {}
    for name, layer in zip(HIDDEN_NAMES, hidden_layers(scene.model), strict=False):
        extras |= {f"{name}_W": layer.W, f"{name}_b": layer.b}
    if scene.data and not scene.data.dataset.has_pictures:
        extras["fill"] = scene.data.fill
    if scene.data:
        extras["trained_on"] = scene.data.split_checksum
    archive = io.BytesIO()
    names = np.array(scene.classes), np.array(scene.network_input.features)
    np.savez(archive, W=scene.W, b=scene.b, mean=mean, spread=spread, classes=names[0], features=names[1], **extras)
    write_atomically(path, archive.getvalue())
