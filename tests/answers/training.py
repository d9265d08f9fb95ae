"""Answers for the lessons on gradients and training."""

import numpy as np
import pytest

from answers.plain import change, descended, hinge, mean, nudged, slope, softmax


def accuracy(least, most):
    """Training has no closed form, so its result is scored afresh from the weights, and must be what the text says."""

    def score(scene):
        rows = scene.data and scene.data.parts.test
        x, y = (scene.data.x(rows), scene.data.dataset.y[rows]) if scene.data else (scene.examples.x, scene.examples.y)
        percent = 100 * np.mean((x @ scene.W.T + scene.b).argmax(axis=1) == y)
        assert least <= percent <= most
        return percent

    return score


def band(score, low, high):
    """Which choice is right, of under `low`, from `low` to `high`, and over `high`."""
    return lambda scene: int(score(scene) >= low) + int(score(scene) > high)


def batch_noise(scene):
    """Draw many batches of 128, and see how far off they really are."""
    from losslab.core.analysis.optimizers.cloud import cloud

    each = cloud(scene).each
    batches = each[np.random.default_rng(1).integers(len(each), size=(8000, 128))].mean(axis=1)
    return pytest.approx(np.sqrt(((batches - each.mean(axis=0)) ** 2).sum(axis=1).mean()), rel=0.04)


FORWARD = (nudged(softmax, 0.5) - nudged(softmax, 0)) / 0.5
ANSWERS = {
    "search/guessing": band(accuracy(15, 40), 15, 50),
    "search/feeling-your-way": band(accuracy(60, 90), 30, 60),
    "gradients/measuring-slope": FORWARD,
    "gradients/looking-both-ways": change(abs(FORWARD - slope(softmax)), abs(slope(softmax, 0.5) - slope(softmax))),
    "gradients/price": 10 * (28 * 28 + 1) + 1,
    "gradients/what-hinge-counts": (hinge([2.001, 1.5, 1.2], 0) - hinge([2, 1.5, 1.2], 0)) / 0.001,
    "step-size/one-step-downhill": 1 - 0.6 * slope(hinge),
    "step-size/longer-stride": change(mean(hinge), descended(10, 1)),
    "step-size/blowing-up-without": change(descended(0.1, 0, 15), descended(0.1, 5, 15)),
    "descent/sample-is-enough": batch_noise,
    "descent/real-pictures": band(accuracy(82, 87), 60, 90),
    "features/what-line-cannot": band(accuracy(40, 70), 75, 95),
    "features/change-coordinates": accuracy(99, 100),
    "features/colour-alone": band(accuracy(40, 60), 35, 65),
    "features/edges-too": accuracy(99, 100),
}
SOLVED = {
    "gradients/not-too-small": lambda scene: (
        scene.views.gradients.centred and abs(slope(softmax, scene.views.gradients.h) - scene.result.dW[0, 0]) < 1e-9
    ),
    "gradients/catch-bug": lambda scene: not scene.views.gradients.secret,
    "step-size/pick-your-step": lambda scene: descended(scene.optimizer.step_size, scene.run.steps) < 3,
    "descent/step-after-step": lambda scene: accuracy(100, 100)(scene),
    "features/learning-features": lambda scene: accuracy(95, 100)(scene),
}
