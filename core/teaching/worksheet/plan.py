"""Which problems a worksheet holds."""

import secrets
from dataclasses import dataclass, field

from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.teaching.worksheet.dice import Dice
from losslab.core.teaching.worksheet.kinds import KINDS
from losslab.core.teaching.worksheet.problem import Problem

MOST_PROBLEMS, MOST_VARIANTS = 40, 500
LONGEST_TITLE = 120
SEEDS = 10**15  # too many to try one by one, and few enough digits for a spreadsheet to keep
PAPERS = ("a4", "letter")


def problem_for(topic: str, seed: int, turn: int = 0, variant: int = 1) -> Problem:
    """Return a topic's problem number `turn`. Variants differ in their numbers only, so they are equally hard."""
    kind = KINDS[topic]
    first_form = Dice(seed, topic).below(len(kind.forms)) if seed else 0  # seed 0 asks the plainest way
    return kind.problem(first_form + turn, Dice(seed, topic, turn, variant))


def secret_seed() -> int:
    return secrets.randbelow(SEEDS)


@dataclass(frozen=True)
class Plan:
    seed: int = field(default_factory=secret_seed)  # whoever knows it can make the key
    topics: tuple[str, ...] = tuple(KINDS)
    problems: int = len(KINDS)  # in each variant
    variants: int = 1
    title: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "seed", check.whole("seed", self.seed))
        object.__setattr__(self, "problems", check.whole("problems", self.problems, 1, MOST_PROBLEMS))
        object.__setattr__(self, "variants", check.whole("variants", self.variants, 1, MOST_VARIANTS))
        object.__setattr__(self, "title", " ".join(check.text("title", self.title).split()))
        if len(self.title) > LONGEST_TITLE:
            raise Refusal("A title can have at most {most} characters.", most=LONGEST_TITLE)
        if not self.topics:
            raise Refusal("Choose at least one topic.")
        object.__setattr__(self, "topics", tuple(check.choice("topics", topic, KINDS) for topic in self.topics))

    @property
    def places(self) -> list[tuple[str, int]]:
        """The topic and turn of each problem, in teaching order. The seed decides which topics get any left over."""
        topics = [topic for topic in KINDS if topic in self.topics]
        each, left_over = divmod(self.problems, len(topics))
        lucky = Dice(self.seed).shuffled(topics)[:left_over]
        return [(topic, turn) for topic in topics for turn in range(each + (topic in lucky))]
