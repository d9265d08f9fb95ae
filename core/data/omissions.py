"""Which of a table's rows and columns are left out. Every one is counted and named."""

from collections.abc import Iterator, Sequence

import numpy as np

from losslab.core.arrays import Flags, Ints
from losslab.core.data import headings, roles
from losslab.core.data.columns import Column
from losslab.core.data.contents import listed
from losslab.core.data.grid import Grid
from losslab.core.messages import Message, Refusal

TOTALS = {"total", "totals", "grand total", "sum", "mean", "average", "合计", "总计", "平均", "平均值"}
FOOTER_ROWS = 3

# Why columns are left out.
MOSTLY_EMPTY = Message("they are mostly empty")
TEXT = Message("they hold text")
ROW_NUMBERS = Message("they only number the rows")
RESTATES_CLASS = Message("they give the class away")
NOT_CHOSEN = Message("they were not chosen")


def reason_to_leave(column: Column, label: Column | None, columns: Sequence[Column]) -> Message | None:
    if 2 * column.is_present.sum() < len(column.numbers):
        return MOSTLY_EMPTY
    if column.is_text:
        return TEXT
    if roles.is_id(column, columns):
        return ROW_NUMBERS
    return RESTATES_CLASS if label and restates(column, label) else None


def restates(column: Column, label: Column) -> bool:
    return headings.hints_at_label(column.title) and column.is_whole and roles.same_classes(column, label)


def column_notes(
    columns: Sequence[Column], label: Column, features: Sequence[Column], split: Column | None
) -> Iterator[Message]:
    used = {label, split, *features}
    left_out: dict[Message, list[str]] = {}
    for column in columns:
        if column not in used:
            left_out.setdefault(reason_to_leave(column, label, columns) or NOT_CHOSEN, []).append(column.heading)
    for reason, names in left_out.items():
        yield Message(
            "Columns left out because {reason} ({count:,}): {names}.",
            reason=reason,
            count=len(names),
            names=listed(names, 20),
        )


def usable_rows(
    columns: Sequence[Column], label: Column, features: Sequence[Column], lines: Ints
) -> tuple[Flags, list[Message]]:
    kept = ~_totals(columns, len(lines))
    notes = [] if kept.all() else [_rows_note(Message("they hold totals"), lines[~kept])]
    if (unlabelled := kept & ~label.is_present).any():
        notes.append(_rows_note(Message("they have no class"), lines[unlabelled]))
    kept &= label.is_present
    missing, spoilt = np.zeros_like(kept), np.zeros_like(kept)
    gappy, examples = [], []
    for column in features:
        if column.is_number.all():
            continue
        if (words := kept & column.is_present & ~column.is_number).any():
            spoilt |= words
            examples.append(f"{column.heading}: {column.text(int(words.argmax()))}")
        if (gaps := kept & ~column.is_present).any():
            missing |= gaps
            gappy.append(column.heading)
    if spoilt.any():
        notes.append(_rows_note(Message("a cell is not a number ({cells})", cells=listed(examples, 3)), lines[spoilt]))
    if (missing := missing & ~spoilt).any():
        notes.append(
            _rows_note(Message("a value is missing or infinite ({names})", names=listed(gappy)), lines[missing])
        )
    kept &= ~(missing | spoilt)
    if not kept.any():
        raise Refusal("No row is complete. {cause}", cause=notes[-1])
    return kept, notes


def _totals(columns: Sequence[Column], count: int) -> Flags:
    """Find the rows of totals at the foot of a table: their word appears nowhere else in its column."""
    found = np.zeros(count, bool)
    for column in columns:
        for row in range(max(0, count - FOOTER_ROWS), count):
            if column.word_at is not None and column.text(row).casefold().rstrip(":： ") in TOTALS:
                found[row] |= (column.word_at == column.word_at[row]).sum() == 1
    return found


def line_notes(grid: Grid) -> Iterator[Message]:
    if grid.overlong:
        yield _rows_note(Message("they have more cells than there are columns"), np.array(grid.overlong))
    if grid.comments:
        yield _rows_note(Message("they are comments"), np.array(grid.comments))
    if grid.blank_count:
        yield Message("Blank rows left out: {count:,}.", count=grid.blank_count)


def _rows_note(reason: Message, lines: Ints) -> Message:
    return Message(
        "Rows left out because {reason}: {count:,}, on lines {lines}.",
        reason=reason,
        count=len(lines),
        lines=listed(lines[:11].tolist(), 10),
    )
