"""The best line between two classes under any convex loss of the margin, kinks and all.

The unknowns are v = (w, b). Newton's method is tried on a loss that has curvature, and an interior-point method on the
plain hinge. The ellipsoid method, which needs only subgradients, does the rest. All stop on one certificate. The
optimum is known to lie in an ellipsoid, and a convex total lies above its tangent plane, so the plane's lowest point
on the ellipsoid is a lower bound.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from losslab.core.analysis.workbench.hinge_fit import hinge_iterates
from losslab.core.base.arrays import Floats, root_mean_square
from losslab.core.base.expression import compiled
from losslab.core.base.formula import Formula, parse
from losslab.core.ml.shapes import shape_of

TOLERANCE = 1e-6  # of the gap, as a share of the total
ROUNDING = 1e-13  # a smaller share is lost in the sums
MOST_NEWTON_STEPS, MOST_CUTS = 60, 2500
HINGE = parse("max(0, 1 - m)")


class Line(NamedTuple):
    """The score w . x + b, which is positive on the side of the first class."""

    w: Floats
    b: float
    gap: float  # no line's total is lower by more than this share


@dataclass(frozen=True, eq=False)
class _Total:
    """sum(weights * formula(m)) + v . (ridge * v) / 2, where the margins are m = z v."""

    formula: Formula
    z: Floats  # (N, 3)
    weights: Floats
    ridge: Floats

    @cached_property
    def _with_slopes(self) -> Callable[[Floats], list[Any]]:
        return compiled([self.formula.graph, self.formula.derivative("m").graph], self.formula.variables)

    def __call__(self, v: Floats) -> tuple[float, float, Floats]:
        """Return the total, the gap that would be small enough, and a subgradient."""
        losses, slopes = self._with_slopes(self.z.dot(v))
        pull = self.ridge * v
        penalty = float(pull.dot(v)) / 2
        total = float(self.weights.dot(losses)) + penalty
        # The penalty is strongly convex, so a gap this small beside it also fixes w to a part in a thousand.
        return total, max(TOLERANCE * penalty, ROUNDING * total), (self.weights * slopes).dot(self.z) + pull


def best_line(formula: Formula, x: Floats, signs: Floats, weights: Floats, strength: float) -> Line:
    """Minimize sum(weights * formula(signs * (x w + b))) + strength |w|^2 / 2. Both signs must be there.

    The formula must be defined and never negative. If it is not convex, the line is only one that lies downhill.
    """
    centre = weights @ x / weights.sum()  # the bias is free, so centring changes no w
    z = signs[:, None] * np.column_stack([x - centre, np.ones(len(x))])
    total = _Total(formula, z, weights, np.array([strength, strength, 0]))
    with np.errstate(all="ignore"):
        v, gap = _global_minimum(total) if shape_of(formula).convex else (_local_minimum(total), math.inf)
    return Line(v[:2], float(v[2] - v[:2] @ centre), gap)


def _global_minimum(total: _Total) -> tuple[Floats, float]:
    zero, weights, signs = np.zeros(3), total.weights, total.z[:, 2]
    height, slope = float(total.formula(0.0)), float(total.formula.derivative("m")(0.0))
    if not (height > 0 and slope):
        return zero, 0.0
    # The optimum costs no more than v = 0 does. That limits the penalty, and so w. It also limits each class's loss,
    # which by Jensen's inequality and the tangent at m = 0 limits that class's mean margin, and so b.
    first, rarer = height * weights.sum(), min(weights[signs > 0].sum(), weights[signs < 0].sum())
    longest = math.sqrt(2 * first / total.ridge[0])
    furthest = first / rarer / abs(slope) + longest * np.hypot(*total.z[:, :2].T).max()
    axes = math.sqrt(2) * np.array([longest, longest, furthest])
    v, gap = _interior_point(total, axes) if total.formula == HINGE else _newton(total, axes, zero)
    return (v, gap) if gap <= TOLERANCE else _ellipsoid(total, axes, zero, v)


def _local_minimum(total: _Total) -> Floats:
    """Set out from the logistic loss's line, and search near it: first widely, and then closely."""
    v, _ = _global_minimum(replace(total, formula=parse("log(1 + exp(-m))")))
    axes = 1 / np.maximum(root_mean_square(total.z, axis=0), 1e-6)  # each moves the margins by about 1
    v, gap = _newton(total, axes, v)
    for reach in () if gap <= TOLERANCE else (3, 1, 0.3):
        v, _ = _ellipsoid(total, reach * axes, v, v)
    return v


