"""Softmax for one example: a row for each class from score to exp to share, over the curve −ln p."""

import math
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.workbench.probabilities import (
    CrossEntropy,
    SoftmaxSteps,
    cross_entropy,
    share_and_loss,
    softmax_headline,
    softmax_steps,
)
from losslab.core.analysis.workbench.scores import readable_scores
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import fixed
from losslab.core.scene import edits
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import button
from losslab.gui.kit.damage import Part
from losslab.gui.kit.grid import Grid
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.pictures import rows_in
from losslab.gui.kit.ranges import Span, SteadyRange
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import Type, blend, grown_theme
from losslab.gui.kit.words import worded
from losslab.gui.pages.workbench.score_plot import ScorePlot
from losslab.gui.pages.workbench.target import TargetSheet
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.scores import ScoresSheet

# In unscaled pixels:
HEADINGS, LEAST_ROW, ROW, LOSS_TITLE = 20, 16, 38, 26
TWO_ROWS, LEAST_CURVE = HEADINGS + LOSS_TITLE + 2 * LEAST_ROW, 72
NUMBER, WIDE = 60, 560


class Stage(NamedTuple):
    """A column on the way from scores to shares."""

    title: str
    values: Floats
    decimals: int = 2

    def text(self, klass: int) -> str:
        return fixed(self.values.item(klass), self.decimals)


