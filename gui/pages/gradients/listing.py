"""A solution's code, to read but not to edit."""

from PySide6.QtGui import QResizeEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from losslab.gui.kit.theme import CODE_FAMILIES, theme_of

LINES, COLUMNS = 18, 82  # the type grows until this much fills the room


class Listing(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName(self.tr("The code that is checked"))
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setAcceptDrops(False)  # the panel takes them
        self.document().setDocumentMargin(10)

    def show_code(self, source: str, faulty_line: int) -> None:
        if source != self.toPlainText():
            self.setPlainText(source)
        marks = []
        if faulty_line:
            mark = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(self.document().findBlockByNumber(faulty_line - 1))
            mark.format.setBackground(theme_of(self).colors.alarm_wash)
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
        self.setExtraSelections(marks)
        self._restyle()

    def scroll_to(self, line: int) -> None:
        self.verticalScrollBar().setValue(line - 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._restyle()

    def _restyle(self) -> None:
        colors, families = theme_of(self).colors, '", "'.join(CODE_FAMILIES)
        pixels = max(12, int(min((self.height() - 24) / (1.2 * LINES), self.width() / (0.62 * COLUMNS))))
        style = (
            f'QPlainTextEdit {{ font-family: "{families}"; font-size: {pixels}px; '
            f"background: {colors.page.name()}; color: {colors.text.name()}; }}"
        )
        if style != self.styleSheet():
            self.setStyleSheet(style)
