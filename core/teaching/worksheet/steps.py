"""Stretches of working that several kinds of problem share. Every result in them is the core's own."""

import numpy as np

from losslab.core.base.messages import Message
from losslab.core.ml.losses import softmax
from losslab.core.scene.scene import Scene, Weight
from losslab.core.teaching.worksheet.arithmetic import (
    ANSWER_PLACES,
    added,
    equation,
    number,
    operand,
    require_same_digits,
    shown,
    times,
)
from losslab.core.teaching.worksheet.dice import require
from losslab.core.teaching.worksheet.givens import derivative
from losslab.core.teaching.worksheet.problem import Block


def example_heading(scene: Scene, i: int) -> list[Block]:
    return [Message("**Example {number}**", number=i + 1)] if len(scene.examples) > 1 else []


def loss_symbol(scene: Scene, i: int) -> str:
    """Plain L is kept for the total, so one example's loss has it only when it is the total."""
    return "L" if len(scene.examples) == 1 and not scene.objective.penalized else f"L_{i + 1}"


def score_line(scene: Scene, i: int, j: int) -> str:
    products = " + ".join(times(w, x) for w, x in zip(scene.W[j], scene.examples.x[i], strict=True))
    return equation(f"s_{j}", f"{products} + {operand(scene.b[j])}", value=scene.result.scores[i, j])


def score_steps(scene: Scene, i: int) -> list[Block]:
    return [Message("The scores:"), *(score_line(scene, i, j) for j in range(len(scene.W)))]


def hinge_terms(scene: Scene, i: int) -> dict[int, float]:
    """Return what stands inside the hinge of each wrong class."""
    terms = scene.objective.svm.terms(scene.result.scores, scene.examples.y)[i]
    return {j: term for j, term in enumerate(terms.tolist()) if j != scene.examples.y[i]}


def term_written(scene: Scene, i: int, j: int) -> str:
    scores = scene.result.scores[i]
    return f"{number(scores[j])} − {operand(scores[scene.examples.y[i]])} + {number(scene.objective.margin)}"


def term_steps(scene: Scene, i: int) -> list[Block]:
    y = scene.examples.y[i]
    lines = [
        equation(rf"s_{j} - s_{y} + \Delta", term_written(scene, i, j), value=term)
        for j, term in hinge_terms(scene, i).items()
    ]
    return [Message("A term for each wrong class:"), *lines]


def probability_steps(scene: Scene, i: int, j: int, shift: float = 0) -> list[Block]:
    """Work out the probability of class j, after taking `shift` from every score."""
    scores = scene.result.scores[i] - shift
    powers, p = np.exp(scores), softmax(scene.result.scores)[i, j]
    require(powers.min() > 0.01 and powers.max() < 200)
    require_same_digits(sum(map(shown, powers)), powers.sum())
    require_same_digits(shown(powers[j]) / shown(powers.sum()), p)
    return [
        Message("Exponentiate, add up and divide:"),
        equation("Z", " + ".join(f"exp({number(s)})" for s in scores), added(powers), value=powers.sum()),
        equation(f"p_{j}", f"{number(powers[j])} / {number(powers.sum())}", value=p),
    ]


def score_slope(scene: Scene, i: int, j: int) -> float:
    """Return the derivative of one example's loss by one of its scores."""
    return float(scene.objective.L.with_gradient(scene.result.scores, scene.examples.y)[1][i, j])


def slope_steps(scene: Scene, i: int, j: int) -> list[Block]:
    """Go from one example's scores to the derivative of its loss by score j."""
    symbol, slope = derivative(loss_symbol(scene, i), f"s_{j}"), score_slope(scene, i, j)
    right = j == scene.examples.y[i]
    if scene.objective.loss == "softmax":
        stages = [f"{number(slope + 1)} − 1"] if right else []
        reason = (
            Message("Class {j} is right, so subtract 1 from its probability:", j=j)
            if right
            else Message("Class {j} is wrong, so the slope is its probability:", j=j)
        )
        return [*probability_steps(scene, i, j), reason, equation(symbol, *stages, value=slope)]
    if right:
        reason = Message("Class {j} is right, so it gets −1 for each positive term:", j=j)
    elif slope:
        reason = Message("The term of class {j} is above 0, so its hinge slopes:", j=j)
    else:
        reason = Message("The term of class {j} is below 0, so its hinge is flat:", j=j)
    return [*term_steps(scene, i), reason, equation(symbol, value=slope)]


def chain_rule(scene: Scene, weight: Weight) -> tuple[str, float]:
    """Return the data loss's derivative by a weight, written out, and what the printed numbers come to."""
    pairs = [(score_slope(scene, i, weight.row), x) for i, x in enumerate(scene.rates(weight))]
    products = " + ".join(times(*pair) for pair in pairs)
    by_hand = sum(shown(slope) * x for slope, x in pairs) / len(pairs)
    return products if len(pairs) == 1 else f"({products}) / {len(pairs)}", by_hand


def mean_steps(scene: Scene) -> list[Block]:
    losses, mean = scene.result.losses, scene.result.data_loss
    if len(losses) == 1:
        return []
    require_same_digits(sum(map(shown, losses)) / len(losses), mean, ANSWER_PLACES)
    line = equation("L", f"({added(losses)}) / {len(losses)}", value=mean, places=ANSWER_PLACES)
    return [Message("The mean over the examples:"), line]


def setting(symbol: str, value: float) -> str:
    """Write a given such as λ = 0.5 for a sentence's blank."""
    return f"${symbol} = {number(value)}$"
