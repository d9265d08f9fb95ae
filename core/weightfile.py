"""Weights as a NumPy archive, with all that is needed to use them elsewhere."""

import io
from pathlib import Path

import numpy as np

from losslab.core.files import write_atomically
from losslab.core.scene import Scene


def save_weights(scene: Scene, path: Path) -> None:
    """Write arrays such that scores = ((raw - mean) / spread) @ W.T + b."""
    scene.refuse_to_replace_data(path)
    features = scene.W.shape[1]
    mean, spread = (scene.data.mean, scene.data.spread) if scene.data else (np.zeros(features), np.ones(features))
    archive = io.BytesIO()
    names = np.array(scene.classes), np.array(scene.examples.features)
    np.savez(archive, W=scene.W, b=scene.b, mean=mean, spread=spread, classes=names[0], features=names[1])
    write_atomically(path, archive.getvalue())
