"""Error against h, on log axes: too large an h misses the bend, and too small a one is lost in rounding."""

import math

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.gradients.differences import HS, QUICK_SCORES, ErrorCurve, bends, error_curves, h_of, secant
from losslab.core.analysis.gradients.headlines import error_headline
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.theme import blend
from losslab.gui.kit.words import worded
from losslab.gui.pages.gradients.shared import nudge_h, slide_h
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.summaries import course
from losslab.gui.state.latest import Latest, loss_inputs
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker

FLOOR, CEILING = -17, 2  # powers of ten; an error of exactly 0 is drawn on the floor
THIN, THICK = 1.4, 2.8
ASIDE = 0.3  # powers of ten between a curve and its name, which a steep one would cut
POWERS = np.log10(HS)
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def power_of_ten(power: int) -> str:
    return "10" + str(power).translate(_RAISED) if power else "1"


def _heights(errors: Floats) -> Floats:
    return np.log10(np.maximum(errors, 10.0**FLOOR))


class ErrorsPanel(Panel):
    key = "errors"

    def __init__(self, store: Store, worker: Worker) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Error against h"))
        self.plot = self.wired(Plot(self._draw, self.tr("The error of a finite difference against h")))
        self.plot.x_ticks = self.plot.y_ticks = False  # the kit's ticks are linear
        self.plot.headroom, self.plot.footroom = 24, 40
        self.plot.dragged.connect(lambda power, _: slide_h(store, 10 ** max(power, POWERS[0])))
        self.plot.nudged.connect(lambda across, up: nudge_h(store, across + up))
        self.plot.navigation.describe = self._describe
        self.body.addWidget(self.plot, 1)
        self.float32 = self.view_switch("float32", "+ float32", self.tr("Also show single precision"), "gradients")
        self._floor, self._ceiling = FLOOR, CEILING
        self._drawn: object = None
        self.curves = Latest[list[ErrorCurve]]("gradient-errors", store, worker, self._show)

    def refresh(self) -> None:
        scene, weight = self.scene, self.scene.view.weight
        cheap = scene.result.scores.size <= QUICK_SCORES
        self.curves.follow((loss_inputs(scene), weight), lambda _: error_curves(scene, weight), cheap=cheap)
        self._show()

    def _chosen(self) -> ErrorCurve | None:
        """Return the curve of the difference that is being taken."""
        centred = self.scene.views.gradients.centred
        return next((each for each in self.curves.result or () if (each.bits, each.centred) == (64, centred)), None)

    def _shown(self) -> list[ErrorCurve]:
        return [each for each in self.curves.result or () if each.bits == 64 or self.scene.views.gradients.float32]

    def _show(self) -> None:
        scene = self.scene
        if self.leading:
            self.headline.say(worded(error_headline(scene, self._chosen())))
        if bends(scene, scene.view.weight):
            self.hint.say(
                self.tr(
                    "The slope is measured by moving a weight w by h. Drag the upright line to the bottom of the V."
                )
            )
        elif scene.rates(scene.view.weight).any():
            self.hint.say(self.tr("Straight pieces: only rounding and kinks cause error. Try Softmax."))
        else:
            self.hint.say(self.tr("This weight's feature is 0 in every example. Pick another."))
        if (drawn := (self.curves.result, scene.views.gradients, self.store.dragging)) == self._drawn:
            return
        self._drawn = drawn
        if self.curves.result and not self.store.dragging:
            errors = np.concatenate([curve.errors for curve in self._shown()])
            worst = float(errors[np.isfinite(errors)].max(initial=1))
            least = float(errors[np.isfinite(errors)].min(initial=1e-8))
            self._floor = max(FLOOR, 2 * math.floor(math.log10(max(least, 10.0**FLOOR)) / 2) - 1)
            self._ceiling = max(CEILING, math.ceil(math.log10(worst)) + 1)
        self.plot.redraw((POWERS[0] - 1.2, POWERS[-1] + 0.3), (self._floor, self._ceiling))  # with room for the ticks

    def _name(self, curve: ErrorCurve) -> str:
        text = self.tr("centred, float{bits}") if curve.centred else self.tr("forward, float{bits}")
        return text.format(bits=curve.bits)

    def _draw_axes(self, chart: Chart) -> None:
        theme, colors, area, left = chart.theme, chart.colors, chart.area, chart.px(POWERS[0])
        chart.clip(False)
        chart.text(0, theme.px(9), self.tr("error: |numerical − analytic|"), theme.small, colors.muted)
        stride = 2 * math.ceil((self._ceiling - self._floor) / 2 / max(1.0, area.height() / theme.px(34)))
        powers = range(
            math.ceil((FLOOR + stride if self._floor == FLOOR else self._floor) / stride) * stride,
            self._ceiling - 1,
            stride,
        )
        for power in (*[FLOOR] * (self._floor == FLOOR), *powers):
            y, text = round(chart.py(power)), "0" if power == FLOOR else power_of_ten(power)
            chart.qt.fillRect(QRectF(left, y, area.right() - left, 1), colors.grid)
            chart.text(left - theme.px(6), y, text, theme.small, colors.muted, RIGHT)
        below = area.bottom() + theme.px(12)
        for power in range(-12, 1, 2 if area.width() > theme.px(360) else 4):
            chart.text(chart.px(power), below, power_of_ten(power), theme.small, colors.muted, CENTRE)
        chart.text(area.center().x(), below + theme.px(18), self.tr("Step h"), theme.small, colors.muted, CENTRE)
        for power in np.linspace(self._floor, self._ceiling, 12).tolist():
            chart.keep_clear(POWERS[0] - 1, power, 10)

    def _draw_causes(self, chart: Chart, curve: ErrorCurve) -> None:
        """Shade and name the two sides of the curve's turn."""
        theme, colors, turn = chart.theme, chart.colors, POWERS[-1 if curve.turn is None else curve.turn]
        rounding = self.tr("h too small: rounding"), self.tr("nearly equal losses are subtracted")
        bending = self.tr("h too large: truncation"), self.tr("the loss curves within h")
        if not bends(self.scene, self.scene.view.weight):
            bending = self.tr("h too large: a kink"), self.tr("h reaches across it")
        for start, end, (name, why), color in (
            (POWERS[0], turn, rounding, colors.lowers),
            (turn, POWERS[-1], bending, colors.raises),
        ):
            side = np.isfinite(curve.errors) & (start <= POWERS) & (end >= POWERS)
            heights = np.clip(_heights(curve.errors[side]), self._floor, self._ceiling)
            chart.fill(POWERS[side], np.full(len(heights), self._floor), heights, blend(color, colors.card, 0.14))
            room, middle = chart.px(end) - chart.px(start), chart.px((start + end) / 2)
            heading = theme.large_bold if theme.large_bold.width(name) < room else theme.small_bold
            for text, type_, down in ((name, heading, 14), (why, theme.small, 32)):
                if type_.width(text) < room and theme.px(down) < chart.area.height() / 8:
                    chart.text(
                        middle,
                        chart.area.top() + theme.px(down),
                        text,
                        type_,
                        color if type_.bold else colors.muted,
                        CENTRE,
                    )

    def _draw(self, chart: Chart) -> None:
        scene, colors, chosen = self.scene, chart.colors, self._chosen()
        if chosen and np.isfinite(chosen.errors).any():
            self._draw_causes(chart, chosen)
        self._draw_axes(chart)
        h = h_of(scene)
        at = min(max(math.log10(h), POWERS[0]), POWERS[-1])
        top = chart.area.top() + chart.theme.px(44)  # below the names of the causes
        chart.line(chart.px(at), top, chart.px(at), chart.area.bottom(), colors.accent, 1.6)
        chart.handle(at)
        if not chart.theme.figure:
            chart.dot(at, self._floor, 7, colors.accent, colors.card)
        chart.label(at, self._floor, self.tr("h = {h}").format(h=brief(h)), colors.accent)
        if chosen is None:
            text, middle = self.tr("Measured when the weights come to rest…"), chart.area.center()
            chart.text(middle.x(), middle.y(), text, chart.theme.small, colors.muted, CENTRE)
            return
        chart.clip(True)
        for curve in self._shown():
            self._draw_curve(chart, curve)
        error = abs(secant(scene, scene.view.weight).slope - scene.gradient(scene.view.weight))
        if math.isfinite(error) and HS[0] <= h <= HS[-1]:
            chart.dot(at, math.log10(max(error, 10.0**FLOOR)), 6, colors.card, colors.accent)

    def _draw_curve(self, chart: Chart, curve: ErrorCurve) -> None:
        view, colors, finite = self.scene.views.gradients, chart.colors, np.isfinite(curve.errors)
        taken = curve.centred == view.centred
        color = colors.softmax if curve.bits == 32 else colors.text if taken else colors.muted
        if not finite.any():
            if curve.centred:
                text = self.tr("float{bits} overflows").format(bits=curve.bits)
                chart.label(-7, (self._floor + self._ceiling) / 2, text, color)
            return
        xs, ys = POWERS[finite], _heights(curve.errors[finite])
        chart.curve(xs, ys, color, THICK if taken else THIN, jagged=True)
        name = self.tr("centred: w − h to w + h") if curve.centred else self.tr("forward: w to w + h")
        spot = {(64, True): -4.0, (64, False): -4.5, (32, True): -1.7, (32, False): -10.0}[curve.bits, curve.centred]
        aside = ASIDE if curve.centred else -ASIDE  # away from the other curve
        chart.label(spot + aside, float(np.interp(spot, xs, ys)), self._name(curve) if view.float32 else name, color)

    def _describe(self) -> str:
        return lines(course(self._name(curve), HS, curve.errors) for curve in self._shown())

    def numbers(self) -> list[Row]:
        curves = self.curves.result or error_curves(self.scene, self.scene.view.weight)
        table = np.column_stack([HS, *(curve.errors for curve in curves)]).tolist()
        body: list[Row] = [[each if math.isfinite(each) else "" for each in row] for row in table]
        return [["h", *map(self._name, curves)], *body]
