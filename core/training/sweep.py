"""Grid search: training every pair of a step size and a lambda at once.

The models see the same batches, so their weights are stacked into one tall W, and each batch is
fetched once and multiplied once.
"""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from losslab.core.base.arrays import Flags, Floats
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import rounded
from losslab.core.fast import stacks
from losslab.core.fast.network import linear
from losslab.core.ml.descent import Parameters, gradient_descent
from losslab.core.ml.optimizers import State
from losslab.core.scene import edits
from losslab.core.scene.layers import started
from losslab.core.scene.scene import Scene, Step
from losslab.core.scene.tuning import usual_lambda
from losslab.core.training.descent import BLOWN_UP, batches
from losslab.core.training.fit import fit
from losslab.core.training.metrics import metrics_of, with_end_records

STEP_FACTORS = (0.1, 1, 10, 100)
LAMBDA_FACTORS = (0.01, 0.1, 1, 10)
LOOKS = 8  # how often the models are scored on the way


@dataclass(frozen=True, eq=False)
class Sweep:
    """The grid after `count` steps. Arrays are indexed [lambda, step size]."""

    start: Scene
    step_sizes: tuple[float, ...]
    lambdas: tuple[float, ...]
    count: int
    accuracy: Floats  # on the validation split; NaN where the run diverged
    ends: dict[tuple[int, ...], Step]  # of the cells that have been trained so far

    def settings(self, row: int, column: int) -> Scene:
        optimizer = replace(self.start.optimizer, step_size=self.step_sizes[column], automatic=False)
        return replace(
            self.start, optimizer=optimizer, objective=replace(self.start.objective, lambda_=self.lambdas[row])
        )

    def scene(self, row: int, column: int) -> Scene:
        """Return the start's scene with one cell's settings and trained weights."""
        start = self.settings(row, column)
        return with_end_records(start, start.at(self.ends[row, column], ()))


def grid_around(scene: Scene) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Return four step sizes and four lambdas, a factor of ten apart, around the scene's own."""
    lambda_ = scene.objective.lambda_ or (usual_lambda(scene.data) if scene.data else 0.01)
    step_sizes = tuple(rounded(scene.optimizer.step_size * factor, 2) for factor in STEP_FACTORS)
    return step_sizes, tuple(rounded(lambda_ * factor, 2) for factor in LAMBDA_FACTORS)


class _Stack:
    """Some of the models, trained side by side. Each array has a leading axis for the model."""

    def __init__(self, scene: Scene, step_sizes: Floats, lambdas: Floats) -> None:
        self._scene, self._batches = scene, batches(scene)
        self._step_sizes, self._lambdas = (part.astype(np.float32)[:, None, None] for part in (step_sizes, lambdas))
        self.W = np.tile(scene.W.astype(np.float32), (len(lambdas), 1, 1))
        self.b = np.tile(scene.b.astype(np.float32), (len(lambdas), 1))
        self.diverged: Flags = np.zeros(len(lambdas), bool)
        self._states: Sequence[State] = ()
        self._ceiling: Floats | None = None
        self._count = 0
        schedule = (self._step_sizes * scene.optimizer.step_share(count) for count in itertools.count())
        optimizer = stacks.InPlace(scene.optimizer.rule)
        self._iterates = gradient_descent(self._loss_and_gradients, [self.W, self.b[..., None]], optimizer, schedule)

    def advance(self, until: int, check_cancelled: Callable[[], None]) -> Floats:
        """Train up to a step, and return each model's validation accuracy."""
        with np.errstate(all="ignore"):
            while self._count < until:
                check_cancelled()
                self._states, self._count = next(self._iterates).states, self._count + 1
            assert self._scene.data
            validation = self._scene.data.batch(self._scene.data.watched.validation)
            accuracy = stacks.accuracies_of(stacks.scores_of(validation, self.W, self.b), validation.y)
            self._drop(np.asarray(~np.isfinite(self.W).all(axis=(1, 2))))
        return np.where(self.diverged, np.nan, accuracy)

    def _loss_and_gradients(self, _: Parameters) -> tuple[float, Parameters]:
        """The parameters are W and b themselves, since they are stepped in place."""
        objective, batch = self._scene.objective, next(self._batches)
        losses, dscores = stacks.losses_of(objective.L, stacks.scores_of(batch, self.W, self.b), batch.y)
        dW, db = stacks.gradients_of(batch, objective.L.weighted(dscores, batch.y) / len(batch.y))
        gradient = objective.R.gradient(self.W, self._lambdas)
        gradient += dW
        data_loss = objective.L.mean(losses, batch.y)
        self._ceiling = BLOWN_UP * np.maximum(data_loss, 1) if self._ceiling is None else self._ceiling
        self._drop(~(data_loss <= self._ceiling), gradient, db)
        return float(data_loss.min()), [gradient, db[..., None]]

    def _drop(self, failed: Flags, *gradients: Floats) -> None:
        """Stop the models that have blown up, and clear them: infinities would only slow the others."""
        if failed.any():
            self.diverged |= failed
            for array in (self.W, self.b, self._step_sizes, *gradients, *itertools.chain(*self._states)):
                if np.ndim(array):
                    array[failed] = 0


