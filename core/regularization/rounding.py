"""A kinked loss made smooth enough for gradient steps, without moving its optimum.

A hinge is max(0, t) = the largest p t for a pull p between 0 and 1. Charging for moving p away from an anchor rounds
off the kink. Each time the anchors move to the latest pulls, the rounded optimum comes nearer to the true one.
This is the method of multipliers.
"""

import numpy as np

from losslab.core.arrays import Floats, Ints
from losslab.core.losses import Hinge, Loss

WIDTH = 0.3  # of a rounded kink, in margins


def rounded_loss(loss: Loss, scores: Floats, y: Ints, anchors: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the losses (N,), their derivatives by score (N, C), and the pulls. A smooth loss is left as it is."""
    if not isinstance(loss, Hinge) or loss.power == 2:
        return *loss.with_gradient(scores, y), anchors
    classes, width = scores.shape[1], WIDTH * (loss.margin or 1)
    terms = loss.gaps(scores, y) + loss.margin
    wanted = np.maximum(anchors + terms / width, 0) * loss.counted(y, classes)
    pulls = _sharing_one(wanted) if loss.combine == "largest" else np.minimum(wanted, 1)
    losses = (pulls * terms - width / 2 * (pulls - anchors) ** 2).sum(axis=1)
    share = loss.share(classes)
    return share * losses, share * loss.through_gaps(pulls.copy(order="K"), y), pulls


def _sharing_one(wanted: Floats) -> Floats:
    """Lower each example's pulls equally, but not below zero, until they add up to at most 1."""
    running = np.cumsum(np.sort(wanted, axis=1)[:, ::-1], axis=1)
    excess = ((running - 1) / np.arange(1, wanted.shape[1] + 1)).max(axis=1, keepdims=True)
    return np.asarray(np.maximum(wanted - np.maximum(excess, 0), 0))
