"""The examples in the plane, with each loss's boundary, and its ghost without the selected point."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainterPath

from losslab.core.analysis.classifier import moves
from losslab.core.analysis.classifier.plane import Box, box_round, plane_of
from losslab.core.analysis.classifier.regions import linear_regions, zero_line
from losslab.core.analysis.workbench.boundaries import Boundary, is_to_scale, no_boundaries, strength_of
from losslab.core.analysis.workbench.margin_fit import Line
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief, stepped
from losslab.core.ml.losses import Softmax
from losslab.core.scene import edits
from losslab.gui.kit.canvas import Note
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.navigation import STRIDES
from losslab.gui.kit.painter import CENTRE
from losslab.gui.kit.plane_plot import Grip, PlanePlot
from losslab.gui.kit.polygons import polygon_of
from losslab.gui.kit.ranges import round_step, snapped
from losslab.gui.kit.scatter import radius_for, scatter, stamp
from losslab.gui.kit.theme import blend, faded, theme_of
from losslab.gui.kit.words import worded
from losslab.gui.pages.workbench.comparison import Fits, color_of
from losslab.gui.panels.panel import Panel
from losslab.gui.state.store import Store

ROOM = 0.3  # round the points, as a share of their range: there must be somewhere to drag to
IN_A_ROW = 4  # names over the plot
MOST_AVOIDED = 60  # points that labels keep off


class BoundariesPanel(Panel):
    key = "boundaries"

    def __init__(self, store: Store, fits: Fits) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Each loss's boundary"))
        self._fits = fits
        self.plot = plot = self.wired(PlanePlot(self._draw, self.title.text()))
        plot.grip_at, plot.take_key, plot.navigation.place = self._grip_at, self._take_key, self._place_in_words
        plot.grabbed.connect(self._select)
        plot.dragged.connect(self._drag)
        plot.nudged.connect(self._nudge)
        plot.refit.connect(self._refit)
        plot.resized.connect(self._show_box)
        self.tally = Note()
        store.jumped.connect(self.tally.shrink)
        self.body.addWidget(plot, 1)
        self.body.addWidget(self.tally)
        self._places: Floats = np.zeros((0, 2))
        self._boundaries: tuple[Boundary, ...] = ()
        self._box: Box = ((-1, 1), (-1, 1))
        self._framed_for: object = None
        self._to_scale = self._shaded = False

    def refresh(self) -> None:
        scene, comparison = self.scene, self._fits.current()
        self._boundaries = comparison.boundaries if comparison else ()
        self.tally.say(" · ".join(map(self._mistakes, self._boundaries)), theme_of(self).colors.text)
        if reason := no_boundaries(scene):  # it was asked for by name
            self._places, self._shaded = np.zeros((0, 2)), False
            self.hint.say(worded(reason))
            self._show_box()
            return
        plane = plane_of(scene)
        self._places = plane.flatten(scene.raw_examples.x)
        name = (
            self.tr("preprocessed {feature}")
            if scene.data and scene.data.pipeline.preprocessing != "none"
            else "{feature}"
        )
        self.plot.x_title, self.plot.y_title = (
            name.format(feature=scene.raw_examples.features[axis]) for axis in plane.axes
        )
        self._shaded = scene.inputs is None and len(plane.origin) == 2
        notes = [
            self.tr("Pale lines: without the ringed point."),
            self.tr("Shading: the weights as they are now.") * self._shaded,
            self.tr("L2 penalty, λ = {strength}.").format(strength=brief(strength_of(scene))),
            self.tr("Straight lines, fitted to only these points and features.")
            * (bool(scene.data) or not self._shaded),
        ]
        self.hint.say(" ".join(filter(None, notes)))
        low, high = np.transpose(self.plot.spans)
        strayed = not self.store.dragging and (abs(self._places - (low + high) / 2) > 0.51 * (high - low)).any()
        if (subject := (self.store.document, plane.axes)) != self._framed_for or strayed:
            self._framed_for, self._box = subject, box_round(self._places, ROOM)
        if not self.store.dragging:
            self._to_scale = is_to_scale(self._places, scene.view.example)
        self.plot.headroom = 9 + 17 * (1 + (len(self._boundaries) > IN_A_ROW))
        self._show_box()

    def _show_box(self) -> None:
        self.plot.redraw(*(self.plot.squared(*self._box) if self._to_scale else self._box))
        ghosts = [(each.curve, *each.ghost.w.tolist(), each.ghost.b) for each in self._boundaries if each.ghost]
        self.plot.still = Kept((self._shaded and self.scene.model, ghosts), self._draw_background)

    def _refit(self) -> None:
        self._framed_for = None
        self.refresh()

    def _draw_background(self, chart: Chart) -> None:
        """A drag changes neither the shading nor the ghosts."""
        scene, colors = self.scene, chart.colors
        areas = linear_regions(scene.W, scene.b, self.plot.spans, Softmax()).areas if self._shaded else []
        for klass, outlines in enumerate(areas):
            for outline in outlines:
                shape = QPainterPath()
                shape.addPolygon(polygon_of(chart.px(outline[:, 0]), chart.py(outline[:, 1])))
                chart.qt.fillPath(shape, blend(colors.of(klass), colors.card, 0.08))
        for each in self._boundaries:
            for ends in self._on_show(each.ghost):
                chart.path(ends[:, 0], ends[:, 1], blend(color_of(each.curve, colors), colors.card, 0.25), 8)

    def _draw(self, chart: Chart) -> None:
        if not len(self._places):
            return
        colors, labels, selected = chart.colors, self.scene.raw_examples.y, self.scene.view.example
        above = []
        for each in self._boundaries:
            color, turn = color_of(each.curve, colors), each.turn if self._to_scale else None
            name = worded(each.curve.name) + ("" if turn is None else f" {round(turn)}°")
            for ends in self._on_show(each.line):
                chart.curve(ends[:, 0], ends[:, 1], color, 3, dashed=not each.best)
                x, y = ends[ends[:, 1].argmax()].tolist()
                if y < chart.y_span[1]:
                    chart.label(x, y, name, color)
                else:
                    above.append((chart.px(x), name, color))
        scatter(chart, self._places, labels, labels, np.zeros(len(labels), bool), 2)
        (x, y), radius = self._places[selected].tolist(), radius_for(len(labels))
        chart.dot(x, y, radius + 8, colors.glow, colors.accent)
        label = int(labels[selected])
        stamp(chart.qt, chart.theme, QPointF(chart.px(x), chart.py(y)), label, label, False, radius)
        for x, y in self._places[:MOST_AVOIDED].tolist():
            chart.keep_clear(x, y, radius)
        for klass, name in enumerate(self.scene.classes):
            own = self._places[labels == klass]
            x, y = own[own[:, 1].argmin()].tolist()
            chart.label(x, y, name, colors.of(klass))
        _name_above(chart, sorted(above, key=lambda each: each[0]))

    def _on_show(self, line: Line | None) -> list[Floats]:
        """Return a line's two ends at the edge of the plot, from the left, unless it is out of view."""
        parts = zero_line(line.w, line.b, self.plot.spans) if line else []
        return [ends[ends[:, 0].argsort()] for ends in parts]

    def _mistakes(self, boundary: Boundary) -> str:
        if boundary.line is None:
            text = self.tr("{name}: no boundary, as all points score alike")
        elif boundary.best:
            text = self.tr("{name}: {wrong} wrong")
        else:
            text = self.tr("{name}: {wrong} wrong, and may not be the best")
        return text.format(name=worded(boundary.curve.name), wrong=f"{boundary.wrong:,}")

    def _place_in_words(self) -> str:
        if not len(self._places):
            return ""
        x, y = self._places[selected := self.scene.view.example]
        return f"{self.scene.raw_examples.names[selected]}: ({brief(x)}, {brief(y)})"

    def _grip_at(self, chart: Chart, point: QPointF) -> Grip | None:
        xs, ys = chart.px(self._places[:, 0]), chart.py(self._places[:, 1])
        distances = np.hypot(xs - point.x(), ys - point.y())
        if not (distances <= chart.theme.px(14)).any():
            return None
        selected = self.scene.view.example
        nearest = selected if distances[selected] <= distances.min() + 2 else int(distances.argmin())
        return nearest, QPointF(xs[nearest], ys[nearest])

    def _select(self, example: int) -> None:
        self.store.select(lambda scene: edits.select_example(scene, example % len(scene.examples)))

    def _take_key(self, key: Qt.Key) -> bool:
        if taken := key in STRIDES and not self.store.dragging:
            self._select(self.scene.view.example + STRIDES[key])
        return taken

    def _drag(self, x: float, y: float) -> None:
        self._move([snapped(value, span, 500) for value, span in zip((x, y), self.plot.spans, strict=True)])

    def _nudge(self, across: int, up: int) -> None:
        if len(self._places):
            steps = (round_step((high - low) / 200) for low, high in self.plot.spans)
            self._move(list(map(stepped, self._places[self.scene.view.example], steps, (across, up))))

    def _move(self, place: list[float]) -> None:
        example = self.scene.view.example
        self.store.slide(
            self.tr("the change to a point"),
            lambda scene: moves.move_point(scene, plane_of(scene), example, np.array(place)),
            ("move", example),
        )

    def numbers(self) -> list[Row]:
        rows: list[Row] = [["loss", "w_across", "w_up", "b", "turn_degrees", "wrong", "certified_best"]]
        for each in self._boundaries:
            if each.line:
                turn = "" if each.turn is None else each.turn
                rows.append([each.curve.key, *each.line.w.tolist(), each.line.b, turn, each.wrong, int(each.best)])
        return rows


def _name_above(chart: Chart, names: list[tuple[float, str, QColor]]) -> None:
    """Write names over the places, in pixels from the left, where lines leave the top. They make way for each other."""
    chart.clip(False)
    type_, top, rows = chart.theme.small_bold, chart.area.top(), 1 + (len(names) > IN_A_ROW)
    for row in reversed(range(rows if names else 0)):
        own = names[row::rows]
        widths = np.array([type_.width(text) + chart.theme.px(10) for _, text, _ in own])
        before = widths.cumsum() - widths
        wanted = np.array([x for x, _, _ in own]) - widths / 2 - before
        starts = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
        middles = starts.clip(0, chart.bounds.right() - widths.sum()) + before + widths / 2
        y = top - chart.theme.px(14 + 17 * row)
        for (x, text, color), middle in zip(own, middles.tolist(), strict=True):
            chart.line(x, top, middle, y + 0.45 * type_.height, faded(color, 0.5))
            chart.text(middle, y, text, type_, color, CENTRE)
