"""Each class's weights, as a picture."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollBar

from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.data.feature_images import feature_image
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.pictures import MOST_BARS, bar_slots, draw_bars, draw_picture
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.images.tiling import tiling
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store

SMALLEST, CAPTION, WIDEST_NAME = 72, 19, 110  # unscaled pixels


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
        self._hovered: tuple[int, int] | None = None  # a bar: its row of weights, and its feature
        self.canvas.pointed.connect(self._hover)
        self.canvas.navigation.walk(self._name_of)
        self.canvas.navigation.describe = self._describe
        self.body.addWidget(self.canvas, 1)
        self.body.addWidget(self.scroller)
        self._grid = (1, 1)  # columns and rows

    @property
    def _rows(self) -> Floats:
        """The first layer's weights: only those can be drawn like the inputs."""
        return self.scene.model.first.W

    @property
    def _in_view(self) -> range:
        return range(len(self._rows))[self.scroller.value() :][: math.prod(self._grid)]

    @property
    def _row_names(self) -> tuple[str, ...]:
        return self.scene.classes if self.scene.kind.has_templates else self.scene.examples.features

    def _hover(self, bar: tuple[int, int] | None) -> None:
        if bar != self._hovered and self.scene.data:
            self._hovered = bar
            self.refresh()

    def _name_of(self, bar: tuple[int, int]) -> str:
        theme, (unit, feature) = theme_of(self), bar
        return self.tr("{feature} has the weight {weight} for {name}").format(
            feature=theme.small.elided(self.scene.network_input.features[feature], theme.px(2 * WIDEST_NAME)),
            weight=brief(self._rows[bar], 3),
            name=theme.small.elided(self._row_names[unit], theme.px(WIDEST_NAME)),
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        px, count = theme_of(self).px, len(self._rows)
        height = self.height() - self.canvas.y() - px(20)  # not the canvas's own, which the scroller changes
        self._grid = tiling(count, self.canvas.width(), height, px(SMALLEST), px(CAPTION))
        places = math.prod(self._grid)
        self.scroller.setRange(0, max(0, count - places))
        self.scroller.setPageStep(places)
        self.scroller.setVisible(count > places)

    def subject(self) -> object:
        return self.scene.data, self.scene.classes, id(self.scene.W), id(self._rows)

    def refresh(self) -> None:
        data = self.scene.data
        assert data
        self.title.setText(worded(self.scene.kind.says.first_layer))
        if self._hovered and not data.dataset.has_pictures and np.less(self._hovered, self._rows.shape).all():
            self.hint.say(self._name_of(self._hovered))
        elif note := self.scene.kind.says.first_layer_note:
            self.hint.say(worded(note))
        elif not data.dataset.has_pictures:
            theme, names = theme_of(self), self.scene.examples.features
            first = ", ".join(theme.small.elided(name, theme.px(WIDEST_NAME)) for name in names[:4])
            hint = self.tr("Each class's weights, a bar for each feature: {names}")
            if len(names) > MOST_BARS:
                hint = self.tr("Each class's weights, a bar for each of the first {count} features: {names}")
            self.hint.say(hint.format(count=MOST_BARS, names=first + ", …" * (len(names) > 4)))
        elif data.pipeline.features == "pixels":
            self.hint.say(
                self.tr("Each row of W, folded back into a picture. A score is how well a picture matches it.")
            )
        else:
            hints = {
                "hog": self.tr("Each row of W: the edges that raise that class's score."),
                "hue": self.tr("Each row of W: the hues that raise that class's score."),
                "hog+hue": self.tr("Each row of W: the edges and hues that raise that class's score."),
            }
            self.hint.say(hints[data.pipeline.features])
        self._lay_out()
        self.canvas.update()

    def _draw(self, painter: Sketch) -> None:
        scene, px, (columns, rows) = self.scene, painter.theme.px, self._grid
        if scene.data is None:
            return
        dataset, features = scene.data.dataset, scene.data.pipeline.features
        pitch, line = painter.bounds.width() / columns, painter.bounds.height() / rows
        height = min(line - px(CAPTION), pitch - px(6)) if dataset.has_pictures else line - px(CAPTION)
        limit = 0.0 if dataset.has_pictures else float(np.abs(self._rows).max())
        for place, unit in enumerate(self._in_view):
            klass = unit if scene.kind.has_templates else int(scene.W[:, unit].argmax())
            top = place // columns * line + (line - px(CAPTION) - height) / 2 + px(2)
            box = QRectF(place % columns * pitch + px(3), top, pitch - px(6), height)
            if dataset.has_pictures:
                draw_picture(
                    painter, box, feature_image(self._rows[unit], features, dataset.x.shape[1:]), features != "pixels"
                )
            else:
                draw_bars(painter, box, self._rows[unit], limit, painter.colors.of(klass))
                for feature, slot in enumerate(bar_slots(box, self._rows.shape[1])):
                    painter.spot(slot, (unit, feature))
            painter.name(
                box.center().x(), box.bottom() + px(9), scene.classes[klass], painter.theme.small, klass, pitch, CENTRE
            )

    def _describe(self) -> str:
        scene, text = self.scene, self.tr("{name}: weights from {least} at {weakest} to {most} at {strongest}")
        names, features = self._row_names, scene.network_input.features
        shown = self._in_view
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
        columns = zip(scene.network_input.features, self._rows.T.tolist(), strict=True)
        biases = scene.model.parameters[1]
        return [
            ["", *self._row_names],
            *([name, *weights] for name, weights in columns),
            [self.tr("bias"), *biases.tolist()],
        ]
