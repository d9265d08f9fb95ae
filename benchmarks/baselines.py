"""What a competent user would write: plain NumPy on float64 pixels, and matplotlib for live plots."""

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


def matplotlib_times(size: tuple[int, int], frames: int) -> list[float]:
    """Time matplotlib redrawing four plots like the Workbench's: artists made once, and only their data set."""
    from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
    from matplotlib.figure import Figure
    from timing import flush, frame_times

    canvas = FigureCanvasQTAgg(Figure())
    (pieces, bowl), (bars, jiggle) = canvas.figure.subplots(2, 2)
    w, noise = np.linspace(-3, 7, 81), np.random.default_rng(0).uniform(-1, 1, (2, 1000))
    lines = [pieces.plot(w, 2 * np.abs(w), "-" if i < 3 else "--")[0] for i in range(9)]
    layers = [bowl.fill_between(w, 0, np.abs(w), alpha=0.3) for _ in range(3)]
    lines += [bowl.plot(w, np.abs(w))[0], *(jiggle.plot(w, np.abs(w))[0] for _ in range(2))]
    rectangles = bars.bar(range(9), np.ones(9))
    clouds = [jiggle.plot(*noise, ".", alpha=0.3)[0] for _ in range(2)]
    labels = [pieces.text(1, 3 * i, "") for i in range(3)] + [bowl.text(1, 3 * i, "") for i in range(2)]
    for axes in (pieces, bowl, bars, jiggle):
        axes.set(title="Title", xlabel="weight", autoscale_on=False)
    canvas.resize(*size)
    canvas.show()

    def frame(count: int) -> None:
        shift = np.sin(count / 10)
        for i, line in enumerate(lines):
            line.set_ydata(np.maximum(0, (i % 3 - 1) * w + 3 + shift))
        for i, layer in enumerate(layers):
            layer.set_data(w, i * np.abs(w + shift) / 3, (i + 1) * np.abs(w + shift) / 3)
        for i, rectangle in enumerate(rectangles):
            rectangle.set_height(abs(np.sin(i + shift)))
        for cloud in clouds:
            cloud.set_ydata(noise[1] + 2 + shift)
        for label in labels:
            label.set_text(f"loss {shift:.2f}")
        canvas.draw()
        flush()

    result = frame_times(frame, frames)
    canvas.close()
    return result
