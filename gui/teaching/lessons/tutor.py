"""Takes the window through a lesson. The user's own scene, with its history, waits until the lesson is left."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from PySide6.QtCore import QObject, Signal

from losslab.core.base.jsonfile import Document
from losslab.core.base.markup import runs
from losslab.core.base.messages import Message
from losslab.core.data.dataset import Progress
from losslab.core.io import presets, scenefile
from losslab.core.io.reference import Search
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons import measures, motion
from losslab.core.teaching.lessons.changes import Changes
from losslab.core.teaching.lessons.course import course
from losslab.core.teaching.lessons.guesses import slip_in
from losslab.core.teaching.lessons.lesson import Lesson, Question, Step, Text, Verdict
from losslab.core.teaching.lessons.lessonfile import in_step
from losslab.core.teaching.lessons.panels import PARTS, RESULTS, panels_of, telling
from losslab.core.teaching.lessons.secrets import mask_for
from losslab.gui.kit.entry import commit_typing
from losslab.gui.kit.prose import formula
from losslab.gui.kit.words import worded
from losslab.gui.panels.page import Scope
from losslab.gui.state.language import spoken_language
from losslab.gui.state.places import why_settings_are_unwritten
from losslab.gui.state.session import Session
from losslab.gui.state.store import History, borrowed
from losslab.gui.teaching.lessons.progress import keep_work, progress_in, remember

REVEAL_SECONDS, FRAMES_A_SECOND, MOST_FRAMES = 1.0, 30, 300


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
    slip: Message | None = None  # the common mistake that would give this guess
    typed: float | None = None  # a guess that has not been given yet
    unplayed: Scene | None = None  # the scene from which the step's "play" was played, once it has been
    untouched: Scene | None = None  # what the play led to, if the student had changed nothing before it
    moving: bool = False  # whether the answer is on its way, in an animation

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def tried(self) -> bool:
        """Whether the step's "what if" has been applied to the scene."""
        return bool(self.revealed and self.step.question and self.step.question.then)

    @property
    def hidden(self) -> frozenset[str]:
        return self._open_question.hide if self._open_question else frozenset()

    @property
    def secrets(self) -> tuple[measures.Quantity, ...]:
        return self.step.secret + (self._open_question.secret if self._open_question else ())

    @property
    def _open_question(self) -> Question | None:
        return None if self.revealed or self.moving else self.step.question

    @property
    def shows_panels(self) -> bool:
        return self.whole_page or not self.step.text_alone

    @property
    def has_exhibit(self) -> bool:
        return bool(self.step.picture or self.step.listing) and not self.whole_page


def _changes(start: Scene, end: Scene) -> Document:
    """Return the entries of the scene file that differ."""
    old, new = map(scenefile.to_document, (start, end))
    return {key: new.get(key) for key in old | new if new.get(key) != old.get(key)}


