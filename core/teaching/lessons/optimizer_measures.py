"""What lessons can quote of the Optimizers page's guesses and hops."""

import numpy as np

from losslab.core.analysis.optimizers import guessing, hops
from losslab.core.base.arrays import Floats
from losslab.core.scene.scene import Scene


def best_guesses(scene: Scene) -> Floats:
    """The lowest loss so far, of random search and then of local search."""
    found = guessing.searches(scene, guessing.map_spans(scene))
    return np.array([found[key].best_so_far[scene.views.race.guesses] for key in ("random", "local")])


def hops_of(scene: Scene) -> hops.Hops:
    return hops.hops_along(hops.downhill_line(scene), 0, scene.optimizer.step_size, scene.views.race.hops)
