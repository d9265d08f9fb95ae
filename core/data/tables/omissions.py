"""Which of a table's rows and columns are left out. Every one is counted and named."""

from collections.abc import Sequence

import numpy as np

from losslab.core.base.arrays import Flags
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
    foot, others = range(len(lines))[-FOOTER_ROWS:], [column for column in columns if column is not label]
    totals = [row for row in foot if any(_lone_word(each, row).casefold().rstrip(":： ") in TOTALS for each in columns)]
    remarks = [row for row in foot if _lone_word(label, row) and not any(each.is_present[row] for each in others)]
    reasons = [
        (Message("they hold totals"), lines[totals]),
        (Message("they repeat the header"), lines[repeats]),
        (Message("they have no class"), lines[~label.is_present]),
    ]
    if settings.gaps == "dropped" and (gappy := [column for column in features if column.gaps.any()]):
        reason = Message("a value is missing or not a number ({names})", names=roles.names_of(gappy))
        reasons.append((reason, lines[np.logical_or.reduce([column.gaps for column in gappy])]))
    reasons.append((Message("they have more cells than there are columns"), np.array(grid.overlong)))
    reasons.append((Message("they are comments"), np.append(lines[remarks], grid.comments).astype(int)))
    gone, notes = lines[:0], []
    for reason, found in reasons:
        if len(new := found[~np.isin(found, gone)]):
            values = {"reason": reason, "count": len(new), "lines": listed(new[:11].tolist(), 10)}
            notes.append(Message("Rows left out because {reason}: {count:,}, on lines {lines}.", **values))
            gone = np.append(gone, new)
        if not (kept := ~np.isin(lines, gone)).any():
            raise Refusal("No row is complete. {cause}", cause=notes[-1])
    return kept, notes + [Message("Blank rows left out: {count:,}.", count=grid.blank_count)] * bool(grid.blank_count)


def _lone_word(column: Column, row: int) -> str:
    """Return a cell's word, if it appears nowhere else in its column."""
    is_lone = column.word_at is not None and np.count_nonzero(column.word_at == column.word_at[row]) == 1
    return column.text(row) if is_lone else ""
