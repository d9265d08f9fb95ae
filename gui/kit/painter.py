"""Drawing in pixels. The painter remembers what it wrote and what can be pointed at."""

from collections.abc import Callable, Hashable
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPaintEngine, QPainter, QPen

from losslab.core.base.mask import NO_MASK
from losslab.gui.kit.shapes import shape_of
from losslab.gui.kit.stamps import Stamps, patience_for, stamp_of, text_stamp
from losslab.gui.kit.theme import Theme, Type

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
_NO_PEN, _NO_BRUSH = QPen(Qt.PenStyle.NoPen), QBrush()
ANTIALIASING, RASTER = QPainter.RenderHint.Antialiasing, QPaintEngine.Type.Raster
LARGEST_MARK = 24  # pixels from its middle: a larger one is not stamped
LARGEST_TEXT = 20_000  # pixels of the screen, which bounds the memory that stamps take
_PHASES = 4  # a stamped mark is placed to a quarter of a pixel
_stamps = Stamps()


@lru_cache(maxsize=512)
def _pen(rgba: int, width: float, dashed: bool, capped: bool) -> QPen:
    cap = Qt.PenCapStyle.SquareCap if capped else Qt.PenCapStyle.FlatCap
    pen = QPen(QColor.fromRgba(rgba), width, c=cap, j=Qt.PenJoinStyle.BevelJoin)
    if dashed:
        pen.setDashPattern([5 / width, 4 / width])
    return pen


