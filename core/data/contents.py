"""What a format's reader hands back, and the checks that make it a data set."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.base import check
from losslab.core.base.arrays import Flags, Ints
from losslab.core.base.messages import Message, Refusal
from losslab.core.data import limits
from losslab.core.data.dataset import Dataset, Preview, Progress, Source, TableSettings

HASHED_AT_ONCE = 1 << 23


class Split(IntEnum):
    """The part that a file gives to an example. Examples are kept in this order."""

    TRAIN = 0
    VALIDATION = 1
    TEST = 2


SPLIT_NAMES = {
    **dict.fromkeys(["train", "training", "训练集"], Split.TRAIN),
    **dict.fromkeys(["val", "valid", "validation", "dev", "验证集"], Split.VALIDATION),
    **dict.fromkeys(["test", "testing", "t10k", "测试集"], Split.TEST),
}


@dataclass(frozen=True, eq=False)
class Contents:
    x: NDArray[Any]
    y: Ints
    classes: Sequence[str]
    splits: Ints | None = None  # a Split for each example
    features: Sequence[str] = ()
    notes: Sequence[Message] = ()
    preview: Preview | None = None
    title: str = ""  # if there is a better one than the file's name
    pictures: str = Source.pictures  # how picture files were read


def as_dataset(contents: Contents, source: Source, title: str, progress: Progress) -> Dataset:
    x, y = np.ascontiguousarray(contents.x), contents.y.astype(np.int64)
    if x.size == 0:
        raise Refusal("It holds no examples.")
    limits.check_shape(x.shape, x.itemsize)
    limits.check_classes(len(contents.classes))
    if y.min() == y.max():
        raise Refusal(
            "Every example is of class “{name}”, and at least two classes are needed.", name=contents.classes[y[0]]
        )
    source = replace(source, pictures=contents.pictures)
    if contents.preview:
        source = replace(source, label=contents.preview.label, columns=contents.preview.columns)
    else:
        source = replace(source, settings=TableSettings())
    return Dataset(
        title=check.legible(contents.title or title),
        source=source,
        checksum=checksum(x, y, progress),
        x=x,
        y=y,
        classes=_all_different(contents.classes),
        features=tuple(contents.features),
        test=_set_aside(contents.splits, Split.TEST),
        validation=_set_aside(contents.splits, Split.VALIDATION),
        notes=tuple(contents.notes),
        preview=contents.preview,
    )


def checksum(x: NDArray[Any], y: Ints, progress: Progress) -> str:
    digest = hashlib.sha256(f"{x.dtype.name} {x.shape}".encode())
    digest.update(y.astype("<i8").tobytes())
    content = x.reshape(-1).view(np.uint8)
    for start in range(0, len(content), HASHED_AT_ONCE):
        progress(start / len(content))
        digest.update(content[start : start + HASHED_AT_ONCE].data)
    return digest.hexdigest()


def _all_different(names: Sequence[str]) -> tuple[str, ...]:
    """Number a class whose name is taken, as ImageNet's second "crane" is. A scene file cannot hold a name twice."""
    found: dict[str, str] = {}  # by the spelling that a scene file gives it
    for number, name in enumerate(map(check.legible, names)):
        while (spelling := check.text("classes", name)) in found:
            name += f" ({number})"
        found[spelling] = name
    return tuple(found.values())


def _set_aside(splits: Ints | None, split: Split) -> Flags | None:
    """Nothing can be set aside from a file with no training examples, such as a lone test batch."""
    if splits is None or not (splits == Split.TRAIN).any():
        return None
    chosen: Flags = splits == split
    return chosen if chosen.any() else None


def listed(names: Sequence[object], most: int = 6) -> str:
    """Return the first few names, for a message."""
    return ", ".join(str(name)[:60] for name in names[:most]) + (", …" if len(names) > most else "")
