"""The examples that the Optimizers page's topics open on.

Each has two classes and one feature. The softmax loss then depends only on the gap between the two weights and the
gap between the two biases, so a flat picture holds everything that happens.
"""

from statistics import NormalDist

import numpy as np

from losslab.core.base.arrays import Floats
from losslab.core.base.messages import Message
from losslab.core.fast.examples import Examples, feature_name, names_by_class
from losslab.core.fast.network import linear
from losslab.core.scene import edits
from losslab.core.scene.objective import ObjectiveSettings
from losslab.core.scene.scene import BIAS, Scene, Weight

CLASSES = ("cat", "dog")


def _two_classes(title: Message, each: int, middle: float, gap: float, W: Floats, b: Floats) -> Scene:
    """Two bell curves of unit width that overlap, so that the loss has a lowest point."""
    bell = np.array([NormalDist().inv_cdf((index + 0.5) / each) for index in range(each)])
    x = np.round(np.concatenate([bell - gap / 2, bell + gap / 2]), 2) + middle
    y = np.repeat([0, 1], each)
    examples = Examples(np.round(x, 2)[:, None], y, names_by_class(y, CLASSES), (feature_name(0),))
    return Scene(CLASSES, examples, linear(W[:, None], b), ObjectiveSettings("softmax"), title=title.template)


def _opposed(value: float) -> Floats:
    return np.array([0.0 - value, value])


def guessing_example() -> Scene:
    scene = _two_classes(Message("Two weights to guess"), 8, 1.2, 1.6, np.array([0, -2.0]), np.array([0, -3.0]))
    return edits.set_seed(edits.set_view(scene, weight=Weight(1, 0), second_weight=Weight(1, BIAS)), 2)


def step_size_example() -> Scene:
    """The classes mirror each other, so the biases never move and the descent keeps to one line."""
    scene = _two_classes(Message("One bowl"), 4, 0, 0.6, _opposed(-2), _opposed(0))
    return edits.set_optimizer(edits.set_objective(scene, penalty="l2", lambda_=1.0), step_size=0.8)


def minibatch_example() -> Scene:
    scene = _two_classes(Message("Many examples"), 128, 0, 1.4, _opposed(-0.5), _opposed(0))
    return edits.set_view(scene, "race", cloud_batch=8)


def race_example() -> Scene:
    scene = _two_classes(Message("A long valley"), 12, 1.0, 1.6, _opposed(-3), _opposed(0.5))
    scene = edits.set_optimizer(scene, step_size=0.15, batch=20)
    return edits.set_view(scene, "race", racers=("full", "momentum", "adam"), weight_axes=True)
