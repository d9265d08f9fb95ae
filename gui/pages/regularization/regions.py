"""The boundaries of the model at the chosen strength, over the examples that it was trained on."""

import numpy as np
from PySide6.QtGui import QImage

from losslab.core.analysis.regularization.regions import SIDE, RegionGrid, has_regions
from losslab.core.analysis.regularization.strength import strength_of
from losslab.core.base.arrays import Floats, Ints
from losslab.core.base.files import Row
from losslab.gui.kit.bands import paint_bands
from losslab.gui.kit.chart import Chart
from losslab.gui.kit.plot import Plot
from losslab.gui.kit.theme import blend
from losslab.gui.pages.regularization.paths import Tracer
from losslab.gui.pages.regularization.shared import PenaltyPanel
from losslab.gui.state.store import Store


class RegionsPanel(PenaltyPanel):
    key = "boundary"

    def __init__(self, store: Store, tracer: Tracer) -> None:
        super().__init__(store, "")
        self.title.setText(self.tr("The learned boundary"))
        self._tracer, self._grid = tracer, RegionGrid(self.scene)
        self._made_for: object = None
        self._drawn: tuple[Ints, list[Floats]] | None = None
        self.plot = self.wired(Plot(self._draw, self.title.text()))
        self.plot.grid = False
        self.body.addWidget(self.plot, 1)
        tracer.traced.connect(lambda: self.follow() if self.isVisible() else None)

    def subject(self) -> object:
        path = self._tracer.path
        return path and (path, path.nearest(strength_of(self.objective))), self.scene.data, self.scene.classes

    def refresh(self) -> None:
        scene, path, self._drawn = self.scene, self._tracer.path, None
        if not has_regions(scene):
            self.hint.say(self.tr("Only a small model on a data set with two features can be drawn."))
        elif path and path.converged[at := path.nearest(strength_of(self.objective))]:
            if (scene.data, scene.model.body, scene.seed) != self._made_for:
                self._grid, self._made_for = RegionGrid(scene), (scene.data, scene.model.body, scene.seed)
            self._drawn = self._grid.regions(path.fits[path.strengths[at]].optimum)
            self.plot.x_title, self.plot.y_title = self._grid.points.features
            self.plot.redraw(*((float(axis[0]), float(axis[-1])) for axis in self._grid.axes))
        else:
            self.hint.say(self.tr("grey: not converged") if path and path.finished else self.tr("Solving…"))
        self.hint.setHidden(self._drawn is not None)
        self.plot.redraw()

    def _draw(self, chart: Chart) -> None:
        if not self._drawn:
            chart.placeholder("")
            return
        (winners, lines), colors, points = self._drawn, chart.colors, self._grid.points
        classes = self.scene.classes
        tints = [blend(colors.of(klass), colors.card, 0.18) for klass in range(max(len(classes), winners.max() + 1))]
        if chart.on_screen:
            pixels = np.array([tint.rgb() for tint in tints], np.uint32)[winners[::-1]]
            chart.picture(QImage(pixels.tobytes(), SIDE, SIDE, QImage.Format.Format_RGB32).copy(), *self.plot.spans)
        for klass, name in enumerate(classes):
            chart.key(name, colors.of(klass), klass)
            if not chart.on_screen:
                across, up = self._grid.axes
                paint_bands(chart, chart.px(across), chart.py(up), 1.0 * (winners == klass), [(0.5, tints[klass])])
        for line in lines:
            chart.path(line[:, 0], line[:, 1], colors.text, 1.6, jagged=True)
        for x, y, klass in zip(chart.px(points.x[:, 0]), chart.py(points.x[:, 1]), points.y.tolist(), strict=True):
            chart.marker(x, y, klass, 3.5)

    def numbers(self) -> list[Row]:
        lines = enumerate(self._drawn[1] if self._drawn else ())
        return [["line", "across", "up"], *([index, *point] for index, line in lines for point in line.tolist())]
