"""Each racer's loss and accuracy, at the moment on show."""

from PySide6.QtCore import QRectF

from losslab.core.analysis.optimizers.racers import RACERS
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, fixed, percent
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.ink import RIGHT
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.words import worded
from losslab.gui.pages.optimizers.marshal import Marshal, color_of
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store

LINES = len(RACERS) + 1


class StandingsPanel(Panel):
    key = "standings"

    def __init__(self, store: Store, marshal: Marshal) -> None:
        super().__init__(store, "", framed=False)
        self._marshal = marshal
        self.title.setText(self.tr("Standings"))
        self.canvas = Canvas(self._draw, height=35 * LINES, least=21 * LINES)
        self.canvas.pointed.connect(marshal.point)
        marshal.pointed.connect(self.canvas.update)
        self.canvas.guide.walk(marshal.standing)
        self.body.addWidget(self.canvas)

    def refresh(self) -> None:
        if data := self.scene.data:
            train, validation, _ = (len(rows) for rows in data.watched)
            text = self.tr("Loss on {train} examples, accuracy on {validation} others.")
            text = text if validation else self.tr("Loss and accuracy on {train} training examples.")
            self.hint.say(text.format(train=f"{train:,}", validation=f"{validation:,}"))
        else:
            self.hint.say(self.tr("Loss and accuracy on all the examples."))
        self.canvas.update()

    def _draw(self, ink: Sketch) -> None:
        marshal, look, colors, line = self._marshal, ink.look, ink.colors, ink.bounds.height() / LINES
        width = ink.bounds.width()
        edges = [width - look.px(gap) for gap in (124, 70, 4, 162)]
        headings = self.tr("step"), self.tr("loss"), self.tr("accuracy"), self.tr("step size")
        for edge, text in zip(edges, headings, strict=True):
            ink.text(edge, line / 2, text, look.small, colors.muted, RIGHT)
        now = {key: (track, track.index_at(marshal.step)) for key, track in marshal.race.items()}
        sound = (track.loss[index] for track, index in now.values() if not track.has_diverged(marshal.step))
        least = min(sound, default=None)
        for place, (key, racer) in enumerate(RACERS.items(), 1):
            box, y = QRectF(0, place * line, width, line), (place + 0.5) * line
            ink.spot(box, key)
            if key == marshal.lit:
                ink.box(box, colors.glow)
            ink.text(look.px(4), y, worded(racer.title), look.bold, color_of(key, colors))
            if key not in now:
                continue
            track, index = now[key]
            diverged = track.has_diverged(marshal.step)
            ink.text(
                edges[0], y, str(track.diverged if diverged else track.steps[index]), look.body, colors.muted, RIGHT
            )
            if diverged:
                ink.text(edges[2], y, self.tr("diverged"), look.body, colors.alarm, RIGHT)
            else:
                type_, loss = look.bold if track.loss[index] == least else look.body, fixed(track.loss[index], 3)
                ink.text(edges[1], y, loss, type_.fitted(loss, look.px(50)), colors.text, RIGHT)
                ink.text(edges[2], y, percent(track.accuracy[index]), look.body, colors.text, RIGHT)
            size = brief(track.step_size, 2)
            ink.text(edges[3], y, size, look.body.fitted(size, look.px(52)), colors.muted, RIGHT)

    def numbers(self) -> list[Row]:
        rows: list[Row] = [["", self.tr("step"), self.tr("loss"), self.tr("accuracy"), self.tr("step size")]]
        for key, track in self._marshal.race.items():
            index = track.index_at(self._marshal.step)
            marks: Row = [float(part[index]) for part in (track.steps, track.loss, track.accuracy)]
            if track.has_diverged(self._marshal.step):
                marks = [track.diverged, self.tr("diverged"), ""]
            rows.append([worded(RACERS[key].title), *marks, track.step_size])
        return rows
