"""Making a student's imports work as they did in the assignment's notebook. This changes the whole process."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from losslab.core.teaching.checking.solution import FRAMEWORKS, OLD_NAMES, OLD_NUMPY

DEPTH = 3  # how many folders around the file may be packages


class _OwnPackages:
    """Finds `cs231n` for a file that lies inside it, with or without __init__.py."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._parents = {folder.name: str(folder.parent) for folder in folders}

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self._parents[name]]) if name in self._parents else None


def namespace_for(file: Path) -> dict[str, Any]:
    """Return the globals in which to run the file."""
    builtins = _module("past.builtins", range=range, **OLD_NAMES)
    _module("past", builtins=builtins)
    vars(np).update(OLD_NUMPY)
    for name in FRAMEWORKS:  # they take seconds and gigabytes to load, and their code is not checked
        sys.modules[name] = None  # type: ignore[assignment]
    folders = list(file.parents)[:DEPTH][::-1]
    sys.path.append(str(file.parent))
    sys.meta_path.append(_OwnPackages(folders))
    sys.argv = [str(file)]
    package = ""
    for folder in folders:  # for relative imports. An __init__.py is not run: the course's imports every classifier
        package = f"{package}._inner" if package else "_submission"
        _module(package, __path__=[str(folder)])
    return vars(_module(f"{package}.solution", __package__=package, __file__=str(file)))


def _module(name: str, **contents: object) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(contents)
    return module
