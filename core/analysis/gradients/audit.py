"""A scene's gradient, perhaps with a bug planted in it, put through the check."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from losslab.core.analysis.gradients.bugs import claimed_gradient
from losslab.core.analysis.gradients.checker import Check, Grade, H, Place, check_gradient, some_places
from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Refusal
from losslab.core.fast.network import Network
from losslab.core.ml.layers import BatchNorm, Dropout, Linear, ReLU
from losslab.core.ml.model import Model
from losslab.core.scene import edits
from losslab.core.scene.layers import hidden_name
from losslab.core.scene.scene import BIAS, Scene, Weight
from losslab.core.training.descent import noise_of

MOST_PLACES = 40  # of each array, shared out among the layers
LAST_W, LAST_B = -2, -1


@dataclass(frozen=True)
class Audit:
    """The two parts are checked apart, since a large one would hide a mistake in the other."""

    data: Check
    penalty: Check | None


def audit(scene: Scene, check_cancelled: Callable[[], None] = lambda: None) -> Audit:
    """Check all weights, or the selected one and a seeded draw. `check_cancelled` may raise, to give up.

    A network's loss is that of one training step, in which the same units are dropped every time.
    """
    objective, model = scene.objective, scene.model

    def data_loss(parameters: Sequence[Floats]) -> float:
        check_cancelled()
        scores = _training_step(scene, model.with_parameters(parameters))[0]
        return objective.L.data_loss(scores, scene.examples.y)

    def penalty(parameters: Sequence[Floats]) -> float:
        check_cancelled()
        return objective.cost(*model.with_parameters(parameters).weights)

    drawn = some_places(model.parameters, MOST_PLACES // len(model.weights), np.random.default_rng(scene.seed))
    selected = [place_of(scene, scene.view.weight), *[_unit_bias(scene)] * len(model.widths[:1])]
    places = sorted({*selected, *drawn})
    by_data, by_penalty = claimed_gradient(scene, scene.views.gradients.bug)
    convex = scene.kind.convex and objective.L.convex
    data = check_gradient(data_loss, model.parameters, by_data, places, _cancelling(scene), convex=convex)
    if objective.L.smooth and not model.find(ReLU):
        data = _without_kinks(data)
    if not objective.penalized:
        return Audit(data, None)
    penalized = [place for place in places if model.is_weight[place.array]]
    return Audit(data, check_gradient(penalty, model.parameters, by_penalty, penalized))


def _training_step(scene: Scene, model: Network) -> tuple[Floats, list[Any]]:
    return model.forward(scene.network_input.x, noise_of(model, scene.seed))


def _without_kinks(check: Check) -> Check:
    """A smooth loss has no kinks, though a bend much narrower than h looks like one."""
    entries = (replace(each, grade=Grade.CURVED) if each.grade == Grade.KINK else each for each in check.entries)
    return replace(check, entries=tuple(entries))


def _cancelling(scene: Scene) -> float:
    """Return the size of the products inside the scores, counting each as much as the loss depends on it."""
    (scores, caches), start = _training_step(scene, scene.model), _first_linear(scene.model)
    sizes = np.abs(caches[start])
    for layer, cache in zip(scene.model.layers[start:], caches[start:], strict=True):
        if isinstance(layer, Linear):
            sizes = sizes @ np.abs(layer.W).T + (0 if layer.b is None else np.abs(layer.b))
        elif isinstance(layer, BatchNorm):
            sizes = sizes * np.abs(layer.gamma) / np.sqrt(cache.variance + layer.eps) + np.abs(layer.beta)
        elif isinstance(layer, Dropout):
            sizes = sizes / (1 - layer.p)
    loss, y = scene.objective.L, scene.examples.y
    by_example = (np.abs(loss.with_gradient(scores, y)[1]) * sizes).sum(axis=1)
    return float(loss.mean(by_example, y)) / 4  # rounding errors partly cancel


def _first_linear(model: Network) -> int:
    """Return the index of the first fully connected layer, which follows any convolutions."""
    return next(index for index, layer in enumerate(model.layers) if isinstance(layer, Linear))


def _unit_bias(scene: Scene) -> Place:
    """Return the bias of the hidden unit that the selected weight reads, or if there are more layers, of the first."""
    array = 1 + len(Model(scene.model.layers[: _first_linear(scene.model)]).parameters)
    return Place(array, (max(0, scene.view.weight.column) % len(scene.model.parameters[array]),))


def name_of(scene: Scene, place: Place) -> str:
    if weight := weight_of(scene, place):
        return scene.name(weight)
    return hidden_name(scene, place.array, place.at)


def place_of(scene: Scene, weight: Weight) -> Place:
    count = len(scene.model.parameters)
    return Place(count + LAST_B, (weight.row,)) if weight.column == BIAS else Place(count + LAST_W, tuple(weight))


def weight_of(scene: Scene, place: Place) -> Weight | None:
    """Return the weight at a place, if it is one of the last layer's."""
    array = place.array - len(scene.model.parameters)
    return Weight(place.at[0], BIAS if array == LAST_B else place.at[1]) if array >= LAST_W else None


def beside_kink(scene: Scene) -> Scene:
    """Move the selected weight so near a kink that the check's difference reaches across it."""
    if relu := scene.model.find(ReLU, _first_linear(scene.model)):
        return _beside_relu(scene, relu)
    bowl = Bowl(scene, scene.view.weight, scene.objective.L)
    if not len(bowl.kinks):
        raise Refusal("The loss has no kink along {name}.", name=scene.name(bowl.weight))
    nearest = float(bowl.kinks[np.abs(bowl.kinks).argmin()])
    return edits.set_weight(scene, bowl.weight, bowl.now + nearest - 0.3 * H)


def _beside_relu(scene: Scene, relu: ReLU) -> Scene:
    """Move the selected unit's bias until it is about to switch, for an example that the loss then depends on."""
    model, place, batch = scene.model, _unit_bias(scene), scene.network_input
    (unit,), bias = place.at, model.parameters[place.array]
    inputs = _training_step(scene, model)[1][model.layers.index(relu)][:, unit]
    before, rest = model.parameters[: place.array], model.parameters[place.array + 1 :]
    for value in inputs[np.argsort(np.abs(inputs))[:8]]:
        moves = ((np.arange(len(bias)) == unit) * (side * H - value) for side in (-0.3, 0.3))
        sides = [model.with_parameters([*before, bias + move, *rest]) for move in moves]
        steps = (scene.objective.evaluate(side, batch.x, batch.y, noise_of(side, scene.seed)) for side in sides)
        off, on = (step.gradients[place.array][unit] for step in steps)
        if abs(on - off) > 1e-3 * abs(on):
            return edits.set_model(scene, sides[0])
    raise Refusal("The loss has no kink along {name}.", name=name_of(scene, place))
