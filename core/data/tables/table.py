"""From a table's cells to examples. Notes say how it was understood."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from losslab.core.base.arrays import Flags, Ints
from losslab.core.base.messages import Message, Refusal
from losslab.core.base.numerals import exact
from losslab.core.data import format_1, limits
from losslab.core.data.contents import SPLIT_NAMES, Contents, Split, listed
from losslab.core.data.dataset import FORMAT_1_SETTINGS, ColumnUse, Preview, Progress, Source, Unclear
from losslab.core.data.labels import caseless, caseless_word, natural_order, one_spelling
from losslab.core.data.tables import cells, headings, omissions, roles
from losslab.core.data.tables.columns import TINY_TABLE, Column, columns_of, has_points_for_thousands
from losslab.core.data.tables.grid import Gather
from losslab.core.data.watching import stage

COLUMNS_AT_ONCE = 32
MOST_WORDS = 1_000  # in a column that the user wants as one-hot features


def contents_of(gather: Gather, source: Source, notes: Sequence[Message], progress: Progress) -> Contents:
    """`notes` say how the file was read."""
    grid, settings, waiting = gather((), stage(progress, 0, 0.8)), source.settings, stage(progress, 0.9, 0.9)
    if not grid.count:
        raise Refusal("It has a header, but no rows below it.")
    columns = columns_of(grid, settings, stage(progress, 0.8, 0.9))
    if spelt := [c.place for c in columns if settings.points == "inferred" and has_points_for_thousands(c.numbers)]:
        columns = columns_of(gather(spelt, waiting), settings, waiting)
    reasons = {column: omissions.SPLIT for column in columns if roles.is_split(column)}
    reasons |= {column: omissions.ID for column in columns if roles.is_id(column, columns)}
    usable = [column for column in columns if column not in reasons and column.is_present.any()]
    offered = roles.candidates(usable)

    def with_label(label: Column | None, chosen: Sequence[str] | None) -> tuple[list[Column], Preview]:
        left = {each: reasons.get(each) or omissions.reason_to_leave(each, label, settings) for each in columns}
        features = [column for column in columns if not left[column]]
        if chosen is not None:
            by_heading = {column.heading: column for column in columns}
            features = list(dict.fromkeys(by_heading.get(name) or roles.named(columns, name) for name in chosen))
        features, used = [column for column in features if column is not label], {label, *features}
        return features, Preview(
            headings=tuple(column.heading for column in columns),
            rows=tuple(tuple(row[column.place].strip() for column in columns) for row in grid.layout.top),
            label=label.heading if label else None,
            columns=tuple(column.heading for column in features),
            uses=tuple(
                _use(each, label, None if each in used else left[each] or omissions.NOT_CHOSEN) for each in columns
            ),
            candidates=tuple(column.heading for column in offered),
        )

    preview = None
    try:
        source = format_1.with_columns(source, columns) if settings == FORMAT_1_SETTINGS else source
        label = roles.find_label(usable, offered) if source.label is None else roles.named(columns, source.label)
        if settings.labels == "typed" and label.is_numeric and not label.is_whole and label.has_at_most(MOST_WORDS):
            place = columns.index(label)  # read it again as words, so that 1.1 and 1.10 are two classes
            typed = columns_of(gather([*spelt, label.place], waiting), settings, waiting)[place]
            columns[place] = label = replace(typed, numbers=np.full(grid.count, np.nan))
        features, preview = with_label(label, source.columns)
        _check_features(features, np.concatenate(grid.lines))
        kept, row_notes = omissions.usable_rows(grid, columns, label, features, settings)
        y, classes, class_notes = _classes(label, kept, caseless_word if settings.labels == "typed" else caseless)
        x, names = _examples(features, kept, stage(progress, 0.9, 1))
    except Refusal as refusal:  # another choice of columns may cure any of these
        raise Unclear.of(refusal, preview or with_label(None, None)[1]) from refusal

    rivals = [each for each in offered if each in (usable[0], usable[-1]) and each in features and not source.label]
    said = [Message("The class is in the column “{name}”.", name=label.heading)]
    if rivals:
        values = {"name": label.heading, "names": roles.names_of(rivals)}
        said = [Message("The class is taken from the column “{name}”, but could also be in: {names}.", **values)]
    said += [*row_notes, *grid.layout.notes, *_column_notes(preview, features, kept), *class_notes, *notes]
    if not any(grid.layout.titles):
        said.append(Message("There is no header, so the columns are numbered."))
    splits = None
    if split := next((each for each in columns if each is not label and roles.is_split(each)), None):
        name, (places, words) = split.heading, split.categories  # an empty cell picks the last entry
        splits = np.array([*(SPLIT_NAMES.get(word.casefold(), Split.TRAIN) for word in words), Split.TRAIN])[
            places[kept]
        ]
        said.append(Message("The column “{name}” says which rows are for training and which are set aside.", name=name))
    if x.ndim == 4:
        said.append(Message("Each row is read as a grey picture of {side} × {side} pixels.", side=x.shape[1]))
    return Contents(x, y, classes, splits, names, said, preview)


def _use(column: Column, label: Column | None, left_out: Message | None) -> ColumnUse:
    gaps = ~column.is_present if column is label else column.gaps
    words = len(np.unique(column.groups[~gaps])) if column.is_encoded else 0
    return ColumnUse(column.heading, words, int(gaps.sum()), left_out, words <= MOST_WORDS and not gaps.all())


def _check_features(features: Sequence[Column], lines: Ints) -> None:
    if not features:
        raise Refusal("No column is left to use as a feature.")
    for column in features:
        if not _use(column, None, None).usable:
            raise Refusal("The column “{name}” has neither numbers nor a few different words.", name=column.heading)
        if column.doubt and not column.is_encoded:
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


def _classes(label: Column, kept: Flags, plain: Callable[[str], str]) -> tuple[Ints, list[str], list[Message]]:
    places, names = label.categories
    used, y, counts = np.unique(places[kept], return_inverse=True, return_counts=True)
    if len(used) > limits.MOST_CLASSES or (label.is_numeric and not label.is_whole and 4 * len(used) > kept.sum()):
        raise Refusal(
            "The column “{name}” has {count:,} different values, too many to be classes. Choose another label column.",
            name=label.heading,
            count=len(used),
        )
    # Spellings of one name are one class, under the commonest of them.
    merged, notes = one_spelling((names[place] for place in used[np.argsort(-counts, kind="stable")]), plain)
    spelt = [merged[names[place]] for place in used]  # numbers are in order already
    classes = list(dict.fromkeys(spelt if label.is_numeric else sorted(spelt, key=natural_order)))
    if len(classes) < 2:
        raise Refusal("The column “{name}” has only one class, and at least two are needed.", name=label.heading)
    y = np.array([classes.index(name) for name in spelt])[y]
    lone = [name for name, count in zip(classes, np.bincount(y), strict=True) if count == 1]
    if lone and len(y) > TINY_TABLE:
        notes.append(Message("These classes have one example each, and may be misspelt: {names}.", names=listed(lone)))
    return y, classes, notes


def _encoded(column: Column, rows: Flags | slice) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield a column's features with their names. A gap is NaN."""
    gaps = column.gaps[rows]
    if not column.is_encoded:
        yield column.heading, np.where(gaps, np.nan, column.numbers[rows]) if gaps.any() else column.numbers[rows]
        return
    places, names, groups = column.categories[0][rows], column.categories[1], column.groups[rows]
    firsts = {names[places[row]]: row for row in np.unique(groups, return_index=True)[1] if not gaps[row]}
    for name in sorted(firsts, key=natural_order):
        yield f"{column.heading} = {name}", np.where(gaps, np.float16("nan"), groups == groups[firsts[name]])


