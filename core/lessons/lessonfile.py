"""Reading lesson files: JSON with no code in it. docs/lesson-file.md describes every key."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from losslab.core import check, presets
from losslab.core.data.dataset import Progress, unwatched
from losslab.core.data.reading import NAMED
from losslab.core.inputs import protect
from losslab.core.jsonfile import Document, read_json
from losslab.core.lessons import changes
from losslab.core.lessons.lesson import COMPARISONS, Challenge, Choice, Condition, Goal, Lesson, Question, Step, Text
from losslab.core.lessons.measures import quantity
from losslab.core.lessons.panels import PANELS, RESULTS, panels_of, telling
from losslab.core.messages import Message, Refusal, concerning
from losslab.core.reference import Search

FORMAT = 1
MOST_STEPS, MOST_LETTERS, MOST_CHOICES = 500, 5_000, 8
MOST_CONDITIONS = 50
REHEARSAL_SECONDS = 5.0

_STEP_KEYS = ("title", "text", "page", "show", "scene", "set", "question", "challenge")


def load(path: Path) -> Lesson:
    protect(path, "lesson")
    with concerning(path):
        return from_document(read_json(path), path.absolute().parent)


def from_document(document: Any, folder: Path) -> Lesson:
    check.version(document, FORMAT)
    check.keys("lesson", document, ("format", "title", "steps", "files"))
    entries = check.items("steps", document.get("steps"))
    check.number("len(steps)", len(entries), most=MOST_STEPS)
    steps: list[Step] = []
    for number, entry in enumerate(entries, 1):
        with in_step(number):
            steps.append(_step(check.keys("step", entry, _STEP_KEYS), steps[-1] if steps else None))
    title = _text(document, "title")
    key = hashlib.sha256(json.dumps([title.versions, steps[0].title.versions]).encode()).hexdigest()[:12]
    return Lesson(key, title, tuple(steps), document, folder)


@contextmanager
def in_step(number: int) -> Iterator[None]:
    with concerning(Message("step {count}", count=number)):
        yield


class _LongEnough(Exception):
    """The rehearsal has used up its time."""


def rehearse(lesson: Lesson, progress: Progress = unwatched) -> None:
    """Try each step that needs no data set, so that a mistake shows on opening and not in the lecture.

    A short file can ask for hours of descent, so what has not been reached in a few seconds is left untried.
    """
    deadline = time.process_time() + REHEARSAL_SECONDS

    def tick(done: float, _: float = 0) -> None:
        progress(done)
        if time.process_time() > deadline:
            raise _LongEnough

    with suppress(_LongEnough):
        for number, step in enumerate(lesson.steps, 1):
            if "data" not in step.scene:
                with in_step(number):
                    _try_step(step, lesson.folder, partial(tick, number / len(lesson.steps)))


def _try_step(step: Step, folder: Path, progress: Progress) -> None:
    progress(0)
    before = step.start(Search(folder), progress)
    if challenge := step.challenge:
        solved = changes.changed(before, challenge.solution, progress)
        if challenge.solution and not all(challenge.met(solved, before)):
            raise Refusal('The "solution" does not meet the goals.')
    if question := step.question:
        after = changes.changed(before, question.then, progress)
        answer = question.answer.value if question.answer else question.right_choice
        if answer(after, before) is None:
            raise Refusal("The question has no answer in this scene.")


def _step(entry: Document, last: Step | None) -> Step:
    page = check.choice("page", entry.get("page", last.page if last else "workbench"), PANELS)
    if "question" in entry and "challenge" in entry:
        raise Refusal('Give either "question" or "challenge", not both.')
    scene, built_in = (last.scene, last.built_in) if last and "scene" not in entry else _scene(entry.get("scene"))
    return Step(
        _text(entry, "title"),
        _text(entry, "text"),
        page,
        _names(entry, "show", panels_of(page)),
        scene,
        built_in,
        _changes(entry, "set"),
        _question(entry["question"], page) if "question" in entry else None,
        _challenge(entry["challenge"]) if "challenge" in entry else None,
    )


def _scene(value: Any) -> tuple[Document, bool]:
    if isinstance(value, dict):
        return value, False
    name = check.choice("scene", presets.DEFAULT if value is None else value, [*presets.PRESETS, *NAMED])
    return read_json(presets.path_of(name)) if name in presets.PRESETS else {"data": name}, True


def _text(entry: Document, key: str, needed: bool = False) -> Text:
    value = entry.get(key, None if needed else "")
    versions = value if isinstance(value, dict) and value else {"en": value}
    for words in versions.values():
        check.number(f"len({key})", len(check.text(key, words)), most=MOST_LETTERS)
    return Text(tuple((check.text(key, language), check.text(key, words)) for language, words in versions.items()))


def _list(entry: Document, key: str) -> list[Any]:
    return [] if entry.get(key, []) == [] else check.items(key, entry[key])


def _names(entry: Document, key: str, known: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(check.choice(key, name, known) for name in _list(entry, key)))


def _changes(entry: Document, key: str) -> changes.Changes:
    return check.keys(key, entry.get(key, {}), changes.NAMES)


def _conditions(entry: Document) -> tuple[Condition, ...]:
    def condition(value: Any) -> Condition:
        left, comparison, right = check.items("when", value, 3)
        right = quantity("when", right) if isinstance(right, str) else check.number("when", right)
        return Condition(quantity("when", left), check.choice("when", comparison, COMPARISONS), right)

    given = _list(entry, "when")
    check.number("len(when)", len(given), most=MOST_CONDITIONS)
    return tuple(map(condition, [given] if given and isinstance(given[0], str) else given))


def _cases(entry: Document, key: str) -> list[tuple[Text, tuple[Condition, ...]]]:
    cases = [check.keys(key, each, ("text", "when")) for each in check.items(key, entry.get(key))]
    check.number(f"len({key})", len(cases), most=MOST_CHOICES)
    return [(_text(case, "text", needed=True), _conditions(case)) for case in cases]


def _question(value: Any, page: str) -> Question:
    entry = check.keys("question", value, ("ask", "answer", "choices", "then", "because", "hide"))
    if ("answer" in entry) == ("choices" in entry):
        raise Refusal('A question needs either "answer" or "choices".')
    then = _changes(entry, "then")
    usually_hidden = frozenset() if then else telling(page)  # the answer to a "what if" is not on the page yet
    return Question(
        _text(entry, "ask", needed=True),
        quantity("answer", entry["answer"]) if "answer" in entry else None,
        tuple(Choice(*case) for case in _cases(entry, "choices")) if "choices" in entry else (),
        then,
        _text(entry, "because"),
        frozenset(_names(entry, "hide", [RESULTS, *panels_of(page)])) if "hide" in entry else usually_hidden,
    )


def _challenge(value: Any) -> Challenge:
    entry = check.keys("challenge", value, ("task", "goals", "hint", "solution", "because"))
    goals = tuple(Goal(*case) for case in _cases(entry, "goals"))
    if not all(goal.when for goal in goals):
        raise Refusal('Every goal needs a "when".')
    task, solution = _text(entry, "task", needed=True), _changes(entry, "solution")
    return Challenge(task, goals, _text(entry, "hint"), solution, _text(entry, "because"))
