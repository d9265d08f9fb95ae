"""Problems that estimate a derivative from two values of the loss."""

from losslab.core.analysis.gradients.differences import secant
from losslab.core.base.messages import Message
from losslab.core.scene.edits import select_weight, set_view, set_weight
from losslab.core.scene.scene import Scene, Weight
from losslab.core.teaching.worksheet import givens, steps
from losslab.core.teaching.worksheet.arithmetic import ANSWER_PLACES, added, equation, is_exact, number, times
from losslab.core.teaching.worksheet.dice import Dice, require
from losslab.core.teaching.worksheet.givens import varied, weight_symbol
from losslab.core.teaching.worksheet.problem import Block, Problem, Slip


def difference(dice: Dice, centred: bool, across_kink: bool = False) -> Problem:
    h, strength = dice.pick((0.1, 0.2, 0.5)), dice.pick((0.1, 0.2, 0.5))
    settings = {"penalty": "l2", "lambda": strength, "gradients": {"h": h, "centred": centred}}
    scene, weight = givens.from_weights(dice, 1, 2, 2, **settings), Weight(dice.below(2), dice.below(2))
    line, analytic = secant(scene, weight), scene.gradient(weight)
    low, high = (set_weight(scene, weight, scene.value(weight) + step) for step in (line.back, h))
    terms = [term for end in (low, high) for term in steps.hinge_terms(end, 0).values()]
    require(min(map(abs, terms)) > 0.01 and sum(term > 0 for term in terms) == (1 if across_kink else 2))
    require(is_exact(line.before) and is_exact(line.after))

    before, after = ("L(w-h)" if centred else "L(w)"), "L(w+h)"
    quotient = f"({number(line.after)} − {number(line.before)}) / " + (f"({times(2, h)})" if centred else number(h))
    working = (
        Message("The other class's score does not move:"),
        steps.score_line(scene, 0, 1 - weight.row),
        *_loss_steps(high, weight, after),
        *_loss_steps(low, weight, before),
        Message("Divide the change in loss by the change in weight:"),
        equation("g", quotient, value=line.slope, places=ANSWER_PLACES),
        _comparison(number(analytic), centred, across_kink),
    )
    slips = [
        Slip("h_for_2h", 2 * line.slope) if centred else Slip("2h_for_h", line.slope / 2),
        Slip("undivided", line.after - line.before),
        Slip("wrong_sign", -line.slope),
        Slip("no_penalty", secant(varied(scene, penalty="none"), weight).slope),
    ]
    if centred:
        slips.append(Slip("forward_for_centred", secant(set_view(scene, "gradients", centred=False), weight).slope))
    if across_kink or not centred:
        slips.append(Slip("analytic", analytic))

    ask = Message(
        "The total loss of this example is its hinge loss with margin {margin}, plus an L2 penalty with {strength}. "
        "Estimate its slope {g} along {weight} by a {kind} difference with {h}.",
        margin=steps.setting(r"\Delta", scene.objective.margin),
        strength=steps.setting(r"\lambda", strength),
        g="$g$",
        weight=f"$w = {weight_symbol(weight)}$",
        kind=Message("centred") if centred else Message("forward"),
        h=steps.setting("h", h),
    )
    tables = (givens.weights_table(scene), givens.inputs_table(scene))
    return Problem(select_weight(scene, weight), (ask, tables), "g", line.slope, working, tuple(slips))


def _loss_steps(scene: Scene, weight: Weight, symbol: str) -> list[Block]:
    objective, result = scene.objective, scene.result
    squares = objective.R.cost(scene.W).ravel()
    hinge = f"max(0, {steps.term_written(scene, 0, 1 - int(scene.examples.y[0]))})"
    return [
        Message("With the weight at {value}:", value=number(scene.value(weight))),
        steps.score_line(scene, 0, weight.row),
        equation(steps.loss_symbol(scene, 0), hinge, value=result.data_loss),
        equation("R", added(squares), value=squares.sum()),
        equation(symbol, f"{number(result.data_loss)} + {times(objective.lambda_, squares.sum())}", value=result.total),
    ]


def _comparison(analytic: str, centred: bool, across_kink: bool) -> Message:
    if across_kink:
        return Message("The analytic gradient is {slope}. They differ because the step crosses a kink.", slope=analytic)
    if centred:
        return Message(
            "The analytic gradient is {slope} too: a centred difference is exact on a parabola.", slope=analytic
        )
    return Message(
        "The analytic gradient is {slope}. The penalty curves, so a forward difference is λh too high.", slope=analytic
    )
