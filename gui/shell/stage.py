"""How the window is dressed: its theme, the size of its text, presenter mode, and a panel that fills it."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from losslab.gui.kit.theme import Theme, scale_for, theme_for, theme_of
from losslab.gui.panels.page import Page
from losslab.gui.panels.panel import Panel
from losslab.gui.state.places import settings
from losslab.gui.state.store import Store

TEXT_SIZES = (100, 115, 130, 150, 175, 200)  # per cent
# The least room, in unscaled pixels, that each way of showing leaves. The type is as large as that allows.
LEAST_ROOM, PRESENTING_ROOM, PLOT_ALONE_ROOM = (760, 480), (900, 615), (640, 470)


class Stage(QObject):
    changed = Signal()

    def __init__(self, window: QWidget, store: Store, page: Callable[[], Page]) -> None:
        """`page` returns the page on show."""
        super().__init__(window)
        self._window, self._page = window, page
        self.theme_name = str(settings().value("theme", "system"))
        self.text_size = next((size for size in TEXT_SIZES if str(size) == str(settings().value("text"))), 100)
        self.presenting = False
        self.alone = ""  # the key of the panel that fills the window
        self._alone_room = PLOT_ALONE_ROOM
        self._was = window.windowState(), window.screen(), window.geometry()
        store.spotlit.connect(self.spotlight)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.changed)

    def choose_theme(self, theme: str) -> None:
        self.theme_name = theme
        settings().setValue("theme", theme)
        self.changed.emit()

    def choose_text_size(self, size: int) -> None:
        self.text_size = size
        settings().setValue("text", size)
        self.changed.emit()

    def resize_text(self, steps: int) -> None:
        self.choose_text_size(TEXT_SIZES[min(max(TEXT_SIZES.index(self.text_size) + steps, 0), len(TEXT_SIZES) - 1)])

    def present(self, on: bool) -> None:
        if on != self.presenting:
            self.presenting = on
            window = self._window
            if on:
                self._was = window.windowState(), window.screen(), window.normalGeometry()
            state, screen, place = self._was
            if not on and screen is not window.screen() and screen in QGuiApplication.screens():
                window.setWindowState(Qt.WindowState.WindowNoState)  # it was moved to the projector
                window.setScreen(screen)
                window.setGeometry(place)
            window.setWindowState(Qt.WindowState.WindowFullScreen if on else state)
            self.changed.emit()

    def spotlight(self, key: str) -> None:
        """Let a panel fill the window. Asking for the same one again, or for none, brings the page back."""
        panel = next((each for each in self._page().panels if each.key == key != self.alone), None)
        if panel is None and not self.alone:
            return
        self.alone, self._alone_room = panel.key if panel else "", PLOT_ALONE_ROOM
        if panel and not panel.is_plot:
            size = panel.sizeHint() / theme_of(self._window).scale
            self._alone_room = max(430, size.width() + 50), max(300, size.height() + 110)
        self.changed.emit()

    def spotlight_nearest(self) -> None:
        """Take the panel under the mouse or with the focus, whichever was used last, or else the first plot."""
        shown, focus = self._page().shown, QApplication.focusWidget()
        focused = [each for each in shown if focus and each.isAncestorOf(focus)]
        hovered = [each for each in shown if each.underMouse()]
        by_keys = self._window.testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        near = [*focused, *hovered] if by_keys else [*hovered, *focused]
        panel: Panel | None = next(iter([*near, *(each for each in shown if each.is_plot), *shown]), None)
        self.spotlight(self.alone or (panel.key if panel else ""))

    def step_back(self) -> bool:
        """What Escape does. Return whether there was anything to leave."""
        anything = bool(self.alone or self.presenting)
        self.spotlight("") if self.alone else self.present(False)
        return anything

    def theme(self) -> Theme:
        width, height = self._window.width(), self._window.height()
        scale = scale_for(width, height, PRESENTING_ROOM) if self.presenting else scale_for(width, height)
        if self.alone:
            scale = scale_for(width, height, self._alone_room)
        elif self.text_size != 100:
            scale = min(round(scale * self.text_size / 100 * 16) / 16, scale_for(width, height, LEAST_ROOM))
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = self.theme_name == "dark" or (self.theme_name != "light" and system_is_dark)
        return theme_for("dark" if dark else "light", scale, self.presenting)