class Painter:
    def __init__(self, qt: QPainter, theme: Theme, bounds: QRectF) -> None:
        self.qt, self.theme, self.colors, self.bounds = qt, theme, theme.colors, bounds
        self.written: list[str] = []
        self.damaged: list[QRect] = []  # if only a part is being painted
        self._targets: list[Callable[[QPointF], Hashable]] = []
        qt.setRenderHint(ANTIALIASING)
        self.on_screen = qt.paintEngine().type() == RASTER  # or at least in pixels
        self.zoom = qt.deviceTransform().m11()
        self._stamping = self.on_screen and self.zoom in (1, 2, 3)  # at any other zoom a stamp would be blurred

    def pen(self, color: QColor, width: float = 1, dashed: bool = False, capped: bool = False) -> None:
        """Widths scale with the theme, except for hairlines, which are many times quicker to draw."""
        self.qt.setPen(_pen(color.rgba(), width if width == 1 else width * self.theme.stroke, dashed, capped))

    def text(self, x: float, y: float, text: str, type_: Type, color: QColor, align: float = LEFT) -> float:
        """Write plain text with its middle at height y, and return its width."""
        if self.theme.mask is not NO_MASK:
            text = self.theme.mask(text)
        width = type_.width(text)
        left, base = int(x - align * width + 0.5), int(y + type_.drop)
        key, pad = (text, type_, color.rgba(), self.zoom), type_.pixels // 3
        stamp, above = self._stamping and _stamps.find(key, patience_for(text)), type_.pixels + pad
        if stamp is True and self._can_stamp(color, width * above):
            size = int(width) + 2 * pad, above + 2 * pad
            image = text_stamp(
                *size, self.zoom, color, self.colors.card, lambda qt: _write(qt, pad, above, text, type_, color)
            )
            stamp = _stamps.keep(key, image)
        if type(stamp) is bool:
            _write(self.qt, left, base, text, type_, color)
        else:
            self.qt.drawImage(left - pad, base - above, stamp)
        self.written.append(text)
        return width

    def _can_stamp(self, color: QColor, area: float) -> bool:
        stands_out = color.alpha() == 255 and abs(color.green() - self.colors.card.green()) >= 64
        return stands_out and area * self.zoom**2 <= LARGEST_TEXT

    def line(self, x0: float, y0: float, x1: float, y1: float, color: QColor, width: float = 1) -> None:
        self.pen(color, width)
        self.qt.drawLine(QLineF(x0, y0, x1, y1))

    def box(
        self,
        rect: QRectF,
        fill: QColor | None,
        outline: QColor | None = None,
        width: float = 1,
        radius: float = 6,
    ) -> None:
        self._fill_and_outline(fill, outline, width)
        radius *= self.theme.scale
        self.qt.drawRoundedRect(rect, radius, radius)

    def cell_box(
        self, left: int, top: int, width: int, height: int, fill: QColor, outline: QColor | None, thick: bool
    ) -> None:
        """Draw a box just inside a cell. A table has many alike, so on screen one is drawn and stamped."""
        if not self.on_screen or min(width, height) < 1:  # a table may be squeezed flat until its layout settles
            self.box(QRectF(left + 2.5, top + 2.5, width - 5, height - 5), fill, outline, 1.5 if thick else 1)
            return
        stamp = _cell_stamp(
            self.theme, self.zoom, width, height, fill.rgba(), outline.rgba() if outline else None, thick
        )
        self.qt.drawImage(left, top, stamp)

    def disc(self, x: float, y: float, radius: float, fill: QColor | None, outline: QColor | None = None) -> None:
        size = radius * self.theme.scale

        def draw(on: Painter, x: float, y: float) -> None:
            on._fill_and_outline(fill, outline, 1.6)
            on.qt.drawEllipse(QPointF(x, y), size, size)

        self._mark(x, y, size, (fill and fill.rgba(), outline and outline.rgba()), draw)

    def marker(self, x: float, y: float, klass: int, radius: float = 4.5, outline: QColor | None = None) -> None:
        """Draw a class's shape in its colour."""
        size = radius * self.theme.scale

        def draw(on: Painter, x: float, y: float) -> None:
            on._fill_and_outline(self.colors.of(klass), outline, 1)
            on.qt.drawPolygon(shape_of(klass, size).translated(x, y))

        self._mark(x, y, 1.4 * size, ("class", klass, outline and outline.rgba()), draw)

    def _mark(
        self, x: float, y: float, size: float, look: Hashable, draw: Callable[["Painter", float, float], None]
    ) -> None:
        """Draw something that reaches `size` from its middle, or stamp it if the like has been drawn before."""
        if not (self._stamping and 0 < size <= LARGEST_MARK and abs(x) + abs(y) < 1e7):
            draw(self, x, y)
            return
        reach = int(size + self.theme.stroke) + 2
        (left, across), (top, down) = divmod(round(x * _PHASES), _PHASES), divmod(round(y * _PHASES), _PHASES)
        key = (look, size, across, down, self.theme, self.zoom)
        if (stamp := _stamps.find(key)) is True:
            middle = reach + across / _PHASES, reach + down / _PHASES
            image = stamp_of(2 * reach, 2 * reach, self.zoom, lambda qt: draw(_direct(qt, self.theme), *middle))
            stamp = _stamps.keep(key, image)
        if type(stamp) is bool:
            draw(self, left + across / _PHASES, top + down / _PHASES)
        else:
            self.qt.drawImage(left - reach, top - reach, stamp)

    def name(self, x: float, y: float, text: str, type_: Type, klass: int, room: float, align: float = LEFT) -> None:
        """Write a name after its class's shape, shortened to fit the room."""
        gap = self.theme.px(14)
        text = type_.elided(text, room - gap)
        x -= align * (gap + type_.width(text))
        self.marker(x + self.theme.px(5), y, klass)
        self.text(x + gap, y, text, type_, self.colors.of(klass))

    def _fill_and_outline(self, fill: QColor | None, outline: QColor | None, width: float) -> None:
        self.qt.setBrush(_NO_BRUSH if fill is None else fill)
        if outline is None:
            self.qt.setPen(_NO_PEN)
        else:
            self.pen(outline, width)

    def link(self, covers: Callable[[QPointF], bool], link: Hashable) -> None:
        """Say what a part of the drawing stands for. Later parts lie on top."""
        self.locate(lambda point: link if covers(point) else None)

    def locate(self, find: Callable[[QPointF], Hashable]) -> None:
        """The same for many parts at once: `find` gives the link at a point, or None."""
        self._targets.append(find)

    def link_at(self, point: QPointF) -> Hashable:
        return next((link for find in reversed(self._targets) if (link := find(point)) is not None), None)


def _write(qt: QPainter, left: int, base: int, text: str, type_: Type, color: QColor) -> None:
    qt.setFont(type_.font)
    qt.setPen(color)
    qt.drawText(left, base, text.replace("\n", " "))


def _direct(qt: QPainter, theme: Theme) -> Painter:
    """Return a painter that draws every shape itself."""
    painter = Painter(qt, theme, QRectF())
    painter.on_screen = painter._stamping = False
    return painter


@lru_cache(maxsize=128)
def _cell_stamp(
    theme: Theme, zoom: float, width: int, height: int, fill: int, outline: int | None, thick: bool
) -> QImage:
    colors = QColor.fromRgba(fill), None if outline is None else QColor.fromRgba(outline)
    return stamp_of(width, height, zoom, lambda qt: _direct(qt, theme).cell_box(0, 0, width, height, *colors, thick))
