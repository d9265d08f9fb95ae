"""Naming a mistake in a loss: work out what each common slip would give, and see which one the numbers match."""

import math
from collections.abc import Iterator

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import one_hot, softmax
from losslab.core.teaching.checking.comparing import Slips, close, difference, factor_between, matching
from losslab.core.teaching.checking.marks import Finding
from losslab.core.teaching.checking.problem import Answer, Problem

EPSILONS = (*(digit / 10**power for power in range(9, 4, -1) for digit in range(1, 10)), 1e-4)
MISTAKES = {
    "includes-right-class": Message("Your loss is 1 too large: the sum includes j = y."),
    "right-class-removed-twice": Message("Your loss is 1 too small: the term j = y is removed twice."),
    "no-margin": Message("Your loss leaves out the margin of 1."),
    "squared-hinges": Message("Your loss squares the hinges."),
    "largest-hinge": Message("Your loss keeps only each example's largest hinge: add them all up."),
    "no-max": Message("Your loss counts negative terms too: max(0, …) is missing."),
    "softmax-axis": Message("Your softmax normalizes over the wrong axis: each example's p must add up to 1."),
    "sum-over-everything": Message("Your softmax divides by the sum of the whole table: the sum lacks axis={axis}."),
    "log-of-sum": Message("Your loss is the log of a sum over examples: take the log before summing over examples."),
    "softmax-twice": Message("Softmax is applied twice: your probabilities go through exp again."),
    "last-example-only": Message("Your {what} counts the last example only: use += inside the loop."),
    "no-right-class-term": Message("Your gradient forgets the right-class term: −{x} for each violated margin."),
    "no-other-classes": Message("Your gradient forgets the other classes: +{x} for each violated margin."),
    "right-class-once": Message("Your right class gets −{x} once, not once for each violated margin."),
    "right-class-violates": Message("Your gradient counts j = y as a violated margin."),
    "right-class-sign": Message("Your right-class term has its sign flipped."),
    "gradient-no-margin": Message("Your gradient counts s[j] > s[y], but a margin is violated when s[j] + 1 > s[y]."),
    "every-margin": Message("Your gradient counts every margin as violated: after max(0, …), test > 0, not >= 0."),
    "margins-not-count": Message(
        "Your gradient uses the sizes of the margins, where it should count the violated ones."
    ),
    "boolean-mask": Message("Your mask is boolean, so −count is stored as True: convert it to float first."),
    "no-minus-one": Message("Your gradient forgets the right-class term: it needs p − 1 there."),
    "minus-one-per-class": Message("The right class's −{x} is applied C times: move it out of the class loop."),
    "no-mean": Message("Your {what} is N times too large: the 1/N is missing."),
    "mean-twice": Message("Your {what} is divided by N twice."),
    "sign": Message("Your {what} has its sign flipped."),
    "sign-and-no-mean": Message("Your {what} has its sign flipped, and the 1/N is missing."),
    "mean-axis": Message("Your {what} is a mean over the wrong axis: ÷ {C}, not ÷ N."),
    "mean-over-classes": Message("Your {what} is a mean over the wrong axis too: sum over the classes."),
    "log-base": Message("Your {what} uses a base-{base} log: use the natural one, np.log."),
    "penalty-without-reg": Message("Your gradient has a penalty term even when reg is 0: multiply that term by reg."),
    "penalty-norm": Message("Your penalty is the norm of W, not its square: use np.sum(W * W)."),
    "no-penalty": Message("Your loss has no penalty: add {penalty}."),
    "penalty-mean": Message("Your penalty is divided by N: add it after taking the mean."),
    "penalty-factor": Message("Your penalty is {factor} times reg * np.sum(W * W), not 1 or 0.5."),
    "penalty-gradient-form": Message(
        "Your penalty gradient is not a multiple of W: that of reg * np.sum(W * W) is 2 * reg * W."
    ),
    "no-penalty-gradient": Message("Your gradient leaves out the penalty."),
    "penalty-gradient-mean": Message("Your penalty gradient is divided by N: add it after taking the mean."),
    "penalty-gradient-factor": Message(
        "Your penalty gradient is {ratio} what your loss implies: it should be {right}."
    ),
}


