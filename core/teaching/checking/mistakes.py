"""Naming a mistake: work out what each common slip would give, and see which one the student's numbers match.

Arrays here follow the course's assignment: W is (D, C), X is (N, D), and the scores are X W.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Loss, one_hot, softmax

TOLERANCE = 1e-5  # leaves room for float32
EPSILONS = (*(digit / 10**power for power in range(9, 4, -1) for digit in range(1, 10)), 1e-4)


class Answer(NamedTuple):
    loss: float
    dW: Floats


@dataclass(frozen=True, eq=False)
class Problem:
    loss: Loss
    W: Floats
    X: Floats
    y: Ints

    @property
    def scores(self) -> Floats:
        return self.X @ self.W

    def answer(self, loss: Loss | None = None) -> Answer:
        """Return the data loss and its gradient."""
        losses, dscores = (loss or self.loss).with_gradient(self.scores, self.y)
        return Answer(float(losses.mean()), self.backward(dscores))

    def backward(self, dscores: Floats) -> Floats:
        return self.X.T @ dscores / len(self.y)


def close(theirs: Floats | float, ours: Floats | float, tolerance: float = TOLERANCE) -> bool:
    return bool(np.abs(theirs - ours).max() <= tolerance * np.abs(ours).max())


def factor_between(theirs: Floats | float, ours: Floats | float) -> float | None:
    """Return k if theirs is k times ours."""
    factor = float(np.vdot(theirs, ours) / np.vdot(ours, ours))
    return factor if close(theirs, factor * ours, 10 * TOLERANCE) else None


def epsilon_in_log(problem: Problem, theirs: float) -> float | None:
    """Return the small number that a softmax loss adds to p before taking the log, if it adds one."""
    if isinstance(problem.loss, Hinge):
        return None
    p = softmax(problem.scores)[np.arange(len(problem.y)), problem.y]
    misses = np.abs(theirs + np.log(p + np.array(EPSILONS)[:, None]).mean(axis=1))
    epsilon = EPSILONS[int(misses.argmin())]
    # Under 1e-6, the rounding of float32 could pass for an epsilon, so only an exact match counts.
    return epsilon if misses.min() < (1e-6 if epsilon >= 1e-6 else 1e-12) else None


def loss_mistake(problem: Problem, theirs: float) -> Message | None:
    ours = problem.answer().loss
    if close(theirs, ours) or epsilon_in_log(problem, theirs):
        return None
    slips = [*_loss_slips(problem), *((k * ours, why) for k, why in _factors(problem, Message("data loss")))]
    unknown = Message("Your data loss is {theirs} where ours is {ours}.", theirs=brief(theirs, 7), ours=brief(ours, 7))
    return next((why for loss, why in slips if close(theirs, loss)), unknown)


def gradient_mistake(problem: Problem, theirs: Floats) -> Message | None:
    ours = problem.answer().dW
    if close(theirs, ours):
        return None
    slips = [*_gradient_slips(problem), *((k * ours, why) for k, why in _factors(problem, Message("gradient")))]
    if known := next((why for dW, why in slips if close(theirs, dW)), None):
        return known
    if factor_between(theirs - ours, problem.W):
        return Message("Your gradient has a penalty term even when reg is 0: multiply that term by reg.")
    if factor := factor_between(theirs, ours):
        return Message("Your data gradient is {factor} times ours.", factor=brief(factor))
    row, column = divmod(int(np.abs(theirs - ours).argmax()), ours.shape[1])
    return Message(
        "Your data gradient differs from ours: dW[{row}, {column}] is {theirs}, not {ours}.",
        row=row,
        column=column,
        theirs=brief(theirs[row, column], 6),
        ours=brief(ours[row, column], 6),
    )


def penalty_mistakes(problem: Problem, reg: float, added: Answer) -> Iterator[Message]:
    """Judge what reg adds. Both reg * sum(W^2) and half of it are right, each with its own gradient."""
    W, count = problem.W, len(problem.y)
    edition = added.loss / (reg * float((W * W).sum()))
    slope = factor_between(added.dW, 2 * reg * W)  # equals the edition, if the two agree

    def either(value: float | None, factor: float = 1) -> bool:
        return value is not None and any(close(value, factor * each, 1e-3) for each in (1, 0.5))

    if either(added.loss, reg * float(np.linalg.norm(W))) and not either(edition):
        yield Message("Your penalty is the norm of W, not its square: use reg * np.sum(W * W).")
        return
    if not edition:
        yield Message("Your loss has no penalty: add reg * np.sum(W * W).")
    elif either(edition, 1 / count):
        yield Message("Your penalty is divided by N: add it after taking the mean.")
    elif not either(edition):
        yield Message("Your penalty is {factor} times reg * np.sum(W * W), not 1 or 0.5.", factor=brief(edition))
    if slope is None:
        yield Message("Your penalty gradient is not a multiple of W: that of reg * np.sum(W * W) is 2 * reg * W.")
    elif not slope:
        yield Message("Your gradient leaves out the penalty.")
    elif either(slope, 1 / count):
        yield Message("Your penalty gradient is divided by N: add it after taking the mean.")
    elif either(edition) and not close(slope, edition, 1e-3):
        named = {0.5: Message("half"), 2: Message("twice"), 0.25: Message("a quarter of"), -1: Message("minus")}
        yield Message(
            "Your penalty gradient is {ratio} what your loss implies: it should be {right}.",
            ratio=named.get(round(slope / edition, 3), Message("{factor} times", factor=brief(slope / edition))),
            right="2 * reg * W" if edition > 0.75 else "reg * W",
        )


def _factors(problem: Problem, what: Message) -> Iterator[tuple[float, Message]]:
    count, (features, classes) = len(problem.y), problem.W.shape
    yield count, Message("Your {what} is N times too large: the 1/N is missing.", what=what)
    yield 1 / count, Message("Your {what} is divided by N twice.", what=what)
    yield -1, Message("Your {what} has its sign flipped.", what=what)
    yield -count, Message("Your {what} has its sign flipped, and the 1/N is missing.", what=what)
    for size, name in ((classes, "C"), (features, "D")):
        yield count / size, Message("Your {what} is a mean over the wrong axis: ÷ {C}, not ÷ N.", what=what, C=name)
    for size in (classes, classes - 1):
        yield 1 / size, Message("Your {what} is a mean over the wrong axis too: sum over the classes.", what=what)
    if not isinstance(problem.loss, Hinge):
        for base in (10, 2):
            text = Message("Your {what} uses a base-{base} log: use the natural one, np.log.", what=what, base=base)
            yield 1 / math.log(base), text


def _loss_slips(problem: Problem) -> Iterator[tuple[float, Message]]:
    scores, right = problem.scores, one_hot(problem.y, problem.W.shape[1])
    if isinstance(problem.loss, Hinge):
        with_own = problem.answer(Hinge(include_correct=True)).loss
        yield with_own, Message("Your loss is 1 too large: the sum includes j = y.")
        yield problem.answer(Hinge(margin=0)).loss, Message("Your loss leaves out the margin of 1.")
        yield problem.answer(Hinge(combine="squares")).loss, Message("Your loss squares the hinges.")
        terms = problem.loss.terms(scores, problem.y)[~right]
        yield float(terms.sum()) / len(scores), Message("Your loss counts negative terms too: max(0, …) is missing.")
    else:
        down = -float(np.log(softmax(scores.T).T[right]).mean())
        yield down, Message("Your softmax normalizes over the wrong axis: each example's row must add up to 1.")


def _gradient_slips(problem: Problem) -> Iterator[tuple[Floats, Message]]:
    right = one_hot(problem.y, problem.W.shape[1])
    dscores, dW = problem.loss.with_gradient(problem.scores, problem.y)[1], problem.backward
    if isinstance(problem.loss, Hinge):
        others = dscores * ~right
        yield dW(others), Message("Your gradient forgets the right-class term: −x for each violated margin.")
        yield dW(dscores * right), Message("Your gradient forgets the other classes: +x for each violated margin.")
        for once in (right, right & (dscores < 0)):
            yield dW(others - once), Message("Your right class gets −x once, not once for each violated margin.")
        for slip in (dscores + right, dscores - right):
            yield dW(slip), Message("Your gradient counts j = y as a violated margin.")
        yield dW(np.abs(dscores)), Message("Your right-class term has its sign flipped.")
        ahead = problem.answer(Hinge(margin=0)).dW
        yield ahead, Message("Your gradient counts s[j] > s[y], but a margin is violated when s[j] + 1 > s[y].")
        boolean = others + (right & (dscores < 0))
        yield dW(boolean), Message("Your mask is boolean, so −count is stored as True: convert it to float first.")
    else:
        for slip in (dscores + right, dscores * ~right):
            yield dW(slip), Message("Your gradient forgets the right-class term: it needs p − 1 there.")
        down = softmax(problem.scores.T).T
        yield dW(down - right), Message("Your gradient uses probabilities normalized over the wrong axis.")
