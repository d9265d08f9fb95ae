"""Marking 120 invented students' files at once, beside a run of `losslab check` for each."""

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from results import Results

STUDENTS = 120
SOLUTION = """
import numpy as np


def softmax_loss_naive(W, X, y, reg):
    loss, dW = 0.0, np.zeros_like(W)
    for x, label in zip(X, y):
        scores = x @ W - np.max(x @ W)
        loss += np.log(np.exp(scores).sum()) - scores[label]
        dW += np.outer(x, np.exp(scores) / np.exp(scores).sum() - np.eye(len(scores))[label])
    return loss / len(X) + reg * np.sum(W * W), dW / len(X) + 2 * reg * W


def softmax_loss_vectorized(W, X, y, reg):
    scores = X @ W
    scores -= scores.max(axis=1, keepdims=True)
    log_p = scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))
    dscores = np.exp(log_p) - np.eye(W.shape[1])[y]
    return -log_p[np.arange(len(X)), y].mean() + reg * np.sum(W * W), X.T @ dscores / len(X) + 2 * reg * W
"""
SLIPS = [("2 * reg * W", "reg * W"), ("dscores / len(X)", "dscores"), (" - np.eye(W.shape[1])[y]", "")]


def run(*arguments: object) -> int:
    return subprocess.run([sys.executable, "-m", "losslab", *map(str, arguments)], capture_output=True).returncode


def measure(results: Results, cifar: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, out = Path(scratch, "class"), Path(scratch, "grades.csv")
        folder.mkdir()
        files = [folder / f"student{number:03}.py" for number in range(STUDENTS)]
        for number, file in enumerate(files):  # every other one has a slip, and no two are the same
            code = SOLUTION.replace(*SLIPS[number // 2 % len(SLIPS)]) if number % 2 else SOLUTION
            file.write_text(f"# Student {number}\n{code}")
        start = time.perf_counter()
        passed = [run("check", file) == 0 for file in files]
        middle = time.perf_counter()
        assert run("mark", folder, "--out", out) == 0
        end = time.perf_counter()
        full_marks = [float(row["score"]) == 1 for row in csv.DictReader(out.read_text("utf-8-sig").splitlines())]
        assert full_marks == passed == [number % 2 == 0 for number in range(STUDENTS)]
    results.faster(f"Marking {STUDENTS} students' files", end - middle, middle - start, 4, "s")
