"""A problem that is small enough to do by hand, on which a student's loss function fails, with our working."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from losslab.core.base.messages import Message
from losslab.core.base.numerals import brief
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import one_hot, softmax
from losslab.core.teaching.checking.comparing import close
from losslab.core.teaching.checking.marks import Example, Verdict, written
from losslab.core.teaching.checking.problem import Answer, Problem, posed

SIZES = ((2, 3), (3, 3), (4, 3), (2, 10))  # N and C, with two features. Some solutions take 10 classes for granted
ATTEMPTS = 12
VISIBLE = 1e-2  # a smaller difference would be hard to see, and may be a harmless epsilon


def tiny_example(like: Problem, solve: Callable[[Problem], Answer], in_loss: bool) -> Example | None:
    """Look for a difference in the loss, or else in the gradient."""
    for problem in _tiny_problems(like):
        with suppress(Verdict):
            theirs, ours = solve(problem), problem.answer()
            inputs, scene = problem.arguments(0.0), _as_scene(problem)
            if in_loss and not close(theirs.loss, ours.loss, VISIBLE):
                return Example(inputs, "loss", theirs.loss, ours.loss, tuple(_loss_working(problem)), scene)
            if not in_loss and not close(theirs.dW, ours.dW, VISIBLE):
                tables = problem.turned(theirs.dW), problem.turned(ours.dW)
                return Example(inputs, problem.gradient_name, *tables, tuple(_gradient_working(problem)), scene)
    return None


def _tiny_problems(like: Problem) -> Iterator[Problem]:
    rng = np.random.default_rng(0)
    for count, classes in SIZES:
        for _ in range(ATTEMPTS):
            W, X = rng.integers(-1, 3, (2, classes)) * 1.0, rng.choice([-1.0, 1, 2], (count, 2))
            problem = posed(like.loss, like.layout, W, X, rng.permutation(max(count, classes))[:count] % classes)
            if not problem.on_kink and problem.answer().loss > 0.1 and len(np.unique(X, axis=0)) == count:
                yield problem


def _loss_working(problem: Problem) -> Iterator[Message | str]:
    losses = problem.loss.with_gradient(problem.scores, problem.y)[0]
    for i, (scores, y, loss) in enumerate(zip(problem.scores, problem.y, losses, strict=True)):
        if isinstance(problem.loss, Hinge):
            terms = (f"max(0, {brief(s)} − {_bracketed(scores[y])} + 1)" for j, s in enumerate(scores) if j != y)
            steps = f"L = {' + '.join(terms)}"
        else:
            p = softmax(scores[None])[0]
            steps = f"p = {written(p)}, L = −ln {written(p[y])}"
        yield _row(i, f"s = {written(scores)}, y = {y}, {steps} = {written(loss)}")
    yield f"loss = ({' + '.join(map(written, losses))}) / {len(losses)} = {written(losses.mean())}"


def _gradient_working(problem: Problem) -> Iterator[Message | str]:
    dscores = problem.loss.with_gradient(problem.scores, problem.y)[1]
    right = one_hot(problem.y, dscores.shape[1])
    if isinstance(problem.loss, Hinge):
        yield Message("ds is +1 for each class j ≠ y with s[j] − s[y] + 1 > 0, and minus their count for class y.")
    for i, (scores, y) in enumerate(zip(problem.scores, problem.y, strict=True)):
        step = "" if isinstance(problem.loss, Hinge) else f"p − {written(right[i])} = "
        yield _row(i, f"s = {written(scores)}, y = {y}, ds = {step}{written(dscores[i])}")
    formula = {"rows": "dW = X.T @ ds", "columns": "dW = ds.T @ X.T", "scores": "dx = ds"}[problem.layout]
    yield f"{formula} / {len(problem.y)}"


def _row(index: int, working: str) -> Message:
    return Message("Example {index}: {working}", index=index, working=working)


def _bracketed(value: float) -> str:
    return f"({brief(value)})" if value < 0 else brief(value)


def _as_scene(problem: Problem) -> dict[str, Any]:
    classes = problem.W.shape[1]
    x, W = (problem.W, np.eye(classes)) if problem.layout == "scores" else (problem.X, problem.W.T)
    numbers = {"x": x.tolist(), "y": problem.y.tolist(), "W": W.tolist(), "b": [0] * classes}
    loss = "svm" if isinstance(problem.loss, Hinge) else "softmax"
    return {"classes": [str(j) for j in range(classes)], **numbers, "loss": loss, "penalty": "none"}
