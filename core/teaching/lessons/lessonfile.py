"""Reading lesson files: JSON with no code in it. docs/lesson-file.md describes every key."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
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
    Play,
    Question,
    Step,
    Text,
)
from losslab.core.teaching.lessons.lessontext import FORMAT, Decoder, FromEditor
from losslab.core.teaching.lessons.listings import LISTINGS
from losslab.core.teaching.lessons.measures import Quantity, mistake_in, quantity
from losslab.core.teaching.lessons.panels import ON_SURFACES, PANELS, PARTS, RESULTS, TEXT, panels_of
from losslab.core.teaching.lessons.pictures import Picture, packed_picture
from losslab.core.teaching.lessons.topics import EXAMPLES, SURFACE_EXAMPLE, TOPICS

MOST_STEPS, MOST_LETTERS, MOST_CHOICES = 500, 5_000, 8
MOST_CONDITIONS = 50

PLAY_SECONDS, LONGEST_PLAY = 3.0, 60

_STEP_KEYS = (
    *("id", "title", "text", "footnote", "notes", "page", "topic", "show", "without", "picture", "listing"),
    *("scene", "set", "secret", "play", "question", "challenge"),
)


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
                check_blanks(step)
    return lesson


def check_blanks(step: Step) -> None:
    for text in step.texts:
        for _, words in text.versions:
            if mistake := mistake_in(words):
                raise mistake


def from_document(document: Any, folder: Path) -> Lesson:
    check.version(document, FORMAT)
    check.keys("lesson", document, ("format", "id", "title", "steps", "files"))
    entries = check.items("steps", document.get("steps"))
    check.number("len(steps)", len(entries), most=MOST_STEPS)
    steps: list[Step] = []
    picture = cache(lambda name: packed_picture(name, document.get("files")))  # many steps may show the same one
    for number, entry in enumerate(entries, 1):
        with in_step(number):
            step = _step(check.keys("step", entry, _STEP_KEYS), steps[-1] if steps else None, picture)
            if step.id and any(step.id == each.id for each in steps):
                raise Refusal('Two steps have the "id" {value}.', value=check.quoted(step.id))
            if document.get("format") == 1 and entry.get("show") == []:  # there it meant the whole page
                step = replace(step, text_alone=False)
            steps.append(step)
    title = _text(document, "title")
    key = hashlib.sha256(json.dumps([title.versions, steps[0].title.versions]).encode()).hexdigest()[:12]
    return Lesson(_id(document) or key, title, tuple(steps), document, folder)


@contextmanager
def in_step(number: int) -> Iterator[None]:
    with concerning(Message("step {count}", count=number)):
        yield


def _step(entry: Document, last: Step | None, picture: Callable[[str], Picture]) -> Step:
    page, topic = _place(entry, last.page if last else "workbench")
    for one, other in (("question", "challenge"), ("picture", "listing")):
        if one in entry and other in entry:
            raise Refusal('Give either "{one}" or "{other}", not both.', one=one, other=other)
    if last and not ("scene" in entry or topic):
        scene, example, built_in = last.scene, last.example, last.built_in
    else:
        scene, example, built_in = _scene(entry.get("scene", f"{page}/{topic}" if topic else None))
    show = _names(entry, "show", [*panels_of(page), TEXT])
    if TEXT in show and len(show) > 1:
        raise Refusal('A step that shows "text" cannot show panels too.')
    names_nothing = not (show or topic) and ("picture" in entry or "listing" in entry)
    text_alone = TEXT in show or names_nothing or (entry.get("show") == [] and not ("scene" in entry or topic))
    on_surface = "surface" in scene or example == SURFACE_EXAMPLE
    fits = page == "optimizers" and set(show) <= set(ON_SURFACES) and f"{page}/{topic}" in (f"{page}/", SURFACE_EXAMPLE)
    if on_surface and ("listing" in entry or not (fits or text_alone)):
        raise Refusal(
            'A surface can be shown only on the page "optimizers", by {panels}.', panels=", ".join(ON_SURFACES)
        )
    return Step(
        _text(entry, "title"),
        _text(entry, "text"),
        page,
        () if TEXT in show else show,
        scene,
        built_in,
        _changes(entry, "set"),
        _question(entry["question"], page) if "question" in entry else None,
        _challenge(entry["challenge"]) if "challenge" in entry else None,
        id=_id(entry),
        topic=topic,
        example=example,
        text_alone=text_alone,
        picture=picture(check.spelt("picture", entry["picture"])) if "picture" in entry else None,
        listing=check.choice("listing", entry["listing"], LISTINGS) if "listing" in entry else "",
        notes=_text(entry, "notes"),
        footnote=_text(entry, "footnote"),
        play=_play(entry["play"]) if "play" in entry else None,
        without=_names(entry, "without", _parts_of(page)),
        secret=_secret(entry),
    )


def _parts_of(page: str) -> list[str]:
    return list(dict.fromkeys([*PARTS, *panels_of(page)]))


def _id(entry: Document) -> str:
    if "id" in entry and not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,59}", check.text("id", entry["id"])):
        raise Refusal(
            '"id" takes up to 60 of a to z, digits and hyphens, not {value}.', value=check.quoted(entry["id"])
        )
    return str(entry.get("id", ""))


def _place(entry: Document, last_page: str) -> tuple[str, str]:
    """Return the page and the topic. A topic brings its page along, if the last step's has none of that name."""
    page = check.choice("page", entry.get("page", last_page), PANELS)
    if "topic" not in entry:
        return page, ""
    pages = [page] if "page" in entry else [*reversed(TOPICS), page]
    owners = {topic: each for each in pages for topic in TOPICS[each]}
    topic = check.choice("topic", entry["topic"], sorted(owners))
    return owners[topic], topic


