"""The step-size table: one step at each size, as numbers and as a curve."""

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.optimizers.line_search import LEAST_POWER, LineSearch, line_search
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, fixed, rounded
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import row
from losslab.gui.kit.painter import RIGHT, Painter
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.theme import theme_of, type_of
from losslab.gui.kit.words import worded
from losslab.gui.panels.panel import Panel
from losslab.gui.state.latest import Latest, loss_inputs
from losslab.gui.state.session import Session

FRAME_SCORES = 400
WIDEST_TABLE = 190  # unscaled pixels


class StepSizesPanel(Panel):
    key = "step-sizes"

    def __init__(self, session: Session) -> None:
        super().__init__(session.store, "")
        self.title.setText(self.tr("One step at each size"))
        self.latest = Latest[LineSearch]("line-search", self.store, session.worker, self._show)
        self._height = SteadyRange()
        self.table = Canvas(self._draw_table)
        self.plot = Plot(self._draw_curve, self.tr("The loss after one step"))
        self.plot.x_title, self.plot.x_powers = self.tr("step size"), True
        self.plot.figure_titles = "", self.tr("loss after one step")
        self.table.navigation.describe = self._describe
        parts = row(self.table, self.plot)
        parts.setStretch(0, 3)
        parts.setStretch(1, 5)
        self.body.addLayout(parts, 1)

    def refresh(self) -> None:
        scene = self.scene
        self.table.setMaximumWidth(theme_of(self).px(WIDEST_TABLE))
        small = scene.result.scores.size <= FRAME_SCORES and scene.model.size < 1000 and not scene.data
        if self.latest.follow(loss_inputs(scene), lambda _: line_search(scene), cheap=small, wait=False):
            self._show()

    def _show(self) -> None:
        if result := self.latest.result:
            self.hint.say(worded(result.verdict()))
            least = float(result.after.min(initial=result.before))
            gain = max(result.before - least, 1e-3 * abs(result.before))
            floor = least - 0.3 * gain
            needed = (floor if least < 0 else max(0.0, floor), result.before + gain)
            height = self._height.fit(needed, self.store.document, self.store.dragging)
            self.plot.redraw((LEAST_POWER, float(result.powers[-1])), height)
        self.plot.redraw()
        self.table.update()

    def _draw_table(self, painter: Painter) -> None:
        if not (result := self.latest.result):
            return
        rows, colors, width = result.table, painter.colors, painter.bounds.width()
        line, chosen, decimals = (
            min(painter.bounds.height() / len(rows), painter.theme.px(48)),
            result.best_row,
            result.decimals,
        )
        pixels = min(
            max(painter.theme.small.pixels, int(line * 0.45)), painter.theme.large.pixels, int(line * 0.85) or 1
        )
        for index, (power, loss) in enumerate(rows):
            best, y = (power, loss) == chosen, (index + 0.5) * line
            type_ = type_of(pixels, best)
            if best:
                painter.box(QRectF(0, index * line, width, line), colors.wash, radius=4)
            painter.text(painter.theme.px(4), y, brief(10.0**power), type_, colors.muted)
            worse = result.harms(loss)
            text, color = (
                "↑ " * worse + fixed(loss, decimals if loss < 100 else 1),
                colors.alarm if worse else colors.text,
            )
            painter.text(
                width - painter.theme.px(4), y, text, type_.fitted(text, width - painter.theme.px(44)), color, RIGHT
            )

    def _draw_curve(self, chart: Chart) -> None:
        if not (result := self.latest.result):
            return
        colors = chart.colors
        chart.curve(np.array(chart.x_span), np.full(2, result.before), colors.muted, 1, dashed=True)
        chart.key(self.tr("with no step"), colors.muted, dashed=True)
        chart.curve(result.powers, result.after, colors.text, 2)
        chart.clip(False)
        for point in result.table:
            chart.dot(*point, 2.8, colors.text)
        if result.best:
            power, loss = result.best
            chart.dot(power, loss, 4.5, colors.accent, colors.card)
            chart.label(
                power, loss, self.tr("best tried: {size}").format(size=brief(rounded(10.0**power, 2))), colors.accent
            )
        else:
            chart.label(LEAST_POWER, result.before, self.tr("none of these helps"), colors.muted)

    def _describe(self) -> str:
        if not (result := self.latest.result):
            return ""
        text = self.tr("step size {size}: loss {loss}")
        return lines(
            text.format(size=brief(10.0**power), loss=fixed(loss, result.decimals)) for power, loss in result.table
        )

    def numbers(self) -> list[Row]:
        result = self.latest.result
        rows: list[Row] = [(0, result.before), *((10.0**power, loss) for power, loss in result.table)] if result else []
        return [[self.tr("step size"), self.tr("loss")], *rows]
