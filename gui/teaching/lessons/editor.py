"""Writing a lesson in the window. The selected step is on show, and whatever is done there is kept in that step."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QListWidget, QMenu, QSizePolicy, QWidget

from losslab.core.base.jsonfile import Document
from losslab.core.base.messages import Refusal, concerning
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons import pictures
from losslab.core.teaching.lessons.changes import Changes
from losslab.core.teaching.lessons.draft import Draft, amended, on_topic, reworded, with_value
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.core.teaching.lessons.outcome import Phase, task_keys
from losslab.core.teaching.lessons.panels import TEXT
from losslab.core.teaching.lessons.recording import scene_entries
from losslab.core.teaching.lessons.topics import EXAMPLES
from losslab.gui.kit.controls import MenuButton, add_action, button, column, row
from losslab.gui.kit.entry import commit_typing
from losslab.gui.pages.catalogue import home_of
from losslab.gui.panels.page import Page
from losslab.gui.state import dialogs
from losslab.gui.state.language import LANGUAGES, spoken_language
from losslab.gui.state.session import Session
from losslab.gui.state.store import Notice
from losslab.gui.teaching.lessons.fields import Line, OpenStep
from losslab.gui.teaching.lessons.form import StepForm
from losslab.gui.teaching.lessons.history import DraftHistory, Place
from losslab.gui.teaching.lessons.keeping import Keeper, lessons_folder
from losslab.gui.teaching.lessons.preview import Preview
from losslab.gui.teaching.lessons.proof import Proof
from losslab.gui.teaching.lessons.sources import Sources, numbered
from losslab.gui.teaching.lessons.tutor import Tutor


class Editor(QWidget):
    history_changed = Signal()
    jumped = Signal()  # by undo or redo, or to another step

    def __init__(
        self,
        tutor: Tutor,
        session: Session,
        page_for: Callable[[str], Page],
        page_key: Callable[[], str],
        leave: Callable[[], None],
    ) -> None:
        """`page_key` names the page on show."""
        super().__init__()
        self._tutor, self._session, self._store = tutor, session, session.store
        self._page_for, self._page_key = page_for, page_key
        self.place, self.history = Place(Draft(), -1), DraftHistory()
        self.tried: Lesson | None = None
        self._alone: Lesson | None = None  # the selected step, as a lesson
        self.keeper, self.preview = Keeper(self, session), Preview(self, session, tutor)
        self.proof = Proof()  # the dock places it
        self.step = OpenStep(self, self.preview)
        self.step.language = spoken_language()
        self.contents = button("‹ " + self.tr("All lessons"), leave, "quiet", self.tr("Back to your own scene"))
        self.language = MenuButton("", self._fill_languages, "quiet", self.tr("The language being written"))
        self.title = Line(self.step, (), self.tr("The lesson's title"))
        self.list = QListWidget()
        self.list.setAccessibleName(self.tr("The lesson's steps"))
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.add = button(self.tr("+ Step"), self.add_view, "primary", self.tr("Add this view as a step"))
        self.others = MenuButton(self.tr("Add"), self._fill_additions, "small")
        self.sources = Sources(self.others, session.opener.reading, self._copy)
        self.up, self.down = (button(arrow, partial(self._move, by), "small") for arrow, by in (("↑", -1), ("↓", 1)))
        self.up.setAccessibleName(self.tr("Move the step up"))
        self.down.setAccessibleName(self.tr("Move the step down"))
        self.delete = button(self.tr("Delete"), self._delete, "small")
        self.form = StepForm(self.step, page_for)
        self.form.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.play = button(self.tr("Try it"), self._try)
        self.export = button(self.tr("Save for students…"), self._export)
        tools = row(self.add, self.others, None, self.up, self.down, self.delete, spacing=4)
        top = row(self.contents, None, self.language)
        layout = column(top, self.title, self.list, tools, self.form, row(self.play, self.export), spacing=6)
        layout.setStretchFactor(self.list, 1)
        layout.setStretchFactor(self.form, 3)
        self.setLayout(layout)
        self._listen()
        self._show()

    def _listen(self) -> None:
        self.title.textEdited.connect(self._retitle)
        self.list.currentRowChanged.connect(self.select)
        self.list.model().rowsMoved.connect(self._follow_drop)
        self.step.changed.connect(self._amend)
        self.step.phase_wanted.connect(lambda phase: self.select(self.place.step, phase))
        self.form.topic_wanted.connect(lambda name: self._move_to_topic(self.step.at("page"), name))
        self.form.picture_wanted.connect(self._choose_picture)
        self.form.scene_wanted.connect(self._session.opener.choose_file)
        self.form.last_scene_wanted.connect(self._take_last_scene)
        self.preview.restarted.connect(lambda entries: self._keep_edit(partial(amended, entries=entries)))
        self.preview.recorded.connect(self._record)
        self.preview.worked_out.connect(self._show_form)
        self._session.page_shown.connect(self._follow_page)
        self._session.take_opened = self._take_opened

    @property
    def draft(self) -> Draft:
        return self.place.draft

    @property
    def in_use(self) -> bool:
        """It still is while one panel fills the window."""
        return self.isVisible() or self.preview.visiting

    # Beginning and ending

    def open(self, draft: Draft, file: Path | None, index: int = 0) -> bool:
        self.preview.keep()
        if not self.keeper.may_let_go():
            return False
        self.keeper.begin(draft, file)
        self.history, self.step.language = DraftHistory(), draft.language(spoken_language())
        self._go(Place(draft, index))
        return True

    def take_over(self, other: "Editor") -> None:
        """Go on with the work of an editor whose window is closing."""
        self.keeper.take_over(other.keeper)
        self.history, self.tried, self.step.language = other.history, other.tried, other.step.language
        self._go(other.place)

    def keep(self) -> None:
        self.preview.keep()
        self.keeper.keep()

    def show_step(self) -> None:
        """Put the selected step on show, if the editor is."""
        if self._alone and self.in_use:
            self.preview.show(self._alone, self.place.phase)
        else:
            self.preview.close()

    def hideEvent(self, event: QHideEvent) -> None:
        self.keep()
        self.history_changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self.history_changed.emit()
        QTimer.singleShot(0, self, self.show_step)

    def _try(self) -> None:
        self.preview.keep()
        self.tried = self.draft.lesson(lessons_folder())
        self._tutor.go(self.tried, self.place.step)

    def _export(self) -> None:
        self.preview.keep()
        self.keeper.export()

    # Every change goes through here

    def _change(self, label: str, change: Callable[[Place], Place], typing: Hashable = None) -> None:
        self.preview.keep()
        before = self.place
        try:
            after = change(before)
            if len(after.draft.steps) > len(before.draft.steps):
                after.draft.lesson(lessons_folder())
            if after.draft != before.draft:
                self._go(after)
                self.history.record(label, before, after, typing)
                self.history_changed.emit()
        except Refusal as refusal:
            self._store.warn(refusal)
            self._show()

    def undo(self) -> None:
        self._session.runner.stop()
        self.preview.keep()
        self.jumped.emit()
        self._go(self.history.undo())

    def redo(self) -> None:
        self.preview.keep()
        if self.history.redo_label:
            self.jumped.emit()
            self._go(self.history.redo())

    def _go(self, place: Place) -> None:
        """A step that a file could not hold is refused here, before anything has changed."""
        draft, index = place.draft, min(place.step, len(place.draft.steps) - 1)
        self._alone = draft.only(index).lesson(lessons_folder()) if draft.steps else None
        self.place = place._replace(step=index)
        self.step.entry, self.step.phase = draft.steps[index] if draft.steps else {}, place.phase
        self.keeper.follow(draft)
        self.show_step()
        self._show()

    def _show(self) -> None:
        (draft, index, _), language = self.place, self.step.language
        self.language.show_choice(self.tr("Writing in {language}").format(language=LANGUAGES[language]))
        self.title.show_text(draft.title)
        self.list.blockSignals(True)
        while self.list.count() > len(draft.steps):
            self.list.takeItem(0)
        self.list.addItems([""] * (len(draft.steps) - self.list.count()))
        for at, name in enumerate(numbered([step.get("title") for step in draft.steps], language)):
            self.list.item(at).setText(name)
        self.list.setCurrentRow(index)
        self.list.blockSignals(False)
        for control in (self.delete, self.form, self.play, self.export):
            control.setEnabled(index >= 0)
        self.up.setEnabled(index > 0)
        self.down.setEnabled(0 <= index < len(draft.steps) - 1)
        self._show_form()
        self.history_changed.emit()

    def _show_form(self) -> None:
        step = self._alone.steps[0] if self._alone else None
        self.form.refresh(step)
        if step and step.text_alone and self.preview.ready:
            self.proof.show_words(step, self._store.scene, self.step.language)

    # The lesson and its list of steps

    def select(self, index: int, phase: Phase = Phase.START) -> None:
        commit_typing()
        self._session.runner.stop()
        self.preview.keep()
        self.jumped.emit()
        self._go(Place(self.draft, max(index, 0), phase))

    def _fill_languages(self, menu: QMenu) -> None:
        def choose(code: str) -> None:
            self.step.language = code
            self._show()

        for code, name in LANGUAGES.items():
            add_action(menu, name, partial(choose, code), code == self.step.language)

    def _retitle(self, words: str) -> None:
        title = reworded(self.draft.title, self.step.language, words)
        label = self.tr("the lesson's title")
        self._change(label, lambda place: place._replace(draft=replace(place.draft, title=title)), self.title)

    def _fill_additions(self, menu: QMenu) -> None:
        add_action(menu, self.tr("A step of words alone"), partial(self.add_view, words_alone=True))
        add_action(menu, self.tr("A copy of this step"), self._duplicate, enabled=bool(self.draft.steps))
        menu.addSeparator()
        self.sources.offer(menu)

    def add_view(self, words_alone: bool = False) -> None:
        """Add a step with the scene and the panels on show."""
        self.preview.keep()
        page, scene = self._page_for(self._page_key()), self._store.scene
        step = on_topic({"title": "", "text": ""}, self._page_key(), page.topic.key) | scene_entries(scene)
        if self.preview.ready:
            kept = ("without",) if self.place.phase else ("without", "scene", "set")
            step |= {key: self.step.at(key) for key in kept}
        shown = [TEXT] if words_alone else [page.scope.alone] if page.scope.alone else list(page.scope.only)
        self._copy(Draft(steps=(amended(step, {"show": shown or None}),)))
        self.form.title.setFocus()

    def _duplicate(self) -> None:
        self.preview.keep()
        self._copy(self.draft.only(self.place.step))

    def _copy(self, source: Draft) -> None:
        def insert(place: Place) -> Place:
            return Place(place.draft.with_copies(place.step + 1, source), place.step + len(source.steps))

        self._change(self.tr("adding a step"), insert)

    def _move(self, by: int) -> None:
        self._change(self.tr("moving a step"), lambda at: Place(at.draft.moved(at.step, at.step + by), at.step + by))

    def _follow_drop(self, _: QModelIndex, start: int, __: int, ___: QModelIndex, before: int) -> None:
        QTimer.singleShot(0, self, partial(self._move, before - (before > start) - start))

    def _delete(self) -> None:
        self.preview.keep()
        place, file, step = self.place, self.keeper.file, self.step.entry

        def insert(now: Place) -> Place:
            return place._replace(draft=now.draft.inserted(place.step, step))

        def bring_back() -> None:
            label = self.tr("bringing a step back")
            if file == self.keeper.file:
                self._change(label, insert)
            elif self.open(Draft(), file):
                self._change(label, lambda _: place)

        self._change(self.tr("deleting a step"), lambda at: Place(at.draft.without(at.step), at.step))
        self._store.noticed.emit(Notice(self.tr("The step was deleted."), ((self.tr("Undo"), bring_back),)))

    # The selected step

    def _amend(self, change: Callable[[Document], Document], field: Hashable = None, label: str = "") -> None:
        def amend(place: Place) -> Place:
            return place._replace(draft=place.draft.with_step(place.step, change(place.draft.steps[place.step])))

        self._change(label or self.tr("the change to the step"), amend, field and (self.place.step, field))

    def _keep_edit(self, change: Callable[[Document], Document]) -> None:
        """What the store would undo in one go, such as a run of nudges, is one change here too."""
        past = self._store.history.past
        self._amend(change, past[-1].revision if past else self._store.document, self._store.undo_label or "")

    def _record(self, changes: Changes) -> None:
        assert self._alone
        keys = ("play",) if self.place.phase is Phase.PLAYED else task_keys(self._alone.steps[0])
        if changes and keys == ("play",):
            changes = amended(changes, {"seconds": self.step.at("play", "seconds")})
        self._keep_edit(partial(with_value, keys=keys, value=changes or None))

    def _follow_page(self) -> None:
        if self.preview.ready and not self.preview.busy:
            self._move_to_topic(self._page_key(), self._page_for(self._page_key()).topic.key)

    def _move_to_topic(self, key: str, name: str) -> None:
        """A step keeps numbers of its own, if the topic can show them. Otherwise it takes the topic's example."""
        topic = self._page_for(key).topics[name]

        def move(step: Document) -> Document:
            untouched = isinstance(step["scene"], str) and step["scene"] in EXAMPLES and not step.get("set")
            if (untouched or topic.objection(self._store.scene)) and f"{key}/{topic.key}" in EXAMPLES:
                step = amended(step, {"scene": f"{key}/{topic.key}", "set": None})
            return on_topic(step, key, topic.key)

        self._amend(move)

    def _take_opened(self, scene: Scene) -> bool:
        """A scene that is opened while a step is being edited becomes that step's."""
        if not (self._alone and self.in_use):
            return False
        key = self.step.at("page")
        key = key if self._page_for(key).topic_for(scene) else home_of(scene)
        page = self._page_for(key)
        topic, stays = page.topic_for(scene) or page.topic, key == self.step.at("page")

        def restart(step: Document) -> Document:
            moved = step if stays and topic is page.topic else on_topic(step, key, topic.key)
            return amended(moved, scene_entries(scene))

        self._amend(restart, label=self.tr("opening a scene"))
        return True

    def _take_last_scene(self) -> None:
        last = self.draft.steps[max(self.place.step - 1, 0)]
        self._amend(partial(amended, entries={"scene": last["scene"], "set": last.get("set")}))

    def _choose_picture(self) -> None:
        def add(path: Path, place: Place) -> Place:
            with concerning(path), path.open("rb") as file:
                picture = pictures.checked_picture(path.name, file.read(pictures.MOST_BYTES + 1))
            return place._replace(draft=place.draft.with_picture(place.step, *picture))

        if path := dialogs.ask_to_open(self, self.tr("Open"), self.tr("Pictures") + " (*.png *.jpg *.jpeg)"):
            self._change(self.tr("adding a picture"), partial(add, path))
