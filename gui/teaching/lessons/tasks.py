"""The boxes under a step's text: a question to predict, or a challenge to meet."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from losslab.core.base import numerals
from losslab.core.teaching.lessons.guesses import read_guess
from losslab.core.teaching.lessons.lesson import Challenge, Question, Verdict
from losslab.core.teaching.lessons.lessonfile import MOST_CHOICES
from losslab.gui.kit.controls import button, column, row
from losslab.gui.kit.entry import Entry
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.prose import Prose
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.state.store import Store
from losslab.gui.teaching.lessons.tutor import Tutor, Visit


class Option(QAbstractButton):
    """One choice of answer: a button whose words can wrap and hold formulas."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self.role = Prose(), "text"
        self.words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        layout = column(self.words)
        layout.setContentsMargins(10, 3, 8, 3)
        self.setLayout(layout)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(self.words.sizePolicy())

    def offer(self, text: str, role: str) -> None:
        self.role = role
        self.words.say(text, role)
        self.setAccessibleName(self.words.accessibleName())
        self.update()

    def sizeHint(self) -> QSize:
        return QSize()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qt:
            painter = Painter(qt, theme_of(self), QRectF(self.rect()))
            colors = painter.colors
            lit = self.role == "accent" or (self.isEnabled() and self.underMouse())
            outline = (
                colors.accent
                if self.hasFocus()
                else colors.border
                if self.role == "text"
                else getattr(colors, self.role)
            )
            painter.box(
                painter.bounds.adjusted(1.5, 1.5, -1.5, -1.5),
                colors.wash if lit else None,
                outline,
                1 + self.hasFocus(),
            )


class QuestionBox(QWidget):
    def __init__(self, tutor: Tutor, store: Store) -> None:
        super().__init__()
        self._tutor, self._store = tutor, store
        self.ask, self.verdict, self.because = Prose(bold=True), Prose(), Prose()
        self.answer = Prose(role="accent", bold=True)
        self.guess = Entry(self._take)
        self.guess.setAccessibleName(self.tr("Your prediction"))
        self.guess.setToolTip(self.tr("A number, or an expression such as ln(3) or 2/3"))
        self.guess.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.guess.finished.connect(lambda by_enter: self._reveal() if by_enter else None)
        self.reveal = button(self.tr("Reveal"), self._reveal, "primary", self.tr("Show the answer (Page Down)"))
        self.skip = button(self.tr("Just show me"), self._reveal, tip=self.reveal.toolTip())
        self.options = [Option() for _ in range(MOST_CHOICES)]
        for index, option in enumerate(self.options):
            option.clicked.connect(partial(self._choose, index))
        answering = row(self.guess, self.reveal, self.skip)
        answering.setStretch(0, 1)
        self.setLayout(column(self.ask, *self.options, answering, self.answer, self.verdict, self.because, spacing=5))
        self._visit: Visit | None = None
        self._judged: object = None

    def _take(self, text: str) -> None:
        if (visit := self._visit) and visit.step.question and visit.step.question.answer:
            visit.typed = None
            visit.typed = read_guess(text, visit.step.question.answer.kind)

    def _reveal(self) -> None:
        if self.guess.commit():
            self._tutor.reveal()

    def _choose(self, index: int, _: bool = False) -> None:
        self._tutor.reveal(index)

    def show_for(self, visit: Visit, question: Question) -> None:
        scene, words = self._store.scene, self._tutor.words
        if visit is not self._visit:
            self._visit, self._judged = visit, None
            self.guess.clear()
        self.ask.say(words(question.ask, as_asked=True))
        right = question.right_choice(scene, visit.before) if visit.revealed else None
        for index, option in enumerate(self.options):
            option.setVisible(index < len(question.choices) and (not visit.revealed or index in (right, visit.guess)))
            option.setEnabled(not visit.revealed)
            if not option.isHidden():
                mark, role = ("✓ ", "accent") if index == right else ("✗ ", "muted") if visit.revealed else ("", "text")
                option.offer(mark + words(question.choices[index].text), role)
        self.guess.setVisible(question.answer is not None and not visit.revealed)
        self.reveal.setHidden(self.guess.isHidden())
        self.skip.setVisible(question.answer is None and not visit.revealed)
        in_percent = question.answer and question.answer.kind == "share"
        self.guess.setPlaceholderText(self.tr("Your prediction, in %") if in_percent else self.tr("Your prediction"))

        answer = ""
        if visit.revealed and question.answer:
            answer = question.answer.written(question.answer.value(scene, visit.before))
        if visit.revealed and self._judged is None:
            self._judged = (answer, right)
        elif not visit.revealed:
            self._judged = None
        still_so = self._judged == (answer, right)  # an edit may have changed the answer since
        _show(self.answer, answer and self.tr("Answer: {value}").format(value=answer))
        _show(self.verdict, self._verdict(visit, question) if still_so else "")
        _show(self.because, words(question.because) if visit.revealed else "")

    def _verdict(self, visit: Visit, question: Question) -> str:
        if visit.verdict is None or visit.guess is None or question.answer is None:
            return ""
        said = {
            Verdict.RIGHT: self.tr("✓ You said {guess}. That is right."),
            Verdict.CLOSE: self.tr("You said {guess}. That is close."),
            Verdict.WRONG: self.tr("✗ You said {guess}."),
        }[visit.verdict].format(guess=numerals.brief(visit.guess, 6) + "%" * (question.answer.kind == "share"))
        return f"{said}\n{worded(visit.slip)}" if visit.slip else said


class ChallengeBox(QWidget):
    def __init__(self, tutor: Tutor, store: Store) -> None:
        super().__init__()
        self._tutor, self._store = tutor, store
        self.task, self.hint, self.because = Prose(bold=True), Prose(role="muted"), Prose()
        self.praise = Prose(role="accent", bold=True)
        self.goals = [Prose() for _ in range(MOST_CHOICES)]
        self.ask_hint = button(self.tr("Hint"), self._give_hint)
        self.solve = button(self.tr("Show me"), tutor.reveal, tip=self.tr("Show a solution (Page Down)"))
        helps = row(self.ask_hint, self.solve, None)
        self.setLayout(column(self.task, *self.goals, self.hint, helps, self.praise, self.because, spacing=5))
        self._hinted: Visit | None = None
        self._credited: Visit | None = None

    def _give_hint(self) -> None:
        self._hinted = self._tutor.visit
        self._tutor.moved.emit()

    def show_for(self, visit: Visit, challenge: Challenge) -> None:
        words, met = self._tutor.words, challenge.met(self._store.scene, visit.before)
        solved, hint = all(met) and self._tutor.solved, words(challenge.hint)
        if solved and visit is not self._credited:
            self._credited = visit
            self._tutor.note_solved()
        self.task.say(words(challenge.task))
        for line, goal, done in zip(self.goals, challenge.goals, met, strict=False):
            line.say(("✓ " if done else "○ ") + words(goal.text), "accent" if done else "text")
        for index, line in enumerate(self.goals):
            line.setVisible(index < len(met))
        _show(self.hint, hint if visit is self._hinted and not solved else "")
        self.ask_hint.setVisible(bool(hint) and visit is not self._hinted and not solved)
        self.solve.setVisible(bool(challenge.solution) and not solved)
        _show(self.praise, (self.tr("Here is one way.") if visit.revealed else self.tr("Solved!")) * solved)
        _show(self.because, words(challenge.because) if visit is self._credited or visit.revealed else "")


def _show(prose: Prose, text: str) -> None:
    prose.say(text)
    prose.setVisible(bool(text))
