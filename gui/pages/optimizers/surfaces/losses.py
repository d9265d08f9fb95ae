"""Each method's loss at each step. Where the lowest loss is known, it is the height above that, on a log scale."""

from collections.abc import Hashable
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from losslab.core.analysis.surfaces.headline import TARGET
from losslab.core.base.arrays import Floats
from losslab.core.base.files import Row
from losslab.core.base.numerals import brief
from losslab.core.scene import edits
from losslab.core.scene.surface_edits import picked_of
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.kept import Kept
from losslab.gui.kit.painter import RIGHT
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.ranges import Span, power_ticks
from losslab.gui.kit.spoken import lines
from losslab.gui.pages.optimizers.marks import color_of
from losslab.gui.pages.optimizers.surfaces.controller import PathsController, PathsPanel, name_of
from losslab.gui.pages.optimizers.surfaces.trails import paint_path
from losslab.gui.panels import summaries
from losslab.gui.state.session import Session

LEAST_POWER = -4.3


class LossesPanel(PathsPanel):
    key = "surface-losses"

    def __init__(self, session: Session, controller: PathsController) -> None:
        super().__init__(session, controller, "")
        self.hint.hide()
        self._heights: dict[str, Floats] = {}
        self._logarithmic: bool | None = None
        self.plot = Plot(self._draw, self.tr("The loss at each step"))
        self.plot.x_title, self.plot.grid, self.plot.headroom, self.plot.sideroom = self.tr("step"), False, 6, 124
        self.plot.dragging.connect(self.store.set_dragging)
        self.plot.dragged.connect(lambda step, _: self._go_to(round(step)))
        self.plot.nudged.connect(lambda across, up: self._go_to(self._step() + across + up))
        self.plot.navigation.describe = self._describe
        self.plot.navigation.place = lambda: self.describe_point((picked_of(self.scene), self._step()))
        self.body.addWidget(self.plot, 1)

    def _step(self) -> int:
        return min(self.scene.views.paths.step, self.found.steps if self.found else 0)

    def _go_to(self, step: int) -> None:
        self.store.select(partial(edits.set_view, section="paths", step=max(step, 0)))

    @np.errstate(all="ignore")
    def refresh(self) -> None:
        found, plot = self.found, self.plot
        lowest = found.function.lowest if found else None
        self._heights = {key: path.losses for key, path in self.paths.items()}
        if lowest is not None:
            self._heights = {key: np.log10(np.fmax(each - lowest, 1e-30)) for key, each in self._heights.items()}
        above = self.tr("Loss above the lowest, {lowest}, at each step").format(lowest=brief(lowest or 0, 3))
        self.title.setText(above if lowest else self.tr("Loss at each step"))
        plot.figure_titles = "", self.tr("loss above the lowest") if lowest else self.tr("loss")
        hold = self.store.dragging and self._logarithmic == (lowest is not None)
        self._logarithmic = lowest is not None
        plot.y_ticks, plot.leftroom = not self._logarithmic, 48 * self._logarithmic
        plot.more_axes = Kept("powers", _write_powers) if self._logarithmic else None
        plot.redraw((0, max(found.steps, 1)) if found else None, None if hold or not self._heights else self._span())

    def _span(self) -> Span:
        """Leave a little room above the start, and none for a path that blows up."""
        first, least = float(next(iter(self._heights.values()))[0]), min(map(np.min, self._heights.values()))
        if self._logarithmic:
            return LEAST_POWER, max(float(np.ceil(first + 0.1)), -1) + 0.2
        fall = first - float(least) or abs(first) or 1
        return float(least) - 0.05 * fall, first + 0.2 * fall

    def _draw(self, chart: Chart) -> None:
        colors, coarse = chart.colors, self.coarse
        names: list[tuple[float, float, str, QColor, Hashable]] = []
        if self._logarithmic:
            chart.path(np.array(chart.x_span), np.full(2, np.log10(TARGET)), colors.outline, dashed=True)
            chart.key(self.tr("the target, {loss}").format(loss=TARGET), colors.outline, dashed=True)
        for key, path in self.paths.items():
            heights, color, played = self._heights[key], color_of(key, colors), self.played(path)
            with np.errstate(all="ignore"):
                pixels = np.column_stack([chart.px(np.arange(len(heights))), chart.py(heights)])
            pixels[:, 1] = pixels[:, 1].clip(-chart.area.height(), 2 * chart.area.bottom())
            paint_path(chart, pixels[played:], color, 1, coarse)
            paint_path(chart, pixels[: played + 1], color, 2, coarse)
            names.append((chart.x_span[1], float(np.clip(heights[-1], *chart.y_span)), name_of(key), color, key))
        if not chart.theme.figure:
            chart.upright(self._step(), colors.text)
        chart.handle(self._step())
        chart.clip(False)
        room = max(1, int(chart.bounds.height() // chart.theme.small_bold.height) - 1)
        for _, _, name, color, _ in names[:-room]:
            chart.key(name, color)
        if fitting := names[-room:]:
            chart.side_labels(fitting)

    def _describe(self) -> str:
        paths = self.paths.items()
        return lines(summaries.course(name_of(key), np.arange(path.steps + 1.0), path.losses) for key, path in paths)

    def numbers(self) -> list[Row]:
        rows: list[Row] = [["", self.tr("step"), self.tr("loss")]]
        for key, path in self.paths.items():
            rows += [[name_of(key), step, loss] for step, loss in enumerate(path.losses.tolist())]
        return rows


def _write_powers(chart: Chart) -> None:
    area, theme = chart.area, chart.theme
    for power, text in power_ticks(chart.y_span, area.height() / theme.px(22)):
        chart.qt.fillRect(QRectF(area.left(), round(chart.py(power)), area.width(), 1), chart.colors.grid)
        chart.text(area.left() - theme.px(7), chart.py(power), text, theme.small, chart.colors.muted, RIGHT)
