"""The paths on a lit surface, which is turned by dragging it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent

from losslab.core.analysis.landscape.projection import Camera
from losslab.core.analysis.surfaces.view import inside
from losslab.core.base.arrays import Floats
from losslab.core.scene import edits
from losslab.core.scene.surface import Point
from losslab.core.scene.surface_edits import picked_of, start_of
from losslab.core.scene.views.landscape import TILTS
from losslab.core.scene.views.paths import PathsView
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.layer import Layer
from losslab.gui.kit.orbit_view import OrbitView
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.surface_renderer import SurfaceRenderer
from losslab.gui.kit.theme import faded
from losslab.gui.pages.optimizers.marks import color_of
from losslab.gui.pages.optimizers.surfaces.controller import PathsPanel, name_of
from losslab.gui.pages.optimizers.surfaces.trails import link_steps, paint_path, spaced

PIECES = 600  # into which a path is cut at most, so that each step hugs the surface


class Backdrop(NamedTuple):
    relief: Relief
    fine: bool
    names: tuple[str, str]  # of the axes


class SolidView(OrbitView):
    def __init__(self, panel: PathsPanel, move_start: Callable[[Point], None]) -> None:
        super().__init__(self._paint, panel.tr("The paths on the loss as a surface"))
        self.grows = True
        self._panel, self._layer, self._move_start = panel, Layer(), move_start
        self._backdrop: Backdrop | None = None
        self._places: dict[str, Floats] = {}
        self._renderer: SurfaceRenderer | None = None  # as it was painted last
        self._camera, self._turning = Camera(PathsView.turn, PathsView.tilt), False
        self.dragged.connect(self._roll)
        self.turned.connect(self._turn)
        self.refit.connect(partial(self._look_from, PathsView.turn, PathsView.tilt))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        link = self.painter.link_at(event.position()) if self.painter and not self._on_handle(event) else None
        if link is not None and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(link)
        super().mousePressEvent(event)

    def _roll(self, _: int, x: float, y: float) -> None:
        if self._renderer:
            self._move_start(self._renderer.place_at(QPointF(x, y), start_of(self._panel.scene)))

    def _turn(self, round_by: float, up_by: float) -> None:
        view = self._panel.scene.views.paths
        self._look_from((view.turn + round_by) % 360, min(max(view.tilt + up_by, TILTS[0]), TILTS[1]))

    def _look_from(self, turn: float, tilt: float) -> None:
        change = partial(edits.set_view, section="paths", turn=turn, tilt=tilt)
        self._panel.store.edit(self.tr("the view"), change, merge="camera")

    def show_surface(self, backdrop: Backdrop | None, name_places: dict[str, Floats]) -> None:
        view = self._panel.scene.views.paths
        camera = Camera(view.turn, view.tilt)
        self._turning = self._panel.store.dragging and (self._turning or camera != self._camera)
        self._backdrop, self._places, self._camera = backdrop, name_places, camera
        self.update()

    def _paint(self, painter: Sketch) -> None:
        if not self._backdrop:
            return
        (relief, fine, names), px = self._backdrop, painter.theme.px
        room, fine = painter.bounds.adjusted(px(30), px(4), -px(8), -px(6)), fine and not self._turning
        renderer = self._renderer = SurfaceRenderer(relief, self._camera, room)

        def backdrop() -> None:
            renderer.draw_floor(painter, fine)
            renderer.draw_surface(painter, fine, [])
            renderer.draw_axes(painter, names, self.tr("loss"))

        self._layer.paint(painter, self, (self._backdrop, self._camera), backdrop) if fine else backdrop()
        self._paint_paths(painter, partial(_on_surface, renderer))

    def _paint_paths(self, painter: Sketch, project: Callable[[Floats], Floats]) -> None:
        panel, colors, paths = self._panel, painter.colors, self._panel.paths
        pixels, coarse = {key: project(path.points) for key, path in paths.items()}, panel.coarse
        link_steps(painter, pixels)
        for key, path in paths.items():
            color, played, each = color_of(key, colors), panel.played(path), min(8, PIECES // len(path.points)) or 1
            draped = project(_divided(path.points, each)) if each > 1 else pixels[key]
            paint_path(painter, draped[played * each :], color, 1, panel.store.dragging)
            if not panel.store.dragging:  # the lit colours are too strong for a bare line
                paint_path(painter, draped[: played * each + 1], colors.card, 4, False)
            paint_path(painter, draped[: played * each + 1], color, 2, panel.store.dragging)
            dots = pixels[key][: played + 1]
            for place in () if coarse else dots[spaced(dots, painter.theme.px(9))]:
                _disc(painter, place, 3.2, color, colors.card)
            _disc(painter, dots[-1], 5, color, colors.card)
        start, *places = project(np.array([start_of(panel.scene), *(self._places[key] for key in paths)]))
        taken: list[QRectF] = []
        for key, place in zip(paths, places, strict=True):
            _name(painter, place, name_of(key), color_of(key, colors), taken)
        _name(painter, start, self.tr("start"), colors.text, taken)
        _disc(painter, start, 8, colors.text, colors.card)
        if (picked := picked_of(panel.scene)) in paths:
            _disc(painter, pixels[picked][panel.cursor_on(paths[picked])], 9.5, None, colors.text)
        if np.isfinite(start).all():
            painter.handle(*start.tolist())


def _on_surface(renderer: SurfaceRenderer, points: Floats) -> Floats:
    """Return the pixels of points, or NaN for those off the edge."""
    shown = inside(points, (renderer.spans[0], renderer.spans[1]))
    pixels = np.full(points.shape, np.nan)
    pixels[shown] = np.column_stack(renderer.on_surface(*points[shown].T))
    return pixels


@np.errstate(all="ignore")
def _divided(points: Floats, pieces: int) -> Floats:
    places = np.arange((len(points) - 1) * pieces + 1) / pieces
    return np.column_stack([np.interp(places, np.arange(len(points)), each) for each in points.T])


def _disc(painter: Sketch, place: Floats, radius: float, fill: QColor | None, outline: QColor) -> None:
    x, y = place.tolist()
    if np.isfinite(x):
        painter.disc(x, y, radius, fill, outline)


def _name(painter: Sketch, place: Floats, text: str, color: QColor, taken: list[QRectF]) -> None:
    """Write a name above its place, or under the names that are there already."""
    type_, px, (x, y) = painter.theme.small_bold, painter.theme.px, place.tolist()
    if np.isfinite(x):
        box = QRectF(x + px(9), max(0, y - px(9) - type_.height), type_.width(text) + px(8), type_.height)
        while any(map(box.intersects, taken)):
            box.translate(0, type_.height + 1)
        taken.append(box)
        painter.box(box, faded(painter.colors.card, 0.88), radius=4)
        painter.text(box.left() + px(4), box.center().y(), text, type_, color)
