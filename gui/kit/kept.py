"""The part of a plot that lies still under the marks that move."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from losslab.gui.kit.chart import Chart
from losslab.gui.kit.layer import Layer


class Kept(NamedTuple):
    """A part of a plot that need not be drawn again for as long as its subject stays equal."""

    subject: object
    draw: Callable[[Chart], None]


class ChartLayer:
    """A layer that also keeps the text, links and labels of what it shows."""

    def __init__(self) -> None:
        self._pixels = Layer()
        self._subject: object = object()
        self._drawn: Chart | None = None  # what the pixels show

    def paint(self, chart: Chart, widget: QWidget, part: Kept) -> None:
        """The pixels are kept only once a subject repeats, as keeping them costs a copy."""

        def draw() -> None:
            self._drawn = chart.blank()
            part.draw(self._drawn)

        if part.subject == self._subject:
            self._pixels.paint(chart, widget, part.subject, draw)
            assert self._drawn
            chart.take_over(self._drawn)
        else:
            self._subject = part.subject
            part.draw(chart)
            chart.put_labels_last()
