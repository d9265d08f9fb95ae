"""Marking a loss function: (W, X, y, reg) -> loss, dW in the classifiers, and (x, y) -> loss, dx in layers.py."""

import dis
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.ml.losses import Loss
from losslab.core.teaching.checking.comparing import as_array, close, parts
from losslab.core.teaching.checking.marks import Finding, Mark, Verdict, remark, unfinished, wrong
from losslab.core.teaching.checking.mistakes import (
    edition_of,
    epsilon_in_log,
    gradient_mistake,
    loss_mistake,
    penalty_mistakes,
)
from losslab.core.teaching.checking.problem import Answer, Layout, Problem, drawn
from losslab.core.teaching.checking.solution import Solution
from losslab.core.teaching.checking.working import tiny_example

# N, D and C, the spread of the scores, and reg. No two sizes are alike, so a wrong factor names its axis.
# The first has N < D, as the notebook has. C is CIFAR-10's, since some solutions take that for granted.
TRIALS = (((23, 29, 10), 1.0, 0.7), ((37, 17, 10), 0.1, 30.0), ((7, 13, 10), 2.0, 0.2))
LARGE = 1000.0  # exp overflows beyond 710
OVERFLOW = Message("It overflows on large scores: from each example's scores, subtract the largest score before exp.")
UNDERFLOW = Message(
    "One shift for the whole batch is not enough: an example with low scores underflows to 0 / 0. "
    "Subtract each example's own largest score."
)
FAR_APART = Message(
    "Its gradient fails when an example's scores are far apart: subtract the largest score before exp, "
    "and use p − 1 without dividing by p."
)


def mark_loss(loss: Loss, solution: Solution, name: str, rng: np.random.Generator) -> Mark:
    judge = _Judge(loss, solution, name, rng)
    try:
        judge.choose_layout()
        judge.try_all()
    except Verdict as verdict:
        return Mark(name, verdict.status, (*verdict.findings, *judge.notes), verdict.example, judge.penalty)
    agreed = Message("Loss and gradient agree with ours, with the penalty {penalty}.", penalty=judge.penalty)
    if not judge.penalty:
        agreed = Message("Loss and gradient agree with ours.")
    return Mark(name, "right", (remark(agreed), *judge.notes), penalty=judge.penalty)


