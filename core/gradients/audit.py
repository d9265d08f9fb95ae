"""A scene's gradient, perhaps with a bug planted in it, put through the check."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from losslab.core import edits
from losslab.core.arrays import Floats
from losslab.core.bowl import Bowl
from losslab.core.gradients.bugs import claimed_gradient
from losslab.core.gradients.checker import Check, Grade, H, Place, check_gradient, some_places
from losslab.core.hidden import EPSILON, Hidden
from losslab.core.losses import Hinge
from losslab.core.messages import Refusal
from losslab.core.model import PlainBatch
from losslab.core.network import differentiate
from losslab.core.scene import BIAS, Scene, Weight

MOST_PLACES, MOST_NETWORK_PLACES = 40, 20  # of each array
ARRAYS = ("W", "b", "hidden_W", "hidden_b", "gain")  # in the order of Weights.arrays
LAST_W, LAST_B, HIDDEN_W, HIDDEN_B = range(4)


@dataclass(frozen=True)
class Audit:
    """The two parts are checked apart, since a large one would hide a mistake in the other."""

    data: Check
    penalty: Check | None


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
    if not (scene.hidden or isinstance(objective.L, Hinge)):
        data = _without_kinks(data)
    if not objective.penalized:
        return Audit(data, None)
    penalized = [place for place in places if place.array in (LAST_W, HIDDEN_W)]
    return Audit(data, check_gradient(penalty, weights.arrays, by_penalty, penalized))


def _without_kinks(check: Check) -> Check:
    """A smooth loss has no kinks, though a bend much narrower than h looks like one."""
    entries = (replace(each, grade=Grade.CURVED) if each.grade == Grade.KINK else each for each in check.entries)
    return replace(check, entries=tuple(entries))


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
    return Place(LAST_B, (weight.row,)) if weight.column == BIAS else Place(LAST_W, tuple(weight))


def weight_of(place: Place) -> Weight:
    return Weight(place.at[0], BIAS if place.array else place.at[1])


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
