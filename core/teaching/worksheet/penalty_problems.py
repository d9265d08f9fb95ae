"""Problems that ask for a penalty, or for its derivative by one weight."""

import math
from dataclasses import replace

import numpy as np

from losslab.core.base.messages import Message
from losslab.core.ml.penalties import L1, L2
from losslab.core.scene.edits import select_weight
from losslab.core.scene.scene import Scene, Weight
from losslab.core.teaching.worksheet import givens
from losslab.core.teaching.worksheet.arithmetic import added, equation, is_exact, number, times
from losslab.core.teaching.worksheet.dice import Dice, require
from losslab.core.teaching.worksheet.givens import varied, weight_symbol
from losslab.core.teaching.worksheet.problem import Block, Problem, Slip
from losslab.core.teaching.worksheet.steps import setting

WEIGHTS = (-3, -2, -1, -0.5, 0, 0.5, 1, 2, 3)


def penalty_value(dice: Dice, penalty: str) -> Problem:
    scene = _drawn(dice, penalty)
    objective, W, answer = scene.objective, scene.W, scene.result.penalty
    squares, sizes, R = L2().cost(W).ravel(), L1().cost(W).ravel(), float(objective.R.cost(W).sum())
    require(is_exact(answer))
    working: list[Block] = []
    slips = [Slip("no_lambda", R), Slip("bias_penalized", objective.cost(np.column_stack([W, scene.b])))]
    if penalty != "l1":
        line = equation("R" if penalty == "l2" else r"\Sigma\, W^2", added(squares), value=squares.sum())
        working += [Message("Add the squares of the weights, without the biases:"), line]
    if penalty != "l2":
        line = equation("R" if penalty == "l1" else r"\Sigma\, |W|", added(sizes), value=sizes.sum())
        working += [Message("Add the absolute values of the weights, without the biases:"), line]
        slips.append(Slip("signs_kept", answer - objective.lambda_ * float(sizes.sum() - W.sum())))

    if penalty == "l2":
        slips += [
            Slip("half_penalty", answer / 2),
            Slip("root", objective.lambda_ * math.sqrt(R)),
            Slip("l1_for_l2", varied(scene, penalty="l1").result.penalty),
        ]
    elif penalty == "l1":
        slips.append(Slip("l2_for_l1", varied(scene, penalty="l2").result.penalty))
    else:
        line = equation("R", f"{times(objective.beta, squares.sum())} + {number(sizes.sum())}", value=R)
        working += [Message("Combine the two:"), line]
        slips.append(Slip("no_beta", varied(scene, beta=1).result.penalty))

    symbol = r"\lambda R(W)"
    working += [Message("Multiply by the strength:"), equation(symbol, times(objective.lambda_, R), value=answer)]
    return Problem(scene, _question(scene, symbol), symbol, answer, tuple(working), tuple(slips))


def penalty_slope(dice: Dice) -> Problem:
    """The elastic net has the slopes of both L2 and L1 in it."""
    scene, weight = _drawn(dice, "elastic"), Weight(dice.below(2), dice.below(3))
    objective, w, name = scene.objective, scene.W[weight], weight_symbol(weight)
    require(w != 0)  # the kink of |w|
    slope, sign = float(objective.R.derivative(w)), float(L1().derivative(w))
    answer, by_weight = float(objective.R.gradient(w, objective.lambda_)), givens.derivative("R", name)
    symbol = rf"\lambda\, {by_weight}"
    working = (
        Message(
            "Only two terms hold this weight. The square has slope {square}, and the absolute value ±1:",
            square=rf"$2\beta {name}$",
        ),
        equation(by_weight, f"{times(2, objective.beta, w)} + {times(sign)}", value=slope),
        Message("Multiply by the strength:"),
        equation(symbol, times(objective.lambda_, slope), value=answer),
    )
    slips = [
        Slip("half_slope", objective.lambda_ * (objective.beta * w + sign)),
        Slip("no_lambda", slope),
        Slip("no_beta", float(replace(objective, beta=1).R.gradient(w, objective.lambda_))),
        Slip("wrong_sign", -answer),
    ]
    if sign < 0:
        slips.append(Slip("no_sign", answer + 2 * objective.lambda_))
    return Problem(select_weight(scene, weight), _question(scene, symbol), symbol, answer, working, tuple(slips))


def _drawn(dice: Dice, penalty: str) -> Scene:
    settings = {
        "W": dice.matrix(WEIGHTS, 2, 3),
        "b": dice.row((-2, -1, 1, 2), 2),
        "penalty": penalty,
        "lambda": dice.pick((0.1, 0.2, 0.4, 0.5)),
        "beta": dice.pick((0.5, 2, 3)),
    }
    return givens.from_weights(dice, 1, 2, 3, **settings)


def _question(scene: Scene, symbol: str) -> tuple[Block, ...]:
    objective = scene.objective
    blanks = {"what": f"${symbol}$", "strength": setting(r"\lambda", objective.lambda_)}
    if objective.penalty == "elastic":
        beta = setting(r"\beta", objective.beta)
        ask = Message("Find {what} for the elastic net, with {strength} and {beta}.", beta=beta, **blanks)
    else:
        ask = Message("Find {what} for the {name} penalty, with {strength}.", name=objective.penalty.upper(), **blanks)
    return ask, (givens.weights_table(scene),)
