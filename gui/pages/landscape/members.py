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
    for line, first in enumerate(range(0, len(rows), side)):
        top, some = box.top() + pitch * line, slice(first, first + side)
        if pictures is not None:
            strip = QRectF(box.left(), top, pitch * len(rows[some]), pitch)
            draw_picture(painter, strip, np.hstack(list(pictures[some])), smooth=pitch < pictures.shape[1])
            continue
        for column, klass in enumerate(classes[some].tolist()):
            radius = min(12, 0.3 * pitch / painter.theme.scale)
            painter.marker(box.left() + pitch * (column + 0.5), top + pitch / 2, klass, radius)
