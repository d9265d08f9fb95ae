"""NumPy archives, as Keras saves its data sets: x_train, y_train, x_test, y_test, or just x and y."""

import math
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from losslab.core.base import check
from losslab.core.base.messages import Message, Refusal, concerning
from losslab.core.data import limits
from losslab.core.data.contents import SPLIT_NAMES, Contents, Split, listed
from losslab.core.data.dataset import Progress, Source
from losslab.core.data.formats import archives
from losslab.core.data.labels import as_text, numbered
from losslab.core.data.streams import Meter, cut_short, read_exactly, refusing_damage, row_blocks

ROLES = {
    **dict.fromkeys(["x", "data", "images", "image", "imgs", "inputs", "features", "arr0"], "x"),
    **dict.fromkeys(["y", "labels", "label", "target", "targets", "arr1"], "y"),
}
CLASS_NAMES = ("classes", "class_names", "label_names", "target_names")
FEATURE_NAMES = ("feature_names",)
ROW_SPLITS = "losslab_split"  # the name of each row's split, where the rows must keep their order
GAPS = "losslab_gaps"  # true for each cell of a table that has no value
CHANNELS = (1, 3)
FLAT_PICTURE = (28, 28, 1)  # MNIST and its kin are often saved as rows of 784 bytes


@dataclass(frozen=True)
class Stored:
    """An array in the archive, of which only the header has been read."""

    archive: zipfile.ZipFile
    member: zipfile.ZipInfo
    shape: tuple[int, ...]
    by_columns: bool
    dtype: np.dtype[Any]
    start: int

    @property
    def name(self) -> str:
        return self.member.filename.removesuffix(".npy")

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        with concerning(self.name), self.archive.open(self.member) as file:
            file.read(self.start)
            yield file

    def whole(self) -> NDArray[Any]:
        size = math.prod(self.shape) * self.dtype.itemsize
        with self.opened() as file:
            limits.check_size(size, limits.MOST_BYTES)
            values = np.frombuffer(read_exactly(file, size), self.dtype)
            if self.dtype.kind == "U" and not _are_letters(values.view(self.dtype.byteorder + "u4")):
                raise Refusal("Its text is damaged.")
        return values.reshape(self.shape, order="F" if self.by_columns else "C")

    def copy_into(self, target: NDArray[Any]) -> None:
        # An array stored column by column is its transpose stored row by row.
        target = target.T if self.by_columns else target
        with self.opened() as file, np.errstate(over="ignore"):
            for place, block in row_blocks(file, target.shape, self.dtype):
                target[place] = block
                if block.dtype.kind == "f" and not np.isfinite(target[place]).all():
                    bad = np.argwhere(~np.isfinite(target[place]))[0]
                    example = bad[-1] if self.by_columns else place.start + bad[0]
                    raise Refusal(
                        "Example {number:,} holds a number that is not finite, or too large for a picture.",
                        number=example + 1,
                    )


def read(path: Path, source: Source, progress: Progress) -> Contents:
    with (
        Meter([path], progress).open(path) as file,
        refusing_damage(*archives.DAMAGE, ValueError, TokenError, SyntaxError, TypeError),
        zipfile.ZipFile(file) as archive,
    ):
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        return _contents({stored.name: stored for stored in (_header(archive, member) for member in members)})


def _contents(arrays: dict[str, Stored]) -> Contents:
    pairs = _pairs(arrays)
    xs, ys = zip(*pairs.values(), strict=True)
    for x_part, y_part in pairs.values():
        _check_pair(x_part, y_part, like=xs[0])
    x, notes = _examples(xs)
    labels = np.concatenate([_labels(y_part) for y_part in ys])
    class_names, feature_names = _names(arrays, CLASS_NAMES), _names(arrays, FEATURE_NAMES)
    y, classes = numbered(labels, _texts(class_names))
    features = _texts(feature_names)
    if x.ndim == 4 or len(features) != x.shape[1]:
        features = [] if x.ndim == 4 else [f"x{number}" for number in range(1, x.shape[1] + 1)]
    splits = np.repeat(list(pairs), [part.shape[0] for part in xs])
    if row_splits := _names(arrays, (ROW_SPLITS,)):
        names = check.items(ROW_SPLITS, _texts(row_splits), len(x))
        splits = np.array([SPLIT_NAMES[check.choice(ROW_SPLITS, name, SPLIT_NAMES)] for name in names])
    if gaps := arrays.get(GAPS):
        if gaps.dtype != bool or gaps.shape != x.shape or x.ndim != 2:
            raise Refusal("“{name}” must hold true or false for each cell of a table.", name=GAPS)
        x[gaps.whole()] = np.nan
    used = (*xs, *ys, class_names, feature_names, row_splits, gaps)
    if unused := [name for name, each in arrays.items() if each not in used]:
        notes.insert(0, Message("Arrays left out ({count:,}): {names}.", count=len(unused), names=listed(unused)))
    return Contents(x, y, classes, splits, features, notes)


