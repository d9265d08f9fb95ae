"""Training settings that suit the data, so that the first try learns."""

import math
from dataclasses import replace

import numpy as np

from losslab.core.base.numerals import rounded
from losslab.core.data.pipeline import Prepared
from losslab.core.ml.layers import BatchNorm
from losslab.core.ml.losses import Loss
from losslab.core.scene.kinds import LINEAR, ModelKind
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.optimizer_settings import METHODS
from losslab.core.scene.scene import Scene

EXAMPLES_TO_SEE = 300_000
FULL_BATCH_NUMBERS = 2e10  # how many inputs a full-batch run may read in all
# This and the step factors were fitted on CIFAR-10 and the bundled sets. A third or three times does nearly as well.
BATCH_NOISE = 20
# Few hinges are on at once, so they allow longer steps than a quadratic: by this, times the root of the classes.
HINGE_SLACK = 4.6
NETWORK_SLACK_SHARE = 0.4


def usual_lambda(data: Prepared, kind: ModelKind = LINEAR) -> float:
    """Many classes need long weights to tell them apart. Pixels can bear more, and their templates come out cleaner."""
    classes = max(10, len(data.dataset.classes))
    templates = data.dataset.has_pictures and data.pipeline.features == "pixels" and kind.has_templates
    return rounded(0.1 / classes if templates else 0.1 * kind.lambda_factor / classes**2, 1)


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
    iterations = round(iterations * scene.kind.run_length)
    return replace(scene, optimizer=replace(optimizer, step_size=suited_step_size(scene), iterations=iterations))


def search_spread(scene: Scene) -> float:
    """Return the size of random weights that give scores as large as the course's searches do on CIFAR-10."""
    if scene.data:
        return rounded(0.35 / math.sqrt(scene.data.curvature[1]), 2)
    return rounded(0.35 / math.hypot(1, float(np.hypot.reduce(np.abs(scene.network_input.x), axis=1).mean())), 2)


def suited_step_size(scene: Scene, shares: tuple[float, float] = (1, 1)) -> float:
    """Return the automatic step size: one that suits the gradient's length, unless the loss's curvature forbids it.

    It counts on decay, so a run with none takes only `shares`: of that step, and of a squared hinge's slack.
    """
    optimizer = scene.optimizer
    rule, entry, curvature = optimizer.rule, optimizer.entry, _input_curvature(scene)
    if rule.scale_invariant:
        step_size = entry.step_factor / math.sqrt(curvature * scene.W.shape[1])
        return shares[0] * rounded(min(step_size, 0.5 / rule.weight_decay if rule.weight_decay else math.inf), 2)
    assert entry.optimizer
    shrinking = 2 * (2 * scene.objective.square_strength + rule.weight_decay)
    factor = entry.step_factor * entry.optimizer.gain / rule.gain  # more momentum goes further on the same step size
    factor = min(factor, METHODS["sgd"].step_factor, scene.kind.most_step_factor)
    scale = _gradient_scale(scene.objective, len(scene.classes)) / factor
    usual = shares[0] * rounded(1 / (curvature * scale + shrinking), 2)
    if stiffness := _stiffness(scene, shares[1]):
        return min(usual, rounded(1 / (curvature * stiffness + shrinking), 2))
    return usual


def _input_curvature(scene: Scene) -> float:
    """A step must be short beside 1 / curvature, and shorter still when batches are noisy or classes weigh unevenly."""
    assert scene.data
    units, train, loss = scene.model.units, scene.data.parts.train, scene.objective.L
    strongest, total = (scene.kind.input_curvature * each / _pixel_size(scene) for each in scene.data.curvature)
    strongest, total = max(strongest, 0.3 * units), max(total, units)  # hidden values are about 1, and all positive
    unevenness = float(np.mean(loss.weights(scene.data.dataset.y[train]) ** 2)) if loss.class_weights else 1
    return unevenness * (strongest + BATCH_NOISE * total / min(scene.optimizer.batch or math.inf, len(train)))


def _pixel_size(scene: Scene) -> float:
    """Return how much of the curvature to discount: the typical size of a network's unscaled pixels, and else 1.

    Its first layer would need steps shorter by the square of this, and the others none shorter. Halfway, all learn.
    Batch normalization hides the first layer's scale from the loss, so then the steps need be no shorter at all.
    """
    assert scene.data
    data = scene.data
    unscaled = data.pipeline.features == "pixels" and data.pipeline.preprocessing in ("centre", "none")
    if scene.kind.has_templates or not (unscaled and data.dataset.has_pictures):
        return 1.0
    mean_square = max(1.0, data.curvature[1] / data.raw.shape[1])
    return mean_square if scene.model.find(BatchNorm) else math.sqrt(mean_square)


def _gradient_scale(objective: ObjectiveSettings, classes: int) -> float:
    """Return how much shorter than softmax's a loss's steps must be."""
    loss, fitted = objective.L, objective.entry.gradient_scale
    if fitted is None:  # half the gradient's length at zero scores is close to what was fitted for the others
        length = _gradient_length(loss, classes, 0)
        return max(length / 2, min(length, 1)) or 1.0
    against_rivals = loss.has_margin and loss.shift_invariant  # the right class then gets the sum of the hinges
    return fitted(classes) * (objective.hinge.share(classes) if against_rivals else 1)


def _stiffness(scene: Scene, slack_share: float) -> float:
    """Return 1 / the longest safe step, for inputs of curvature 1. It is 0 if the gradient is bounded.

    A gradient that grows with the scores blows up as an L2 penalty's does, and momentum moves the limit alike.
    """
    assert scene.data
    loss, classes, rule = scene.objective.L, len(scene.classes), scene.optimizer.rule
    limit = rule.l2_limit
    if not (curvature := loss.curvature(classes)):
        return 0.0
    far = 10 * (1 + loss.margin)
    right, level, wrong, worse = (_gradient_length(loss, classes, lead) for lead in (far, 0, -far, -2 * far))
    if 0 < worse < 1.1 * wrong:  # it levels off, as softmax's does
        return 0.0
    if right < 1e-3 * level and 0 < worse < 3 * wrong:  # like a squared hinge, it stops pushing what is right
        slack = slack_share * HINGE_SLACK * math.sqrt(classes) * (1 if scene.kind.convex else NETWORK_SLACK_SHARE)
        strongest, total = scene.data.curvature
        if strongest > 0.8 * total and rule.gain > 1:  # along one direction classes overlap, and momentum piles up
            slack /= 2
        limit = max(limit, slack * min(limit, 1))
    return curvature / limit


def _gradient_length(loss: Loss, classes: int, lead: float) -> float:
    """Return the length of dscores when the right class leads the others by so much, or 0 if there is none."""
    scores = np.where(np.arange(classes) == 0, lead, -lead)[None] / 2
    with np.errstate(all="ignore"):
        length = float(np.linalg.norm(loss.with_gradient(scores, np.zeros(1, int))[1]))
    return length if math.isfinite(length) else 0.0
