"""Answers and slips against plain loops, and the working against a calculator."""

import math
import re
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

import oracle
import pytest

from losslab.core.base.messages import Message
from losslab.core.teaching.worksheet.dice import Dice
from losslab.core.teaching.worksheet.kinds import KINDS
from losslab.core.teaching.worksheet.slips import SLIPS

SEEDS = 12


@cache
def drawn(topic):
    kind = KINDS[topic]
    return [kind.problem(form, Dice(seed)) for form in range(len(kind.forms)) for seed in range(SEEDS)]


def scores_by_student(scene, slip):
    inputs = scene.examples.x.tolist()
    rows = list(zip(scene.W.tolist(), scene.b.tolist(), strict=True))
    return [
        [sum(w * v for w, v in zip(row, x, strict=True)) + b * (slip != "no_bias") for row, b in rows] for x in inputs
    ]


def terms_by_student(scene, s, y, slip):
    margin = {"no_margin": 0, "margin_of_one": 1}.get(slip, scene.objective.margin)
    sign = -1 if slip == "swapped_scores" else 1
    return {j: sign * (s[j] - s[y]) + margin for j in range(len(s)) if j != y or slip == "own_class"}


def probability(s, j, without=None):
    return 1 / sum(math.exp(s[k] - s[j]) for k in range(len(s)) if k != without)


def loss_by_student(problem, slip):
    scene, losses = problem.scene, []
    for s, y in zip(scores_by_student(scene, slip), scene.examples.y.tolist(), strict=True):
        if scene.objective.loss == "svm":
            terms = terms_by_student(scene, s, y, slip).values()
            loss = sum(term if slip == "no_max" else max(0, term) for term in terms)
            losses.append(loss / len(terms) if slip == "mean_of_hinges" else loss)
        else:
            p = probability(s, s.index(max(s)) if slip == "top_class" else y, y if slip == "short_sum" else None)
            slipped = {"log_10": -math.log10(p), "log_2": -math.log2(p), "no_minus": math.log(p), "no_log": p}
            losses.append(slipped.get(slip, -math.log(p)))
    return sum(losses) / (1 if slip == "sum_for_mean" else len(losses))


def gradient_by_student(problem, slip):
    scene, total = problem.scene, 0
    j, k = scene.view.weight
    for s, x, y in zip(scores_by_student(scene, slip), scene.examples.x, scene.examples.y.tolist(), strict=True):
        if scene.objective.loss == "svm":
            violated = [c for c, term in terms_by_student(scene, s, y, slip).items() if term > 0]
            count = min(1, len(violated)) if slip == "counted_once" else len(violated)
            dscores = -count if j == y else int(j in violated)
        else:
            dscores = probability(s, j) - {"no_minus_one": 0, "extra_minus_one": 1}.get(slip, j == y)
        total += dscores * (1 if slip == "no_input" else x[k])
    return total * (-1 if slip == "wrong_sign" else 1) / (1 if slip == "sum_for_mean" else len(scene.examples))


def step_by_student(problem, slip):
    scene = problem.scene
    w = scene.W[scene.view.weight]
    factor = {"half_slope": 1, "no_penalty": 0}.get(slip, 2)
    slope = gradient_by_student(problem, None) + factor * scene.objective.lambda_ * w
    change = -slope * (1 if slip == "no_step_size" else scene.optimizer.step_size)
    return {"uphill": w - change, "only_change": change}.get(slip, w + change)


def penalty_by_student(problem, slip):
    scene, objective = problem.scene, problem.scene.objective
    strength, beta = 1 if slip == "no_lambda" else objective.lambda_, 1 if slip == "no_beta" else objective.beta
    if "partial" in problem.symbol:
        w = scene.W[scene.view.weight]
        slope = (1 if slip == "half_slope" else 2) * beta * w + (1 if w > 0 or slip == "no_sign" else -1)
        return strength * slope * (-1 if slip == "wrong_sign" else 1)
    weights = [*scene.W.flat, *(scene.b if slip == "bias_penalized" else ())]
    squares, sizes = sum(w * w for w in weights), sum(w if slip == "signs_kept" else abs(w) for w in weights)
    name = {"l1_for_l2": "l1", "l2_for_l1": "l2"}.get(slip, objective.penalty)
    R = {"l2": squares, "l1": sizes, "elastic": beta * squares + sizes}[name]
    return strength * (R / 2 if slip == "half_penalty" else math.sqrt(R) if slip == "root" else R)