class Tutor(QObject):
    moved = Signal()  # to another step, or another stage of one
    began = Signal()
    ended = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._store = session, session.store
        self.visit: Visit | None = None
        self.remembers = True  # whether the visits count towards the user's progress
        self._own: History | None = None
        self._wanted: tuple[Lesson, int] | None = None  # the step whose scene is being made
        self._revealing = False  # whether the scenes of an animation are being made
        self._warned = False  # that progress cannot be saved
        session.opener.reading.ended.connect(self._stop_waiting)
        self._store.changed.connect(self._follow_undo)

    def _stop_waiting(self) -> None:
        self._wanted, self._revealing = None, False

    def _follow_undo(self) -> None:
        """Undoing a "what if" asks its question again, and undoing a play offers it again."""
        if not (visit := self.visit) or self._session.animation.playing:
            return
        if visit.tried and self._store.scene is visit.before:
            visit.revealed, visit.guess, visit.verdict = False, None, None
            self._announce()
        elif self._store.scene is visit.unplayed:
            visit.unplayed = None
            self.moved.emit()

    def start(self, lesson: Lesson) -> None:
        progress = progress_in(lesson)
        undone = [index for index in range(len(lesson.steps)) if index not in progress.done]
        self.go(lesson, next((index for index in undone if index >= progress.at), undone[0] if undone else 0))

    def go(self, lesson: Lesson, index: int) -> None:
        step, language = lesson.steps[index], spoken_language()
        commit_typing()
        self._session.runner.stop()
        self._session.animation.finish()
        self._wanted, self._revealing = (lesson, index), False

        def load(search: Search) -> Scene:
            task = step.question or step.challenge
            for run in runs(step.text.said(language) + (task.because.said(language) if task else "")):
                if run.kind in ("formula", "display"):
                    formula(run.text, run.kind == "display")  # typeset here, so that the window need not wait
            with in_step(index + 1):
                return step.start(search, search.progress)

        self._session.opener.find_data(
            self.tr("the step's scene"), load, partial(self.arrive, lesson, index), Search(lesson.folder)
        )

    def arrive(self, lesson: Lesson, index: int, scene: Scene) -> None:
        step = lesson.steps[index]
        scene = presets.translated(scene, worded) if step.built_in or lesson in course() else scene
        scene = replace(scene, title=scene.title or lesson.title.said(spoken_language()))
        if self.remembers:
            remember(lesson, index, done=not step.has_task)
        self.take_up(Visit(lesson, index, scene), borrowed(scene))
        ahead = step.play.changes if step.play else step.question.then if step.question else {}
        if after := motion.outcome(scene, ahead):
            self._store.foreseen.emit([after])
        if self.remembers:
            self._warn_if_unsaved()

    def take_up(self, visit: Visit, history: History) -> None:
        if self._own is None:
            self._own = self._store.history
            self.began.emit()
        self.visit = visit
        self._withhold()
        self._store.resume(history)
        self._session.page_wanted.emit(visit.step.page)
        self.moved.emit()

    def _withhold(self) -> None:
        visit, store = self.visit, self._store
        secrets, before = (visit.secrets, visit.before) if visit else ((), store.scene)
        store.withholding = bool(visit and RESULTS in visit.hidden)
        store.masking = lru_cache(2)(partial(mask_for, secrets, before=before, worded=worded))

    def _announce(self) -> None:
        self._withhold()
        self.moved.emit()
        self._store.changed.emit()

    def leave(self) -> None:
        if self._wanted or self._revealing:
            self._session.opener.reading.cancel()
        own, self._own, self.visit = self._own, None, None
        if own:
            self._withhold()
            self._store.resume(own)
            self._announce()
            self.ended.emit()

    def scope(self, page: str) -> Scope:
        """If a question covers any panel, then on other pages all that could tell the answer is covered."""
        if not (visit := self.visit):
            return Scope()
        parts = visit.hidden & set(PARTS) - set(panels_of(visit.step.page))
        covered = visit.hidden - parts
        if page == visit.step.page and not visit.whole_page:
            return Scope(visit.step.show, covered, without=parts | set(visit.step.without))
        return Scope(covered=covered and telling(page) | covered, without=parts)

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
        """What a clicker does: play, then reveal, then go on. Going back first puts the step as it began."""
        if not (visit := self.visit):
            return
        if direction < 0:
            begun = visit.revealed or visit.unplayed or self._session.animation.playing
            self.restore() if begun and not self._wanted else self.turn(-1)
        elif self._session.animation.playing:
            self._session.animation.finish()
        elif self._wanted:
            step = self._wanted[0].steps[self._wanted[1]]
            if not (step.has_task or step.play):  # an impatient press must skip neither
                self.turn(1)
        elif self.will_play:
            self.play()
        elif self.will_reveal:
            self.reveal()
        else:
            self.turn(1)

    @property
    def will_play(self) -> bool:
        visit = self.visit
        return bool(visit and visit.step.play and not (visit.unplayed or visit.revealed))

    @property
    def will_reveal(self) -> bool:
        visit = self.visit
        return bool(visit and visit.step.has_task and not (visit.revealed or self.solved))

    def play(self, then: Callable[[], None] = lambda: None) -> None:
        """Play what the step has to play. A second time, it starts from where it did the first."""
        visit = self._ready_visit()
        if not (visit and (play := visit.step.play)):
            return
        start = visit.unplayed or self._store.scene

        def played() -> None:
            visit.unplayed, visit.untouched = start, self._store.scene if start is visit.before else None
            self.moved.emit()
            then()

        self._animate(self.tr("the play"), start, play.changes, play.seconds, lambda: None, played)

    def reveal(self, guess: float | None = None) -> None:
        """Show the answer to the question, or a solution to the challenge."""
        if not (visit := self._ready_visit()):
            return
        question = visit.step.question
        if question and self.will_play:  # the question is about the scene after it
            self.play(partial(self.reveal, guess))
            return
        before = self._store.scene if question else visit.before
        wanted = visit.step.revealing
        guess, start = visit.typed if guess is None else guess, visit.before

        def begin() -> None:
            visit.before, visit.moving = before, True
            self._announce()

        def show() -> None:
            scene = self._store.scene
            visit.before, visit.revealed, visit.moving, visit.guess = before, True, False, guess
            visit.verdict = visit.slip = None
            if question and guess is not None:
                visit.verdict = question.judge(guess, scene, before)
                visit.slip = slip_in(guess, question.answer, scene, before) if question.answer else None
            if question:
                verdict, edited = visit.verdict, before is not start and before is not visit.untouched
                own = {"changes": _changes(start, before)} if edited and verdict is Verdict.RIGHT else {}
                keep_work(visit.lesson, visit.index, guess=guess, verdict=verdict and verdict.name.lower(), **own)
            remember(visit.lesson, visit.index, done=True)
            self._announce()

        self._animate(self.tr("the answer"), before, wanted, REVEAL_SECONDS, begin, show) if wanted else show()

    def _ready_visit(self) -> Visit | None:
        """Bring everything to rest, and return the visit unless it is waiting for the worker."""
        if self._wanted or self._revealing:
            return None
        commit_typing()
        self._session.runner.stop()
        self._session.animation.finish()
        return None if self._revealing else self.visit

    def _animate(
        self,
        label: str,
        start: Scene,
        changes: Changes,
        seconds: float,
        begin: Callable[[], None],
        end: Callable[[], None],
    ) -> None:
        visit, count = self.visit, min(MOST_FRAMES, round(seconds * FRAMES_A_SECOND))

        def make(progress: Progress) -> list[Scene]:
            scenes = motion.frames(start, changes, count, progress)
            return [start, *scenes[:-1], scenes[-1].trainable()]

        def show(scenes: list[Scene]) -> None:
            if visit is self.visit:
                self._session.runner.stop()
                begin()
                self._session.animation.play(label, scenes, seconds, end)

        self._revealing = True
        self._session.opener.reading.run(self.tr("Working it out"), make, show)

    @property
    def solved(self) -> bool:
        visit = self.visit
        if not (visit and visit.step.challenge) or visit.moving or self._session.animation.playing:
            return False
        return all(visit.step.challenge.met(self._store.scene, visit.before))

    def note_solved(self) -> None:
        """Keep the entries of the scene file that the student changed, unless they were shown how."""
        if not ((visit := self.visit) and self.remembers):
            return
        remember(visit.lesson, visit.index, done=True)
        if not visit.revealed:
            keep_work(visit.lesson, visit.index, changes=_changes(visit.before, self._store.scene))

    def _warn_if_unsaved(self) -> None:
        cause = why_settings_are_unwritten()
        if cause and not self._warned:
            self._store.warn(Message("Your progress will be lost when LossLab closes. {cause}", cause=cause))
        self._warned = cause is not None

    def words(self, text: Text, as_asked: bool = False) -> str:
        """Return a text in the user's language, with the live numbers in, or those from before a "what if"."""
        visit = self.visit
        assert visit
        scene = visit.before if as_asked and (visit.tried or visit.moving) else self._store.scene
        return measures.filled(text.said(spoken_language()), scene, visit.before)
