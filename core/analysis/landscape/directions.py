"""Which plane to cut through the scene's weights, and how much of it to show."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from losslab.core.analysis.landscape.plane import Direction, Plane, flat, perpendicular_pair, plane_through
from losslab.core.analysis.landscape.whole import Scores, as_pair, from_pair, penalized_part, planes_of
from losslab.core.analysis.steepest import NoDescent, position_in_flat, steepest_descent
from losslab.core.analysis.workbench.profile import Span
from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import rounded
from losslab.core.fast.network import Network
from losslab.core.fast.network_plane import UnitPlane
from losslab.core.scene.scene import Scene, Weight

MOST_PATH = 200  # steps of a run that are drawn, and that its plane is fitted to


@dataclass(frozen=True, eq=False)
class Cut:
    """A plane through all of a scene's weights, with perpendicular directions of length 1."""

    plane: Plane
    like: Network  # the weights at (0, 0)
    kind: str  # as was asked for, or "random" if there is no run or no gradient to follow
    path: Floats = field(default_factory=lambda: np.empty((0, 2)))  # the places of the last run's steps
    share: float = 1.0  # how much of that path lies in the plane
    no_descent: NoDescent | None = None  # why the way downhill was not followed

    def weights_at(self, a: float, b: float) -> Network:
        return from_pair(self.like, *self.plane.at(a, b))

    @cached_property
    def penalized(self) -> Plane:
        return penalized_part(self.like, self.plane)


def cut_through(scene: Scene) -> Cut:
    kind, weights = scene.views.landscape.directions, scene.model
    rng = np.random.default_rng([scene.seed, scene.views.landscape.draw])
    if kind == "run" and scene.run.trail:
        return _holding_run(scene, rng)
    descent = steepest_descent(scene, scene.views.landscape.with_penalty) if kind == "gradient" else None
    if kind == "weights":
        pair = [_along(scene, weight) for weight in (scene.view.weight, scene.view.second_weight)]
    elif isinstance(descent, np.ndarray):
        pair = perpendicular_pair([descent], weights.size, rng)
    else:
        kind, pair = "random", planes_of(scene.model).random_pair(rng)
    W, b = as_pair(weights)
    plane = Plane(W, b, *(Direction.of(each, W.shape) for each in pair))
    return Cut(plane, weights, kind, no_descent=descent if isinstance(descent, NoDescent) else None)


def _holding_run(scene: Scene, rng: np.random.Generator) -> Cut:
    kept = np.linspace(0, len(scene.run.trail) - 1, min(len(scene.run.trail), MOST_PATH)).round().astype(int)
    weights, steps = scene.model, [as_pair(scene.run.trail[index].model) for index in kept]
    plane, share = plane_through(*as_pair(weights), steps, rng)
    origin, axes = weights.flat(), np.array([flat(each.W, each.b) for each in (plane.first, plane.second)])
    return Cut(plane, weights, "run", np.array([axes @ (flat(*step) - origin) for step in steps]), share)


def _along(scene: Scene, weight: Weight) -> Floats:
    direction = np.zeros(scene.model.size)
    direction[position_in_flat(scene, weight)] = 1
    return direction


def place_on(plane: Plane, scene: Scene) -> tuple[float, float] | None:
    """Return where the scene's weights are on the plane, or None if they have left it."""
    W, b = as_pair(scene.model)
    if W is plane.W and b is plane.b:
        return 0.0, 0.0
    place, now = plane.place_of(W, b), flat(W, b)
    size = max(np.abs(now).max(), np.abs(plane.W).max())
    return place if np.abs(flat(*plane.at(*place)) - now).max() <= 1e-12 * size else None


def fitting_spans(cut: Cut, scores: Scores, margin: float) -> tuple[Span, Span]:
    """Return ranges of a and b that hold the run, or else that are wide enough for most hinges to switch."""
    if (longest := float(np.abs(cut.path).max(initial=0))) > 0:
        lows, highs = np.minimum(cut.path.min(axis=0), 0), np.maximum(cut.path.max(axis=0), 0)
        pads = np.maximum(0.4 * longest, 0.5 * (longest - (highs - lows)))
        across, up = ((rounded(low, 2), rounded(high, 2)) for low, high in zip(lows - pads, highs + pads, strict=True))
        return across, up
    start, *rates = (
        scores.last_layer() if isinstance(scores, UnitPlane) else (scores.start, scores.first, scores.second)
    )
    lead = max(8 * max(1.0, margin), 3 * _spread(start))
    reaches = [lead / speed if (speed := _spread(part)) else 1.0 for part in rates]
    if isinstance(scores, UnitPlane):  # most ReLUs should switch too, unless that would hide the way downhill
        size, *speeds = (float(np.abs(part).mean()) for part in scores.inputs[:3])
        for axis, speed in enumerate(speeds):
            if size and speed:
                pick = min if (cut.kind, axis) == ("gradient", 0) else max
                reaches[axis] = pick(reaches[axis], 3 * size / speed)
    across, up = ((-reach, reach) for reach in (rounded(min(max(each, 1e-150), 1e150), 1) for each in reaches))
    return across, up


def _spread(scores: Floats) -> float:
    """Return the usual distance from an example's lowest score to its highest."""
    return float(np.ptp(scores, axis=1).mean())
