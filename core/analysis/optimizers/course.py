"""A map to draw the race on: the plane through the start that best holds the paths."""

from dataclasses import dataclass

import numpy as np

from losslab.core.analysis.landscape.plane import Plane, plane_through
from losslab.core.analysis.landscape.whole import as_pair, model_heights, planes_of
from losslab.core.analysis.optimizers.racers import RACERS
from losslab.core.analysis.optimizers.tracks import Race
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.analysis.workbench.profile import Span
from losslab.core.base.arrays import Floats
from losslab.core.scene.scene import Scene

POINTS_EACH = 10  # of each path, to fit the plane to
MAP_SCORES = 60_000  # how many scores the map may look at for each of its rows, over all rows


@dataclass(frozen=True, eq=False)
class Shadow:
    """The race's orthogonal projection onto a plane."""

    paths: dict[str, Floats]  # each (K, 2)
    held: float | None  # the share of the descents' squared distance from the start in the plane, if any moved

    def spans(self, race: Race) -> tuple[Span, Span]:
        """Return ranges that show the sound descents with room to spare."""
        shown = [
            path[:3] if race[key].diverged else path for key, path in self.paths.items() if RACERS[key].uses_gradient
        ]
        points = np.vstack(shown)
        low, high = points.min(axis=0), points.max(axis=0)
        pad = 0.15 * (high - low) + 0.12 * (float((high - low).max()) or 8)
        return (low[0] - pad[0], high[0] + pad[0]), (low[1] - pad[1], high[1] + pad[1])


def plane_for(scene: Scene, race: Race) -> Plane:
    """PCA of the paths. Each descent counts alike, so that one runaway does not choose the plane."""
    start_W, start_b = as_pair(scene.model)
    points = []
    for key, track in race.items():
        if RACERS[key].uses_gradient:
            picks = np.unique(np.linspace(0, len(track.steps) - 1, POINTS_EACH).astype(int))
            W, b = track.W[picks] - start_W, track.b[picks] - start_b
            reach = float(np.hypot(np.linalg.norm(W), np.linalg.norm(b)))
            if 0 < reach < np.inf:
                points += list(zip(start_W + W / reach, start_b + b / reach, strict=True))
    return plane_through(start_W, start_b, points or [(start_W, start_b)], np.random.default_rng(scene.seed))[0]


def shadow_of(race: Race, plane: Plane) -> Shadow:
    axes = np.array([np.append(direction.W, direction.b) for direction in (plane.first, plane.second)]).T
    origin, paths, shares = np.append(plane.W, plane.b), {}, []
    for key, track in race.items():
        offsets = np.column_stack([track.W.reshape(len(track.W), -1), track.b]) - origin
        paths[key] = offsets @ axes
        moves = offsets - offsets[0]
        if RACERS[key].uses_gradient and 0 < (reach := float(np.abs(moves).max())) < np.inf:
            moves /= reach  # or the squares could overflow, or vanish
            shares.append(float(((moves @ axes) ** 2).sum() / (moves**2).sum()))
    return Shadow(paths, float(np.mean(shares)) if shares else None)


def map_of(scene: Scene, plane: Plane, spans: tuple[Span, Span]) -> LossMap:
    points = planes_of(scene.model).map_points(scene.examples, MAP_SCORES)
    across, up = (np.linspace(*span, points) for span in spans)
    return LossMap(
        across,
        up,
        model_heights(scene.objective, scene.network_input, scene.model, plane, across, up, with_penalty=True).T,
    )
