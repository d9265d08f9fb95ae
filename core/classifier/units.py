"""Hidden units as features: the value of each, all over a plane."""

from dataclasses import dataclass, replace

import numpy as np

from losslab.core.arrays import Floats, Ints
from losslab.core.classifier.plane import Box, Plane, mesh
from losslab.core.hidden import Hidden
from losslab.core.scene import Scene

MOST_SHOWN = 24
SIDE = 32


@dataclass(frozen=True, eq=False)
class Units:
    values: Floats  # (H, U, A), the bottom row first
    favourites: Ints  # (H,) the class whose score each unit raises most
    weights: Floats  # (H,) its weight in that score


def first_units(scene: Scene, hidden: Hidden, plane: Plane, box: Box) -> Units:
    few = slice(MOST_SHOWN)
    layer = replace(hidden, **{name: getattr(hidden, name)[few] for name in ("W", "b", "gain", "mean", "variance")})
    x = scene.transform(plane.lift(mesh(np.linspace(*box[0], SIDE), np.linspace(*box[1], SIDE))))
    values = np.nan_to_num(layer.activate(x @ layer.W.T))
    return Units(values.T.reshape(-1, SIDE, SIDE), scene.W[:, few].argmax(axis=0), scene.W[:, few].max(axis=0))
