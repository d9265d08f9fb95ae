"""Running the race, and what each racer leaves behind."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from losslab.core.analysis.landscape.whole import as_pair
from losslab.core.analysis.optimizers.racers import RACERS, entrant, racers_of
from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief, brief_pair
from losslab.core.fast import stacks
from losslab.core.fast.network import Batch
from losslab.core.scene.scene import Scene, Step
from losslab.core.training.descent import Diverged, descend, takes_minibatches, training_size

KEPT_NUMBERS = 1_200_000  # how many weights one racer's track may hold
MOST_POINTS = 200
TURN_SECONDS = 0.06  # how long each racer runs before the next has its turn


@dataclass(frozen=True, eq=False)
class Track:
    """One racer at K moments."""

    steps: Ints  # (K,)
    W: Floats  # (K, C, D), or for a network as `as_pair` lays it out
    b: Floats
    loss: Floats
    accuracy: Floats
    batch: int  # examples seen in a step
    step_size: float
    seconds: Floats | None = None  # unless the racers were run together
    diverged: int = 0  # the step that blew up, if one did

    def has_diverged(self, step: float) -> bool:
        return 0 < self.diverged <= step

    def index_at(self, step: float) -> int:
        return max(0, int(np.searchsorted(self.steps, step, "right")) - 1)


Race = dict[str, Track]


def race_headline(race: Race, step: int) -> Message:
    """Say who leads at a step. A long race keeps only some steps, and each racer counts with the last that it kept."""
    losses = {key: float(track.loss[track.index_at(step)]) for key, track in race.items()}
    sound = sorted((key for key in race if not race[key].has_diverged(step)), key=losses.__getitem__)
    if not sound:
        return Message("By step {step}, every racer has diverged.", step=step)
    step = max(int(race[key].steps[race[key].index_at(step)]) for key in sound)
    least, most, name = losses[sound[0]], losses[sound[-1]], RACERS[sound[0]].title
    blanks = {"step": step, "loss": brief(least, 3)}
    if len(sound) == 1:
        return Message("At step {step}, {name} has a loss of {loss}.", name=name, **blanks)
    if losses[sound[1]] - least <= 1e-6 * abs(least):
        return Message("At step {step}, the lead is shared, at a loss of {loss}.", **blanks)
    blanks["loss"], blanks["worst"] = brief_pair(least, most)
    blanks |= {"name": name, "last": RACERS[sound[-1]].title}
    return Message("At step {step}, {name} leads with a loss of {loss}. {last} is last, with {worst}.", **blanks)


def evaluation_batches(scene: Scene) -> tuple[Batch, Batch]:
    """Return the examples that the loss is measured on, and those for the accuracy."""
    if scene.data is None:
        return scene.network_input, scene.network_input
    train, validation, _ = scene.data.watched
    return scene.data.batch(train), scene.data.batch(validation if len(validation) else train)


def caveats(scene: Scene, examples: int) -> list[Message]:
    """Say how a slice of the loss on so many examples differs from what training meets."""
    sampled = [Message("The loss is of {count} examples.", count=f"{examples:,}")] if scene.data and examples else []
    return sampled + [Message("Max norm is left out.")] * scene.objective.R.is_constraint


def loss_and_accuracy(scene: Scene, W: Floats, b: Floats, steps: Sequence[Step] = ()) -> tuple[Floats, Floats]:
    """Return the loss and the accuracy of each of a stack of weights. A network's are read from its `steps`."""
    for_loss, for_accuracy = evaluation_batches(scene)
    if not scene.model.is_linear:
        models = [step.model for step in steps]
        accuracy = stacks.accuracies_of(np.array([each.scores(for_accuracy).T for each in models]), for_accuracy.y)
        return np.array([each.total(scene.objective, for_loss) for each in models]), accuracy
    scores = stacks.scores_of(for_loss, W, b)
    loss = stacks.totals_of(scene.objective, scores, for_loss.y, W)
    scores = scores if for_accuracy is for_loss else stacks.scores_of(for_accuracy, W, b)
    return loss, stacks.accuracies_of(scores, for_accuracy.y)


def examples_a_step(entry: Scene) -> int:
    return entry.optimizer.batch if takes_minibatches(entry) else training_size(entry)


class _Runner:
    """One racer, with a stopwatch that runs only during its own steps."""

    def __init__(self, entry: Scene, steps: int) -> None:
        self._entry, self._steps = entry, islice(descend(entry), steps)
        points = min(MOST_POINTS, max(10, KEPT_NUMBERS // entry.model.size))
        self._wanted = set(np.rint(np.linspace(0, 1, points) ** 1.5 * steps).astype(int).tolist())
        if steps <= points:
            self._wanted = set(range(steps + 1))
        self._kept: list[tuple[Step, float]] = [(entry.step, 0.0)]
        self._metrics = np.empty((2, 0))
        self._clock, self._diverged, self.done = 0.0, 0, False

    def take_turn(self, check_cancelled: Callable[[], None]) -> None:
        until = self._clock + TURN_SECONDS
        while not self.done and self._clock < until:
            check_cancelled()
            began = time.perf_counter()
            try:
                step = next(self._steps)
            except (StopIteration, Diverged) as end:
                self.done, self._diverged = True, end.count if isinstance(end, Diverged) else 0
                return
            self._clock += time.perf_counter() - began
            if step.count in self._wanted:
                self._kept.append((step, self._clock))

    def track(self) -> Track:
        steps, seconds = zip(*self._kept, strict=True)
        kind = np.float32 if self._entry.data else float
        W, b = (np.array(part, kind) for part in zip(*(as_pair(step.model) for step in steps), strict=True))
        if (known := self._metrics.shape[1]) < len(W):
            self._metrics = np.hstack(
                [self._metrics, loss_and_accuracy(self._entry, W[known:], b[known:], steps[known:])]
            )
        loss, accuracy = self._metrics
        counts = np.array([step.count for step in steps])
        settings = examples_a_step(self._entry), self._entry.optimizer.step_size
        return Track(counts, W, b, loss, accuracy, *settings, np.array(seconds), self._diverged)


def run_race(scene: Scene, check_cancelled: Callable[[], None] = lambda: None) -> Iterator[Race]:
    """Run each racer by itself, in turns, and yield the standings after each round."""
    runners = {key: _Runner(entrant(scene, racer), scene.views.race.steps) for key, racer in racers_of(scene).items()}
    race: Race = {}
    while running := [key for key, runner in runners.items() if not runner.done]:
        for key in running:
            runners[key].take_turn(check_cancelled)
            race[key] = runners[key].track()
        yield dict(race)
