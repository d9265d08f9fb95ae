"""From a table's cells to examples. Notes say how it was understood."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.arrays import Flags, Ints
from losslab.core.data import cells, headings, limits, omissions, roles
from losslab.core.data.columns import Column, columns_of
from losslab.core.data.contents import SPLIT_NAMES, Contents, Split, listed
from losslab.core.data.dataset import ColumnUse, Preview, Progress, Source, Unclear
from losslab.core.data.grid import Grid
from losslab.core.data.labels import natural_order, one_spelling
from losslab.core.data.watching import stage
from losslab.core.messages import Message, Refusal
from losslab.core.numerals import exact

COLUMNS_AT_ONCE = 32


def contents_of(
    grid: Grid, source: Source, notes: Sequence[Message], progress: Progress, left_out: Sequence[Message] = ()
) -> Contents:
    """`notes` say how the file was read, and `left_out` which parts of it never reached the grid."""
    if not grid.count:
        raise Refusal("It has a header, but no rows below it.")
    everything = columns_of(grid, stage(progress, 0, 0.6))
    places = [place for place, column in enumerate(everything) if column.title or column.is_present.any()]
    columns = [everything[place] for place in places]
    label: Column | None = None
    features = [column for column in columns if not omissions.reason_to_leave(column, None, columns)]

    def preview() -> Preview:
        return Preview(
            headings=tuple(column.heading for column in columns),
            rows=tuple(tuple(row[place].strip() for place in places) for row in grid.layout.top),
            label=label.heading if label else None,
            columns=tuple(column.heading for column in features),
            uses=tuple(
                ColumnUse(
                    column.heading,
                    gaps=int((~column.is_present).sum()),
                    left_out=None
                    if column is label or column in features
                    else omissions.reason_to_leave(column, label, columns) or omissions.NOT_CHOSEN,
                    usable=bool(column.is_number.any()),
                )
                for column in columns
            ),
            candidates=tuple(column.heading for column in columns if roles._could_be_classes(column)),
        )

    try:
        label = roles.find_label(columns) if source.label is None else roles.named(columns, source.label)
        features = [column for column in features if column is not label and not omissions.restates(column, label)]
        if source.columns is not None:
            by_heading = {column.heading: column for column in columns}
            chosen = dict.fromkeys(by_heading.get(name) or roles.named(columns, name) for name in source.columns)
            features = [column for column in chosen if column is not label]
        lines = np.concatenate(grid.lines)
        _check_features(features, lines)
        kept, row_notes = omissions.usable_rows(columns, label, features, lines)
        y, classes, class_notes = _classes(label, kept)
    except Refusal as refusal:  # another choice of columns may cure any of these
        unclear = Unclear(refusal.template, **refusal.values)
        unclear.preview = preview()
        raise unclear from refusal

    x = _examples(features, kept, stage(progress, 0.6, 1))
    split = next((column for column in columns if column is not label and roles.is_split(column)), None)
    left_out = [*row_notes, *omissions.line_notes(grid), *grid.layout.notes, *left_out]
    left_out += omissions.column_notes(columns, label, features, split)
    notes = [*left_out, _label_note(label, roles.passed_over(columns, label) if source.label is None else []), *notes]
    if not any(grid.layout.titles):
        notes.append(Message("There is no header, so the columns are numbered."))
    if split:
        notes.append(
            Message("The column “{name}” says which rows are for training and which are set aside.", name=split.heading)
        )
    if x.ndim == 4:
        notes.append(Message("Each row is read as a grey picture of {side} × {side} pixels.", side=x.shape[1]))
    notes += [*_number_notes(features), *class_notes]
    names = [] if x.ndim == 4 else [column.heading for column in features]
    splits = _splits(split)[kept] if split else None
    return Contents(x, y, classes, splits, features=names, notes=notes, preview=preview())


def _splits(column: Column) -> Ints:
    places, names = column.categories()
    # The extra entry at the end is what an empty cell picks.
    return np.array([*(SPLIT_NAMES[name.casefold()] for name in names), Split.TRAIN])[places]


def _check_features(features: Sequence[Column], lines: Ints) -> None:
    if not features:
        raise Refusal("There is no column of numbers to use as a feature.")
    for column in features:
        if not column.is_number.any():
            raise Refusal("The column “{name}” holds no numbers, so it cannot be a feature.", name=column.heading)
        if column.doubt:
            row, text = column.doubt
            small, large = sorted(cells.readings(text), key=abs)
            raise Refusal(
                "Line {line}, column “{name}”: “{text}” could mean {small} or {large}. "
                "Save the numbers with decimal points and no thousands separators, or leave the column out.",
                line=lines[row],
                name=column.heading,
                text=text,
                small=exact(small),
                large=exact(large),
            )


def _classes(label: Column, kept: Flags) -> tuple[Ints, list[str], list[Message]]:
    places, names = label.categories()
    counts = np.bincount(places[kept], minlength=len(names))
    used = np.flatnonzero(counts).tolist()
    if len(used) > limits.MOST_CLASSES or (label.is_numeric and not label.is_whole and 4 * len(used) > kept.sum()):
        raise Refusal(
            "The column “{name}” has {count:,} different values, too many to be classes. Choose another label column.",
            name=label.heading,
            count=len(used),
        )
    # Spellings of one name are one class, under the commonest of them.
    merged, notes = one_spelling(names[place] for place in sorted(used, key=lambda place: -counts[place]))
    classes = list(dict.fromkeys(merged[names[place]] for place in used))  # numbers are in order already
    if not label.is_numeric:
        classes.sort(key=natural_order)
    if len(classes) < 2:
        raise Refusal("The column “{name}” has only one class, and at least two are needed.", name=label.heading)
    numbers = {name: number for number, name in enumerate(classes)}
    y = np.array([numbers.get(merged.get(name, ""), -1) for name in names])[places[kept]]

    lone = [name for name, count in zip(classes, np.bincount(y), strict=True) if count == 1]
    if lone and len(y) > roles.TINY_TABLE:
        notes.append(Message("These classes have one example each, and may be misspelt: {names}.", names=listed(lone)))
    return y, classes, notes


def _examples(features: Sequence[Column], kept: Flags, progress: Progress) -> NDArray[Any]:
    side = math.isqrt(len(features))
    rows = slice(None) if kept.all() else kept
    are_pixels = len(features) == roles.PICTURE_COLUMNS or all(headings.names_pixel(each.title) for each in features)
    is_square = side > 1 and side * side == len(features)
    is_picture = are_pixels and is_square and all(_is_brightness(column.numbers[rows]) for column in features)
    are_bytes = is_picture and all(_are_bytes(column.numbers[rows]) for column in features)
    dtype = np.dtype(np.uint8 if are_bytes else np.float32 if is_picture else np.float64)
    shape = (int(kept.sum()), len(features))
    limits.check_shape(shape, dtype.itemsize)
    x = np.empty(shape, dtype)
    for start in range(0, len(features), COLUMNS_AT_ONCE):
        progress(start / len(features))
        group = features[start : start + COLUMNS_AT_ONCE]
        x[:, start : start + len(group)] = np.stack([column.numbers[rows] for column in group]).T
    return x.reshape(len(x), side, side, 1) if is_picture else x


def _is_brightness(numbers: NDArray[Any]) -> bool:
    return bool(numbers.min() >= 0 and numbers.max() <= 255)


def _are_bytes(brightness: NDArray[Any]) -> bool:
    return brightness.dtype == np.uint8 or not (brightness % 1).any()


def _label_note(label: Column, rivals: Sequence[Column]) -> Message:
    if not rivals:
        return Message("The class is in the column “{name}”.", name=label.heading)
    return Message(
        "The class is taken from the column “{name}”, but could also be in: {names}.",
        name=label.heading,
        names=listed([column.heading for column in rivals]),
    )


def _number_notes(features: Sequence[Column]) -> Iterator[Message]:
    if grouped := [column.heading for column in features if column.has_thousands]:
        yield Message("Numbers such as 1,234 or 1.234 are read as thousands in: {names}.", names=listed(grouped))
    if signed := [column.heading for column in features if column.signs]:
        yield Message("Signs of currency and per cent are dropped, so 12% is 12, in: {names}.", names=listed(signed))
