"""Hidden units as features: the value of each, all over a plane."""

from dataclasses import dataclass

import numpy as np

from losslab.core.analysis.classifier.plane import Box, Plane, mesh
from losslab.core.base.arrays import Floats, Ints
from losslab.core.ml.layers import Linear, ReLU
from losslab.core.ml.model import Model
from losslab.core.scene.layers import folded
from losslab.core.scene.scene import Scene

MOST_SHOWN = 24
SIDE = 32


@dataclass(frozen=True, eq=False)
class Units:
    values: Floats  # (H, U, A), the bottom row first
    favourites: Ints  # (H,) the class whose score each unit raises most
    weights: Floats  # (H,) its weight in that score


def first_units(scene: Scene, plane: Plane, box: Box) -> Units:
    few = slice(MOST_SHOWN)
    x = scene.transform(plane.lift(mesh(np.linspace(*box[0], SIDE), np.linspace(*box[1], SIDE))))
    first = folded(scene.model)
    assert first.b is not None
    values = np.nan_to_num(Model([Linear(first.W[few], first.b[few]), ReLU()]).scores(x))
    return Units(values.T.reshape(-1, SIDE, SIDE), scene.W[:, few].argmax(axis=0), scene.W[:, few].max(axis=0))
