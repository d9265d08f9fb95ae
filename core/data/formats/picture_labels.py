"""The split and class of each picture, from the names of its folders or else from its own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from losslab.core.base.messages import Message, Refusal
from losslab.core.data.contents import SPLIT_NAMES, Split
from losslab.core.data.dataset import Progress
from losslab.core.data.labels import one_spelling

SPLIT_STEMS = {**SPLIT_NAMES, "训练": Split.TRAIN, "验证": Split.VALIDATION, "测试": Split.TEST}
SPLIT_ENDING = re.compile(r"[ _-]?(data)?[ _-]?(set|images?|imgs?|数据集?|样本|图片|图像)?[ _-]?\d*$")
UNLABELLED = re.compile(r"(^|[ _-])(pred|predict|predictions?|unlabell?ed)($|[ _-])|预测")
NUMBERED_NAME = re.compile(r"([^\W\d_]\D*?)[ ._(-]*\d+\)?\.\w+")  # cat.0.jpg, great_dane_12.png, cat (3).jpg
# What cameras and programs call any picture.
NO_CLASS = re.compile(r"img|images?|dsc[fn]?|pxl|pic|picture|photo|frame|screenshot|untitled|download|图片|微信图片")
LEAST_NAMED_SHARE = 0.9

Parts = tuple[str, ...]  # a path, from the folder that was opened


class Picture(NamedTuple):
    split: Split
    label: str
    parts: Parts


def labelled(files: list[Parts], progress: Progress) -> tuple[list[Picture], list[Message]]:
    """Give each picture its split and class, and put them in an order that no file system affects."""
    depth = _wrappers(files)
    tops: dict[str, list[Parts]] = defaultdict(list)
    for parts in files:
        progress(0)
        if len(parts) > depth + 1:
            tops[parts[depth]].append(parts)
    if splits := _splits(tops, depth):
        found = _in_split_folders(tops, splits, depth, progress)
        candidates = [(split, parts) for top, split in splits.items() for parts in tops[top]]
    else:
        copies = {top for top in tops if _repeats_its_neighbours(top, tops, depth)}
        found = [Picture(Split.TRAIN, top, parts) for top in tops.keys() - copies for parts in tops[top]]
        candidates = [(Split.TRAIN, parts) for parts in files]
    notes = []
    if len({picture.label for picture in found}) < 2:
        if named := _by_file_name(candidates, progress):
            found, example = named, min(named)
            notes.append(
                Message(
                    "The classes come from the file names: {file} is of class “{name}”.",
                    file=example.parts[-1],
                    name=example.label,
                )
            )
        elif splits or not found:
            raise Refusal(
                "Its pictures are not sorted into classes. Put them in one folder for each class, such as cat/ and "
                "dog/, or name them like cat.1.jpg and dog.1.jpg."
            )
    return sorted(found, key=lambda picture: (picture.split, "/".join(picture.parts))), notes


def labelled_plainly(files: list[Parts], progress: Progress) -> tuple[list[Picture], list[Message]]:
    """Label them as format 1 scenes have them: the class is the top folder, or the one just inside a split's."""
    depth = _wrappers(files)
    splits = {top: _split_among_words(top) for top in _folders(files, depth)}
    holds_classes = any(len(parts) > depth + 2 and splits[parts[depth]] == Split.TRAIN for parts in files)
    has_splits = holds_classes or None not in splits.values()
    found = []
    for parts in files:
        progress(0)
        folders = parts[depth:-1]
        split = splits[folders[0]] if has_splits and folders else Split.TRAIN
        if has_splits:
            folders = folders[2:] if len(folders) > 2 and folders[0] == folders[1] else folders[1:]
        if folders and split is not None:
            found.append(Picture(split, folders[0], parts))
    if not found:  # no scene can have been saved on it
        return labelled(files, progress)
    return sorted(found, key=lambda picture: (picture.split, "/".join(picture.parts))), []


def _wrappers(files: list[Parts]) -> int:
    """Count the folders that hold only one other, such as the one that unpacking an archive makes."""
    depth = 0
    while len(_folders(files, depth)) == 1 and _folders(files, depth + 1):
        depth += 1
    return depth


