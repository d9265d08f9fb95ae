"""Each racer's loss and accuracy, at the moment on show."""

from PySide6.QtCore import QRectF

from losslab.core.analysis.optimizers.racers import RACERS, racers_of
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, fixed, percent
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import RIGHT
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.optimizers.controller import RaceController
from losslab.gui.pages.optimizers.marks import color_of
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store


class StandingsPanel(Panel):
    key = "standings"

    def __init__(self, store: Store, controller: RaceController) -> None:
        super().__init__(store, "", framed=False)
        self._controller = controller
        self.title.setText(self.tr("Standings"))
        self._lines = len(RACERS) + 1
        self.canvas = Canvas(self._draw, height=35 * self._lines, least=21 * self._lines)
        self.canvas.pointed.connect(controller.point)
        controller.pointed.connect(self.canvas.update)
        self.canvas.navigation.walk(controller.describe)
        self.body.addWidget(self.canvas)

    def refresh(self) -> None:
        if data := self.scene.data:
            train, validation, _ = (len(rows) for rows in data.watched)
            text = self.tr("Loss on {train} examples, accuracy on {validation} others.")
            text = text if validation else self.tr("Loss and accuracy on {train} training examples.")
            self.hint.say(text.format(train=f"{train:,}", validation=f"{validation:,}"))
        else:
            self.hint.say(self.tr("Loss and accuracy on all the examples."))
        if (lines := len(racers_of(self.scene)) + 1) != self._lines:
            self._lines = lines
            self.canvas.setMinimumHeight(theme_of(self).px(21 * lines))
            self.canvas.setMaximumHeight(theme_of(self).px(35 * lines))
        self.canvas.update()

    def _draw(self, painter: Sketch) -> None:
        controller, theme, colors, line = (
            self._controller,
            painter.theme,
            painter.colors,
            painter.bounds.height() / self._lines,
        )
        width = painter.bounds.width()
        edges = [width - theme.px(gap) for gap in (124, 70, 4, 162)]
        headings = self.tr("step"), self.tr("loss"), self.tr("accuracy"), self.tr("step size")
        for edge, text in zip(edges, headings, strict=True):
            painter.text(edge, line / 2, text, theme.small, colors.muted, RIGHT)
        now = {key: (track, track.index_at(controller.step)) for key, track in controller.race.items()}
        sound = (track.loss[index] for track, index in now.values() if not track.has_diverged(controller.step))
        least = min(sound, default=None)
        for place, (key, racer) in enumerate(racers_of(self.scene).items(), 1):
            box, y = QRectF(0, place * line, width, line), (place + 0.5) * line
            painter.spot(box, key)
            if key == controller.lit:
                painter.box(box, colors.glow)
            painter.text(theme.px(4), y, worded(racer.title), theme.bold, color_of(key, colors))
            if key not in now:
                continue
            track, index = now[key]
            diverged = track.has_diverged(controller.step)
            painter.text(
                edges[0], y, str(track.diverged if diverged else track.steps[index]), theme.body, colors.muted, RIGHT
            )
            if diverged:
                painter.text(edges[2], y, self.tr("diverged"), theme.body, colors.alarm, RIGHT)
            else:
                type_, loss = theme.bold if track.loss[index] == least else theme.body, fixed(track.loss[index], 3)
                painter.text(edges[1], y, loss, type_.fitted(loss, theme.px(50)), colors.text, RIGHT)
                painter.text(edges[2], y, percent(track.accuracy[index]), theme.body, colors.text, RIGHT)
            size = brief(track.step_size, 2)
            painter.text(edges[3], y, size, theme.body.fitted(size, theme.px(52)), colors.muted, RIGHT)

    def numbers(self) -> list[Row]:
        rows: list[Row] = [["", self.tr("step"), self.tr("loss"), self.tr("accuracy"), self.tr("step size")]]
        for key, track in self._controller.race.items():
            index = track.index_at(self._controller.step)
            marks: Row = [float(part[index]) for part in (track.steps, track.loss, track.accuracy)]
            if track.has_diverged(self._controller.step):
                marks = [track.diverged, self.tr("diverged"), ""]
            rows.append([worded(RACERS[key].title), *marks, track.step_size])
        return rows
