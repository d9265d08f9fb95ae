"""A surface: a loss of two parameters that needs no examples. A new built-in one is an entry in the table here."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from losslab.core.base import check
from losslab.core.base.formula import Formula, parse
from losslab.core.base.messages import Message
from losslab.core.scene.optimizer_settings import OptimizerSettings
from losslab.core.scene.views.paths import PathsView

Point = tuple[float, float]
Spans = tuple[Point, Point]  # the ranges across and up

ERRORS = {"squared": Message("Squared"), "absolute": Message("Absolute"), "huber": Message("Huber")}
FURTHEST = 1e100  # of a start
MOST_POINTS = 40
MOST_STEPS = 1_000_000


@dataclass(frozen=True)
class SurfaceKind:
    """A surface, and the settings on which its point is plain."""

    title: Message
    start: Point
    optimizer: OptimizerSettings
    view: PathsView
    spans: Spans | None = None  # of its map
    formula: str = ""  # in x and y, with a blank for the narrowness if it has one
    gradient: Callable[[float, float, float], Point] | None = None  # a quick form, of x, y and the narrowness
    lowest_at: tuple[Point, ...] = ()
    settings: tuple[str, ...] = field(default=(), kw_only=True)  # the fields of `Surface` that it uses


def _plateau_gradient(x: float, y: float, _: float) -> Point:
    depth = math.exp(-x * x / 2 - y * y)
    return x * depth, 2 * y * depth


SURFACES = {
    "ravine": SurfaceKind(
        Message("Ravine"),
        (-9.0, 1.6),
        OptimizerSettings("momentum", 0.075, iterations=60, momentum=0.6),
        PathsView(("sgd", "momentum"), adaptive_step_size=0.5, step=3),
        ((-10, 2.2), (-2.7, 2.7)),
        "0.5*(x^2 + {narrowness:.12g}*y^2)",
        lambda x, y, narrowness: (x, narrowness * y),
        ((0, 0),),
        settings=("narrowness",),
    ),
    "saddle": SurfaceKind(
        Message("Saddle"),
        (0.002, 1.2),
        OptimizerSettings("sgd", 0.1, iterations=100, momentum=0.7),
        PathsView(("sgd", "adam", "newton"), adaptive_step_size=0.05, picked="newton"),
        ((-1.9, 1.9), (-0.6, 1.4)),
        "(x^2 - 1)^2/4 + y^2",
        lambda x, y, _: (x * (x * x - 1), 2 * y),
        ((-1, 0), (1, 0)),
    ),
    "plateau": SurfaceKind(
        Message("Plateau"),
        (-3.4, 1.1),
        OptimizerSettings("adam", 0.2, iterations=100, beta1=0.7),
        PathsView(("sgd", "adam"), plain_step_size=0.2, step=3),
        ((-4.4, 2.4), (-1.6, 1.6)),
        "1 - exp(-x^2/2 - y^2)",
        _plateau_gradient,
        ((0, 0),),
    ),
    "two-minima": SurfaceKind(
        Message("Two minima"),
        (-2.9, 1.2),
        OptimizerSettings("momentum", 0.02, iterations=200, momentum=0.9),
        PathsView(("sgd", "momentum"), adaptive_step_size=0.2, step=6),
        ((-3.1, 1.0), (-1.3, 1.5)),
        "x^2*((x + 2)^2 + 0.2)/2 + y^2",
        lambda x, y, _: (x * ((x + 2) * (2 * x + 2) + 0.2), 2 * y),
        ((0, 0),),
    ),
    "rosenbrock": SurfaceKind(
        Message("Rosenbrock's valley"),
        (-1.2, 2.0),
        OptimizerSettings("momentum", 0.001, iterations=500, momentum=0.95),
        PathsView(("sgd", "momentum"), adaptive_step_size=0.1, step=3),
        ((-1.8, 1.8), (-0.6, 2.4)),
        "(1 - x)^2 + 100*(y - x^2)^2",
        lambda x, y, _: (2 * (x - 1) - 400 * x * (y - x * x), 200 * (y - x * x)),
        ((1, 1),),
    ),
    "line": SurfaceKind(
        Message("Fitting a line"),
        (-3.0, 0.5),
        OptimizerSettings("sgd", 0.3, iterations=60, momentum=0.5),
        PathsView(("sgd",), adaptive_step_size=0.3),
        ((-4, 5), (-0.8, 3.4)),
        settings=("points", "error", "standardize"),
    ),
    "formula": SurfaceKind(
        Message("Your own formula"),
        (-4.5, 1.8),
        OptimizerSettings("momentum", 0.1, iterations=100, momentum=0.9),
        PathsView(("sgd", "momentum"), adaptive_step_size=0.3, step=3),
        settings=("formula",),
    ),
}


@dataclass(frozen=True)
class Surface:
    """Settings that its kind does not use are kept."""

    name: str
    start: Point
    formula: str = "x^2/8 + y^2 - 0.4*cos(2*x)"
    narrowness: float = 25.0  # the steep curvature over the shallow one
    points: tuple[Point, ...] = ((0.2, 1.4), (0.8, 1.3), (1.4, 2.4), (2.0, 2.3), (2.6, 3.3), (3.2, 3.1), (3.8, 4.2))
    error: str = "squared"
    standardize: bool = False

    def __post_init__(self) -> None:
        check.choose(self, "name", SURFACES)
        check.choose(self, "error", ERRORS)
        check.flag("standardize", self.standardize)
        check.number("narrowness", self.narrowness, 0.001, 1_000_000)
        parse(check.spelt("formula", self.formula), ("x", "y"))
        points = check.items("points", self.points)
        check.number("len(points)", len(points), 2, MOST_POINTS)
        object.__setattr__(self, "start", _point("start", self.start, FURTHEST))
        object.__setattr__(self, "points", tuple(_point(f"points[{i}]", each, 1e6) for i, each in enumerate(points)))

    @property
    def kind(self) -> SurfaceKind:
        return SURFACES[self.name]

    @property
    def parsed(self) -> Formula | None:
        """Its formula, unless it is fitted to points."""
        if "points" in self.kind.settings:
            return None
        return parse(self.kind.formula.format(narrowness=self.narrowness) or self.formula, ("x", "y"))

    @cached_property
    def shape(self) -> "Surface":
        """All that the loss depends on."""
        return replace(self, start=(0.0, 0.0))


def _point(key: str, value: Any, most: float) -> Point:
    x, y = (check.number(f"{key}[{i}]", each, -most, most) for i, each in enumerate(check.items(key, value, 2)))
    return x, y
