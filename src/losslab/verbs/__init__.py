"""The larger verbs of the command line. Each module has `add_options(parser)`, which also sets what to run."""

from pathlib import Path
from typing import TYPE_CHECKING

from losslab.core.base.files import check_outputs
from losslab.core.base.messages import concerning
from losslab.terminal import progress_bar

if TYPE_CHECKING:
    from losslab.core.scene.scene import Scene

FILE_HELP = "a scene, a data set (file, folder or archive), or a preset such as cat-car-frog or iris"


def open_for(
    name: str, label: str | None = None, *outputs: Path | None, saved_as: Path | None = None, any_scene: bool = False
) -> "Scene":
    """Open FILE, and make sure that the verb's outputs can be written. `saved_as` is the one that is a scene.

    A surface is refused, unless the verb takes `any_scene`.
    """
    from losslab.core.io.opening import open_scene

    check_outputs(*outputs, scene=saved_as)
    with progress_bar("Reading") as progress:
        scene = open_scene(name, progress, label)
    check_outputs(*outputs, scene=saved_as)  # only now are all the inputs known
    if not any_scene:
        with concerning(name):
            scene.require_examples()
    return scene
