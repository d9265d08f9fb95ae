"""The examples with the largest and the smallest loss."""

from functools import partial

from PySide6.QtCore import QRectF, Qt

from losslab.core.base.files import Row
from losslab.core.base.numerals import fixed
from losslab.core.scene import recipes
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.ink import CENTRE
from losslab.gui.kit.spots import Sketch
from losslab.gui.pages.images.standing import Standing
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.thumbnails import draw_example
from losslab.gui.state.session import Session


class GalleryPanel(Panel):
    key = "gallery"

    def __init__(self, session: Session, standing: Standing) -> None:
        super().__init__(session.store, "")
        self.title.setText(self.tr("Hardest and easiest"))
        self.hint.say(self.tr("Highest loss above, lowest below. Click one to see it on the Workbench."))
        self._session, self._standing = session, standing
        self.canvas = Canvas(self._draw)
        self.canvas.picked.connect(self._open)
        self.canvas.setCursor(Qt.CursorShape.PointingHandCursor)
        self.canvas.guide.walk(self._name_of)
        self.body.addWidget(self.canvas, 1)
        self.tiles: dict[int, QRectF] = {}  # where each row of the data set was drawn

    def _open(self, row: int) -> None:
        self.store.select(partial(recipes.with_example, row=row))
        self._session.page_wanted.emit("workbench")

    def subject(self) -> object:
        return self._standing.marks, self.scene.objective.L, self.scene.classes

    def refresh(self) -> None:
        marks, loss = self._standing.marks, self.scene.objective.L
        self._losses = marks.losses(loss)
        self._order = marks.hardest_first(self._losses)
        self.canvas.update()

    def _draw(self, ink: Sketch) -> None:
        px, band = ink.look.px, ink.bounds.height() / 2
        side = min(band - px(30), px(96))
        count = max(1, min(int(ink.bounds.width() // max(side + px(6), px(76))), len(self._order) // 2))
        pitch, self.tiles = ink.bounds.width() / count, {}
        for line, indices in enumerate((self._order[:count], self._order[::-1][:count])):
            for place, index in enumerate(indices.tolist()):
                self._draw_tile(ink, QRectF(place * pitch, line * band + px(2), pitch, band), side, index)

    def _draw_tile(self, ink: Sketch, tile: QRectF, side: float, index: int) -> None:
        scene, marks, look, colors = self.scene, self._standing.marks, ink.look, ink.colors
        if scene.data is None:
            return
        row, truth, guess = int(marks.rows[index]), int(marks.y[index]), int(marks.scores[index].argmax())
        x, room = tile.center().x(), tile.width() - 2
        draw_example(ink, QRectF(x - side / 2, tile.top(), side, side), scene.data, row)
        y = tile.top() + side + look.px(8)
        ink.text(x, y, look.tiny.elided(scene.classes[truth], room), look.tiny, colors.of(truth), CENTRE)
        if guess == truth:
            text, color = self.tr("loss {loss}").format(loss=fixed(self._losses[index])), colors.muted
            ink.text(x, y + look.px(12), text, look.tiny.fitted(text, room), color, CENTRE)
        else:
            text = self.tr("as {guess}").format(guess=scene.classes[guess])
            ink.text(x, y + look.px(12), look.tiny.elided(text, room), look.tiny, colors.alarm, CENTRE)
        ink.spot(tile.adjusted(0, -ink.look.px(2), 0, -ink.look.px(2)), row)
        self.tiles[row] = tile

    def _name_of(self, row: int) -> str:
        marks, classes = self._standing.marks, self.scene.classes
        index = int((marks.rows == row).argmax())
        return self.tr("Example {number}: {truth} taken for {guess}, loss {loss}").format(
            number=row + 1,
            truth=classes[marks.y[index]],
            guess=classes[marks.guesses[index]],
            loss=fixed(self._losses[index]),
        )

    def numbers(self) -> list[Row]:
        marks, classes = self._standing.marks, self.scene.classes
        heading: Row = [self.tr("example"), self.tr("label"), self.tr("guess"), self.tr("loss")]
        columns = (part[self._order].tolist() for part in (marks.rows, marks.y, marks.guesses, self._losses))
        return [
            heading,
            *([row + 1, classes[y], classes[guess], loss] for row, y, guess, loss in zip(*columns, strict=True)),
        ]
