"""Each example's own loss along a line."""

from typing import NamedTuple

import numpy as np

from losslab.core.analysis.landscape.loss_slice import LossSlice
from losslab.core.analysis.landscape.shape import kinks
from losslab.core.base.arrays import Floats

POINTS = 241
MOST_KINKS = 30  # more than this are too close to be marked


class Single(NamedTuple):
    a: Floats
    loss: Floats
    kinks: Floats  # (K, 2): the a and the loss of those that are known


def singles_along(loss_slice: LossSlice, b: float) -> list[Single]:
    """Return the curve of each of a slice's examples, through its kinks and as many even steps as it needs."""
    loss, span, found = loss_slice.objective.L, loss_slice.spans[0], []
    for index in range(loss_slice.count):
        scores = loss_slice.scores.take(slice(index, index + 1))
        places, _ = kinks(scores, loss, span, b)
        places = places if len(places) <= MOST_KINKS else places[:0]
        straight = len(places) and not loss_slice.with_penalty
        a = np.union1d(np.linspace(*span, 2 if straight else POINTS), places)
        losses = scores.at_points(loss, a, np.full(len(a), b))
        if loss_slice.with_penalty:
            losses += loss_slice.plane.penalty(loss_slice.objective, a, np.array([b]))[:, 0]
        found.append(Single(a, losses, np.column_stack([places, losses[np.searchsorted(a, places)]])))
    return found
