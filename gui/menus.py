"""The menu bar and its shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar, QSizePolicy

from losslab import __version__
from losslab.core.messages import Refusal
from losslab.core.weightfile import save_weights
from losslab.gui import dialogs, export
from losslab.gui.kit.controls import add_action, filled_when_shown
from losslab.gui.language import LANGUAGES, chosen_language
from losslab.gui.places import settings
from losslab.gui.store import Notice

if TYPE_CHECKING:
    from losslab.gui.window import Window

Keys = QKeySequence.StandardKey


class Menus(QMenuBar):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._store = window, window.store
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._add_file_menu(self.addMenu(self.tr("&File")))
        self._add_edit_menu(self.addMenu(self.tr("&Edit")))
        self._add_run_menu(self.addMenu(self.tr("&Run")))
        self._add_view_menu(self.addMenu(self.tr("&View")))

    def _add(self, menu: QMenu, text: str, act: Callable[[], object], *keys: Keys | str) -> QAction:
        action = add_action(menu, text, act)
        bindings = (QKeySequence.keyBindings(key) if isinstance(key, Keys) else [QKeySequence(key)] for key in keys)
        action.setShortcuts(list({each.toString(): each for some in bindings for each in some}.values()))
        return action

    def _add_file_menu(self, menu: QMenu) -> None:
        window, filing = self._window, self._window.filing
        self._add(menu, self.tr("New Window"), window.open_another, Keys.New)
        self._add(menu, self.tr("Open…"), window.session.opener.choose_file, Keys.Open)
        filled_when_shown(menu.addMenu(self.tr("Open Data")), window.session.opener.fill_data_menu)
        filled_when_shown(menu.addMenu(self.tr("Open Recent")), filing.fill_recent)
        filled_when_shown(menu.addMenu(self.tr("Unsaved Work")), filing.fill_drafts)
        menu.addSeparator()
        self._add(menu, self.tr("Save"), filing.save, Keys.Save)
        self._add(menu, self.tr("Save As…"), filing.save_as, "Ctrl+Shift+S")
        pictures = menu.addMenu(self.tr("Save Page as Picture"))
        for suffix in export.PICTURES:
            self._add(pictures, suffix[1:].upper() + "…", partial(self._save_page, suffix))
        self._add(menu, self.tr("Export Weights…"), self._export_weights)
        menu.addSeparator()
        self._add(menu, self.tr("Close Window"), window.close, "Ctrl+W")
        self._add(menu, self.tr("Quit"), QApplication.closeAllWindows, "Ctrl+Q")

    def _save_page(self, suffix: str) -> None:
        if path := dialogs.ask_to_save(self._window, self.tr("Save"), "page" + suffix, suffix[1:].upper()):
            try:
                export.save_picture(self._window.page, path)
            except Refusal as refusal:
                self._store.warn(refusal)

    def _export_weights(self) -> None:
        if path := dialogs.ask_to_save(self._window, self.tr("Export Weights"), "weights.npz", "NumPy"):
            try:
                save_weights(self._store.scene, path)
            except Refusal as refusal:
                self._store.warn(refusal)

    def _add_edit_menu(self, menu: QMenu) -> None:
        self._undo = self._add(menu, self.tr("Undo"), self._store.undo, Keys.Undo)
        self._redo = self._add(menu, self.tr("Redo"), self._store.redo, Keys.Redo, "Ctrl+Y", "Ctrl+Shift+Z")
        self._labels: object = None
        self._store.changed.connect(self._name_history)
        self._name_history()

    def _name_history(self) -> None:
        undo, redo = labels = self._store.undo_label, self._store.redo_label
        if labels != self._labels:
            self._labels = labels
            self._undo.setEnabled(undo is not None)
            self._redo.setEnabled(redo is not None)
            self._undo.setText(self.tr("Undo {edit}").format(edit=undo or "").strip())
            self._redo.setText(self.tr("Redo {edit}").format(edit=redo or "").strip())

    def _add_run_menu(self, menu: QMenu) -> None:
        runner = self._window.session.runner
        self._add(menu, self.tr("Run or Pause"), runner.toggle, "Ctrl+R")
        self._add(menu, self.tr("Step"), runner.step, "Ctrl+.")
        self._add(menu, self.tr("Back"), runner.back, "Ctrl+,")
        self._add(menu, self.tr("Reset"), runner.reset, "Ctrl+Shift+R")

    def _add_view_menu(self, menu: QMenu) -> None:
        filled_when_shown(menu.addMenu(self.tr("Theme")), self._fill_themes)
        filled_when_shown(menu.addMenu(self.tr("Language")), self._fill_languages)
        self._add(menu, self.tr("Full Screen"), self._toggle_full_screen, Keys.FullScreen, "F11")
        menu.addSeparator()
        self._add(menu, self.tr("Conventions"), self._state_conventions, "F1")
        self._add(menu, self.tr("About LossLab"), self._about)

    def _fill_themes(self, menu: QMenu) -> None:
        themes = {"system": self.tr("Follow the System"), "light": self.tr("Light"), "dark": self.tr("Dark")}
        for theme, text in themes.items():
            add_action(menu, text, partial(self._window.choose_theme, theme), theme == self._window.theme)

    def _fill_languages(self, menu: QMenu) -> None:
        for code, name in LANGUAGES.items():
            add_action(menu, name, partial(self._choose_language, code), code == chosen_language())

    def _choose_language(self, code: str) -> None:
        settings().setValue("language", code)
        self._store.noticed.emit(Notice(self.tr("The language changes the next time LossLab starts.")))

    def _toggle_full_screen(self) -> None:
        window = self._window
        window.showNormal() if window.isFullScreen() else window.showFullScreen()

    def _state_conventions(self) -> None:
        text = self.tr(
            "Scores are s = W x + b, and W has a row for each class. The loss is L = mean(Lᵢ) + λ R(W), with no "
            "factor of one half and no penalty on the bias. Logarithms are natural. A hinge has a gradient only "
            "when it is above zero. Max norm is a limit applied after each step, not a term."
        )
        self._store.noticed.emit(Notice(text, stays=True))

    def _about(self) -> None:
        text = self.tr(
            "LossLab {version}, under the MIT licence. It follows Stanford's CS231n, but is not made by "
            "Stanford. Built on Qt and PySide6 (LGPL 3), pyqtgraph and NumPy, and set in Inter (SIL OFL)."
        )
        self._store.noticed.emit(Notice(text.format(version=__version__), stays=True))
