"""`losslab render LESSON`: a picture of one step, or a handout of them all."""

import argparse
from pathlib import Path

from losslab.core.base.files import check_outputs
from losslab.core.base.messages import Refusal
from losslab.core.data.reading import NAMED
from losslab.core.io.opening import is_lesson_file
from losslab.core.io.presets import PRESETS
from losslab.core.teaching.lessons.course import course, course_lesson
from losslab.qt_libraries import require_qt
from losslab.terminal import progress_bar

FOR_SCENES = ("page", "topic", "panel", "title", "caption", "frames", "sweep")


def is_wanted(options: argparse.Namespace) -> bool:
    """A name that a preset or a data set also has means a lesson only with --step."""
    name = options.file or ""
    if options.step is not None or is_lesson_file(Path(name)):
        return True
    return bool(name and course_lesson(name) and name not in (*PRESETS, *NAMED))


def run(options: argparse.Namespace) -> None:
    path, built_in = Path(options.file or ""), course_lesson(options.file or "")
    if not (built_in or is_lesson_file(path)):
        text = "--step needs a lesson: a .losslesson file, or the name or number (1 to {last}) of one in the course."
        raise Refusal(text, last=len(course()))
    for name in FOR_SCENES if options.step is not None else (*FOR_SCENES, "size"):
        if getattr(options, name) is not None:
            raise Refusal("--{option} cannot be used here, since the lesson says what is drawn.", option=name)
    check_outputs(options.out)
    require_qt(display=False)
    from losslab.gui.shell.lesson_render import render_lesson
    from losslab.gui.teaching.lessons.sources import read_lesson

    look = options.size, options.theme, options.language
    with progress_bar("Drawing") as progress:
        render_lesson(built_in or read_lesson(path), options.step, options.out, *look, progress)
