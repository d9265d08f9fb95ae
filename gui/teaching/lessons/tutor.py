"""Takes the window through a lesson. The user's own scene, with its history, waits until the lesson is left."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from losslab.core.base.markup import runs
from losslab.core.base.messages import Message
from losslab.core.io import presets
from losslab.core.io.reference import Search
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons import changes, measures
from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.lessons.lesson import Lesson, Step, Text, Verdict
from losslab.core.teaching.lessons.lessonfile import in_step
from losslab.core.teaching.lessons.panels import RESULTS, telling
from losslab.gui.kit.entry import commit_typing
from losslab.gui.kit.prose import formula
from losslab.gui.kit.words import worded
from losslab.gui.panels.page import Scope
from losslab.gui.state.language import spoken_language
from losslab.gui.state.places import why_settings_are_unwritten
from losslab.gui.state.session import Session
from losslab.gui.state.store import History, borrowed
from losslab.gui.teaching.lessons.progress import progress_in, remember


@dataclass
class Visit:
    """One visit to one step."""

    lesson: Lesson
    index: int
    before: Scene  # at the start of the step, or just before its "what if" was tried
    revealed: bool = False  # the answer or the solution was asked for
    guess: float | None = None
    verdict: Verdict | None = None
    whole_page: bool = False

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def tried(self) -> bool:
        """Whether the step's "what if" has been applied to the scene."""
        return bool(self.revealed and self.step.question and self.step.question.then)

    @property
    def hidden(self) -> frozenset[str]:
        return self.step.question.hide if self.step.question and not self.revealed else frozenset()


