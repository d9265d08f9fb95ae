"""Practising the worksheet's problems, one at a time, beside the pages."""

import random
from dataclasses import replace
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QScrollArea, QSizePolicy, QWidget

from losslab.core.base.messages import Message, Refusal
from losslab.core.base.numerals import parse
from losslab.core.teaching.worksheet.kinds import KINDS, conventions_for
from losslab.core.teaching.worksheet.practice import Practice
from losslab.core.teaching.worksheet.slips import SLIPS
from losslab.gui.kit.controls import MenuButton, add_action, button, caption, column, row, switch
from losslab.gui.kit.entry import restyle
from losslab.gui.kit.prose import Prose
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.state.session import Session
from losslab.gui.teaching.worksheet.passage import Passage

PAGING_KEYS = (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
LAYOUT_MS = 30  # new text has no height until the layouts have run


class PracticePanel(QFrame):
    def __init__(self, session: Session, seed: int | None = None) -> None:
        super().__init__()
        self._session = session
        self._chosen: str | None = None  # None means all topics in turn
        self.practice = Practice(random.randrange(10**6) if seed is None else seed)

        self.topic = MenuButton(self.tr("All topics"), self._fill_topics, name=self.tr("Topic"))
        self.formulas = switch(self.tr("Formulas"), self._flip_formulas, "", self.tr("Show the definitions needed"))
        self.question, self.conventions, self.working = Passage(), Passage(13), Passage(13)
        self.heading, self.verdict, self.advice = Prose(pixels=15, bold=True), Prose(bold=True), Passage()
        self.field = QLineEdit(placeholderText=self.tr("Answer, to 2 decimals"), maxLength=40)
        self.field.setAccessibleName(self.tr("Your answer"))
        self.field.returnPressed.connect(self._enter)
        self.field.textEdited.connect(lambda: restyle(self.field, "refused", False))
        self.check = button(self.tr("Check"), self._check, "primary")
        self.reveal = button(self.tr("Show the working"), self._reveal)
        self.next = button(self.tr("Next problem"), self._next)
        self.workbench = button(self.tr("Open on the Workbench"), self._open_on_workbench)
        self.tally = caption("")
        self.area = QScrollArea(widgetResizable=True)
        self._arrange()
        self._show_problem()

    def _arrange(self) -> None:
        inside = QWidget()
        inside.setObjectName("inside")
        answer = row(self.field, self.check)
        parts = (self.heading, self.question, answer, self.verdict, self.advice, self.working, self.conventions)
        content = column(*parts, None, spacing=8)
        content.setContentsMargins(0, 0, 2, 0)
        inside.setLayout(content)
        self.area.setWidget(inside)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.area.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Page Up and Page Down reach it from anywhere in the panel
        self.tally.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        top, bottom = row(self.topic, None, self.formulas), row(self.reveal, self.next)
        layout = column(top, self.area, self.workbench, bottom, self.tally, spacing=8)
        self.setLayout(layout)
        order = (self.topic, self.formulas, self.field, self.check, self.workbench, self.reveal, self.next)
        for before, after in pairwise(order):
            self.setTabOrder(before, after)
        for control in order:
            control.installEventFilter(self)
        for control in (self.topic, self.formulas, self.check, self.workbench, self.reveal, self.next):
            control.setAutoDefault(True)  # Enter presses it too
        self.setFocusProxy(self.field)

    def sizeHint(self) -> QSize:
        return QSize(theme_of(self).px(330), theme_of(self).px(560))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Let the keyboard scroll, whichever control has the focus."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in PAGING_KEYS:
            self.area.keyPressEvent(event)
            return True
        return False

    def _fill_topics(self, menu: QMenu) -> None:
        titles = {None: self.tr("All topics")} | {topic: worded(kind.title) for topic, kind in KINDS.items()}
        for topic, title in titles.items():
            add_action(menu, title, partial(self._choose, topic, title), topic == self._chosen)

    def _choose(self, topic: str | None, title: str) -> None:
        self._chosen = topic
        self.topic.show_choice(title)
        self._next()

    def _next(self) -> None:
        self.practice.deal(self._chosen)
        self._show_problem()
        self.field.setFocus()

    def _show_problem(self) -> None:
        self.heading.say(worded(KINDS[self.practice.topic].title))
        self.question.say(self.practice.problem.question)
        self._show_formulas()
        self.working.say(())
        self.field.clear()
        self.reveal.setEnabled(True)
        self._tell("")
        self.area.verticalScrollBar().setValue(0)

    def _show_formulas(self) -> None:
        self.conventions.say(conventions_for([self.practice.topic]) if self.formulas.isChecked() else ())

    def _flip_formulas(self, wanted: bool) -> None:
        self._show_formulas()
        if wanted:
            self._scroll_to(self.conventions, keeping=self.conventions)

    def _enter(self) -> None:
        if self.practice.known:
            self._next()
        else:
            self._check()

    def _check(self) -> None:
        problem = self.practice.problem
        self.field.setFocus()
        self.field.selectAll()
        try:
            given = parse(self.field.text())
        except Refusal as refusal:
            # What was typed is quoted in the refusal, and must not be read as markup.
            text = worded(refusal).replace("$", r"\$").replace("*", "*\N{WORD JOINER}")
            self._tell(text if self.field.text().strip() else self.tr("Type a number first."), alarm=True)
            return
        if self.practice.answer(given):
            self._tell(self.tr("Right: {solution}").format(solution=problem.solution))
        elif slips := [SLIPS[slip.name] for slip in problem.slips_behind(given)]:
            verdict = self.tr("Not yet. A likely slip:") if len(slips) == 1 else self.tr("Not yet. Likely slips:")
            self._tell(verdict, *slips, alarm=True)
        else:
            hint = Message("That matches no common slip. Check the arithmetic, and keep three decimals as you work.")
            self._tell(self.tr("Not yet."), hint, alarm=True)

    def _reveal(self) -> None:
        problem = self.practice.problem
        if not self.practice.known:
            self.practice.reveal()
            self._tell(self.tr("Answer: {solution}").format(solution=problem.solution))
        self.working.say(problem.working)
        self.next.setFocus()
        self.reveal.setEnabled(False)
        self._scroll_to(self.working, keeping=self.field)

    def _tell(self, verdict: str, *advice: Message, alarm: bool = False) -> None:
        """Show a verdict, and bring the controls and the tally in step."""
        practice = self.practice
        self.verdict.say(verdict, "alarm" if alarm else "accent")
        self.verdict.setVisible(bool(verdict))
        self.advice.say(advice)
        restyle(self.field, "refused", alarm)
        if verdict and QAccessible.isActive():
            spoken = " ".join([self.verdict.accessibleName(), *self.advice.written])
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self.field, spoken))
        self.field.setReadOnly(practice.known)
        self.check.setEnabled(not practice.known)
        self.workbench.setVisible(practice.known)  # any sooner, it would give the answer away
        tally = self.tr("Right at the first try: {right} of {tried}")
        self.tally.setText(tally.format(right=practice.right, tried=practice.tried))
        if verdict:
            self._scroll_to(self.advice if advice else self.verdict, keeping=self.field)

    def _scroll_to(self, widget: QWidget, keeping: QWidget) -> None:
        """Bring as much of one widget into view as can be, without losing another off the top."""

        def scroll() -> None:
            bar = self.area.verticalScrollBar()
            needed = widget.geometry().bottom() + 1 - self.area.viewport().height()
            bar.setValue(max(bar.value(), min(needed, keeping.y())))

        QTimer.singleShot(LAYOUT_MS, self, scroll)

    def _open_on_workbench(self) -> None:
        title = worded(KINDS[self.practice.topic].title)
        self._session.opener.open_own(replace(self.practice.problem.scene, title=title))
        self._session.page_wanted.emit("workbench")
