"""The quick ways to draw dots and shades look like the plain ones."""

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from losslab.gui.kit.chart import Chart
from losslab.gui.kit.heat import shaded
from losslab.gui.kit.placement import LabelCache
from losslab.gui.kit.scatter import paint_dots
from losslab.gui.kit.theme import theme_for
from losslab.gui.shell.app import application


@pytest.mark.parametrize("zoom", [1, 1.5, 2])
def test_copied_dots_look_like_drawn_ones(zoom):
    application()
    places, color, area = np.array([(10.0, 20.0), (40.0, 46.0)]), QColor(200, 30, 90, 128), QRectF(0, 0, 60, 60)

    def painted(draw):
        image = QImage(int(60 * zoom), int(60 * zoom), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(zoom)
        image.fill(QColor("white"))
        with QPainter(image) as qt:
            draw(Chart(qt, theme_for("light", 1.25), area, area, ((0, 60), (0, 60)), LabelCache()))
        return np.array(image.constBits(), dtype=int)

    copied = painted(lambda chart: paint_dots(chart, places, 3.5, color))
    drawn = painted(lambda chart: [chart.dot(x, y, 3.5, color) for x, y in places])
    assert drawn.min() < 200 and np.abs(copied - drawn).max() <= 8  # of 255


def test_shades_run_evenly_between_two_colours_from_the_bottom_row_up():
    shares = np.array([[0, 0.3, 1], [np.nan, -2, 7]])
    low, high = np.array([250, 10, 100]), np.array([20, 240, 100])
    image = shaded(shares, QColor(*low), QColor(*high))
    shown = [[image.pixelColor(x, y).getRgb()[:3] for x in range(3)] for y in (1, 0)]
    wanted = low + np.array([[0, 0.3, 1], [0, 0, 1]])[..., None] * (high - low)
    assert np.abs(shown - wanted).max() <= 2
