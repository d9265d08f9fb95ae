"""Saving a lesson, and taking its steps out of their order and their folder."""

from pathlib import Path
from typing import Any

from losslab.core.base.files import write_atomically
from losslab.core.base.jsonfile import Document
from losslab.core.data.reading import NAMED
from losslab.core.io import presets
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.core.teaching.lessons.lessontext import content_of
from losslab.core.teaching.lessons.panels import TEXT


def save(document: Document, path: Path) -> None:
    write_atomically(path, content_of(document), "lesson")


def standalone_steps(lesson: Lesson) -> list[Document]:
    """Return steps that owe nothing to their order or to the lesson's folder, so that they can be moved."""
    steps, scene = [], presets.DEFAULT
    for entry, step in zip(lesson.document["steps"], lesson.steps, strict=True):
        scene = step.example or entry.get("scene", scene) or presets.DEFAULT
        entry = entry | {"show": [TEXT]} if step.text_alone else entry
        path = data_path(scene)
        steps.append(entry | {"page": step.page, "scene": with_path(scene, lesson.folder / path) if path else scene})
    return steps


def data_path(scene: Any) -> str | None:
    data = scene.get("data") if isinstance(scene, dict) else None
    path = data.get("path") if isinstance(data, dict) else None if data in tuple(NAMED) else data
    return path if isinstance(path, str) else None


def with_path(scene: Any, path: Path | str) -> Document:
    data = scene["data"] if isinstance(scene["data"], dict) else {}
    return {**scene, "data": data | {"path": Path(path).as_posix()}}


def packed_pictures(lesson: Lesson) -> dict[str, str]:
    """Return those of the lesson's "files" that its steps show."""
    return {step.picture.name: lesson.document["files"][step.picture.name] for step in lesson.steps if step.picture}
