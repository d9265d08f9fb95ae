"""The jiggle test: shake every score of one example, and see which loss notices."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

import numpy as np

from losslab.core.analysis.underflow import FAINT
from losslab.core.analysis.workbench.profile import SAMPLES, Line
from losslab.core.base.arrays import Floats, zero_if_rounding
from losslab.core.base.messages import Message
from losslab.core.fast.curves import along
from losslab.core.ml.losses import Loss
from losslab.core.scene.scene import Scene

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
    moved: int  # how many shakes moved it by more than rounding
    always: bool  # whether every shake must move it, however slightly


@dataclass(frozen=True, eq=False)
class Jiggle:
    size: float
    slack: float  # how far the right class leads its nearest rival, beyond the margin
    scores: Floats  # (SHAKES, C) after each shake
    svm: Response
    softmax: Response
    softmax_ratios: Floats | None  # where that loss underflows: each shaken loss over the one at rest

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
    row = slice(scene.view.example, scene.view.example + 1)
    terms = scene.objective.svm.terms(scene.result.scores[row], scene.examples.y[row])[0].tolist()
    del terms[scene.examples.y[row.start]]
    return 0.0 - float(max(terms))


@lru_cache(maxsize=2)
def _unit_noise(seed: int, draw: int, classes: int) -> Floats:
    """Return a row of zeros, for the scores at rest, and then the shakes. It is stored class by class, like scores."""
    return np.pad(np.random.default_rng([seed, draw]).uniform(-1, 1, (classes, SHAKES)), ((0, 0), (1, 0))).T


def jiggle(scene: Scene) -> Jiggle:
    """Shake every score of the selected example, many times over."""
    view = scene.view
    scores, label = scene.result.scores[[view.example]], scene.examples.y[[view.example]]
    right = int(label[0])
    rows = scores + view.jiggle * _unit_noise(scene.seed, view.shakes, len(scene.classes))

    def response(loss: Loss, sloping: bool) -> Response:
        losses = loss(rows, np.full(len(rows), right))
        resting, losses = float(losses[0]), losses[1:]
        moved = int(np.count_nonzero(zero_if_rounding(losses - resting, resting)))
        return Response(resting, losses, moved, sloping and view.jiggle > 0)

    slack, softmax, ratios = slack_of(scene), response(scene.objective.softmax, True), None
    if softmax.shaken.max() < 1e20 * FAINT:  # so small a loss is the sum of exp(s_j - s_y) over the wrong classes
        logs = np.logaddexp.reduce(np.delete(rows, right, axis=1) - rows[:, [right]], axis=1)
        ratios = np.exp(np.minimum(logs[1:] - logs[0], 700))
    return Jiggle(view.jiggle, slack, rows[1:], response(scene.objective.svm, slack < 0), softmax, ratios)


def jiggle_headline(result: Jiggle) -> Message:
    if not result.size:
        return Message("A shake of no size moves nothing.")
    return {
        Footing.SAFE: Message("No wrong score can cross the line, so only softmax feels the shake."),
        Footing.NARROW: Message("A wrong score can cross the line, and then the SVM feels the shake too."),
        Footing.ON_KINK: Message("A wrong score is on the line, so the SVM feels shakes that push it over."),
        Footing.VIOLATED: Message("A wrong score is past the line, so both losses feel the shake."),
    }[result.footing]


def right_score_slope(scene: Scene, loss: Loss) -> float:
    """Return the slope of the selected example's loss as its right class's score rises."""
    row = [scene.view.example]
    label = scene.examples.y[row]
    return float(loss.with_gradient(scene.result.scores[row], label)[1][0, label[0]])


def along_right_score(scene: Scene, loss: Loss, reach: float) -> Line:
    """Return the selected example's loss as its right class's score alone changes, by up to `reach` either way."""
    row = [scene.view.example]
    label = scene.examples.y[row]
    curve = along(loss, scene.result.scores[row], label, int(label[0]), np.ones(1))
    changes = np.union1d(np.linspace(-reach, reach, 2 if curve.straight else SAMPLES), curve.kinks())
    changes = changes[np.abs(changes) <= reach]
    return Line(changes, curve.values(changes)[0])
