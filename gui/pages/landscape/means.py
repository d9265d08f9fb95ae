"""Small maps of the mean of one, a few and many examples, each beside the examples that make it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtWidgets import QSizePolicy

from losslab.core.analysis.landscape.headlines import has_pictures
from losslab.core.analysis.landscape.loss_slice import LossSlice
from losslab.core.analysis.landscape.sample import growing_counts, scores_of
from losslab.core.analysis.landscape.shape import creases
from losslab.core.base.files import Row
from losslab.core.training.descent import training_size
from losslab.gui.kit.canvas import Canvas
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.heat import Relief
from losslab.gui.kit.layer import Layer
from losslab.gui.kit.placement import LabelCache
from losslab.gui.kit.spoken import lines, told
from losslab.gui.kit.spots import Sketch
from losslab.gui.kit.theme import faded, theme_of
from losslab.gui.pages.landscape.controller import REST_SECONDS, SliceController, sketched
from losslab.gui.pages.landscape.members import draw_members
from losslab.gui.pages.landscape.picture import Picture, map_rows
from losslab.gui.pages.landscape.plane_view import PlaneView
from losslab.gui.panels import summaries
from losslab.gui.panels.side import GROWS
from losslab.gui.state.latest import CancelCheck, Latest
from losslab.gui.state.session import Session

COARSE, FINE = 13, 81  # points along the side of a map


def _arranged(bounds: QRectF, count: int, px: Callable[[float], int]) -> Iterator[tuple[QRectF, QRectF]]:
    """Yield the squares for each map and its examples: in a column, or in a row if that makes them larger."""
    gap, name = px(8), px(22)
    pitch, across = (bounds.height() + gap) / count, (bounds.width() + gap) / count
    side = max(10.0, min(pitch - gap, 0.55 * bounds.width()))
    if (wide := min(across - gap, (bounds.height() - name - gap) / 2)) > side:
        for left in ((index + 0.5) * across - (wide + gap) / 2 for index in range(count)):
            yield QRectF(left, 0, wide, wide), QRectF(left, wide + gap + name, wide, wide)
        return
    left = max(0.0, (bounds.width() - 2 * side + px(12)) / 2)
    small = max(4.0, min(side - name, bounds.right() - left - side - px(10)))
    for top in (index * pitch for index in range(count)):
        yield QRectF(left, top, side, side), QRectF(left + side + px(10), top + name, small, small)


class Means(Picture):
    key = "means"

    def __init__(self, session: Session, plane_view: PlaneView, controller: SliceController) -> None:
        super().__init__(session.store, plane_view, controller, framed=False)
        self.setProperty(GROWS, True)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(0, 0)
        self.hint.hide()
        self.maps = Latest[dict[int, Relief]]("means", self.store, session.worker, self._show, delay=REST_SECONDS)
        self._layer, self._charts = Layer(), list[Chart]()
        self._members: tuple[QRectF, ...] = ()  # where each map's examples are shown
        self.canvas = Canvas(self._draw)
        self.canvas.setAccessibleName(self.plain_title())
        self.canvas.dragging.connect(plane_view.grip)
        self.canvas.dragged.connect(self._roll)
        self.canvas.navigation.describe = lambda: lines(
            told(self._named(count), summaries.relief(relief.surface)) for count, relief in self._reliefs.items()
        )
        self.body.addWidget(self.canvas, 1)

    def plain_title(self) -> str:
        return self.tr("The same plane, from above")

    def minimumSizeHint(self) -> QSize:
        return QSize(0, theme_of(self).px(250))

    @property
    def _reliefs(self) -> dict[int, Relief]:
        return self.maps.result or {}

    def _loss_slice(self) -> LossSlice:
        return replace(self.controller.loss_slice, scores=self.plane_view.scores, count=training_size(self.scene))

    def subject(self) -> object:
        return super().subject(), self._loss_slice(), self.plane_view.place, self.store.dragging, self.store.running

    def refresh(self) -> None:
        scene, plane, loss_slice = self.scene, self.plane_view.cut.plane, self._loss_slice()
        counts = growing_counts(loss_slice.count)

        def fine(check_cancelled: CancelCheck) -> dict[int, Relief]:
            whole = replace(loss_slice, scores=scores_of(scene, plane, counts[-1], check_cancelled))
            return {count: Relief(whole.of_fewer(count).chosen_map(FINE, check_cancelled)) for count in counts}

        def coarse() -> dict[int, Relief]:
            fewer = (min(count, len(loss_slice.scores), sketched(scene)) for count in counts)
            return {count: Relief(loss_slice.of_fewer(count).chosen_map(COARSE)) for count in fewer}

        self.maps.follow(loss_slice, fine, coarse=coarse)
        self.entitle(self.plain_title(), "")
        self._show()

    def _show(self) -> None:
        self.canvas.update()

    def _named(self, count: int) -> str:
        if has_pictures(self.scene):
            return self.tr("1 picture") if count == 1 else self.tr("{count} pictures").format(count=count)
        return self.tr("1 example") if count == 1 else self.tr("{count} examples").format(count=count)

    def _roll(self, handle: int, x: float, y: float) -> None:
        chart = self._charts[min(handle, len(self._charts) - 1)]
        self.plane_view.slide(self.plane_view.snapped(chart.data_at(QPointF(x, y))))

    def _draw(self, painter: Sketch) -> None:
        if not self._reliefs:
            return
        bounds, px, place = painter.bounds, painter.theme.px, self.plane_view.place
        areas, self._members = zip(*_arranged(bounds, len(self._reliefs), px), strict=True)
        spans = self.plane_view.spans
        self._charts = [Chart(painter.qt, painter.theme, bounds, area, spans, LabelCache()) for area in areas]
        subject = self._reliefs, has_pictures(self.scene)
        self._layer.paint(painter, self.canvas, subject, partial(self._draw_maps, painter))
        for chart, box, count in zip(self._charts, self._members, self._reliefs, strict=True):
            x, y = box.left() + px(2), box.top() - px(13)
            painter.text(x, y, self._named(count), painter.theme.bold, painter.colors.text)
            if chart.shows(*place):
                painter.disc(chart.px(place[0]), chart.py(place[1]), 5.5, painter.colors.accent, painter.colors.card)
                painter.handle(chart.px(place[0]), chart.py(place[1]))

    def _draw_maps(self, painter: Sketch) -> None:
        for chart, box, (count, relief) in zip(self._charts, self._members, self._reliefs.items(), strict=True):
            chart.qt = painter.qt
            chart.qt.setClipRect(chart.area)
            relief.shade(chart)
            if len(relief.surface.loss) == FINE:
                relief.trace(chart, painter.colors.card, labelled=False)
                self._draw_creases(chart, count)
            chart.qt.setClipping(False)
            draw_members(painter, box, self.scene, slice(count))

    def _draw_creases(self, chart: Chart, count: int) -> None:
        """Outline the facets, which contours alone barely show."""
        scores, spans = self.plane_view.scores, self.plane_view.spans
        if count <= len(scores):
            for ends in creases(scores.head(count), self.scene.objective.L, spans):
                chart.path(ends[:, 0], ends[:, 1], faded(chart.colors.text, 0.55))

    def numbers(self) -> list[Row]:
        return [row for count, relief in self._reliefs.items() for row in ([count], *map_rows(relief.surface))]
