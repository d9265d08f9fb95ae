"""The table of results, and the ranking of its gaps."""

from typing import NamedTuple

FRAME_MS = 1000 / 60
STALL_MS = 100  # the longest that the window may go without answering


class Gap(NamedTuple):
    size: float  # the figure over what it may be: above 1 is a miss
    line: str


class Results:
    """Prints each row as it is made."""

    def __init__(self) -> None:
        self.gaps: list[Gap] = []

    def _add(self, name: str, figures: str, size: float) -> None:
        self.gaps.append(Gap(size, f"{name:<72}{figures}  {'MISSED' if size > 1 else 'met'}"))
        print(self.gaps[-1].line, flush=True)

    def faster(self, name: str, ours: float, baseline: float, target: float, unit: str) -> None:
        figures = f"{ours:>8.3g} {unit:<2} against {baseline:.4g}: {baseline / ours:.2f}x, target {target:.3g}x"
        self._add(name, figures, target * ours / baseline)

    def at_most(self, name: str, ours: float, most: float, unit: str, note: str = "") -> None:
        self._add(name, f"{ours:>8.3g} {unit:<2} at most {most:.3g}{note and '; ' + note}", ours / most)
