"""Trying a lesson's steps, so that a mistake shows on opening and not in the lecture."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from losslab.core.data.dataset import Progress, unwatched
from losslab.core.io import presets, scenefile
from losslab.core.io.reference import DataLost, Search
from losslab.core.scene.scene import PAGE_VIEWS
from losslab.core.teaching.lessons import changes
from losslab.core.teaching.lessons.lesson import Lesson, Step
from losslab.core.teaching.lessons.lessonfile import in_step
from losslab.core.teaching.lessons.outcome import Outcome, Phase, changes_in
from losslab.core.teaching.lessons.topics import ON_DATA

REHEARSAL_SECONDS = 5.0


class _LongEnough(Exception):
    """The rehearsal has used up its time."""


def rehearse(lesson: Lesson, progress: Progress = unwatched) -> None:
    """Check the settings of every step, and try each step that needs no data set.

    A short file can ask for hours of descent, so what has not been reached in a few seconds is left untried.
    """
    stand_in = presets.preset(presets.DEFAULT)
    for number, step in enumerate(lesson.steps, 1):
        progress(0)
        with in_step(number):
            for phase in Phase:
                changes.check_settings(stand_in, changes_in(step, phase))
            if "data" in step.scene:
                _check_until_data(step, lesson.folder)
                changes.check_settings(stand_in, {key: step.scene[key] for key in PAGE_VIEWS if key in step.scene})
    deadline = time.process_time() + REHEARSAL_SECONDS

    def tick(done: float, _: float = 0) -> None:
        progress(done)
        if time.process_time() > deadline:
            raise _LongEnough

    with suppress(_LongEnough):
        for number, step in enumerate(lesson.steps, 1):
            if "data" not in step.scene and not step.example.startswith(ON_DATA):
                with in_step(number):
                    _try_step(step, lesson.folder, partial(tick, number / len(lesson.steps)))


def _check_until_data(step: Step, folder: Path) -> None:
    """Read a scene up to the point where it starts on its data. Lost data can be found when the step is reached."""

    def stop(_: float) -> None:
        raise _LongEnough

    with suppress(_LongEnough, DataLost):
        scenefile.from_document(step.scene, Search(folder, stop))


def _try_step(step: Step, folder: Path, progress: Progress) -> None:
    progress(0)
    Outcome.of(step, step.start(Search(folder), progress), progress).require_sound()
