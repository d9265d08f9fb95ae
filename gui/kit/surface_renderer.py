"""A loss map as a lit surface over its own contours. It is projected with NumPy, and needs no OpenGL."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QTransform

from losslab.core.analysis.landscape.loss_slice import Place
from losslab.core.analysis.landscape.projection import Camera
from losslab.core.analysis.landscape.raster import Cuts, cut_up, height_at, point_under, seen
from losslab.core.base.arrays import Floats, Ints
from losslab.gui.kit.heat import Relief, height_colors
from losslab.gui.kit.painter import LEFT, RIGHT, Painter
from losslab.gui.kit.pictures import rows_in
from losslab.gui.kit.plane_plot import hairline_pen
from losslab.gui.kit.polygons import polygon_of
from losslab.gui.kit.ranges import Span, ticks
from losslab.gui.kit.theme import Colors, faded

LIFT = 0.4  # the share of the box that is left between the floor and the lowest loss
STRETCH = 1.6  # how much wider than true the box may be drawn, to fill its card
COARSE, FINE = (120, 90), (800, 420)  # the most columns and rows of pixels, in motion and at rest
FACETS = 60  # along a side, in a picture that is saved as shapes
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
_SMOOTH = QPainter.RenderHint.SmoothPixmapTransform


def lit_colors(z: Floats, light: Floats, colors: Colors) -> NDArray[np.uint8]:
    """Return the maps' colours, made stronger so that they bear shading."""
    base = 255 * (colors.card.lightness() > 127)
    shares = ((z - LIFT) / (1 - LIFT)).clip(0, 1) ** 0.75
    strong = base + (2.0 if base else 2.6) * (height_colors(shares, colors).astype(float) - base)
    lit = (strong * (0.6 + 0.44 * light[..., None])).clip(0, 255)
    return np.asarray(np.where(z[..., None] > 0, lit, np.array(colors.page.getRgb())[:3]), np.uint8)


