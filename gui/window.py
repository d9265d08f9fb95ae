"""The main window: a header with menus and tabs, over the page."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QFrame, QMainWindow, QMenu, QStackedWidget

from losslab.core import presets
from losslab.core.scene import Scene
from losslab.gui.chores import ChoreBar
from losslab.gui.filing import Filing
from losslab.gui.kit.controls import MenuButton, add_action, caption, row, switch
from losslab.gui.kit.look import Look, look_for, scale_for
from losslab.gui.kit.style import dress
from losslab.gui.kit.words import worded
from losslab.gui.menus import Menus
from losslab.gui.notices import NoticeBar
from losslab.gui.page import Page
from losslab.gui.pages import PAGES
from losslab.gui.places import settings
from losslab.gui.session import Session

USUAL_SIZE = (1440, 900)


class Window(QMainWindow):
    opened: ClassVar[list["Window"]] = []  # keeps each window alive until it is closed
    look: Look

    def __init__(self, scene: Scene | None = None, size: tuple[int, int] | None = None) -> None:
        super().__init__()
        self.session = Session(scene or presets.preset(presets.DEFAULT), self)
        self.store = self.session.store
        self.filing = Filing(self, self.session)
        self.theme = str(settings().value("theme", "system"))
        room = self.screen().availableSize()
        self.resize(*size or (min(USUAL_SIZE[0], room.width()), min(USUAL_SIZE[1], room.height() - 30)))
        dress(self, self._fitting_look())

        self.pages: dict[str, Page] = {}
        self.tabs = {key: switch(kind.title(), partial(self._switch_to, key), "tab") for key, kind in PAGES.items()}
        self.presets = MenuButton("", self._fill_presets)
        self.presets.setToolTip(self.tr("Open a preset or a data set"))
        self.menus = Menus(self)
        self._brand = caption("LossLab", "brand")
        header = QFrame()
        header.setObjectName("header")
        tabs = row(*self.tabs.values(), spacing=0)
        layout = row(self._brand, tabs, None, self.menus, self.presets, spacing=14)
        layout.setContentsMargins(16, 0, 12, 0)
        layout.setAlignment(self.menus, Qt.AlignmentFlag.AlignVCenter)
        header.setLayout(layout)
        self.setMenuWidget(header)
        self._stack = QStackedWidget()
        self.setCentralWidget(self._stack)
        self.notices = NoticeBar(self)
        opener = self.session.opener
        self.chore_bars = [
            ChoreBar(self, chore, level) for level, chore in enumerate((opener.reading, opener.fetching))
        ]
        self.show_page("images" if self.store.scene.data else "workbench")
        self.session.page_wanted.connect(self.show_page)
        self.filing.shown.connect(self._show_fitting_page)

        self.setMinimumSize(960, 600)
        self.setAcceptDrops(True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.store.jumped.connect(self.notices.hide)
        self.store.noticed.connect(self.notices.tell)
        self.store.changed.connect(self._show_name)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._redress)
        self._named: object = None
        self._show_name()
        Window.opened.append(self)

    @property
    def page(self) -> Page:
        page = self._stack.currentWidget()
        assert isinstance(page, Page)
        return page

    def show_page(self, key: str) -> None:
        if key not in self.pages:
            self.pages[key] = PAGES[key].build(self.session)
            self._stack.addWidget(self.pages[key])
        self._stack.setCurrentWidget(self.pages[key])
        self.pages[key].setFocus()
        for each, tab in self.tabs.items():
            tab.setChecked(each == key)

    def _show_fitting_page(self) -> None:
        """A data set is there to be trained on, and a handful of examples to be worked through."""
        if self.store.scene.data and self.page is self.pages.get("workbench"):
            self.show_page("images")
        elif not self.store.scene.data and self.page is self.pages.get("images"):
            self.show_page("workbench")

    def _switch_to(self, key: str, _: bool) -> None:
        self.show_page(key)

    def open_another(self) -> None:
        Window().show()

    def _open_preset(self, name: str) -> None:
        self.session.opener.open_preset(name)
        if name in presets.FOR_THE_CLASSIFIER and self.page is self.pages.get("workbench"):
            self.show_page("classifier")

    def _fill_presets(self, menu: QMenu) -> None:
        for name, title in presets.PRESETS.items():
            add_action(menu, worded(title), partial(self._open_preset, name))
        menu.addSeparator()
        self.session.opener.fill_data_menu(menu)

    @property
    def _roomy(self) -> bool:
        return self.width() >= self.look.px(1200)

    def _show_name(self) -> None:
        named = (self.store.document.path, self.store.scene.title, self.store.unsaved, self._roomy, self.look)
        if named != self._named:
            self._named = named
            name = self.filing.name
            self.presets.show_choice(self.look.body.elided(name, self.look.px(190 if self._roomy else 100)))
            self.setWindowTitle(name.replace("[*]", "[*][*]") + "[*] – LossLab")
            self.setWindowModified(self.store.unsaved)

    def choose_theme(self, theme: str) -> None:
        self.theme = theme
        settings().setValue("theme", theme)
        self._redress()

    def _fitting_look(self) -> Look:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = self.theme == "dark" or (self.theme != "light" and system_is_dark)
        return look_for("dark" if dark else "light", scale_for(self.width(), self.height()))

    def _redress(self) -> None:
        if (look := self._fitting_look()) is not self.look:
            dress(self, look)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redress()
        self._brand.setVisible(self._roomy)
        self._show_name()
        self.notices.place()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.session.opener.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.runner.stop()
        if not self.filing.may_close():
            event.ignore()
            return
        self.session.close()
        if self in Window.opened:
            Window.opened.remove(self)
