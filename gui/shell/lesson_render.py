"""Drawing a lesson into a file: one step as a student first sees it, or all of them as a handout."""

import os
import time
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QCoreApplication, Qt, QTimer
from PySide6.QtGui import QCloseEvent

from losslab.core.base import check
from losslab.core.base.files import write_atomically
from losslab.core.base.messages import Refusal, concerning
from losslab.core.data.dataset import Progress, unwatched
from losslab.core.io.opening import LESSON_SUFFIX
from losslab.core.io.reference import Search
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons import lessonfile, packing, script
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.core.teaching.lessons.lessonfile import in_step
from losslab.gui.panels import export
from losslab.gui.shell.app import application
from losslab.gui.shell.window import Window
from losslab.gui.state import dialogs
from losslab.gui.state.language import spoken_language, use_language
from losslab.gui.state.places import data_folder
from losslab.gui.state.progress_tasks import ProgressBar, ProgressTask
from losslab.gui.state.store import Notice
from losslab.gui.teaching.lessons.booklet import Booklet

STEP_SIZE, HANDOUT_SIZE = (1440, 900), (1140, 660)
LEAST_SIZE = (1024, 660)  # in which a step is laid out
POLL_MS = 5
Waiting = Generator[None, None, Any]  # work that yields while it waits for the worker or for layouts


class Backstage(Window):
    """A window that nobody sees, and that leaves no trace in the user's settings."""

    def __init__(self, size: tuple[int, int], theme: str) -> None:
        super().__init__(None, size)
        Window.opened.remove(self)
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.stage.theme_name, self.stage.text_size = theme, 100
        self.dock.tutor.remembers = False
        self.centralWidget().setAutoFillBackground(True)
        self.show()

    def show_lessons(self, shown: bool) -> None:
        self.header.lessons.setChecked(shown)
        self._set_stage()

    def _set_stage(self) -> None:
        super()._set_stage()
        self.header.hide()

    def show_step(self, lesson: Lesson, index: int) -> Waiting:
        with in_step(index + 1):
            scene = yield from self.worked_out(partial(lesson.steps[index].start, Search(lesson.folder)))
        self.dock.tutor.arrive(lesson, index, scene)
        self.setFocus()  # so that nothing in the picture wears a focus ring
        yield from self.settled()

    def settled(self) -> Waiting:
        for _ in range(4):  # a new size passes through several layouts, and may start more work
            yield
            while self.session.worker.busy():
                yield

    def worked_out(self, job: Callable[[Progress], object]) -> Waiting:
        results: list[Any] = []
        refusals: list[Refusal] = []
        self.session.opener.fetching.run("", job, results.append, refusals.append)
        while self.session.worker.busy():
            yield
        if refusals:
            raise refusals[0]
        return results[0]

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.close()


def _step_picture(lesson: Lesson, index: int, size: tuple[int, int], theme: str, out: Path) -> Waiting:
    zoom = min(1.0, size[0] / LEAST_SIZE[0], size[1] / LEAST_SIZE[1])  # a small picture is a larger one, shrunk
    with closing(Backstage((round(size[0] / zoom), round(size[1] / zoom)), theme)) as window:
        yield from window.show_step(lesson, index)
        export.picture(window, out, zoom)()


def _handout(lesson: Lesson, out: Path, progress: Progress) -> Waiting:
    language, answers = spoken_language(), []
    with closing(Backstage(HANDOUT_SIZE, "light")) as window, closing(Booklet(lesson.title.said(language))) as booklet:
        for index, step in enumerate(lesson.steps):
            progress(index / len(lesson.steps))
            yield from window.show_step(lesson, index)
            start = window.store.scene
            area, pager = window.page_area, window.page.pager
            turns = pager.turns if pager.isVisible() else int(area.isVisible())
            booklet.add_step(index + 1, script.wording(step, start, language), turns * area.height() / area.width())
            for _ in range(turns):
                booklet.add_picture(export.shot_of(area))
                pager.go(1)
                yield from window.settled()
            booklet.end_step()
            if step.has_task:
                answer = yield from window.worked_out(partial(_answer, lesson, index, start, language))
                answers.append((index + 1, answer))
        booklet.add_answers(answers)
        write_atomically(out, booklet.content())


def _answer(lesson: Lesson, index: int, start: Scene, language: str, progress: Progress) -> script.Answer:
    step = lesson.steps[index]
    with in_step(index + 1):
        asked = step.played(start, progress) if step.question else start
        return script.answer(step, script.outcome(step, asked, progress), asked, language)


def render_lesson(
    lesson: Lesson,
    number: int | None,
    out: Path,
    size: tuple[int, int] | None,
    theme: str,
    language: str,
    progress: Progress = unwatched,
) -> None:
    """Draw the step with this number, from 1, or with no number the handout."""
    if number is None and out.suffix.lower() != ".pdf":
        raise Refusal("A whole lesson is drawn as a handout, in a .pdf file. Give --step N for a picture of one step.")
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application()
    use_language(language)
    if number is None:
        work = _handout(lesson, out, progress)
    else:
        index = check.whole("--step", number, 1, len(lesson.steps)) - 1
        work = _step_picture(lesson, index, size or STEP_SIZE, theme, out)
    with closing(work):
        for _ in work:
            QCoreApplication.processEvents()
            time.sleep(POLL_MS / 1000)


class HandoutExport(ProgressTask):
    """Makes a handout a little at a time, between the window's own events."""

    def __init__(self, window: Window) -> None:
        super().__init__("handout", window.store, window.session.worker)
        self._window = window
        self._work: Waiting | None = None
        self._timer = QTimer(self, singleShot=True, interval=POLL_MS)
        self._timer.timeout.connect(self._go_on)
        self.bar = ProgressBar(window, self, len(window.progress_bars))

    def ask(self) -> None:
        """Export the lesson on show, or else ask for a file."""
        window, title = self._window, self.tr("Export a Handout")
        if window.visit:
            lesson = window.visit.lesson
        elif file := dialogs.ask_to_open(window, title, self.tr("Lessons") + f" (*{LESSON_SUFFIX})"):
            try:
                lesson = unpacked_lesson(file)
            except Refusal as refusal:
                self._store.warn(refusal)
                return
        else:
            return
        if out := dialogs.ask_to_save(window, title, "handout.pdf", "PDF"):
            self.cancel()
            self._work = _handout(lesson, out, self.progressed.emit)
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


def unpacked_lesson(path: Path) -> Lesson:
    lesson = lessonfile.load(path)
    with concerning(path):
        return packing.unpacked(lesson, data_folder() / "data")
