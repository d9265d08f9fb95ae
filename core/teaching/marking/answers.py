"""Working out the marks of a lesson from the first answers and solutions that were handed in."""

import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from losslab.core.base import check, numerals
from losslab.core.base.jsonfile import Document
from losslab.core.base.markup import runs
from losslab.core.base.messages import Message, Refusal
from losslab.core.data.dataset import Progress, unwatched
from losslab.core.data.watching import patiently, stage
from losslab.core.io import scenefile
from losslab.core.io.reference import Search
from losslab.core.scene.scene import Scene
from losslab.core.teaching.checking.unpacking import is_archive
from losslab.core.teaching.lessons.changes import changed
from losslab.core.teaching.lessons.guesses import slip_in
from losslab.core.teaching.lessons.lesson import Challenge, Lesson, Question, Step, Text, Verdict
from losslab.core.teaching.lessons.lessonfile import in_step
from losslab.core.teaching.lessons.measures import filled
from losslab.core.teaching.marking import handin
from losslab.core.teaching.marking.gradebook import Gradebook, Line, Mistake, Result, mark_all, not_checked_note
from losslab.core.teaching.marking.handin import HandIn, Work, version_of
from losslab.core.teaching.marking.submissions import Export, unzip

Found = TypeVar("Found")

SECONDS = 10.0  # for trying one solution
STATUSES = {
    "right": Message("right"),
    "close": Message("close, but not right"),
    "wrong": Message("wrong"),
    "unanswered": Message("unanswered"),
    "unsolved": Message("unsolved"),
    "not checked": Message("not checked"),
}


class StepMark(NamedTuple):
    status: str
    remark: Message | None = None
    mistake: Message | None = None  # in words that are the same for everyone who made it


class Unmarked(Message):
    """A sentence in the lessons' markup, for a text file."""

    def worded(self, translate: Callable[[str], str]) -> str:
        return _plain(super().worded(translate))


def _plain(text: str) -> str:
    return " ".join("".join(run.text for run in runs(text)).split())


def task_name(index: int) -> str:
    return f"step {index + 1}"


class AnswerKey:
    """Marks hand-ins from one copy of a lesson. Each step's scenes are made once, when they are first needed."""

    def __init__(self, lesson: Lesson, language: str = "en", seconds: float = SECONDS) -> None:
        self.lesson, self._language, self._seconds = lesson, language, seconds
        self.tasks = {index: step for index, step in enumerate(lesson.steps) if step.has_task}
        self._scenes: dict[int, tuple[Scene, Scene]] = {}

    def scenes(self, index: int, progress: Progress) -> tuple[Scene, Scene]:
        """Return the scene of a step's answer, and the one before its "what if"."""
        if index not in self._scenes:
            step = self.tasks[index]
            with in_step(index + 1):
                after = before = step.start(Search(self.lesson.folder), progress)
                if step.question:
                    before = step.played(before, progress)
                    after = changed(before, step.question.then, progress)
            self._scenes[index] = after, before
        return self._scenes[index]

    def mark(self, handed: HandIn, progress: Progress = unwatched) -> Result:
        keys, marks, differing = self.lesson.step_keys, {}, []
        for index, step in self.tasks.items():
            work = handed.steps.get(keys[index], Work(""))
            marks[index] = self._mark_step(index, work, progress)
            if work.version != version_of(step):
                differing.append(index)
                if marks[index].status != "right":
                    marks[index] = StepMark("not checked", Message("This step was different in the student's copy."))
        notes = []
        if differing or len(handed.steps) != len(self.tasks):
            notes.append(Message("It was made with another version of the lesson."))
        if unchecked := [task_name(index) for index, mark in marks.items() if mark.status == "not checked"]:
            notes.append(not_checked_note(", ".join(unchecked)))
        mistakes = (
            Mistake((index, str(mark.mistake)), task_name(index), mark.mistake)
            for index, mark in marks.items()
            if mark.mistake
        )
        statuses = {task_name(index): mark.status for index, mark in marks.items()}
        lines = (line for index, mark in marks.items() for line in self._lines(index, mark))
        return Result(statuses, tuple(notes), tuple(mistakes), tuple(lines), handed.name)

    def _lines(self, index: int, mark: StepMark) -> list[Line]:
        title, status = _plain(self.tasks[index].title.said(self._language)), STATUSES[mark.status]
        step = Message("Step {number}, {title}", title=title) if title else Message("Step {number}")
        return [
            (0, Message("{place}: {cause}", place=step.given(number=index + 1), cause=status)),
            *([(1, mark.remark)] if mark.remark else []),
        ]

    def _mark_step(self, index: int, work: Work, progress: Progress) -> StepMark:
        step = self.tasks[index]
        if step.question and work.guess is not None:
            mark = self._mark_guess(step.question, work.guess, *self.scenes(index, progress))
            if mark.status != "right" and work.changes:
                with suppress(Refusal):
                    if self._in_time(partial(self._is_right_on_own_numbers, step, work), progress):
                        return StepMark("right", Message("It was answered on numbers that the student had changed."))
            return mark
        if step.challenge and work.changes is not None:
            return self._mark_solution(step.challenge, work.changes, self.scenes(index, progress)[1], progress)
        return StepMark("unanswered" if step.question else "unsolved")

    def _mark_guess(self, question: Question, guess: float, scene: Scene, before: Scene) -> StepMark:
        def words(text: Text) -> str:
            return _plain(filled(text.said(self._language), scene, before))

        answer = question.answer
        truth = answer.value(scene, before) if answer else question.right_choice(scene, before)
        if truth is None:
            return StepMark("not checked", Message("The question has no answer in this scene."))
        if (verdict := question.judge(guess, scene, before)) is Verdict.RIGHT:
            return StepMark("right")
        if answer:
            said, right = numerals.brief(guess, 6) + "%" * (answer.kind == "share"), answer.written(truth)
            slip = slip_in(guess, answer, scene, before)
            slip = slip and Unmarked(slip.template, **slip.values)
            mistake = slip or Message("They missed the answer, {right}.", right=right)
        else:
            choices = {float(index): f"“{words(choice.text)}”" for index, choice in enumerate(question.choices)}
            said, right, slip = choices.get(guess, numerals.brief(guess)), choices[truth], None
            mistake = Message("They chose {said}, not {right}.", said=said, right=right)
        remark = Message("You said {said}. The answer is {right}. {slip}", said=said, right=right, slip=slip or "")
        return StepMark(verdict.name.lower(), remark, mistake)

    @np.errstate(all="ignore")
    def _is_right_on_own_numbers(self, step: Step, work: Work, progress: Progress) -> bool:
        """The window judges a guess on the scene that is on show, which the student is free to change."""
        assert step.question and work.guess is not None and work.changes
        before = _with_changes(step.start(Search(self.lesson.folder), progress), work.changes, progress)
        return step.question.judge(work.guess, changed(before, step.question.then, progress), before) is Verdict.RIGHT

    def _in_time(self, work: Callable[[Progress], Found], progress: Progress) -> Found:
        deadline = time.monotonic() + self._seconds

        def tick(_: float) -> None:
            progress(0)
            if time.monotonic() > deadline:
                raise Refusal("Trying it took over {seconds:g} s.", seconds=self._seconds)

        return patiently(partial(work, tick), tick)

    def _mark_solution(self, challenge: Challenge, changes: Document, start: Scene, progress: Progress) -> StepMark:
        try:
            unmet = self._in_time(partial(_goals_unmet, challenge, changes, start, self._language), progress)
        except Refusal as refusal:
            return StepMark("not checked", Message("The solution could not be tried. {cause}", cause=refusal))
        if not unmet:
            return StepMark("right")
        if "data" in changes:
            return StepMark("not checked", Message("The solution uses other data than the lesson's."))
        remark = Message("The solution does not meet this goal: {goal}", goal=unmet[0])
        return StepMark("wrong", remark, Message("Their solution does not meet the goals."))


