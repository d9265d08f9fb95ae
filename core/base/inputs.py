"""The files that this process has read. Readers list them here, and `files` asks before every write."""

import os
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from losslab.core.base.messages import Refusal

Saved = Literal["scene", "lesson"]  # what may be saved over a file of its own kind
Kind = Saved | Literal["data", "weights"]


class Input(NamedTuple):
    path: Path
    kind: Kind
    suffixes: tuple[str, ...]  # for a folder: a new file with one of these would join the data


_inputs: dict[Hashable, Input] = {}


def protect(path: Path, kind: Kind = "data", suffixes: tuple[str, ...] = ()) -> None:
    """Keep outputs off this file from now on, under whatever name or link they reach it."""
    entry = Input(path.absolute(), kind, suffixes)
    _inputs.update(dict.fromkeys(_keys(entry.path), entry))


def refuse_to_replace(path: Path, saved: Saved | None = None) -> None:
    """Raise a Refusal if writing to `path` would change an input. `saved` is what would be written."""
    target = Path(os.path.realpath(path))
    for found in _found_at(target):
        if found.kind == "data":
            raise Refusal("{path} has been read as the data set itself, or part of it. Choose another name.", path=path)
        if found.kind == "weights":
            raise Refusal("{path} holds weights that have been imported. Choose another name.", path=path)
        if found.kind != saved:
            raise Refusal("{path} is a scene or a lesson that has been opened. Choose another name.", path=path)
    if any(target.name.lower().endswith(folder.suffixes) for folder in _found_at(target.parent)):
        raise Refusal("{path} would become one of the data set's pictures. Choose another folder.", path=path)


def same_file(one: Path, other: Path) -> bool:
    """Return whether two names lead to one file, which need not exist yet."""
    with suppress(OSError, ValueError):
        return one.samefile(other)
    return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))


def _keys(path: Path) -> list[Hashable]:
    """The inode finds a file under any other name. The name finds it after an editor has given it a new inode."""
    with suppress(OSError, ValueError):
        status = path.stat()
        return [str(path), (status.st_dev, status.st_ino)]
    return []


def _found_at(path: Path) -> list[Input]:
    """The inode of a deleted file is soon given to another, so each match is confirmed."""
    return [found for key in _keys(path) if (found := _inputs.get(key)) and same_file(found.path, path)]
