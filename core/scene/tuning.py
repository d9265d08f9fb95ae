"""Training settings that suit the data, so that the first try learns."""

import math
from dataclasses import replace

import numpy as np

from losslab.core.base.numerals import rounded
from losslab.core.data.pipeline import Prepared
from losslab.core.scene.kinds import LINEAR, ModelKind
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.optimizer_settings import METHODS
from losslab.core.scene.scene import Scene

EXAMPLES_TO_SEE = 300_000
FULL_BATCH_NUMBERS = 2e10  # how many inputs a full-batch run may read in all
# This and the step factors were fitted on CIFAR-10 and the bundled sets. A third or three times does nearly as well.
BATCH_NOISE = 20


def usual_lambda(data: Prepared, kind: ModelKind = LINEAR) -> float:
    """Many classes need long weights to tell them apart. Pixels can bear more, and their templates come out cleaner."""
    classes = max(10, len(data.dataset.classes))
    templates = data.dataset.has_pictures and data.pipeline.features == "pixels" and kind.has_templates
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
    iterations *= scene.kind.run_length
    return replace(scene, optimizer=replace(optimizer, step_size=_step_size(scene), iterations=iterations))


def search_spread(scene: Scene) -> float:
    """Return the size of random weights that give scores as large as the course's searches do on CIFAR-10."""
    if scene.data:
        return rounded(0.35 / math.sqrt(scene.data.curvature[1]), 2)
    return rounded(0.35 / math.hypot(1, float(np.hypot.reduce(np.abs(scene.network_input.x), axis=1).mean())), 2)


def _step_size(scene: Scene) -> float:
    """A step must be short beside 1 / curvature, and shorter still when batches are noisy."""
    assert scene.data
    objective, optimizer, kind, units = scene.objective, scene.optimizer, scene.kind, scene.model.units
    strongest, total = (kind.input_curvature * each for each in scene.data.curvature)
    strongest, total = max(strongest, 0.3 * units), max(total, units)  # hidden values are about 1, and all positive
    curvature = strongest + BATCH_NOISE * total / min(optimizer.batch or math.inf, len(scene.data.parts.train))
    if optimizer.rule.scale_invariant:
        return rounded(1 / math.sqrt(curvature * scene.W.shape[1]), 2)
    curvature *= _gradient_scale(objective, len(scene.classes)) / min(
        optimizer.entry.step_factor, kind.most_step_factor
    )
    return rounded(1 / (curvature + 4 * objective.square_strength), 2)


def _gradient_scale(objective: ObjectiveSettings, classes: int) -> float:
    """Return how much shorter than softmax's a loss's steps must be."""
    loss, fitted = objective.L, objective.entry.gradient_scale
    if fitted is None:  # plain descent then steps by 1 / curvature, which is safe on a quadratic
        return max(1.0, METHODS["sgd"].step_factor * loss.curvature(classes))
    against_rivals = loss.has_margin and loss.shift_invariant  # the right class then gets the sum of the hinges
    return fitted(classes) * (objective.hinge.share(classes) if against_rivals else 1)
