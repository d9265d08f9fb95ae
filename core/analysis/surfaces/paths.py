"""The way down a surface by each method. The rules run on Python floats, which for two numbers beats NumPy."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Literal

import numpy as np

from losslab.core.analysis.surfaces.functions import FormulaFunction, Function, TwoWeights
from losslab.core.analysis.surfaces.line import LineFit
from losslab.core.base.arrays import Floats
from losslab.core.ml.optimizers import State, newton_direction
from losslab.core.scene.optimizer_settings import OptimizerSettings
from losslab.core.scene.scene import Scene
from losslab.core.scene.surface import Point, Surface
from losslab.core.scene.surface_edits import methods_of, settings_of, start_of, steps_of

MOST_DRAWN = 5_000  # steps
BLOCK = 50  # steps between checkpoints
NO_STATES: tuple[State, State] = (), ()
HUGE = 1e100  # a path that gets so far before its numbers give out has overflowed


@dataclass(frozen=True, eq=False)
class Path:
    """The loss is defined at every point, so there are none if it is undefined at the start."""

    settings: OptimizerSettings
    points: Floats  # (1 + steps, 2)
    losses: Floats
    checkpoints: list[tuple[State, State]]  # the rule's states for x and y, at the start of each block of steps
    noise: Floats  # what was added to each step's gradient
    cut_short: Literal["", "overflow", "undefined"]

    @property
    def steps(self) -> int:
        return max(len(self.points) - 1, 0)

    @property
    def diverged(self) -> bool:
        """Whether it overflowed, or ends at over a thousand times its first loss."""
        return self.cut_short == "overflow" or bool(self.steps and self.losses[-1] / 1000 > max(abs(self.losses[0]), 1))


@dataclass(frozen=True, eq=False)
class Paths:
    function: Function
    by_method: dict[str, Path]
    steps: int  # that each was to take


def function_of(scene: Scene) -> Function:
    return _function_on(scene.surface.shape) if scene.surface else TwoWeights(scene)


@lru_cache(maxsize=4)
@np.errstate(all="ignore")
def _function_on(surface: Surface) -> Function:
    return FormulaFunction(surface, formula) if (formula := surface.parsed) else LineFit(surface)


def noise_of(scene: Scene, steps: int) -> Floats:
    """Every method meets the same noise."""
    if not (size := scene.views.paths.noise):
        return np.zeros((steps, 2))
    return size * np.random.default_rng(scene.seed).standard_normal((steps, 2))


@np.errstate(all="ignore")
def descend(
    function: Function,
    start: Point,
    settings: OptimizerSettings,
    noise: Floats,
    check_cancelled: Callable[[], None] = lambda: None,
) -> Path:
    """Take a step for each row of `noise`, or as many as the numbers allow."""
    coordinates, checkpoints = list(start), [NO_STATES]
    shares = _shares(settings.schedule_name, settings.iterations, settings.warmup, len(noise))
    for begin in range(0, len(noise), BLOCK):
        check_cancelled()
        block = slice(begin, begin + BLOCK)
        checkpoints.append(_take_steps(function, settings, coordinates, checkpoints[-1], shares[block], noise[block]))
        if not math.isfinite(sum(coordinates[-2:])):
            break
    points = np.array(coordinates).reshape(-1, 2)
    losses = function.loss(*points.T)
    if (sound := np.isfinite(losses + points[:, 0] + points[:, 1])).all():
        return Path(settings, points, losses, checkpoints, noise, "")
    count = int(sound.argmin())
    overflows = count and (np.abs([*points[count], *points[count - 1], losses[count - 1]]) > HUGE).any()
    return Path(settings, points[:count], losses[:count], checkpoints, noise, "overflow" if overflows else "undefined")


def _take_steps(
    function: Function,
    settings: OptimizerSettings,
    coordinates: list[float],
    states: tuple[State, State],
    shares: list[float],
    noise: Floats,
) -> tuple[State, State]:
    """Go on from the last x and y among the coordinates, adding each new point to them. Return the last states."""
    step, gradient, uses_hessian = settings.rule.step, function.gradient, settings.entry.uses_hessian
    (x, y), (x_state, y_state), size = coordinates[-2:], states, settings.step_size
    for share, added in zip(shares, noise.tolist() if np.count_nonzero(noise) else repeat(None), strict=False):
        gx, gy = gradient(x, y)
        if added:
            gx, gy = gx + added[0], gy + added[1]
        if uses_hessian:
            gx, gy = newton_direction((gx, gy), function.hessian(x, y))
        x, x_state = step(x, gx, x_state, size * share)
        y, y_state = step(y, gy, y_state, size * share)
        coordinates += x, y
    return x_state, y_state


@np.errstate(all="ignore")
def states_at(function: Function, path: Path, index: int) -> tuple[State, State]:
    """Return the rule's states at a point, by taking the steps from the last checkpoint again.

    Keeping every state would slow each frame of a drag.
    """
    begin = index - index % BLOCK
    shares = list(map(path.settings.step_share, range(begin, index)))
    start, states = path.points[begin].tolist(), path.checkpoints[begin // BLOCK]
    return _take_steps(function, path.settings, start, states, shares, path.noise[begin:index])


@lru_cache(maxsize=2)
def _shares(schedule: str, iterations: int, warmup: int, steps: int) -> list[float]:
    settings = OptimizerSettings(schedule=schedule, iterations=iterations, warmup=warmup)
    return list(map(settings.step_share, range(steps)))


def drawn_steps(scene: Scene) -> int:
    return min(steps_of(scene), MOST_DRAWN)


def paths_of(
    scene: Scene, function: Function, earlier: Paths | None = None, check_cancelled: Callable[[], None] = lambda: None
) -> Paths:
    """A slider moves only some of the paths, so the others are taken from the `earlier` ones."""
    start, noise, paths = start_of(scene), noise_of(scene, drawn_steps(scene)), {}
    for key in methods_of(scene):
        settings, old = settings_of(scene, key), earlier and earlier.function is function and earlier.by_method.get(key)
        same = old and old.points[:1].tolist() == [list(start)] and np.array_equal(old.noise, noise)
        if old and same and _in_effect(old.settings) == _in_effect(settings):
            paths[key] = old
        else:
            paths[key] = descend(function, start, settings, noise, check_cancelled)
    return Paths(function, paths, len(noise))


def _in_effect(settings: OptimizerSettings) -> object:
    return settings.step_size, settings.schedule_name, settings.iterations, settings.warmup, settings.rule
