"""A round penalty and one with corners, solved over the same two weights under the same lambda."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from losslab.core.analysis.regularization.geometry import Plane
from losslab.core.analysis.regularization.strength import studied
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.analysis.workbench.profile import Span
from losslab.core.base.arrays import Floats
from losslab.core.fast.grid_sums import CancelCheck
from losslab.core.scene import edits
from losslab.core.scene.objective import ObjectiveSettings

ASPECT = 1.35  # a plot's usual width over its height
SMALLEST_SHAPE = 0.07  # of the window's height, below which it zooms in


def rivals_of(objective: ObjectiveSettings) -> tuple[ObjectiveSettings, ObjectiveSettings]:
    """Return L2 and L1, with the chosen penalty in place of the one that it resembles."""
    own = studied(objective)
    if not own.uses_lambda:
        own = replace(own, lambda_=own.lambda_ or edits.FIRST_LAMBDA)
    return (replace(own, penalty="l2"), own) if own.R.abs_share else (own, replace(own, penalty="l1"))


class Track(NamedTuple):
    strengths: Floats
    optima: Floats

    def at(self, strength: float) -> Floats | None:
        """Return the optimum, which is NaN if there is none, or None if this strength has not been solved."""
        found = self.optima[self.strengths == strength]
        return found[0] if len(found) else None

    @property
    def points(self) -> Floats:
        return self.optima[np.isfinite(self.optima).all(axis=1)]


class Solved(NamedTuple):
    tracks: tuple[Track, ...]
    free: Floats | None  # the one best pair with no penalty, if there is one


def solve(planes: tuple[Plane, ...], own: tuple[float, ...], check_cancelled: CancelCheck) -> Iterator[Solved]:
    """Solve at the strengths on show first, and in the end at every stop of the slider, so a drag only looks up."""
    free = unpenalized(planes[1], check_cancelled)
    for stops in (slice(0), slice(None, None, 10), slice(None)):
        strengths = [np.union1d(plane.strengths[stops], [each]) for plane, each in zip(planes, own, strict=True)]
        solved = zip(planes, strengths, strict=True)
        yield Solved(tuple(Track(some, plane.optima(some, check_cancelled)) for plane, some in solved), free)


def unpenalized(plane: Plane, check_cancelled: CancelCheck = lambda: None) -> Floats | None:
    """Return the lowest point of the data loss, unless it has none or a flat valley. The plane must use lambda."""
    point = plane.optima(np.zeros(1), check_cancelled)
    if not np.isfinite(point).all():
        return None
    turn = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    around = np.column_stack([np.cos(turn), np.sin(turn)]) * 0.02 / plane.sizes
    losses = plane.data_loss(np.vstack([point, point + around, 0.99 * point, 1.01 * point]))[0]
    return point[0] if (losses[1:] > losses[0] + 1e-9).all() else None


class Window(NamedTuple):
    """The part of the plane on show: its centre, and half its height."""

    x: float = 0.0
    y: float = 0.0
    half: float = 2.0
    stretch: float = 1.0  # units across for each unit up

    def spans(self, aspect: float) -> tuple[Span, Span]:
        """A plot that is narrower than usual shows more above and below, and no less across."""
        up = self.half * max(1, ASPECT / aspect)
        across = aspect * up * self.stretch
        return (self.x - across, self.x + across), (self.y - up, self.y + up)

    def for_bands(self, surface: LossMap) -> LossMap:
        """Rescale the heights, in the same order, so that bands of colour ring the bottom and few are out of sight."""
        (_, right), (_, top) = self.spans(ASPECT)
        rows, columns = np.abs(surface.up - self.y) <= top - self.y, np.abs(surface.across - self.x) <= right - self.x
        near = surface.loss[np.ix_(rows, columns)]
        if not np.ptp(near) > 1e-9 * near.max():
            return surface
        return replace(surface, loss=(np.minimum(surface.loss, near.max()) - surface.loss.min()) ** 0.6)

    def holds(self, optima: Floats, stretch: float) -> bool:
        """Return whether the penalties' shapes through these optima are in view, and large enough to see."""
        scale = np.array([stretch, 1])
        reach = float(np.hypot(*(optima / scale).T).max())
        inside = (np.abs((optima - (self.x, self.y)) / scale) < (ASPECT * self.half, self.half)).all()
        return bool(stretch == self.stretch and inside and not 0 < reach < 2 * SMALLEST_SHAPE * self.half)


def window_round(optima: Floats, solved: Solved, plane: Plane) -> Window:
    """Frame the penalties' shapes, and the unpenalized optimum too if that leaves them large enough."""
    scale = np.array([plane.stretch, 1])
    longest = max(float(np.hypot(*(track.points / scale).T).max(initial=0)) for track in solved.tracks)
    reach = float(np.abs(optima / scale).sum(axis=1).max()) or min(longest or np.inf, 1 / plane.size) / 2
    corners = np.array([[-reach, -reach], [reach, reach]])
    if solved.free is not None and np.hypot(*solved.free / scale) < 5 * reach:
        corners = np.vstack([corners, solved.free / scale])
    x, y = scale * (corners.min(axis=0) + corners.max(axis=0)) / 2
    return Window(float(x), float(y), float((np.ptp(corners, axis=0) * (0.6 / ASPECT, 0.8)).max()), plane.stretch)
