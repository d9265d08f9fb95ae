"""The mean loss as a surface to turn in the hand. It is projected with NumPy, and needs no OpenGL."""

from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtGui import QBrush, QColor, QPainter

from losslab.core.analysis.landscape.projection import Camera
from losslab.core.analysis.landscape.survey import draped
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.scene import edits
from losslab.core.scene.views.landscape import TILTS, LandscapeView
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.layer import Layer
from losslab.gui.kit.orbit_view import OrbitView
from losslab.gui.kit.painter import CENTRE, RIGHT, Painter
from losslab.gui.kit.polygons import polygon_of
from losslab.gui.kit.ranges import Span, ticks
from losslab.gui.kit.spoken import lines, told
from losslab.gui.kit.theme import THEMES, blend, faded
from losslab.gui.pages.landscape.controller import SliceController
from losslab.gui.pages.landscape.picture import Picture, loss_color, map_rows
from losslab.gui.pages.landscape.terrain import Terrain
from losslab.gui.panels import summaries
from losslab.gui.state.store import Store

QUICK_SIDE, FULL_SIDE = 12, 30  # facets along a side, in motion and at rest
SHADES = 32
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)


@lru_cache(maxsize=4096)
def _brush(theme: str, which: int, height: int, light: int) -> QBrush:
    colors = THEMES[theme]
    tint = blend(colors.softmax if which else colors.accent, colors.card, 0.14 + 0.66 * height / SHADES)
    return QBrush(blend(tint, QColor("black"), 0.76 + 0.24 * light / SHADES))


