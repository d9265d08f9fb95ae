"""Planes through all of a model's weights, hidden layer and all."""

import numpy as np

from losslab.core.analysis.landscape.plane import Direction, Plane, flat, heights
from losslab.core.base.arrays import Floats, Ints
from losslab.core.fast.examples import Examples
from losslab.core.fast.grid_sums import CancelCheck
from losslab.core.fast.network import Network
from losslab.core.fast.network_plane import UnitPlane
from losslab.core.fast.score_plane import ScorePlane
from losslab.core.scene.objective import ObjectiveSettings

Scores = ScorePlane | UnitPlane


def as_pair(weights: Network) -> tuple[Floats, Floats]:
    """Return weights as the W and b that a `Plane` works with. A network's are all in one row."""
    if weights.is_linear:
        return weights.W, weights.b
    numbers = weights.flat()
    return numbers[None, :-1], numbers[-1:]


def from_pair(like: Network, W: Floats, b: Floats) -> Network:
    return like.from_flat(flat(W, b))


def _parts(like: Network, plane: Plane) -> list[Network]:
    return [from_pair(like, part.W, part.b) for part in (plane, plane.first, plane.second)]


def scores_over(like: Network, plane: Plane, x: Floats, y: Ints) -> Scores:
    """Return either model's scores all over the plane, for x as it reaches the first layer."""
    return UnitPlane.of(_parts(like, plane), x, y) if not like.is_linear else plane.scores(x, y)


def penalized_part(like: Network, plane: Plane) -> Plane:
    """Return the plane as the penalty sees it: its W is both layers' weights, and no bias or gain."""
    if like.is_linear:
        return plane
    start, *axes = (np.append(part.W, part.first.W)[None] for part in _parts(like, plane))
    return Plane(start, np.zeros(1), *(Direction(axis, np.zeros(1)) for axis in axes))


def model_heights(
    objective: ObjectiveSettings,
    fed: Examples,
    like: Network,
    plane: Plane,
    a: Floats,
    b: Floats,
    with_penalty: bool,
    check_cancelled: CancelCheck = lambda: None,
) -> Floats:
    """Return `heights` for either model. A network is taken at evaluation."""
    if like.is_linear:
        return heights(objective, fed, plane, a, b, with_penalty, check_cancelled)
    loss = scores_over(like, plane, fed.x, fed.y).mean_loss(objective.L, a, b, check_cancelled)
    return loss + penalized_part(like, plane).penalty(objective, a, b, check_cancelled) if with_penalty else loss