def _scene(value: Any) -> tuple[Document, str, bool]:
    """Return the scene's document or else the name of its example, and whether it is built in."""
    if isinstance(value, dict):
        return value, "", False
    name = check.choice("scene", presets.DEFAULT if value is None else value, [*presets.PRESETS, *NAMED, *EXAMPLES])
    if name in EXAMPLES:
        return {}, name, True
    return read_json(presets.path_of(name)) if name in presets.PRESETS else {"data": name}, "", True


def _play(value: Any) -> Play:
    entry = dict(check.keys("play", value, (*changes.NAMES, "seconds")))
    seconds = check.number("seconds", entry.pop("seconds", PLAY_SECONDS), 0.1, LONGEST_PLAY)
    if not entry:
        raise Refusal('"play" needs a change to make, such as "descend".')
    return Play(entry, seconds)


def _secret(entry: Document) -> tuple[Quantity, ...]:
    names = _list(entry, "secret")
    check.number("len(secret)", len(names), most=MOST_CONDITIONS)
    return tuple(quantity("secret", name, whole=True) for name in names)


def text_from(value: Any) -> Text:
    return _text({"text": value}, "text")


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


def _cases(entry: Document, key: str, *more_keys: str) -> list[Document]:
    cases = [check.keys(key, each, ("text", "when", *more_keys)) for each in check.items(key, entry.get(key))]
    check.number(f"len({key})", len(cases), most=MOST_CHOICES)
    return cases


def _choices(entry: Document) -> tuple[Choice, ...]:
    choices = tuple(
        Choice(_text(case, "text", needed=True), _conditions(case), check.flag("right", case.get("right", False)))
        for case in _cases(entry, "choices", "right")
    )
    ticks, computed = sum(choice.right for choice in choices), any(choice.when for choice in choices)
    if not (ticks or computed):
        raise Refusal('No choice has a "when" or is marked "right", so nothing says which is right.')
    if ticks + computed > 1:
        raise Refusal('Only one choice can be marked "right", and then none can have a "when".')
    return choices


def _question(value: Any, page: str) -> Question:
    entry = check.keys("question", value, ("ask", "answer", "choices", "then", "because", "hide", "secret"))
    if ("answer" in entry) == ("choices" in entry):
        raise Refusal('A question needs either "answer" or "choices".')
    choices = _choices(entry) if "choices" in entry else ()
    answer = quantity("answer", entry["answer"]) if "answer" in entry else None
    then = _changes(entry, "then")
    tested = [side for choice in choices for each in choice.when for side in (each.left, each.right)]
    deciding = tuple(dict.fromkeys(each for each in (answer, *tested) if isinstance(each, Quantity)))
    masked = () if then or entry.get("hide") == [] else deciding  # a "what if" has no answer on the page yet
    return Question(
        _text(entry, "ask", needed=True),
        answer,
        choices,
        then,
        _text(entry, "because"),
        frozenset(_names(entry, "hide", [RESULTS, *_parts_of(page)])),
        masked + _secret(entry),
    )


def _challenge(value: Any) -> Challenge:
    entry = check.keys("challenge", value, ("task", "goals", "hint", "solution", "because"))
    goals = tuple(Goal(_text(case, "text", needed=True), _conditions(case)) for case in _cases(entry, "goals"))
    if not all(goal.when for goal in goals):
        raise Refusal('Every goal needs a "when".')
    task, solution = _text(entry, "task", needed=True), _changes(entry, "solution")
    return Challenge(task, goals, _text(entry, "hint"), solution, _text(entry, "because"))
