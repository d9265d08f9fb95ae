"""The examples that make up a mean, drawn small."""

import math

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.landscape.headlines import has_pictures
from losslab.core.analysis.landscape.sample import members
from losslab.core.scene.scene import Scene
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.pictures import draw_picture


def draw_members(painter: Painter, box: QRectF, scene: Scene, which: slice) -> None:
    """Fill a square with some of the sample: their pictures, or else their classes' shapes."""
    rows, classes = (each[which] for each in members(scene, which.stop))
    side = math.ceil(math.sqrt(len(rows)))
    pitch = box.width() / side
    pictures = scene.data.pictures(rows) if scene.data and has_pictures(scene) else None
    gap = float(np.clip(0.04 * pitch, 0.5, 2))
    for index, klass in enumerate(classes.tolist()):
        cell = QRectF(box.left() + pitch * (index % side), box.top() + pitch * (index // side), pitch, pitch)
        if pictures is None:
            painter.marker(cell.center().x(), cell.center().y(), klass, min(12, 0.3 * pitch / painter.theme.scale))
        else:
            draw_picture(painter, cell.adjusted(gap, gap, -gap, -gap), pictures[index], pitch < pictures.shape[1])
