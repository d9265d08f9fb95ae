"""Loss against margin: a curve for each loss, the examples as dots, and the selected one's push as an arrow."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from losslab.core.analysis.workbench.curves import Curve, least_margins, shown_curves
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.gui.kit.chart import BACKING, Chart
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.painter import LEFT, RIGHT
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.scatter import paint_dots
from losslab.gui.kit.spoken import listed
from losslab.gui.kit.spots import spot_at
from losslab.gui.kit.theme import blend, faded
from losslab.gui.kit.words import worded
from losslab.gui.pages.workbench.comparison import color_of
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Link, Store

SAMPLES = 281
FOOT = 0.14  # the room under the curves for the examples, as a share of their height
UNDERLAID = "squared_hinge"  # least squares runs along it, so it is wider
UNIT_PUSH, LONGEST_PUSH = 0.07, 0.45  # the length of an arrow, as a share of the plot's width


class MarginsPanel(Panel):
    key = "margins"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Loss against margin"))
        self.plot = self.wired(Plot(self._draw, self.title.text()))
        self.plot.y_title = self.tr("loss")
        self.plot.navigation.walk(self._in_words)
        self.body.addWidget(self.plot, 1)
        self._across = SteadyRange()

    def subject(self) -> object:
        return self.numbers_and_names(), shown_curves(self.scene)

    def refresh(self) -> None:
        scene, store = self.scene, self.store
        self._curves, self._margins = shown_curves(scene), least_margins(scene)
        if len(scene.classes) == 2:
            self.plot.x_title = self.tr("margin m = right score − wrong score")
        else:
            self.plot.x_title = self.tr("margin m = right score − best wrong score")
        self.hint.say(
            self.tr("Dots are the examples, with the weights as they are now. Arrows are pushes: minus the slope.")
        )
        needed = min(-4, 1.1 * self._margins.min()), max(3, 1.1 * self._margins.max())
        left, right = self._across.fit(needed, store.document, store.dragging, not store.running)
        top = -2.6 * left
        self._m, self._heights, lowest = _sampled(self._curves, left, right)
        self._floor = max(lowest, -top / 2)
        self._losses = [curve(self._margins) for curve in self._curves]
        self._pushes = [float(curve.push(self._margins[scene.view.example])) for curve in self._curves]
        self.plot.still = Kept(self._curves, self._draw_curves)
        self.plot.redraw((left, right), (self._floor - FOOT * top, top))

    def _draw_curves(self, chart: Chart) -> None:
        colors, type_, pad = chart.colors, chart.theme.small, chart.theme.px(6)
        chart.upright(0, colors.outline, 1)
        for text, side, align in ((self.tr("← wrong"), -1, RIGHT), (self.tr("right →"), 1, LEFT)):
            x, y = chart.px(0) + side * pad, chart.area.top() + pad
            width = chart.text(x, y, text, type_, colors.muted, align)
            chart.keep_clear_along(QPointF(x + side * (width + 3 * pad), y), QPointF(x, y))
        for curve, heights in zip(self._curves, self._heights, strict=True):
            color = color_of(curve, colors)
            for run in _finite_runs(heights):
                near = heights[run].clip(-50 * chart.y_span[1], 50 * chart.y_span[1])
                chart.curve(self._m[run], near, color, 5.5 if curve.key == UNDERLAID else 2.8 if curve.formula else 1.8)
            seen = np.flatnonzero((heights >= self._floor) & (heights <= chart.y_span[1]))
            for sample in seen[:36:2].tolist():  # where the names go, steep curves run close together
                chart.keep_clear(self._m[sample], heights[sample], 1)
            m, height = (self._m[seen[0]], heights[seen[0]]) if len(seen) else (0, chart.y_span[1])
            chart.label(m, height, worded(curve.name), color)

    def _draw(self, chart: Chart) -> None:
        colors, selected, margins = chart.colors, self.scene.view.example, self._margins
        longest = max((abs(push) for push in self._pushes if math.isfinite(push)), default=0)
        unit = (chart.x_span[1] - chart.x_span[0]) * min(UNIT_PUSH, LONGEST_PUSH / (longest or 1))
        foot, margin = (chart.y_span[0] + self._floor) / 2, float(margins[selected])
        chart.path(np.array([margin, margin]), np.array([foot, chart.y_span[1]]), colors.outline, dashed=True)
        for curve, losses in zip(self._curves, self._losses, strict=True):
            if curve.formula:
                seen = (losses >= self._floor) & (losses <= chart.y_span[1])
                paint_dots(chart, np.column_stack([margins, losses])[seen], 4, color_of(curve, colors))
        for curve, losses, push in zip(self._curves, self._losses, self._pushes, strict=True):
            if curve.formula and math.isfinite(push):
                self._draw_push(chart, curve, margin, float(losses[selected]), push, unit)
        self._draw_examples(chart, foot)
        self._write_pushes(chart)

    def _draw_push(self, chart: Chart, curve: Curve, margin: float, loss: float, push: float, unit: float) -> None:
        color, height = color_of(curve, chart.colors), max(loss, self._floor)
        if loss > chart.y_span[1]:  # the dot is out of sight, so the arrow has a row of its own at the top
            height = (0.92 - 0.02 * self._curves.index(curve)) * chart.y_span[1]
        start, tip = (QPointF(chart.px(m), chart.py(height)) for m in (margin, margin + unit * push))
        if abs(tip.x() - start.x()) > chart.theme.px(9):
            chart.arrow(start, tip - start, color)
            chart.keep_clear_along(start, tip)
        if height == loss:
            chart.dot(margin, loss, 6.5, blend(color, chart.colors.card, 0.3), color)

    def _write_pushes(self, chart: Chart) -> None:
        """The table stands over the positive margins, where a loss is low."""
        type_, area, rows = chart.theme.small, chart.area, []
        values = ["–" if math.isnan(push) else brief(push, 3) for push in self._pushes]
        column = max(map(type_.width, ["0.000", *values])) + chart.theme.px(8)
        pitch = 1.1 * type_.height
        room = area.right() - chart.px(0) - column
        for curve, value in zip(self._curves, values, strict=True):
            if curve.formula:
                name = f"{worded(curve.name)}: {curve.printed}"
                if type_.width(name) > room:  # the curve of the same colour bears the name
                    name = curve.printed if type_.width(curve.printed) <= room else worded(curve.name)
                rows.append((name, value, color_of(curve, chart.colors)))
        last = chart.py(0) - pitch * (len(rows) + 2)  # the lowest place for its heading
        if not rows or last < area.top() + 0.5 * pitch:
            return  # it would hide the curves
        y = min(last, area.top() + max(1.5 * pitch, 0.42 * area.height() - pitch * len(rows) / 2))
        for name, value, color in [(self.tr("curve"), self.tr("push"), chart.colors.muted), *rows]:
            width = type_.width(name) + column
            chart.box(QRectF(area.right() - width, y - pitch / 2, width, pitch), faded(chart.colors.card, BACKING))
            chart.text(area.right() - column, y, name, type_, color, RIGHT)
            chart.text(area.right(), y, value, chart.theme.small_bold, color, RIGHT)
            y += pitch

    def _draw_examples(self, chart: Chart, foot: float) -> None:
        """Of examples that fall on one spot, one is drawn."""
        labels, selected, reach = self.scene.examples.y, self.scene.view.example, chart.theme.px(7)
        xs, y = chart.px(self._margins), chart.py(foot)
        ys = y + (2 * (labels % 2) - 1) * 0.8 * reach
        _, apart = np.unique(np.rint(xs / reach) * len(self.scene.classes) + labels, return_index=True)
        chart.disc(xs[selected], ys[selected], 10, chart.colors.glow, chart.colors.accent)
        for example in dict.fromkeys([*apart.tolist(), selected]):
            chart.marker(xs[example], ys[example], int(labels[example]), 5, chart.colors.card)
            chart.spot(*spot_at(xs[example], ys[example], reach, Link(example)))

    def _in_words(self, link: Link) -> str:
        margin, parts = self._margins[link.example], []
        for curve in self._curves:
            loss, push = float(curve(margin)), float(curve.push(margin))
            text = self.tr("{name}: undefined") if math.isnan(push) else self.tr("{name}: loss {loss}, push {push}")
            parts.append(text.format(name=worded(curve.name), loss=brief(loss, 3), push=brief(push, 3)))
        return listed([f"{self.scene.examples.names[link.example]}: m = {brief(margin, 3)}", *parts])

    def numbers(self) -> list[Row]:
        headings = [f"{curve.key}_{part}" for curve in self._curves for part in ("loss", "push")]
        columns = [each for curve in self._curves for each in (curve(self._margins), curve.push(self._margins))]
        rows = zip(self.scene.examples.names, np.column_stack([self._margins, *columns]).tolist(), strict=True)
        return [["example", "margin", *headings], *([name, *row] for name, row in rows)]


@lru_cache(maxsize=1)  # a drag changes no curve
def _sampled(curves: tuple[Curve, ...], left: float, right: float) -> tuple[Floats, list[Floats], float]:
    """Return the margins to draw through, each curve's losses there, and the lowest of them or zero."""
    m = np.union1d(np.linspace(left, right, SAMPLES), [0, 1e-9, 1])  # 0-1 jumps, and the hinge bends
    heights = [curve(m) for curve in curves]
    return m, heights, min((float(each[np.isfinite(each)].min(initial=0)) for each in heights), default=0)


def _finite_runs(heights: Floats) -> list[slice]:
    """Return the stretches over which a curve is defined."""
    edges = np.flatnonzero(np.diff(np.isfinite(heights), prepend=False, append=False))
    return [slice(start, end) for start, end in edges.reshape(-1, 2).tolist()]
