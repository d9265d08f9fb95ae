"""One penalty's shape on the map of the data loss, with bars for the two weights that it chooses."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from losslab.core.analysis.regularization.geometry import Plane, hinge_contour
from losslab.core.analysis.regularization.rivals import Track, Window
from losslab.core.analysis.regularization.strength import stop_after, strength_of
from losslab.core.analysis.workbench.lossmap import LossMap, contours
from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import brief, fixed
from losslab.core.scene.objective import PENALTIES, ObjectiveSettings
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.painter import RIGHT
from losslab.gui.kit.plane_plot import paint_lines
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.polygons import polygon_of
from losslab.gui.kit.theme import faded
from losslab.gui.kit.words import worded
from losslab.gui.panels import summaries

BAR_PITCH = 19  # unscaled pixels


class Picture(NamedTuple):
    plane: Plane
    objective: ObjectiveSettings
    window: Window
    surface: LossMap
    relief: Relief
    track: Track | None
    free: Floats | None
    names: tuple[str, ...]
    symbols: tuple[str, str]


class PenaltyMap(QObject):
    def __init__(self, move: Callable[[float], None], cornered: bool) -> None:
        super().__init__()
        self._move, self._cornered = move, cornered
        self._picture: Picture | None = None
        self._aspect = 1.5
        self.optimum: Floats | None = None
        self.plot = Plot(self._draw, "")
        self.plot.grid = False
        self.plot.headroom, self.plot.footroom = 12, 2 * BAR_PITCH + 4
        self.plot.dragged.connect(self._drag)
        self.plot.nudged.connect(self._nudge)
        self.plot.navigation.describe = lambda: summaries.relief(self._picture.surface) if self._picture else ""

    def _drag(self, x: float, y: float) -> None:
        """Slide the optimum along its track, by choosing the strength that puts it nearest."""
        if self._picture and (track := self._picture.track):
            offsets = (track.optima - (x, y)) / (self._picture.window.stretch, 1)
            self._move(float(track.strengths[np.nan_to_num(np.hypot(*offsets.T), nan=np.inf).argmin()]))

    def _nudge(self, across: int, up: int) -> None:
        if self._picture:
            self._move(stop_after(strength_of(self._picture.objective), across + up))

    def show(self, picture: Picture) -> None:
        self._picture, plane, surface = picture, picture.plane, picture.surface
        strength = strength_of(picture.objective)
        found = picture.track.at(strength) if picture.track else None
        self.optimum = found if found is not None and np.isfinite(found).all() else None
        if self.optimum is not None:
            level = float(plane.data_loss(self.optimum[None])[0][0])
            hinged = picture.objective.L.has_margin
            self._touching = hinge_contour(surface, level) if hinged else contours(surface, np.array([level]))[level]
            self._outline = plane.outline(self.optimum, strength)
            self._shape_name = self._name_shape(picture, self.optimum)
        title = worded(PENALTIES[picture.objective.penalty].title)
        self._heading = self.tr("{penalty}: {formula}").format(penalty=title, formula=_formula(picture))
        self.plot.setAccessibleName(self._heading)
        self.plot.x_title, self.plot.y_title = map("{} = {}".format, picture.symbols, picture.names)
        subject = picture.relief, picture.track and picture.track.points.tobytes()
        self.plot.still = Kept(subject, partial(self._draw_map, picture))
        self.plot.redraw(*picture.window.spans(self._aspect))

    def _name_shape(self, picture: Picture, optimum: Floats) -> str:
        """The shape's equation tells why it is round or has corners."""
        if not picture.objective.uses_lambda:
            return self.tr("the limit")
        text = self.tr("on this outline, {formula} = {value}")
        return text.format(formula=_formula(picture), value=fixed(picture.objective.R.total(optimum)))

    def _color(self, chart: Chart) -> QColor:
        return chart.colors.softmax if self._cornered else chart.colors.accent

    def _draw(self, chart: Chart) -> None:
        if not (picture := self._picture):
            return
        color, area = self._color(chart), chart.area
        if abs(math.log((aspect := area.width() / area.height()) / self._aspect)) > 0.02:  # a circle must look like one
            self._aspect = aspect
            self.plot.redraw(*picture.window.spans(aspect))
        chart.qt.setClipRect(area)
        if self.optimum is not None:
            self._draw_optimum(chart, self.optimum, color)
        if picture.free is not None and chart.shows(*picture.free):
            chart.dot(picture.free[0], picture.free[1], 4, chart.colors.card, chart.colors.text)
            chart.label(picture.free[0], picture.free[1], self.tr("no penalty"), chart.colors.text)
        if picture.plane.now.any():
            self._draw_now(chart, *picture.plane.now)
        chart.clip(False)
        room = area.right() - chart.theme.small.width(self.plot.y_title) - chart.theme.px(12)
        heading = chart.theme.large_bold.elided(self._heading, room)
        chart.text(area.right(), chart.theme.px(11), heading, chart.theme.large_bold, color, RIGHT)
        if self.optimum is not None:
            self._draw_bars(chart, picture, self.optimum, color)

    def _draw_map(self, picture: Picture, chart: Chart) -> None:
        chart.qt.setClipRect(chart.area)
        picture.relief.shade(chart)
        if picture.track:  # until then the map may change in every frame
            picture.relief.trace(chart, chart.colors.card, labelled=False)
        axis = faded(chart.colors.text, 0.55)
        chart.path(np.array(chart.x_span), np.zeros(2), axis)
        chart.path(np.zeros(2), np.array(chart.y_span), axis)
        if picture.track:
            x, y = picture.track.points.T
            chart.path(x, y, self._color(chart), 1.3, dashed=True)
            for across, up in picture.track.points[:: 1 + len(x) // 40].tolist():
                chart.keep_clear(across, up, 1)

    def _draw_optimum(self, chart: Chart, optimum: Floats, color: QColor) -> None:
        chart.qt.setPen(Qt.PenStyle.NoPen)
        chart.qt.setBrush(faded(color, 0.18))
        chart.qt.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # the outline covers its edge
        chart.qt.drawPolygon(polygon_of(chart.px(self._outline[:, 0]), chart.py(self._outline[:, 1])))
        chart.qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_lines(chart, self._touching, chart.colors.text, 1.5)
        paint_lines(chart, [self._outline], color, 2.2)
        x, y = optimum
        chart.dot(x, y, 7, color, chart.colors.card)
        chart.handle(x, y)
        if optimum.any():
            left, bottom = self._outline.min(axis=0)
            chart.label(left, bottom, self._shape_name, color)
        for line in self._touching[:1]:
            height = 0.15 * chart.y_span[0] + 0.85 * chart.y_span[1]
            across, up = line[np.abs(line - (x, height)).sum(axis=1).argmin()]
            if chart.shows(across, up):
                chart.label(across, up, self.tr("equal data loss"), chart.colors.text, optional=True)

    def _draw_now(self, chart: Chart, x: float, y: float) -> None:
        """Mark the scene's own weights, or point to them from the edge of the plot."""
        colors = chart.colors
        if chart.shows(x, y):
            chart.dot(x, y, 3.5, colors.muted, colors.card)
            chart.label(x, y, self.tr("W now"), colors.text, optional=True)
        else:
            beyond = QPointF(chart.px(x), chart.py(y))
            x, y = chart.data_at(beyond)
            edge = QPointF(chart.px(x), chart.py(y))
            chart.arrowhead(edge, edge - (beyond - edge), colors.text, 11)
            chart.keep_clear(x, y, 8)
            chart.label(x, y, self.tr("W now"), colors.text)

    def _draw_bars(self, chart: Chart, picture: Picture, optimum: Floats, color: QColor) -> None:
        """A bar is a weight's size, on the scale of its axis. The grey behind it is the size with no penalty."""
        px, type_, scale = chart.theme.px, chart.theme.bold, np.array([picture.window.stretch, 1])
        free = np.zeros(2) if picture.free is None else picture.free
        longest = np.abs(free / scale).max() if free.any() else 2 * picture.window.half
        left, room = chart.area.left(), chart.area.width() - type_.width("−8.8e−88")
        for index, name in enumerate(picture.symbols):
            y = chart.bounds.bottom() - px(BAR_PITCH) * (1.5 - index)
            chart.text(left - px(7), y, name, chart.theme.body, chart.colors.muted, RIGHT)
            for point, fill in ((free, chart.colors.border), (optimum, color)):
                share = min(1.0, abs(point[index]) / scale[index] / longest)
                chart.qt.fillRect(QRectF(left, y - px(6), share * room, px(12)), fill)
            chart.text(chart.area.right(), y, _written(optimum[index]), type_, color, RIGHT)
        if free.any():  # the shorter bar has room after it
            shorter, text = int(np.abs(free / scale).argmin()), self.tr("grey: no penalty")
            end = max(abs(free[shorter]), abs(optimum[shorter])) / scale[shorter] / longest * room + px(8)
            if end + chart.theme.small.width(text) < room:
                y = chart.bounds.bottom() - px(BAR_PITCH) * (1.5 - shorter)
                chart.text(left + end, y, text, chart.theme.small, chart.colors.muted)


def _formula(picture: Picture) -> str:
    objective, R, (u, v) = picture.objective, picture.objective.R, picture.symbols
    squares = f"{u}² + {v}²" if R.square_share == 1 else f"{brief(R.square_share)} ({u}² + {v}²)"
    terms = " + ".join([squares] * (R.square_share > 0) + [f"|{u}| + |{v}|"] * (R.abs_share > 0))
    return terms if objective.uses_lambda else f"‖w‖ ≤ {brief(objective.radius)}"


def _written(weight: float) -> str:
    return fixed(weight) if weight else "0"
