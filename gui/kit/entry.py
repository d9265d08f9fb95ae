"""Typed input that is refused in place, with the reason beside it and the old value kept."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QSizePolicy, QWidget

from losslab.core.base import numerals
from losslab.core.base.messages import Refusal
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded

COMPLAINT_MS = 5000


class Complaint(QLabel):
    """The one bubble in a window that says why an input was refused."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("complaint")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True, interval=COMPLAINT_MS)
        self._timer.timeout.connect(self.hide)

    def show_under(self, widget: QWidget, text: str) -> None:
        window = self.window()
        self.setText(text)
        self.adjustSize()
        corner = widget.mapTo(window, QPoint(0, widget.height() + 3))
        if corner.y() + self.height() > window.height():
            corner -= QPoint(0, widget.height() + self.height() + 6)
        self.move(max(0, min(corner.x(), window.width() - self.width() - 4)), corner.y())
        self.raise_()
        self.show()
        self._timer.start()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))


def _complaint_in(window: QWidget) -> Complaint | None:
    return window.findChild(Complaint, options=Qt.FindChildOption.FindDirectChildrenOnly)


def complain(widget: QWidget, refusal: Refusal) -> None:
    bubble = _complaint_in(widget.window()) or Complaint(widget.window())
    bubble.show_under(widget, worded(refusal))


def restyle(widget: QWidget, name: str, value: bool) -> None:
    """Set a property that the style sheet looks at."""
    if bool(widget.property(name)) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)


class Entry(QLineEdit):
    """A line that hands its text to `take` on Enter or on leaving. `take` may raise a Refusal."""

    finished = Signal(bool)  # true if by Enter
    closes = False  # whether it is there only until Enter or Escape

    def __init__(self, take: Callable[[str], None], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.take = take
        self.textEdited.connect(self._forgive)

    def commit(self) -> bool:
        try:
            if self.isModified():
                self.setModified(False)
                self.take(self.text())
        except Refusal as refusal:
            self.setModified(True)
            self.selectAll()
            restyle(self, "refused", True)
            complain(self, refusal)
            return False
        return True

    def discard(self) -> None:
        self._forgive()
        self._finish(False)

    def _forgive(self) -> None:
        restyle(self, "refused", False)
        if bubble := _complaint_in(self.window()):
            bubble.hide()

    def _finish(self, by_enter: bool) -> None:
        self.setModified(False)
        restyle(self, "refused", False)
        self.finished.emit(by_enter)

    def event(self, event: QEvent) -> bool:
        """With nothing half typed, Undo, Redo, Ctrl+Home and Escape are the window's."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if event.key() == Qt.Key.Key_Escape:
                event.setAccepted(self.isModified() or self.closes)
                return event.isAccepted()
            keys = QKeySequence.StandardKey
            if not self.isModified() and any(map(event.matches, (keys.Undo, keys.Redo, keys.MoveToStartOfDocument))):
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.commit():
                self._finish(True)
        elif event.key() == Qt.Key.Key_Escape:
            self.discard()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.commit()
            self._finish(False)


def commit_typing(window: QWidget | None = None) -> None:
    """Take what is half typed, before a button or a shortcut acts without moving the focus."""
    if isinstance(entry := window.focusWidget() if window else QApplication.focusWidget(), Entry):
        entry.commit()


class Notches:
    """Gathers a touchpad's small movements into the notches of a wheel."""

    def __init__(self) -> None:
        self._angle = 0

    def of(self, event: QWheelEvent) -> int:
        self._angle += event.angleDelta().y()
        notches = int(self._angle / 120)
        self._angle -= 120 * notches
        return notches


class NumberField(Entry):
    nudged = Signal(int)

    def __init__(self, name: str, change: Callable[[float], None], width: int = 58) -> None:
        super().__init__(lambda text: change(numerals.parse(text.replace("±", ""))))
        self._shown, self._width = "", width
        self._notches = Notches()
        self.setAccessibleName(name)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._entered = False  # whether Enter has just been pressed, after which a click starts a new number
        self.finished.connect(self._show)
        self.finished.connect(self._note_enter)

    def sizeHint(self) -> QSize:
        return QSize(theme_of(self).px(self._width), super().sizeHint().height())

    def show_number(self, text: str) -> None:
        if text != self._shown:
            self._shown = text
            if not self.isModified():
                self._show()

    def _show(self) -> None:
        self.setText(self._shown)
        self.setCursorPosition(0)

    def _note_enter(self, by_enter: bool) -> None:
        self._entered = by_enter
        if by_enter:
            self.selectAll()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._entered and not (self.isModified() or self.hasSelectedText()):
            self.selectAll()
        self._entered = False

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() == Qt.FocusReason.MouseFocusReason:
            QTimer.singleShot(0, self, self.selectAll)  # after the click has placed the cursor

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            if self.commit():
                self.nudged.emit(1 if event.key() == Qt.Key.Key_Up else -1)
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.hasFocus():
            event.ignore()
        elif notches := self._notches.of(event):
            self.nudged.emit(notches)
