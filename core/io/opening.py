"""From what the user named, be it a scene, a data set or a preset, to a scene."""

import codecs
import os
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Progress, Source, unwatched
from losslab.core.data.reading import NAMED
from losslab.core.io import scenefile
from losslab.core.io.presets import PRESETS, preset
from losslab.core.io.reference import Search, read_shared
from losslab.core.scene.recipes import first_scene
from losslab.core.scene.scene import Scene

LESSON_SUFFIX = ".losslesson"


def is_lesson_file(path: Path) -> bool:
    return path.suffix.lower() == LESSON_SUFFIX


def is_scene_file(path: Path) -> bool:
    """A scene is known by its suffix, or under any other name by its opening brace."""
    if path.suffix.lower() in (*scenefile.SUFFIXES, LESSON_SUFFIX):
        return not is_lesson_file(path)
    with suppress(OSError, ValueError), path.open("rb") as file:
        return file.read(64).lstrip(codecs.BOM_UTF8).lstrip().startswith(b"{")
    return False


def source_of(name: str) -> Source | None:
    """Return where to read a data set from, or None if this names a scene. A file wins over a built-in name."""
    path = Path(name)
    if is_lesson_file(path):
        raise Refusal("{name} is a lesson, which only the window can open.", name=name)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on odd names)
        if name in PRESETS:
            return None
        if name in NAMED and not os.path.isdir(path):  # noqa: PTH112
            return Source(name=name)
        if not path.suffix and not os.path.isdir(path):  # noqa: PTH112
            known = ", ".join([*PRESETS, *NAMED])
            raise Refusal("{name}: no such file or preset. The presets are {known}.", name=name, known=known)
    return None if is_scene_file(path) else Source(path)


def open_scene(name: str, progress: Progress = unwatched, label: str | None = None) -> Scene:
    if source := source_of(name):
        return open_data(replace(source, label=label), progress)
    if label:
        raise Refusal("{name}: --label is for a table, and this is a scene.", name=name)
    return scenefile.load(Path(name), Search(progress=progress)) if is_scene_file(Path(name)) else preset(name)


@cache
def fashion_scene() -> Scene:
    """Fashion-MNIST, read and prepared once, so that the topics' examples share its pictures."""
    return open_data(Source(name="fashion-mnist"))


def open_data(source: Source, progress: Progress = unwatched) -> Scene:
    return first_scene(read_shared(source, lambda share: progress(0.9 * share)))
