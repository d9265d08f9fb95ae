"""Problems that ask for the derivative by one weight, or for that weight after a step."""

from losslab.core.base.messages import Message
from losslab.core.scene.edits import select_weight
from losslab.core.scene.scene import Scene, Weight
from losslab.core.teaching.worksheet import givens, steps
from losslab.core.teaching.worksheet.arithmetic import (
    ANSWER_PLACES,
    added,
    equation,
    number,
    require_same_digits,
    shown,
    times,
)
from losslab.core.teaching.worksheet.dice import Dice, require
from losslab.core.teaching.worksheet.givens import derivative, varied, weight_symbol
from losslab.core.teaching.worksheet.problem import Block, Problem, Slip
from losslab.core.training.descent import descend


def gradient(dice: Dice, loss: str, examples: int, right_class: bool) -> Problem:
    scene = givens.from_weights(dice, examples, loss=loss)
    weight = _some_weight(dice, scene, right_class)
    symbol, answer = derivative("L", weight_symbol(weight)), scene.gradient(weight)
    require(abs(answer) > 0.201)  # two decimals say little about less
    slips = [
        *(_softmax_slips if loss == "softmax" else _hinge_slips)(scene, weight),
        Slip("wrong_sign", -answer),
        Slip("no_input", float(scene.result.db[weight.row])),
    ]
    if examples > 1:
        slips.append(Slip("sum_for_mean", answer * examples))

    working: list[Block] = []
    for i in range(examples):
        working += [*steps.example_heading(scene, i), *steps.score_steps(scene, i)]
        working += steps.slope_steps(scene, i, weight.row)
    written, by_hand = steps.chain_rule(scene, weight)
    require_same_digits(by_hand, answer, ANSWER_PLACES)
    working += [_multiplying(scene, weight), equation(symbol, written, value=answer, places=ANSWER_PLACES)]

    blanks = {"derivative": f"${symbol}$", "loss": _loss_named(scene)}
    ask = (
        Message("Find {derivative} for this example, using {loss}.", **blanks)
        if examples == 1
        else Message("Find {derivative} for the mean over these examples, using {loss}.", **blanks)
    )
    tables = (givens.weights_table(scene), givens.inputs_table(scene))
    return Problem(select_weight(scene, weight), (ask, tables), symbol, answer, tuple(working), tuple(slips))


def _hinge_slips(scene: Scene, weight: Weight) -> list[Slip]:
    answer, x, y = scene.gradient(weight), scene.rates(weight), scene.examples.y
    slips = [Slip("no_margin", varied(scene, margin=0).gradient(weight))]
    if weight.row in y:
        i = y.tolist().index(weight.row)
        slips.append(Slip("own_class", answer - x[i] / len(y)))
        if (slope := steps.score_slope(scene, i, weight.row)) < -1:
            slips.append(Slip("counted_once", answer - (slope + 1) * x[i] / len(y)))
    return slips


def _softmax_slips(scene: Scene, weight: Weight) -> list[Slip]:
    answer, x = scene.gradient(weight), scene.rates(weight)[0]
    right = weight.row == scene.examples.y[0]
    return [
        Slip("no_minus_one", answer + x) if right else Slip("extra_minus_one", answer - x),
        Slip("no_bias", givens.without_bias(scene).gradient(weight)),
    ]


def descent_step(dice: Dice, loss: str, right_class: bool) -> Problem:
    step_size, strength = dice.pick((0.1, 0.2, 0.5)), dice.pick((0.1, 0.2, 0.5))
    settings = {"loss": loss, "penalty": "l2", "lambda": strength, "optimizer": {"step_size": step_size}}
    scene = givens.from_weights(dice, 1, 3, 2, **settings)
    weight = _some_weight(dice, scene, right_class)
    old, new, slope = scene.value(weight), float(next(descend(scene)).model.W[weight]), scene.gradient(weight)
    data_slope = varied(scene, penalty="none").gradient(weight)
    pull = slope - data_slope
    written, by_hand = steps.chain_rule(scene, weight)
    require(abs(data_slope) > 0.25 and abs(new - old) > 0.111)
    require_same_digits(by_hand, data_slope)
    require_same_digits(old - step_size * shown(slope), new, ANSWER_PLACES)

    name = weight_symbol(weight)
    symbol = rf"{name}^{{\prime}}"
    working = (
        *steps.score_steps(scene, 0),
        *steps.slope_steps(scene, 0, weight.row),
        _multiplying(scene, weight),
        equation(derivative(steps.loss_symbol(scene, 0), name), written, value=data_slope),
        Message("Add the penalty's slope:"),
        equation(rf"2\lambda {name}", times(2, strength, old), value=pull),
        equation(derivative("L", name), added([data_slope, pull]), value=slope),
        Message("Step against the gradient:"),
        equation(symbol, f"{number(old)} − {times(step_size, slope)}", value=new, places=ANSWER_PLACES),
    )
    slips = (
        Slip("uphill", old + step_size * slope),
        Slip("half_slope", old - step_size * (data_slope + pull / 2)),
        Slip("no_penalty", old - step_size * data_slope),
        Slip("no_step_size", old - slope),
        Slip("only_change", new - old),
    )
    ask = Message(
        "Take one step of gradient descent on this example, with step size {size}. "
        "Use {loss}, and an L2 penalty with {strength}. Find the new weight {weight}.",
        size=steps.setting(r"\eta", step_size),
        loss=_loss_named(scene),
        strength=steps.setting(r"\lambda", strength),
        weight=f"${symbol}$",
    )
    tables = (givens.weights_table(scene), givens.inputs_table(scene))
    return Problem(select_weight(scene, weight), (ask, tables), symbol, new, working, slips)


def _some_weight(dice: Dice, scene: Scene, right_class: bool) -> Weight:
    """Pick a weight of the first example's right class, or of one of its wrong ones."""
    classes, features = scene.W.shape
    rows = [j for j in range(classes) if (j == scene.examples.y[0]) == right_class]
    return Weight(dice.pick(rows), dice.below(features))


def _loss_named(scene: Scene) -> Message:
    if scene.objective.loss == "softmax":
        return Message("the softmax loss")
    return Message("the hinge loss with margin {margin}", margin=steps.setting(r"\Delta", scene.objective.margin))


def _multiplying(scene: Scene, weight: Weight) -> Message:
    x = f"$x_{weight.column}$"
    if len(scene.examples) == 1:
        return Message("Multiply by the weight's input, {x}:", x=x)
    return Message("Multiply each by its example's {x}, and take the mean:", x=x)
