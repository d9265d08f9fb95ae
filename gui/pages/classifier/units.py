"""The hidden units, each drawn as the feature that it has learned."""

import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from losslab.core.analysis.classifier.units import Units, first_units
from losslab.core.base.files import Row
from losslab.core.base.numerals import fixed
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.heat import shaded
from losslab.gui.kit.painter import RIGHT, Painter
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.theme import blend
from losslab.gui.pages.classifier.frame import Frame
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.side import GROWS
from losslab.gui.state.store import Store

LEAST_HEIGHT = 150


class UnitsPanel(Panel):
    key = "units"

    def __init__(self, store: Store, frame: Frame) -> None:
        super().__init__(store, "", framed=False)
        self.title.setText(self.tr("Learned features"))
        self._frame_in_view = frame
        self.units: Units | None = None
        self.canvas = Canvas(self._draw)
        self.canvas.setAccessibleName(self.title.text())
        self.canvas.navigation.describe = self._describe
        self.canvas.setMinimumHeight(LEAST_HEIGHT)
        self.setProperty(GROWS, True)
        self.body.addWidget(self.canvas, 1)

    def subject(self) -> object:
        scene, frame = self.scene, self._frame_in_view
        return scene.model, scene.classes, frame.plane, frame.box

    def refresh(self) -> None:
        scene, frame = self.scene, self._frame_in_view
        if scene.kind.has_templates:
            self.units = None
            self.hint.say(self.tr("Choose Two layers to see hidden units."))
        else:
            self.units = first_units(scene, frame.plane, frame.box)
            text = self.tr(
                "{shown} of {count} hidden units. Each tile is the same plane, coloured where the unit is active. "
                "Under it are the class that weighs it most, and that weight."
            )
            self.hint.say(text.format(shown=len(self.units.values), count=scene.model.units))
        self.canvas.update()

    def _draw(self, painter: Painter) -> None:
        if (units := self.units) is None:
            return
        theme, colors, count = painter.theme, painter.colors, len(units.values)
        width, height, gap, caption = painter.bounds.width(), painter.bounds.height(), theme.px(8), theme.px(17)

        def side_with(columns: int) -> float:
            return min((width + gap) / columns - gap, height / math.ceil(count / columns) - caption - gap / 2)

        columns = max(range(1, count + 1), key=side_with)
        side, pitch = max(4, int(side_with(columns))), height / math.ceil(count / columns)
        painter.qt.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for unit, (values, klass) in enumerate(zip(units.values, units.favourites.tolist(), strict=True)):
            left = (width + gap) * (unit % columns + 0.5) / columns - (side + gap) / 2
            tile = QRectF(int(left), int(unit // columns * pitch + gap / 2), side, side)
            image = shaded(values / (values.max() or 1), colors.card, blend(colors.of(klass), colors.card, 0.9))
            painter.qt.drawImage(tile, image)
            painter.box(tile.adjusted(0.5, 0.5, -0.5, -0.5), None, colors.border, radius=0)
            y = tile.bottom() + caption / 2
            used = painter.text(tile.left(), y, self.scene.examples.features[unit], theme.small, colors.muted)
            weight = fixed(units.weights[unit])
            if used + theme.small.width(weight) + theme.px(16) <= side:
                painter.name(tile.right(), y, weight, theme.small, klass, side, RIGHT)
            else:
                painter.marker(tile.right() - theme.px(5), y, klass)

    def _describe(self) -> str:
        if (units := self.units) is None:
            return ""
        text, scene = self.tr("{unit}: highest weight {weight}, in {name}"), self.scene
        return lines(
            text.format(unit=unit, name=scene.classes[klass], weight=fixed(weight))
            for unit, klass, weight in zip(scene.examples.features, units.favourites, units.weights, strict=False)
        )

    def numbers(self) -> list[Row]:
        scene = self.scene
        if scene.kind.has_templates:
            return []
        rows = zip(
            scene.examples.features,
            scene.model.first.W.tolist(),
            scene.model.parameters[1],
            scene.W.T.tolist(),
            strict=True,
        )
        header: Row = ["unit", *scene.network_input.features, "bias", *scene.classes]
        return [header, *([name, *into, float(b), *out] for name, into, b, out in rows)]