@dataclass
class _Judge:
    loss: Loss
    solution: Solution
    name: str
    rng: np.random.Generator
    layout: Layout = "scores"
    penalty: str = ""
    notes: tuple[Finding, ...] = ()

    def note(self, message: Message) -> None:
        if all(message.template != each.message.template for each in self.notes):
            self.notes += (remark(message),)

    def choose_layout(self) -> None:
        """Take the layout in which the function runs. If it runs in neither, its docstring decides."""
        if self.name.endswith("_loss"):
            return
        docstring = self.solution.docstring(self.name)
        if "W: " not in docstring:  # the vectorized function's only refers to the naive one's
            docstring = self.solution.source.text
        layouts: list[Layout] = ["rows", "columns"]
        if re.search(r"W: C x D|W: [\w ]*\(C, ?D\)", docstring):
            layouts.reverse()
        elif re.search(r"W: [\w ]*\(D, ?C\)", docstring):
            layouts.pop()
        self.layout = next(filter(self._runs_in, layouts), layouts[0])
        if self.layout == "columns":
            self.note(Message("It uses the 2015 layout: W is C × D and X is D × N."))

    def _runs_in(self, layout: Layout) -> bool:
        with suppress(Verdict):
            self.solution.call(self.name, drawn(self.loss, layout, TRIALS[0][0], 1, self.rng).arguments(0), "WXy")
            return True
        return False

    def try_all(self) -> None:
        problems = [drawn(self.loss, self.layout, sizes, spread, self.rng) for sizes, spread, _ in TRIALS]
        for problem, (*_, reg) in zip(problems, TRIALS, strict=True):
            try:
                self._compare(problem, reg)
            except Verdict as verdict:
                if isinstance(verdict.__cause__, IndexError | ValueError) and verdict.status == "wrong":
                    verdict.findings += self._sizes(problem, first_passed=problem is not problems[0])
                raise
        if self.loss.smooth:
            self._try_large_scores(problems[0])
        code = getattr(self.solution.names[self.name], "__code__", None)
        if self.name.endswith("vectorized") and code and "FOR_ITER" in (op.opname for op in dis.Bytecode(code)):
            self.note(Message("It still has a Python loop, which a vectorized function should not need."))

    def _sizes(self, problem: Problem, first_passed: bool) -> tuple[Finding, ...]:
        shapes = (f"{name}: {value.shape}" for name, value in problem.arguments(0).items() if np.ndim(value) == 2)
        found = (remark(Message("The shapes were {shapes}.", shapes=", ".join(shapes))),)
        if first_passed and len(problem.y) > len(problem.W):
            text = Message("It is right when N < D, as in the notebook, but it fails when N > D.")
            return *found, Finding("needs-few-examples", text)
        if first_passed and len(set(problem.y)) < problem.W.shape[1]:
            text = Message("It is right on larger batches, but it fails on one in which some classes have no example.")
            return *found, Finding("needs-every-class", text)
        return found

    def _solve(self, problem: Problem, reg: float = 0.0) -> Answer:
        name, shape = problem.gradient_name, problem.turned(problem.W).shape
        loss, dW = parts(self.solution.call(self.name, problem.arguments(reg)), ("loss", name))
        if _shape(loss) == shape and _shape(dW) == ():
            raise wrong("returns", Message("It returns {name}, loss: the loss must come first.", name=name))
        if set(_shape(loss)) - {1}:
            raise wrong("shape", Message("Your loss has shape {shape}: it must be one number.", shape=_shape(loss)))
        if _shape(dW) == shape[::-1] != shape:
            raise wrong("transposed", Message("Your {name} is transposed: it must be {ours}.", name=name, ours=shape))
        dW = as_array(name, np.zeros(shape) if dW is None else dW, shape)
        return Answer(as_array("loss", loss, _shape(loss)).item(), problem.turned(dW))

    def _compare(self, problem: Problem, reg: float) -> None:
        """Check the data loss with reg = 0, and the penalty by what reg adds."""
        bare, full = self._solve(problem), self._solve(problem, reg)
        finite = all(np.isfinite(part).all() for part in (*bare, *full))
        if not bare.loss and not bare.dW.any():
            raise unfinished(Message("Not implemented yet: the loss and the gradient are still zero."))
        if not finite:
            text = Message("It gives an infinite or undefined number, even on small scores.")
            raise wrong("not-finite", text, tiny_example(problem, self._solve, not np.isfinite(bare.loss)))
        in_loss = loss_mistake(problem, bare.loss)
        if not bare.dW.any():
            unwritten = Finding("unfinished", Message("The gradient is not implemented yet: it is still zero."))
            if in_loss:
                raise Verdict("wrong", in_loss, unwritten, example=tiny_example(problem, self._solve, True))
            raise Verdict("stub", remark(Message("The data loss is right.")), unwritten)
        in_data = {each.key: each for each in (in_loss, gradient_mistake(problem, bare.dW)) if each}
        added = Answer(full.loss - bare.loss, full.dW - bare.dW)
        found = [*in_data.values(), *([] if self.layout == "scores" else self._penalty_mistakes(problem, reg, added))]
        if found:
            example = tiny_example(problem, self._solve, bool(in_loss)) if in_data else None
            raise Verdict("wrong", *found, example=example)
        if epsilon := epsilon_in_log(problem, bare.loss):
            text = Message("You add {epsilon} inside the log, which lowers the loss a little.", epsilon=brief(epsilon))
            self.note(text)

    def _penalty_mistakes(self, problem: Problem, reg: float, added: Answer) -> list[Finding]:
        unbiased = replace(problem, W=np.vstack([problem.W[:-1], 0 * problem.W[-1]]))
        weights = "W"
        if not any(penalty_mistakes(unbiased, reg, added)):
            problem, weights = unbiased, "W[:, :-1]" if self.layout == "columns" else "W[:-1]"
        if edition := edition_of(problem, reg, added):
            self.penalty = "0.5 * " * (edition < 1) + f"reg * sum({weights}²)"
        return list(penalty_mistakes(problem, reg, added))

    def _try_large_scores(self, problem: Problem) -> None:
        def survives(large: Problem) -> tuple[bool, bool]:
            try:
                theirs, ours = self._solve(large), large.answer()
            except Verdict as verdict:  # math.log(0) raises ValueError where np.log gives infinity
                return False, isinstance(verdict.__cause__, ValueError)
            return close(theirs.loss, ours.loss, 1e-2), close(theirs.dW, ours.dW, 1e-2)

        count = len(problem.y)
        if not all(survives(problem.lifted(np.full(count, LARGE)))):
            raise Verdict("unstable", Finding("overflow", OVERFLOW))
        if not all(survives(problem.lifted(np.linspace(-LARGE, LARGE, count)))):
            raise Verdict("unstable", Finding("batch-shift", UNDERFLOW))
        loss_holds, gradient_holds = survives(replace(problem, W=LARGE * problem.W))
        if not gradient_holds:
            raise Verdict("unstable", Finding("far-apart", FAR_APART))
        if not loss_holds:  # the course's own recipe, -log(p) after the shift, ends here: a tip, not a failure
            self.note(Message("Tip: log(sum(exp(s))) − s[y] stays exact even when p rounds to 0."))


def _shape(value: Any) -> tuple[int, ...]:
    return np.array(value, object).shape
