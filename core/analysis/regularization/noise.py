"""Noise as a regularizer: two networks that differ only in the noise, and a set small enough for them to memorize."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import takewhile
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.random import Generator

from losslab.core.analysis.regularization import noise_draws
from losslab.core.base.arrays import Ints
from losslab.core.base.messages import Message, Refusal
from losslab.core.data.pipeline import Pipeline, Prepared, prepare, usual_preprocessing
from losslab.core.fast.network import Network
from losslab.core.fast.pictures import QuickFractionalMaxPool
from losslab.core.ml.convolution import MaxPool
from losslab.core.ml.layers import Linear
from losslab.core.ml.model import Model
from losslab.core.scene import edits, layers, recipes
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.optimizer_settings import OptimizerSettings
from losslab.core.scene.scene import Scene

MOST_TRAINING, MOST_VALIDATION = 300, 2_000
FEWEST = 10  # examples to train on, and as many to validate on
MOST_FEATURES = 4_096
WIDTHS = (64, 64)
POOLING_RATIO = 2**0.5  # the paper's. A simple fraction such as 3/2 can allow only two grids along a side
OBJECTIVE = ObjectiveSettings("softmax")  # with no penalty, so that the noise is the only regularizer
OPTIMIZER = OptimizerSettings("adam", 0.002, batch=30, decay=True)


@dataclass(frozen=True, eq=False)
class FixedGrid(QuickFractionalMaxPool):
    """Fractional pooling without its noise. Ordinary pooling would also give the network another size."""

    def starts(self, length: int, rng: Generator | None) -> Ints:
        return super().starts(length, None)


def _with_fixed_grids(scene: Scene) -> Scene:
    """The convolutional model's filters and pooling, read directly by the last layer."""
    ready = takewhile(lambda layer: not isinstance(layer, Linear), layers.with_ready(scene, "conv").model.layers)
    body = [FixedGrid(POOLING_RATIO) if isinstance(each, MaxPool) else each for each in ready]
    classes, features = len(scene.classes), Model(body).scores(scene.raw_examples.x[:1]).shape[1]
    return scene.with_model(Network([*body, Linear(np.zeros((classes, features)), np.zeros(classes))]))


def _with_random_grids(scene: Scene, _: float) -> Scene:
    noisy = [QuickFractionalMaxPool(each.ratio) if isinstance(each, FixedGrid) else each for each in scene.model.layers]
    return replace(scene, model=Network(noisy))


@dataclass(frozen=True)
class Noise:
    title: Message
    name: Message  # inside a sentence
    strength: str  # its setting in the page's view, if it has one
    without: Callable[[Scene], Scene]  # gives a scene the network that has no noise
    added: Callable[[Scene, float], Scene]  # adds the noise at a strength, and changes no weight's effect
    draw: Callable[[Scene, int], noise_draws.Draw]


NOISES = {
    "dropout": Noise(
        Message("Dropout"),
        Message("dropout"),
        "drop_chance",
        partial(layers.with_hidden, units=WIDTHS),
        lambda scene, p: layers.set_hidden(scene, dropout=p),
        noise_draws.dropped_units,
    ),
    "batch_norm": Noise(
        Message("Batch normalization"),
        Message("batch normalization"),
        "norm_batch",
        partial(layers.with_hidden, units=WIDTHS),
        lambda scene, _: layers.set_hidden(scene, batch_norm=True),
        noise_draws.batch_statistics,
    ),
    "stochastic_depth": Noise(
        Message("Stochastic depth"),
        Message("stochastic depth"),
        "skip_chance",
        partial(layers.with_ready, name="residual"),
        lambda scene, p: layers.set_hidden(scene, stochastic_depth=p),
        noise_draws.skipped_blocks,
    ),
    "fractional_pooling": Noise(
        Message("Fractional pooling"),
        Message("random grids"),
        "",
        _with_fixed_grids,
        _with_random_grids,
        noise_draws.pooling_grid,
    ),
}


class Experiment(NamedTuple):
    """All that the two runs depend on. The scene's own model, loss and optimizer play no part."""

    data: Prepared | None
    noise: Noise
    strength: float
    batch: int
    steps: int
    seed: int


def experiment_of(scene: Scene) -> Experiment:
    view = scene.views.regularization
    noise = NOISES[view.noise]
    batch = view.norm_batch if noise.strength == "norm_batch" else OPTIMIZER.batch
    return Experiment(scene.data, noise, getattr(view, noise.strength, 0), batch, view.noise_steps, scene.seed)


def objection(scene: Scene) -> Message | None:
    return _unsuited(scene.data)


def _unsuited(data: Prepared | None) -> Message | None:
    if data is None:
        return Message("It needs a data set, and your scene has none.")
    train, validation, _ = data.released().parts
    if len(train) < FEWEST or len(validation) + max(0, len(train) - MOST_TRAINING) < FEWEST:
        return Message("It needs {count} examples to train on, and as many to validate on.", count=FEWEST)
    if data.dataset.x[0].size > MOST_FEATURES:
        return Message("With over {most:,} numbers in each example, training twice is too slow.", most=MOST_FEATURES)
    return None


_subsets: WeakKeyDictionary[Prepared, Prepared] = WeakKeyDictionary()


def subset(data: Prepared) -> Prepared:
    """Keep a few training examples. The others join the validation examples, and the test split is left alone."""
    if data not in _subsets:
        parts, whole = data.released().parts, data.dataset
        train = data.sample(parts.train, MOST_TRAINING)
        held = data.sample(np.union1d(parts.validation, np.setdiff1d(parts.train, train)), MOST_VALIDATION)
        rows = np.concatenate([train, held])
        flags = np.isin(rows, held)
        few = replace(whole, x=whole.x[rows], y=whole.y[rows], validation=flags, test=np.zeros_like(flags))
        _subsets[data] = prepare(few, Pipeline(preprocessing=usual_preprocessing(few, "pixels")))
    return _subsets[data]


@lru_cache(maxsize=2)
def _first_weights(data: Prepared, noise: Noise, seed: int) -> Scene:
    return noise.without(recipes.scene_on(data, OBJECTIVE, OPTIMIZER, seed))


def starts(experiment: Experiment) -> tuple[Scene, Scene]:
    """Return the untrained scenes without the noise and with it, or refuse data that the network cannot read."""
    data, noise, strength, batch, steps, seed = experiment
    if cause := _unsuited(data):
        raise Refusal("{cause}", cause=cause)
    assert data
    few = subset(data)
    batch = min(batch, len(few.parts.train) // 2)
    plain = edits.set_optimizer(_first_weights(few, noise, seed), batch=batch, iterations=steps)
    return plain, noise.added(plain, strength)


def draw_of(scene: Scene) -> noise_draws.Draw:
    """Return the random choices of the step that the scene's view asks for."""
    experiment = experiment_of(scene)
    return experiment.noise.draw(starts(experiment)[1], scene.views.regularization.noise_draw % experiment.steps)
