"""One example of a data set, drawn small."""

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.data.pipeline import Prepared
from losslab.gui.kit.painter import Painter
from losslab.gui.kit.pictures import draw_bars, draw_picture


def draw_example(painter: Painter, box: QRectF, data: Prepared, row: int) -> None:
    rows = np.array([row])
    if data.dataset.has_pictures:
        draw_picture(painter, box, data.pictures(rows)[0])
    else:
        x = data.x(rows)[0]
        draw_bars(painter, box, x, max(2.0, float(np.abs(x).max())), painter.colors.of(int(data.dataset.y[row])))
