"""Film the real window for the README, and retake the manual's screenshots. Needs no display."""

import os
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
os.environ |= {"QT_QPA_PLATFORM": "offscreen", "LOSSLAB_HOME": tempfile.mkdtemp()}
sys.path.append(str(ROOT / "tests"))

import numpy as np  # noqa: E402
from driver import Driver, settle, wait_for  # noqa: E402
from PIL import ImageDraw, ImageQt  # noqa: E402
from PySide6.QtCore import QPoint  # noqa: E402

from losslab.core.io.films import Gif  # noqa: E402
from losslab.core.io.opening import open_scene  # noqa: E402
from losslab.gui.shell.app import application  # noqa: E402
from losslab.gui.shell.window import Window  # noqa: E402

POINTER = [(0, 0), (0, 19), (5, 15), (8, 22), (11, 21), (8, 14), (14, 14)]
FRAME_MS = 60


class Film:
    def __init__(self, user: Driver) -> None:
        self.user, self.mouse = user, QPoint(700, 380)
        self.gif = Gif()

    def shoot(self, milliseconds: int = FRAME_MS) -> None:
        settle()
        frame = ImageQt.fromqpixmap(self.user.window.grab()).convert("RGB")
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
        self.glide(end, 16)
        self.user.release(end)
        self.shoot(600)

    def click_and_watch(self, button, frames: int, steps: int) -> None:
        store = self.user.window.store
        self.glide(self.user.at(button), 5)
        self.user.click(button)
        for _ in range(frames):
            wait_for(lambda goal=store.scene.run.steps + steps: store.scene.run.steps >= goal)
            self.shoot(2 * FRAME_MS)
        self.user.window.session.runner.stop()
        self.shoot(1200)


def main() -> None:
    application()
    window = Window(size=(1280, 720))
    window.show()
    window.show_lessons(True)  # so that the button no longer invites
    window.show_lessons(False)
    user, page = Driver(window), window.page
    film = Film(user)
    film.shoot(800)
    window.grab().save(str(ROOT / "docs" / "workbench.png"))
    score = user.cell(page.scores.grid, 2, 2)
    film.drag(score, score + QPoint(220, 0))
    ball = user.point(page.bowl.plot, window.store.scene.b[2], window.store.scene.result.total)
    film.drag(ball, ball + QPoint(90, 0))
    window.filing.show(open_scene("network-spirals"))
    window.show_page("classifier")
    user.idle()
    film.click_and_watch(window.page.descent.run, 14, 3)
    (ROOT / "docs" / "losslab.gif").write_bytes(film.gif.content())

    user.topic("images", "one-picture")
    window.grab().save(str(ROOT / "docs" / "images.png"))
    window.store.document.scratch = True
    window.close()


if __name__ == "__main__":
    main()
