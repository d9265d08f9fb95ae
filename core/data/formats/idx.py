"""MNIST's IDX files, gzipped or not: one of pictures and one of labels for each split.

A file starts with two zero bytes, a code for the type of its numbers and the number of its axes. Then come the
length of each axis and the numbers themselves, all big-endian.
"""

import math
import re
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.messages import Message, Refusal, concerning
from losslab.core.data import limits
from losslab.core.data.contents import SPLIT_NAMES, Contents, Split, listed
from losslab.core.data.dataset import Progress, Source
from losslab.core.data.labels import numbered
from losslab.core.data.streams import Meter, read_exactly, refusing_damage, row_blocks

TYPES = {0x08: ">u1", 0x09: ">i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
MAGIC = tuple(bytes([0, 0, code]) for code in TYPES)
NAME = re.compile(r"(?P<prefix>.*?)(?P<role>images|labels)([-._]idx\d?([-._]\w+)?|[-._]ubyte)?(\.gz)?", re.IGNORECASE)

Sets = dict[str, dict[Split, dict[str, Path]]]  # by the set's name, then split, then "images" or "labels"


def sets_in(folder: Path) -> Sets:
    """Sort a folder's IDX files by their names, such as emnist-digits-train-images-idx3-ubyte.gz."""
    sets: Sets = {}
    for path in sorted(folder.iterdir()):  # a file comes before its gzipped twin
        if (named := _named(path)) and path.is_file():
            name, split, role = named
            sets.setdefault(name, {}).setdefault(split, {}).setdefault(role, path)
    return sets


def read(path: Path, source: Source, progress: Progress) -> Contents:
    pairs, notes = _pairs(path)
    meter = Meter([each for pair in pairs.values() for each in pair.values()], progress)
    x, counts = _pictures([pair["images"] for pair in pairs.values()], meter)
    labels = [_labels(pair["labels"], count, meter) for pair, count in zip(pairs.values(), counts, strict=True)]
    y, classes = numbered(np.concatenate(labels))
    names = [each.name for pair in pairs.values() for each in pair.values()]
    notes.append(Message("Read from {names}.", names=listed(names)))
    title = (path if path.is_dir() else path.parent).name
    return Contents(x, y, classes, np.repeat(list(pairs), counts), notes=notes, title=title)


def _named(path: Path) -> tuple[str, Split, str] | None:
    if not (match := NAME.fullmatch(path.name)):
        return None
    words = re.findall(r"[^\W_]+", match["prefix"].lower())
    split = next((SPLIT_NAMES[word] for word in words if word in SPLIT_NAMES), Split.TRAIN)
    return "-".join(word for word in words if word not in SPLIT_NAMES), split, match["role"].lower()


def _pairs(path: Path) -> tuple[dict[Split, dict[str, Path]], list[Message]]:
    if path.is_dir():
        sets = sets_in(path)
        if len(sets) > 1:
            raise Refusal(
                "It holds several data sets ({names}). Open a file of the one you want.", names=listed(list(sets))
            )
        (splits,) = sets.values()
    elif named := _named(path):
        splits = sets_in(path.parent)[named[0]]
        splits[named[1]][named[2]] = path
    else:
        raise Refusal("IDX files are paired by names such as train-images-idx3-ubyte and train-labels-idx1-ubyte.")
    pairs = {split: files for split, files in sorted(splits.items()) if len(files) == 2}
    lone = [each for files in splits.values() if len(files) == 1 for each in files.values()]
    if path in lone or not pairs:
        raise Refusal(
            "{name} has no partner: a file of images and a file of labels must be in one folder.",
            name=(path if path in lone else lone[0]).name,
        )
    return pairs, [Message("{name} is left out, because its partner is missing.", name=each.name) for each in lone]


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    start = read_exactly(file, 4)
    if not start.startswith(MAGIC) or start[3] == 0:
        raise Refusal("It does not start as an IDX file does.")
    shape = np.frombuffer(read_exactly(file, 4 * start[3]), ">u4")
    return tuple(shape.tolist()), np.dtype(TYPES[start[2]])


def _fill(target: NDArray[Any], file: IO[bytes], dtype: np.dtype[Any]) -> None:
    for place, block in row_blocks(file, target.shape, dtype):
        if dtype.kind == "f" and not (np.abs(block) <= np.finfo(np.float32).max).all():
            raise Refusal("It holds a number that is not finite.")
        target[place] = block
    if file.read(1):
        raise Refusal("It is longer than its header says.")


def _pictures(paths: list[Path], meter: Meter) -> tuple[NDArray[Any], list[int]]:
    """Read every header first, so that all the pictures go into one array. Also return how many each file has."""
    with ExitStack() as stack:
        files = [stack.enter_context(meter.unzipped(path)) for path in paths]
        headers = []
        for path, file in zip(paths, files, strict=True):
            with concerning(path.name), refusing_damage():
                shape, dtype = _header(file)
                headers.append((shape, dtype))
                limits.check_shape(shape, 1)
                if len(shape) != 3 and shape[3:] not in ((1,), (3,)):
                    raise Refusal("Its shape {shape} is not that of grey or colour pictures.", shape=shape)
                if shape[1:] != headers[0][0][1:]:
                    raise Refusal("Its pictures differ in size from those in {other}.", other=paths[0].name)
        counts = [shape[0] for shape, _ in headers]
        held = np.dtype(np.uint8 if all(dtype == np.uint8 for _, dtype in headers) else np.float32)
        shape = (sum(counts), *shape[1:], 1)[:4]
        limits.check_shape(shape, held.itemsize)
        x = np.empty(shape, held)
        targets = np.split(x, np.cumsum(counts)[:-1])
        for path, file, (_, dtype), target in zip(paths, files, headers, targets, strict=True):
            with concerning(path.name), refusing_damage():
                _fill(target, file, dtype)
    return x, counts


def _labels(path: Path, count: int, meter: Meter) -> NDArray[Any]:
    with concerning(path.name), meter.unzipped(path) as file:
        shape, dtype = _header(file)
        if math.prod(shape) != count:
            raise Refusal("It has {labels:,} labels for {count:,} pictures.", labels=math.prod(shape), count=count)
        labels = np.empty(count)
        _fill(labels, file, dtype)
    return labels
