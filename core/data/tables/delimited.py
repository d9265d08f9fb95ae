"""Tables saved as text: CSV, TSV and their relatives."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from losslab.core.base.messages import Message, Refusal
from losslab.core.data import limits
from losslab.core.data.contents import Contents
from losslab.core.data.dataset import Progress, Source
from losslab.core.data.streams import CHUNK, Meter
from losslab.core.data.tables import arff, cells, table
from losslab.core.data.tables.grid import Grid, Piece, compact
from losslab.core.data.tables.layout import SAMPLED_CELLS, SAMPLED_ROWS, find_layout
from losslab.core.data.watching import patiently, stage

# With ASCII among them, the library stops at UTF-8 when that reads well.
ENCODINGS = {"ascii": "UTF-8", "utf_8": "UTF-8", "utf_16": "UTF-16", "gb18030": "GB18030", "cp1252": "Windows-1252"}
# Where two fit equally well the earlier is taken, because a comma may also be a decimal mark.
SEPARATORS = {
    "\t": Message("tabs"),
    ";": Message("semicolons"),
    "|": Message("bars"),
    ",": Message("commas"),
    "，": Message("commas"),
    " ": Message("spaces"),
}
SAMPLE = BLOCK = 1 << 19  # characters
LINES_IN_A_CELL = 200


def could_be_text(start: bytes) -> bool:
    return b"\0" not in start or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def read(path: Path, source: Source, progress: Progress) -> Contents:
    text, encoding = _text(path, stage(progress, 0, 0.1))
    rule = source.settings.header
    if rule == "inferred" and arff.START.match(text):
        text, rule = arff.as_csv(text), "first"
    separator = "," if rule == "first" else _separator(text)
    sample, ends = _sample(text, separator)
    layout = find_layout(sample, rule)
    if separator == "," and not cells.decimal_marks(cell for row in layout.top for cell in row):
        layout = replace(layout, mark=layout.mark or ".")  # where commas are decimal marks, semicolons separate

    def gather(spelt: Collection[int], progress: Progress) -> Grid:
        grid, line = Grid(layout, spelt=spelt), ends[layout.start - 1] + 1 if layout.start else 1
        for block, share in _blocks(text, skipped_lines=line - 1):
            progress(share)
            lines = block.split("\n")
            if not _add_regular(grid, lines, line, separator):
                _add_irregular(grid, block, line, separator)
            line += len(lines)
        return grid

    values = {"encoding": encoding, "separator": SEPARATORS[separator]}
    notes = [Message("Read as {encoding} text, separated by {separator}.", **values)]
    if not encoding.startswith("UTF"):
        notes.append(Message("That encoding is a guess. If a name looks wrong, save the file as “CSV UTF-8”."))
    if layout.mark == ",":
        notes.append(Message("Commas in numbers are read as decimal marks."))
    return table.contents_of(gather, source, notes, stage(progress, 0.1, 1))


def _text(path: Path, progress: Progress) -> tuple[str, str]:
    """Return the file's text, with plain line ends, and the name of its encoding."""
    from charset_normalizer import from_bytes

    limits.check_size(path.stat().st_size, limits.MOST_TABLE_BYTES)
    content = bytearray()
    with Meter([path], progress).unzipped(path) as file:
        while chunk := file.read(CHUNK):
            content += chunk
            limits.check_size(len(content), limits.MOST_TABLE_BYTES)
    # A table is not prose, so its few words must count neither as mess nor as evidence for a language.
    matches = patiently(
        lambda: from_bytes(content, cp_isolation=list(ENCODINGS), threshold=10, language_threshold=1), progress
    )
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)  # little is UTF-8 by accident
    if match is None:
        raise Refusal("It is not text in a known encoding. Save it as “CSV UTF-8”.")
    text = str(match).removeprefix("\ufeff")
    progress(1)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text, ENCODINGS.get(match.encoding, match.encoding)


