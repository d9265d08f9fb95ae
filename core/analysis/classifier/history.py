"""The loss at each step of a run."""

from collections.abc import Callable

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.fast.network import Network
from losslab.core.scene.scene import Scene, Step

MOST_AT_ONCE = 30  # of a long trail that is met for the first time, only so many steps are evaluated

Measure = Callable[[Scene, Network], tuple[float, ...]]


def total_loss(scene: Scene, model: Network) -> tuple[float]:
    return ((scene if model is scene.model else scene.with_model(model)).result.total,)


class LossHistory:
    """Each step is evaluated once, so an edit to the points shows as a jump and does not rewrite the past."""

    def __init__(self, measure: Measure = total_loss) -> None:
        self._measure = measure
        self._losses: dict[Step, tuple[float, ...]] = {}
        self._latest: tuple[Network | None, tuple[float, ...]] = None, ()  # it is the next to join the trail

    def follow(self, scene: Scene) -> Floats:
        """Return rows of a step and its losses, ending with the scene's own."""
        trail, known = scene.run.trail, self._losses
        new = [step for step in trail if step not in known]
        with np.errstate(all="ignore"):
            for step in new[:: 1 + len(new) // MOST_AT_ONCE]:
                known[step] = self._latest[1] if step.model is self._latest[0] else self._measure(scene, step.model)
            now = self._measure(scene, scene.model)
        self._latest = scene.model, now
        self._losses = {step: known.get(step, ()) for step in trail}
        rows = [(step.count, *losses) for step, losses in self._losses.items() if len(losses) == len(now)]
        past = np.reshape(rows, (-1, 1 + len(now)))
        return np.vstack([past[np.isfinite(past).all(axis=1)], (scene.run.steps, *now)])
