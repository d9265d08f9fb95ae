"""The speaker's own screen: the notes, the answer, what comes next, and a clock."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTime, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from losslab.core.base.messages import Refusal
from losslab.core.io.reference import Search
from losslab.core.teaching.lessons import script
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.gui.kit.controls import button, caption, column, row
from losslab.gui.kit.prose import Prose
from losslab.gui.kit.style import dress
from losslab.gui.kit.theme import Theme, scale_for, theme_for
from losslab.gui.panels.arrangement import GAP
from losslab.gui.panels.side import Scroller
from losslab.gui.shell.host import Host
from losslab.gui.state.language import spoken_language
from losslab.gui.state.worker import Task

if TYPE_CHECKING:
    from losslab.gui.teaching.lessons.tutor import Visit

ANSWER_LANE, NEXT_LANE = "speaker-answer", "speaker-next"
ROOM = (900, 540)  # unscaled pixels
REST_MS = 150  # after an edit, before the answer is worked out again


class Card(QFrame):
    def __init__(self, name: str, pixels: int) -> None:
        super().__init__()
        self.setObjectName("card")
        self.heading, self.text = Prose(pixels=pixels + 3, role="accent", bold=True), Prose(pixels=pixels)
        scroller = Scroller()
        scroller.inside.setLayout(column(self.heading, self.text, None, spacing=8))
        layout = column(caption(name), scroller)
        layout.setContentsMargins(16, 12, 12, 12)
        self.setLayout(layout)

    def say(self, heading: str, text: str) -> None:
        self.heading.say(heading)
        self.heading.setVisible(bool(heading))
        self.text.say(text)


class SpeakerView(QWidget):
    closed = Signal()
    theme: Theme

    def __init__(self, main: Host, began: float, swap: Callable[[], None]) -> None:
        """`began` is when presenting did, by the monotonic clock."""
        super().__init__()
        self._main, self._began = main, began
        self.setWindowTitle(self.tr("Speaker's Notes") + " – LossLab")
        self.setObjectName("page")
        for attribute in ("WA_StyledBackground", "WA_DeleteOnClose", "WA_ShowWithoutActivating"):
            self.setAttribute(getattr(Qt.WidgetAttribute, attribute))
        self.addActions(main.actions())  # so that the clicker works whichever window has the focus
        self.place, self.clock = Prose(pixels=19, bold=True), caption("", "brand")
        self.swap = button(self.tr("Swap screens"), lambda: QTimer.singleShot(0, main, swap))
        self.notes, self.answer = Card(self.tr("Notes"), 20), Card(self.tr("Answer"), 16)
        self.next = Card(self.tr("Up next"), 14)
        top, right = row(self.place, self.clock, self.swap, spacing=20), column(self.answer, self.next, spacing=GAP)
        cards = row(self.notes, right, spacing=GAP)
        layout = column(top, cards, spacing=GAP)
        for each, index, share in ((top, 0, 1), (cards, 0, 4), (cards, 1, 3), (layout, 1, 1)):
            each.setStretch(index, share)
        layout.setContentsMargins(16, 14, 16, 16)
        self.setLayout(layout)
        self._dress()

        self._visit: Visit | None = None
        self._following: object = None
        self._later = QTimer(self, singleShot=True, interval=REST_MS)
        self._later.timeout.connect(self.refresh)
        main.store.changed.connect(self._later.start)
        main.session.scenes.changed.connect(self._later.start)
        main.stage.changed.connect(self._dress)
        ticks = QTimer(self, interval=1000)
        ticks.timeout.connect(self._tick)
        ticks.start()
        self._tick()
        self.refresh()

    def _dress(self) -> None:
        scale = scale_for(self.width(), self.height(), ROOM)
        dress(self, theme_for(self._main.theme.name, scale))

    def _tick(self) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        text = self.tr("{time} · {elapsed} so far")
        self.clock.setText(text.format(time=QTime.currentTime().toString("H:mm"), elapsed=f"{minutes}:{seconds:02}"))

    def refresh(self) -> None:
        main, visit = self._main, self._main.visit
        if visit is not self._visit or not (visit and visit.step.has_task):
            self._visit = visit
            main.session.worker.cancel(ANSWER_LANE)
            self.answer.say("", "")  # or the answer to the step before would stand until this one is ready
        self.answer.setVisible(bool(visit and visit.step.has_task))
        if not visit:
            self._following, lead = None, main.page.topic.lead
            main.session.worker.cancel(NEXT_LANE)
            self.place.say(main.page.topic.title)
            self.notes.say("", f"{lead.headline.text}\n{lead.hint.text}" if lead else main.page.topic.summary)
            self.next.say(main.neighbouring_topic(1)[1].title, "")
            return
        tutor, step = main.dock.tutor, visit.step
        self.place.say(f"{visit.index + 1}/{len(visit.lesson.steps)} · {tutor.words(step.title)}")
        notes = script.notes(step, main.store.scene, visit.before, spoken_language())
        self.notes.say("", notes or tutor.words(step.text, as_asked=True))
        if step.has_task and not (main.store.dragging or main.store.running):
            self._find_answer(visit)
        if (following := tutor.neighbour(1)) != self._following or not following:
            self._following = following
            main.session.worker.cancel(NEXT_LANE)
            self.next.say("" if following else self.tr("This is the last step."), "")
            if following:
                self._read_ahead(*following)

    def _find_answer(self, visit: "Visit") -> None:
        step, language, now = visit.step, spoken_language(), self._main.store.scene
        revealed, before, unplayed = visit.revealed, visit.before, self._main.dock.tutor.will_play

        def job(task: Task) -> None:
            def tick(_: float) -> None:
                task.check_cancelled()

            with suppress(Refusal):  # revealing it will say why
                asked = before if revealed or step.challenge else step.played(now, tick) if unplayed else now
                scene = now if revealed else script.outcome(step, asked, tick)
                task.publish(script.answer(step, scene, asked, language))

        self._main.session.worker.submit(ANSWER_LANE, job, lambda answer: self.answer.say(*answer))

    def _read_ahead(self, lesson: Lesson, index: int) -> None:
        step, language = lesson.steps[index], spoken_language()

        def job(task: Task) -> None:
            task.publish(script.Wording(step.title.said(language), "", "", ""))  # its scene may take a while
            with suppress(Refusal):  # going there will say why
                scene = step.start(Search(lesson.folder), lambda _: task.check_cancelled())
                task.publish(script.wording(step, scene, language))

        def show(words: script.Wording) -> None:
            self.next.say(words.title, f"{words.text}\n{words.task}")

        self._main.session.worker.submit(NEXT_LANE, job, show)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._dress()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._main.keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._later.timeout.disconnect()
        for lane in (ANSWER_LANE, NEXT_LANE):
            self._main.session.worker.cancel(lane)
        self.closed.emit()
