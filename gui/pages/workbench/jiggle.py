"""The jiggle test: the SVM and softmax losses under the same shakes."""

from functools import partial

import numpy as np
from PySide6.QtCore import QVariantAnimation
from PySide6.QtGui import QColor

from losslab.core.analysis.underflow import FAINT, loss_text
from losslab.core.analysis.workbench.jiggle import SHAKES, Footing, Jiggle, Response, jiggle, slack_of
from losslab.core.base.files import Row
from losslab.core.base.numerals import MINUS, brief, fixed, fixed_pair, rounded_down
from losslab.core.scene import edits
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import button, row
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.slider import Scale, Setting
from losslab.gui.kit.theme import faded, theme_of
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store

SHAKE_MS = 1500


class JigglePanel(Panel):
    key = "jiggle"
    result: Jiggle

    def __init__(self, store: Store) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Jiggle test"))
        self._width, self._height = SteadyRange(), SteadyRange()
        self._landed = SHAKES  # how many shakes are on show; fewer during the animation
        self.svm = self.wired(Plot(self._draw_svm, self.tr("The SVM loss under the shakes")))
        self.softmax = self.wired(Plot(self._draw_softmax, self.tr("The softmax loss under the shakes")))
        for plot in (self.svm, self.softmax):
            plot.footroom, plot.x_title = 17, self.tr("change in its lead")
            plot.setToolTip(self.tr("The lead is the right class's score minus the best of the others"))
        self.verdict = Note(lines=2)
        self.shake = button(self.tr("Shake"), self._shake, tip=self.tr("Draw new random shakes"))
        change = self.setter(self.tr("the size of the shake"), edits.set_view, "jiggle")
        self.size_setting = self.wired(Setting(self.tr("Size of the shake"), Scale(0, 3, 0.05), change, "", "±"))
        self.size_setting.slider.setToolTip(self.tr("The SVM is sure to ignore sizes on the dark part of the track"))
        self.body.addLayout(row(self.svm, self.softmax, spacing=4), 1)
        self.body.addWidget(self.verdict)
        controls = row(self.shake, self.size_setting, spacing=2)
        controls.setStretch(1, 1)
        self.body.addLayout(controls)
        self.animation = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=SHAKE_MS)
        self.animation.valueChanged.connect(self._animate)

    def _shake(self) -> None:
        self.store.edit(self.tr("the shake"), partial(edits.set_view, shakes=self.scene.view.shakes + 1))
        self.animation.stop()
        self.animation.start()

    def _animate(self, progress: float) -> None:
        self._landed = round(SHAKES**progress)  # one at a time at first, then in a flood
        self.relight()

    def subject(self) -> object:
        scene, store, view = self.scene, self.store, self.scene.view
        example = (scene.result.scores[view.example].tolist(), scene.examples, view.example, scene.objective.svm)
        return example, view.jiggle, view.shakes, scene.seed, store.document, store.dragging, store.running

    def refresh(self) -> None:
        scene, store, size = self.scene, self.store, self.scene.view.jiggle
        subject, hold = (store.document, scene.view.example), store.dragging
        to_kink = 1.3 * abs(slack_of(scene))
        reach = max(1.5, 2.4 * size, to_kink if to_kink <= max(4.0, 8 * size) else 0)
        across = self._width.fit((-reach, reach), subject, hold, shrink=not store.running)
        self.result = result = jiggle(scene, across[1])
        heights = np.concatenate(
            [part for each in (result.svm, result.softmax) for part in (each.curve.loss, each.shaken)]
        )
        low, high = float(heights.min()), max(float(heights.max()), 1.0)
        up = self._height.fit((low if low > high / 2 else 0, high), subject, hold, shrink=not store.running)
        self.svm.redraw(across, up)
        self.softmax.redraw(across, up)
        self.size_setting.show_value(size)
        self.size_setting.show_mark(result.sure_size if result.slack > 0 else None)
        name = theme_of(self).small.elided(scene.examples.names[scene.view.example], theme_of(self).px(80))
        hint = self.tr("Every score of “{name}”, shaken {count} times by up to ±{size}.")
        self.hint.say(hint.format(name=name, count=f"{SHAKES:,}", size=brief(size)))
        self.verdict.say(self._verdict(), theme_of(self).colors.text)

    def _verdict(self) -> str:
        result = self.result
        text = {
            Footing.SAFE: self.tr(
                "Slack to spare. A shake can cost the lead twice its size, so the SVM is sure to ignore up to ±{sure}."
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
        softmax = brief(result.softmax.slope, 2)
        if -result.softmax.slope < FAINT:  # so slight a slope is minus the loss itself
            softmax = MINUS + loss_text(self.scene, self.scene.view.example, "softmax", result.softmax.resting)
        return text.format(
            sure=brief(rounded_down(result.sure_size, 3), 3),
            size=brief(result.size, 12),
            short=brief(abs(result.slack), 3),
            svm=brief(result.svm.slope, 3),
            softmax=softmax,
        )

    def _draw_svm(self, chart: Chart) -> None:
        result, color = self.result, chart.colors.text
        self._draw_response(chart, result.svm, self.tr("SVM"), color)
        curve = result.svm.curve
        height = float(np.interp(-result.slack, curve.w, curve.loss))
        chart.dot(-result.slack, height, 3.6, chart.colors.card, color)
        if result.slack >= 0:
            text = self.tr("slack {slack}").format(slack=brief(result.slack, 3))
            chart.label(-result.slack, height, "← " * (-result.slack < chart.x_span[0]) + text, chart.colors.muted)

    def _draw_softmax(self, chart: Chart) -> None:
        self._draw_response(chart, self.result.softmax, self.tr("Softmax"), chart.colors.softmax)

    def _draw_response(self, chart: Chart, response: Response, name: str, color: QColor) -> None:
        result, theme, landed = self.result, chart.theme, self._landed
        chart.band(-2 * result.size, 2 * result.size, faded(chart.colors.accent, 0.1))
        chart.curve(response.curve.w, response.curve.loss, color, 1.8)
        chart.cloud(result.lead_changes[:landed], response.shaken[:landed], faded(color, 0.3))
        chart.clip(False)
        chart.label(chart.x_span[1], chart.y_span[1], name, color)
        if landed < SHAKES:
            chart.dot(result.lead_changes[landed - 1], response.shaken[landed - 1], 6, chart.colors.accent)
            text = self.tr("Shake {count}: {loss}").format(count=landed, loss=fixed(response.shaken[landed - 1]))
        else:
            chart.dot(0, response.resting, 3.6, chart.colors.accent, chart.colors.card)
            text = self._tally(response)
        type_ = theme.small_bold.fitted(text, chart.bounds.width() - 4)
        x = min(chart.area.center().x(), chart.bounds.right() - type_.width(text) / 2 - 2)
        chart.text(x, chart.bounds.bottom() - theme.px(9), text, type_, color, CENTRE)

    def _tally(self, response: Response) -> str:
        if not response.moved:
            too_small = response.always or (self.result.footing is Footing.ON_KINK and self.result.size > 0)
            return (
                self.tr("Moves too little to compute")
                if too_small
                else self.tr("Never moved: {loss}").format(loss=fixed(response.resting))
            )
        low, high = fixed_pair(float(response.shaken.min()), float(response.shaken.max()))
        if response.always or response.moved == SHAKES:
            return self.tr("Always moved: {low} to {high}").format(low=low, high=high)
        text = self.tr("Moved in {share}%: {low} to {high}")
        return text.format(share=brief(100 * response.moved / SHAKES), low=low, high=high)

    def numbers(self) -> list[Row]:
        result = self.result
        columns = [np.arange(1, SHAKES + 1), result.lead_changes, result.svm.shaken, result.softmax.shaken]
        heading: Row = [self.tr("shake"), self.tr("change in its lead"), self.tr("SVM"), self.tr("Softmax")]
        return [heading, *np.column_stack(columns).tolist()]
