"""Edits to what stands between the examples and the last layer: a transform, and a hidden layer."""

from dataclasses import replace
from typing import Any

import numpy as np

from losslab.core import check, edits
from losslab.core.hidden import EPSILON, Hidden
from losslab.core.messages import Refusal
from losslab.core.scene import Scene, View
from losslab.core.transforms import Transform
from losslab.core.tuning import tuned, usual_lambda

QUIET_START = 100  # on pixels the first weights are a tenth as large, or their noise would hide what is learned


def started(scene: Scene) -> Scene:
    """Return the scene with fresh seeded weights in every layer, at step 0."""
    return _afresh(scene, len(scene.hidden.W) if scene.hidden else 0)


def with_hidden(scene: Scene, units: int) -> Scene:
    """Give the model a hidden layer of this many units, or with 0 none. Training starts over."""
    if units == (len(scene.hidden.W) if scene.hidden else 0):
        return scene
    if scene.data and scene.objective.lambda_ == usual_lambda(scene.data, bool(scene.hidden)):
        scene = replace(scene, objective=replace(scene.objective, lambda_=usual_lambda(scene.data, bool(units))))
    return tuned(_afresh(scene, units))


def with_transform(scene: Scene, transform: Transform) -> Scene:
    scene.require_own_examples()
    return scene if transform == scene.transform else started(replace(scene, inputs=scene.own, transform=transform))


def set_hidden(scene: Scene, **switches: Any) -> Scene:
    """Set `dropout` or `batch_norm`. Normalization starts out changing nothing, so the scores stay as they are."""
    old = scene.hidden
    if old is None:
        raise Refusal("Dropout and batch normalization need a hidden layer.")
    hidden = replace(old, **switches)
    if hidden.batch_norm and not old.batch_norm:
        products = old.products(scene.fed)[scene.in_training]
        mean, variance = products.mean(axis=0), products.var(axis=0)
        hidden = replace(hidden, mean=mean, variance=variance, gain=np.sqrt(variance + EPSILON), b=old.b + mean)
    elif old.batch_norm and not hidden.batch_norm:
        scale = old.gain / np.sqrt(old.variance + EPSILON)
        hidden = replace(hidden, W=old.W * scale[:, None], b=old.b - old.mean * scale)
    if hidden.batch_norm != old.batch_norm:  # earlier steps and momentum are of another set of weights
        scene = replace(scene, memory=((), ()), trail=())
    trail = tuple(
        replace(step, hidden=step.hidden and replace(step.hidden, dropout=hidden.dropout)) for step in scene.trail
    )
    return replace(scene, hidden=hidden, trail=trail).with_examples(scene.own)


def _afresh(scene: Scene, units: int) -> Scene:
    scene = replace(scene, data=scene.data and scene.data.released())
    rng, old, fed = np.random.default_rng(scene.seed), scene.hidden, scene.fed
    hidden = None
    if units:
        check.room_for(len(fed.x), units)
        check.room_for(units, fed.x.shape[1] + len(scene.classes))
        mean_square = scene.data.curvature[1] if scene.data else 1 + float((fed.x**2).sum(axis=1).mean())
        if scene.data and scene.data.dataset.has_pictures and scene.data.pipeline.features == "pixels":
            mean_square *= QUIET_START
        hidden = Hidden.random(units, fed.x.shape[1], mean_square, rng)
    shape = (len(scene.classes), units or fed.x.shape[1])
    if shape != scene.W.shape:
        scene = edits.set_view(scene, weight=View().weight, second_weight=View().second_weight)
    scene = replace(scene, hidden=hidden, W=np.zeros(shape)).with_examples(scene.own)
    scene = edits.tiny_weights(scene, rng)
    if scene.optimizer.spread:
        scene = replace(scene, W=scene.optimizer.spread * rng.standard_normal(shape))
    return set_hidden(scene, dropout=old.dropout, batch_norm=old.batch_norm) if old and hidden else scene
