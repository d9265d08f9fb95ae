"""From what the user named, a file or a preset, to a scene."""

from pathlib import Path

from losslab.core import scenefile
from losslab.core.messages import Refusal, concerning
from losslab.core.presets import PRESETS, preset
from losslab.core.scene import Scene


def open_scene(name: str) -> Scene:
    path = Path(name)
    if name in PRESETS and not path.is_file():
        return preset(name)
    with concerning(path):
        unknown = not path.suffix and not path.exists()
    if unknown:
        raise Refusal("{name}: no such file or preset. The presets are {known}.", name=name, known=", ".join(PRESETS))
    return scenefile.load(path)
