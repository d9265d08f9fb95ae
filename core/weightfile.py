"""Weights as a NumPy archive, with all that is needed to use them elsewhere."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from losslab.core.files import write_atomically
from losslab.core.layers import folded
from losslab.core.scene import Scene


def save_weights(scene: Scene, path: Path) -> None:
    """Write arrays such that scores = ((raw - mean) / spread) @ W.T + b.

    With a hidden layer, max(0, x @ hidden_W.T + hidden_b) comes between. Batch normalization is folded into it.
    """
    features = scene.network_input.x.shape[1]
    mean, spread = (scene.data.mean, scene.data.spread) if scene.data else (np.zeros(features), np.ones(features))
    layer: dict[str, Any] = {}
    if not scene.model.is_linear:
        layer = {"hidden_W": folded(scene.model).W, "hidden_b": folded(scene.model).b}
    archive = io.BytesIO()
    names = np.array(scene.classes), np.array(scene.network_input.features)
    np.savez(archive, W=scene.W, b=scene.b, mean=mean, spread=spread, classes=names[0], features=names[1], **layer)
    write_atomically(path, archive.getvalue())
