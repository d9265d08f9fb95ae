"""The secant on the curve: the slope that a finite difference measures, beside the tangent."""

import math
from functools import partial

import numpy as np

from losslab.core.analysis.gradients.differences import Secant, reach_of, secant
from losslab.core.analysis.gradients.headlines import secant_headline
from losslab.core.analysis.workbench.bowl import Bowl
from losslab.core.analysis.workbench.profile import MOST_KINKS, Profile
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, fixed, stepped
from losslab.core.scene import edits
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.painter import CENTRE, Painter
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange, round_step, snapped, sound
from losslab.gui.kit.theme import blend, theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.gradients.shared import nudge_h, slide_h, written
from losslab.gui.panels.panel import Panel
from losslab.gui.state.latest import loss_inputs
from losslab.gui.state.store import Store

RING = 1  # of the two handles; the ball is the first
PIECES = 24  # a long slanting line paints much faster in short pieces


class SecantPanel(Panel):
    key = "secant"

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Numerical: the slope of a secant"))
        self._across, self._height = SteadyRange(), SteadyRange()
        self._profile: Profile | None = None
        self._ghost: tuple[float, Secant] | None = None  # the weight and its secant before a drag
        self.plot = self.wired(Plot(self._draw, self.tr("The loss along one weight, with a secant")))
        self.plot.held, self.plot.navigation.place = RING, self._place
        self.plot.y_title = self.tr("loss")
        self.plot.dragged.connect(self._drag)
        self.plot.nudged.connect(self._nudge)
        self.formula = Canvas(self._write_formula, height=52)
        self.formula.navigation.describe = self._read_formula
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.formula)

    def _nudge(self, across: int, up: int) -> None:
        if self.plot.held == RING:
            nudge_h(self.store, across + up)
        else:
            low, high = self.plot.spans[0]
            self._move(stepped(self.scene.value(self.scene.view.weight), round_step((high - low) / 120), across + up))

    def _drag(self, x: float, _: float) -> None:
        low, high = self.plot.spans[0]
        if self.plot.held == RING:
            slide_h(self.store, max(x - self.scene.value(self.scene.view.weight), (high - low) / 1000))
        else:
            self._move(snapped(x, (low, high), 300))

    def _move(self, value: float) -> None:
        weight = self.scene.view.weight
        if value != self.scene.value(weight):
            self.store.slide(self.tr("the weight"), partial(edits.set_weight, weight=weight, value=value), weight)

    def refresh(self) -> None:
        scene, store, weight = self.scene, self.store, self.scene.view.weight
        old = self._profile
        # A new h moves no curve.
        kept = old and old.bowl.weight == weight and loss_inputs(old.bowl.scene) == loss_inputs(scene)
        bowl = old.bowl if old and kept else Bowl(scene, weight, scene.objective.L)
        self._secant = secant(scene, weight)
        if not store.dragging:
            self._ghost = bowl.now, self._secant
        if self.leading:
            self.headline.say(worded(secant_headline(scene, bowl)))
        if self._secant.drowns(bowl):
            self.hint.say(self.tr("This h moves the loss by less than its rounding."), theme_of(self).colors.alarm)
        else:
            self.hint.say(self.tr("Drag the ring towards the ball to shrink h. Drag the ball to move the weight."))
        subject = (store.document, weight, scene.objective.loss)
        span, height = self.plot.spans
        if not store.dragging:
            reach = reach_of(scene)
            span = sound(self._across.fit((bowl.now - reach, bowl.now + reach), subject))
        self._profile = old if old and kept and old.span == span else Profile(bowl, span)
        self._bowl, self._stack = bowl, self._profile.stack
        if not store.dragging:
            totals = np.append(self._stack.total[np.isfinite(self._stack.total)], scene.result.total)
            totals = totals.clip(*self._profile.heights(totals, scene.result.total))
            low, high = float(totals.min()), float(totals.max())
            pad = 0.1 * (high - low) or 1.0
            height = self._height.fit(
                (max(low - pad, 0.0) if low > 0.3 * pad else low - pad, high + pad), subject, shrink=not store.running
            )
        self.plot.x_title = worded(scene.described(weight))
        self.plot.redraw(span, height)
        self.formula.update()

    def _draw(self, chart: Chart) -> None:
        scene, colors, stack, line = self.scene, chart.colors, self._stack, self._secant
        now, total, slope = self._bowl.now, scene.result.total, scene.gradient(scene.view.weight)
        ends, start, end = np.linspace(*chart.x_span, PIECES + 1), now + line.back, now + line.h
        measured = math.isfinite(line.slope)
        if self._ghost and self._ghost[1] != line and math.isfinite((old := self._ghost[1]).slope):
            heights = old.before + old.slope * (ends - self._ghost[0] - old.back)
            chart.path(ends, heights, blend(colors.accent, colors.card, 0.35), 1.2, jagged=True)
        if measured:
            corners = np.array([start, end]), np.full(2, line.before), np.array([line.before, line.after])
            chart.fill(*corners, blend(colors.accent, colors.card, 0.1))
            chart.curve(corners[0], corners[1], colors.accent, 1.2)
            chart.curve(np.full(2, end), corners[2], colors.accent, 1.2)
        chart.curve(stack.w, stack.total, colors.text, 2.6, jagged=True)
        if measured:
            chart.curve(ends, line.before + line.slope * (ends - start), colors.accent, 2, jagged=True)
        chart.curve(ends[::PIECES], total + slope * (ends[::PIECES] - now), colors.good, 2, dashed=True)
        chart.clip(False)
        if len(stack.kinks.w) <= MOST_KINKS:
            for w, loss in zip(stack.kinks.w.tolist(), stack.kinks.loss.tolist(), strict=True):
                chart.dot(w, loss, 3, colors.text)
        chart.dot(start, line.before, 3.5, colors.accent)
        chart.dot(now, total, 9, colors.text, colors.card)
        chart.dot(end, line.after, 7.5, colors.accent)
        chart.dot(end, line.after, 4.5, colors.card)
        chart.handle(now)
        chart.handle(end, line.after)
        self._label(chart)

    def _label(self, chart: Chart) -> None:
        scene, colors, line, now = self.scene, chart.colors, self._secant, self._bowl.now
        total, slope, (low, high) = scene.result.total, scene.gradient(scene.view.weight), chart.x_span
        start, end, (left, right) = now + line.back, now + line.h, self._bowl.subgradients
        tangent = self.tr("tangent {slope}") if left == right else self.tr("on a kink: slopes {left} to {right}")
        tangent = tangent.format(slope=written(slope), left=written(left, fixed), right=written(right, fixed))
        long = chart.px(end) - chart.px(start) > chart.theme.px(110)
        if math.isfinite(line.slope) and chart.px(end) - chart.px(start) > chart.theme.px(24):
            run = self.tr("run {name} = {run}").format(name="2h" if line.back else "h", run=brief(end - start))
            rise = self.tr("rise {rise}").format(rise=brief(line.after - line.before))
            chart.label((start + end) / 2, line.before, run, colors.accent, optional=True)
            chart.label(end, (line.before + line.after) / 2, rise, colors.accent, optional=True)
        at = start + 0.6 * (end - start) if long else min(end + 0.15 * (high - low), high)
        height = line.before + line.slope * (at - start) if math.isfinite(line.slope) else total
        chart.label(at, height, self.tr("secant {slope}").format(slope=written(line.slope)), colors.accent)
        places = (now + share * (high - low) for share in (-0.25, 0.27, -0.1, 0.1))
        aside = next((w for w in places if chart.shows(w, total + slope * (w - now))), now)
        chart.label(aside, total + slope * (aside - now), tangent, colors.good)
        place = len(self._stack.w) // 12
        chart.label(self._stack.w[place], self._stack.total[place], self.tr("loss"), colors.text, optional=True)

    def _quotients(self) -> list[tuple[str, str]]:
        """Return the quotient in symbols and in numbers, with enough digits to redo it."""
        line = self._secant
        rise = min(abs(line.after - line.before) or line.h, line.h)
        digits = int(np.clip(np.nan_to_num(np.log10(abs(line.after) / rise + 1)) + 5.7, 5, 17))
        after, before = (written(each, partial(brief, digits=digits)) for each in (line.after, line.before))
        symbols = ("L(w + h) − L(w − h)", "2h") if line.back else ("L(w + h) − L(w)", "h")
        return [symbols, (" − ".join([after, before]), brief(line.h - line.back))]

    def _write_formula(self, painter: Painter) -> None:
        line, theme, colors, parts = self._secant, painter.theme, painter.colors, self._quotients()
        result, gap, middle = written(line.slope), theme.px(28), painter.bounds.center().y()
        room = painter.bounds.width() - theme.large_bold.width(result) - 2 * gap
        type_ = theme.large.fitted(parts[0][0] + parts[1][0], room)
        x = max(0.0, (room - type_.width(parts[0][0] + parts[1][0])) / 2)
        for top, bottom in parts:
            width = type_.width(top)
            painter.text(x + width / 2, middle - theme.px(12), top, type_, colors.text, CENTRE)
            painter.text(x + width / 2, middle + theme.px(12), bottom, type_, colors.text, CENTRE)
            painter.line(x, round(middle) + 0.5, x + width, round(middle) + 0.5, colors.text)
            painter.text(x + width + gap / 2, middle, "=", theme.large, colors.text, CENTRE)
            x += width + gap
        painter.text(x, middle, result, theme.large_bold, colors.accent)

    def _place(self) -> str:
        if self.plot.held == RING:
            return self.tr("h = {h}").format(h=brief(self._secant.h))
        return f"{self.scene.name(self._bowl.weight)} = {brief(self._bowl.now)}"

    def _read_formula(self) -> str:
        (symbols, span), (numbers, length) = self._quotients()
        return f"({symbols}) / {span} = ({numbers}) / {length} = {written(self._secant.slope)}"

    def numbers(self) -> list[Row]:
        line, now, stack = self._secant, self._bowl.now, self._stack
        heading: Row = [self.scene.name(self._bowl.weight), self.tr("loss"), self.tr("secant")]
        heights = line.before + line.slope * (stack.w - now - line.back)
        return [heading, *np.column_stack([stack.w, stack.total, heights]).tolist()]
