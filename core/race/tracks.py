"""Running the race, and what each racer leaves behind."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from losslab.core import stacks
from losslab.core.arrays import Floats, Ints
from losslab.core.descent import BLOWN_UP, Diverged, descend, draws, takes_minibatches, training_size, whole_batch
from losslab.core.landscape.whole import as_pair
from losslab.core.model import Batch
from losslab.core.optimizers import METHODS, Memory
from losslab.core.race.racers import RACERS, entrant
from losslab.core.scene import Scene, Step
from losslab.core.search import SEARCHES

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
    seconds: Floats | None = None  # unless the racers were run together
    diverged: bool = False

    def index_at(self, step: float) -> int:
        return max(0, int(np.searchsorted(self.steps, step, "right")) - 1)


Race = dict[str, Track]


def judges(scene: Scene) -> tuple[Batch, Batch]:
    """Return the examples that the loss is measured on, and those for the accuracy."""
    if scene.data is None:
        return scene.fed, scene.fed
    train, validation, _ = scene.data.watched
    return scene.data.batch(train), scene.data.batch(validation if len(validation) else train)


def _judged(scene: Scene, W: Floats, b: Floats, steps: Sequence[Step] = ()) -> tuple[Floats, Floats]:
    for_loss, for_accuracy = judges(scene)
    if scene.hidden:
        models = [step.weights for step in steps]
        accuracy = stacks.accuracies_of(np.array([each.scores(for_accuracy).T for each in models]), for_accuracy.y)
        return np.array([each.total(scene.objective, for_loss) for each in models]), accuracy
    scores = stacks.scores_of(for_loss, W, b)
    loss = stacks.totals_of(scene.objective, scores, for_loss.y, W)
    scores = scores if for_accuracy is for_loss else stacks.scores_of(for_accuracy, W, b)
    return loss, stacks.accuracies_of(scores, for_accuracy.y)


def _seen(entry: Scene) -> int:
    return entry.optimizer.batch if takes_minibatches(entry) else training_size(entry)


class _Runner:
    """One racer, with a stopwatch that runs only during its own steps."""

    def __init__(self, entry: Scene, steps: int) -> None:
        self._entry, self._steps = entry, islice(descend(entry), steps)
        points = min(MOST_POINTS, max(10, KEPT_NUMBERS // entry.weights.size))
        self._wanted = set(np.rint(np.linspace(0, 1, points) ** 1.5 * steps).astype(int).tolist())
        if steps <= points:
            self._wanted = set(range(steps + 1))
        self._kept: list[tuple[Step, float]] = [(entry.step, 0.0)]
        self._marks = np.empty((2, 0))
        self._clock, self._diverged, self.done = 0.0, False, False

    def take_turn(self, pause: Callable[[], None]) -> None:
        until = self._clock + TURN_SECONDS
        while not self.done and self._clock < until:
            pause()
            began = time.perf_counter()
            try:
                step = next(self._steps)
            except (StopIteration, Diverged) as end:
                self.done, self._diverged = True, isinstance(end, Diverged)
                return
            self._clock += time.perf_counter() - began
            if step.count in self._wanted:
                self._kept.append((step, self._clock))

    def track(self) -> Track:
        steps, seconds = zip(*self._kept, strict=True)
        kind = np.float32 if self._entry.data else float
        W, b = (np.array(part, kind) for part in zip(*(as_pair(step.weights) for step in steps), strict=True))
        if (judged := self._marks.shape[1]) < len(W):
            self._marks = np.hstack([self._marks, _judged(self._entry, W[judged:], b[judged:], steps[judged:])])
        loss, accuracy = self._marks
        counts = np.array([step.count for step in steps])
        return Track(counts, W, b, loss, accuracy, _seen(self._entry), np.array(seconds), self._diverged)


def run_race(scene: Scene, pause: Callable[[], None] = lambda: None) -> Iterator[Race]:
    """Run each racer by itself, in turns, and yield the standings after each round."""
    runners = {key: _Runner(entrant(scene, racer), scene.race.steps) for key, racer in RACERS.items()}
    race: Race = {}
    while running := [key for key, runner in runners.items() if not runner.done]:
        for key in running:
            runners[key].take_turn(pause)
            race[key] = runners[key].track()
        yield dict(race)


def is_quick(scene: Scene) -> bool:
    """Return whether `quick_race` fits in a frame."""
    return not scene.hidden and training_size(scene) * scene.W.size <= 5_000 and scene.race.steps <= 100


def quick_race(scene: Scene, searches: Race | None = None) -> Race:
    """Run a small race within a frame, without times. Searches that are already known can be handed in."""
    entries = {key: entrant(scene, racer) for key, racer in RACERS.items()}
    race = dict(searches or {})
    for key in SEARCHES.keys() - race.keys():
        steps = [entries[key].step, *islice(descend(entries[key]), scene.race.steps)]
        race[key] = _track(entries[key], np.array([step.W for step in steps]), np.array([step.b for step in steps]))
    descending = [key for key in entries if key not in SEARCHES]
    paths = _descend_together([entries[key] for key in descending], scene.race.steps)
    race |= {
        key: _track(entries[key], path[..., :-1], path[..., -1]) for key, path in zip(descending, paths, strict=True)
    }
    return {key: race[key] for key in RACERS}


def _track(entry: Scene, W: Floats, b: Floats) -> Track:
    loss, accuracy = _judged(entry, W, b)
    sound = np.append(loss <= min(BLOWN_UP * max(1.0, loss[0]), 1e300), False)
    end = max(1, int(sound.argmin()))
    return Track(np.arange(end), W[:end], b[:end], loss[:end], accuracy[:end], _seen(entry), None, end < len(W))


def _descend_together(entries: list[Scene], steps: int) -> Floats:
    """Return each racer's weights at every step, (M, 1 + steps, C, D + 1), with the bias as a last column.

    Every racer scores every example, and a minibatch just gives the others no say in the gradient.
    """
    objective, batch = entries[0].objective, whole_batch(entries[0])
    says = np.full((steps, len(entries), 1, len(batch.y)), 1 / len(batch.y))
    for model, entry in enumerate(entries):
        if takes_minibatches(entry):
            rows = np.array(list(islice(draws(entry), steps)))
            says[:, model] = 0
            says[np.arange(steps)[:, None], model, 0, rows] = 1 / entry.optimizer.batch
    rules = [METHODS[entry.optimizer.method].rule for entry in entries]
    step_sizes = np.array([entry.optimizer.step_size for entry in entries])[:, None, None]
    memories: list[Memory] = [()] * len(entries)
    path = np.tile(np.column_stack([entries[0].W, entries[0].b]), (1 + steps, len(entries), 1, 1))
    toward = np.empty_like(path[0])
    for step in range(steps):
        W, b = path[step, :, :, :-1], path[step, :, :, -1]
        _, by_score = stacks.losses_of(objective.L, stacks.scores_of(batch, W, b), batch.y)
        dW, db = stacks.gradients_of(batch, by_score * says[step])
        if objective.penalized:
            dW = dW + objective.R.pull(W, objective.lambda_)
        for model, gradient in enumerate(np.concatenate([dW, db[:, :, None]], axis=2)):
            toward[model], memories[model] = rules[model](gradient, memories[model])
        path[step + 1] = path[step] - step_sizes * toward
        path[step + 1, :, :, :-1] = objective.R.constrain(path[step + 1, :, :, :-1])
    return path.swapaxes(0, 1)
