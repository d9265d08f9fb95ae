"""One example's SVM loss, as the distances by which its scores are past a line."""

from dataclasses import dataclass

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.scene.scene import Scene


@dataclass(frozen=True, eq=False)
class Hinges:
    line: float  # the right class's score, less the margin
    terms: Floats  # (C,) how far each score is beyond the line; negative if it is short of it
    costs: Floats  # (C,) the same where it counts, and otherwise 0
    loss: float


def hinges_of(scene: Scene) -> Hinges:
    row, svm = [scene.view.example], scene.objective.svm
    scores, y = scene.result.scores[row], scene.examples.y[row]
    line = float(scores[0, y[0]]) - svm.margin
    return Hinges(line, svm.terms(scores, y)[0], svm.hinges(scores, y)[0], float(svm(scores, y)[0]))


def hinge_headline(scene: Scene, hinges: Hinges) -> Message:
    past = np.flatnonzero(hinges.costs)
    if not len(past):
        return Message("No wrong score is past the line, so the SVM loss is 0.")
    loss = brief(hinges.loss)
    if scene.objective.mean_over_classes:
        return Message("The SVM loss is the mean of the distances past the line: {loss}.", loss=loss)
    if len(past) == 1:
        name = scene.classes[past[0]]
        return Message("The {name} score is {loss} past the line, so the SVM loss is {loss}.", name=name, loss=loss)
    return Message(
        "{count} scores are past the line. Their distances add up to the SVM loss, {loss}.", count=len(past), loss=loss
    )
