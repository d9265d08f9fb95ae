"""Marking one of the assignment's functions, (W, X, y, reg) -> loss, dW, by comparing it with ours."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Loss, Softmax
from losslab.core.teaching.checking.mistakes import (
    Answer,
    Problem,
    close,
    epsilon_in_log,
    gradient_mistake,
    loss_mistake,
    penalty_mistakes,
)

FUNCTIONS: dict[str, Loss] = {
    "svm_loss_naive": Hinge(),
    "svm_loss_vectorized": Hinge(),
    "softmax_loss_naive": Softmax(),
    "softmax_loss_vectorized": Softmax(),
}
CLASSES = 10  # as in CIFAR-10, since some solutions take that for granted
# N, D, the spread of the scores, and reg. No two sizes are alike, so a wrong factor names its axis.
TRIALS = ((23, 13, 1.0, 0.7), (37, 17, 0.1, 30.0))
LARGE = 1000.0  # exp overflows beyond 710

Status = Literal["right", "wrong", "unstable", "stub"]
Solution = Callable[..., Any]

STATUSES: dict[Status, Message] = {
    "right": Message("right"),
    "wrong": Message("wrong"),
    "unstable": Message("unstable"),
    "stub": Message("unfinished"),
}


@dataclass(frozen=True)
class Mark:
    function: str
    status: Status
    remarks: tuple[Message, ...]


class _Verdict(Exception):
    """Ends the marking early."""

    def __init__(self, status: Status, *remarks: Message) -> None:
        self.status, self.remarks = status, remarks


def mark(name: str, solution: Solution, seed: int = 0) -> Mark:
    rng = np.random.default_rng(seed)
    try:
        with np.errstate(all="ignore"):
            trials = [(_draw(FUNCTIONS[name], N, D, spread, rng), reg) for N, D, spread, reg in TRIALS]
            agreements = [_compare(solution, problem, reg) for problem, reg in trials]
            advice = _try_large_scores(solution, trials[0][0], rng) if name.startswith("softmax") else []
    except _Verdict as verdict:
        return Mark(name, verdict.status, verdict.remarks)
    return Mark(name, "right", (*agreements[0], *advice))


def described(error: BaseException, filename: str) -> Message:
    """Say what went wrong, and on which line of the student's file."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == filename]
    detail = " ".join(str(error).split())[:160]
    if isinstance(error, SyntaxError) and error.lineno and error.filename == filename:
        lines, detail = [error.lineno], error.msg
    cause = Message("{kind}: {detail}" if detail else "{kind}", kind=type(error).__name__, detail=detail)
    if isinstance(error, SystemExit):
        cause = Message("it calls exit()")
    elif isinstance(error, EOFError):
        cause = Message("it waits for input()")
    return Message("line {line}: {cause}", line=lines[-1], cause=cause) if lines else cause


def _draw(loss: Loss, count: int, features: int, spread: float, rng: np.random.Generator) -> Problem:
    while True:
        W = spread / np.sqrt(features) * rng.standard_normal((features, CLASSES))
        X = rng.standard_normal((count, features))
        X[:, -1] = 1  # the assignment's bias trick
        problem = Problem(loss, W, X, rng.permutation(len(X)) % CLASSES)
        if np.abs(Hinge().terms(problem.scores, problem.y)).min() > 1e-4:  # on a kink, two answers would be right
            return problem


def _call(solution: Solution, problem: Problem, reg: float) -> Answer:
    arguments = {"W": problem.W.copy(), "X": problem.X.copy(), "y": problem.y.copy()}
    try:
        returned = solution(*arguments.values(), reg)
    except NotImplementedError:
        returned = None
    except BaseException as error:
        filename = getattr(getattr(solution, "__code__", None), "co_filename", "")
        remarks = [Message("It stopped with an error ({cause}).", cause=described(error, filename))]
        if isinstance(error, IndexError | ValueError):
            remarks.append(Message("W was D × C = {W} and X was N × D = {X}.", W=problem.W.shape, X=problem.X.shape))
        raise _Verdict("wrong", *remarks) from error
    for name, after in arguments.items():
        if not np.array_equal(after, getattr(problem, name)):
            raise _Verdict("wrong", Message("It changes its argument {name}: work on a copy.", name=name))
    return _as_answer(returned, problem.W.shape)


