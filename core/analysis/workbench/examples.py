"""The examples that the Workbench's topics open on."""

from losslab.core.io import presets
from losslab.core.scene.scene import Scene


def first_example() -> Scene:
    """The scene that a new window shows."""
    return presets.preset(presets.DEFAULT)
