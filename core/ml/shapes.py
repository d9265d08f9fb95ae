"""What can be told of a formula in m by trying it on some thousands of margins. That is evidence, not proof."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.formula import Formula

NEAR = 32  # margins up to this size are tried a hundredth apart
LARGEST = 1e150
MOST_KNEES = 32
_FAR = np.geomspace(NEAR, 1e6, 400)[1:]
MARGINS = np.concatenate([-_FAR[::-1], np.linspace(-NEAR, NEAR, 200 * NEAR + 1).round(2), _FAR])


class Knee(NamedTuple):
    """A margin at which a formula changes form, and its slopes on either side. At a kink they differ."""

    m: float
    left: float
    right: float


@dataclass(frozen=True)
class Shape:
    formula: Formula

    @cached_property
    def _tried(self) -> tuple[Floats, Floats, Floats]:
        """The margins at which it has a value and a slope that can be calculated with, and those two."""
        values, slopes = self.formula(MARGINS), self.formula.derivative("m")(MARGINS)
        kept = (abs(values) < LARGEST) & (abs(slopes) < LARGEST)
        return MARGINS[kept], values[kept], slopes[kept]

    @cached_property
    def reach(self) -> tuple[float, float]:
        """The least and the greatest of those margins."""
        m = self._tried[0]
        return (float(m[0]), float(m[-1])) if len(m) else (0.0, 0.0)

    @cached_property
    def defined(self) -> bool:
        """An infinity beyond the reach is only the overflow of a finite number, as in exp(-m)."""
        values, (low, high) = self.formula(MARGINS), self.reach
        if low == high or np.isnan(values[abs(MARGINS) <= 4 * NEAR]).any() or self.poles:
            return False
        return bool(np.isfinite(values[MARGINS.clip(low, high) == MARGINS]).all())

    @cached_property
    def poles(self) -> tuple[float, ...]:
        """Zoom in on each peak of |formula|. At a pole it grows without end."""
        sizes = abs(self.formula(MARGINS))
        peaks = 1 + np.flatnonzero((sizes[1:-1] > sizes[:-2]) & (sizes[1:-1] >= sizes[2:]) & (sizes[2:] < LARGEST))
        peaks = peaks[np.argsort(abs(MARGINS[peaks]))[:MOST_KNEES]]
        m, width = MARGINS[peaks], MARGINS[peaks + 1] - MARGINS[peaks - 1]
        for _ in range(8):
            around = m[:, None] + width[:, None] * np.linspace(-1, 1, 65)
            m, width = around[np.arange(len(m)), np.nan_to_num(abs(self.formula(around))).argmax(axis=1)], width / 32
        here, beside = (abs(self.formula(each)) for each in (m, m + 1e-6 * (1 + abs(m))))
        return tuple(m[~(here <= 100 * beside)].round(12).tolist())

    @cached_property
    def convex(self) -> bool:
        """A convex curve lies above its tangents, so each rise is between what the slopes at its two ends predict."""
        m, values, slopes = self._tried
        rises, runs, sizes = np.diff(values), np.diff(m), 1 + abs(values) + abs(m * slopes)
        noise = 1e-12 * (sizes[:-1] + sizes[1:])
        return self.defined and bool(
            ((slopes[:-1] * runs <= rises + noise) & (rises <= slopes[1:] * runs + noise)).all()
        )

    @cached_property
    def never_negative(self) -> bool:
        return not (self.formula(MARGINS) < -1e-12).any()

    @cached_property
    def piecewise_linear(self) -> bool:
        return self.defined and not self.formula.derivative("m").derivative("m")(MARGINS).any()

    @cached_property
    def lines(self) -> tuple[Floats, Floats]:
        """Of a piecewise linear formula: each piece's slope, and its height at m = 0."""
        knees = np.sort([knee.m for knee in self.knees] or [0.0])
        m = np.concatenate([knees[:1] - 1, (knees[:-1] + knees[1:]) / 2, knees[-1:] + 1])
        slopes = self.formula.derivative("m")(m)
        return slopes, self.formula(m) - slopes * m

    @cached_property
    def knees(self) -> tuple[Knee, ...]:
        """Those nearest to zero, if there are many."""
        roots = {root for edge in self.formula.kinks for root in _roots(edge)}
        return tuple(self._knee(m) for m in sorted(roots, key=abs)[:MOST_KNEES])

    def _knee(self, m: float) -> Knee:
        left, on, right = self.formula.derivative("m")(m + 1e-11 * (1 + abs(m)) * np.arange(-1, 2)).tolist()
        jumps = not abs(right - left) < 1e-4
        return Knee(m, round(left, 8), round(right, 8)) if jumps else Knee(m, round(on, 8), round(on, 8))


@lru_cache(maxsize=64)
def shape_of(formula: Formula) -> Shape:
    return Shape(formula)


def _roots(formula: Formula) -> list[float]:
    """Find where it changes sign, by bisection."""
    signs = np.sign(formula(MARGINS))
    before = np.flatnonzero(abs(np.diff(signs)) > 0)
    low, high = MARGINS[before], MARGINS[before + 1]
    for _ in range(60 * bool(len(before))):
        middle = (low + high) / 2
        same = np.sign(formula(middle)) == signs[before]
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    return [round(root, 13) + 0.0 for root in low.tolist()]
