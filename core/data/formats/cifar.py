"""CIFAR-10 and CIFAR-100, in the python and binary layouts.

Both store a picture as 1,024 red, 1,024 green and 1,024 blue bytes. A binary record puts its label bytes in
front: one for CIFAR-10, and two (coarse, fine) for CIFAR-100. The python layout is a pickled dictionary.
"""

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.arrays import Ints
from losslab.core.base.messages import Message, Refusal, concerning
from losslab.core.data import limits
from losslab.core.data.contents import Contents, Split, listed
from losslab.core.data.dataset import Progress, Source
from losslab.core.data.formats import archives, pickles
from losslab.core.data.formats.archives import Member
from losslab.core.data.labels import as_text, numbered
from losslab.core.data.streams import CHUNK, Meter, row_blocks

SIDE = 32
PIXELS = 3 * SIDE * SIDE
USUAL_COUNT = 60_000
PICKLE = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05", b"(dp", b"}q")

CIFAR10_CLASSES = ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck")
BATCHES = {
    10: (*(f"data_batch_{number}" for number in range(1, 6)), "test_batch"),
    100: ("train", "test"),
}
BATCH = re.compile(r"(data_batch_\d+|test_batch|train|test)(\.bin)?")
CLASS_LISTS = ("batches.meta", "batches.meta.txt", "meta", "fine_label_names.txt")
EXTRAS = ("readme.html", "coarse_label_names.txt", "file.txt~")


def is_part(path: PurePath) -> bool:
    return BATCH.fullmatch(path.name) is not None or path.name in CLASS_LISTS


def parts_in(folder: Path) -> list[Path]:
    """Return the batches and class lists in a folder, or nothing if it has no batch."""
    parts = sorted(path for path in folder.iterdir() if is_part(path) and path.is_file())
    return parts if any(BATCH.fullmatch(path.name) for path in parts) else []


def unwrapped(folder: Path) -> Path:
    """Step into cifar-10-batches-py or its like, if that is the only folder here, as unpacking may leave it."""
    inside = [path for path in folder.iterdir() if path.is_dir()]
    return inside[0] if len(inside) == 1 and inside[0].name.startswith("cifar-10") and not parts_in(folder) else folder


def read_files(path: Path, source: Source, progress: Progress) -> Contents:
    """Read a folder of batches, or the set that one file belongs to."""
    if path.is_dir():
        paths = parts_in(unwrapped(path))
    elif is_part(path) or path.name in EXTRAS:
        paths = parts_in(path.parent)
    else:
        paths = [path]
    # Two layouts or both sets may have been unpacked into one folder.
    chosen = path if path in paths else next(iter(paths), path)
    paths = [each for each in paths if _layout(each) == _layout(chosen)]
    meter = Meter(paths, progress)

    def members() -> Iterator[Member]:
        for each in paths:
            with meter.open(each) as file:
                yield Member(PurePosixPath(each.name), each.stat().st_size, file)

    return _read(members())


def read_archive(path: Path, source: Source, progress: Progress) -> Contents:
    with archives.members(path, progress) as members:
        return _read(member for member in members if is_part(member.path))


def _layout(path: Path) -> tuple[bool, bool]:
    return path.suffix in (".bin", ".txt"), "batch" in path.name


class _Pictures:
    """One array that the batches are read into, in whatever order an archive has them."""

    def __init__(self) -> None:
        self.x = np.empty((USUAL_COUNT, SIDE, SIDE, 3), np.uint8)  # takes up memory only as it is filled
        self.count = 0

    def make_room(self, count: int) -> None:
        limits.check_shape((self.count + count, PIXELS), 1)
        if self.count + count > len(self.x):
            self.x.resize((self.count + count, SIDE, SIDE, 3), refcheck=False)

    def add(self, rows: NDArray[np.uint8]) -> None:
        planes = rows.reshape(len(rows), 3, SIDE, SIDE)
        for channel in range(3):  # several times faster than one transposed copy
            self.x[self.count : self.count + len(rows), :, :, channel] = planes[:, channel]
        self.count += len(rows)

    def in_order(self, order: Ints) -> NDArray[np.uint8]:
        """Return x[order] without a second copy, by moving pictures round each cycle of the permutation."""
        x, origins = self.x, order.tolist()
        for start in range(self.count):
            if origins[start] != start:
                first, place = x[start].copy(), start
                while (origin := origins[place]) != start:
                    x[place], origins[place] = x[origin], place
                    place = origin
                x[place], origins[place] = first, place
        x.resize((self.count, SIDE, SIDE, 3), refcheck=False)
        return x


