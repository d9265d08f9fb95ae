"""Training settings that suit the data, so that the first try learns."""

import math
from dataclasses import replace

import numpy as np

from losslab.core.base.numerals import rounded
from losslab.core.data.pipeline import Prepared
from losslab.core.ml.hinges import Hinge, OneVsAll
from losslab.core.ml.losses import Loss
from losslab.core.scene.scene import Scene

EXAMPLES_TO_SEE = 300_000
FULL_BATCH_NUMBERS = 2e10  # how many inputs a full-batch run may read in all
# These were fitted on CIFAR-10 and the bundled sets, where a third or three times the step does nearly as well.
NETWORK_PATIENCE = 3
BATCH_NOISE = 20
REACH = {"sgd": 20, "momentum": 4}
NETWORK_REACH = REACH | {"sgd": 10}  # a network that overshoots does not come back


def usual_lambda(data: Prepared, hidden_units: int = 0) -> float:
    """Many classes need long weights to tell them apart. Pixels can bear more, and their templates come out cleaner."""
    classes = max(10, len(data.dataset.classes))
    templates = data.dataset.has_pictures and data.pipeline.features == "pixels" and not hidden_units
    return rounded(0.1 / classes if templates else 0.1 / classes**2, 1)


def tuned(scene: Scene) -> Scene:
    """Fit the step size and the number of steps to the data, unless the user has set their own."""
    optimizer, data = scene.optimizer, scene.data
    if data is None or not optimizer.automatic:
        return scene
    if not optimizer.uses_gradient:
        return replace(scene, optimizer=replace(optimizer, step_size=search_spread(scene), iterations=1000))
    count, features = len(data.parts.train), data.raw.shape[1]
    if 0 < optimizer.batch < count:
        iterations = min(max(EXAMPLES_TO_SEE // optimizer.batch, 500), 30_000)
    else:
        iterations = int(rounded(min(max(FULL_BATCH_NUMBERS / (count * features), 100), 1_000), 1))
    iterations *= NETWORK_PATIENCE if not scene.model.is_linear else 1
    return replace(scene, optimizer=replace(optimizer, step_size=_step_size(scene), iterations=iterations))


def search_spread(scene: Scene) -> float:
    """Return the size of random weights that give scores as large as the course's searches do on CIFAR-10."""
    if scene.data:
        return rounded(0.35 / math.sqrt(scene.data.curvature[1]), 2)
    return rounded(0.35 / math.hypot(1, float(np.hypot.reduce(np.abs(scene.network_input.x), axis=1).mean())), 2)


def _step_size(scene: Scene) -> float:
    """A step must be short beside the bowl's sharpest bend, and shorter still when batches are noisy."""
    assert scene.data
    objective, optimizer = scene.objective, scene.optimizer
    strongest, total = scene.data.curvature
    if not scene.model.is_linear:  # either layer may bend more sharply; the last sees values of about 1, all positive
        strongest, total = max(strongest / 2, 0.3 * scene.model.units), max(total / 2, scene.model.units)
    bend = strongest + BATCH_NOISE * total / min(optimizer.batch or math.inf, len(scene.data.parts.train))
    if optimizer.method == "adam":  # its steps are about this long whatever the gradient
        return rounded(1 / math.sqrt(bend * scene.W.shape[1]), 2)
    bend *= _push(objective.L, len(scene.classes)) / (NETWORK_REACH if not scene.model.is_linear else REACH).get(
        optimizer.method, 1
    )
    return rounded(1 / (bend + 4 * objective.square_strength), 2)


def _push(loss: Loss, classes: int) -> float:
    """Return how much harder than softmax a loss pushes the scores: a sum of hinges, once for each rival."""
    if not isinstance(loss, Hinge) or isinstance(loss, OneVsAll):
        return 1.0
    return {"sum": classes / 2, "squares": 5 * classes, "largest": 2}[loss.combine] * loss.share(classes)
