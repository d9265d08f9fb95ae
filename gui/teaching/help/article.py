"""A page of help: headed sections, with names down the left and typeset text beside them."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from losslab.gui.kit.controls import column, row
from losslab.gui.kit.prose import Prose
from losslab.gui.kit.theme import theme_of
from losslab.gui.teaching.help.texts import Entry, Section

NAME_WIDTH = 168  # unscaled pixels


class Line(QFrame):
    def __init__(self, entry: Entry, padding: int) -> None:
        super().__init__()
        self.entry = entry
        self.setObjectName("ruled" * bool(entry.name))
        self.names = QWidget(self)
        self.names.setLayout(column(Prose(entry.name, bold=True), Prose(entry.alias, 13, "muted"), None, spacing=0))
        if not entry.name:
            self.names.hide()
        layout = row(self.names, column(Prose(entry.text), None, spacing=0), spacing=14)
        layout.setStretch(1, 1)
        layout.setContentsMargins(0, padding, 0, padding)
        self.setLayout(layout)


class Article(QScrollArea):
    def __init__(self, name: str, sections: Sequence[Section], padding: int = 4) -> None:
        super().__init__()
        self.lines: list[Line] = []
        layout = column(spacing=0)
        layout.setContentsMargins(18, 10, 18, 14)
        for section in sections:
            if section.title:
                layout.addSpacing(16 if self.lines else 4)
                layout.addWidget(Prose(section.title, 16, "accent", bold=True))
                layout.addSpacing(2)
            for entry in section.entries:
                self.lines.append(Line(entry, padding))
                layout.addWidget(self.lines[-1])
        layout.addStretch(1)
        inside = QWidget()
        inside.setObjectName("inside")
        self.setWidget(inside)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        inside.setLayout(layout)  # last, or the text would be set before it has a window and a width, and then again
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(name)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Polish, QEvent.Type.StyleChange):
            for line in self.lines:
                line.names.setFixedWidth(theme_of(self).px(NAME_WIDTH))
        return super().event(event)
