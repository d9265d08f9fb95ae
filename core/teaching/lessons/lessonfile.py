"""Reading lesson files: JSON with no code in it. docs/lesson-file.md describes every key."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from losslab.core.base import check
from losslab.core.base.inputs import protect
from losslab.core.base.jsonfile import Document, read_json
from losslab.core.base.messages import Message, Refusal, concerning
from losslab.core.data.reading import NAMED
from losslab.core.io import presets
from losslab.core.teaching.lessons import changes
from losslab.core.teaching.lessons.lesson import (
    COMPARISONS,
    Challenge,
    Choice,
    Condition,
    Goal,
    Lesson,
    Question,
    Step,
    Text,
)
from losslab.core.teaching.lessons.lessontext import FORMAT, Decoder, FromEditor
from losslab.core.teaching.lessons.measures import mistake_in, quantity
from losslab.core.teaching.lessons.panels import ON_SURFACES, PANELS, RESULTS, panels_of, telling

MOST_STEPS, MOST_LETTERS, MOST_CHOICES = 500, 5_000, 8
MOST_CONDITIONS = 50

_STEP_KEYS = ("title", "text", "page", "show", "scene", "set", "question", "challenge")


def load(path: Path) -> Lesson:
    protect(path, "lesson")
    with concerning(path):
        return read(path)


def read(path: Path) -> Lesson:
    document = read_json(path, Decoder)
    lesson = from_document(document, path.absolute().parent)
    if not isinstance(document, FromEditor):
        for number, step in enumerate(lesson.steps, 1):
            with in_step(number):
                _check_blanks(step)
    return lesson


def _check_blanks(step: Step) -> None:
    for text in step.texts:
        for _, words in text.versions:
            if mistake := mistake_in(words):
                raise mistake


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


def _step(entry: Document, last: Step | None) -> Step:
    page = check.choice("page", entry.get("page", last.page if last else "workbench"), PANELS)
    if "question" in entry and "challenge" in entry:
        raise Refusal('Give either "question" or "challenge", not both.')
    scene, built_in = (last.scene, last.built_in) if last and "scene" not in entry else _scene(entry.get("scene"))
    shown = _names(entry, "show", panels_of(page))
    if "surface" in scene and (page != "optimizers" or not set(shown) <= set(ON_SURFACES)):
        raise Refusal(
            'A surface can be shown only on the page "optimizers", by {panels}.', panels=", ".join(ON_SURFACES)
        )
    return Step(
        _text(entry, "title"),
        _text(entry, "text"),
        page,
        shown,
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
    return Text(tuple((_language(key, language), check.text(key, words)) for language, words in versions.items()))


def _language(key: str, name: str) -> str:
    if not (code := re.fullmatch(r"([a-z]{2})([-_][-\w]+)?", name.lower())):
        raise Refusal('"{key}" needs languages such as "en" and "zh", not {value}.', key=key, value=check.quoted(name))
    return "zh" if code[1] == "cn" else code[1]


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
        if quantity("when", left).kind == "share" and isinstance(right, float) and right > 1:
            raise Refusal(
                '"{name}" is a share from 0 to 1, so it cannot be compared with {value:g}.', name=left, value=right
            )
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
    choices = tuple(Choice(*case) for case in _cases(entry, "choices")) if "choices" in entry else ()
    if choices and not any(choice.when for choice in choices):
        raise Refusal('No choice has a "when", so nothing says which is right.')
    then = _changes(entry, "then")
    usually_hidden = frozenset() if then else telling(page)  # the answer to a "what if" is not on the page yet
    return Question(
        _text(entry, "ask", needed=True),
        quantity("answer", entry["answer"]) if "answer" in entry else None,
        choices,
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
