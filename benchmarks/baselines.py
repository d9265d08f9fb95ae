"""What a competent user would write in plain NumPy, on float64 pixels with the mean image taken off."""

import time
from collections.abc import Callable

import numpy as np


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """Return the best of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def with_bias(x: np.ndarray) -> np.ndarray:
    return np.column_stack([x, np.ones(len(x))])


def svm_run(x: np.ndarray, y: np.ndarray, step_size: float = 1e-7, lambda_: float = 2.5e4) -> list[float]:
    """Train an SVM by 1,500 vectorized minibatch steps, and return the loss at each."""
    rng = np.random.default_rng(0)
    W, losses, rows = 1e-3 * rng.standard_normal((x.shape[1], y.max() + 1)), [], np.arange(200)
    for _ in range(1500):
        batch = rng.integers(len(x), size=200)
        inputs, labels = x[batch], y[batch]
        scores = inputs @ W
        margins = np.maximum(0, scores - scores[rows, labels][:, None] + 1)
        margins[rows, labels] = 0
        losses.append(margins.sum() / 200 + lambda_ * np.sum(W * W))
        active = (margins > 0).astype(float)
        active[rows, labels] = -active.sum(axis=1)
        W -= step_size * (inputs.T @ active / 200 + 2 * lambda_ * W)
    return losses
