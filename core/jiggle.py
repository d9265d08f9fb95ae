"""The jiggle test: shake every score of one example, and see which loss notices."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

import numpy as np

from losslab.core.arrays import Floats, zero_if_rounding
from losslab.core.curves import along
from losslab.core.losses import Loss, Softmax
from losslab.core.profile import SAMPLES, Line
from losslab.core.scene import Scene

SHAKES = 1000


class Footing(Enum):
    """Where the example stands with the SVM."""

    SAFE = auto()  # slack to spare: no shake of this size can reach a hinge
    NARROW = auto()  # some slack, but less than the shake can use up
    ON_KINK = auto()
    VIOLATED = auto()


@dataclass(frozen=True, eq=False)
class Response:
    """How one loss took the shakes."""

    resting: float
    shaken: Floats  # (SHAKES,)
    moved: int
    curve: Line  # the loss as the right class's score alone changes


@dataclass(frozen=True, eq=False)
class Jiggle:
    size: float
    slack: float  # how far the right class leads its nearest rival, beyond the margin
    lead_changes: Floats  # (SHAKES,) what each shake did to that lead
    svm: Response
    softmax: Response

    @property
    def sure_size(self) -> float:
        """The largest shake that the SVM is sure to ignore: the right score may fall as a rival rises."""
        return max(0.0, self.slack / 2)

    @property
    def footing(self) -> Footing:
        if self.slack <= 0:
            return Footing.VIOLATED if self.slack else Footing.ON_KINK
        return Footing.SAFE if self.size <= self.sure_size * (1 + 1e-12) else Footing.NARROW


def slack_of(scene: Scene) -> float:
    row = [scene.view.example]
    terms = scene.objective.svm.terms(scene.result.scores[row], scene.examples.y[row])[0]
    return 0.0 - float(np.delete(terms, scene.examples.y[row]).max())


@lru_cache(maxsize=2)
def _unit_noise(seed: int, draw: int, classes: int) -> Floats:
    # A class to a row, then transposed: sums over classes are far quicker in this layout.
    return np.random.default_rng([seed, draw]).uniform(-1, 1, (classes, SHAKES)).T


def jiggle(scene: Scene, reach: float) -> Jiggle:
    """Shake the selected example. The curves cover changes of up to `reach` either way."""
    view = scene.view
    scores, label = scene.result.scores[[view.example]], scene.examples.y[[view.example]]
    right = int(label[0])
    shaken = scores + view.jiggle * _unit_noise(scene.seed, view.shakes, len(scene.classes))

    def lead(rows: Floats) -> Floats:
        return np.asarray(rows[:, right] - np.delete(rows, right, axis=1).max(axis=1))

    def response(loss: Loss) -> Response:
        resting, losses = float(loss(scores, label)[0]), loss(shaken, np.full(SHAKES, right))
        moved = int(np.count_nonzero(zero_if_rounding(losses - resting, resting)))
        curve = along(loss, scores, label, right, np.ones(1))
        ts = np.union1d(np.linspace(-reach, reach, 2 if curve.straight else SAMPLES), curve.kinks())
        ts = ts[np.abs(ts) <= reach]
        return Response(resting, losses, moved, Line(ts, curve.values(ts)[0]))

    changes = lead(shaken) - lead(scores)
    return Jiggle(view.jiggle, slack_of(scene), changes, response(scene.objective.svm), response(Softmax()))
