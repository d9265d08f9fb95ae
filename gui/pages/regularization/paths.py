"""The last layer retrained at every strength: its weights in one panel, and its accuracy in the next."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QRectF, Signal

from losslab.core.analysis.regularization import headlines
from losslab.core.analysis.regularization.path import Path, trace
from losslab.core.analysis.regularization.strength import family, stop_after, stop_near, strength_of, studied
from losslab.core.base.arrays import Flags, Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, percent
from losslab.core.training.descent import training_size
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.painter import LEFT, RIGHT
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import Span, round_step
from losslab.gui.kit.spoken import listed
from losslab.gui.kit.theme import blend
from losslab.gui.kit.words import worded
from losslab.gui.pages.regularization.shared import PenaltyPanel, sentences
from losslab.gui.state.latest import Latest
from losslab.gui.state.session import Session

FEW_CURVES = 12  # more than this are hairlines
HEADROOM = 1.3  # leaves room for a label outside the outermost curves


def _runs(flags: Flags) -> list[slice]:
    """Return each unbroken stretch of true flags."""
    return [
        slice(*ends) for ends in np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    ]


def _cells(rows: Floats) -> list[Row]:
    """What has not converged is left blank."""
    return [["" if math.isnan(value) else value for value in row] for row in rows.tolist()]


class Tracer(QObject):
    """Keeps the path up to date. Dragging the strength or W solves nothing; the strength where a drag ends is added."""

    traced = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._store = session.store
        self._job = Latest[Path]("path", session.store, session.worker, self._take, pause_in_drags=True)
        self._problem: object = None
        self._strength = 0.0
        self.path: Path | None = None

    def refresh(self) -> None:
        scene, objective = self._store.scene, studied(self._store.scene.objective)
        problem = (scene.data or scene.examples, scene.transform, scene.model.body, scene.W.shape, family(objective))
        if problem != self._problem:
            self._problem, self.path = problem, None
        if not (self._store.dragging or (self.path and strength_of(objective) in self.path.strengths)):
            self._strength = strength_of(objective)
        wait = self._store.dragging or (self._store.running and not scene.kind.cheap)
        self._job.follow((problem, self._strength), partial(trace, scene, objective, self.path), wait=wait)

    def rest(self) -> None:
        self._job.rest()

    def _take(self) -> None:
        self.path = self._job.result
        self.traced.emit()


class AgainstStrength(PenaltyPanel):
    """Curves over the strength, with a line to drag along it."""

    def __init__(self, session: Session, tracer: Tracer) -> None:
        super().__init__(session.store, "")
        self._tracer = tracer
        self.plot = self.wired(Plot(self._draw, ""))
        self.plot.x_powers = True
        self.plot.dragged.connect(lambda power, _: self.move_strength(stop_near(power)))
        self.plot.nudged.connect(
            lambda across, up: self.move_strength(stop_after(strength_of(self.objective), across + up))
        )
        self.plot.navigation.place = lambda: self.strength_text(strength_of(self.objective))
        self.body.addWidget(self.plot, 1)
        tracer.traced.connect(self.follow)

    def entitle(self, title: str) -> None:
        self.title.setText(title)
        self.plot.setAccessibleName(title)

    @property
    def path(self) -> Path | None:
        return self._tracer.path

    @property
    def _power(self) -> float:
        return math.log10(strength_of(self.objective) or 1e-5)

    def subject(self) -> object:
        return self.path and (self.path, self.objective, self.scene.classes), self.strength_name(), self.scene.data

    def refresh(self) -> None:
        self.plot.x_title = self.strength_name()
        self.plot.x_ticks = self.plot.y_ticks = self.path is not None
        if path := self.path:
            self.plot.still = Kept(path, partial(self.draw_background, path=path))
            self.hint.say(self.describe(path, path.nearest(strength_of(self.objective))))
            self.plot.redraw((math.log10(path.strengths[0]), math.log10(path.strengths[-1])), self.heights(path))
        else:
            self.plot.still = None
            self.hint.say(self.tr("Solving…"))
            self.plot.redraw()

    def _draw(self, chart: Chart) -> None:
        if not (path := self.path):
            return
        colors, powers = chart.colors, np.log10(path.strengths)
        if chart.x_span[0] <= self._power <= chart.x_span[1]:
            chart.upright(self._power, colors.accent)
        self.draw_curves(chart, path, path.nearest(strength_of(self.objective)))
        chart.handle(min(max(self._power, chart.x_span[0]), chart.x_span[1]))
        if not path.converged.all():
            text = self.tr("grey: not converged") if path.finished else self.tr("Solving…")
            chart.label(powers[~path.converged][0], chart.y_span[0], text, colors.muted)

    def draw_background(self, chart: Chart, path: Path) -> None:
        powers = np.log10(path.strengths)
        edges = np.concatenate([powers[:1], (powers[:-1] + powers[1:]) / 2, powers[-1:]])
        for run in _runs(~path.converged):
            chart.band(edges[run.start], edges[run.stop], blend(chart.colors.muted, chart.colors.card, 0.13))

    def describe(self, path: Path, at: int) -> str:
        raise NotImplementedError

    def heights(self, path: Path) -> Span:
        raise NotImplementedError

    def draw_curves(self, chart: Chart, path: Path, at: int) -> None:
        raise NotImplementedError


class PathPanel(AgainstStrength):
    key = "path"

    def __init__(self, session: Session, tracer: Tracer) -> None:
        super().__init__(session, tracer)
        self.plot.figure_titles = "", self.tr("weight")
        self.entitle(self.tr("The best weights"))
        self.plot.navigation.describe = self._weights_here
        self.plot.grid = False

    def _named(self, path: Path) -> set[int]:
        """Return the highest weight and the lowest, at the first strength that converged."""
        values = path.values[path.converged]
        if not (len(values) and self.scene.kind.has_templates):  # a hidden unit's number tells nothing
            return set()
        return {int(values[0].argmax()), int(values[0].argmin())}

    def _weights_here(self) -> str:
        if not (path := self.path) or not path.converged[at := path.nearest(strength_of(self.objective))]:
            return ""
        values = path.values[at]
        largest = np.argsort(-np.abs(values), kind="stable")[:FEW_CURVES]
        return listed(f"{self.scene.name(path.drawn[index])} = {brief(values[index], 3)}" for index in largest)

    def describe(self, path: Path, at: int) -> str:
        size = self.scene.W.size
        strength = self.strength_text(path.strengths[at])
        if path.converged.all() and not path.values.any():
            text = self.tr("Every weight is 0 at every strength: here the biases do as well alone.")
        elif not path.converged[at]:
            text = self.tr("At {strength} the solver did not converge.") if path.finished else self.tr("Solving…")
        elif self.objective.R.abs_share:
            text = self.tr("Retrained at {strength}, {zeros:,} of {all:,} are exactly 0.")
        else:
            text = self.tr("Each line is one weight. Choose L1 for exact zeros.")
        subset = self.tr("The {count} largest are drawn.").format(count=len(path.drawn))
        return sentences(
            text.format(strength=strength, zeros=int(np.nan_to_num(path.zeros[at])), all=size),
            subset if len(path.drawn) < size else "",
            self.basis_note(path.trained_on, training_size(self.scene)),
        )

    def heights(self, path: Path) -> Span:
        reach = HEADROOM * float(np.abs(path.values[path.converged]).max(initial=0)) or 1.0
        if round_step(reach) < 1.5 * reach:  # stopping just short of a round number can leave 0 as the only tick
            reach = round_step(reach)
        return -reach, reach

    def draw_background(self, chart: Chart, path: Path) -> None:
        super().draw_background(chart, path)
        powers, few, named = np.log10(path.strengths), len(path.drawn) <= FEW_CURVES, self._named(path)
        chart.path(np.array(chart.x_span), np.zeros(2), chart.colors.border)
        for index in sorted(range(len(path.drawn)), key=named.__contains__):  # a named curve lies over its equals
            color = chart.colors.of(path.drawn[index].row)
            for run in _runs(path.converged):
                chart.path(powers[run], path.values[run, index], color, 1.7 if few or index in named else 1)

    def draw_curves(self, chart: Chart, path: Path, at: int) -> None:
        powers, first = np.log10(path.strengths), int(path.converged.argmax())
        for weight, value in zip(path.drawn, np.nan_to_num(path.values[at]).tolist(), strict=True):
            if value:
                chart.marker(chart.px(powers[at]), chart.py(value), weight.row, 3.5)
        named_all = chart.theme.figure and len(path.drawn) <= FEW_CURVES
        for klass in sorted({weight.row for weight in path.drawn} if not named_all else ()):
            chart.key(self.scene.classes[klass], chart.colors.of(klass))
        for index in range(len(path.drawn)) if named_all else self._named(path):
            name, color = self.scene.name(path.drawn[index]), chart.colors.of(path.drawn[index].row)
            beside = powers[min(first + 1, len(powers) - 1)]
            chart.label(beside, HEADROOM * path.values[first, index], name, color, optional=not named_all)

    def numbers(self) -> list[Row]:
        if not (path := self.path):
            return [[self.strength_name()]]
        rows = np.column_stack([path.strengths, path.converged, path.zeros, path.values])
        return [[self.strength_name(), "converged", "zeros", *map(self.scene.name, path.drawn)], *_cells(rows)]


class AccuracyPanel(AgainstStrength):
    key = "accuracy"

    def __init__(self, session: Session, tracer: Tracer) -> None:
        super().__init__(session, tracer)
        self.entitle(self.tr("Accuracy at each strength"))
        self.plot.y_title = self.tr("accuracy, %")

    def refresh(self) -> None:
        if not self.path:
            self.headline.say(self.tr("Solving…"))
        super().refresh()

    def describe(self, path: Path, at: int) -> str:
        verdict = worded(headlines.choosing(path, self.objective, at))
        self.headline.say(verdict)
        advice = self.tr("Drag the upright line to set the penalty's strength.") if self.leading else verdict
        if path.validation is None:
            return advice
        if self.scene.kind.has_templates:
            counts = self.tr("Trained on {train:,} examples, and validated on {held:,} others.")
        else:
            counts = self.tr("A network's last layer learns from {train:,} examples; {held:,} others validate it.")
        return sentences(advice, counts.format(train=path.trained_on, held=path.validated_on))

    def heights(self, path: Path) -> Span:
        shares = [each[path.converged] for each in (path.training, path.validation) if each is not None]
        lowest = float(np.concatenate(shares).min(initial=1)) if path.finished else 0
        return max(0, 10 * math.floor(10 * lowest - 0.5)), 104

    def _draw_peak(self, chart: Chart, path: Path, validation: Floats) -> None:
        """Mark the best strength, and name what goes wrong at either end."""
        powers, peak, colors = np.log10(path.strengths), path.peak(self.objective), chart.colors
        chart.path(np.full(2, powers[peak]), np.array([0, 100 * validation[peak]]), colors.good, dashed=True)
        chart.dot(powers[peak], 100 * validation[peak], 6, colors.card, colors.good)
        text = self.tr("best: {strength}").format(strength=self.strength_text(path.strengths[peak]))
        chart.label(powers[peak], (chart.y_span[0] + 100 * validation[peak]) / 2, text, colors.good)
        y, inset, type_ = chart.area.bottom() - chart.theme.px(16), chart.theme.px(10), chart.theme.large_bold
        for at, x, form, align in (
            (0, chart.area.left() + inset, "← {}", LEFT),
            (len(powers) - 1, chart.area.right() - inset, "{} →", RIGHT),
        ):
            if fault := headlines.misfit(path, self.objective, at):
                text = form.format(worded(fault))
                width = type_.width(text)
                chart.box(QRectF(x - align * width, y - type_.height / 2, width, type_.height), colors.card)
                chart.text(x, y, text, type_, colors.muted, align)

    def draw_curves(self, chart: Chart, path: Path, at: int) -> None:
        powers, colors = np.log10(path.strengths), chart.colors
        for shares, text, color in (
            (path.training, self.tr("training {share}"), colors.text),
            (path.validation, self.tr("validation {share}"), colors.good),
        ):
            if shares is None:
                continue
            for run in _runs(path.converged):
                chart.curve(powers[run], 100 * shares[run], color, 2.2)
            if path.converged[at]:
                chart.dot(powers[at], 100 * shares[at], 5.5, color, colors.card)
                chart.label(powers[at], 100 * shares[at], text.format(share=percent(shares[at])), color)
        if path.validation is not None and path.finished and path.converged.any():
            self._draw_peak(chart, path, path.validation)

    def numbers(self) -> list[Row]:
        if not (path := self.path):
            return [[self.strength_name()]]
        columns = {self.strength_name(): path.strengths, "converged": path.converged, "training": path.training}
        if path.validation is not None:
            columns["validation"] = path.validation
        return [list(columns), *_cells(np.column_stack(list(columns.values())))]
