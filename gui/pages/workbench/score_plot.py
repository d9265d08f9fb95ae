"""A plot in which the selected example's scores are dragged sideways, each in a row of its own."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QResizeEvent

from losslab.core.analysis.workbench.scores import ranked_classes
from losslab.core.base.messages import Refusal
from losslab.core.base.numerals import short, stepped
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.damage import Part
from losslab.gui.kit.painter import LEFT, RIGHT
from losslab.gui.kit.pictures import rows_in
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import Span, SteadyRange, snapped
from losslab.gui.kit.spoken import told
from losslab.gui.kit.theme import Type, blend
from losslab.gui.panels.scores import ScoresSheet
from losslab.gui.state.store import Link


class ScorePlot(Plot):
    resized = Signal()

    def __init__(self, sheet: ScoresSheet, draw: Callable[[Chart], None], name: str) -> None:
        super().__init__(draw, name)
        self._sheet, self._store = sheet, sheet.store
        self._range = SteadyRange()
        self._ranked: list[int] = []
        self._rows: list[int] = []  # the class of each handle
        self._stripes: list[QRectF] = []  # where their rows were last painted
        self._overhang = 0.0
        self.track: Span = (0.0, 1.0)  # the pixels at the ends of the range of scores
        self.scores = self.before = np.zeros(0)  # now, and when the drag began
        self.y_ticks = False
        self.dragged.connect(self._drag_score)
        self.nudged.connect(self._nudge_score)
        self.navigation.place = self._held_score

    @property
    def span(self) -> Span:
        return self._range.span

    def subject(self) -> object:
        scene, store = self._store.scene, self._store
        example = scene.view.example, scene.result.scores[scene.view.example].tolist(), scene.examples, scene.classes
        return example, store.document, store.dragging, store.running

    def follow(self, below: float = 0, around: float = 0) -> None:
        """Take in the scores, with room `around` each and `below` the right one. A drag keeps the rows and range."""
        scene, store = self._store.scene, self._store
        self.example, self.names = scene.view.example, scene.classes
        self.scores, self.right = scene.result.scores[self.example], int(scene.examples.y[self.example])
        if not store.dragging or len(self.before) != len(self.scores) or self._ranked[0] != self.right:
            self.before, self._ranked = self.scores, ranked_classes(scene)
        low, high = min(float(self.scores.min()), float(self.scores[self.right]) - below), float(self.scores.max())
        room = around + 0.12 * max(high - low, 2.0)
        self._range.fit((low - room, high + room), (store.document, self.example), store.dragging, not store.running)

    def rows(self, most: float) -> list[int]:
        """Begin a drawing: return the classes that have a row. If not all fit, the lowest wrong scores go."""
        self._rows = sorted(self._ranked[: max(2, int(most))])
        return self._rows

    def redraw_rows(self, subject: object) -> None:
        """Show the scores along the axis. While `subject` stays equal, a wrong score's drag changes only its row."""

        def parts(chart: Chart) -> list[Part]:
            reach, side = self._overhang, chart.bounds.width()  # a mark at an end hangs over it
            area = chart.area.adjusted(-side, -4, side, 2) & chart.bounds
            rows = [row.adjusted(-side, -reach, side, reach) & chart.bounds for row in self._stripes]
            return [
                ((subject, self.names, self.right, self.scores[self.right]), area),
                *zip(self.scores[self._rows].tolist(), rows, strict=True),
            ]

        same_rows = self._rows == sorted(self._ranked[: len(self._rows)])  # a lesson can play before its first frame
        self.redraw(self.span, (0, 1), parts=parts if self._store.dragging and same_rows else None)

    def stripes(self, area: QRectF, reach: float) -> dict[int, QRectF]:
        """Share an area among the rows, whose marks and words `reach` so many pixels from their middles."""
        self._stripes = list(rows_in(area, len(self._rows)))
        self._overhang = max(0.0, reach - self._stripes[0].height() / 2)
        return dict(zip(self._rows, self._stripes, strict=True))

    def draw_fence(self, chart: Chart, line: float, reach: Span = (0, 0)) -> None:
        """Draw the line past which a wrong score costs something. The right one may pass, so its row is clear."""
        colors, area, x = chart.colors, chart.area, chart.px(line)
        spared = self._stripes[self._rows.index(self.right)]
        shades = ((line, chart.x_span[1]), colors.alarm_wash), (reach, blend(colors.alarm, colors.alarm_wash, 0.14))
        for ends, color in shades:
            left, right = map(self.pixel, ends)
            for top, bottom in ((self._stripes[0].top(), spared.top()), (spared.bottom(), area.bottom())):
                chart.qt.fillRect(QRectF(left, top, right - left, bottom - top).toRect(), color)
        chart.qt.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), colors.outline)
        chart.pen(colors.alarm, 1.6, dashed=True)
        chart.qt.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))

    def name_shade(self, chart: Chart, start: float) -> None:
        """Say what the shade means, in the corner of the last wrong class's row, if it fits after pixel `start`."""
        type_, text, pad = chart.theme.small, self.tr("a wrong score here adds loss"), chart.theme.px(6)
        row = self._stripes[-2 if self._rows[-1] == self.right else -1]
        if start + type_.width(text) + 2 * pad < row.right():
            chart.text(row.right() - pad, row.bottom() - 0.6 * type_.height, text, type_, chart.colors.alarm, RIGHT)

    def pixel(self, score: float) -> float:
        (low, high), (left, right) = self.span, self.track
        return left + (right - left) * min(max((float(score) - low) / (high - low), 0.0), 1.0)

    def mark(self, chart: Chart, klass: int, row: QRectF, radius: float, shown_at: float | None = None) -> None:
        """Draw a class's score as a handle, with a ghost where the drag began."""
        x, y = self.pixel(self.scores[klass]), row.center().y()
        if self.before[klass] != self.scores[klass]:
            chart.disc(self.pixel(self.before[klass]), y, 0.7 * radius, None, chart.colors.outline)
        chart.marker(x if shown_at is None else self.pixel(shown_at), y, klass, radius, chart.colors.card)
        reach = chart.theme.px(radius + 7)
        height = min(row.height(), 2 * reach)
        chart.handles.append((QRectF(x - reach, y - height / 2, 2 * reach, height), QPointF(x, y)))
        chart.link(row.contains, Link(self.example, klass))

    def lit(self, klass: int) -> bool:
        return self._store.lights(self.example, klass)

    def _held_class(self) -> int:
        return self._rows[self.held % len(self._rows)]

    def _held_score(self) -> str:
        return told(self.names[self._held_class()], short(self.scores[self._held_class()])) if self._rows else ""

    def _drag_score(self, x: float, _: float) -> None:
        assert self.chart
        self._set(snapped(float(np.interp(self.chart.px(x), self.track, self.span)), self.span, 40))

    def _nudge_score(self, across: int, up: int) -> None:
        if self._rows and across:
            klass = self._held_class()
            self._set(stepped(self.scores[klass], self._sheet.step(self.example, klass), across))
        elif self._rows:
            self.held = (self.held - int(np.sign(up))) % len(self._rows)

    def _set(self, score: float) -> None:
        with suppress(Refusal):  # the score just stops at its limit
            self._sheet.set_value(self.example, self._held_class(), score, nudge=True)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.resized.emit()


def write_beside(
    chart: Chart, span: Span, y: float, text: str, type_: Type, color: QColor, after: bool, line: float | None = None
) -> None:
    """Write `after` a span of pixels or before it, or on the other side if only that has the room.

    The words cover an upright `line` that would strike through them.
    """
    rooms = span[0] - chart.area.left(), chart.area.right() - span[1]
    if type_.width(text) > rooms[after]:
        after = rooms[1] > rooms[0]
    text = type_.elided(text, rooms[after])
    left = span[after] - type_.width(text) * (not after)
    if line is not None and left < line < left + type_.width(text):
        chart.box(QRectF(left - 3, y - type_.height / 2, type_.width(text) + 6, type_.height), chart.colors.card)
    chart.text(span[after], y, text, type_, color, LEFT if after else RIGHT)
