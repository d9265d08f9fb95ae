"""A themed plot. pyqtgraph keeps the view, with panning and zooming; one function paints all the marks.

An item for each curve and label would cost more than a frame to keep in step, so a panel gives a
function instead, which draws the latest result on a `Chart`.
"""

from collections.abc import Callable
from functools import cached_property, partial

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsView, QSizePolicy

from losslab.core.base.numerals import brief
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.damage import Damage, Part
from losslab.gui.kit.drag import Drag
from losslab.gui.kit.exceptions import reported
from losslab.gui.kit.kept import ChartLayer, Kept
from losslab.gui.kit.layer import Layer
from losslab.gui.kit.navigation import ARROWS, STRIDES, KeyboardNavigation
from losslab.gui.kit.painter import CENTRE, RIGHT
from losslab.gui.kit.placement import LabelCache
from losslab.gui.kit.ranges import Span, power_ticks, sound, ticks
from losslab.gui.kit.spoken import Spoken, announce, lines, listed
from losslab.gui.kit.theme import Theme, grown_theme, theme_of

Ticks = list[tuple[float, str]]

_ZOOMS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}
CRUSHED = 45  # unscaled pixels: in lower axes, words spill out of their parts
PAN = 0.1  # of the view, for one key press


class Plot(pg.GraphicsView, Spoken):  # type: ignore[misc]
    pointed = Signal(object)  # the link under the mouse or the keys, or None
    picked = Signal(object)  # the link that was clicked or entered
    dragging = Signal(bool)
    took = Signal(int)  # which of the handles the mouse or the keys now hold
    dragged = Signal(float, float)  # where a handle was taken, in data coordinates
    nudged = Signal(int, int)  # arrow keys: steps across and up
    moved = Signal()  # the user panned or zoomed
    refit = Signal()  # the user asked for the automatic range again
    UNSET = ((0.0, 1.0), (0.0, 1.0))  # the spans of a plot that has had nothing to show

    def __init__(self, draw: Callable[[Chart], None], name: str) -> None:
        super().__init__(background=None)
        self._draw = draw
        self.chart: Chart | None = None  # what was painted last
        self.spans: tuple[Span, Span] = self.UNSET
        self.pinned: tuple[Span, Span] | None = None  # spans that hold, whatever the panel asks for, as in a film
        self.x_title = self.y_title = ""
        self.figure_titles = ("", "")  # across and up, for axes that on screen are plain from what is round them
        self.x_ticks = self.y_ticks = self.grid = True
        self.x_powers = False  # whether x is a logarithm
        self.headroom, self.footroom = 9, 0  # unscaled pixels above and below the axes, for the panel to draw in
        self.sideroom = 10  # and to their right
        self.leftroom = 0  # and to the left of their ticks
        self.plain_width = 440  # pixels: in a wider plot the type grows
        self.more_axes: Kept | None = None  # the panel's own ticks and names
        self.still: Kept | None = None  # curves and labels under the marks that move
        self.navigation = KeyboardNavigation(self, self.pointed, self.picked)
        self.held = 0  # the handle that a drag or the arrow keys move
        self._said: list[str] = []  # the text that the panel wrote, besides its labels
        self._drag = Drag(self.dragging.emit)
        self._panning = False
        self._label_cache, self._axes = LabelCache(), Layer()
        self._laid_out: tuple[object, QRectF, Ticks] | None = None
        self._still_layer, self._damage = ChartLayer(), Damage()
        self.zoomable = False, False  # across, and up

        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(False)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def written(self) -> list[str]:
        """The text on show."""
        return self.chart.written if self.chart else []

    @property
    def titles(self) -> tuple[str, str]:
        across, up = self.figure_titles if theme_of(self).figure else ("", "")
        return self.x_title or across, self.y_title or up

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(100, theme_of(self).px(84))

    def redraw(
        self, x: Span | None = None, y: Span | None = None, *, parts: Callable[[Chart], list[Part]] | None = None
    ) -> None:
        """With `parts`, which must cover all that can change but the labels, only those that did are painted again."""
        self.spans = self.pinned or (sound(x) if x else self.spans[0], sound(y) if y else self.spans[1])
        chart, viewport = self.chart, self.viewport()
        layout = self._axes_subject(), self._laid_out, theme_of(self), self.more_axes and self.more_axes.subject
        if chart and chart.area.height() < chart.theme.px(CRUSHED):
            parts = None
        region = self._damage.region(viewport.rect(), layout, parts(chart) if parts and chart else ())
        for room in chart.label_rooms if parts and chart else ():
            region += room
        viewport.update(region)

    def _axes_subject(self) -> object:
        rooms = self.headroom, self.footroom, self.sideroom, self.leftroom
        return self.spans, rooms, self.x_title, self.y_title, self.figure_titles, self.x_ticks, self.y_ticks

    def allow_zoom(self, x: bool, y: bool = False) -> None:
        self.zoomable = x, y

    @cached_property
    def _view(self) -> pg.ViewBox:
        """It is made when first needed, as most plots are never panned."""
        view = pg.ViewBox(enableMenu=False, defaultPadding=0)
        view.disableAutoRange()
        view.sigRangeChangedManually.connect(self._follow_view)
        self.addItem(view)
        return view

    def paintEvent(self, event: QPaintEvent) -> None:
        """The view box has nothing to show, so Qt's scene is left out of painting."""
        labels = self.chart.label_extents if self.chart else []
        with QPainter(self.viewport()) as qt, reported():
            self._paint(qt, event.region())
        if self.chart and labels != self.chart.label_extents:
            self._finish_labels(event.region(), labels, self.chart.label_extents)

    def _finish_labels(self, painted: QRegion, before: list[QRect], after: list[QRect]) -> None:
        """A label finds its place while it is painted, so now and then it leaves the region that was."""
        moved = QRegion()
        for extent in (*before, *after):
            if (extent in before) != (extent in after):
                moved += extent
        if not (missed := (moved - painted) & self.viewport().visibleRegion()).isEmpty():
            QTimer.singleShot(0, self, partial(self.viewport().update, missed))

    def _paint(self, qt: QPainter, region: QRegion) -> None:
        theme, bounds = grown_theme(self, self.plain_width), QRectF(self.viewport().rect())
        axes = self._axes_subject(), theme, bounds
        if self._laid_out is None or self._laid_out[0] != axes:
            self._laid_out = axes, *self._lay_out(theme, bounds)
        _, area, up = self._laid_out
        label_cache = LabelCache() if theme.figure else self._label_cache  # a figure owes nothing to the last frame
        chart = self.chart = Chart(qt, theme, bounds, area, self.spans, label_cache)
        chart.damaged = list(region) if region.rectCount() > 1 else []  # type: ignore[call-overload]
        self._label_cache.next_frame()

        self._paint_background(chart, (axes, self.x_powers, self.grid, self.more_axes and self.more_axes.subject), up)
        chart.clip(True)
        self._draw(chart)
        self._said = chart.written.copy()
        chart.place_labels()
        if self.navigation.shows_focus(chart):
            self.navigation.paint_focus(chart)
            if len(chart.handles) > 1:
                held = chart.handles[self.held % len(chart.handles)][0].center()
                chart.disc(held.x(), min(held.y(), bounds.bottom()), 12, None, theme.colors.accent)

    def _lay_out(self, theme: Theme, bounds: QRectF) -> tuple[QRectF, Ticks]:
        """Return the area inside the axes, and the ticks up its side."""
        type_, px, (x_title, y_title) = theme.small, theme.px, self.titles
        top = px(self.headroom + 15 * bool(y_title))
        below = px(self.footroom + 20 * self.x_ticks + 18 * bool(x_title)) or px(8)
        height = max(10.0, bounds.height() - top - below)
        up = ticks(self.spans[1], height / px(34)) if self.y_ticks else []
        if len(up) == 1:
            up = ticks(self.spans[1], height / px(16))
        left = round(max([px(20), *(type_.width(text) for _, text in up)]) + px(8)) if up else px(4)
        left += px(self.leftroom)
        return QRectF(left, top, max(10.0, bounds.width() - left - px(self.sideroom)), height), up

    def _paint_background(self, chart: Chart, axes: object, up: Ticks) -> None:
        still = self.still

        def draw(on: Chart) -> None:
            self._axes.paint(on, self, axes, lambda: self._draw_axes(on, up))
            on.written.clear()  # what is left is what the plot says, without its axes
            if still:
                on.clip(True)
                still.draw(on)

        if still:
            self._still_layer.paint(chart, self, Kept((axes, still.subject), draw))
        else:
            draw(chart)

    def _draw_axes(self, chart: Chart, up: Ticks) -> None:
        colors, type_, px, area = chart.colors, chart.theme.small, chart.theme.px, chart.area
        chart.qt.fillRect(chart.bounds, colors.card)
        for value, text in up:
            y = round(chart.py(value))
            if self.grid:
                chart.qt.fillRect(QRectF(area.left(), y, area.width(), 1), colors.grid if value else colors.border)
            chart.text(area.left() - px(7), y, text, type_, colors.muted, RIGHT)
        if self.x_ticks:
            self._write_x_ticks(chart)
        x_title, y_title = self.titles
        if x_title:
            title = type_.elided(x_title, area.width() + 2 * px(self.sideroom))
            chart.text(area.center().x(), area.bottom() + px(28), title, type_, colors.muted, CENTRE)
        if y_title:
            chart.text(0, px(8), type_.elided(y_title, chart.bounds.width()), type_, colors.muted)
        if self.more_axes:
            self.more_axes.draw(chart)

    def _write_x_ticks(self, chart: Chart) -> None:
        type_, area, px = chart.theme.small, chart.area, chart.theme.px
        mark = power_ticks if self.x_powers else ticks
        across = mark(self.spans[0], area.width() / px(48))
        if len(across) < 3:
            across = mark(self.spans[0], area.width() / px(24))
        widest = max((type_.width(text) for _, text in across), default=0)
        if widest > px(36):
            across = mark(self.spans[0], area.width() / (widest + px(16)))
        for value, text in across:
            half = type_.width(text) / 2
            x = min(max(chart.px(value), half), chart.bounds.right() - half)
            chart.text(x, area.bottom() + px(12), text, type_, chart.colors.muted, CENTRE)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.viewport().update()

    def _hand_to_view(self) -> bool:
        """Bring the view box up to date before it pans or zooms. Return whether it may."""
        if not (self.chart and any(self.zoomable)):
            return False
        self._view.setMouseEnabled(*self.zoomable)
        self._view.setGeometry(self.chart.area)
        self._view.setRange(xRange=self.spans[0], yRange=self.spans[1], padding=0)
        self._view.updateMatrix()
        return True

    def _follow_view(self) -> None:
        (x0, x1), (y0, y1) = self._view.viewRange()
        self.redraw((x0, x1), (y0, y1))
        self.moved.emit()

    def _handle_at(self, point: QPointF) -> QPointF | None:
        handle = self.chart.handle_at(point) if self.chart else None
        return self.chart.handles[handle][1] if self.chart and handle is not None else None

    def _take(self, handle: int) -> None:
        self.held = handle
        self.viewport().update()  # the focus ring moves to it
        self.took.emit(handle)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self.chart:
            event.ignore()
        elif (anchor := self._handle_at(event.position())) is not None:
            if (handle := self.chart.handle_at(event.position())) is not None:
                self._take(handle)
            self._drag.press(event, anchor)
        elif (link := self.chart.link_at(event.position())) is not None:
            self.picked.emit(link)
        elif self._hand_to_view():
            self._panning = True
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._panning:
            super().mouseMoveEvent(event)
        elif self.chart and (point := self._drag.move(event)) is not None:
            self.dragged.emit(*self.chart.data_at(point))
        elif self.chart:
            on_handle = self._handle_at(event.position()) is not None
            self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if on_handle else Qt.CursorShape.ArrowCursor)
            self.pointed.emit(self.chart.link_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag.release(event)
        if self._panning and not event.buttons() & Qt.MouseButton.LeftButton:
            self._panning = False
            super().mouseReleaseEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._drag.end()
        self._axes, self._still_layer = Layer(), ChartLayer()  # the next topic can use their megabytes

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._handle_at(event.position()) is None:
            self.refit.emit()
        else:
            self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._drag.active and self._hand_to_view():
            QGraphicsView.wheelEvent(self, event)
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def contextMenuEvent(self, event: QEvent) -> None:
        event.ignore()  # the panel has the menu

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.navigation.follow_focus(event)
        self.redraw()

    focusOutEvent = focusInEvent

    def keyPressEvent(self, event: QKeyEvent) -> None:
        moves = bool(self.chart and self.chart.handles)
        event.setAccepted(self.navigation.take_key(event, self.chart, arrows=not moves) or self._take_key(event))
        self.redraw()  # any key shows the focus
        if event.isAccepted():
            announce(self)

    def _take_key(self, event: QKeyEvent) -> bool:
        key, handles = Qt.Key(event.key()), len(self.chart.handles) if self.chart else 0
        stride = 10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
        if key in ARROWS and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            if self._hand_to_view():
                across, up = (
                    PAN * way * (high - low) for way, (low, high) in zip(ARROWS[key], self.spans, strict=True)
                )
                self._view.translateBy(x=across, y=up * self.zoomable[1])
                self._follow_view()
        elif key in ARROWS:
            self.nudged.emit(ARROWS[key][0] * stride, ARROWS[key][1] * stride)
        elif key in STRIDES and handles > 1:
            self._take((self.held + STRIDES[key]) % handles)
        elif key in _ZOOMS and self._hand_to_view():
            self._view.scaleBy([_ZOOMS[key] if free else 1 for free in self.zoomable], self._focal_point())
            self._follow_view()
        elif key == Qt.Key.Key_Home:
            self.refit.emit()
        else:
            return False
        return True

    def _focal_point(self) -> tuple[float, float]:
        """Return where the keys are, as the mouse would be: on the handle, or else in the middle."""
        assert self.chart
        handles = self.chart.handles
        return self.chart.data_at(handles[self.held % len(handles)][1] if handles else self.chart.area.center())

    def _fresh_chart(self) -> Chart | None:
        """The scene may have changed since the last frame."""
        if not self.isVisible():
            return None
        if not self.viewport().paintingActive():
            self.viewport().grab()
        return self.chart

    def _readings(self, chart: Chart) -> str:
        return listed([self.navigation.place(), *chart.labelled])

    def spoken_value(self) -> str:
        chart = self._fresh_chart()
        return (self.navigation.spot_name(chart) or self._readings(chart)) if chart else ""

    def spoken_summary(self) -> str:
        if (chart := self._fresh_chart()) is None:
            return ""
        across = tuple(10 ** min(end, 308) for end in self.spans[0]) if self.x_powers else self.spans[0]
        axes = (
            text.format(title=title, low=brief(low, 3), high=brief(high, 3))
            for text, title, (low, high), shown in (
                (self.tr("Across: {title}, from {low} to {high}"), self.x_title, across, self.x_ticks),
                (self.tr("Up: {title}, from {low} to {high}"), self.y_title, self.spans[1], self.y_ticks),
            )
            if shown and title
        )
        return lines([listed(axes), self.navigation.summary(chart) or listed(self._said), self._readings(chart)])
