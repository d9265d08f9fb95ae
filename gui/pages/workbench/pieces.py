"""Hinge pieces: a small plot for each example, of its loss along the chosen weight. All have the same scale."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from losslab.core.analysis.underflow import loss_text
from losslab.core.analysis.workbench.headline import pieces_headline
from losslab.core.analysis.workbench.profile import Line, Piece, Profile
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, brief_pair
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.damage import Part
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.painter import RIGHT
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import SteadyRange, ticks
from losslab.gui.kit.spoken import lines, told
from losslab.gui.kit.theme import Colors, Type, blend, theme_for
from losslab.gui.kit.words import worded
from losslab.gui.pages.workbench.weight_axis import WeightAxis
from losslab.gui.panels.panel import Panel
from losslab.gui.panels.summaries import course
from losslab.gui.state.store import Link, Store

MOST_DASHED = 12  # of one example's hinges: the largest
NAME_WIDTHS = 62, 112  # unscaled pixels: the least and the most
PLUS_WIDTH, TICK_WIDTH = 13, 26
GAP = 0.16  # of a row's height, between its plot and the one above


def tint(colors: Colors, store: Store, row: int, example: int) -> QColor:
    """Return the colour of an example's area, here and in the bowl. Neighbours of one class differ in shade."""
    share = 0.5 if store.lights(example) else 0.18 + 0.07 * (row % 2)
    return blend(colors.of(int(store.scene.examples.y[example])), colors.card, share)


class Band(NamedTuple):
    """One example's plot. The chart's y is the loss of the lowest, and runs on through those above."""

    row: int
    piece: Piece
    floor: float  # the chart's y for a loss of 0
    top: float  # in pixels
    bottom: float


