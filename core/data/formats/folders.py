"""A folder with a folder of pictures for each class, with or without train/ and test/, loose or in an archive."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.inputs import protect
from losslab.core.base.messages import Message, Refusal
from losslab.core.data import limits
from losslab.core.data.contents import Contents, Split, listed
from losslab.core.data.dataset import Progress, Source
from losslab.core.data.formats import archives
from losslab.core.data.formats.picture_labels import Parts, Picture, labelled, labelled_plainly
from losslab.core.data.labels import natural_order, one_spelling
from losslab.core.data.watching import stage

SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".ppm", ".pgm", ".pbm")
SIZES_SAMPLED = 200
MOST_STRAY_FILES = 20_000  # more than this, and it is somebody's home folder


@dataclass(frozen=True)
class Tree:
    """The files that were found. An archive's are held in memory, since it can only be read in its own order."""

    files: list[Parts]
    folder: Path
    packed: dict[Parts, bytes] | None = None

    def file(self, parts: Parts) -> Path | bytes:
        return self.folder.joinpath(*parts) if self.packed is None else self.packed[parts]


def is_picture(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def read_folder(path: Path, source: Source, progress: Progress) -> Contents:
    files, strays = [], 0
    for parts in _walk(path, (), set()):
        progress(0)
        files.append(parts)
        strays += not is_picture(parts[-1])
        limits.check_shape((len(files),), 1)
        if strays > MOST_STRAY_FILES + len(files) // 2:
            raise Refusal("Most of its files are not pictures. Open the folder that holds just the data.")
    return _read(Tree(files, path), source.pictures, progress)


def read_archive(path: Path, source: Source, progress: Progress) -> Contents:
    packed, size = {}, 0
    with archives.members(path, stage(progress, 0, 0.3), "cp437" if source.pictures == "plain" else "") as members:
        for member in members:
            if not any(map(is_hidden, member.path.parts)):
                wanted = member.size if is_picture(member.path.name) else 0
                size += wanted
                limits.check_size(size, limits.MOST_BYTES)
                packed[member.path.parts] = member.file.read(wanted)
    return _read(Tree(list(packed), path, packed), source.pictures, stage(progress, 0.3, 1))


def _walk(folder: Path, parts: Parts, seen: set[Path]) -> Iterator[Parts]:
    if (real := folder.resolve()) in seen:  # a link may lead back up
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if is_hidden(entry.name):
                continue
            if entry.is_dir():
                yield from _walk(folder / entry.name, (*parts, entry.name), seen | {real})
            elif entry.is_file():
                yield (*parts, entry.name)


def _read(tree: Tree, rule: str, progress: Progress) -> Contents:
    files = [parts for parts in tree.files if is_picture(parts[-1])]
    if not files:
        raise Refusal("No data was found in it. Pictures must be in one folder for each class, such as cat/ and dog/.")
    found, label_notes = (labelled_plainly if rule == "plain" else labelled)(files, progress)
    spellings, spelling_notes = one_spelling(picture.label for picture in found)  # training pictures come first
    found = [picture._replace(label=spellings[picture.label]) for picture in found]
    limits.check_classes(len(set(spellings.values())))
    if tree.packed is None:
        _protect(tree.folder, found, progress)
    x, kept, notes, size_notes = _decode(tree, found, rule, progress)
    used = {picture.parts for picture in found}
    if strays := sorted("/".join(parts) for parts in tree.files if parts not in used):
        notes.append(
            Message(
                "Files left out because they are not pictures in a class folder ({count:,}): {names}.",
                count=len(strays),
                names=listed(strays),
            )
        )
    notes += [*label_notes, *size_notes, *spelling_notes]
    names = sorted({picture.label for picture in kept}, key=natural_order)
    trained = {picture.label for picture in kept if picture.split == Split.TRAIN}
    if trained and (untrained := [name for name in names if name not in trained]):
        notes.append(Message("These classes have no training pictures: {names}.", names=listed(untrained)))
    numbers = {name: number for number, name in enumerate(names)}
    y = np.array([numbers[picture.label] for picture in kept])
    return Contents(x, y, names, np.array([picture.split for picture in kept]), notes=notes, pictures=rule)


def _protect(folder: Path, found: list[Picture], progress: Progress) -> None:
    """Keep outputs off the pictures, and new pictures out of the class folders."""
    for picture in found:
        progress(0)
        protect(folder.joinpath(*picture.parts))
    for parts in {picture.parts[:-1] for picture in found}:
        protect(folder.joinpath(*parts), suffixes=SUFFIXES)


def _decode(
    tree: Tree, found: list[Picture], rule: str, progress: Progress
) -> tuple[NDArray[np.uint8], list[Picture], list[Message], list[Message]]:
    """Return the pixels, the pictures they are of, and notes on those left out and on those resized or scaled."""
    from losslab.core.data.formats import pictures

    sizes = []
    for picture in found[:: 1 + len(found) // SIZES_SAMPLED]:
        progress(0)
        with suppress(pictures.Unreadable):
            sizes.append(pictures.upright_size(tree.file(picture.parts)))
    width, height = pictures.common_size(sizes or [(1, 1)])
    limits.check_shape((len(found), height, width, 3), 1)

    @cache
    def ranges() -> dict[str, pictures.Range]:
        """One scale for the whole set keeps a dark picture darker. Held-out pictures have no say in it."""
        spans: dict[str, list[pictures.Range]] = {}
        first_split: dict[str, Split] = {}
        for picture in found:  # training pictures come first
            progress(len(kept) / len(found))
            with suppress(pictures.Unreadable):
                for kind, span in pictures.extremes(tree.file(picture.parts)).items():
                    if first_split.setdefault(kind, picture.split) == picture.split:
                        spans.setdefault(kind, []).append(span)
        return {kind: pictures.common_range(each) for kind, each in spans.items()}

    decoded = pictures.decoded_plainly if rule == "plain" else partial(pictures.decoded, ranges=ranges)
    x = np.empty((len(found), height, width, 3), np.uint8)
    kept: list[Picture] = []
    broken, resized_count, grey = [], 0, True
    for done, picture in enumerate(found):
        progress(done / len(found))
        try:
            pixels, resized = decoded(tree.file(picture.parts), (width, height))
        except pictures.Unreadable:
            broken.append("/".join(picture.parts))
            continue
        x[len(kept)] = pixels
        kept.append(picture)
        resized_count += resized
        grey = grey and bool((pixels == pixels[..., :1]).all())
    if not kept:
        raise Refusal("None of its pictures can be read: {names}.", names=listed(broken))

    left_out, size_notes = [], []
    if resized_count:
        size_notes.append(
            Message(
                "Pictures scaled, and cropped about their centre, to {width} × {height} pixels: {count:,}.",
                width=width,
                height=height,
                count=resized_count,
            )
        )
    if ranges.cache_info().currsize:
        size_notes += [
            Message(
                "Pixel values from {black:g} to {white:g} were scaled to run from 0 to 255.", black=black, white=white
            )
            for black, white in sorted(set(ranges().values()) - {(0, 255)})
        ]
    if broken:
        left_out.append(
            Message(
                "Pictures left out because they cannot be read ({count:,}): {names}.",
                count=len(broken),
                names=listed(broken),
            )
        )
    return x[: len(kept), :, :, : 1 if grey else 3], kept, left_out, size_notes
