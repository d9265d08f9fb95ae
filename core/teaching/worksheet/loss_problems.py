"""Problems that ask for a hinge loss or a softmax loss."""

import math

import numpy as np

from losslab.core.base.messages import Message
from losslab.core.ml.losses import right_scores, softmax
from losslab.core.scene.scene import Scene
from losslab.core.teaching.worksheet import givens, steps
from losslab.core.teaching.worksheet.arithmetic import (
    ANSWER_PLACES,
    WORKING_PLACES,
    equation,
    number,
    require_same_digits,
    shown,
)
from losslab.core.teaching.worksheet.dice import Dice, require, tenths
from losslab.core.teaching.worksheet.givens import varied
from losslab.core.teaching.worksheet.problem import Block, Problem, Slip


def hinge_of_scores(dice: Dice, examples: int, classes: int, margins: tuple[float, ...] = (1,)) -> Problem:
    scene = givens.from_scores(dice, examples, classes, tenths(-2, 5), margin=dice.pick(margins))
    return _hinge(scene, weights_given=False)


def hinge_of_weights(dice: Dice) -> Problem:
    return _hinge(givens.from_weights(dice, 1), weights_given=True)


def _hinge(scene: Scene, weights_given: bool) -> Problem:
    count, margin, result = len(scene.examples), scene.objective.margin, scene.result
    working: list[Block] = []
    for i in range(count):
        hinges = " + ".join(f"max(0,\N{NO-BREAK SPACE}{number(term)})" for term in steps.hinge_terms(scene, i).values())
        working += [
            *steps.example_heading(scene, i),
            *(steps.score_steps(scene, i) if weights_given else []),
            *steps.term_steps(scene, i),
            Message("Add those above 0:"),
            equation(steps.loss_symbol(scene, i), hinges, value=result.losses[i]),
        ]

    slips = [
        Slip("no_margin", varied(scene, margin=0).result.total),
        Slip("own_class", varied(scene, include_correct=True).result.total),
        Slip("swapped_scores", float(scene.objective.L(-result.scores, scene.examples.y).mean())),
        Slip("no_max", sum(sum(steps.hinge_terms(scene, i).values()) for i in range(count)) / count),
        Slip("mean_of_hinges", varied(scene, mean_over_classes=True).result.total),
    ]
    if count > 1:
        slips.append(Slip("sum_for_mean", float(result.losses.sum())))
    if margin != 1:
        slips.append(Slip("margin_of_one", varied(scene, margin=1).result.total))
    if weights_given:
        slips.append(Slip("no_bias", givens.without_bias(scene).result.total))

    blanks = {"loss": "$L$", "margin": steps.setting(r"\Delta", margin)}
    ask = (
        Message("Find the hinge loss {loss} of this example, with margin {margin}.", **blanks)
        if count == 1
        else Message("Find the mean hinge loss {loss} of these examples, with margin {margin}.", **blanks)
    )
    tables = (
        (givens.weights_table(scene), givens.inputs_table(scene)) if weights_given else (givens.scores_table(scene),)
    )
    return Problem(scene, (ask, tables), "L", result.total, (*working, *steps.mean_steps(scene)), tuple(slips))


def softmax_of_scores(dice: Dice, examples: int) -> Problem:
    scene = givens.from_scores(dice, examples, 3, tenths(-1.5, 3), loss="softmax")
    ask = (
        Message("Find the softmax loss {loss} of this example.", loss="$L$")
        if examples == 1
        else Message("Find the mean softmax loss {loss} of these examples.", loss="$L$")
    )
    return _softmax(scene, ask)


def softmax_of_large_scores(dice: Dice) -> Problem:
    base = dice.pick((800, 900, 1000))
    scene = givens.from_scores(dice, 1, 3, [base + half / 2 for half in range(-4, 9)], loss="softmax")
    ask = Message("Find the softmax loss {loss} of this example. Its exponentials overflow a calculator.", loss="$L$")
    return _softmax(scene, ask, shift=float(scene.result.scores.max()))


def _softmax(scene: Scene, ask: Message, shift: float = 0) -> Problem:
    y, scores, losses, answer = scene.examples.y, scene.result.scores, scene.result.losses, scene.result.total
    p = right_scores(softmax(scores), y)[:, 0]
    require(p.max() < 0.9)
    places = ANSWER_PLACES if len(y) == 1 else WORKING_PLACES
    working: list[Block] = []
    if shift:
        working.append(Message("Subtract {top} from every score, which changes no probability.", top=number(shift)))
    for i, label in enumerate(y.tolist()):
        require_same_digits(-math.log(shown(p[i])), losses[i], places)
        working += [
            *steps.example_heading(scene, i),
            *steps.probability_steps(scene, i, label, shift),
            Message("Take minus the natural log:"),
            equation(steps.loss_symbol(scene, i), f"−ln({number(p[i])})", value=losses[i], places=places),
        ]

    slips = [
        Slip("log_10", answer / math.log(10)),
        Slip("log_2", answer / math.log(2)),
        Slip("no_minus", -answer),
        Slip("no_log", float(p.mean())),
        Slip("short_sum", float(-np.log(p / (1 - p)).mean())),
    ]
    if (scores.argmax(axis=1) != y).any():
        slips.append(Slip("top_class", float(scene.objective.L(scores, scores.argmax(axis=1)).mean())))
    if len(y) > 1:
        slips.append(Slip("sum_for_mean", float(losses.sum())))
    question = (ask, (givens.scores_table(scene),))
    return Problem(scene, question, "L", answer, (*working, *steps.mean_steps(scene)), tuple(slips))
