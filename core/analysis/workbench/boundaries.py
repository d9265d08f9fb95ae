"""Each loss's best boundary in the plane, with and without the selected point, and what to say of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from losslab.core.analysis.classifier.plane import obstacle, plane_of
from losslab.core.analysis.classifier.rivals import rival_strength
from losslab.core.analysis.workbench.curves import Curve, least_margins, shown_curves
from losslab.core.analysis.workbench.margin_fit import TOLERANCE, Line, best_line
from losslab.core.base.arrays import Floats
from losslab.core.base.formula import Formula
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.scene.scene import Scene

ALIKE = 4  # features whose ranges are within this factor are drawn to one scale, so that an angle can be seen
ON_KINK = 2e-3  # a margin so near to 1 is 1, as exactly as a line is solved
FLAT = 1e-4  # scores that differ by less over all the points make no boundary


@dataclass(frozen=True, eq=False)
class Boundary:
    curve: Curve
    line: Line | None  # None if every point gets the same score
    ghost: Line | None  # without the selected point
    wrong: int
    best: bool  # whether both are certified optima
    braced: bool  # whether the selected point pushes a hinge's line, and others lie on the kink

    @property
    def turn(self) -> float | None:
        """The angle in degrees between the two weight vectors, from 0 to 180."""
        if self.line is None or self.ghost is None:
            return None
        (x0, y0), (x1, y1) = self.ghost.w.tolist(), self.line.w.tolist()
        return abs(math.remainder(math.degrees(math.atan2(y1, x1) - math.atan2(y0, x0)), 360))


@dataclass(frozen=True, eq=False)
class Comparison:
    boundaries: tuple[Boundary, ...]
    count: int  # of the points that were fitted
    to_scale: bool


def no_boundaries(scene: Scene) -> Message | None:
    """Say why a scene gets no boundaries, if it gets none."""
    if len(scene.classes) > 2:
        return Message("Boundaries are compared for two classes, and this scene has {count}.", count=len(scene.classes))
    if scene.raw_examples.x.shape[1] < 2:
        return Message("Boundaries are compared in a plane, and this scene has only one feature.")
    if np.ptp(scene.raw_examples.y[scene.in_training]) == 0:
        return Message("Boundaries need examples of both classes.")
    return obstacle(scene)


def strength_of(scene: Scene) -> float:
    """Return the λ of the L2 penalty, without which separable points would have no best line."""
    return rival_strength(scene.objective)


def is_to_scale(places: Floats, selected: int) -> bool:
    """The selected point has no say, so that dragging it cannot change the answer."""
    across, up = np.ptp(np.delete(places, selected, axis=0), axis=0)
    return bool(across <= ALIKE * up and up <= ALIKE * across)


def compare(scene: Scene) -> Comparison:
    """The rows of W are w / 2 and -w / 2, so the total is the scene's own: the weighted mean loss plus λ sum(W^2)."""
    places, kept, selected = plane_of(scene).flatten(scene.raw_examples.x), scene.in_training, scene.view.example
    y, strength = scene.raw_examples.y[kept], strength_of(scene)
    x, signs = places[kept], 1.0 - 2 * y
    points = np.column_stack([x, signs, scene.objective.L.weights(y) / len(y)])
    others = points[np.flatnonzero(kept) != selected]  # they keep their weights, so only its own term is missing

    def boundary(curve: Curve) -> Boundary:
        line = _fitted(curve.formula, points.tobytes(), strength)
        ghost = _fitted(curve.formula, others.tobytes(), strength) if np.ptp(others[:, 2]) else None
        margins = signs * (x @ line.w + line.b)
        pushing = (margins[np.flatnonzero(kept) == selected] < 1 - ON_KINK).any()
        braced = bool(curve.key == "hinge" and pushing and np.count_nonzero(abs(margins - 1) <= ON_KINK) >= 2)
        best = all(each.gap <= TOLERANCE for each in (line, ghost) if each)
        line_or_none, ghost = (each if each and np.ptp(x @ each.w) > FLAT else None for each in (line, ghost))
        return Boundary(curve, line_or_none, ghost, int((margins <= 0).sum()), best, braced)

    curves = (curve for curve in shown_curves(scene) if curve.has_boundary)
    return Comparison(tuple(map(boundary, curves)), len(y), is_to_scale(places, selected))


@lru_cache(maxsize=64)
def _fitted(formula: Formula, points: bytes, strength: float) -> Line:
    """A drag changes no ghost, and typing changes only one curve, so most lines are already known."""
    table = np.frombuffer(points).reshape(-1, 4)
    return best_line(formula, table[:, :2], table[:, 2], table[:, 3], strength)


def headline(scene: Scene, comparison: Comparison | None) -> Message:
    """Name the two extremes: of the turns, or else of the mistakes, or with no boundaries of the pushes."""
    drawn = [each for each in comparison.boundaries if each.line] if comparison else []
    if not (comparison and drawn):
        return _of_pushes(scene)
    turns = [(round(each.turn), each.curve) for each in drawn if each.turn is not None]
    if comparison.to_scale and len(turns) == len(drawn):
        return _extremes(
            turns,
            Message("The ringed point turns the boundary by {most}° under {first}, and by {least}° under {last}."),
            Message("The ringed point turns the boundary by {most}° under {first}."),
            Message("The ringed point turns each boundary by {most}°."),
        )
    return _extremes(
        [(each.wrong, each.curve) for each in drawn],
        Message("{first} gets {most} of {count} points wrong, and {last} gets {least}."),
        Message("{first} gets {most} of {count} points wrong."),
        Message("Each boundary gets {most} of {count} points wrong."),
    ).given(count=f"{comparison.count:,}")


def hinge_holds(comparison: Comparison) -> bool:
    """Return whether the hinge's line is pushed and does not turn, though another's does."""
    turns = [(round(each.turn), each.braced) for each in comparison.boundaries if each.turn is not None]
    return comparison.to_scale and (0, True) in turns and max(turns)[0] > 0


def _of_pushes(scene: Scene) -> Message:
    margin = least_margins(scene)[scene.view.example]
    pushes = [(float(curve.push(margin)), curve) for curve in shown_curves(scene) if curve.formula]
    if not (pushes := [each for each in pushes if math.isfinite(each[0])]):
        return Message("The ringed example has a margin of {margin}.", margin=brief(margin, 3))
    return _extremes(
        pushes,
        Message("At a margin of {margin}, the push is {most} under {first}, and {least} under {last}."),
        Message("At a margin of {margin}, the push is {most} under {first}."),
        Message("At a margin of {margin}, the push is {most} under each loss that has a slope."),
    ).given(margin=brief(margin, 3))


def _extremes(values: Sequence[tuple[float, Curve]], apart: Message, alone: Message, equal: Message) -> Message:
    (most, first), (least, last) = (pick(values, key=lambda each: each[0]) for pick in (max, min))
    sentence = alone if len(values) == 1 else equal if brief(most, 3) == brief(least, 3) else apart
    return sentence.given(most=brief(most, 3), first=first.name, least=brief(least, 3), last=last.name)