class Tutor(QObject):
    moved = Signal()  # to another step, or another stage of one
    began = Signal()
    ended = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._store = session, session.store
        self.visit: Visit | None = None
        self._own: History | None = None
        self._wanted: tuple[Lesson, int] | None = None  # the step whose scene is being made
        self._revealing = False
        self._warned = False  # that progress cannot be saved
        session.opener.reading.ended.connect(self._stop_waiting)
        self._store.changed.connect(self._follow_undo)

    def _stop_waiting(self) -> None:
        self._wanted, self._revealing = None, False

    def _follow_undo(self) -> None:
        """Undoing a "what if" asks its question again."""
        visit = self.visit
        if visit and visit.tried and self._store.scene is visit.before:
            visit.revealed, visit.guess, visit.verdict = False, None, None
            self._announce()

    def start(self, lesson: Lesson) -> None:
        progress = progress_in(lesson)
        undone = [index for index in range(len(lesson.steps)) if index not in progress.done]
        self.go(lesson, next((index for index in undone if index >= progress.at), undone[0] if undone else 0))

    def go(self, lesson: Lesson, index: int) -> None:
        step, language = lesson.steps[index], spoken_language()
        commit_typing()
        self._session.runner.stop()
        self._wanted, self._revealing = (lesson, index), False

        def load(search: Search) -> Scene:
            task = step.question or step.challenge
            for run in runs(step.text.said(language) + (task.because.said(language) if task else "")):
                if run.kind in ("formula", "display"):
                    formula(run.text, run.kind == "display")  # typeset here, so that the window need not wait
            with in_step(index + 1):
                return step.start(search, search.progress)

        self._session.opener.find_data(
            self.tr("the step's scene"), load, partial(self._arrive, lesson, index), Search(lesson.folder)
        )

    def _arrive(self, lesson: Lesson, index: int, scene: Scene) -> None:
        step = lesson.steps[index]
        scene = presets.translated(scene, worded) if step.built_in or lesson in course() else scene
        scene = replace(scene, title=scene.title or lesson.title.said(spoken_language()))
        remember(lesson, index, done=not step.has_task)
        self.take_up(Visit(lesson, index, scene), borrowed(scene))
        self._warn_if_unsaved()

    def take_up(self, visit: Visit, history: History) -> None:
        if self._own is None:
            self._own = self._store.history
            self.began.emit()
        self.visit = visit
        self._store.withholding = RESULTS in visit.hidden
        self._store.resume(history)
        self._session.page_wanted.emit(visit.step.page)
        self.moved.emit()

    def _announce(self) -> None:
        self._store.withholding = bool(self.visit and RESULTS in self.visit.hidden)
        self.moved.emit()
        self._store.changed.emit()

    def leave(self) -> None:
        if self._wanted or self._revealing:
            self._session.opener.reading.cancel()
        own, self._own, self.visit = self._own, None, None
        if own:
            self._store.resume(own)
            self._announce()
            self.ended.emit()

    def scope(self, page: str) -> Scope:
        """On any other page than the step's, all that could tell the answer is covered."""
        if not (visit := self.visit):
            return Scope()
        if page == visit.step.page and not visit.whole_page:
            return Scope(visit.step.show, visit.hidden)
        return Scope(covered=visit.hidden and telling(page) | visit.hidden)

    def show_whole_page(self, whole: bool) -> None:
        if self.visit:
            self.visit.whole_page = whole
            self.moved.emit()

    def restore(self) -> None:
        if self.visit:
            self.go(self.visit.lesson, self.visit.index)

    def neighbour(self, direction: int) -> tuple[Lesson, int] | None:
        """Return the step after or before this one. The course runs on from lesson to lesson."""
        if not self.visit:
            return None
        lesson, index = self._wanted or (self.visit.lesson, self.visit.index)
        steps = [(each, at) for each in (course() if lesson in course() else [lesson]) for at in range(len(each.steps))]
        place = steps.index((lesson, index)) + direction
        return steps[place] if 0 <= place < len(steps) else None

    def turn(self, direction: int) -> None:
        if place := self.neighbour(direction):
            self.go(*place)

    def click(self, direction: int) -> None:
        """What a clicker does: each answer is a stop of its own, going forward and going back."""
        if not (visit := self.visit):
            return
        if direction < 0:
            self.restore() if visit.revealed and not self._wanted else self.turn(-1)
        elif self._wanted:
            lesson, index = self._wanted
            if not lesson.steps[index].has_task:  # an impatient press must not skip an answer
                self.turn(1)
        elif visit.step.has_task and not (visit.revealed or self.solved):
            self.reveal()
        else:
            self.turn(1)

    def reveal(self, guess: float | None = None) -> None:
        """Show the answer to the question, or a solution to the challenge."""
        visit = self.visit
        if not visit or self._wanted or self._revealing:
            return
        question, challenge = visit.step.question, visit.step.challenge
        commit_typing()
        self._session.runner.stop()
        before = self._store.scene if question else visit.before
        wanted = question.then if question else challenge.solution if challenge else {}

        def show(scene: Scene) -> None:
            if visit is self.visit:
                self._session.runner.stop()
                visit.before, visit.revealed, visit.guess = before, True, guess
                visit.verdict = question.judge(guess, scene, before) if question and guess is not None else None
                remember(visit.lesson, visit.index, done=True)
                self._store.edit(self.tr("the answer"), lambda _: scene)
                self._announce()

        if wanted:
            self._revealing = True
            self._session.opener.reading.run(self.tr("Working it out"), partial(changes.changed, before, wanted), show)
        else:
            show(self._store.scene)

    @property
    def solved(self) -> bool:
        visit = self.visit
        return bool(visit and visit.step.challenge and all(visit.step.challenge.met(self._store.scene, visit.before)))

    def note_solved(self) -> None:
        if self.visit:
            remember(self.visit.lesson, self.visit.index, done=True)

    def _warn_if_unsaved(self) -> None:
        cause = why_settings_are_unwritten()
        if cause and not self._warned:
            self._store.warn(Message("Your progress will be lost when LossLab closes. {cause}", cause=cause))
        self._warned = cause is not None

    def words(self, text: Text, as_asked: bool = False) -> str:
        """Return a text in the user's language, with the live numbers in, or those from before a "what if"."""
        visit = self.visit
        assert visit
        scene = visit.before if as_asked and visit.tried else self._store.scene
        return measures.filled(text.said(spoken_language()), scene, visit.before)
