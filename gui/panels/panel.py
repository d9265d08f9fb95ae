"""A panel draws the store's scene and sends it edits; it never talks to another panel."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeVar

from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QHideEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from losslab.core.base.files import Row, table_text
from losslab.core.base.messages import Refusal
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene
from losslab.gui.kit.canvas import Canvas, Headline, Note
from losslab.gui.kit.controls import add_action, caption, column, more_button, row, switch
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.slider import Setting
from losslab.gui.kit.theme import theme_of
from losslab.gui.panels import export
from losslab.gui.panels.figure import Look, Posable, figure_of
from losslab.gui.panels.figure_dialog import FigureDialog
from losslab.gui.panels.summaries import summary
from losslab.gui.state import dialogs
from losslab.gui.state.latest import Latest
from losslab.gui.state.store import Link, Notice, Store

Part = TypeVar("Part", bound=QWidget)


class Hint(Note):
    """A panel's line of advice. A lesson can leave it out, whatever the panel wants."""

    _wanted, _left_out = True, False

    def setVisible(self, visible: bool) -> None:
        self._wanted = visible
        super().setVisible(visible and not self._left_out)

    def leave_out(self, left_out: bool) -> None:
        if left_out != self._left_out:
            self._left_out = left_out
            super().setVisible(self._wanted and not left_out)


class Playable(NamedTuple):
    """A run or a morph that a clicker can play."""

    start: Callable[[], object]
    finish: Callable[[], object]  # goes to its end, or stops one that has none
    playing: bool


