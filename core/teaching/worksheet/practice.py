"""A student's run through the problems, and its tally."""

from collections import Counter

from losslab.core.teaching.worksheet.kinds import KINDS
from losslab.core.teaching.worksheet.plan import problem_for


class Practice:
    """Deals the same problems as a sheet with this seed. Only the first try at each one counts."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.tried = self.right = 0
        self._turns: Counter[str] = Counter()
        self.deal(next(iter(KINDS)))

    def deal(self, topic: str | None) -> None:
        """Go on to a new problem. With no topic, the topics take turns."""
        topics = list(KINDS)
        self.topic: str = topic or topics[(topics.index(self.topic) + 1) % len(topics)]
        self.problem = problem_for(self.topic, self.seed, self._turns[self.topic])
        self._turns[self.topic] += 1
        self.known = self._counted = False

    def answer(self, given: float) -> bool:
        right = self.problem.accepts(given)
        self._count(right)
        self.known |= right
        return right

    def reveal(self) -> None:
        self._count(right=False)
        self.known = True

    def _count(self, right: bool) -> None:
        if not self._counted:
            self.tried, self.right, self._counted = self.tried + 1, self.right + right, True
