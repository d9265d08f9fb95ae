"""Setting a problem's sentences, arithmetic and tables. The same pieces are painted on paper and on screen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QLineF
from PySide6.QtGui import QColor, QPainter, QPen, QTextBlockFormat, QTextCharFormat, QTextCursor

from losslab.core.base.messages import Message
from losslab.core.teaching.worksheet.problem import Block, Table
from losslab.gui.kit.prose import typeset
from losslab.gui.kit.theme import type_of

UNWRAPPED = 10_000


class Piece(NamedTuple):
    """Something of known size, which paints itself with its top left corner at the origin."""

    width: float
    height: float
    paint: Callable[[QPainter], object] = lambda _: None


def gap(height: float) -> Piece:
    return Piece(0, height)


def rule(across: float, down: float, color: QColor, weight: float = 0.8) -> Piece:
    def paint(qt: QPainter) -> None:
        qt.setPen(QPen(color, weight))
        qt.drawLine(QLineF(0, 0, across, down))

    return Piece(across, down, paint)


def placed(*parts: tuple[float, float, Piece]) -> Piece:
    """Join pieces, each at its own x and y."""

    def paint(qt: QPainter) -> None:
        for x, y, piece in parts:
            qt.save()
            qt.translate(x, y)
            piece.paint(qt)
            qt.restore()

    width = max((x + piece.width for x, _, piece in parts), default=0)
    return Piece(width, max((y + piece.height for _, y, piece in parts), default=0), paint)


def stacked(pieces: Iterable[Piece], spacing: float = 0) -> Piece:
    parts, y = [], 0.0
    for piece in pieces:
        parts.append((0, y, piece))
        y += piece.height + spacing
    return placed(*parts)


def flowed(pieces: Iterable[Piece], width: float, across: float, down: float) -> Piece:
    """Put pieces side by side, and start a new row when the next would not fit."""
    parts: list[tuple[float, float, Piece]] = []
    x = y = 0.0
    for piece in pieces:
        if x and x + piece.width > width:
            x, y = 0, placed(*parts).height + down
        parts.append((x, y, piece))
        x += piece.width + across
    return placed(*parts)


@dataclass(frozen=True)
class Setter:
    """A language, a size of type and two colours."""

    word: Callable[[Message], str]
    pixels: int
    color: QColor
    faint: QColor

    def text(self, text: Message | str, width: float = UNWRAPPED, bold: bool = False, hanging: bool = False) -> Piece:
        text = self.word(text) if isinstance(text, Message) else text
        document = typeset(text, type_of(self.pixels, bold), self.color, width)
        if hanging:
            indented = QTextBlockFormat()
            indented.setLeftMargin(2 * self.pixels)
            indented.setTextIndent(-1.2 * self.pixels)
            QTextCursor(document).mergeBlockFormat(indented)
        return Piece(document.idealWidth(), document.size().height(), document.drawContents)

    def literal(self, text: str, width: float) -> Piece:
        """Set the user's own words in bold. Nothing in them is markup."""
        document = typeset("", type_of(self.pixels, True), self.color, width)
        style = QTextCharFormat()
        style.setForeground(self.color)
        QTextCursor(document).insertText(text, style)
        return Piece(document.idealWidth(), document.size().height(), document.drawContents)

    def blocks(self, blocks: Sequence[Block], width: float) -> Piece:
        pieces, em = [], self.pixels
        for block in blocks:
            if isinstance(block, str):
                pieces.append(self.text(block, width, hanging=True))
            elif isinstance(block, Message):
                pieces += [gap(0.25 * em * bool(pieces)), self.text(block, width)]
            else:
                pieces += [gap(0.5 * em), flowed(map(self.table, block), width, 1.8 * em, 0.7 * em)]
        return stacked(pieces)

    def table(self, table: Table) -> Piece:
        """Rule a table above, below and under its headings, with its numbers flush right."""
        rows = [[self.text(cell) for cell in row] for row in ([f"${each}$" for each in table.headings], *table.rows)]
        pad, pitch = 0.55 * self.pixels, 1.6 * self.pixels
        head = pitch + 0.35 * self.pixels  # subscripts hang
        tops = [0, *(head + pitch * index for index in range(len(rows)))]
        parts: list[tuple[float, float, Piece]] = []
        right = 0.0
        for index, cells in enumerate(zip(*rows, strict=True)):
            right += max(cell.width for cell in cells) + 2 * pad
            parts += [(right - pad - cell.width, top, cell) for top, cell in zip(tops, cells, strict=False)]
            if (index == 0 and table.labelled) or index == len(table.headings) - 2:
                parts.append((right, 0, rule(0, tops[-1], self.faint)))
        lines = ((0, self.color), (head, self.faint), (tops[-1], self.color))
        return placed(*parts, *((0, y, rule(right, 0, color)) for y, color in lines))
