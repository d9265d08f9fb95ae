"""Which point of a surface each pixel shows, by the floating horizon method.

The camera never rolls, so a column of pixels is an upright cut through the surface. Going along that cut away from the
viewer, a point is seen only if it appears above all those before it, or below them all.
"""

from typing import NamedTuple

import numpy as np

from losslab.core.analysis.landscape.projection import Camera
from losslab.core.base.arrays import Floats, Ints


class Cuts(NamedTuple):
    """Points of a surface, (columns, depth), from the nearest to the furthest in each column."""

    x: Floats  # on the floor, from -1 to 1
    y: Floats
    up: Floats  # how high each appears


def height_at(z: Floats, x: Floats, y: Floats) -> Floats:
    """Interpolate bilinearly in a table of heights (Y, X) that covers the floor."""
    rows, columns = z.shape
    across, up = (x + 1) * ((columns - 1) / 2), (y + 1) * ((rows - 1) / 2)
    left, below = np.floor(across).clip(0, columns - 2), np.floor(up).clip(0, rows - 2)
    corner, share = (below * columns + left).astype(np.intp), across - left
    table = z.astype(x.dtype).ravel()
    steps = np.diff(table)
    low, high = (table[start:].take(corner) + share * steps[start:].take(corner) for start in (0, columns))
    return np.asarray(low + (up - below) * (high - low))


def cut_up(camera: Camera, z: Floats, rights: Floats, depth: int) -> Cuts:
    """Cut a surface at each distance right of the middle, with `depth` points from one edge to the other."""
    cos, sin = (each or 1e-12 for each in camera.heading)
    crossings = np.sort([[(rights * cos + side) / sin, (side - rights * sin) / cos] for side in (-1, 1)], axis=0)
    near, far = crossings[0].max(axis=0)[:, None], crossings[1].min(axis=0)[:, None]
    near, far, right = (each.clip(-2, 2).astype(np.float32) for each in (near, far, rights[:, None]))
    away = near + (far - near) * np.linspace(0, 1, depth, dtype=np.float32)
    x, y = (right * cos - away * sin).clip(-1, 1), (right * sin + away * cos).clip(-1, 1)
    return Cuts(x, y, camera.rise(away, height_at(z, x, y)))


def seen(rows: Floats, count: int) -> tuple[Ints, Ints]:
    """Given the row of pixels that each point lands in, counted upwards, return what each of `count` rows shows.

    That is a depth (columns, count), and for each column the row of its nearest point. Below that is the underside.
    """
    columns, depth = rows.shape
    cells = rows.clip(0, count - 1).astype(np.intp) + count * np.arange(columns)[:, None]
    highest, lowest = np.maximum.accumulate(cells, axis=1), np.minimum.accumulate(cells, axis=1)
    # The point seen is the first to reach a row, so its depth is the number of points whose horizon falls short.
    changes = np.bincount(highest.ravel() + 1, minlength=columns * count + 1)
    changes -= np.bincount(lowest.ravel(), minlength=columns * count + 1)
    depths = depth + changes[:-1].cumsum().reshape(columns, count)
    return depths.clip(0, depth - 1), cells[:, 0] % count


def point_under(camera: Camera, z: Floats, right: float, up: float, near: tuple[float, float]) -> tuple[float, float]:
    """Return the point of a surface that appears at a place, or closest to it. Of several, take the one most `near`."""
    widest = 0.999 * camera.half_width
    x, y, ups = (each[0] for each in cut_up(camera, z, np.clip([right], -widest, widest), 600))
    best = np.argmin(np.abs(ups - up) + 0.05 * np.hypot(x - near[0], y - near[1]))
    return float(x[best]), float(y[best])
