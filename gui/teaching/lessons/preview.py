"""The step being edited, on show in the window. What is done to its scene there comes back as changes to the step."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from losslab.core.base.messages import Message, Refusal
from losslab.core.io import presets
from losslab.core.io.reference import Search
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons import recording
from losslab.core.teaching.lessons.lesson import Lesson, Step
from losslab.core.teaching.lessons.outcome import Outcome, Phase, changes_in
from losslab.gui.kit.words import worded
from losslab.gui.state.progress_tasks import ProgressTask
from losslab.gui.state.session import Session
from losslab.gui.state.store import borrowed
from losslab.gui.teaching.lessons.proof import EditorVisit
from losslab.gui.teaching.lessons.tutor import Tutor

LANE = "editor"
SETTLE_MS = 120  # after which an edit joins the step, and between updates of the answer during a drag or a run


def _recipe(step: Step, phase: Phase) -> object:
    """All that decides the scene in a phase."""
    from_start = phase is Phase.ANSWERED and bool(step.challenge)
    changes = [changes_in(step, each) for each in Phase if each <= phase]
    return step.scene, step.example, "margins" in step.without, phase, from_start, changes


def _look(step: Step) -> object:
    return step.page, step.topic, step.show, step.without, step.text_alone, step.picture, step.listing


class Preview(QObject):
    restarted = Signal(object)  # the keys that make the step start on the scene on show
    recorded = Signal(object)  # the changes that lead into a later phase
    worked_out = Signal()

    def __init__(self, editor: QWidget, session: Session, tutor: Tutor) -> None:
        super().__init__(editor)
        self._editor, self._session, self._store, self._tutor = editor, session, session.store, tutor
        self._working = ProgressTask(LANE, session.store, session.worker)
        self.lesson: Lesson | None = None  # of the step alone, with nothing kept back or played
        self.fault: Refusal | None = None
        self.busy = False  # putting a scene or a page on show, which is not the user's doing
        self._step: Step | None = None
        self._phase = Phase.START
        self._start: Scene | None = None
        self._outcome: Outcome | None = None
        self._shown: Scene | None = None  # the scene on show, as far as the step accounts for it
        self._loading = self._keeping = self._leaving = False
        self._soon = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._soon.timeout.connect(self._settle)
        self._store.changed.connect(self._follow)
        self._store.jumped.connect(self._let_go)
        session.opener.reading.ended.connect(self._stop_loading)

    @property
    def ready(self) -> bool:
        return self._shown is not None and self.visiting

    @property
    def start(self) -> Scene | None:
        return self._store.scene if self.ready and self._phase is Phase.START else self._start

    @property
    def outcome(self) -> Outcome | None:
        """None while it is being worked out. A drag counts at once, if no further changes follow it."""
        if not (self._outcome and (step := self._step)):
            return None
        scenes, phase = self._outcome.scenes, self._phase
        if self.ready and self._store.scene is not self._shown:
            if any(changes_in(step, each) for each in Phase if each > phase):
                return None
            now = self._store.scene
            scenes = (scenes[0] if phase else now, scenes[1] if phase is Phase.ANSWERED else now, now)
        return Outcome(step, scenes)

    @property
    def visiting(self) -> bool:
        return isinstance(self._tutor.visit, EditorVisit)

    def show(self, lesson: Lesson, phase: Phase) -> None:
        """Show the only step of `lesson`. Only what has changed since the last call is worked out again."""
        old, step, visiting = self._step, lesson.steps[0], self.visiting

        def differs(phase: Phase) -> bool:
            return not old or _recipe(old, phase) != _recipe(step, phase)

        if not (self._keeping or (visiting and phase is self._phase and not differs(phase))):
            self._shown = None
        if differs(Phase.START):
            self._start, self._loading = self._shown if self._keeping else None, False
        if differs(Phase.ANSWERED):
            self._outcome = self.fault = None
            self._working.cancel()
        self._step, self._phase = step, phase
        self.lesson = replace(lesson, steps=(replace(step, question=None, challenge=None, play=None, secret=()),))
        if visiting and self._tutor.visit:
            self._tutor.visit.lesson = self.lesson
        if self._shown and old and _look(old) != _look(step):
            self._present(None)
        self._go_on()

    def close(self) -> None:
        """The user's own scene comes back."""
        self.keep()
        self._working.cancel()
        self._step = self._start = self._outcome = self._shown = self.fault = None
        if self.visiting:
            self._tutor.leave()

    def _go_on(self) -> None:
        """Do what is still to do: make the first scene, work out the rest, and put the phase on show."""
        step, start = self._step, self._start
        if not (step and self.lesson):
            return
        if not (start or self.fault or self._loading):
            load, arrive, search = partial(_loaded, step), partial(self._arrive, step), Search(self.lesson.folder)
            self._session.opener.find_data(self.tr("the step's scene"), load, arrive, search, self._fail_to_load)
            self._loading = True
        if start and not (self._outcome or self.fault or self._session.worker.busy(LANE)):
            self._working.run("", partial(Outcome.of, step, start), self._finish, self._fail)
        if start and not self._shown and (self._phase is Phase.START or self._outcome or self.fault):
            self._present(self._outcome.scenes[self._phase] if self._outcome else start)
        self.worked_out.emit()

    def _stop_loading(self) -> None:
        self._loading = False

    def _fail_to_load(self) -> None:
        if not self._start:
            self._fail(Refusal("This step's scene could not be made, so the window shows another."))

    def _arrive(self, step: Step, loaded: tuple[Scene, bool]) -> None:
        if self._step and not self._start and _recipe(step, Phase.START) == _recipe(self._step, Phase.START):
            scene, data_moved = loaded
            self._start, self.fault = presets.translated(scene, worded) if step.built_in else scene, None
            self._go_on()
            if data_moved:
                self.restarted.emit(recording.scene_entries(scene))

    def _finish(self, outcome: Outcome) -> None:
        self._outcome, shown = outcome, self._shown
        if self._phase and shown is self._store.scene and not recording.same(outcome.scenes[self._phase], shown):
            self._shown = None
            self._store.warn(
                Message("Only settings, scores, weights and one run can be recorded. This is what students will see.")
            )
        self._go_on()

    def _fail(self, refusal: Refusal) -> None:
        self.fault = refusal
        if self._phase:
            self._shown = None
        self._go_on()

    def _present(self, scene: Scene | None) -> None:
        """With no scene, only the panels change."""
        assert self.lesson and self._start
        if self._leaving or not (self.visiting or self._editor.isVisible()):
            return
        focus, self.busy = self._editor.window().focusWidget(), True
        self._tutor.take_up(EditorVisit(self.lesson, 0, self._start), borrowed(scene) if scene else self._store.history)
        self._shown, self.busy = self._store.scene, False
        if focus and self._editor.isAncestorOf(focus):
            focus.setFocus()

    def _let_go(self) -> None:
        """The store is about to hold another scene. If that is because the visit is over, this is the last chance."""
        if not self.visiting:
            self._leaving = True
            self.keep()
            self._leaving, self._shown = False, None

    def _follow(self) -> None:
        if self.ready and not (self.busy or self._soon.isActive()) and self._store.scene is not self._shown:
            self._soon.start()

    def _settle(self) -> None:
        if not (self._store.dragging or self._store.running):
            self.keep()
        self.worked_out.emit()

    def keep(self) -> None:
        """Make whatever has been done to the scene part of the step."""
        step, reached, now = self._step, self._shown, self._store.scene
        if not (step and reached) or self.busy or now is reached:
            return
        if self._phase and not (self._outcome or self.fault):  # the scene to compare with is still being made
            self._soon.start()
            return
        self._shown, self._keeping = now, True
        if self._phase is Phase.START:
            self.restarted.emit(recording.start_entries(step.changes, reached, now))
        else:
            origin = self._outcome.origin(self._phase) if self._outcome else self._start or reached
            self.recorded.emit(recording.recorded(origin, changes_in(step, self._phase), reached, now))
        self._keeping = False
        if self._step is step and self._phase and self._outcome:  # the step took none of it
            self._finish(self._outcome)


def _loaded(step: Step, search: Search) -> tuple[Scene, bool]:
    """Return the step's first scene, and whether its data was not where or what the step says."""
    return step.start(search, search.progress), bool(search.moved_to or search.accept_changes)
