"""All that is under the window's header: the topics, the page, and the places for a lesson's words and picture."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from losslab.gui.kit.controls import column, row
from losslab.gui.kit.style import wear
from losslab.gui.kit.theme import theme_of
from losslab.gui.panels.arrangement import GAP
from losslab.gui.panels.page import NO_LIMIT

if TYPE_CHECKING:
    from losslab.gui.teaching.lessons.dock import Dock
    from losslab.gui.teaching.lessons.tutor import Visit

DOCK_WIDTHS = (290, 400)  # unscaled pixels: the least and the most
DOCK_SHARE = 0.285


class Body(QWidget):
    def __init__(self, topic_bar: QWidget, way_back: QPushButton) -> None:
        super().__init__()
        self.pages, self.dock_slot, self.exhibit_slot = QStackedWidget(), QWidget(), QWidget()
        self.page_area = QWidget()  # all that is beside a step's words
        self._column = column(topic_bar, self.exhibit_slot, self.pages, spacing=0)
        self._column.setStretchFactor(self.pages, 1)
        self.page_area.setLayout(self._column)
        self.setLayout(column(row(self.page_area, self.dock_slot, spacing=0), row(None, way_back, None), spacing=0))
        for each in (self.dock_slot, self.exhibit_slot, way_back):
            each.hide()

    def add_page(self, page: QWidget) -> None:
        """A holder wears each page's style sheet. Set on the page itself, it would restyle even the hidden panels."""
        holder = QWidget()
        self.pages.addWidget(holder)
        wear(holder, theme_of(self))
        holder.setLayout(column(page))

    def restyle(self, page: QWidget) -> None:
        if holder := page.parentWidget():
            wear(holder, theme_of(self))

    def show_page(self, page: QWidget) -> None:
        if holder := page.parentWidget():
            self.pages.setCurrentWidget(holder)
            page.show()

    def hold(self, dock: "Dock") -> None:
        layout = column(dock)
        layout.setContentsMargins(0, GAP, GAP, GAP)
        self.dock_slot.setLayout(layout)
        self.exhibit_slot.setLayout(column(dock.exhibit))

    def place_step(self, visit: "Visit | None", one_panel: bool) -> None:
        """A step's picture or listing stands over its panels, and with neither its words fill the window."""
        panels, exhibit = not visit or visit.shows_panels, bool(visit and visit.has_exhibit and not one_panel)
        self.pages.setVisible(panels)
        self.exhibit_slot.setVisible(exhibit)
        self.page_area.setVisible(panels or exhibit)
        self._column.setStretchFactor(self.exhibit_slot, int(not panels or bool(visit and visit.step.picture)))
        least, most = map(theme_of(self).px, DOCK_WIDTHS)
        width = min(max(least, round(DOCK_SHARE * self.window().width())), most) + GAP
        self.dock_slot.setMinimumWidth(width)
        self.dock_slot.setMaximumWidth(width if panels or exhibit else NO_LIMIT)
        self.dock_slot.setContentsMargins(0 if panels or exhibit else GAP, 0, 0, 0)
        self.exhibit_slot.setContentsMargins(GAP, GAP, GAP, 0 if panels else GAP)
