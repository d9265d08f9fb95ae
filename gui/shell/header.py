"""The strip across the top of the window: tabs, menus, and the ways into teaching."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from losslab.gui.kit.controls import MenuButton, add_action, caption, row, switch
from losslab.gui.kit.entry import restyle
from losslab.gui.kit.theme import theme_of
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.shell.menus import Menus
from losslab.gui.shell.stage import Stage
from losslab.gui.state.places import settings

SPACING = 8


class Header(QFrame):
    page_chosen = Signal(str)
    lessons_switched = Signal(bool)

    def __init__(self, stage: Stage, menus: Menus) -> None:
        super().__init__()
        self.setObjectName("header")
        self._brand = caption("LossLab", "brand")
        self.tabs = {key: switch(kind.title(), partial(self._switch_to, key), "tab") for key, kind in PAGES.items()}
        self._tab_row = QWidget()
        self._tab_row.setLayout(row(*self.tabs.values(), spacing=0))
        self.page_menu = MenuButton("", self._fill_pages, name=self.tr("Page"))
        self.menus = menus
        self.lessons = switch("", self.lessons_switched.emit, "", self.tr("The course, step by step (Ctrl+L)"))
        self.present = switch(self.tr("Present"), stage.present, "", self.tr("Full screen, for a projector (F5)"))
        parts = (self._brand, self._tab_row, self.page_menu, None, self.menus, self.lessons, self.present)
        layout = row(*parts, spacing=SPACING)
        layout.setContentsMargins(14, 0, 10, 0)
        layout.setAlignment(self.menus, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(layout)
        self.show_lessons(False)

    def _switch_to(self, key: str, _: bool) -> None:
        self.page_chosen.emit(key)

    def _fill_pages(self, menu: QMenu) -> None:
        for key, tab in self.tabs.items():
            add_action(menu, tab.text(), partial(self.page_chosen.emit, key), tab.isChecked())

    def show_page(self, key: str) -> None:
        for each, tab in self.tabs.items():
            tab.setChecked(each == key)
        self.page_menu.show_choice(self.tabs[key].text())

    def show_lessons(self, shown: bool) -> None:
        """Until the lessons have been opened once, their button quietly invites."""
        if shown:
            settings().setValue("welcomed", 1)
        inviting = not settings().contains("welcomed")
        self.lessons.setChecked(shown)
        self.lessons.setText(self.tr("New? Lesson 1") if inviting else self.tr("Lessons"))
        restyle(self.lessons, "inviting", inviting)
        self.fit()

    def name_data_page(self, table: bool) -> None:
        self.tabs["images"].setText(self.tr("Data") if table else PAGES["images"].title())

    def fit(self) -> None:
        """As room runs out, the brand goes, and then the tabs fold into a menu."""
        theme = theme_of(self)

        def width(*parts: QWidget) -> int:
            return sum(part.sizeHint().width() + SPACING for part in parts)

        room = self.window().width() - 24 - width(self.menus, self.lessons, self.present)
        folded = room < width(self._tab_row)
        branded = room >= width(self._brand, self.page_menu if folded else self._tab_row)
        self._brand.setVisible(branded)
        self._tab_row.setHidden(folded)
        self.page_menu.setVisible(folded)
        self.setFixedHeight(theme.px(37) + 3)
