"""A hinge as a length: the shortest way from a point to the line where that hinge is zero."""

from dataclasses import dataclass

import numpy as np

from losslab.core.analysis.classifier.plane import Plane, Verdicts
from losslab.core.base.arrays import Floats, Ints
from losslab.core.ml.hinges import Hinge
from losslab.core.scene.scene import Scene

MOST_TETHERS = 60  # more would hide the points


@dataclass(frozen=True, eq=False)
class Tethers:
    examples: Ints  # (T,) a point has one for each class that it does not beat by the margin
    ends: Floats  # (T, 2)


NO_TETHERS = Tethers(np.zeros(0, int), np.zeros((0, 2)))


def tethers_of(scene: Scene, plane: Plane, verdicts: Verdicts) -> Tethers:
    """There are none unless the margins are straight, and the plane holds all the features."""
    hinge, x, y = scene.objective.L, scene.raw_examples.x, scene.raw_examples.y
    if not isinstance(hinge, Hinge) or scene.inputs is not None or x.shape[1] > 2:
        return NO_TETHERS
    hinges = hinge.hinges(scene.result.scores, y)
    slopes = np.stack([hinge.gaps(np.tile(w, (len(y), 1)), y) for w in plane.flatten(scene.W).T], axis=-1)
    squares = (slopes**2).sum(axis=-1)  # (N, C); zero where moving the point cannot change the hinge
    terms = np.nonzero((hinges > 0) & (squares > 1e-200) & verdicts.costly[:, None])
    if len(terms[0]) > MOST_TETHERS:
        return NO_TETHERS
    with np.errstate(over="ignore"):
        shifts = hinges[terms][:, None] * (slopes[terms] / squares[terms][:, None])
    return Tethers(terms[0], plane.flatten(x)[terms[0]] - shifts)
