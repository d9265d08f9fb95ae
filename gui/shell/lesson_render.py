"""Drawing a lesson into a file: one step as a student first sees it, or all of them as a handout."""

import time
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QPoint

from losslab.core.base import check
from losslab.core.base.messages import Refusal
from losslab.core.data.dataset import Progress, unwatched
from losslab.core.io.films import PAGE_SIZE
from losslab.core.teaching.lessons.lesson import Lesson
from losslab.gui.kit.exceptions import reraised
from losslab.gui.panels import export
from losslab.gui.panels.figure import zoom_for
from losslab.gui.shell.handout_export import POLL_MS, Waiting, show_step, write_handout
from losslab.gui.shell.render import start_offscreen
from losslab.gui.shell.window import Window

LEAST_SIZE = (1024, 660)  # in which a step is laid out


def _step_picture(lesson: Lesson, index: int, size: tuple[int, int], theme: str, out: Path) -> Waiting:
    zoom = zoom_for(size, LEAST_SIZE)
    with closing(Window.unseen((round(size[0] / zoom), round(size[1] / zoom)), theme)) as window:
        yield from show_step(window, lesson, index)
        export.picture(export.Shot(window.size(), lambda qt: window.render(qt, QPoint())), out, zoom)()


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
    start_offscreen(language)
    if number is None:
        work = write_handout(lesson, Window.unseen, out, progress)
    else:
        index = check.whole("--step", number, 1, len(lesson.steps)) - 1
        work = _step_picture(lesson, index, size or PAGE_SIZE, theme, out)
    with reraised(), closing(work):
        for _ in work:
            QCoreApplication.processEvents()
            time.sleep(POLL_MS / 1000)
