"""Tables saved as text: CSV, TSV and their relatives."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path

import numpy as np

from losslab.core.base.messages import Message, Refusal
from losslab.core.data import limits
from losslab.core.data.contents import Contents
from losslab.core.data.dataset import Progress, Source
from losslab.core.data.streams import CHUNK, Meter
from losslab.core.data.tables import arff, cells, table
from losslab.core.data.tables.grid import Grid, compact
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
LINE = re.compile(r".*\n|.+")


def could_be_text(start: bytes) -> bool:
    return b"\0" not in start or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def read(path: Path, source: Source, progress: Progress) -> Contents:
    text, encoding = _text(path, stage(progress, 0, 0.1))
    rule = source.settings.header
    if rule == "inferred" and arff.START.match(text):
        text, rule = arff.as_csv(text), "first"
    separator = "," if rule == "first" else _separator(text)
    records = _sample(text, separator)
    layout = find_layout([row for row, _, _ in records], rule)
    if separator == "," and not cells.decimal_marks(cell for row in layout.top for cell in row):
        layout = replace(layout, mark=layout.mark or ".")  # where commas are decimal marks, semicolons separate

    def gather(spelt: Collection[int], progress: Progress) -> Grid:
        grid, line = Grid(layout, spelt=spelt), records[layout.start - 1][2] + 1 if layout.start else 1
        lines, count = islice(_lines(text), line - 1, None), text.count("\n") + 1
        while block := list(islice(lines, 1 + BLOCK * count // len(text))):
            progress(line / count)
            line += _add_regular(grid, block, line, separator) or _add_irregular(grid, block, lines, line, separator)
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
    text = str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return text, ENCODINGS.get(match.encoding, match.encoding)


def _lines(text: str, start: int = 0) -> Iterator[str]:
    return (match[0] for match in LINE.finditer(text, start))


def _records(lines: Iterable[str], separator: str, first_line: int = 1) -> Iterator[tuple[list[str], int, int]]:
    """Yield each row with the lines that it starts and ends on. A quoted cell may span several."""
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), first_line
    try:
        for row in reader:
            yield row, line, first_line + reader.line_num - 1
            line = first_line + reader.line_num
    except csv.Error as error:
        raise _unclosed_quote(line) from error


def _unclosed_quote(line: int) -> Refusal:
    return Refusal("Line {line} has a quotation mark that is never closed, or a huge cell.", line=line)


def _sample(text: str, separator: str, most_rows: int = SAMPLED_ROWS) -> list[tuple[list[str], int, int]]:
    records, count = [], 0
    for record in _records(_lines(text[:SAMPLE] + next(_lines(text, SAMPLE), "")), separator):
        records.append(record)
        count, most_rows = count + len(record[0]), most_rows - bool(record[0])
        if not most_rows or (count > SAMPLED_CELLS and len(records) >= 20):
            break
    return records


def _separator(text: str) -> str:
    """Return the separator that cuts the most rows to one length, and leaves the most cells as numbers."""

    def merit(separator: str) -> float:
        with suppress(Refusal):
            if rows := [row for row, _, _ in _sample(text, separator, 60) if len(row) > 1]:
                width, count = Counter(map(len, rows)).most_common(1)[0]
                row_cells = [cell for row in rows if len(row) == width for cell in row[:50]]
                sound = sum(cells.is_number(cell) or not cell for cell in row_cells) / len(row_cells)
                # Spaces also stand inside cells, so they count only when nothing else will do.
                return count * (0.1 + sound) * (0.1 if separator == " " else 1)
        return 0

    return max(SEPARATORS, key=merit)


def _add_regular(grid: Grid, lines: list[str], first_line: int, separator: str) -> int:
    """Let NumPy's fast parser take a block in which every line is one complete row. Return the lines taken."""
    layout = grid.layout
    if layout.mark == "," or separator == " " or not any(layout.numeric) or "\n" in lines or lines[-1].count('"') % 2:
        return 0
    numeric = (each and place not in grid.spelt for place, each in enumerate(layout.numeric))
    runs = [(is_number, (len(list(run)),)) for is_number, run in groupby(numeric)]
    # Whole numbers parse faster, so try for those first.
    for number_type in (np.int64, np.float64):
        row_type = [("", number_type if is_number else object, shape) for is_number, shape in runs]
        try:
            rows = np.loadtxt(lines, np.dtype(row_type), comments=None, delimiter=separator, quotechar='"', ndmin=1)
        except ValueError:
            continue
        parts = (np.ascontiguousarray(rows[name].T) for name in rows.dtype.names or ())
        pieces = [piece for run in parts for piece in (run.tolist() if run.dtype == object else compact(run))]
        # NumPy leaves the quotes on a cell that has a space before them.
        if len(rows) != len(lines) or any(' "' in "".join(piece) for piece in pieces if isinstance(piece, list)):
            return 0
        grid.add_columns(pieces, first_line + np.arange(len(lines)))
        return len(lines)
    return 0


def _add_irregular(grid: Grid, block: list[str], later: Iterator[str], first_line: int, separator: str) -> int:
    """Take a block, and any later lines that its last cell runs on to. Return the lines taken."""
    rows = {}
    for row, start, end in _records(chain(block, later), separator, first_line):
        # A quote that is never closed swallows the rows below it.
        inner = [line.split(separator) for cell in row for line in cell.split("\n")[1:]] if end > start else []
        if any(len(line) >= grid.layout.width and any(map(cells.is_number, line)) for line in inner):
            raise _unclosed_quote(start)
        rows[start] = row
        if end + 1 - first_line >= len(block):
            break
    grid.add_rows(rows.items())
    return end + 1 - first_line
