"""The table of topics. A new kind of problem is a function from dice to a problem, and an entry here."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from losslab.core.base.messages import Message
from losslab.core.teaching.worksheet.dice import Dice, Redraw
from losslab.core.teaching.worksheet.difference_problems import difference
from losslab.core.teaching.worksheet.gradient_problems import descent_step, gradient
from losslab.core.teaching.worksheet.loss_problems import (
    hinge_of_scores,
    hinge_of_weights,
    softmax_of_large_scores,
    softmax_of_scores,
)
from losslab.core.teaching.worksheet.penalty_problems import penalty_slope, penalty_value
from losslab.core.teaching.worksheet.problem import Problem

CONVENTIONS = {
    "scores": Message(
        "**Scores:** {scores}. Row {j} of {W} belongs to class {j}, counting from 0, and {y} is the right class.",
        scores="$s = Wx + b$",
        j="$j$",
        W="$W$",
        y="$y$",
    ),
    "hinge": Message(
        "**Hinge loss** of example {i}: {formula}.",
        i="$i$",
        formula=r"$L_i = \Sigma_{j \ne y}\, \mathrm{max}(0,\, s_j - s_y + \Delta)$",
    ),
    "softmax": Message(
        "**Softmax loss** of example {i}: {formula}, where {p} and {Z}.",
        i="$i$",
        formula=r"$L_i = {-}\mathrm{ln}\, p_y$",
        p=r"$p_j = \mathrm{exp}(s_j)/Z$",
        Z=r"$Z = \Sigma_k\, \mathrm{exp}(s_k)$",
    ),
    "total": Message(
        "**Total loss:** {formula}. There is no penalty unless a problem gives one.",
        formula=r"$L = \mathrm{mean}(L_i) + \lambda R(W)$",
    ),
    "penalties": Message(
        "**Penalties** leave out the bias. L2: {l2}. L1: {l1}. Elastic net: {elastic}.",
        l2=r"$R = \Sigma\, W^2$",
        l1=r"$R = \Sigma\, |W|$",
        elastic=r"$R = \Sigma\, (\beta W^2 + |W|)$",
    ),
    "step": Message("**A descent step:** {formula}.", formula=r"$W^{\prime} = W - \eta\, \partial L/\partial W$"),
    "differences": Message(
        "**Differences.** Forward: {forward}. Centred: {centred}.",
        forward="$(L(w+h) - L(w))/h$",
        centred="$(L(w+h) - L(w-h))/(2h)$",
    ),
}


@dataclass(frozen=True)
class Kind:
    title: Message
    conventions: tuple[str, ...]
    forms: tuple[Callable[[Dice], Problem], ...]  # the ways of asking, which take turns

    def problem(self, form: int, dice: Dice) -> Problem:
        """Draw until the working adds up as printed, and no slip could pass for the right answer."""
        while True:
            with suppress(Redraw):
                problem = self.forms[form % len(self.forms)](dice)
                if all(problem.tells_apart(slip.value) for slip in problem.slips):
                    return problem


KINDS = {
    "hinge": Kind(
        Message("Hinge loss"),
        ("scores", "hinge", "total"),
        (
            partial(hinge_of_scores, examples=3, classes=3),
            partial(hinge_of_scores, examples=1, classes=4, margins=(0.5, 1, 2)),
            hinge_of_weights,
        ),
    ),
    "softmax": Kind(
        Message("Softmax loss"),
        ("scores", "softmax", "total"),
        (partial(softmax_of_scores, examples=1), partial(softmax_of_scores, examples=2), softmax_of_large_scores),
    ),
    "hinge-gradient": Kind(
        Message("Hinge gradient"),
        ("scores", "hinge", "total"),
        (
            partial(gradient, loss="svm", examples=1, right_class=True),
            partial(gradient, loss="svm", examples=1, right_class=False),
            partial(gradient, loss="svm", examples=2, right_class=True),
        ),
    ),
    "softmax-gradient": Kind(
        Message("Softmax gradient"),
        ("scores", "softmax", "total"),
        (
            partial(gradient, loss="softmax", examples=1, right_class=True),
            partial(gradient, loss="softmax", examples=1, right_class=False),
        ),
    ),
    "step": Kind(
        Message("One descent step"),
        ("scores", "hinge", "softmax", "total", "penalties", "step"),
        (
            partial(descent_step, loss="svm", right_class=True),
            partial(descent_step, loss="softmax", right_class=True),
            partial(descent_step, loss="svm", right_class=False),
        ),
    ),
    "penalty": Kind(
        Message("Penalties"),
        ("scores", "penalties"),
        (*(partial(penalty_value, penalty=name) for name in ("l2", "l1", "elastic")), penalty_slope),
    ),
    "differences": Kind(
        Message("Finite differences"),
        ("scores", "hinge", "total", "penalties", "differences"),
        (
            partial(difference, centred=True),
            partial(difference, centred=False),
            partial(difference, centred=True, across_kink=True),
        ),
    ),
}


def conventions_for(topics: Iterable[str]) -> list[Message]:
    needed = {name for topic in topics for name in KINDS[topic].conventions}
    return [sentence for name, sentence in CONVENTIONS.items() if name in needed]
