"""The examples that the Landscape's topics open on. Each `draw` was chosen for a slice that shows its idea well."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from losslab.core.base.messages import Message
from losslab.core.io.opening import fashion_scene
from losslab.core.io.presets import preset
from losslab.core.scene import edits
from losslab.core.scene.scene import Scene

SCORE_SPREAD = 6.0  # from a picture's lowest score to its highest, on average


def _clothes(**view: Any) -> Scene:
    """An SVM whose templates are the classes' mean pictures.

    It already does fairly well, so a random direction leads uphill both ways, and the bottom is in view.
    """
    scene = edits.set_objective(fashion_scene(), loss="svm")
    x, y = scene.examples.x, scene.examples.y
    W = np.array([x[y == klass].mean(axis=0) for klass in range(len(scene.classes))])
    W /= np.linalg.norm(W, axis=1, keepdims=True)
    W *= SCORE_SPREAD / np.ptp(x @ W.T, axis=1).mean()
    scene = edits.select_example(scene, int(np.argmax(y == scene.classes.index("sneaker"))))
    return edits.set_view(edits.with_weights(scene, W, np.zeros(len(W))), "landscape", **view)


@cache
def line_example() -> Scene:
    return _clothes(draw=29, reach=0.6)


@cache
def plane_example() -> Scene:
    return _clothes(draw=87, reach=0.6, turn=25, tilt=31)


def facets_example() -> Scene:
    """Three examples have few enough hinges for each facet to be seen."""
    scene = edits.set_objective(preset("nine-points"), penalty="none")
    scene = edits.with_weights(scene, np.zeros_like(scene.W), np.zeros_like(scene.b))
    scene = edits.set_view(scene, "landscape", examples=3, draw=66, reach=0.6, turn=25, tilt=38)
    return replace(scene, title=Message("A few points").template)


def network_example() -> Scene:
    """The highest hill is along the far edge, where it hides nothing and its heights can be compared."""
    return edits.set_view(preset("network-spirals"), "landscape", draw=48, reach=0.6, turn=10, tilt=24)
