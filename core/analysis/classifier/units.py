"""A network's units as features: the value of each all over a plane, from the inputs to the classes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from losslab.core.analysis.classifier.patterns import validation_verdicts
from losslab.core.analysis.classifier.plane import Box, Plane, mesh, obstacle, verdicts_of
from losslab.core.base.arrays import Flags, Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import percent
from losslab.core.fast.examples import feature_name
from losslab.core.ml.layers import BatchNorm, Dropout, Linear, ReLU
from losslab.core.ml.losses import softmax
from losslab.core.scene.scene import Scene

MOST_SHOWN = 16  # units in a column
TILE_SIDE, LARGE_SIDE, LEAST_SIDE = 32, 96, 8  # points along each side of a grid
FRAME_WORK = 20_000_000  # multiplications that a grid may take within a frame


class Unit(NamedTuple):
    column: int  # 0 holds the inputs, and the last the classes
    row: int


@dataclass(frozen=True, eq=False)
class Column:
    names: tuple[str, ...]  # of the first few units
    maps: Floats  # (few, U, A) their values, the bottom row first
    dead: Flags  # for every unit: whether it is a ReLU that is 0 on every example, so that no gradient passes it

    def __len__(self) -> int:
        return len(self.dead)


def objection(scene: Scene) -> Message | None:
    """Say why the diagram cannot show this scene, if it cannot."""
    if not all(isinstance(layer, Linear | BatchNorm | ReLU | Dropout) for layer in scene.model.layers):
        return Message("The diagram can show only fully connected layers, one after another.")
    return obstacle(scene)


def activations(scene: Scene, x: Floats) -> list[Floats]:
    """Return each column's values (N, units) at test time: the inputs x, each ReLU's, and the scores' softmax."""
    values = [x]
    with np.errstate(all="ignore"):  # far from the examples, a high power may overflow
        for layer in scene.model.layers:
            x, _ = layer.forward(x, None)
            if isinstance(layer, ReLU):
                values.append(x)
        return [*values, softmax(x)]


def _maps(scene: Scene, plane: Plane, box: Box, side: int) -> list[Floats]:
    side = int(np.clip(np.sqrt(FRAME_WORK / scene.model.size), LEAST_SIDE, side))
    middles = (np.arange(side) + 0.5) / side  # of the pixels of a picture that fills the box
    with np.errstate(all="ignore"):
        x = scene.transform(plane.lift(mesh(*(low + (high - low) * middles for low, high in box))))
    return [np.nan_to_num(values[:, :MOST_SHOWN].T).reshape(-1, side, side) for values in activations(scene, x)]


def columns_of(scene: Scene, plane: Plane, box: Box) -> list[Column]:
    inputs, *hidden, classes = activations(scene, scene.network_input.x)
    numbered = tuple(feature_name(unit, "h") for unit in range(MOST_SHOWN))
    names = [scene.network_input.features, *[numbered] * len(hidden), scene.classes]
    dead: list[Flags] = [np.asarray(~each.any(axis=0)) for each in hidden]
    dead = [np.zeros(inputs.shape[1], bool), *dead, np.zeros(classes.shape[1], bool)]
    columns = zip(names, _maps(scene, plane, box, TILE_SIDE), dead, strict=True)
    return [Column(names[: len(maps)], maps, dead) for names, maps, dead in columns]


def large_map(scene: Scene, plane: Plane, box: Box, unit: Unit) -> Floats | None:
    """Return one unit's values (U, A) on a finer grid, or None if the network no longer has it."""
    maps = _maps(scene, plane, box, LARGE_SIDE)
    return maps[unit.column][unit.row] if unit.column < len(maps) and unit.row < len(maps[unit.column]) else None


def headline(scene: Scene, columns: list[Column]) -> Message:
    hidden, verdicts, unseen = columns[1:-1], verdicts_of(scene), validation_verdicts(scene)
    count, dead = sum(map(len, hidden)), sum(int(column.dead.sum()) for column in hidden)
    if count == 0:
        network = Message("With no hidden units, the model gets")
    elif count == 1:
        network = Message("One hidden unit gets")
    elif dead:
        network = Message("{count} units ({dead} dead) get", count=f"{count:,}", dead=f"{dead:,}")
    else:
        network = Message("{count} hidden units get", count=f"{count:,}")
    if unseen is None:
        sentence = Message("{network} {right} of {count} points right.")
    else:
        share = percent(unseen.right / len(unseen.labels))
        sentence = Message("{network} {right} of {count} points right, and {share} of unseen ones.", share=share)
    return sentence.given(network=network, right=f"{verdicts.right:,}", count=f"{len(verdicts.labels):,}")
