"""Which plane to cut through the scene's weights, and how much of it to show."""

from dataclasses import dataclass, field

import numpy as np

from losslab.core.arrays import Floats
from losslab.core.landscape.plane import Direction, Plane, flat, perpendicular_pair, plane_through
from losslab.core.landscape.scores import ScorePlane
from losslab.core.numerals import rounded
from losslab.core.profile import Span
from losslab.core.scene import BIAS, Scene, Weight

MOST_PATH = 200  # steps of a run that are drawn, and that its plane is fitted to


@dataclass(frozen=True, eq=False)
class Cut:
    """A plane through a scene's weights, with perpendicular directions of length 1."""

    plane: Plane
    kind: str  # as was asked for, or "random" if there is no run or no gradient to follow
    path: Floats = field(default_factory=lambda: np.empty((0, 2)))  # the places of the last run's steps
    share: float = 1.0  # how much of that path lies in the plane


def cut_through(scene: Scene) -> Cut:
    kind, shape, size = scene.landscape.directions, scene.W.shape, scene.W.size + len(scene.b)
    rng = np.random.default_rng([scene.seed, scene.landscape.draw])
    kept = np.linspace(0, len(scene.trail) - 1, min(len(scene.trail), MOST_PATH)).round().astype(int)
    steps = [(scene.trail[index].W, scene.trail[index].b) for index in kept]
    if kind == "run" and steps:
        plane, share = plane_through(scene.W, scene.b, steps, rng)
        return Cut(plane, kind, np.array([plane.place_of(*step) for step in steps]), share)
    if kind == "weights":
        pair = [_along(scene, weight) for weight in (scene.view.weight, scene.view.second_weight)]
    elif kind == "gradient" and (gradient := flat(scene.result.dW, scene.result.db)).any():
        pair = perpendicular_pair([-gradient], size, rng)
    else:  # as in the course's notes, the biases stay put
        kind, pair = (
            "random",
            [flat(each, np.zeros_like(scene.b)) for each in perpendicular_pair([], scene.W.size, rng)],
        )
    return Cut(Plane(scene.W, scene.b, *(Direction.of(each, shape) for each in pair)), kind)


def _along(scene: Scene, weight: Weight) -> Floats:
    W, b = np.zeros_like(scene.W), np.zeros_like(scene.b)
    if weight.column == BIAS:
        b[weight.row] = 1
    else:
        W[weight] = 1
    return flat(W, b)


def place_on(plane: Plane, scene: Scene) -> tuple[float, float] | None:
    """Return where the scene's weights are on the plane, or None if they have left it."""
    if scene.W is plane.W and scene.b is plane.b:
        return 0.0, 0.0
    place = plane.place_of(scene.W, scene.b)
    now = flat(scene.W, scene.b)
    size = max(np.abs(now).max(), np.abs(plane.W).max())
    return place if np.abs(flat(*plane.at(*place)) - now).max() <= 1e-12 * size else None


def fitting_spans(cut: Cut, scores: ScorePlane, margin: float) -> tuple[Span, Span]:
    """Return ranges of a and b that hold the run, or else that are wide enough for most hinges to switch."""
    if (longest := float(np.abs(cut.path).max(initial=0))) > 0:
        lows, highs = np.minimum(cut.path.min(axis=0), 0), np.maximum(cut.path.max(axis=0), 0)
        pads = np.maximum(0.4 * longest, 0.5 * (longest - (highs - lows)))
        across, up = ((rounded(low, 2), rounded(high, 2)) for low, high in zip(lows - pads, highs + pads, strict=True))
        return across, up
    lead = max(8 * max(1.0, margin), 3 * _spread(scores.start))
    reaches = (lead / speed if (speed := _spread(part)) else 1.0 for part in (scores.first, scores.second))
    across, up = ((-reach, reach) for reach in (rounded(min(max(each, 1e-150), 1e150), 1) for each in reaches))
    return across, up


def _spread(scores: Floats) -> float:
    """Return the usual distance from an example's lowest score to its highest."""
    return float(np.ptp(scores, axis=1).mean())
