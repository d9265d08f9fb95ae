"""The main window: a header over the page, with the lessons beside it."""

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from PySide6.QtCore import QChildEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from losslab.core.analysis.workbench.examples import first_example
from losslab.core.io import presets
from losslab.core.scene.scene import NO_EXAMPLES, Scene
from losslab.gui.kit.controls import button
from losslab.gui.kit.entry import commit_typing
from losslab.gui.kit.style import dress, wear
from losslab.gui.kit.words import worded
from losslab.gui.pages.catalogue import PAGES, home_of
from losslab.gui.panels.page import Page, Scope
from losslab.gui.panels.topic import Topic
from losslab.gui.shell.body import Body
from losslab.gui.shell.clicker import Clicker
from losslab.gui.shell.header import Header
from losslab.gui.shell.host import Host
from losslab.gui.shell.menus import Commands, Menus
from losslab.gui.shell.notices import NoticeBar
from losslab.gui.shell.pointer import Blank, Pointer
from losslab.gui.shell.screens import Screens
from losslab.gui.shell.stage import Stage
from losslab.gui.shell.topic_bar import TopicBar
from losslab.gui.state.filing import Filing
from losslab.gui.state.progress_tasks import ProgressBar
from losslab.gui.state.session import Session
from losslab.gui.state.store import Notice
from losslab.gui.state.topic_scenes import FIRST_TOPIC

if TYPE_CHECKING:
    from losslab.gui.shell.handout_export import HandoutExport
    from losslab.gui.teaching.lessons.dock import Dock
    from losslab.gui.teaching.lessons.editor import Editor
    from losslab.gui.teaching.lessons.tutor import Visit

USUAL_SIZE = (1440, 900)
LEAST_SIZE = (900, 470)  # fits a 1080p screen at 200%, with a task bar


