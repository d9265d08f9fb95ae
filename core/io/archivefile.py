"""A scene's document on disk: JSON if it is small, or else a zip of the JSON and its matrices as .npy files."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np

from losslab.core.base import check, jsonfile
from losslab.core.base.arrays import Floats
from losslab.core.base.jsonfile import Document
from losslab.core.base.messages import Refusal

MOST_AS_TEXT = 200_000  # numbers in all the matrices of a scene
MOST_BYTES = 2_000_000_000
MOST_MATRICES = 12  # beneath the last layer
TEXT = "scene.json"
MATRICES = ("x", "scores", "W", "hidden.W", *(f"hidden.layers.{depth}.W" for depth in range(MOST_MATRICES)))

_ZIP = b"PK\x03\x04"
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, ValueError, RuntimeError, MemoryError)
_BAD_HEADER = (SyntaxError, TokenError, TypeError, OverflowError)  # of a .npy file
DAMAGE = (*_BAD_ZIP, *_BAD_HEADER)


def listed(document: Document) -> Document:
    """Return the document with lists in place of its arrays, as JSON needs."""
    return _copied(document, np.ndarray.tolist)  # type: ignore[no-any-return]


def _copied(value: Any, convert: Callable[[Floats], Any]) -> Any:
    """Copy the objects, and the lists of objects, converting each array."""
    if isinstance(value, dict):
        return {key: _copied(each, convert) for key, each in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_copied(each, convert) for each in value]
    return convert(value) if isinstance(value, np.ndarray) else value


def encoded(document: Document) -> bytes:
    rest = _copied(document, np.asarray)
    places = {name: _place(rest, name) for name in MATRICES}
    matrices = {name: entry.pop(key) for name, (entry, key) in places.items() if key in entry}
    if sum(matrix.size for matrix in matrices.values()) <= MOST_AS_TEXT:
        return jsonfile.encoded(listed(document))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(zipfile.ZipInfo(TEXT), jsonfile.encoded(listed(rest)))
        for name, matrix in matrices.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, _narrowed(matrix))
        check_size(archive)
    return content.getvalue()


def _narrowed(matrix: Floats) -> Floats:
    """Weights that were trained in float32 lose nothing in it, and take half the room."""
    with np.errstate(all="ignore"):
        narrow = matrix.astype(np.float32)
    return narrow if np.array_equal(narrow, matrix) else matrix


def read_document(path: Path) -> Any:
    with opened(path) as (text, archive):
        document = jsonfile.parsed(text)
        if archive and isinstance(document, dict):
            members = [f"{name}.npy" for name in MATRICES]
            for member in archive.namelist():
                if member != TEXT:
                    _add_matrix(document, archive, check.choice(path.name, member, members))
        return document


@contextmanager
def opened(path: Path) -> Iterator[tuple[IO[bytes], zipfile.ZipFile | None]]:
    """Yield the JSON of a scene file, and the zip that it is in, if any."""
    with path.open("rb") as file:
        if not file.peek(len(_ZIP)).startswith(_ZIP):
            yield file, None
            return
        try:
            with zipfile.ZipFile(file) as archive, archive.open(TEXT) as text:
                check_size(archive)
                yield text, archive
        except DAMAGE as error:
            raise Refusal("It is damaged or incomplete ({detail}).", detail=str(error)[:120] or repr(error)) from error


def _add_matrix(document: Document, archive: zipfile.ZipFile, member: str) -> None:
    name = member.removesuffix(".npy")
    entry, key = _place(document, name)
    if key in entry:
        raise Refusal("The key {key} is given twice.", key=check.quoted(name))
    with archive.open(member) as file:
        matrix = np.lib.format.read_array(file, allow_pickle=False)
        if file.read(1) or matrix.ndim != 2 or matrix.dtype.kind != "f" or not matrix.size:
            raise Refusal("{name} must hold one matrix of floating-point numbers.", name=member)
    entry[key] = matrix


def _place(document: Document, name: str) -> tuple[Document, str]:
    """Return the object that a matrix such as "hidden.W" belongs in, and its key there."""
    *sections, key = name.split(".")
    entry: Any = document
    for section in sections:
        entry = {str(place): each for place, each in enumerate(entry)} if isinstance(entry, list) else entry
        entry = entry.get(section) if isinstance(entry, dict) else None
    return entry if isinstance(entry, dict) else {}, key


def check_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise Refusal("A scene's matrices can be at most {most:,} MB.", most=MOST_BYTES // 10**6)
