"""Each class's weights beside its mean: as pictures, or for a table as named bars."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollBar

from losslab.core.analysis.images.templates import class_means, first_filters, templates_headline
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.data.feature_images import FeatureImage, feature_image
from losslab.core.data.pipeline import Prepared
from losslab.core.fast.examples import feature_name
from losslab.core.ml.convolution import Convolution
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.pictures import rows_in
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import Type, theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.images.filters import Tile, draw_filters, filter_tiles
from losslab.gui.pages.images.named_bars import LEAST_ROW, MOST_ROW, draw_names, draw_signed_bars
from losslab.gui.pages.images.tiling import tiling
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.signed_pictures import draw_framed, in_colour, legend, limit_of, weights_picture
from losslab.gui.state.store import Store

SMALLEST, CAPTION, WIDEST_NAME, LEAST_COLUMN = 72, 22, 110, 120  # unscaled pixels


class TemplatesPanel(Panel):
    key = "templates"
    _means: Floats

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Class templates"))
        self.canvas = Canvas(self._draw)
        self.scroller = QScrollBar(Qt.Orientation.Horizontal)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.scroller.setAccessibleName(self.tr("Scroll through the templates"))
        self.scroller.valueChanged.connect(self._prepare)
        self._hovered: tuple[int, int] | None = None  # a bar: its row of weights, and its feature
        self.canvas.pointed.connect(self._hover)
        self.canvas.navigation.walk(self._name_of)
        self.canvas.navigation.describe = self._describe
        self.body.addWidget(self.canvas, 1)
        self.body.addWidget(self.scroller)
        self._grid = (1, 1)  # columns and rows
        self._data: Prepared | None = None  # that the means are of
        self._mean_pictures: dict[int, FeatureImage] = {}
        self._pictures: dict[int, FeatureImage] = {}
        self._filters: list[tuple[Tile, Tile]] = []  # take the place of the templates, if the model has any

    @property
    def _rows(self) -> Floats:
        """The first layer's weights: only those can be drawn like the inputs."""
        return self.scene.model.first.W

    @property
    def _in_view(self) -> range:
        return range(len(self._rows))[self.scroller.value() :][: math.prod(self._grid)]

    @property
    def _row_names(self) -> tuple[str, ...]:
        if self._filters:
            return tuple(worded(upper.title) for upper, _ in self._filters[1:])
        units = (feature_name(unit, "h") for unit in range(len(self._rows)))
        return self.scene.classes if self.scene.kind.has_templates else tuple(units)

    @property
    def _column_names(self) -> tuple[str, ...]:
        """A filter's weights are named by their row, column and channel."""
        if layer := self.scene.model.find(Convolution):
            return tuple(str(list(at)) for at in np.ndindex(layer.W[0].reshape(layer.size, layer.size, -1).shape))
        return self.scene.network_input.features

    @property
    def _with_means(self) -> bool:
        return self.leading and self.scene.kind.has_templates

    def _hover(self, bar: tuple[int, int] | None) -> None:
        if bar != self._hovered and self.scene.data:
            self._hovered = bar
            self.hint.say(self._hint(self.scene.data))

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
        px, count, data = theme_of(self).px, len(self._rows), self.scene.data
        filters = first_filters(self.scene)
        self._filters = filter_tiles(filters, theme_of(self).colors) if filters else []
        height = self.height() - self.canvas.y() - px(20)  # not the canvas's own, which the scroller changes
        if self._filters:
            self._grid = count, 1
        elif data and not data.dataset.has_pictures:
            self._grid = max(1, min(count, int(0.75 * self.canvas.width() // px(LEAST_COLUMN)))), 1
        else:
            pair = 1 + self._with_means  # a mean stands over its template
            self._grid = tiling(count, self.canvas.width(), height / pair, px(SMALLEST), px(CAPTION))
        places = math.prod(self._grid)
        self.scroller.setRange(0, max(0, count - places))
        self.scroller.setPageStep(places)
        self.scroller.setVisible(count > places)
        self._prepare()

    def _prepare(self) -> None:
        data, colors, self._pictures = self.scene.data, theme_of(self).colors, {}
        if data and data is self._data and data.dataset.has_pictures and not self._filters:
            limit = limit_of(self._rows[self._in_view])
            for unit in self._in_view:
                self._pictures[unit] = weights_picture(self._rows[unit], data, limit, colors)
                if self._with_means and unit not in self._mean_pictures:
                    raw = self._means[unit] * data.spread + data.mean
                    self._mean_pictures[unit] = feature_image(raw, data.pipeline.features, data.dataset.x.shape[1:])
        self.canvas.update()

    def subject(self) -> object:
        scene = self.scene
        pictured = scene.model.find(Convolution) and (scene.examples, scene.view.example)
        return scene.data, scene.classes, id(scene.W), id(self._rows), pictured

    def refresh(self) -> None:
        scene, data = self.scene, self.scene.data
        assert data
        if data is not self._data:
            self._data, self._means, self._mean_pictures = data, class_means(data), {}
        self.title.setText(worded(scene.kind.says.first_layer))
        if self.leading:
            self.headline.say(worded(templates_headline(scene, self._means)))
        self.hint.say(self._hint(data))
        self._lay_out()

    def _hint(self, data: Prepared) -> str:
        if self._hovered and not data.dataset.has_pictures and np.less(self._hovered, self._rows.shape).all():
            return self._name_of(self._hovered)
        if note := self.scene.kind.says.first_layer_note:
            meaning = worded(note)
        elif not data.dataset.has_pictures:
            meaning = self.tr("A class's score is each feature times its weight, added up.")
        else:
            meaning = {
                "pixels": self.tr("A score is how well a picture matches the template."),
                "hog": self.tr("A template has a weight for each direction of edge in each cell."),
                "hue": self.tr("A template has a weight for each hue."),
                "hog+hue": self.tr("A template has weights for edges and for hues."),
            }[data.pipeline.features]
        advice = self.tr("Drag λ and train again.") if self.scene.run.steps else self.tr("Press Train.")
        colours = worded(legend(data))
        if self.scene.model.find(Convolution) and in_colour(data):
            colours = self.tr("In a filter grey is zero. In an output blue is above zero.")
        return " ".join([advice] * self.leading + [meaning, colours])

    def _caption(self, painter: Sketch, x: float, y: float, unit: int, type_: Type, room: float) -> None:
        """Name the class that a row is for, or helps most. A row that feeds other hidden layers has only a number."""
        scene = self.scene
        if scene.model.widths[1:]:
            painter.text(x, y, feature_name(unit, "h"), type_, painter.colors.muted, CENTRE)
        else:
            klass = unit if scene.kind.has_templates else int(scene.W[:, unit].argmax())
            painter.name(x, y, scene.classes[klass], type_, klass, room, CENTRE)

    def _draw(self, painter: Sketch) -> None:
        if self._filters:
            draw_filters(painter, self._filters)
        elif (data := self.scene.data) and data is self._data:
            if data.dataset.has_pictures:
                self._draw_pictures(painter, data)
            else:
                self._draw_bars(painter)

    def _draw_pictures(self, painter: Sketch, data: Prepared) -> None:
        theme, (columns, rows), paired = painter.theme, self._grid, self._with_means
        pitch, line, caption = painter.bounds.width() / columns, painter.bounds.height() / rows, theme.px(CAPTION)
        captions, smooth = caption * (1 + 2 * paired), data.pipeline.features != "pixels"
        gap = theme.px(4)
        side = max(8.0, min((line - captions - 2 * gap) / (1 + paired), pitch - theme.px(6)))
        words = theme.large if side > theme.px(110) else theme.small
        for place, unit in enumerate(unit for unit in self._in_view if unit in self._pictures):
            x = (place % columns + 0.5) * pitch
            top = place // columns * line + (line - captions - side * (1 + paired)) / 2
            type_ = theme.large_bold if paired and side > theme.px(110) else theme.small
            self._caption(painter, x, top + caption / 2, unit, type_, pitch)
            box = QRectF(x - side / 2, top + caption * (1 + paired), side, side)
            if paired:  # no words go between the two pictures, where they could name either
                if (mean := self._mean_pictures.get(unit)) is not None:
                    draw_framed(painter, box, mean, smooth)
                above = box.top() - caption / 2
                box.translate(0, side + gap)
                for y, title in ((above, self.tr("its mean")), (box.bottom() + caption / 2, self.tr("its row of W"))):
                    painter.text(x, y, title, words, painter.colors.muted, CENTRE)
            draw_framed(painter, box, self._pictures[unit], smooth)

    def _draw_bars(self, painter: Sketch) -> None:
        """Where there is no room for every feature, those with the strongest weights are drawn."""
        theme, caption, units, weights = painter.theme, painter.theme.px(CAPTION), self._in_view, self._rows
        height, count = painter.bounds.height() - caption, weights.shape[1]
        room = max(1, int((height - caption) // theme.px(LEAST_ROW)))
        shown = np.sort(np.argsort(-np.abs(weights).max(axis=0), kind="stable")[:room])
        title = (
            self.tr("weights, for the strongest {shown} of {count} features") if room < count else self.tr("weights")
        )
        blocks = [(title.format(shown=room, count=count), weights)]
        if self._with_means and 2 * count + 2 <= room:
            blocks.insert(0, (self.tr("the class's mean x"), self._means))
        names = [self.scene.network_input.features[feature] for feature in shown]
        left = min(painter.bounds.width() / 4, max(map(theme.body.width, names)) + theme.px(10))
        pitch = (painter.bounds.width() - left) / len(units)
        tall = min(height / len(blocks) - caption, len(shown) * theme.px(MOST_ROW))
        for place, unit in enumerate(units):
            self._caption(painter, left + (place + 0.5) * pitch, caption / 2 + 2, unit, theme.bold, pitch)
        for index, (title, values) in enumerate(blocks):
            top, limit = 2 * caption + index * (tall + caption), float(np.abs(values).max())
            painter.text(left + 4, top - caption / 2, title, theme.body, painter.colors.muted)
            draw_names(painter, QRectF(0, top, left, tall), names)
            for place, unit in enumerate(units):
                box = QRectF(left + place * pitch + 4, top, pitch - 8, tall)
                draw_signed_bars(painter, box, values[unit, shown].tolist(), limit)
                if values is weights:
                    for slot, feature in zip(rows_in(box, len(shown)), shown.tolist(), strict=True):
                        painter.spot(slot, (unit, feature))

    def _describe(self) -> str:
        text = self.tr("{name}: weights from {least} at {weakest} to {most} at {strongest}")
        names, features = self._row_names, self._column_names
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
        columns = zip(self._column_names, self._rows.T.tolist(), strict=True)
        biases = scene.model.parameters[1]
        return [
            ["", *self._row_names],
            *([name, *weights] for name, weights in columns),
            [self.tr("bias"), *biases.tolist()],
        ]
