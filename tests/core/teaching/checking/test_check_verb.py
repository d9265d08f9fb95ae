"""`losslab check`, on right solutions in several styles, and on wrong ones made by one slip each."""

import json
import sys

import pytest
from solutions import marks_of

from losslab.cli import main
from losslab.core.teaching.checking.marking import FUNCTIONS

HEADER = """from builtins import range
import numpy as np
from random import shuffle
from past.builtins import xrange
"""
SVM = """
def svm_loss_vectorized(W, X, y, reg):
    N = len(y)
    S = X @ W
    M = np.maximum(0, S - S[range(N), y][:, None] + 1)
    M[range(N), y] = 0
    G = (M > 0) * 1.0
    G[range(N), y] -= G.sum(axis=1)
    return M.sum() / N + reg * np.sum(W * W), X.T @ G / N + 2 * reg * W
"""
SOFTMAX = """
def softmax_loss_vectorized(W, X, y, reg):
    N = len(y)
    S = X @ W
    S -= S.max(axis=1, keepdims=True)
    P = np.exp(S) / np.exp(S).sum(axis=1, keepdims=True)
    loss = -np.log(P[range(N), y]).mean()
    P[range(N), y] -= 1
    return loss + reg * np.sum(W * W), X.T @ P / N + 2 * reg * W
"""
LOOPS = """
import math

def svm_loss_naive(W, X, y, reg):
    loss, dW = 0.0, np.zeros(W.shape)
    for x, label in zip(X, y):
        scores = x.dot(W)
        for j in range(10):
            if j != label and scores[j] - scores[label] + 1 >= 0:
                loss += scores[j] - scores[label] + 1
                dW[:, j] += x
                dW[:, label] -= x
    return loss / len(X) + 0.5 * reg * np.sum(W**2), dW / len(X) + reg * W

def softmax_loss_naive(W, X, y, reg):
    loss, dW = 0.0, np.zeros_like(W)
    for x, label in zip(X, y):
        scores = list(x.dot(W))
        powers = [math.exp(score - max(scores)) for score in scores]
        loss -= math.log(powers[label] / sum(powers))
        dW += np.outer(x, powers) / sum(powers)
        dW[:, label] -= x
    return [np.array([loss / len(X) + 0.5 * reg * np.sum(W**2)]), dW / len(X) + reg * W]
"""
SINGLE = "S = (X @ W).astype(np.float32)"
RIGHT = {
    "vectorized": SVM + SOFTMAX,
    "loops, with one half": LOOPS,
    "float32": (SVM + SOFTMAX).replace("S = X @ W", SINGLE),
    "a guarded log": SOFTMAX.replace("y]).mean", "y] + 1e-8).mean"),
    "a guarded log in float32": SOFTMAX.replace("y]).mean", "y] + 1e-6).mean").replace("S = X @ W", SINGLE),
    "no penalty on the bias": SVM.replace("W * W", "W[:-1] ** 2").replace("reg * W", "reg * np.r_[W[:-1], 0 * W[:1]]"),
    "log-sum-exp": SOFTMAX.replace("-np.log(P[range(N), y])", "(np.logaddexp.reduce(S, axis=1) - S[range(N), y])"),
}
SLIPS = [
    (SVM, "2 * reg * W", "reg * W", "wrong", "penalty gradient is half what your loss implies"),
    (SVM, "reg * np.sum", "0.5 * reg * np.sum", "wrong", "penalty gradient is twice"),
    (SVM, "2 * reg * W", "0.5 * reg * W", "wrong", "a quarter of"),
    (SVM, "2 * reg * W", "2 * W", "wrong", "even when reg is 0"),
    (SVM, " + 2 * reg * W", "", "wrong", "gradient leaves out the penalty"),
    (SVM, " + reg * np.sum(W * W)", "", "wrong", "loss has no penalty"),
    (SVM, "G / N + 2 * reg * W", "G / N + 2 * reg * W / N", "wrong", "penalty gradient is divided by N"),
    (SVM, "M.sum() / N", "M.sum()", "wrong", "data loss is N times too large"),
    (SVM, "G / N", "G", "wrong", "gradient is N times too large"),
    (SVM, "X.T @ G", "-X.T @ G", "wrong", "gradient has its sign flipped"),
    (SVM, "G[range(N), y] -= G.sum(axis=1)", "", "wrong", "forgets the right-class term"),
    (SVM, "-= G.sum(axis=1)", "-= 1", "wrong", "−x once"),
    (SVM, "M[range(N), y] = 0", "", "wrong", "includes j = y"),
    (SVM, "M.sum() / N", "M.mean()", "wrong", "wrong axis"),
    (SVM, "M.sum() / N", "M.sum(axis=0).mean()", "wrong", "wrong axis"),
    (SVM, "X.T @ G / N + 2 * reg * W", "G.T @ X / N + 2 * reg * W.T", "wrong", "transposed"),
    (SVM, "X.T @ G / N + 2 * reg * W", "np.zeros(W.shape)", "stub", "gradient is not implemented yet"),
    (SVM, "N = len(y)", "return 0.0, np.zeros(W.shape)", "stub", "Not implemented yet"),
    (SVM, "N = len(y)", "raise NotImplementedError", "stub", "yet: it raises NotImplementedError"),
    (SVM, "S = X @ W", "S = X @ W; W *= 2", "wrong", "changes its argument W"),
    (SVM, "S = X @ W", "S = W @ X", "wrong", "line 4: ValueError"),
    (SVM, "(M > 0) * 1.0", "(M >= 0) * 1.0", "wrong", "every margin as violated"),
    (SVM, "G.sum(axis=1)", "M.sum(axis=1)", "wrong", "sizes of the margins"),
    (SVM, "(M > 0)", "(M > 1)", "wrong", "counts s[j] > s[y]"),
    (SVM, " * 1.0\n    G[range(N), y] -= ", "\n    G[range(N), y] = -", "wrong", "mask is boolean"),
    (SVM, "np.sum(W * W)", "np.linalg.norm(W)", "wrong", "norm of W, not its square"),
    (SVM, "W * W", "W[:-1] ** 2", "wrong", "Your penalty is"),
    (SOFTMAX, "np.log(", "np.log10(", "wrong", "base-10 log"),
    (SOFTMAX, "P[range(N), y] -= 1", "", "wrong", "forgets the right-class term"),
    (SOFTMAX, "axis=1", "axis=0", "wrong", "normalizes over the wrong axis"),
    (SOFTMAX, "S -= S.max(axis=1, keepdims=True)", "", "unstable", "overflows on large scores"),
    (SOFTMAX, "S.max(axis=1, keepdims=True)", "S.max()", "unstable", "whole batch"),
    (SOFTMAX, "S.max(", "S.mean(", "unstable", "far apart"),
]


