"""Figures and windows. Each is drawn by another process, so the caller's Qt and event loop are left alone."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from threading import Thread

from losslab.api.arguments import path_of, plain, value_errors
from losslab.api.scenes import required
from losslab.core.base import check
from losslab.core.base.files import check_outputs, write_atomically
from losslab.core.io import scenefile
from losslab.core.scene.scene import Scene
from losslab.core.teaching.lessons.panels import PANELS, panels_of
from losslab.qt_libraries import require_qt

SCENE = "scene.losslab"


@dataclass(frozen=True, repr=False)
class Figure:
    scene: Scene
    options: tuple[str, ...]  # of `losslab render`
    png: bytes

    def __repr__(self) -> str:
        return f"<Figure {' '.join(self.options)}>"

    def _repr_png_(self) -> bytes:
        return self.png

    @value_errors()
    def save(self, path: str | Path) -> None:
        """Write a .png, .svg or .pdf file, or a panel's numbers as .csv."""
        path = path_of(path)
        if (suffix := path.suffix.lower()) not in (".png", ".svg", ".pdf", ".csv"):
            raise ValueError(f"{path}: the name must end in .png, .svg or .pdf, or for a panel .csv.")
        check_outputs(path)
        write_atomically(path, self.png if suffix == ".png" else _rendered(self.scene, self.options, suffix))


@value_errors()
def figure(
    scene: Scene,
    panel: str | None = None,
    *,
    page: str | None = None,
    topic: str | None = None,
    size: tuple[int, int] | None = None,
    title: str | None = None,
    caption: str | None = None,
    theme: str = "light",
    language: str = "en",
) -> Figure:
    """Draw a panel such as "bowl", a page such as "classifier" or a topic such as "jiggle", for a notebook to show."""
    if page is None and panel is not None:
        places = {each: key for key in reversed(PANELS) for each in panels_of(key)}
        panel = check.choice("panel", panel, sorted({*places, *PANELS}))
        page, panel = (places[panel], panel) if panel in places else (panel, None)
    pixels = None if size is None else "x".join(map(str, check.items("size", plain(size), 2)))
    given = {"page": page, "topic": topic, "panel": panel, "size": pixels, "theme": theme, "language": language}
    given |= {"title": title, "caption": caption}
    options = tuple(f"--{name}={value}" for name, value in given.items() if value is not None)
    return Figure(scene, options, _rendered(required(scene), options, ".png"))


@value_errors()
def show(scene: Scene) -> None:
    """Open the window on a copy of the scene, and return at once. The window outlives the caller."""
    required(scene)
    require_qt(display=True)
    file = Path(mkdtemp(prefix="losslab-"), SCENE)
    scenefile.save(scene, file)
    window = subprocess.Popen(
        _command("losslab.api.window", str(file)),
        env=_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,  # errors go to its log, and an inherited pipe would keep the caller's reader waiting
        start_new_session=True,  # so that interrupting the notebook does not close it
    )
    Thread(target=window.wait, daemon=True).start()


def _rendered(scene: Scene, options: tuple[str, ...], suffix: str) -> bytes:
    with TemporaryDirectory(prefix="losslab-") as folder:
        file, out = Path(folder, SCENE), Path(folder, "figure" + suffix)
        scenefile.save(scene, file)
        command = _command("losslab", "render", str(file), f"--out={out}", *options)
        done = subprocess.run(
            command, env=_environment(), stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
        )
        if done.returncode == 2:
            cause = done.stderr.rpartition("losslab render: error: ")[2].rpartition("losslab: ")[2]
            raise ValueError(cause.replace(f"{file}: ", "").replace(folder + os.sep, "").strip())
        if done.returncode:
            raise RuntimeError(f"The figure could not be drawn.\n{done.stderr}")
        return out.read_bytes()


def _command(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-P", "-X", "utf8", "-m", module, *arguments]


def _environment() -> dict[str, str]:
    """Let the child find the caller's packages, but not the plugins of another Qt, which OpenCV advertises."""
    kept = {name: value for name, value in os.environ.items() if name != "QT_QPA_PLATFORM_PLUGIN_PATH"}
    return kept | {"PYTHONPATH": os.pathsep.join([*filter(None, sys.path), str(Path(__file__).parents[2])])}
