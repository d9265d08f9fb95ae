"""Writing files so that a crash or a full disk never leaves half of one."""

import csv
import errno
import io
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from losslab.core import numerals
from losslab.core.messages import concerning

Row = Sequence[str | float]


def write_atomically(path: Path, content: bytes) -> None:
    """Write beside the file, then swap: at every moment it is either all old or all new."""
    with concerning(path):
        target = path.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        draft = target.with_name(f".{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def table_text(rows: Iterable[Row], delimiter: str = ",") -> str:
    """Return rows as CSV, in which a name such as "=1+1" stays text when a spreadsheet opens it."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def _cell(value: str | float) -> str:
    if not isinstance(value, str):
        return numerals.exact(value)
    return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value
