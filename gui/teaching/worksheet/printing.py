"""Pages of a PDF: what goes on which, and their footers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from losslab.core.base.messages import Message
from losslab.gui.panels.export import DOTS_PER_INCH
from losslab.gui.teaching.worksheet.layout import Piece, Setter, gap, placed, stacked

MARGIN, FOOTER, SPACING, MOST_EXTRA_ROOM = 62, 16, 14, 170
SIZES = {"a4": QPageSize.PageSizeId.A4, "letter": QPageSize.PageSizeId.Letter}


class Section(NamedTuple):
    """What must stay on one page. If it has a tail, spare room on the page goes in front of that."""

    body: Piece
    tail: Piece | None = None

    @property
    def height(self) -> float:
        return self.body.height + (self.tail.height if self.tail else 0)

    def stretched(self, extra: float) -> Piece:
        return stacked([self.body, gap(extra), self.tail]) if self.tail else self.body


def paginate(sections: Sequence[Section], height: float) -> list[Piece]:
    def spare(page: list[Section]) -> float:
        return height - sum(section.height for section in page) - SPACING * (len(page) - 1)

    pages: list[list[Section]] = []
    for section in sections:
        if not pages or spare([*pages[-1], section]) < 0:
            pages.append([])
        pages[-1].append(section)

    def filled(page: list[Section]) -> Piece:
        extra = min(MOST_EXTRA_ROOM, spare(page) / max(1, sum(section.tail is not None for section in page)))
        return stacked((section.stretched(extra) for section in page), SPACING)

    return list(map(filled, pages))


def pdf_writer(buffer: QBuffer, title: str, paper: str) -> QPdfWriter:
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("LossLab")
    writer.setTitle(title)
    writer.setResolution(DOTS_PER_INCH)
    writer.setPageSize(QPageSize(SIZES[paper]))
    writer.setPageMargins(QMarginsF())
    return writer


class Booklet:
    """A PDF in the making. Use it in a `with` block, and take `content` afterwards."""

    def __init__(self, title: str, paper: str, setter: Setter) -> None:
        self._small = replace(setter, pixels=11)
        self._buffer = QBuffer()
        self._writer = pdf_writer(self._buffer, title, paper)
        self.width, self.height = self._writer.width() - 2 * MARGIN, self._writer.height() - 2 * MARGIN - FOOTER
        self._started = False

    def __enter__(self) -> "Booklet":
        self._painter = QPainter(self._writer)
        return self

    def __exit__(self, *error: object) -> None:
        self._painter.end()

    @property
    def content(self) -> bytes:
        return bytes(self._buffer.data().data())

    def pages(self, sections: Sequence[Section], footer: Message) -> list[Piece]:
        """Lay out one variant, whose pages are numbered from 1 so that each student's copy is whole."""
        bodies = paginate(sections, self.height)
        left, low = self._small.text(footer), self.height + FOOTER
        pages = []
        for number, body in enumerate(bodies, 1):
            right = self._small.text(Message("Page {number} of {count}", number=number, count=len(bodies)))
            pages.append(placed((0, 0, body), (0, low, left), (self.width - right.width, low, right)))
        return pages

    def add(self, page: Piece) -> None:
        if self._started:
            self._writer.newPage()
        self._started = True
        placed((MARGIN, MARGIN, page)).paint(self._painter)