class Window(Host):
    opened: ClassVar[list["Window"]] = []  # keeps each window alive until it is closed
    _unseen = False

    def __init__(self, scene: Scene | None = None, size: tuple[int, int] | None = None) -> None:
        super().__init__()
        if scene:
            self.session = Session(scene, self)
        else:
            self.session = Session(presets.translated(first_example(), worded), self, FIRST_TOPIC)
        self.store = self.session.store
        self.filing, self.stage = Filing(self, self.session), Stage(self, self.store, lambda: self.page)
        room = self.screen().availableSize()
        self.resize(*size or (min(USUAL_SIZE[0], room.width()), min(USUAL_SIZE[1], room.height() - 30)))
        dress(self, self.stage.theme(), ())

        self.pages: dict[str, Page] = {}
        self.page_key = "images" if self.store.scene.data else home_of(self.store.scene)
        self._dock: Dock | None = None
        self._switching = False
        self._own_page: tuple[str, Topic | None] = self.page_key, None  # where a lesson was begun from
        self.handout: HandoutExport | None = None
        self.clicker, self.screens = Clicker(self), Screens(self)
        self.pointer, self.blank = Pointer(self), Blank(self)
        self.header = Header(self.stage, self._menus())
        self.header.page_chosen.connect(self.show_page)
        self.header.lessons_switched.connect(self.show_lessons)
        self.topic_bar = TopicBar(self.session, lambda: self.page)
        self.topic_bar.topic_chosen.connect(self.show_topic)
        self.topic_bar.preset_chosen.connect(self._open_preset)
        self.tabs, self.menus, self.presets = self.header.tabs, self.header.menus, self.topic_bar.presets
        self.setMenuWidget(self.header)
        self.way_back = button(self.tr("Back to the page (Esc)"), self.stage.step_back, "quiet")
        self._body = Body(self.topic_bar, self.way_back)
        self.page_area = self._body.page_area
        self.setCentralWidget(self._body)
        for part in (self.header, self.topic_bar):
            wear(part, self.theme)
        self.notices = NoticeBar(self, self._body.pages)
        opener = self.session.opener
        self.progress_bars = [
            ProgressBar(self, progress_task, level)
            for level, progress_task in enumerate((opener.reading, opener.fetching))
        ]
        self.session.scenes.changed.connect(self._narrow_page)
        self._show_opened(self.page_key)

        self.setMinimumSize(*LEAST_SIZE)
        self.setAcceptDrops(True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.session.page_wanted.connect(self._show_step_page)
        opener.lesson_chosen.connect(self._open_lesson)
        self.filing.opening.connect(self.leave_lesson)
        self.filing.opening.connect(self.session.scenes.make_way)
        self.filing.shown.connect(self._show_fitting_page)
        self.stage.changed.connect(self._set_stage)
        self.stage.changed.connect(self.pointer.clear)
        self.store.jumped.connect(self._hide_notice)
        self.store.noticed.connect(self.notices.tell)
        self.store.changed.connect(self._show_name)
        self._named: object = None
        self._show_name()
        Window.opened.append(self)

    @classmethod
    def unseen(cls, size: tuple[int, int], theme: str) -> "Window":
        """Return a window for drawing a lesson's steps into files. It leaves no trace in the user's settings."""
        window = cls(None, size)
        cls.opened.remove(window)
        window._unseen, window.stage.theme_name, window.stage.text_size = True, theme, 100
        window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        window.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        window.dock.tutor.remembers = False
        window.dock.wanted.disconnect()
        window.header.lessons.setChecked(True)
        window.show()
        return window

    def _menus(self) -> Menus:
        commands = Commands(
            new_window=lambda: Window().show(),
            renew_windows=self._renew_all,
            show_page=self.show_page,
            turn_topic=self.turn_topic,
            page=lambda: self.page,
            page_key=lambda: self.page_key,
            switch_lessons=lambda: self.header.lessons.click(),
            click=self.click,
            pointer=self.pointer,
            blank=self.blank.switch,
            swap_screens=self.screens.swap,
            export_handout=self._export_handout,
            dock=lambda: self.dock,
            editor=lambda: self.editor,
        )
        return Menus(self, self.session, self.filing, self.stage, commands)

    # Pages

    @property
    def page(self) -> Page:
        return self.pages[self.page_key]

    def page_for(self, key: str) -> Page:
        if key not in self.pages:
            self.pages[key] = PAGES[key].build(self.session)
            self._body.add_page(self.pages[key])
        return self.pages[key]

    def show_page(self, key: str, topic: Topic | None = None) -> None:
        commit_typing(self)
        if self.visit and self.store.scene.surface and not (topic or self.page_for(key).topic).shows_surfaces:
            self.store.noticed.emit(Notice(worded(NO_EXAMPLES)))  # a lesson's scene goes to every topic
            self._show_step_page(home_of(self.store.scene))
            return
        self.stage.spotlight("")
        self.pointer.clear()
        page, old = self.page_for(key), self.pages.get(self.page_key)
        topic, self.page_key = topic or page.topic, key
        self._switching = True  # neither topic should be drawn with the other's scene
        page.narrow(page.scope._replace(waiting=True), topic)
        if old and old is not page:
            old.hide()
        if self.visit:
            self.session.scenes.stop_loading()
        else:
            self.session.scenes.show(topic.request(key))
        self._switching = False
        self._body.restyle(page)
        self._narrow_page()
        self._body.show_page(page)
        page.setFocus()
        self.header.show_page(key)
        self.session.page_shown.emit()

    def show_topic(self, key: str) -> None:
        self.show_page(self.page_key, self.page.topics[key])

    def neighbouring_topic(self, direction: int) -> tuple[str, Topic]:
        """Return the next or the previous topic with its page's key, running on from page to page."""
        topics = list(self.page.topics.values())
        if 0 <= (place := topics.index(self.page.topic) + direction) < len(topics):
            return self.page_key, topics[place]
        key = list(PAGES)[(list(PAGES).index(self.page_key) + direction) % len(PAGES)]
        return key, list(self.page_for(key).topics.values())[0 if direction > 0 else -1]

    def turn_topic(self, direction: int) -> None:
        self.show_page(*self.neighbouring_topic(direction))

    def _narrow_page(self) -> None:
        if self._switching:
            return
        scope, scenes = self._dock.tutor.scope(self.page_key) if self._dock else Scope(), self.session.scenes
        self.topic_bar.in_lesson = bool(self.visit)
        visit = self.visit if self.visit and self.visit.step.page == self.page_key else None
        named = visit and not visit.whole_page and (visit.step.topic or visit.step.text_alone or visit.has_exhibit)
        self.topic_bar.setHidden(bool(self.stage.alone or (not self.editor and (scope.only or named))))
        self._body.place_step(visit, bool(self.stage.alone))
        self.topic_bar.refresh()
        self.page.narrow(scope._replace(alone=self.stage.alone, waiting=scenes.loading))
        data = scenes.shared.data if scenes.shared and scenes.sharing else None
        self.header.name_data_page(bool(data and not data.dataset.has_pictures))

    def _show_fitting_page(self) -> None:
        """A data set is there to be trained on, and a handful of examples to be worked through."""
        self._show_opened("images" if self.store.scene.data and self.page_key == "workbench" else self.page_key)

    def _show_opened(self, key: str) -> None:
        """Show the scene in the store on this page if any of its topics can, and else on its home page."""
        if topic := self.page_for(key).topic_for(self.store.scene):
            self.show_page(key, topic)
        else:
            home = home_of(self.store.scene)
            self.show_page(home, self.page_for(home).topic_for(self.store.scene))

    def _open_preset(self, name: str) -> None:
        self.session.opener.open_preset(name)
        if name in presets.FOR_THE_CLASSIFIER and self.page_key == "workbench":
            self._show_opened("classifier")

    def click(self, direction: int) -> None:
        """Page Down or Page Up: on through a lesson, or else through the panels and the topics."""
        if not self.blank.step_back():
            self.clicker.click(direction)

    # Lessons

    @property
    def dock(self) -> "Dock":
        if self._dock is None:
            from losslab.gui.teaching.lessons.dock import Dock

            self._dock = Dock(self.session, self.page_for, lambda: self.page_key)
            self._dock.wanted.connect(self.show_lessons)
            self._body.hold(self._dock)
            self._dock.tutor.moved.connect(self._set_stage)
            self._dock.tutor.moved.connect(self.clicker.moved)
            self._dock.tutor.ended.connect(self.clicker.forget_steps)
            self._dock.tutor.began.connect(self._note_own_page)
            self._dock.tutor.ended.connect(self._show_own_page)
            self._dock.editor.history_changed.connect(self.menus.name_history)
            self._dock.editor.jumped.connect(self.notices.hide)
        return self._dock

    @property
    def editor(self) -> "Editor | None":
        """The lesson editor, while it is on show."""
        return self._dock.editor if self._dock and self._dock.editor.in_use else None

    @property
    def visit(self) -> "Visit | None":
        """The step of a lesson that is on show."""
        return self._dock.tutor.visit if self._dock else None

    def show_lessons(self, shown: bool) -> None:
        if not shown:
            self.leave_lesson()
        self.header.show_lessons(shown and bool(self.dock))
        self._set_stage()

    def leave_lesson(self) -> None:
        if self._dock:
            self._dock.tutor.leave()

    def _export_handout(self) -> None:
        from losslab.gui.shell.handout_export import HandoutExport

        self.handout = self.handout or HandoutExport(self, Window.unseen, len(self.progress_bars))
        self.handout.ask()

    def _open_lesson(self, path: Path) -> None:
        self.dock.open_file(path)

    def _show_step_page(self, key: str) -> None:
        """A step that names no topic, or one that cannot show its scene, gets the first that can."""
        page, scene = self.page_for(key), self.store.scene
        topic = page.topics.get(self.visit.step.topic if self.visit else "")
        self.show_page(key, topic if topic and not topic.objection(scene) else page.first_topic_for(scene))

    def _note_own_page(self) -> None:
        self._own_page = self.page_key, self.page.topic

    def _show_own_page(self) -> None:
        self.show_page(*self._own_page)

    # The window itself

    def _set_stage(self) -> None:
        stage = self.stage
        if (theme := stage.theme()) is not self.theme:
            floating = (
                each for each in self.children() if isinstance(each, QWidget) and each is not self.centralWidget()
            )
            dress(self, theme, (*floating, self.topic_bar))
            self._body.restyle(self.page)
        if self.header.lessons.isChecked() or self.visit:  # restyling is slow, so what is hidden waits
            wear(self._body.dock_slot, theme)
            wear(self._body.exhibit_slot, theme)
        if stage.alone:
            wear(self.way_back, theme)
        self._body.dock_slot.setVisible(self.header.lessons.isChecked() and not stage.alone)
        self.header.setHidden(bool(self._unseen or stage.alone or (stage.presenting and self.visit)))
        self.header.present.setChecked(stage.presenting)
        self.header.fit()
        self.way_back.setVisible(bool(stage.alone))
        taking = bool(self.visit and not self.editor)
        self.menus.allow_clicker(bool(taking or (not self.editor and (stage.presenting or stage.alone))), taking)
        self.menus.allow_presenting(stage.presenting)
        self.pointer.setGeometry(self.rect().adjusted(0, 0 if self.header.isHidden() else self.header.height(), 0, 0))
        self.blank.setGeometry(self.rect())
        self.blank.setVisible(self.blank.isVisible() and stage.presenting)
        self._narrow_page()
        self.notices.place()

    def _hide_notice(self) -> None:
        """A notice is about the scene on show. The editor swaps scenes by itself, and says when one is out of date."""
        if not (self.editor and self.editor.preview.busy):
            self.notices.hide()

    def _show_name(self) -> None:
        named = (self.store.document.path, self.store.scene.title, self.store.unsaved)
        if named != self._named:
            self._named = named
            self.topic_bar.name = self.filing.name
            self.topic_bar.refresh()
            self.setWindowTitle(self.filing.name.replace("[*]", "[*][*]") + "[*] – LossLab")
            self.setWindowModified(self.store.unsaved)

    def _renew_all(self) -> None:
        for window in sorted(Window.opened, key=lambda each: each is self):
            window.renew()

    def renew(self) -> "Window":
        """Give way to a new window with the same work in it. That is how the language changes."""
        commit_typing(self)
        if self.editor:
            self.leave_lesson()
        visit, page, lessons = self.visit, self.page_key, self.header.lessons.isChecked()
        worked_on = self.store.history if visit and (visit.revealed or not self.store.is_fresh) else None
        self.leave_lesson()
        twin = Window(None, (self.width(), self.height()))
        self.session.scenes.hand_over(twin.session.scenes)
        twin.restoreGeometry(self.saveGeometry())
        key = self.page_key if visit else page
        twin.show_page(key, twin.page_for(key).topics[self.pages[key].topic.key])
        twin.show()
        twin.show_lessons(lessons)
        if self._dock:
            twin.dock.take_over(self._dock)
        twin.stage.present(self.stage.presenting)
        if visit and worked_on:
            twin.dock.tutor.take_up(visit, worked_on)
        elif visit:
            twin.dock.tutor.go(visit.lesson, visit.index)
        self.close()
        return twin

    def childEvent(self, event: QChildEvent) -> None:
        """Notices, menus and dialogs take the theme as they appear."""
        if event.polished() and isinstance(child := event.child(), QWidget) and child is not self.centralWidget():
            wear(child, self.theme)
        super().childEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.pointer.clear()
        self._set_stage()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        layers = (self.blank, self.pointer, self.stage)
        if not (event.key() == Qt.Key.Key_Escape and any(each.step_back() for each in layers)):
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.session.opener.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.runner.stop()
        self.leave_lesson()
        if not (self._unseen or self.filing.may_close()):
            event.ignore()
            return
        self.screens.close()
        if self.handout:
            self.handout.cancel()
        self.session.close()
        if self in Window.opened:
            Window.opened.remove(self)
