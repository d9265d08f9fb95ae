"""The mask that keeps some of a scene's measures back, and spares the numbers that a question gives."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from losslab.core.base.mask import NO_MASK, Mask
from losslab.core.base.messages import Message
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons.measures import Quantity

MOST_NUMBERS = 100  # of one array: more would match almost any numeral
INPUTS = ("score", "weight", "bias", "feature", "selected_weight")  # masked even in a table of inputs
_SYMBOLS = ("Δ =", "λ =", "β =", "h =", "T =", "w =")


def mask_for(secrets: Iterable[Quantity], scene: Scene, before: Scene, worded: Callable[[Message], str] = str) -> Mask:
    found = [(each, value) for each in secrets for value in each.values(scene, before)[:MOST_NUMBERS]]
    if not found:
        return NO_MASK
    numbers = [value for each, value in found if each.kind != "count"]
    numbers += [100 * value for each, value in found if each.kind == "share"]  # as on an axis in per cent
    mask = Mask(tuple(sorted(numbers)), frozenset(round(value) for each, value in found if each.kind == "count"))
    asked = Mask(tuple(sorted(value for each, value in found if each.name in INPUTS)))
    inputs = _inputs(scene)
    return replace(
        mask,
        givens=mask.clashing(inputs) - asked.clashing(inputs),
        inputs=asked.numbers,
        labels=(*scene.classes, *_SYMBOLS, worded(Message("margin"))),
        names=frozenset((*scene.classes, *scene.examples.names[:MOST_NUMBERS])),
    )


def _inputs(scene: Scene) -> list[float]:
    objective, few = scene.objective, scene.few
    arrays = (scene.W, scene.b, scene.examples.x[few], scene.result.scores[few])
    settings = [objective.margin, objective.lambda_, scene.optimizer.step_size, scene.view.temperature]
    small = [value for array in arrays if array.size <= MOST_NUMBERS for value in np.ravel(array).tolist()]
    return [*small, *settings, len(scene.examples)]
