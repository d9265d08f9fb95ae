"""A surface that is turned by dragging it, with a ball that moves W."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from losslab.core.analysis.landscape.loss_slice import draped
from losslab.core.analysis.landscape.projection import Camera
from losslab.core.analysis.landscape.shape import Chord, creases
from losslab.core.scene import edits
from losslab.core.scene.views.landscape import TILTS, LandscapeView
from losslab.gui.kit.layer import Layer
from losslab.gui.kit.orbit_view import OrbitView
from losslab.gui.kit.painter import CENTRE, Painter
from losslab.gui.kit.polygons import polygon_of
from losslab.gui.kit.spoken import lines, told
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.surface_renderer import SurfaceRenderer
from losslab.gui.kit.theme import faded
from losslab.gui.pages.landscape.picture import Picture, loss_color
from losslab.gui.panels import summaries


class Surface(OrbitView):
    def __init__(self, panel: Picture, which: int) -> None:
        super().__init__(self._paint, panel.tr("The loss as a surface"))
        self.grows = True
        self.which = which  # of the pair of losses
        self.caption = ""
        self.chord: Chord | None = None
        self.renderer: SurfaceRenderer | None = None  # as it was painted last
        self._panel, self._layer = panel, Layer()
        self._camera, self._turning = Camera(LandscapeView.turn, LandscapeView.tilt), False
        self.dragging.connect(self._grip)
        self.dragged.connect(self._roll)
        self.nudged.connect(panel.plane_view.nudge)
        self.turned.connect(self._turn)
        self.refit.connect(lambda: self._look_from(LandscapeView.turn, LandscapeView.tilt))
        self.navigation.describe = self._describe

    def _grip(self, held: bool) -> None:
        (self._panel.plane_view.grip if self.holds_handle else self._panel.store.set_dragging)(held)

    def _roll(self, _: int, x: float, y: float) -> None:
        plane_view = self._panel.plane_view
        if self.renderer:
            plane_view.slide(
                plane_view.within(plane_view.snapped(self.renderer.place_at(QPointF(x, y), plane_view.place)))
            )

    def _turn(self, round_by: float, up_by: float) -> None:
        view = self._panel.scene.views.landscape
        self._look_from((view.turn + round_by) % 360, min(max(view.tilt + up_by, TILTS[0]), TILTS[1]))

    def _look_from(self, turn: float, tilt: float) -> None:
        self._panel.store.edit(
            self.tr("the view"), lambda scene: edits.set_view(scene, "landscape", turn=turn, tilt=tilt), merge="camera"
        )

    def refresh(self) -> None:
        view = self._panel.scene.views.landscape
        camera = Camera(view.turn, view.tilt)
        self._turning = self._panel.store.dragging and (self._turning or camera != self._camera)
        self._camera = camera
        self.update()

    def _paint(self, painter: Sketch) -> None:
        panel, px = self._panel, painter.theme.px
        if not panel.ready:
            return
        moving = self._turning or (panel.store.running and panel.store.dragging)
        relief, fine = panel.controller.reliefs[self.which], panel.controller.fine and not moving
        room = painter.bounds.adjusted(px(30), px(26 if self.caption else 4), -px(8), -px(6))
        renderer = self.renderer = SurfaceRenderer(relief, self._camera, room)
        names = panel.axis_title(0), panel.axis_title(1)
        words = names, panel.with_penalty(self.tr("loss"))

        def backdrop() -> None:
            renderer.draw_floor(painter, fine)
            loss_slice = panel.controller.loss_slice
            hinges = creases(loss_slice.scores.head(loss_slice.count), loss_slice.losses[self.which], loss_slice.spans)
            renderer.draw_surface(painter, fine, hinges)
            renderer.draw_axes(painter, *words)
            if len(path := panel.plane_view.cut.path):
                painter.pen(painter.colors.accent, 1.6)
                on_surface = renderer.of_data(*draped(np.vstack([path, (0, 0)]), relief.surface))
                painter.qt.drawPolyline(polygon_of(*on_surface))
            if self.chord:
                self._draw_chord(painter, renderer, self.chord)

        if not fine:  # it will not be shown for long
            backdrop()
        else:
            self._layer.paint(painter, self, (relief, self._camera, words, self.chord), backdrop)
        if self.caption:
            color = loss_color(painter.colors, self.which)
            painter.text(room.center().x(), px(16), self.caption, painter.theme.large_bold, color, CENTRE)
        if panel.plane_view.shows(panel.plane_view.place):
            self._draw_ball(painter, renderer, words[1])

    def _draw_chord(self, painter: Painter, renderer: SurfaceRenderer, chord: Chord) -> None:
        """A convex surface would stay under the straight line between any two of its points."""
        colors, px = painter.colors, painter.theme.px
        a, b = np.array(chord.places).T
        xs, ys = renderer.of_data(a, b, np.array(chord.losses))
        painter.pen(colors.alarm, 2.4)
        painter.qt.drawPolyline(polygon_of(*renderer.on_surface(*np.linspace(chord.places[0], chord.places[2], 41).T)))
        painter.pen(colors.alarm, 1.5, dashed=True)
        painter.qt.drawPolyline(polygon_of(xs[::2], ys[::2]))
        for x, y, loss, side in zip(xs, ys, chord.losses, (1, -1, 1), strict=True):
            painter.disc(x, y, 4.5, colors.alarm, colors.card)
            _tag(painter, x, y + side * px(18), self._panel.figure(loss), colors.alarm, CENTRE)

    def _draw_ball(self, painter: Sketch, renderer: SurfaceRenderer, name: str) -> None:
        panel, colors = self._panel, painter.colors
        place, loss = panel.plane_view.place, panel.controller.here[self.which]
        (x, y), (_, floor), edge = renderer.of_data(*place, loss), renderer.on_floor(*place), renderer.lower_edge(place)
        if edge < floor:
            painter.line(x, edge, x, floor, faded(colors.accent, 0.6))
            painter.disc(x, floor, 3, colors.accent)
        px, reading = painter.theme.px, self.tr("{loss} {value}").format(loss=name, value=panel.figure(loss))
        if renderer.hides(place, loss):
            painter.disc(x, y, 8, faded(colors.accent, 0.35), colors.card)
            _tag(painter, x, y - px(20), self.tr("{reading} (behind)").format(reading=reading), colors.accent, CENTRE)
        else:
            painter.disc(x, y, 8, colors.accent, colors.card)
            _tag(painter, x + px(13), y - px(10), reading, colors.accent)
        painter.handle(x, y)

    def _describe(self) -> str:
        panel = self._panel
        if not panel.ready:
            return ""
        here = told(panel.marker_place(), panel.figure(panel.controller.here[self.which]))
        return lines([self.caption, summaries.relief(panel.controller.reliefs[self.which].surface), here])


def _tag(painter: Painter, x: float, y: float, text: str, color: QColor, align: float = 0) -> None:
    type_, pad = painter.theme.bold, painter.theme.px(4)
    width = type_.width(text) + 2 * pad
    box = QRectF(
        max(0, min(x - align * width, painter.bounds.right() - width)), y - type_.height / 2, width, type_.height
    )
    painter.box(box, faded(painter.colors.card, 0.88), radius=4)
    painter.text(box.left() + pad, y, text, type_, color)
