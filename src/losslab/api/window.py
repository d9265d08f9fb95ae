"""The process that `losslab.show` starts. It is handed a scene in a temporary folder."""

import sys
from pathlib import Path

from losslab.core.base.messages import Refusal
from losslab.core.io import scenefile
from losslab.core.io.presets import preset
from losslab.gui.shell.app import start
from losslab.gui.shell.window import Window


def open_handed(file: Path) -> None:
    """Show the scene as untitled, so that Save asks for a lasting place."""
    window = Window.opened[-1]
    try:
        window.filing.show(scenefile.load(file), first=True)
    except Refusal as refusal:
        window.store.warn(refusal)
    finally:
        file.unlink()
        file.parent.rmdir()


if __name__ == "__main__":
    app = start(preset("cat-car-frog"), None)  # with a scene, there is a new window beside any recovered ones
    open_handed(Path(sys.argv[1]))
    sys.exit(app.exec())
