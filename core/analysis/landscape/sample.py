"""The examples behind a slice, in a fixed order, so that a larger mean always contains a smaller one."""

from functools import lru_cache
from typing import Any

import numpy as np

from losslab.core.analysis.landscape.plane import Plane
from losslab.core.analysis.landscape.whole import Scores, scores_over
from losslab.core.base.arrays import Floats, Ints
from losslab.core.fast.grid_sums import CancelCheck
from losslab.core.scene.scene import Scene

_FEW = 20
_NUMBERS = 500_000  # of x in float64 at a time: 5,000 CIFAR-10 images at once would take 123 MB


@lru_cache(maxsize=4)
def _shuffled(count: int) -> Ints:
    """Data sets often come sorted by class, and the first ten should not all be cats."""
    return np.random.default_rng(0).permutation(count)


def _own_order(scene: Scene) -> Ints:
    order, selected = _shuffled(len(scene.examples)), scene.view.example
    return np.concatenate([[selected], order[order != selected]])


def _rows(scene: Scene, count: int) -> Ints:
    assert scene.data and scene.examples.rows is not None
    own, train = scene.examples.rows[_own_order(scene)], scene.data.parts.train
    if count <= len(own):
        return own[:count]
    others = train[_shuffled(len(train))[: count + len(own)]]
    return np.concatenate([own, others[~np.isin(others, own)]])[:count]


def members(scene: Scene, count: int) -> tuple[Ints, Ints]:
    """Return the sample's rows, in the data set if there is one, and their classes."""
    if scene.data:
        rows = _rows(scene, count)
        return rows, scene.data.dataset.y[rows]
    order = _own_order(scene)[:count]
    return order, scene.examples.y[order]


def growing_counts(most: int) -> list[int]:
    """Return how many examples are one, a few and many."""
    return sorted({1, min(3, (most + 1) // 2), min(100, most)})


def sample(scene: Scene, count: int) -> tuple[Floats, Ints]:
    """Return the last layer's x, and y: the selected example, the scene's others, then more of the training split."""
    rows, y = members(scene, count)
    if scene.data:
        return scene.model.body.scores(scene.transform(scene.data.x(rows))), y
    return scene.examples.x[rows], y


def scores_in_hand(scene: Scene, plane: Plane) -> Scores:
    """Return the scores of as much of the sample as the scene itself holds, which takes no time."""
    order, inputs = _own_order(scene), scene.network_input
    if scene.data and not scene.kind.cheap:  # a sketch needs only a few
        return scores_over(scene.model, plane, inputs.x[order[:_FEW]], inputs.y[order[:_FEW]])
    return scores_over(scene.model, plane, inputs.x, inputs.y).take(order)


def scores_of(scene: Scene, plane: Plane, count: int, check_cancelled: CancelCheck = lambda: None) -> Scores:
    """Return the scores of the sample, however large."""
    if not scene.data:
        return scores_in_hand(scene, plane).head(count)
    rows, size = _rows(scene, count), max(1, _NUMBERS // scene.network_input.x.shape[1])
    parts: list[Any] = []  # all of one kind
    for start in range(0, len(rows), size):
        check_cancelled()
        some = rows[start : start + size]
        parts.append(scores_over(scene.model, plane, scene.transform(scene.data.x(some)), scene.data.dataset.y[some]))
    whole: Scores = parts[0].followed_by(parts[1:])
    return whole