def named(key: str, **values: object) -> Finding:
    return Finding(key, MISTAKES[key].given(**values))


def epsilon_in_log(problem: Problem, theirs: float) -> float | None:
    """Return the small number that a softmax loss adds to p before taking the log, if it adds one."""
    if isinstance(problem.loss, Hinge):
        return None
    p = softmax(problem.scores)[np.arange(len(problem.y)), problem.y]
    misses = np.abs(theirs + np.log(p + np.array(EPSILONS)[:, None]).mean(axis=1))
    epsilon = EPSILONS[int(misses.argmin())]
    # Under 1e-6, the rounding of float32 could pass for an epsilon, so only an exact match counts.
    return epsilon if misses.min() < (1e-6 if epsilon >= 1e-6 else 1e-12) else None


def loss_mistake(problem: Problem, theirs: float) -> Finding | None:
    ours, what = problem.answer().loss, Message("data loss")
    if close(theirs, ours) or epsilon_in_log(problem, theirs):
        return None
    last = problem.loss.with_gradient(problem.scores, problem.y)[0][-1] / len(problem.y)
    slips = [*_loss_slips(problem), *_factors(problem, ours, what), (last, named("last-example-only", what=what))]
    unknown = Message("Your data loss is {theirs} where ours is {ours}.", theirs=brief(theirs, 7), ours=brief(ours, 7))
    return matching(theirs, slips) or Finding("loss-differs", unknown)


def gradient_mistake(problem: Problem, theirs: Floats) -> Finding | None:
    ours = problem.answer().dW
    if close(theirs, ours):
        return None
    slips = [(problem.backward(dscores), finding) for dscores, finding in _gradient_slips(problem)]
    if known := matching(theirs, [*slips, *_factors(problem, ours, Message("gradient"))]):
        return known
    if problem.layout != "scores" and factor_between(theirs - ours, problem.W):
        return named("penalty-without-reg")
    return Finding("gradient-differs", difference(problem.gradient_name, problem.turned(theirs), problem.turned(ours)))


def edition_of(problem: Problem, reg: float, added: Answer) -> float | None:
    """Return the factor in front of reg * sum(W^2), if it is one that the assignment has used."""
    return next((each for each in (1.0, 0.5) if close(added.loss, each * reg * (problem.W**2).sum(), 1e-3)), None)


def penalty_mistakes(problem: Problem, reg: float, added: Answer) -> Iterator[Finding]:
    """Judge what reg adds. Both reg * sum(W^2) and half of it are right, each with its own gradient."""
    W, count = problem.W, len(problem.y)
    factor, edition = added.loss / (reg * float((W * W).sum())), edition_of(problem, reg, added)
    slope = factor_between(added.dW, 2 * reg * W)  # equals the edition, if the two agree

    def either(value: float | None, factor: float = 1) -> bool:
        return value is not None and any(close(value, factor * each, 1e-3) for each in (1, 0.5))

    if either(added.loss, reg * float(np.linalg.norm(W))) and not edition:
        yield named("penalty-norm")
        return
    if not factor:
        yield named("no-penalty", penalty="0.5 * " * close(slope or 0, 0.5) + "reg * np.sum(W * W)")
    elif either(factor, 1 / count):
        yield named("penalty-mean")
    elif not edition:
        yield named("penalty-factor", factor=brief(factor))
    if slope is None:
        yield named("penalty-gradient-form")
    elif not slope:
        yield named("no-penalty-gradient")
    elif either(slope, 1 / count):
        yield named("penalty-gradient-mean")
    elif edition and not close(slope, edition, 1e-3):
        words = {0.5: Message("half"), 2: Message("twice"), 0.25: Message("a quarter of"), -1: Message("minus")}
        ratio = words.get(round(slope / edition, 3), Message("{factor} times", factor=brief(slope / edition)))
        yield named("penalty-gradient-factor", ratio=ratio, right="2 * reg * W" if edition == 1 else "reg * W")


