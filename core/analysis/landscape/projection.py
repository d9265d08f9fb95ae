"""A surface in three dimensions, projected for drawing."""

import math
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

    @property
    def heading(self) -> tuple[float, float]:
        return math.cos(math.radians(self.turn)), math.sin(math.radians(self.turn))

    @property
    def half_width(self) -> float:
        """How far right of the middle the floor reaches."""
        return sum(map(abs, self.heading))

    def _turned(self, x: Any, y: Any) -> tuple[Any, Any]:
        cos, sin = self.heading
        return x * cos + y * sin, y * cos - x * sin

    def distance(self, x: Any, y: Any) -> Any:
        """Return how far beyond the middle of the floor a point of it is."""
        return self._turned(x, y)[1]

    def project(self, x: Any, y: Any, z: Any) -> tuple[Any, Any]:
        """Return how far right of and above the middle of the box a point appears. z runs from 0 to 1."""
        right, away = self._turned(x, y)
        return right, self.rise(away, z)

    def rise(self, away: Any, z: Any) -> Any:
        tilt = math.radians(self.tilt)
        return away * math.sin(tilt) + (z - 0.5) * (HEIGHT * math.cos(tilt))

    def light(self, z: Floats) -> Floats:
        """Return how brightly each point of a table of heights (Y, X) is lit, from 0 to 1, by Lambert's law."""
        slope_y, slope_x = np.gradient(HEIGHT * z, 2 / (z.shape[0] - 1), 2 / (z.shape[1] - 1))
        right, away = self._turned(-slope_x, -slope_y)
        facing = right * _LIGHT[0] + away * _LIGHT[1] + _LIGHT[2]
        return np.asarray((facing / np.sqrt(1 + right**2 + away**2)).clip(0, 1))

    @property
    def reach(self) -> tuple[float, float]:
        """How far right and up the box can appear, however it is turned."""
        tilt = np.radians(self.tilt)
        return 2**0.5, float(2**0.5 * np.sin(tilt) + HEIGHT / 2 * np.cos(tilt))

    def facets(self, z: Floats) -> Facets:
        """Cut up a table of heights (Y, X) that covers the floor."""
        grids = (*np.meshgrid(np.linspace(-1, 1, z.shape[1]), np.linspace(-1, 1, z.shape[0])), z, self.light(z))
        x, y, z, light = (
            np.stack([g[:-1, :-1], g[:-1, 1:], g[1:, 1:], g[1:, :-1]], axis=2).reshape(-1, 4) for g in grids
        )
        order = np.argsort(-self.distance(x, y).sum(axis=1))
        return Facets(*self.project(x[order], y[order], z[order]), z.mean(axis=1)[order], light.mean(axis=1)[order])
