"""The part that each column plays: the class, the split, a feature, or none."""

import re
from collections.abc import Sequence

import numpy as np

from losslab.core.data import headings, limits
from losslab.core.data.columns import Column
from losslab.core.data.contents import SPLIT_NAMES, listed
from losslab.core.messages import Refusal

TINY_TABLE = 12  # rows; so few that every class may appear just once
FEW_CLASSES = 10
LARGE_ID = 100_000
PICTURE_COLUMNS = 28 * 28
DATE_OR_TIME = re.compile(r"\d{1,4}[-/.:年]\d{1,2}[-/.:月]\d{1,4}")


def named(columns: Sequence[Column], name: str) -> Column:
    """Return the column with this heading, or with this number, counted from 1."""
    matches = [column for column in columns if column.heading == name]
    matches = matches or [column for column in columns if column.heading.casefold() == name.strip().casefold()]
    if matches:
        return matches[0]
    if re.fullmatch(r"[0-9]{1,9}", name) and 1 <= int(name) <= len(columns):
        return columns[int(name) - 1]
    raise Refusal("It has no column “{name}”. Its columns are: {names}.", name=name, names=_headings(columns, 20))


def find_label(columns: Sequence[Column]) -> Column:
    """Return the column of classes, going by the headings and then by the values. Refuse a toss-up."""
    usable = _usable(columns)
    rivals = [column for column in usable if headings.names_label(column.title)] or _unnamed(usable)
    if not rivals:
        raise Refusal(
            "No column looks like a class. Choose the label column from: {names}.", names=_headings(columns, 20)
        )
    rivals.sort(key=lambda column: column.is_numeric)  # of a name and its code, the name says more
    if not all(same_classes(rivals[0], other) for other in rivals[1:]):
        raise Refusal(
            "The class could be in any of these columns: {names}. Choose the label column.", names=_headings(rivals, 10)
        )
    return rivals[0]


def passed_over(columns: Sequence[Column], label: Column) -> list[Column]:
    """Return the other columns that could well have been the class."""
    usable = _usable(columns)
    ends = usable[:1] + usable[-1:] if len(usable) <= PICTURE_COLUMNS else []
    hinted = _hinted(usable)
    return [
        column
        for column in usable
        if column in hinted or ((column in ends or not column.is_numeric) and _looks_like_classes(column))
        if not same_classes(column, label)
    ]


def is_split(column: Column) -> bool:
    """Return whether a column holds only words such as train and test."""
    if column.is_number.any() or not column.is_present.any():
        return False
    if column.text(int(column.is_present.argmax())).casefold() not in SPLIT_NAMES:  # spares a look at them all
        return False
    return all(name.casefold() in SPLIT_NAMES for name in column.categories()[1])


def is_id(column: Column, columns: Sequence[Column]) -> bool:
    """Return whether a column only numbers the rows."""
    if column.title.casefold() == "id":
        return True
    if headings.names_id(column.title):  # a class_id repeats, and so is something else
        return (column.is_whole or not column.is_numeric) and bool(2 * column.distinct > column.is_present.sum())
    if not column.is_present.any() or column is not next(each for each in columns if each.is_present.any()):
        return False
    if not column.is_whole or sum(each.is_numeric for each in columns) < 2:
        return False
    numbers = column.numbers[column.is_number].astype(np.float64)
    if not column.title and any(each.title for each in columns):  # pandas' index, perhaps shuffled or repeated
        return 4 * column.distinct > len(numbers)
    if not column.title and len(numbers) > TINY_TABLE and np.median(numbers) >= LARGE_ID:
        return column.distinct > 0.9 * len(numbers)  # a patient may have come twice
    if len(numbers) <= FEW_CLASSES or numbers[0] not in (0, 1) or (numbers[1:] <= numbers[:-1]).any():
        return False
    return bool((np.diff(numbers) == 1).mean() > 0.9)  # a few rows may have been deleted


def same_classes(first: Column, second: Column) -> bool:
    """Return whether two columns sort the rows into the same groups."""
    both = first.is_present & second.is_present
    a, b = first.categories()[0][both], second.categories()[0][both]
    return len(np.unique(a)) == len(np.unique(b)) == len(np.unique(a * (len(second.numbers) + 1) + b))


def _usable(columns: Sequence[Column]) -> list[Column]:
    return [each for each in columns if each.is_present.any() and not is_id(each, columns) and not is_split(each)]


