"""Each class's weights, as a picture."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollBar

from losslab.core.arrays import Floats
from losslab.core.files import Row
from losslab.core.numerals import brief
from losslab.core.portraits import portrait
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.ink import CENTRE, Ink
from losslab.gui.kit.look import look_of
from losslab.gui.kit.pictures import draw_bars, draw_picture
from losslab.gui.kit.spoken import lines
from losslab.gui.panel import Panel
from losslab.gui.store import Store

SMALLEST = 56  # a tile's width


class TemplatesPanel(Panel):
    key = "templates"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Class templates"))
        self.body.removeWidget(self.hint)
        self.heading.insertWidget(1, self.hint, 1000)
        self.heading.setSpacing(10)
        self.canvas = Canvas(self._draw)
        self.scroller = QScrollBar(Qt.Orientation.Horizontal)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.scroller.setAccessibleName(self.tr("Scroll through the templates"))
        self.scroller.valueChanged.connect(self.canvas.update)
        self.canvas.guide.describe = self._describe
        self.body.addWidget(self.canvas, 1)
        self.body.addWidget(self.scroller)

    @property
    def _rows(self) -> Floats:
        """The first layer's weights: only those can be drawn like the inputs."""
        return self.scene.hidden.W if self.scene.hidden else self.scene.W

    def _lines(self) -> int:
        """Tiles take a second line, and more, once that would make them larger."""
        height = max(1, self.height() - look_of(self).px(50))
        return (
            max(1, round(math.sqrt(len(self._rows) * height / self.width() / 1.4)))
            if height > look_of(self).px(190)
            else 1
        )

    def _fitting(self) -> int:
        px = look_of(self).px
        lines = min(self._lines(), max(1, self.height() // px(SMALLEST + 45)))
        return max(1, min(len(self._rows), lines * (self.width() // px(SMALLEST + 20))))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroller()

    def _fit_scroller(self) -> None:
        self.scroller.setRange(0, len(self._rows) - self._fitting())
        self.scroller.setPageStep(self._fitting())
        self.scroller.setVisible(self.scroller.maximum() > 0)

    def refresh(self) -> None:
        data = self.scene.data
        assert data
        self.title.setText(self.tr("Hidden units") if self.scene.hidden else self.tr("Class templates"))
        if self.scene.hidden:
            self.hint.say(
                self.tr("The learned features: what each unit responds to, and the class that it helps most.")
            )
        elif not data.dataset.has_pictures:
            names = self.scene.examples.features
            hint = self.tr("Each class's weights, a bar for each feature: {names}")
            self.hint.say(hint.format(names=", ".join(name[:16] for name in names[:4]) + ", …" * (len(names) > 4)))
        elif data.pipeline.features == "pixels":
            self.hint.say(
                self.tr("Each row of W, folded back into a picture. A score is how well a picture matches it.")
            )
        else:
            self.hint.say(self.tr("Each row of W: the edges and hues that raise that class's score."))
        self._fit_scroller()
        self.canvas.update()

    def _draw(self, ink: Ink) -> None:
        scene, px, count = self.scene, ink.look.px, self._fitting()
        if scene.data is None:
            return
        dataset, features = scene.data.dataset, scene.data.pipeline.features
        across = min(
            math.ceil(count / self._lines()) if count == len(self._rows) else count,
            max(1, self.width() // px(SMALLEST + 20)),
        )
        line = ink.bounds.height() / math.ceil(count / across)
        height = min(line - px(19), ink.bounds.width() / across) if dataset.has_pictures else line - px(19)
        pitch = min(ink.bounds.width() / across, (1.5 if dataset.has_pictures else 3) * height)
        limit = 0.0 if dataset.has_pictures else float(np.abs(self._rows).max())
        for place in range(count):
            unit = min(self.scroller.value() + place, len(self._rows) - 1)
            klass = int(scene.W[:, unit].argmax()) if scene.hidden else unit
            box = QRectF(place % across * pitch + px(3), place // across * line + px(2), pitch - px(6), height)
            if dataset.has_pictures:
                draw_picture(ink, box, portrait(self._rows[unit], features, dataset.x.shape[1:]), features != "pixels")
            else:
                draw_bars(ink, box, self._rows[unit], limit, ink.colors.of(klass))
            ink.name(box.center().x(), box.bottom() + px(9), scene.classes[klass], ink.look.small, klass, pitch, CENTRE)

    def _describe(self) -> str:
        scene, text = self.scene, self.tr("{name}: weights from {least} at {weakest} to {most} at {strongest}")
        names, features = scene.examples.features if scene.hidden else scene.classes, scene.fed.features
        shown = range(len(self._rows))[self.scroller.value() :][: self._fitting()]
        return lines(
            text.format(
                name=names[unit],
                least=brief(weights.min(), 3),
                weakest=features[weights.argmin()],
                most=brief(weights.max(), 3),
                strongest=features[weights.argmax()],
            )
            for unit, weights in zip(shown, self._rows[shown], strict=True)
        )

    def numbers(self) -> list[Row]:
        scene = self.scene
        columns = zip(scene.fed.features, self._rows.T.tolist(), strict=True)
        names, biases = (scene.examples.features, scene.hidden.b) if scene.hidden else (scene.classes, scene.b)
        return [
            ["", *names],
            *([name, *weights] for name, weights in columns),
            [self.tr("bias"), *biases.tolist()],
        ]
