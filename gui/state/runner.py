"""Gradient descent on the worker. The store owns the weights; a run only proposes new ones."""

import time
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from losslab.core.base import numerals
from losslab.core.base.messages import Refusal
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene, Step
from losslab.core.training import descent, fit
from losslab.core.training.descent import Diverged
from losslab.gui.kit.words import worded
from losslab.gui.state.store import Notice, Store
from losslab.gui.state.worker import Task, Worker

LANE = "descent"
SHOW_EVERY = 0.1  # seconds of training on a data set, after which a step is shown anyway


def _interval(scene: Scene, shown: int) -> float:
    """Return the seconds between the steps on show. A small scene starts slowly enough to follow the ball."""
    return 1 / (40 if scene.data else min(60, 8 + shown / 2))


class Runner(QObject):
    def __init__(self, store: Store, worker: Worker) -> None:
        super().__init__(store)
        self._store, self._worker = store, worker
        self._basis: Scene | None = None  # the scene that the job on the worker is continuing from
        self._began: Scene = store.scene  # where the latest stretch of running began
        self._pending = 0  # single steps asked for and not yet shown
        self._shown = 0
        self._due = 0.0
        self._undo_key = object()
        store.changed.connect(self._follow_edit)
        store.jumped.connect(self.stop)

    @property
    def resting(self) -> bool:
        """Whether the run is on, but has nothing to do until the next edit."""
        return self._store.running and not self._worker.busy(LANE)

    def toggle(self) -> None:
        if self._store.running:
            self.stop()
        else:
            self._shown, self._due, self._pending = 0, 0.0, 0
            self._restart(paced=True)
            self._store.set_running(True)

    def stop(self) -> None:
        self._worker.cancel(LANE)
        self._basis, self._pending = None, 0
        self._store.set_running(False)

    def step(self) -> None:
        if self._store.running:
            self.stop()
        self._pending += 1
        self._restart(paced=False)

    def back(self) -> None:
        self.stop()
        self._store.attempt(self.tr("a step back"), descent.back)

    def reset(self) -> None:
        self.stop()
        self._store.attempt(self.tr("the reset"), descent.reset)

    def _follow_edit(self) -> None:
        if self._basis and not self._store.proposing and not _same_problem(self._basis, self._store.scene):
            self._restart(paced=self._store.running)

    def _restart(self, paced: bool) -> None:
        scene = self._basis = self._began = self._store.scene
        store, shown, due, self._undo_key = self._store, self._shown, self._due, object()

        def one_step(task: Task) -> None:
            task.publish(next(descent.descend(scene)))

        def run(task: Task) -> None:
            last, when = scene.step, due
            if store.dragging:  # a step worked out ahead would slow the frame, and the next edit would void it
                task.wait_until(when)
            steps = fit.watch(scene, lambda: 0 if store.dragging else SHOW_EVERY) if scene.data else fit.planned(scene)
            for count, step in enumerate(steps, shown):
                if not scene.optimizer.iterations and descent.at_rest(scene, last, step):
                    return
                task.wait_until(when)
                task.publish(step)
                last, when = step, max(when + _interval(scene, count), time.monotonic() + _interval(scene, count) / 2)
                if store.dragging:
                    task.wait_until(when)

        self._worker.submit(LANE, run if paced else one_step, self._propose, self._ended)

    def _propose(self, step: Step) -> None:
        label = self.tr("the run") if self._store.running else self.tr("the step")
        self._due, self._shown = time.monotonic() + _interval(self._store.scene, self._shown), self._shown + 1
        self._store.proposing = True
        try:
            self._store.edit(label, partial(self._advanced, step), self._undo_key, patient=True)
        except Refusal as refusal:
            self.stop()
            self._store.warn(refusal)
            return
        finally:
            self._store.proposing = False
        self._basis, self._pending = self._store.scene, max(0, self._pending - 1)
        if self._store.held and self._store.running and not _same_weights(self._basis, step):
            self._restart(paced=True)

    def _advanced(self, step: Step, scene: Scene) -> Scene:
        """Take the step, but leave whatever is being dragged where the hand has it."""
        scene, held = descent.advance(scene, step), self._store.held
        return scene if held is None else held(scene)

    def _ended(self, error: Exception | None) -> None:
        if error is None and self._store.running and not self._store.scene.optimizer.iterations:
            self._store.changed.emit()  # at rest
        elif error is None and self._pending:
            self._restart(paced=False)
        else:
            self.stop()
            if isinstance(error, Diverged):
                self._offer_smaller_step(error)
            elif error:
                raise error

    def _offer_smaller_step(self, error: Diverged) -> None:
        began, document = self._began, self._store.document

        def from_before(scene: Scene) -> Scene:
            if scene.W.shape == began.W.shape and _same_split(scene, began):
                scene = scene.at(began.step, began.run.trail).with_run(states=())
            return edits.set_optimizer(scene, step_size=error.safer_step_size)

        def retry() -> None:
            if self._store.document is document:
                self.stop()
                self._store.attempt(self.tr("the smaller step"), from_before)
                self.toggle()

        offer = self.tr("Go back and use {size}").format(size=numerals.brief(error.safer_step_size))
        self._store.noticed.emit(Notice(worded(error), ((offer, retry),), alarm=True))


def _same_weights(scene: Scene, step: Step) -> bool:
    return all(map(np.array_equal, scene.model.parameters, step.model.parameters))


def _same_split(a: Scene, b: Scene) -> bool:
    return (a.data and a.data.split_checksum) == (b.data and b.data.split_checksum)


def _same_problem(a: Scene, b: Scene) -> bool:
    same_arrays = a.W is b.W and a.b is b.b and a.examples is b.examples
    return same_arrays and (a.objective, a.optimizer, a.seed) == (b.objective, b.optimizer, b.seed)
