"""A lesson being written. It is kept as its document, so that what the editor does not know of is kept too."""

from dataclasses import dataclass, replace
from typing import Any

from losslab.core.base.jsonfile import Document
from losslab.core.io import scenefile
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons.authoring import standalone_steps
from losslab.core.teaching.lessons.lesson import Lesson


@dataclass(frozen=True)
class Draft:
    title: Any = ""
    steps: tuple[Document, ...] = ()

    @classmethod
    def of(cls, lesson: Lesson) -> "Draft":
        return cls(lesson.document.get("title", ""), tuple(standalone_steps(lesson)))

    @property
    def document(self) -> Document:
        return {"title": self.title, "steps": list(self.steps)}

    def inserted(self, index: int, step: Document) -> "Draft":
        return replace(self, steps=(*self.steps[:index], step, *self.steps[index:]))

    def without(self, index: int) -> "Draft":
        return replace(self, steps=(*self.steps[:index], *self.steps[index + 1 :]))

    def moved(self, index: int, to: int) -> "Draft":
        return self.without(index).inserted(to, self.steps[index])

    def amended(self, index: int, **entries: Any) -> "Draft":
        """Change some keys of one step. None removes a key."""
        step = {key: value for key, value in (self.steps[index] | entries).items() if value is not None}
        return self.without(index).inserted(index, step)


def view_entries(scene: Scene, page: str, show: tuple[str, ...]) -> Document:
    """Return the keys of a step that shows this view."""
    return {"page": page, "show": list(show), "scene": scenefile.to_document(scene)}


def words_in(text: Any, language: str) -> str:
    if not isinstance(text, dict):
        return str(text or "")
    return str(text.get(language) or text.get("en") or next(iter(text.values())))


def reworded(text: Any, language: str, words: str) -> Any:
    """Change one language of a text, and leave any others."""
    if words == words_in(text, language):
        return text or ""
    return text | {language: words} if isinstance(text, dict) else words
