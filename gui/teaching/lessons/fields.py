"""The editor's fields. Each is tied to one place in the step's document."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QSizePolicy, QWidget

from losslab.core.base.jsonfile import Document
from losslab.core.teaching.lessons.draft import Keys, reworded, value_at, versions_of, with_value, words_in
from losslab.core.teaching.lessons.lessonfile import MOST_LETTERS
from losslab.core.teaching.lessons.outcome import Phase
from losslab.gui.kit.controls import MenuButton, add_action, button, column
from losslab.gui.kit.spoken import told
from losslab.gui.kit.theme import theme_of
from losslab.gui.teaching.lessons.preview import Preview


class OpenStep(QObject):
    """The step that the fields show and change."""

    changed = Signal(object, object)  # a function from the step to the changed step, and the field typed in, if any
    phase_wanted = Signal(object)

    def __init__(self, parent: QObject, preview: Preview) -> None:
        super().__init__(parent)
        self.preview = preview
        self.entry: Document = {}
        self.language, self.phase = "en", Phase.START

    def at(self, *keys: str | int) -> Any:
        return value_at(self.entry, keys)

    def put(self, keys: Keys, value: Any, typed: bool = False) -> None:
        self.changed.emit(lambda step: with_value(step, keys, value), keys if typed else None)

    def toggle(self, keys: Keys, name: str) -> None:
        names = list(self.at(*keys) or ())
        self.put(keys, ([each for each in names if each != name] if name in names else [*names, name]) or None)

    def add_toggles(self, menu: QMenu, keys: Keys, titles: Iterable[tuple[str, str]]) -> None:
        for name, title in titles:
            add_action(menu, title, partial(self.toggle, keys, name), name in (self.at(*keys) or ()))

    def reword(self, keys: Keys, words: str) -> None:
        self.put(keys, reworded(self.at(*keys), self.language, words), typed=True)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Leave a field's Undo and Redo to the menu."""
        keys = QKeySequence.StandardKey
        return isinstance(event, QKeyEvent) and (event.matches(keys.Undo) or event.matches(keys.Redo))


class Line(QLineEdit):
    """A short text. Where it is missing in the language being written, another language shows through."""

    def __init__(self, step: OpenStep, keys: Keys, name: str) -> None:
        super().__init__(maxLength=MOST_LETTERS)
        self._step, self._keys = step, keys
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.installEventFilter(step)
        if keys:
            self.textEdited.connect(partial(step.reword, keys))

    def refresh(self) -> None:
        self.show_text(self._step.at(*self._keys))

    def show_text(self, text: Any) -> None:
        self.setPlaceholderText(words_in(text, "en") or self.accessibleName())
        if self.text() != (words := versions_of(text).get(self._step.language, "")):
            self.setText(words)
            self.setCursorPosition(0)


class Paragraphs(QPlainTextEdit):
    """The same, for a text of several lines."""

    def __init__(self, step: OpenStep, keys: Keys, name: str, lines: int = 2, hint: str = "") -> None:
        super().__init__(tabChangesFocus=True)
        self._step, self._keys, self._lines, self._hint = step, keys, lines, hint or name
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.installEventFilter(step)
        self.textChanged.connect(lambda: step.reword(keys, self.toPlainText()))

    def sizeHint(self) -> QSize:
        return QSize(0, theme_of(self).px(17 * self._lines + 12))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def refresh(self) -> None:
        text = self._step.at(*self._keys)
        self.setPlaceholderText(words_in(text, "en") or self._hint)
        if self.toPlainText() != (words := versions_of(text).get(self._step.language, "")):
            self.blockSignals(True)
            self.setPlainText(words)
            self.blockSignals(False)


class Chooser(MenuButton):
    """A menu button that shares the width of its row, and shortens its choice to fit."""

    def __init__(self, name: str, fill: Callable[[QMenu], None], style: str = "") -> None:
        self.choice = ""
        super().__init__("", fill, style, name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_choice(self, text: str) -> None:
        self.choice = text
        room = self.width() - theme_of(self).px(26)
        super().show_choice(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room))
        self.setAccessibleName(told(self.name, text))
        self.setToolTip(self.accessibleName())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_choice(self.choice)


def remover(name: str, remove: Callable[[], object]) -> QWidget:
    made = button("×", remove, "quiet", name)
    made.setAccessibleName(name)
    return made


class Rows(QWidget):
    """A row for each item of a list in the step."""

    def __init__(self, step: OpenStep, keys: Keys, make: Callable[[Keys], Any]) -> None:
        super().__init__()
        self._step, self._keys, self._make = step, keys, make
        self.rows: list[Any] = []
        self._layout = column()
        self.setLayout(self._layout)

    def refresh(self) -> None:
        count = len(self._step.at(*self._keys) or ())
        while len(self.rows) < count:
            self.rows.append(self._make((*self._keys, len(self.rows))))
            self._layout.addWidget(self.rows[-1])
        for index, each in enumerate(self.rows):
            each.setVisible(index < count)
            if index < count:
                each.refresh()
        self.setVisible(count > 0)
