"""What can be checked of a slice's shape: its kinks, whether it is a bowl, and whether it is convex."""

from typing import NamedTuple

import numpy as np

from losslab.core.analysis.landscape.loss_slice import Place
from losslab.core.analysis.landscape.whole import Scores
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.analysis.workbench.profile import Span
from losslab.core.base.arrays import Floats
from losslab.core.fast.score_plane import ScorePlane
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Loss

MOST_CREASES = 40
LEAST_GAP = 0.02  # less would not show in two decimals


class Chord(NamedTuple):
    """Two points with the surface above the straight line between them, which no convex function allows."""

    places: tuple[Place, Place, Place]  # one end, the middle and the other end
    losses: tuple[float, float, float]


def _hinges(scores: Scores, loss: Loss) -> Floats:
    """Return what is inside each max(0, ...), as its value at (0, 0) and its rates along a and b: (3, hinges)."""
    if not (isinstance(scores, ScorePlane) and isinstance(loss, Hinge) and loss.combine == "sum" and loss.power == 1):
        return np.zeros((3, 0))
    y, counted = scores.y, loss.counted(scores.y, scores.start.shape[1])
    return np.array([loss.terms(scores.start, y), loss.gaps(scores.first, y), loss.gaps(scores.second, y)])[:, counted]


def kinks(scores: Scores, loss: Loss, span: Span, b: float) -> tuple[Floats, Floats]:
    """Return where along a the examples' summed hinges switch, and how much the slope jumps at each place.

    For any other loss, and for a network, none are known.
    """
    start, along_a, along_b = _hinges(scores, loss)
    moving = along_a != 0
    places = -(start + b * along_b)[moving] / along_a[moving]
    inside = (span[0] < places) & (places < span[1])
    if loss.class_weights and len(start):
        along_a = along_a * np.repeat(loss.weights(scores.y), len(start) // len(scores))
    return places[inside], np.abs(along_a[moving][inside])


def creases(scores: Scores, loss: Loss, spans: tuple[Span, Span]) -> list[Floats]:
    """Return the two ends (2, 2) of each line along which a hinge switches, unless there are too many to tell apart."""
    hinges, found = _hinges(scores.head(MOST_CREASES + 1), loss).T, []
    (left, right), (bottom, top) = spans
    corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])
    for start, *rates in hinges if len(hinges) <= MOST_CREASES else ():
        terms = start + corners @ rates
        if np.isfinite(terms).all() and len(sides := np.flatnonzero(np.diff(terms > 0))) == 2:
            shares = terms[sides] / (terms[sides] - terms[sides + 1])
            found.append(corners[sides] + shares[:, None] * (corners[sides + 1] - corners[sides]))
    return found


def looks_smooth(places: Floats, jumps: Floats, span: Span) -> bool:
    """Return whether no hundredth of the range holds as much as a tenth of all the bending."""
    bends = np.bincount((100 * (places - span[0]) / (span[1] - span[0])).astype(int), jumps, 1)
    return bool(bends.max() < 0.1 * bends.sum())


def is_bowl(surface: LossMap) -> bool:
    """Return whether the whole edge is above the lowest point, by a tenth of the map's range or more."""
    loss = surface.loss
    rim = min(loss[[0, -1]].min(), loss[:, [0, -1]].min())
    return bool(np.isfinite(loss).all() and rim - loss.min() > 0.1 * np.ptp(loss) > 1e-9 * loss.max())


def chord_under(surface: LossMap) -> Chord | None:
    """Search pairs of a map's own points for the highest ridge between two, or else for any bulge."""
    loss = surface.loss
    stride = 2 * max(1, (len(loss) - 1) // 24)  # even, so that the middle is a point of the map too
    ends = np.arange(loss.size).reshape(loss.shape)[::stride, ::stride].ravel()
    one, other, middle = loss.take(ends)[:, None], loss.take(ends), loss.take((ends[:, None] + ends) // 2)
    for line in (np.maximum(one, other), (one + other) / 2):
        gaps = np.nan_to_num(middle - line, nan=0, posinf=0)
        best = np.unravel_index(gaps.argmax(), gaps.shape)
        if gaps[best] > max(LEAST_GAP, 0.01 * middle[best]):
            start, end = ends[list(best)]
            rows, columns = np.unravel_index([start, (start + end) // 2, end], loss.shape)
            places = zip(surface.across[columns].tolist(), surface.up[rows].tolist(), strict=True)
            return Chord(tuple(places), tuple(loss[rows, columns].tolist()))  # type: ignore[arg-type]
    return None
