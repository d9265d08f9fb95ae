"""Paragraphs with typeset formulas, in the markup of core/base/markup.py. Nothing in them is read as HTML."""

import math
import re
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring, tostring

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QPainter,
    QPaintEvent,
    QPyTextObject,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextOption,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from losslab.core.base.markup import ITEM, Run, runs
from losslab.gui.kit.theme import Type, code_type, faded, theme_of, type_of

LONGEST_FORMULA = 400  # characters; a longer one is shown as typed
TALLEST_FORMULA = 40  # ems
MOST_EFFORT = 10_000  # about a second at worst
_MACRO = re.compile(r"\\(def|(re)?new(command|environment))(?![a-z])")  # a few can multiply a formula without end
_VAST = re.compile(r"(?<![.#\w])\d{3}")  # a length of 100 or more
FORMULA_SIZE = 1.16  # the formulas' font has smaller letters than the text's
_FORMULA, _SOURCE = QTextFormat.ObjectTypes.UserObject.value, QTextFormat.Property.UserProperty.value


class _Formula(NamedTuple):
    svg: str
    width: float  # all in ems
    above: float
    below: float


@lru_cache(maxsize=1024)
def formula(latex: str, display: bool = False) -> _Formula | None:
    """Return LaTeX as outlines, or None if it cannot be read."""
    import ziamath

    ziamath.config.svg2 = False  # Qt cannot draw SVG 2's symbols
    if len(latex) > LONGEST_FORMULA or _MACRO.search(latex):
        return None
    try:
        if _effort(fromstring(ziamath.zmath.tex2mml(latex, inline=not display))) > MOST_EFFORT:
            return None
        svg = ziamath.Latex(latex, size=100, inline=not display).svgxml()
    except Exception:  # the parser's errors have no common base
        return None
    _, top, width, height = (float(each) / 100 for each in svg.attrib["viewBox"].split())
    if not (width > 0 and 0 < height < TALLEST_FORMULA and abs(top) < TALLEST_FORMULA):
        return None
    return _Formula(tostring(svg, "unicode"), width, -top, top + height)


def _effort(node: Element) -> float:
    """Estimate the work of laying out MathML. Parts are measured and then placed, so it doubles with each level."""
    if any(_VAST.search(value) for name, value in node.attrib.items() if name not in ("mathcolor", "mathbackground")):
        return math.inf  # a bracket round a vast space is built piece by piece
    is_wrapper = len(node) == 1 and not node.tag.endswith(("msqrt", "mtable"))
    return 1 + (1 if is_wrapper else 2) * sum(map(_effort, node))


class _Formulas(QPyTextObject):
    """Draws formulas inside a document. One in a sentence stands on the baseline, and hangs into the gap below."""

    def _measured(self, document: QTextDocument, style: QTextFormat) -> tuple[_Formula, float]:
        made = formula(*style.property(_SOURCE))
        assert made
        room = document.textWidth() if document.textWidth() > 0 else math.inf
        return made, min(style.toCharFormat().font().pixelSize() * FORMULA_SIZE, (room - 1) / made.width)

    def intrinsicSize(self, document: QTextDocument, position: int, style: QTextFormat) -> QSizeF:
        made, em = self._measured(document, style)
        _, display = style.property(_SOURCE)
        return QSizeF(made.width, made.above + display * max(0, made.below - 0.05)) * em

    def drawObject(
        self, qt: QPainter, box: QRectF | QRect, document: QTextDocument, position: int, style: QTextFormat
    ) -> None:
        from PySide6.QtSvg import QSvgRenderer

        made, em = self._measured(document, style)
        svg = made.svg.replace('"black"', f'"{style.foreground().color().name()}"')
        place = QRectF(box.left(), box.top(), box.width(), (made.above + made.below) * em)
        qt.save()
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        QSvgRenderer(svg.encode()).render(qt, place)
        qt.restore()


