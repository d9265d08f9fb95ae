"""The menu bar and its shortcuts."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar, QSizePolicy, QWidget

from losslab.core.io.weightfile import save_weights
from losslab.core.scene.scene import NO_EXAMPLES
from losslab.gui.kit.controls import add_action, filled_when_shown
from losslab.gui.pages.catalogue import PAGES
from losslab.gui.panels import export
from losslab.gui.panels.page import Page
from losslab.gui.panels.topic import Player
from losslab.gui.shell.exchange import Exchange
from losslab.gui.shell.pointer import Pointer
from losslab.gui.shell.stage import Stage
from losslab.gui.state import dialogs
from losslab.gui.state.filing import Filing
from losslab.gui.state.language import LANGUAGES, chosen_language, spoken_language, use_language
from losslab.gui.state.places import settings
from losslab.gui.state.session import Session

if TYPE_CHECKING:
    from losslab.gui.teaching.lessons.dock import Dock
    from losslab.gui.teaching.lessons.editor import Editor

Keys = QKeySequence.StandardKey


class Commands(NamedTuple):
    """What the menus ask of their window."""

    new_window: Callable[[], None]
    renew_windows: Callable[[], None]  # in the language that has just been chosen
    show_page: Callable[[str], None]
    turn_topic: Callable[[int], None]
    page: Callable[[], Page]
    page_key: Callable[[], str]
    switch_lessons: Callable[[], None]
    click: Callable[[int], None]
    pointer: Pointer
    blank: Callable[[], None]
    swap_screens: Callable[[], None]
    export_handout: Callable[[], None]
    dock: Callable[[], "Dock"]
    editor: Callable[[], "Editor | None"]


class Menus(QMenuBar):
    def __init__(self, window: QWidget, session: Session, filing: Filing, stage: Stage, commands: Commands) -> None:
        super().__init__(window)
        self._window, self._session, self._store = window, session, session.store
        self._filing, self._stage, self._commands = filing, stage, commands
        self._exchange = Exchange(window, session.store)
        session.store.film_wanted.connect(self._record)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._add_file_menu(self.addMenu(self.tr("&File")))
        self._add_edit_menu(self.addMenu(self.tr("&Edit")))
        self._add_run_menu(self.addMenu(self.tr("&Run")))
        self._add_view_menu(self.addMenu(self.tr("&View")))
        self._add_teach_menu(self.addMenu(self.tr("&Teach")))
        self._add_help_menu(self.addMenu(self.tr("&Help")))

    def _add(self, menu: QMenu, text: str, act: Callable[[], object], *keys: Keys | str) -> QAction:
        action = add_action(menu, text, act)
        bindings = (QKeySequence.keyBindings(key) if isinstance(key, Keys) else [QKeySequence(key)] for key in keys)
        action.setShortcuts(list({each.toString(): each for some in bindings for each in some}.values()))
        self._window.addAction(action)  # so that its keys work while the header is hidden
        return action

    def _add_file_menu(self, menu: QMenu) -> None:
        window, filing = self._window, self._filing
        self._add(menu, self.tr("New Window"), self._commands.new_window, Keys.New)
        self._add(menu, self.tr("Open…"), self._session.opener.choose_file, Keys.Open)
        filled_when_shown(menu.addMenu(self.tr("Open Data")), self._session.opener.fill_data_menu)
        filled_when_shown(menu.addMenu(self.tr("Open Recent")), filing.fill_recent)
        filled_when_shown(menu.addMenu(self.tr("Unsaved Work")), filing.fill_drafts)
        menu.addSeparator()
        self._add(menu, self.tr("Save"), filing.save, Keys.Save)
        self._add(menu, self.tr("Save As…"), filing.save_as, "Ctrl+Shift+S")
        pictures = menu.addMenu(self.tr("Save Page as Picture"))
        for suffix in export.PICTURES:
            self._add(pictures, suffix[1:].upper() + "…", partial(self._save_page, suffix))
        self._add(menu, self.tr("Record Page as Film…"), self._record)
        self._add(menu, self.tr("Import Weights…"), self._exchange.import_weights)
        self._add(menu, self.tr("Export Weights…"), self._export_weights)
        menu.addSeparator()
        self._add(menu, self.tr("Close Window"), window.close, "Ctrl+W")
        self._add(menu, self.tr("Quit"), QApplication.closeAllWindows, "Ctrl+Q")

    def _save_page(self, suffix: str) -> None:
        if path := dialogs.ask_to_save(self._window, self.tr("Save"), "page" + suffix, suffix[1:].upper()):
            self._store.exported.emit(export.picture(self._commands.page(), path))

    def _record(self, panel_key: str | None = None) -> None:
        from losslab.gui.shell.film_dialog import ask_to_record

        ask_to_record(self._commands.page_key(), self._commands.page(), panel_key)

    def _export_weights(self) -> None:
        if self._store.scene.surface:
            self._store.warn(NO_EXAMPLES)
        elif path := dialogs.ask_to_save(self._window, self.tr("Export Weights"), "weights.npz", "NumPy"):
            self._store.exported.emit(partial(save_weights, self._store.scene, path))

    def _add_edit_menu(self, menu: QMenu) -> None:
        self._undo = self._add(menu, self.tr("Undo"), self._undo_latest, Keys.Undo)
        self._redo = self._add(menu, self.tr("Redo"), self._redo_latest, Keys.Redo, "Ctrl+Y", "Ctrl+Shift+Z")
        menu.addSeparator()
        code = menu.addMenu(self.tr("Copy as Code"))
        self._add(code, "NumPy", partial(self._exchange.copy_code, torch=False))
        self._add(code, "PyTorch", partial(self._exchange.copy_code, torch=True))
        self._labels: object = None
        self._store.changed.connect(self.name_history)
        self.name_history()

    def _undo_latest(self) -> None:
        editor = self._commands.editor()
        (editor if editor and editor.history.undo_label else self._store).undo()

    def _redo_latest(self) -> None:
        editor = self._commands.editor()
        (editor if editor and editor.history.redo_label else self._store).redo()

    def name_history(self) -> None:
        undo, redo = self._store.undo_label, self._store.redo_label
        if editor := self._commands.editor():
            undo, redo = editor.history.undo_label or undo, editor.history.redo_label or redo
        if (undo, redo) != self._labels:
            self._labels = undo, redo
            self._undo.setEnabled(undo is not None)
            self._redo.setEnabled(redo is not None)
            self._undo.setText(self.tr("Undo {edit}").format(edit=undo or "").strip())
            self._redo.setText(self.tr("Redo {edit}").format(edit=redo or "").strip())

    def _add_run_menu(self, menu: QMenu) -> None:
        def player() -> Player:
            """Training that was begun on another topic can be paused from any."""
            own = None if self._store.running else self._commands.page().topic.player
            return own or self._session.runner

        self._add(menu, self.tr("Run or Pause"), lambda: player().toggle(), "Ctrl+R")
        self._add(menu, self.tr("Step"), lambda: player().step(), "Ctrl+.")
        self._add(menu, self.tr("Back"), lambda: player().back(), "Ctrl+,")
        self._add(menu, self.tr("Reset"), lambda: player().reset(), "Ctrl+Shift+R")

    def _add_view_menu(self, menu: QMenu) -> None:
        commands, stage = self._commands, self._stage
        pages = menu.addMenu(self.tr("Page"))
        for number, (key, kind) in enumerate(PAGES.items(), 1):
            self._add(pages, kind.title(), partial(commands.show_page, key), f"Ctrl+{number}")
        self._add(menu, self.tr("Next Topic"), partial(commands.turn_topic, 1), "Ctrl+]")
        self._add(menu, self.tr("Previous Topic"), partial(commands.turn_topic, -1), "Ctrl+[")
        one_panel = "Ctrl+Shift+M" if sys.platform == "darwin" else "Ctrl+M"  # there, ⌘M minimizes the window
        self._add(menu, self.tr("One Panel, or the Whole Page"), stage.spotlight_nearest, one_panel)
        self._add(menu, self.tr("Full Screen"), self._toggle_full_screen, Keys.FullScreen, "F11")
        menu.addSeparator()
        pointer = commands.pointer
        pointing = self._add(menu, self.tr("Pointer"), lambda: pointer.switch(not pointer.on), "Ctrl+P")
        pointing.setCheckable(True)
        menu.aboutToShow.connect(lambda: pointing.setChecked(pointer.on))
        self._add(menu, self.tr("Clear the Rings"), pointer.clear, "Ctrl+E")
        menu.addSeparator()
        self._add(menu, self.tr("Larger Text"), partial(stage.resize_text, 1), "Ctrl++", "Ctrl+=")
        self._add(menu, self.tr("Smaller Text"), partial(stage.resize_text, -1), "Ctrl+-")
        self._add(menu, self.tr("Usual Text"), partial(stage.choose_text_size, 100), "Ctrl+0")
        menu.addSeparator()
        filled_when_shown(menu.addMenu(self.tr("Theme")), self._fill_themes)
        filled_when_shown(menu.addMenu(self.tr("Language")), self._fill_languages)

    def _fill_themes(self, menu: QMenu) -> None:
        stage = self._stage
        themes = {"system": self.tr("Follow the System"), "light": self.tr("Light"), "dark": self.tr("Dark")}
        for theme, text in themes.items():
            add_action(menu, text, partial(stage.choose_theme, theme), theme == stage.theme_name)

    def _fill_languages(self, menu: QMenu) -> None:
        chosen = settings().value("language", "")
        for code, name in ({"": self.tr("Follow the System")} | LANGUAGES).items():
            add_action(menu, name, partial(self._choose_language, code), code == chosen)

    def _choose_language(self, code: str) -> None:
        settings().setValue("language", code)
        if chosen_language() != spoken_language():
            use_language(chosen_language())
            self._commands.renew_windows()

    def _toggle_full_screen(self) -> None:
        window = self._window
        window.showNormal() if window.isFullScreen() else window.showFullScreen()

    def _add_teach_menu(self, menu: QMenu) -> None:
        commands, stage = self._commands, self._stage
        self._add(menu, self.tr("Lessons"), commands.switch_lessons, "Ctrl+L")
        self._add(menu, self.tr("Present"), lambda: stage.present(not stage.presenting), "F5", "Shift+F5")
        self._clicks = [
            self._add(menu, self.tr("Reveal, or Go On"), partial(commands.click, 1), "PgDown"),
            self._add(menu, self.tr("Go Back"), partial(commands.click, -1), "PgUp"),
        ]
        self._restore = self._add(menu, self.tr("Restore the Step"), lambda: commands.dock().tutor.restore(), "F9")
        self._presenting = [
            self._add(menu, self.tr("Blank the Screen"), commands.blank, "B", "."),
            self._add(menu, self.tr("Swap Screens"), commands.swap_screens, "Ctrl+F5"),
        ]
        menu.addSeparator()
        self._add(menu, self.tr("Add This View to a Lesson"), lambda: commands.dock().add_view(), "Ctrl+Shift+L")
        self._add(menu, self.tr("Export a Handout…"), commands.export_handout)
        self._add(menu, self.tr("Make a Worksheet…"), self._make_worksheet)
        self._add(menu, self.tr("Mark a Class…"), self._mark_class)

    def allow_clicker(self, clicks: bool, restoring: bool) -> None:
        """At other times Page Up and Page Down belong to the tables."""
        for action in self._clicks:
            action.setEnabled(clicks)
        self._restore.setEnabled(restoring)

    def allow_presenting(self, presenting: bool) -> None:
        for action in self._presenting:
            action.setEnabled(presenting)

    def _make_worksheet(self) -> None:
        from losslab.gui.teaching.worksheet.dialog import WorksheetDialog

        (self._window.findChild(WorksheetDialog) or WorksheetDialog(self._window)).show()

    def _mark_class(self) -> None:
        from losslab.gui.teaching.marking.dialog import MarkingDialog

        (self._window.findChild(MarkingDialog) or MarkingDialog(self._window, self._session.worker)).show()

    def _add_help_menu(self, menu: QMenu) -> None:
        self._add(menu, self.tr("Conventions"), partial(self._help, "conventions"), "F1")
        self._add(menu, self.tr("Glossary"), partial(self._help, "glossary"))
        self._add(menu, self.tr("Keyboard Shortcuts"), partial(self._help, "shortcuts"), "Ctrl+/")
        self._add(menu, self.tr("Credits and Licences"), partial(self._help, "credits"))

    def _help(self, topic: str) -> None:
        from losslab.gui.teaching.help.window import HelpWindow

        (self._window.findChild(HelpWindow) or HelpWindow(self._window)).show_topic(topic)
