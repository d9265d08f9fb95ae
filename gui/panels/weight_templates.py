"""The weights of a classifier of pictures: a template for each class, in which a click picks a weight."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt

from losslab.core.scene import edits
from losslab.core.scene.scene import BIAS, Weight
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.pictures import draw_picture
from losslab.gui.kit.spots import Sketch
from losslab.gui.panels.signed_pictures import limit_of, weights_picture
from losslab.gui.state.store import Store

ACROSS, MOST, CAPTION = 5, 10, 16  # templates in a row and in all, and unscaled pixels under each


class WeightTemplates(Canvas):
    def __init__(self, store: Store) -> None:
        super().__init__(self._draw_all, height=164, least=104)
        self._store = store
        self.boxes: dict[int, QRectF] = {}  # of each class's template
        self.picked.connect(lambda weight: store.select(partial(edits.select_weight, weight=weight)))
        self.navigation.walk(lambda weight: store.scene.name(weight))

    def _draw_all(self, painter: Sketch) -> None:
        scene, px, bounds = self._store.scene, painter.theme.px, painter.bounds
        if not scene.data:
            return
        chosen = scene.view.weight
        classes = range(len(scene.classes))[chosen.row // MOST * MOST :][:MOST]
        across = min(ACROSS, len(classes))
        pitch, line = bounds.width() / across, bounds.height() / math.ceil(len(classes) / across)
        room, self.boxes = QSizeF(pitch - px(6), line - px(CAPTION + 4)), {}
        for place, klass in enumerate(classes):
            image = weights_picture(scene.W[klass], scene.data, limit_of(scene.W[klass]), painter.colors)
            size = QSizeF(image.shape[1], image.shape[0]).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
            x, top = (place % across + 0.5) * pitch, place // across * line + px(2)
            box = self.boxes[klass] = QRectF(QPointF(x - size.width() / 2, top), size)
            draw_picture(painter, box, image)
            picked = klass == chosen.row and not painter.theme.figure
            painter.box(box, None, painter.colors.accent if picked else painter.colors.border, 1 + picked, radius=0)
            name = painter.theme.small.elided(scene.classes[klass], pitch - 2)
            painter.text(x, box.bottom() + px(9), name, painter.theme.small, painter.colors.of(klass), CENTRE)
            painter.spot(box, Weight(klass, int(np.abs(scene.result.dW[klass]).argmax())))
        if scene.data.pipeline.features == "pixels" and not painter.theme.figure:
            self._mark_pixels(painter, chosen, *scene.data.dataset.x.shape[1:3])

    def _mark_pixels(self, painter: Sketch, chosen: Weight, height: int, width: int) -> None:
        """Ring the pixel of the chosen weight, and let a click choose another."""
        channels = self._store.scene.W.shape[1] // (height * width)

        def weight_at(point: QPointF) -> Weight | None:
            for klass, box in self.boxes.items():
                if box.contains(point):
                    down = min(height - 1, int((point.y() - box.top()) / box.height() * height))
                    across = min(width - 1, int((point.x() - box.left()) / box.width() * width))
                    return Weight(klass, (down * width + across) * channels)
            return None

        painter.locate(weight_at)
        if chosen.column != BIAS:
            box, (down, across) = self.boxes[chosen.row], divmod(chosen.column // channels, width)
            x, y = box.left() + (across + 0.5) / width * box.width(), box.top() + (down + 0.5) / height * box.height()
            painter.disc(x, y, 5.5, None, painter.colors.card)
            painter.disc(x, y, 4, None, painter.colors.text)
