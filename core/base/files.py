"""Writing files so that a crash or a full disk never leaves half of one, and no output replaces an input."""

import csv
import errno
import io
import os
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryFile

from losslab.core.base import messages, numerals
from losslab.core.base.inputs import Saved, refuse_to_replace, same_file
from losslab.core.base.messages import Refusal, concerning

DRAFT_NAME = ".losslab-{}.tmp"
ABANDONED_AFTER = 600  # seconds
RETRY_AFTER = (0.02, 0.05, 0.2)  # seconds

Row = Sequence[str | float]


def check_outputs(*others: Path | None, scene: Path | None = None) -> None:
    """Refuse, before long work, what writing would refuse after it. Ask again once the inputs have been read."""
    paths = [path for path in (scene, *others) if path]
    for one, other in combinations(paths, 2):
        if same_file(one, other):
            raise Refusal("{one} and {other} are the same file. Give each output its own.", one=one, other=other)
    for path in paths:
        target = _target(path, "scene" if path is scene else None)
        if not os.path.isdir(target.parent):  # noqa: PTH112 (Path.is_dir raises on odd names)
            raise Refusal("{path}: there is no such folder to save in.", path=path)
        with concerning(path), TemporaryFile(dir=target.parent):
            _require_writable(target)


def write_atomically(path: Path, content: bytes, saved: Saved | None = None) -> None:
    """Write beside the file, then swap: at every moment it is either all old or all new.

    No file that has been read is replaced, unless `saved` says that this is a scene or a lesson, as that one was.
    """
    with staged(path, content, saved):
        pass


@contextmanager
def staged(path: Path, content: bytes, saved: Saved | None = None) -> Iterator[None]:
    """Write beside the file now, and swap when the block ends well. Nested, no file changes until all are written."""
    target = _target(path, saved)
    draft = target.with_name(DRAFT_NAME.format(os.urandom(6).hex()))
    try:
        with concerning(path):
            _sweep(target.parent)
            with draft.open("xb") as file:  # first, so that a read-only disk is named as the cause
                _require_writable(target)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
        yield
        with concerning(path):
            _replace(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _target(path: Path, saved: Saved | None) -> Path:
    """Return the file that `path` leads to, unless it must not be replaced."""
    target = Path(os.path.realpath(path))  # Path.resolve raises on a loop of links
    if os.path.exists(target) and not target.is_file():  # noqa: PTH110 (Path.exists raises on odd names)
        raise Refusal("{path} is not a file that can be replaced. Choose another name.", path=path)
    refuse_to_replace(path, saved)
    return target


def _require_writable(target: Path) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    if messages.OPEN_FILES_ARE_LOCKED and target.exists():
        _replace(target, target)  # changes nothing, and fails if another program has it open


def _replace(source: Path, target: Path) -> None:
    """Windows' virus scanner and search index each hold a new file open for a moment."""
    for seconds in RETRY_AFTER:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)


def _sweep(folder: Path) -> None:
    """Delete what killed writers left behind. A recent draft may belong to a living one."""
    with suppress(OSError):
        for draft in folder.glob(DRAFT_NAME.format("[0-9a-f]" * 12)):
            if draft.stat().st_mtime < time.time() - ABANDONED_AFTER:
                draft.unlink()


def table_text(rows: Iterable[Row], delimiter: str = ",") -> str:
    """Return rows as CSV, in which a name such as "=1+1" stays text when a spreadsheet opens it."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def _cell(value: str | float) -> str:
    if not isinstance(value, str):
        return numerals.exact(value)
    return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value
