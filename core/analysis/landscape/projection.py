"""A surface in three dimensions, projected for drawing."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats

HEIGHT = 1.5  # of the box that a surface stands in, whose floor runs from -1 to 1 both ways
_LIGHT = np.array([-0.45, -0.35, 0.82])  # from above the viewer's left shoulder


class Facets(NamedTuple):
    """Four-sided pieces of a surface, from the furthest to the nearest, so that each hides those before it."""

    right: Floats  # (F, 4)
    up: Floats  # (F, 4)
    height: Floats  # (F,) from 0 to 1
    light: Floats  # (F,) from 0 to 1


@dataclass(frozen=True)
class Camera:
    turn: float  # degrees round the upright axis
    tilt: float  # degrees above the horizon

    def _turned(self, x: Any, y: Any) -> tuple[Any, Any]:
        cos, sin = np.cos(np.radians(self.turn)), np.sin(np.radians(self.turn))
        return x * cos + y * sin, y * cos - x * sin

    def distance(self, x: Any, y: Any) -> Any:
        """Return how far beyond the middle of the floor a point of it is."""
        return self._turned(x, y)[1]

    def project(self, x: Any, y: Any, z: Any) -> tuple[Any, Any]:
        """Return how far right of and above the middle of the box a point appears. z runs from 0 to 1."""
        right, away = self._turned(x, y)
        tilt = np.radians(self.tilt)
        return right, away * np.sin(tilt) + (z - 0.5) * HEIGHT * np.cos(tilt)

    @property
    def reach(self) -> tuple[float, float]:
        """How far right and up the box can appear, however it is turned."""
        tilt = np.radians(self.tilt)
        return 2**0.5, float(2**0.5 * np.sin(tilt) + HEIGHT / 2 * np.cos(tilt))

    def facets(self, z: Floats) -> Facets:
        """Cut up a table of heights (Y, X) that covers the floor."""
        grids = (*np.meshgrid(np.linspace(-1, 1, z.shape[1]), np.linspace(-1, 1, z.shape[0])), z)
        x, y, z = (np.stack([g[:-1, :-1], g[:-1, 1:], g[1:, 1:], g[1:, :-1]], axis=2).reshape(-1, 4) for g in grids)
        slope_x = HEIGHT * (z @ [-1, 1, 1, -1]) / (x @ [-1, 1, 1, -1])
        slope_y = HEIGHT * (z @ [-1, -1, 1, 1]) / (y @ [-1, -1, 1, 1])
        normals = np.column_stack([*self._turned(-slope_x, -slope_y), np.ones(len(z))])
        light = (normals @ _LIGHT / np.linalg.norm(normals, axis=1)).clip(0, 1)
        order = np.argsort(-self.distance(x, y).sum(axis=1))
        return Facets(*self.project(x[order], y[order], z[order]), z.mean(axis=1)[order], light[order])
