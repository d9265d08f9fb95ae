"""A lesson on paper: its steps one under another on A4 pages, and then the answers."""

import math

from PySide6.QtCore import QBuffer, QCoreApplication, QRectF, Qt
from PySide6.QtGui import QPainter, QTextDocument

from losslab.core.teaching.lessons.script import Answer, Wording
from losslab.gui.kit.prose import typeset
from losslab.gui.kit.theme import THEMES, type_of
from losslab.gui.panels.export import Shot
from losslab.gui.teaching.worksheet.printing import pdf_writer

MARGIN, GAP = 56, 7  # dots
COLORS = THEMES["light"]


class Booklet:
    def __init__(self, title: str) -> None:
        self._buffer = QBuffer()
        self._writer = writer = pdf_writer(self._buffer, title, "a4")
        self._qt = QPainter(writer)
        self._qt.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        self._width, self._bottom = writer.width() - 2 * MARGIN, writer.height() - MARGIN
        self._y, self._page = float(MARGIN), 1
        self._write(self._set(title, 24, bold=True))
        self._y += 2 * GAP

    def _set(self, text: str, pixels: int = 13, bold: bool = False, role: str = "text") -> QTextDocument:
        return typeset(text, type_of(pixels, bold), getattr(COLORS, role), self._width)

    def _number_page(self) -> None:
        self._qt.setFont(type_of(12, False).prose_font)
        self._qt.setPen(COLORS.muted)
        foot = QRectF(MARGIN, self._bottom, self._width, MARGIN)
        self._qt.drawText(foot, Qt.AlignmentFlag.AlignCenter, str(self._page))

    def _make_room(self, height: float) -> None:
        if self._y + height > self._bottom and self._y > MARGIN:
            self._number_page()
            self._writer.newPage()
            self._y, self._page = MARGIN, self._page + 1

    def _write(self, document: QTextDocument) -> None:
        """Text that is longer than the page goes on to the next, between two lines."""
        done, whole = 0.0, document.size().height()
        while done < whole and not document.isEmpty():
            self._make_room(min(whole - done, 100))
            room = self._bottom - self._y
            until = max((each for each in _breaks(document) if done < each <= done + room), default=done + room)
            self._qt.save()
            self._qt.translate(MARGIN, self._y - done)
            document.drawContents(self._qt, QRectF(0, done, self._width, until - done))
            self._qt.restore()
            self._y, done = self._y + until - done + GAP, until

    def add_step(self, number: int, words: Wording, picture_shape: float) -> None:
        """Begin a step, on a new page if it would not fit. `picture_shape` is a picture's height over its width."""
        before = [self._set(f"{_step(number)} · {words.title}", 17, bold=True), self._set(words.text)]
        ask, _, choices = words.task.partition("\n")
        self._after = [self._set(ask, bold=True), self._set(choices), self._set(words.footnote, 12, role="muted")]
        heights = (each.size().height() + GAP for each in (*before, *self._after) if not each.isEmpty())
        needed = sum(heights) + picture_shape * self._width
        self._make_room(needed if needed < self._bottom - 3 * MARGIN else 100)
        for each in before:
            self._write(each)

    def add_picture(self, shot: Shot) -> None:
        zoom = self._width / shot.size.width()
        self._make_room(zoom * shot.size.height())
        self._qt.save()
        self._qt.translate(MARGIN, self._y)
        self._qt.scale(zoom, zoom)
        shot.paint(self._qt)
        self._qt.restore()
        self._y += zoom * shot.size.height() + GAP

    def end_step(self) -> None:
        for each in self._after:
            self._write(each)
        self._y += 2 * GAP

    def add_answers(self, answers: list[tuple[int, Answer]]) -> None:
        """They begin a page, so that it can be kept back."""
        if answers := [(number, answer) for number, answer in answers if any(answer)]:
            self._make_room(math.inf)
            self._write(self._set(QCoreApplication.translate("Booklet", "Answers"), 24, bold=True))
        for number, answer in answers:
            heading = self._set(" · ".join(filter(None, (_step(number), answer.result))), 14, bold=True)
            because = self._set(answer.because)
            self._make_room(heading.size().height() + because.size().height() + GAP)
            self._write(heading)
            self._write(because)
            self._y += GAP

    def content(self) -> bytes:
        self._number_page()
        self.close()
        return bytes(self._buffer.data().data())

    def close(self) -> None:
        if self._qt.isActive():
            self._qt.end()


def _step(number: int) -> str:
    return QCoreApplication.translate("Booklet", "Step {number}").format(number=number)


def _breaks(document: QTextDocument) -> list[float]:
    """Return the heights at which a page can end: the top of each line, and the end of the text."""
    tops = [document.size().height()]
    for block in map(document.findBlockByNumber, range(document.blockCount())):
        layout = block.layout()
        tops += [layout.position().y() + layout.lineAt(line).y() for line in range(layout.lineCount())]
    return tops
