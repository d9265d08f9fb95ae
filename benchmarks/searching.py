"""Slices and random search on CIFAR-10, beside plain loops, and the regularization path."""

import json
import subprocess
import sys
import tempfile
import time

import numpy as np
from baselines import seconds, with_bias
from results import Results

from losslab.core.analysis.landscape.directions import cut_through, fitting_spans
from losslab.core.analysis.landscape.sample import sample, scores_in_hand
from losslab.core.analysis.optimizers.protocols import protocol
from losslab.core.analysis.regularization.path import trace
from losslab.core.io.opening import open_scene
from losslab.core.scene import edits
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.training import fit

TIMED_TRIES = 100  # of the plain loop, whose tries all cost the same


def plain_search(x: np.ndarray, y: np.ndarray) -> None:
    rng, rows, least = np.random.default_rng(0), np.arange(len(y)), np.inf
    for _ in range(TIMED_TRIES):
        scores = 1e-4 * rng.standard_normal((10, x.shape[1])) @ x.T
        least = min(least, np.maximum(0, scores - scores[y, rows] + 1).sum() / len(y) - 1)


def plain_local_search(x: np.ndarray, y: np.ndarray) -> None:
    rng, rows, least = np.random.default_rng(0), np.arange(len(y)), np.inf
    W = 1e-3 * rng.standard_normal((10, x.shape[1]))
    for _ in range(TIMED_TRIES):
        scores = (tried := W + 1e-4 * rng.standard_normal(W.shape)) @ x.T
        if (loss := np.maximum(0, scores - scores[y, rows] + 1).sum() / len(y) - 1) < least:
            W, least = tried, loss


def searches(results: Results, scene) -> None:
    start = protocol(scene.data.dataset, "random")
    x, y = with_bias(start.data.x(start.data.parts.train)), start.data.dataset.y[start.data.parts.train]
    baseline = seconds(lambda: plain_search(x, y), 1) * 1000 / TIMED_TRIES
    results.faster("Random search, 1,000 tries (baseline from 100)", seconds(lambda: fit.fit(start)), baseline, 6, "s")
    local, baseline = protocol(scene.data.dataset, "local"), seconds(lambda: plain_local_search(x, y), 1)
    name = "Random local search, 1,000 tries (baseline from 100)"
    results.faster(name, seconds(lambda: fit.fit(local), 1), baseline * 1000 / TIMED_TRIES, 3.5, "s")


def svm(scores, rows, y):
    margins = np.maximum(0, scores - scores[rows, y][:, None] + 1)
    return margins.sum() / len(y) - 1


def softmax(scores, rows, y):
    shifted = scores - scores.max(axis=1, keepdims=True)
    return (np.log(np.exp(shifted).sum(axis=1)) - shifted[rows, y]).mean()


def looped(loss, plane, x, y, a, b):
    """The baseline: the three tables of scores are cached, and each point of the grid is one vectorized loss."""
    start, first, second, rows = (
        x @ plane.W.T + plane.b,
        x @ plane.first.W.T,
        x @ plane.second.W.T,
        np.arange(len(y)),
    )
    return np.array([[loss(line + up * second, rows, y) for up in b] for line in (start + t * first for t in a)])


def best_ms(repeats, work, *arguments):
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work(*arguments)
        times.append(1000 * (time.perf_counter() - began))
    return min(times), result


def command_ms(cifar: str, loss: str) -> float:
    """Return the time that `losslab slice` gives for its grid, in a fresh process. It leaves out reading the file."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--examples", "1000", "--loss", loss, "--out", f"{folder}/slice.npz", "--json"]
        printed = subprocess.check_output([sys.executable, "-m", "losslab", "slice", cifar, *options])
    return 1000 * json.loads(printed)["seconds"]


def slices(results, scene, cifar: str) -> None:
    cut, (x, y) = cut_through(scene), sample(scene, 1000)
    a, b = (np.linspace(*span, 101) for span in fitting_spans(cut, scores_in_hand(scene, cut.plane), 1))
    for plain in (svm, softmax):
        loss = ObjectiveSettings(plain.__name__).L
        ours, found = best_ms(30, lambda loss: cut.plane.scores(x, y).mean_loss(loss, a, b), loss)
        baseline, expected = best_ms(5, looped, plain, cut.plane, x, y, a, b)
        np.testing.assert_allclose(found, expected, rtol=1e-9)
        results.faster(f"101x101 slice, 1,000 images, {plain.__name__}", ours, baseline, 50, "ms")
        cold = min(command_ms(cifar, plain.__name__) for _ in range(5))
        results.faster(f"The same by losslab slice, {plain.__name__}", cold, baseline, 50, "ms")


def path(results: Results) -> None:
    scene = edits.set_objective(open_scene("fashion-mnist"), loss="svm", penalty="l2")
    ms, found = best_ms(3, lambda: list(trace(scene, scene.objective))[-1])
    assert found.converged.all()
    results.at_most(f"The SVM's L2 path on Fashion-MNIST, {len(found.strengths)} strengths", ms / 1000, 15 / 4, "s")


def measure(results: Results, cifar: str) -> None:
    scene = open_scene(cifar)
    slices(results, scene, cifar)
    searches(results, scene)
    path(results)
