"""The file that a student hands in: a name, first answers and solutions. It is JSON, and holds no verdicts."""

import hashlib
import json
import re
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from losslab.core.base import check
from losslab.core.base.files import write_atomically
from losslab.core.base.jsonfile import Document, read_json
from losslab.core.base.messages import Refusal, concerning
from losslab.core.teaching.lessons.authoring import data_path
from losslab.core.teaching.lessons.lesson import Lesson, Step

SUFFIX = ".losshandin"
FORMAT = 1
MOST_BYTES = 10_000_000  # a few kB is usual, but a solution may be a trained network
LONGEST_NAME = 100


class Work(NamedTuple):
    version: str  # of the step that was answered
    guess: float | None = None  # a number, or the index of a choice
    changes: Document | None = None  # the entries of the scene file that solved a challenge, or that a guess was about


@dataclass(frozen=True)
class HandIn:
    name: str
    lesson: str  # its key
    title: str
    steps: dict[str, Work]  # by key, for every step with a task


def version_of(step: Step) -> str:
    """Digest what decides a step's mark. Its words do not, nor where its data is kept, which packing changes."""
    scene = {key: value for key, value in step.scene.items() if key != "title"}
    deciding: list[object] = [scene | ({"data": ""} if data_path(scene) else {}), step.example, step.changes]
    if question := step.question:
        choices = [(choice.when, choice.right) for choice in question.choices]
        deciding += [step.play and step.play.changes, question.then, question.answer, choices]
    if step.challenge:
        deciding += [goal.when for goal in step.challenge.goals]
    return hashlib.sha256(json.dumps(deciding, sort_keys=True, default=astuple).encode()).hexdigest()[:12]


def hand_in(lesson: Lesson, kept: Document, name: str = "") -> HandIn:
    """Gather the work that was `kept` with the student's progress."""
    steps = {}
    for key, step in zip(lesson.step_keys, lesson.steps, strict=True):
        if step.has_task:
            work = kept.get(key, {})
            if (changes := work.get("changes")) is not None:
                changes = {entry: value for entry, value in changes.items() if entry != "history"}
                changes |= {"data": "changed"} if "data" in changes else {}  # its path is the student's own business
            steps[key] = Work(version_of(step), work.get("guess"), changes)
    return HandIn(name, lesson.key, lesson.title.said("en"), steps)


def save(handed: HandIn, path: Path) -> None:
    steps = {
        key: {part: value for part, value in work._asdict().items() if value is not None}
        for key, work in handed.steps.items()
    }
    heading = {"format": FORMAT, "name": checked_name(handed.name), "lesson": handed.lesson, "title": handed.title}
    content = json.dumps(heading | {"steps": steps}, ensure_ascii=False).encode() + b"\n"
    with concerning(path):
        _check_size(len(content))
    write_atomically(path, content)


def read(path: Path) -> HandIn:
    with concerning(path):
        if not path.is_file():
            raise Refusal("this is not a file that Hand In wrote.")
        _check_size(path.stat().st_size)
        document = read_json(path)
        if not (isinstance(document, dict) and "lesson" in document):
            raise Refusal("this is not a file that Hand In wrote.")
        check.version(document, FORMAT)
        check.keys("hand-in", document, ("format", "name", "lesson", "title", "steps"))
        steps = {key: _work(key, entry) for key, entry in _object("steps", document.get("steps")).items()}
        lesson, title = check.text("lesson", document["lesson"]), check.text("title", document.get("title", ""))
        return HandIn(checked_name(document.get("name")), lesson, title, steps)


def checked_name(value: Any) -> str:
    name = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", check.text("name", value)).strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise Refusal("A name is needed, of at most {most} letters.", most=LONGEST_NAME)
    return name


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise Refusal("A hand-in can be at most {most} MB.", most=MOST_BYTES // 10**6)


def _object(key: str, value: Any) -> Document:
    return check.keys(key, value, value if isinstance(value, dict) else ())


def _work(key: str, value: Any) -> Work:
    """Any other key, such as a verdict that someone has added, is ignored."""
    with concerning(check.quoted(key)):
        entry = _object("steps", value)
        guess, changes = entry.get("guess"), entry.get("changes")
        return Work(
            check.text("version", entry.get("version")),
            None if guess is None else check.number("guess", guess),
            None if changes is None else _object("changes", changes),
        )
