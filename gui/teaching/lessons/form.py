"""The fields of one step in the lesson editor: the common ones in sight, and the rest under More."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QMenu, QWidget

from losslab.core.base import numerals
from losslab.core.base.markup import runs
from losslab.core.base.messages import Message
from losslab.core.io import presets
from losslab.core.teaching.lessons.draft import amended
from losslab.core.teaching.lessons.lesson import Step
from losslab.core.teaching.lessons.lessonfile import PLAY_SECONDS
from losslab.core.teaching.lessons.listings import LISTINGS
from losslab.core.teaching.lessons.measures import mistake_in
from losslab.core.teaching.lessons.outcome import Phase
from losslab.core.teaching.lessons.panels import PARTS, RESULTS, TEXT, panels_of
from losslab.core.teaching.lessons.topics import EXAMPLES
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.controls import MenuButton, add_action, column, row, switch
from losslab.gui.kit.entry import NumberField
from losslab.gui.kit.prose import formula
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.panels.page import Page
from losslab.gui.panels.side import Scroller
from losslab.gui.teaching.lessons.fields import Chooser, Line, OpenStep, Paragraphs
from losslab.gui.teaching.lessons.measure_menu import add_submenu, fill_measures
from losslab.gui.teaching.lessons.task_form import Recorder, TaskForm, fill_secrets

_SECRET, _UNTIL_ANSWERED, _COVERED = ("secret",), ("question", "secret"), ("question", "hide")
_TITLES = {
    "hinge-loss": Message("Code: the hinge loss"),
    "descent": Message("Code: gradient descent"),
    "minibatch-descent": Message("Code: minibatch descent"),
    "margins": Message("The margins"),
    "gradients": Message("The gradients"),
    "svm-column": Message("The column of SVM losses"),
    "softmax-column": Message("The column of softmax losses"),
    "loss-columns": Message("All columns of losses"),
    "log-curve": Message("The curve of −ln p"),
    "areas": Message("The L2 totals"),
    "widths": Message("The L1 totals"),
    "headline": Message("The headline"),
    "controls": Message("The whole card of controls"),
    "hints": Message("The panels' hints"),
    "loss-choice": Message("The choice of loss"),
    "margin": Message("The margin's control"),
    "penalty": Message("The penalty's controls"),
    "scaling": Message("The scaling of W"),
    "temperature": Message("Temperature"),
    "step-size": Message("Step size"),
    "method": Message("The choice of optimizer"),
    RESULTS: Message("The losses and gradients in tables"),
}
# What Insert puts before and after the selected words.
_MARKUP = (
    (Message("Bold"), "**", "**"),
    (Message("A formula"), "$", "$"),
    (Message("A formula on its own line"), "\n$$", "$$\n"),
    (Message("A list item"), "\n- ", ""),
    (Message("A numbered item"), "\n1. ", ""),
    (Message("Code in a sentence"), "`", "`"),
    (Message("A block of code"), "\n```\n", "\n```\n"),
)


def _title(name: str) -> str:
    return worded(_TITLES[name]) if name in _TITLES else name


class StepForm(Scroller):
    topic_wanted = Signal(str)
    picture_wanted = Signal()
    scene_wanted = Signal()  # from a file
    last_scene_wanted = Signal()

    def __init__(self, step: OpenStep, page_for: Callable[[str], Page]) -> None:
        super().__init__()
        self._step, self._page_for = step, page_for
        self.title = Line(step, ("title",), self.tr("The step's title"))
        hint = self.tr("What to try. Write **bold**, a $formula$ in LaTeX, or a live number: {total}")
        self.text = Paragraphs(step, ("text",), self.tr("The step's text"), 4, hint)
        self.insert = MenuButton(self.tr("Insert"), self._fill_insert, "small")
        self.mistake = Note()
        self.shows = Chooser(self.tr("What the step shows"), self._fill_shows)
        self.scene = MenuButton(self.tr("Scene"), self._fill_scenes)
        self.task = TaskForm(step)
        self.more = switch(self.tr("More") + " ▾", self._unfold)
        self.contents = Note()
        self.figure = Chooser(self.tr("A picture or a code listing"), self._fill_figures)
        self.without = Chooser(self.tr("What to leave out"), self._fill_without)
        self.secrets = Chooser(self.tr("What to keep back"), self._fill_secrets)
        self.play = Recorder(step, ("play",), Phase.PLAYED, self.tr("Record what Page Down plays"))
        self.seconds = NumberField(self.tr("Seconds"), partial(step.put, ("play", "seconds")))
        self.seconds.setToolTip(self.tr("Seconds"))
        self.play.line.insertWidget(1, self.seconds)
        self.footnote = Line(step, ("footnote",), self.tr("A footnote"))
        self.notes = Paragraphs(step, ("notes",), self.tr("Speaker's notes, which students do not see"), 3)
        self._folded = QWidget()
        self._folded.setLayout(
            column(self.figure, row(self.without, self.secrets), self.play, self.footnote, self.notes)
        )
        self._folded.hide()
        words = (row(self.title, self.insert), self.text, self.mistake)
        more = row(self.more, self.contents)
        more.setStretch(1, 1)
        layout = column(*words, row(self.shows, self.scene), self.task, more, self._folded, None, spacing=5)
        layout.setContentsMargins(0, 0, 2, 0)
        self.inside.setLayout(layout)

    def _unfold(self, unfolded: bool) -> None:
        self._folded.setVisible(unfolded)
        if not unfolded and self._step.phase is Phase.PLAYED:
            self._step.phase_wanted.emit(Phase.START)
        QTimer.singleShot(0, self, lambda: self.ensureWidgetVisible(self.notes if unfolded else self.title))

    @property
    def _page(self) -> Page:
        return self._page_for(self._step.at("page"))

    def refresh(self, parsed: Step | None) -> None:
        step = self._step
        for field in (self.title, self.text, self.task, self.play, self.footnote, self.notes):
            field.refresh()
        self._show_mistake("\n".join(text.said(step.language) for text in parsed.texts) if parsed else "")
        self.shows.show_choice(self._what_shows(parsed) if parsed else self.tr("Words alone"))
        figure = step.at("picture") or _title(step.at("listing") or "")
        self.figure.show_choice(figure or self.tr("No picture or code listing"))
        kept_back = sum(len(step.at(*keys) or ()) for keys in (_SECRET, _UNTIL_ANSWERED, _COVERED))
        self.without.show_choice(self.tr("Left out: {count}").format(count=len(step.at("without") or ())))
        self.secrets.show_choice(self.tr("Kept back: {count}").format(count=kept_back))
        self.seconds.setVisible(bool(step.at("play")))
        self.seconds.show_number(numerals.brief(step.at("play", "seconds") or PLAY_SECONDS))
        folded = {
            self.tr("picture"): step.at("picture"),
            self.tr("code"): step.at("listing"),
            self.tr("parts left out"): step.at("without") or kept_back,
            self.tr("play"): step.at("play"),
            self.tr("footnote"): step.at("footnote"),
            self.tr("notes"): step.at("notes"),
        }
        used = " · ".join(name for name, value in folded.items() if value)
        self.contents.say(used or self.tr("A picture, code, a run to play, notes…"), strong=bool(used))
        if step.phase is Phase.PLAYED and not self.more.isChecked():
            self.more.click()

    def _what_shows(self, step: Step) -> str:
        if step.text_alone:
            return self.tr("Words alone")
        if step.show:
            return self.tr("Panels shown: {count}").format(count=len(step.show))
        return self._page.topics.get(step.topic, self._page.topic).title

    def _show_mistake(self, words: str) -> None:
        """Such text shows as typed, which is seldom what was meant."""
        broken = [run.text for run in runs(words) if run.kind in ("formula", "display") and not formula(run.text)]
        mistake = (
            Message("This formula cannot be typeset: {text}", text=broken[0][:40]) if broken else mistake_in(words)
        )
        self.mistake.say(worded(mistake) if mistake else "", theme_of(self).colors.alarm)
        self.mistake.setVisible(mistake is not None)

    def _fill_insert(self, menu: QMenu) -> None:
        numbers = partial(fill_measures, self._step.preview.start, lambda name: self._insert(f"{{{name}}}", ""))
        add_submenu(menu, self.tr("A live number"), numbers)
        for title, before, after in _MARKUP:
            add_action(menu, worded(title), partial(self._insert, before, after))

    def _insert(self, before: str, after: str) -> None:
        cursor = self.text.textCursor()
        cursor.insertText((before.lstrip("\n") if cursor.atBlockStart() else before) + cursor.selectedText() + after)
        cursor.setPosition(cursor.position() - len(after))
        self.text.setTextCursor(cursor)
        self.text.setFocus()

    def _panel_titles(self, only_shown: bool = False) -> list[tuple[str, str]]:
        page, known = self._page, panels_of(self._step.at("page"))
        panels = page.topic.panels if only_shown and not self._step.at("show") else page.panels
        return [(panel.key, panel.called or panel.key) for panel in panels if panel.key in known and page.suits(panel)]

    def _fill_shows(self, menu: QMenu) -> None:
        step, page = self._step, self._page
        shown = [key for key in step.at("show") or () if key != TEXT]
        alone = step.at("show") == [TEXT]
        add_action(menu, self.tr("Words alone"), partial(step.put, ("show",), [TEXT]), alone)
        menu.addSeparator()
        for key, topic in page.topics.items():
            chosen = topic is page.topic and not (shown or alone)
            add_action(menu, topic.title, partial(self.topic_wanted.emit, key), chosen)

        def fill_panels(submenu: QMenu) -> None:
            for key, title in self._panel_titles():
                toggled = [each for each in shown if each != key] if key in shown else [*shown, key]
                add_action(submenu, title, partial(step.put, ("show",), toggled or None), key in shown)

        menu.addSeparator()
        add_submenu(menu, self.tr("Only these panels"), fill_panels)

    def _fill_scenes(self, menu: QMenu) -> None:
        def add(menu: QMenu, title: str, name: str) -> None:
            entries = {"scene": name, "set": None}
            add_action(menu, title, partial(self._step.changed.emit, partial(amended, entries=entries), None))

        def fill_presets(submenu: QMenu) -> None:
            for name, title in presets.PRESETS.items():
                add(submenu, worded(title), name)

        if (example := f"{self._step.at('page')}/{self._page.topic.key}") in EXAMPLES:
            add(menu, self.tr("This topic's example"), example)
        add_action(menu, self.tr("The scene of the step before"), self.last_scene_wanted.emit)
        add_submenu(menu, self.tr("A preset"), fill_presets)
        add_action(menu, self.tr("Open a scene or a data set…"), self.scene_wanted.emit)

    def _fill_figures(self, menu: QMenu) -> None:
        def add(title: str, listing: str | None, chosen: bool) -> None:
            change = partial(amended, entries={"picture": None, "listing": listing})
            add_action(menu, title, partial(self._step.changed.emit, change, None), chosen)

        picture, listing = self._step.at("picture"), self._step.at("listing")
        add(self.tr("No picture or code listing"), None, not (picture or listing))
        add_action(menu, self.tr("A picture from a file…"), self.picture_wanted.emit, bool(picture))
        for name in LISTINGS:
            add(_title(name), name, name == listing)

    def _fill_without(self, menu: QMenu) -> None:
        titles = {name: _title(name) for name in PARTS}
        self._step.add_toggles(menu, ("without",), titles.items())
        panels = [(key, title) for key, title in self._panel_titles(only_shown=True) if key not in titles]
        menu.addSeparator()
        add_submenu(menu, self.tr("A whole panel"), lambda each: self._step.add_toggles(each, ("without",), panels))

    def _fill_secrets(self, menu: QMenu) -> None:
        step = self._step
        add_submenu(menu, self.tr("A number, all through the step"), partial(fill_secrets, step, _SECRET))
        if step.at("question"):
            covers = partial(
                step.add_toggles, keys=_COVERED, titles=[(RESULTS, _title(RESULTS)), *self._panel_titles()]
            )
            add_submenu(menu, self.tr("A number, until the answer"), partial(fill_secrets, step, _UNTIL_ANSWERED))
            add_submenu(menu, self.tr("A panel, until the answer"), covers)
