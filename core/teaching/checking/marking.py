"""The assignment's functions that can be checked, and how each is marked."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from losslab.core.base.messages import Message
from losslab.core.ml.hinges import Hinge
from losslab.core.ml.losses import Softmax
from losslab.core.teaching.checking import batchnorm, layers, updates
from losslab.core.teaching.checking.losses import mark_loss
from losslab.core.teaching.checking.marks import Finding, Mark, Verdict, remark
from losslab.core.teaching.checking.solution import Solution


class Function(NamedTuple):
    parameters: str
    judge: Callable[[Solution, str, Generator], Mark]  # it may raise a Verdict instead


def _right_unless(trials: Callable[[Solution, str, Generator], Iterator[Message]]) -> Callable[..., Mark]:
    """The trials raise a Verdict, or else yield remarks on a right function."""
    return lambda solution, name, rng: Mark(name, "right", tuple(map(remark, trials(solution, name, rng))))


_SVM, _SOFTMAX = partial(mark_loss, Hinge()), partial(mark_loss, Softmax())
FUNCTIONS = {
    "svm_loss_naive": Function("W X y reg", _SVM),
    "svm_loss_vectorized": Function("W X y reg", _SVM),
    "softmax_loss_naive": Function("W X y reg", _SOFTMAX),
    "softmax_loss_vectorized": Function("W X y reg", _SOFTMAX),
    "affine_forward": Function("x w b", _right_unless(layers.affine_forward)),
    "affine_backward": Function("dout cache", _right_unless(layers.affine_backward)),
    "relu_forward": Function("x", _right_unless(layers.relu_forward)),
    "relu_backward": Function("dout cache", _right_unless(layers.relu_backward)),
    "batchnorm_forward": Function("x gamma beta bn_param", _right_unless(batchnorm.batchnorm_forward)),
    "batchnorm_backward": Function("dout cache", _right_unless(batchnorm.batchnorm_backward)),
    "batchnorm_backward_alt": Function("dout cache", _right_unless(batchnorm.batchnorm_backward)),
    "dropout_forward": Function("x dropout_param", _right_unless(layers.dropout_forward)),
    "dropout_backward": Function("dout cache", _right_unless(layers.dropout_backward)),
    "svm_loss": Function("x y", _SVM),
    "softmax_loss": Function("x y", _SOFTMAX),
    **dict.fromkeys(updates.RULES, Function("w dw config", _right_unless(updates.update_rule))),
}


def mark(name: str, solution: Solution, seed: int = 0) -> Mark:
    try:
        solution.require(name, FUNCTIONS[name].parameters.split())
        with np.errstate(all="ignore"):
            found = FUNCTIONS[name].judge(solution, name, np.random.default_rng(seed))
    except Verdict as verdict:
        found = Mark(name, verdict.status, verdict.findings, verdict.example)
    except Exception as error:  # whatever it returned, a failure of ours is no mistake of theirs
        text = Message("The check could not make sense of what it returns ({kind}).", kind=type(error).__name__)
        return Mark(name, "not checked", (Finding("unexpected", text),))
    if found.status == "wrong" and (excuse := solution.old_indexing(name)):
        return Mark(name, "not checked", (excuse,))
    if solution.lacks_numpy:
        text = Message("The check supplied `import numpy as np`, which your file lacks.")
        return replace(found, findings=(*found.findings, remark(text)))
    return found


def with_penalties_compared(marks: Sequence[Mark]) -> list[Mark]:
    """A naive and a vectorized function must compute the same loss, although either penalty is right alone."""
    found = {each.function: each for each in marks}
    for loss in ("svm", "softmax"):
        naive, vectorized = found.get(f"{loss}_loss_naive"), found.get(f"{loss}_loss_vectorized")
        if naive and vectorized and naive.penalty and vectorized.penalty and naive.penalty != vectorized.penalty:
            blamed, other = (naive, vectorized) if vectorized.status == "right" != naive.status else (vectorized, naive)
            text = Message("The two use different penalties: this has {this}, but {other} has {that}. Use one in both.")
            mixed = Finding(
                "mixed-penalties", text.given(this=blamed.penalty, other=other.function, that=other.penalty)
            )
            kept = () if blamed.status == "right" else blamed.findings
            found[blamed.function] = replace(blamed, status="wrong", findings=(mixed, *kept))
    return list(found.values())