def typeset(text: str, type_: Type, color: QColor, width: float) -> QTextDocument:
    """Lay text out at a width. `size()` then gives its height, and `drawContents` paints it, on screen or on paper."""
    document = QTextDocument()
    document.setDocumentMargin(0)
    document.setUndoRedoEnabled(False)
    document.setUseDesignMetrics(True)
    document.setDefaultFont(type_.prose_font)
    document.documentLayout().registerHandler(_FORMULA, _Formulas(document))
    frame = document.rootFrame().frameFormat()
    frame.setBottomMargin(0.2 * type_.pixels)  # for what hangs from the last line
    document.rootFrame().setFrameFormat(frame)
    cursor = QTextCursor(document)
    cursor.beginEditBlock()
    for index, paragraph in enumerate(_paragraphs(text)):
        block = QTextBlockFormat()
        block.setTopMargin(0.55 * type_.pixels * bool(index))
        block.setLineHeight(1.42 * type_.pixels, QTextBlockFormat.LineHeightTypes.MinimumHeight.value)
        if paragraph[0].kind == "display":
            block.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        if paragraph[0].kind == "block":
            block.setBackground(faded(color, 0.07))
        if item := paragraph[0].kind == "plain" and ITEM.match(paragraph[0].text):
            _hang(block, 1.5 * type_.pixels)
            paragraph[0] = Run(f"{item[1].replace('-', '•')}\t{paragraph[0].text[item.end() :]}", "plain")
        cursor.insertBlock(block) if index else cursor.setBlockFormat(block)
        for run in paragraph:
            _write(cursor, run, type_, color)
    cursor.endEditBlock()
    document.setTextWidth(width)
    return document


def _hang(block: QTextBlockFormat, indent: float) -> None:
    """Set an item of a list, with its mark out in the margin."""
    block.setLeftMargin(indent)
    block.setTextIndent(-indent)
    block.setTabPositions([QTextOption.Tab(indent, QTextOption.TabType.LeftTab)])
    block.setTopMargin(block.topMargin() / 2)


def _paragraphs(text: str) -> list[list[Run]]:
    paragraphs: list[list[Run]] = [[]]
    for run in runs(text):
        if run.kind in ("display", "block"):
            paragraphs += [[run], []]
            continue
        for index, line in enumerate(run.text.split("\n")):
            if index:
                paragraphs.append([])
            if line := line if paragraphs[-1] else line.lstrip():
                paragraphs[-1].append(Run(line, run.kind))
    return [paragraph for paragraph in paragraphs if paragraph]


def _write(cursor: QTextCursor, run: Run, type_: Type, color: QColor) -> None:
    style = QTextCharFormat()
    style.setFont(type_of(type_.pixels, type_.bold or run.kind == "bold").prose_font)
    style.setForeground(color)
    if run.kind in ("formula", "display") and formula(run.text, run.kind == "display"):
        style.setObjectType(_FORMULA)
        style.setProperty(_SOURCE, [run.text, run.kind == "display"])
        cursor.insertText("\N{OBJECT REPLACEMENT CHARACTER}", style)
    elif run.kind in ("code", "block"):
        style.setFont(code_type(max(12, round(0.92 * type_.pixels))).font)
        cursor.insertText(run.text.replace("\n", "\N{LINE SEPARATOR}"), style)
    else:
        cursor.insertText(run.text, style)


class Flowing(QWidget):
    """A widget that is as tall as its width makes it."""

    def __init__(self) -> None:
        super().__init__()
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def sizeHint(self) -> QSize:
        return QSize(theme_of(self).px(200), 0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.FontChange):
            self.updateGeometry()


class Prose(Flowing):
    """Typeset text. `pixels` is the unscaled size of its type."""

    def __init__(self, text: str = "", pixels: float = 14, role: str = "text", bold: bool = False) -> None:
        super().__init__()
        self.text, self.pixels, self._role, self._bold = "", pixels, role, bold
        self._set: tuple[object, QTextDocument] | None = None
        self.say(text)

    @property
    def written(self) -> list[str]:
        return [self.text]

    def say(self, text: str, role: str | None = None, pixels: float | None = None) -> None:
        """`role` names one of the theme's colours."""
        wanted = (text, role or self._role, pixels or self.pixels)
        if wanted != (self.text, self._role, self.pixels):
            self.text, self._role, self.pixels = wanted
            self.setAccessibleName("".join(run.text for run in runs(text)))
            self.updateGeometry()
            self.update()

    def _document(self, width: int) -> QTextDocument:
        theme = theme_of(self)
        key = (self.text, self._role, self.pixels, theme)
        if not self._set or self._set[0] != key:
            type_ = type_of(theme.px(self.pixels), self._bold)
            self._set = key, typeset(self.text, type_, getattr(theme.colors, self._role), width)
        if self._set[1].textWidth() != width:
            self._set[1].setTextWidth(width)
        return self._set[1]

    def heightForWidth(self, width: int) -> int:
        return math.ceil(self._document(width).size().height()) + 1 if self.text else 0

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qt:
            self._document(self.width()).drawContents(qt)
