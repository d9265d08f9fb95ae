"""What became of a path, in a sentence that is true on any surface."""

import numpy as np

from losslab.core.analysis.surfaces.functions import Function
from losslab.core.analysis.surfaces.paths import Path, Paths
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.ml.optimizers import newton_direction

TARGET = 0.01  # above the lowest loss
ZIGZAG_TURNS = 6
STALL_STEPS = 20
NEAR = 1e-3  # to a point where the gradient is zero
UNDEFINED_START = Message("The loss is undefined at the start. Move the start, or change the formula.")


def arrival(path: Path, lowest: float | None) -> int | None:
    """Return the step from which the loss stays within the target, if it ends there."""
    if lowest is None or path.cut_short or path.losses[-1] - lowest >= TARGET:
        return None
    return int(np.flatnonzero(path.losses - lowest >= TARGET).max(initial=-1)) + 1


def zigzags(path: Path) -> bool:
    """Each of its first steps turns back on the one before, by more than a right angle."""
    moves = np.diff(path.points[: ZIGZAG_TURNS + 2], axis=0)
    return len(moves) > ZIGZAG_TURNS and bool(((moves[1:] * moves[:-1]).sum(axis=1) < 0).all())


def stalls(path: Path, lowest: float) -> bool:
    """For twenty steps, while still well above the bottom, its loss moves by under 1% of the whole way down."""
    if path.steps < STALL_STEPS or zigzags(path):
        return False
    heights = np.lib.stride_tricks.sliding_window_view(path.losses - lowest, STALL_STEPS + 1)
    low, whole = heights.min(axis=1), path.losses[0] - lowest
    return bool(((heights.max(axis=1) - low < 0.01 * whole) & (low > max(0.1 * whole, TARGET))).any())


def upward_curvatures(function: Function, path: Path) -> int | None:
    """If the path ends where the gradient is zero, return in how many directions the loss rises: 1 is a saddle."""
    if not function.smooth:
        return None
    x, y = path.points[-1].tolist()
    gradient, hessian = function.gradient(x, y), function.hessian(x, y)
    if not np.isfinite(hessian).all() or not np.hypot(*newton_direction(gradient, hessian)) < NEAR:
        return None
    curvatures, directions = np.linalg.eigh(hessian)
    # A pole or an inflection can pass for a level point, so the loss itself must agree on both sides.
    sides = path.points[-1] + 10 * NEAR * np.vstack([directions.T, -directions.T])
    rises = function.loss(*sides.T) - path.losses[-1]
    return int((curvatures > 0).sum()) if (rises * np.tile(curvatures, 2) > 0).all() else None


@np.errstate(all="ignore")
def outcome(function: Function, path: Path) -> Message:
    if not len(path.points):
        return UNDEFINED_START
    loss, lowest = float(path.losses[-1]), function.lowest
    blanks = {"name": path.settings.entry.title, "loss": brief(loss, 3), "count": path.steps}
    if path.cut_short == "overflow":
        return Message("{name} blows up, and overflows after step {count}.", **blanks)
    if path.cut_short:
        return Message("{name} stops at step {count}: the next is undefined.", **blanks)
    if path.diverged:
        return Message("{name} blows up, to a loss of {loss}.", **blanks)
    if lowest is not None and (count := arrival(path, lowest)) is not None:
        return _arrived(path, lowest, count)
    rising = upward_curvatures(function, path)
    if rising == 2 and lowest is not None:
        return Message("{name} is caught in a higher minimum.", **blanks)
    if rising is not None:
        return (
            Message("{name} ends on a peak.", **blanks),
            Message("{name} ends on a saddle.", **blanks),
            Message("{name} ends in a minimum, at a loss of {loss}.", **blanks),
        )[rising]
    if lowest is not None and stalls(path, lowest):
        return Message("{name} stalls, and is at a loss of {loss} at step {count}.", **blanks)
    if zigzags(path) and loss > path.losses[0]:
        return Message("{name} zigzags, and its loss rises to {loss} by step {count}.", **blanks)
    if zigzags(path):
        return Message("{name} zigzags, and is at a loss of {loss} at step {count}.", **blanks)
    return Message("{name} is at a loss of {loss} at step {count}.", **blanks)


def _arrived(path: Path, lowest: float, count: int) -> Message:
    goal = (
        Message("within {gap} of the lowest loss", gap=TARGET)
        if lowest
        else Message("under a loss of {gap}", gap=TARGET)
    )
    steps = Message("1 step") if count == 1 else Message("{count} steps", count=count)
    blanks = {"name": path.settings.entry.title, "steps": steps, "goal": goal}
    if count == 0:
        return Message("{name} starts and stays {goal}.", **blanks)
    if zigzags(path):
        return Message("{name} zigzags, and takes {steps} to stay {goal}.", **blanks)
    if stalls(path, lowest):
        return Message("{name} stalls, and takes {steps} to stay {goal}.", **blanks)
    return Message("{name} takes {steps} to stay {goal}.", **blanks)


def headline(paths: Paths, picked: str) -> Message:
    """Compare the first method with the picked one, or else with the last."""
    function, (first, *others) = paths.function, paths.by_method.values()
    if not others or not len(first.points):
        return outcome(function, first)
    second = each if (each := paths.by_method.get(picked)) and each is not first else others[-1]
    counts = [arrival(path, function.lowest) for path in (first, second)]
    briefly = Message("{name} takes {count}.", name=second.settings.entry.title, count=counts[1])
    then = briefly if all(counts) else outcome(function, second)
    return Message("{first} {second}", first=outcome(function, first), second=then)
