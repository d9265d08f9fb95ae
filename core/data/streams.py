"""Reading bytes a little at a time, so that progress is told and a damaged file is refused."""

import gzip
import io
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from losslab.core.base.inputs import protect
from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Progress

CHUNK = 1 << 20
GZIP = b"\x1f\x8b"


class Meter:
    """Opens files, and tells what share of all their bytes has been read. No output may then replace them."""

    def __init__(self, paths: Sequence[Path], progress: Progress) -> None:
        self._total = max(1, sum(path.stat().st_size for path in paths))
        self._done = 0
        self._progress = progress
        for path in paths:
            protect(path)

    def count(self, size: int) -> None:
        self._done += size
        self._progress(min(1, self._done / self._total))

    def open(self, path: Path) -> io.BufferedReader:
        return io.BufferedReader(_MeteredFile(path, self), 1 << 16)

    @contextmanager
    def unzipped(self, path: Path) -> Iterator[IO[bytes]]:
        """Open a file that may or may not be gzipped, whatever its name says."""
        with self.open(path) as file, refusing_damage():
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(GZIP) else file


class _MeteredFile(io.FileIO):
    def __init__(self, path: Path, meter: Meter) -> None:
        super().__init__(path)
        self._meter = meter

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(memoryview(buffer)[:CHUNK]) or 0
        self._meter.count(size)
        return size


@contextmanager
def refusing_damage(*errors: type[Exception]) -> Iterator[None]:
    """Turn a decoder's complaints into a refusal."""
    damage: tuple[type[Exception], ...] = (zlib.error, gzip.BadGzipFile, *errors)
    try:
        yield
    except Refusal:
        raise
    except EOFError as error:
        raise cut_short() from error
    except damage as error:
        raise Refusal("It is damaged or incomplete ({detail}).", detail=str(error)[:120] or repr(error)) from error


def cut_short() -> Refusal:
    return Refusal("It is cut short. Copy or download it again.")


def read_exactly(file: IO[bytes], size: int) -> bytes:
    content = file.read(size)
    if len(content) < size:
        raise cut_short()
    return content


def row_blocks(file: IO[bytes], shape: tuple[int, ...], dtype: DTypeLike) -> Iterator[tuple[slice, NDArray[Any]]]:
    """Yield a stored array a few rows at a time, each block with its place, so that it is never held twice."""
    row_size = int(np.prod(shape[1:])) * np.dtype(dtype).itemsize
    step = max(1, CHUNK // max(1, row_size))
    for start in range(0, shape[0], step):
        count = min(step, shape[0] - start)
        block = np.frombuffer(read_exactly(file, count * row_size), dtype)
        yield slice(start, start + count), block.reshape(count, *shape[1:])
