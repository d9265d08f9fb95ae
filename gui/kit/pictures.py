"""Drawing small pictures, and rows of numbers that have no picture."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from losslab.core.base.arrays import Floats
from losslab.gui.kit.painter import Painter

MOST_BARS = 64


def draw_picture(painter: Painter, box: QRectF, pixels: NDArray[np.uint8], smooth: bool = False) -> QRectF:
    """Draw bytes (height, width, 1 or 3) as large as will fit, and return where they went."""
    height, width, channels = pixels.shape
    layout = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_Grayscale8
    content = pixels.tobytes()
    image = QImage(content, width, height, width * channels, layout).convertedTo(QImage.Format.Format_RGB32)
    target = QRectF(box.topLeft(), QSizeF(width, height).scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio))
    target.moveCenter(box.center())
    painter.qt.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.qt.drawImage(target.toRect(), image)
    return QRectF(target.toRect())


def _bar_slots(box: QRectF, count: int) -> list[QRectF]:
    """Return the strip of the box that each bar is drawn in."""
    count = min(count, MOST_BARS)
    pitch = (box.width() - 6) / count
    return [QRectF(box.left() + 3 + index * pitch, box.top(), pitch, box.height()) for index in range(count)]


def draw_bars(painter: Painter, box: QRectF, values: Floats, limit: float, color: QColor) -> None:
    """Draw numbers as bars up and down from a middle line. Past a limit, only the first ones."""
    values = values[:MOST_BARS]
    painter.box(box, painter.colors.page, radius=4)
    middle, shares = box.center().y(), np.clip(values / (limit or 1), -1, 1).tolist()
    for slot, share in zip(_bar_slots(box, len(values)), shares, strict=True):
        height = share * (box.height() / 2 - 3)
        bar = QRectF(slot.left() + 0.1 * slot.width(), middle - height, 0.8 * slot.width(), height)
        painter.qt.fillRect(bar.normalized(), color)
    painter.line(box.left() + 2, middle, box.right() - 2, middle, painter.colors.border)


def rows_in(box: QRectF, count: int) -> list[QRectF]:
    """Cut a box into equal rows."""
    pitch = box.height() / count
    return [QRectF(box.left(), box.top() + index * pitch, box.width(), pitch) for index in range(count)]