def _read(members: Iterable[Member]) -> Contents:
    pictures = _Pictures()
    labels: dict[str, Ints] = {}
    names: list[str] = []
    kinds = set()
    for member in members:
        with concerning(member.path.name):
            limits.check_size(member.size, limits.MOST_BYTES)
            if member.path.name in CLASS_LISTS:
                names = _class_names(member)
                continue
            batch = member.path.name.removesuffix(".bin")
            read_batch = _binary_batch if member.path.suffix == ".bin" else _python_batch
            batch_labels, kind = read_batch(member, pictures)
            kinds.add(kind)
            if batch in labels or len(kinds) > 1:
                raise Refusal("It belongs to a second set of batches. Open one set at a time.")
            _check_labels(batch_labels, kind if read_batch is _binary_batch else limits.MOST_CLASSES)
            labels[batch] = batch_labels
    if not labels:
        raise Refusal("It names CIFAR's classes, but no batch of pictures is beside it.")
    return _joined(pictures, labels, names, kinds.pop())


def _joined(pictures: _Pictures, labels: dict[str, Ints], names: list[str], kind: int) -> Contents:
    counts = [len(each) for each in labels.values()]
    ranked = sorted(labels, key=lambda batch: (batch.startswith("test"), len(batch), batch))
    order = np.argsort(np.repeat([ranked.index(batch) for batch in labels], counts), kind="stable")
    splits = np.repeat([Split.TEST if batch.startswith("test") else Split.TRAIN for batch in labels], counts)
    stored = np.concatenate(list(labels.values()))
    notes = []
    if missing := [batch for batch in BATCHES[kind] if batch not in labels]:
        notes.append(Message("This is only part of the set. Batches not found: {names}.", names=listed(missing)))
    if not names and kind == 10 and stored.max(initial=0) < kind:
        names = list(CIFAR10_CLASSES)
        notes.append(Message("No list of classes was found, so CIFAR-10's own names are used."))
    if kind == 100:
        notes.append(Message("The classes are CIFAR-100's fine labels."))
    y, classes = numbered(stored[order], names)
    return Contents(pictures.in_order(order), y, classes, splits[order], notes=notes, title=f"CIFAR-{kind}")


def _binary_batch(member: Member, pictures: _Pictures) -> tuple[Ints, int]:
    """Add a batch's pictures. Return its labels, and 10 or 100 for the set that it is from."""
    fitting = [size for size in (1, 2) if member.size % (size + PIXELS) == 0]
    by_name = 1 if "batch" in member.path.name else 2
    label_bytes = by_name if by_name in fitting else next(iter(fitting), 0)
    if not label_bytes or not member.size:
        raise Refusal(
            "Its {size:,} bytes are not a whole number of CIFAR pictures. It may be cut short.", size=member.size
        )
    count = member.size // (label_bytes + PIXELS)
    pictures.make_room(count)
    labels = np.empty(count, np.int64)
    for place, records in row_blocks(member.file, (count, label_bytes + PIXELS), np.uint8):
        labels[place] = records[:, label_bytes - 1]
        pictures.add(records[:, label_bytes:])
    return labels, 10 if label_bytes == 1 else 100


def _python_batch(member: Member, pictures: _Pictures) -> tuple[Ints, int]:
    batch = pickles.load_dictionary(member.file)
    rows, labels = batch.get("data"), batch.get("fine_labels", batch.get("labels"))
    labels = labels.tolist() if isinstance(labels, np.ndarray) else labels
    if not (isinstance(rows, np.ndarray) and rows.dtype == np.uint8 and rows.shape[1:] == (PIXELS,)):
        raise Refusal("It is a pickle, but not a CIFAR batch.")
    if not (isinstance(labels, list) and len(labels) == len(rows) and all(_is_label(label) for label in labels)):
        raise Refusal("It does not have one whole-number label for each of its {count:,} pictures.", count=len(rows))
    pictures.make_room(len(rows))
    pictures.add(rows)
    return np.array(labels, np.int64), 100 if "fine_labels" in batch else 10


def _is_label(value: object) -> bool:
    return isinstance(value, int) and abs(value) < 2**31


def _check_labels(labels: Ints, count: int) -> None:
    if len(wrong := np.flatnonzero((labels < 0) | (labels >= count))):
        raise Refusal(
            "Picture {number:,} has the label {label}, so this is not a sound CIFAR batch.",
            number=wrong[0] + 1,
            label=labels[wrong[0]],
        )


def _class_names(member: Member) -> list[str]:
    content = member.file.read(CHUNK)
    names: Any
    if member.path.suffix == ".txt":
        names = [line.strip() for line in content.splitlines() if line.strip()]
    else:
        meta = pickles.load_dictionary(io.BytesIO(content))
        names = meta.get("fine_label_names", meta.get("label_names"))
    if not (isinstance(names, list) and all(isinstance(name, str | bytes) for name in names)):
        raise Refusal("It does not list the names of the classes.")
    return [as_text(name) for name in names]
