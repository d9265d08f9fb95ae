"""Optimizing without a gradient: try random weights, and keep the best."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.fast import stacks
from losslab.core.fast.examples import Examples
from losslab.core.fast.network import Batch, linear
from losslab.core.scene.optimizer_settings import METHODS
from losslab.core.scene.scene import Run, Scene, Step

BLOCK = 16  # tries that share one product


def search(scene: Scene, batch: Batch) -> Iterator[Step]:
    """Yield the steps of the scene's search. A linear model has quicker forms of both."""
    quick = local_search if scene.optimizer.entry.is_local else random_search
    return (quick if scene.model.is_linear else _any_search)(scene, batch)


def _tries(scene: Scene) -> Iterator[tuple[range, Floats, Floats]]:
    """Yield blocks of step counts, with a normal W and b for each. A draw depends on the seed and its count alone."""
    shape = (len(scene.W), scene.W.shape[1] + 1)
    for block in itertools.count(scene.run.steps // BLOCK):
        noise = np.random.default_rng([scene.seed, block, 1]).standard_normal((BLOCK, *shape), np.float32)
        first = max(scene.run.steps, block * BLOCK)
        noise = scene.optimizer.step_size * noise[first % BLOCK :].astype(np.float32 if scene.data else float)
        yield range(first + 1, (block + 1) * BLOCK + 1), noise[:, :, :-1], noise[:, :, -1]


def _start(scene: Scene, batch: Batch) -> tuple[Floats, float]:
    scores = stacks.scores_of(batch, scene.W[None], scene.b[None])
    return scores, float(stacks.totals_of(scene.objective, scores, batch.y, scene.W[None])[0])


def random_search(scene: Scene, batch: Batch) -> Iterator[Step]:
    """Draw W afresh at each step, with the step size as its weight scale.

    If the loss is convex, a class's mean loss is at least the loss of its mean example (Jensen's inequality).
    A try whose floor is already above the best so far cannot win, and need not be shown the data.
    """
    objective, (_, least) = scene.objective, _start(scene, batch)
    means = _class_means(batch, len(scene.classes))
    shares = np.bincount(batch.y, objective.L.weights(batch.y), len(means)) / len(batch.y)
    best = scene.model
    for counts, W, b in _tries(scene):
        W = objective.R.project(W)
        floors = stacks.losses_of(objective.L, stacks.scores_of(means, W, b), means.y)[0] @ shares
        hopeful = (floors + stacks.costs_of(objective, W) < least + 1e-4 * abs(least)) | (not objective.L.convex)
        totals = np.full(len(W), np.inf)
        if hopeful.any():
            scores = stacks.scores_of(batch, W[hopeful], b[hopeful])
            totals[hopeful] = stacks.totals_of(objective, scores, batch.y, W[hopeful])
        for index, count in enumerate(counts):
            if totals[index] < least:
                least, best = float(totals[index]), linear(W[index].copy(), b[index].copy())
            yield Step(count, best, history=scene.run.history, loss=least)


def losses_of_draws(scene: Scene, batch: Batch, check_cancelled: Callable[[], None] = lambda: None) -> Floats:
    """Return the loss of every draw in a linear model's planned random search, including those that it skips."""
    objective, count = scene.objective, scene.optimizer.iterations
    totals: list[Floats] = [np.zeros(0)]
    for _, W, b in itertools.islice(_tries(replace(scene, run=Run())), -(-count // BLOCK)):
        check_cancelled()
        W = objective.R.project(W)
        totals.append(stacks.totals_of(objective, stacks.scores_of(batch, W, b), batch.y, W))
    return np.concatenate(totals)[:count]


def _class_means(batch: Batch, classes: int) -> Examples:
    """Return the mean example of each class."""
    counts = np.bincount(batch.y, minlength=classes)
    members = (batch.y[:, None] == np.arange(classes)) / np.maximum(counts, 1)
    means, _ = batch.backward(members)
    return Examples(means, np.arange(classes), (), ())


def local_search(scene: Scene, batch: Batch) -> Iterator[Step]:
    """Stochastic hill climbing: try a small random change at each step, and keep it if the loss falls.

    Scores are linear in the weights, so what each change does to them is known before we know which are kept.
    """
    objective, W, b = scene.objective, scene.W, scene.b
    scores, least = _start(scene, batch)
    for counts, changes, bias_changes in _tries(scene):
        moves = stacks.scores_of(batch, changes, bias_changes)
        for count, change, bias_change, move in zip(counts, changes, bias_changes, moves, strict=True):
            tried, tried_scores = W + change, scores + move
            allowed = objective.R.project(tried)
            if allowed is not tried:
                tried_scores = stacks.scores_of(batch, allowed[None], (b + bias_change)[None])
            total = objective.L.data_loss(tried_scores[0].T, batch.y) + objective.cost(allowed)
            if total < least:
                W, b, scores, least = allowed, b + bias_change, tried_scores, total
            yield Step(count, linear(W, b), history=scene.run.history, loss=least)


def _any_search(scene: Scene, batch: Batch) -> Iterator[Step]:
    """Either search, one try at a time: a network's loss is not convex, nor are its scores linear."""
    objective, best = scene.objective, scene.model
    least = best.total(objective, batch)
    for count in itertools.count(scene.run.steps + 1):
        noise = scene.optimizer.step_size * np.random.default_rng([scene.seed, count, 1]).standard_normal(best.size)
        tried = best.from_flat(noise + best.flat() * scene.optimizer.entry.is_local).projected(objective)
        if (total := tried.total(objective, batch)) < least:
            best, least = tried, total
        yield Step(count, best, history=scene.run.history, loss=least)


SEARCHES = [key for key, method in METHODS.items() if not method.uses_gradient]
