"""Edits to a scene's numbers and settings. Each returns a new scene."""

from dataclasses import replace
from typing import Any

import numpy as np

from losslab.core.base import check
from losslab.core.base.arrays import Flags, Floats, zero_if_rounding
from losslab.core.base.messages import Refusal
from losslab.core.fast.network import Network
from losslab.core.scene.objective import FIRST_FORMULA
from losslab.core.scene.scene import BIAS, FEW, Run, Scene, Weight
from losslab.core.scene.tuning import tuned

TINY = 1e-4  # the weight scale of tiny random weights
FIRST_LAMBDA = 0.1


def with_weights(scene: Scene, W: Floats, b: Floats) -> Scene:
    """Set W and b by hand. Momentum gathered at the old weights is dropped."""
    return replace(scene, model=scene.model.with_head(W, b), run=replace(scene.run, states=()))


def set_model(scene: Scene, model: Network) -> Scene:
    return scene.with_run(states=()).with_model(model)


def set_weight(scene: Scene, weight: Weight, value: float) -> Scene:
    return set_weights(scene, {weight: value})


def set_weights(scene: Scene, values: dict[Weight, float]) -> Scene:
    W, b = scene.W.copy(), scene.b.copy()
    for weight, value in values.items():
        if weight.column == BIAS:
            b[weight.row] = value
        else:
            W[weight] = value
    return with_weights(scene, W, b)


def set_score(scene: Scene, example: int, klass: int, value: float) -> Scene:
    """Move one class's weights as little as will give this example this score: the least-norm solution.

    If the examples are linearly independent, no other score moves.
    """
    change = value - scene.result.scores[example, klass]
    if not zero_if_rounding(change, abs(value) / 16):  # as when a drag has not reached the next round number
        return scene
    x = scene.examples.x[example]
    if not x.any():
        return set_weight(scene, Weight(klass, BIAS), value)
    if scene.examples.pseudo_inverse is not None:
        direction = scene.examples.pseudo_inverse[:, example]
    else:
        length = np.hypot.reduce(np.abs(x))
        direction = x / length / length
    W = scene.W.copy()
    W[klass] = moved(W[klass], change * direction)
    return with_weights(scene, W, scene.b)


def other_scores_moved(before: Scene, after: Scene, example: int, klass: int) -> Flags:
    """Return which other examples' scores for the same class have moved along with this one."""
    old, new = before.result.scores[:, klass], after.result.scores[:, klass]
    changed = np.abs(new - old) > np.maximum(1e-9 * max(abs(old[example]), abs(new[example])), 1e-12 * np.abs(old))
    changed[example] = False
    return np.asarray(changed)


def moved(weights: Floats, change: Floats) -> Floats:
    """Return weights + change, with 1.1000000000000003 put back to 1.1 so that rounding cannot pile up."""
    result = weights + change
    neat = result.clip(-1e6, 1e6).round(9)
    return np.where(zero_if_rounding(result - neat, (np.abs(weights) + np.abs(change)) / 4) == 0, neat, result)


def set_feature(scene: Scene, example: int, feature: int, value: float) -> Scene:
    scene.require_own_examples()
    x = scene.raw_examples.x.copy()
    x[example, feature] = value
    return scene.with_examples(replace(scene.raw_examples, x=x))


def set_label(scene: Scene, example: int, klass: int) -> Scene:
    scene.require_own_examples()
    y = scene.examples.y.copy()
    y[example] = klass
    return scene.with_examples(replace(scene.raw_examples, y=y))


def scale_weights(scene: Scene, factor: float) -> Scene:
    """Scale W and b together, so that every score is scaled."""
    return with_weights(scene, scene.W * factor + 0.0, scene.b * factor + 0.0)


def tiny_weights(scene: Scene, rng: np.random.Generator) -> Scene:
    """Start afresh from weights so small that every score is nearly zero, however large x is."""
    longest = max(1.0, float(np.hypot.reduce(np.abs(scene.examples.x), axis=1)[scene.in_training].max()))
    W = TINY / longest * rng.standard_normal(scene.W.shape)
    return replace(scene.with_head(W, np.zeros_like(scene.b)), run=Run())


def set_objective(scene: Scene, **settings: Any) -> Scene:
    changed, history = replace(scene, objective=replace(scene.objective, **settings)), scene.run.history
    if changed.objective.L != scene.objective.L:  # one curve of two losses would mislead
        history = tuple(record._replace(data_loss=None) for record in history)
    return tuned(changed.with_run(history=history))


def choose_loss(scene: Scene, loss: str) -> Scene:
    """Choose a loss. A formula left from earlier gives way if it is undefined here, or it could never be retyped."""
    try:
        return set_objective(scene, loss=loss).checked()
    except Refusal:
        return set_objective(scene, loss=loss, formula=FIRST_FORMULA)


def set_class_weight(scene: Scene, klass: int, value: float) -> Scene:
    """Set one class's weight. The others keep theirs, even if they were balanced."""
    weights = list(scene.objective.weights or [1.0] * len(scene.classes))
    weights[klass] = value
    return set_objective(scene, class_weights=weights)


def choose_penalty(scene: Scene, penalty: str) -> Scene:
    """Choose a penalty, and give it some strength if it would have none."""
    scene = set_objective(scene, penalty=penalty)
    if scene.objective.uses_lambda and scene.objective.lambda_ == 0:
        return set_objective(scene, lambda_=FIRST_LAMBDA)
    return scene


def set_optimizer(scene: Scene, **settings: Any) -> Scene:
    if settings.keys() & {"step_size", "iterations"}:
        settings.setdefault("automatic", False)
    optimizer = replace(scene.optimizer, **settings)
    scene = scene if optimizer.method == scene.optimizer.method else scene.with_run(states=())
    return tuned(scene.with_settings(optimizer=optimizer))


def set_seed(scene: Scene, seed: float) -> Scene:
    return replace(scene, seed=check.whole("seed", seed))


def set_view(scene: Scene, section: str = "shared", **settings: Any) -> Scene:
    """Change the shared view, or the settings of the page that `section` names."""
    return scene.with_views(**{section: replace(getattr(scene.views, section), **settings)})


def select_example(scene: Scene, example: int) -> Scene:
    return set_view(scene, examples=tuple(dict.fromkeys([example, *scene.view.examples]))[:FEW])


def select_weight(scene: Scene, weight: Weight, second: bool = False) -> Scene:
    """Choose the weight along the plots, or the one up the contour map. The two are never the same."""
    first, other = scene.view.weight, scene.view.second_weight
    if second:
        return set_view(scene, second_weight=weight, weight=other if weight == first else first)
    return set_view(scene, weight=weight, second_weight=first if weight == other else other)


def target_of(scene: Scene) -> Floats:
    """Return the distribution P that the selected example's probabilities are compared with."""
    if scene.view.target is not None:
        return np.array(scene.view.target)
    return scene.objective.L.target(scene.examples.y[[scene.view.example]], len(scene.classes)).ravel()


def set_target(scene: Scene, klass: int, share: float) -> Scene:
    """Give one class this share of the target. The others divide the rest in their old proportions."""
    check.number("target", share, least=0, most=1)
    others = target_of(scene)
    others[klass] = 0
    if not others.any():
        others = np.asarray(np.arange(len(others)) != klass, float)
    target = others / others.sum() * (1 - share)
    target[klass] = share
    return set_view(scene, target=tuple(target.tolist()))
