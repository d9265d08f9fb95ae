"""Single examples' losses along a line, under their mean."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF

from losslab.core.analysis.landscape import headlines
from losslab.core.analysis.landscape.sample import members
from losslab.core.analysis.landscape.singles import Single, singles_along
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.theme import faded
from losslab.gui.kit.words import worded
from losslab.gui.pages.landscape.controller import ALONG, SliceController
from losslab.gui.pages.landscape.lines import LinePanel
from losslab.gui.pages.landscape.members import draw_members
from losslab.gui.pages.landscape.picture import loss_color
from losslab.gui.pages.landscape.plane_view import PlaneView
from losslab.gui.state.store import Store

MOST_DRAWN = 5
CROWDED = 56  # unscaled pixels round the ball, where the lines cross and leave no room for its label
MANY = 50  # examples, whose mean has no corner to miss


class ExampleLines(LinePanel):
    key = "line"

    def __init__(self, store: Store, plane_view: PlaneView, controller: SliceController) -> None:
        super().__init__(store, plane_view, controller)
        self.plot.sideroom, self.plot.grid = 150, False
        self.singles: list[Single] = []
        self._classes: list[int] = []
        self._measured: tuple[object, list[Single]] = (None, [])
        self._ghost: tuple[Floats, Floats] | None = None  # the mean as it was before this drag
        self._rested: tuple[Floats, Floats] | None = None

    def plain_title(self) -> str:
        return self.tr("Examples and their mean, along a line")

    def shown(self) -> dict[int, int]:
        chosen = self.controller.loss_slice.chosen
        return {chosen: chosen}

    def _mean(self) -> tuple[Floats, Floats]:
        a, curves = self.controller.curves
        return a, curves[self.controller.loss_slice.chosen]

    def subject(self) -> object:
        return super().subject(), self.plane_view.scores, self.scene.classes

    def _all_losses(self) -> Floats:
        return np.concatenate([self._mean()[1], *(single.loss for single in self._measured[1])])

    def refresh(self) -> None:
        scene, loss_slice, b = self.scene, self.controller.loss_slice, self.plane_view.place[1]
        few = replace(loss_slice, scores=self.plane_view.scores, count=min(MOST_DRAWN, len(self.plane_view.scores)))
        if (few, b) != self._measured[0]:
            self._measured = (few, b), singles_along(few, b)
            self._classes = members(scene, few.count)[1].tolist()
        self.singles = self._measured[1][: loss_slice.count]
        self._ghost = self._rested if self.store.dragging else None
        self._rested = self._ghost if self.store.dragging else self._mean()
        moved = self._ghost and not np.array_equal(self._ghost[1], self._mean()[1])
        ghost = self._ghost if moved else None
        subject = few, b, len(self.singles), scene.classes, ghost and ghost[1].tobytes()
        self.plot.still = Kept(subject, partial(self._draw_still, ghost))
        super().refresh()
        hint = self.tr(
            "Thin lines are single examples. Drag the ball to move all the weights along one line, or slide “Mean of”."
        )
        self.entitle(self.plain_title(), hint)
        self.headline.say(worded(headlines.along_a_line(scene, loss_slice, b, self._mean()[1])))

    def _draw_still(self, ghost: tuple[Floats, Floats] | None, chart: Chart) -> None:
        colors = chart.colors
        for single, klass in zip(self.singles, self._classes, strict=False):
            if not np.isinf(single.loss).any():
                chart.curve(single.a, single.loss, colors.of(klass), 1.4)
                for x, y in single.kinks.tolist():
                    chart.dot(x, y, 3, colors.of(klass))
        if ghost and np.isfinite(ghost[1]).all():
            chart.path(*ghost, colors.outline, dashed=True)
        chart.clip(False)
        self._name_ends(chart)

    def _draw_curves(self, chart: Chart) -> None:
        colors, (a, mean) = chart.colors, self._mean()
        if np.isfinite(mean).any():
            a, mean, loss_slice = a[~np.isinf(mean)], mean[~np.isinf(mean)], self.controller.loss_slice
            stride = 3 if len(a) == ALONG and loss_slice.count >= MANY else 1  # a thick line is slow
            drawn = np.flatnonzero(np.isfinite(mean))
            color, named = loss_color(colors, loss_slice.chosen), drawn[len(drawn) * 2 // 3]
            chart.curve(a[::stride], mean[::stride], color, 4)
            chart.keep_clear(self.plane_view.place[0], self.controller.here[loss_slice.chosen], CROWDED)
            text = self.tr("weighted mean of {count}") if loss_slice.objective.weights else self.tr("mean of {count}")
            chart.label(a[named], mean[named], text.format(count=f"{loss_slice.count:,}"), color)

    def _name_ends(self, chart: Chart) -> None:
        """Show each example beside the end of its line, in the order of their heights."""
        scene, px, area, type_ = self.scene, chart.theme.px, chart.area, chart.theme.small_bold
        ends = np.clip(chart.py(np.array([each.loss[-1] for each in self.singles])), area.top(), area.bottom())
        order, side = np.argsort(ends), min(px(44), area.height() / MOST_DRAWN - 2)
        gaps = (side + 2) * np.arange(len(order))
        wanted = np.maximum(ends[order], area.top() + side / 2)
        places = np.minimum(np.maximum.accumulate(wanted - gaps), area.bottom() - side / 2 - gaps[-1]) + gaps
        for index, y in zip(order.tolist(), places.tolist(), strict=True):
            klass, left = self._classes[index], area.right() + px(20)
            chart.line(area.right(), ends[index], left, y, faded(chart.colors.of(klass), 0.45))
            if headlines.has_pictures(scene):
                draw_members(chart, QRectF(left, y - side / 2, side, side), scene, slice(index, index + 1))
                left += side
            chart.name(left + px(2), y, scene.classes[klass], type_, klass, chart.bounds.right() - left - px(2))

    def numbers(self) -> list[Row]:
        a, mean = self._mean()
        singles = (np.interp(a, single.a, single.loss) for single in self.singles)
        names = [self.scene.classes[klass] for klass in self._classes[: len(self.singles)]]
        return [["a", "mean", *names], *np.column_stack([a, mean, *singles]).tolist()]
