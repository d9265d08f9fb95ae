"""Each class's zero-score line and weight arrow: drawing them, and moving them by hand."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QPointF

from losslab.core.analysis.classifier import moves
from losslab.core.analysis.classifier.plane import Box, Plane
from losslab.core.analysis.classifier.regions import Lines, zero_line
from losslab.core.base.arrays import Floats
from losslab.core.base.numerals import fixed
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plane_plot import Grip, paint_lines
from losslab.gui.kit.ranges import snapped
from losslab.gui.kit.theme import faded
from losslab.gui.pages.classifier.region_map import brief_name
from losslab.gui.state.store import Store

REACH = 0.25  # of the view, for the longest arrow
FEW = 5  # classes: of more, only the selected one's line is thick, and labels give way


class Part(NamedTuple):
    klass: int
    is_tip: bool  # or else the line


class Arrow(NamedTuple):
    w: Floats
    foot: Floats
    tip: Floats
    line: Lines


class Arrows(QObject):
    def __init__(self, store: Store, parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self.shown: list[Arrow] = []  # those that can be taken hold of
        self._all: list[Arrow] = []
        self._plane = Plane((0, 1), (0.0, 0.0))
        self._anchors: dict[int, Floats] = {}  # where the user left each arrow's foot
        self._length = 0.0  # of the arrow for a weight of 1, in the plane's units
        self._size = 1.0  # of the view
        store.jumped.connect(self._forget)

    def _forget(self) -> None:
        self._anchors, self._length = {}, 0.0

    def follow(self, plane: Plane | None, box: Box, shown: bool) -> None:
        """Arrows that are not `shown` still appear one at a time, for the class under the mouse."""
        self._all = []
        self.shown = self._all if shown else []
        if plane is None:
            return
        if plane.axes != self._plane.axes:
            self._forget()
        self._plane, scene = plane, self._store.scene
        W, b = plane.restrict(scene.W, scene.b)
        low, high = np.transpose(box)
        self._size = float((high - low)[: len(plane.axes)].min())
        feet = np.array([self._foot(klass, W, b, box) for klass in range(len(W))])
        fitting = REACH * self._size / max(float(np.hypot(*W.T).max()), 2 / self._size)
        with np.errstate(all="ignore"):  # the length at which the first tip would leave the view
            room = float(np.where(W == 0, np.inf, (np.where(W > 0, high, low) - feet) / W).min())
        fitting = max(min(fitting, 0.6 * room), fitting / 4, 1e-300)
        if not self._length or not (self._store.dragging or 0.4 < self._length / fitting < 1.6):
            self._length = fitting
        for w, bias, foot in zip(W, b, feet, strict=True):
            self._all.append(Arrow(w, foot, foot + self._length * w, zero_line(w, bias, box)))

    def _foot(self, klass: int, W: Floats, b: Floats, box: Box) -> Floats:
        """Return where an arrow stands: on its line if that is in view, and otherwise in the middle."""
        home, (low, high) = moves.centre_of(box), np.transpose(box)
        if len(self._plane.axes) == 1:  # each arrow gets a lane of its own, above the points
            home[1] = high[1] * (klass + 1) / (len(W) + 1)
        foot = moves.foot(W[klass], b[klass], self._anchors.get(klass, home))
        if foot is not None and ((low <= foot) & (foot <= high)).all():
            return foot
        line = zero_line(W[klass], b[klass], box)
        return np.asarray(line[0].mean(axis=0)) if line else home

    def _drawn(self, hovered: int | None) -> list[tuple[int, Arrow]]:
        return [(klass, arrow) for klass, arrow in enumerate(self._all) if self.shown or klass == hovered]

    def paint(self, chart: Chart, held: object, hovered: int | None) -> None:
        for klass, arrow in self._drawn(hovered):
            width = 1.6 if len(self.shown) <= FEW or klass == self._store.scene.view.weight.row else 1
            paint_lines(chart, arrow.line, chart.colors.of(klass), 3.2 if held == Part(klass, False) else width)

    def paint_heads(self, chart: Chart, held: object, hovered: int | None) -> None:
        scene = self._store.scene
        for klass, arrow in self._drawn(hovered):
            color, foot, tip = chart.colors.of(klass), _pixel(chart, arrow.foot), _pixel(chart, arrow.tip)
            lit = held == Part(klass, True)
            if self.shown and not chart.theme.figure:
                rim = chart.colors.accent if lit else chart.colors.outline
                chart.disc(tip.x(), tip.y(), 9, faded(chart.colors.card, 0.6), rim)
            neck = chart.arrowhead(tip, foot, color, 13)
            chart.line(foot.x(), foot.y(), neck.x(), neck.y(), color, 3)
            chart.keep_clear(arrow.tip[0], arrow.tip[1], 9)
            chart.keep_clear_along(foot, tip)
            weights = ", ".join(map(fixed, arrow.w[: len(self._plane.axes)]))
            text = self.tr("{name}: w = ({weights})").format(
                name=brief_name(chart.theme, scene.classes[klass]), weights=weights
            )
            chart.label(arrow.tip[0], arrow.tip[1], text, color, klass, optional=len(self.shown) > FEW)

    def tip_at(self, chart: Chart, point: QPointF) -> Grip | None:
        tips = [(Part(klass, True), _pixel(chart, arrow.tip)) for klass, arrow in enumerate(self.shown)]
        return next((tip for tip in tips[::-1] if (tip[1] - point).manhattanLength() < chart.theme.px(14)), None)

    def line_at(self, chart: Chart, point: QPointF) -> Grip | None:
        for klass, arrow in reversed(list(enumerate(self.shown))):
            for line in arrow.line:
                (x0, x1), (y0, y1) = chart.px(line[:, 0]), chart.py(line[:, 1])
                normal = np.array([y0 - y1, x1 - x0])
                foot = moves.foot(normal, -float(normal @ (x0, y0)), np.array([point.x(), point.y()]))
                if foot is not None and (QPointF(*foot) - point).manhattanLength() < chart.theme.px(8):
                    return Part(klass, False), QPointF(*foot)
        return None

    def place_of(self, part: Part) -> Floats:
        return self.shown[part.klass].tip if part.is_tip else self.shown[part.klass].foot

    def move(self, part: Part, place: Floats) -> None:
        """The tip turns and stretches the arrow about its foot. The line slides, changing only the bias."""
        w, through = self.shown[part.klass].w, place
        if part.is_tip:
            through = self._anchors[part.klass] = self.shown[part.klass].foot
            w = np.array(
                [snapped(each, (0, self._size / self._length), 300) for each in (place - through) / self._length]
            )
        self._store.edit(
            self.tr("the weights"), lambda scene: moves.place_line(scene, self._plane, part.klass, w, through), part
        )


def _pixel(chart: Chart, place: Floats) -> QPointF:
    return QPointF(chart.px(place[0]), chart.py(place[1]))
