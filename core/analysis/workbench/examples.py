"""The examples that the Workbench's topics open on: mostly the lecture's cat, car and frog."""

from dataclasses import replace

from losslab.core.base.messages import Message
from losslab.core.io import presets, scenefile
from losslab.core.scene import edits
from losslab.core.scene.scene import BIAS, Scene, Weight

CAT, CAR, FROG = range(3)


def _lecture(example: int) -> Scene:
    """Along the frog's bias, the mean loss is a deep bowl with a wall on each side."""
    scene = presets.preset(presets.DEFAULT)
    scene = scene.with_examples(replace(scene.raw_examples, names=("a cat", "a car", "a frog")))
    return edits.select_example(edits.select_weight(scene, Weight(FROG, BIAS)), example)


def first_example() -> Scene:
    """The scene that a new window shows. The car has slack, so only softmax feels a jiggle."""
    return _lecture(CAR)


def hinge_example() -> Scene:
    """One of the cat's wrong scores is past the margin, and the other is safe."""
    return _lecture(CAT)


def softmax_example() -> Scene:
    return edits.set_objective(_lecture(CAT), loss="softmax")


def outlier_example() -> Scene:
    """Twenty points mirror each other, so any tilt of a boundary is due to the outlier, which comes first."""
    quarter = (1, 0.3), (1, 1), (1.4, 0.65), (1.8, 0.25), (1.7, 1.1)
    mirrored = [[side * x, up * y] for side in (1, -1) for up in (1, -1) for x, y in quarter]
    points = {"classes": ["A", "B"], "x": [[-2.5, 1], *mirrored], "y": [0] * 11 + [1] * 10}
    model = {"W": [[0.4, 0], [-0.4, 0]], "penalty": "l2", "lambda": 0.01}
    return scenefile.from_document({"title": Message("Twenty points and an outlier").template, **points, **model})