def _newton(total: _Total, axes: Floats, v: Floats) -> tuple[Floats, float]:
    """Newton's method with Armijo's line search. It gives up where there is no curvature, or at a kink."""
    second, z = total.formula.derivative("m").derivative("m"), total.z
    start, (value, enough, gradient) = v, total(v)
    for _ in range(MOST_NEWTON_STEPS):
        if (gap := float(np.linalg.norm(axes * gradient) + gradient @ (v - start))) <= enough:
            return v, gap and gap / value
        hessian = (z.T * (total.weights * np.abs(second(z @ v)))) @ z + np.diag(total.ridge)
        scales = 1 / np.sqrt(hessian.diagonal())  # a unit diagonal makes the solve blind to the features' units
        if not np.isfinite(hessian := hessian * scales * scales[:, None] + 1e-14 * np.eye(3)).all():
            break
        move = -scales * np.linalg.solve(hessian, scales * gradient)
        for step in 0.5 ** np.arange(12):
            if (tried := total(v + step * move))[0] <= value * (1 + 1e-15) + 1e-4 * step * (gradient @ move):
                break
        else:
            break
        v, (value, enough, gradient) = v + step * move, tried
    return v, math.inf


def _interior_point(total: _Total, axes: Floats) -> tuple[Floats, float]:
    """Whatever the pushes are, each hinge lies above the straight line with its push as the slope."""
    for v, pushes in hinge_iterates(total.z, total.weights, total.ridge):
        value, enough, _ = total(v)
        gradient = total.ridge * v - pushes @ total.z
        beneath = pushes @ (1 - total.z @ v) + (total.ridge * v) @ v / 2
        if (gap := float(value - beneath + math.hypot(*(axes * gradient).tolist()) + gradient @ v)) <= enough:
            return v, max(0.0, gap / value)
    return np.zeros(3), math.inf


def _ellipsoid(total: _Total, axes: Floats, v: Floats, best: Floats) -> tuple[Floats, float]:
    """The ellipsoid method with deep cuts. The ellipsoid is v + B u for |u| <= 1, and `best` is the v to beat."""
    (lowest, enough, _), bound = total(best), 0.0
    B = np.diag(axes)
    for _ in range(MOST_CUTS):
        value, wanted, gradient = total(v)
        if value < lowest:
            best, lowest, enough = v, value, wanted
        if not value < 1e100:  # as with exp(-m): the worst example's margin must come back towards zero
            margins = total.z @ v
            worst = np.lexsort((abs(margins), ~(total.formula(margins) < 1e100)))[-1]
            value, gradient = math.nan, total.z[worst] * np.sign(margins[worst])
        normal = gradient.dot(B)
        reach = math.hypot(*normal.tolist())  # how far the tangent plane falls within the ellipsoid
        bound = max(bound, value - reach)
        if lowest - bound <= enough or not 0 < reach < math.inf:
            break
        depth = (value - lowest) / reach if value > lowest else 0.0
        normal /= reach
        across, along, axis = math.sqrt(9 / 8 * (1 - depth * depth)), 3 / 4 * (1 - depth), B.dot(normal)
        v, B = v - (1 + 3 * depth) / 4 * axis, across * B + axis[:, None] * ((along - across) * normal)
    return best, max(0.0, 1 - bound / lowest) if lowest > 0 else 0.0
