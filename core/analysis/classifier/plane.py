"""A plane through the space of examples: two features vary, and the rest are held."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from losslab.core.analysis.workbench.profile import Span
from losslab.core.base.arrays import Flags, Floats, Ints, zero_if_rounding
from losslab.core.base.messages import Message
from losslab.core.ml.losses import Loss
from losslab.core.scene.scene import Scene

Box = tuple[Span, Span]

MOST_FEATURES = 100
MOST_CLASSES = 20
MOST_PARTED = 20  # examples: among more, two on one spot are no surprise
MOST_TRIED = 8  # features, in looking for a pair that keeps them apart
MANY_VALUES = 20  # of a feature: with fewer, its points stand in rows
MOST_COUNTED = 200  # examples, in counting those values
LARGEST = 1e100  # coordinates and weights get squared on their way to the screen
NOTICEABLE = 0.1  # a softmax loss is never zero, so only one above this stands out


@dataclass(frozen=True)
class Plane:
    axes: tuple[int, ...]  # the features across and up, or the only one
    origin: tuple[float, ...]  # zero along the axes, and the held value of every other feature

    def flatten(self, x: Floats) -> Floats:
        """Return the two coordinates (N, 2) of any rows (N, D). With one feature, the second is 0."""
        flat = np.zeros((len(x), 2))
        flat[:, : len(self.axes)] = x[:, self.axes]
        return flat

    def lift(self, flat: Floats) -> Floats:
        """Return the whole examples (N, D) at some places (N, 2) on the plane."""
        x = np.tile(self.origin, (len(flat), 1))
        x[:, self.axes] = flat[:, : len(self.axes)]
        return x

    def restrict(self, W: Floats, b: Floats) -> tuple[Floats, Floats]:
        """Return the linear model as the plane sees it: the held features only add to the bias."""
        return self.flatten(W), W @ self.origin + b


def plane_of(scene: Scene) -> Plane:
    view, x = scene.views.classifier, scene.raw_examples.x
    axes = existing(_apart(x) if view.across == view.up else (view.across, view.up), x.shape[1])
    origin = np.zeros(x.shape[1])
    if view.hold != "zero" and x.shape[1] > 2:
        mean = zero_if_rounding(x.mean(axis=0), 100 * np.abs(x).max(axis=0))
        origin += mean if view.hold == "mean" else x[scene.view.example]
        origin[list(axes)] = 0
    return Plane(axes, tuple(origin.tolist()))


def _apart(x: Floats) -> tuple[int, int]:
    """Return the first pair of features that puts a few examples on the most different spots."""
    if len(x) > MOST_PARTED:
        return _most_varied(x)
    columns = x[:, :MOST_TRIED].T.tolist()

    def spots(pair: tuple[int, int]) -> int:
        return len(set(zip(columns[pair[0]], columns[pair[1]], strict=True)))

    return max(combinations(range(len(columns)), 2), key=spots, default=(0, 1))


def _most_varied(x: Floats) -> tuple[int, int]:
    """Return the first two features that have many values, or else those that have most."""
    if x.shape[1] <= 2:
        return 0, 1
    changes = (np.diff(np.sort(x[:: 1 + len(x) // MOST_COUNTED], axis=0), axis=0) > 0).sum(axis=0)
    first, second = sorted(np.argsort(-np.minimum(1 + changes, MANY_VALUES), kind="stable")[:2].tolist())
    return first, second


def existing(wanted: tuple[int, int], features: int) -> tuple[int, ...]:
    """Return two different features out of so many, the wanted ones if possible."""
    return tuple(each for each in dict.fromkeys((*wanted, 0, 1)) if each < features)[:2]


def obstacle(scene: Scene) -> Message | None:
    """Say why a plane cannot show this scene, if it cannot."""
    if (features := scene.raw_examples.x.shape[1]) > MOST_FEATURES or (scene.data and scene.data.dataset.has_pictures):
        return Message("This scene has {count} features, and a plane can show only two of them.", count=features)
    if len(scene.classes) > MOST_CLASSES:
        return Message("This scene has {count} classes, too many to tell apart in a plane.", count=len(scene.classes))
    if (
        max(np.abs(numbers).max() for numbers in (scene.raw_examples.x, scene.network_input.x, scene.W, scene.b))
        > LARGEST
    ):
        return Message("This scene's numbers are too large to draw.")
    return None


def box_round(flat: Floats, room: float = 0.12) -> Box:
    """Return a box that holds the points, with room to spare."""
    low, high = flat.min(axis=0), flat.max(axis=0)
    spare = np.where(
        high - low > 1e-6 * np.abs(high) + 1 / LARGEST, room * (high - low), np.maximum(1, np.abs(high) / 2)
    )
    (x0, y0), (x1, y1) = (low - spare).tolist(), (high + spare).tolist()
    return (x0, x1), (y0, y1)


def mesh(across: Floats, up: Floats) -> Floats:
    """Return every place (U * A, 2) on a grid, row by row from the bottom."""
    return np.column_stack([np.tile(across, len(up)), np.repeat(up, len(across))])


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What a model makes of each example, going by all its features."""

    labels: Ints
    predictions: Ints
    losses: Floats
    threshold: float

    @staticmethod
    def of(loss: Loss, scores: Floats, y: Ints, losses: Floats | None = None) -> "Verdicts":
        losses = loss(scores, y) if losses is None else losses
        top = scores.max(axis=1, keepdims=True)
        predictions = zero_if_rounding(scores - top, np.abs(top)).argmax(axis=1)  # 0.1 + 0.2 ties with 0.3
        if not loss.has_margin:
            return Verdicts(y, predictions, losses, NOTICEABLE)
        # If j = y is included, even an example that is far ahead has some loss.
        least = float(loss((loss.margin + 1) * (2 * np.eye(1, scores.shape[1]) - 1), np.zeros(1, int))[0])
        return Verdicts(y, predictions, losses, least)

    @property
    def costly(self) -> Flags:
        return self.losses > self.threshold

    @property
    def right(self) -> int:
        return int((self.predictions == self.labels).sum())


def verdicts_of(scene: Scene) -> Verdicts:
    return Verdicts.of(scene.objective.L, scene.result.scores, scene.examples.y, scene.result.losses)
