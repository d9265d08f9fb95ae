"""A scene's gradient, perhaps with a bug planted in it, put through the check."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np

from losslab.core import edits
from losslab.core.arrays import Floats, Ints
from losslab.core.bowl import Bowl
from losslab.core.gradients.checker import Check, H, Place, check_gradient, some_places
from losslab.core.gradients.view import BUGS
from losslab.core.hidden import EPSILON, Hidden
from losslab.core.losses import Hinge, Loss, one_hot
from losslab.core.messages import Refusal
from losslab.core.model import PlainBatch
from losslab.core.network import differentiate
from losslab.core.objective import Objective
from losslab.core.scene import BIAS, Scene, Weight

MOST_PLACES, MOST_NETWORK_PLACES = 40, 20  # of each array
ARRAYS = ("W", "b", "hidden_W", "hidden_b", "gain")  # in the order of Weights.arrays
LAST_W, LAST_B, HIDDEN_W, HIDDEN_B = range(4)


@dataclass(frozen=True)
class Audit:
    """The two parts are checked apart, since a large one would hide a mistake in the other."""

    data: Check
    penalty: Check | None


@dataclass(frozen=True)
class _Slipped(Loss):
    """The right losses, with a derivative that has a bug in it."""

    right: Loss
    bug: str

    def with_gradient(self, scores: Floats, y: Ints) -> tuple[Floats, Floats]:
        losses, by_score = self.right.with_gradient(scores, y)
        if self.bug == "right_class":
            own = one_hot(y, scores.shape[1])
            by_score = by_score * ~own if isinstance(self.right, Hinge) else by_score + own
        return losses, by_score * {"missing_mean": len(y), "flipped_sign": -1, "penalty_alone": 0}.get(self.bug, 1)


@dataclass(frozen=True)
class _Planted(Objective):
    bug: str = "none"

    @cached_property
    def L(self) -> Loss:
        return _Slipped(super().L, self.bug)


def claimed_gradient(scene: Scene, bug: str) -> tuple[list[Floats], list[Floats]]:
    """Return the data loss's gradient by each array, and the penalty's, as code with this bug would find them."""

    def gradients(objective: Objective, bug: str) -> list[Floats]:
        planted = _Planted(**asdict(objective), bug=bug)
        batch = PlainBatch(scene.fed.x, scene.fed.y) if scene.hidden else scene.fed
        return list(differentiate(planted, batch, scene.weights, (scene.seed,)).gradients)

    by_penalty = [part / 2 if bug == "penalty_factor" else part for part in gradients(scene.objective, "penalty_alone")]
    return gradients(replace(scene.objective, penalty="none"), bug), by_penalty


def audit(scene: Scene, pause: Callable[[], None] = lambda: None) -> Audit:
    """Check all weights, or the selected one and a seeded draw. `pause` may raise, to give up.

    A network's loss is that of one training step, in which the same units are dropped every time.
    """
    objective, weights, batch = scene.objective, scene.weights, PlainBatch(scene.fed.x, scene.fed.y)
    bare = replace(objective, penalty="none")

    def data_loss(arrays: Sequence[Floats]) -> float:
        pause()
        if scene.hidden:
            return differentiate(bare, batch, weights.with_arrays(*arrays), (scene.seed,)).total
        return float(objective.L(batch.scores(*arrays), batch.y).sum()) / len(batch.y)

    def penalty(arrays: Sequence[Floats]) -> float:
        pause()
        return weights.with_arrays(*arrays).cost(objective)

    most = MOST_NETWORK_PLACES if scene.hidden else MOST_PLACES
    selected = [place_of(scene.view.weight), *([Place(HIDDEN_B, (_unit(scene),))] if scene.hidden else [])]
    places = sorted({*selected, *some_places(weights.arrays, most, np.random.default_rng(scene.seed))})
    by_data, by_penalty = claimed_gradient(scene, scene.gradients.bug)
    data = check_gradient(data_loss, weights.arrays, by_data, places, _cancelling(scene), convex=not scene.hidden)
    if not objective.penalized:
        return Audit(data, None)
    penalized = [place for place in places if place.array in (LAST_W, HIDDEN_W)]
    return Audit(data, check_gradient(penalty, weights.arrays, by_penalty, penalized))


def _cancelling(scene: Scene) -> float:
    """Return the size of the products inside the scores, counting each as much as the loss depends on it."""
    scores, x, hidden = scene.result.scores, np.abs(scene.fed.x), scene.hidden
    if hidden:
        scores = differentiate(scene.objective, scene.fed, scene.weights, (scene.seed,)).scores
        x = (x @ np.abs(hidden.W).T * np.abs(_scale(scene, hidden)[1]) + np.abs(hidden.b)) / (1 - hidden.dropout)
    by_score = scene.objective.L.with_gradient(scores, scene.examples.y)[1]
    sizes = x @ np.abs(scene.W).T + np.abs(scene.b)
    return float((np.abs(by_score) * sizes).sum()) / len(sizes) / 4  # roundings partly cancel


def _scale(scene: Scene, hidden: Hidden) -> tuple[Floats, Floats]:
    """Return what a training step subtracts from each unit's W x, and what it then multiplies by."""
    if not hidden.batch_norm:
        return np.zeros_like(hidden.b), np.ones_like(hidden.b)
    products = hidden.products(scene.fed)
    mean, variance = (products.mean(0), products.var(0)) if len(products) > 1 else (hidden.mean, hidden.variance)
    return mean, hidden.gain / np.sqrt(variance + EPSILON)


