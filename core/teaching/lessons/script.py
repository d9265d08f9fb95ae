"""A step in words, with its numbers in: what it says, what it asks, and the answer."""

from string import ascii_uppercase
from typing import NamedTuple

from losslab.core.data.dataset import Progress, unwatched
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons.changes import changed
from losslab.core.teaching.lessons.lesson import Step, Text
from losslab.core.teaching.lessons.measures import filled


class Wording(NamedTuple):
    title: str
    text: str
    task: str  # the question with its choices, or the challenge with its goals
    footnote: str


def wording(step: Step, scene: Scene, language: str) -> Wording:
    """Return what a student reads before answering."""

    def said(text: Text) -> str:
        return filled(text.said(language), scene, scene)

    task = []
    if question := step.question:
        task = [said(question.ask), *(_lettered(at, said(each.text)) for at, each in enumerate(question.choices))]
    if challenge := step.challenge:
        task = [said(challenge.task), *("○ " + said(goal.text) for goal in challenge.goals)]
    return Wording(said(step.title), said(step.text), "\n".join(task), said(step.footnote))


def notes(step: Step, scene: Scene, before: Scene, language: str) -> str:
    return filled(step.notes.said(language), scene, before)


class Answer(NamedTuple):
    result: str  # the number or the right choice; a challenge has none
    because: str


def outcome(step: Step, before: Scene, progress: Progress = unwatched) -> Scene:
    """Return the scene that revealing the answer leads to."""
    return changed(before, step.revealing, progress)


def answer(step: Step, scene: Scene, before: Scene, language: str) -> Answer:
    """`scene` is the outcome of `before`."""

    def said(text: Text) -> str:
        return filled(text.said(language), scene, before)

    if not (question := step.question):
        return Answer("", said(step.challenge.because) or said(step.challenge.hint) if step.challenge else "")
    if question.answer:
        return Answer(question.answer.written(question.answer.value(scene, before)), said(question.because))
    right = question.right_choice(scene, before)
    return Answer("" if right is None else _lettered(right, said(question.choices[right].text)), said(question.because))


def _lettered(index: int, choice: str) -> str:
    return f"{ascii_uppercase[index]}. {choice}"
