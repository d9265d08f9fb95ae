"""A lesson: steps that each set a scene, and may ask a question or set a challenge."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from losslab.core.base.jsonfile import Document
from losslab.core.data.dataset import Progress, unwatched
from losslab.core.io import scenefile
from losslab.core.io.reference import Search
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons import topics
from losslab.core.teaching.lessons.changes import Changes, changed
from losslab.core.teaching.lessons.measures import Kind, Quantity
from losslab.core.teaching.lessons.pictures import Picture

# Which orders of two numbers each comparison accepts: -1 is less, 0 equal up to rounding, 1 greater.
COMPARISONS = {"<": (-1,), "<=": (-1, 0), "=": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


@dataclass(frozen=True)
class Text:
    """The same words in one or more languages."""

    versions: tuple[tuple[str, str], ...] = ()

    def said(self, language: str) -> str:
        versions = dict(self.versions)
        return versions.get(language) or versions.get("en") or next(iter(versions.values()), "")


@dataclass(frozen=True)
class Condition:
    left: Quantity
    comparison: str
    right: Quantity | float

    def holds(self, scene: Scene, before: Scene) -> bool:
        left = self.left.value(scene, before)
        right = self.right.value(scene, before) if isinstance(self.right, Quantity) else self.right
        if left is None or right is None:
            return False
        order = 0 if math.isclose(left, right, rel_tol=1e-9) else 1 if left > right else -1
        return order in COMPARISONS[self.comparison]


def all_hold(conditions: tuple[Condition, ...], scene: Scene, before: Scene) -> bool:
    return all(condition.holds(scene, before) for condition in conditions)


@dataclass(frozen=True)
class Choice:
    text: Text
    when: tuple[Condition, ...]  # none, for "otherwise"
    right: bool = False  # ticked by the author, whatever the scene


class Verdict(Enum):
    RIGHT = auto()
    CLOSE = auto()
    WRONG = auto()


def verdict_on(guess: float, value: float | None, kind: Kind) -> Verdict:
    if value is None or not math.isfinite(value):
        return Verdict.WRONG
    miss = abs(guess - value * (100 if kind == "share" else 1))
    right, close = {
        "count": (0, 0.05 * value),
        "share": (1, 5),
        "number": (max(0.01 * abs(value), 0.00501), max(0.1 * abs(value), 0.02)),
    }[kind]
    return Verdict.RIGHT if miss <= right else Verdict.CLOSE if miss <= close else Verdict.WRONG


@dataclass(frozen=True)
class Question:
    """Its answer is a number, or one of its choices. The scene decides, unless a choice is ticked."""

    ask: Text
    answer: Quantity | None
    choices: tuple[Choice, ...]
    then: Changes  # made when the answer is asked for
    because: Text
    hide: frozenset[str]  # panels to cover, and parts to leave out, until the answer is shown
    secret: tuple[Quantity, ...] = ()  # the numbers that read "?" until the answer is shown

    def right_choice(self, scene: Scene, before: Scene) -> int | None:
        """The first whose conditions hold, or else the one that has none. Of several with none, none is right."""
        for index, choice in enumerate(self.choices):
            if choice.right or (choice.when and all_hold(choice.when, scene, before)):
                return index
        otherwise = [index for index, choice in enumerate(self.choices) if not choice.when]
        return otherwise[0] if len(otherwise) == 1 else None

    def judge(self, guess: float, scene: Scene, before: Scene) -> Verdict:
        """`guess` is the index of a choice, or a number; a share is given in per cent."""
        if self.answer is None:
            return Verdict.RIGHT if guess == self.right_choice(scene, before) else Verdict.WRONG
        return verdict_on(guess, self.answer.value(scene, before), self.answer.kind)


@dataclass(frozen=True)
class Goal:
    text: Text
    when: tuple[Condition, ...]


@dataclass(frozen=True)
class Challenge:
    task: Text
    goals: tuple[Goal, ...]
    hint: Text
    solution: Changes
    because: Text

    def met(self, scene: Scene, before: Scene) -> list[bool]:
        return [all_hold(goal.when, scene, before) for goal in self.goals]


@dataclass(frozen=True)
class Play:
    """Changes that are made gradually, to be watched."""

    changes: Changes
    seconds: float


@dataclass(frozen=True)
class Step:
    title: Text
    text: Text
    page: str
    show: tuple[str, ...]  # none means a whole topic
    scene: Document  # empty if the scene is a topic's example
    built_in: bool  # whether the scene is one of the app's own, whose names can be translated
    changes: Changes
    question: Question | None
    challenge: Challenge | None
    id: str = ""  # under which progress is remembered
    topic: str = ""
    example: str = ""  # "page/topic", if the scene is that topic's example
    text_alone: bool = False  # whether it shows no panels
    picture: Picture | None = None
    listing: str = ""
    notes: Text = Text()
    footnote: Text = Text()
    play: Play | None = None
    without: tuple[str, ...] = ()
    secret: tuple[Quantity, ...] = ()  # the numbers that read "?" throughout

    @property
    def has_task(self) -> bool:
        return bool(self.question or self.challenge)

    @property
    def texts(self) -> list[Text]:
        texts = [self.title, self.text, self.footnote, self.notes]
        if question := self.question:
            texts += [question.ask, question.because, *(choice.text for choice in question.choices)]
        if challenge := self.challenge:
            texts += [challenge.task, challenge.hint, challenge.because, *(goal.text for goal in challenge.goals)]
        return texts

    def start(self, search: Search, progress: Progress = unwatched) -> Scene:
        search = replace(search, progress=progress)
        scene = topics.example(self.example) if self.example else scenefile.from_document(self.scene, search)
        unmarked = {"classifier": {"margins": False}} if "margins" in self.without else {}
        return changed(changed(scene, unmarked), self.changes, progress)

    @property
    def revealing(self) -> Changes:
        """The changes that the answer brings: a question's "what if", or a challenge's solution."""
        return self.question.then if self.question else self.challenge.solution if self.challenge else {}

    def played(self, start: Scene, progress: Progress = unwatched) -> Scene:
        """Return the scene after the step's "play", which is the one that its question is about."""
        return changed(start, self.play.changes, progress) if self.play else start


@dataclass(frozen=True, eq=False)
class Lesson:
    key: str  # under which progress is remembered
    title: Text
    steps: tuple[Step, ...]
    document: Document  # as it was read, for editing
    folder: Path  # where the paths of its data start

    @property
    def step_keys(self) -> list[str]:
        """A step with no id is known by its place."""
        return [step.id or f"#{index}" for index, step in enumerate(self.steps)]
