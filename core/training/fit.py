"""Running a planned descent to its end: watched, with learning curves, or as fast as possible."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import islice

from losslab.core.data.dataset import Progress, unwatched
from losslab.core.scene.scene import Scene, Step
from losslab.core.training.descent import Diverged, descend, takes_minibatches
from losslab.core.training.metrics import record

MOST_RECORDS = 400


def steps_left(scene: Scene) -> int | None:
    """Return how many steps remain of the planned run, or None if it has no end or is already past it."""
    left = scene.optimizer.iterations - scene.run.steps
    return left if left > 0 else None


def planned(scene: Scene) -> Iterator[Step]:
    return islice(descend(scene), steps_left(scene))


def watch(scene: Scene, patience: Callable[[], float] = lambda: math.inf) -> Iterator[Step]:
    """Yield the steps worth showing, with the history so far: each one at first, then about a hundred in all.

    Where steps are slow, one is also yielded whenever `patience()` seconds have passed.
    """
    history = scene.run.history or (record(scene, scene.step),)
    records, early = (40, 2) if scene.kind.slow_scores else (100, 8)  # or scoring would take as long as training
    stride, shown = max(1, scene.optimizer.iterations // records), time.monotonic()
    for step in planned(scene):
        due = step.count - history[-1].step >= min(stride, max(1, step.count // early))
        if due or step.count == scene.optimizer.iterations:
            history = (*(history if len(history) < MOST_RECORDS else history[::2]), record(scene, step))
        elif time.monotonic() - shown < patience():
            continue
        yield replace(step, history=history)
        shown = time.monotonic()


@dataclass(frozen=True, eq=False)
class Outcome:
    scene: Scene  # at its last finite step
    losses: list[float]  # of each step's batch
    diverged: Diverged | None


def _threads_for(scene: Scene) -> AbstractContextManager[object]:
    from threadpoolctl import threadpool_limits

    most = scene.kind.minibatch_threads
    return threadpool_limits(most) if most and scene.data and takes_minibatches(scene) else nullcontext()


def fit(scene: Scene, progress: Progress = unwatched) -> Outcome:
    """Train to the end of the planned run, as fast as possible."""
    step, losses, diverged = scene.step, [], None
    count = steps_left(scene) or 0
    try:
        with _threads_for(scene):
            for step in islice(descend(scene), count):
                losses.append(step.loss)
                progress(len(losses) / count)
    except Diverged as error:
        diverged = error
    return Outcome(scene.at(step, ()), losses, diverged)
