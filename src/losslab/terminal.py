"""Standard output and standard error: their encoding, a reader that leaves early, and progress."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from losslab.core.data.dataset import Progress, unwatched


def streams() -> list[io.TextIOWrapper]:
    return [each for each in (sys.stdout, sys.stderr) if isinstance(each, io.TextIOWrapper)]


def print_in_utf8() -> None:
    for stream in streams():
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # a path need not be valid Unicode


@contextmanager
def until_unread() -> Iterator[None]:
    """End the block quietly if the reader goes away, as in `losslab report FILE | head`."""
    try:
        try:
            yield
        finally:
            for stream in streams():
                stream.flush()
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        for stream in streams():
            try:
                stream.flush()
            except OSError:  # it would fail again as Python ends
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _is_closed_pipe(error: OSError) -> bool:
    if error.errno == errno.EINVAL and error.filename is None:  # as Windows puts it
        return any(stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode) for stream in streams())
    return isinstance(error, BrokenPipeError)


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    """Show a bar on standard error, if that is a terminal and the work takes long enough to wonder."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield unwatched
        return
    from tqdm import tqdm

    shape = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
    with tqdm(desc=doing, total=1, bar_format=shape, delay=0.3, leave=False) as bar:
        yield lambda share: bar.update(min(share, 1) - bar.n)