def _as_answer(returned: Any, shape: tuple[int, ...]) -> Answer:
    if returned is None or (isinstance(returned, tuple) and all(part is None for part in returned)):
        raise _Verdict("stub", Message("Not implemented yet: it returns nothing."))
    try:
        loss, dW = returned
        loss, dW = np.array(loss, float), np.zeros(shape) if dW is None else np.array(dW, float)
    except (TypeError, ValueError):
        raise _Verdict("wrong", Message("It must return two things: loss, dW.")) from None
    if loss.size != 1 and dW.size == 1:
        raise _Verdict("wrong", Message("It returns dW, loss: the loss must come first."))
    if loss.size != 1:
        raise _Verdict("wrong", Message("Your loss has shape {shape}: it must be one number.", shape=loss.shape))
    if dW.shape == shape[::-1]:
        raise _Verdict("wrong", Message("Your dW is transposed: it must be D × C, like W."))
    if dW.shape != shape:
        raise _Verdict("wrong", Message("Your dW has shape {theirs}, but W has {ours}.", theirs=dW.shape, ours=shape))
    return Answer(loss.item(), dW)


def _compare(solution: Solution, problem: Problem, reg: float) -> list[Message]:
    """Check the data loss with reg = 0, and the penalty by what reg adds. Say in what way it is right."""
    bare, full = _call(solution, problem, 0.0), _call(solution, problem, reg)
    if not all(np.isfinite(part).all() for part in (*bare, *full)):
        raise _Verdict("wrong", Message("It gives an infinite or undefined number, even on small scores."))
    if not bare.loss and not bare.dW.any():
        raise _Verdict("stub", Message("Not implemented yet: the loss and dW are still zero."))
    in_loss = loss_mistake(problem, bare.loss)
    if not bare.dW.any():
        unwritten = Message("The gradient is not implemented yet: dW is still zero.")
        if in_loss:
            raise _Verdict("wrong", in_loss, unwritten)
        raise _Verdict("stub", Message("The data loss is right."), unwritten)
    added = Answer(full.loss - bare.loss, full.dW - bare.dW)
    unbiased = replace(problem, W=np.vstack([problem.W[:-1], np.zeros(CLASSES)]))
    spares_bias = not any(penalty_mistakes(unbiased, reg, added))
    penalized = unbiased if spares_bias else problem
    found = [in_loss, gradient_mistake(problem, bare.dW), *penalty_mistakes(penalized, reg, added)]
    if any(found):
        raise _Verdict("wrong", *filter(None, found))
    penalty = "reg * sum(W[:-1]²)" if spares_bias else "reg * sum(W²)"
    if added.loss < 0.75 * reg * (penalized.W**2).sum():
        penalty = f"0.5 * {penalty}"
    remarks = [Message("Loss and gradient agree with ours, with the penalty {penalty}.", penalty=penalty)]
    if epsilon := epsilon_in_log(problem, bare.loss):
        text = Message("You add {epsilon} inside the log, which lowers the loss a little.", epsilon=brief(epsilon))
        remarks.append(text)
    return remarks


def _try_large_scores(solution: Solution, problem: Problem, rng: np.random.Generator) -> list[Message]:
    """Raise a verdict if softmax overflows, and return any advice short of that."""

    def lifted(heights: Any) -> Problem:
        """Add a height to all of an example's scores, which changes no probability."""
        W, X = problem.W.copy(), problem.X.copy()
        W[0], X[:, 0] = LARGE, heights
        return replace(problem, W=W, X=X)

    def survives(large: Problem) -> tuple[bool, bool]:
        try:
            theirs, ours = _call(solution, large, 0.0), large.answer()
        except _Verdict as verdict:  # math.log(0) raises ValueError where np.log gives infinity
            return False, isinstance(verdict.__cause__, ValueError)
        return close(theirs.loss, ours.loss, 1e-2), close(theirs.dW, ours.dW, 1e-2)

    overflow = Message("It overflows on large scores: subtract each example's largest score before exp.")
    if not all(survives(lifted(1.0))):
        raise _Verdict("unstable", overflow)
    if not all(survives(lifted(rng.uniform(-2, 2, len(problem.y))))):
        raise _Verdict("unstable", overflow, Message("One shift for the whole batch is not enough."))
    loss_holds, gradient_holds = survives(replace(problem, W=LARGE * problem.W))
    if not gradient_holds:
        raise _Verdict("unstable", overflow)
    # The course's own recipe, -log(p) after the shift, ends here. That earns a tip, not a failure.
    return [] if loss_holds else [Message("Tip: log(sum(exp(s))) − s[y] stays exact even when p rounds to 0.")]