class Panel(Posable):
    """A card with a title, a line that says what to look at or do, and a menu for copying it."""

    key: ClassVar[str]  # its name on the command line, in lessons and in file names
    hint: Hint

    def __init__(self, store: Store, title: str, hint: str = "", framed: bool = True) -> None:
        super().__init__()
        self.store = store
        self._drawings: list[QWidget] = []
        self._view_switches: dict[tuple[str, str], QPushButton] = {}
        self.title = caption(title, "title")
        self.headline = Headline()  # takes the title's place while the panel leads a topic
        self.headline.hide()
        self.leading = False
        self.folded: Sequence[str] = ()  # its parts that wait under the topic's More, or that a lesson leaves out
        self.hint = Hint(hint)
        self.more = more_button(self.fill_menu)
        self.more.setToolTip(self.tr("Copy or save this panel"))
        self.more.setProperty(export.SCREEN_ONLY, True)
        self.tools = row(spacing=4)
        self.heading = row(self.title, None, self.tools, self.more, spacing=4)
        self.heading.insertWidget(1, self.headline, 1000)
        self.body = column(self.heading, self.hint, spacing=2)
        self.setLayout(self.body)
        self.setAccessibleName(title)
        self._framed = self._padded = False
        self._followed: tuple[object, Scene | None] = (None, None)
        self.stand(framed)

    def stand(self, framed: bool, chosen: bool = False) -> None:
        """Stand as a card of its own or as a section of one. It is `chosen` if it was asked for by name."""
        for table in self.tables:
            table.fill(framed and chosen)
        if framed != self._framed:
            self._framed = framed
            self.setObjectName("card" * framed)
            self.body.setContentsMargins(*(13, 9, 11, 9) if framed else (0, 0, 0, 0))
            self.style().polish(self)
            if self._padded:
                self.body.takeAt(self.body.count() - 1)
            self._padded = framed and chosen  # a section that becomes a card stays at the top of it
            if self._padded:
                self.body.addStretch()

    def lead(self, leading: bool) -> None:
        if leading != self.leading:
            self.leading = leading
            self.title.setHidden(leading)
            self.headline.setVisible(leading)
            self.hint.enlarge(leading)

    def put_away(self, parts: Sequence[str]) -> None:
        self.folded = parts
        self.hint.leave_out("hints" in parts)
        if self.leading:
            self.title.setVisible("headline" in parts)
            self.headline.setHidden("headline" in parts)

    @property
    def called(self) -> str:
        return self.title.text() or self.accessibleName()

    @property
    def is_plot(self) -> bool:
        """Whether it is a picture that fills the room it is given, as tables and controls do not."""
        return any(self.body.stretch(index) for index in range(self.body.count())) or bool(self.findChild(Plot))

    @property
    def tables(self) -> list[Grid]:
        """Its tables, without any single row of settings."""
        return [each for each in self.findChildren(Grid) if each.least_rows > 1]

    def playable(self) -> Playable | None:
        return None

    @property
    def scene(self) -> Scene:
        return self.store.now.scene

    def refresh(self) -> None:
        """Bring the panel up to date with the scene."""
        raise NotImplementedError

    def numbers(self) -> list[Row]:
        """Return what the panel shows, as the rows of a table."""
        raise NotImplementedError

    def _told_numbers(self) -> list[Row]:
        return self.store.mask.rows(self.numbers())

    def wired(self, part: Part) -> Part:
        """Connect a plot, table or slider to the store's hovering, selecting and dragging."""
        if isinstance(part, Plot | Canvas):
            part.pointed.connect(self.store.hover)
            part.picked.connect(self._pick)
            self._drawings.append(part.viewport() if isinstance(part, Plot) else part)
        if isinstance(part, Plot | Canvas | Setting):
            part.dragging.connect(self.store.set_dragging)
        if isinstance(part, Grid):
            self.store.jumped.connect(part.close_editor)
        return part

    def _pick(self, link: Link) -> None:
        self.store.select(lambda scene: edits.select_example(scene, link.example))

    def setter(self, label: str, change: Callable[..., Scene], name: str) -> Callable[[object], None]:
        """Return a function that edits one named setting, as `change(scene, name=value)`."""
        return lambda value: self.store.edit(label, lambda scene: change(scene, **{name: value}), merge=name)

    def view_switch(self, name: str, text: str, tip: str, section: str = "shared") -> QPushButton:
        """Add a switch to the title line for one of the view's flags."""

        def flip(on: bool) -> None:
            self.store.edit(self.tr("the view"), lambda scene: edits.set_view(scene, section, **{name: on}))

        made = self._view_switches[section, name] = switch(text, flip, tip=tip)
        made.setProperty(export.SCREEN_ONLY, True)
        self.tools.addWidget(made)
        return made

    def subject(self) -> object:
        """Return all that the panel's picture depends on. While that stays equal, it is neither refreshed nor painted.

        By default nothing is assumed. Give an array as its `id`.
        """
        return object()

    def numbers_and_names(self) -> object:
        """Return a subject for a panel that shows the scene's numbers, and none of its settings."""
        scene, store = self.scene, self.store
        selection = (scene.view.examples, scene.view.weight)
        return scene.result, scene.classes, scene.objective, selection, store.document, store.dragging, store.running

    def follow(self) -> None:
        subject = (self.subject(), theme_of(self), self.store.withholding, self.leading, self.folded)
        if subject == self._followed[0]:
            return
        self._followed = subject, self.scene  # keeping the scene keeps the ids of its arrays from being reused
        for (section, name), made in self._view_switches.items():
            made.setChecked(getattr(getattr(self.scene.views, section), name))
        self.refresh()

    def relight(self) -> None:
        for drawing in self._drawings:
            drawing.update()

    def fill_menu(self, menu: QMenu) -> None:
        clipboard = QGuiApplication.clipboard()
        add_action(menu, self.tr("Fill the screen, or go back"), partial(self.store.spotlit.emit, self.key))
        add_action(menu, self.tr("Describe it in words"), self._tell_in_words)
        menu.addSeparator()
        add_action(menu, self.tr("Copy picture"), self._copy_picture)
        add_action(menu, self.tr("Copy numbers"), lambda: clipboard.setText(table_text(self._told_numbers(), "\t")))
        menu.addSeparator()
        for suffix in export.PICTURES:
            text = self.tr("Save picture as {format}…").format(format=suffix[1:].upper())
            add_action(menu, text, partial(self.save_as, suffix))
        add_action(menu, self.tr("Save with a title and size…"), lambda: FigureDialog(self, self.key).open())
        add_action(menu, self.tr("Record a film…"), partial(self.store.film_wanted.emit, self.key))
        add_action(menu, self.tr("Save numbers as CSV…"), partial(self.save_as, ".csv"))

    def _copy_picture(self) -> None:
        with figure_of(self, Look()) as shot:
            QGuiApplication.clipboard().setImage(export.image_of(shot))

    def _tell_in_words(self) -> None:
        self.store.noticed.emit(Notice(summary(self), stays=True))

    def save_as(self, suffix: str) -> None:
        if path := dialogs.ask_to_save(self, self.tr("Save"), self.key + suffix, suffix[1:].upper()):
            try:
                self.store.exported.emit(self.captured(path))
            except Refusal as refusal:
                self.store.warn(refusal)

    def captured(self, path: Path) -> export.Writing:
        if path.suffix.lower() == ".csv":
            return export.table(self._told_numbers(), path)
        with figure_of(self, Look()) as shot:
            return export.picture(shot, path)

    def hideEvent(self, event: QHideEvent) -> None:
        """Slow work for a panel that is out of sight would only hold up those on show."""
        for each in vars(self).values():
            if isinstance(each, Latest) and each.busy and not event.spontaneous():
                each.rest()
                self._followed = None, None

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.store.dragging:  # the menu would swallow the release that ends the drag
            self.more.menu().popup(event.globalPos())


class Controls(Panel):
    """A section of the side card that is there to be set, and so has no menu for copying it."""

    def __init__(self, store: Store, title: str = "") -> None:
        super().__init__(store, title, framed=False)
        self.more.hide()
