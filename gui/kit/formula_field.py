"""A formula that applies as it is typed. While it is refused, the reason stands below and the last good one holds."""

from collections.abc import Callable

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from losslab.core.base.messages import Refusal
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.controls import caption, column, row
from losslab.gui.kit.entry import Entry, restyle
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.words import worded


class FormulaField(QWidget):
    def __init__(self, name: str, apply: Callable[[str], None], label: str = "") -> None:
        """`apply` is given the text after every key, and may raise a Refusal. A `label` is such as "f(m) ="."""
        super().__init__()
        self._apply, self._good = apply, ""
        self.line, self.reason = _Line(self._try, self._go_back), _Reason()
        self.line.setAccessibleName(name)
        self.line.textEdited.connect(self._try)
        self.line.finished.connect(self._mark)
        self.reason.hide()
        self.setLayout(column(row(*[caption(label)] * bool(label), self.line), self.reason, spacing=2))

    def show_formula(self, text: str) -> None:
        """Show the formula in force. Refused text stays until that changes, or Escape is pressed."""
        if text != self._good:
            self._good = text
            self._go_back()

    def _try(self, text: str) -> None:
        try:
            self._apply(text)
        except Refusal as refusal:
            self._explain(worded(refusal))
        else:
            self._explain("")

    def _go_back(self) -> None:
        if self.line.text() != self._good:
            self.line.setText(self._good)
            self.line.setCursorPosition(0)
        self._explain("")

    def _explain(self, reason: str) -> None:
        self.reason.say(reason)
        self.reason.setVisible(bool(reason))
        self.line.setAccessibleDescription(reason)
        self._mark()

    def _mark(self) -> None:
        self.line.setModified(bool(self.reason.text))  # once it is applied, Undo is the window's again
        restyle(self.line, "refused", bool(self.reason.text))


class _Line(Entry):
    def __init__(self, take: Callable[[str], None], go_back: Callable[[], None]) -> None:
        super().__init__(take)
        self._go_back = go_back

    def discard(self) -> None:
        self._go_back()
        super().discard()


class _Reason(Note):
    def _usual_color(self, painter: Painter) -> QColor:
        return painter.colors.alarm
