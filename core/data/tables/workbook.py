"""Tables saved by a spreadsheet: .xlsx, and also .xls and .ods."""

import re
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO

import python_calamine as calamine

from losslab.core.base.messages import Message, Refusal
from losslab.core.data import limits
from losslab.core.data.contents import Contents, listed
from losslab.core.data.dataset import Progress, Source
from losslab.core.data.formats import archives
from losslab.core.data.streams import CHUNK, refusing_damage
from losslab.core.data.tables import table
from losslab.core.data.tables.grid import Grid
from losslab.core.data.tables.layout import SAMPLED_CELLS, SAMPLED_ROWS, filled, find_layout
from losslab.core.data.watching import patiently, stage

OLD_EXCEL = b"\xd0\xcf\x11\xe0"
MOST_CELLS = 50_000_000
# A cell's own name, or the end of the extent that the sheet declares.
CELL = re.compile(rb"""r(?:=["']|(?<=dimension r)ef="[A-Z]+\d+:)([A-Za-z]{1,20})(\d{1,40})["']""")


def read(path: Path, source: Source, progress: Progress) -> Contents:
    _check_size(path, stage(progress, 0, 0))
    sheet, *others = patiently(lambda: _sheets(path), progress)
    notes = [Message("Read from the sheet “{name}”.", name=sheet.name)]
    if names := [each.name for each in others]:
        notes.append(Message("Smaller sheets left out ({count:,}): {names}.", count=len(names), names=listed(names)))

    def gather(spelt: Collection[int], progress: Progress) -> Grid:
        rows = (_as_text(row) for row in sheet.iter_rows())
        first_line = sheet.start[0] if sheet.start else 0
        step = max(20, SAMPLED_CELLS // sheet.width)
        sample = list(islice(rows, first_line + min(step, SAMPLED_ROWS)))  # the empty rows at the top come too
        grid = Grid(find_layout(sample, source.settings.header), typed=True, spelt=spelt)
        body = _filled_down(chain(sample[grid.layout.start :], rows), grid.layout.start, sheet)
        while block := list(islice(body, step)):
            progress(min(1, block[0][0] / (first_line + sheet.height)))
            grid.add_rows(block)
        return grid

    return table.contents_of(gather, source, notes, progress)


def _filled_down(
    rows: Iterable[list[str]], start: int, sheet: calamine.CalamineSheet
) -> Iterator[tuple[int, list[str]]]:
    """Number the rows, and give a cell that is merged down several to each. The file has it only in the first."""
    merges: dict[int, list[tuple[int, int]]] = {}  # by top row: the place in the row, and the bottom row
    with suppress(calamine.MergedCellsNotLoaded, calamine.MergedCellsNotSupported):
        first_column = sheet.start[1] if sheet.start else 0
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            if bottom > top and 0 <= left - first_column < sheet.width:
                merges.setdefault(top, []).append((left - first_column, bottom))
    running: list[tuple[int, int, str]] = []
    for number, row in enumerate(rows, start):
        running = [(place, bottom, text) for place, bottom, text in running if bottom >= number]
        if running and filled(row):
            for place, _, text in running:
                row[place] = text
        running += [(place, bottom, row[place]) for place, bottom in merges.get(number, ())]
        yield number + 1, row


def _check_size(path: Path, progress: Progress) -> None:
    """A sheet is held as a full rectangle, so even one cell in its far corner makes it huge."""
    limits.check_size(path.stat().st_size, limits.MOST_TABLE_BYTES)
    if not zipfile.is_zipfile(path):
        return
    with archives.members(path, progress) as members:
        unpacked = 0
        for member in members:
            unpacked += member.size
            limits.check_size(unpacked, limits.MOST_TABLE_BYTES)
            letters, row = _far_corner(member.file)
            if row * sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1])) > MOST_CELLS:
                raise Refusal(
                    "A sheet reaches to cell {cell}, and the limit is {most:,} cells.",
                    cell=f"{letters.decode()}{row}"[:20],
                    most=MOST_CELLS,
                )


def _far_corner(sheet: IO[bytes]) -> tuple[bytes, int]:
    """Return the last column and row that a sheet names. The extent that it declares may be wrong or absent."""
    columns, last_row, tail = {b"A"}, 0, b""
    while chunk := sheet.read(CHUNK):
        text, tail = tail + chunk, chunk[-64:]  # a name may lie across the cut
        if found := CELL.findall(text):
            letters, rows = zip(*found, strict=True)
            columns.update(letters)
            last_row = max(last_row, *map(int, set(rows)))
    return max(map(bytes.upper, columns), key=lambda letters: (len(letters), letters)), last_row


def _sheets(path: Path) -> list[calamine.CalamineSheet]:
    """Return the visible sheets that hold anything, largest first."""
    with refusing_damage(calamine.CalamineError), path.open("rb") as file:
        try:
            book = calamine.CalamineWorkbook.from_filelike(file)
        except calamine.PasswordError as error:
            raise Refusal("It is locked with a password. Save a copy without one.") from error
        sheets = [
            _sheet(book, each.name)
            for each in book.sheets_metadata
            if each.typ == calamine.SheetTypeEnum.WorkSheet and each.visible == calamine.SheetVisibleEnum.Visible
        ]
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        raise Refusal("It is empty.")
    return sorted(sheets, key=lambda sheet: -sheet.height * sheet.width)


def _sheet(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:  # in .ods
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _as_text(row: Iterable[object]) -> list[str]:
    """Python writes a float with all its digits, so nothing is lost on the way through text."""
    return [repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row]