def _records(text: str, separator: str, first_line: int = 1) -> Iterator[tuple[list[str], int]]:
    """Yield each row with the line that it ends on. A quoted cell may span several."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = first_line - 1
    try:
        for row in reader:
            line = first_line - 1 + reader.line_num
            yield row, line
    except csv.Error as error:
        raise _unclosed_quote(line + 1) from error


def _unclosed_quote(line: int) -> Refusal:
    return Refusal("Line {line} has a quotation mark that is never closed, or a huge cell.", line=line)


def _sample(text: str, separator: str, most_rows: int = SAMPLED_ROWS) -> tuple[list[list[str]], list[int]]:
    rows, ends, count = [], [], 0
    for row, line in _records(text[: _line_end(text, SAMPLE)], separator):
        rows.append(row)
        ends.append(line)
        count += len(row)
        if len(rows) >= most_rows + rows.count([]) or (count > SAMPLED_CELLS and len(rows) >= 20):
            break
    return rows, ends


def _separator(text: str) -> str:
    """Return the separator that cuts the most rows to one length, and leaves the most cells as numbers."""

    def merit(separator: str) -> float:
        with suppress(Refusal):
            rows = [row for row in _sample(text, separator, 60)[0] if len(row) > 1]
            if rows:
                width, count = Counter(map(len, rows)).most_common(1)[0]
                row_cells = [cell for row in rows if len(row) == width for cell in row[:50]]
                sound = sum(cells.is_number(cell) or not cell for cell in row_cells) / len(row_cells)
                # Spaces also stand inside cells, so they count only when nothing else will do.
                return count * (0.1 + sound) * (0.1 if separator == " " else 1)
        return 0

    return max(SEPARATORS, key=merit)


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def _blocks(text: str, skipped_lines: int) -> Iterator[tuple[str, float]]:
    """Yield whole rows, a block at a time, each with the share of the text that came before it."""
    start = 0
    for _ in range(skipped_lines):
        start = _line_end(text, start) + 1
    while start < len(text):
        end = _line_end(text, min(start + BLOCK, len(text) - 1))
        later, quotes = end, text.count('"', start, end)
        for _ in range(LINES_IN_A_CELL):  # an odd number of quotes means that the cut is inside a cell
            if quotes % 2 == 0:
                end = later
                break
            quotes += text.count('"', later, later := _line_end(text, later + 1))
        yield text[start:end], start / len(text)
        start = end + 1


def _add_regular(grid: Grid, lines: list[str], first_line: int, separator: str) -> bool:
    """Let NumPy's parser, written in C, take a block in which every line is one complete row. Say whether it did."""
    layout = grid.layout
    if layout.mark == "," or separator == " " or not any(layout.numeric) or "" in lines:
        return False
    numeric = (each and place not in grid.spelt for place, each in enumerate(layout.numeric))
    runs = [(is_number, (len(list(run)),)) for is_number, run in groupby(numeric)]
    # Whole numbers parse faster, so try for those first.
    for number_type in (np.int64, np.float64):
        row_type = [("", number_type if is_number else object, shape) for is_number, shape in runs]
        try:
            rows = np.loadtxt(lines, np.dtype(row_type), comments=None, delimiter=separator, quotechar='"', ndmin=1)
        except ValueError:
            continue
        pieces: list[Piece] = []
        for name in rows.dtype.names or ():
            run = rows[name].T
            pieces.extend(run.tolist() if run.dtype == object else compact(np.ascontiguousarray(run)))
        # NumPy leaves the quotes on a cell that has a space before them.
        if len(rows) != len(lines) or any(' "' in "".join(piece) for piece in pieces if isinstance(piece, list)):
            return False
        grid.add_columns(pieces, first_line + np.arange(len(lines)))
        return True
    return False


def _add_irregular(grid: Grid, block: str, first_line: int, separator: str) -> None:
    records = list(_records(block + "\n", separator, first_line))
    starts = [first_line, *(end + 1 for _, end in records[:-1])]
    for (row, end), start in zip(records, starts, strict=True):
        # A quote that is never closed swallows the rows below it.
        inner = [line.split(separator) for cell in row for line in cell.split("\n")[1:]] if end > start else []
        if any(len(line) >= grid.layout.width and any(map(cells.is_number, line)) for line in inner):
            raise _unclosed_quote(start)
    grid.add_rows([row for row, _ in records], starts)
