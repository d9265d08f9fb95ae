"""The moments of a run that a film shows."""

from collections.abc import Callable, Iterator

import numpy as np

from losslab.core.scene import layers
from losslab.core.scene.scene import Scene
from losslab.core.training import descent, fit


def moments(scene: Scene, frames: int, check_cancelled: Callable[[], None] = lambda: None) -> Iterator[Scene]:
    """Yield scenes from now to the run's end, evenly spaced, or a step apart if it has no end.

    A run that has reached its end is made again from where it began, or on a data set from fresh weights if that is
    not known.
    """
    if scene.optimizer.iterations and not fit.steps_left(scene):
        scene = layers.started(scene) if scene.data and not scene.run.trail else descent.reset(scene)
    length = fit.steps_left(scene) or frames - 1
    steps, taken = fit.watch(scene, lambda: 0) if scene.data else fit.planned(scene), 0
    stride = max(1, length // descent.TRAIL_STEPS)  # the trail could keep no more
    for due in np.rint(np.linspace(0, length, frames)).tolist():
        while taken < due and (step := next(steps, None)):
            check_cancelled()
            taken += 1
            if taken == due or taken % stride == 0:
                scene = descent.advance(scene, step)
        yield scene
