"""Checking a student's file, notebook, folder or zip. Its code runs in a child process, so that nothing it does can
hang or end LossLab.

This guards against accidents. It is no sandbox: the code can do whatever its owner can.
"""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from losslab.core.base.messages import Message, Refusal, concerning
from losslab.core.teaching.checking.child import LOADED, Job
from losslab.core.teaching.checking.marking import FUNCTIONS, with_penalties_compared
from losslab.core.teaching.checking.marks import Finding, Mark, Report
from losslab.core.teaching.checking.server import Server
from losslab.core.teaching.checking.source import DEFINITIONS, Source, imported_by, needed_for, read_source
from losslab.core.teaching.checking.unpacking import code_files, is_archive

SECONDS = 10.0  # for loading a file, and for each function
LOADED_WITHIN = 3.0  # a short limit should not cut off the file's imports


class Checker:
    """Checks submissions one after another, and starts Python and NumPy only once. Give each thread its own.

    `check_cancelled` may raise, to give up.
    """

    def __init__(
        self, seconds: float = SECONDS, seed: int = 0, check_cancelled: Callable[[], None] = lambda: None
    ) -> None:
        self._seconds, self._seed, self._check_cancelled = seconds, seed, check_cancelled
        self._server = Server()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def check(self, path: Path) -> Report:
        """Raise a Refusal if the submission cannot be read, has no code, or has only files that cannot be run."""
        with concerning(path):
            if path.is_dir() or is_archive(path):
                with tempfile.TemporaryDirectory(prefix="losslab-zip-", ignore_cleanup_errors=True) as scratch:
                    return self._check_files(code_files(path, Path(scratch)))
            source = read_source(path, FUNCTIONS)
            if source.cells and (imported := _files_imported_by(source)):
                return self._check_files({path.name: path} | imported, used_in=f"{path.name} {source.text}")
            report = Report(self._marks(path.name, source), _others(source), {path.name: source.text})
            if not report.marks and not report.others:
                raise Refusal("it defines none of the assignment's functions, such as softmax_loss_naive.")
            return report

    def _check_files(self, files: dict[str, Path], used_in: str = "") -> Report:
        """A file that cannot be run does not stop the others. `used_in` keeps to what a text names."""
        if not files:
            raise Refusal("it holds no Python file or notebook.")
        wanted = [name for name in FUNCTIONS if not used_in or re.search(rf"\b{name}\b", used_in)]
        marks: list[Mark] = []
        others: list[str] = []
        texts, refusals = {}, []
        for name, file in files.items():
            self._check_cancelled()
            defined = []
            with suppress(Refusal, OSError):
                source = read_source(file, FUNCTIONS)
                defined = source.defines(wanted)
            if not defined:
                if file.name != "__init__.py" and (not used_in or file.stem in used_in):
                    others.append(file.name)
                continue
            texts[name] = source.text
            try:
                with concerning(name):
                    marks += self._marks(name, source, defined)
                    others += (each for each in _others(source) if not used_in or each in used_in)
            except Refusal as refusal:
                refusals.append(refusal)
                cause = Finding("cannot-run", Message(refusal.template, **refusal.values))
                marks += (Mark(each, "not checked", (cause,), file=name) for each in defined)
        if refusals and len(refusals) == len(texts):
            raise refusals[0]
        return Report(tuple(marks), tuple(dict.fromkeys(others)), texts)

    def _marks(self, name: str, source: Source, wanted: list[str] | None = None) -> tuple[Mark, ...]:
        source.statements()  # a syntax error needs no process
        marks: list[Mark] = []
        waiting = wanted or source.defines(FUNCTIONS)
        while waiting:  # a function that hangs or crashes takes its process along; the others get a new one
            marks += self._run(source, waiting)
        return tuple(replace(mark, file=name) for mark in with_penalties_compared(marks))

    def _run(self, source: Source, waiting: list[str]) -> Iterator[Mark]:
        """Mark functions, and take them off the list, for as long as one process lasts."""
        patience = max(self._seconds, LOADED_WITHIN)
        with self._server.running(Job(source, waiting, self._seed, patience)) as folder:
            loaded = self._server.result(folder / LOADED, patience, self._check_cancelled)
            if not isinstance(loaded, list):
                raise Refusal("{cause}", cause=loaded.message if isinstance(loaded, Finding) else loaded)
            waiting[:] = loaded
            while waiting:
                name = waiting.pop(0)
                result = self._server.result(folder / name, self._seconds, self._check_cancelled)
                if isinstance(result, Finding):
                    yield Mark(name, "wrong", (result,))
                    return
                yield result


def check_submission(
    path: Path, seconds: float = SECONDS, seed: int = 0, check_cancelled: Callable[[], None] = lambda: None
) -> Report:
    with Checker(seconds, seed, check_cancelled) as checker:
        return checker.check(path)


def preview(path: Path) -> str:
    """Return the code of a single file, to show while it runs and if it is refused."""
    with suppress(Refusal, OSError):
        return read_source(path, FUNCTIONS).text
    return ""


def _others(source: Source) -> tuple[str, ...]:
    """Name the functions and classes that are neither checked nor helpers of one that is."""
    statements = source.statements()
    needed = needed_for(FUNCTIONS, statements)
    return tuple(dict.fromkeys(s.name for s in statements if isinstance(s, DEFINITIONS) and s not in needed))


def _files_imported_by(notebook: Source) -> dict[str, Path]:
    """The assignment's notebooks only call the functions, which are somewhere in the package beside them."""
    folder, files = notebook.path.parent, []
    for top in sorted({module.partition(".")[0] for module in imported_by(notebook.statements())}):
        files += [*folder.glob(f"{top}.py"), *sorted(folder.glob(f"{top}/**/*.py"))]
    names = {file.relative_to(folder).as_posix(): file for file in files}
    return {name: file for name, file in names.items() if "/." not in name}
