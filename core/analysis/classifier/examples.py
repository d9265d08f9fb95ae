"""The examples that the Classifier's topics open on."""

from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from losslab.core.analysis.classifier import moves, patterns
from losslab.core.analysis.classifier.plane import plane_of
from losslab.core.analysis.classifier.rivals import best_model
from losslab.core.base.messages import Message
from losslab.core.data.generated import PATTERNS
from losslab.core.io.presets import preset
from losslab.core.scene import edits
from losslab.core.scene.layers import with_hidden
from losslab.core.scene.scene import Scene
from losslab.core.training.descent import advance, descend

SPIRAL_LAYERS, SPIRAL_SEED, SPIRAL_STEPS = (6, 6), 0, 30


def _plain(scene: Scene, title: Message) -> Scene:
    return edits.set_view(replace(scene, title=title.template), "classifier", arrows=False, margins=False)


def nine_points() -> Scene:
    """The weights are nearly right. With no penalty, a run takes the loss to zero."""
    scene = edits.with_weights(preset("nine-points"), np.array([[2.5, 0], [-1, 3], [-1, -4]]), np.array([0, 0, 1.5]))
    scene = edits.set_optimizer(edits.set_objective(scene, penalty="none"), step_size=0.2)
    return _plain(edits.select_example(scene, 2), Message("Nine points, nearly sorted"))


def safe_point() -> Scene:
    """Six points mirror each other, so any tilt of a boundary is due to the seventh."""
    scene = preset("far-point")
    scene = moves.move_point(scene, plane_of(scene), 0, np.array([1.4, 3.0]))
    return replace(scene, title=Message("Six points and a safe one").template)


def rings() -> Scene:
    scene = preset("polar-rings")
    best = best_model(scene.objective, scene.network_input, len(scene.classes))
    scene = edits.with_weights(scene, 1.25 * best.W, 1.25 * best.b)  # every point then clears its margin
    rightmost = int(scene.raw_examples.x[:, 0].argmax())  # its label has room
    return _plain(edits.select_example(scene, rightmost), Message("Two rings, parted"))


@cache
def spirals() -> Scene:
    """Training has begun, so that the features have some shape and Run has plenty left to do."""
    scene = with_hidden(preset("network-spirals"), SPIRAL_LAYERS)
    scene = edits.set_optimizer(edits.set_seed(scene, SPIRAL_SEED), step_size=0.03, spread=0.3)
    scene = patterns.with_pattern(scene, "spirals")
    for step in islice(descend(scene), SPIRAL_STEPS):
        scene = advance(scene, step)
    return _plain(scene, PATTERNS["spirals"].title)
