"""The small scenes that problems start from, and the tables that present them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.io.scenefile import from_document
from losslab.core.scene.scene import Scene, Weight
from losslab.core.teaching.worksheet.arithmetic import number
from losslab.core.teaching.worksheet.dice import Dice, require, tenths
from losslab.core.teaching.worksheet.problem import Table

WEIGHTS = (-2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2)
INPUTS = (-3, -2, -1, 1, 2, 3)
BIASES = tenths(-0.9, 0.9)
LEAST_PROBABILITY = 0.05  # below it, three decimals hold too few digits


def from_scores(dice: Dice, examples: int, classes: int, values: list[float], **settings: Any) -> Scene:
    """Draw a scene in which the scores are given."""
    scores = dice.matrix(values, examples, classes)
    return _fair(from_document({"scores": scores, "y": dice.shuffled(range(classes))[:examples], **settings}))


def from_weights(dice: Dice, examples: int, classes: int = 3, features: int = 2, **settings: Any) -> Scene:
    """Draw a scene in which the scores are still to be worked out."""
    document = {
        "x": dice.matrix(INPUTS, examples, features),
        "y": dice.shuffled(range(classes))[:examples],
        "W": dice.matrix(WEIGHTS, classes, features),
        "b": dice.row(BIASES, classes),
    }
    return _fair(from_document(document | settings))


def _fair(scene: Scene) -> Scene:
    """Allow no tied scores, no hinge on its kink, and no probability too small to work with."""
    scores = scene.result.scores
    require(np.diff(np.sort(scores)).min() > 0.01)
    if scene.objective.loss == "softmax":
        require(scene.result.losses.max() < -np.log(LEAST_PROBABILITY))
    else:
        require(np.abs(scene.objective.svm.terms(scores, scene.examples.y)).min() > 0.01)
    return scene


def varied(scene: Scene, **settings: Any) -> Scene:
    """Return the scene under other settings of its objective, which is what many slips come to."""
    return replace(scene, objective=replace(scene.objective, **settings))


def without_bias(scene: Scene) -> Scene:
    return scene.with_head(scene.W, np.zeros_like(scene.b))


def weight_symbol(weight: Weight) -> str:
    return f"W_{{{weight.row},{weight.column}}}"


def derivative(of: str, by: str) -> str:
    return rf"\partial {of}/\partial {by}"


def scores_table(scene: Scene) -> Table:
    return _by_example(scene, "s", scene.result.scores)


def inputs_table(scene: Scene) -> Table:
    return _by_example(scene, "x", scene.examples.x)


def weights_table(scene: Scene) -> Table:
    headings = ("j", *(f"W_{{j,{k}}}" for k in range(scene.W.shape[1])), "b_j")
    return Table(headings, _written([j, *scene.W[j], scene.b[j]] for j in range(len(scene.W))), labelled=True)


def _by_example(scene: Scene, letter: str, values: Floats) -> Table:
    headings = (*(f"{letter}_{k}" for k in range(values.shape[1])), "y")
    rows = np.column_stack([values, scene.examples.y])
    if len(rows) == 1:
        return Table(headings, _written(rows))
    return Table(("i", *headings), _written([i, *row] for i, row in enumerate(rows, 1)), labelled=True)


def _written(rows: Iterable[Iterable[float]]) -> tuple[tuple[str, ...], ...]:
    """Write 2 as 2.0 in a column that has tenths, so that the points line up."""
    columns = [list(map(number, column)) for column in zip(*rows, strict=True)]
    for column in columns:
        if any("." in cell for cell in column):
            column[:] = [cell if "." in cell else f"{cell}.0" for cell in column]
    return tuple(zip(*columns, strict=True))
