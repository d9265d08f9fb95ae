"""The one file that students get: a lesson with its data inside.

Data is written afresh from what was loaded, never copied from its file, so nothing unused goes along.
"""

import base64
import hashlib
import io
import json
import re
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from losslab.core.base import check
from losslab.core.base.files import staged, write_atomically
from losslab.core.base.messages import Message, Refusal, concerning
from losslab.core.data.dataset import Dataset, Progress, unwatched
from losslab.core.data.formats.npz import GAPS, ROW_SPLITS
from losslab.core.data.watching import patiently, stage
from losslab.core.io import scenefile
from losslab.core.io.reference import Search
from losslab.core.teaching.lessons import lessonfile
from losslab.core.teaching.lessons.authoring import data_path, packed_pictures, standalone_steps, with_path
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.core.teaching.lessons.lessontext import content_of
from losslab.core.teaching.lessons.pictures import decoded
from losslab.core.teaching.lessons.rehearsal import rehearse

MOST_PACKED = 50_000_000  # bytes of data in one lesson


@dataclass(frozen=True, eq=False)
class PackedData:
    dataset: Dataset
    name: str
    content: bytes
    inside: bool  # or else it is too large, and goes in a file beside the lesson


@dataclass(frozen=True, eq=False)
class Handout:
    """All that students will get, before any of it is written."""

    content: bytes
    data: tuple[PackedData, ...]

    @property
    def apart(self) -> list[PackedData]:
        return [each for each in self.data if not each.inside]

    def write(self, path: Path) -> None:
        with staged(path, self.content, "lesson"):
            for each in self.apart:
                _put(path.with_name(each.name), each.content)


def pack(lesson: Lesson, progress: Progress = unwatched) -> Handout:
    """Return a handout that has been seen to open with the same data, or refuse."""
    steps, room = standalone_steps(lesson), MOST_PACKED
    packed: dict[Dataset, PackedData] = {}
    datasets = _datasets(lesson, stage(progress, 0, 0.4))
    for step, dataset in zip(steps, datasets, strict=True):
        if not (dataset and dataset.source.path):
            continue
        if dataset not in packed:
            content = patiently(partial(_as_npz, dataset), stage(progress, 0.4, 0.6))
            packed[dataset] = PackedData(dataset, _name(dataset, content), content, len(content) <= room)
            room -= len(content) * packed[dataset].inside
        entry = {"path": packed[dataset].name, "checksum": dataset.checksum}
        step["scene"] = {"title": dataset.title, **step["scene"], "data": entry}
    files = {each.name: base64.b64encode(each.content).decode() for each in packed.values() if each.inside}
    files |= packed_pictures(lesson)
    document: dict[str, Any] = {key: lesson.document[key] for key in ("id", "title") if key in lesson.document}
    document |= {"steps": steps} | ({"files": files} if files else {})
    handout = Handout(content_of(document), tuple(packed.values()))
    _reopen(handout, datasets, stage(progress, 0.6, 1))
    return handout


def _datasets(lesson: Lesson, progress: Progress) -> list[Dataset | None]:
    """Open each step's scene, and return its data set if it has one."""
    found: list[Dataset | None] = []
    for index, step in enumerate(lesson.steps):
        if index and step.scene == lesson.steps[index - 1].scene:
            found.append(found[-1])
            continue
        search = Search(lesson.folder, stage(progress, index / len(lesson.steps), (index + 1) / len(lesson.steps)))
        with lessonfile.in_step(index + 1):
            data = None if step.example else scenefile.from_document(step.scene, search).data
        found.append(data.dataset if data else None)
    return found


def _splits(dataset: Dataset) -> list[str]:
    splits = np.full(len(dataset.y), "train", object)
    for name, chosen in (("validation", dataset.validation), ("test", dataset.test)):
        if chosen is not None:
            splits[chosen] = name
    return list(splits)


def _as_npz(dataset: Dataset) -> bytes:
    arrays: dict[str, Any] = {"x": dataset.x, "y": dataset.y, "classes": dataset.classes, ROW_SPLITS: _splits(dataset)}
    if dataset.features:
        arrays["feature_names"] = dataset.features
    if dataset.has_gaps:  # they stay gaps, because a student may choose another split
        arrays |= {"x": np.nan_to_num(dataset.x), GAPS: np.isnan(dataset.x)}
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def _name(dataset: Dataset, content: bytes) -> str:
    """The digest keeps two choices of columns apart, and a file beside the lesson from replacing another."""
    words = re.sub(r"\W+", "-", Path(dataset.title).stem).strip("-")[:40] or "data"
    return f"{words}-{hashlib.sha256(content).hexdigest()[:8]}.npz"


def _reopen(handout: Handout, datasets: list[Dataset | None], progress: Progress) -> None:
    """Open the handout as a student would, in an empty folder."""

    def essence(dataset: Dataset | None) -> object:
        return dataset and (dataset.checksum, dataset.classes, dataset.features, _splits(dataset))

    with concerning(Message("Students could not open this lesson")), tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "lesson"
        handout.write(path)
        lesson = unpacked(lessonfile.read(path), Path(folder))
        rehearse(lesson, stage(progress, 0, 0.3))
        for number, pair in enumerate(zip(datasets, _datasets(lesson, stage(progress, 0.3, 1)), strict=True), 1):
            with lessonfile.in_step(number):
                if essence(pair[0]) != essence(pair[1]):
                    raise Refusal("Its data does not come back the same after packing.")


def unpacked(lesson: Lesson, cache: Path) -> Lesson:
    """Write a lesson's packed files into a folder of their own under `cache`, and point its steps there."""
    files = lesson.document.get("files", {})
    check.keys("files", files, files if isinstance(files, dict) else ())
    if not files:
        return lesson
    folder = cache / hashlib.sha256(json.dumps(files).encode()).hexdigest()[:16]
    used = {data_path(step.scene) for step in lesson.steps}
    for name, text in files.items():
        if name.strip(". ") == "" or any(letter in "/\\:" or not letter.isprintable() for letter in name):
            raise Refusal('"files" needs plain file names, not {name}.', name=check.quoted(name))
        content = decoded(name, text)
        if name in used:
            _put(folder / name, content)
    steps = [
        step | {"scene": with_path(step["scene"], folder / str(path))}
        if (path := data_path(step.get("scene"))) in files
        else step
        for step in lesson.document["steps"]
    ]
    return lessonfile.from_document(lesson.document | {"steps": steps, "files": packed_pictures(lesson)}, lesson.folder)


def _put(path: Path, content: bytes) -> None:
    """A sound copy is left alone, so that a lesson that has opened once also opens on a full disk."""
    with concerning(path):
        if path.is_file() and path.read_bytes() == content:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # a damaged copy, which may have been read as data
    write_atomically(path, content)
