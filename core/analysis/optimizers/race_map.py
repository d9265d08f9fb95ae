"""A map to draw the race on: the plane through the start that best holds the paths."""

from dataclasses import dataclass

import numpy as np

from losslab.core.analysis.landscape.plane import Direction, Plane, plane_through
from losslab.core.analysis.landscape.whole import as_pair, model_heights, planes_of
from losslab.core.analysis.optimizers.racers import RACERS
from losslab.core.analysis.optimizers.tracks import Race
from losslab.core.analysis.workbench.lossmap import LossMap
from losslab.core.analysis.workbench.profile import Span
from losslab.core.base.arrays import Floats
from losslab.core.scene.scene import Scene

POINTS_EACH = 10  # of each path, to fit the plane to
LABEL_POINTS = 60  # of each path, to choose a place for its name from
LABEL_GAP = 0.015  # of the view
MAP_SCORES = 60_000  # how many scores the map may look at for each of its rows, over all rows


@dataclass(frozen=True, eq=False)
class Projection:
    """The race's orthogonal projection onto a plane."""

    paths: dict[str, Floats]  # each (K, 2)
    held: float | None  # the share of the descents' squared distance from the start in the plane, if any moved

    def spans(self, race: Race) -> tuple[Span, Span]:
        """Return ranges that show the sound descents with room to spare."""
        keys = [key for key in self.paths if RACERS[key].uses_gradient] or list(self.paths)
        points = np.vstack([self.paths[key][: 3 if race[key].diverged else None] for key in keys])
        low, high = points.min(axis=0), points.max(axis=0)
        pad = 0.08 * (high - low) + 0.05 * (float((high - low).max()) or 20)
        return (low[0] - pad[0], high[0] + pad[0]), (low[1] - pad[1], high[1] + pad[1])

    def label_places(self, spans: tuple[Span, Span]) -> dict[str, Floats]:
        """Return for each path a place for its name: beside its point in view that is furthest from the others."""
        low, high = np.transpose(spans)
        few = {key: path[:: 1 + len(path) // LABEL_POINTS] for key, path in self.paths.items()}
        shares = {key: np.nan_to_num((path - low) / (high - low)).clip(-9, 9) @ [1, 1j] for key, path in few.items()}
        places = {}
        for key, own in shares.items():
            others = np.concatenate([own[:1], *(each for other, each in shares.items() if other != key)])
            in_view = ((low <= few[key]) & (few[key] <= high)).all(axis=1)
            gaps = own[:, None] - others
            best = int((np.abs(gaps).min(axis=1) * in_view).argmax())
            away = LABEL_GAP * np.exp(1j * np.angle(gaps[best, np.abs(gaps[best]).argmin()]))
            places[key] = few[key][best] + (high - low) * [away.real, away.imag]
        return places


def has_weight_axes(scene: Scene) -> bool:
    """Return whether the map is of the gaps between two classes' weights and biases, which needs one feature."""
    return scene.views.race.weight_axes and scene.model.size == 4


def plane_for(scene: Scene, race: Race) -> Plane:
    """PCA of the paths. Each descent counts alike, so that one runaway does not choose the plane."""
    if has_weight_axes(scene):
        apart, still = np.array([-0.5, 0.5]), np.zeros(2)
        axes = Direction(apart[:, None], still), Direction(still[:, None], apart)
        return Plane(np.full((2, 1), scene.W.mean()), np.full(2, scene.b.mean()), *axes)
    descents = any(RACERS[key].uses_gradient for key in race)
    start_W, start_b = as_pair(scene.model)
    points = []
    for key, track in race.items():
        if RACERS[key].uses_gradient or not descents:
            picks = np.unique(np.linspace(0, len(track.steps) - 1, POINTS_EACH).astype(int))
            W, b = track.W[picks] - start_W, track.b[picks] - start_b
            reach = float(np.hypot(np.linalg.norm(W), np.linalg.norm(b)))
            if 0 < reach < np.inf:
                points += list(zip(start_W + W / reach, start_b + b / reach, strict=True))
    return plane_through(start_W, start_b, points or [(start_W, start_b)], np.random.default_rng(scene.seed))[0]


def projection_of(race: Race, plane: Plane) -> Projection:
    axes = np.array([np.append(direction.W, direction.b) for direction in (plane.first, plane.second)]).T
    lengths = np.linalg.norm(axes, axis=0)
    axes = axes / lengths
    origin, paths, shares = np.append(plane.W, plane.b), {}, []
    for key, track in race.items():
        offsets = np.column_stack([track.W.reshape(len(track.W), -1), track.b]) - origin
        paths[key] = offsets @ axes / lengths
        moves = offsets - offsets[0]
        if RACERS[key].uses_gradient and 0 < (reach := float(np.abs(moves).max())) < np.inf:
            moves /= reach  # or the squares could overflow, or vanish
            shares.append(float(((moves @ axes) ** 2).sum() / (moves**2).sum()))
    return Projection(paths, float(np.mean(shares)) if shares else None)


def map_of(scene: Scene, plane: Plane, spans: tuple[Span, Span]) -> LossMap:
    points = planes_of(scene.model).map_points(scene.examples, MAP_SCORES)
    across, up = (np.linspace(*span, points) for span in spans)
    return LossMap(
        across,
        up,
        model_heights(scene.objective, scene.network_input, scene.model, plane, across, up, with_penalty=True).T,
    )
