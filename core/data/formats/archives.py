"""The files in a tar or zip archive, one after another, without unpacking them to disk."""

import lzma
import tarfile
import zipfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from losslab.core.base.messages import Refusal
from losslab.core.data import limits
from losslab.core.data.dataset import Progress
from losslab.core.data.streams import CHUNK, Meter, refusing_damage

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
SQUEEZED = (b"\xfd7zXZ", b"BZh")
UTF8_FLAG = 1 << 11
DAMAGE = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, RuntimeError, UnicodeDecodeError)


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    size: int
    file: IO[bytes]  # open only until the next member is asked for


def is_archive(start: bytes) -> bool:
    return start.startswith(ZIP + SQUEEZED) or start[257:262] == b"ustar"


@contextmanager
def members(path: Path, progress: Progress, encoding: str = "") -> Iterator[Iterator[Member]]:
    """`encoding` is that of a zip's unmarked names, if it is not to be worked out."""
    with Meter([path], progress).open(path) as file, refusing_damage(*DAMAGE):
        walk = _zip_members(file, encoding) if file.peek(4).startswith(ZIP) else _tar_members(file)
        with closing(walk) as found:
            yield found


def _zip_members(file: IO[bytes], encoding: str) -> Generator[Member, None, None]:
    with zipfile.ZipFile(file, metadata_encoding=encoding or _name_encoding(file)) as archive:
        entries = [entry for entry in archive.infolist() if entry.filename and not entry.is_dir()]
        limits.check_size(sum(entry.file_size for entry in entries), limits.MOST_UNPACKED_BYTES)
        for entry in entries:
            if entry.flag_bits & 1:
                raise Refusal("It is locked with a password. Unpack it first.")
            with archive.open(entry) as content:
                yield Member(PurePosixPath(entry.filename.replace("\\", "/")), entry.file_size, content)


def _name_encoding(file: IO[bytes]) -> str:
    """A zip need not say how its names are encoded. Finder and `zip` use UTF-8, and Explorer the system's code page."""
    with zipfile.ZipFile(file) as archive:
        unmarked = [entry.orig_filename for entry in archive.infolist() if not entry.flag_bits & UTF8_FLAG]
    names = "/".join(unmarked).encode("cp437")
    with suppress(UnicodeDecodeError):
        names.decode("utf-8")
        return "utf-8"
    with suppress(UnicodeDecodeError):
        # Other code pages often pass for GBK, but as rare characters. GB2312 has the common ones.
        characters = "".join(character for character in set(names.decode("gbk")) if not character.isascii())
        if 2 * len(characters.encode("gb2312", "ignore").decode("gb2312")) >= len(characters):
            return "gbk"
    return "cp437"


def _tar_members(file: IO[bytes]) -> Generator[Member, None, None]:
    with tarfile.open(fileobj=file) as archive:
        unpacked = 0
        for entry in archive:
            unpacked += entry.size + tarfile.BLOCKSIZE
            limits.check_size(unpacked, limits.MOST_UNPACKED_BYTES)
            if entry.isfile() and (content := archive.extractfile(entry)):
                yield Member(PurePosixPath(entry.name), entry.size, content)
        # The compressor's checksum comes after the last file, and is tested only when it is read.
        archive.fileobj.read(CHUNK)
