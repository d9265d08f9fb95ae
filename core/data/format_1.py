"""The columns that a format 1 scene had if it did not name them. Saved weights depend on these rules."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from losslab.core.data import limits
from losslab.core.data.dataset import Source
from losslab.core.data.tables import headings, roles
from losslab.core.data.tables.columns import Column

DATE_OR_TIME = re.compile(r"\d{1,4}[-/.:年]\d{1,2}[-/.:月]\d{1,4}")


def with_columns(source: Source, columns: Sequence[Column]) -> Source:
    """Fill in the label and the features. A label that format 1 could not settle is left open."""
    usable = [column for column in columns if column.is_present.any() and not _is_id(column, columns)]
    if source.label is not None:
        label = roles.named(columns, source.label)
    else:
        rivals = sorted(_labels([each for each in usable if not roles.is_split(each)]), key=lambda c: c.is_numeric)
        if not rivals or not all(_same_classes(rivals[0], other) for other in rivals[1:]):
            return source
        label = rivals[0]
    features = tuple(column.heading for column in usable if _is_feature(column, label))
    return replace(source, label=label.heading, columns=features if source.columns is None else source.columns)


def _is_feature(column: Column, label: Column) -> bool:
    is_text = not column.is_numeric or (column.is_present & ~column.is_number).sum() > max(2, _count(column) / 10)
    is_copy = headings.hints_at_label(column.title) and column.is_whole and _same_classes(column, label)
    return not (column.is_mostly_empty or is_text or is_copy)


def _is_id(column: Column, columns: Sequence[Column]) -> bool:
    words, count = headings.words(column.title), _count(column)
    if column.title.casefold() == "id":
        return True
    if column.title == "#" or " ".join(words) in headings.IDS - {"rownames"} or words[-1:] == ["id"]:
        return (column.is_whole or not column.is_numeric) and 2 * _distinct(column) > count
    if column is not next(filter(_count, columns)) or not column.is_whole or sum(c.is_numeric for c in columns) < 2:
        return False
    numbers = column.numbers[column.is_number].astype(np.float64)
    if not column.title and any(each.title for each in columns):
        return 4 * _distinct(column) > len(numbers)
    if not column.title and len(numbers) > 12 and np.median(numbers) >= 100_000:
        return _distinct(column) > 0.9 * len(numbers)
    steps = np.diff(numbers)
    return bool(len(numbers) > 10 and numbers[0] in (0, 1) and (steps > 0).all() and (steps == 1).mean() > 0.9)


def _labels(columns: list[Column]) -> list[Column]:
    if (named := [each for each in columns if headings.is_among(each.title, headings.LABELS)]) or not columns:
        return named
    last, numeric = columns[-1], [column for column in columns if column.is_numeric]
    few = list(filter(_could_be_classes, columns))
    words, codes = [column for column in few if not column.is_numeric], list(filter(_are_codes, few))
    ends_in_codes = last in codes and _distinct(last) <= 10
    has_x = any(column.title.casefold() == "x" for column in columns)
    if hinted := [c for c in few if headings.hints_at_label(c.title) and not (has_x and c.title.casefold() == "y")]:
        is_sure = any(headings.is_among(column.title, headings.LIKELY_LABELS) for column in hinted)
        return [*hinted, last] if not is_sure and (last in words or ends_in_codes) else hinted
    if words:
        return [*words, last] if ends_in_codes and not set(numeric) <= set(few) else words
    ends = numeric[:1] + numeric[-1:]
    if len(numeric) == roles.PICTURE_COLUMNS + 1:
        return [min(ends, key=lambda column: np.bincount(column.categories[0] + 1).max())]
    found = [each for each in ends if each in codes] or codes or [c for c in ends if c in few and _distinct(c) <= 10]
    return found or [last] * (len(last.numbers) <= 12 and _are_codes(last))


def _could_be_classes(column: Column) -> bool:
    count, rows = _count(column), len(column.numbers)
    if 2 * count <= rows or (column.is_numeric and not column.is_whole) or DATE_OR_TIME.match(column.text(0)):
        return False
    return 2 <= _distinct(column) <= min(count // 2 if rows > 12 else count - column.is_numeric, limits.MOST_CLASSES)


def _are_codes(column: Column) -> bool:
    values = np.unique(column.numbers[column.is_number]).tolist() if column.is_whole else []
    return len(values) == 2 or (len(values) > 2 and values[0] in (-1, 0, 1) and values[-1] - values[0] < len(values))


def _same_classes(first: Column, second: Column) -> bool:
    both = first.is_present & second.is_present
    a, b = first.categories[0][both], second.categories[0][both]
    return len(np.unique(a)) == len(np.unique(b)) == len(np.unique(a * len(both) + b))


def _distinct(column: Column) -> int:
    return len(np.unique(column.numbers[column.is_number]) if column.is_numeric else column.categories[1])


def _count(column: Column) -> int:
    return int(np.count_nonzero(column.is_present))
