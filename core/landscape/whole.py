"""Planes through all of a model's weights, hidden layer and all."""

from dataclasses import replace

import numpy as np

from losslab.core import stacks
from losslab.core.arrays import Floats
from losslab.core.examples import Examples
from losslab.core.landscape.plane import Direction, Plane, flat, heights
from losslab.core.landscape.sums import Pause
from losslab.core.network import Weights
from losslab.core.objective import Objective


def as_pair(weights: Weights) -> tuple[Floats, Floats]:
    """Return weights as the W and b that a `Plane` works with. A network's are all in one row."""
    if weights.hidden is None:
        return weights.W, weights.b
    numbers = weights.flat()
    return numbers[None, :-1], numbers[-1:]


def from_pair(like: Weights, W: Floats, b: Floats) -> Weights:
    return like.from_flat(flat(W, b))


def model_heights(
    objective: Objective,
    fed: Examples,
    like: Weights,
    plane: Plane,
    a: Floats,
    b: Floats,
    with_penalty: bool,
    pause: Pause = lambda: None,
) -> Floats:
    """Return `heights` for either model. Of a network, at evaluation, only the first product is linear in a and b."""
    if like.hidden is None:
        return heights(objective, fed, plane, a, b, with_penalty, pause)
    parts = [from_pair(like, part.W, part.b) for part in (plane, plane.first, plane.second)]
    layers = [part.hidden for part in parts if part.hidden]
    products = np.array([layer.W @ fed.x.T for layer in layers]).swapaxes(1, 2)
    biases, gains = (np.array([getattr(layer, name) for layer in layers])[:, None] for name in ("b", "gain"))
    last_W, last_b = np.array([part.W for part in parts]), np.array([part.b for part in parts])[:, :, None]

    loss = np.empty((len(a), len(b)))
    for row, across in enumerate(a):
        pause()
        mix = np.column_stack([np.ones(len(b)), np.full(len(b), across), b])
        layer = replace(like.hidden, b=np.tensordot(mix, biases, 1), gain=np.tensordot(mix, gains, 1))
        values = layer.activate(np.tensordot(mix, products, 1))
        scores = np.tensordot(mix, last_W, 1) @ values.swapaxes(1, 2) + np.tensordot(mix, last_b, 1)
        loss[row] = stacks.losses_of(objective.L, scores, fed.y)[0].mean(axis=1)
    if with_penalty:
        start, *axes = (np.append(part.W, layer.W)[None] for part, layer in zip(parts, layers, strict=True))
        loss += Plane(start, np.zeros(1), *(Direction(axis, np.zeros(1)) for axis in axes)).penalty(
            objective, a, b, pause
        )
    return loss
