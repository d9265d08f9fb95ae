"""What the page's panels have in common."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar

from losslab.core import edits
from losslab.core.messages import Refusal
from losslab.core.numerals import brief
from losslab.core.objective import Objective
from losslab.core.regularization.strength import set_strength, studied
from losslab.core.scene import Scene
from losslab.gui.kit.canvas import Note
from losslab.gui.panel import Panel
from losslab.gui.store import Store
from losslab.gui.worker import Task, Worker

Result = TypeVar("Result")
Job = Callable[[Callable[[], None]], Iterator[Result]]


def set_page(scene: Scene, **settings: Any) -> Scene:
    return edits.set_view(scene, "regularization", **settings)


class PenaltyPanel(Panel):
    """A panel that is drawn afresh only when its `subject` changes, so that a drag paints no more than it moves."""

    _drawn: object = None

    @property
    def objective(self) -> Objective:
        return studied(self.scene.objective)

    def subject(self) -> object:
        scene = self.scene
        return scene.examples, id(scene.W), id(scene.b), scene.classes, scene.objective, self.store.dragging

    def follow(self) -> None:
        if (subject := self.subject()) != self._drawn:
            self._drawn, self._kept = subject, self.scene  # keeping the scene keeps those ids from being reused
            super().follow()

    def reserve_hint(self, lines: int) -> None:
        """Keep room for the hint's longest wording, or it would push the plot about during a drag."""
        old, self.hint = self.hint, Note(lines=lines)
        self.body.replaceWidget(old, self.hint)
        old.setParent(None)

    def strength_name(self) -> str:
        return "λ" if self.objective.uses_lambda else self.tr("radius")

    def strength_text(self, value: float) -> str:
        return self.tr("{name} = {value}").format(name=self.strength_name(), value=brief(value))

    def move_strength(self, value: float) -> None:
        if value != (self.scene.objective.lambda_ if self.objective.uses_lambda else self.objective.radius):
            with suppress(Refusal):  # it just stops short of overflowing
                self.store.edit(self.tr("the penalty"), partial(set_strength, value=value), "strength")

    def basis_note(self, used: int, of: int) -> str:
        """Say so when a picture rests on less than the whole model, or the whole training set."""
        sample = self.tr("Uses {used:,} of {of:,} examples.").format(used=used, of=of) if used < of else ""
        return sentences(sample, self.tr("Last layer only.") if self.scene.hidden else "")


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


class Refined(Generic[Result]):
    """Ever better results from the worker. They are dropped as soon as their subject changes."""

    def __init__(
        self, lane: str, store: Store, worker: Worker, show: Callable[[], None], gives_way: bool = False
    ) -> None:
        """A job that `gives_way` stands still during a drag, once there is something to show."""
        self._gives_way = gives_way
        self._lane, self._store, self._worker, self._show = lane, store, worker, show
        self._subject: object = None
        self._asked = False
        self.result: Result | None = None

    def follow(self, subject: object, job: Job[Result], patient: bool) -> None:
        """A `patient` job waits for a drag or a run to end, so that it takes no time from their frames."""

        def work(task: Task) -> None:
            def pause() -> None:
                task.pause()
                while self.result is not None and self._store.dragging and self._gives_way:
                    task.pause(time.monotonic() + 0.05)

            for result in job(pause):
                task.publish(result)

        if subject != self._subject:
            self._worker.cancel(self._lane)
            self._subject, self._asked, self.result = subject, False, None
        if not (self._asked or (patient and (self._store.dragging or self._store.running))):
            self._asked = True
            self._worker.submit(self._lane, work, self._take)

    def rest(self) -> None:
        """Stop any work that is under way. The next `follow` starts it again."""
        if self._worker.busy(self._lane):
            self._worker.cancel(self._lane)
            self._asked = False

    def _take(self, result: Result) -> None:
        self.result = result
        self._show()