def difference_by_student(problem, slip):
    scene, weight = problem.scene, problem.scene.view.weight
    w, h = oracle.exact(scene.W[weight]), oracle.exact(scene.views.gradients.h)
    if slip == "analytic":
        return oracle.slope(scene, weight, w, 1)

    def loss(at):
        return oracle.total(scene, {weight: at}) - (slip == "no_penalty") * oracle.penalty(scene, {weight: at})

    centred = scene.views.gradients.centred and slip != "forward_for_centred"
    run = 2 * h if centred else h
    divisor = {"h_for_2h": h, "2h_for_h": 2 * h, "undivided": 1, "wrong_sign": -run}.get(slip, run)
    return float((loss(w + h) - loss(w - h if centred else w)) / divisor)


STUDENTS = {
    "hinge": loss_by_student,
    "softmax": loss_by_student,
    "hinge-gradient": gradient_by_student,
    "softmax-gradient": gradient_by_student,
    "step": step_by_student,
    "penalty": penalty_by_student,
    "differences": difference_by_student,
}
every_topic = pytest.mark.parametrize("topic", KINDS)


@every_topic
def test_a_careful_student_is_right_and_each_slip_is_named(topic):
    for problem in drawn(topic):
        right = STUDENTS[topic](problem, None)
        assert problem.answer == pytest.approx(right, abs=1e-9)
        assert problem.accepts(round(right, 2)) and not problem.slips_behind(round(right, 2))
        for slip in problem.slips:
            wrong = STUDENTS[topic](problem, slip.name)
            assert slip.value == pytest.approx(wrong, abs=1e-9), slip.name
            assert slip in problem.slips_behind(round(wrong, 2)) and not problem.accepts(round(wrong, 2))


def test_losses_and_gradients_agree_with_the_oracle():
    for problem in drawn("hinge") + drawn("softmax"):
        assert problem.answer == pytest.approx(float(oracle.total(problem.scene)))
    for problem in drawn("hinge-gradient") + drawn("softmax-gradient"):
        scene, weight = problem.scene, problem.scene.view.weight
        assert f"W_{{{weight.row},{weight.column}}}" in problem.symbol
        for side in (-1, 1):  # so it is not on a kink
            assert problem.answer == pytest.approx(oracle.slope(scene, weight, scene.W[weight], side))


def test_every_slip_is_used_and_the_three_best_known_always_are():
    assert {slip.name for topic in KINDS for each in drawn(topic) for slip in each.slips} == set(SLIPS)
    for topic, names in (("hinge", {"no_margin", "own_class"}), ("softmax", {"log_10"})):
        assert all(names <= {slip.name for slip in each.slips} for each in drawn(topic))


def calculated(text):
    """Work out printed arithmetic in decimals."""
    text = re.sub(r"\d+\.?\d*", r"D('\g<0>')", text.replace("−", "-").replace("×", "*").replace("\xa0", " "))
    return eval(text.strip(), {"D": Decimal, "exp": Decimal.exp, "ln": Decimal.ln})


@every_topic
def test_the_working_adds_up_as_printed(topic):
    for problem in drawn(topic):
        lines = [block for block in problem.working if isinstance(block, str)]
        for line in lines:
            *stages, result = map(calculated, re.split("[=≈]", line.split("$")[2])[1:])
            for stage in stages:
                assert (stage.quantize(result, ROUND_HALF_UP) if "≈" in line else stage) == result, line
        worked, given = (Decimal(line.split()[-1].replace("−", "-")) for line in (lines[-1], problem.solution))
        assert str(given) == str(worked.quantize(Decimal("0.01"), ROUND_HALF_UP) + 0)


@every_topic
def test_the_tables_give_the_scene_that_is_solved(topic):
    for problem in drawn(topic):
        scene, (ask, tables) = problem.scene, problem.question
        assert isinstance(ask, Message)
        for table in tables:
            rows = [[float(calculated(cell)) for cell in row[table.labelled :]] for row in table.rows]
            meant = {
                "s": zip(scene.result.scores, scene.examples.y, strict=True),
                "x": zip(scene.examples.x, scene.examples.y, strict=True),
                "W": zip(scene.W, scene.b, strict=True),
            }[table.headings[1][0]]
            assert rows == [[*row, last] for row, last in meant]


def test_rounding_is_forgiven_within_reason():
    problem = next(
        each for each in drawn("hinge") if each.answer > 1 and round(each.answer, 2) != round(each.answer, 1)
    )
    assert all(problem.accepts(round(problem.answer, places)) for places in (1, 2, 3))
    assert not problem.accepts(round(problem.answer, 2) + 0.01)
    assert not problem.accepts(round(problem.answer, 1) + 0.1)
    small = next(
        each for each in drawn("softmax") if each.answer < 1 and abs(each.answer - round(each.answer, 1)) > 0.03
    )
    assert small.accepts(round(small.answer, 2) + 0.01) and not small.accepts(round(small.answer, 1))
