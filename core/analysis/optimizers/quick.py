"""A small race run within one frame, so that it can follow a drag. The descents take their steps together."""

from itertools import islice

import numpy as np

from losslab.core.analysis.optimizers.racers import entrant, racers_of
from losslab.core.analysis.optimizers.tracks import Race, Track, examples_a_step, loss_and_accuracy
from losslab.core.base.arrays import Floats, Ints
from losslab.core.fast import stacks
from losslab.core.ml.descent import Parameters, gradient_descent
from losslab.core.scene.scene import Scene
from losslab.core.training.descent import BLOWN_UP, descend, draws, takes_minibatches, training_size, whole_batch

KEPT_DRAWS = 8

_draws: dict[object, Ints] = {}


def is_quick(scene: Scene) -> bool:
    """Return whether `quick_race` fits in a frame."""
    return scene.model.is_linear and training_size(scene) * scene.W.size <= 5_000 and scene.views.race.steps <= 100


def quick_race(scene: Scene, searches: Race | None = None) -> Race:
    """Run a small race within a frame, without times. Searches that are already known can be handed in."""
    racers = racers_of(scene)
    entries = {key: entrant(scene, racer) for key, racer in racers.items()}
    race = dict(searches or {})
    descending = [key for key, racer in racers.items() if racer.uses_gradient]
    for key in racers.keys() - descending - race.keys():
        steps = [entries[key].step, *islice(descend(entries[key]), scene.views.race.steps)]
        race[key] = _track(
            entries[key], np.array([step.model.W for step in steps]), np.array([step.model.b for step in steps])
        )
    paths = _descend_together([entries[key] for key in descending], scene.views.race.steps) if descending else ()
    race |= {
        key: _track(entries[key], path[..., :-1], path[..., -1]) for key, path in zip(descending, paths, strict=True)
    }
    return {key: race[key] for key in racers}


def _track(entry: Scene, W: Floats, b: Floats) -> Track:
    loss, accuracy = loss_and_accuracy(entry, W, b)
    sound = np.append((loss <= BLOWN_UP * max(1.0, loss[0])) & (np.abs(loss) <= 1e300), False)
    end = max(1, int(sound.argmin()))
    settings = examples_a_step(entry), entry.optimizer.step_size
    return Track(np.arange(end), W[:end], b[:end], loss[:end], accuracy[:end], *settings, None, end * (end < len(W)))


def _rows_drawn(entry: Scene, steps: int) -> Ints:
    """Return the rows of each step's batch. They are kept, as drawing them takes as long as descending."""
    key = entry.seed, entry.optimizer.batch, training_size(entry), steps
    if key not in _draws:
        if len(_draws) >= KEPT_DRAWS:
            _draws.clear()
        _draws[key] = np.array(list(islice(draws(entry), steps)))
    return _draws[key]


def _descend_together(entries: list[Scene], steps: int) -> Floats:
    """Return each racer's weights at every step, (M, 1 + steps, C, D + 1), with the bias as a last column.

    Every racer scores every example, and a minibatch just gives the others no weight in the gradient.
    """
    objective, batch = entries[0].objective, whole_batch(entries[0])
    weights = np.full((1 + steps, len(entries), 1, len(batch.y)), 1 / len(batch.y))
    for model, entry in enumerate(entries):
        if takes_minibatches(entry):
            weights[:, model] = 0
            weights[np.arange(steps)[:, None], model, 0, _rows_drawn(entry, steps)] = 1 / entry.optimizer.batch
    if objective.L.class_weights:  # each batch is a weighted mean of its own
        weights = objective.L.weighted(weights, batch.y)
        weights[:-1] /= weights[:-1].sum(axis=-1, keepdims=True)  # the last row is never stepped by
    weights_by_step = iter(weights)

    def loss_and_gradients(parameters: Parameters) -> tuple[float, Parameters]:
        W, b = parameters[0][..., :-1], parameters[0][..., -1]
        _, dscores = stacks.losses_of(objective.L, stacks.scores_of(batch, W, b), batch.y)
        dW, db = stacks.gradients_of(batch, dscores * next(weights_by_step))
        if objective.penalized:
            dW = dW + objective.R.gradient(W, objective.lambda_)
        return np.nan, [np.concatenate([dW, db[:, :, None]], axis=2)]  # the losses are found afterwards, all at once

    def project(parameters: Parameters) -> Parameters:
        parameters[0][..., :-1] = objective.R.project(parameters[0][..., :-1])
        return parameters

    start = np.tile(np.column_stack([entries[0].W, entries[0].b]), (len(entries), 1, 1))
    optimizer = stacks.OneEach([entry.optimizer.rule for entry in entries])
    step_sizes = np.array([entry.optimizer.step_size for entry in entries])[:, None, None]
    schedule = (step_sizes * entries[0].optimizer.step_share(count) for count in range(steps))
    iterates = gradient_descent(loss_and_gradients, [start], optimizer, schedule, project=project)
    return np.stack([start, *(each.parameters[0] for each in iterates)], axis=1)
