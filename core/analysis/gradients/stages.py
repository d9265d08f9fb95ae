"""The stages between one example's scores and its loss. Which they are follows from what the loss says of itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief, percent
from losslab.core.ml.losses import sigmoid, softmax
from losslab.core.scene.objective import ObjectiveSettings

SMALLEST = 1e-300  # one over a smaller probability may overflow


class Operation(NamedTuple):
    """What turns one stage into the next."""

    label: Message | str
    forward: Callable[[Floats], Floats]
    slopes: Callable[[int], Floats]  # column j of its Jacobian: how each entry of the next stage moves with entry j
    rule: Callable[[int, int], str] | None = None  # the slope of the next stage's entry i by entry j, in symbols


@dataclass(frozen=True, eq=False)
class Stage:
    """A vector on the way to the loss, and the loss's gradient by it."""

    key: str
    symbol: str
    title: Message
    names: tuple[str, ...]  # of its entries
    values: Floats
    gradients: Floats
    onward: Operation | None = None  # the loss itself has none
    absent: int | None = None  # a row that has no entry, as the right class has no hinge


class Ending(NamedTuple):
    """How a loss is made of the scores: by way of one middle stage."""

    from_scores: Operation
    middle: Stage
    reason: Callable[[int], Message | None] = lambda j: None  # why score j has the gradient that it has


@dataclass(frozen=True, eq=False)
class Scored:
    """One example's scores (C,), with its right class and its dscores."""

    objective: ObjectiveSettings
    classes: tuple[str, ...]
    scores: Floats
    y: int
    dscores: Floats

    def one_hot(self, j: int) -> Floats:
        return np.asarray(np.arange(len(self.scores)) == j, float)

    def loss(self, scores: Floats) -> float:
        return float(self.objective.L(scores[None], np.array([self.y]))[0])

    def middle(
        self,
        symbol: str,
        title: Message,
        values: Floats,
        gradients: Floats,
        label: Message | str,
        loss: Callable[[Floats], float],
        rule: Callable[[int, int], str] | None = None,
        absent: int | None = None,
    ) -> Stage:
        names = tuple(f"{symbol}[{name}]" for name in self.classes)
        onward = Operation(label, lambda values: np.array([loss(values)]), lambda j: gradients[j : j + 1], rule)
        return Stage("middle", symbol, title, names, values, gradients, onward, absent)


def ending_of(scored: Scored) -> Ending:
    """Probabilities that no common shift can change are a softmax, and others are sigmoids."""
    loss = scored.objective.L
    if loss.has_margin:
        return _hinge_terms(scored)
    special, general = (_probabilities, _margins) if loss.shift_invariant else (_sigmoids, _residuals)
    return (special(scored) if scored.objective.entry.reading.probability else None) or general(scored)


def _probabilities(scored: Scored) -> Ending | None:
    """Cross-entropy with a target t: L = -sum of t ln p."""
    classes, y, right = scored.classes, scored.y, scored.classes[scored.y]
    p = softmax(scored.scores[None])[0]
    target = scored.objective.L.target(np.array([y]), len(classes))[0]
    wanted = target > 0
    if p[wanted].min() < SMALLEST:
        return None
    one_hot = wanted.sum() == 1

    def slopes(j: int) -> Floats:
        column: Floats = -p * p[j]
        column[j] = p[j] * np.delete(p, j).sum()  # p (1 - p), right even when p is nearly 1
        return column

    def rule(i: int, j: int) -> str:
        return f"p[{classes[j]}] (1 − p[{classes[j]}])" if i == j else f"−p[{classes[i]}] p[{classes[j]}]"

    def reason(j: int) -> Message | None:
        if not one_hot:
            text = Message("“{name}” has {share} of the probability, and its target is {target}")
            return text.given(name=classes[j], share=percent(p[j]), target=percent(target[j]))
        if j == y:
            return Message(
                "The right class, “{name}”, is {share} short of certainty",
                name=right,
                share=percent(-scored.dscores[j]),
            )
        text = Message("“{name}” took {share} of the probability from “{right}”")
        return text.given(name=classes[j], share=percent(p[j]), right=right)

    middle = scored.middle(
        "p",
        Message("probabilities p"),
        p,
        0.0 - target / np.where(wanted, p, 1),
        f"−ln p[{right}]" if one_hot else "−Σ t ln p",
        lambda p: 0.0 - float(target[wanted] @ np.log(p[wanted])),
        lambda _, j: f"−{'1' if one_hot and j == y else 't'} ÷ p[{classes[j]}]",
    )
    return Ending(Operation("softmax", lambda s: softmax(s[None])[0], slopes, rule), middle, reason)