def _examples(features: Sequence[Column], kept: Flags, progress: Progress) -> tuple[NDArray[Any], list[str]]:
    limits.check_shape((int(kept.sum()), sum(each.distinct if each.is_encoded else 1 for each in features)), 2)
    rows = slice(None) if kept.all() else kept
    names, values = zip(*(pair for column in features for pair in _encoded(column, rows)), strict=True)
    side = math.isqrt(len(features))
    are_pixels = len(features) == roles.PICTURE_COLUMNS or all(headings.names_pixel(each.title) for each in features)
    is_square = side > 1 and side * side == len(features) == len(values)
    is_picture = are_pixels and is_square and all(each.min() >= 0 and each.max() <= 255 for each in values)
    are_bytes = is_picture and all(each.dtype == np.uint8 or not (each % 1).any() for each in values)
    dtype = np.dtype(np.uint8 if are_bytes else np.float32 if is_picture else np.float64)
    limits.check_shape((len(values[0]), len(values)), dtype.itemsize)
    x = np.empty((len(values[0]), len(values)), dtype)
    for start in range(0, len(values), COLUMNS_AT_ONCE):
        progress(start / len(values))
        x[:, start : start + COLUMNS_AT_ONCE] = np.stack(values[start : start + COLUMNS_AT_ONCE]).T
    return (x.reshape(len(x), side, side, 1), []) if is_picture else (x, list(names))


def _column_notes(preview: Preview, features: Sequence[Column], kept: Flags) -> Iterator[Message]:
    for reason in dict.fromkeys(use.left_out for use in preview.left_out if use.left_out is not omissions.SPLIT):
        names = [use.heading for use in preview.uses if use.left_out is reason]
        yield Message("Columns left out ({reason}): {names}.", reason=reason, names=listed(names, 30))
    if words := [column for column in features if column.is_encoded]:
        yield Message("Each different word is a one-hot feature in: {names}.", names=roles.names_of(words))
    if gaps := [f"{each.heading} ({count:,})" for each in features if (count := np.count_nonzero(each.gaps & kept))]:
        yield Message("Gaps are filled with the training mean in: {names}.", names=listed(gaps, 30))
    numbers = [column for column in features if not column.is_encoded and column.word_at is not None]
    strays = {each: np.flatnonzero(kept & each.is_present & each.gaps) for each in numbers}
    if examples := [f"{each.heading}: {each.text(rows[0])}" for each, rows in strays.items() if len(rows)]:
        yield Message("Words among numbers count as gaps, such as {cells}.", cells=listed(examples))
    if grouped := [column.heading for column in numbers if column.has_thousands]:
        yield Message("Numbers such as 1,234 or 1.234 are read as thousands in: {names}.", names=listed(grouped))
    if signed := [column.heading for column in numbers if column.has_signs]:
        yield Message("Signs of currency and per cent are dropped, so 12% is 12, in: {names}.", names=listed(signed))
