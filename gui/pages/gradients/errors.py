"""Error against h, on log axes: too large an h misses the bend, and too small a one is lost in rounding."""

import math

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.gradients.differences import HS, ErrorCurve, bends, error_curves, h_of
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.spoken import lines
from losslab.gui.pages.gradients.shared import nudge_h, slide_h
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.summaries import course
from losslab.gui.state.latest import Latest, loss_inputs
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker

QUICK_SCORES = 300  # up to this many scores, the curves fit in a frame
FLOOR, CEILING = -17, 3  # powers of ten; an error of exactly 0 is drawn on the floor
THIN, THICK = 1, 2.4
POWERS = np.log10(HS)
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def power_of_ten(power: int) -> str:
    return "10" + str(power).translate(_RAISED) if power else "1"


class ErrorsPanel(Panel):
    key = "errors"

    def __init__(self, store: Store, worker: Worker) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Error against h"))
        self.plot = self.wired(Plot(self._draw, self.tr("The error of a finite difference against h")))
        self.plot.x_ticks = self.plot.y_ticks = False  # the kit's ticks are linear
        self.plot.headroom, self.plot.footroom = 20, 20
        self.plot.dragged.connect(lambda power, _: slide_h(store, 10 ** max(power, POWERS[0])))
        self.plot.nudged.connect(lambda across, up: nudge_h(store, across + up))
        self.plot.navigation.describe = self._describe
        self.body.addWidget(self.plot, 1)
        self._ceiling = CEILING
        self._drawn: object = None
        self.curves = Latest[list[ErrorCurve]]("gradient-errors", store, worker, self._show)

    def refresh(self) -> None:
        scene, weight = self.scene, self.scene.view.weight
        cheap = scene.result.scores.size <= QUICK_SCORES
        self.curves.follow((loss_inputs(scene), weight), lambda _: error_curves(scene, weight), cheap=cheap)
        self._show()

    def _show(self) -> None:
        scene = self.scene
        if bends(scene, scene.view.weight):
            self.hint.say(self.tr("A small h can drown in rounding, and a large h bend. Drag the line."))
        elif scene.rates(scene.view.weight).any():
            self.hint.say(self.tr("Straight pieces: only rounding and kinks cause error. Try Softmax."))
        else:
            self.hint.say(self.tr("This weight's feature is 0 in every example. Pick another."))
        if (drawn := (self.curves.result, h_of(scene), self.store.dragging)) == self._drawn:
            return
        self._drawn = drawn
        if self.curves.result and not self.store.dragging:
            errors = np.concatenate([curve.errors for curve in self.curves.result])
            worst = float(errors[np.isfinite(errors)].max(initial=1))
            self._ceiling = max(CEILING, 2 * math.ceil(math.log10(worst) / 2) + 1)
        self.plot.redraw((POWERS[0] - 1.7, POWERS[-1] + 0.3), (FLOOR, self._ceiling))  # with room for the ticks

    def _name(self, curve: ErrorCurve) -> str:
        text = self.tr("centred, float{bits}") if curve.centred else self.tr("forward, float{bits}")
        return text.format(bits=curve.bits)

    def _draw_axes(self, chart: Chart) -> None:
        theme, colors, area, left = chart.theme, chart.colors, chart.area, chart.px(POWERS[0])
        chart.clip(False)
        chart.text(0, theme.px(9), self.tr("|numerical − analytic|"), theme.small, colors.muted)
        stride = 4 * math.ceil((self._ceiling - FLOOR) / 4 / max(1.0, area.height() / theme.px(22)))
        for power in (FLOOR, *range(FLOOR + 1 + stride, self._ceiling + 1, stride)):
            y, text = round(chart.py(power)), "0" if power == FLOOR else power_of_ten(power)
            chart.qt.fillRect(QRectF(left, y, area.right() - left, 1), colors.grid)
            chart.text(left - theme.px(6), y, text, theme.small, colors.muted, RIGHT)
        below = area.bottom() + theme.px(12)
        for power in range(-12, 1, 2 if area.width() > theme.px(360) else 4):
            chart.text(chart.px(power), below, power_of_ten(power), theme.small, colors.muted, CENTRE)
        chart.text(area.right(), below, "h", theme.small_bold, colors.muted, RIGHT)
        for power in np.linspace(FLOOR, self._ceiling, 12).tolist():
            chart.keep_clear(POWERS[0] - 1, power, 10)

    def _draw(self, chart: Chart) -> None:
        self._draw_axes(chart)
        self._draw_key(chart)
        colors, h = chart.colors, h_of(self.scene)
        at = min(max(math.log10(h), POWERS[0]), POWERS[-1])
        chart.upright(at, colors.accent)
        chart.handle(at)
        chart.label(at, FLOOR, self.tr("h = {h}").format(h=brief(h)), colors.accent)
        if self.curves.result is None:
            text, middle = self.tr("Measured when the weights come to rest…"), chart.area.center()
            chart.text(middle.x(), middle.y(), text, chart.theme.small, colors.muted, CENTRE)
            return
        chart.clip(True)
        for curve in self.curves.result:
            finite = np.isfinite(curve.errors)
            color = colors.text if curve.bits == 64 else colors.softmax
            if not finite.any():
                if curve.centred:
                    chart.label(
                        -7, (FLOOR + self._ceiling) / 2, self.tr("float{bits} overflows").format(bits=curve.bits), color
                    )
                continue
            xs, ys = POWERS[finite], np.log10(np.maximum(curve.errors[finite], 10.0**FLOOR))
            chart.curve(xs, ys, color, THICK if curve.centred else THIN, jagged=True)
            if curve.centred:  # on the left, rounding keeps the two precisions far apart
                spot = -8 if curve.bits == 64 else -7
                chart.label(spot, float(np.interp(spot, xs, ys)), "float" + str(curve.bits), color)

    def _draw_key(self, chart: Chart) -> None:
        """Forward and centred often lie on top of each other, so they cannot be labelled where they run."""
        theme, x, y = chart.theme, chart.area.right(), chart.theme.px(9)
        for text, width in ((self.tr("centred"), THICK), (self.tr("forward"), THIN)):
            x -= chart.text(x, y, text, theme.small, chart.colors.text, RIGHT) + theme.px(22)
            chart.line(x, y, x + theme.px(18), y, chart.colors.text, width)
            x -= theme.px(10)

    def _describe(self) -> str:
        return lines(course(self._name(curve), HS, curve.errors) for curve in self.curves.result or ())

    def numbers(self) -> list[Row]:
        curves = self.curves.result or error_curves(self.scene, self.scene.view.weight)
        table = np.column_stack([HS, *(curve.errors for curve in curves)]).tolist()
        body: list[Row] = [[each if math.isfinite(each) else "" for each in row] for row in table]
        return [["h", *map(self._name, curves)], *body]
