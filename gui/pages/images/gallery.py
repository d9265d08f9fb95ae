"""The examples with the largest and the smallest loss."""

from functools import partial

from PySide6.QtCore import QRectF, Qt

from losslab.core.base.files import Row
from losslab.core.base.numerals import fixed
from losslab.core.scene import recipes
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.spots import Sketch
from losslab.gui.pages.images.controller import MetricsController
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.thumbnails import draw_example
from losslab.gui.state.session import Session


def open_on_workbench(session: Session) -> None:
    session.scenes.share()  # or the Workbench would show its own example
    session.page_wanted.emit("workbench")


class GalleryPanel(Panel):
    key = "gallery"

    def __init__(self, session: Session, controller: MetricsController) -> None:
        super().__init__(session.store, "")
        self.title.setText(self.tr("Hardest and easiest"))
        self.hint.say(self.tr("Highest loss above, lowest below. Click one to see it on the Workbench."))
        self._session, self._controller = session, controller
        self.canvas = Canvas(self._draw)
        self.canvas.picked.connect(self._open)
        self.canvas.setCursor(Qt.CursorShape.PointingHandCursor)
        self.canvas.navigation.walk(self._name_of)
        self.body.addWidget(self.canvas, 1)
        self.tiles: dict[int, QRectF] = {}  # where each row of the data set was drawn

    def _open(self, row: int) -> None:
        self.store.select(partial(recipes.with_example, row=row))
        open_on_workbench(self._session)

    def subject(self) -> object:
        return self._controller.marks, self.scene.objective.L, self.scene.classes

    def refresh(self) -> None:
        marks, loss = self._controller.marks, self.scene.objective.L
        self._losses = marks.losses(loss)
        self._order = marks.hardest_first(self._losses)
        self.canvas.update()

    def _draw(self, painter: Sketch) -> None:
        px, band = painter.theme.px, painter.bounds.height() / 2
        side = min(band - px(34), px(150))
        count = max(1, min(int(painter.bounds.width() // max(side + px(6), px(76))), len(self._order) // 2))
        pitch, self.tiles = painter.bounds.width() / count, {}
        for line, indices in enumerate((self._order[:count], self._order[::-1][:count])):
            for place, index in enumerate(indices.tolist()):
                self._draw_tile(painter, QRectF(place * pitch, line * band + px(2), pitch, band), side, index)

    def _draw_tile(self, painter: Sketch, tile: QRectF, side: float, index: int) -> None:
        scene, marks, theme, colors = self.scene, self._controller.marks, painter.theme, painter.colors
        if scene.data is None:
            return
        row, truth, guess = int(marks.rows[index]), int(marks.y[index]), int(marks.scores[index].argmax())
        x, room = tile.center().x(), tile.width() - 2
        draw_example(painter, QRectF(x - side / 2, tile.top(), side, side), scene.data, row)
        y = tile.top() + side + theme.px(8)
        painter.text(x, y, theme.small.elided(scene.classes[truth], room), theme.small, colors.of(truth), CENTRE)
        if guess == truth:
            text, color = self.tr("loss {loss}").format(loss=fixed(self._losses[index])), colors.muted
            painter.text(x, y + theme.px(14), text, theme.small, color, CENTRE)
        else:
            text = self.tr("as {guess}").format(guess=scene.classes[guess])
            painter.text(x, y + theme.px(14), theme.small.elided(text, room), theme.small, colors.alarm, CENTRE)
        painter.spot(tile.adjusted(0, -painter.theme.px(2), 0, -painter.theme.px(2)), row)
        self.tiles[row] = tile

    def _name_of(self, row: int) -> str:
        marks, classes = self._controller.marks, self.scene.classes
        index = int((marks.rows == row).argmax())
        return self.tr("Example {number}: {truth} taken for {guess}, loss {loss}").format(
            number=row + 1,
            truth=classes[marks.y[index]],
            guess=classes[marks.guesses[index]],
            loss=fixed(self._losses[index]),
        )

    def numbers(self) -> list[Row]:
        marks, classes = self._controller.marks, self.scene.classes
        heading: Row = [self.tr("example"), self.tr("label"), self.tr("guess"), self.tr("loss")]
        columns = (part[self._order].tolist() for part in (marks.rows, marks.y, marks.guesses, self._losses))
        return [
            heading,
            *([row + 1, classes[y], classes[guess], loss] for row, y, guess, loss in zip(*columns, strict=True)),
        ]