class SurfaceRenderer:
    """Where the points of one relief land on a canvas."""

    def __init__(self, relief: Relief, camera: Camera, room: QRectF) -> None:
        self.relief, self.camera = relief, camera
        self.spans: list[Span] = [
            (float(axis[0]), float(axis[-1])) for axis in (relief.surface.across, relief.surface.up)
        ]
        self._middle = room.center()
        wide, tall = max(1, room.width() / 2 / camera.reach[0]), max(1, room.height() / 2 / camera.reach[1])
        self._wide, self._tall = min(wide, STRETCH * tall), min(tall, 1.25 * wide)

    @cached_property
    def z(self) -> Floats:
        """Where the loss is undefined there is no surface, so it lies on the floor."""
        loss = self.relief.surface.loss
        return np.where(np.isnan(loss), 0, self.height(loss))

    def height(self, loss: Any) -> Any:
        low, high = self.relief.span
        return LIFT + (1 - LIFT) * np.fmax(np.fmin((loss - low) / (high - low), 1), 0)  # NaN goes to the top

    def pixels(self, right: Any, up: Any) -> tuple[Any, Any]:
        return self._middle.x() + self._wide * right, self._middle.y() - self._tall * up

    def of_box(self, x: Any, y: Any, z: Any) -> tuple[Any, Any]:
        return self.pixels(*self.camera.project(x, y, z))

    def _in_box(self, a: Any, b: Any) -> tuple[Any, Any]:
        x, y = (2 * (value - low) / (high - low) - 1 for value, (low, high) in zip((a, b), self.spans, strict=True))
        return x, y

    def of_data(self, a: Any, b: Any, loss: Any) -> tuple[Any, Any]:
        return self.of_box(*self._in_box(a, b), self.height(loss))

    def on_floor(self, a: Any, b: Any) -> tuple[Any, Any]:
        return self.of_box(*self._in_box(a, b), 0)

    def on_surface(self, a: Floats, b: Floats) -> tuple[Any, Any]:
        x, y = self._in_box(a, b)
        return self.of_box(x, y, height_at(self.z, x, y))

    def place_at(self, point: QPointF, near: Place) -> Place:
        right, up = (point.x() - self._middle.x()) / self._wide, (self._middle.y() - point.y()) / self._tall
        found = point_under(self.camera, self.z, right, up, self._in_box(*near))
        a, b = (low + (high - low) * (value + 1) / 2 for value, (low, high) in zip(found, self.spans, strict=True))
        return a, b

    def lower_edge(self, place: Place) -> float:
        """Return how far down the canvas the surface comes, in the column of a place."""
        right, _ = self.camera.project(*self._in_box(*place), 0)
        return float(self.pixels(0, cut_up(self.camera, self.z, np.array([right]), 40).up.min())[1])

    def hides(self, place: Place, loss: float) -> bool:
        """Return whether a nearer part of the surface stands in front of a point."""
        x, y = self._in_box(*place)
        right, up = self.camera.project(x, y, self.height(loss))
        cuts = cut_up(self.camera, self.z, np.array([right]), 40)
        nearer = self.camera.distance(cuts.x, cuts.y) < self.camera.distance(x, y)
        return bool((cuts.up[nearer] > up + 0.03).any())

    def draw_floor(self, painter: Painter, fine: bool) -> None:
        qt, colors = painter.qt, painter.colors
        xs, ys = self.of_box(_CORNERS[:, 0], _CORNERS[:, 1], 0)
        qt.setPen(Qt.PenStyle.NoPen)
        qt.setBrush(colors.page)
        if painter.on_screen:
            image = self.relief.image_for(painter.theme)
            across, down = QPointF(xs[2] - xs[3], ys[2] - ys[3]), QPointF(xs[0] - xs[3], ys[0] - ys[3])
            across, down = across / image.width(), down / image.height()
            qt.setBrush(_stretched(image, QTransform(across.x(), across.y(), down.x(), down.y(), xs[3], ys[3])))
        qt.setRenderHints(_SMOOTH | QPainter.RenderHint.Antialiasing, fine)
        qt.drawPolygon(polygon_of(xs, ys))
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        hairline_pen(painter, colors.card if painter.on_screen else colors.outline)
        for lines in self.relief.lines.values() if fine else ():
            for line in lines:
                qt.drawPolyline(polygon_of(*self.on_floor(*line.T)))
        hairline_pen(painter, colors.border)
        qt.setBrush(Qt.BrushStyle.NoBrush)
        qt.drawPolygon(polygon_of(xs, ys))

    def draw_axes(self, painter: Painter, names: tuple[str, str], title: str) -> None:
        """Name the floor's two near edges, and give a key to the colours: a slanted view hides heights."""
        colors, px, type_ = painter.colors, painter.theme.px, painter.theme.small
        for name, across, up in zip(names, (0, 1), (1, 0), strict=True):
            near = -1 if self.camera.distance(across, up) > 0 else 1
            x, y = self.of_box(near * across, near * up, 0)
            align, x = (RIGHT, x - px(10)) if x < self._middle.x() else (LEFT, x + px(10))
            beyond = max(0, type_.width(name) - (x if align == RIGHT else painter.bounds.right() - x))
            x, y = x + (beyond if align == RIGHT else -beyond), y + px(14) + beyond  # along the edge, which slopes
            painter.text(x, min(y, painter.bounds.bottom() - px(8)), name, type_, colors.muted, align)
        key = QRectF(0, px(22), px(10), min(px(110), painter.bounds.height() / 4))
        if key.height() > px(40):
            shades = lit_colors(np.linspace(1, LIFT, 24), np.full(24, 0.9), colors).tolist()
            for band, channels in zip(rows_in(key, len(shades)), shades, strict=True):
                painter.qt.fillRect(band.toAlignedRect(), QColor(*channels))
            painter.text(0, px(8), title, type_, colors.muted)
            for value, text in ticks(self.relief.span, key.height() / px(26)):
                y = float(np.interp(value, self.relief.span, (key.bottom(), key.top())))
                painter.text(key.right() + px(5), y, text, type_, colors.muted)

    def draw_surface(self, painter: Painter, fine: bool, creases: list[Floats]) -> None:
        if not painter.on_screen:
            self._draw_facets(painter)
            return
        qt, half = painter.qt, self.camera.half_width
        most_columns, most_rows = FINE if fine else COARSE
        columns = int(np.clip(2 * half * self._wide, 2, most_columns))
        rights = half * (2 * (np.arange(columns) + 0.5) / columns - 1)
        cuts = cut_up(self.camera, self.z, rights, most_rows * 2 // 3)
        lowest, highest = cuts.up.min(axis=1), cuts.up.max(axis=1)
        pitch = max(float(highest.max() - lowest.min()) / (most_rows - 4), 1e-6)
        bottom = float(lowest.min()) - 2 * pitch
        depths, rim = seen((cuts.up - bottom) / pitch, most_rows)

        texture = self._texture(painter.colors, 720 if fine else 160, fine)
        last = len(texture) - 1
        texels = ((cuts.y + 1) * (last / 2)).astype(np.intp) * len(texture) + ((cuts.x + 1) * (last / 2)).astype(int)
        pixels = texture.take(texels).take(depths + cuts.x.shape[1] * np.arange(columns)[:, None])
        underside = np.arange(most_rows) < rim[:, None]
        pixels[underside] -= (pixels[underside] >> 2) & 0x3F3F3F  # a quarter darker
        # Qt stretches an upright image much faster than one that it must turn.
        image = QImage(pixels.T[::-1].tobytes(), columns, most_rows, QImage.Format.Format_RGB32).copy()

        corner = self.pixels(-half, bottom + pitch * most_rows)
        placing = QTransform(2 * half * self._wide / columns, 0, 0, pitch * self._tall, *corner)
        outline = self.pixels(np.append(rights, rights[::-1]), np.append(highest, lowest[::-1]))
        qt.setPen(Qt.PenStyle.NoPen)
        qt.setBrush(_stretched(image, placing))
        qt.setRenderHint(_SMOOTH)
        qt.setRenderHint(QPainter.RenderHint.Antialiasing, fine)
        qt.drawPolygon(polygon_of(*outline))
        _line_pen(painter, faded(painter.colors.muted, 0.75), fine)
        qt.drawPolyline(polygon_of(*self.pixels(rights, cuts.up[:, 0])))
        if creases:
            self._draw_creases(painter, np.array(creases), cuts, depths, placing, fine)
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _draw_creases(
        self, painter: Painter, creases: Floats, cuts: Cuts, depths: Ints, placing: QTransform, fine: bool
    ) -> None:
        """Draw the stretches of each crease that nothing is in front of."""
        a, b = np.linspace(creases[:, 0], creases[:, 1], 80 if fine else 16).T
        (x, y), (xs, ys) = self._in_box(a, b), self.on_surface(a, b)
        column = ((xs - placing.dx()) / placing.m11()).clip(0, depths.shape[0] - 1).astype(int)
        row = (depths.shape[1] - (ys - placing.dy()) / placing.m22()).clip(0, depths.shape[1] - 1).astype(int)
        depth = depths[column, row]
        shown = np.hypot(cuts.x[column, depth] - x, cuts.y[column, depth] - y) < 0.15
        both = shown[:, :-1] & shown[:, 1:]
        ends = (np.stack([each[:, :-1][both], each[:, 1:][both]], axis=1).ravel() for each in (xs, ys))
        _line_pen(painter, faded(QColor("black"), 0.5), fine)
        painter.qt.drawLines(polygon_of(*ends).toList())

    def _texture(self, colors: Colors, side: int, fine: bool) -> NDArray[np.uint32]:
        """Return the lit colours from above, stretched smoothly."""
        z = self.z if fine else self.z[:: 1 + len(self.z) // 64, :: 1 + len(self.z) // 64]
        lit = lit_colors(z, self.camera.light(z), colors)
        small = QImage(lit.tobytes(), len(z), len(z), 3 * len(z), QImage.Format.Format_RGB888)
        large = small.convertedTo(QImage.Format.Format_RGB32).scaled(
            side, side, mode=Qt.TransformationMode.SmoothTransformation
        )
        return np.frombuffer(large.constBits(), np.uint32).reshape(side, side).copy()

    def _draw_facets(self, painter: Painter) -> None:
        stride = max(1, (len(self.z) - 1) // FACETS)
        facets = self.camera.facets(self.z[::stride, ::stride])
        corners = polygon_of(*(each.ravel() for each in self.pixels(facets.right, facets.up))).toList()
        for index, channels in enumerate(lit_colors(facets.height, facets.light, painter.colors).tolist()):
            painter.pen(color := QColor(*channels))  # or the joins would show
            painter.qt.setBrush(color)
            painter.qt.drawConvexPolygon(corners[4 * index : 4 * index + 4])


def _line_pen(painter: Painter, color: QColor, fine: bool) -> None:
    if fine:
        painter.pen(color, 1.2)
    else:
        hairline_pen(painter, color)


def _stretched(image: QImage, transform: QTransform) -> QBrush:
    brush = QBrush(image)
    brush.setTransform(transform)
    return brush
