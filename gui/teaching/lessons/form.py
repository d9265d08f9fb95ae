"""The fields of one step in the lesson editor."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QSizePolicy, QWidget

from losslab.core.base.jsonfile import Document
from losslab.core.base.markup import runs
from losslab.core.base.messages import Message
from losslab.core.teaching.lessons.draft import reworded, words_in
from losslab.core.teaching.lessons.lessonfile import MOST_LETTERS
from losslab.core.teaching.lessons.measures import MEASURES, mistake_in
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.controls import MenuButton, add_action, column
from losslab.gui.kit.prose import formula
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Panel
from losslab.gui.state.language import spoken_language


def line_field(name: str) -> QLineEdit:
    field = QLineEdit(placeholderText=name, maxLength=MOST_LETTERS)
    field.setAccessibleName(name)
    return field


class StepForm(QWidget):
    amended = Signal(object)  # the keys of the step that have changed
    typed = Signal(object, str)  # the same, and the field in which they were typed

    def __init__(self, panels_on: Callable[[str], list[Panel]]) -> None:
        super().__init__()
        self._panels_on = panels_on
        self._step: Document = {}
        self.title = line_field(self.tr("The step's title"))
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setPlaceholderText(
            self.tr("What to try. Write **bold**, a $formula$ in LaTeX, or a live number: {total}")
        )
        self.text.setAccessibleName(self.tr("The step's text"))
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.shows, self.answer = MenuButton("", self._fill_panels), MenuButton("", self._fill_answers)
        self.ask, self.because = line_field(self.tr("The question")), line_field(self.tr("The reason for the answer"))
        for wide in (self.shows, self.answer):
            wide.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.mistake = Note()
        layout = column(self.title, self.text, self.mistake, self.shows, self.answer, self.ask, self.because, spacing=5)
        layout.setStretchFactor(self.text, 1)
        self.setLayout(layout)
        self.title.textEdited.connect(partial(self._reword, "title"))
        self.text.textChanged.connect(lambda: self._reword("text", self.text.toPlainText()))
        self.ask.textEdited.connect(partial(self._reword_question, "ask"))
        self.because.textEdited.connect(partial(self._reword_question, "because"))

    def show_step(self, step: Document) -> None:
        self._step = step
        question, language = step.get("question", {}), spoken_language()
        for field, text in (
            (self.title, step.get("title")),
            (self.ask, question.get("ask")),
            (self.because, question.get("because")),
        ):
            if field.text() != words_in(text, language):
                field.setText(words_in(text, language))
        if self.text.toPlainText() != (words := words_in(step.get("text"), language)):
            self.text.blockSignals(True)
            self.text.setPlainText(words)
            self.text.blockSignals(False)
        self._show_mistake("\n".join([self.title.text(), words, self.ask.text(), self.because.text()]))
        count = len(step.get("show", ()))
        self.shows.show_choice(
            self.tr("Panels shown: {count}").format(count=count) if count else self.tr("Shows the whole page")
        )
        measure = MEASURES.get(question.get("answer", ""))
        by_hand = "challenge" in step or (bool(question) and not (measure and measure.title))
        self.answer.setEnabled(not by_hand)
        usual = self.tr("Its task is written in the file") if by_hand else self.tr("Asks no question")
        self.answer.show_choice(worded(measure.title) if measure and measure.title else usual)
        self.ask.setVisible(bool(question))
        self.because.setVisible(bool(question))

    def _show_mistake(self, words: str) -> None:
        """Such text shows as typed, which is seldom what was meant."""
        broken = [run.text for run in runs(words) if run.kind in ("formula", "display") and not formula(run.text)]
        mistake = (
            Message("This formula cannot be typeset: {text}", text=broken[0][:40]) if broken else mistake_in(words)
        )
        self.mistake.say(worded(mistake) if mistake else "", theme_of(self).colors.alarm)
        self.mistake.setVisible(mistake is not None)

    def _reword(self, key: str, words: str) -> None:
        self.typed.emit({key: reworded(self._step.get(key), spoken_language(), words)}, key)

    def _reword_question(self, key: str, words: str) -> None:
        question = self._step["question"]
        self.typed.emit({"question": question | {key: reworded(question.get(key), spoken_language(), words)}}, key)

    def _amend_question(self, **entries: Any) -> None:
        self.amended.emit({"question": self._step.get("question", {"ask": self.tr("What do you predict?")}) | entries})

    def _fill_panels(self, menu: QMenu) -> None:
        shown = list(self._step.get("show", ()))
        add_action(menu, self.tr("Shows the whole page"), partial(self.amended.emit, {"show": None}), not shown)
        menu.addSeparator()
        for panel in self._panels_on(self._step["page"]):
            toggled = [key for key in shown if key != panel.key] if panel.key in shown else [*shown, panel.key]
            add_action(menu, panel.called, partial(self.amended.emit, {"show": toggled}), panel.key in shown)

    def _fill_answers(self, menu: QMenu) -> None:
        chosen = self._step.get("question", {}).get("answer")
        add_action(menu, self.tr("Asks no question"), partial(self.amended.emit, {"question": None}), not chosen)
        menu.addSeparator()
        add_action(menu, self.tr("Asks students to predict:"), lambda: None, enabled=False)
        for name, measure in MEASURES.items():
            if measure.title:
                add_action(menu, worded(measure.title), partial(self._amend_question, answer=name), name == chosen)
