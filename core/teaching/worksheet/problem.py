"""A problem, and the judging of an answer to it."""

from dataclasses import dataclass
from typing import NamedTuple

from losslab.core.base.messages import Message
from losslab.core.scene.scene import Scene
from losslab.core.teaching.worksheet.arithmetic import ANSWER_PLACES, answer_text, to_places

# How far an answer may be off. The odd last digits keep short decimals off the boundary, where machines could disagree.
ROUNDED_AT_THE_END = 0.00501
ROUNDED_ON_THE_WAY = 0.02001  # for working that needs a calculator
ROUNDED_TO_A_TENTH = 0.05001


class Table(NamedTuple):
    """Numbers under LaTeX headings. The last column is of another sort than the rest: a label or a bias."""

    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    labelled: bool = False  # whether the first column only numbers the rows


Block = Message | str | tuple[Table, ...]  # a sentence, a line of arithmetic, or tables side by side


class Slip(NamedTuple):
    """A common mistake, and the answer that it leads to."""

    name: str  # its key in SLIPS
    value: float


@dataclass(frozen=True, eq=False)
class Problem:
    scene: Scene
    question: tuple[Block, ...]
    symbol: str  # what is asked for, in LaTeX
    answer: float
    working: tuple[Block, ...]
    slips: tuple[Slip, ...]

    @property
    def solution(self) -> str:
        sign = "=" if abs(self.answer - to_places(self.answer, ANSWER_PLACES)) < 1e-10 else "≈"
        return f"${self.symbol}$ {sign}\N{NO-BREAK SPACE}{answer_text(self.answer)}"

    @property
    def tolerance(self) -> float:
        return ROUNDED_ON_THE_WAY if self.scene.objective.loss == "softmax" else ROUNDED_AT_THE_END

    def accepts(self, given: float) -> bool:
        return self._stands_for(given, self.answer)

    def slips_behind(self, given: float) -> list[Slip]:
        """Return the slips that lead to this answer. Now and then two lead to the same one."""
        return [slip for slip in self.slips if self._stands_for(given, slip.value)]

    def tells_apart(self, value: float) -> bool:
        """Return whether no rounding of this value could pass for the answer."""
        return abs(value - self.answer) > self._reach(value) + self._reach(self.answer)

    def _stands_for(self, given: float, value: float) -> bool:
        off = abs(given - value)
        return off <= self.tolerance or (off <= self._reach(value) and given == to_places(given, 1))

    def _reach(self, value: float) -> float:
        """One decimal will do where that leaves two significant digits."""
        return ROUNDED_TO_A_TENTH if abs(value) > 0.99999 else self.tolerance
