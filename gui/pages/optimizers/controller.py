"""Keeps the race up to date with the scene: within the frame if it is small, and otherwise on the worker."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor

from losslab.core.analysis.landscape.plane import Plane
from losslab.core.analysis.optimizers.quick import is_quick, quick_race
from losslab.core.analysis.optimizers.race_map import Projection, plane_for, projection_of
from losslab.core.analysis.optimizers.racers import RACERS, race_settings
from losslab.core.analysis.optimizers.tracks import Race, run_race
from losslab.core.base.numerals import fixed, percent
from losslab.core.scene.scene import Scene
from losslab.core.training.descent import training_size
from losslab.core.training.search import SEARCHES
from losslab.gui.kit.theme import Colors, faded
from losslab.gui.kit.words import worded
from losslab.gui.pages.optimizers.marks import color_of
from losslab.gui.state.latest import CancelCheck, Job, Latest
from losslab.gui.state.session import Session

UNASKED_WORK = 3e9  # a longer race waits for its button
Progress = tuple[Race, Plane, Projection]


def landscape_inputs(scene: Scene) -> object:
    """Return what the loss over all weights depends on, and the seed that chooses a view of it."""
    return scene.raw_examples, scene.data, scene.model_kind, scene.objective, scene.seed


def _timed_race(scene: Scene, shown: Plane | None, check_cancelled: CancelCheck) -> Iterator[Progress]:
    """Run each racer by itself, which also times it. A quick race keeps the plane that is on show."""
    kept = shown if is_quick(scene) else None
    for race in run_race(scene, check_cancelled):
        plane = kept or plane_for(scene, race)
        yield race, plane, projection_of(race, plane)


class RaceController(QObject):
    advanced = Signal()
    pointed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._store = session.store
        self.race: Race = {}
        self.plane: Plane | None = None
        self.projection: Projection | None = None
        self.lit: str | None = None  # the racer under the mouse
        self._raced: Scene | None = None
        self._run = Latest[Progress](
            "race", session.store, session.worker, self._take, on_end=session.reporting(self.advanced.emit)
        )

    def point(self, key: str | None) -> None:
        if key != self.lit:
            self.lit = key
            self.pointed.emit()

    def tint(self, key: str, colors: Colors) -> QColor:
        """Return a racer's colour, faded while another is picked out."""
        return color_of(key, colors) if self.lit in (None, key) else faded(color_of(key, colors), 0.25)

    def describe(self, key: str) -> str:
        """Say how a racer is doing at the moment on show."""
        name = worded(RACERS[key].title)
        if (track := self.race.get(key)) is None:
            return name
        if track.has_diverged(self.step):
            return self.tr("{name} diverged at step {step}").format(name=name, step=track.diverged)
        index = track.index_at(self.step)
        text = self.tr("{name} at step {step}: loss {loss}, accuracy {accuracy}")
        loss, accuracy = fixed(track.loss[index], 3), percent(track.accuracy[index])
        return text.format(name=name, step=track.steps[index], loss=loss, accuracy=accuracy)

    @property
    def busy(self) -> bool:
        return self._run.busy

    @property
    def needs_asking(self) -> bool:
        scene = self._store.scene
        return training_size(scene) * scene.model.size * scene.views.race.steps > UNASKED_WORK

    @property
    def step(self) -> int:
        """The step that the scrubber is at."""
        view = self._store.scene.views.race
        return round(view.moment * view.steps)

    def refresh(self) -> None:
        store, scene, old = self._store, self._store.scene, self._raced
        same_landscape = old is not None and landscape_inputs(old) == landscape_inputs(scene)
        view = scene.views.race
        if old and (old.views.race.racers, old.views.race.weight_axes) != (view.racers, view.weight_axes):
            same_landscape = False
        same_start = old and same_landscape and old.model == scene.model and old.views.race.steps == view.steps
        if not (old and same_start and old.optimizer == scene.optimizer and race_settings(old) == race_settings(scene)):
            self._raced = scene
            known = {key: self.race[key] for key in SEARCHES if key in self.race} if same_start else None
            self.race = quick_race(scene, known) if is_quick(scene) else {}
            if not (same_landscape and self.plane and (same_start or store.dragging)):
                self.plane = plane_for(scene, self.race) if self.race else None
            self.projection = projection_of(self.race, self.plane) if self.race and self.plane else None
        self._run.follow(self._raced, self._job(), wait=self.needs_asking or store.dragging or store.running)

    def rest(self) -> None:
        """A race that is out of sight would only hold up what is on show."""
        self._run.rest()

    def refit(self) -> None:
        if self.race:
            self.plane = plane_for(self._store.scene, self.race)
            self.projection = projection_of(self.race, self.plane)
            self.advanced.emit()

    def start(self) -> None:
        self._run.start(self._job())

    def start_if_unraced(self) -> None:
        if not (self.race or self.busy):
            self.toggle()

    def toggle(self) -> None:
        if self.busy:
            self._run.stop()
        else:
            self.start()
        self.advanced.emit()

    def _job(self) -> Job[Progress]:
        return partial(_timed_race, self._store.scene, self.plane)

    def _take(self) -> None:
        assert self._run.result
        self.race, self.plane, self.projection = self._run.result
        self.advanced.emit()