def _with_changes(start: Scene, changes: Document, progress: Progress) -> Scene:
    """The data is always the lesson's, so that a hand-in can make the marker open no file."""
    document = scenefile.to_document(start) | {key: value for key, value in changes.items() if key != "data"}
    document = {key: value for key, value in document.items() if value is not None}
    return scenefile.from_document(document, Search(progress=progress))


@np.errstate(all="ignore")
def _goals_unmet(challenge: Challenge, changes: Document, start: Scene, language: str, progress: Progress) -> list[str]:
    scene = _with_changes(start, changes, progress)
    unmet = (goal for goal, met in zip(challenge.goals, challenge.met(scene, start), strict=True) if not met)
    return [_plain(filled(goal.text.said(language), scene, start)) for goal in unmet]


def mark_answers(export: Export, key: AnswerKey, progress: Progress = unwatched) -> Gradebook:
    if not key.tasks:
        raise Refusal("The lesson has no question or challenge to mark.")
    for done, index in enumerate(key.tasks):  # a fault in the lesson is no student's
        key.scenes(index, stage(progress, done / len(key.tasks) / 2, done / len(key.tasks) / 2))

    def mark(check_cancelled: Callable[[], None], path: Path) -> Result:
        return key.mark(_hand_in_at(path, key.lesson), lambda _: check_cancelled())

    results = mark_all(export, lambda cancel: nullcontext(partial(mark, cancel)), stage(progress, 0.5, 1))
    names, twice = Counter(each.student.casefold() for each in results), Message("Another hand-in has the same name.")
    results = tuple(
        replace(each, notes=(*each.notes, twice)) if each.student and names[each.student.casefold()] > 1 else each
        for each in results
    )
    return Gradebook(tuple(map(task_name, key.tasks)), results, tuple(export.ignored))


def _hand_in_at(path: Path, lesson: Lesson) -> HandIn:
    """A student's folder or zip may hold the hand-ins of other lessons too."""
    if is_archive(path):
        with tempfile.TemporaryDirectory(prefix="losslab-zip-", ignore_cleanup_errors=True) as folder:
            if unzip(path, Path(folder), 10 * handin.MOST_BYTES):
                raise Refusal("this zip is damaged, or needs a password.")
            return _hand_in_at(Path(folder), lesson)
    files = sorted(path.rglob(f"[!.]*{handin.SUFFIX}")) if path.is_dir() else [path]
    if not files:
        raise Refusal("it holds no {suffix} file.", suffix=handin.SUFFIX)
    found = [handin.read(file) for file in files]
    fitting = [each for each in found if each.lesson == lesson.key]
    if not fitting:
        raise Refusal("it is for another lesson, {title}.", title=check.quoted(found[0].title or found[0].lesson))
    if any(each != fitting[0] for each in fitting):
        raise Refusal("it holds {count} hand-ins for this lesson, which differ.", count=len(fitting))
    return fitting[0]
