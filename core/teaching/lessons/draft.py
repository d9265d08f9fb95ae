"""A lesson being written, kept as its document. Each step names its own scene, so none depends on another."""

import base64
import hashlib
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from losslab.core.base.jsonfile import Document
from losslab.core.teaching.lessons import lessonfile
from losslab.core.teaching.lessons.authoring import packed_pictures, standalone_steps
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.core.teaching.lessons.panels import PARTS, RESULTS
from losslab.core.teaching.lessons.topics import TOPICS

Keys = tuple[str | int, ...]  # the way into a step, such as ("question", "choices", 0, "text")


@dataclass(frozen=True)
class Draft:
    title: Any = ""
    steps: tuple[Document, ...] = ()
    pictures: dict[str, str] = field(default_factory=dict)  # in base64, by name
    id: str = ""

    @classmethod
    def of(cls, lesson: Lesson) -> "Draft":
        title, steps = lesson.document.get("title", ""), tuple(map(_with_listed_conditions, standalone_steps(lesson)))
        return cls(title, steps, packed_pictures(lesson), lesson.document.get("id", ""))

    @property
    def document(self) -> Document:
        files = {step["picture"]: self.pictures[step["picture"]] for step in self.steps if "picture" in step}
        extras = {key: value for key, value in (("id", self.id), ("files", files)) if value}
        return {"title": self.title, "steps": list(self.steps), **extras}

    def lesson(self, folder: Path) -> Lesson:
        return lessonfile.from_document(self.document, folder)

    def language(self, preferred: str) -> str:
        """Return the language to write in: the preferred one, unless the steps are only in the other."""
        used = {code for step in self.steps for key in ("title", "text") for code in versions_of(step.get(key))}
        return preferred if preferred in used else min(used & {"en", "zh"}, default=preferred)

    def only(self, index: int) -> "Draft":
        return replace(self, steps=(self.steps[index],))

    def without(self, index: int) -> "Draft":
        return replace(self, steps=(*self.steps[:index], *self.steps[index + 1 :]))

    def moved(self, index: int, to: int) -> "Draft":
        return self.without(index).inserted(to, self.steps[index])

    def with_step(self, index: int, step: Document) -> "Draft":
        return self.without(index).inserted(index, step)

    def with_copies(self, index: int, source: "Draft") -> "Draft":
        """Insert all of another draft's steps, with their pictures. Each gets a new id, for students' progress."""
        draft = self
        for place, step in enumerate(source.steps, index):
            draft = draft.inserted(place, step | {"id": os.urandom(4).hex()})
            if name := step.get("picture"):
                draft = draft.with_picture(place, name, base64.b64decode(source.pictures[name]))
        return draft

    def with_picture(self, index: int, name: str, content: bytes) -> "Draft":
        packed, file = base64.b64encode(content).decode(), Path(name.replace(":", "-").replace("\\", "-"))
        taken = self.pictures.get(file.name, packed) != packed
        name = f"{file.stem}-{hashlib.sha256(content).hexdigest()[:8]}{file.suffix}" if taken else file.name
        step = amended(self.steps[index], {"picture": name, "listing": None})
        return replace(self.with_step(index, step), pictures=self.pictures | {name: packed})

    def inserted(self, index: int, step: Document) -> "Draft":
        return replace(self, steps=(*self.steps[:index], step, *self.steps[index:]))


def value_at(entry: Any, keys: Keys) -> Any:
    """Return None if there is nothing there."""
    for key in keys:
        if not entry or (key not in entry if isinstance(key, str) else key >= len(entry)):
            return None
        entry = entry[key]
    return entry


def with_value(entry: Any, keys: Keys, value: Any) -> Any:
    """Return a copy with one value changed. None removes it, and the index past the end of a list adds to it."""
    if not keys:
        return value
    key, value = keys[0], with_value(value_at(entry, keys[:1]), keys[1:], value)
    if isinstance(key, str):
        return amended(entry or {}, {key: value})
    return [*(entry or [])[:key], *([] if value is None else [value]), *(entry or [])[key + 1 :]]


def amended(entry: Document, entries: Document) -> Document:
    """None removes a key."""
    return {key: value for key, value in (entry | entries).items() if value is not None}


def on_topic(step: Document, page: str, topic: str) -> Document:
    """Return the step showing a whole topic. It no longer names the panels of any other page."""
    if page != step.get("page"):
        for keys, anywhere in ((("without",), PARTS), (("question", "hide"), (RESULTS,))):
            if names := value_at(step, keys):
                step = with_value(step, keys, [name for name in names if name in anywhere] or None)
    return amended(step, {"page": page, "topic": topic if topic in TOPICS[page] else None, "show": None})


def _with_listed_conditions(step: Document) -> Document:
    """A file may give one condition in place of a list of them."""
    for keys in (("question", "choices"), ("challenge", "goals")):
        for index, case in enumerate(value_at(step, keys) or ()):
            if isinstance(value_at(case, ("when", 0)), str):
                step = with_value(step, (*keys, index, "when"), [case["when"]])
    return step


def versions_of(text: Any) -> dict[str, str]:
    """Return the words of a text by their language."""
    return {language: words for language, words in lessonfile.text_from(text or "").versions if words}


def words_in(text: Any, language: str) -> str:
    """Return a text in this language, or else in any."""
    return lessonfile.text_from(text or "").said(language)


def reworded(text: Any, language: str, words: str) -> Any:
    """Change one language of a text, and leave any others."""
    versions = amended(versions_of(text), {language: words or None})
    return versions.get("en", "") if versions.keys() <= {"en"} else versions