class PiecesPanel(Panel):
    key = "pieces"

    def __init__(self, store: Store, axis: WeightAxis) -> None:
        super().__init__(store, "")
        self._axis, self._height = axis, SteadyRange()
        self._terms: dict[int, Line] = {}  # the hinges of the example under the mouse
        self._slopes: list[tuple[float, float]] = []
        self.overlay = self.view_switch("overlay", "", self.tr("Lay the other loss over both upper plots"))
        self.plot = self.wired(Plot(self._draw, self.tr("Each example's loss along one weight")))
        self.plot.y_ticks, self.plot.headroom = False, 2
        self.plot.figure_titles = "", self.tr("loss")
        self.plot.navigation.describe = self._describe
        self.plot.navigation.walk(self._name_of)
        self.body.addWidget(self.plot, 1)
        axis.drive(self.plot)

    def subject(self) -> object:
        return self.numbers_and_names(), self._axis.profile, self._axis.overlay

    def refresh(self) -> None:
        scene, axis, store = self.scene, self._axis, self.store
        self.title.setText(self.tr("Hinge pieces") if scene.objective.L.has_margin else self.tr("Loss pieces"))
        self.overlay.setText(self.tr("+ SVM") if scene.objective.loss == "softmax" else self.tr("+ Softmax"))
        self.hint.say(self._advice().format(few=len(scene.few), count=f"{len(scene.examples):,}"))
        if self.leading:
            self.headline.say(worded(pieces_headline(scene, axis.profile.bowl)))

        pieces = axis.profile.pieces + (axis.overlay.pieces if axis.overlay else [])
        needed = axis.profile.heights(
            np.concatenate([each.line.loss for each in pieces]), scene.result.losses[scene.few]
        )
        low, top = self._height.fit(needed, axis.subject, hold=store.dragging, shrink=not store.running)
        names = [scene.examples.names[example] for example in scene.few]
        widest = max(map(theme_for("light", 1.0).bold.width, names))
        self.plot.leftroom = PLUS_WIDTH + round(min(max(widest + 4, NAME_WIDTHS[0]), NAME_WIDTHS[1])) + TICK_WIDTH
        self.plot.x_title = axis.title(scene.view.weight)
        self.plot.more_axes = Kept((names, scene.few, scene.view.example, self._height.span), self._draw_axes)
        self._keep_curves()
        plain = store.dragging and not axis.overlay
        self.plot.redraw(
            axis.profile.span, (0, len(names) * (top - low) / (1 - GAP)), parts=self._parts if plain else None
        )

    def _parts(self, chart: Chart) -> list[Part]:
        """An example's edit changes only its own plot, and moving the line changes no curve."""
        scene, area, now, reach = self.scene, chart.area, self._axis.bowl.now, chart.theme.px(8)
        line = chart.box_round([now], chart.y_span, 7)
        parts: list[Part] = [
            (scene.objective, chart.bounds),
            (now, line),
            (scene.result, QRectF(0, 0, area.left() - chart.theme.px(TICK_WIDTH - 12), chart.bounds.height())),
            (scene.result, QRectF(0, area.bottom() + 2 * reach, area.center().x(), chart.bounds.height())),
        ]
        for band in self._bands(chart):
            box = QRectF(
                area.left() - reach, band.top - reach, chart.bounds.width(), band.bottom - band.top + 2 * reach
            )
            parts.append((band.piece.line.shape, box))
        return parts

    def _advice(self) -> str:
        scene, loss = self.scene, self.scene.objective.L
        if len(scene.few) < len(scene.examples):
            return self.tr("{few} of the {count} examples; pick any to see it. Drag the line.")
        if loss.smooth and loss.never_zero:
            return self.tr("Each example's loss as one weight changes: smooth, and never zero.")
        return self.tr("Each example's loss as one weight changes. Drag the upright line.")

    def relight(self) -> None:
        self._keep_curves()
        super().relight()

    def _keep_curves(self) -> None:
        axis, link = self._axis, None if self.store.dragging else self.store.link
        shown = link and link.example in axis.profile.bowl.scene.few  # a hidden page is behind the store
        self._terms = axis.profile.terms(link.example, MOST_DASHED, link.klass) if link and shown else {}
        self._slopes = Profile(axis.bowl, axis.profile.span).piece_slopes if self.leading or shown else []
        subject = (axis.profile, axis.overlay, self.scene.examples, self.store.link, bool(self._terms))
        self.plot.still = Kept(subject, self._draw_curves)

    def _bands(self, chart: Chart) -> Iterator[Band]:
        pieces, pitch = self._axis.profile.pieces, self.pitch
        for row, piece in enumerate(pieces):
            base = (len(pieces) - 1 - row) * pitch
            yield Band(row, piece, base - self._height.span[0], chart.py(base + pitch), chart.py(base))

    @property
    def pitch(self) -> float:
        """How far each example's plot stands above the next, in units of the loss."""
        return self.plot.spans[1][1] / len(self._axis.profile.pieces)

    def _types(self, chart: Chart, band: Band) -> tuple[Type, Type, float, float]:
        """Return the types of an example's name and loss, and how far each lies from the middle of its plot."""
        theme, height = chart.theme, band.bottom - band.top
        selected = band.piece.example == self.scene.view.example
        if height < theme.px(32):
            return theme.small_bold if selected else theme.small, theme.small_bold, theme.px(6), theme.px(6)
        number = theme.large_bold if height >= theme.px(48) else theme.bold
        return theme.bold if selected else theme.body, number, theme.px(8), number.pixels * 0.6

    def _draw_axes(self, chart: Chart) -> None:
        colors, theme, area, px = chart.colors, chart.theme, chart.area, chart.theme.px
        for band in self._bands(chart):
            height, middle = band.bottom - band.top, (band.top + band.bottom) / 2
            for value, text in self._ticks(height / theme.scale):
                y = round(chart.py(band.floor + value))
                chart.qt.fillRect(QRectF(area.left(), y, area.width(), 1), colors.grid if value else colors.border)
                type_ = theme.small if theme.small.width(text) <= px(TICK_WIDTH + 8) else None
                if type_ and height >= px(44):
                    chart.text(area.left() - px(6), y - px(2) * (not value), text, type_, colors.muted, RIGHT)
            type_, _, above, _ = self._types(chart, band)
            name = self.scene.examples.names[band.piece.example]
            name = type_.elided(name, px(self.plot.leftroom - PLUS_WIDTH - TICK_WIDTH) + 1)
            chart.text(px(PLUS_WIDTH), middle - above, name, type_, colors.text)
            if band.row:
                chart.text(0, middle + self._types(chart, band)[3], "+", theme.bold, colors.muted)

    def _ticks(self, height: float) -> list[tuple[float, str]]:
        """A low plot has room only for zero and the highest round value."""
        marks = ticks(self._height.span, height / 30)
        return marks if height >= 80 else [marks[0], *marks[1:][-1:]]

    def _draw_curves(self, chart: Chart) -> None:
        """Draw all that stays as it is while the line moves."""
        scene, colors, overlay = self.scene, chart.colors, self._axis.overlay
        is_softmax, left, width = scene.objective.loss == "softmax", chart.area.left(), chart.area.width()
        for band in self._bands(chart):
            piece, example = band.piece, band.piece.example
            chart.spot(QRectF(0, band.top, left + width, band.bottom - band.top), Link(example))
            chart.qt.setClipRect(QRectF(left, band.top + 3, width, band.bottom - band.top).toAlignedRect())
            y = band.floor + piece.line.loss
            chart.fill_under(piece.line.w, y, band.floor, tint(colors, self.store, band.row, example))
            if overlay:
                other = overlay.pieces[band.row].line
                color = blend(colors.text if is_softmax else colors.softmax, colors.card, 0.5)
                chart.path(other.w, band.floor + other.loss, color, 2)
            if self.store.lights(example):
                self._draw_terms(chart, band)
            chart.curve(piece.line.w, y, colors.softmax if is_softmax else colors.text, 2.2)
            chart.clip(False)
            for w, loss in zip(piece.kinks.w.tolist(), piece.kinks.loss.tolist(), strict=True):
                if 0 <= loss - self._height.span[0] <= self.pitch:
                    chart.dot(w, band.floor + loss, 3.4, colors.card, colors.text)
        if overlay:
            text = self.tr("pale: SVM") if is_softmax else self.tr("pale: softmax")
            chart.label(chart.x_span[0], chart.y_span[1], text, colors.muted)

    def _draw_terms(self, chart: Chart, band: Band) -> None:
        for klass, line in self._terms.items():
            link, color = Link(band.piece.example, klass), chart.colors.of(klass)
            y, lit = band.floor + line.loss, link == self.store.link
            chart.curve(line.w, y, color, 2.6 if lit else 1.2, dashed=True, link=link)
            if lit:
                peak, text = int(np.argmax(y)), self.tr("the {name} term").format(name=self.scene.classes[klass])
                chart.label(line.w[peak], y[peak], text, color, lit=True)

    def _draw(self, chart: Chart) -> None:
        scene, colors, px, now = self.scene, chart.colors, chart.theme.px, self._axis.bowl.now
        losses, low = scene.result.losses, self._height.span[0]
        room = chart.area.left() - px(PLUS_WIDTH + TICK_WIDTH - 10)
        chart.clip(False)
        if self._axis.offer_handle(chart):
            chart.upright(now, colors.accent)
        for band in self._bands(chart):
            example, (_, type_, _, below) = band.piece.example, self._types(chart, band)
            loss = float(losses[example])
            text, y = loss_text(scene, example, value=loss), band.floor + min(max(loss, low), low + self.pitch)
            middle = (band.top + band.bottom) / 2 + below
            type_ = type_.fitted(text, room)
            chart.reading(px(PLUS_WIDTH), middle, scene.examples.names[example], text, type_, colors.accent)
            chart.dot(now, y, 5.5, colors.accent, colors.card)
            if self._slopes and (self.leading or self.store.lights(example)) and chart.shows(now, y):
                chart.label(
                    now,
                    max(y, band.floor + low + 0.14 * self.pitch),
                    self._slope_text(*self._slopes[band.row]),
                    colors.accent,
                )
        self._write_mean(chart)

    def _slope_text(self, left: float, right: float) -> str:
        if left == right:
            return self.tr("slope {left}").format(left=brief(left, 3))
        least, most = brief_pair(left, right)
        return self.tr("slopes {left} to {right}").format(left=least, right=most)

    def _write_mean(self, chart: Chart) -> None:
        """Finish the sum that runs down the side."""
        scene, theme, px = self.scene, chart.theme, chart.theme.px
        count, y = len(scene.examples), chart.area.bottom() + px(27)
        if count > len(scene.few):
            chart.text(0, y - px(15), "+ …", theme.bold, chart.colors.muted)
        else:
            chart.line(0, y - px(13), px(self.plot.leftroom - TICK_WIDTH), y - px(13), chart.colors.outline)
        lead = self.tr("weighted mean") if scene.objective.weights else f"÷ {count:,}"
        x = chart.text(0, y, lead + " = ", theme.body, chart.colors.muted)
        mean = "?" if self.store.withholding else loss_text(scene, value=scene.result.data_loss)
        chart.text(x, y, mean, theme.bold, chart.colors.accent)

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
        return [heading, *self._axis.profile.table.tolist()]
