"""The examples that the Gradients page's topics open on."""

import numpy as np

from losslab.core.analysis.gradients.bugs import claimed_gradient
from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.io.scenefile import from_document
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene

ROUND_W = np.array([[1, 0.3, 0.9], [2.6, 2.3, -2.4], [1.4, 0.6, -5.1]])


def curved_loss() -> Scene:
    """A round bowl, with a step so long that the secant is three times as steep as the tangent."""
    return from_document(
        {
            "title": Message("A curved loss").template,
            "classes": ["cat", "car"],
            "x": [[1], [0.8]],
            "y": [0, 1],
            "W": [[1], [0]],
            "loss": "softmax",
            "penalty": "l2",
            "lambda": 0.2,
            "gradients": {"h": 3.5},
        }
    )


def tiny_step() -> Scene:
    """The same bowl, with a step so short that rounding has eaten most of the slope's digits."""
    return edits.set_view(curved_loss(), "gradients", h=1e-12, centred=True, float32=False)


def one_cat() -> Scene:
    """One example and no penalty, so that its loss is the whole loss. Its scores are the lecture's."""
    return from_document(
        {
            "title": Message("One cat").template,
            "classes": ["cat", "car", "frog"],
            "example_names": ["a cat"],
            "x": [[2, 1, 1]],
            "y": [0],
            "W": ROUND_W.tolist(),
            "loss": "softmax",
            "view": {"weight": [1, 0]},
        }
    )


def secret_bug() -> Scene:
    """Slopes of many sizes and both signs, so that a bug makes a pattern."""
    return from_document(
        {
            "title": Message("A planted bug").template,
            "classes": ["cat", "car", "frog"],
            "x": [[2, -1, 0.5, 1.5], [-1, 2, 1.5, 0.5], [0.5, 1, -2, -1]],
            "y": [0, 1, 2],
            "W": [[-0.4, 0.7, -0.2, 0.1], [0.9, -0.3, -0.6, 0.4], [0.2, -0.8, 0.6, -1]],
            "loss": "softmax",
            "penalty": "l2",
            "lambda": 0.5,
            "gradients": {"bug": "missing_mean", "secret": True},
        }
    )


def pattern_of(bug: str) -> tuple[Floats, Floats]:
    """Return the right slopes and a bug's, in the part of the example's gradient that the bug spoils."""
    scene, part = secret_bug(), int(bug == "penalty_factor")
    right, wrong = (np.concatenate([*map(np.ravel, claimed_gradient(scene, each)[part])]) for each in ("none", bug))
    return right, wrong
