"""Average loss: the pieces stacked into a bowl, with a ball to roll in it."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QMenu

from losslab.core.analysis.steepest import NoDescent
from losslab.core.analysis.underflow import total_text, weights_of
from losslab.core.analysis.workbench.bowl import Bowl, Lowest
from losslab.core.analysis.workbench.profile import Profile, Stack
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, brief_pair, fixed, fixed_pair
from losslab.core.scene import edits
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import add_action
from losslab.gui.kit.damage import Part
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.theme import blend, faded
from losslab.gui.kit.words import worded
from losslab.gui.pages.workbench.contour import ContourMap
from losslab.gui.pages.workbench.pieces import tint
from losslab.gui.pages.workbench.weight_axis import WeightAxis
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.summaries import course
from losslab.gui.state.store import Link, Store
from losslab.gui.state.worker import Worker

NAMING_HEIGHT = 240  # unscaled pixels: in a plot so high, each example's layer is named
CHORD_INSET = 0.06  # of the plot's width, from its right edge
TANGENT_SHARE = 0.16  # of the plot's width, on each side of the ball


class BowlPanel(Panel):
    key = "bowl"

    def __init__(self, store: Store, axis: WeightAxis, worker: Worker) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Average loss"))
        self._axis, self._height = axis, SteadyRange()
        self._slopes = (0.0, 0.0)
        self._lowest: Lowest | None = None
        self.contour = self.view_switch("contour", self.tr("Contour map"), self.tr("Show the bowl over two weights"))
        self.plot = self.wired(Plot(self._draw, self.tr("The average loss along one weight")))
        self.map = ContourMap(store, axis, worker, self)
        self.plot.y_title = self.tr("loss")
        self.plot.navigation.describe = self._describe
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.wired(self.map.plot), 1)
        axis.drive(self.plot)

    def subject(self) -> object:
        if self.scene.view.contour:  # the map has a range of its own, and knows when it has changed
            return super().subject()
        return self.numbers_and_names(), self._axis.profile, self._axis.overlay, self._axis.ghost, self.scene.view.chord

    def refresh(self) -> None:
        scene, axis, store = self.scene, self._axis, self.store
        self.plot.setVisible(not scene.view.contour)
        self.map.plot.setVisible(scene.view.contour)
        if scene.view.contour:
            self.map.refresh()
            self.hint.say(self._flaw() or self._from_above())
            return
        self.hint.say(self._flaw() or self.tr("The mean of the pieces is a convex bowl. Drag the ball down it."))
        self._slopes = axis.profile.subgradients(axis.bowl)
        self._lowest = axis.profile.bowl.lowest
        self._keep_curves()
        self.plot.x_title = axis.title(scene.view.weight)
        height = self._height.fit(self._needed_height(), axis.subject, hold=store.dragging, shrink=not store.running)
        self.plot.redraw(
            axis.profile.span, height, parts=self._parts if store.dragging and not scene.view.chord else None
        )

    def _parts(self, chart: Chart) -> list[Part]:
        """Moving the ball changes no curve."""
        now, total, reach = self._axis.bowl.now, self.scene.result.total, TANGENT_SHARE * np.ptp(chart.x_span)
        rise = reach * max(map(abs, self._slopes))
        return [
            (self.plot.still, chart.bounds),
            (now, chart.box_round([now - reach, now + reach], [total - rise, total + rise], 11)),
            (now, chart.box_round([now], [chart.y_span[0], total], 2)),
        ]

    def relight(self) -> None:
        self._keep_curves()
        super().relight()

    def _keep_curves(self) -> None:
        axis, link = self._axis, self.store.link
        subject = (axis.profile, axis.overlay, axis.ghost, self.scene.examples, link and link.example)
        self.plot.still = Kept(subject, self._draw_curves)

    def _flaw(self) -> str:
        flaw = self.scene.objective.flaw
        return self.tr("{flaw} Drag the ball.").format(flaw=worded(flaw)) if flaw else ""

    def _from_above(self) -> str:
        if not isinstance(self.map.descent, NoDescent):
            return self.tr("The bowl from above; the arrow points downhill. Drag the ball.")
        return {
            NoDescent.LEVEL: self.tr("The bowl from above; nowhere is lower than the ball. Drag it."),
            NoDescent.FAINT: self.tr("The bowl from above; any slope is too slight to compute."),
            NoDescent.KINK: self.tr("The bowl from above; the ball is on a kink. Drag it."),
        }[self.map.descent]

    def _needed_height(self) -> tuple[float, float]:
        """Start at zero, unless the bowl would be a ripple on top of the many examples that are not drawn."""
        stacks = [profile.stack for profile in (self._axis.profile, self._axis.overlay) if profile]
        low, top = self._axis.profile.heights(np.concatenate([each.total for each in stacks]), self.scene.result.total)
        floor = min(float(stack.others.min()) for stack in stacks)
        floor = max(0.0, floor - 0.3 * (top - floor)) if top > floor > top / 2 and not low else 1.1 * low
        return floor, top + 0.1 * (top - floor)

    def _draw_curves(self, chart: Chart) -> None:
        """Draw all that stays as it is while the ball moves."""
        axis, colors = self._axis, chart.colors
        bowl, stack = axis.profile.bowl, axis.profile.stack
        is_softmax = self.scene.objective.loss == "softmax"
        layers = self._draw_layers(chart, stack) if bowl.loss.never_negative else []  # or else they would overlap
        if axis.overlay:
            other = axis.overlay.stack
            name, color = (self.tr("SVM"), colors.text) if is_softmax else (self.tr("softmax"), colors.softmax)
            chart.curve(other.w, other.total, color, 2)
            chart.label(other.w[-1], other.total[-1], name, color)
        if axis.ghost:
            self._draw_ghost(chart, axis.ghost)
        chart.curve(stack.w, stack.total, colors.softmax if is_softmax else colors.text, 2.6)
        self._draw_limits(chart, bowl)
        if bowl.loss.is_bowl:
            self._draw_lowest(chart, bowl)
        self._draw_gaps(chart, stack)
        chart.clip(False)
        if lowest := self._lowest:
            for end in {lowest.start, lowest.end}:
                chart.dot(end, lowest.loss, 4.2, colors.card, colors.good)
        for name, lower, upper in layers:
            self._name_layer(chart, name, stack.w, lower, upper)

    def _draw(self, chart: Chart) -> None:
        now, total, colors = self._axis.bowl.now, self.scene.result.total, chart.colors
        if self._axis.offer_handle(chart):  # the same line as in the pieces, as high as the ball
            chart.line(chart.px(now), chart.area.bottom(), chart.px(now), chart.py(total), colors.accent, 1.2)
        if self.scene.view.chord:
            self._draw_chord(chart, now, total)
        else:
            self._draw_slopes(chart, self._axis.profile.bowl)
        chart.clip(False)
        chart.dot(now, total, 9, colors.accent, colors.card)

    def _draw_chord(self, chart: Chart, now: float, total: float) -> None:
        """Join the ball to a fixed point of the curve, and shade the gap between them."""
        stack, accent, (low, high) = self._axis.profile.stack, chart.colors.accent, chart.x_span
        w = np.linspace(now, high - CHORD_INSET * (high - low), 200)
        curve = np.interp(w, stack.w, stack.total)
        chord = np.linspace(total, curve[-1], len(w))
        chart.fill(w, curve, chord, faded(accent, 0.18))
        chart.curve(w, chord, accent, 2.6)
        chart.dot(w[-1], chord[-1], 5, accent, chart.colors.card)
        chart.label(w.mean(), chord.mean(), self.tr("chord"), accent)

    def fill_menu(self, menu: QMenu) -> None:
        shown = self.scene.view.chord
        flip = partial(self.store.select, partial(edits.set_view, chord=not shown))
        add_action(menu, self.tr("Draw a chord from the ball"), flip, shown)
        menu.addSeparator()
        super().fill_menu(menu)

    def _draw_ghost(self, chart: Chart, ghost: Profile) -> None:
        w, total = ghost.stack.w, ghost.stack.total
        chart.path(w, total, chart.colors.outline, 1.5)
        side = 0 if total[0] < total[-1] else -1
        if chart.shows(w[side], total[side]):
            chart.label(w[side], total[side], self.tr("before"), chart.colors.muted, optional=True)

    def _draw_layers(self, chart: Chart, stack: Stack) -> list[tuple[str, Floats, Floats]]:
        """Stack the examples' shares in the pieces' order and colours. Return the layers that need a name."""
        scene, colors, floor = self.scene, chart.colors, chart.y_span[0]
        named, upper = [], stack.data_loss
        if scene.objective.penalized:
            chart.fill(stack.w, upper, stack.total, blend(colors.accent, colors.card, 0.13))
            named.append((self.tr("penalty"), stack.data_loss, stack.total))
        for row, (example, share) in enumerate(zip(scene.few, stack.shares, strict=True)):
            upper, top = upper - share, upper
            chart.fill(stack.w, upper, top, tint(colors, self.store, row, example), Link(example))
            chart.key(scene.examples.names[example], tint(colors, self.store, row, example), filled=True)
            if chart.area.height() >= chart.theme.px(NAMING_HEIGHT):
                self._name_share(chart, example, stack.w, upper, top)
        if others := len(scene.examples) - len(scene.few):
            chart.fill_under(stack.w, upper, floor, blend(colors.muted, colors.card, 0.14))
            named.append((self.tr("the other {count}").format(count=f"{others:,}"), np.zeros_like(upper), upper))
        if scene.objective.penalized:
            chart.curve(stack.w, stack.data_loss, colors.muted, 1)
        return named

    def _name_share(self, chart: Chart, example: int, w: Floats, lower: Floats, upper: Floats) -> None:
        """Write an example's name inside its layer, at whichever side has room for it."""
        examples, type_ = self.scene.examples, chart.theme.small
        text, weights = type_.elided(examples.names[example], chart.theme.px(90)), weights_of(self.scene)
        if self.scene.objective.weights:
            text += f" × {brief(weights[example])} ÷ {brief(weights.sum())}"
        else:
            text += f" ÷ {len(examples):,}"
        width, inset = type_.width(text), chart.theme.px(5)
        for left in (chart.area.right() - inset - width, chart.area.left() + inset):
            under, over = (np.interp([left, left + width], chart.px(w), chart.py(edge)) for edge in (lower, upper))
            bottom, top = min(under.min(), chart.area.bottom()), max(over.max(), chart.area.top())
            if bottom - top >= type_.height:
                chart.text(left, (top + bottom) / 2, text, type_, chart.colors.text)
                for share in (0.1, 0.5, 0.9):
                    chart.keep_clear(*chart.data_at(QPointF(left + share * width, (top + bottom) / 2)), 8)
                return

    def _name_layer(self, chart: Chart, name: str, w: Floats, lower: Floats, upper: Floats) -> None:
        """Label a layer near whichever side it is thicker on."""
        places = w[0] + (w[-1] - w[0]) * np.array([0.04, 0.96])
        low, high = (np.clip(np.interp(places, w, edge), *chart.y_span) for edge in (lower, upper))
        side = int(np.argmax(np.nan_to_num(high - low)))
        chart.label(places[side], (low[side] + high[side]) / 2, name, chart.colors.muted)

    def _draw_gaps(self, chart: Chart, stack: Stack) -> None:
        for w in stack.w[np.isnan(stack.total)][[0, -1]] if np.isnan(stack.total).any() else ():
            chart.label(w, chart.y_span[0], self.tr("undefined"), chart.colors.alarm, optional=True)

    def _draw_limits(self, chart: Chart, bowl: Bowl) -> None:
        """Veil the weights that a max-norm limit forbids."""
        start, end = bowl.allowed or (math.inf, math.inf)
        forbidden = [(-math.inf, start), (end, math.inf)]
        for side, (low, high) in enumerate(forbidden):
            chart.band(low, high, faded(chart.colors.muted, 0.2))
            if high > chart.x_span[0] and low < chart.x_span[1]:
                text = self.tr("over the norm limit")
                chart.label(chart.x_span[side], chart.y_span[0], text, chart.colors.muted, optional=True)

    def _draw_slopes(self, chart: Chart, bowl: Bowl) -> None:
        """Draw the tangent at the ball, or at a kink the fan of all the lines that touch there."""
        (left, right), total, accent = self._slopes, self.scene.result.total, chart.colors.accent
        now, reach = self._axis.bowl.now, TANGENT_SHARE * (chart.x_span[1] - chart.x_span[0])
        if left == right:
            ts = np.array([-reach, reach])
            chart.curve(now + ts, total + left * ts, accent, 2, dashed=True)
            text = self.tr("{loss}, slope {left}")
        else:
            ts = np.array([-reach, 0, reach])
            chart.fill(now + ts, total + left * ts, total + right * ts, faded(accent, 0.2))
            for slope in np.linspace(left, right, 5):
                chart.path(now + ts, total + slope * ts, accent)
            text = self.tr("{loss}, kink: slopes {left} to {right}")
        least, most = fixed_pair(left, right)
        if (
            left == 0 and self._lowest is None and bowl.allowed and bowl.loss.is_bowl
        ):  # it does fall, but the slope has underflowed
            least = "≈ 0"
        chart.label(now, total, text.format(loss=total_text(self.scene), left=least, right=most), accent)

    def _draw_lowest(self, chart: Chart, bowl: Bowl) -> None:
        lowest, (low, high), stack = self._lowest, chart.x_span, self._axis.profile.stack
        if lowest is None:
            side = 0 if stack.total[0] < stack.total[-1] else -1
            falling, barred = self.tr("no lowest point: it keeps falling"), self.tr("no allowed value of this weight")
            chart.label(stack.w[side], stack.total[side], falling if bowl.allowed else barred, chart.colors.text)
            return
        start, end = (min(max(each, low), high) for each in (lowest.start, lowest.end))
        if lowest.start == lowest.end:
            text = self.tr("lowest {loss} at {start}")
        else:
            chart.path(np.array([start, end]), np.full(2, lowest.loss), chart.colors.good, 5)
            text = {
                (True, True): self.tr("lowest {loss}, between {start} and {end}"),
                (True, False): self.tr("lowest {loss} from {start} on"),
                (False, True): self.tr("lowest {loss} up to {end}"),
                (False, False): self.tr("flat at {loss}: this weight does not matter"),
            }[math.isfinite(lowest.start), math.isfinite(lowest.end)]
        first, last = brief_pair(lowest.start, lowest.end)
        text = text.format(loss=fixed(lowest.loss), start=first, end=last)
        if bowl.limited:
            text = self.tr("within the limit, {lowest}").format(lowest=text)
        text = "← " * (lowest.end < low) + text + " →" * (lowest.start > high)
        chart.label((start + end) / 2, lowest.loss, text, chart.colors.good)

    def _describe(self) -> str:
        stack = self._axis.profile.stack
        return course(self.tr("total"), stack.w, stack.total)

    def numbers(self) -> list[Row]:
        if self.scene.view.contour:
            return self.map.numbers()
        stack, scene = self._axis.profile.stack, self.scene
        heading: Row = [
            scene.name(scene.view.weight),
            self.tr("data loss"),
            self.tr("penalty"),
            self.tr("total"),
        ]
        columns = [stack.w, stack.data_loss, stack.total - stack.data_loss, stack.total]
        return [heading, *np.column_stack(columns).tolist()]
