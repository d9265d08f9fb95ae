"""Hinge pieces: each example's loss along the chosen weight."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtGui import QColor

from losslab.core.analysis.underflow import loss_text
from losslab.core.analysis.workbench.profile import Piece
from losslab.core.base.files import Row
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange
from losslab.gui.kit.spoken import lines, told
from losslab.gui.kit.spots import Spot, spot_at
from losslab.gui.kit.theme import faded
from losslab.gui.pages.workbench.weight_axis import WeightAxis
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.summaries import course
from losslab.gui.state.store import Link, Store

MOST_DASHED = 12  # of one example's hinges: the largest
MOST_TERMS = 8  # beyond this, only the selected or hovered example shows its separate hinges


class PiecesPanel(Panel):
    key = "pieces"

    def __init__(self, store: Store, axis: WeightAxis) -> None:
        super().__init__(store, "")
        self._axis, self._height = axis, SteadyRange()
        self.overlay = self.view_switch("overlay", "", self.tr("Lay the other loss over both upper plots"))
        self.plot = self.wired(Plot(self._draw, self.tr("Each example's loss along one weight")))
        self.plot.navigation.describe = self._describe
        self.plot.navigation.walk(self._name_of)
        self.body.addWidget(self.plot, 1)
        axis.drive(self.plot)

    def subject(self) -> object:
        return self.numbers_and_names(), self._axis.profile, self._axis.overlay

    def refresh(self) -> None:
        scene, axis, store = self.scene, self._axis, self.store
        loss = scene.objective.L
        self.title.setText(self.tr("Hinge pieces") if loss.has_margin else self.tr("Loss pieces"))
        self.overlay.setText(self.tr("+ SVM") if scene.objective.loss == "softmax" else self.tr("+ Softmax"))
        if len(scene.few) < len(scene.examples):
            hint = self.tr("{few} of the {count} examples; pick any to see it. Drag the line.")
        elif loss.smooth and loss.never_zero:
            hint = self.tr("Each example's loss is smooth, and never zero. Drag the line.")
        elif not loss.has_margin:
            hint = self.tr("Each example's own loss. Drag the line.")
        elif scene.objective.hinge.combine == "largest":
            hint = self.tr("Each loss is the largest of its hinges (dashed). Drag the line.")
        else:
            hint = self.tr("Each example's loss adds up its hinges (dashed). Drag the line.")
        self.hint.say(hint.format(few=len(scene.few), count=f"{len(scene.examples):,}"))

        pieces = axis.profile.pieces + (axis.overlay.pieces if axis.overlay else [])
        top = max(float(piece.line.loss.max()) for piece in pieces)
        self.plot.x_title = axis.title(scene.view.weight)
        height = self._height.fit((0, top * 1.02), axis.subject, hold=store.dragging, shrink=not store.running)
        self.plot.redraw(axis.profile.span, height)

    def _draw(self, chart: Chart) -> None:
        scene, profile, overlay = self.scene, self._axis.profile, self._axis.overlay
        selected, lights = scene.view.example, self.store.lights
        all_terms = len(profile.pieces) * (len(scene.classes) - 1) <= MOST_TERMS
        for piece in profile.pieces:
            if lights(piece.example):
                chart.path(piece.line.w, piece.line.loss, chart.colors.glow, 9)
        for piece in overlay.pieces if overlay else ():
            color = faded(self._color(chart, piece), 0.4)
            chart.curve(piece.line.w, piece.line.loss, color, 2, link=Link(piece.example))
        for piece in profile.pieces:
            if all_terms or piece.example == selected or lights(piece.example):
                self._draw_terms(chart, piece)
        for piece in profile.pieces:
            width = 3 if piece.example == selected else 2
            chart.curve(piece.line.w, piece.line.loss, self._color(chart, piece), width, link=Link(piece.example))
        self._axis.draw_line(chart)
        chart.more_spots = partial(self._spots, chart)
        chart.clip(False)
        for piece in sorted(profile.pieces, key=lambda piece: (piece.example != selected, -piece.now)):
            self._mark(chart, piece)
        if overlay:
            line = max((piece.line for piece in overlay.pieces), key=lambda line: line.loss[0])
            text = self.tr("pale: SVM") if scene.objective.loss == "softmax" else self.tr("pale: softmax")
            chart.label(line.w[0], line.loss[0], text, chart.colors.muted)

    def _color(self, chart: Chart, piece: Piece) -> QColor:
        return chart.colors.of(int(self.scene.examples.y[piece.example]))

    def _draw_terms(self, chart: Chart, piece: Piece) -> None:
        pointed = self.store.link.klass if self.store.link and self.store.lights(piece.example) else None
        for klass, line in self._axis.profile.terms(piece.example, MOST_DASHED, pointed).items():
            link, lit = Link(piece.example, klass), klass == pointed
            chart.curve(line.w, line.loss, self._color(chart, piece), 2.6 if lit else 1, dashed=True, link=link)
            if lit:
                peak = int(np.argmax(line.loss))
                text = self.tr("the {name} term").format(name=self.scene.classes[klass])
                chart.label(line.w[peak], line.loss[peak], text, self._color(chart, piece), lit=True)

    def _mark(self, chart: Chart, piece: Piece) -> None:
        now, color = self._axis.profile.bowl.now, self._color(chart, piece)
        klass = int(self.scene.examples.y[piece.example])
        for w, loss in zip(piece.kinks.w.tolist(), piece.kinks.loss.tolist(), strict=True):
            chart.dot(w, loss, 3.4, chart.colors.card, color)
        if chart.shows(now, piece.now):
            chart.marker(chart.px(now), chart.py(piece.now), klass, 5.5, chart.colors.card)
            chart.keep_clear(now, piece.now, 6)
        name = chart.theme.small_bold.elided(self.scene.examples.names[piece.example], chart.theme.px(110))
        lit = self.store.lights(piece.example)
        name += ":" * name[-1:].isdigit()
        chart.label(
            now, piece.now, f"{name} {loss_text(self.scene, piece.example)}", color, klass, Link(piece.example), lit
        )

    def _spots(self, chart: Chart) -> Iterator[Spot]:
        now = chart.px(self._axis.profile.bowl.now)
        for piece in self._axis.profile.pieces:
            yield spot_at(now, chart.py(piece.now), chart.theme.px(11), Link(piece.example))

    def _name_of(self, link: Link) -> str:
        return told(self.scene.examples.names[link.example], loss_text(self.scene, link.example))

    def _describe(self) -> str:
        names = self.scene.examples.names
        return lines(course(names[each.example], each.line.w, each.line.loss) for each in self._axis.profile.pieces)

    def numbers(self) -> list[Row]:
        scene, pieces = self.scene, self._axis.profile.pieces
        heading: Row = [
            scene.name(scene.view.weight),
            *(scene.examples.names[piece.example] for piece in pieces),
        ]
        return [
            heading,
            *np.column_stack([pieces[0].line.w, *(piece.line.loss for piece in pieces)]).tolist(),
        ]
