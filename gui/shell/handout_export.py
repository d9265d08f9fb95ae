"""Making a lesson's handout, by showing each of its steps in a window that nobody sees."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer

from losslab.core.base.files import write_atomically
from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Progress
from losslab.core.io.opening import LESSON_SUFFIX
from losslab.core.io.reference import Search
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons import script
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.core.teaching.lessons.lessonfile import in_step
from losslab.gui.panels import export
from losslab.gui.shell.host import Host
from losslab.gui.state import dialogs
from losslab.gui.state.language import spoken_language
from losslab.gui.state.progress_tasks import ProgressBar, ProgressTask
from losslab.gui.state.store import Notice
from losslab.gui.teaching.lessons.booklet import Booklet
from losslab.gui.teaching.lessons.sources import read_lesson

SIZE = (1140, 660)
POLL_MS = 5
Unseen = Callable[[tuple[int, int], str], Host]  # makes such a window, of a size and in a theme
Waiting = Generator[None, None, Any]  # work that yields while it waits for the worker or for layouts


def show_step(window: Host, lesson: Lesson, index: int) -> Waiting:
    with in_step(index + 1):
        scene = yield from _worked_out(window, partial(lesson.steps[index].start, Search(lesson.folder)))
    window.dock.tutor.arrive(lesson, index, scene)
    window.setFocus()  # so that nothing in the picture wears a focus ring
    yield from _settled(window)


def _settled(window: Host) -> Waiting:
    for _ in range(4):  # a new size passes through several layouts, and may start more work
        yield
        while window.session.worker.busy():
            yield


def _worked_out(window: Host, job: Callable[[Progress], object]) -> Waiting:
    results: list[Any] = []
    refusals: list[Refusal] = []
    window.session.opener.fetching.run("", job, results.append, refusals.append)
    while window.session.worker.busy():
        yield
    if refusals:
        raise refusals[0]
    return results[0]


def write_handout(lesson: Lesson, unseen: Unseen, out: Path, progress: Progress) -> Waiting:
    language, answers = spoken_language(), []
    with closing(unseen(SIZE, "light")) as window, closing(Booklet(lesson.title.said(language))) as booklet:
        for index, step in enumerate(lesson.steps):
            progress(index / len(lesson.steps))
            yield from show_step(window, lesson, index)
            start = window.store.scene
            area, pager = window.page_area, window.page.pager
            turns = pager.turns if pager.isVisible() else int(area.isVisible())
            booklet.add_step(index + 1, script.wording(step, start, language), turns * area.height() / area.width())
            for _ in range(turns):
                booklet.add_picture(export.shot_of(area))
                pager.go(1)
                yield from _settled(window)
            booklet.end_step()
            if step.has_task:
                answer = yield from _worked_out(window, partial(_answer, lesson, index, start, language))
                answers.append((index + 1, answer))
        booklet.add_answers(answers)
        write_atomically(out, booklet.content())


def _answer(lesson: Lesson, index: int, start: Scene, language: str, progress: Progress) -> script.Answer:
    step = lesson.steps[index]
    with in_step(index + 1):
        asked = step.played(start, progress) if step.question else start
        return script.answer(step, script.outcome(step, asked, progress), asked, language)


class HandoutExport(ProgressTask):
    """Makes a handout a little at a time, between the window's own events."""

    def __init__(self, window: Host, unseen: Unseen, level: int) -> None:
        super().__init__("handout", window.store, window.session.worker)
        self._window, self._unseen = window, unseen
        self._work: Waiting | None = None
        self._timer = QTimer(self, singleShot=True, interval=POLL_MS)
        self._timer.timeout.connect(self._go_on)
        self.bar = ProgressBar(window, self, level)

    def ask(self) -> None:
        """Export the lesson on show, or else ask for a file."""
        window, title = self._window, self.tr("Export a Handout")
        if window.visit:
            lesson = window.visit.lesson
        elif file := dialogs.ask_to_open(window, title, self.tr("Lessons") + f" (*{LESSON_SUFFIX})"):
            try:
                lesson = read_lesson(file)
            except Refusal as refusal:
                self._store.warn(refusal)
                return
        else:
            return
        if out := dialogs.ask_to_save(window, title, "handout.pdf", "PDF"):
            self.cancel()
            self._work = write_handout(lesson, self._unseen, out, self.progressed.emit)
            self._done = self.tr("The handout is saved as {name}.").format(name=out.name)
            self.began.emit(self.tr("Making the handout"))
            self._timer.start()

    def _go_on(self) -> None:
        assert self._work
        try:
            next(self._work)
            self._timer.start()
        except StopIteration:
            self._store.noticed.emit(Notice(self._done))
        except Refusal as refusal:
            self._store.warn(refusal)
        finally:
            if not self._timer.isActive():
                self.cancel()

    def cancel(self) -> None:
        self._timer.stop()
        if self._work:
            self._work.close()
        self._work = None
        self.ended.emit()
