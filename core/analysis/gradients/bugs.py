"""Bugs to plant in a gradient, so that the check has something to find."""

from dataclasses import dataclass, replace

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.messages import Message, Refusal
from losslab.core.ml.losses import Loss, Softmax, one_hot
from losslab.core.ml.objective import Objective
from losslab.core.scene import edits
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import Scene
from losslab.core.scene.views.gradients import BUGS
from losslab.core.training.descent import noise_of

EFFECTS = {
    "penalty_factor": Message("The penalty's slopes are half as steep as they should be."),
    "missing_mean": Message("The N examples' slopes are summed, not averaged: N times too steep."),
    "flipped_sign": Message("The data's slopes have the right size, but point the other way."),
    "right_class": Message("The right class's own term is left out, so the dots scatter."),
}


@dataclass(frozen=True)
class _Slipped(Loss):
    """The right losses, with a derivative that has a bug in it."""

    right: Loss
    bug: str

    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        losses, dscores = self.right.with_gradient(scores, y)
        if self.bug == "right_class":
            own = one_hot(y, scores.shape[1])
            dscores = dscores + own if isinstance(self.right, Softmax) else dscores * ~own  # p, without the -1
        return losses, dscores * {"missing_mean": len(y), "flipped_sign": -1, "penalty_alone": 0}.get(self.bug, 1)


def claimed_gradient(scene: Scene, bug: str) -> tuple[list[Floats], list[Floats]]:
    """Return the data loss's gradient by each array, and the penalty's, as code with this bug would find them."""

    def gradients(objective: ObjectiveSettings, bug: str) -> list[Floats]:
        planted, batch = (
            Objective(objective.weighing(_Slipped(objective.L, bug)), objective.R, lambda_=objective.lambda_),
            scene.network_input,
        )
        x = batch if batch is scene.examples else batch.x
        return planted.evaluate(scene.model, x, batch.y, noise_of(scene.model, scene.seed)).gradients

    by_penalty = [part / 2 if bug == "penalty_factor" else part for part in gradients(scene.objective, "penalty_alone")]
    return gradients(replace(scene.objective, penalty="none"), bug), by_penalty


def plant(scene: Scene, bug: str, secret: bool = False) -> Scene:
    """Plant a bug. One that is, or might be, in the penalty needs a penalty to be in."""
    if (secret or bug == "penalty_factor") and not scene.objective.penalized:
        scene = edits.choose_penalty(scene, scene.objective.penalty if scene.objective.uses_lambda else "l2")
    return edits.set_view(scene, "gradients", bug=bug, secret=secret)


def plant_secret(scene: Scene, rng: np.random.Generator) -> Scene:
    """Plant one of the bugs that make a difference to this scene."""
    scene = plant(scene, "none", secret=True)

    def flat(bug: str) -> Floats:
        by_data, by_penalty = claimed_gradient(scene, bug)
        return np.concatenate([part.ravel() for part in (*by_data, *by_penalty)])

    right = flat("none")
    for bug in rng.permutation(list(BUGS)[1:]).tolist():
        if not np.allclose(flat(bug), right, rtol=1e-3, atol=1e-9):
            return plant(scene, bug, secret=True)
    raise Refusal("The gradient is zero here, so no bug would show. Change a weight first.")
