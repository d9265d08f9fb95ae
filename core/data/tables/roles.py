"""Which column is the label, and which are ids, copies of the label, or the split."""

import re
from collections.abc import Sequence

import numpy as np

from losslab.core.base.messages import Refusal
from losslab.core.data.contents import SPLIT_NAMES, listed
from losslab.core.data.tables import cells, headings
from losslab.core.data.tables.columns import FEW_CODES, TINY_TABLE, Column

FEW_CLASSES = 30
LARGE_ID = 100_000
PICTURE_COLUMNS = 28 * 28


def named(columns: Sequence[Column], name: str) -> Column:
    """Return the column with this heading, or with this number, counted from 1."""
    if matches := [column for column in columns if column.heading.strip().casefold() == name.strip().casefold()]:
        return min(matches, key=lambda column: column.heading != name)
    if re.fullmatch(r"[0-9]{1,9}", name) and 1 <= int(name) <= len(columns):
        return columns[int(name) - 1]
    raise Refusal("It has no column “{name}”. Its columns are: {names}.", name=name, names=names_of(columns))


def candidates(columns: Sequence[Column]) -> list[Column]:
    """Return every column that could be the class, the likeliest first. `columns` has no ids and no split."""
    ends = [*columns[-1:], *columns[:1]]
    if len(columns) == PICTURE_COLUMNS + 1:  # a corner pixel is nearly always the same
        ends = sorted(filter(_has_few, ends), key=lambda column: np.bincount(column.groups + 1).max())[:1]
    hinted = [column for column in columns if headings.hints_at_label(column.title)]
    hinted.sort(key=lambda column: (not _names_class(column), column.is_numeric))  # a name says more than its code
    order = [*filter(_names_class, hinted), *ends, *hinted, *(columns if len(columns) < PICTURE_COLUMNS else ())]
    return [each for each in dict.fromkeys(order) if headings.is_among(each.title, headings.LABELS) or _has_few(each)]


def find_label(columns: Sequence[Column], offered: Sequence[Column]) -> Column:
    """Take a heading that names a class, else the last column, else the first. Ask if there is cause for doubt."""
    if not offered:
        raise Refusal("No column looks like a class. Choose the label column from: {names}.", names=names_of(columns))
    label = offered[0]
    if not _names_class(label) and (amount := _amount(columns, label)):
        raise Refusal(
            "The table seems meant for predicting “{name}”, which is an amount and not a class. "
            "To classify its rows, choose a label column, such as: {names}.",
            name=amount.heading,
            names=names_of(offered),
        )
    if any(_is_rival(other, label, columns) and not same_classes(other, label) for other in offered[1:]):
        raise Refusal(
            "The class could be in any of these columns: {names}. Choose the label column.", names=names_of(offered)
        )
    return label


def _amount(columns: Sequence[Column], label: Column) -> Column | None:
    """Return the column that a regression would predict, if it is as likely a target as the label."""
    first, last, titles = columns[0], columns[-1], {column.title.casefold() for column in columns}
    for column in columns:
        is_response = column.title.casefold() == "y" and "x" not in titles and not _has_few(column)
        is_amount = label is not last and not headings.AMOUNTS.isdisjoint(headings.words(column.title))
        if column.is_numeric and (is_response or is_amount):
            return column
    is_placed = label in (first, last) or headings.hints_at_label(label.title)
    is_trait = headings.is_among(label.title, headings.TRAITS)
    is_count = label.is_numeric and FEW_CODES < label.distinct < np.nanmax(label.numbers)  # unlike codes 0, 1, 2, ...
    return last if last.is_numeric and (is_trait or not is_placed or is_count) else None


def _is_rival(other: Column, label: Column, columns: Sequence[Column]) -> bool:
    first, last = columns[0], columns[-1]
    if _names_class(label):  # in the middle of a table, "class" is as often a feature
        is_sure = label in (first, last) or headings.is_among(label.title, headings.SURE_LABELS)
        return _names_class(other) or (other is last and not is_sure)
    if headings.hints_at_label(label.title) and label in (first, last):  # as "star type" is of "spectral class"
        return any(map(headings.hints_at_label, headings.words(other.title)[-1:]))
    if label is not last:
        return label is not first or headings.hints_at_label(other.title)
    if headings.is_among(label.title, headings.TRAITS) or (other.distinct == 2 and label.distinct > 3):
        return True
    if other is not first or headings.is_among(first.title, headings.TRAITS):
        return False
    if headings.hints_at_label(first.title) or (last.is_numeric and last.distinct > 2 and not first.is_numeric):
        return True
    # Features often share their values, as yes and no, and a class often has fewer values than they have.
    shared = [set(each.categories[1]) for each in columns[1:-1] if _has_few(each)]
    first_shares, last_shares = (set(each.categories[1]) in shared for each in (first, last))
    if first.title:
        return last_shares and not first_shares
    return last_shares or (first.distinct < last.distinct and not first_shares)


def _names_class(column: Column) -> bool:
    return headings.is_among(column.title, headings.LIKELY_LABELS)


def _has_few(column: Column) -> bool:
    is_discrete = column.is_whole or not column.is_numeric
    return is_discrete and column.has_at_most(FEW_CLASSES) and column.distinct > 1 and not column.is_mostly_empty


def is_split(column: Column) -> bool:
    """Return whether a column holds only words such as train and test."""
    words = [word.casefold() for word in column.words if not cells.is_missing(word)]
    return bool(words) and not column.is_number.any() and all(word in SPLIT_NAMES for word in words)


def is_id(column: Column, columns: Sequence[Column]) -> bool:
    words, count = headings.words(column.title), int(np.count_nonzero(column.is_present))
    if words == ["id"]:
        return True
    if column.title == "#" or headings.is_among(column.title, headings.IDS) or words[-1:] == ["id"]:
        return (column.is_whole or not column.is_numeric) and 2 * column.distinct > count  # a class_id repeats
    if headings.ID_ENDINGS.intersection(words[-1:]) and count > TINY_TABLE and column.is_whole:
        return column.distinct > 0.95 * count
    if len(columns) < 3 or not column.is_whole:
        return False
    if column is not columns[0]:
        return count > TINY_TABLE and all((np.diff(part) == 1).all() for part in (column.numbers[:9], column.numbers))
    numbers = column.numbers[column.is_number].astype(np.float64)
    if not column.title and any(each.title for each in columns):  # pandas' index, perhaps shuffled or repeated
        return 4 * column.distinct > count
    if count > TINY_TABLE and not column.title and np.median(numbers) >= LARGE_ID:
        return column.distinct > 0.9 * count  # a patient may have come twice
    return count > (FEW_CODES if numbers[0] in (0, 1) else 2 * FEW_CODES) and bool((np.diff(numbers) > 0).all())


def same_classes(column: Column, label: Column) -> bool:
    """Return whether a column maps one-to-one onto the label."""
    if not column.has_at_most(len(label.categories[1])) or column.is_mostly_empty:
        return False
    both = column.is_present & label.is_present
    a, b = column.groups[both], label.groups[both]
    count = np.count_nonzero(np.bincount(a))
    return bool(1 < count == np.count_nonzero(np.bincount(b)) == len(np.unique(a * len(both) + b)) <= len(a) / 2)


def names_of(columns: Sequence[Column]) -> str:
    return listed([column.heading for column in columns], 30)