def _unit(scene: Scene) -> int:
    """Return the hidden unit that the selected weight reads."""
    return max(0, scene.view.weight.column)


def name_of(scene: Scene, place: Place) -> str:
    if place.array <= LAST_B:
        return scene.name(weight_of(place))
    names = [scene.examples.features[place.at[0]], *(scene.fed.features[column] for column in place.at[1:])]
    return f"{ARRAYS[place.array]}[{', '.join(names)}]"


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
        return np.concatenate([part.ravel() for part in (*by_data, *by_penalty)])

    right = flat("none")
    for bug in rng.permutation(list(BUGS)[1:]).tolist():
        if not np.allclose(flat(bug), right, rtol=1e-3, atol=1e-9):
            return plant(scene, bug, secret=True)
    raise Refusal("The gradient is zero here, so no bug would show. Change a weight first.")


def beside_kink(scene: Scene) -> Scene:
    """Move the selected weight so near a kink that the check's difference reaches across it."""
    if scene.hidden:
        return _beside_relu(scene, scene.hidden)
    bowl = Bowl(scene, scene.view.weight, scene.objective.L)
    if not len(bowl.kinks):
        raise Refusal("The loss has no kink along {name}.", name=scene.name(bowl.weight))
    nearest = float(bowl.kinks[np.abs(bowl.kinks).argmin()])
    return edits.set_weight(scene, bowl.weight, bowl.now + nearest - 0.3 * H)


def _beside_relu(scene: Scene, hidden: Hidden) -> Scene:
    """Move the selected unit's bias until it is about to switch, for an example that the loss then depends on."""
    unit, (mean, scale) = _unit(scene), _scale(scene, hidden)
    switches = ((mean - hidden.products(scene.fed)) * scale)[:, unit]
    bare, batch = replace(scene.objective, penalty="none"), PlainBatch(scene.fed.x, scene.fed.y)
    for switch in switches[np.argsort(np.abs(switches - hidden.b[unit]))[:8]]:
        biases = (np.where(np.arange(len(hidden.b)) == unit, switch + side * H, hidden.b) for side in (-0.3, 0.3))
        sides = [replace(scene.weights, hidden=replace(hidden, b=b)) for b in biases]
        off, on = (differentiate(bare, batch, side, (scene.seed,)).gradients[HIDDEN_B][unit] for side in sides)
        if abs(on - off) > 1e-3 * abs(on):
            return edits.set_all_weights(scene, sides[0])
    raise Refusal("The loss has no kink along {name}.", name=name_of(scene, Place(HIDDEN_B, (unit,))))
