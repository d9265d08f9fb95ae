"""The data loss over two weights, and the penalty's shape that touches it at the optimum."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QMenu

from losslab.core.analysis.regularization.geometry import Plane, hinge_contour, live_columns, pair_of
from losslab.core.analysis.regularization.prior import training_count
from losslab.core.analysis.regularization.strength import family, stop_near, strength_of
from losslab.core.analysis.workbench.lossmap import LossMap, contours
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import fixed
from losslab.core.scene import edits
from losslab.core.scene.scene import Weight
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.controls import MenuButton, add_action
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.layer import Layer
from losslab.gui.kit.plane_plot import paint_lines
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import Span
from losslab.gui.kit.theme import faded
from losslab.gui.pages.regularization.shared import PenaltyPanel, sentences
from losslab.gui.panels import summaries
from losslab.gui.panels.export import SCREEN_ONLY
from losslab.gui.state.latest import CancelCheck, Latest
from losslab.gui.state.store import Store
from losslab.gui.state.worker import Worker

WIDEST = 2.6  # the map is this many times as wide as it is high
COARSE, FINE = (21, 11), (209, 81)
MOST_PAIRS = 28  # in the menu


class Track(NamedTuple):
    strengths: Floats
    optima: Floats


class Window(NamedTuple):
    """The part of the plane on show: its centre, and half its height."""

    x: float
    y: float
    half: float
    stretch: float = 1.0  # units across for each unit up

    def spans(self, aspect: float) -> tuple[Span, Span]:
        reach = aspect * self.half * self.stretch
        return (self.x - reach, self.x + reach), (self.y - self.half, self.y + self.half)


def tracks(plane: Plane, strength: float, check_cancelled: CancelCheck) -> Iterator[Track]:
    """Solve at one strength a decade first, and then at every stop of the slider, so that a drag only looks up."""
    for stride in (10, 1):
        strengths = np.union1d(plane.strengths[::stride], [strength])
        yield Track(strengths, plane.optima(strengths, check_cancelled))


def fine_maps(plane: Plane, window: Window, check_cancelled: CancelCheck) -> Iterator[LossMap]:
    yield plane.map(window.spans(WIDEST), FINE, check_cancelled)


class GeometryPanel(PenaltyPanel):
    key = "geometry"

    def __init__(self, store: Store, worker: Worker) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("Where loss meets penalty"))
        self.pairs = MenuButton(self.tr("Weights"), self._fill_pairs, "small")
        self.pairs.setProperty(SCREEN_ONLY, True)
        self.tools.addWidget(self.pairs)
        self._track = Latest[Track]("optima", store, worker, self._show)
        self._fine = Latest[LossMap]("penalty-map", store, worker, self._show)
        self._window = Window(0, 0, 2)
        self._aspect, self._background = 1.5, Layer()
        self._relief: Relief | None = None
        self._mapped: object = None
        self._question: object = None
        self.optimum: Floats | None = None
        self.plot = self.wired(Plot(self._draw, self.title.text()))
        self.plot.grid = False
        self.plot.dragged.connect(self._drag)
        self.plot.nudged.connect(self._nudge)
        self.plot.navigation.describe = lambda: summaries.relief(self._relief.surface) if self._relief else ""
        self.body.addWidget(self.plot, 1)

    def _fill_pairs(self, menu: QMenu) -> None:
        scene = self.scene
        classes, live = len(scene.classes), list(islice(live_columns(scene), MOST_PAIRS))
        columns = list(islice(combinations(live, 2), max(1, MOST_PAIRS // classes)))
        pairs = [(Weight(row, a), Weight(row, b)) for row in range(classes) for a, b in columns]
        pairs = pairs or [(Weight(row, 0), Weight((row + 1) % classes, 0)) for row in range(classes)]
        for pair in pairs[:MOST_PAIRS]:
            choose = partial(self.store.select, partial(edits.set_view, weight=pair[0], second_weight=pair[1]))
            add_action(menu, ",  ".join(map(scene.name, pair)), choose, pair == pair_of(scene))

    def _drag(self, x: float, y: float) -> None:
        """Slide the optimum along its track, by choosing the strength that puts it nearest."""
        if found := self._track.result:
            distances = np.nan_to_num(np.hypot(*(found.optima - (x, y)).T), nan=np.inf)
            self.move_strength(float(found.strengths[distances.argmin()]))

    def _nudge(self, across: int, up: int) -> None:
        self.move_strength(stop_near(math.log10(strength_of(self.objective) or 1e-5) + (across + up) / 10))

    def subject(self) -> object:
        return super().subject(), pair_of(self.scene), self.store.running

    def refresh(self) -> None:
        scene, strength = self.scene, strength_of(self.objective)
        question = (scene.examples, id(scene.W), id(scene.b), pair_of(scene), family(self.objective))
        if question != self._question:
            self._question, self._plane = question, Plane(scene, family(self.objective))
            self._stops = set(self._plane.strengths.tolist())
            self._typed: float | None = None
        if strength not in self._stops:
            self._typed = strength
        self._track.follow((self._plane, self._typed), partial(tracks, self._plane, strength))
        self.plot.x_title, self.plot.y_title = map(scene.name, self._plane.pair)
        self._show()

    def _zoom(self, optimum: Floats, track: Track) -> None:
        """Zoom so that the penalty's shape is a good size, unless it is already, or a hand is on it."""
        window, scale = self._window, np.array([self._plane.stretch, 1])
        lengths = np.nan_to_num(np.hypot(*(track.optima / scale).T))
        reach = float(np.hypot(*optimum / scale)) or min(float(lengths.max()) or np.inf, 1 / self._plane.size) / 2
        suits = 0.25 * window.half <= reach and math.hypot(window.x / scale[0], window.y) + reach <= 1.05 * window.half
        if not ((suits and window.stretch == scale[0]) or self.store.dragging):
            self._window = Window(optimum[0] / 3, optimum[1] / 3, 1.9 * reach, float(scale[0]))

    def _map(self) -> None:
        """Draw a coarse map at once, and the fine one when it comes."""
        plane, window = self._plane, self._window
        self._fine.follow((plane, window), partial(fine_maps, plane, window))
        if (source := self._fine.result or (plane, window)) != self._mapped:
            self._mapped = source
            self._relief = Relief(self._fine.result or plane.map(window.spans(WIDEST), COARSE))

    def _show(self) -> None:
        found, plane, strength = self._track.result, self._plane, strength_of(self.objective)
        solved = found.optima[found.strengths == strength] if found else np.empty((0, 2))
        self.optimum = solved[0] if len(solved) and np.isfinite(solved).all() else None
        if found and self.optimum is not None:
            self._zoom(self.optimum, found)
        self._map()
        self._touching: list[Floats] = []
        if self._relief and self.optimum is not None:
            level = float(plane.data_loss(self.optimum[None])[0][0])
            if self.objective.L.has_margin:
                self._touching = hinge_contour(self._relief.surface, level)
            else:
                self._touching = contours(self._relief.surface, np.array([level]))[level]
            text = self.tr("Contours of the data loss, other weights held. Drag the optimum.")
            if self._relief.is_flat:
                text = self.tr("The data loss is flat here, so the penalty alone decides.")
        elif not len(solved):
            text = self.tr("The optimum is found when the run stops.") if self.store.running else self.tr("Solving…")
        elif not self.objective.uses_lambda and plane.rooms(np.array(strength)) < 0:
            text = self.tr("This class's other weights already break the limit. Raise the radius.")
        else:
            text = self.tr("With so weak a penalty, the loss is still falling at very large weights.")
        scales = self.tr("The axes have different scales.") if self._window.stretch != 1 else ""
        self.hint.say(sentences(text, scales, self.basis_note(len(plane.scores), training_count(self.scene))))
        self.plot.redraw(*self._window.spans(self._aspect))

    def _draw(self, chart: Chart) -> None:
        if not (relief := self._relief):
            return
        colors, aspect = chart.colors, chart.area.width() / chart.area.height()
        if abs(aspect / self._aspect - 1) > 0.02:  # a circle must look like one
            self._aspect = aspect
            self.plot.redraw(*self._window.spans(aspect))
        chart.qt.setClipRect(chart.area)
        self._background.paint(chart, self.plot, (relief, self.plot.spans), partial(self._draw_map, chart, relief))
        if found := self._track.result:
            track = found.optima[np.isfinite(found.optima).all(axis=1)]
            chart.path(track[:, 0], track[:, 1], colors.accent, dashed=True)
        if self.optimum is not None:
            self._draw_optimum(chart, self.optimum)
        self._draw_now(chart)

    def _draw_now(self, chart: Chart) -> None:
        """Mark the scene's own weights, or point to them from the edge of the plot."""
        colors, (x, y) = chart.colors, self._plane.now
        if chart.shows(x, y):
            chart.dot(x, y, 3.5, colors.card, colors.text)
            chart.label(x, y, self.tr("W now"), colors.text, optional=True)
        else:
            beyond = QPointF(chart.px(x), chart.py(y))
            x, y = chart.data_at(beyond)
            edge = QPointF(chart.px(x), chart.py(y))
            chart.arrowhead(edge, edge - (beyond - edge), colors.text, 11)
            chart.keep_clear(x, y, 8)
            chart.label(x, y, self.tr("W now"), colors.text)

    def _draw_map(self, chart: Chart, relief: Relief) -> None:
        relief.shade(chart)
        relief.trace(chart, chart.colors.muted, labelled=False)
        axis = faded(chart.colors.text, 0.35)
        chart.path(np.array(chart.x_span), np.zeros(2), axis)
        chart.path(np.zeros(2), np.array(chart.y_span), axis)

    def _draw_optimum(self, chart: Chart, optimum: Floats) -> None:
        colors, strength, (x, y) = chart.colors, strength_of(self.objective), optimum
        paint_lines(chart, self._touching, colors.text, 1.6)
        paint_lines(chart, [self._plane.outline(optimum, strength)], colors.accent, 2.2)
        chart.dot(x, y, 7, colors.accent, colors.card)
        chart.handle(x, y)
        across, up = (fixed(value) if value else "0" for value in optimum)
        text = self.tr("{strength}: ({across}, {up})")
        chart.label(x, y, text.format(strength=self.strength_text(strength), across=across, up=up), colors.accent)

    def numbers(self) -> list[Row]:
        found = self._track.result
        rows = np.column_stack([found.strengths, found.optima]) if found else np.empty((0, 3))
        heading: Row = [self.strength_name(), *map(self.scene.name, self._plane.pair)]
        return [heading, *rows[np.isfinite(rows).all(axis=1)].tolist()]
