"""Which of a table's rows and columns are left out. Every one is counted and named."""

from collections.abc import Sequence

import numpy as np

from losslab.core.base.arrays import Flags, Ints
from losslab.core.base.messages import Message, Refusal
from losslab.core.data.contents import listed
from losslab.core.data.dataset import TableSettings
from losslab.core.data.tables import headings, roles
from losslab.core.data.tables.columns import Column
from losslab.core.data.tables.grid import Grid

TOTALS = {"total", "totals", "grand total", "sum", "mean", "average", "合计", "总计", "平均", "平均值"}
FOOTER_ROWS = 3
FEW_WORDS = 50

ID = Message("an id or row number")
SPLIT = Message("the split")
MOSTLY_EMPTY = Message("mostly empty")
COPY = Message("a copy of the label")
WORDS = Message("words")
TEXT = Message("text with many different values")
NOT_CHOSEN = Message("not chosen")


def reason_to_leave(column: Column, label: Column | None, settings: TableSettings) -> Message | None:
    if column.is_mostly_empty or (column.is_encoded and column.gaps.mean() > 0.5):
        return MOSTLY_EMPTY
    if label and not headings.names_pixel(column.title) and roles.same_classes(column, label):
        return COPY
    if column.is_words and settings.words != "encoded":
        return WORDS
    return TEXT if column.is_words and not column.has_at_most(FEW_WORDS) else None


def usable_rows(
    grid: Grid, columns: Sequence[Column], label: Column, features: Sequence[Column], settings: TableSettings
) -> tuple[Flags, list[Message]]:
    lines = np.concatenate(grid.lines)
    suspects = np.flatnonzero(label.word_at == label.words.index(label.title)) if label.title in label.words else ()
    repeats = [row for row in suspects if all(each.text(int(row)) == each.title for each in features[:3])]
    reasons = [
        (Message("they hold totals"), _totals(columns, len(lines))),
        (Message("they repeat the header"), np.isin(np.arange(len(lines)), repeats)),
        (Message("they have no class"), ~label.is_present),
    ]
    if settings.gaps == "dropped" and (gappy := [column for column in features if column.gaps.any()]):
        reason = Message("a value is missing or not a number ({names})", names=roles.names_of(gappy))
        reasons.append((reason, np.logical_or.reduce([column.gaps for column in gappy])))
    kept, notes = np.ones(len(lines), bool), []
    for reason, rows in reasons:
        notes += _rows_note(reason, lines[kept & rows])
        kept &= ~rows
    if not kept.any():
        raise Refusal("No row is complete. {cause}", cause=notes[-1])
    notes += _rows_note(Message("they have more cells than there are columns"), np.array(grid.overlong))
    notes += _rows_note(Message("they are comments"), np.array(grid.comments))
    return kept, notes + [Message("Blank rows left out: {count:,}.", count=grid.blank_count)] * bool(grid.blank_count)


def _totals(columns: Sequence[Column], count: int) -> Flags:
    """Find the rows of totals at the foot of a table: their word appears nowhere else in its column."""
    found = np.zeros(count, bool)
    for column in columns:
        for row in range(max(0, count - FOOTER_ROWS), count):
            if column.word_at is not None and column.text(row).casefold().rstrip(":： ") in TOTALS:
                found[row] |= (column.word_at == column.word_at[row]).sum() == 1
    return found


def _rows_note(reason: Message, lines: Ints) -> list[Message]:
    values = {"reason": reason, "count": len(lines), "lines": listed(lines[:11].tolist(), 10)}
    return [Message("Rows left out because {reason}: {count:,}, on lines {lines}.", **values)] if len(lines) else []
