"""Where a table starts: the title above it, its header, and how its numbers are written."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

from losslab.core.base.messages import Message, Refusal
from losslab.core.data import limits
from losslab.core.data.tables import cells, headings

SAMPLED_ROWS = 200
SAMPLED_CELLS = 30_000
PREVIEW_ROWS = 20

Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    start: int  # how many rows come before the first example
    titles: tuple[str, ...]  # each column's heading in the file, or ""
    numeric: tuple[bool, ...]  # whether each column starts out with numbers
    mark: str  # the decimal mark, or "" if the first rows do not settle it
    top: tuple[Row, ...]  # the first examples
    notes: tuple[Message, ...]

    @property
    def width(self) -> int:
        return len(self.titles)


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def is_comment(row: Row) -> bool:
    """Return whether it is a remark after a #, and not a row that starts with an id such as #12 or with #N/A."""
    return bool(row) and row[0].startswith("#") and not any(map(cells.is_number, row[1:]))


def fitted(row: Row, width: int) -> Row:
    return [*row[:width], *[""] * (width - len(row))]


def find_layout(sample: Sequence[Row], rule: str) -> Layout:
    """Work out a table's layout from its first rows. The header is "inferred", "plain" or the "first" row."""
    rows = [row for row in sample if filled(row) > 1]
    if not rows:
        raise Refusal("No table was found in it. It needs at least two columns: a class and a number.")
    body = rows[len(rows) // 2 :]  # well clear of any title
    body = [row for row in body if not is_comment(row)] or body
    width = max(Counter(map(len, body)).items(), key=lambda item: (item[1], item[0]))[0]
    limits.check_shape((1, width - 1), 1)
    columns = zip(*(fitted(row, width) for row in body), strict=True)
    present = [[cell for cell in column if not cells.is_missing(cell)] for column in columns]
    numeric = [2 * sum(map(cells.is_number, column)) > len(column) for column in present]
    usual = sorted(map(filled, body))[len(body) // 2]

    top = _after_sentences(sample, width) if rule == "inferred" else 0
    first = next((place for place in range(top, len(sample)) if filled(sample[place]) >= usual), top)
    start = top + _first_example(sample[top:], numeric, usual) if any(numeric) and rule != "first" else first + 1
    if rule == "inferred":
        is_header = _is_header(sample[first], sample[first + 1 :])
        start = max(start, first + 1) if is_header else start
        # An example need have no numbers.
        while start > first + is_header and _is_like(sample[start - 1], sample[start:]):
            start -= 1
    # Of the rows above, the header is the fullest. Its rivals are titles, and units or groups of columns.
    above = [place for place in range(top, start) if 2 * filled(sample[place]) + (sample[place][:1] == [""]) > usual]
    header = max(above, key=lambda place: _header_rank(sample[place], width), default=None)
    examples = [row for row in sample[start:] if filled(row)]
    titles = [""] * width if header is None else _titles(sample[header], header, width, examples)

    skipped = [" ".join(row).strip() for place, row in enumerate(sample[:start]) if filled(row) and place != header]
    values = {"count": len(skipped), "text": "".join(skipped[:1])[:60]}
    notes = (Message("Lines left out above the data ({count:,}), starting with “{text}”.", **values),) * bool(skipped)
    numeric += [True] * (len(titles) - width)
    marks = cells.decimal_marks(cell for row in examples for cell in compress(row, numeric))
    shown = tuple(fitted(row, len(titles)) for row in examples[:PREVIEW_ROWS])
    return Layout(start, tuple(titles), tuple(numeric), marks.pop() if len(marks) == 1 else "", shown, notes)


def _after_sentences(sample: Sequence[Row], width: int) -> int:
    """Return the place of the first row below any sentences that their commas have cut into cells."""
    for place, row in enumerate(sample[:PREVIEW_ROWS]):
        is_sentence = any(len(cell.split()) > 2 for cell in row) or "".join(row).endswith((".", "。"))
        if filled(row) > 1 and not is_sentence:
            is_header = len(set(row)) == width and _is_header(row, sample[place + 1 :])
            is_misfit = all(len(each) not in (len(row), len(row) - 1) for each in sample[:place])
            return place if is_header or is_misfit else 0
    return 0


def _is_like(row: Row, below: Sequence[Row]) -> bool:
    """Return whether half of a row's cells come again in their columns, other than in a copy of the row."""
    later = {pair for each in below if each != row for pair in enumerate(each) if pair[1]}
    return 2 * len(later.intersection(enumerate(row))) >= len(row) > 1


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    """Return whether a row is unlike those below: its words are new, and any numbers run as 400, 410, 420 do."""
    if any(map(cells.is_missing, row[1:])):
        return False
    if not (numbers := [cells.readings(cell).point for cell in row if cells.is_number(cell)]):
        return not _is_like(row, below)
    steps = {round(after - before, 6) for before, after in pairwise(numbers)} or {0}
    is_even = len(steps) == 1 and 0 not in steps and len(numbers) > 2
    columns = zip(*(fitted(each, len(row)) for each in below if filled(each) and each != row), strict=True)
    # A column of few values never holds its own heading.
    few = {cell in column for cell, column in zip(row, columns, strict=False) if 3 * len(set(column)) < len(column)}
    return few == {False} and (is_even or (min(steps) > 0 and all(number % 1 == 0 for number in numbers)))


def _first_example(sample: Sequence[Row], numeric: list[bool], usual: int) -> int:
    """Return the place of the first row that has numbers where the table has numbers."""
    after_full_row = False
    for place, row in enumerate(sample):
        present = [cell for cell in compress(row, numeric) if not cells.is_missing(cell)]
        numbers, is_full = sum(map(cells.is_number, present)), 2 * filled(row) > usual
        if numbers and 2 * numbers >= len(present) and (is_full or after_full_row):
            return place + (not after_full_row and _is_header_of_numbers(row, sample[place + 1 :]))
        after_full_row |= is_full
    return 0


def _is_header_of_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Recognize pandas' "0,1,2,3", and a header such as "label,400,410,420"."""
    numbers = [cell.strip() for cell in row if cells.is_number(cell)]
    later = {cell for each in below for cell in each}
    new_words = [cell for cell in row if cell not in later and not cells.is_number(cell)]
    counts_up = len(numbers) >= 3 and numbers == [str(number) for number in range(len(numbers))]
    return any(map(headings.hints_at_label, new_words)) or (counts_up and row not in below)


def _header_rank(row: Row, width: int) -> tuple[int, bool]:
    different = len({cell for cell in row if cell.strip()}) + (row[0] == "")
    return 0 if filled(row[width:]) else different, not is_comment(row)


def _titles(header: Row, place: int, width: int, examples: Sequence[Row]) -> list[str]:
    titles = [cells.tidied(cell) for cell in header]
    titles[0] = titles[0].lstrip("# ") or titles[0]  # numpy.savetxt starts its header with a #
    while len(titles) > width and not titles[-1]:
        titles.pop()
    if len(titles) < width and not any(filled(row[len(titles) :]) for row in examples):
        return list(fitted(titles, width))  # each row ends with a spare separator
    if len(titles) == width - 1 and len({row[0] for row in examples}) == len(examples):
        return ["", *titles]  # R gives its row names no heading
    if len(titles) < width:
        raise Refusal(
            "Line {line} has {headings} headings, but the rows below have {cells} cells. "
            "A decimal comma needs quotes round it, or semicolons between the cells.",
            line=place + 1,
            headings=len(titles),
            cells=width,
        )
    return titles
