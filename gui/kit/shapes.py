"""A shape for each class, so that colour never stands alone."""

import math
from functools import cache

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPolygonF

Corners = list[tuple[float, float]]


def _star(points: int, radii: tuple[float, ...], turn: float = 0.0) -> Corners:
    """Return corners round a circle, starting at the top, whose distances cycle through `radii`."""
    angles = [2 * math.pi * (index / points + turn) for index in range(points)]
    return [
        (radii[index % len(radii)] * math.sin(angle), -radii[index % len(radii)] * math.cos(angle))
        for index, angle in enumerate(angles)
    ]


_SHAPES: list[Corners] = [
    _star(24, (1.0,)),  # circle
    _star(4, (1.25,), 1 / 8),  # square
    [(0, -1.1), (1.15, 0.9), (-1.15, 0.9)],  # triangle
    _star(4, (1.2,)),  # diamond
    [(0, 1.1), (1.15, -0.9), (-1.15, -0.9)],  # triangle, point down
    _star(10, (1.35, 0.6)),  # star
    _star(12, (1.15, 1.15, 0.55), -1 / 24),  # plus
    _star(12, (1.25, 1.25, 0.55), 1 / 12),  # cross
    [(1.1, 0), (-0.9, 1.15), (-0.9, -1.15)],  # triangle, point right
    [(-1, -1), (1, -1), (0.2, 0), (1, 1), (-1, 1), (-0.2, 0)],  # hourglass
]


@cache
def shape_of(klass: int, radius: float) -> QPolygonF:
    """Return a class's shape about the origin. Past ten classes, shapes and colours pair up anew."""
    corners = _SHAPES[(klass + klass // len(_SHAPES)) % len(_SHAPES)]
    return QPolygonF([QPointF(x * radius, y * radius) for x, y in corners])
