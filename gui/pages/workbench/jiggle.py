"""The jiggle test: the scores tremble beside the line of the margin, over a trace of each loss."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QColor, QHideEvent, QResizeEvent

from losslab.core.analysis.underflow import FAINT, loss_text
from losslab.core.analysis.workbench.jiggle import (
    SHAKES,
    Footing,
    Jiggle,
    Response,
    jiggle,
    jiggle_headline,
    right_score_slope,
)
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import MINUS, brief, rounded_down
from losslab.core.scene import edits
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import row, switch
from losslab.gui.kit.damage import Part
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import blend, grown_theme, theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.workbench.score_plot import ScorePlot, write_beside
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.panels.panel import Panel, Playable
from losslab.gui.panels.scores import ScoresSheet

SHAKE_MS = 70
TRACED = 50  # shakes in view
LEAST_ROW, ROOMY = 13, 440  # unscaled pixels: a score's row, and the height of a panel with room for more words


class Trace(Plot):
    """One loss, shake after shake. It has a scale of its own, so that the least movement shows."""

    def __init__(self, name: str, is_softmax: bool) -> None:
        super().__init__(self._draw_trace, name)
        self.x_ticks, self.headroom, self.footroom = False, 28, 18
        self.figure_titles = "", self.tr("loss")
        self._is_softmax, self._height = is_softmax, SteadyRange()
        self.losses: Floats = np.zeros(SHAKES)
        self.caption, self.latest, self.shaking = "", TRACED - 1, False
        self._dragging = False

    def show_losses(self, losses: Floats, caption: str, subject: object, dragging: bool) -> None:
        low, high = float(losses.min()), float(losses.max())
        span = self._height.fit((low if low > high / 2 else 0, high), subject)
        same = (caption, span) == (self.caption, self.spans[1]) and np.array_equal(losses, self.losses)
        if not same or (self._dragging and not dragging):
            self.losses, self.caption, self._dragging = losses, caption, dragging
            self.redraw((0, TRACED), span, parts=self._parts if dragging else None)

    def _parts(self, chart: Chart) -> list[Part]:
        losses = self.in_view
        return [
            (self.caption, QRectF(0, 0, chart.bounds.width(), chart.area.top())),
            (object(), chart.box_round([0, TRACED], [losses.min(), losses.max()], 5)),
        ]

    def show_shake(self, latest: int, shaking: bool) -> None:
        if (latest, shaking) != (self.latest, self.shaking):
            self.latest, self.shaking = latest, shaking
            self.redraw(parts=self._parts if self._dragging else None)

    @property
    def in_view(self) -> Floats:
        return self.losses.take(np.arange(self.latest + 1 - TRACED, self.latest + 1), mode="wrap")

    def _draw_trace(self, chart: Chart) -> None:
        color: QColor = chart.colors.softmax if self._is_softmax else chart.colors.text
        places, losses = np.arange(TRACED, dtype=float), self.in_view
        ends = [0, -1] if losses.min() == losses.max() else slice(None)
        draw = partial(chart.path, places[ends], losses[ends], color, 1.8, jagged=True)
        chart.crisply(draw) if self._dragging else draw()
        chart.clip(False)
        x, y = chart.area.center().x(), chart.area.bottom() + chart.theme.px(10)
        chart.text(x, y, self.tr("its loss, shake after shake"), chart.theme.small, chart.colors.muted, CENTRE)
        if self.shaking:
            chart.dot(TRACED - 1, losses[-1], 4, color)
        type_ = chart.theme.large_bold if chart.bounds.width() > chart.theme.px(330) else chart.theme.small_bold
        chart.text(
            0,
            chart.theme.px(12 + 15 * chart.theme.figure),
            type_.elided(self.caption, chart.bounds.width()),
            type_,
            color,
        )


class JigglePanel(Panel):
    key = "jiggle"
    result: Jiggle

    def __init__(self, sheet: ScoresSheet) -> None:
        super().__init__(sheet.store, "")
        self.title.setText(self.tr("Jiggle test"))
        self.plot = self.wired(ScorePlot(sheet, self._draw, self.tr("The scores, and how far a shake can take them")))
        self.plot.headroom = 4
        self.plot.figure_titles = self.tr("score"), ""
        self.svm = Trace(self.tr("The SVM loss under the shakes"), is_softmax=False)
        self.softmax = Trace(self.tr("The softmax loss under the shakes"), is_softmax=True)
        self.verdict = Note()
        self.shake = switch(self.tr("▶ Shake"), self._set_shaking, "", self.tr("Keep shaking the scores, or stop"))
        self.shake.setProperty(SCREEN_ONLY, True)
        change = self.setter(self.tr("the size of the shake"), edits.set_view, "jiggle")
        self.size_setting = self.wired(Setting(self.tr("Size of the shake"), Scale(0, 3, 0.05), change, "", "±"))
        self.size_setting.slider.setToolTip(self.tr("The SVM is sure to ignore sizes on the dark part of the track"))
        self.body.addWidget(self.plot, 4)
        self.body.addLayout(row(self.svm, self.softmax, spacing=10), 5)
        self.body.addWidget(self.verdict)
        controls = row(self.shake, self.size_setting, spacing=8)
        controls.setStretch(1, 1)
        self.body.addLayout(controls)
        self._latest = TRACED - 1  # the shake at the end of the traces
        self.timer = QTimer(self, interval=SHAKE_MS)
        self.timer.timeout.connect(lambda: self._shake_to(self._latest + 1))

    def _set_shaking(self, shaking: bool) -> None:
        self.shake.setChecked(shaking)
        (self.timer.start if shaking else self.timer.stop)()
        self._shake_to(self._latest)

    def playable(self) -> Playable | None:
        return Playable(self.shake.click, self.shake.click, self.timer.isActive()) if self.leading else None

    def _shake_to(self, latest: int) -> None:
        self.plot.redraw()
        self._show_shake(latest)

    def _show_shake(self, latest: int) -> None:
        self._latest = latest % SHAKES
        for trace in (self.svm, self.softmax):
            trace.show_shake(self._latest, self.timer.isActive())

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_shaking(False)
        super().hideEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        roomy = self.height() >= theme_of(self).px(ROOMY)
        self.verdict.setVisible(roomy)
        self.size_setting.caption.setText(self.size_setting.slider.accessibleName() if roomy else self.tr("Size"))
        self.plot.x_title = self.tr("score") * roomy
        self.body.setStretchFactor(self.plot, 5 if roomy else 4)

    def subject(self) -> object:
        scene = self.scene
        losses = scene.objective.svm, scene.objective.softmax
        return self.plot.subject(), losses, scene.view.jiggle, scene.view.shakes, scene.seed

    def refresh(self) -> None:
        scene, size = self.scene, self.scene.view.jiggle
        self.result = result = jiggle(scene)
        self.plot.follow(below=scene.objective.margin, around=size)
        self.plot.redraw_rows((scene.objective.margin, size, self.timer.isActive() and result))
        self._follow_traces()
        self.size_setting.show_value(size)
        self.size_setting.show_mark(result.sure_size if result.slack > 0 else None)
        said = worded(jiggle_headline(result))
        self.headline.say(said)
        hint = self.tr("Each score of “{name}” trembles within its band. Press Shake, and drag a score to the line.")
        self.hint.say(hint.format(name=scene.examples.names[scene.view.example]) if self.leading else said)
        self.verdict.say(self._verdict())

    def _follow_traces(self) -> None:
        result, example, dragging = self.result, self.scene.view.example, self.store.dragging
        subject, softmax = (self.store.document, example), self._caption(self.tr("Softmax"), result.softmax)
        self.svm.show_losses(result.svm.shaken, self._caption(self.tr("SVM"), result.svm), subject, dragging)
        if result.softmax_ratios is None:
            self.softmax.show_losses(result.softmax.shaken, softmax, subject, dragging)
        else:
            unit = loss_text(self.scene, example, "softmax", result.softmax.resting)
            caption = self.tr("Softmax, in units of {unit}").format(unit=unit)
            self.softmax.show_losses(result.softmax_ratios, caption, subject, dragging)
        if not self.timer.isActive():  # a still picture has a spike in view, if there is any
            self._show_shake(max(TRACED - 1, int((result.svm.shaken > result.svm.resting).argmax()) + TRACED // 5))

    def _caption(self, name: str, response: Response) -> str:
        result = self.result
        if not result.size or (result.footing is Footing.SAFE and not response.always):
            text = self.tr("{loss}: never moves")
        elif not response.moved and (response.always or result.footing is Footing.ON_KINK):
            text = self.tr("{loss}: too little to compute")
        elif response.always:
            text = self.tr("{loss}: always moves")
        else:
            text = self.tr("{loss}: moved in {share}% of shakes")
        return text.format(loss=name, share=brief(100 * response.moved / SHAKES))

    def _verdict(self) -> str:
        scene, result = self.scene, self.result
        text = {
            Footing.SAFE: self.tr(
                "Enough slack. The line trembles too, in its darker band, so the SVM is sure to ignore up to ±{sure}."
            ),
            Footing.NARROW: self.tr(
                "Too little slack. The SVM is sure to ignore only up to ±{sure}, so ±{size} can cross the margin."
            ),
            Footing.ON_KINK: self.tr(
                "On a kink. With no slack at all, any shake that narrows the lead raises the SVM loss."
            ),
            Footing.VIOLATED: self.tr(
                "The margin is violated by {short}. As the right score rises, "
                "the slope is {svm} for the SVM and {softmax} for softmax."
            ),
        }[result.footing]
        if result.footing is not Footing.VIOLATED:
            return text.format(sure=brief(rounded_down(result.sure_size, 3), 3), size=brief(result.size, 12))
        svm, slope = (right_score_slope(scene, loss) for loss in (scene.objective.svm, scene.objective.softmax))
        softmax = brief(slope, 2)
        if -slope < FAINT and scene.objective.softmax.never_zero:  # so slight a slope is minus the loss itself
            softmax = MINUS + loss_text(scene, scene.view.example, "softmax", result.softmax.resting)
        return text.format(short=brief(abs(result.slack), 3), svm=brief(svm, 3), softmax=softmax)

    def _draw(self, chart: Chart) -> None:
        plot, area, size, shaking = self.plot, chart.area, self.result.size, self.timer.isActive()
        now, margin = self.result.scores[self._latest] if shaking else plot.scores, self.scene.objective.margin
        rows = plot.rows(area.height() / chart.theme.px(LEAST_ROW))
        plot.track = area.left(), area.right()
        resting = plot.scores[plot.right] - margin
        roomy = area.height() / len(rows) >= chart.theme.px(36)
        if roomy:
            chart.theme = grown_theme(self)
            area = area.adjusted(0, chart.theme.px(22), 0, 0)
        stripes = plot.stripes(area, chart.theme.px(28 if roomy else 9))
        plot.draw_fence(chart, now[plot.right] - margin, (resting - size, resting + size))
        chart.clip(False)
        x, gap = chart.px(resting), chart.theme.px(6)
        if roomy:
            text = self.tr("The line is a margin of {margin} behind the right score").format(margin=brief(margin))
            type_ = theme_of(self).bold if chart.theme.figure else chart.theme.bold
            write_beside(chart, (x - gap, x + gap), area.top() - 2 * gap, text, type_, chart.colors.text, after=False)
            plot.name_shade(chart, plot.pixel(resting + size))
        elif size < margin and x - gap - chart.theme.small.width(text := self.tr("margin line")) > area.left():
            chart.text(x - gap, stripes[plot.right].center().y(), text, chart.theme.small, chart.colors.alarm, RIGHT)
        type_, radius = (chart.theme.large_bold, 8) if roomy else (chart.theme.small_bold, 5)
        for klass, stripe in stripes.items():
            score, y, ink = plot.scores[klass], stripe.center().y(), chart.colors.of(klass)
            left, right, half = plot.pixel(score - size), plot.pixel(score + size), chart.theme.px(radius)
            tint = blend(ink, chart.colors.card, 0.55 if plot.lit(klass) else 0.28)
            chart.qt.fillRect(QRectF(left, y - half, right - left, 2 * half), tint)
            plot.mark(chart, klass, stripe, radius, now[klass])
            gap, name = chart.theme.px(radius + 4), plot.names[klass]
            write_beside(chart, (left - gap, right + gap), y, name, type_, chart.colors.text, after=klass == plot.right)
            if roomy and klass == plot.right:
                text, small = self.tr("the right class"), chart.theme.small
                x = min(plot.pixel(score), area.right() - small.width(text) / 2)
                chart.text(x, y + half + 0.6 * small.height, text, small, chart.colors.text, CENTRE)

    def numbers(self) -> list[Row]:
        result = self.result
        columns = [np.arange(1, SHAKES + 1), result.scores, result.svm.shaken, result.softmax.shaken]
        heading: Row = [self.tr("shake"), *self.scene.classes, self.tr("SVM"), self.tr("Softmax")]
        return [heading, *np.column_stack(columns).tolist()]
