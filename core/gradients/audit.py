"""A scene's gradient, perhaps with a bug planted in it, put through the check."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from losslab.core import edits
from losslab.core.arrays import Floats
from losslab.core.bowl import Bowl
from losslab.core.gradients.checker import Check, H, Place, check_gradient, some_places
from losslab.core.gradients.view import BUGS
from losslab.core.losses import Hinge, one_hot
from losslab.core.messages import Refusal
from losslab.core.scene import BIAS, Scene, Weight

MOST_PLACES = 40  # of W, and of b


@dataclass(frozen=True)
class Audit:
    """The two parts are checked apart, since a large one would hide a mistake in the other."""

    data: Check
    penalty: Check | None


def claimed_gradient(scene: Scene, bug: str) -> tuple[list[Floats], Floats]:
    """Return the data loss's [dW, db] and the penalty's dW, as code with this bug would find them."""
    objective, examples = scene.objective, scene.examples
    by_score = objective.L.with_gradient(scene.result.scores, examples.y)[1]
    by_penalty = objective.R.pull(scene.W, objective.lambda_)
    if bug == "right_class":
        right = one_hot(examples.y, len(scene.classes))
        by_score = by_score * ~right if isinstance(objective.L, Hinge) else by_score + right
    if bug != "missing_mean":
        by_score = by_score / len(examples)
    if bug == "flipped_sign":
        by_score = -by_score
    if bug == "penalty_factor":
        by_penalty = by_penalty / 2
    return list(examples.through_scores(by_score)), by_penalty


def audit(scene: Scene, pause: Callable[[], None] = lambda: None) -> Audit:
    """Check all weights, or the selected one and a seeded draw. `pause` may raise, to give up."""
    objective, x, y = scene.objective, scene.examples.x, scene.examples.y

    def data_loss(parameters: Sequence[Floats]) -> float:
        pause()
        W, b = parameters
        return float(objective.L((W @ x.T).T + b, y).sum()) / len(y)

    parameters = [scene.W, scene.b]
    drawn = some_places(parameters, MOST_PLACES, np.random.default_rng(scene.seed))
    places = sorted({place_of(scene.view.weight), *drawn})
    by_data, by_penalty = claimed_gradient(scene, scene.gradients.bug)
    data = check_gradient(data_loss, parameters, by_data, places, _cancelling(scene))
    if not objective.penalized:
        return Audit(data, None)
    in_W = [place for place in places if place.array == 0]
    return Audit(data, check_gradient(lambda only: objective.cost(only[0]), [scene.W], [by_penalty], in_W))


def _cancelling(scene: Scene) -> float:
    """Return the size of the products inside the scores, counting each as much as the loss depends on it."""
    by_score = scene.objective.L.with_gradient(scene.result.scores, scene.examples.y)[1]
    sizes = np.abs(scene.examples.x) @ np.abs(scene.W).T + np.abs(scene.b)
    return float((np.abs(by_score) * sizes).sum()) / len(sizes) / 4  # roundings partly cancel


def place_of(weight: Weight) -> Place:
    return Place(1, (weight.row,)) if weight.column == BIAS else Place(0, tuple(weight))


def weight_of(place: Place) -> Weight:
    return Weight(place.at[0], BIAS if place.array else place.at[1])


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
        return np.concatenate([part.ravel() for part in (*by_data, by_penalty)])

    right = flat("none")
    if telling := [bug for bug in BUGS if not np.allclose(flat(bug), right, rtol=1e-3, atol=1e-9)]:
        return plant(scene, str(rng.choice(telling)), secret=True)
    raise Refusal("The gradient is zero here, so no bug would show. Change a weight first.")


def beside_kink(scene: Scene) -> Scene:
    """Move the selected weight so near a kink that the check's difference reaches across it."""
    bowl = Bowl(scene, scene.view.weight, scene.objective.L)
    if not len(bowl.kinks):
        raise Refusal("The loss has no kink along {name}.", name=scene.name(bowl.weight))
    nearest = float(bowl.kinks[np.abs(bowl.kinks).argmin()])
    return edits.set_weight(scene, bowl.weight, bowl.now + nearest - 0.3 * H)
