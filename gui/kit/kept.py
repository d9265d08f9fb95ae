"""The part of a plot that lies still under the marks that move."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from losslab.gui.kit.chart import Chart
from losslab.gui.kit.layer import Layer
from losslab.gui.kit.stamps import PATIENCE


class Kept(NamedTuple):
    """A part of a plot that need not be drawn again for as long as its subject stays equal."""

    subject: object
    draw: Callable[[Chart], None]


class ChartLayer:
    """A layer that also keeps the text, links and labels of what it shows."""

    def __init__(self) -> None:
        self._pixels = Layer()
        self._subject: object = object()
        self._repeats = 0
        self._drawn: Chart | None = None  # what the pixels show

    def paint(self, chart: Chart, widget: QWidget, part: Kept) -> None:
        """The pixels are kept only once a subject has lasted, as keeping them costs a copy."""

        def draw() -> None:
            self._drawn = chart.blank()
            part.draw(self._drawn)

        self._subject, self._repeats = part.subject, self._repeats + 1 if part.subject == self._subject else 0
        if self._repeats >= PATIENCE:
            self._pixels.paint(chart, widget, part.subject, draw)
            assert self._drawn
            chart.take_over(self._drawn)
        else:
            part.draw(chart)
            chart.put_labels_last()
