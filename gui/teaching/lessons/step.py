"""The step on show: its words, its question or challenge, and the way on."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QRectF, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout, QMenu, QWidget

from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.gui.kit.canvas import Canvas, Note
from losslab.gui.kit.controls import add_action, button, column, more_button, row
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.prose import Prose
from losslab.gui.kit.style import SCROLL_BAR
from losslab.gui.kit.theme import blend, theme_of
from losslab.gui.panels.side import Scroller
from losslab.gui.state.language import spoken_language
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker
from losslab.gui.teaching.lessons.handing_in import HandInDialog, Tally
from losslab.gui.teaching.lessons.progress import progress_in
from losslab.gui.teaching.lessons.tasks import ChallengeBox, QuestionBox
from losslab.gui.teaching.lessons.tutor import Tutor, Visit

SIZES = (18, 17, 16, 15, 14, 13, 12)  # of the type, unscaled: the largest that fits is used
SIZES_ALONE, WIDEST_ALONE = (26, 23, 20), 860  # for words that fill the window
LARGEST_AT_A_DESK = 15
MOVING_MS = 120  # between updates of the live numbers, during a drag or a run


class StepView(QWidget):
    def __init__(self, tutor: Tutor, store: Store, worker: Worker, edit: Callable[[Lesson, int], None]) -> None:
        super().__init__()
        self._tutor, self._store, self._worker, self._edit = tutor, store, worker, edit
        self.contents = button("‹ " + self.tr("All lessons"), tutor.leave, "quiet", self.tr("Back to your own scene"))
        self.more = more_button(self._fill_menu)
        self.place, self.steps = Note(), Canvas(self._draw_steps, height=12)
        self.steps.picked.connect(self._jump)
        self.title, self.text = Prose(bold=True), Prose()
        self.footnote = Prose(role="muted")
        self.play = button("", lambda: tutor.play(), tip=self.tr("Play it (Page Down)"))
        self.question, self.challenge = QuestionBox(tutor, store), ChallengeBox(tutor, store)
        self.scroller = Scroller()
        self.scroller.setAccessibleName(self.tr("The step"))
        self._words = column(
            self.title, self.text, row(self.play, None), self.question, self.challenge, None, self.footnote, spacing=9
        )
        self.scroller.inside.setLayout(self._words)
        self.back = button("‹", partial(tutor.turn, -1), tip=self.tr("The step before (Page Up)"))
        self.back.setAccessibleName(self.tr("The step before"))
        self.restore = button(self.tr("Restore"), tutor.restore, tip=self.tr("Put this step back as it began (F9)"))
        self.next = button("", self._go_on, "primary")
        way_on = self._way_on = row(self.back, self.restore, self.next)
        way_on.setStretch(2, 1)
        self.tally, self.hand_in = Tally(worker, "result"), button(self.tr("Hand In…"), self._hand_in)
        self._ending = row(self.tally, self.hand_in)
        self._ending.setStretch(0, 1)
        heading = row(self.contents, None, self.more)
        layout = column(heading, self.place, self.steps, self.scroller, self._ending, way_on, spacing=5)
        layout.setStretchFactor(self.scroller, 1)
        self.setLayout(layout)
        self._done: frozenset[int] = frozenset()
        self._shape: object = None
        self._scrolls = False
        self._later = QTimer(self, singleShot=True, interval=MOVING_MS)
        self._later.timeout.connect(self.refresh)
        tutor.moved.connect(self.refresh)
        store.changed.connect(self._follow)

    def _fill_menu(self, menu: QMenu) -> None:
        if visit := self._tutor.visit:
            whole = partial(self._tutor.show_whole_page, not visit.whole_page)
            add_action(menu, self.tr("Show the whole page"), whole, visit.whole_page)
            add_action(menu, self.tr("Edit this lesson"), partial(self._edit, visit.lesson, visit.index))
            add_action(menu, self.tr("Hand In…"), self._hand_in, enabled=_has_tasks(visit.lesson))

    def _hand_in(self) -> None:
        if visit := self._tutor.visit:
            HandInDialog(self.window(), self._worker, visit.lesson).open()

    def _show_result(self, visit: Visit) -> None:
        """It waits for the last step's own task, and is no business of an audience."""
        at_end = visit.index == len(visit.lesson.steps) - 1 and visit.index in self._done
        shown = at_end and _has_tasks(visit.lesson) and not theme_of(self).projected
        self.tally.show_for(visit.lesson) if shown else self.tally.stop()
        self.tally.setVisible(shown)
        self.hand_in.setVisible(shown)

    def _jump(self, index: int) -> None:
        if self._tutor.visit:
            self._tutor.go(self._tutor.visit.lesson, index)

    def _go_on(self) -> None:
        self._tutor.turn(1) if self._tutor.neighbour(1) else self._tutor.leave()

    def _follow(self) -> None:
        if not (self._store.dragging or self._store.running):
            self.refresh()
        elif not self._later.isActive():
            self._later.start()

    def refresh(self) -> None:
        tutor = self._tutor
        if not (visit := tutor.visit):
            return
        step, was_typing = visit.step, self.question.isAncestorOf(self.window().focusWidget() or self)
        self.title.say(tutor.words(step.title))
        self.text.say(tutor.words(step.text, as_asked=True))
        self.footnote.say(tutor.words(step.footnote, as_asked=True))
        self.footnote.setVisible(bool(self.footnote.text))
        self.play.setVisible(step.play is not None and not visit.tried)
        self.play.setText(self.tr("▶ Play again") if visit.unplayed else self.tr("▶ Play"))
        self.question.setVisible(step.question is not None)
        self.challenge.setVisible(step.challenge is not None)
        if step.question:
            self.question.show_for(visit, step.question)
        if step.challenge:
            self.challenge.show_for(visit, step.challenge)
        shape = (
            id(visit),
            visit.revealed,
            visit.whole_page,
            self.challenge.praise.isHidden(),
            self.challenge.because.isHidden(),
            self.challenge.hint.isHidden(),
        )
        if shape != self._shape:
            if self.question.guess.isVisibleTo(self):
                QTimer.singleShot(0, self, self.question.guess.setFocus)  # once the step is on show
            self._shape, self._shown = shape, visit  # keeping the visit keeps its id from being reused
            self._show_place(visit.lesson, visit.index)
            self._show_result(visit)
            self._fit()
        elif not self._scrolls and self._is_too_long():  # a live number has taken another line
            self._fit()
        if was_typing and visit.revealed:  # or the focus would fall on Restore
            self.next.setFocus()

    def _show_place(self, lesson: Lesson, index: int) -> None:
        name = lesson.title.said(spoken_language()) or self.tr("Untitled")
        if lesson in course():
            name = self.tr("Lesson {number}: {title}").format(number=course().index(lesson) + 1, title=name)
        self.place.say(f"{name} · {index + 1}/{len(lesson.steps)}")
        self.place.shrink()
        self._done = progress_in(lesson).done if self._tutor.remembers else frozenset()
        self.steps.update()
        self.back.setEnabled(self._tutor.neighbour(-1) is not None)
        following = self._tutor.neighbour(1)
        onward = self.tr("Next step") if following and following[0] is lesson else self.tr("Next lesson")
        self.next.setText(onward + " ›" if following else self.tr("Finish"))

    def _is_too_long(self) -> bool:
        return self._words.heightForWidth(self.scroller.width() - SCROLL_BAR) > self.scroller.height()

    def _fit(self) -> None:
        room, theme, visit = self.scroller.size(), theme_of(self), self._tutor.visit
        alone = bool(visit and not (visit.shows_panels or visit.has_exhibit))
        side = max(room.width() // 16, room.width() - theme.px(WIDEST_ALONE)) // 2 * alone
        self._words.setContentsMargins(side, room.height() // 12 * alone, side, 0)
        for line in (self._ending, self._way_on):
            line.setContentsMargins(side, 0, side, 0)
        for pixels in (*SIZES_ALONE * alone, *SIZES):
            if pixels > LARGEST_AT_A_DESK and not (theme.projected or alone):
                continue
            sizes = {self.title: pixels * (1.4 if alone else 1.15), self.question.answer: pixels + 2}
            sizes[self.footnote] = max(SIZES[-1], 0.75 * pixels)
            for prose in self.scroller.findChildren(Prose):
                prose.say(prose.text, pixels=sizes.get(prose, pixels))
            for layout in self.scroller.findChildren(QLayout):
                layout.invalidate()
            for part in self.scroller.inside.findChildren(QWidget):
                part.updateGeometry()  # or the layout keeps the height that it had in the larger type
            if not self._is_too_long():
                break
        self._scrolls = self._is_too_long()
        self.scroller.setFocusPolicy(Qt.FocusPolicy.TabFocus if self._scrolls else Qt.FocusPolicy.NoFocus)
        self.scroller.verticalScrollBar().setValue(0)

    def _draw_steps(self, painter: Painter) -> None:
        if not (visit := self._tutor.visit):
            return
        colors, width = painter.colors, painter.bounds.width() / len(visit.lesson.steps)
        for index in range(len(visit.lesson.steps)):
            box = QRectF(index * width, 0, width, painter.bounds.height())
            painter.link(box.contains, index)
            here, inset = index == visit.index, painter.theme.px(3 if index == visit.index else 4)
            color = (
                colors.accent
                if here
                else blend(colors.accent, colors.card, 0.5)
                if index in self._done
                else colors.border
            )
            painter.box(box.adjusted(0, inset, -min(3, width / 4), -inset), color, radius=2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            if self._tutor.visit:
                self._show_result(self._tutor.visit)
            self._fit()


def _has_tasks(lesson: Lesson) -> bool:
    return any(step.has_task for step in lesson.steps)