def _factors(problem: Problem, ours: Floats | float, what: Message) -> Slips:
    count, (features, classes) = len(problem.y), problem.W.shape
    for factor, key in ((count, "no-mean"), (1 / count, "mean-twice"), (-1, "sign"), (-count, "sign-and-no-mean")):
        yield factor * ours, named(key, what=what)
    for size, name in ((classes, "C"), (features, "D")):
        yield count / size * ours, named("mean-axis", what=what, C=name)
    for size in (classes, classes - 1):
        yield ours / size, named("mean-over-classes", what=what)
    if not isinstance(problem.loss, Hinge):
        for base in (10, 2):
            yield ours / math.log(base), named("log-base", what=what, base=base)


def _loss_slips(problem: Problem) -> Slips:
    scores, right = problem.scores, one_hot(problem.y, problem.W.shape[1])
    if isinstance(problem.loss, Hinge):
        yield problem.answer(Hinge(include_correct=True)).loss, named("includes-right-class")
        yield problem.answer().loss - 1, named("right-class-removed-twice")
        yield problem.answer(Hinge(margin=0)).loss, named("no-margin")
        yield problem.answer(Hinge(combine="squares")).loss, named("squared-hinges")
        yield problem.answer(Hinge(combine="largest")).loss, named("largest-hinge")
        yield problem.loss.terms(scores, problem.y)[~right].sum() / len(scores), named("no-max")
    else:
        for p, finding in _false_probabilities(problem):
            yield -np.log(p[right]).mean(), finding
        total = softmax(scores)[right].sum()
        for loss in (-np.log(total) / len(scores), -np.log(total / len(scores)), -np.log(total)):
            yield loss, named("log-of-sum")


def _gradient_slips(problem: Problem) -> Slips:
    """Yield what each slip makes of dscores."""
    right, x = one_hot(problem.y, problem.W.shape[1]), "1" if problem.layout == "scores" else "x"
    dscores = problem.loss.with_gradient(problem.scores, problem.y)[1]
    others = dscores * ~right
    if isinstance(problem.loss, Hinge):
        yield others, named("no-right-class-term", x=x)
        yield dscores * right, named("no-other-classes", x=x)
        for once in (right, right & (dscores < 0)):
            yield others - once, named("right-class-once", x=x)
        for slip in (dscores + right, dscores - right):
            yield slip, named("right-class-violates")
        yield np.abs(dscores), named("right-class-sign")
        yield Hinge(margin=0).with_gradient(problem.scores, problem.y)[1], named("gradient-no-margin")
        yield 1 - right.shape[1] * right, named("every-margin")
        hinges = problem.loss.hinges(problem.scores, problem.y)
        for slip in (others, hinges):
            yield slip - right * hinges.sum(axis=1, keepdims=True), named("margins-not-count")
        yield others + (right & (dscores < 0)), named("boolean-mask")
    else:
        for slip in (dscores + right, others):
            yield slip, named("no-minus-one")
        yield dscores + right - right.shape[1] * right, named("minus-one-per-class", x=x)
        for p, finding in _false_probabilities(problem):
            yield p - right, finding
    last = np.arange(len(dscores))[:, None] == len(dscores) - 1
    yield dscores * last, named("last-example-only", what=Message("gradient"))


def _false_probabilities(problem: Problem) -> Slips:
    scores = problem.scores
    for table in (scores, scores - scores.max(axis=1, keepdims=True)):
        yield softmax(table.T).T, named("softmax-axis")
        yield np.exp(table) / np.exp(table).sum(), named("sum-over-everything", axis=int(problem.layout != "columns"))
    yield softmax(softmax(scores)), named("softmax-twice")
