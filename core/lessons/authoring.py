"""Writing lesson files, and packing a lesson's data into the one file that students get."""

import base64
import binascii
import hashlib
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from losslab.core import check, presets
from losslab.core.data.reading import NAMED
from losslab.core.files import write_atomically
from losslab.core.jsonfile import Document, as_content
from losslab.core.lessons.lesson import Lesson
from losslab.core.lessons.lessonfile import FORMAT, from_document
from losslab.core.messages import Refusal, concerning
from losslab.core.reference import relative

MOST_PACKED = 50_000_000  # bytes of data in one lesson


def save(document: Document, path: Path) -> None:
    """A step to a paragraph and a key to a line, so that the file can be edited by hand."""

    def entries(some: Document, indent: str) -> str:
        return ",\n".join(f'{indent}"{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in some.items())

    rest = {"format": FORMAT} | {key: value for key, value in document.items() if key != "steps"}
    steps = ",\n".join("    {\n" + entries(step, " " * 6) + "\n    }" for step in document["steps"])
    write_atomically(
        path, as_content("{\n" + entries(rest, "  ") + ',\n  "steps": [\n' + steps + "\n  ]\n}\n"), "lesson"
    )


def standalone_steps(lesson: Lesson) -> list[Document]:
    """Return steps that owe nothing to their order or to the lesson's folder, so that they can be moved."""
    steps, scene = [], presets.DEFAULT
    for entry, step in zip(lesson.document["steps"], lesson.steps, strict=True):
        scene = entry.get("scene") or scene
        path = _data_path(scene)
        steps.append(entry | {"page": step.page, "scene": _with_path(scene, lesson.folder / path) if path else scene})
    return steps


def _data_path(scene: Any) -> str | None:
    data = scene.get("data") if isinstance(scene, dict) else None
    path = data.get("path") if isinstance(data, dict) else None if data in tuple(NAMED) else data
    return path if isinstance(path, str) else None


def _with_path(scene: Any, path: Path | str) -> Document:
    data = scene["data"] if isinstance(scene["data"], dict) else {}
    return {**scene, "data": data | {"path": Path(path).as_posix()}}


def export(lesson: Lesson, path: Path) -> list[Path]:
    """Save a lesson with its data files inside. Return the folders and large files that must go with it."""
    steps, names, room = standalone_steps(lesson), dict[Path, str](), MOST_PACKED
    files: dict[str, str] = {}
    for step in steps:
        if not (given := _data_path(step["scene"])):
            continue
        source = Path(given)
        with concerning(source):
            if source not in names and source.is_file() and source.stat().st_size <= room:
                content = source.read_bytes()
                names[source] = _free_name(source.name, files)
                files[names[source]] = base64.b64encode(content).decode()
                room -= len(content)
            if path.exists() and source.exists() and path.samefile(source):
                raise Refusal("{path} is the data set itself. Choose another name.", path=path)
        step["scene"] = _with_path(step["scene"], names.setdefault(source, relative(source, path.absolute().parent)))
    packed = {"files": files} if files else {}
    save({"title": lesson.document.get("title", ""), "steps": steps, **packed}, path)
    return [source for source, name in names.items() if name not in files]


def _free_name(name: str, taken: Collection[str]) -> str:
    while name.casefold() in map(str.casefold, taken):  # a student's disk may not tell A.csv from a.csv
        name = f"{len(taken)}-{name}"
    return name


def unpacked(lesson: Lesson, cache: Path) -> Lesson:
    """Write a lesson's packed files into a folder of their own under `cache`, and point its steps there."""
    files = lesson.document.get("files", {})
    check.keys("files", files, files if isinstance(files, dict) else ())
    if not files:
        return lesson
    folder = cache / hashlib.sha256(json.dumps(files).encode()).hexdigest()[:16]
    used = {_data_path(step.scene) for step in lesson.steps}
    for name, text in files.items():
        if name.strip(". ") == "" or any(letter in "/\\:" or not letter.isprintable() for letter in name):
            raise Refusal('"files" needs plain file names, not {name}.', name=check.quoted(name))
        try:
            content = base64.b64decode(check.text(name, text), validate=True)
        except (binascii.Error, ValueError) as error:
            raise Refusal("The packed file {name} is damaged.", name=check.quoted(name)) from error
        if name in used:
            _put(folder / name, content)
    steps = [
        step | {"scene": _with_path(step["scene"], folder / str(path))}
        if (path := _data_path(step.get("scene"))) in files
        else step
        for step in lesson.document["steps"]
    ]
    return from_document({"title": lesson.document.get("title", ""), "steps": steps}, lesson.folder)


def _put(path: Path, content: bytes) -> None:
    """A sound copy is left alone, so that a lesson that has opened once also opens on a full disk."""
    with concerning(path):
        if path.is_file() and path.read_bytes() == content:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # a damaged copy, which may have been read as data
    write_atomically(path, content)