def _hinted(columns: list[Column]) -> list[Column]:
    return [
        column
        for column in columns
        if headings.hints_at_label(column.title) and not _is_coordinate(column, columns) and _could_be_classes(column)
    ]


def _unnamed(columns: list[Column]) -> list[Column]:
    """Return the candidates when no heading settles it. A weak hint does not outweigh the last column."""
    if not columns:
        return []
    hinted, last = _hinted(columns), columns[-1]
    if any(headings.suggests_label(column.title) for column in hinted):
        return hinted
    if hinted and last not in hinted and _looks_like_classes(last):
        return [*hinted, last]
    found = hinted or _likeliest(columns)
    if found and (amount := _amount_to_predict(columns, found)):
        raise Refusal(
            "The table seems meant for predicting “{name}”, which is an amount and not a class. "
            "To classify its rows, choose a label column, such as: {names}.",
            name=amount.heading,
            names=_headings(found, 10),
        )
    return found


def _amount_to_predict(columns: list[Column], candidates: list[Column]) -> Column | None:
    """Return the column that a regression would predict, if it is as likely a target as these candidates."""
    first, last = columns[0], columns[-1]
    numbers = [each for each in columns if each.is_numeric and each not in candidates]
    for column in reversed(numbers):
        is_response = headings.names_response(column.title) and not _is_coordinate(column, columns)
        if is_response or (headings.names_amount(column.title) and last not in candidates):
            return column
    # A class stands first or last. Words in the middle, or a trait such as sex, are more often a feature.
    is_feature = first not in candidates or headings.names_trait(first.title)
    is_lone_guess = len(candidates) == 1 and not candidates[0].is_numeric and not _hinted(candidates)
    return last if last.title and last in numbers and is_feature and is_lone_guess else None


def _is_coordinate(column: Column, columns: Sequence[Column]) -> bool:
    return column.title.casefold() == "y" and any(each.title.casefold() == "x" for each in columns)


def _likeliest(columns: list[Column]) -> list[Column]:
    first, last = columns[0], columns[-1]
    words = [column for column in columns if not column.is_numeric and _could_be_classes(column)]
    numeric = [column for column in columns if column.is_numeric]
    if words:
        # A few codes at the end, after measurements, are as likely to be the class as words further left.
        rivalled = last.is_numeric and _are_codes(last) and last.distinct <= FEW_CLASSES
        return [*words, last] if rivalled and not all(map(_could_be_classes, numeric)) else words
    if len(numeric) == PICTURE_COLUMNS + 1:  # a corner pixel is nearly always the same
        return [min(numeric[0], numeric[-1], key=lambda column: np.bincount(column.categories()[0] + 1).max())]
    ends = [column for column in dict.fromkeys(numeric[:1] + numeric[-1:]) if _could_be_classes(column)]
    if codes := [column for column in ends if _are_codes(column)]:
        return codes
    everywhere = [column for column in numeric if _could_be_classes(column)]
    if likely := [column for column in everywhere if _are_codes(column)] or [
        each for each in ends if each.distinct <= FEW_CLASSES
    ]:
        return likely
    return [last] if len(first.numbers) <= TINY_TABLE and last.is_whole and _are_codes(last) else []


def _could_be_classes(column: Column) -> bool:
    count, rows = int(column.is_present.sum()), len(column.numbers)
    if 2 * count <= rows or (column.is_numeric and not column.is_whole) or DATE_OR_TIME.match(column.text(0)):
        return False
    most = count // 2 if rows > TINY_TABLE else count - column.is_numeric
    return 2 <= column.distinct <= min(most, limits.MOST_CLASSES)


def _looks_like_classes(column: Column) -> bool:
    """Return whether the values are repeated words, or a few codes."""
    return _could_be_classes(column) and (
        not column.is_numeric or (_are_codes(column) and column.distinct <= FEW_CLASSES)
    )


def _are_codes(column: Column) -> bool:
    """Return whether the values are like 0, 1, 2 or 1, 2, 3, or are just two, as −1 and 1 are."""
    if not column.is_whole or column.distinct < 2:
        return False
    values = column.numbers[column.is_number]
    low, high = float(values.min()), float(values.max())
    return column.distinct == 2 or (low in (-1, 0, 1) and high - low + 1 == column.distinct)


def _headings(columns: Sequence[Column], most: int) -> str:
    return listed([column.heading for column in columns], most)
