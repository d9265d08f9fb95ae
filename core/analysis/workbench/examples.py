"""The examples that the Workbench's topics open on: the lecture's cat, car and frog, each seen in its own way."""

from dataclasses import replace

from losslab.core.io import presets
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