def _header(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Stored:
    with archive.open(member) as file:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, by_columns, dtype = read_header(file)
        stored = Stored(archive, member, shape, by_columns, dtype, start=file.tell())
    if not dtype.hasobject and stored.start + math.prod(shape) * dtype.itemsize > member.file_size:
        with concerning(stored.name):
            raise cut_short()
    return stored


def _pairs(arrays: dict[str, Stored]) -> dict[Split, tuple[Stored, Stored]]:
    """Match examples with labels by their names: x_train, trainX and train_images all mean the same."""
    found: dict[tuple[Split, str], Stored] = {}
    for name, stored in arrays.items():
        word = re.sub(r"[\W_]", "", name.lower())
        for split_name, split in [("", Split.TRAIN), *SPLIT_NAMES.items()]:
            role = ROLES.get(word.replace(split_name, "")) if split_name in word else None
            if role and (other := found.setdefault((split, role), stored)) is not stored:
                raise Refusal(
                    "Both “{first}” and “{second}” could be meant. Save just one.", first=other.name, second=name
                )
    pairs = {s: (found[s, "x"], found[s, "y"]) for s in Split if (s, "x") in found and (s, "y") in found}
    if not pairs:
        raise Refusal(
            "It needs arrays named x and y, or x_train and y_train, but it has: {names}.", names=listed(list(arrays))
        )
    return pairs


def _check_pair(x: Stored, y: Stored, like: Stored) -> None:
    for stored, kinds in ((x, "buif"), (y, "buifUS")):
        if stored.dtype.hasobject:
            raise Refusal("“{name}” holds pickled Python objects, which are never opened.", name=stored.name)
        if stored.dtype.kind not in kinds or not stored.shape:
            raise Refusal("“{name}” is not an array of real numbers.", name=stored.name)
    for other, agree in ((y, x.shape[0] == y.shape[0]), (like, x.shape[1:] == like.shape[1:])):
        if not agree:
            raise Refusal(
                "“{first}” has shape {shape}, which does not fit “{second}” with shape {other}.",
                first=x.name,
                shape=x.shape,
                second=other.name,
                other=other.shape,
            )


def _examples(parts: tuple[Stored, ...]) -> tuple[NDArray[Any], list[Message]]:
    """Read every split into one array: a table, or pictures with their channels last."""
    stored = parts[0].shape[1:]
    are_bytes = all(part.dtype == np.uint8 for part in parts)
    channels_first = len(stored) == 3 and stored[0] in CHANNELS and stored[2] not in CHANNELS
    notes = []
    if channels_first:
        shape = (*stored[1:], stored[0])
        notes.append(Message("The pictures are stored with their channels first."))
    elif len(stored) == 2 or (len(stored) == 3 and stored[2] in CHANNELS):
        shape = (*stored, 1)[:3]
    elif stored == (math.prod(FLAT_PICTURE),) and are_bytes:
        shape = FLAT_PICTURE
        notes.append(Message("Each row is read as a grey picture of {side} × {side} pixels.", side=shape[0]))
    elif len(stored) <= 1:
        shape = stored or (1,)
    else:
        raise Refusal(
            "“{name}” has shape {shape}, which is neither a table nor pictures with 1 or 3 channels.",
            name=parts[0].name,
            shape=parts[0].shape,
        )
    dtype = np.dtype(np.float64 if len(shape) == 1 else np.uint8 if are_bytes else np.float32)
    counts = [part.shape[0] for part in parts]
    limits.check_shape((sum(counts), *shape), dtype.itemsize)
    x = np.empty((sum(counts), *shape), dtype)
    as_stored = x.transpose(0, 3, 1, 2) if channels_first else x.reshape(len(x), *stored)
    for part, target in zip(parts, np.split(as_stored, np.cumsum(counts)[:-1]), strict=True):
        part.copy_into(target)
    return x, notes


def _labels(stored: Stored) -> NDArray[Any]:
    labels = stored.whole()
    if labels.size == len(labels):
        return labels.reshape(-1)
    if labels.ndim == 2 and np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
        return np.asarray(labels.argmax(axis=1))
    raise Refusal(
        "“{name}” has shape {shape}, but must hold one label, or one one-hot row, for each example.",
        name=stored.name,
        shape=stored.shape,
    )


def _are_letters(codes: NDArray[Any]) -> bool:
    """NumPy keeps text as bare numbers, and does not check that Unicode has them."""
    return bool(((codes < 0xD800) | ((codes > 0xDFFF) & (codes <= 0x10FFFF))).all())


def _names(arrays: dict[str, Stored], keys: tuple[str, ...]) -> Stored | None:
    return next((arrays[key] for key in keys if key in arrays and arrays[key].dtype.kind in "US"), None)


def _texts(stored: Stored | None) -> list[str]:
    return [as_text(name) for name in stored.whole().ravel().tolist()] if stored else []