@pytest.fixture
def file(tmp_path):
    def written(source):
        path = tmp_path / "my 作业.py"
        path.write_text(source, encoding="utf-8")
        return path

    return written


@pytest.mark.parametrize("style", RIGHT)
def test_no_false_alarm_over_many_seeds(style):
    assert {each.status for seed in range(20) for each in marks_of(RIGHT[style], seed)} == {"right"}


@pytest.mark.parametrize(("source", "old", "new", "status", "words"), SLIPS, ids=[slip[-1] for slip in SLIPS])
def test_the_likely_mistake_is_named(source, old, new, status, words):
    for seed in range(5):
        (found,) = marks_of(source.replace(old, new), seed)
        assert found.status == status
        assert words in " ".join(map(str, found.remarks))


@pytest.mark.parametrize("power", range(4, 10))
def test_an_epsilon_in_the_log_is_named_on_every_seed(power):
    for seed in range(20):
        (found,) = marks_of(SOFTMAX.replace("y]).mean", f"y] + 1e-{power}).mean"), seed)
        assert found.status == "right"
        assert f"1e−{power} inside the log" in str(found.remarks[1])


def test_an_assignment_file_runs_unchanged_and_leaves_nothing(file, capfd):
    loops = LOOPS.replace("range(", "xrange(").replace("+ reg * W", "+ 2 * reg * W").replace("0.5 * ", "")
    path = file(HEADER + "import helper\nprint('对' * 10**6)\n" + loops + SVM + SOFTMAX)
    (path.parent / "helper.py").write_text("open('litter.txt', 'w')")
    assert main(["check", str(path), "--json"]) == 0
    answer = json.loads(capfd.readouterr().out)
    assert answer["passed"]
    assert list(answer["functions"]) == list(FUNCTIONS)[:4]
    assert {each.name for each in path.parent.iterdir()} == {path.name, "helper.py"}


def test_each_function_gets_its_own_answer_whatever_the_others_do(file, capsys):
    bodies = ("while True: pass", "import os; os._exit(7)", "input()", "raise SystemExit")
    source = "".join(f"def {name}(*_):\n    {body}\n" for name, body in zip(FUNCTIONS, bodies, strict=False))
    assert main(["check", str(file(source)), "--time-limit", "1"]) == 1
    remarks = capsys.readouterr().out.splitlines()[1::2]
    for remark, words in zip(remarks, ("endless loop", "status 7", "waits for input()", "calls exit()"), strict=True):
        assert words in remark


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = 1", "defines none"),
        ("x = 1\ndef f(:", "line 2: SyntaxError"),
        ("1 / 0\ndef sgd(w, dw, config): pass", "line 1: ZeroDivisionError"),
        ("\0", "not a Python source file"),
        (None, "No such file"),
    ],
)
def test_a_bad_file_exits_with_2(file, tmp_path, capsys, source, words):
    path = tmp_path / "missing.py" if source is None else file(source)
    assert main(["check", str(path)]) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert path.name in error
    assert words in error or sys.platform == "win32"
