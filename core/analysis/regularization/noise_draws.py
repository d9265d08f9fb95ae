"""What is random in one training step, and what replaces it at test time, read from the layers' own caches.

A step's batch and generator are those of the real run. The weights are held at the first ones.
"""

from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.ml.convolution import Convolution, FractionalMaxPool
from losslab.core.ml.features import Pictures
from losslab.core.ml.layers import BatchNorm, Dropout, Layer
from losslab.core.ml.residual import Residual
from losslab.core.scene.scene import Scene
from losslab.core.training.descent import draws, noise_of

SHOWN_UNITS, SHOWN_SPREADS = 8, 4  # how many of a layer's units are drawn


class Units(NamedTuple):
    factors: Floats  # (layers, units): what each unit's value is multiplied by, for one example


class Statistics(NamedTuple):
    """Of the first hidden layer's units."""

    mean: Floats
    spread: Floats
    values: Floats  # (examples, units), before they are normalized


class Blocks(NamedTuple):
    shares: Floats  # of each block's branch


class Grid(NamedTuple):
    rows: Ints  # where the windows start, in the picture
    columns: Ints
    pooled: Pictures


Choices = Units | Statistics | Blocks | Grid


class Side(NamedTuple):
    choices: Choices
    says: Message


@dataclass(frozen=True, eq=False)
class Draw:
    step: int  # counted from 0
    example: Pictures | Floats  # a picture, or a table's row
    training: Side
    test: Side
    note: Message  # how to read the picture


def _rows(scene: Scene, step: int) -> Ints:
    assert scene.data
    return scene.data.parts.train[next(draws(scene.with_run(steps=step)))]


def _example(scene: Scene, step: int) -> Pictures | Floats:
    """Return the first of the step's batch."""
    data, first = scene.data, _rows(scene, step)[:1]
    assert data
    return np.asarray((data.pictures(first) if data.dataset.has_pictures else data.x(first))[0])


def _caches(scene: Scene, step: int, kind: type[Layer]) -> list[list[Any]]:
    """Return the caches of one kind of layer: in the step, and for the same batch at test time."""
    assert scene.data
    model, x = scene.model, scene.data.x(_rows(scene, step))
    passes = (model.forward(x, rng)[1] for rng in (noise_of(model, scene.seed, step), None))
    return [
        [cache for layer, cache in zip(model.layers, each, strict=True) if isinstance(layer, kind)] for each in passes
    ]


def dropped_units(scene: Scene, step: int) -> Draw:
    whole = np.ones((len(scene.model.widths), scene.model.widths[0]))
    masks = _caches(scene, step, Dropout)[0]  # at a chance of 0 the network has no such layer
    factors = np.array([mask[0] for mask in masks]) if masks else whole
    dropped = Message(
        "{dropped} of {units} units are dropped. Each of the others is multiplied by {factor}.",
        dropped=int((factors == 0).sum()),
        units=factors.size,
        factor=brief(float(factors.max()), 3),
    )
    kept = Message(
        "All {units} units are used as they are. Scaling in training made up for the drops.", units=whole.size
    )
    note = Message(
        "Random units are switched off in each step, so that none is relied on. Each layer shows {shown} of {units}.",
        shown=SHOWN_UNITS,
        units=whole.shape[1],
    )
    return Draw(step, _example(scene, step), Side(Units(factors), dropped), Side(Units(whole), kept), note)


def batch_statistics(scene: Scene, step: int) -> Draw:
    """The running averages have taken in every batch up to this one."""
    assert scene.data
    norm = scene.model.find(BatchNorm)
    assert norm
    products = scene.model.first.forward(scene.data.x(scene.data.parts.train), None)[0]
    rng = noise_of(scene.model, scene.seed, step)
    for batch in islice(draws(scene), step + 1):
        _, own = norm.forward(values := products[batch], rng)
        norm = norm.after(own)
    _, running = norm.forward(values[:1], None)
    noisy = Message(
        "Each unit is normalized by the mean and spread of the {count} examples that happen to share the batch.",
        count=len(values),
    )
    steady = Message("Running averages take their place, so an example's scores depend on no other example.")
    return Draw(
        step,
        _example(scene, step),
        Side(Statistics(own.mean, np.sqrt(own.variance), values), noisy),
        Side(Statistics(running.mean, np.sqrt(running.variance), values[:1]), steady),
        Message("A dot is one example, at the first weights. A band is mean ± spread, and the running mean is dashed."),
    )


def skipped_blocks(scene: Scene, step: int) -> Draw:
    drawn, expected = (np.array([branch.share for branch in each]) for each in _caches(scene, step, Residual))
    skipped = Message(
        "Blocks skipped for this whole batch: {skipped} of {blocks}. The values go straight past them.",
        skipped=int((drawn == 0).sum()),
        blocks=len(drawn),
    )
    scaled = Message("Every block is used, times {share}: its chance of being kept.", share=brief(expected[0], 3))
    note = Message("A residual block adds to the values that pass it, so the network still works without it.")
    return Draw(step, _example(scene, step), Side(Blocks(drawn), skipped), Side(Blocks(expected), scaled), note)


def pooling_grid(scene: Scene, step: int) -> Draw:
    """The first pooling layer's grid, over the part of a picture on which the filters before it can be centred.

    A whole batch shares one grid, so every draw shows the same picture and only the grid moves.
    """
    assert scene.data
    filters, pool = scene.model.find(Convolution), scene.model.find(FractionalMaxPool)
    assert filters
    assert pool
    edge = filters.size // 2
    picture: Any = _example(scene, 0)
    inner = picture[None, edge:-edge, edge:-edge]
    passes = (pool.forward(inner, rng) for rng in (noise_of(scene.model, scene.seed, step), None))
    drawn, fixed = (Grid(cache.rows + edge, cache.columns + edge, pooled[0]) for pooled, cache in passes)
    uneven = Message(
        "A 2 × 2 window starts at each crossing. Lines are 1 or 2 apart, and chance has moved any thick ones."
    )
    steady = Message("One fixed grid is used. The run without the noise trains on this grid too.")
    note = Message("Each window keeps its largest value. The network pools its filters' outputs; here it is a picture.")
    return Draw(step, picture, Side(drawn, uneven), Side(fixed, steady), note)
