"""Film the real window for the README, and take the manual's picture of every topic. Needs no display."""

import os
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
os.environ |= {"QT_QPA_PLATFORM": "offscreen", "LOSSLAB_HOME": tempfile.mkdtemp()}
sys.path.append(str(ROOT / "tests"))

import numpy as np  # noqa: E402
from driver import Driver, settle, wait_for  # noqa: E402
from PIL import Image, ImageDraw, ImageQt  # noqa: E402
from PySide6.QtCore import QPoint  # noqa: E402

from losslab.core.io.films import Gif  # noqa: E402
from losslab.gui.pages.catalogue import PAGES  # noqa: E402
from losslab.gui.shell.app import application  # noqa: E402
from losslab.gui.shell.window import Window  # noqa: E402

POINTER = [(0, 0), (0, 19), (5, 15), (8, 22), (11, 21), (8, 14), (14, 14)]
FRAME_MS = 60
SIZE = (1366, 768)
STILL, PATIENCE = 0.7, 300  # seconds
SHADED = 20_000  # colours: a picture with more has a lit surface, which a palette would break into false facets
PICTURES = ROOT / "docs" / "pictures"


def screenshot(window: Window) -> Image.Image:
    settle()
    return ImageQt.fromqpixmap(window.grab()).convert("RGB")


class Film:
    def __init__(self, user: Driver) -> None:
        self.user, self.mouse = user, QPoint(700, 380)
        self.gif = Gif()

    def shoot(self, milliseconds: int = FRAME_MS) -> None:
        frame = screenshot(self.user.window)
        arrow = [(self.mouse.x() + x, self.mouse.y() + y) for x, y in POINTER]
        ImageDraw.Draw(frame).polygon(arrow, "black", "white")
        self.gif.add(np.asarray(frame), milliseconds)

    def glide(self, end: QPoint, frames: int) -> None:
        start = self.mouse
        for count in range(1, frames + 1):
            self.mouse = start + (end - start) * (count / frames)
            self.user.move(self.mouse)
            self.shoot()

    def drag(self, start: QPoint, end: QPoint) -> None:
        self.glide(start, 5)
        self.user.press(start)
        self.glide(end, 22)
        self.user.release(end)
        self.shoot(600)


def film_the_workbench(user: Driver) -> bytes:
    page, store = user.topic("workbench", "all-four"), user.window.store
    film = Film(user)
    film.shoot(1000)
    score = user.cell(page.scores.grid, 1, 2)
    film.drag(score, score + QPoint(150, 0))
    ball = user.point(page.bowl.plot, store.scene.b[2], store.scene.result.total)
    film.drag(ball, ball + QPoint(130, 0))
    film.shoot(1200)
    return film.gif.content()


def at_rest(user: Driver) -> Image.Image:
    """Return the window's picture once the example has loaded, its own run has ended, and nothing moves."""
    session, last = user.window.session, None
    while True:
        pause = time.monotonic() + STILL
        wait_for(lambda end=pause: time.monotonic() > end and not session.scenes.loading, PATIENCE)
        wait_for(lambda: not session.worker.busy(), PATIENCE)
        if (picture := screenshot(user.window)) == last:
            return picture
        last = picture


def with_palette(picture: Image.Image) -> Image.Image:
    if picture.getcolors(SHADED) is None:
        return picture
    # Median cut would spend the palette on the large pale areas, and leave small marks the wrong colour.
    return picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=100_000, dither=Image.Dither.NONE)


def main() -> None:
    application()
    window = Window(size=SIZE)
    window.show()
    window.show_lessons(True)  # so that the button no longer invites
    window.show_lessons(False)
    user = Driver(window)
    PICTURES.mkdir(exist_ok=True)
    for page in PAGES:
        for key, topic in window.page_for(page).topics.items():
            window.show_page(page, topic)
            with_palette(at_rest(user)).save(PICTURES / f"{page}-{key}.png", optimize=True)
    (PICTURES / "workbench.gif").write_bytes(film_the_workbench(user))  # last, because it edits the example
    window.store.document.scratch = True
    window.close()


if __name__ == "__main__":
    main()