def _folders(files: Iterable[Parts], depth: int) -> set[str]:
    return {parts[depth] for parts in files if len(parts) > depth + 1}


def _repeats_its_neighbours(top: str, tops: dict[str, list[Parts]], depth: int) -> bool:
    """Many downloads hold a second copy of themselves, as in flowers/rose beside flowers/flowers/rose."""
    return len(tops) > 2 and len(inside := _folders(tops[top], depth + 1)) > 1 and inside == tops.keys() - {top}


def _splits(tops: dict[str, list[Parts]], depth: int) -> dict[str, Split]:
    """Return the split of each top folder that has one, or nothing if the top folders are classes."""
    worded = {top: split for top in tops if (split := _split_among_words(top)) is not None}
    whole = {top: split for top in tops if (split := _split_as_whole_name(top)) is not None}
    # Beside test/, a test2/ is something else.
    splits = worded | {top: split for top, split in whole.items() if split not in worded.values()}
    # "train" may be a class, beside "bus".
    holds_classes = any(split == Split.TRAIN and _folders(tops[top], depth + 1) for top, split in splits.items())
    is_paired = Split.TRAIN in whole.values() and len(set(whole.values())) > 1
    is_alone = all(top in splits or top in whole or UNLABELLED.search(top.lower()) for top in tops)
    return splits if holds_classes or is_paired or is_alone else {}


def _split_among_words(folder: str) -> Split | None:
    """Recognize train, Training, seg_train and train_set alike."""
    words = folder.lower().replace("-", " ").replace("_", " ").split()
    return next((SPLIT_NAMES[word] for word in words if word in SPLIT_NAMES), None)


def _split_as_whole_name(folder: str) -> Split | None:
    """Recognize test, test1, TestSet and 测试数据, but not "test tube"."""
    return SPLIT_STEMS.get(SPLIT_ENDING.sub("", folder.lower(), count=1))


def _in_split_folders(
    tops: dict[str, list[Parts]], splits: dict[str, Split], depth: int, progress: Progress
) -> list[Picture]:
    found: list[Picture] = []
    trained: set[str] = set()
    for top in sorted(splits, key=splits.__getitem__):
        progress(0)
        # train/train/cat is what unpacking train.zip into train/ gives
        inner = [
            parts[depth + (2 if len(parts) > depth + 3 and parts[depth + 1] == top else 1) :] for parts in tops[top]
        ]
        level = _wrappers(inner)
        if splits[top] != Split.TRAIN and trained:
            # A lone folder that is no training class, as in val/images, only holds the pictures.
            level = 0
            while len(names := _folders(inner, level)) == 1 and not _is_among(min(names), trained):
                level += 1
        found += [
            Picture(splits[top], path[level], parts)
            for path, parts in zip(inner, tops[top], strict=True)
            if len(path) > level + 1
        ]
        if splits[top] == Split.TRAIN:
            trained |= _folders(inner, level)
    return found


def _is_among(name: str, classes: set[str]) -> bool:
    return one_spelling([*classes, name])[0][name] in classes


def _by_file_name(files: list[tuple[Split, Parts]], progress: Progress) -> list[Picture]:
    """Return nothing unless nearly every training picture has a name that others share, and then a number."""
    named = []
    for split, parts in files:
        progress(0)
        if (match := NUMBERED_NAME.fullmatch(parts[-1])) and not NO_CLASS.fullmatch(match[1].lower()):
            named.append(Picture(split, match[1], parts))
    spellings = one_spelling(picture.label for picture in named)[0]
    counts = Counter(spellings[picture.label] for picture in named if picture.split == Split.TRAIN)
    classes = {name: count for name, count in counts.items() if count > 1}
    training = sum(split == Split.TRAIN for split, _ in files)
    if len(classes) < 2 or sum(classes.values()) < LEAST_NAMED_SHARE * training:
        return []
    if all(_split_as_whole_name(name) is not None for name in classes):  # train_1.jpg beside test_1.jpg
        return []
    return [picture for picture in named if spellings[picture.label] in classes]