class Stage:
    """Where the points of one relief land on a canvas."""

    def __init__(self, relief: Relief, camera: Camera, painter: Painter) -> None:
        self.relief, self.camera, self.painter = relief, camera, painter
        px, surface = painter.theme.px, relief.surface
        self.spans: list[Span] = [(float(axis[0]), float(axis[-1])) for axis in (surface.across, surface.up)]
        room = painter.bounds.adjusted(px(30), px(24), -px(8), -px(14))
        self._middle = room.center()
        wide, tall = room.width() / 2 / camera.reach[0], room.height() / 2 / camera.reach[1]
        self._wide, self._tall = min(wide, 1.4 * tall), min(tall, 1.4 * wide)  # a little stretch fills the card

    def pixels(self, right: Any, up: Any) -> tuple[Any, Any]:
        return self._middle.x() + self._wide * right, self._middle.y() - self._tall * up

    def of_box(self, x: Any, y: Any, z: Any) -> tuple[Any, Any]:
        return self.pixels(*self.camera.project(x, y, z))

    def height(self, loss: Any) -> Any:
        low, high = self.relief.span
        return np.nan_to_num((loss - low) / (high - low), nan=1).clip(0, 1)

    def of_data(self, a: Any, b: Any, loss: Any) -> tuple[Any, Any]:
        x, y = (2 * (value - low) / (high - low) - 1 for value, (low, high) in zip((a, b), self.spans, strict=True))
        return self.of_box(x, y, self.height(loss))

    def draw_frame(self) -> None:
        """Draw the floor with its two axes named, and a scale of heights up the leftmost corner."""
        painter, colors, px = self.painter, self.painter.colors, self.painter.theme.px
        xs, ys = self.of_box(_CORNERS[:, 0], _CORNERS[:, 1], 0)
        painter.pen(colors.border)
        painter.qt.setBrush(colors.page)
        painter.qt.drawPolygon(polygon_of(xs, ys))
        for name, across, up in (("a", 0, 1.18), ("b", 1.18, 0)):
            near = -1 if self.camera.distance(across, up) > 0 else 1
            x, y = self.of_box(near * across, near * up, 0)
            painter.text(
                x, min(y + px(4), painter.bounds.bottom() - px(8)), name, painter.theme.small, colors.muted, CENTRE
            )
        across, up = _CORNERS[xs.argmin()]
        (x, foot), (_, top) = self.of_box(across, up, 0), self.of_box(across, up, 1)
        if foot - top > px(30):
            painter.line(x, foot, x, top, colors.muted)
            for value, text in ticks(self.relief.span, (foot - top) / px(22)):
                y = foot + (top - foot) * float(self.height(value))
                painter.line(x - px(3), y, x, y, colors.muted)
                painter.text(x - px(5), y, text, painter.theme.tiny.fitted(text, x - px(5)), colors.muted, RIGHT)

    def draw_surface(self, which: int, side: int) -> None:
        loss, qt, theme = self.relief.surface.loss, self.painter.qt, self.painter.theme.name
        stride = max(1, (len(loss) - 1) // side)
        facets = self.camera.facets(self.height(loss[::stride, ::stride]))
        corners = polygon_of(*(each.ravel() for each in self.pixels(facets.right, facets.up))).toList()
        heights, lights = ((SHADES * each).astype(int).tolist() for each in (np.sqrt(facets.height), facets.light))
        self.painter.pen(faded(self.painter.colors.text, 0.16))
        qt.setRenderHint(QPainter.RenderHint.Antialiasing, side == FULL_SIDE)
        for index, shade in enumerate(zip(heights, lights, strict=True)):
            qt.setBrush(_brush(theme, which, *shade))
            qt.drawConvexPolygon(corners[4 * index : 4 * index + 4])
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def draw_path(self, path: Floats) -> None:
        self.painter.pen(self.painter.colors.text, 1.6)
        self.painter.qt.drawPolyline(polygon_of(*self.of_data(*draped(path, self.relief.surface))))


class BowlPanel(Picture):
    which: int  # of the pair of losses

    def __init__(self, store: Store, terrain: Terrain, controller: SliceController) -> None:
        super().__init__(store, terrain, controller)
        self._layer = Layer()
        self._camera, self._turning = Camera(LandscapeView.turn, LandscapeView.tilt), False
        self.canvas = OrbitView(self._draw, self.tr("The loss as a surface"))
        self.canvas.dragging.connect(store.set_dragging)
        self.canvas.turned.connect(self._turn)
        self.canvas.refit.connect(lambda: self._look_from(LandscapeView.turn, LandscapeView.tilt))
        self.canvas.navigation.describe = self._describe
        self.body.addWidget(self.canvas, 1)

    def _turn(self, round_by: float, up_by: float) -> None:
        view = self.scene.views.landscape
        self._look_from((view.turn + round_by) % 360, min(max(view.tilt + up_by, TILTS[0]), TILTS[1]))

    def _look_from(self, turn: float, tilt: float) -> None:
        self.store.edit(
            self.tr("the view"), lambda scene: edits.set_view(scene, "landscape", turn=turn, tilt=tilt), merge="camera"
        )

    def subject(self) -> object:
        controller, view = self.controller, self.scene.views.landscape
        camera = view.turn, view.tilt, self.store.dragging
        return (
            super().subject(),
            controller.reliefs[self.which],
            controller.survey.count,
            camera,
            self.terrain.place,
            self._remark(),
        )

    def _remark(self) -> str:
        """Say what shapes the surface."""
        raise NotImplementedError

    def refresh(self) -> None:
        controller, view = self.controller, self.scene.views.landscape
        title = self.tr("{loss}, mean of {count}")
        title = title.format(loss=self.loss_name(self.which), count=f"{controller.survey.count:,}")
        self.entitle(title, self._remark())
        camera = Camera(view.turn, view.tilt)
        self._turning = self.store.dragging and (self._turning or camera != self._camera)
        self._camera = camera
        self.canvas.update()

    def _draw(self, painter: Painter) -> None:
        if not self.ready:
            return
        controller, terrain, colors = self.controller, self.terrain, painter.colors
        stage = Stage(controller.reliefs[self.which], self._camera, painter)
        side = FULL_SIDE if controller.fine and not self._turning else QUICK_SIDE

        def backdrop() -> None:
            stage.draw_frame()
            stage.draw_surface(self.which, side)
            if len(terrain.cut.path):
                stage.draw_path(np.vstack([terrain.cut.path, (0, 0)]))

        self._layer.paint(painter, self.canvas, (stage.relief, self._camera, side), backdrop)
        if terrain.shows(terrain.place):
            loss = controller.here[self.which]
            painter.disc(*stage.of_data(*terrain.place, loss), 6, colors.accent, colors.card)
            painter.disc(painter.theme.px(6), painter.theme.px(10), 5, colors.accent, colors.card)
            text = self.tr("{loss} {value}").format(loss=self.with_penalty(self.tr("loss")), value=self.figure(loss))
            painter.text(
                painter.theme.px(15),
                painter.theme.px(10),
                text,
                painter.theme.small_bold,
                loss_color(colors, self.which),
            )

    def _describe(self) -> str:
        if not self.ready:
            return ""
        here = told(self.marker_place(), self.figure(self.controller.here[self.which]))
        return lines([summaries.relief(self.controller.reliefs[self.which].surface), here])

    def numbers(self) -> list[Row]:
        return map_rows(self.controller.reliefs[self.which].surface)


class HingeBowl(BowlPanel):
    key, which = "hinge-bowl", 0

    def _remark(self) -> str:
        loss = self.controller.survey.losses[self.which]
        if not (loss.has_margin or loss.piecewise_linear):
            return self.tr("Drag to turn.")
        if not loss.piecewise_linear:
            return self.tr("Squaring rounds off each hinge. Drag to turn.")
        return self.tr("More examples melt the facets. Drag to turn.")


class SoftmaxBowl(BowlPanel):
    key, which = "softmax-bowl", 1

    def _remark(self) -> str:
        if not self.scene.kind.convex and self.terrain.cut.kind != "weights":  # the last layer switches no ReLU
            return self.tr("The ReLUs can crease even softmax.")
        if self.controller.survey.penalty_has_kinks:
            return self.tr("The penalty has a crease wherever a weight crosses 0.")
        return self.tr("Softmax is smooth, even for one example.")
