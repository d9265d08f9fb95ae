"""Drawing in data coordinates, with labels that find themselves a free place."""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from losslab.core.base.arrays import Floats
from losslab.gui.kit.instructions import facts_of
from losslab.gui.kit.painter import ANTIALIASING, CENTRE
from losslab.gui.kit.placement import LabelCache, Place, Placer
from losslab.gui.kit.polygons import polygon_of, segments_of
from losslab.gui.kit.ranges import Span
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import Theme, Type, faded

FAR = 1e6  # pixels: Qt cannot draw to points much further off
FEW_POINTS = 24  # a curve through no more is drawn a segment at a time
BACKING = 0.86  # the opacity behind a label that keeps it legible on the darkest shade of a map


class _Label(NamedTuple):
    x: float
    y: float
    text: str
    color: QColor
    klass: int | None
    link: Hashable
    lit: bool
    optional: bool


class Name(NamedTuple):
    """An entry of a legend."""

    text: str
    color: QColor
    klass: int | None = None
    dashed: bool = False
    filled: bool = False  # whether it names an area


class Chart(Sketch):
    def __init__(
        self,
        qt: QPainter,
        theme: Theme,
        bounds: QRectF,
        area: QRectF,
        spans: tuple[Span, Span],
        label_cache: LabelCache,
    ) -> None:
        super().__init__(qt, theme, bounds)
        self.area = area
        self.x_span, self.y_span = spans
        self._left, self._top, self._right, self._bottom = area.left(), area.top(), area.right(), area.bottom()
        self._x_scale = (self._right - self._left) / (self.x_span[1] - self.x_span[0])
        self._y_scale = (self._bottom - self._top) / (self.y_span[1] - self.y_span[0])
        self._clips = bounds.toAlignedRect(), area.adjusted(0, -theme.px(2), 0, theme.px(2)).toAlignedRect()
        self.label_boxes: list[QRectF] = []
        self.label_extents: list[QRect] = []  # each with the line to its point
        self.label_rooms: list[QRect] = []  # where those of the marks that move are likely to be in the next frame
        self.legend: list[Name] = []  # what a figure names under its plots
        self._labels: list[_Label] = []
        self._tags: list[tuple[float, float, str, QColor]] = []
        self._kept_labels: list[_Label] = []  # placed last: the marks that move have the first choice
        self._readings: list[str] = []
        self._label_cache = label_cache
        self._placer = Placer(area, theme.px(8), label_cache)

    def blank(self) -> "Chart":
        """Return a chart of the same place, with nothing noted on it."""
        return Chart(self.qt, self.theme, self.bounds, self.area, (self.x_span, self.y_span), self._label_cache)

    def take_over(self, other: "Chart") -> None:
        """Go on from the chart whose pixels have been copied here: with its text, links, labels and obstacles."""
        self.written += other.written
        self._targets += other._targets
        self._spots += other._spots
        self.legend += other.legend
        self._tags += other._tags if self.theme.figure else []
        self._kept_labels += other._labels
        self._placer.take_over(other._placer)

    def put_labels_last(self) -> None:
        """Treat what has been drawn so far as `take_over` would."""
        self._kept_labels, self._labels = self._labels, []
        self._tags = self._tags if self.theme.figure else []

    def px(self, x: Any) -> Any:
        return _near(self._left + (x - self.x_span[0]) * self._x_scale)

    def py(self, y: Any) -> Any:
        return _near(self._bottom - (y - self.y_span[0]) * self._y_scale)

    def data_at(self, point: QPointF) -> tuple[float, float]:
        """Return the data coordinates of the nearest point inside the plot."""
        x = self.x_span[0] + (point.x() - self._left) / self._x_scale
        y = self.y_span[0] + (self._bottom - point.y()) / self._y_scale
        return min(max(x, self.x_span[0]), self.x_span[1]), min(max(y, self.y_span[0]), self.y_span[1])

    def shows(self, x: float, y: float) -> bool:
        return self._holds(self.px(x), self.py(y))

    def _holds(self, xs: float, ys: float) -> bool:
        return self._left - 1 <= xs <= self._right + 1 and self._top - 1 <= ys <= self._bottom + 1

    def clip(self, on: bool) -> None:
        """Curves stay inside the axes, but dots and labels may hang over them."""
        self.qt.setClipRect(self._clips[on])

    def curve(
        self,
        x: Floats,
        y: Floats,
        color: QColor,
        width: float = 2.2,
        dashed: bool = False,
        link: Hashable = None,
        jagged: bool = False,
    ) -> None:
        """Draw through points in rising order of x. Labels keep off a curve, unless it is a hairline."""
        xs, ys = self.px(x), self.py(y)
        for part in _stretches(y):
            self._stroke(xs[part], ys[part], color, width, dashed, jagged)
        if width > 1:
            self._placer.avoid_curve(xs, ys)
        if link is not None:
            self.link(lambda point: _distance(point, xs, ys) <= self.theme.px(6), link)

    def path(
        self, x: Floats, y: Floats, color: QColor, width: float = 1, dashed: bool = False, jagged: bool = False
    ) -> None:
        """Draw through points in any order."""
        for part in _stretches(y):
            self._stroke(self.px(x[part]), self.py(y[part]), color, width, dashed, jagged)

    def _stroke(self, xs: Floats, ys: Floats, color: QColor, width: float, dashed: bool, jagged: bool) -> None:
        if len(xs) < 2:
            return
        if self.theme.projected and width == 1:  # a projector loses hairlines
            width, jagged = 1.01, not dashed
        # Separate segments paint several times as fast as one thick outline. Caps close the gaps between them.
        few = self.on_screen and len(xs) <= FEW_POINTS and not dashed and color.alpha() == 255 and width <= 3
        self.pen(color, width, dashed, capped=few and len(xs) > 2)
        if width > 1 and jagged and len(xs) > FEW_POINTS:
            lines = segments_of(xs, ys)
            self.qt.drawLines(*lines.drawargs())
        elif len(xs) == 2 or (width > 1 and (few or jagged)):
            across, down = xs.tolist(), ys.tolist()
            self.qt.drawLines(list(map(QLineF, across, down, across[1:], down[1:])))
        else:
            self.qt.drawPolyline(polygon_of(xs, ys))

    def fill(self, x: Floats, lower: Floats, upper: Floats, color: QColor, link: Hashable = None) -> None:
        for part in _stretches(np.maximum(lower, upper)):
            xs, bottom, top = self.px(x[part]), self.py(lower[part]), self.py(upper[part])
            self._fill(polygon_of(np.concatenate([xs, xs[::-1]]), np.concatenate([top, bottom[::-1]])), color, link)

    def fill_under(self, x: Floats, y: Floats, floor: float, color: QColor) -> None:
        """Fill from a curve down to a level."""
        for part in _stretches(y):
            xs, ys, bottom = self.px(x[part]).tolist(), self.py(y[part]).tolist(), self.py(floor)
            self._fill(QPolygonF([QPointF(xs[0], bottom), *map(QPointF, xs, ys), QPointF(xs[-1], bottom)]), color)

    def _fill(self, outline: QPolygonF, color: QColor, link: Hashable = None) -> None:
        self._fill_and_outline(color, None, 1)
        self.crisply(self.qt.drawPolygon, outline)
        if link is not None:
            self.link(lambda point: outline.containsPoint(point, Qt.FillRule.OddEvenFill), link)

    def crisply(self, draw: Callable[..., object], *arguments: object) -> None:
        """Draw without antialiasing, three times as fast. Pale areas, tiny dots and what is moving look as good."""
        self.qt.setRenderHint(ANTIALIASING, not self.on_screen)
        draw(*arguments)
        self.qt.setRenderHint(ANTIALIASING)

    def placeholder(self, text: str) -> None:
        """Stand in for a picture that is not there yet."""
        self.box(self.area, self.colors.page)
        text = facts_of(text) if self.theme.figure else text
        type_, middle = self.theme.body.fitted(text, self.area.width() - 8), self.area.center()
        self.text(middle.x(), middle.y(), text, type_, self.colors.muted, CENTRE)

    def band(self, start: float, end: float, color: QColor) -> None:
        left, right = max(self.px(start), self._left), min(self.px(end), self._right)
        if left < right:
            self.qt.fillRect(QRectF(left, self._top, right - left, self.area.height()), color)

    def upright(self, x: float, color: QColor, width: float = 1.6) -> None:
        xs = self.px(x)
        self.line(xs, self._top, xs, self._bottom, color, width)
        self._placer.avoid_curve(np.array([xs, xs]), np.array([self._top, self._bottom]))

    def arrow(self, start: QPointF, shift: QPointF, color: QColor) -> None:
        """Draw an arrow, in pixels."""
        neck = self.arrowhead(start + shift, start, color, 9)
        self.line(start.x(), start.y(), neck.x(), neck.y(), color, 2)

    def arrowhead(self, tip: QPointF, tail: QPointF, color: QColor, size: float) -> QPointF:
        """Draw a head at `tip`, pointing away from `tail`, and return the middle of its base."""
        shift = tip - tail
        back = shift * (self.theme.px(size) / (math.hypot(shift.x(), shift.y()) or 1))
        side, neck = QPointF(-back.y(), back.x()) * 0.5, tip - back
        self.qt.setPen(Qt.PenStyle.NoPen)
        self.qt.setBrush(color)
        self.qt.drawPolygon([tip, neck + side, neck - side])
        return neck

    def cloud(self, x: Floats, y: Floats, color: QColor) -> None:
        """Draw many small dots. Of those that fall on the same spot, one will do."""
        if not len(x):
            return
        xs, ys, spot = self.px(x), self.py(y), 2.2 * self.theme.scale
        _, kept = np.unique(np.rint(xs / spot) * 4 * FAR + np.rint(ys / spot), return_index=True)
        self.qt.setPen(QPen(color, self.theme.px(3)))
        self.crisply(self.qt.drawPoints, polygon_of(xs[kept], ys[kept]))

    def picture(self, image: QImage, across: Span, up: Span, smooth: bool = True) -> None:
        """Stretch an image, top row first, over a rectangle of the data."""
        corner, opposite = (
            QPointF(self.px(across[0]), self.py(up[1])),
            QPointF(self.px(across[1]), self.py(up[0])),
        )
        self.qt.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        self.qt.drawImage(QRectF(corner, opposite), image)

    def dot(self, x: float, y: float, radius: float, fill: QColor, outline: QColor | None = None) -> None:
        xs, ys, reach = self.px(x), self.py(y), radius * self.theme.scale
        if self._holds(xs, ys):
            self.disc(xs, ys, radius, fill, outline)
            self._placer.taken.append((xs - reach, ys - reach, xs + reach, ys + reach))

    def box_round(self, xs: Iterable[float], ys: Iterable[float], reach: float) -> QRectF:
        """Return the pixels that hold these values of x and y, and marks that `reach` from them in unscaled pixels."""
        across, down, pad = list(map(self.px, xs)), list(map(self.py, ys)), self.theme.px(reach) + 2
        left, top = min(across) - pad, min(down) - pad
        return QRectF(left, top, max(across) + pad - left, max(down) + pad - top) & self.bounds

    def keep_clear(self, x: float, y: float, radius: float) -> None:
        xs, ys, reach = self.px(x), self.py(y), radius * self.theme.scale
        self._placer.taken.append((xs - reach, ys - reach, xs + reach, ys + reach))

    def keep_clear_along(self, start: QPointF, end: QPointF) -> None:
        """Keep labels off a stretch of line, in pixels."""
        reach, (x0, y0), (x1, y1) = self.theme.px(3), (start.x(), start.y()), (end.x(), end.y())
        for share in (0.1, 0.3, 0.5, 0.7):
            x, y = x0 + (x1 - x0) * share, y0 + (y1 - y0) * share
            self._placer.taken.append((x - reach, y - reach, x + reach, y + reach))

    def handle(self, x: float, y: float | None = None) -> None:
        super().handle(self.px(x), None if y is None else self.py(y))

    def label(
        self,
        x: float,
        y: float,
        text: str,
        color: QColor,
        klass: int | None = None,
        link: Hashable = None,
        lit: bool = False,
        optional: bool = False,
    ) -> None:
        """Ask for a label near a point. Earlier labels get the better places; optional ones may get none."""
        xs = min(max(self.px(x), self._left), self._right)
        ys = min(max(self.py(y), self._top), self._bottom)
        self._labels.append(_Label(xs, ys, text, color, klass, link, lit, optional))

    def key(
        self, text: str, color: QColor, klass: int | None = None, dashed: bool = False, filled: bool = False
    ) -> None:
        """Name in a figure's legend what the screen names elsewhere, or only under the mouse."""
        self.legend.append(Name(text, color, klass, dashed, filled))

    @property
    def labelled(self) -> list[str]:
        """Every label that was asked for, in full, whether or not there was room for it."""
        return [*self._readings, *(label.text for label in self._labels)]

    def reading(self, x: float, y: float, name: str, value: str, type_: Type, color: QColor) -> None:
        """Write a number at a place in pixels, where the axes have its name. The two are read as one label."""
        written, self.written = self.written, []
        self.text(x, y, value, type_, color)
        self._readings.append(f"{name}{':' * name[-1:].isdigit()} {value}")
        self.written = [*written, self._readings[-1]]

    def side_labels(self, labels: list[tuple[float, float, str, QColor, Hashable]]) -> None:
        """Name points (x, y, text, colour, link) to the right of the axes, in the order of their heights."""
        type_, left = self.theme.small_bold, self._right + self.theme.px(14)
        bottom = min(self._bottom + max(0, type_.height * len(labels) - self._bottom), self.bounds.bottom())
        labels = sorted(labels, key=lambda label: -label[1])
        gaps = type_.height * np.arange(len(labels))
        wanted = np.clip(self.py(np.array([label[1] for label in labels])), self._top, self._bottom)
        places = np.minimum(np.maximum.accumulate(wanted - gaps), bottom - gaps[-1]) + gaps
        for (x, _, text, color, link), y, place in zip(labels, wanted.tolist(), places.tolist(), strict=True):
            if abs(self.px(x) - self._right) > 0.5:  # in a PDF, a line of no length is an error
                self.line(self.px(x), y, self._right, y, faded(color, 0.3))
            self.line(self._right, y, left - 3, place, faded(color, 0.6))
            width = self.text(left, place, text, type_.fitted(text, self.bounds.right() - left), color)
            self.spot(QRectF(left - 4, place - type_.height / 2 - 2, width + 8, type_.height + 4), link)

    def tag(self, x: float, y: float, text: str, color: QColor) -> None:
        """Ask for a small label right on a point, to be left out if something else is there."""
        self._tags.append((self.px(x), self.py(y), text, color))

    def _place_tags(self) -> None:
        type_ = self.theme.small
        taken = [QRectF(QPointF(x0, y0), QPointF(x1, y1)) for x0, y0, x1, y1 in self._placer.taken]
        for x, y, text, color in self._tags:
            width = type_.width(text) + 4
            box = QRectF(x - width / 2, y - type_.height / 2, width, type_.height)
            if self.area.contains(box) and not any(map(box.intersects, taken)):
                self.box(box, faded(self.colors.card, BACKING), radius=3)
                self.text(x, y, text, type_, color, CENTRE)
                taken.append(box)

    def _goes_to_legend(self, label: _Label, place: Place | None) -> bool:
        """Return whether a label has found no room, and its colour alone would tell what it names."""
        crowded = place is None or any(map(place.box.intersects, self.label_boxes))
        return crowded and [each.color for each in self._labels].count(label.color) == 1

    def place_labels(self) -> None:
        moving = len(self._labels)
        self._labels += self._kept_labels
        self.clip(False)
        pad, marker = self.theme.px(3), self.theme.px(14)
        for index, label in enumerate(self._labels):
            type_ = self.theme.small if label.optional else self.theme.small_bold
            text = type_.elided(label.text, self.area.width() - marker - 2 * pad)
            width = type_.width(text) + 2 * pad + (0 if label.klass is None else marker)
            place = self._placer.place(index, label.x, label.y, width, type_.height, label.optional)
            if self.theme.figure and self._goes_to_legend(label, place):
                self.key(label.text, label.color, label.klass)
                continue
            if place is None:
                continue
            box = place.box
            if place.ring > 1:  # too far off to be read as this point's without a line
                end = min(max(label.x, box.left()), box.right())
                self.line(label.x, label.y, end, box.center().y(), faded(label.color, 0.5))
            backing = self.colors.glow if label.lit else faded(self.colors.card, BACKING)
            self.crisply(self.box, box, backing, None, 1, 4)
            left, middle = box.left() + pad, box.center().y()
            if label.klass is None:
                self.text(left, middle, text, type_, label.color)
            else:
                self.name(left, middle, text, type_, label.klass, width)
            self.label_boxes.append(box)
            extent = (box | QRectF(label.x, label.y, 1, 1)).toAlignedRect().adjusted(-1, -1, 1, 1)
            self.label_extents.append(extent)
            if index < moving:
                self.label_rooms.append(extent.adjusted(-3 * marker, -2 * marker, 3 * marker, 2 * marker))
            if label.link is not None:
                self.link(box.contains, label.link)
        if self._tags:
            self._place_tags()


def _stretches(y: Floats) -> list[slice]:
    """Return the stretches of a curve that lie between its NaNs, where it has gaps."""
    if not np.count_nonzero(gaps := np.isnan(y)):
        return [slice(None)]
    edges = np.flatnonzero(np.diff(gaps, prepend=True, append=True)).tolist()
    return list(map(slice, edges[::2], edges[1::2]))


def _near(pixels: Any) -> Any:
    if type(pixels) is np.ndarray:
        return np.fmax(np.fmin(pixels, FAR), -FAR)
    return float(pixels) if -FAR < pixels < FAR else -FAR if pixels < 0 else FAR


def _distance(point: QPointF, xs: Floats, ys: Floats) -> float:
    """Return about how far a point is from a curve."""
    nearby = point.x() + np.arange(-6, 7)
    return float(np.hypot(nearby - point.x(), np.interp(nearby, xs, ys, FAR, FAR) - point.y()).min())
