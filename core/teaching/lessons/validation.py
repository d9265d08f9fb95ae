"""Checking a lesson in full: every step's scene is built, and every answer and solution is worked out."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from losslab.core.base.messages import Refusal, concerning
from losslab.core.data.dataset import Progress, unwatched
from losslab.core.data.watching import stage
from losslab.core.io.reference import Search
from losslab.core.teaching.lessons import lessonfile, packing
from losslab.core.teaching.lessons.changes import changed
from losslab.core.teaching.lessons.lesson import Lesson, Step
from losslab.core.teaching.lessons.outcome import Outcome


@dataclass(frozen=True)
class Finding:
    step: int  # from 1
    title: str
    answer: str = ""
    fault: Refusal | None = None


def findings_in_file(path: Path) -> list[Finding]:
    """A file that cannot be read as a lesson at all is refused."""
    lesson = lessonfile.load(path)
    with tempfile.TemporaryDirectory() as folder, concerning(path):
        return findings(packing.unpacked(lesson, Path(folder)))


def findings(lesson: Lesson, progress: Progress = unwatched) -> list[Finding]:
    found, count = [], len(lesson.steps)
    for number, step in enumerate(lesson.steps, 1):
        progress((number - 1) / count)
        finding = Finding(number, step.title.said("en"))
        try:
            with lessonfile.in_step(number):
                outcome = _tried(step, lesson.folder, stage(progress, (number - 1) / count, number / count))
            found.append(replace(finding, answer=outcome.answer_in("en")))
        except Refusal as refusal:
            found.append(replace(finding, fault=refusal))
    return found


def _tried(step: Step, folder: Path, progress: Progress) -> Outcome:
    lessonfile.check_blanks(step)
    with concerning('"scene"'):
        scene = replace(step, changes={}).start(Search(folder), progress)
    with concerning('"set"'):
        scene = changed(scene, step.changes, progress)
    outcome = Outcome.of(step, scene, progress)
    outcome.require_sound()
    return outcome
