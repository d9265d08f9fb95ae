"""The help window. It stays open beside the work, and builds each topic only when it is first asked for."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QFrame, QStackedWidget, QWidget

from losslab.gui.kit.controls import column, row, switch
from losslab.gui.kit.style import wear
from losslab.gui.kit.theme import Theme, theme_of
from losslab.gui.state.language import spoken_language
from losslab.gui.teaching.help import texts
from losslab.gui.teaching.help.article import Article
from losslab.gui.teaching.help.glossary import Glossary
from losslab.gui.teaching.help.licences import Licences
from losslab.gui.teaching.help.shortcuts import shortcuts

USUAL_SIZE = (780, 640)  # unscaled pixels


class HelpWindow(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle(self.tr("LossLab Help"))
        self.setAttribute(Qt.WidgetAttribute.WA_WindowPropagation)  # the palette
        wear(self, self.theme)  # while it is empty, or its texts would be laid out twice
        self._titles = {
            "conventions": self.tr("Conventions"),
            "glossary": self.tr("Glossary"),
            "shortcuts": self.tr("Shortcuts"),
            "credits": self.tr("Credits"),
            "licences": self.tr("Licence texts"),
        }
        self.tabs = {key: switch(title, partial(self._switch_to, key), "tab") for key, title in self._titles.items()}
        for tab in self.tabs.values():
            tab.setAutoDefault(False)  # or Enter in the search field would press one
        self.topics: dict[str, QWidget] = {}
        header, tabs = QFrame(), row(*self.tabs.values(), None, spacing=4)
        header.setObjectName("header")
        tabs.setContentsMargins(11, 0, 11, 0)
        header.setLayout(tabs)
        self._stack = QStackedWidget()
        self._stack.setObjectName("inside")
        self.setLayout(column(header, self._stack, spacing=0))
        QShortcut(QKeySequence("Ctrl+W"), self).activated.connect(self.close)
        room = window.screen().availableSize() * 0.9
        self.resize(min(self.theme.px(USUAL_SIZE[0]), room.width()), min(self.theme.px(USUAL_SIZE[1]), room.height()))

    @property
    def theme(self) -> Theme:
        return theme_of(self._owner)

    @property
    def _owner(self) -> QWidget:
        owner = self.parentWidget()
        assert owner
        return owner

    def show_topic(self, key: str) -> None:
        self._switch_to(key)
        self.show()
        self.raise_()
        self.activateWindow()
        self.topics[key].setFocus()

    def _switch_to(self, key: str, _: bool = True) -> None:
        if key == "shortcuts" and key in self.topics:  # the menus may have changed
            self.topics.pop(key).deleteLater()
        if key not in self.topics:
            self.topics[key] = self._build(key)
            self._stack.addWidget(self.topics[key])
        self._stack.setCurrentWidget(self.topics[key])
        for each, tab in self.tabs.items():
            tab.setChecked(each == key)

    def _build(self, key: str) -> QWidget:
        title, language = self._titles[key], spoken_language()
        if key == "glossary":
            return Glossary(language)
        if key == "licences":
            return Licences()
        if key == "shortcuts":
            return Article(title, shortcuts(self._owner, language), padding=2)
        return Article(title, texts.read(key, language), padding=8 if key == "conventions" else 3)