class ProbabilitiesPanel(Panel):
    key = "probabilities"
    steps: SoftmaxSteps

    def __init__(self, sheet: ScoresSheet) -> None:
        super().__init__(sheet.store, "")
        self.title.setText(self.tr("Softmax probabilities"))
        self.one_hot = button(self.tr("One-hot"), self._clear_target, "small", self.tr("Put the target on the label"))
        self.tools.addWidget(self.one_hot)
        tip = self.tr("Compare with a target distribution: cross-entropy = entropy + KL")
        self.target = self.view_switch("show_target", self.tr("Target"), tip)
        self.plot = self.wired(ScorePlot(sheet, self._draw, self.tr("From scores to probabilities")))
        self.plot.resized.connect(self._follow_size)
        self.grid = self.wired(Grid(TargetSheet(self.store), self.tr("target P"), least_rows=1))
        change = self.setter(self.tr("the temperature"), edits.set_view, "temperature")
        self.temperature = self.wired(Setting(self.tr("Temperature T"), Scale(0.1, 10), change))
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.grid)
        self.body.addWidget(self.temperature)
        self._losses, self._exps = SteadyRange(), SteadyRange()
        self._parts: CrossEntropy | None = None
        self.result = ""

    @property
    def _height(self) -> float:
        return float(self.plot.height() / grown_theme(self.plot).scale)

    @property
    def _bare(self) -> bool:
        """Whether the rows stand alone: a lesson wants no loss under them, or there is no room for it."""
        low = self._height < TWO_ROWS + LEAST_CURVE
        return (low or "log-curve" in self.folded) and not self.scene.view.show_target

    def _follow_size(self) -> None:
        self._share_room()
        if self.isVisible() and self.plot.x_ticks == self._bare:
            self.follow()

    def _clear_target(self) -> None:
        self.store.attempt(self.tr("the target"), partial(edits.set_view, target=None))

    def subject(self) -> object:
        view = self.scene.view
        return (
            self.plot.subject(),
            view.temperature,
            view.show_target,
            view.target,
            self.scene.objective.softmax,
            self._bare,
        )

    def refresh(self) -> None:
        scene, store, view, plot = self.scene, self.store, self.scene.view, self.plot
        plot.follow()
        self.steps = steps = softmax_steps(plot.scores, view.temperature)
        if plot.before is plot.scores or not self.result:
            self._log_p_before = float(steps.log_p[plot.right])
        self._stages = self._stages_of(steps, readable_scores(scene))
        self._target = edits.target_of(scene)
        self._parts = parts = cross_entropy(self._target, steps.log_p) if view.show_target else None
        steady = (store.document, view.example, view.show_target), store.dragging, not store.running
        self._exps.fit((0, 1.3 * float(steps.exps.max())), *steady)
        loss = parts.total if parts else -float(steps.log_p[plot.right])
        span = self._losses.fit((0, max(3.0, 1.25 * loss)), steady[0], store.dragging and loss < self._losses.span[1])
        plot.x_ticks, plot.y_ticks = not self._bare, not (parts or self._bare)
        plot.still = Kept("−ln p", self._draw_curve) if plot.y_ticks else None
        plot.x_title = "" if self._bare else self.tr("loss") if parts else self.tr("share p of the right class")
        self._share_room()
        across, up = (span, (0.0, 1.0)) if parts else ((0.0, 1.0), span)
        plot.redraw(across, up, parts=self._moving_parts if store.dragging and plot.y_ticks else None)
        self._say()
        self.temperature.show_value(view.temperature)
        self.temperature.setHidden("temperature" in self.folded)
        self.one_hot.setVisible(view.show_target and view.target is not None)
        self.grid.setVisible(view.show_target)
        if view.show_target:
            self.grid.refresh()

    def _moving_parts(self, chart: Chart) -> list[Part]:
        """The rows change, and the dot with its lines to the axes, but the curve does not."""
        log_p = float(self.steps.log_p[self.plot.right])
        return [
            (self._log_p_before, chart.bounds),
            (object(), QRectF(0, 0, chart.bounds.width(), chart.area.top() - chart.theme.px(6))),
            (log_p, chart.box_round([0, math.exp(log_p)], [0, -log_p], 8)),
        ]

    def _stages_of(self, steps: SoftmaxSteps, scores: Floats) -> list[Stage]:
        between = (("÷ T", steps.tempered), (self.tr("− largest"), steps.shifted))
        return [
            Stage(self.tr("score"), scores),
            *(Stage(title, values) for title, values in between if values is not None),
            Stage(self.tr("exp"), steps.exps),
            Stage(self.tr("share"), steps.p, 3),
        ]

    def _say(self) -> None:
        scene, parts = self.scene, self._parts
        if parts:
            self.result = self.tr("cross-entropy {total} = entropy {entropy} + KL {kl}").format(
                total=fixed(parts.total, 3), entropy=fixed(parts.entropy, 3), kl=fixed(parts.divergence, 3)
            )
            hint = self.tr("Bars are the prediction Q, lines the target P. Edit P below.")
        else:
            self.result = "−ln {} = {}".format(*share_and_loss(self.steps, self.plot.right))
            hint = self.tr("Drag a score of “{name}”. A share is its exp over the sum of them all.")
            if self.steps.shifted is not None:
                hint = self.tr("exp cannot hold these scores, so the largest is taken off first.")
            elif self.steps.tempered is not None:
                hint = self.tr("The temperature changes this view only, not the loss.")
        self.hint.say(hint.format(name=scene.examples.names[scene.view.example]))
        if self.leading:
            self.headline.say(self.result if parts else worded(softmax_headline(scene, self.steps)))

    def _share_room(self) -> None:
        """The rows stand above the plot's axes."""
        height, count = self._height, len(self.scene.classes)
        wanted = HEADINGS + LOSS_TITLE + count * min(ROW, max(LEAST_ROW + 4, height / 10))
        fitting = min(wanted, height - (62 if self._parts else max(92, 0.36 * height)))
        self.plot.headroom = round(height - 20 if self._bare else max(fitting, TWO_ROWS))

    def _draw(self, chart: Chart) -> None:
        px = chart.theme.px
        chart.clip(False)
        self._draw_rows(
            chart, QRectF(0, px(HEADINGS), chart.area.right(), chart.area.top() - px(HEADINGS + LOSS_TITLE))
        )
        if self._parts:
            self._draw_parts(chart, self._parts)
        elif not self._bare:
            self._draw_loss(chart)

    def _columns(self, chart: Chart, rows: list[int], type_: Type) -> list[Span]:
        """Return the room for each stage's picture. Its numbers end just before that."""
        px, width = chart.theme.px, chart.area.right()
        wide = chart.bounds.width() >= px(WIDE)
        least, between = px(NUMBER + 16 * wide), self._stages[1:]
        start = min(max(map(type_.width, self.plot.names)) + px(24), width / 4.6) + least
        track = start, start + width / (4 + len(between) / 2)  # it must not move while a score is dragged along it
        numbers = [max(least, px(12) + max(type_.width(stage.text(klass)) for klass in rows)) for stage in between]
        columns, spare = [track], max(0.0, width - track[1] - sum(numbers))
        for number, share in zip(numbers, [*[0] * (len(between) - 2), wide, 2], strict=True):
            left = columns[-1][1] + number
            columns.append((left, left + spare * share / (wide + 2)))
        return columns

    def _draw_rows(self, chart: Chart, area: QRectF) -> None:
        plot, theme, colors, px = self.plot, chart.theme, chart.colors, chart.theme.px
        count, rows = len(plot.scores), plot.rows(area.height() / px(LEAST_ROW))
        large = area.height() / len(rows) >= px(28) and chart.bounds.width() >= px(WIDE)
        plain, bold = (theme.large, theme.large_bold) if large else (theme.body, theme.bold)
        columns = self._columns(chart, rows, bold)
        track = plot.track = columns[0][0] + px(4), columns[0][1] - px(6)
        for stage, (left, _) in zip(self._stages, columns, strict=True):
            arrow = "→ " * (large and any(stage is each for each in self._stages[-2:]))
            chart.text(left - px(8), px(10), arrow + stage.title, theme.small, colors.muted, RIGHT)
        if len(rows) < count:
            some = self.tr("{shown} of {count}").format(shown=len(rows), count=count)
            chart.text(0, px(10), some, theme.small, colors.muted)
        for klass, row in zip(rows, rows_in(area, len(rows)), strict=True):
            y, type_ = row.center().y(), bold if klass == plot.right else plain
            if plot.lit(klass) or klass == plot.right:
                chart.qt.fillRect(row, colors.glow if plot.lit(klass) else colors.wash)
            chart.name(px(3), y, plot.names[klass], bold, klass, columns[0][0] - px(NUMBER))
            for stage, (left, _) in zip(self._stages, columns, strict=True):
                chart.text(left - px(8), y, stage.text(klass), type_, colors.text, RIGHT)
            chart.qt.fillRect(QRectF(track[0], round(y) - 1, track[1] - track[0], 2), colors.border)
            plot.mark(chart, klass, row, 8 if large else 5)
            self._draw_bars(chart, klass, row, columns[-2], columns[-1])
        if columns[-2][0] < columns[-2][1]:
            total = self.tr("sum {total}").format(total=fixed(sum(self.steps.exps.tolist())))
            for text, (left, _) in zip((total, fixed(1.0, 3)), columns[-2:], strict=True):
                chart.text(left - px(8), area.bottom() + px(10), text, theme.small, colors.muted, RIGHT)

    def _draw_bars(self, chart: Chart, klass: int, row: QRectF, exp: Span, share: Span) -> None:
        def bar(room: Span, part: float) -> QRectF:
            return QRectF(room[0], row.top() + 0.2 * row.height(), part * (room[1] - room[0]), 0.6 * row.height())

        colors, ink = chart.colors, chart.colors.of(klass)
        chart.qt.fillRect(
            bar(exp, min(1.0, self.steps.exps[klass] / self._exps.span[1])), blend(ink, colors.card, 0.45)
        )
        chart.qt.fillRect(bar(share, 1), colors.grid)
        chart.qt.fillRect(bar(share, self._stages[-1].values[klass]), ink)
        if self._parts:
            x = bar(share, self._target[klass]).right()
            chart.line(x, row.top() + 1, x, row.bottom() - 1, colors.accent, 3)

    def _draw_curve(self, chart: Chart) -> None:
        colors, wide = chart.colors, chart.bounds.width() >= chart.theme.px(WIDE)
        chart.clip(False)
        chart.text(0, chart.area.top() - chart.theme.px(14), self.tr("loss"), chart.theme.small, colors.muted)
        chart.curve(*_minus_log(chart.y_span[1], 60 if wide else 22), colors.softmax)

    def _draw_loss(self, chart: Chart) -> None:
        colors, log_p = chart.colors, float(self.steps.log_p[self.plot.right])
        p, ink = float(np.exp(log_p)), colors.of(self.plot.right)
        if chart.bounds.width() >= chart.theme.px(WIDE):
            chart.path(np.array([p, p, 0]), np.array([0, -log_p, -log_p]), ink, dashed=True)
            chart.qt.fillRect(QRectF(chart.area.left(), chart.area.bottom() - 3, p * chart.area.width(), 6), ink)
        if self._log_p_before != log_p:
            chart.dot(float(np.exp(self._log_p_before)), -self._log_p_before, 4, colors.card, colors.outline)
        chart.dot(p, -log_p, 6.5, colors.softmax, colors.card)
        chart.label(p, -log_p, self.result, colors.softmax)

    def _draw_parts(self, chart: Chart, parts: CrossEntropy) -> None:
        colors, area, px, type_ = chart.colors, chart.area, chart.theme.px, chart.theme.bold
        height = min(area.height() - 2, px(150))
        top = area.bottom() - height  # on the axis that measures it
        chart.text(area.left(), top - px(11), type_.elided(self.result, area.width()), type_, colors.softmax)
        for start, end, name, ink in (
            (0.0, parts.entropy, self.tr("entropy"), colors.muted),
            (parts.entropy, parts.total, self.tr("KL"), colors.softmax),
        ):
            box = QRectF(chart.px(start), top, chart.px(end) - chart.px(start), height)
            chart.qt.fillRect(box, ink)
            if type_.width(name) < box.width():
                chart.text(box.center().x(), box.center().y(), name, type_, colors.card, CENTRE)

    def numbers(self) -> list[Row]:
        scene = self.scene
        stages = [
            *self._stages_of(self.steps, self.steps.scores),
            *[Stage(self.tr("target P"), self._target)] * scene.view.show_target,
        ]
        heading: Row = [scene.examples.names[scene.view.example], *scene.classes]
        return [heading, *([stage.title, *stage.values.tolist()] for stage in stages)]


@lru_cache(maxsize=4)
def _minus_log(highest: float, count: int) -> tuple[Floats, Floats]:
    """Return points of −ln p in rising order of p, closest where it bends."""
    losses = np.array([highest, *(min(highest, 7.0) * np.linspace(1, 0, count) ** 1.5)])
    return np.exp(-losses), losses
