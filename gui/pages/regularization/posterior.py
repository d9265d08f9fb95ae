"""One weight's prior, its likelihood, and their product, whose peak is the best weight."""

from functools import partial

import numpy as np

from losslab.core.analysis.regularization import headlines
from losslab.core.analysis.regularization.geometry import Plane, pair_of
from losslab.core.analysis.regularization.posterior import Curves, Evidence, evidence_for
from losslab.core.analysis.regularization.strength import family, stop_after, strength_of
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.training.descent import training_size
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.spoken import lines
from losslab.gui.kit.theme import blend, faded
from losslab.gui.kit.words import worded
from losslab.gui.pages.regularization.shared import PenaltyPanel, sentences
from losslab.gui.panels.summaries import course
from losslab.gui.state.latest import Latest
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker


def _above_floor(heights: Floats) -> slice:
    """Return the stretch of a one-peaked curve that is worth painting."""
    seen = np.flatnonzero(heights > 1e-3)
    return slice(max(0, seen[0] - 1), seen[-1] + 2) if len(seen) else slice(0)


class PosteriorPanel(PenaltyPanel):
    key = "posterior"

    def __init__(self, store: Store, worker: Worker) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Prior times likelihood"))
        self._evidence = Latest[Evidence]("posterior", store, worker, self._show)
        self._question: object = None
        self.curves: Curves | None = None
        self._before: Curves | None = None
        self.best: float | None = None
        self.plot = self.wired(Plot(self._draw, self.title.text()))
        self.plot.y_title = self.tr("how plausible each value is (every curve is stretched to peak at 1)")
        self.plot.dragged.connect(self._drag)
        self.plot.nudged.connect(lambda across, up: self.move_strength(stop_after(self._strength, across + up)))
        self.plot.navigation.describe = self._describe
        self.body.addWidget(self.plot, 1)

    @property
    def _strength(self) -> float:
        return strength_of(self.objective)

    def _drag(self, w: float, _: float) -> None:
        if found := self._evidence.result:
            self.move_strength(float(found.strengths[np.nan_to_num(np.abs(found.optima - w), nan=np.inf).argmin()]))

    def subject(self) -> object:
        return super().subject(), pair_of(self.scene), self.store.running

    def refresh(self) -> None:
        scene, strength = self.scene, self._strength
        question = (scene.examples, id(scene.W), id(scene.b), pair_of(scene), family(self.objective))
        if question != self._question:
            self._question, self._plane = question, Plane(scene, family(self.objective))
            self._stops = set(self._plane.strengths.tolist())
            self._typed: float | None = None
        if strength not in self._stops:
            self._typed = strength
        extra = strength if self._typed is None else self._typed  # Undo may return to it, with the same subject
        self._evidence.follow((self._plane, self._typed), partial(evidence_for, self._plane, extra))
        row, column = self._plane.pair[0]
        title = self.tr("the weight of {feature} in the score for {name} (no other weight changes)")
        self.plot.x_title = title.format(feature=scene.examples.features[column], name=scene.classes[row])
        self._show()

    def _show(self) -> None:
        found, strength = self._evidence.result, self._strength
        if found and strength in found.strengths:
            self.best, span = found.best(strength), self.plot.spans[0]
            if not (self.store.dragging and self.curves):
                ends = (*found.span, 1.4 * (self.best or 0))
                span = min(ends), max(ends)
            self.curves = found.curves(strength, span)
            self.headline.say(worded(headlines.belief(found.alone, self.best)))
            self.plot.redraw(span, (0, 1.15))
        else:
            self.curves = self.best = None
            running = self.tr("The optimum is found when the run stops.")
            self.headline.say(running if self.store.running else self.tr("Solving…"))
            self.plot.redraw()
        if not self.store.dragging:
            self._before = self.curves
        advice = self.tr(
            "A penalty is a belief that weights are small. The best weight suits both that belief and the data."
            " Drag the large dot towards 0 to strengthen the penalty."
        )
        caveat = self.tr("Only softmax gives a true likelihood: this one is exp(−N × data loss).")
        loss = self.objective.L
        if not loss.has_margin:
            is_likelihood = loss.never_zero and not loss.class_weights
            caveat = "" if is_likelihood else self.tr("The likelihood is taken to be exp(−N × data loss).")
        basis = self.basis_note(len(self._plane.scores), training_size(self.scene))
        self.hint.say(sentences(advice, caveat, basis))

    def _names(self) -> tuple[str, str, str]:
        return (
            self.tr("prior: the penalty's belief"),
            self.tr("likelihood: how well it fits the data"),
            self.tr("both: prior × likelihood"),
        )

    def _draw(self, chart: Chart) -> None:
        if not (curves := self.curves) or not (found := self._evidence.result):
            return
        colors, w = chart.colors, curves.w
        hues = colors.accent, colors.text, colors.good
        seen = _above_floor(curves.posterior)
        chart.fill(w[seen], 0 * w[seen], curves.posterior[seen], blend(colors.good, colors.card, 0.12))
        if self._before and self._before is not curves:
            seen = _above_floor(self._before.posterior)
            chart.path(self._before.w[seen], self._before.posterior[seen], faded(colors.good, 0.4), 1.2, jagged=True)
        for heights, color, width in zip(curves[1:], hues, (1.8, 1.8, 2.6), strict=True):
            seen = _above_floor(heights)
            chart.curve(w[seen], heights[seen], color, width, jagged=True)
        if self.best is not None and chart.shows(self.best, 1):
            chart.path(np.full(2, self.best), np.array([0, 1.0]), colors.good, dashed=True)
            chart.dot(self.best, 1, 7, colors.good, colors.card)
            chart.handle(self.best, 1)
            chart.label(self.best, 1, self.tr("best weight: {value}").format(value=brief(self.best, 3)), colors.good)
        if found.alone is not None:
            chart.dot(found.alone, 1, 4, colors.card, colors.text)
            chart.label(found.alone, 1, self.tr("data alone: {value}").format(value=brief(found.alone, 3)), hues[1])
        outwards = 1 if found.span[1] >= -found.span[0] else -1  # the way from zero to the likelihood
        places = ((0.9, -outwards), (0.6, outwards), (0.3, outwards))
        for heights, name, color, (level, side) in zip(curves[1:], self._names(), hues, places, strict=True):
            if len(above := np.flatnonzero(heights >= level)):
                at = above[-1 if side > 0 else 0]
                chart.label(w[at], heights[at], name, color)

    def _describe(self) -> str:
        if not (curves := self.curves):
            return ""
        return lines(course(name, curves.w, each) for name, each in zip(self._names(), curves[1:], strict=True))

    def numbers(self) -> list[Row]:
        return [list(Curves._fields), *(np.column_stack(self.curves).tolist() if self.curves else ())]