def sweep(
    scene: Scene,
    step_sizes: tuple[float, ...],
    lambdas: tuple[float, ...],
    check_cancelled: Callable[[], None] = lambda: None,
) -> Iterator[Sweep]:
    """Train every pair from the scene's fresh start, yielding the grid as it goes. With no penalty, L2 is used."""
    from threadpoolctl import threadpool_limits

    if not scene.optimizer.uses_gradient:
        raise Refusal("A sweep is for the methods that follow the gradient.")
    start = started(scene if scene.objective.uses_lambda else edits.set_objective(scene, penalty="l2"))
    shape, planned = (len(lambdas), len(step_sizes)), max(1, start.optimizer.iterations)
    if not start.model.is_linear:
        yield from _in_turn(Sweep(start, step_sizes, lambdas, planned, np.zeros(shape), {}), check_cancelled)
        return
    pairs = np.stack(np.meshgrid(step_sizes, lambdas)).reshape(2, -1)
    threads = min(os.cpu_count() or 1, max(1, pairs.shape[1] // 4))
    groups = [_Stack(start, *share) for share in np.array_split(pairs, threads, axis=1)]
    with ThreadPoolExecutor(threads, "losslab-sweep") as pool, threadpool_limits(1):
        for count in np.unique(np.ceil(np.linspace(0, planned, LOOKS + 1)[1:]).astype(int)).tolist():
            accuracy = np.concatenate(
                list(pool.map(_Stack.advance, groups, [count] * threads, [check_cancelled] * threads))
            ).reshape(shape)
            W = np.concatenate([group.W for group in groups]).reshape(*shape, *scene.W.shape)
            b = np.concatenate([group.b for group in groups]).reshape(*shape, -1)
            ends = {cell: Step(count, linear(W[cell], b[cell])) for cell in np.ndindex(shape)}
            yield Sweep(start, step_sizes, lambdas, count, accuracy, ends)


def _in_turn(grid: Sweep, check_cancelled: Callable[[], None]) -> Iterator[Sweep]:
    """A network's products are wide already, so stacking gains nothing."""
    for row, column in np.ndindex(grid.accuracy.shape):
        outcome = fit(grid.settings(row, column), lambda _: check_cancelled())
        accuracy = grid.accuracy.copy()
        accuracy[row, column] = (
            np.nan if outcome.diverged else metrics_of(outcome.scene, "validation", watched=True).accuracy
        )
        grid = replace(grid, accuracy=accuracy, ends=grid.ends | {(row, column): outcome.scene.step})
        yield grid
