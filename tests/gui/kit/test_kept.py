"""What is kept as pixels must look like what is drawn afresh."""

import numpy as np
import pytest
from driver import settle
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from losslab.gui.kit import painter, stamps
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.theme import theme_for
from losslab.gui.shell.app import application


def pixels(image):
    return np.array(image.constBits(), dtype=int)


@pytest.mark.parametrize("zoom", [1, 2])
@pytest.mark.parametrize("name", ["light", "dark"])
def test_stamps_look_like_the_marks_that_they_stand_for(name, zoom, monkeypatch):
    application()
    monkeypatch.setattr(painter, "_stamps", stamps.Stamps())
    made = []
    monkeypatch.setattr(
        painter._stamps, "keep", lambda *given: made.append(1) or stamps.Stamps.keep(painter._stamps, *given)
    )
    theme, frames = theme_for(name, 1.25), []
    for _ in range(stamps.TEXT_PATIENCE + 2):
        image = QImage(260 * zoom, 80 * zoom, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(zoom)
        image.fill(theme.colors.card)
        with QPainter(image) as qt:
            on = painter.Painter(qt, theme, QRectF(0, 0, 260, 80))
            on.text(10.3, 15, "jÅg (−12.90) x₀ 碗", theme.large_bold, theme.colors.accent)
            on.disc(12.3, 50.6, 8, theme.colors.accent, theme.colors.text)
            for klass in range(10):
                on.marker(35.4 + 22 * klass, 50.1, klass, 6, theme.colors.text)
        frames.append(pixels(image))
    assert len(made) == 12
    assert np.abs(frames[-1] - frames[0]).max() <= 8  # of 255


def test_only_so_many_stamps_are_kept():
    kept = stamps.Stamps()
    assert [kept.find("first") for _ in range(stamps.PATIENCE + 1)][-2:] == [False, True]
    for other in range(stamps.MOST_STAMPS):
        kept.find(other)
    assert kept.find("first") is False


def test_a_still_part_is_kept_with_its_labels_and_links_until_it_changes():
    application()
    drawn = []

    def draw(chart):
        drawn.append(1)
        chart.curve(np.array([0.0, 1.0]), np.array([0.5, 0.5]), chart.colors.text, link="level")
        chart.label(0.5, 0.5, "half", chart.colors.text)

    plot = Plot(lambda chart: None, "A plot")
    plot.still = Kept("same", draw)
    plot.resize(300, 200)
    plot.show()
    settle()
    frames = [plot.grab().toImage() for _ in range(4)]
    count = len(drawn)
    assert plot.grab().toImage() == frames[-1] and len(drawn) == count
    assert plot.written == ["half"]
    assert plot.chart.link_at(QPointF(plot.chart.px(0.2), plot.chart.py(0.5))) == "level"

    plot.still = Kept("other", draw)
    assert plot.grab().toImage() == frames[-1] and len(drawn) == count + 1
    plot.redraw(y=(0, 2))
    assert plot.grab().toImage() != frames[-1]
    plot.close()
