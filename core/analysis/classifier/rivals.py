"""The best linear SVM and the best softmax classifier for the same points.

Gradient descent would not do here: it jitters round the hinge's kinks, so the SVM's boundary would never
be seen to hold still.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from losslab.core.analysis.classifier.plane import Verdicts
from losslab.core.analysis.solvers.optimum import Optimum, Solver
from losslab.core.analysis.underflow import loss_text
from losslab.core.base.arrays import Flags, Floats, Ints
from losslab.core.fast.examples import Examples
from losslab.core.ml.losses import one_hot
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import Scene

USUAL_LAMBDA = 0.01
NOISE = 1e-6  # the solver's, as a share of the scores or of the margin
CLEARANCE = 1e-3  # of the margin: a point that is less far past it may be resting on it


def rival_strength(objective: ObjectiveSettings) -> float:
    return objective.lambda_ if objective.R.quadratic and objective.lambda_ > 0 else USUAL_LAMBDA


def rival_objective(objective: ObjectiveSettings, loss: str) -> ObjectiveSettings:
    """Both rivals get an L2 penalty. Without one, separable points have no single best W."""
    smoothing = objective.smoothing * (objective.loss == "softmax")
    return replace(objective, loss=loss, smoothing=smoothing, penalty="l2", lambda_=rival_strength(objective))


def best_model(
    objective: ObjectiveSettings, examples: Examples, classes: int, check_cancelled: Callable[[], None] = lambda: None
) -> Optimum:
    """Minimize the loss plus lambda sum(W^2). Of equally good biases, take the middle, as libsvm does."""
    best = Solver(examples.x, examples.y, classes, check_cancelled).solve(objective)
    hinge = objective.hinge
    if not objective.L.has_margin or not hinge.margin or best.gap > NOISE:
        return best
    terms = hinge.gaps(examples.scores(best.W, best.b), examples.y) + hinge.margin
    b = best.b + _to_the_middle(terms / hinge.margin, examples.y) * hinge.margin
    return replace(best, b=b - b.mean())


def _to_the_middle(terms: Floats, y: Ints) -> Floats:
    """Return the change in the biases that centres them among all those that are equally good.

    They stay the best for as long as no term (N, C) crosses its kink. That limits each difference b_j - b_k.
    """
    classes, present = terms.shape[1], np.unique(y)
    terms = np.where(np.abs(terms) < NOISE, 0, terms)
    may_rise, may_fall = np.where(terms > 0, np.inf, -terms), np.where(terms < 0, np.inf, terms)
    room = np.full((classes, classes), np.inf)  # [k, j]: how far b_j may gain on b_k
    for k in present:
        room[k] = np.minimum(room[k], may_rise[y == k].min(axis=0))
        room[:, k] = np.minimum(room[:, k], may_fall[y == k].min(axis=0))
    np.fill_diagonal(room, 0)
    for k in range(classes):  # Floyd-Warshall: a limit also holds by way of a third class
        room = np.minimum(room, room[:, [k]] + room[k])
    middle = room[present].mean(axis=0)  # each row is a corner of the range
    return middle if np.isfinite(middle).all() else np.zeros(classes)


def distance(one: Optimum, other: Optimum) -> float:
    return float(np.linalg.norm(np.column_stack([one.W - other.W, one.b - other.b])))


def within_noise(one: Optimum, other: Optimum, examples: Examples) -> bool:
    mine, theirs = examples.scores(one.W, one.b), examples.scores(other.W, other.b)
    return bool(np.abs(mine - theirs).max() <= NOISE * np.abs(mine).max())


def verdicts_at(best: Optimum, objective: ObjectiveSettings, examples: Examples) -> Verdicts:
    """An example within the solver's noise of the margin is on it, not inside it."""
    verdicts = Verdicts.of(objective.L, examples.scores(best.W, best.b), examples.y)
    if not objective.L.has_margin:
        return verdicts
    inside = verdicts.losses > verdicts.threshold + len(best.W) * max(NOISE, best.gap) * objective.margin
    return replace(verdicts, losses=np.where(inside, verdicts.losses, verdicts.threshold))


def safe_examples(best: Optimum, objective: ObjectiveSettings, examples: Examples) -> Flags:
    """Return which examples are past the SVM's margin by more than the solver's noise."""
    hinge, scores = objective.svm, examples.scores(best.W, best.b)
    terms = np.where(one_hot(examples.y, len(best.W)), -np.inf, hinge.terms(scores, examples.y))
    return np.asarray(terms.max(axis=1) < -CLEARANCE * hinge.margin)


def still_best(best: Optimum, objective: ObjectiveSettings, old: Examples, new: Examples) -> bool:
    """Return whether the SVM's optimum for `old` is one for `new` too: all that changed is safe, before and after."""
    if old.x.shape != new.x.shape or not best.converged:
        return False
    changed = (old.x != new.x).any(axis=1) | (old.y != new.y)
    return all(safe_examples(best, objective, each)[changed].all() for each in (old, new))


def best_ignoring(example: int, objective: ObjectiveSettings, examples: Examples, classes: int) -> Optimum | None:
    """Return the optimum if one example's loss counted as zero, unless it is the last of its class."""
    others = examples.take(np.delete(np.arange(len(examples)), example))
    if examples.y[example] not in others.y:
        return None
    weights = objective.L.weights(examples.y)
    strength = objective.lambda_ * len(examples) / np.delete(weights, example).sum()  # the mean is now over one fewer
    best = best_model(replace(objective, lambda_=strength), others, classes)
    return best if best.converged else None


@dataclass(frozen=True)
class Outcome:
    """What one rival makes of the points."""

    right: int
    certain: bool  # whether the solver confirmed that it is the best
    moved: float | None  # by the last edit; None if there was none, or the solver's noise hides it
    safe: bool  # whether the selected point is past the SVM's margin
    loss: str  # the selected point's


def outcome_of(model: Scene, best: Optimum, before: Optimum | None, verdicts: Verdicts) -> Outcome:
    """`model` is the scene with the rival's objective and weights."""
    inputs, selected, moved = model.network_input, model.view.example, None
    if before and max(best.gap, before.gap) <= NOISE:
        moved = distance(best, before)
        moved = None if moved and within_noise(best, before, inputs) else moved
    safe = model.objective.L.has_margin and bool(safe_examples(best, model.objective, inputs)[selected])
    loss = loss_text(model, selected, value=float(verdicts.losses[selected]))
    return Outcome(verdicts.right, best.converged, moved, safe, loss)
