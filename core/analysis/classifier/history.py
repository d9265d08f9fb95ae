"""The loss at each step of a run."""

import math

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.scene.scene import Scene, Step

MOST_AT_ONCE = 30  # of a long trail that is met for the first time, only so many steps are evaluated


class LossHistory:
    """Each step is evaluated once, so an edit to the points shows as a jump and does not rewrite the past."""

    def __init__(self) -> None:
        self._losses: dict[Step, float] = {}

    def follow(self, scene: Scene) -> Floats:
        """Return rows of (step, total loss), ending with the scene's own."""
        trail, known = scene.run.trail, self._losses
        new = [step for step in trail if step not in known]
        with np.errstate(all="ignore"):
            for step in new[:: 1 + len(new) // MOST_AT_ONCE]:
                known[step] = scene.with_model(step.model).result.total
        self._losses = {step: known.get(step, math.nan) for step in trail}
        rows = [(step.count, loss) for step, loss in self._losses.items() if math.isfinite(loss)]
        return np.array([*rows, (scene.run.steps, scene.result.total)])