def _sigmoids(scored: Scored) -> Ending | None:
    """Binary cross-entropy: -ln sigma for the right class, and -ln(1 - sigma) for each other one."""
    is_right = scored.one_hot(scored.y) > 0
    sigma, rest = sigmoid(scored.scores), sigmoid(-scored.scores)
    if sigma[scored.y] < SMALLEST or rest[~is_right].min() < 1e-9:  # sigma is then too near 1 to hold the loss
        return None
    middle = scored.middle(
        "σ",
        Message("sigmoids σ"),
        sigma,
        1 / np.where(is_right, -sigma, rest),
        Message("cross-entropy"),
        lambda sigma: 0.0 - float(np.log(sigma[scored.y]) + np.log1p(-sigma[~is_right]).sum()),
        lambda _, j: "−1 ÷ σ" if j == scored.y else "1 ÷ (1 − σ)",
    )
    return Ending(
        Operation("σ(s)", sigmoid, lambda j: sigma * rest * scored.one_hot(j), lambda *_: "σ (1 − σ)"), middle
    )


def _hinge_terms(scored: Scored) -> Ending:
    hinge, y, classes = scored.objective.hinge, np.array([scored.y]), scored.classes
    counted, share = hinge.counted(y, len(classes))[0], hinge.share(len(classes))
    terms, hinges = hinge.terms(scored.scores[None], y)[0], hinge.hinges(scored.scores[None], y)[0]
    largest_only, squared = hinge.combine == "largest", hinge.power == 2

    def loss(terms: Floats) -> float:
        parts = np.maximum(terms[counted], 0) ** hinge.power
        return share * float(parts.max() if largest_only else parts.sum())

    def reason(j: int) -> Message | None:
        if j == scored.y and hinge.shift_invariant:
            count = int((np.delete(terms, j) > 0).sum())
            text = Message("The margin of “{name}” is violated by {count} of the others", name=classes[j], count=count)
            return None if largest_only and count > 1 else text
        if terms[j] <= 0:
            return Message("“{name}” keeps the margin", name=classes[j])
        if hinges[j]:
            return Message("“{name}” violates the margin", name=classes[j])
        return Message("“{name}” violates the margin, but only the worst counts", name=classes[j])

    part = "" if share == 1 else f" ÷ {round(1 / share)}"
    rule = "2 max(0, u)" if squared else "[u = max > 0]" if largest_only else "[u > 0]"
    middle = scored.middle(
        "u",
        Message("hinge terms u"),
        terms,
        share * (2 * hinges if squared else np.sign(hinges)),
        ("max(0, max u)" if largest_only else "Σ max(0, u)" + "²" * squared) + part,
        loss,
        lambda *_: rule + part,
        None if counted.all() else scored.y,
    )
    from_scores = Operation(
        f"s − s[{classes[scored.y]}] + {brief(hinge.margin)}"
        if hinge.shift_invariant
        else f"{brief(hinge.margin)} ± s",
        lambda s: hinge.terms(s[None], y)[0],
        lambda j: hinge.gaps(scored.one_hot(j)[None], y)[0],  # the gaps are linear
    )
    return Ending(from_scores, middle, reason)


def _margins(scored: Scored) -> Ending:
    """A loss that no common shift can change depends only on how far the right class leads each other one."""

    def margins(scores: Floats) -> Floats:
        return np.asarray(scores[scored.y] - scores)

    gradients = 0.0 - scored.dscores * (1 - scored.one_hot(scored.y))
    middle = scored.middle(
        "m",
        Message("margins m"),
        margins(scored.scores),
        gradients,
        scored.objective.entry.title,
        lambda m: scored.loss(-m),
        absent=scored.y,
    )
    label = f"s[{scored.classes[scored.y]}] − s"
    return Ending(Operation(label, margins, lambda j: margins(scored.one_hot(j))), middle)


def _residuals(scored: Scored) -> Ending:
    """Any loss at all is a function of how far each score is from its one-hot target."""
    target, title = scored.one_hot(scored.y), scored.objective.entry.title
    middle = scored.middle(
        "r", Message("residuals r"), scored.scores - target, scored.dscores, title, lambda r: scored.loss(r + target)
    )
    return Ending(Operation(Message("s − one-hot"), lambda s: s - target, scored.one_hot), middle)
